"""Reads one cell of a batch file, as people and spreadsheets write it."""

import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from agency import options
from agency.sources.given import is_url

YES, NO = ("yes", "y", "true", "1", "x", "on"), ("no", "n", "false", "0", "off")


def read_cell(column: str, cell: str, folder: Path) -> object:
    """The option's value, with paths looked for in `folder` first. Raises ValueError with the cure."""
    kind = options.TYPES.get(column)
    if kind == options.Paths:
        return _files(cell, folder)
    if column in ("format", "client") and cell.lower().endswith(".toml"):
        return _beside(cell, folder)
    if kind in _READERS:
        return _READERS[kind](plain(cell))
    is_a_name = column in ("format", "language") or (kind and options.OPTIONS[column].choices)
    return plain(cell) if is_a_name else cell.replace("\u00a0", " ")


def plain(cell: str) -> str:
    """Without full-width forms, capitals, or the apostrophe that marks a number as text."""
    return unicodedata.normalize("NFKC", cell).lower().lstrip("'").rstrip(".")


def _whole_number(cell: str) -> int:
    number = re.fullmatch(r"(\d+|[1-9]\d{0,2}(?:[,.'’\s]\d{3})+)(?:[.,]00?)?(?:\s*words)?", cell)
    if not number:
        raise ValueError(f"{cell!r} is not a whole number. Write it as 1500 or 1,500.")
    return int("".join(filter(str.isdecimal, number[1])))


def _dollars(cell: str) -> float:
    amount = re.sub(r"^(us)?\$|^usd|(\$|usd)$", "", cell).strip()
    # "1,500" is left out: it could be one and a half.
    if not re.fullmatch(r"(\d+|\d*\.\d+|\d+,\d\d?|0,\d+)(e[-+]?\d\d?)?", amount):
        raise ValueError(f"{cell!r} is not an amount in dollars. Write it as 0.50.")
    return float(amount.replace(",", "."))


def _yes_or_no(cell: str) -> bool:
    if cell not in (*YES, *NO):
        raise ValueError(f"{cell!r} is neither yes nor no.")
    return cell in YES


def _list(cell: str) -> list[str]:
    return cell.translate(str.maketrans(",;|", "   ")).split()


def _beside(cell: str, folder: Path) -> str:
    # Path.exists raises on a name that is too long, as a cell of prose in the wrong column is.
    return str(folder / cell) if not is_url(cell) and os.path.exists(folder / cell) else cell  # noqa: PTH110


def _files(cell: str, folder: Path) -> list[str]:
    sources = []
    for part in re.split(r"[|\n]|[;,]\s*(?=https?://)", cell):
        # A comma or a semicolon separates, unless it belongs to a URL or to a file that is there.
        if is_url(part.strip()):
            names = re.split(r"[;,]\s+", part)
        elif os.path.exists(_beside(part.strip(), folder)):  # noqa: PTH110
            names = [part]
        else:
            names = part.replace(";", ",").split(",")
        sources += [_beside(name.strip(), folder) for name in names if name.strip()]
    if "-" in sources:
        raise ValueError("A batch cannot read standard input. Name a file, or leave the cell empty.")
    return sources


_READERS: dict[object, Callable[[str], object]] = {
    int: _whole_number,
    float: _dollars,
    bool: _yes_or_no,
    options.Names: _list,
}
