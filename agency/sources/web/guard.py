"""Keeps search results and redirects away from the user's own machine and network."""

import ipaddress
import socket
from collections.abc import Callable

import httpx

from agency.sources.web.outcomes import PrivateAddress

Resolver = Callable[[str, int], list[str]]

# IPv6 ranges whose last 32 bits are an IPv4 address: compatible, mapped, translated and NAT64.
CARRIERS = [
    ipaddress.ip_network(net) for net in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")
]


def resolve(host: str, port: int) -> list[str]:
    """IPv4 first, since a broken IPv6 route costs a whole timeout."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return sorted(dict.fromkeys(str(info[4][0]) for info in found), key=lambda address: ":" in address)


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        if any(address in network for network in CARRIERS):
            address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        elif address.is_site_local:
            return False
        else:
            address = address.sixtofour or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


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
