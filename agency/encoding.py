"""Text from bytes, in whatever encoding an editor or a spreadsheet saved them."""

import re
import unicodedata
from pathlib import Path

from agency.errors import SourceError

COLOURS = re.compile(rb"\x1b\[[\d;]*[A-Za-z]")
CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f]")


def decode(data: bytes, declared: str | None = None) -> str:
    """The text, with `\\n` line ends and no control characters. An encoding not `declared` is detected."""
    data = COLOURS.sub(b"", data)
    text = data.decode(declared or _encoding_of(data), errors="replace")
    text = CONTROLS.sub("", re.sub("\r\r?\n|[\r\x0b\x85\u2028]", "\n", text))
    text = text.replace("\f", "\n\n").replace("\u2029", "\n\n").replace("\ufeff", "")
    return unicodedata.normalize("NFC", text)


def _encoding_of(data: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, max_bytes=len(data) or 1, encoding_era=era, prefer_superset=True)
    if not found["encoding"]:
        raise SourceError("it is binary, not text. Save it as UTF-8 text.")
    return found["encoding"]


def encoded_for(path: Path, text: str) -> bytes:
    """UTF-8, with the line ends that the user's file has now."""
    return text.replace("\n", "\r\n" if path.is_file() and b"\r" in path.read_bytes() else "\n").encode()
