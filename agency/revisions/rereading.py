"""A thread's sources and its client's file as they are now, beside what its piece was checked against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from agency.errors import InputError, SourceError
from agency.reporter import Reporter
from agency.runs.job import Job
from agency.runs.library import kept_entries, read_sources
from agency.runs.session import Session
from agency.sources.documents import Document, Entry
from agency.sources.given import is_url
from agency.sources.index.searching import Index
from agency.store.ledger import Ledger
from agency.store.threads import Record
from agents.brief import Brief
from agents.piece.types import Span
from agents.ports import Passage
from agents.stale import changes
from agents.stale.changes import SourceChanges
from agents.text.likeness import likeness

if TYPE_CHECKING:
    from agency.sources.web.finder import Web

MOST_OTHERS = 200
NOTICE_WORDS = 100
NOTICE_LIKENESS = 0.3
BASELINE = "checked against"
"""In the journal: the documents and the client's lines, once a thread has moved on to later ones."""


@dataclass
class Comparison:
    held: dict[str, Entry]
    """By source, the versions that the thread works from."""
    baseline: dict[str, list[str]]
    """The "documents" that the piece was last checked against, by digest, and the client's "lines"."""
    now: dict[str, Entry] = field(default_factory=dict)
    """The versions that could be read just now."""
    left: list[Passage] = field(default_factory=list)
    """Of the passages that the piece was written from."""
    came: list[Passage] = field(default_factory=list)
    others_left: list[Passage] = field(default_factory=list)
    """A title, or advice, may rest on one of these without citing it."""
    brief: Brief | None = None
    """With the client's file as it is now."""
    unreachable: dict[str, str] = field(default_factory=dict)
    """By source, why."""

    @property
    def changed_sources(self) -> list[str]:
        """Those that no longer hold a passage as it was."""
        return list(dict.fromkeys(p.source for p in changes.changes_between(self.left, self.came).gone))


class _Problems(Reporter):
    def __init__(self) -> None:
        self.said: list[str] = []

    def warn(self, message: str) -> None:
        self.said.append(message)


