"""HTTP with limits on time and size, which no redirect or search result can lead to a private address."""

import logging
import re
import socket
import ssl
import threading
import time
import urllib.request
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from importlib import metadata
from typing import Any, TypeVar

import httpx

from agency.errors import SourceError
from agency.settings import Settings
from agency.sources.addresses import has_private_host, is_public, without_secrets
from agency.sources.limits import MAX_DOWNLOAD_BYTES, megabytes
from agency.sources.web.failures import Outage, PrivateAddress

T = TypeVar("T")
Resolver = Callable[[str, int], list[str]]

PRODUCT = "content-agency"
LOOKUP_SECONDS = 4.0
CONNECT_SECONDS = 4.0
SILENCE_SECONDS = 12.0
TOTAL_SECONDS = 30.0
RETRY_SECONDS = 0.5
MAX_RETRY_SECONDS = 5
MAX_REDIRECTS = 6
SAFE_CODINGS = ("", "identity", "gzip", "deflate", "utf-8", "none")
"""Others, or several stacked, can unpack one chunk into gigabytes before it is counted."""
OFFLINE = "Check the address and your connection."

# httpx logs each address that it fetches.
logging.getLogger("httpx").addFilter(lambda line: without_secrets(line.getMessage()) == line.getMessage())


@dataclass(frozen=True)
class Download:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    body: bytes
    is_private: bool = False
    """Whether it came from a private network."""

    @property
    def retry_after(self) -> float | None:
        """In seconds. The header gives either those or a date."""
        asked = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]+)?", asked):
            return float(asked)
        date = parsedate_tz(asked)
        return max(0, mktime_tz(date) - time.time()) if date else None


def parse_url(text: str | httpx.URL, base: httpx.URL | None = None) -> httpx.URL:
    try:
        url = (base.join(text) if base else httpx.URL(text)).copy_with(fragment=None)
        valid = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 65536
    except (httpx.InvalidURL, ValueError):
        valid = False
    if not valid:
        raise SourceError("it is not a valid http or https address.")
    return url


def public_form(url: httpx.URL) -> str:
    """Without a user name or password, which never belong in a key or a rule."""
    return str(url.copy_with(userinfo=b""))


