"""Writing a thread's piece to another file."""

from dataclasses import replace
from pathlib import Path

from agency.errors import InputError
from agency.render.edition import Edition
from agency.render.suffixes import render
from agency.runs.delivery import checked_out, require_free, write
from agency.runs.edited import warn_of_edits
from agency.runs.job import STDOUT
from agency.runs.session import ThreadId, open_session
from agency.runs.snapshots import cited_as, edition_at
from agency.runs.watching import Watcher
from agency.sources.given import StrPath


def export(
    thread: ThreadId,
    out: StrPath,
    *,
    force: bool = False,
    front_matter: bool | None = None,
    watcher: Watcher | None = None,
    citations: str | None = None,
    report: bool | None = None,
) -> Path:
    """Write the piece in the format of `out`'s extension. An unfinished one is marked as a draft.

    The options hold for this copy. A page quotes public web pages only. `report=True` makes it an internal
    one, with the Editor's report and local passages. With `report=False`, no source is quoted.
    """
    with open_session(watcher) as session:
        record, ledger, target = (
            session.record(thread),
            session.store.ledger,
            checked_out(out, exporting=True),
        )
        if target in (None, STDOUT):
            raise InputError("Name a file to export to. For the text itself, use agency.snapshot.")
        require_free(ledger, record.id, target, force=force)
        edition = replace(cited_as(edition_at(session, record), citations), reported=report)
        path = Path(str(target))
        if front_matter is not None:
            own = edition.piece["front_matter"] if front_matter else ""
            edition = replace(
                edition, front_matter=front_matter, piece={**edition.piece, "front_matter": own}
            )
        warn_of_edits(session, record, "this export", but=path)
        write(ledger, record.id, path, render(edition, path.suffix))
        if path.suffix.lower() == ".csv":
            _warn_about_rows(edition, session.watcher)
    return path


def _warn_about_rows(edition: Edition, watcher: Watcher) -> None:
    from agency.render.as_csv import guarded_rows

    if edition.draft:
        watcher.warn("These posts are not finished, and some may be unchecked.")
    for number in guarded_rows(edition):
        watcher.warn(
            f"Post {number} starts like a formula, so an apostrophe stands before it. "
            "Take that out in your scheduler."
        )
