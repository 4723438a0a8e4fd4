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
SHARE_FOLDER = re.compile(r"/(?:s|sh|d|share[ds]?|sharing|invite|preview)/[A-Za-z\d]{4}")
TRACKING = ("utm_", "gclid", "fbclid", "msclkid", "srsltid")
PAGE_PARAMETER = re.compile(r"(?i)p|v|q|id|page|title|article|doi|lang|hl|(?:page|post|article|cur|old)_?id")
LONGEST_ID = 12
PUBLIC_ID = re.compile(r"/wiki/[^/?]*$|\b10\.\d{4,}/[^?]*|/(?:commits?|blob|tree)/(?:\?id=)?[\da-f]{7,64}\b")
"""A wiki's title, a DOI or a commit's hash."""
WORD_OR_NUMBER = re.compile(
    r"[A-Z]{1,5}\d{0,2}|[a-z]{1,4}\d{0,2}|\d+(?:[a-z]{1,2}\d?)?"
    r"|(?!.*(?i:[^aeiouy\d]{4}))(?=.{,20}$)[a-z]*(?:[A-Z][a-z]{2,})*\d{0,2}"
)
"""Such as RFC, html5, 2nd or TideTables. Random letters soon have four consonants in a row."""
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


def is_share_link(url: str) -> bool:
    """Its own page cannot vouch for such an address. A search or a sitemap can, unless it has a secret."""
    return has_secret(url) or bool(SHARE_FOLDER.search(parts_of(url)["path"]))


def is_plain(url: str, page_text: str = "") -> bool:
    """Whether every part of the address is accounted for, so that none can be a key.

    A part is a word, a number, a well-known kind of id, or something that the page's own text says.
    """
    parts = parts_of(PUBLIC_ID.sub("", unquote(url)))
    said = "".join(filter(str.isalnum, IN_TEXT.sub("", page_text).lower()))
    subdomains = parts["host"].split(".")[:-2]
    ids = [value for _, value in PARAMETER.findall(parts["query"]) if len(value) > LONGEST_ID]
    words = re.findall(r"[A-Za-z\d]+", " ".join([*subdomains, parts["path"], *ids]))
    return (
        not is_share_link(url)
        and ";" not in parts["query"]
        and url == without_extras(url)
        and all(WORD_OR_NUMBER.fullmatch(word) or word.lower() in said for word in words)
    )


def without_extras(url: str) -> str:
    """With only those parameters that name a page, as in ?p=123, or whose value is too small for a key."""
    place, _, query = url.partition("?")
    kept = [
        parameter
        for parameter in query.split("&")
        if PAGE_PARAMETER.fullmatch(parameter.partition("=")[0]) or re.fullmatch(r"\w+=\d{1,4}", parameter)
    ]
    return f"{place}?{'&'.join(kept)}" if kept else place


def forbids_indexing(robots: str) -> bool:
    """Of a robots tag or header, where `none` is a rule and `max-image-preview: none` is not."""
    return "noindex" in robots.lower() or "none" in map(str.strip, robots.lower().split(","))


def without_login(url: str) -> str:
    return "".join(part for name, part in parts_of(url).items() if name != "login")


def shown_address(url: str) -> str:
    """For a message: without the login, and with "…" for whatever may be a key."""
    parts = parts_of(url)
    site, steps = parts["scheme"] + parts["host"] + parts["port"], parts["path"].split("/")
    # A step is judged along with those before it, which may show that it is a key, or a commit's hash.
    for number in range(len(steps)):
        if not is_plain("/".join(steps[: number + 1])):
            steps[number] = "…"
    query = parts["query"] if is_plain("/" + parts["query"]) else "?…"
    return site + "/".join(steps) + query


def without_secrets(message: str) -> str:
    return IN_TEXT.sub(lambda url: url[0] if is_plain(url[0]) else shown_address(url[0]), message)


def private_name(url: str) -> str:
    """What stands for a private page wherever a file has its path. It is neither a URL nor a path."""
    place = shown_address(url).partition("://")[2].partition("?")[0].rstrip("/")
    return f"{place} (private page {hashlib.sha256(without_login(url).encode()).hexdigest()[:6]})"
