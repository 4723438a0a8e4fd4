"""What a site is sent, and what it says of a post."""

import hashlib
from dataclasses import dataclass

import lxml.html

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
class Post:
    id: str
    url: str
    status: str
    modified: str
    """The site's own stamp, which is only as fine as a second."""
    title: str
    html: str
    stored: str = ""
    """Its content as the site keeps it: HTML with block comments on WordPress, and Lexical JSON on Ghost."""
    description: str = ""
    search_title: str | None = None
    """None where the site has no such field."""

    @property
    def version(self) -> str:
        return _digest(f"{self.modified}\n{self.title}\n{self.html}")


def fingerprint(page: Article | Post) -> str:
    """The same for an article and the post made from it, though a site rewrites the HTML.

    It differs once anyone has changed the words, the description, a link, a picture or the formatting.
    """
    content = lxml.html.fromstring(f"<div>{page.html}</div>")
    words = "".join(f"{page.title}{page.description}{content.xpath('string()')!s}".split())
    elements = (f"{each.tag} {each.xpath('@href | @src')!s}" for each in content.iter(*EDITABLE))
    return _digest(f"{words}{sorted(elements)}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
