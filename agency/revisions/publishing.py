"""What must hold before a piece goes to a site."""

from agency.errors import AgencyError
from agency.revisions.staleness import stale_by_local_sources
from agency.revisions.turns import take_in_edits
from agency.runs.session import Session
from agency.store.threads import Record
from agents.text.words import counted


def ready_to_publish(session: Session, record: Record, *, allow_stale: bool) -> Record:
    """Takes the user's edits in, and refuses a piece that its local sources have made stale."""
    record = take_in_edits(session, record)
    if record.step and not allow_stale and (stale := stale_by_local_sources(session, record)):
        raise AgencyError(
            f"The sources have changed under {counted(len(stale), 'sentence')}, such as “{stale[0].text}”, "
            f"so nothing was sent.\nUpdate the piece with: agency refresh --thread {record.id}\n"
            "Or add --allow-stale to send it as it is."
        )
    return record
