"""The Editor talks about the piece: questions get checked, cited answers, and requests become revisions."""

from collections.abc import Callable, Mapping, Sequence

from agents import prompts
from agents.asks import Comment, Message
from agents.checks.checker import checker_for
from agents.evidence import for_an_answer
from agents.excerpts import start_of
from agents.overview import overview
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.edits import Remove
from agents.piece.markdown import piece_markdown
from agents.piece.types import empty_piece, failed
from agents.piece.walk import cited, length
from agents.ports import NoGoodReply, Passage, Ports, Rejected, Reply
from agents.prompts.notation import read_markdown
from agents.prompts.schemas import ChatReply, parsed, schema_of
from agents.state import AgencyState, Update, reported
from agents.text.words import estimate_tokens, one_line

HISTORY_TOKENS = 1000
OTHER_TOKENS = 4400
"""What a request and its reply take beside the piece and the user's words."""
GIVEN_TOKENS = 1500
NO_ANSWER = "The sources of this piece do not answer that."
Replier = Callable[[AgencyState, Ports, Mapping[str, Passage], str, Comment | None], ChatReply]


def _ask_the_model(
    state: AgencyState, ports: Ports, evidence: Mapping[str, Passage], message: str, comment: Comment | None
) -> ChatReply:
    def accept(reply: Reply) -> ChatReply:
        if not (answer := parsed(ChatReply, reply)).text.strip():
            raise Rejected("Its `text` was empty.")
        return answer

    room = ports.model.room(state["tier"]) - OTHER_TOKENS - estimate_tokens(message)
    request = prompts.request(
        "chat",
        state["tier"],
        state,
        reply_tokens=300,
        evidence=evidence,
        schema=schema_of(ChatReply),
        overview=overview(state, room, _about(message, comment)),
        history=_recent(state["conversation"]),
        message=message,
        comment=comment,
    )
    return ports.model.ask(request, accept)


def converse(state: AgencyState, ports: Ports, replier: Replier = _ask_the_model) -> Update:
    ask = state["ask"]
    assert ask
    evidence = for_an_answer(state, ports, ask["text"])
    reply = replier(state, ports, evidence, ask["text"], None)
    said = [*state["conversation"], Message(role="user", text=ask["text"])]
    if reply.intent == "question":
        said.append(Message(role="agency", text=_checked(state, ports, reply.text, evidence)))
        return {"conversation": said, "ask": None, "summary": "Answered a question", "next_action": "end"}
    meaning = one_line(reply.text)
    said.append(Message(role="agency", text=f"Revising the piece: {meaning}"))
    # The user's own words go along, since only they can dictate a line or name a picture.
    text = ask["text"] if meaning == one_line(ask["text"]) else f"{ask['text']}\nThat is: {meaning}"
    update: Update = {"conversation": said, "ask": {**ask, "kind": "change", "text": text}, "caveats": []}
    return reported("Took that as a request for a change", update)


def open_question(state: AgencyState) -> Comment | None:
    return next((comment for comment in state["comments"] if comment["status"] == "question"), None)


def answer_comment(state: AgencyState, ports: Ports, replier: Replier = _ask_the_model) -> Update:
    asked, state = open_question(state), {**state, "conversation": []}
    assert asked
    evidence = for_an_answer(state, ports, _about(asked["text"], asked))
    try:
        answer = _checked(state, ports, replier(state, ports, evidence, asked["text"], asked).text, evidence)
    except NoGoodReply:
        answer = "The model gave no answer. Ask it again with agency chat."
    answered: Comment = {**asked, "status": "answered", "outcome": answer}
    comments = [answered if comment is asked else comment for comment in state["comments"]]
    return reported("Answered a question in a comment", {"comments": comments})


def _about(message: str, comment: Comment | None) -> str:
    return f"{message} {comment['anchor']}" if comment else message


def _recent(conversation: Sequence[Message]) -> list[Message]:
    """The newest messages that fit. The thread keeps them all."""
    kept: list[Message] = []
    for message in reversed(conversation):
        text = start_of(message["text"], 200)[:1600]
        if sum(estimate_tokens(m["text"]) for m in kept) + estimate_tokens(text) > HISTORY_TOKENS:
            break
        kept.insert(0, {**message, "text": text})
    return kept


def _checked(state: AgencyState, ports: Ports, text: str, evidence: Mapping[str, Passage]) -> str:
    """An answer may draw on the piece and on earlier answers, but not on the premise of a question."""
    given = [
        f"The piece has {length(state['piece'])} words.",
        overview(state, GIVEN_TOKENS, text),
        *(each["text"] for each in _recent(state["conversation"]) if each["role"] == "agency"),
    ]
    answer = apply(empty_piece(), align(empty_piece(), read_markdown(text, evidence)), by="model")
    verdicts = checker_for(state, ports, "\n".join(given)).check(answer)
    faulty = [Remove(each.id) for each in verdicts if failed(each.verdict)]
    answer = apply(answer, [*verdicts, *faulty], by="model")
    # A bare "Yes." must not outlive the claim that it agreed to.
    return (piece_markdown(answer) if cited(answer) or not faulty else "") or NO_ANSWER
