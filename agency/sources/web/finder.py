"""From queries to documents, over every service that is configured."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain, compress, zip_longest
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from agency.errors import InputError, SourceError
from agency.settings import Settings
from agency.sources.addresses import has_secret, private_name, shown_address
from agency.sources.blocks import Block, Contents, clean
from agency.sources.documents import Document, from_contents
from agency.sources.web.client import Download, HttpClient, parse_url
from agency.sources.web.guard import Guard, Resolver, resolve
from agency.sources.web.outcomes import Blocked, Later, Passing, Remember
from agency.sources.web.pages import Pages
from agency.sources.web.rate_limit import RateLimit
from agency.sources.web.services import QUERY_CHARACTERS, Hit, Searxng, Service, Tavily
from agency.sources.web.sites import Sites
from agency.sources.web.wikipedia import MOST_ARTICLES, SETTING, Wikipedia

T = TypeVar("T")
R = TypeVar("R")

FETCHES_AT_ONCE = 6
TRIES_PER_DOCUMENT = 3
USUAL_WAIT = 60
WIDER_WEB = "set AGENCY_WEB_SEARCH=tavily, TAVILY_API_KEY or SEARXNG_URL"


@dataclass(frozen=True)
class Found:
    documents: list[Document]
    problems: list[str]
    """Lines for the user about what could not be searched or read."""
    answered: bool
    """Whether any service really answered. If none did, no documents does not mean no results."""
    retry_at: float | None = None
    """When to ask again, if a service only said "later" and no other made up for it."""


class Lead(NamedTuple):
    service: Service
    hit: Hit


class Web:
    def __init__(
        self,
        settings: Settings,
        remember: Remember = lambda kind, key, do: do(),
        resolver: Resolver = resolve,
        *,
        only_sites: Sequence[str] = (),
        skip_sites: Sequence[str] = (),
        guard_urls: bool = False,
        rate_limit: RateLimit | None = None,
        searched: Callable[[list[str]], None] = lambda services: None,
    ) -> None:
        """`guard_urls` holds the URLs that are named to public addresses too. So does AGENCY_GUARD_URLS."""
        client = HttpClient(
            Guard(settings.get("AGENCY_ALLOW_HOSTS"), resolver), settings.get("AGENCY_CONTACT")
        )
        self._remember, self._rate_limit, self._searched = remember, rate_limit or RateLimit(), searched
        self._sites = Sites(only_sites, skip_sites)
        trusts_named = not (guard_urls or settings.get("AGENCY_GUARD_URLS"))
        self._pages = Pages(client, remember, self._sites, trusts_named=trusts_named)
        self._services: list[Service] = []
        if _asks_for_tavily(settings):
            self._services.append(Tavily(settings, client, self._sites))
        if settings.get("SEARXNG_URL"):
            self._services.append(Searxng(settings, client, self._sites))
        if settings.get(SETTING).lower() != "off":
            self._services.append(Wikipedia(settings, client, remember, self._rate_limit))

    def services(self) -> list[str]:
        return [service.name for service in self._services]

    def fetch(self, url: str) -> Document:
        """A URL that the user named. It may be private, though a redirect to another host may not."""
        with _naming(url):
            return self._pages.read(parse_url(url.strip()), named=True)

    def contents(self, url: str, site: str) -> Contents:
        """A page of `site` as blocks. Only that site's host may be private."""
        with _naming(url):
            return self._pages.contents(parse_url(url.strip()), parse_url(site.strip()))

    def read_again(self, url: str, language: str) -> Document:
        """A page that a search found, read in the way that it was then."""
        with _naming(url):
            address = parse_url(url)
            for service in self._services:
                if isinstance(service, Wikipedia) and (hit := service.hit_at(address, language)):
                    return self._rate_limit.patiently(service.name, partial(service.read, hit, language))
            return self._pages.read(address, named=False, language=language)

    def download(self, url: str, site: str | None = None) -> Download:
        """What is at a URL, unread. Only the host of `site`, by default the URL's own, may be private."""
        with _naming(url):
            return self._pages.get(parse_url(url.strip()), parse_url((site or url).strip()))

    def find(self, queries: Sequence[str], language: str, limit: int) -> Found:
        """Every query's best hit comes before any query's second."""
        if not self._services:
            return Found([], [f"No search service is on. Unset {SETTING}, or {WIDER_WEB}."], answered=False)
        services = [
            service
            for service in self._services
            if not (isinstance(service, Wikipedia) and self._sites.objection(service.api(language)))
        ]
        if not services:
            problem = f"Wikipedia is left out, and is the only search service. To search others, {WIDER_WEB}."
            return Found([], [problem], answered=False)
        cleaned = (clean(query)[:QUERY_CHARACTERS] for query in queries)
        asked = [query for query in dict.fromkeys(cleaned) if query]
        search = _WebSearch(language, self._remember, self._pages, self._rate_limit)
        replies = _each(services, lambda service: search.leads(service, asked), len(services))
        answered = (any(isinstance(each, list) for each in own) for own in replies)
        self._searched([service.name for service in compress(services, answered)])
        outcomes = list(chain.from_iterable(zip(*replies, strict=True)))
        answers = [[*filter(self._is_wanted, leads)] for leads in outcomes if isinstance(leads, list)]
        documents, skipped = search.read_best(_in_turns(answers), limit)
        problems = [outcome for outcome in outcomes if isinstance(outcome, str)] + skipped
        waits = search.waits()
        is_put_off = waits and (not documents or len(waits) == len(services))
        retry_at = time.time() + min(waits) if is_put_off else None
        return Found(documents, list(dict.fromkeys(problems)), bool(answers), retry_at)

    def _is_wanted(self, lead: Lead) -> bool:
        try:
            return not self._sites.objection(parse_url(lead.hit.url))
        except SourceError:
            return False


