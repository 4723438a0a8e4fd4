"""Finds the file in which the user has edited a piece, and reads their version back."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from agency.errors import InputError
from agency.render.piece import Piece
from agency.render.suffixes import MARKDOWN_SUFFIXES, render
from agency.runs.delivery import digest_of, is_foreign
from agency.runs.session import Session
from agency.sources.given import read_plain
from agency.store.threads import Record
from agents import steering
from agents.brief import Citations
from agents.state import AgencyState, Update


@dataclass(frozen=True)
class Edits:
    update: Update
    path: str
    digest: str
    """Record it with the update, so that the same edits are not taken twice."""


def edited_files(session: Session, record: Record) -> list[Path]:
    """The thread's Markdown files that hold the user's changes, with its own ahead of its exports."""
    ledger = session.store.ledger
    paths = map(Path, dict.fromkeys(filter(None, [record.path, *ledger.holdings.files(record.id)])))
    return [
        path
        for path in paths
        if path.suffix.lower() in MARKDOWN_SUFFIXES
        and is_foreign(ledger, record.id, path)
        and (str(path) == record.path or set(ledger.holdings.file_digests(str(path))) == {record.id})
    ]


def warn_of_edits(session: Session, record: Record, missing_from: str, *, but: Path | None = None) -> None:
    for path in edited_files(session, record):
        cure = f" Take them in first with: agency revise --thread {record.id}"
        if path != but:
            session.watcher.warn(
                f"Your edits to {path} are not in {missing_from}.{cure if record.status == 'done' else ''}"
            )


def take_edits(session: Session, record: Record, state: AgencyState, piece: Piece) -> Edits | None:
    """An export of an earlier version is not taken, since it would undo the revisions made since."""
    taken = None
    for path in edited_files(session, record):
        form = piece if str(path) == record.path else _current_form(session, record, piece, path)
        if form and not taken:
            session.watcher.note(f"Taking your edits to {path.name} as the draft.")
            digest = digest_of(path.read_bytes())
            taken = Edits(edits_to_the_draft(state, form, read_plain(path)), str(path), digest)
        else:
            session.watcher.warn(f"Your edits to {path} are not taken in: it is a copy of another version.")
    return taken


def _current_form(session: Session, record: Record, piece: Piece, path: Path) -> Piece | None:
    """The piece with the citations that it was exported with, unless the export is of another version."""
    forms = [
        piece,
        replace(piece, front_matter=True),
        replace(piece, front_matter=False, own_front_matter=""),
    ]
    forms += [replace(form, draft=True) for form in forms]
    written = session.store.ledger.holdings.file_digests(str(path))[record.id]
    for style in dict.fromkeys([piece.citations, *get_args(Citations)]):
        if any(digest_of(render(replace(form, citations=style), ".md")) in written for form in forms):
            return replace(piece, citations=style)
    return None


def mark_as_current(session: Session, record: Record, path: str, piece: Piece) -> None:
    """An export whose edits were all that changed is still this version, however its lines are set."""
    if path != record.path:
        session.store.ledger.holdings.add_file(record.id, path, digest_of(render(piece, ".md")))


def edits_to_the_draft(state: AgencyState, piece: Piece, markdown: str) -> Update:
    from agency.render.edits.reading import read_edits

    return as_the_draft(state, read_edits(markdown.replace("\0", ""), piece))


def as_the_draft(state: AgencyState, edited: steering.Edited) -> Update:
    if not any(part.text.strip() for part in edited.parts):
        raise InputError(
            "Your version of the piece holds no text, so it was not taken. Put the text back first."
        )
    return steering.with_edited_draft(state, edited)
