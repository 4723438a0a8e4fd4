"""The main text of a web page.

A page that marks its main part is believed. In any other, trafilatura finds where that part
ends. The blocks always come from the page's own tree, because trafilatura's copy loses headings, table
headers, signatures and notices.
"""

import re
import warnings
from dataclasses import replace

from agency.sources.addresses import forbids_indexing, is_plain
from agency.sources.blocks import Contents, Element, TextBlock, clean, ends_sentence
from agency.sources.dates import DATELINE, dateline, iso_date
from agency.sources.given import is_url
from agency.sources.readers.hidden_text import parse, remove, seen
from agency.sources.readers.markup import read_blocks
from agency.sources.readers.plain import read_plain

MAIN = "ancestor::main or ancestor::article or ancestor::*[@role='main']"
LANDMARKS = (
    f".//aside[not({MAIN})] | .//footer[not(ancestor::blockquote or ancestor::figure)]"
    " | header[not(.//p)] | .//*[@role='banner' or @role='contentinfo' or @role='search' or @role='dialog']"
)
FURNITURE = re.compile(
    r"(?i)(?:(?:site|page|main|post|entry|article|js|left|right)[-_]+)?"
    r"(?:sidebar|footer|menu|navbar|breadcrumbs?|cookies?|consent|share|sharing|social|related|comments?"
    r"|newsletter|subscribe|advert|advertisement|ads?|popup|modal|tagline|reflist|navbox|navheader|navfooter)"
    r"(?:[-_]+(?:area|banner|bar|box|buttons|container|form|links|list|notice|posts|articles|section"
    r"|share|signup|slot|wrap|wrapper))?"
)
NOTICES = (
    "warning",
    "admonition",
    "deprecat",
    "outdated",
    "obsolete",
    "archived",
    "version-banner",
    "version-notice",
)
DATES = (
    "//meta[@property='article:published_time' or @itemprop='datePublished']/@content",
    "//meta[@name='date' or @name='dc.date' or @name='DC.date' or @name='dcterms.date']/@content",
    "//meta[@name='citation_publication_date' or @property='article:modified_time']/@content",
    "//time[@pubdate or @itemprop='datePublished' or ancestor::header[ancestor::article]]/@datetime",
)
PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
CHANGED = re.compile(r"(?i)last (?:updated|modified|edited)(?: on)?:?\s+([^<]{8,30})")
# A piece that agency wrote. Its source list and its report would be quoted as facts.
OWN_PIECE = "body/main/article[section/ol/li[@id='source-1'] or .//span[@class='cite']/span[@class='card']]"
OWN_APPARATUS = "body/main/*[not(self::article)] | //section[@id='sources'] | //span[@class='cite']"
PROBE = 24
SENTENCE_CHARACTERS = 50


def read_html(text: str) -> Contents:
    tree = parse(text)
    robots = [meta for meta in tree.iter("meta") if meta.get("name", "").lower().endswith(("robots", "bot"))]
    noindex = any(forbids_indexing(meta.get("content", "")) for meta in robots)
    date, url = _date(tree, text), "" if noindex else _canonical(tree)
    if tree.xpath(OWN_PIECE):
        remove(tree.xpath(OWN_APPARATUS))
    body = seen(tree)
    title = _title(tree)
    _remove_furniture(body)
    size = len(body.text_content())
    preformatted = "\n\n".join(element.text_content() for element in body.xpath(".//pre[not(code)]"))
    if len(preformatted) > 0.9 * size and not body.xpath(".//p | .//h2"):
        return replace(read_plain(preformatted), title=title, date=date, url=url, noindex=noindex)
    everything = read_blocks(body, web=True)
    main = body.xpath(".//main | .//*[@role='main']") or body.xpath(".//article")
    if main and len(main[0].text_content()) > size / 2:
        blocks = _notices(main[0]) + read_blocks(main[0], web=True)
    else:
        blocks = _main_stretch(everything, tree)
    date = date or dateline(everything) or iso_date("".join(CHANGED.findall(text[-3000:])[:1]))
    blocks = [b for b in blocks if not (DATELINE.fullmatch(b.text) and CHANGED.search(b.text))]
    if blocks[1:] and blocks[0] == TextBlock(title):
        del blocks[0]
    if sum(bool(block.text) for block in blocks) == 1 and blocks[0].kind == "heading":
        blocks = []
    prose = " ".join(block.text for block in everything if _is_sentence(block))
    return Contents(title, blocks, date, url, plain=[prose], noindex=noindex)


