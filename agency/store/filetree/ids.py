"""Ids as file names: safe on every file system, distinct even where case is ignored, and reversible."""

import hashlib
import re
import string
import unicodedata
from urllib.parse import unquote

DEFAULT_NAMESPACE = "__DEFAULT_NS__"
EMPTY = "%"
SHORTENED = "%x"
MAX_BYTES = 200
PLAIN = frozenset(string.ascii_lowercase + string.digits + "_-")
TAKEN = re.compile(rf"con|prn|aux|nul|(com|lpt)\d|{DEFAULT_NAMESPACE.lower()}")


def encode(id_: str, *, reserved: str = "", max_bytes: int = MAX_BYTES) -> str:
    """A name with no dot, slash or `reserved` character. One that would be too long ends in a hash."""
    pieces = [_encode(character, reserved) for character in id_]
    if TAKEN.fullmatch(id_):
        pieces[0] = _percent(id_[0])
    name = "".join(pieces).encode()
    if len(name) <= max_bytes:
        return name.decode() or EMPTY
    ending = SHORTENED + hashlib.sha256(name).hexdigest()[:32]
    return name[: max_bytes - len(ending)].decode(errors="ignore") + ending


def decode(name: str) -> str | None:
    """The id that `encode` gave this whole name, or None if it gives none such."""
    capitalised = re.sub(r"\+([a-z])", lambda letter: letter[1].upper(), name)
    try:
        id_ = "" if name == EMPTY else unquote(capitalised, errors="surrogatepass")
    except UnicodeDecodeError:
        return None
    return id_ if encode(id_) == name else None


def _encode(character: str, reserved: str) -> str:
    if character in reserved:
        return _percent(character)
    if character in PLAIN or _has_one_spelling(character):
        return character
    if character in string.ascii_uppercase and "+" not in reserved:
        return f"+{character.lower()}"
    return _percent(character)


def _has_one_spelling(character: str) -> bool:
    """A letter with no case and no accent, which no file system takes for another."""
    return unicodedata.category(character) == "Lo" and unicodedata.is_normalized("NFKD", character)


def _percent(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode(errors="surrogatepass"))
