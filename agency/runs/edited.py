"""Finds the file in which the user has edited a piece, and reads their version back."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from agency.render.edition import Edition
from agency.render.edits.bare import bare_text
from agency.render.read_back import read_edits, require_small
from agency.render.suffixes import MARKDOWN_SUFFIXES, render
from agency.runs.delivery import digest_of, is_foreign
from agency.runs.pictures import keep_pictures, update_pictures
from agency.runs.session import Session
from agency.runs.snapshots import states_of
from agency.sources.given import read_plain
from agency.store.threads import Record
from agents import steering
from agents.brief import Citations
from agents.piece.markdown import piece_markdown, unmarked
from agents.piece.types import Piece
from agents.piece.walk import is_written
from agents.state import AgencyState, Update
from agents.text.words import plain_words


@dataclass(frozen=True)
class Edits:
    update: Update
    path: str
    digest: str
    """Record it with the update, so that the same edits are not taken twice."""


def edited_files(session: Session, record: Record) -> list[Path]:
    """The thread's Markdown files that hold the user's changes, with its own ahead of its exports."""
    ledger = session.store.ledger
    paths = map(Path, dict.fromkeys(filter(None, [record.path, *ledger.files.paths(record.id)])))
    return [
        path
        for path in paths
        if path.suffix.lower() in MARKDOWN_SUFFIXES
        and is_foreign(ledger, record.id, path)
        and (str(path) == record.path or set(ledger.files.digests(str(path))) == {record.id})
    ]


def warn_of_edits(session: Session, record: Record, missing_from: str, *, but: Path | None = None) -> None:
    for path in edited_files(session, record):
        cure = f" Take them in first with: agency revise --thread {record.id}"
        if path != but:
            session.watcher.warn(
                f"Your edits to {path} are not in {missing_from}.{cure if record.status == 'done' else ''}"
            )


def take_edits(session: Session, record: Record, state: AgencyState, edition: Edition) -> Edits | None:
    """An export of an earlier version is not taken, since it would undo the revisions made since."""
    taken = None
    for path in edited_files(session, record):
        require_small(path.stat().st_size, str(path))
        digest, text = digest_of(path.read_bytes()), read_plain(path)
        form = edition if str(path) == record.path else _current_form(session, record, edition, path, text)
        if form and not taken:
            session.watcher.note(f"Taking your edits to {path.name} as the draft.")
            taken = Edits(edits_to_the_draft(state, form, text), str(path), digest)
            keep_pictures(session, record.id, taken.update.get("piece", state["piece"]), text, path.parent)
        else:
            session.watcher.warn(f"Your edits to {path} are not taken in: it is a copy of another version.")
    if not taken:
        update_pictures(session, record, state["piece"])
    return taken


def _current_form(
    session: Session, record: Record, edition: Edition, path: Path, text: str
) -> Edition | None:
    """The edition with the options that it was exported with, unless the export is of another version."""
    bare = replace(edition, front_matter=False, piece={**edition.piece, "front_matter": ""})
    forms = [edition, replace(edition, front_matter=True), bare]
    forms += [replace(form, draft=True) for form in forms]
    written = session.store.ledger.files.digests(str(path))[record.id]
    styles = dict.fromkeys([edition.citations, *get_args(Citations)])
    for form in (replace(form, citations=style) for style in styles for form in forms):
        if digest_of(render(form, ".md")) in written:
            return form
    # An earlier release wrote other bytes for the same piece, so the words must tell which version it is.
    typed = Counter(plain_words(bare_text(text)))
    with closing(states_of(session, record)) as states:
        nearest = min((_distance(typed, s["piece"]) for s in states if is_written(s["piece"])), default=0)
    return edition if _distance(typed, edition.piece) <= nearest else None


def _distance(typed: Counter[str], piece: Piece) -> int:
    own = Counter(plain_words(piece_markdown(piece, unmarked)))
    return (typed - own).total() + (own - typed).total()


def mark_as_current(session: Session, record: Record, path: str, edition: Edition) -> None:
    """An export whose edits were all that changed is still this version, however its lines are set."""
    if path != record.path:
        session.store.ledger.files.add(record.id, path, digest_of(render(edition, ".md")))


def edits_to_the_draft(state: AgencyState, edition: Edition, markdown: str) -> Update:
    return steering.with_edits(state, read_edits(markdown, edition))
