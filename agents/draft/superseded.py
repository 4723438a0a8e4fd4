"""What a piece's sources said, statement by statement, and which statement a line's figure or word is from.

A price sheet gives one figure to many things, so "$9" belongs to the statement whose words are nearest.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from agents.asks import Rewording, Superseded
from agents.checks.addresses import ADDRESS, address_key, addresses, without_addresses
from agents.checks.cues import plain
from agents.checks.numerals import figures
from agents.ports import Passage
from agents.text.cites import CITE
from agents.text.sentences import split_sentences
from agents.text.words import terms

NO_CENTS = re.compile(r"[.,]00$")


class Cause(NamedTuple):
    passage: Superseded
    rewording: Rewording


class Figure(NamedTuple):
    """A number or an address."""

    value: object
    unit: str
    text: str
    start: int


@dataclass(frozen=True, eq=False)
class Statement:
    """A sentence of a source, or a cell of a row."""

    passage: str
    words: frozenset[str]
    """Its own, its row's name and its heading."""
    figures: Sequence[Figure]
    """Those that still hold."""
    cause: Cause | None = None
    replaced: Sequence[tuple[Figure, Figure | None]] = ()
    """Each figure that has changed, with the one in its place."""
    lost: frozenset[str] = frozenset()
    lost_names: frozenset[str] = frozenset()
    is_reworded: bool = False
    """More than its figures has changed."""
    doubted: frozenset[object] = frozenset()
    """Prices that now have another beside them. "$35, up from $29" is for a model to read."""
    renamed: tuple[str, str] | None = None
    """The one name, such as a month, that has given way to another."""

    @property
    def features(self) -> set[object]:
        return {*self.words, *(figure.value for figure in self.figures), *self.gone}

    @property
    def gone(self) -> set[object]:
        return {*self.lost, *self.doubted, *(was.value for was, _ in self.replaced)}


def statements(
    superseded: Sequence[Superseded], kept: Mapping[str, Passage], language: str
) -> list[Statement]:
    """Of the `kept` passages, and of those that have changed, both as they were and as they are."""
    found: list[Statement] = []
    changed = {passage["passage"]: passage for passage in superseded}
    for id_ in dict.fromkeys([*changed, *kept]):
        heading, passage = kept[id_].heading if id_ in kept else "", changed.get(id_)
        holding = passage["unchanged"] if passage else split_sentences(kept[id_].text)
        if passage:
            holding = [*holding, *(each["now"] for each in passage["changed"] if each["now"])]
            for rewording in passage["changed"]:
                found += _changed(Cause(passage, rewording), heading, language)
        found += [
            Statement(id_, words_of(f"{heading} {cells[0]} {cell}", language), figures_in(cell, language))
            for cells in map(_cells, holding)
            for cell in cells
        ]
    return found


def _cells(sentence: str) -> list[str]:
    return sentence.removesuffix(".").split("; ")


def _changed(cause: Cause, heading: str, language: str) -> Iterator[Statement]:
    was, now = _cells(cause.rewording["was"]), _cells(cause.rewording["now"])
    added = [cell for cell in now if cell not in was]
    for cell in [cell for cell in was if cell not in now] or was:
        label = cell.partition(": ")[0]
        new = next((each for each in added if each.startswith(f"{label}: ")), "; ".join(added))
        own, its = words_of(cell, language), words_of(new if cell not in now else cell, language)
        names = " ".join(word for word in cell.split()[1:] if word[:1].isupper())
        replaced = list(_replacements(cell, new, language)) if cell not in now else []
        kept = [figure for figure in figures_in(cell, language) if figure not in dict(replaced)]
        known = {*(figure.value for figure in kept), *(other.value for _, other in replaced if other)}
        units = {figure.unit for figure in figures_in(new, language) if figure.value not in known}
        yield Statement(
            cause.passage["passage"],
            words_of(f"{heading} {was[0]} {cell}", language),
            kept,
            cause,
            replaced,
            own - its,
            words_of(names, language) - its,
            is_reworded=own != its or not replaced,
            doubted=frozenset(figure.value for figure in kept if figure.unit and figure.unit in units),
            renamed=_renamed(cell, new),
        )


def _renamed(old: str, new: str) -> tuple[str, str] | None:
    was, now = (set(re.findall(r"\b[^\W\d]+\b", without_addresses(text))) for text in (old, new))
    match [*(was - now)], [*(now - was)]:
        case [one], [other] if one[0].isupper() and other[0].isupper():
            return one, other
    return None


def _replacements(old: str, new: str, language: str) -> Iterator[tuple[Figure, Figure | None]]:
    was, now = figures_in(old, language), figures_in(new, language)
    if [figure.unit for figure in was] == [figure.unit for figure in now]:
        yield from ((one, other) for one, other in zip(was, now, strict=True) if one.value != other.value)
        return
    matcher = SequenceMatcher(None, [f.value for f in was], [f.value for f in now])
    for tag, i, j, k, m in matcher.get_opcodes():
        for one in was[i:j] if tag != "equal" else ():
            alike = [other for other in now[k:m] if other.unit == one.unit]
            if all(other.value != one.value for other in now):
                yield one, alike[0] if len(alike) == 1 else None


def words_in(text: str, language: str) -> list[str]:
    return [term for term in terms(without_addresses(CITE.sub("", text)), language) if not term[0].isdigit()]


def words_of(text: str, language: str) -> frozenset[str]:
    return frozenset(words_in(text, language))


def figures_in(text: str, language: str) -> list[Figure]:
    # Character for character, so that each figure keeps its place in the text.
    flat = "".join(c if c.isascii() else p if len(p := plain(c)) == 1 else " " for c in text)
    for marks in (ADDRESS, CITE):
        flat = marks.sub(lambda mark: " " * len(mark[0]), flat)
    found = [Figure(address_key(url), "address", url, text.find(url)) for url in addresses(text)]
    for number in figures(flat, language):
        unit = "%" if number.kind == "percent" else number.currency
        found.append(
            Figure(number.value or number.parts, unit, text[number.start : number.end], number.start)
        )
    return found


def in_the_style_of(old: Figure, new: Figure) -> str:
    """A sheet's $35.00 is $35 in a sentence that said $29."""
    return new.text if re.search(r"[.,]\d\d$", old.text) else NO_CENTS.sub("", new.text)


def current_ids(ids: Sequence[str], superseded: Sequence[Superseded]) -> list[str]:
    successors = {passage["passage"]: passage["successors"] for passage in superseded}
    return list(dict.fromkeys(new for id_ in ids for new in successors.get(id_, [id_])))
