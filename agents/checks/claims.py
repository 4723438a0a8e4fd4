"""Code's part of checking: what a sentence holds that its passages lack, and a guess at the rest."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agents.checks.addresses import foreign_address, without_addresses
from agents.checks.copying import copied_at, is_denied
from agents.checks.copying import copied_share as copied_share
from agents.checks.cues import cue, plain
from agents.checks.figures import Figure, sums_for, worked_out
from agents.checks.names import names
from agents.checks.overlap import Likeness
from agents.checks.queries import Query, queries
from agents.checks.record import Record, record_of
from agents.checks.stance import Stance, stances
from agents.checks.verdict import Ruling
from agents.checks.wording import atoms
from agents.ports import Passage
from agents.text.language import describe, detect_language
from agents.text.prose import Sentence, leans_back, sentences, strip_cites

_ENOUGH_COVERED = 0.5
_CLEARLY_BETTER = 0.3
_FRAMED = re.compile(r"(?:[^\"“*]{0,20}\*[^*]{1,80}\*[^\"“*]{0,12}: )?[\"“](.+)[\"”]\.?")


@dataclass(frozen=True)
class Finding:
    sentence: Sentence
    verdict: Literal["supported", "doubt", "unsupported", "no_claim"]
    """By code alone: a safe copy is supported, and a sentence with an open query unsupported."""
    cites: tuple[str, ...]
    """What it should cite. Empty for no_claim, and for a sentence that only the brief backs."""
    reason: str
    """For unsupported and doubt, the exact complaint."""
    fallback: Ruling
    """The best guess when nobody will judge a doubt. Otherwise it equals the verdict."""
    queries: tuple[Query, ...] = ()
    """What it holds and its passages lack."""
    nearby: tuple[str, ...] = ()
    """Passages that bear on it, besides those to cite."""
    working: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()
    """Its own and those just before it, on which its arithmetic may build."""
    stance: Stance = "factual"
    is_final: bool = False
    """No judge can change it: it is the user's own sentence, or has an address that is not theirs."""


def examine(
    markdown: str, evidence: Mapping[str, Passage], *, brief: str = "", language: str = "en"
) -> list[Finding]:
    """Hold each of `prose.sentences(markdown)` against the passages and the brief."""
    examiner = Examiner(markdown, brief, language)
    return [examiner.examine(index, evidence) for index in range(len(examiner.units))]


def examine_unsourced(markdown: str, *, brief: str = "", language: str = "en") -> list[Finding]:
    """With no passages, allow anything but a statistic, study, quotation or address that the brief lacks."""
    findings = []
    for found in examine(markdown, {}, brief=brief, language=language):
        invented = [q for q in found.queries if q.is_evidence and q.plea != "example"]
        reason = complaint(invented, "not in the brief, and this section has no sources")
        if found.is_final:
            reason = found.reason
        elif cue("finding", language).search(found.sentence.text):
            reason = reason or "it reports a study, and this section has no sources"
        ruling: Ruling = "unsupported" if reason else "no_claim"
        findings.append(Finding(found.sentence, ruling, (), reason, ruling, is_final=True))
    return findings


def complaint(open_queries: Sequence[Query], where: str = "in none of the passages") -> str:
    *rest, last = [str(query) for query in open_queries if query.kind != "identifier"] or [""]
    return last and (f"{', '.join(rest)} and {last} are {where}" if rest else f"{last} is {where}")


