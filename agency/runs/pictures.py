"""The user's own pictures. A thread keeps a copy of each, so that it needs their files only once."""

import os
import re
from pathlib import Path

from agency.errors import InputError
from agency.render import images
from agency.render.edition import Edition
from agency.render.picture_files import typed_in
from agency.render.pictures import pictures_in
from agency.render.suffixes import MARKDOWN_SUFFIXES
from agency.runs.session import Session
from agency.sources.given import read_plain
from agency.store.threads import Record
from agents.asks import Ask
from agents.piece.types import CHART, Piece

ENDING = re.compile(r"\.(?:png|jpe?g|gif|webp|svg)\b", re.I)
OPENERS = " \n\t\"'`“‘«(<:="
LONGEST_PATH = 300


def named_in(text: str) -> dict[str, str]:
    """By the words as they were typed, the absolute path of each picture file that exists."""
    found = {}
    for end in (ending.end() for ending in ENDING.finditer(text)):
        # A path may hold spaces, so the longest that names a file is meant.
        starts = (at for at in range(max(0, end - LONGEST_PATH), end) if not at or text[at - 1] in OPENERS)
        paths = {text[at:end]: os.path.expanduser(text[at:end]) for at in starts}  # noqa: PTH111 (never raises)
        if typed := next((typed for typed, path in paths.items() if os.path.isfile(path)), None):  # noqa: PTH113
            found[typed] = os.path.abspath(paths[typed])  # noqa: PTH100
    return found


def with_pictures(session: Session, thread: str, ask: Ask) -> Ask:
    """Keeps the pictures that a request names."""
    sources = {}
    for typed, path in named_in(ask["text"]).items():
        try:
            data = images.prepared(images.read(Path(path))).data
        except InputError as error:
            raise InputError(f"Cannot use {typed}: {error}. {images.CURE}") from error
        sources[typed] = images.file_name(data)
        session.store.ledger.documents.set_picture(thread, sources[typed], data)
    return {**ask, "pictures": sources} if sources else ask


def keep_pictures(session: Session, thread: str, piece: Piece, markdown: str, folder: Path) -> None:
    """Keeps the pictures that the user typed into `markdown`, as they are now in its `folder`."""
    _keep(session, thread, typed_in(markdown) & {source for source, _ in pictures_in(piece, "user")}, folder)


def keep_imported_pictures(session: Session, thread: str, piece: Piece, folder: Path) -> None:
    """Someone else may have written the post, so no file outside its `folder` is read."""
    paths = {source for source, _ in pictures_in(piece) if source[:1] != "~" and not {*source} & {":", "\0"}}
    inside = {path for path in paths if (folder / path).resolve().is_relative_to(folder.resolve())}
    _keep(session, thread, inside, folder)


def _keep(session: Session, thread: str, typed: set[str], folder: Path) -> None:
    documents = session.store.ledger.documents
    kept = documents.pictures(thread) if typed else {}
    for source in sorted(each for each in typed if "://" not in each and not each.startswith(CHART)):
        try:
            found = images.read(folder / os.path.expanduser(source))  # noqa: PTH111 (never raises)
            if found != kept.get(source):
                documents.set_picture(thread, source, images.prepared(found).data)
        except InputError as error:
            if source not in kept:
                session.watcher.warn(f"Cannot use the picture {source}: {error}. {images.CURE}")


def update_pictures(session: Session, record: Record, piece: Piece) -> None:
    """The user may have saved another picture over one that the thread's own file shows."""
    path = Path(record.path or "")
    if any(pictures_in(piece, by="user")) and path.suffix.lower() in MARKDOWN_SUFFIXES and path.is_file():
        keep_pictures(session, record.id, piece, read_plain(path), path.parent)


def warn_of_gaps(session: Session, edition: Edition, linked: tuple[str, ...] = ()) -> None:
    """A source that starts as one of the `linked` needs no copy."""
    for source, _ in pictures_in(edition.piece):
        if source not in edition.pictures and not source.startswith((CHART, *linked)):
            session.watcher.warn(
                f"A gap stands for the picture {source}, since the thread has no copy of it. "
                "Save it beside the Markdown file, and give that path."
            )
