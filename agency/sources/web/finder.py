"""From queries to documents, over every service that is configured."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from agency.errors import SourceError
from agency.settings import Settings
from agency.sources.blocks import Block, Contents, clean
from agency.sources.documents import Document, from_contents
from agency.sources.web.client import Client, parse_url, public_form
from agency.sources.web.guard import Guard, Resolver, resolve
from agency.sources.web.outcomes import Blocked, Passing, Remember
from agency.sources.web.pages import Pages
from agency.sources.web.services import QUERY_CHARACTERS, Hit, Searxng, Service, Tavily
from agency.sources.web.wikipedia import SETTING, Wikipedia

T = TypeVar("T")
R = TypeVar("R")

FETCHES_AT_ONCE = 6
TRIES_PER_DOCUMENT = 3
NO_SERVICE = f"No search service is on. Unset {SETTING}, or set TAVILY_API_KEY or SEARXNG_URL."


@dataclass(frozen=True)
class Found:
    documents: list[Document]
    problems: list[str]
    """Lines for the user about what could not be searched or read."""
    answered: bool
    """Whether any service really answered. If none did, no documents does not mean no results."""


class Lead(NamedTuple):
    service: Service
    hit: Hit


class Web:
    def __init__(self, settings: Settings, remember: Remember, resolver: Resolver = resolve) -> None:
        client = Client(Guard(settings.get("AGENCY_ALLOW_HOSTS"), resolver), settings.get("AGENCY_CONTACT"))
        self._remember = remember
        self._pages = Pages(client, remember)
        self._services: list[Service] = []
        if settings.get("TAVILY_API_KEY"):
            self._services.append(Tavily(settings, client))
        if settings.get("SEARXNG_URL"):
            self._services.append(Searxng(settings, client))
        if settings.get(SETTING).lower() != "off":
            self._services.append(Wikipedia(settings, client, remember))

    def services(self) -> list[str]:
        return [service.name for service in self._services]

    def fetch(self, url: str) -> Document:
        """A URL that the user named. It may be private, though a redirect to another host may not."""
        try:
            return self._pages.read(parse_url(url.strip()), named=True)
        except SourceError as error:
            raise SourceError(f"Cannot read {_shown(url)}: {error}") from error

    def find(self, queries: Sequence[str], language: str, limit: int) -> Found:
        """Every query's best hit comes before any query's second."""
        if not self._services:
            return Found([], [NO_SERVICE], answered=False)
        cleaned = (clean(query.encode(errors="ignore").decode())[:QUERY_CHARACTERS] for query in queries)
        asked = [query for query in dict.fromkeys(cleaned) if query]
        replies = _each(
            self._services, lambda service: self._search(service, asked, language), len(self._services)
        )
        outcomes = list(chain.from_iterable(zip(*replies, strict=True)))
        answers = [outcome for outcome in outcomes if not isinstance(outcome, str)]
        documents, skipped = self._read_best(_in_turns(answers), language, limit)
        problems = [outcome for outcome in outcomes if isinstance(outcome, str)] + skipped
        return Found(documents, list(dict.fromkeys(problems)), answered=bool(answers))

    def _search(self, service: Service, queries: list[str], language: str) -> list[list[Lead] | str]:
        """Each query's leads, or its problem. After a failure the service is sent nothing more."""
        failures: list[SourceError] = []

        def ask(query: str) -> list[dict[str, Any]]:
            if failures:
                raise failures[0]
            return [asdict(hit) for hit in service.search(query, language)]

        def outcome(query: str) -> list[Lead] | str:
            try:
                hits = self._remember("search", f"{service.name} {language} {query}", lambda: ask(query))
            except SourceError as error:
                failures.append(error)
                return f"Cannot search {service.name}: {error}"
            return [Lead(service, Hit(**hit)) for hit in hits]

        return _each(queries, outcome, service.side_by_side)

    def _read_best(self, leads: list[Lead], language: str, limit: int) -> tuple[list[Document], list[str]]:
        """In rounds, so that which pages are read never depends on which answered first."""
        waiting = leads[: TRIES_PER_DOCUMENT * limit]
        documents: list[Document] = []
        problems: list[str] = []
        while waiting and (wanted := limit - len(documents)) > 0:
            round_, waiting = waiting[:wanted], waiting[wanted:]
            for document, problem in _each(round_, lambda lead: self._read(lead, language), FETCHES_AT_ONCE):
                problems += [problem] if problem else []
                if document and document.passages and not any(_same(document, d) for d in documents):
                    documents.append(document)
        return documents, problems

    def _read(self, lead: Lead, language: str) -> tuple[Document | None, str]:
        service, hit = lead
        try:
            if isinstance(service, Wikipedia):
                return service.read(hit, language), ""
            return self._pages.read(parse_url(hit.url), named=False, title=hit.title, language=language), ""
        except SourceError as error:
            if hit.extract and isinstance(error, Blocked | Passing):
                return _from_extract(
                    hit, language
                ), f"Used {service.name}'s extract of {_shown(hit.url)}: {error}"
            return None, f"Skipped {_shown(hit.url)}: {error}"


def _each(items: Sequence[T], work: Callable[[T], R], at_once: int) -> list[R]:
    with ThreadPoolExecutor(at_once) as pool:
        return list(pool.map(work, items))


def _in_turns(answers: list[list[Lead]]) -> list[Lead]:
    leads: dict[str, Lead] = {}
    for lead in chain.from_iterable(zip_longest(*answers)):
        if lead and lead.hit.url:
            leads.setdefault(unquote(lead.hit.url.partition("#")[0]).rstrip("/"), lead)
    return list(leads.values())


def _same(one: Document, other: Document) -> bool:
    return one.entry.digest == other.entry.digest or one.entry.source == other.entry.source


def _from_extract(hit: Hit, language: str) -> Document:
    url = parse_url(hit.url)
    parts = (clean(part).lstrip("#*- ") for part in re.split(r"\[\.\.\.\]|\n", hit.extract))
    contents = Contents("", [Block(part) for part in parts if part])
    return from_contents(contents, source=public_form(url), title=hit.title or url.host, language=language)


def _shown(url: str) -> str:
    return clean(re.sub(r"(?<=//)[^/]*@", "", url))[:300]