class Rereader:
    """Reads each source once, however many threads draw on it. It calls no model."""

    def __init__(self, session: Session, index: Index) -> None:
        self._session, self._ledger, self.index = session, session.store.ledger, index
        self._read: dict[str, tuple[list[Entry], list[str]]] = {}
        self._passages = cache(self._stored)
        self._identities = cache(lambda entry: changes.identities(self._passages(entry)))

    def read(self, source: str, job: Job, *, language: str = "") -> tuple[list[Entry], list[str]]:
        """Its documents, and what went wrong. `language` is given for a page that a search found."""
        if source not in self._read:
            entries, problems = [], _Problems()
            try:
                if language:
                    self.index.add(page := self._web(job).read_again(source, language))
                    entries = [page.entry]
                elif is_url(source) or Path(source).exists():
                    entries = read_sources(self.index, lambda: self._web(job), [source], problems)
                else:
                    problems.warn(f"Cannot read {source}: it is no longer there.")
            except (InputError, SourceError) as error:
                problems.warn(str(error))
            self._read[source] = entries, problems.said
        return self._read[source]

    def compare(
        self, thread: str, job: Job, passages: Mapping[str, Passage], *, urls: bool = True, found: bool = True
    ) -> Comparison:
        """Without `found`, the pages that a search found are not fetched. Without `urls`, none is."""
        kept, noted = kept_entries(self._session.store, thread), self._ledger.journal.latest(thread, BASELINE)
        held = {entry.source: entry for entry, _ in reversed(kept)}
        named = {entry.source for entry, is_named in kept if is_named}
        result = Comparison(held, noted.body if noted else {"documents": [e.digest for e in held.values()]})
        listed = (
            e for source in job.sources if urls or not is_url(source) for e in self.read(source, job)[0]
        )
        # With `--source .`, a piece would otherwise be evidence for itself.
        result.now = {e.source: e for e in listed if e.source in named or e.source not in self._written}
        used = {passage.source for passage in passages.values()}
        for source in sorted(used):
            address = held[source].address if source in held else source * is_url(source)
            is_found = bool(address) and source not in named
            if (urls and (found or not is_found)) if address else Path(source).is_absolute():
                language = next(p.language for p in passages.values() if p.source == source)
                self._read_used(result, source, address, job, language * is_found)
        # A file that has left its folder as another came may only have been renamed.
        has_newcomer = any(source not in held for source in result.now)
        folders = [source for source in job.sources if Path(source).is_dir()]
        retired = {
            source
            for source in result.unreachable
            if (has_newcomer or source not in named) and any(map(Path(source).is_relative_to, folders))
            if not Path(source).exists()
        }
        result.unreachable = {s: why for s, why in result.unreachable.items() if s not in retired}
        result.left = [
            p
            for p in passages.values()
            if not p.result
            if p.source in retired
            or (p.source in result.now and not changes.stands(p, self._identities(result.now[p.source])))
        ]
        self._find_news(result, [entry for entry, _ in kept], list(passages.values()))
        for old in (p for p in passages.values() if p.result):
            self._run_again(result, old, is_retired=old.source in retired)
        return result

    def _run_again(self, found: Comparison, old: Passage, *, is_retired: bool) -> None:
        """A file that has left its folder may have been replaced by one with the same columns."""
        from agents.data.dataset import run_again

        if is_retired or old.source in found.now:
            now = [
                e for s, e in found.now.items() if (s not in found.held if is_retired else s == old.source)
            ]
            new = run_again(old, [table for entry in now for table in self.index.tables(entry)])
            if not new or changes.identity(new) != changes.identity(old):
                found.left.append(old)
                found.came += filter(None, [new])

    def _find_news(self, result: Comparison, kept: Sequence[Entry], used: Sequence[Passage]) -> None:
        checked = set(result.baseline["documents"])
        earlier = {entry.source: entry for entry in reversed(kept) if entry.digest in checked}
        for source, entry in result.now.items():
            if entry.digest not in checked or any(p.source == source for p in result.left):
                is_known = source in earlier and earlier[source] != entry
                then = self._identities(earlier[source]) if is_known else set()
                if source in earlier and not then:
                    # Of the version that the piece was written from, only these are known.
                    then = changes.identities(used)
                result.came += [p for p in self._passages(entry) if not changes.stands(p, then)]
                last = earlier[source] if is_known else result.held.get(source, entry)
                old = self._passages(last) if last != entry else ()
                result.others_left += [p for p in old if not changes.stands(p, self._identities(entry))]

    def compare_client(self, job: Job, brief: Brief, result: Comparison) -> None:
        from agency.briefs.client_file import load_client
        from agency.briefs.own_pages import with_client_as_it_is

        was = result.baseline.setdefault("lines", changes.client_lines(brief))
        try:
            result.brief = with_client_as_it_is(brief, load_client(job.client_file, self._session.settings))
        except InputError as error:
            result.unreachable[job.client_file] = str(error)
            return
        now, place = changes.client_lines(result.brief), (job.client_file, brief["language"])
        result.left += changes.client_passages((line for line in was if line not in now), *place)
        result.came += changes.client_passages((line for line in now if line not in was), *place)

    def withheld_now(self, found: Comparison, spans: Sequence[Span]) -> list[Span]:
        """A span names positions, and those shift when its document changes."""
        moved = []
        for source in dict.fromkeys(span["source"] for span in spans):
            own = [span for span in spans if span["source"] == source]
            then, now = found.held.get(source), found.now.get(source)
            if then and now and then.digest != now.digest and self._passages(then):
                own = changes.still_withheld(own, self._passages(then), self._passages(now))
            moved += own
            # The same words stay withheld in a copy of the document, or under its new name.
            hidden = {p.text for p in self._passages(then)} if then else set()
            hidden -= (
                {p.text for p in changes.without_withheld(self._passages(then), spans)} if then else set()
            )
            copies = (p for p in found.came if p.source != source and p.text in hidden)
            moved += [Span(source=p.source, first=p.position, last=p.position) for p in copies]
        return moved

    def changes_in(self, found: Comparison, withheld: Sequence[Span]) -> SourceChanges:
        from agents.retrieval import defused

        came = changes.without_withheld(found.came, self.withheld_now(found, withheld))
        guarded = {span["source"] for span in withheld}
        others = [p for p in found.others_left[:MOST_OTHERS] if p.source not in guarded]
        return changes.changes_between([*found.left, *defused(others)], defused(came))

    def _read_used(self, result: Comparison, source: str, address: str, job: Job, language: str) -> None:
        """Fills in today's version of a source that the piece draws on, or why there is none."""
        entry, problems = result.now.pop(source, None), list[str]()
        if not entry:
            entries, problems = self.read(address or source, job, language=language)
            entry = next(iter(entries), None)
        if entry and address and source in result.held and self._is_a_notice(entry, result.held[source]):
            problems = [
                f"{source} is now short and holds nothing of what it did, like an error or sign-in page."
            ]
        elif entry:
            result.now[source] = entry
            return
        result.unreachable[source] = " ".join(problems)

    def _is_a_notice(self, now: Entry, then: Entry) -> bool:
        """Taken at its word, such a page would have every fact of the old one cut."""
        if now.words >= min(NOTICE_WORDS, then.words):
            return False
        pairs = ((new.text, old.text) for new in self._passages(now) for old in self._passages(then))
        return all(likeness(*pair) < NOTICE_LIKENESS for pair in pairs)

    @cached_property
    def _written(self) -> set[str]:
        return {path for path, _ in self._ledger.files.written()}

    def _stored(self, entry: Entry) -> Sequence[Passage]:
        """Empty for an old version that neither the index nor the store has any more."""
        if not self.index.missing([entry]):
            return self.index.document(entry).passages
        body = self._ledger.documents.document(entry.digest)
        return Document.from_json(body).passages if body else ()

    def _web(self, job: Job) -> "Web":
        from agency.sources.web.finder import Web

        return Web(
            self._session.settings,
            only_sites=job.only_sites,
            skip_sites=job.skip_sites,
            guard_urls=job.guard_urls,
        )


def note_baseline(ledger: Ledger, thread: str, baseline: dict[str, list[str]]) -> None:
    noted = ledger.journal.latest(thread, BASELINE)
    if not noted or noted.body != baseline:
        ledger.journal.add(thread, BASELINE, noted.attempt + 1 if noted else 0, 0, baseline)


def changes_since(session: Session, record: Record, passages: Mapping[str, Passage]) -> list[str]:
    """The named sources that no longer hold these passages as they were."""
    with session.open_index() as index:
        found = Rereader(session, index).compare(record.id, Job(**record.job), passages, found=False)
        return found.changed_sources
