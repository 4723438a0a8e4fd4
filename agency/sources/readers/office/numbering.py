"""The numbers of Word's lists, clauses and headings, which the file leaves to be counted."""

import re
from collections import defaultdict
from collections.abc import Iterable

from agency.office.package import attribute
from agency.sources.blocks import Element

ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
STYLES = {
    "lowerLetter": ("a", "loweralpha", "alphaLc"),
    "upperLetter": ("A", "upperalpha", "alphaUc"),
    "lowerRoman": ("i", "lowerroman", "romanLc"),
    "upperRoman": ("I", "upperroman", "romanUc"),
}
"""By Word's name: that of HTML and OpenDocument, of docutils and Asciidoctor, and of PowerPoint."""


class Numbering:
    def __init__(self, part: Element) -> None:
        self._lists = {attribute(each, "numId"): each for each in part.iterfind("{*}num")}
        self._shapes = {attribute(each, "abstractNumId"): each for each in part.iterfind("{*}abstractNum")}
        # Lists of one shape count on from each other, unless one says where it starts.
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def label(self, holders: Iterable[Element]) -> str:
        """The next number, for a paragraph and the styles that it inherits from. A bullet has none."""
        settings = [found for each in holders for found in each.iterfind("{*}pPr/{*}numPr")]
        name, depth = _value(settings, "numId"), int(_value(settings, "ilvl") or 0)
        if (own := self._lists.get(name)) is None:
            return ""
        shape = _value([own], "abstractNumId")
        levels = defaultdict(list)
        for level in [*own.iter("{*}lvlOverride", "{*}lvl"), *self._shapes.get(shape, ())]:
            levels[int(attribute(level, "ilvl") or -1)].append(level)
        counts = self._counts[shape] = {n: count for n, count in self._counts[shape].items() if n <= depth}
        if (name, depth) not in self._begun and (start := _value(levels[depth], "startOverride")):
            counts[depth] = int(start) - 1
        self._begun.add((name, depth))
        for n in range(min(depth, 8) + 1):
            counts[n] = counts[n] + (n == depth) if n in counts else int(_value(levels[n], "start") or 0)
        is_legal = any(level.find("{*}isLgl") is not None for level in levels[depth])

        def spelled(place: re.Match[str]) -> str:
            n = int(place[1]) - 1
            return spell_number(counts.get(n, 1), "decimal" if is_legal else _value(levels[n], "numFmt"))

        is_counted = _value(levels[depth], "numFmt") not in ("bullet", "none")
        return re.sub(r"%(\d)", spelled, _value(levels[depth], "lvlText")) if is_counted else ""


def _value(holders: list[Element], name: str) -> str:
    return next(filter(None, (attribute(each.find(f"{{*}}{name}"), "val") for each in holders)), "")


def spell_number(number: int, style: str) -> str:
    text, style = str(number), next((name for name in STYLES if style in STYLES[name]), style)
    if style.endswith("Letter") and 0 < number < 100:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman") and 0 < number < 100:
        text = ROMAN_UNITS[number // 10].translate(str.maketrans("ivx", "xlc")) + ROMAN_UNITS[number % 10]
    return text.upper() if style.startswith("upper") else text.zfill(2 * (style == "decimalZero"))