class Examiner:
    """Reads one text in order. `vouches` says whose addresses count as the user's, besides the brief's."""

    def __init__(
        self, markdown: str, brief: str, language: str, vouches: Callable[[Passage], bool] = lambda _: True
    ) -> None:
        # A model may not write in the language asked for.
        self.language = detect_language(strip_cites(markdown), describe(language).code)
        self.units = sentences(markdown)
        self.stances = list(stances(self.units, self.language))
        self.brief = record_of(Passage(brief.replace("\n", "\n\n"), "brief", "", language=self.language))
        self.headings: list[str] = []
        """The subheading that each sentence stands under."""
        for unit in self.units:
            self.headings.append(unit.text if unit.is_subheading else "".join(self.headings[-1:]))
        self._vouches = vouches
        self._sound: dict[int, list[Figure]] = {}

    def likeness(self, index: int) -> Likeness:
        return Likeness(without_addresses(plain(self.units[index].text)), self.language)

    def examine(self, index: int, evidence: Mapping[str, Passage]) -> Finding:
        sentence, stance, likeness = self.units[index], self.stances[index], self.likeness(index)
        records = {id_: record_of(passage) for id_, passage in evidence.items()}
        cited = [id_ for id_ in sentence.cites if id_ in records]
        if address := self._foreign(sentence, evidence):
            reason = f"the address {address} is not one that was given, and no link may be added"
            return Finding(sentence, "unsupported", tuple(cited), reason, "unsupported", is_final=True)
        ranked, own = likeness.ranked(records), queries(sentence, stance, self.language)
        copy = self._copy(index, [*cited, *ranked[:3]], records)
        if copied_at(plain(sentence.text), self.brief):
            cites = copy.cites if copy else ()
            return Finding(sentence, "supported", cites, "", "supported", is_final=True)
        if copy:
            self._sound[index] = [query.figure for query in own if query.figure]
            return copy
        cites = self._backers(sentence, likeness, cited, ranked, records)
        holders, absent = self._holders(own, likeness, cites, ranked, records)
        rivals = [id_ for query in absent for id_ in ranked[:3] if query.is_in([records[id_]])]
        if cited or (not cites and _may_cite(sentence)):
            cites = (*cites, *holders[: 2 if cited else 1])
        absent, working = self._calculated(index, own, absent)
        nearby = tuple(
            id_ for id_ in dict.fromkeys(holders + rivals + ranked[: 0 if cited else 2]) if id_ not in cites
        )
        found = Finding(sentence, "doubt", cites, "", "supported", tuple(absent), nearby, tuple(working))
        found = replace(found, figures=(*self._before(index), *self._sound[index]), stance=stance)
        return self._guessed(found, likeness, [*(records[id_] for id_ in (*cites, *nearby)), self.brief])

    def _foreign(self, sentence: Sentence, evidence: Mapping[str, Passage]) -> str | None:
        text = f"```{sentence.text.strip('`~')}```" if sentence.kind == "code" else sentence.text
        if not foreign_address(text, self.brief.passage.text):
            return None
        held = {passage: f"{passage.text} {passage.source} {passage.url}" for passage in evidence.values()}
        given = [self.brief.passage.text, *(held[passage] for passage in held if self._vouches(passage))]
        return foreign_address(text, "\n".join(given), "\n".join(held.values()))

    def _copy(self, index: int, ids: Sequence[str], records: Mapping[str, Record]) -> Finding | None:
        """The finding on a passage's own sentence, which may say something else in its new place."""
        sentence = self.units[index]
        text = plain(sentence.text)
        forms = [text, *(framed.groups() if (framed := _FRAMED.fullmatch(text)) else ())]
        places = ((id_, copied_at(form, records[id_])) for id_ in ids for form in forms)
        id_, span = next(((id_, span) for id_, span in places if span), ("", None))
        if not span or sentence.kind in ("heading", "code"):
            return None
        record, passage = records[id_], records[id_].passage
        by_place = {(r.passage.source, r.passage.position): r.passage for r in records.values()}
        following = by_place.get((passage.source, passage.position + 1))
        if is_denied(passage, record.sentences, span[-1], following):
            return Finding(sentence, "doubt", (id_,), "its source goes on to deny it", "unsupported")
        heading = atoms(plain(self.headings[index]))
        others = {atoms(plain(other.passage.heading)) for other in records.values()}
        if heading and passage.heading and heading in others - {atoms(plain(passage.heading))}:
            return Finding(sentence, "doubt", (id_,), "its passage stands under another heading", "supported")
        if leans_back(record.sentences[span[0]], record.language):
            before = plain(self.units[index - 1].text) if index else ""
            theirs = " ".join(record.sentences[: span[0]])
            if not theirs or not (earlier := copied_at(before, record)) or earlier[-1] != span[0] - 1:
                meant = record_of(Passage(theirs, "", passage.heading, language=record.language))
                named = names(f"and {before}", self.language)
                is_other = theirs and named and not any(name.is_in(meant) for name in named)
                reason = "in its source it follows another sentence, and may speak of something else"
                return Finding(sentence, "doubt", (id_,), reason, "unsupported" if is_other else "supported")
        return Finding(sentence, "supported", (id_,), "", "supported")

    def _backers(
        self,
        sentence: Sentence,
        likeness: Likeness,
        cited: list[str],
        ranked: list[str],
        records: Mapping[str, Record],
    ) -> tuple[str, ...]:
        """The passages cited, unless another clearly fits better. For a bare sentence, one at most."""
        if not ranked or not _may_cite(sentence) or not likeness.echoes(best := records[ranked[0]]):
            return tuple(cited)
        gain = likeness.share([best]) - likeness.share(records[id_] for id_ in cited)
        if gain < _CLEARLY_BETTER or any(records[id_].language != self.language for id_ in cited):
            return tuple(cited)
        return (ranked[0], *(id_ for id_ in cited if len(likeness.missing([best]) & records[id_].stems) > 1))

    def _holders(
        self,
        own: Sequence[Query],
        likeness: Likeness,
        cites: Sequence[str],
        ranked: list[str],
        records: Mapping[str, Record],
    ) -> tuple[list[str], list[Query]]:
        """The other passages that hold one of its figures or quotations, and the queries left open."""
        holders: list[str] = []
        absent = []
        # Any large source has a 5 somewhere, so the passage must be on the same matter.
        related = [id_ for id_ in ranked if likeness.shared(records[id_]) >= min(3, len(likeness.terms) / 2)]
        related += [id_ for id_, record in records.items() if record.language != self.language]
        everything = [*records.values(), self.brief]
        # Names are spelled differently in another language.
        is_translated = any(records[id_].language != self.language for id_ in cites or records)
        for query in (query for query in own if query.kind != "name" or not is_translated):
            backing = [*(records[id_] for id_ in (*cites, *holders)), self.brief]
            if not query.is_in(everything):
                absent.append(query)
            elif query.kind not in ("name", "identifier") and not query.is_in(backing):
                holder = next((id_ for id_ in related if query.is_in([*backing, records[id_]])), None)
                # A ratio in another passage is most often that of two other things.
                if holder and not (cites and query.figure and query.figure.kind == "multiple"):
                    holders.append(holder)
                elif query.kind != "quotation":
                    absent.append(query)
        return holders, absent

    def _before(self, index: int) -> list[Figure]:
        near = (
            i for i in (index - 2, index - 1) if i >= 0 and self.units[i].block == self.units[index].block
        )
        return [figure for i in near for figure in self._sound.get(i, [])]

    def _calculated(
        self, index: int, own: Sequence[Query], absent: list[Query]
    ) -> tuple[list[Query], list[str]]:
        """Clear the figures that follow from those beside them, and the givens of an example that adds up."""
        sound = self._sound[index] = [q.figure for q in own if q.figure and q not in absent]
        givens = [query for query in absent if query.figure and query.plea == "example"]
        working, left = [], list(absent)
        for query in absent:
            if not query.figure:
                continue
            supposed = [q for q in givens if q.figure and q.figure.number.start < query.figure.number.start]
            beside = [*self._before(index), *sound, *(q.figure for q in supposed if q.figure)]
            if found := next(_workings(query.figure, beside, self.language), None):
                used = [q for q in supposed if q.figure and q.figure.number.value in found[1]]
                left = [other for other in left if other is not query and other not in used]
                sound += [q.figure for q in (*used, query) if q.figure]
                working.append(found[0])
        return left, working

    def _guessed(self, found: Finding, likeness: Likeness, backing: Sequence[Record]) -> Finding:
        """What shared words say of a sentence that is no copy."""
        if reason := complaint([query for query in found.queries if query.plea != "example"]):
            return replace(found, verdict="unsupported", reason=reason, fallback="unsupported")
        is_claim = found.stance == "factual" or bool(found.sentence.cites)
        if (
            distortion := likeness.distortion(backing)
            if found.sentence.kind not in ("heading", "code")
            else ""
        ):
            return replace(found, reason=distortion, fallback="unsupported")
        if found.queries and found.sentence.kind != "code":
            reason = f"{found.queries[0]} is in none of the passages"
            return replace(found, reason=reason, fallback="unsupported" if is_claim else "no_claim")
        if not is_claim and not found.cites:
            return replace(found, verdict="no_claim", fallback="no_claim")
        if likeness.share(backing) > _ENOUGH_COVERED:
            return replace(found, reason="it rewords its source, so code cannot confirm it")
        reason = "much of it is not in its passage" if found.cites else "no passage says this"
        return replace(found, reason=reason, fallback="unsupported")


def _may_cite(sentence: Sentence) -> bool:
    is_label = re.fullmatch(r"\*\*[^*]+\*\*[.:]?", sentence.text)
    return (
        sentence.kind not in ("heading", "code") and not is_label and not sentence.text.endswith(("?", "？"))
    )


def _workings(figure: Figure, beside: Sequence[Figure], language: str) -> Iterator[tuple[str, list[float]]]:
    return filter(None, (worked_out(figure, sum_, language) for sum_ in sums_for(figure, beside)))
