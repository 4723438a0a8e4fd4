"""The Editor talks about the piece: questions get checked, cited answers, and requests become revisions."""

from collections.abc import Sequence

from agents import extractive, prompts
from agents.asks import Ask, Message, new_ask
from agents.draft import outline
from agents.draft.excerpts import gist, start_of
from agents.editor.factcheck import check, failed, foreign_link
from agents.ports import Desk, Passage, Rejected, Reply
from agents.prompts.schemas import ChatReply, parsed, schema_of
from agents.retrieval import search, shared_terms
from agents.state import AgencyState, Update, reported
from agents.text.prose import CITE, cut, sentences, strip_cites, tidy_cites
from agents.text.words import estimate_tokens

HISTORY_TOKENS = 1000
PASSAGES = 6
NO_ANSWER = "The sources of this piece do not answer that."


def converse(state: AgencyState, desk: Desk) -> Update:
    ask = state["ask"]
    assert ask
    evidence = _evidence(state, desk, ask["text"])
    if not desk.has_writer(state):
        answer = extractive.answer(ask["text"], evidence)
    else:
        answer = _ask_answer(state, ask, desk, evidence)
    said = [*state["conversation"], Message(role="user", text=ask["text"])]
    if answer.intent == "request":
        change = new_ask("change", outline.one_line(answer.text))
        said.append(Message(role="agency", text=f"Revising the piece: {change['text']}"))
        return reported("Took that as a request for a change", {"conversation": said, "ask": change})
    said.append(Message(role="agency", text=_checked(state, ask, desk, answer.text, evidence) or NO_ANSWER))
    return {"conversation": said, "ask": None, "summary": "Answered a question", "next_action": "end"}


def _evidence(state: AgencyState, desk: Desk, question: str) -> dict[str, Passage]:
    """The piece's own passages that are nearest the question, then others from its sources."""
    # A follow-up such as "and why?" borrows its subject from the question before it.
    earlier = next((m["text"] for m in reversed(state["conversation"]) if m["role"] == "user"), "")
    used = [*state["shared"], *(id_ for s in state["sections"] for id_ in CITE.findall(s["text"]))]
    own = sorted(
        desk.library.passages(used).values(),
        key=lambda passage: (-shared_terms(question, passage), -shared_terms(earlier, passage)),
    )
    others = search(state, desk, [question], PASSAGES) if state["glance"] else []
    chosen = list(dict.fromkeys([*own[: PASSAGES // 2], *others, *own]))[:PASSAGES]
    return dict(zip(desk.library.keep(chosen), chosen, strict=True))


def _ask_answer(state: AgencyState, ask: Ask, desk: Desk, evidence: dict[str, Passage]) -> ChatReply:
    def accept(reply: Reply) -> ChatReply:
        answer = parsed(ChatReply, reply)
        if not answer.text.strip():
            raise Rejected("Its `text` was empty.")
        return answer

    numbers = outline.numbered(state["sections"])
    room = 700 // len(numbers)
    request = prompts.request(
        "chat",
        state["tier"],
        state,
        reply_tokens=300,
        evidence=evidence,
        schema=schema_of(ChatReply),
        sections=[(n, s, gist(s["text"], room) if room > 15 else "") for n, s in numbers.items()],
        history=_recent(state["conversation"]),
        ask=ask,
    )
    return desk.model.ask(request, accept)


def _recent(conversation: Sequence[Message]) -> list[Message]:
    """The newest messages that fit. The thread keeps them all."""
    kept: list[Message] = []
    for message in reversed(conversation):
        text = start_of(strip_cites(message["text"]), 200)[:1600]
        if sum(estimate_tokens(m["text"]) for m in kept) + estimate_tokens(text) > HISTORY_TOKENS:
            break
        kept.insert(0, {**message, "text": text})
    return kept


def _checked(state: AgencyState, ask: Ask, desk: Desk, text: str, evidence: dict[str, Passage]) -> str:
    # An answer may speak of the piece and of the conversation, so both count as given.
    headings = [f"Section {n}: {s['heading']}" for n, s in outline.numbered(state["sections"]).items()]
    recent = [message["text"] for message in _recent(state["conversation"])]
    # The premise of a question is what is in doubt.
    stated = [] if extractive.ASKS.search(ask["text"]) else [ask["text"]]
    given = "\n".join([outline.brief_text(state), state["title"], *headings[:40], *recent, *stated])
    language = state["brief"]["language"]
    checked = check(tidy_cites(text), evidence, desk.model, brief=given, language=language, known={})
    units = zip(sentences(checked.text), checked.outcomes, strict=True)
    faulty = {
        i for i, (unit, outcome) in enumerate(units) if failed(outcome) or foreign_link(unit.raw, given)
    }
    kept = cut(checked.text, faulty, language).strip()
    # A bare "Yes." must not outlive the claim that it agreed to.
    return kept if CITE.search(kept) or not faulty else ""
