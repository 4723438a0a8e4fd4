"""What every site is sent, what it says of a post, and how it is called."""

import hashlib
import html
import ipaddress
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import httpx

from agency.errors import AgencyError, InputError

TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Article:
    title: str
    search_title: str
    slug: str
    description: str
    html: str


@dataclass(frozen=True)
class Post:
    id: str
    status: str
    modified: str
    """The site's own stamp, which is only as fine as a second."""
    title: str
    html: str

    @property
    def version(self) -> str:
        return _digest(f"{self.modified}\n{self.title}\n{self.html}")


def wording_of(page: Article | Post) -> str:
    """The same for an article and the post made from it, though a site rewrites the HTML."""
    text = html.unescape(re.sub(r"<[^<>]*+>", "", page.html))
    return _digest("".join(f"{page.title}{text}".split()))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


class Site(ABC):
    """Nothing here sets a status but "draft", and that only on a new post."""

    name: ClassVar[str]
    needs: ClassVar[Mapping[str, str]]
    """What each setting holds. The address is the first and the secret the last."""

    def __init__(self, values: list[str], names: list[str]) -> None:
        self._values, self._names = values, names
        self.address = _checked_address(values[0], names[0])

    @abstractmethod
    def read(self, id_: str) -> Post | None:
        """None if it has been deleted."""

    @abstractmethod
    def find(self, mark: str) -> Post | None: ...

    @abstractmethod
    def create(self, article: Article, mark: str) -> Post:
        """A draft that `find` knows by `mark`, should the answer never be recorded."""

    @abstractmethod
    def update(self, post: Post, article: Article) -> Post:
        """An empty slug leaves the post's own."""

    @abstractmethod
    def edit_url(self, post: Post) -> str: ...

    def _send(self, method: str, path: str, **request: Any) -> tuple[int, Any]:
        """The status and the JSON of the answer. A redirect would take the credentials elsewhere."""
        url, setting = self.address + path, self._names[0]
        try:
            # A proxy could read a request that is not encrypted.
            reply = httpx.request(
                method, url, timeout=TIMEOUT_SECONDS, trust_env=url.startswith("https:"), **request
            )
        except httpx.HTTPError as error:
            raise self._error(
                f"Cannot reach {self.address}: {str(error) or type(error).__name__}. "
                f"Check {setting} and publish again; that makes no second draft."
            ) from None
        if reply.has_redirect_location:
            target = reply.headers["location"].partition("?")[0].partition("/ghost/")[0]
            raise self._error(
                f"{self.address} redirects to {target}, and credentials do not follow a redirect. "
                f"If that is your site, put it in {setting}."
            )
        try:
            return reply.status_code, reply.json()
        except ValueError:
            raise self._strange(reply.status_code) from None

    def _strange(self, status: int) -> AgencyError:
        cure = f"Check {self._names[0]}, and that no firewall or plugin blocks the API."
        return self._error(
            f"{self.address} did not answer as {self.name} does (HTTP {status}). "
            + ("Try again later." if status == 429 or status >= 500 else cure)
        )

    def _error(self, message: str) -> AgencyError:
        """A site's own words may repeat what it was sent."""
        secret = self._values[-1]
        for form in (secret, secret.replace(" ", ""), secret.rpartition(":")[2] or secret):
            message = message.replace(form, "…") if len(form) >= 8 else message
        return AgencyError(message)


def _checked_address(text: str, setting: str) -> str:
    """The site's root, also from the address of its admin pages or its API."""
    try:
        url = httpx.URL(text if "://" in text else f"https://{text}")
    except httpx.InvalidURL:
        url = httpx.URL()
    if not url.host or url.userinfo or url.scheme not in ("http", "https"):
        raise InputError(f"{setting} must be the site's address alone, such as https://blog.example.com.")
    if url.scheme == "http" and not _is_loopback(url.host):
        raise InputError(f"{setting} starts with http://, which would show the credentials. Use https://.")
    root = re.sub(r"/(?:wp-admin|wp-json|wp-login\.php|ghost)(?:/.*)?$", "", url.path)
    return str(url.copy_with(path=root or "/", query=None, fragment=None)).rstrip("/")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
