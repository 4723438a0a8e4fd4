"""Writing a thread's piece to another file."""

from dataclasses import replace
from pathlib import Path

from agency.errors import InputError
from agency.render.piece import Piece
from agency.render.suffixes import render
from agency.runs.delivery import checked_out, require_free, write
from agency.runs.edited import warn_of_edits
from agency.runs.job import STDOUT
from agency.runs.session import ThreadId, open_session
from agency.runs.snapshots import cited_as, piece_at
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
    report: bool = True,
) -> Path:
    """Write the piece in the format of `out`'s extension. An unfinished one is marked as a draft.

    The options hold for this copy. Without its `report`, a page or JSON file quotes no source.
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
        piece = replace(cited_as(piece_at(session, record), citations), reported=report)
        path = Path(str(target))
        if front_matter is not None:
            piece = replace(
                piece,
                front_matter=front_matter,
                own_front_matter=piece.own_front_matter if front_matter else "",
            )
        warn_of_edits(session, record, "this export", but=path)
        write(ledger, record.id, path, render(piece, path.suffix))
        if path.suffix.lower() == ".csv":
            _warn_about_rows(piece, session.watcher)
    return path


def _warn_about_rows(piece: Piece, watcher: Watcher) -> None:
    from agency.render.as_csv import guarded_rows

    if piece.draft:
        watcher.warn("These posts are not finished, and some may be unchecked.")
    for number in guarded_rows(piece):
        watcher.warn(
            f"Post {number} starts like a formula, so an apostrophe stands before it. "
            "Take that out in your scheduler."
        )
