"""A search index over documents, cached by their content and shared by all threads."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import ParamSpec, Self, TypeVar

from agency.errors import SourceError
from agency.reporter import Reporter
from agency.sources.documents import Document, Entry, partly_read, passage_of
from agency.sources.folders import list_files, shown
from agency.sources.index import rows
from agency.sources.index.cache import Cache, Rebuilt
from agency.sources.index.intake import IndexedFile, take
from agency.sources.index.ranking import Ranker
from agency.sources.raw_tables import Stored, raw_table
from agents.ports import Passage, RawTable

P = ParamSpec("P")
T = TypeVar("T")

PROGRESS_LABEL = "Reading sources"
NAMED_FOR_ONE_CAUSE = 10
KEPT_TABLES = 64
"""Documents whose tables stay loaded."""


def _despite_damage(work: Callable[P, T]) -> Callable[P, T]:
    def at_most_twice(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return work(*args, **kwargs)
        except Rebuilt:
            return work(*args, **kwargs)

    return at_most_twice


class Index:
    """Kept in `folder`, or only until it is closed if that is None. Threads may share one."""

    def __init__(self, folder: Path | None) -> None:
        self._cache = Cache(folder)
        self._ranker: Ranker | None = None
        self.tables = lru_cache(KEPT_TABLES)(self._tables)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cache.close()

    def read(self, paths: Sequence[Path], reporter: Reporter) -> list[Entry]:
        """An entry for each distinct document in these files and folders."""
        files = list_files(paths, reporter)
        taken = self._take_all(files, reporter)
        _report(files, taken, reporter)
        distinct: dict[str, Entry] = {}
        for entry, wording, *_ in taken:
            if entry and _is_original(entry, distinct.setdefault(wording, entry)):
                distinct[wording] = entry
        return list(distinct.values())

    @_despite_damage
    def read_again(self, entry: Entry) -> Entry | None:
        """The entry's file as it is now, if it can still be read."""
        path = Path(entry.source)
        return take(self._cache, path).entry if path.is_absolute() else None

    @_despite_damage
    def add(self, document: Document) -> None:
        rows.put(self._cache, document)

    @_despite_damage
    def missing(self, entries: Sequence[Entry]) -> list[Entry]:
        with self._cache.reading() as db:
            return [entry for entry in entries if rows.id_of(db, entry.digest) is None]

    def document(self, entry: Entry) -> Document:
        return Document(entry, self._restoring([entry], lambda db: rows.passages_of(db, entry)))

    def whole(self, entry: Entry) -> Document:
        """With its tables, for a store to keep."""
        return replace(self.document(entry), tables=self._stored_tables(entry))

    def _tables(self, entry: Entry) -> list[RawTable]:
        blank = passage_of(entry, 0, "", "", None)
        return [raw_table(stored, blank) for stored in self._stored_tables(entry)]

    def _stored_tables(self, entry: Entry) -> list[Stored]:
        return self._restoring([entry], lambda db: rows.tables_of(db, entry))

    def search(self, entries: Sequence[Entry], query: str, limit: int) -> list[Passage]:
        """The best passages first. The order depends on nothing but `entries` and the query."""

        def rank(db: Connection) -> list[Passage]:
            if not (self._ranker and self._ranker.entries == tuple(entries) and self._ranker.is_current(db)):
                self._ranker = Ranker(db, entries)
            return self._ranker.search(db, query, limit)

        return self._restoring(entries, rank)

    @_despite_damage
    def hold(self, digests: Collection[str]) -> None:
        """Note that a thread draws on these. Threads of several stores may share the index."""
        with self._cache.writing() as db:
            db.executemany("INSERT OR IGNORE INTO held VALUES (?)", zip(digests))

    @_despite_damage
    def never_held(self) -> set[str]:
        with self._cache.reading() as db:
            return {
                row[0] for row in db.execute("SELECT digest FROM documents EXCEPT SELECT digest FROM held")
            }

    @_despite_damage
    def forget(self, digests: Collection[str]) -> None:
        """Remove these documents' text from the disk."""
        rows.remove(self._cache, digests)

    @_despite_damage
    def _take_all(self, files: Sequence[Path], reporter: Reporter) -> list[IndexedFile]:
        taken = []
        for done, path in enumerate(files):
            reporter.progress(PROGRESS_LABEL, done, len(files))
            taken.append(take(self._cache, path))
        if files:
            reporter.progress(PROGRESS_LABEL, len(files), len(files))
        return taken

    def _restoring(self, entries: Sequence[Entry], work: Callable[[Connection], T]) -> T:
        """Damage, or another process's `forget`, can take away documents whose files are still there."""
        with suppress(KeyError, Rebuilt), self._cache.reading() as db:
            return work(db)
        for entry in self.missing(entries):
            self.read_again(entry)
        if lost := self.missing(entries):
            raise SourceError(
                f"The index no longer holds {lost[0].source}, and it cannot be read again as it was. "
                "Resume to carry on without that version."
            )
        with self._cache.reading() as db:
            return work(db)


def _is_original(entry: Entry, twin: Entry) -> bool:
    """ "Plan - Copy.docx" and "Plan (1).docx" sort ahead of "Plan.docx"."""
    one, other = Path(entry.source).stem, Path(twin.source).stem
    return one != other and one in other


def _report(files: Sequence[Path], taken: Sequence[IndexedFile], reporter: Reporter) -> None:
    by_cause: dict[tuple[str, bool], list[str]] = {}
    for path, result in zip(files, taken, strict=True):
        for cause in filter(None, (result.problem, *result.warnings)):
            by_cause.setdefault((cause, result.entry is None), []).append(shown(path))
    for (cause, skipped), names in by_cause.items():
        if len(names) > NAMED_FOR_ONE_CAUSE:
            names = [f"{names[0]} and {len(names) - 1} more like it"]
        for name in names:
            reporter.warn(f"Skipped {name}: {cause}" if skipped else partly_read(name, cause))
