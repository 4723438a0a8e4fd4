"""Writing a thread's piece to another file."""

import os
from dataclasses import replace
from pathlib import Path

from agency.briefs.client_file import load_client
from agency.errors import InputError
from agency.render.as_csv import csv_warnings
from agency.render.suffixes import MARKDOWN_SUFFIXES
from agency.runs.delivery import checked_out, require_free, write_edition
from agency.runs.edited import warn_of_edits
from agency.runs.job import STDOUT, Job
from agency.runs.pictures import update_pictures, warn_of_gaps
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.snapshots import cited_as, edition_in, state_at
from agency.runs.watching import Watcher
from agency.sources.given import StrPath
from agency.store.threads import Record


def export(
    thread: ThreadId,
    out: StrPath,
    *,
    force: bool = False,
    front_matter: bool | None = None,
    watcher: Watcher | None = None,
    citations: str | None = None,
    report: bool | None = None,
    template: StrPath | None = None,
) -> Path:
    """Write the piece in the format of `out`'s extension. An unfinished one is marked as a draft.

    The options hold for this copy. A page quotes public web pages only. `report=True` makes it an internal
    one, with the Editor's report and local passages. With `report=False`, no source is quoted.
    A .docx takes its look from the Word file `template`, or else from the client's.
    """
    with open_session(watcher) as session:
        record, target = session.record(thread), checked_out(out, exporting=True)
        if target in (None, STDOUT):
            raise InputError("Name a file to export to. For the text itself, use agency.snapshot.")
        require_free(session.store.ledger, record.id, target, force=force)
        path, state = Path(str(target)), state_at(session, record)
        if template and path.suffix.lower() != ".docx":
            raise InputError("A template is for Word. Give --out a .docx file, or leave out --template.")
        update_pictures(session, record, state["piece"])
        edition = replace(cited_as(edition_in(session, record, state), citations), reported=report)
        if front_matter is not None:
            own = edition.piece["front_matter"] if front_matter else ""
            edition = replace(
                edition, front_matter=front_matter, piece={**edition.piece, "front_matter": own}
            )
        warn_of_edits(session, record, "this export", but=path)
        write_edition(
            session.store.ledger, record.id, path, edition, _template(session, record, path, template)
        )
        if path.suffix.lower() not in (*MARKDOWN_SUFFIXES, ".json", ".csv"):
            warn_of_gaps(session, edition)
        for warning in csv_warnings(edition) if path.suffix.lower() == ".csv" else ():
            session.watcher.warn(warning)
    return path


def _template(session: Session, record: Record, out: Path, given: StrPath | None) -> str:
    """The client may have got one since the piece was written, or may be gone."""
    job = Job(**record.job)
    if given:
        return os.path.expanduser(given)  # noqa: PTH111 (never raises)
    is_known = out.suffix.lower() == ".docx" and Path(job.client_file).is_file()
    return load_client(job.client_file, session.settings).template if is_known else job.template
