"""The fields that a reader of the text must see, as lines such as "**Subject:** Prices change in May"."""

import re
from collections.abc import Mapping

from agency.render.escaping import literal
from agency.render.syntax import plain_text, trimmed
from agency.render.wording import wording

SHOWN = ("subject", "preview", "date")
LINE = re.compile(r"[*_]{0,2}([^*_:\n]{1,40})[*_]{0,2}:[*_]{0,2}(.*)\n*")


def labelled(fields: Mapping[str, str], language: str) -> list[tuple[str, str]]:
    return [(getattr(wording(language), name), fields[name]) for name in SHOWN if fields.get(name)]


def field_lines(fields: Mapping[str, str], language: str) -> list[str]:
    return [f"**{label}:** {literal(value)}" for label, value in labelled(fields, language)]


def take_fields(text: str, known: Mapping[str, str], language: str) -> tuple[dict[str, str], str]:
    """The lines for `known` fields that open `text`, and the rest of it."""
    names = {getattr(wording(language), name): name for name in SHOWN if known.get(name)}
    found: dict[str, str] = {}
    while (line := LINE.match(text)) and (name := names.pop(line[1], None)):
        paragraph = text[line.start(2) :].partition("\n\n")[0]
        is_wrapped = plain_text(" ".join(paragraph.split())) == known[name]
        found[name] = known[name] if is_wrapped else plain_text(line[2].strip())
        text = trimmed(text[line.start(2) + len(paragraph) if is_wrapped else line.end() :])
    return found, text
