"""What every site can do, and how it is called."""

import ipaddress
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from itertools import chain, count, takewhile
from typing import Any, ClassVar
from urllib.parse import unquote, urlsplit

import httpx

from agency.errors import AgencyError, InputError
from agency.sites.changes import ChangedPost, PostChange
from agency.sites.posts import Article, Post

TIMEOUT_SECONDS = 60
PAGE_SIZE = 100
"""The most that either site lists at once."""


class CannotUpload(AgencyError):
    """The site will not take this picture from this user. A draft can still be sent without it."""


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
    def update(self, post: Post, article: Article) -> Post: ...

    @abstractmethod
    def edit_url(self, post: Post) -> str: ...

    @abstractmethod
    def upload(self, data: bytes, name: str, alt: str) -> str:
        """The picture's address, which is public at once. Raises `CannotUpload`."""

    @abstractmethod
    def find_upload(self, name: str) -> str:
        """The address of a picture that was lately uploaded under this name, or nothing."""

    @abstractmethod
    def change(self, id_: str, change: PostChange, *, force: bool = False) -> ChangedPost:
        """Change this and nothing else. On a live post it is staged, unless forced."""

    @abstractmethod
    def _with_slug(self, slug: str) -> list[Post]: ...

    @abstractmethod
    def _listed(self, page: str, size: str) -> list[Post]: ...

    def published(self) -> Iterator[Post]:
        """Every published post as readers get it, oldest first, fetched a page at a time."""
        return chain.from_iterable(takewhile(bool, (self._listed(str(n), str(PAGE_SIZE)) for n in count(1))))

    def post_at(self, url: str) -> Post | None:
        """The published post that readers find at this address."""
        wanted = _page_of(url)
        slug = wanted[1].rpartition("/")[2].removesuffix(".html")
        for post in self._with_slug(slug) if slug else ():
            if _page_of(post.url) == wanted:
                return post
        return next((self.read(each.id) for each in self.published() if _page_of(each.url) == wanted), None)

    def _existing(self, id_: str) -> Post:
        if not (post := self.read(id_)):
            raise AgencyError(f"The post {id_} was deleted on {self.address}. Restore it there first.")
        return post

    def _reply(self, method: str, path: str, **request: Any) -> httpx.Response:
        url = self.address + path
        try:
            # A proxy could read a request that is not encrypted.
            return httpx.request(
                method, url, timeout=TIMEOUT_SECONDS, trust_env=url.startswith("https:"), **request
            )
        except httpx.HTTPError as error:
            raise self._error(
                f"Cannot reach {self.address}: {str(error) or type(error).__name__}. "
                f"Check {self._names[0]} and publish again; that makes no second draft."
            ) from None

    def _send(self, method: str, path: str, **request: Any) -> tuple[int, Any]:
        """The status and the JSON of the answer. A redirect would take the credentials elsewhere."""
        reply, setting = self._reply(method, path, **request), self._names[0]
        if reply.has_redirect_location:
            target = reply.headers["location"].partition("?")[0].partition("/ghost/")[0]
            raise self._error(
                f"{self.address} redirects to {target}, and credentials do not follow a redirect. "
                f"If that is your site, put it in {setting}."
            )
        if reply.status_code == 413 and "files" in request:
            raise CannotUpload(f"The picture is too large for {self.address}. Use a smaller file.")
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

    def _error(self, message: str, kind: type[AgencyError] = AgencyError) -> AgencyError:
        """A site's own words may repeat what it was sent."""
        secret = self._values[-1]
        for form in (secret, secret.replace(" ", ""), secret.rpartition(":")[2] or secret):
            message = message.replace(form, "…") if len(form) >= 8 else message
        return kind(message)


def _page_of(url: str) -> tuple[str, str, list[str]]:
    """The parts of an address that tell one post from another."""
    parts = urlsplit(url)
    ids = [each for each in parts.query.split("&") if each.startswith("p=")]
    return parts.netloc.lower().removeprefix("www."), unquote(parts.path).rstrip("/"), ids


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
