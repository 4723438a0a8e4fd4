"""Which web addresses are private, and how to name a page without giving its address away."""

import hashlib
import ipaddress
import re
from urllib.parse import unquote

# Loose on purpose: an address that no parser accepts may still hold a password.
PARTS = re.compile(
    r"(?s)(?P<scheme>\w+://)?(?P<login>[^/?#]*@|[^/?#:\[]*:(?!\d*(?:[/?#]|$)).*@)?"
    r"(?P<host>\[[^\]]*\]|[^/?#:]*)(?P<port>:\d*)?(?P<path>[^?#;]*)(?P<query>[^#]*).*"
)
PARAMETER = re.compile(r"[?&;]([^=?&;]*)=?([^?&;]*)")
SECRET_NAME = re.compile(
    r"(?i)token|secret|signature|credential|passw|passcode|sess(?:ion|id)|hmac|key(?:[\W_]|id|$)"
    r"|(?:^|[\W_])(?:sig|sign|auth|authorization|oauth|pass|pwd?|pin|jwt|sid|otp|ticket|sas|access)(?:[\W_]|$)"
)
RANDOM = re.compile(r"(?=\w*\d)(?=\w*[A-Za-z])[A-Za-z\d]{16}|[\da-f]{8}-[\da-f]{4}-")
SHARE_KEY = re.compile(r"(?=[A-Za-z\d]*[a-z]\d*[A-Z])(?=[A-Za-z]*\d+[A-Za-z]+\d)[A-Za-z\d]{15}")
"""Letters of both cases with digits among them. Public pages have ids too, but in one case."""
TRACKING = ("utm_", "gclid", "fbclid", "msclkid", "srsltid")
PRIVATE_DOMAINS = (".localhost", ".local", ".localdomain", ".internal", ".intranet", ".corp", ".lan", ".home")
IN_TEXT = re.compile(r"\w+://\S*[^\s.,:;)'\"]")
# IPv6 ranges whose last 32 bits are an IPv4 address: compatible, mapped, translated and NAT64.
CARRIERS = [
    ipaddress.ip_network(net) for net in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")
]


def is_public(ip: str) -> bool:
    address = ipaddress.ip_address(ip)
    if isinstance(address, ipaddress.IPv6Address):
        if any(address in network for network in CARRIERS):
            address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        elif address.is_site_local:
            return False
        else:
            address = address.sixtofour or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


def parts_of(url: str) -> dict[str, str]:
    found = PARTS.fullmatch(url.strip())
    return found.groupdict("") if found else {}


def has_private_host(url: str) -> bool:
    """As far as its name tells, with no look-up."""
    host = parts_of(url)["host"].strip("[].").lower()
    try:
        return not is_public(host)
    except ValueError:
        return "." not in host or host.endswith((*PRIVATE_DOMAINS, ".home.arpa"))


def has_secret(url: str) -> bool:
    """A login, a share link's key, or a parameter that is named like a credential or is as random as one."""
    parts = parts_of(url)
    return bool(parts["login"] or SHARE_KEY.search(parts["path"])) or any(
        SECRET_NAME.search(name) or RANDOM.search(value or name)
        for name, value in PARAMETER.findall(unquote(parts["query"]))
        if not name.startswith(TRACKING)
    )


def forbids_indexing(robots: str) -> bool:
    """Of a robots tag or header, where `none` is a rule and `max-image-preview: none` is not."""
    return "noindex" in robots.lower() or "none" in map(str.strip, robots.lower().split(","))


def without_login(url: str) -> str:
    return "".join(part for name, part in parts_of(url).items() if name != "login")


def shown_address(url: str) -> str:
    """For a message. A share link has its secret in the path, so random parts of that go too."""
    parts = parts_of(url)
    path = "/".join("…" if RANDOM.search(step) else step for step in parts["path"].split("/"))
    query = "?…" if has_secret(without_login(url)) else parts["query"]
    return "".join([parts["scheme"], parts["host"], parts["port"], path, query])


def without_secrets(message: str) -> str:
    return IN_TEXT.sub(lambda url: shown_address(url[0]) if has_secret(url[0]) else url[0], message)


def private_name(url: str) -> str:
    """What stands for a private page wherever a file has its path. It is neither a URL nor a path."""
    place = shown_address(url).partition("://")[2].partition("?")[0].rstrip("/")
    return f"{place} (private page {hashlib.sha256(without_login(url).encode()).hexdigest()[:6]})"
