"""A thread's sources, as the Researcher sees them."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agency.errors import InputError, SourceError
from agency.reporter import Reporter
from agency.runs.delivery import digest_of
from agency.runs.watching import Stop
from agency.settings import Settings
from agency.sources.documents import Document, Entry, from_text
from agency.sources.given import is_url
from agency.sources.index.searching import Index
from agency.store.base import Store
from agency.store.ledger import Ledger
from agents.ports import Passage, Source, WebResult

if TYPE_CHECKING:
    from agency.sources.web import Web

PAGES_A_SEARCH = 6


class NoUsableSource(InputError):
    def __init__(self) -> None:
        super().__init__(
            "None of the sources could be used, for the reasons above. Mend them, or name others."
        )


def open_index(settings: Settings, *, durable: bool = True) -> Index:
    return Index(settings.home / "index" if durable else None)


def read_sources(
    index: Index, web: Callable[[], "Web"], sources: Sequence[str], reporter: Reporter
) -> list[Entry]:
    """Index files, folders and URLs. One that cannot be read is reported and skipped."""
    entries = index.read([Path(source) for source in sources if not is_url(source)], reporter)
    for url in filter(is_url, sources):
        try:
            page = web().fetch(url)
        except SourceError as error:
            reporter.warn(str(error))
        else:
            index.add(page)
            entries.append(page.entry)
    return list({entry.digest: entry for entry in reversed(entries)}.values())[::-1]


def kept_passages(store: Store, thread: str) -> dict[str, Passage]:
    return {f"E{n}": Passage(**body) for n, body in enumerate(store.ledger.holdings.passages(thread), 1)}


def note_cited(ledger: Ledger, thread: str, step: int, ids: Iterable[str]) -> None:
    """So that `stale` need load no snapshot of a piece whose sources are as they were."""
    ledger.journal.add(thread, "cited", step, step, list(ids))


def cited_passages(store: Store, thread: str) -> dict[str, Passage]:
    """Those of the finished piece. A thread of 0.1.0 has no note of them, so all that it kept stand in."""
    kept, noted = kept_passages(store, thread), store.ledger.journal.latest(thread, "cited")
    return {id_: kept[id_] for id_ in noted.body} if noted else kept


class ThreadLibrary:
    def __init__(
        self, store: Store, thread: str, settings: Settings, index: Index, reporter: Reporter, stop: Stop
    ) -> None:
        self._store, self._holdings, self._thread = store, store.ledger.holdings, thread
        self._settings, self._index, self._reporter, self._stop = settings, index, reporter, stop
        self._entries = [(Entry(**entry), named) for entry, named in self._holdings.entries(thread)]
        self._passages = kept_passages(store, thread)
        self._ids = {passage: id_ for id_, passage in self._passages.items()}

    def gather(self, sources: Sequence[str]) -> None:
        """Read the named sources, once in the thread's life."""
        entries = read_sources(self._index, lambda: self._web, sources, self._reporter)
        self._hold(self._without_own_pieces(entries, sources), named=True)
        if sources and not self._entries:
            raise NoUsableSource

    def _without_own_pieces(self, entries: list[Entry], sources: Sequence[str]) -> list[Entry]:
        """With `--source .`, a model's earlier words would come back as evidence for its next ones."""
        written = self._holdings.all_files()
        paths = {path for path, _ in written} - set(sources)
        own = [e.source for e in entries if e.source in paths and (e.source, _digest(e.source)) in written]
        if not own or len(own) == len(entries):
            return entries
        self._reporter.warn(
            f"Skipped {_some(own)}, which agency wrote. To cite a piece, name it with --source."
        )
        return [entry for entry in entries if entry.source not in own]

    def named(self) -> list[Source]:
        return [Source(e.source, e.title, e.language, e.words) for e, named in self._entries if named]

    def notes(self, text: str) -> list[Passage]:
        return list(from_text(text, source="notes", title="Notes").passages) if text else []

    def read(self, source: str) -> list[Passage]:
        if source in self._lost:
            return []
        entry = next(entry for entry, _ in self._entries if entry.source == source)
        return list(self._index.document(entry).passages)

    def search(self, query: str, limit: int, pages: Sequence[str]) -> list[Passage]:
        lost = self._lost
        entries = [e for e, named in self._entries if (named or e.source in pages) and e.source not in lost]
        return self._index.search(entries, query, limit) if entries else []

    def search_web(self, queries: Sequence[str], language: str) -> WebResult:
        found = self._web.find(queries, language, PAGES_A_SEARCH)
        for page in found.documents:
            self._index.add(page)
        self._hold([page.entry for page in found.documents], named=False)
        held = {entry.source for entry, named in self._entries if not named}
        urls = [page.entry.source for page in found.documents if page.entry.source in held]
        return WebResult(urls, found.problems, found.answered)

    def keep(self, passages: Sequence[Passage]) -> list[str]:
        if new := [passage for passage in dict.fromkeys(passages) if passage not in self._ids]:
            self._holdings.add_passages(self._thread, len(self._passages) + 1, [asdict(p) for p in new])
        for passage in new:
            self._ids[passage] = id_ = f"E{len(self._passages) + 1}"
            self._passages[id_] = passage
        return [self._ids[passage] for passage in passages]

    def passages(self, ids: Iterable[str]) -> dict[str, Passage]:
        return {id_: self._passages[id_] for id_ in ids if id_ in self._passages}

    @cached_property
    def _web(self) -> "Web":
        from agency.sources.web import Web

        return Web(self._settings, self._remember)

    def _remember(self, kind: str, key: str, do: Callable[[], Any]) -> Any:
        journal = self._store.ledger.journal
        name = f"{kind} {hashlib.sha256(key.encode(errors='replace')).hexdigest()[:32]}"
        if saved := journal.latest(self._thread, name):
            return saved.body
        self._stop.sleep(0)
        journal.add(self._thread, name, 0, 0, value := do())
        return value

    def _hold(self, entries: Sequence[Entry], *, named: bool) -> None:
        """Note the documents. The store keeps the text of those that could not be read again from here."""
        known = {key for entry, _ in self._entries for key in (entry.source, entry.digest)}
        new = [entry for entry in entries if not known & {entry.source, entry.digest}]
        stored = self._holdings.document_digests()
        with self._store.ledger.transaction():
            # In one order everywhere, or two threads that store the same pages could deadlock on Postgres.
            for entry in sorted(new, key=lambda entry: entry.digest):
                if entry.digest not in stored and (self._store.shared or is_url(entry.source)):
                    self._holdings.add_document(entry.digest, self._index.document(entry).to_json())
            self._set_entries([*self._entries, *((entry, named) for entry in new)])

    def _set_entries(self, entries: list[tuple[Entry, bool]]) -> None:
        self._holdings.set_entries(self._thread, [(asdict(entry), named) for entry, named in entries])
        self._entries = entries

    @cached_property
    def _lost(self) -> set[str]:
        """Refill the index, which may be deleted or on another machine. Returns the sources that are gone."""
        on_disk = []
        for entry in self._index.missing([entry for entry, _ in self._entries]):
            if body := self._holdings.document(entry.digest):
                self._index.add(Document.from_json(body))
            else:
                on_disk.append(entry)
        now = {entry: self._index.read_again(entry) for entry in on_disk}
        lost = [entry.source for entry in on_disk if now[entry] is None]
        if lost and len(lost) == len(self._entries) and not self._passages:
            raise SourceError(f"{_some(lost)} can no longer be read. Put that back, or start a new thread.")
        if lost:
            self._reporter.warn(f"{_some(lost)} can no longer be read. The passages found so far are kept.")
        if changed := [old.source for old, new in now.items() if new and new.digest != old.digest]:
            self._reporter.warn(f"{_some(changed)} changed, so further research uses the new text.")
            self._set_entries([(now.get(entry) or entry, named) for entry, named in self._entries])
        return set(lost)


def _digest(path: str) -> str | None:
    try:
        return digest_of(Path(path).read_bytes())
    except OSError:
        return None


def _some(sources: Sequence[str]) -> str:
    return sources[0] + (f" and {len(sources) - 1} more" if sources[1:] else "")
