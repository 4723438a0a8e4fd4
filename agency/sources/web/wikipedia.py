"""Wikipedia's Action API: a search, then each article's plain text."""

import re
import threading
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import httpx

from agency.errors import SourceError
from agency.settings import Settings
from agency.sources.blocks import Contents, TextBlock, clean
from agency.sources.documents import Document, from_contents
from agency.sources.given import is_url
from agency.sources.web.client import HttpClient, parse_url, public_form
from agency.sources.web.failures import Outage, RateLimited, Remember, remembered_document
from agency.sources.web.rate_limit import RateLimit
from agency.sources.web.services import Hit, endpoint, records, reply_of, text_of
from agents.text.words import fold, stop_words

SETTING = "AGENCY_WIKIPEDIA_URL"
DEFAULT_URL = "https://{language}.wikipedia.org/w/api.php"
RESULTS = 4
MOST_ARTICLES = 4
"""For all the queries of one search. Its articles are long, and its requests are few."""
A_MINUTE, A_MINUTE_WITH_CONTACT = 10, 200
ARTICLE = {
    "prop": "extracts|info|pageprops",
    "inprop": "url",
    "ppprop": "disambiguation",
    "explaintext": 1,
    "exsectionformat": "wiki",
    "redirects": 1,
}
EDITIONS = {"nb": "no"}
HEADING = re.compile(r"(={2,6})(.*)\1")
# A formula comes as indented lines, a symbol each, and then its TeX.
FORMULA = re.compile(r"\n  \n(?: {4}[^\n]*\n){1,2000}? {4}\{\\(?:display|text)style ([^\n]*)\}\n *\n")
APPENDICES = re.compile(
    r"(?i)see also|references|notes|footnotes|citations|sources|further reading|external links|bibliography"
    r"|siehe auch|literatur|weblinks|einzelnachweise|voir aussi|notes et références|liens externes"
    r"|bibliograf[ií]a|انظر أيضًا|مراجع|وصلات خارجية"
    r"|véase también|referencias|enlaces externos|см\. также|примечания|литература|ссылки"
    r"|[参參][见見]|[参參]考(?:文[献獻]|[资資]料)|外部(?:链接|連結|リンク)|関連項目|脚注"
)
# Wikimedia asks each client to send one request at a time.
ONE_AT_A_TIME = threading.Lock()


