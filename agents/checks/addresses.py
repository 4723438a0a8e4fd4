"""URLs, bare domains and e-mail addresses."""

import re
from functools import lru_cache
from urllib.parse import unquote

from agents.checks.wording import LINK, apart
from agents.checks.wording import link_labels as link_labels

_TAIL = r"[^\s<>\"`|\]\u2018-\u201f\u3000-\u9fff\uff00-\uffef]"
# No ending that is better known as a file's, such as md, py or sh.
_DOMAINS = (
    "com|org|net|edu|gov|info|biz|io|ai|app|dev|co|xyz|tech|shop|store|online|site|top|club|cloud|blog|news"
    "|me|tv|gg|ly|example|eu|uk|us|ca|au|nz|ie|de|at|ch|fr|be|es|it|pt|br|mx|nl|se|dk|fi|cz|cn|jp|kr|ru|za|tk"
)
ADDRESS = re.compile(
    rf"(?i:(?:https?|ftp)://|www\.){_TAIL}+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{{2,}}"
    r"|(?P<bare>(?<![\w.@/-])(?:[A-Za-z\d][A-Za-z\d-]*\.)+"
    rf"(?:(?:{_DOMAINS})(?![\w(-]|\.\w)|(?!js/)[a-z]{{2,12}}(?=/\w))(?:/{_TAIL}*)?)",
    re.A,
)
_PLACEHOLDER = re.compile(r"(?:.*\.)?(?:example\.(?:com|org|net)|localhost|127\.0\.0\.1)")


def addresses(text: str) -> list[str]:
    """The addresses in Markdown. In its code, `self.app` is no domain and `example.com` is no claim."""
    prose, code = apart(text)
    in_code = (_trimmed(match[0]) for match in ADDRESS.finditer(" ".join(code)) if not match["bare"])
    targets = (target for _, target in LINK.findall(prose) if target and not target.startswith("#"))
    return [
        *(_trimmed(match[0]) for match in ADDRESS.finditer(prose)),
        *(target for target in targets if not ADDRESS.search(target)),
        *(address for address in in_code if not _PLACEHOLDER.fullmatch(_host(address_key(address)))),
    ]


def foreign_address(text: str, given: str, quoted: str = "") -> str | None:
    """The first address that `given` lacks. `quoted`, the sources' text, may add pages of a given host."""
    for address in addresses(text):
        key = address_key(address)
        if key not in _keys(given) and not (_host(key) in _keys(given) and key in _keys(quoted)):
            return address
    return None


def without_addresses(text: str) -> str:
    """What a reader sees, with a link's label kept and each bare address blanked."""
    return ADDRESS.sub(lambda match: match[0][len(_trimmed(match[0])) :], link_labels(text))


def address_key(address: str) -> str:
    """The same for two spellings of one address."""
    return re.sub(r"^(?:\w+://)?(?:www\.)?", "", unquote(address).lower()).rstrip("/")


def _page(key: str) -> str:
    return key.partition("#")[0].partition("?")[0].rstrip("/")


def _host(key: str) -> str:
    return _page(key).partition("/")[0].rpartition("@")[2].partition(":")[0]


@lru_cache(16)
def _keys(text: str) -> frozenset[str]:
    """Every address that a text vouches for: its own, each without its query, and their hosts."""
    keys = {address_key(address) for address in addresses(text.replace("`", " "))}
    return frozenset(keys | set(map(_host, keys)) | set(map(_page, keys)))


def _trimmed(address: str) -> str:
    bare = address.rstrip(".,;:!?*_'»)")
    return bare + ")" * min(bare.count("(") - bare.count(")"), address.count(")", len(bare)))
