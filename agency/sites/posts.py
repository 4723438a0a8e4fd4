"""What a site is sent, and what it says of a post."""

import hashlib
from dataclasses import dataclass
from html.parser import HTMLParser

EDITABLE = {"a", "img", "iframe", "video", "audio", "figure", "hr", "table", "blockquote", "li", "code"}
EDITABLE |= {"h1", "h2", "h3", "h4", "h5", "h6", "strong", "em", "b", "i", "u", "s", "mark"}
"""Tags that a person adds in an editor. A site adds and drops others by itself."""


@dataclass(frozen=True)
class Article:
    title: str
    search_title: str | None
    """None leaves the post's own."""
    slug: str
    """An empty one leaves the post's own."""
    description: str
    html: str


@dataclass(frozen=True)
class ListedPost:
    """A published post, as readers get it."""

    id: str
    url: str
    title: str
    html: str
    modified: str


@dataclass(frozen=True)
class Post:
    id: str
    url: str
    status: str
    modified: str
    """The site's own stamp, which is only as fine as a second."""
    title: str
    html: str
    stored: str
    """Its content as the site keeps it: HTML with block comments on WordPress, and Lexical JSON on Ghost."""
    description: str
    search_title: str | None
    """None where the site has no such field."""

    @property
    def version(self) -> str:
        return _digest(f"{self.modified}\n{self.title}\n{self.html}")


@dataclass(frozen=True)
class ChangedPost:
    edit_url: str
    staged: bool
    """Readers see no change until a person approves it at `edit_url`."""


class _Content(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.text: list[str] = []
        self.elements: list[str] = []
        self.feed(markup)
        self.close()

    def handle_data(self, data: str) -> None:
        self.text.append(data)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in EDITABLE:
            self.elements.append(f"{tag} {[value for name, value in attrs if name in ('href', 'src')]}")


def fingerprint(page: Article | Post) -> str:
    """The same for an article and the post made from it, though a site rewrites the HTML.

    It differs once anyone has changed the words, the description, a link, a picture or the formatting.
    """
    content = _Content(page.html)
    words = "".join(f"{page.title}{page.description}{''.join(content.text)}".split())
    return _digest(f"{words}{sorted(content.elements)}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
