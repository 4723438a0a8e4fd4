"""A thread's sources, as the Researcher sees them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from agency.errors import InputError, SourceError
from agency.render.suffixes import MARKDOWN_SUFFIXES
from agency.reporter import Reporter
from agency.runs.delivery import digest_of
from agency.runs.watching import Stop
from agency.settings import Settings
from agency.sources.addresses import without_login
from agency.sources.documents import Document, Entry, from_contents, from_text, partly_read
from agency.sources.given import is_url, read_plain
from agency.sources.index.searching import Index
from agency.sources.stored import cleaned, passage_body, stored_passage
from agency.store.base import Store
from agency.store.ledger import Ledger
from agents.piece.walk import cited
from agents.ports import Passage, RawTable, Source, WebResult
from agents.state import AgencyState

if TYPE_CHECKING:
    from agency.sources.web.finder import Web

PAGES_A_SEARCH = 6


class NoUsableSource(InputError):
    def __init__(self) -> None:
        super().__init__(
            "None of the sources could be used, for the reasons above. Mend them, or name others."
        )


def read_sources(
    index: Index, web: Callable[[], "Web"], sources: Sequence[str], reporter: Reporter
) -> list[Entry]:
    """Index files, folders and URLs. One that cannot be read is reported and skipped."""
    paths = [Path(source) for source in sources if not is_url(source)]
    entries = [_without_apparatus(index, entry) for entry in index.read(paths, reporter)]
    for url in filter(is_url, sources):
        try:
            page = web().fetch(url)
        except SourceError as error:
            reporter.warn(str(error))
        else:
            for warning in page.warnings:
                reporter.warn(partly_read(page.entry.source, warning))
            index.add(page)
            entries.append(page.entry)
    return list({entry.digest: entry for entry in reversed(entries)}.values())[::-1]


def _without_apparatus(index: Index, entry: Entry) -> Entry:
    """A finished piece as a source. Its marks and its source list would be quoted as facts."""
    path = Path(entry.source)
    if path.suffix.lower() not in MARKDOWN_SUFFIXES or b"\n1. " not in _bytes(path):
        return entry
    from agency.render.edits.bare import as_source
    from agency.sources.files import read_contents

    if (bare := as_source(text := read_plain(path))) == text:
        return entry
    document = from_contents(read_contents(bare.encode(), "markdown"), source=entry.source, title=entry.title)
    index.add(document)
    return document.entry


def kept_passages(store: Store, thread: str) -> dict[str, Passage]:
    named, bodies = _named_sources(store, thread), store.ledger.documents.passages(thread)
    return {f"E{n}": stored_passage(body, named) for n, body in enumerate(bodies, 1)}


def kept_entries(store: Store, thread: str) -> list[tuple[Entry, bool]]:
    """Each with whether the user named it."""
    named, rows = _named_sources(store, thread), store.ledger.documents.entries(thread)
    return [(Entry(**cleaned(body, named)), is_named) for body, is_named in rows]


def _named_sources(store: Store, thread: str) -> list[str]:
    record = store.ledger.threads.get(thread)
    return record.job.get("sources", []) if record else []


def held_ids(state: AgencyState) -> list[str]:
    """The passages that a piece cites, or is being written from."""
    read = (id_ for chapter in state["chapters"] for id_ in chapter["evidence"])
    return list(dict.fromkeys([*cited(state["piece"]), *read, *state["shared"]]))


def note_held(ledger: Ledger, thread: str, state: AgencyState) -> None:
    """So that `stale` need load no snapshot of a piece whose sources are as they were."""
    ledger.journal.add(thread, "held", state["step"], state["step"], held_ids(state))


def held_passages(store: Store, thread: str) -> dict[str, Passage]:
    """A thread of 0.1.0 has no note of them, so all that it kept stand in."""
    kept, noted = kept_passages(store, thread), store.ledger.journal.latest(thread, "held")
    return {id_: kept[id_] for id_ in noted.body if id_ in kept} if noted else kept


class ThreadLibrary:
    def __init__(
        self, store: Store, thread: str, settings: Settings, index: Index, reporter: Reporter, stop: Stop
    ) -> None:
        self._store, self._documents, self._thread = store, store.ledger.documents, thread
        self._settings, self._index, self._reporter, self._stop = settings, index, reporter, stop
        self._sort(kept_entries(store, thread))
        self._passages = kept_passages(store, thread)
        self._ids = {passage: id_ for id_, passage in self._passages.items()}

    def _sort(self, held: Sequence[tuple[Entry, bool]]) -> None:
        """Versions that were replaced are held last and unnamed, for `stale` to compare with."""
        self._entries: list[tuple[Entry, bool]] = []
        self._replaced: list[Entry] = []
        seen = set()
        for entry, named in held:
            if named or (entry.address and entry.source not in seen):
                self._entries.append((entry, named))
            else:
                self._replaced.append(entry)
            seen.add(entry.source)

    def renew(
        self, named: Sequence[Entry], pages: Sequence[Entry], sources: Sequence[str]
    ) -> tuple[list[str], list[str]]:
        """Work from these readings from now on. A source that could not be read keeps its last one.

        Returns the sources that have changed, and the files that have left their folders.
        """
        named = self._without_own_pieces(list(named), sources)
        then = {entry.source: (entry, is_named) for entry, is_named in self._entries}
        now = {e.source: (e, e.source in then and then[e.source][1]) for e in pages}
        now |= {entry.source: (entry, True) for entry in named}
        folders = [Path(source) for source in sources if Path(source).is_dir()]
        gone = [s for s in then if any(map(Path(s).is_relative_to, folders)) and not Path(s).exists()]
        entries = [held for source, held in (then | now).items() if source not in gone]
        if entries != self._entries:
            earlier = dict.fromkeys([*(entry for entry, _ in self._entries), *self._replaced])
            current = {entry for entry, _ in entries}
            self._replaced = [entry for entry in earlier if entry not in current]
            self._store_entries(entries, [entry for entry, _ in now.values()])
        return [s for s in now if s in then and now[s][0].digest != then[s][0].digest], gone

    def gather(self, sources: Sequence[str]) -> None:
        """Read the named sources, once in the thread's life."""
        entries = read_sources(self._index, lambda: self._web, sources, self._reporter)
        self._hold(self._without_own_pieces(entries, sources), named=True)
        if sources and not self._entries:
            raise NoUsableSource

    def _without_own_pieces(self, entries: list[Entry], sources: Sequence[str]) -> list[Entry]:
        """With `--source .`, a model's earlier words would come back as evidence for its next ones."""
        written = self._store.ledger.files.written()
        paths = {path for path, _ in written} - set(sources)
        own = [
            e.source
            for e in entries
            if e.source in paths and (e.source, digest_of(_bytes(Path(e.source)))) in written
        ]
        if not own or len(own) == len(entries):
            return entries
        self._reporter.warn(
            f"Skipped {some(own)}, which agency wrote. To cite a piece, name it with --source."
        )
        return [entry for entry in entries if entry.source not in own]

    def named(self) -> list[Source]:
        return [Source(e.source, e.name, e.language, e.words) for e, named in self._entries if named]

    def notes(self, text: str) -> list[Passage]:
        return list(from_text(text, source="notes", title="Notes").passages) if text else []

    def read(self, source: str) -> list[Passage]:
        lost = self._lost
        # A snapshot of 0.2.0 knows a private page by its address.
        entry = next(e for e, _ in self._entries if source in (e.source, without_login(e.address)))
        return [] if entry.source in lost else list(self._index.document(entry).passages)

    def tables(self, source: str) -> list[RawTable]:
        lost = self._lost
        held = (entry for entry, _ in self._entries if entry.source == source and source not in lost)
        return [table for entry in held for table in self._index.tables(entry)]

    def search(self, query: str, limit: int, pages: Sequence[str]) -> list[Passage]:
        lost = self._lost
        entries = [e for e, named in self._entries if (named or e.source in pages) and e.source not in lost]
        return self._index.search(entries, query, limit) if entries else []

    def search_web(self, queries: Sequence[str], language: str) -> WebResult:
        found = self._web.find(queries, language, PAGES_A_SEARCH)
        if not self._entries:
            from agency.runs.browsing import pause_if_put_off

            pause_if_put_off(found)
        for page in found.documents:
            self._index.add(page)
        self._hold([page.entry for page in found.documents], named=False)
        held = {entry.source for entry, named in self._entries if not named}
        urls = [page.entry.source for page in found.documents if page.entry.source in held]
        partial = [partly_read(page.entry.source, each) for page in found.documents for each in page.warnings]
        return WebResult(urls, [*found.problems, *partial], found.answered)

    def keep(self, passages: Sequence[Passage]) -> list[str]:
        if new := [passage for passage in dict.fromkeys(passages) if passage not in self._ids]:
            self._documents.add_passages(self._thread, len(self._passages) + 1, [*map(passage_body, new)])
        for passage in new:
            self._ids[passage] = id_ = f"E{len(self._passages) + 1}"
            self._passages[id_] = passage
        return [self._ids[passage] for passage in passages]

    def passages(self, ids: Iterable[str]) -> dict[str, Passage]:
        return {id_: self._passages[id_] for id_ in ids if id_ in self._passages}

    @cached_property
    def _web(self) -> "Web":
        from agency.runs.browsing import thread_web

        return thread_web(self._store.ledger, self._thread, self._settings, self._reporter, self._stop)

    def _hold(self, entries: Sequence[Entry], *, named: bool) -> None:
        known = {key for entry, _ in self._entries for key in (entry.source, entry.digest)}
        new = [entry for entry in entries if not known & {entry.source, entry.digest}]
        self._store_entries([*self._entries, *((entry, named) for entry in new)], new)

    def _store_entries(self, entries: list[tuple[Entry, bool]], new: Sequence[Entry]) -> None:
        """The store keeps the text of the documents that could not be read again from here."""
        stored = self._documents.document_digests()
        self._index.hold([entry.digest for entry, _ in entries])
        with self._store.ledger.transaction():
            # In one order everywhere, or two threads that store the same pages could deadlock on Postgres.
            for entry in sorted(new, key=lambda entry: entry.digest):
                if entry.digest not in stored and (self._store.shared or entry.address):
                    self._documents.add_document(entry.digest, self._index.whole(entry).to_json())
            held = [*entries, *((entry, False) for entry in self._replaced)]
            self._documents.set_entries(self._thread, [(asdict(entry), named) for entry, named in held])
        self._entries = entries

    @cached_property
    def _lost(self) -> set[str]:
        """Refill the index, which may be deleted or on another machine. Returns the sources that are gone."""
        on_disk = []
        for entry in self._index.missing([entry for entry, _ in self._entries]):
            if body := self._documents.document(entry.digest):
                self._index.add(Document.from_json(body))
            else:
                on_disk.append(entry)
        read = {entry: self._index.read_again(entry) for entry in on_disk}
        now = {old: new and _without_apparatus(self._index, new) for old, new in read.items()}
        lost = [entry.source for entry in on_disk if now[entry] is None]
        if lost and len(lost) == len(self._entries) and not self._passages:
            raise SourceError(f"{some(lost)} can no longer be read. Put that back, or start a new thread.")
        if lost:
            self._reporter.warn(f"{some(lost)} can no longer be read. The passages found so far are kept.")
        if changed := [old.source for old, new in now.items() if new and new.digest != old.digest]:
            self._reporter.warn(f"{some(changed)} had to be read again. Research uses it as it is now.")
            self._store_entries([(now.get(entry) or entry, named) for entry, named in self._entries], [])
        return set(lost)


def _bytes(path: Path) -> bytes:
    """Empty for a file that has gone since it was indexed."""
    try:
        return path.read_bytes()
    except OSError:
        return b""


def some(sources: Sequence[str]) -> str:
    return sources[0] + (f" and {len(sources) - 1} more" if sources[1:] else "")
