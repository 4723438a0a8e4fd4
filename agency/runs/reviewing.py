"""The user's answer at a review. It is saved under the gate's digest, so it can never open another gate."""

from dataclasses import dataclass

from agency.errors import InputError
from agency.runs.session import Session
from agency.runs.snapshots import piece_at, state_at
from agency.store.threads import Record
from agents import steering
from agents.state import AgencyState, Ask, Update


@dataclass(frozen=True)
class Answer:
    approve: bool
    feedback: str | None
    edited: str | None
    shown: str | None

    def __post_init__(self) -> None:
        if self.approve + (self.feedback is not None) + (self.edited is not None) > 1:
            raise InputError("Give either --approve or --feedback, not both.")
        if self.feedback == "":
            raise InputError("The feedback is empty. Say what to change, or use --approve.")

    @property
    def is_given(self) -> bool:
        return self.approve or self.feedback is not None or self.edited is not None


def record_answer(session: Session, record: Record, answer: Answer) -> None:
    if not answer.is_given:
        return None
    threads, gate = session.store.ledger.threads, record.gate
    if answer.shown and (gate is None or gate["digest"] != answer.shown):
        raise InputError(
            f"Thread {record.id} has changed since you saw it, so your answer does not count. "
            f"See it again with: agency resume --thread {record.id}"
        )
    if gate is None:
        return _with_no_review_open(session, record, answer)
    threads.tell(record.id, gate["step"], gate["digest"], _update(session, record, answer))
    return threads.update(record.id, status="running", gate=None)


def _with_no_review_open(session: Session, record: Record, answer: Answer) -> None:
    """Typing the same command again after a kill is fine. It must not answer the next review unseen."""
    last = session.store.ledger.threads.last_input(record.id, at_a_gate=True) or {}
    repeated = answer.feedback is not None and (last.get("ask") or {}).get("text") == answer.feedback
    if not (answer.approve or repeated):
        raise InputError(
            f"Thread {record.id} is not waiting for a review. To change a finished piece, use: "
            f'agency revise --thread {record.id} "…"'
        )
    session.watcher.note(f"Thread {record.id} is not waiting for a review, so there is nothing to answer.")


def _update(session: Session, record: Record, answer: Answer) -> Update:
    state = state_at(session, record)
    if answer.feedback is not None:
        return steering.asked(state, Ask(kind="change", text=answer.feedback, sections=[]))
    if answer.edited is None:
        return steering.approved(state)
    if state["gates"][0] == "draft":
        return edits_to_the_draft(session, record, state, answer.edited)
    try:
        return steering.with_edited_outline(state, answer.edited.replace("\r\n", "\n"))
    except ValueError as error:
        raise InputError(str(error)) from error


def edits_to_the_draft(session: Session, record: Record, state: AgencyState, markdown: str) -> Update:
    from agency.publish.edits import read_edits

    edited = read_edits(markdown.replace("\0", ""), piece_at(session, record))
    if not any(part.text.strip() for part in edited.parts):
        raise InputError(
            "Your version of the piece holds no text, so it was not taken. Put the text back first."
        )
    return steering.with_edited_draft(state, edited.title, edited.parts, edited.front_matter)
