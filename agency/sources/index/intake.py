"""Gets a file into the cache, doing only the work that has not been done before."""

import gc
import hashlib
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from agency.errors import SourceError
from agency.sources.documents import Entry, from_contents
from agency.sources.files import read_bytes, read_contents, type_of, unreadable
from agency.sources.folders import shown
from agency.sources.index import rows
from agency.sources.index.cache import Cache
from agency.sources.limits import MAX_TITLE

# Raise this when the readers give other passages. Files are then read anew, and threads keep the old reading.
READERS = 7
# Some file systems keep times to two seconds, so a fresh file could change again unnoticed.
SETTLE_SECONDS = 2


class IndexedFile(NamedTuple):
    entry: Entry | None
    wording: str = ""
    problem: str = ""
    warnings: tuple[str, ...] = ()


def take(cache: Cache, path: Path) -> IndexedFile:
    """A fault of the file comes back as a problem. A fault of the cache is raised."""
    try:
        type_, stamp = type_of(path), _stamp(path)
    except SourceError as error:
        return IndexedFile(None, problem=str(error))
    name = hashlib.sha256(os.fsencode(path)).hexdigest()
    with cache.reading() as db:
        row = db.execute("SELECT hash FROM stamps WHERE path = ? AND stamp = ?", (name, stamp)).fetchone()
    if row and (taken := _recall(cache, row[0], path)):
        return taken
    try:
        data = read_bytes(path)
    except SourceError as error:
        return IndexedFile(None, problem=str(error))
    hash_ = f"{READERS}:{type_}:{hashlib.sha256(data).hexdigest()}"
    while not (taken := _recall(cache, hash_, path)):
        with _seldom_collecting():
            _parse(cache, data, type_, hash_)
    if stamp:
        with cache.writing() as db:
            db.execute("INSERT OR REPLACE INTO stamps VALUES (?, ?, ?)", (name, stamp, hash_))
    return taken


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """A large sheet makes a million objects that all stay. Looking for garbage in them takes seconds."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], 50_000))
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _stamp(path: Path) -> str:
    """Changes whenever the file does. Empty for a file too fresh to be sure of."""
    try:
        status = path.stat()
    except OSError as error:
        raise unreadable(error) from error
    if not stat.S_ISREG(status.st_mode):
        raise SourceError("it is not a regular file. Save its text to a file, or pipe it to --source -.")
    if time.time() - max(status.st_mtime, status.st_ctime) < SETTLE_SECONDS:
        return ""
    return f"{READERS}:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _recall(cache: Cache, hash_: str, path: Path) -> IndexedFile | None:
    with cache.reading() as db:
        row = db.execute(
            "SELECT problem, digest, title, language, words, date, url, wording, warnings"
            " FROM contents LEFT JOIN documents USING (digest) WHERE hash = ?",
            (hash_,),
        ).fetchone()
    if row is None:
        return None
    problem, digest, title, language, words, date, url, wording, warnings = row
    if problem:
        return IndexedFile(None, problem=problem)
    entry = Entry(digest, shown(path), title, language, words, date, url)
    return IndexedFile(entry, wording, warnings=tuple(warnings.splitlines())) if wording else None


def _parse(cache: Cache, data: bytes, type_: str, hash_: str) -> None:
    try:
        contents = read_contents(data, type_)
        document = from_contents(contents, source="", title=contents.title[:MAX_TITLE])
        if not document.passages:
            raise SourceError(
                next(iter(document.warnings), "it has no prose to quote, only links or pictures.")
            )
    except SourceError as error:
        row: tuple[str | None, ...] = (hash_, None, "", str(error), "", "", "")
    else:
        rows.put(cache, document)
        entry = document.entry
        row = (hash_, entry.digest, entry.title, "", entry.date, entry.url, "\n".join(document.warnings))
    with cache.writing() as db:
        db.execute("INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?, ?, ?, ?)", row)
