"""URLs, bare domains and e-mail addresses."""

import re
from urllib.parse import unquote

_TAIL = r"[^\s<>\"`|\]\u2018-\u201f\u3000-\u9fff\uff00-\uffef]"
_DOMAINS = (
    "com|org|net|edu|gov|info|biz|io|ai|app|dev|co|xyz|tech|shop|online|example"
    "|eu|uk|de|fr|es|nl|ch|cn|jp|ru|ly"
)
_ADDRESS = re.compile(
    rf"(?i:(?:https?|ftp)://|www\.){_TAIL}+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{{2,}}"
    rf"|(?P<bare>(?<![\w.@/-])(?:[A-Za-z\d][A-Za-z\d-]*\.)+(?:{_DOMAINS})(?![\w(-]|\.\w)(?:/{_TAIL}*)?)",
    re.A,
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(<?((?:[^()\s]|\([^()\s]*\))*?)>?(?: \"[^\"]*\")?\)")
_PLACEHOLDER = re.compile(r"(?:[\w.-]+[.@])?(?:example\.(?:com|org|net)|localhost|127\.0\.0\.1)(?:[:/].*)?")


def addresses(text: str, *, code: bool = False) -> list[str]:
    """The addresses in a text. In code, `self.app` is no domain and `example.com` is no claim."""
    found = [_trimmed(match[0]) for match in _ADDRESS.finditer(text) if not (code and match["bare"])]
    if code:
        return [address for address in found if not _PLACEHOLDER.fullmatch(address_key(address))]
    targets = [target for _, target in _LINK.findall(text) if target and not target.startswith("#")]
    return found + [target for target in targets if not _ADDRESS.search(target)]


def without_addresses(text: str) -> str:
    """What a reader sees, with a link's label kept and each bare address blanked."""
    return _ADDRESS.sub(lambda match: match[0][len(_trimmed(match[0])) :], link_labels(text))


def link_labels(text: str) -> str:
    return _LINK.sub(r"\1", text)


def address_key(address: str) -> str:
    """The same for two spellings of one address."""
    return re.sub(r"^(?:\w+://)?(?:www\.)?", "", unquote(address).lower()).rstrip("/")


def address_keys(text: str) -> frozenset[str]:
    """Every address that a text vouches for: its own, each without its fragment, and their sites."""
    keys = {address_key(address) for address in addresses(text)}
    sites = {key.partition("/")[0].rpartition("@")[2] for key in keys}
    return frozenset(keys | sites | {re.split(r"[#?]", key)[0].rstrip("/") for key in keys})


def _trimmed(address: str) -> str:
    while address[-1] in ".,;:!?*_'»" or (address[-1] == ")" and address.count(")") > address.count("(")):
        address = address[:-1]
    return address
