"""Which lines of a piece rest on source text that has changed, or repeat what it said."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from agents.asks import Superseded
from agents.draft import outline, posts
from agents.draft.superseded import (
    Cause,
    Figure,
    Statement,
    current_ids,
    figures_in,
    in_the_style_of,
    statements,
    words_in,
    words_of,
)
from agents.draft.verdicts import key, text_key
from agents.ports import Passage
from agents.state import AgencyState, Section
from agents.text.cites import cited_ids
from agents.text.prose import CITE, rewrite, sentences, strip_cites, with_cites
from agents.text.sentences import split_sentences

Kind = Literal["sentence", "heading", "title", "field"]
CLOSE = 0.3
"""The weight of a word that is first or second from a figure."""
SAME_UNIT = 0.5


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
    before: str = ""
    """Its heading and the sentence ahead of it, which may name what it is about."""

    @property
    def text(self) -> str:
        return outline.one_line(strip_cites(self.raw))


class Old(NamedTuple):
    """A line's figure that its source no longer gives."""

    figure: Figure
    new: Figure | None
    cause: Cause
    is_sure: bool
    """Nothing else that the piece draws on could be meant."""


class Suspect(NamedTuple):
    line: Line
    causes: list[Cause]
    is_stale: bool
    """Otherwise it only might repeat the fact, and a model must say."""
    old: list[Old]
    renamed: Sequence[tuple[str, str]] = ()

    def with_new_figures(self, *, or_none: bool = False) -> str:
        """With `or_none`, an old figure that has no successor is taken out."""
        text = self.line.raw
        for figure, new, _, _ in sorted(self.old, key=lambda each: -each.figure.start):
            before, after = text[: figure.start], text[figure.start + len(figure.text) :]
            if new:
                text = f"{before}{in_the_style_of(figure, new)}{after}"
            elif or_none:
                text = before.removesuffix(figure.unit) + after.lstrip().removeprefix(figure.unit)
        for was, now in self.renamed:
            text = re.sub(rf"(?<![\w/]){was}(?![\w/])", now, text)
        return text


