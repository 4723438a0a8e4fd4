"""Reads a TOML file that a person typed, and names the likely cause when it is not valid."""

import re
import tomllib
from pathlib import Path
from typing import Any

from agency.errors import InputError
from agency.sources.given import read_plain


def read_toml(path: Path) -> dict[str, Any]:
    text = read_plain(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        lines = text.rstrip().split("\n")
        place = re.search(r"at line (\d+)", str(error))
        # The line itself is not shown, since it may hold a secret.
        line = lines[min(int(place[1]), len(lines)) - 1] if place else lines[-1]
        raise InputError(f"{path} is not valid TOML: {error}. {_cure(str(error), line.strip())}") from error


def _cure(error: str, line: str) -> str:
    key, equals, value = (part.strip() for part in line.partition("="))
    if "overwrite" in error or "twice" in error:
        return "That key or table is there twice. Join the two, or delete one."
    if any(part.lstrip("[ ").startswith(tuple("“”„‘’«")) for part in (key, value)) or line.endswith("”"):
        return 'It has curly quotes, as word processors type them. Use straight ones: "like this".'
    if "\\" in line:
        return "A backslash needs single quotes, as in 'C:\\docs'. Or write the path with /."
    if "\u00a0" in line or "\u3000" in line:
        return "The line holds a special space, as pasted text can. Type its spaces again."
    if "Illegal character" in error or "Unterminated" in error:
        return 'A quote is not closed. Put text of several lines between """ and """.'
    if "Unclosed array" in error or (value.startswith("[") and "]" not in value):
        return 'A list needs a comma between its items, and ] at its end: ["one", "two"].'
    if not equals:
        return 'Write each line as key = "value", and start a comment with #.'
    if "key" in error:
        return 'Put quotes around a key with spaces or signs in it: "two words" = "value".'
    if "Invalid value" in error or value[:1].isdigit():
        return 'Put quotes around each text: key = "some text".'
    return 'Put several values in a list, as ["one", "two"]. Write a quote inside a text as \\".'