class Wikipedia:
    name = "Wikipedia"
    side_by_side = 1

    def __init__(
        self, settings: Settings, client: HttpClient, remember: Remember, rate_limit: RateLimit
    ) -> None:
        self._settings, self._client = settings, client
        self._remember, self._rate_limit = remember, rate_limit
        # The editions share one count.
        self._count = f"{self.name} {self.api('en').netloc.decode()}"

    def search(self, query: str, language: str) -> list[Hit]:
        # Quotes, colons, minus signs and capital AND, OR and NOT are operators to its search.
        words = re.sub(r'["\\:*?~!()]|(?<!\S)[-+]', " ", query).lower().split()
        titles = self._titles(" ".join(words), language) if words else []
        telling = [word for word in words if fold(word) not in stop_words(language)]
        if not titles and len(telling) > 2:
            # An article must hold every word, so a long query often finds nothing.
            titles = self._titles(" OR ".join(telling), language)
        return [self._hit(title, language) for title in titles]

    def title_at(self, address: str, language: str) -> str:
        """Empty unless the address is that of an article in this language."""
        url = parse_url(address)
        is_an_article = url.netloc == self.api(language).netloc and url.path.startswith("/wiki/")
        return url.path.removeprefix("/wiki/").replace("_", " ") if is_an_article else ""

    def read(self, title: str, language: str, known: dict[str, Any] | None = None) -> Document:
        """`known` is the article's record, where a search has brought it along."""

        def fetch() -> Document:
            page = known or self._rate_limit.patiently(self.name, lambda: self._page(title, language))
            is_a_list = "disambiguation" in (page.get("pageprops") or {})
            if not (is_a_list or text_of(page, "extract")):
                raise SourceError("the article is gone, or has no text.")
            contents = Contents("", [] if is_a_list else list(_blocks(text_of(page, "extract"))))
            url = text_of(page, "fullurl")
            source = url if is_url(url) else self._hit(title, language).url
            name = clean(text_of(page, "title")) or title
            return from_contents(contents, source=source, title=name, language=language)

        return remembered_document(self._remember, f"{self.name} {language} {title}", fetch)

    def _hit(self, title: str, language: str) -> Hit:
        path = f"/wiki/{quote(title.replace(' ', '_'), safe='/:,()')}"
        return Hit(public_form(self.api(language).join(path)), title)

    def _titles(self, query: str, language: str) -> list[str]:
        asked = {"list": "search", "srsearch": query, "srlimit": RESULTS, "srnamespace": 0, "srprop": ""}
        # A reply holds at most one whole article, so the best hit's comes along with the list.
        asked |= {"generator": "search", "gsrsearch": query, "gsrlimit": 1, "gsrnamespace": 0, **ARTICLE}

        def ask() -> list[str]:
            reply = self._query(asked, language)
            if text_of(best := _first_page(reply), "extract"):
                self.read(text_of(best, "title"), language, best)
            return [text_of(r, "title") for r in records(reply.get("search"))]

        # One search may take two requests, and a kill between them should not repeat the first.
        titles = self._remember("search", f"{self.name} titles {language} {query}", ask)
        return [title for title in titles if title][:RESULTS]

    def _page(self, title: str, language: str) -> dict[str, Any]:
        try:
            return _first_page(self._query({"titles": title, **ARTICLE}, language))
        except RateLimited:
            raise
        except SourceError as error:
            # That is the service's trouble, and says nothing final about the article.
            raise Outage(str(error)) from error

    def _query(self, asked: dict[str, Any], language: str) -> dict[str, Any]:
        url = self.api(language).copy_merge_params(
            {"action": "query", "format": "json", "formatversion": 2, **asked}
        )
        contact = self._settings.get("AGENCY_CONTACT")
        cure = "Try again later." if contact else "Set AGENCY_CONTACT to your email address, and try again."
        rate = A_MINUTE_WITH_CONTACT if contact else A_MINUTE
        limit = f"Wikipedia's {rate} requests a minute" + ("" if contact else " (AGENCY_CONTACT raises that)")
        self._rate_limit.take(self._count, rate, limit)
        with ONE_AT_A_TIME:
            response = self._client.request(url, url.host, language=language)
        reply = reply_of(response, {403: f"blocked (HTTP 403). {cure}", 429: cure})
        if isinstance(error := reply.get("error"), dict):
            raise SourceError(f"it failed ({clean(text_of(error, 'code'))[:40]}). Try again later.")
        return reply["query"] if isinstance(reply.get("query"), dict) else {}

    def api(self, language: str) -> httpx.URL:
        code = found[0] if (found := re.match(r"[a-z]{2,3}(?![a-z])", language.lower())) else "en"
        text = self._settings.get(SETTING, DEFAULT_URL).replace("{language}", EDITIONS.get(code, code))
        url = endpoint(self._settings, SETTING, text)
        return url.copy_with(path="/w/api.php") if url.path == "/" else url


def _first_page(reply: dict[str, Any]) -> dict[str, Any]:
    pages = reply.get("pages") or []
    return next(iter(records(list(pages.values()) if isinstance(pages, dict) else pages)), {})


def _blocks(extract: str) -> Iterator[TextBlock]:
    in_appendix = False
    for line in map(clean, FORMULA.sub(r"\1", extract).split("\n")):
        if heading := HEADING.fullmatch(line):
            if len(heading[1]) == 2:
                in_appendix = bool(APPENDICES.fullmatch(heading[2].strip()))
            yield TextBlock("" if in_appendix else heading[2].strip(), "heading", len(heading[1]))
        elif line and not in_appendix:
            yield TextBlock(line)
