"""A thread's sources and its client's file as they are now, beside what its piece was written from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from agency.errors import InputError, SourceError
from agency.reporter import Reporter
from agency.revisions.comparing import Fate, Text, fate_of, fate_of_facts
from agency.runs.job import Job
from agency.runs.library import kept_entries, open_index, read_sources
from agency.runs.session import Session
from agency.sources.documents import Document, Entry
from agency.sources.given import is_url
from agency.sources.index.searching import Index
from agency.store.threads import Record
from agents.asks import Rewording, Superseded
from agents.brief import Brief
from agents.ports import Passage

if TYPE_CHECKING:
    from agency.sources.web import Web


@dataclass
class Comparison:
    fates: dict[str, Fate] = field(default_factory=dict)
    """By id, of the passages that are no longer as they were."""
    facts: list[Rewording] = field(default_factory=list)
    brief: Brief | None = None
    """With the client's file as it is now."""
    client_file: str = ""
    unreachable: dict[str, str] = field(default_factory=dict)
    """By source, why."""
    pages: list[Entry] = field(default_factory=list)
    """The pages that a search found, as they are now."""

    @property
    def changed_sources(self) -> list[str]:
        changed = [fate.source for fate in self.fates.values() if fate.changed]
        return list(dict.fromkeys([*changed, *([self.client_file] if self.facts else [])]))

    def superseded(self, keep: Callable[[Sequence[Passage]], list[str]] = lambda _: []) -> list[Superseded]:
        """`keep` gives today's passages their ids."""
        found = [
            Superseded(
                passage=id_,
                source=f.source,
                changed=f.changed,
                unchanged=f.unchanged,
                successors=keep(f.successors),
            )
            for id_, f in self.fates.items()
        ]
        holding = self.brief["facts"] if self.brief else []
        own = Superseded(
            passage="", source=self.client_file, changed=self.facts, unchanged=holding, successors=[]
        )
        return [*found, own] if self.facts else found


class _Problems(Reporter):
    def __init__(self) -> None:
        self.said: list[str] = []

    def warn(self, message: str) -> None:
        self.said.append(message)


class Rereader:
    """Reads each source once, however many threads draw on it. It calls no model and changes no thread."""

    def __init__(self, session: Session, index: Index) -> None:
        self._session, self.index = session, index
        self._read: dict[str, tuple[list[Entry], list[str]]] = {}
        self._text = cache(lambda entry: Text(index.document(entry).passages))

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
        result = Comparison()
        held = cache(lambda: kept_entries(self._session.store, thread))
        pages = cache(lambda: {e.source: e.address for e, _ in reversed(held()) if e.address})

        @cache
        def others() -> list[Text]:
            named = (source for source in job.sources if urls or not is_url(source))
            return [self._text(entry) for source in named for entry in self.read(source, job)[0]]

        @cache
        def earlier(source: str) -> list[Text]:
            return [text for entry, _ in held() if entry.source == source and (text := self._stored(entry))]

        for id_, passage in passages.items():
            source = passage.source
            address = "" if Path(source).is_absolute() else pages().get(source, source * is_url(source))
            is_found = bool(address) and not any(e.source == source and named for e, named in held())
            if not (urls and (found or not is_found) if address else Path(source).is_absolute()):
                continue
            entries, problems = self.read(
                address or source, job, language=passage.language if is_found else ""
            )
            result.pages += [entry for entry in entries if is_found and entry not in result.pages]
            now = self._text(entries[0]) if entries else None
            if now and now.holds(passage):
                continue
            then = next((text for text in earlier(source) if text.holds(passage)), Text([passage]))
            fate = fate_of(passage, now, then, others)
            is_renamed = any(each.source not in {e.source for e, _ in held()} for each in fate.successors)
            if now and address and now.is_unlike(then):
                result.unreachable[source] = (
                    f"{source} is now short and holds nothing of what it did, like an error or sign-in page."
                )
            elif now or is_renamed or all(each["now"] for each in fate.changed):
                result.fates[id_] = fate
            else:
                result.unreachable[source] = " ".join(problems)
        return result

    def compare_client(self, job: Job, brief: Brief, result: Comparison) -> None:
        from agency.briefs.client_file import load_client
        from agency.briefs.own_pages import with_client_as_it_is

        try:
            now = with_client_as_it_is(brief, load_client(job.client_file, self._session.settings))
        except InputError as error:
            result.unreachable[job.client_file] = str(error)
            return
        was, is_ = (
            [*b["facts"], *(f"{link['title']} {link['url']}" for link in b["links"])] for b in (brief, now)
        )
        result.brief, result.client_file = now, job.client_file
        result.facts = fate_of_facts(was, is_) + fate_of_facts(
            [brief["call_to_action"]], [now["call_to_action"]], 0
        )

    def _stored(self, entry: Entry) -> Text | None:
        if not self.index.missing([entry]):
            return self._text(entry)
        body = self._session.store.ledger.holdings.document(entry.digest)
        return Text(Document.from_json(body).passages) if body else None

    def _web(self, job: Job) -> "Web":
        from agency.sources.web import Web

        return Web(
            self._session.settings,
            lambda _kind, _key, do: do(),
            only_sites=job.only_sites,
            skip_sites=job.skip_sites,
            guard_urls=job.guard_urls,
        )


def changes_since(session: Session, record: Record, passages: Mapping[str, Passage]) -> list[str]:
    """The named sources that no longer hold these passages as they were."""
    with open_index(session.settings, durable=session.store.durable) as index:
        return (
            Rereader(session, index)
            .compare(record.id, Job(**record.job), passages, found=False)
            .changed_sources
        )
