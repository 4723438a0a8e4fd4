"""Reads a page or a file from the web, where robots.txt allows it."""

import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from pathlib import PurePosixPath

import httpx
from protego import Protego

from agency.errors import SourceError
from agency.sources import addresses
from agency.sources.addresses import has_secret, is_plain, is_share_link, without_extras
from agency.sources.blocks import Contents
from agency.sources.documents import Document, from_contents
from agency.sources.files import MEDIA_TYPES, SUPPORTED, TYPES, read_contents
from agency.sources.limits import MAX_TITLE
from agency.sources.web.client import PRODUCT, Download, HttpClient, public_form
from agency.sources.web.failures import Blocked, Outage, Remember, remembered_document
from agency.sources.web.sites import Excluded, Sites

VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream", "application/download")
ROBOTS_BYTES = 512_000
MAX_CRAWL_DELAY = 10
PASSWORD = re.compile(rb"(?i)<input[^>]*type=.?password")
SIGN_IN = re.compile(r"(?i)\b(?:sign|log)[ -]?[io]n\b|password|anmeld|connexion|iniciar sesi|登录|ログイン")
ROBOT_CHECK = re.compile(r"(?i)^(?:just a moment|attention required|access denied)|you are (?:a )?human")
GATE_WORDS = 60
"""A page with more to read is an article that also has a sign-in form."""
SAVE_IT = "Save it from a browser and name the file instead."


@dataclass
class Robots:
    lock: threading.Lock = field(default_factory=threading.Lock)
    rules: Protego | None = None
    next_turn: float = 0


class Pages:
    def __init__(self, client: HttpClient, remember: Remember, sites: Sites, *, trusts_named: bool) -> None:
        self._wanted, self._trusts_named = sites, trusts_named
        self._client = client
        self._remember = remember
        self._sites: dict[str, Robots] = {}

    def read(self, url: httpx.URL, *, named: bool, title: str = "", language: str = "en") -> Document:
        """`named` says that the user gave this URL, so that its host may be private."""

        def fetch() -> Document:
            response = self.get(url, url if named else None, "" if named else language)
            contents = read_contents(response.body, _type(response))
            cited = self._cited(url, response, contents, named=named)
            return _document(url, response, contents, title, language, cited)

        return remembered_document(self._remember, str(url), fetch)

    def contents(self, url: httpx.URL, named: httpx.URL) -> Contents:
        response = self.get(url, named)
        contents = read_contents(response.body, _type(response))
        _document(url, response, contents, "", "en", "")
        return contents

    def _cited(self, url: httpx.URL, response: Download, contents: Contents, *, named: bool) -> str:
        """The address that a piece may link to. Empty unless something shows that the page is public."""
        noindex = contents.noindex or addresses.forbids_indexing(response.headers.get("x-robots-tag", ""))
        if noindex or has_secret(str(url)) or (named and response.is_private):
            return ""
        text = " ".join([contents.title, *(block.text for block in contents.blocks)])
        canonical = "" if is_share_link(contents.url) else contents.url
        # A public address may redirect to a signed one, which only lasts a while.
        for address in dict.fromkeys(str(each) for each in (response.url, url) if not has_secret(str(each))):
            is_listed = not named and address == str(url)
            if is_listed or is_plain(address, text) or address == canonical:
                return address
            bare = without_extras(address)
            if bare != address and (is_plain(bare, text) or bare == canonical):
                with suppress(SourceError):
                    again = self.get(httpx.URL(bare), url if named else None)
                    if read_contents(again.body, _type(again)).blocks == contents.blocks:
                        return bare
        return ""

    def get(self, url: httpx.URL, named: httpx.URL | None, language: str = "") -> Download:
        trusted = named.host if named and self._trusts_named else None

        def before(hop: httpx.URL) -> None:
            self._wanted.require(hop, named)
            self._ask_robots(hop, trusted)

        response = self._client.request(url, trusted, language=language, before=before)
        _check_status(response)
        return response

    def _ask_robots(self, url: httpx.URL, trusted: str | None) -> None:
        address = url.copy_with(raw_path=b"/robots.txt")
        key = public_form(address)
        site = self._sites.setdefault(key, Robots())
        with site.lock:
            if site.rules is None:
                site.rules = Protego.parse(
                    self._remember("robots", key, lambda: self._robots(address, trusted))
                )
            if not site.rules.can_fetch(public_form(url), PRODUCT):
                raise SourceError(f"the site's robots.txt does not allow it. {SAVE_IT}")
            time.sleep(max(0, site.next_turn - time.monotonic()))
            site.next_turn = time.monotonic() + min(site.rules.crawl_delay(PRODUCT) or 0, MAX_CRAWL_DELAY)

    def _robots(self, address: httpx.URL, trusted: str | None) -> str:
        """By RFC 9309, a site with no robots.txt allows everything, and one whose server fails nothing."""
        try:
            response = self._client.request(
                address, trusted, before=lambda hop: self._wanted.require(hop, address)
            )
        except Excluded:
            return ""
        if response.status == 429 or response.status >= 500:
            _check_status(response)
        text = response.body[:ROBOTS_BYTES].decode("utf-8-sig", errors="replace").replace("\0", "")
        return text if response.status == 200 else ""


