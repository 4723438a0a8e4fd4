"""Turns the numbers and links in text that a user edited back into marks such as [E12]."""

import re
from collections.abc import Iterable

from agency.render.citations import NUMBER, Citations, as_marks, cited_ids
from agency.render.edits.likeness import likeness
from agency.render.escaping import defuse
from agency.render.piece import Part, Piece
from agency.render.syntax import code_block_lines, replace_outside_code
from agents.text.prose import Sentence, rewrite, sentences, with_cites

SAME_SENTENCE = 0.5


class Marks:
    """A number can stand for several passages, so the old sentences decide which of them is meant."""

    def __init__(self, piece: Piece, citations: Citations) -> None:
        self._citations = citations
        self._hidden = piece.citations == "none"
        self._by_markdown = {citation.markdown: citation for citation in citations.all()}
        self._old = {
            part.id: [(self._shown(old, part.typed), old) for old in sentences(part.text)]
            for part in piece.parts
        }

    def restore(self, text: str, part: Part | None) -> str:
        """`text` with marks. `part` is what it was before the edit, if it is not new."""
        marked = self._first_guess(text)
        in_code = code_block_lines(marked)
        own = list(self._old[part.id]) if part else []
        changes = {
            index: self._sentence(sentence, own, cited_ids(part.text) if part else [])
            for index, sentence in enumerate(sentences(marked))
            if marked.count("\n", 0, sentence.start) not in in_code
        }
        return rewrite(marked, changes)

    def _first_guess(self, text: str) -> str:
        link = "|".join(re.escape(shown) for shown, cited in self._by_markdown.items() if not cited.number)
        if link:
            links = re.compile(rf"\((?:{link})(?:, (?:{link}))*\)")
            text = replace_outside_code(links, lambda run: self._marks(re.findall(link, run[0])), text)
        return replace_outside_code(NUMBER, lambda number: self._marks([number[0]]), text)

    def _marks(self, shown: Iterable[str]) -> str:
        known = self._by_markdown
        return "".join(as_marks(known[each].ids[:1]) if each in known else each for each in shown)

    def _sentence(self, new: Sentence, own: list[tuple[str, Sentence]], part_ids: list[str]) -> str:
        shown = self._citations.to_markdown(new.raw)
        candidates = [*own, *(pair for pairs in self._old.values() for pair in pairs)]
        if same := next((pair for pair in candidates if pair[0] == shown), None):
            # A sentence said twice may cite another passage the second time.
            if same in own:
                own.remove(same)
            return same[1].raw
        inherited = _cites_of_nearest(new, [old for _, old in candidates])
        if not self._hidden:
            return self._citations.replace(new.raw, lambda ids: self._likeliest(ids, inherited, part_ids))
        marked = with_cites(new.raw, inherited)
        return marked if self._citations.to_markdown(marked) == new.raw else new.raw

    def _likeliest(self, ids: list[str], inherited: tuple[str, ...], part_ids: list[str]) -> str:
        of_sentence, of_part = self._citations.group(inherited), self._citations.group(part_ids)
        return "".join(
            as_marks(of_sentence.get(citation) or of_part.get(citation) or citation.ids)
            for citation in self._citations.group(ids)
        )

    def _shown(self, sentence: Sentence, typed: tuple[str, ...]) -> str:
        return defuse(self._citations.to_markdown(sentence.raw), typed)


def _cites_of_nearest(new: Sentence, old: list[Sentence]) -> tuple[str, ...]:
    nearest = max(old, key=lambda each: likeness(each.text, new.text), default=None)
    return nearest.cites if nearest and likeness(nearest.text, new.text) >= SAME_SENTENCE else ()
