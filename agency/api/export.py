"""Writing a thread's piece to another file."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from agency.errors import InputError
from agency.render.suffixes import render
from agency.runs.delivery import checked_out, require_free, write
from agency.runs.edited import warn_of_edits
from agency.runs.job import STDOUT
from agency.runs.session import ThreadId, open_session
from agency.runs.snapshots import piece_at
from agency.runs.watching import Watcher
from agency.sources.given import StrPath

if TYPE_CHECKING:
    pass


def export(
    thread: ThreadId,
    out: StrPath,
    *,
    force: bool = False,
    front_matter: bool | None = None,
    watcher: Watcher | None = None,
) -> Path:
    """Write the piece in the format of `out`'s extension. An unfinished one is marked as a draft."""
    with open_session(watcher) as session:
        record, ledger, target = session.record(thread), session.store.ledger, checked_out(out)
        if target in (None, STDOUT):
            raise InputError("Name a file to export to. For the text itself, use agency.snapshot.")
        require_free(ledger, record.id, target, force=force)
        piece, path = piece_at(session, record), Path(str(target))
        if front_matter is not None:
            piece = replace(
                piece,
                front_matter=front_matter,
                own_front_matter=piece.own_front_matter if front_matter else "",
            )
        warn_of_edits(session, record, "this export", but=path)
        write(ledger, record.id, path, render(piece, path.suffix))
    return path
