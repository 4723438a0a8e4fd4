"""Turns the numbers and links in text that a user edited back into marks such as [E12]."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from agency.render.citing.citations import NUMBER, Citation, Citations, cited_ids
from agency.render.citing.gathering import as_marks
from agents.text.likeness import likeness, share_in
from agency.render.escaping import defuse
from agency.render.piece import Part, Piece
from agency.render.syntax import code_block_lines, replace_outside_code
from agents.text.prose import Sentence, rewrite, sentences, strip_cites, with_cites

SAME_SENTENCE = 0.5
CONTAINED = 0.7
LIKELIEST_PASSAGES = 2


@dataclass(frozen=True)
class _Old:
    sentence: Sentence
    shown: str
    marked: frozenset[Citation]
    """The citations whose marks it showed. In a run, only the last sentence shows any."""


class Marks:
    """A number stands for many passages, and a sentence may show none, so the old sentences decide."""

    def __init__(self, piece: Piece, citations: Citations) -> None:
        self._piece, self._citations = piece, citations
        self._by_markdown = {citation.markdown: citation for citation in citations.all() if citation.markdown}
        self._old = {
            part.id: [
                _Old(
                    sentence,
                    defuse(citations.to_markdown(placed), part.typed),
                    frozenset(citations.group(cited_ids(placed))),
                )
                for sentence, placed in citations.placed_sentences(part)
            ]
            for part in piece.parts
        }
        self._all = [old for olds in self._old.values() for old in olds]

    def restore(self, text: str, part: Part | None) -> str:
        """`text` with marks. `part` is what it was before the edit, if it is not new."""
        marked = self._first_guess(text)
        in_code, units = code_block_lines(marked), sentences(marked)
        own = list(self._old[part.id]) if part else []
        part_ids = cited_ids(part.text) if part else []
        changes = {}
        for index, new in enumerate(units):
            if marked.count("\n", 0, new.start) not in in_code:
                later = [id_ for unit in units[index + 1 :] if unit.block == new.block for id_ in unit.cites]
                shown = self._citations.to_markdown(new.raw)
                changes[index] = self._unchanged(shown, own) or self._changed(new, own, part_ids, later)
        return rewrite(marked, changes)

    def _first_guess(self, text: str) -> str:
        for link, words in self._citations.linked.items():
            text = text.replace(link, words)
        link = "|".join(re.escape(shown) for shown, cited in self._by_markdown.items() if not cited.number)
        if link:
            links = re.compile(rf"\((?:{link})(?:, (?:{link}))*\)")
            text = replace_outside_code(links, lambda run: self._marks(re.findall(link, run[0])), text)
        return replace_outside_code(NUMBER, lambda number: self._marks([number[0]]), text)

    def _marks(self, shown: Iterable[str]) -> str:
        known = self._by_markdown
        return "".join(as_marks(known[each].ids[:1]) if each in known else each for each in shown)

    def _unchanged(self, shown: str, own: list[_Old]) -> str:
        if same := next((old for old in (*own, *self._all) if old.shown == shown), None):
            # A sentence said twice may cite another passage the second time.
            if same in own:
                own.remove(same)
            return same.sentence.raw
        # Without the mark between them, two sentences can read as one: "in the U.S. Sales rose".
        for old in own:
            rest = shown.removeprefix(old.shown)
            if old.shown and rest[:1].isspace() and (raw := self._unchanged(rest.lstrip(), own)):
                return old.sentence.raw + rest.removesuffix(rest.lstrip()) + raw
        return ""

    def _changed(self, new: Sentence, own: list[_Old], part_ids: list[str], later: list[str]) -> str:
        origins = _origins(new.text, own, self._all)
        inherited = [id_ for old in origins for id_ in old.sentence.cites]
        raw = self._citations.replace(new.raw, lambda ids: self._likeliest(new, ids, inherited, part_ids))
        # A mark that the user took away, or put another in place of, is not brought back.
        removed = {citation for old in origins for citation in old.marked} - set(self._citations.group(later))
        unseen = [
            id_
            for id_ in inherited
            if not any(new.cites or citation in removed for citation in self._citations.group([id_]))
        ]
        if not unseen:
            return raw
        marked = with_cites(raw, [*cited_ids(raw), *unseen])
        keeps_its_punctuation = strip_cites(marked) == strip_cites(raw)
        return marked if keeps_its_punctuation or new.kind == "row" else f"{raw} {as_marks(unseen)}"

    def _likeliest(self, new: Sentence, ids: list[str], inherited: list[str], part_ids: list[str]) -> str:
        def nearest(citation: Citation) -> list[str]:
            if self._piece.numbering == "place":
                return self._citations.group(part_ids).get(citation) or citation.ids
            ranked = sorted(citation.ids, key=lambda id_: -share_in(new.text, self._piece.passages[id_].text))
            return [id_ for id_ in citation.ids if id_ in ranked[:LIKELIEST_PASSAGES]]

        of_sentence = self._citations.group(inherited)
        return "".join(
            as_marks(of_sentence.get(each) or nearest(each)) for each in self._citations.group(ids)
        )


def _origins(new: str, own: list[_Old], everywhere: list[_Old]) -> list[_Old]:
    """The sentence that it is an edit of, and those that it was joined from or split off."""
    nearest = max((*own, *everywhere), key=lambda old: likeness(old.sentence.text, new), default=None)
    found = [
        old
        for old in own
        if max(share_in(old.sentence.text, new), share_in(new, old.sentence.text)) >= CONTAINED
        and (not nearest or old == nearest or share_in(old.sentence.text, nearest.sentence.text) < CONTAINED)
    ]
    if nearest and nearest not in found and likeness(nearest.sentence.text, new) >= SAME_SENTENCE:
        found.append(nearest)
    return found
