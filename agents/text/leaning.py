"""Sentences that depend on their neighbours, and cutting without leaving them dangling."""

import re
import tomllib
from collections.abc import Collection
from functools import cache, lru_cache
from importlib.resources import files

from agents.text.cites import strip_cites
from agents.text.language import describe
from agents.text.layout import BULLET, Sentence, rewrite, sentences
from agents.text.words import count_words, plain_words, stop_words

_EMPHASIS = "*_ "
_FINISHED = re.compile(r"(?:[.!。！।۔։።][\"'”’“»」)*_]*|[\u0e01-\u0e4e])\Z")
_CODE_SIGNS = re.compile(r"[{}|=<>\\]|;\s*$|```", re.M)
_ANNOUNCES = re.compile(r"[?？][*_]*\Z|\A\*\*[^*]{1,40}\*\*[.:]?\Z")
_ATTRIBUTION = re.compile(r"[*_]*[—–―] ?[^.!?]{2,80}\.?[*_]*")
_COUNT_WORDS = dict(enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 2))
_ORDINAL = re.compile(r"\A(?:First|Second|Third|Fourth|Fifth)(?:ly)?, ")
_FEWEST_WORDS = 5
_MOST_LED = 100

_Changes = dict[int, str | None]


def leans_back(sentence: str, language: str) -> bool:
    """Whether a sentence opens by pointing at the one before, as "This…" and "That's why…" do."""
    opening = _without_connective(strip_cites(sentence).lstrip(_EMPHASIS), language)
    if opening[:2] == "IT":
        return False
    return bool(
        _pattern(language, "leans").match(opening) and not _pattern(language, "unless").match(opening)
    )


def opens_with_connective(sentence: str, language: str) -> bool:
    return bool(_pattern(language, "connectives").match(sentence.lstrip(_EMPHASIS)))


@lru_cache(2048)
def stands_alone(text: str, language: str) -> bool:
    """Whether a sentence or passage is whole prose that makes sense out of context."""
    text = " ".join(strip_cites(text).split())
    opening = text.lstrip("\"'“‘„«¿¡*_`「")
    return (
        count_words(text) >= _FEWEST_WORDS
        and opening[:1].isalnum()
        and not re.match(r"[^\W\d_]+\s", opening[:30] if opening.split()[0].islower() else "")
        and _is_prose(text, language)
        and not leans_back(opening, language)
        and not _pattern(language, "connectives").match(opening)
        and not _pattern(language, "document").search(opening)
    )


def cut(markdown: str, indexes: Collection[int], language: str) -> str:
    """Remove sentences by their index, and mend or remove whatever depended on them."""
    units = sentences(markdown)
    changes: _Changes = {i: None for i in indexes if 0 <= i < len(units)}
    _drop_nested_items(markdown, units, changes)
    _drop_count(units, changes)
    _mend_followers(units, changes, language)
    _drop_ordinals(units, changes)
    _drop_stranded(units, changes)
    _drop_lead_ins(markdown, units, changes)
    _drop_empty_headings(markdown, units, changes)
    return rewrite(markdown, changes)


@cache
def _patterns() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("leaning.toml").read_text(encoding="utf-8"))


@cache
def _pattern(language: str, name: str) -> re.Pattern[str]:
    source = _patterns().get(describe(language).code, {}).get(name, "(?!)")
    return re.compile(source.replace("\n", ""), re.I)


def _without_connective(sentence: str, language: str) -> str:
    connective = _pattern(language, "connectives").match(sentence)
    if not connective or connective.end() == len(sentence):
        return sentence
    return _capitalised(sentence[connective.end() :])


def _capitalised(rest: str) -> str:
    keeps_its_case = re.match(r"[a-z]+[A-Z\d_(]", rest)
    return rest if keeps_its_case else rest[:1].upper() + rest[1:]


def _is_prose(text: str, language: str) -> bool:
    """Menus and code end without a full stop, or have none of a language's small words."""
    if not _FINISHED.search(text) or len(_CODE_SIGNS.findall(text)) > 1 + len(text) // 200:
        return False
    if text.count("(") != text.count(")"):
        return False
    words = plain_words(text)
    if describe(language).code != "en" or len(words) < 12:
        return not text.istitle()
    return sum(word in stop_words(language) for word in words) >= len(words) / 8


def _is_gone(changes: _Changes, index: int) -> bool:
    return changes.get(index, "") is None