def _title(tree: Element) -> str:
    """The <title>, less the site's name when the first heading shows where that starts."""
    title = clean(tree.findtext("head/title") or "")
    heading = clean(tree.xpath("string(//h1)"))
    rest = title.removeprefix(f"{heading} ")
    return heading if not title or (rest != title and not rest.split()[0].strip("-|–—·»:")) else title


def _date(tree: Element, text: str) -> str:
    stated = [*(value for path in DATES for value in tree.xpath(path)), *PUBLISHED.findall(text)]
    return next(filter(None, (iso_date(value[:40]) for value in stated)), "")


def _canonical(tree: Element) -> str:
    # A share link has an og:url too, for its preview in a chat.
    previews = filter(is_plain, tree.xpath("//meta[@property='og:url']/@content"))
    stated = [*tree.xpath("//link[@rel='canonical']/@href"), *previews]
    return next((url for url in map(str.strip, stated) if is_url(url)), "")


def _remove_furniture(body: Element) -> None:
    """What holds half of the page is its content, whatever it is called. An id may be a section's title."""
    named = [
        element
        for element in body.iterdescendants("div", "section", "aside", "ul", "ol", "form")
        if any(map(FURNITURE.fullmatch, element.get("class", "").split()))
        or (FURNITURE.fullmatch(element.get("id", "")) and not element.xpath(f"self::*[{MAIN}][h2|h3|h4]"))
    ]
    half = len(body.text_content()) / 2
    found = [*body.xpath(LANDMARKS), *named]
    remove([e for e in found if len(e.text_content()) < half and not _is_notice(e.get("class", ""))])


def _is_notice(names: str) -> bool:
    return any(map(names.lower().__contains__, NOTICES))


def _notices(main: Element) -> list[TextBlock]:
    """Those above the main part, such as "This page is for an old version"."""
    above = [e for e in main.xpath("preceding::*[@class or @id]") if _is_notice(" ".join(e.values()))]
    return list(dict.fromkeys(block for e in above for block in read_blocks(e) if _is_sentence(block)))


def _is_sentence(block: TextBlock) -> bool:
    return block.kind != "code" and len(block.text) > SENTENCE_CHARACTERS and ends_sentence(block.text)


def _main_stretch(blocks: list[TextBlock], tree: Element) -> list[TextBlock]:
    """Without the sections that follow the main text."""
    # Finding the end is slow, and it is never before a table, some code or the first sentence.
    first = next((i for i, block in enumerate(blocks) if _is_sentence(block)), len(blocks))
    kept = max([first, *(i for i, block in enumerate(blocks) if block.kind in ("row", "code"))])
    ends = [i for i in range(kept, len(blocks)) if blocks[i].kind == "heading"]
    main = _letters(_main_text(tree)) if ends else ""
    last = next(
        (i for i in reversed(range(len(blocks))) if main and _is_within(blocks[i], main)), len(blocks)
    )
    return blocks[: next((i for i in ends if i > last), len(blocks))]


def _main_text(tree: Element) -> str:
    with warnings.catch_warnings():
        # It probes for SOCKS support on import, and urllib3 warns when there is none.
        warnings.filterwarnings("ignore", message="SOCKS support")
        import trafilatura

    main = trafilatura.bare_extraction(tree, fast=True, favor_recall=True, include_comments=False)
    return " ".join(map(str, main.body.itertext())) if isinstance(main, trafilatura.settings.Document) else ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, clean(text)))


def _is_within(block: TextBlock, main: str) -> bool:
    letters = _letters(block.text)
    return bool(letters) and (letters[:PROBE] in main or letters[-PROBE:] in main)
