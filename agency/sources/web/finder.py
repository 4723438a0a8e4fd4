"""From queries to documents, over every service that is configured."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import chain, zip_longest
from typing import Any, TypeVar
from urllib.parse import unquote

from agency.errors import InputError, SourceError
from agency.settings import Settings
from agency.sources.addresses import has_secret, private_name, shown_address
from agency.sources.blocks import Contents, TextBlock, clean
from agency.sources.documents import Document, from_contents
from agency.sources.web.client import Download, HttpClient, Resolver, parse_url, resolve
from agency.sources.web.failures import Blocked, Outage, RateLimited, Remember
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
        client = HttpClient(settings, resolver)
        self._remember, self._rate_limit, self._searched = remember, rate_limit or RateLimit(), searched
        self._sites = Sites(only_sites, skip_sites)
        trusts_named = not (guard_urls or settings.get("AGENCY_GUARD_URLS"))
        self._pages = Pages(client, remember, self._sites, trusts_named=trusts_named)
        self._services: list[Service] = []
        if _asks_for_tavily(settings):
            self._services.append(Tavily(settings, client, self._sites))
        if settings.get("SEARXNG_URL"):
            self._services.append(Searxng(settings, client, self._sites))
        self._wikipedia = None
        if settings.get(SETTING).lower() != "off":
            self._wikipedia = Wikipedia(settings, client, remember, self._rate_limit)
            self._services.append(self._wikipedia)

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
            return self._read(Hit(url, ""), language)

    def download(self, url: str, site: str | None = None) -> Download:
        """What is at a URL, unread. Only the host of `site`, by default the URL's own, may be private."""
        with _naming(url):
            return self._pages.get(parse_url(url.strip()), parse_url((site or url).strip()))

    def find(self, queries: Sequence[str], language: str, limit: int) -> Found:
        """Every query's best hit comes before any query's second."""
        if not self._services:
            return Found([], [f"No search service is on. Unset {SETTING}, or {WIDER_WEB}."], answered=False)
        is_left_out = self._wikipedia and not self._sites.allows(self._wikipedia.api(language))
        if not (services := [s for s in self._services if not (is_left_out and s is self._wikipedia)]):
            problem = f"Wikipedia is left out, and is the only search service. To search others, {WIDER_WEB}."
            return Found([], [problem], answered=False)
        asked = [*filter(None, dict.fromkeys(clean(query)[:QUERY_CHARACTERS] for query in queries))]
        failures: dict[str, SourceError] = {}
        replies = _each(services, lambda each: self._search(each, asked, language, failures), len(services))
        answered = [s.name for s, own in zip(services, replies, strict=True) if own != [None] * len(own)]
        self._searched(answered)
        problems = [f"Cannot search {s.name}: {failures[s.name]}" for s in services if s.name in failures]
        answers = [hits for of_one_query in zip(*replies, strict=True) for hits in of_one_query if hits]
        documents, skipped = self._read_best(_in_turns(answers, self._sites), language, limit, failures)
        waits = [error.seconds or USUAL_WAIT for error in failures.values() if isinstance(error, RateLimited)]
        is_put_off = waits and (not documents or len(waits) == len(services))
        retry_at = time.time() + min(waits) if is_put_off else None
        return Found(documents, list(dict.fromkeys(problems + skipped)), bool(answered), retry_at)

    def _search(
        self, service: Service, queries: list[str], language: str, failures: dict[str, SourceError]
    ) -> list[list[Hit] | None]:
        """Each query's hits, or None. After a failure the service is sent no more queries."""

        def ask(query: str) -> list[dict[str, Any]]:
            if service.name in failures:
                raise failures[service.name]
            hits = self._rate_limit.patiently(service.name, lambda: service.search(query, language))
            return [asdict(hit) for hit in hits]

        def hits_for(query: str) -> list[Hit] | None:
            try:
                saved = self._remember("search", f"{service.name} {language} {query}", lambda: ask(query))
            except SourceError as error:
                failures.setdefault(service.name, error)
                return None
            return [Hit(**hit) for hit in saved]

        return _each(queries, hits_for, service.side_by_side)

    def _read_best(
        self, hits: list[Hit], language: str, limit: int, failures: dict[str, SourceError]
    ) -> tuple[list[Document], list[str]]:
        """In rounds, so that which pages are read never depends on which answered first."""

        def read(hit: Hit) -> tuple[Document | None, str]:
            try:
                return self._read(hit, language), ""
            except SourceError as error:
                if isinstance(error, RateLimited):
                    failures[Wikipedia.name] = error
                if hit.extract and isinstance(error, Blocked | Outage):
                    return _extract(hit, language), f"Used Tavily's extract of {_shown(hit.url)}: {error}"
                return None, f"Skipped {_shown(hit.url)}: {error}"

        articles = [hit for hit in hits if self._wikipedia and self._wikipedia.title_at(hit.url, language)]
        waiting = [hit for hit in hits if hit not in articles[MOST_ARTICLES:]][: TRIES_PER_DOCUMENT * limit]
        documents: list[Document] = []
        problems: list[str] = []
        while waiting and (wanted := limit - len(documents)) > 0:
            round_, waiting = waiting[:wanted], waiting[wanted:]
            for document, problem in _each(round_, read, FETCHES_AT_ONCE):
                problems += [problem] if problem else []
                if document and document.passages and not any(_same(document, d) for d in documents):
                    documents.append(document)
        return documents, problems

    def _read(self, hit: Hit, language: str) -> Document:
        """An article of Wikipedia's comes from its API, whichever service listed it."""
        if self._wikipedia and (title := self._wikipedia.title_at(hit.url, language)):
            return self._wikipedia.read(title, language)
        return self._pages.read(parse_url(hit.url), named=False, title=hit.title, language=language)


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


def _in_turns(answers: list[list[Hit]], sites: Sites) -> list[Hit]:
    """Each page once, less those on sites that are left out."""
    wanted = ([hit for hit in hits if sites.allows(hit.url)] for hits in answers)
    pages: dict[str, Hit] = {}
    for hit in filter(None, chain.from_iterable(zip_longest(*wanted))):
        pages.setdefault(unquote(hit.url.partition("#")[0]).rstrip("/"), hit)
    return list(pages.values())


def _same(one: Document, other: Document) -> bool:
    return one.entry.digest == other.entry.digest or one.entry.source == other.entry.source


def _extract(hit: Hit, language: str) -> Document:
    url = parse_url(hit.url)
    parts = (clean(part).lstrip("#*- ") for part in hit.extract.replace("[...]", "\n").split("\n"))
    contents = Contents("", [TextBlock(part) for part in parts if part])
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
