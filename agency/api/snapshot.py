"""Looking at a thread as it was at any step."""

from dataclasses import dataclass

from agency.render.edition import flags_of
from agency.render.edits.differences import Difference, compare
from agency.runs.edited import warn_of_edits
from agency.runs.session import ThreadId, open_session
from agency.runs.snapshots import state_at, text_of
from agency.runs.watching import Watcher
from agents.piece.walk import length
from agents.state import AgencyState


@dataclass(frozen=True)
class Snapshot:
    thread: str
    step: int
    agent: str
    next_action: str
    summary: str
    words: int
    text: str
    """The draft in Markdown, or the outline while nothing is written."""
    flags: list[str]
    """The Editor's remarks on the user's own sentences."""
    state: AgencyState


def snapshot(
    thread: ThreadId, step: int | None = None, *, watcher: Watcher | None = None, citations: str | None = None
) -> Snapshot:
    """The thread as a step left it. By default, the latest."""
    with open_session(watcher) as session:
        record = session.record(thread)
        if watcher and step is None:
            warn_of_edits(session, record, "this text")
        state = state_at(session, record, step)
        agent = state["agent_path"][-1] if state["agent_path"] else "user"
        text = text_of(session, record, state, citations)
    return Snapshot(
        record.id,
        state["step"],
        agent,
        state["next_action"],
        state["summary"],
        length(state["piece"]),
        text,
        flags_of(state),
        state,
    )


def diff(thread: ThreadId, first: int, second: int) -> list[Difference]:
    """What changed between two steps, word by word."""
    return compare(snapshot(thread, first).text, snapshot(thread, second).text)