class Outdated:
    """A piece beside the changes in its sources. `kept` holds at least the passages that it cites."""

    def __init__(
        self, state: AgencyState, superseded: Sequence[Superseded], kept: Mapping[str, Passage]
    ) -> None:
        self._state, self._language = state, state["brief"]["language"]
        used = [id_ for section in state["sections"] for id_ in cited_ids(section["text"])]
        used += [passage["passage"] for passage in superseded]
        is_changed = any(passage["changed"] for passage in superseded)
        cited = {id_: kept[id_] for id_ in used if id_ in kept}
        self._all = statements(superseded, cited, self._language) if is_changed else []

    def suspects(self) -> list[Suspect]:
        found = {line: self._suspect(line) for line in (_lines(self._state) if self._all else ())}
        # A title may repeat a figure, such as a year's cost, that only a sentence has the passage for.
        worked_out = {
            (figure.value, figure.unit): suspect.causes
            for line, suspect in found.items()
            if suspect and suspect.is_stale and line.cites
            for figure in figures_in(line.raw, self._language)
            if figure.unit not in ("", "address") and not any(figure.value in s.features for s in self._all)
        }
        for line in [
            line for line, suspect in found.items() if not (line.cites or (suspect and suspect.is_stale))
        ]:
            for figure in figures_in(line.raw, self._language):
                if causes := worked_out.get((figure.value, figure.unit)):
                    found[line] = Suspect(line, causes, is_stale=True, old=[])
        return list(filter(None, found.values()))

    def old_figures(self, line: Line) -> list[Old]:
        return list(filter(None, (self._old(line, f) for f in figures_in(line.raw, self._language))))

    def brought_up_to_date(self, text: str) -> str:
        """For what is not checked, such as the brief. A sentence that code cannot mend is left out."""
        for sentence in split_sentences(text):
            suspect = self._suspect(Line("field", "", 0, sentence, (), own=False))
            if suspect and suspect.is_stale:
                mended = suspect.with_new_figures(or_none=True)
                text = text.replace(sentence, "" if mended == sentence else mended)
        return text

    def still_holds(self, figure: Figure) -> bool:
        return any(_may_be(figure, each) for statement in self._all for each in statement.figures)

    def drops_the_fact(self, suspect: Suspect, text: str) -> bool:
        """Whether a new wording lacks something that the line shared with the old text alone."""
        dropped = self._features(suspect.line.raw) - self._features(text)
        return any(dropped & s.gone for s in self._all if s.cause in suspect.causes)

    def _suspect(self, line: Line) -> Suspect | None:
        own, old = self._features(line.raw), self.old_figures(line)
        changed = sorted((s for s in self._all if s.cause), key=lambda s: -len(own & s.features))
        sure = [s for s in changed if self._rests_on(line, own, s) or self._repeats(line, own, s)]
        echoed = [] if old or sure else [s for s in changed if own & s.gone]
        causes: list[Cause] = []
        for cause in [*(each.cause for each in old), *(s.cause for s in sure or echoed)]:
            causes += [cause] if cause and cause not in causes else []
        renamed = [s.renamed for s in sure if s.renamed]
        return Suspect(line, causes, bool(old or sure), old, renamed) if causes else None

    def _old(self, line: Line, figure: Figure) -> Old | None:
        """The passages that the line cites have the first say on where its figure is from."""
        holding = [(s, each) for s in self._all for each in s.figures if _may_be(figure, each)]
        changed = [(s, was, now) for s in self._all for was, now in s.replaced if _may_be(figure, was)]
        if is_cited := any(
            s.passage in line.cites for s in [s for s, _ in holding] + [s for s, _, _ in changed]
        ):
            holding = [each for each in holding if each[0].passage in line.cites]
            changed = [each for each in changed if each[0].passage in line.cites]
        if not changed:
            return None
        weights = self._weights(line, figure)
        statement, was, now = max(changed, key=lambda each: _fit(weights, figure, *each[:2]))
        lead = _fit(weights, figure, statement, was) - max(
            (_fit(weights, figure, *each) for each in holding), default=-1
        )
        if lead < 0 or not (is_cited or figure.unit or _nearness(weights, statement) >= CLOSE):
            return None
        assert statement.cause
        return Old(figure, now, statement.cause, lead > 0 and (is_cited or figure.unit == was.unit != ""))

    def _rests_on(self, line: Line, own: set[object], statement: Statement) -> bool:
        """It cites the passage, and is not plainly about another part of it."""
        if statement.passage not in line.cites:
            return False
        cited = [s for s in self._all if s.passage in line.cites]
        if not statement.is_reworded:
            return self._is_worked_out(line, statement, cited)
        shared, rest = len(own & statement.features), [s.features for s in cited if not s.cause]
        if all(shared >= len(own & s.features) for s in cited):
            return True
        # A sentence may join two facts, and then only its words tell.
        its = own & statement.gone - {f for other in rest if len(own & other) >= shared for f in other}
        return len(its) > len(own & set().union(*rest) - statement.features) // 3

    def _is_worked_out(self, line: Line, statement: Statement, cited: Sequence[Statement]) -> bool:
        """It has a figure that no passage gives, such as a year's cost, beside the changed figure's words."""
        known = set[object]().union(*(s.features for s in cited))
        units = {was.unit for was, _ in statement.replaced}
        # Where the source names a currency, a changed figure with none is no price.
        other_units = {figure.unit for s in cited for figure in s.figures} - units - {"%"} | {"address"}
        for figure in figures_in(line.raw, self._language):
            if figure.value not in known and figure.unit not in other_units:
                weights = self._weights(line, figure)
                is_nearest = all(_nearness(weights, statement) >= _nearness(weights, s) for s in cited)
                if is_nearest and (figure.unit or figure.text[:1].isdigit()):
                    return True
        return False

    def _repeats(self, line: Line, own: set[object], statement: Statement) -> bool:
        """With no citation, it has most of the old words, or a name such as a month that has gone."""
        if line.cites or not own & statement.lost or (shared := len(own & statement.words)) < 2:
            return False
        rivals = (s.words for s in self._all if not s.cause and len(own & s.words) >= shared)
        return bool(own & statement.lost_names.difference(*rivals)) or shared >= 0.6 * len(statement.words)

    def _features(self, text: str) -> set[object]:
        return {*words_of(text, self._language), *(f.value for f in figures_in(text, self._language))}

    def _weights(self, line: Line, figure: Figure) -> dict[str, float]:
        """A line's words count for less the further they are from the figure."""
        before, after = line.raw[: figure.start], line.raw[figure.start + len(figure.text) :]
        weights = dict.fromkeys(words_in(line.before, self._language), 0.05)
        for words in (words_in(before, self._language)[::-1], words_in(after, self._language)):
            for distance, word in enumerate(words, 2):
                weights[word] = max(weights.get(word, 0), 1 / distance)
        return weights


def _may_be(one: Figure, other: Figure) -> bool:
    return one.value == other.value and (one.unit == other.unit or not one.unit or not other.unit)


def _nearness(weights: Mapping[str, float], statement: Statement) -> float:
    return sum(weight for word, weight in weights.items() if word in statement.words)


def _fit(weights: Mapping[str, float], figure: Figure, statement: Statement, its: Figure) -> float:
    """A sheet may leave out the currency, but a sentence seldom does."""
    agreement = 0 if not its.unit else SAME_UNIT if figure.unit else -SAME_UNIT
    return _nearness(weights, statement) + agreement


def _lines(state: AgencyState) -> Iterator[Line]:
    own = outline.own_keys(state)
    yield Line("title", "", 0, state["title"], (), text_key(state["title"]) in own)
    for name, text in state["fields"].items():
        yield Line("field", name, 0, text, (), text_key(text) in own)
    for section in state["sections"]:
        if heading := section["heading"]:
            words = posts.NUMBER.sub("", heading, 1) if section["role"] == "post" else heading
            yield Line("heading", section["id"], 0, words, (), text_key(heading) in section["own"])
        before = heading
        for index, unit in enumerate(sentences(section["text"])):
            is_own = text_key(unit.text) in section["own"]
            yield Line("sentence", section["id"], index, unit.raw, unit.cites, is_own, before)
            before = f"{heading} {unit.text}"


def place_of(state: AgencyState, line: Line) -> str:
    if line.kind in ("title", "field"):
        return f"the {line.section.replace('_', ' ') or 'title'}"
    section = next(section for section in state["sections"] if section["id"] == line.section)
    return f"{'the heading of ' * (line.kind == 'heading')}{outline.label(state, section)}"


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
