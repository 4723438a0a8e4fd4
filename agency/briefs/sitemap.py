"""Lists the pages of a client's site, from its sitemap or else from the links on its home page."""

import re
import time
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree, html
from protego import Protego

from agency.encoding import decode
from agency.errors import InputError, SourceError
from agency.options import as_text
from agency.reporter import Reporter
from agency.sources.addresses import has_secret, shown_address
from agency.sources.given import is_url
from agency.sources.limits import MAX_DOWNLOAD_BYTES
from agency.sources.web.finder import Web

MOST_PAGES = 200
MOST_SITEMAPS = 10
TITLE_SECONDS = 60
AT_ONCE = 4
LONGEST_TITLE = 120
NO_PAGE = re.compile(r"\.(?:css|js|json|xml|gz|zip|png|jpe?g|gif|svg|webp|ico|mp[34]|woff2?)$", re.I)
SITE_NAME = re.compile(r" [|·–—-] [^|·–—]{1,40}$")


class Sitemap:
    def __init__(self, url: str, web: Web, reporter: Reporter, most_sitemaps: int = MOST_SITEMAPS) -> None:
        self._most_sitemaps = most_sitemaps
        self._url, self._web, self._reporter = url, web, reporter
        self._hosts = {_host(url)}

    def pages(self) -> dict[str, str]:
        """Titles by address, the newest first where the sitemap says."""
        urls = self.addresses()
        if len(urls) > MOST_PAGES:
            self._reporter.warn(
                f"The site has {len(urls):,} pages or more, and {MOST_PAGES} are listed. "
                "For others, give --site the sitemap of one part, such as the blog's."
            )
        if not (titles := self._titles(urls[:MOST_PAGES])):
            raise InputError(
                f"{shown_address(self._url)} leads to no page of its own site. Give its sitemap or home page."
            )
        endings = Counter(found[0] for title in titles.values() if (found := SITE_NAME.search(title)))
        shared = next((ending for ending, count in endings.most_common(1) if count > 1), "")
        return {url: title.removesuffix(shared) for url, title in titles.items()}

    def addresses(self) -> list[str]:
        try:
            address, body = self._get(self._url)
            self._hosts.add(_host(address))
            listed = (
                self._mapped([address], body)
                or self._mapped(self._sitemaps(address))
                or _linked(address, body)
            )
        except SourceError as error:
            raise InputError(str(error)) from error
        own = dict.fromkeys(urldefrag(url).url for url in listed if self._is_own(url))
        return [url for url in own if not (NO_PAGE.search(urlsplit(url).path) or has_secret(url))]

    def _get(self, url: str) -> tuple[str, bytes]:
        response = self._web.download(url, self._url)
        body = response.body
        if body.startswith(b"\x1f\x8b"):
            try:
                body = zlib.decompressobj(wbits=31).decompress(body, MAX_DOWNLOAD_BYTES)
            except zlib.error as error:
                raise SourceError(f"Cannot read {shown_address(url)}: it is a damaged gzip file.") from error
        return str(response.url.copy_with(userinfo=b"")), body

    def _is_own(self, url: str) -> bool:
        return bool(re.fullmatch(r"(?i)https?://[^\s<>\"]+", url)) and _host(url) in self._hosts - {""}

    def _sitemaps(self, home: str) -> list[str]:
        """Those that robots.txt names, or else the usual one. Many a site has neither."""
        with suppress(SourceError):
            robots = decode(self._get(urljoin(home, "/robots.txt"))[1])
            if named := [*filter(self._is_own, Protego.parse(robots).sitemaps)]:
                return named
        for usual in ("/sitemap.xml", "/sitemap.txt"):
            with suppress(SourceError):
                return [self._get(urljoin(home, usual))[0]]
        return []

    def _mapped(self, sitemaps: list[str], first: bytes | None = None) -> list[str]:
        dated: list[tuple[str, str]] = []
        # An index adds to the list as it is walked.
        for count, url in enumerate(sitemaps):
            if count == self._most_sitemaps:
                self._reporter.warn(f"Only {count} of the site's {len(sitemaps)} sitemaps are read.")
                break
            try:
                body = first if first is not None and count == 0 else self._get(url)[1]
            except SourceError as error:
                self._reporter.warn(str(error))
                continue
            root = _xml(body)
            dated += [(line, "") for line in _listed(body)]
            dated += [(_text(entry, "loc"), _text(entry, "lastmod")) for entry in root.iterfind("{*}url")]
            inner = dict.fromkeys(_text(entry, "loc") for entry in root.iterfind("{*}sitemap"))
            sitemaps += [url for url in inner if self._is_own(url) and url not in sitemaps]
        return [url for url, _ in sorted(dated, key=lambda entry: entry[1], reverse=True)]

    def _titles(self, urls: list[str]) -> dict[str, str]:
        """A page that cannot be read is left out. One that there is no time for goes by its address."""
        deadline = time.monotonic() + TITLE_SECONDS
        problems = []

        def title_of(url: str) -> str | None:
            try:
                title = _page(self._get(url)[1]).findtext(".//title") if time.monotonic() < deadline else ""
            except SourceError as error:
                problems.append(str(error))
                return None
            return " ".join(as_text(title or "").split())[:LONGEST_TITLE]

        titles: dict[str, str] = {}
        with ThreadPoolExecutor(AT_ONCE) as pool:
            for done, (url, title) in enumerate(zip(urls, pool.map(title_of, urls), strict=True), 1):
                self._reporter.progress("Reading the site", done, len(urls))
                titles |= {} if title is None else {url: title}
        if problems:
            self._reporter.warn(f"Left out {len(problems)} of the site's pages. {min(problems)}")
        return titles


def _host(url: str) -> str:
    with suppress(ValueError):
        return (urlsplit(url).hostname or "").removeprefix("www.")
    return ""


def _xml(body: bytes) -> Any:
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    root = etree.fromstring(body.strip() or b"<none/>", parser)
    return etree.Element("none") if root is None else root


def _listed(body: bytes) -> list[str]:
    """A sitemap in plain text is UTF-8, with an address on each line."""
    lines = body.decode("utf-8-sig", errors="replace").split()
    return lines if lines and is_url(lines[0]) else []


def _text(entry: Any, name: str) -> str:
    return str(entry.findtext(f"{{*}}{name}") or "").strip()


def _page(body: bytes) -> Any:
    text = "" if body.startswith(b"%PDF-") else decode(body)
    with suppress(etree.ParserError):
        return html.document_fromstring(text.encode(), html.HTMLParser(encoding="utf-8"))
    return html.Element("html")


def _linked(home: str, body: bytes) -> list[str]:
    page = _page(body)
    page.make_links_absolute(home, handle_failures="discard")
    return [home, *page.xpath("//a/@href", smart_strings=False)] if page.find(".//a") is not None else []
