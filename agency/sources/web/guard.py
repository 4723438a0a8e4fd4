"""Keeps search results and redirects away from the user's own machine and network."""

import socket
from collections.abc import Callable

import httpx

from agency.sources.addresses import is_public
from agency.sources.web.outcomes import PrivateAddress

Resolver = Callable[[str, int], list[str]]


def resolve(host: str, port: int) -> list[str]:
    """IPv4 first, since a broken IPv6 route costs a whole timeout."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return sorted(dict.fromkeys(str(info[4][0]) for info in found), key=lambda address: ":" in address)


def port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


class Guard:
    def __init__(self, allowed: str, resolver: Resolver = resolve) -> None:
        """`allowed` is a comma-separated list of hosts, each with or without a port."""
        names = (name.strip().lower().split("://")[-1].rstrip("/") for name in allowed.split(","))
        self._allowed = {name.replace("[", "").replace("]", "") for name in names}
        self._resolver = resolver

    def addresses(self, url: httpx.URL, trusted: bool) -> list[str]:
        """The addresses to connect to. Connecting by name would let a second look-up give others."""
        addresses = self._resolver(url.raw_host.decode(), port_of(url))
        if (
            trusted
            or self._allowed & {url.host, f"{url.host}:{port_of(url)}"}
            or all(map(is_public, addresses))
        ):
            return addresses
        raise PrivateAddress(
            f"it leads to a private address. If you trust it, add {url.host} to AGENCY_ALLOW_HOSTS."
        )