def _items(markdown: str, units: list[Sentence]) -> list[tuple[int, list[int]]]:
    """Each list item's indentation, and the indexes of its sentences."""
    items: list[tuple[int, list[int]]] = []
    for i, unit in enumerate(units):
        if unit.kind == "item":
            lead = markdown[markdown.rfind("\n", 0, unit.start) + 1 : unit.start]
            if not items or BULLET.fullmatch(lead):
                items.append((len(lead) - len(lead.lstrip()), []))
            items[-1][1].append(i)
    return items


def _drop_nested_items(markdown: str, units: list[Sentence], changes: _Changes) -> None:
    """They would otherwise move under the item before their own."""
    gone_at: tuple[int, int] | None = None
    for indent, own in _items(markdown, units):
        block = units[own[0]].block
        if gone_at and gone_at[0] == block and indent > gone_at[1]:
            changes.update(dict.fromkeys(own))
        else:
            gone_at = (block, indent) if all(_is_gone(changes, i) for i in own) else None


def _mend_followers(units: list[Sentence], changes: _Changes, language: str) -> None:
    for i, unit in enumerate(units):
        if i in changes or not _is_gone(changes, i - 1) or unit.kind not in ("prose", "item"):
            continue
        if leans_back(unit.text, language) or _ATTRIBUTION.fullmatch(unit.text):
            changes[i] = None
        else:
            changes[i] = _without_connective(unit.raw, language)


def _ordered(units: list[Sentence], changes: _Changes) -> list[int]:
    """The sentences that open with "First," and so on, if one of them has gone."""
    ordered = [i for i, unit in enumerate(units) if _ORDINAL.match(unit.raw)]
    return ordered if any(_is_gone(changes, i) for i in ordered) else []


def _drop_count(units: list[Sentence], changes: _Changes) -> None:
    ordered = _ordered(units, changes)
    lead_in = units[ordered[0] - 1] if ordered and ordered[0] else None
    if lead_in and not lead_in.cites and _counts(lead_in, len(ordered)):
        changes[ordered[0] - 1] = None


def _drop_ordinals(units: list[Sentence], changes: _Changes) -> None:
    for i in _ordered(units, changes):
        if not _is_gone(changes, i):
            changes[i] = _capitalised(_ORDINAL.sub("", units[i].raw))


def _drop_stranded(units: list[Sentence], changes: _Changes) -> None:
    """A question or a bold label goes when all that followed it in its paragraph or item has gone."""
    rest_is_gone: bool | None = None
    for i in reversed(range(len(units))):
        unit, was_gone = units[i], _is_gone(changes, i)
        if rest_is_gone and unit.kind in ("prose", "item") and _ANNOUNCES.search(unit.text):
            changes[i] = None
        # Only a space or a line break parts two sentences of one paragraph or item.
        follows_on = i and units[i - 1].block == unit.block and unit.start - units[i - 1].end < 2
        rest_is_gone = was_gone and rest_is_gone is not False if follows_on else None


def _drop_lead_ins(markdown: str, units: list[Sentence], changes: _Changes) -> None:
    """One goes with all that it led to, or when the count that it gives is no longer right."""
    items = {own[0]: (indent, own) for indent, own in _items(markdown, units)}
    for i, unit in enumerate(units[:-1]):
        if unit.kind in ("prose", "item") and unit.text.rstrip(_EMPHASIS).endswith((":", "：")):
            near = range(i + 1, min(len(units), i + _MOST_LED))
            led = [j for j in near if units[j].block == units[i + 1].block and units[j].kind != "heading"]
            listed = [items[j] for j in led if j in items]
            top = [own for indent, own in listed if indent == listed[0][0]]
            is_shorter = any(all(_is_gone(changes, j) for j in own) for own in top)
            if led and (all(_is_gone(changes, j) for j in led) or (is_shorter and _counts(unit, len(top)))):
                changes[i] = None


def _counts(lead_in: Sentence, number: int) -> bool:
    return not {str(number), _COUNT_WORDS.get(number)}.isdisjoint(re.findall(r"\w+", lead_in.text.lower()))


def _drop_empty_headings(markdown: str, units: list[Sentence], changes: _Changes) -> None:
    levels = [_level(markdown, unit) for unit in units]
    for i in reversed(range(len(units))):
        if levels[i] > 1:
            end = next((j for j in range(i + 1, len(units)) if 0 < levels[j] <= levels[i]), len(units))
            # A table's header is not content: it goes with its rows.
            under = [j for j in range(i + 1, end) if levels[j] or units[j].kind != "heading"]
            if under and all(_is_gone(changes, j) for j in under):
                changes[i] = None


def _level(markdown: str, unit: Sentence) -> int:
    if unit.kind != "heading":
        return 0
    return markdown.count("#", markdown.rfind("\n", 0, unit.start) + 1, unit.start)