class _WebSearch:
    """One search, from its queries to its documents."""

    def __init__(self, language: str, remember: Remember, pages: Pages, rate_limit: RateLimit) -> None:
        self._language, self._remember, self._pages, self._rate_limit = language, remember, pages, rate_limit
        self._failures: dict[str, SourceError] = {}

    def waits(self) -> list[float]:
        return [error.seconds or USUAL_WAIT for error in self._failures.values() if isinstance(error, Later)]

    def leads(self, service: Service, queries: list[str]) -> list[list[Lead] | str]:
        """Each query's leads, or its problem. After a failure the service is sent no more queries."""

        def ask(query: str) -> list[dict[str, Any]]:
            if service.name in self._failures:
                raise self._failures[service.name]
            hits = self._rate_limit.patiently(service.name, lambda: service.search(query, self._language))
            return [asdict(hit) for hit in hits]

        def outcome(query: str) -> list[Lead] | str:
            try:
                hits = self._remember(
                    "search", f"{service.name} {self._language} {query}", lambda: ask(query)
                )
            except SourceError as error:
                self._failures.setdefault(service.name, error)
                return f"Cannot search {service.name}: {error}"
            return [Lead(service, Hit(**hit)) for hit in hits]

        return _each(queries, outcome, service.side_by_side)

    def read_best(self, leads: list[Lead], limit: int) -> tuple[list[Document], list[str]]:
        """In rounds, so that which pages are read never depends on which answered first."""
        surplus = [lead for lead in leads if isinstance(lead.service, Wikipedia)][MOST_ARTICLES:]
        waiting = [lead for lead in leads if lead not in surplus][: TRIES_PER_DOCUMENT * limit]
        documents: list[Document] = []
        problems: list[str] = []
        while waiting and (wanted := limit - len(documents)) > 0:
            round_, waiting = waiting[:wanted], waiting[wanted:]
            for document, problem in _each(round_, self._read, FETCHES_AT_ONCE):
                problems += [problem] if problem else []
                if document and document.passages and not any(_same(document, d) for d in documents):
                    documents.append(document)
        return documents, problems

    def _read(self, lead: Lead) -> tuple[Document | None, str]:
        (service, hit), language = lead, self._language
        try:
            if isinstance(service, Wikipedia):
                return self._rate_limit.patiently(service.name, lambda: service.read(hit, language)), ""
            return self._pages.read(parse_url(hit.url), named=False, title=hit.title, language=language), ""
        except SourceError as error:
            if isinstance(error, Later):
                self._failures[service.name] = error
            if hit.extract and isinstance(error, Blocked | Passing):
                problem = f"Used {service.name}'s extract of {_shown(hit.url)}: {error}"
                return _from_extract(hit, language), problem
            return None, f"Skipped {_shown(hit.url)}: {error}"


def _asks_for_tavily(settings: Settings) -> bool:
    name = "AGENCY_WEB_SEARCH"
    if (choice := settings.get(name).lower()) not in ("", "off", "tavily"):
        raise InputError(
            f"{name} must be tavily or off, not {choice!r}. Correct it in {settings.origin(name)}."
        )
    return choice == "tavily" or bool(settings.get("TAVILY_API_KEY"))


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
    parts = (clean(part).lstrip("#*- ") for part in hit.extract.replace("[...]", "\n").split("\n"))
    contents = Contents("", [Block(part) for part in parts if part])
    source = private_name(str(url)) if has_secret(str(url)) else str(url)
    return from_contents(contents, source=source, title=hit.title, language=language, address=str(url))


@contextmanager
def _naming(url: str) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        raise SourceError(f"Cannot read {_shown(url)}: {error}") from error


def _shown(url: str) -> str:
    return clean(shown_address(url))[:300]
