"""The sites that a thread keeps to, and those that it leaves out."""

from collections.abc import Sequence
from contextlib import suppress

import httpx

from agency.errors import InputError, SourceError
from agency.sources.web.client import parse_url, port_of


class Excluded(SourceError):
    """The user ruled the site out."""


def site_of(text: str) -> httpx.URL:
    """A site as people give it: a host, `*.host`, or an address copied from a browser."""
    name = text.strip().rpartition("://")[2].removeprefix("*.").lstrip(".")
    with suppress(SourceError):
        if not set(name.partition("/")[0]) & set(" ,*"):
            return parse_url(f"http://{name}")
    raise InputError(f"{text!r} is not a site. Give one host at a time, such as example.com.")


def host_of(url: httpx.URL) -> str:
    return url.raw_host.decode().rstrip(".").removeprefix("www.")


def is_on(url: httpx.URL, site: httpx.URL) -> bool:
    """A site takes in its subdomains."""
    return f".{host_of(url)}".endswith(f".{host_of(site)}") and site.port in (None, port_of(url))


class Sites:
    def __init__(self, only: Sequence[str] = (), skip: Sequence[str] = ()) -> None:
        self.only, self.skip = [*map(site_of, only)], [*map(site_of, skip)]

    def require(self, url: httpx.URL, named: httpx.URL | None = None) -> None:
        """The site of an address that the user `named` counts as kept to."""
        if any(is_on(url, site) for site in self.skip):
            raise Excluded(f"--skip-site leaves out {url.host}.")
        if self.only and not any(is_on(url, site) for site in [*self.only, *([named] if named else [])]):
            raise Excluded(f"--only-site leaves out {url.host}.")

    def allows(self, url: str | httpx.URL) -> bool:
        with suppress(SourceError):
            self.require(parse_url(url))
            return True
        return False
