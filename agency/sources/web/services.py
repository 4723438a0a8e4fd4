"""What the search services share, and the two that list other sites' pages: Tavily and SearXNG."""

import json
from dataclasses import dataclass
from typing import Any, Protocol

import httpx

from agency.errors import InputError, SourceError
from agency.settings import Settings
from agency.sources.blocks import INVISIBLE, clean
from agency.sources.web.client import Download, HttpClient, parse_url
from agency.sources.web.failures import RateLimited
from agency.sources.web.sites import Sites, host_of

RESULTS = 6
QUERY_CHARACTERS = 300


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    extract: str = ""
    """Text of the page that the service itself supplies."""


class Service(Protocol):
    name: str
    side_by_side: int
    """How many requests it may be sent at once."""

    def search(self, query: str, language: str) -> list[Hit]:
        """Raises `SourceError` unless the service really answered."""


def endpoint(settings: Settings, name: str, text: str) -> httpx.URL:
    try:
        return parse_url(text)
    except SourceError:
        raise InputError(
            f"{name} must be an http or https URL. Correct it in {settings.origin(name)}."
        ) from None


def reply_of(response: Download, refusals: dict[int, str]) -> dict[str, Any]:
    """A service's JSON object. `refusals` explains the statuses that mean something special to it."""
    status = response.status
    try:
        reply = json.loads(response.body)
    except (ValueError, RecursionError):
        reply = None
    error = reply.get("error") if isinstance(reply, dict) else None
    error = error if isinstance(error, dict) else {}
    seconds = error.get("retry_after_seconds")
    seconds = seconds if isinstance(seconds, int | float) and 0 <= seconds < 1e9 else response.retry_after
    if status == 429 or error.get("code") == "ratelimited" or (status != 200 and seconds is not None):
        cure = refusals.get(429, "Try again later.")
        raise RateLimited(f"blocked for now (too many requests). {cure}", seconds)
    if status == 503:
        raise RateLimited("it is busy (HTTP 503). Try again later.", None)
    if status in refusals:
        raise SourceError(refusals[status])
    if status in (401, 403):
        raise SourceError(f"blocked (HTTP {status}). Try again later.")
    if status != 200:
        raise SourceError(f"it failed (HTTP {status}). Check its URL, or try again later.")
    if not isinstance(reply, dict):
        raise SourceError(
            "blocked: the answer is not JSON. Check its URL, and for a Wi-Fi login page or proxy."
        )
    return reply


def records(value: Any) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        raise SourceError("its answer has no list of results. Check its URL.")
    return [record for record in value if isinstance(record, dict)]


def text_of(record: dict[str, Any], name: str) -> str:
    value = record.get(name)
    return INVISIBLE.sub("", value) if isinstance(value, str) else ""


def _search_url(base: httpx.URL) -> httpx.URL:
    return base.copy_with(path=base.path.rstrip("/").removesuffix("/search") + "/search")


class Tavily:
    name = "Tavily"
    side_by_side = 4

    def __init__(self, settings: Settings, client: HttpClient, sites: Sites) -> None:
        base = settings.get("AGENCY_TAVILY_URL", "https://api.tavily.com")
        self._url = _search_url(endpoint(settings, "AGENCY_TAVILY_URL", base))
        self._key = settings.get("TAVILY_API_KEY")
        self._cure = f"Correct TAVILY_API_KEY in {settings.origin('TAVILY_API_KEY')}."
        self._client = client
        domains = {"include_domains": sites.only, "exclude_domains": sites.skip}
        self._domains = {name: [*map(host_of, given)] for name, given in domains.items() if given}

    def search(self, query: str, language: str) -> list[Hit]:
        if not (self._key.isascii() and self._key.isprintable()):
            raise SourceError(f"the key has characters that no key has. {self._cure}")
        if self._key:
            headers = {"Authorization": f"Bearer {self._key}"}
            used_up = "blocked: the plan's credits are used up. Raise the limit, or unset TAVILY_API_KEY."
            refusals = {401: f"it refused the key. {self._cure}", 432: used_up, 433: used_up}
        else:
            headers = {"X-Tavily-Access-Mode": "keyless"}
            cure = "Set TAVILY_API_KEY to a free key, which allows more."
            refusals = dict.fromkeys((401, 403, 432, 433), f"it wants a key. {cure}") | {429: cure}
        asked = {"query": query, "max_results": RESULTS, "search_depth": "basic", **self._domains}
        response = self._client.request(
            self._url, self._url.host, language=language, json=asked, secret_headers=headers
        )
        results = records(reply_of(response, refusals).get("results"))[:RESULTS]
        return [Hit(text_of(r, "url"), clean(text_of(r, "title")), text_of(r, "content")) for r in results]


class Searxng:
    name = "SearXNG"
    # Each search fans out to many engines, which ban a busy instance.
    side_by_side = 2

    def __init__(self, settings: Settings, client: HttpClient, sites: Sites) -> None:
        self._within = " OR ".join(f"site:{host_of(site)}" for site in sites.only)
        self._url = _search_url(endpoint(settings, "SEARXNG_URL", settings.get("SEARXNG_URL")))
        self._client = client

    def search(self, query: str, language: str) -> list[Hit]:
        # A word that starts with one of these picks an engine or a language, or redirects.
        plain = " ".join(word.lstrip("!:<") for word in f"{query} {self._within}".split())
        url = self._url.copy_merge_params({"q": plain, "format": "json", "language": language})
        refusals = {403: "blocked (HTTP 403). Add json to search.formats in the instance's settings.yml."}
        reply = reply_of(self._client.request(url, url.host, language=language), refusals)
        results = records(reply.get("results"))
        if not results and reply.get("unresponsive_engines"):
            raise SourceError("its engines are blocked or offline. Look at the instance's /stats page.")
        return [Hit(text_of(r, "url"), clean(text_of(r, "title"))) for r in results[:RESULTS]]
