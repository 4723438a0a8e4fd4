"""What the user's approval, feedback and own edits do to the state."""

from collections.abc import Iterable

from agents.asks import Ask, Comment
from agents.outline import in_chapters
from agents.piece.edits import Edit
from agents.router import hand_over
from agents.state import AgencyState, Update
from agents.text.words import counted, one_line
from agents.user_edits import edited_by_user, with_outline


def approved(state: AgencyState) -> Update:
    return hand_over(state, f"You approved the {state['gates'][0]}", {"gates": state["gates"][1:]})


def asked(state: AgencyState, ask: Ask) -> Update:
    summary = "You asked for a refresh" if ask["kind"] == "refresh" else f"You said: {one_line(ask['text'])}"
    if state["stage"] in ("scoping", "surveying", "outlining"):
        return hand_over(state, summary, {"direction": [*state["direction"], ask["text"]]})
    return hand_over(
        state, summary, {"ask": ask, "caveats": state["caveats"] if ask["kind"] == "chat" else []}
    )


def commented(state: AgencyState, ask: Ask, comments: list[Comment]) -> Update:
    has_work = ask["text"] or any(comment["status"] == "open" for comment in comments)
    said = ask["text"] and f", and said: {one_line(ask['text'])}"
    update: Update = {"ask": ask if has_work else None, "comments": comments, "caveats": []}
    return hand_over(state, f"You brought {counted(len(comments), 'comment')}{said}", update)


def with_edits(state: AgencyState, edits: Iterable[Edit]) -> Update:
    return hand_over(
        state, "You edited the draft", {"stage": "drafting", "caveats": [], **edited_by_user(state, edits)}
    )


def with_edited_outline(state: AgencyState, markdown: str) -> Update:
    """Raises ValueError, with the cure, if no outline can be read from the text."""
    piece = with_outline(state, markdown)
    return hand_over(state, "You edited the outline", {"piece": piece, "chapters": in_chapters(state, piece)})