def _check_status(response: Download) -> None:
    status = response.status
    if status == 429:
        raise Outage("blocked for now: the site has had too many requests (HTTP 429). Try again later.")
    if status >= 500 or status == 408:
        raise Outage(f"the site has a fault (HTTP {status}). Try again later.")
    if status in (401, 402, 403, 407, 451):
        raise Blocked(f"blocked: the site wants a login or turns programs away (HTTP {status}). {SAVE_IT}")
    if status in (404, 410):
        raise SourceError(f"there is no such page (HTTP {status}). Check the address.")
    if status not in (200, 203):
        raise SourceError(f"the site gave no page (HTTP {status}). {SAVE_IT}")


def _document(
    url: httpx.URL, response: Download, contents: Contents, title: str, language: str, cited: str
) -> Document:
    """Refuses a sign-in page, and one with no text."""
    path = PurePosixPath(response.url.path)
    source, address = cited or addresses.private_name(str(url)), cited or str(url)
    title = (contents.title or title)[:MAX_TITLE]
    title = "" if title in (str(url), public_form(url), path.name) else addresses.without_secrets(title)
    document = from_contents(contents, source=source, title=title, language=language, address=address)
    if _type(response) == "html" and _is_a_gate(document, response.body):
        raise Blocked(f"blocked: the site shows a sign-in page or a check for robots. {SAVE_IT}")
    if not document.passages:
        raise SourceError(f"it has no prose to quote; it may need JavaScript. {SAVE_IT}")
    return document


def _is_a_gate(document: Document, body: bytes) -> bool:
    text = " ".join([document.entry.title, *(f"{p.heading} {p.text}" for p in document.passages[:9])])
    is_sign_in = SIGN_IN.search(text) and PASSWORD.search(body)
    return document.entry.words < GATE_WORDS and bool(is_sign_in or ROBOT_CHECK.search(text))


def _type(response: Download) -> str:
    header = Message()
    header["content-type"] = response.headers.get("content-type", "application/octet-stream")
    media_type, path, body = header.get_content_type(), PurePosixPath(response.url.path), response.body
    if body.startswith(b"%PDF-"):
        return "pdf"
    # Windows servers call a CSV file a workbook.
    is_csv = media_type == "application/vnd.ms-excel" and path.suffix.lower() == ".csv"
    if media_type in MEDIA_TYPES and not is_csv:
        return MEDIA_TYPES[media_type]
    if media_type not in VAGUE_TYPES and (path.suffix.lower() not in TYPES or not path.suffix):
        raise SourceError(f"it is {media_type}, not {SUPPORTED}.")
    if body.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
        return "html"
    return TYPES.get(path.suffix.lower(), "text")
