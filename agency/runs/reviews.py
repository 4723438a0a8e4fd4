"""The user's answer at a review. It is saved under the gate's digest, so it can never open another gate."""

from dataclasses import dataclass
from pathlib import Path

from agency.errors import InputError
from agency.runs.edited import edits_to_the_draft, take_edits, warn_of_edits
from agency.runs.pictures import keep_pictures, with_pictures
from agency.runs.session import Session
from agency.runs.snapshots import edition_at, state_at
from agency.store.threads import Record
from agents import steering
from agents.asks import new_ask
from agents.state import AgencyState, Update, after, validated


@dataclass(frozen=True)
class ReviewAnswer:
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


def record_answer(session: Session, record: Record, answer: ReviewAnswer) -> None:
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
    # A wrong answer must be refused here. Once saved, every resume would meet it again.
    update = validated("user", _update(session, record, answer))
    threads.tell(record.id, gate["step"], gate["digest"], update)
    return threads.update(record.id, status="running", gate=None)


def _with_no_review_open(session: Session, record: Record, answer: ReviewAnswer) -> None:
    """Typing the same command again after a kill is fine. It must not answer the next review unseen."""
    last = session.store.ledger.threads.last_input(record.id, at_a_gate=True) or {}
    repeated = answer.feedback is not None and (last.get("ask") or {}).get("text") == answer.feedback
    if not (answer.approve or repeated):
        raise InputError(
            f"Thread {record.id} is not waiting for a review. To change a finished piece, use: "
            f'agency revise --thread {record.id} "…"'
        )
    session.watcher.note(f"Thread {record.id} is not waiting for a review, so there is nothing to answer.")


def _update(session: Session, record: Record, answer: ReviewAnswer) -> Update:
    state = state_at(session, record)
    if answer.edited is None:
        edits = _edits_to_an_export(session, record, state)
        if answer.feedback is None:
            # Their version is not the one that was shown, so it comes back for approval.
            return edits or steering.approved(state)
        ask = with_pictures(session, record.id, new_ask("change", answer.feedback))
        return edits | steering.asked(after(state, edits), ask)
    if state["gates"][0] == "draft":
        update = edits_to_the_draft(state, edition_at(session, record), answer.edited)
        keep_pictures(session, record.id, update.get("piece", state["piece"]), answer.edited, Path.cwd())
        return update
    try:
        return steering.with_edited_outline(state, answer.edited.replace("\r\n", "\n"))
    except ValueError as error:
        raise InputError(str(error)) from error


def _edits_to_an_export(session: Session, record: Record, state: AgencyState) -> Update:
    if state["gates"][0] != "draft":
        warn_of_edits(session, record, "the outline, which only a review on a terminal can edit")
        return {}
    if not (edits := take_edits(session, record, state, edition_at(session, record))):
        return {}
    session.store.ledger.files.add(record.id, edits.path, edits.digest)
    return edits.update
