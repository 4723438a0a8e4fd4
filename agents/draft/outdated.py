"""Which lines of a piece rest on source text that has changed, or repeat what it said."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal, NamedTuple

from agents.asks import Rewording, Superseded
from agents.checks.addresses import address_key, addresses, without_addresses
from agents.checks.cues import plain
from agents.checks.numerals import numbers
from agents.draft import outline, posts
from agents.draft.verdicts import key, text_key
from agents.ports import Passage
from agents.state import AgencyState, Section
from agents.text.prose import CITE, rewrite, sentences, strip_cites, with_cites
from agents.text.words import terms

UNIT = re.compile(r"[$€£¥₹元%]")
Kind = Literal["sentence", "heading", "title", "field"]


@dataclass(frozen=True)
class Line:
    kind: Kind
    section: str
    """Its section's id, or a field's name."""
    index: int
    """Of a sentence in its section."""
    raw: str
    cites: tuple[str, ...]
    own: bool

    @property
    def text(self) -> str:
        return outline.one_line(strip_cites(self.raw))


class Cause(NamedTuple):
    passage: Superseded
    rewording: Rewording


class Suspect(NamedTuple):
    line: Line
    causes: list[Cause]
    is_stale: bool
    """Otherwise it only might repeat the fact, and a model must say."""


class Figure(NamedTuple):
    """A number or an address."""

    value: object
    unit: str
    text: str


def suspects(
    state: AgencyState, superseded: Sequence[Superseded], kept: Mapping[str, Passage]
) -> list[Suspect]:
    language, found = state["brief"]["language"], []
    causes = [Cause(passage, rewording) for passage in superseded for rewording in passage["changed"]]
    steady = {id_: passage.text for id_, passage in kept.items()}
    steady |= {passage["passage"]: " ".join(passage["unchanged"]) for passage in superseded}
    for line in _lines(state):
        backing = _values(" ".join(steady.get(id_, "") for id_ in line.cites), language)
        sure = [cause for cause in causes if _rests_on(line, cause, backing, language)]
        sure = sure or [cause for cause in causes if _repeats(line, cause, backing, language)]
        if matched := sure or [cause for cause in causes if _echoes(line, cause, language)]:
            own = _features(line.text, language)
            matched.sort(key=lambda cause: -len(own & _features(cause.rewording["was"], language)))
            found.append(Suspect(line, matched, bool(sure)))
    return found


def _lines(state: AgencyState) -> Iterator[Line]:
    own = outline.own_keys(state)
    yield Line("title", "", 0, state["title"], (), text_key(state["title"]) in own)
    for name, text in state["fields"].items():
        yield Line("field", name, 0, text, (), text_key(text) in own)
    for section in state["sections"]:
        if heading := section["heading"]:
            words = posts.NUMBER.sub("", heading, 1) if section["role"] == "post" else heading
            yield Line("heading", section["id"], 0, words, (), text_key(heading) in section["own"])
        for index, unit in enumerate(sentences(section["text"])):
            yield Line(
                "sentence", section["id"], index, unit.raw, unit.cites, text_key(unit.text) in section["own"]
            )


def place_of(state: AgencyState, line: Line) -> str:
    if line.kind in ("title", "field"):
        return f"the {line.section.replace('_', ' ') or 'title'}"
    section = next(section for section in state["sections"] if section["id"] == line.section)
    return f"{'the heading of ' * (line.kind == 'heading')}{outline.label(state, section)}"


def _rests_on(line: Line, cause: Cause, backing: set[object], language: str) -> bool:
    """It cites the passage, and is not plainly about another part of it."""
    if cause.passage["passage"] not in line.cites:
        return False
    own, rest = _features(line.text, language), _features(" ".join(cause.passage["unchanged"]), language)
    touched = own & _features(cause.rewording["was"], language) - rest
    if is_old := old_figures(line.text, [cause], language):
        # With the same figure in both parts, the nearer one is meant.
        nearest = max(
            (len(own & _features(text, language)) for text in cause.passage["unchanged"]), default=0
        )
        return (
            is_old[0].value not in backing
            or len(own & _features(cause.rewording["was"], language)) >= nearest
        )
    closest = max(len(own & _features(each["was"], language)) for each in cause.passage["changed"])
    is_nearest = len(own & _features(cause.rewording["was"], language)) == closest
    return is_nearest and (len(touched) > len(own & rest) // 3 or len(own & rest) < 2)


def _repeats(line: Line, cause: Cause, backing: set[object], language: str) -> bool:
    """It states the old fact, and no passage that it cites still does."""
    own, was = _features(line.text, language), _features(cause.rewording["was"], language)
    shared = {feature for feature in own & was if isinstance(feature, str)}
    if old := [figure for figure in old_figures(line.text, [cause], language) if figure.value not in backing]:
        return any(figure.unit for figure in old) or len(shared) >= (2 if line.kind == "sentence" else 1)
    is_bare = line.kind == "sentence" and not line.cites
    return is_bare and bool(own & _lost(cause, language)) and len(own & was) >= max(2, 0.6 * len(was))


def _echoes(line: Line, cause: Cause, language: str) -> bool:
    return bool(
        _features(line.text, language) & _lost(cause, language) or old_figures(line.text, [cause], language)
    )


def drops_the_fact(suspect: Suspect, text: str, language: str) -> bool:
    """Whether a new wording lacks something that the line shared with the old text alone."""
    was, now = _features(suspect.line.text, language), _features(strip_cites(text), language)
    old = {figure.value for figure in old_figures(suspect.line.text, suspect.causes, language)}
    return bool(old - now) or any(was & _lost(cause, language) - now for cause in suspect.causes)


def _lost(cause: Cause, language: str) -> frozenset[object]:
    still = " ".join([cause.rewording["now"], *cause.passage["unchanged"]])
    return _features(cause.rewording["was"], language) - _features(still, language)


@lru_cache(1024)
def _features(text: str, language: str) -> frozenset[object]:
    words = (term for term in terms(without_addresses(text), language) if not term[0].isdigit())
    return frozenset({*words, *_values(text, language)})


def _values(text: str, language: str) -> set[object]:
    return {figure.value for figure in _figures(text, language)}


@lru_cache(1024)
def _figures(text: str, language: str) -> tuple[Figure, ...]:
    words = plain(without_addresses(text))
    found = [Figure((address_key(address),), "address", address) for address in addresses(text)]
    for number in numbers(words, language):
        unit = UNIT.search(words[max(0, number.start - 1) : number.end + 2])
        found.append(Figure(number.value or number.parts, unit[0] if unit else "", number.text))
    return tuple(found)


def _replacements(rewording: Rewording, language: str) -> Iterator[tuple[Figure, Figure | None]]:
    """Each figure that has changed, with the one in its place."""
    was, now = _figures(rewording["was"], language), _figures(rewording["now"], language)
    if [figure.unit for figure in was] == [figure.unit for figure in now]:
        yield from ((old, new) for old, new in zip(was, now, strict=True) if old.value != new.value)
        return
    for tag, i, j, k, m in SequenceMatcher(
        None, [f.value for f in was], [f.value for f in now]
    ).get_opcodes():
        for old in was[i:j] if tag != "equal" else ():
            alike = [new for new in now[k:m] if new.unit == old.unit]
            if all(new.value != old.value for new in now):
                yield old, alike[0] if len(alike) == 1 else None


def _matches(text: str, causes: Sequence[Cause], language: str) -> dict[Figure, Figure | None]:
    pairs = [pair for cause in causes for pair in _replacements(cause.rewording, language)]
    return {
        figure: new
        for old, new in reversed(pairs)
        for figure in _figures(text, language)
        if figure.value == old.value and (figure.unit == old.unit or not figure.unit or not old.unit)
    }


def old_figures(text: str, causes: Sequence[Cause], language: str) -> list[Figure]:
    return list(_matches(text, causes, language))


def with_new_figures(text: str, causes: Sequence[Cause], language: str, *, or_none: bool = False) -> str:
    """With `or_none`, an old figure that has no successor is taken out."""
    matches = _matches(text, causes, language).items()
    new = {old.text: now.text if now else "" for old, now in matches if now or or_none}
    if not new:
        return text
    old = "|".join(map(re.escape, sorted(new, key=len, reverse=True)))
    figure = re.compile(rf"({UNIT.pattern}?)(?<![A-Za-z\d/])(?<!\d[.,])({old})(?![.,]?\d)( ?{UNIT.pattern})?")
    return figure.sub(lambda m: f"{m[1]}{new[m[2]]}{m[3] or ''}" if new[m[2]] else "", text)


def current_ids(ids: Sequence[str], superseded: Sequence[Superseded]) -> list[str]:
    successors = {passage["passage"]: passage["successors"] for passage in superseded}
    return list(dict.fromkeys(new for id_ in ids for new in successors.get(id_, [id_])))


def with_changes_noted(section: Section, superseded: Sequence[Superseded]) -> Section:
    """Ahead of a rewrite it gets today's passages, and what cited the old ones loses its verdict."""
    cited = set(CITE.findall(section["text"] + section["note"]))
    own = [p for p in superseded if p["passage"] in (*cited, *section["evidence"], "")]
    if not own:
        return section
    changed = [each for passage in own for each in passage["changed"]]
    news = "".join(f"\n“{each['was']}” is now: {each['now'] or 'gone'}" for each in changed[:10])
    units = sentences(section["text"])
    recited = {i: with_cites(u.raw, current_ids(u.cites, own)) for i, u in enumerate(units) if u.cites}
    return {
        **section,
        "text": rewrite(
            section["text"], {i: raw for i, raw in recited.items() if key(sentences(raw)[0]) != key(units[i])}
        ),
        "evidence": current_ids([*section["evidence"], *sorted(cited)], own),
        "note": section["note"]
        + (news and f"\nThe sources have changed, so use what the evidence says now.{news}"),
    }