def port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def resolve(host: str, port: int) -> list[str]:
    """IPv4 first, since a broken IPv6 route costs a whole timeout."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return sorted(dict.fromkeys(str(info[4][0]) for info in found), key=lambda address: ":" in address)


class HttpClient:
    def __init__(self, settings: Settings, resolver: Resolver) -> None:
        hosts = settings.get("AGENCY_ALLOW_HOSTS").lower().replace("[", "").replace("]", "").split(",")
        self._allowed = {host.strip().split("://")[-1].rstrip("/") for host in hosts}
        self._resolver = resolver
        contact = " ".join(settings.get("AGENCY_CONTACT").encode("ascii", "ignore").decode().split())
        about = f"research for cited articles; {contact}" if contact else "research for cited articles"
        self._headers = {
            "User-Agent": f"{PRODUCT}/{_version()} ({about}) httpx/{httpx.__version__}",
            "Accept-Encoding": "gzip",
        }

    def request(
        self,
        url: httpx.URL,
        trusted_host: str | None,
        *,
        language: str = "",
        json: Any = None,
        secret_headers: Mapping[str, str] | None = None,
        before: Callable[[httpx.URL], None] | None = None,
    ) -> Download:
        """POSTs if there is `json`. `before` sees each address on the way, and may refuse it."""
        first = url
        spoken = f"{language}, *;q=0.5" if language.isascii() and language.replace("-", "").isalnum() else "*"
        common = {**self._headers, "Accept-Language": spoken}
        for _ in range(MAX_REDIRECTS + 1):
            if before:
                before(url)
            own = (url.scheme, url.netloc) == (first.scheme, first.netloc)
            headers = {**common, "Host": url.netloc.decode(), **((own and secret_headers) or {})}
            response = self._with_retry(url, url.host == trusted_host, headers, json)
            if response.status not in (301, 302, 303, 307, 308) or "location" not in response.headers:
                return response
            url = parse_url(response.headers["location"], base=url)
        raise SourceError("it redirects in circles.")

    def _with_retry(self, url: httpx.URL, trusted: bool, headers: dict[str, str], json: Any) -> Download:
        def send() -> Download:
            return _within(TOTAL_SECONDS, lambda: self._send(url, trusted, headers, json))

        try:
            response = send()
            if (wait := _retry_delay(response)) is None:
                return response
            time.sleep(wait)
            return send()
        except (httpx.HTTPError, OSError) as error:
            raise _explain(error, url.host) from error

    def _send(self, url: httpx.URL, trusted: bool, headers: dict[str, str], json: Any) -> Download:
        proxy = _proxy_for(url)
        try:
            addresses = _within(LOOKUP_SECONDS, lambda: self._resolver(url.raw_host.decode(), port_of(url)))
        except (OSError, UnicodeError) as error:
            # Behind a proxy there may be no DNS. Only what the user named can go unchecked.
            if not (proxy and trusted):
                raise Outage(f"offline, or there is no host called {url.host}. {OFFLINE}") from error
            addresses = []
        is_private = not all(map(is_public, addresses)) if addresses else has_private_host(str(url))
        if is_private and not (trusted or self._allowed & {url.host, f"{url.host}:{port_of(url)}"}):
            cure = f"If you trust it, add {url.host} to AGENCY_ALLOW_HOSTS."
            raise PrivateAddress(f"it leads to a private address. {cure}")
        if proxy and all(map(is_public, addresses)):
            return replace(_exchange(url, url, headers, json, proxy), is_private=is_private)
        # Connecting by name would let a second look-up give an address that was not checked.
        *earlier, last = (url.copy_with(host=address) for address in addresses[:2])
        for target in earlier:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return replace(_exchange(url, target, headers, json), is_private=is_private)
        return replace(_exchange(url, last, headers, json), is_private=is_private)


def _exchange(
    url: httpx.URL, target: httpx.URL, headers: dict[str, str], json: Any, proxy: str | None = None
) -> Download:
    # A client for each request, or a connection verified for one name could serve another at that address.
    timeout = httpx.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS)
    extensions = {} if proxy else {"sni_hostname": url.raw_host.decode()}
    method = "GET" if json is None else "POST"
    with (
        httpx.Client(verify=_tls(), trust_env=False, proxy=proxy, timeout=timeout) as client,
        client.stream(method, target, headers=headers, json=json, extensions=extensions) as reply,
    ):
        return Download(url, reply.status_code, reply.headers, _body(reply))


def _body(reply: httpx.Response) -> bytes:
    too_large = f"it is larger than {megabytes(MAX_DOWNLOAD_BYTES)}. Download it and name the file instead."
    length = reply.headers.get("content-length", "")
    if length.isdecimal() and int(length) > MAX_DOWNLOAD_BYTES:
        raise SourceError(too_large)
    if reply.headers.get("content-encoding", "").lower() not in SAFE_CODINGS:
        raise SourceError("it is compressed in a way that was not asked for.")
    deadline = time.monotonic() + TOTAL_SECONDS
    body = bytearray()
    for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > MAX_DOWNLOAD_BYTES:
            raise SourceError(too_large)
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(body)


def _retry_delay(response: Download) -> float | None:
    if response.status in (429, 503) and (asked := response.retry_after) is not None:
        return asked if asked <= MAX_RETRY_SECONDS else None
    return RETRY_SECONDS if response.status in (500, 502, 503, 504) else None


def _explain(error: Exception, host: str) -> Outage:
    """In our own words, since a library's message may quote a header or a URL with a key in it."""
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return Outage(f"the certificate of {host} is not trusted. For a company's own, set SSL_CERT_FILE.")
    if isinstance(error, httpx.ProxyError):
        return Outage(f"blocked: the proxy refused to reach {host}. Check HTTPS_PROXY.")
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return Outage(f"offline, or {host} is down or blocked by a firewall. {OFFLINE}")
    if isinstance(error, httpx.TimeoutException | TimeoutError):
        return Outage(f"{host} took too long to answer. Try again later.")
    return Outage(f"{host} broke off or garbled its answer ({type(error).__name__}). Try again later.")


def _within(seconds: float, work: Callable[[], T]) -> T:
    """Neither a DNS look-up nor a server that drips its headers obeys a socket's timeout."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 (raised again by result())
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result(seconds)


def _proxy_for(url: httpx.URL) -> str | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.host):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not proxy.startswith(("http://", "https://")):
        raise Outage("blocked: only an HTTP proxy can be used. Set HTTPS_PROXY and HTTP_PROXY to one.")
    return proxy


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _version() -> str:
    try:
        return metadata.version(PRODUCT)
    except metadata.PackageNotFoundError:
        return "0"
