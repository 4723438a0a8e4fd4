"""Existing posts as pieces: from files, from addresses, or from a whole site."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from urllib.parse import urlsplit

from agency.briefs.client_file import Client
from agency.briefs.sitemap import Sitemap
from agency.errors import InputError, SourceError
from agency.render.escaping import literal
from agency.reporter import Reporter
from agency.settings import Settings
from agency.sites.credentials import SITES, site_for
from agency.sites.site import Site
from agency.sources.addresses import has_private_host, has_secret, shown_address
from agency.sources.blocks import BULLET, MARGINS, Contents
from agency.sources.files import read_bytes, read_contents, type_of
from agency.sources.folders import list_files
from agency.sources.given import is_url, read_plain
from agency.sources.web.finder import Web
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.parse import as_row, parse
from agents.piece.types import Piece, empty_piece
from agents.text.markup import FRONT_MATTER, fenced

MOST_PAGES = 5_000
MOST_SITEMAPS = 200
AT_ONCE = 4
LABEL = "Reading pages"


@dataclass(frozen=True)
class Page:
    source: str
    """Its path, or its address with no secret in it."""
    piece: Piece
    date: str = ""
    url: str = ""
    """Where a file says that it is published."""

    @property
    def title(self) -> str:
        return self.piece["title"]["text"]

    @property
    def public_url(self) -> str:
        url = self.source if is_url(self.source) else self.url
        return "" if has_secret(url) or has_private_host(url) else url


def read_pages(
    named: Sequence[str], client: Client, settings: Settings, reporter: Reporter
) -> tuple[list[Page], int]:
    """With nothing named, the client's whole site. Also returns how many pages could not be read."""
    web, pages = Web(settings), list[Page]()
    for site in [] if named or not client.publish else sites_of(client, settings):
        for post in islice(site.published(), MOST_PAGES + 1):
            pages.append(page_of_html(post.url, post.title, post.html))
            reporter.progress(LABEL, len(pages), len(pages) + 1)
    paths = list_files([Path(each) for each in named if not is_url(each)], reporter)
    readers: dict[str, Callable[[], Page]] = {str(path): partial(page_in, path) for path in paths}
    for url in filter(is_url, named or [client.site]):
        is_a_site = not named or _is_a_site(url)
        urls = Sitemap(url, web, reporter, MOST_SITEMAPS).addresses() if is_a_site else []
        readers |= {each: partial(page_at, each, web, url) for each in urls or [url]}
    known = {page.source for page in pages}
    todo = [read for source, read in readers.items() if source not in known]
    if len(pages) + len(todo) > MOST_PAGES:
        raise InputError(
            f"That is more than {MOST_PAGES:,} pages, the most for one audit. "
            "Name a part at a time: a folder, or the sitemap of one section."
        )
    problems, pool = [], ThreadPoolExecutor(1 if paths else AT_ONCE)
    try:
        for done, reading in enumerate([pool.submit(read) for read in todo], 1):
            try:
                pages.append(reading.result())
            except SourceError as error:
                problems.append(str(error))
                reporter.warn(str(error))
            reporter.progress(LABEL, done, len(todo))
    finally:
        pool.shutdown(cancel_futures=True)
    return pages, len(problems)


def sites_of(client: Client, settings: Settings) -> Iterator[Site]:
    """Those that it has credentials for."""
    for name in SITES:
        with suppress(InputError):
            yield site_for(name, settings, client.publish)


def page_in(path: Path) -> Page:
    """Markdown keeps its own form. Any other file gives its words, headings, lists and tables."""
    try:
        type_ = type_of(path)
        contents = read_contents(read_bytes(path), type_)
    except SourceError as error:
        raise SourceError(f"Cannot read {path}: {error}") from error
    if type_ != "markdown":
        return _page(str(path), contents)
    text = read_plain(path).replace("\r\n", "\n")
    front_matter = found[0] if (found := FRONT_MATTER.match(text)) else ""
    return Page(
        str(path),
        _piece(text.removeprefix(front_matter), contents.title, front_matter),
        contents.date,
        contents.url,
    )


def page_at(url: str, web: Web, site: str) -> Page:
    contents = web.contents(url, site)
    return _page(shown_address(url) if has_secret(url) else url, replace(contents, url=""))


def page_of_html(url: str, title: str, html: str) -> Page:
    """From a post's body, as its site's API gives it."""
    contents = read_contents(f"<html><body><main>{html}</main></body></html>".encode(), "html")
    return _page(url, replace(contents, title=title, url=""))


def _is_a_site(url: str) -> bool:
    parts = urlsplit(url)
    return not (parts.path.strip("/") or parts.query) or parts.path.endswith(
        (".xml", ".xml.gz", "sitemap.txt")
    )


def _page(source: str, contents: Contents) -> Page:
    parts = []
    for header, blocks in groupby(contents.blocks, key=lambda block: block.header):
        if header:
            rows = [header.columns, *(block.cells for block in blocks)]
            top, *rest = (as_row([literal(cell) for cell in row]) for row in rows)
            parts.append("\n".join([top, as_row(["---"] * len(header.columns)), *rest]))
            continue
        for block in (each for each in blocks if each.text and each.place != MARGINS):
            if block.kind == "code":
                parts.append(fenced(block.text, block.caption))
            elif block.kind == "heading":
                parts += [f"{'#' * min(max(block.level, 2), 6)} {literal(block.text)}"] * (
                    block.text != contents.title
                )
            elif block.kind == "item":
                bullet = BULLET.match(block.text)
                marker = bullet[0] if bullet and bullet[0][0].isdigit() else "- "
                parts.append(marker + literal(block.text[bullet.end() if bullet else 0 :]))
            else:
                parts.append(literal(block.text))
    return Page(source, _piece("\n\n".join(parts), contents.title), contents.date, contents.url)


def _piece(markdown: str, title: str, front_matter: str = "") -> Piece:
    copy = parse(markdown, html=True)
    copy["title"]["text"], copy["front_matter"] = copy["title"]["text"] or title, front_matter
    return apply(empty_piece(), align(empty_piece(), copy), by="imported")
