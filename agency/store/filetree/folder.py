"""A folder whose files change together or not at all.

A change is committed by one rename, of a journal that holds all its files. They are then written out
and the journal is removed. After a crash in between, the journal stands in for them.
"""

import base64
import json
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from agency.atomic import sync_folder, write_atomically
from agency.errors import StoreError

T = TypeVar("T")
JOURNAL = ".journal"
LOOKS = 5
FILE_MODE, FOLDER_MODE = 0o600, 0o700
_LOCKS = [threading.RLock() for _ in range(64)]


class Damaged(StoreError):
    def __init__(self, path: Path, problem: object) -> None:
        super().__init__(
            f"{path} is damaged ({problem}). Restore it from a backup, "
            "or remove its checkpoint's folder to go back to the checkpoint before."
        )


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Blame the file for whatever goes wrong, since a serializer may raise anything."""
    try:
        yield
    except Exception as error:
        raise Damaged(path, f"{type(error).__name__}: {error}") from error


def entries(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(FOLDER_MODE, exist_ok=True)
        sync_folder(folder.parent)


def read(folder: Path, parse: Callable[[Mapping[str, bytes]], T]) -> T:
    """`parse` of the committed files, by name. Reading changes nothing on disk."""
    looks: Counter[tuple[str, ...]] = Counter()
    with _lock(folder):
        while True:
            names = tuple(entries(folder))
            try:
                files = {name: (folder / name).read_bytes() for name in names if not name.startswith(".")}
                return parse(files | _journal(folder) if JOURNAL in names else files)
            except (FileNotFoundError, Damaged):
                # Another process may be in the middle of a change. Real damage outlasts every look.
                looks[names] += 1
                if looks[names] == LOOKS:
                    raise


def commit(folder: Path, choose: Callable[[list[str]], Mapping[str, bytes]]) -> None:
    """Write the files that `choose` returns, given the names that are there."""
    with _lock(folder):
        settle(folder)
        if files := choose(entries(folder)):
            make_folder(folder)
            journal = {name: base64.b64encode(data).decode() for name, data in files.items()}
            write_atomically(folder / JOURNAL, json.dumps(journal).encode(), mode=FILE_MODE)
            settle(folder)


def copy(source: Path, target: Path) -> None:
    files = read(source, dict)
    commit(target, lambda _: files)


def settle(folder: Path) -> None:
    """Write out the files of a committed change."""
    with _lock(folder):
        if (folder / JOURNAL).exists():
            for name, data in _journal(folder).items():
                write_atomically(folder / name, data, mode=FILE_MODE)
            # No sync: if a power cut brings the journal back, it only repeats the files.
            (folder / JOURNAL).unlink()


def write_once(path: Path, data: bytes) -> None:
    with _lock(path.parent):
        if not path.exists():
            make_folder(path.parent)
            write_atomically(path, data, mode=FILE_MODE)


def _journal(folder: Path) -> dict[str, bytes]:
    data = (folder / JOURNAL).read_bytes()
    with parsing(folder / JOURNAL):
        files = json.loads(data)
        if any(Path(name).name != name for name in files):
            raise ValueError("it names a file in another folder")
        return {name: base64.b64decode(content, validate=True) for name, content in files.items()}


def _lock(folder: Path) -> threading.RLock:
    return _LOCKS[hash(os.fspath(folder)) % len(_LOCKS)]
