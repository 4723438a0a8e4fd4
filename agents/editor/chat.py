"""The Editor talks about the piece: questions get checked, cited answers, and requests become revisions."""

from collections.abc import Sequence
from typing import Any

from agents import extractive, prompts
from agents.asks import Ask, Comment, Message
from agents.checks.verdict import failed
from agents.draft import outline
from agents.excerpts import start_of
from agents.draft.paragraphs import shown
from agents.draft.superseded import current_ids
from agents.editor.factcheck import Draft, verify
from agents.ports import Ports, NoGoodReply, Passage, Rejected, Reply
from agents.prompts.schemas import ChatReply, parsed, schema_of
from agents.retrieval import search, shared_terms
from agents.state import AgencyState, Update, reported
from agents.text.prose import CITE, cut, strip_cites, tidy_cites
from agents.text.strays import out_of_code
from agents.text.words import estimate_tokens

HISTORY_TOKENS = 1000
OTHER_TOKENS = 4200
"""What a request and its reply take beside the piece."""
GIVEN_TOKENS = 1500
PASSAGES = 6
NO_ANSWER = "The sources of this piece do not answer that."


def converse(state: AgencyState, ports: Ports) -> Update:
    ask = state["ask"]
    assert ask
    reply = _reply(state, ports, ask["text"])
    said = [*state["conversation"], Message(role="user", text=ask["text"])]
    if reply.intent == "request":
        change: Ask = {**ask, "kind": "change", "text": outline.one_line(reply.text)}
        said.append(Message(role="agency", text=f"Revising the piece: {change['text']}"))
        update: Update = {"conversation": said, "ask": change, "caveats": []}
        return reported("Took that as a request for a change", update)
    said.append(Message(role="agency", text=reply.text))
    return {"conversation": said, "ask": None, "summary": "Answered a question", "next_action": "end"}


def open_question(state: AgencyState) -> Comment | None:
    return next((comment for comment in state["comments"] if comment["status"] == "question"), None)


def answer_comment(state: AgencyState, ports: Ports) -> Update:
    asked = open_question(state)
    assert asked
    try:
        answer = _reply({**state, "conversation": []}, ports, asked["text"], asked).text
    except NoGoodReply:
        answer = "The model gave no answer. Ask it again with agency chat."
    answered: Comment = {**asked, "status": "answered", "outcome": answer}
    comments = [answered if comment is asked else comment for comment in state["comments"]]
    return reported("Answered a question in a comment", {"comments": comments})


def _reply(state: AgencyState, ports: Ports, message: str, comment: Comment | None = None) -> ChatReply:
    """An answer comes back checked. A comment is known to be a question."""
    about = f"{message} {comment['anchor']}?" if comment else message
    evidence = _evidence(state, ports, about)
    piece = shown(state, ports.room(state["tier"]) - OTHER_TOKENS, about)
    if ports.has_writer(state):
        reply = _ask_answer(state, ports, evidence, piece=piece, message=message, comment=comment)
    else:
        reply = extractive.answer(about, evidence)
    if reply.intent == "request" and not comment:
        return reply
    return ChatReply(
        intent="question", text=_checked(state, ports, message, reply.text, evidence) or NO_ANSWER
    )


def _evidence(state: AgencyState, ports: Ports, question: str) -> dict[str, Passage]:
    """The piece's own passages that are nearest the question, then others from its sources."""
    # A follow-up such as "and why?" borrows its subject from the question before it.
    earlier = next((m["text"] for m in reversed(state["conversation"]) if m["role"] == "user"), "")
    used = [*state["shared"], *(id_ for s in state["sections"] for id_ in CITE.findall(s["text"]))]
    superseded = state["ask"]["superseded"] if state["ask"] else []
    own = sorted(
        ports.library.passages(current_ids(used, superseded)).values(),
        key=lambda passage: (-shared_terms(question, passage), -shared_terms(earlier, passage)),
    )
    others = search(state, ports, [question], PASSAGES) if state["glance"] else []
    chosen = list(dict.fromkeys([*own[: PASSAGES // 2], *others, *own]))[:PASSAGES]
    return dict(zip(ports.library.keep(chosen), chosen, strict=True))


def _ask_answer(state: AgencyState, ports: Ports, evidence: dict[str, Passage], **values: Any) -> ChatReply:
    def accept(reply: Reply) -> ChatReply:
        answer = parsed(ChatReply, reply)
        if not answer.text.strip():
            raise Rejected("Its `text` was empty.")
        return answer.model_copy(update={"text": out_of_code(answer.text, reply.sent)})

    request = prompts.request(
        "chat",
        state["tier"],
        state,
        reply_tokens=300,
        evidence=evidence,
        schema=schema_of(ChatReply),
        history=_recent(state["conversation"]),
        **values,
    )
    return ports.model.ask(request, accept)


def _recent(conversation: Sequence[Message]) -> list[Message]:
    """The newest messages that fit. The thread keeps them all."""
    kept: list[Message] = []
    for message in reversed(conversation):
        text = start_of(strip_cites(message["text"]), 200)[:1600]
        if sum(estimate_tokens(m["text"]) for m in kept) + estimate_tokens(text) > HISTORY_TOKENS:
            break
        kept.insert(0, {**message, "text": text})
    return kept


def _checked(state: AgencyState, ports: Ports, message: str, text: str, evidence: dict[str, Passage]) -> str:
    # An answer may speak of the piece and of the conversation, so what it draws from them counts as given.
    piece = [
        line
        for number, heading, length, paragraphs in shown(state, GIVEN_TOKENS, text)
        for line in (f"Section {number} of the piece ({length} words): {heading}", *paragraphs)
    ]
    recent = [each["text"] for each in _recent(state["conversation"]) if each["role"] == "agency"]
    # The premise of a question is what is in doubt, so it is not.
    stated = [] if extractive.ASKS.search(message) else [message]
    given = [
        f"The piece, “{state['title']}”, has {outline.length(state)} words.",
        *piece[:120],
        *recent,
        *stated,
    ]
    [checked] = verify(state, ports, [Draft(tidy_cites(text), evidence)], given="\n".join(filter(None, given)))
    faulty = {index for index, verdict in enumerate(checked.verdicts) if failed(verdict)}
    kept = cut(checked.text, faulty, state["brief"]["language"]).strip()
    # A bare "Yes." must not outlive the claim that it agreed to.
    return kept if CITE.search(kept) or not faulty else ""
