"""Code's part of checking: what a sentence holds that its passages lack, and a guess at the rest."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agents.checks.addresses import foreign_address, without_addresses
from agents.checks.copying import copied_share as copied_share
from agents.checks.copying import is_denied
from agents.checks.cues import cue, plain
from agents.checks.names import names
from agents.checks.queries import Query, is_label, queries, stances
from agents.checks.record import Likeness, Record, record_of
from agents.checks.verdict import Ruling
from agents.ports import Passage
from agents.text.language import describe, detect_language
from agents.text.prose import Sentence, leans_back, sentences, strip_cites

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
    is_final: bool = False
    """No judge can change it: it is the user's own sentence, or has an address that is not theirs."""
    queries: tuple[Query, ...] = ()
    """What it holds and its passages lack."""
    nearby: tuple[str, ...] = ()
    """Passages that bear on it, besides those to cite."""


def examine(
    markdown: str, evidence: Mapping[str, Passage], *, brief: str = "", language: str = "en"
) -> list[Finding]:
    """Hold each of `prose.sentences(markdown)` against the passages and the brief."""
    examiner, records = Examiner(markdown, brief, language), records_of(evidence)
    return [examiner.examine(index, records) for index in range(len(examiner.units))]


def examine_unsourced(markdown: str, *, brief: str = "", language: str = "en") -> list[Finding]:
    """With no passages, allow anything but a statistic, study, quotation or address that the brief lacks."""
    findings = []
    for found in examine(markdown, {}, brief=brief, language=language):
        reason = complaint(query for query in found.queries if query.is_evidence and query.plea != "example")
        reason = reason or "it reports a study" * bool(cue("finding", language).search(found.sentence.text))
        reason = found.reason if found.is_final else reason and f"{reason}, and this section has no sources"
        ruling: Ruling = "unsupported" if reason else "no_claim"
        findings.append(Finding(found.sentence, ruling, (), reason, ruling, is_final=True))
    return findings


def records_of(evidence: Mapping[str, Passage]) -> dict[str, Record]:
    return {id_: record_of(passage) for id_, passage in evidence.items()}


def complaint(open_queries: Iterable[Query]) -> str:
    listed = list(dict.fromkeys(str(query) for query in open_queries if query.kind != "identifier"))
    return f"{' and '.join(listed)} {'are' if listed[1:] else 'is'} in none of the passages" if listed else ""


class Examiner:
    """Reads one text. `vouches` says whose addresses count as the user's, besides the brief's."""

    def __init__(
        self, markdown: str, brief: str, language: str, vouches: Callable[[Passage], bool] = lambda _: True
    ) -> None:
        # A model may not write in the language asked for.
        self.language = language = detect_language(strip_cites(markdown), describe(language).code)
        self.units, self.vouches = sentences(markdown), vouches
        self.is_cited = any(unit.cites for unit in self.units)
        self.stances = list(stances(self.units, language))
        self.likenesses = [Likeness(without_addresses(plain(unit.text)), language) for unit in self.units]
        self.queries = [list(queries(*each, language)) for each in zip(self.units, self.stances, strict=True)]
        self.brief = record_of(Passage(brief.replace("\n", "\n\n"), "brief", "", language=language))
        self.headings: list[str] = []
        for unit in self.units:
            self.headings.append(unit.text if unit.is_subheading else "".join(self.headings[-1:]))

    def examine(self, index: int, records: Mapping[str, Record]) -> Finding:
        sentence, likeness = self.units[index], self.likenesses[index]
        cited, ranked = tuple(id_ for id_ in sentence.cites if id_ in records), likeness.ranked(records)
        if address := self._foreign(sentence, [record.passage for record in records.values()]):
            reason = f"the address {address} is not one that was given, and no link may be added"
            return Finding(sentence, "unsupported", cited, reason, "unsupported", is_final=True)
        copy = self._copy(index, [*cited, *ranked[:3]], records)
        if self.brief.place_of(plain(sentence.text)):
            return Finding(sentence, "supported", copy.cites if copy else (), "", "supported", is_final=True)
        if copy:
            return replace(copy, nearby=tuple(ranked[:3]) if self.advises(index) else ())
        may_cite = not is_label(sentence) and not sentence.text.endswith(tuple("?？:："))
        cites = likeness.backers(cited, records) if may_cite else cited
        # Any large source has a 5 somewhere, so a passage must be on the same matter.
        related = [
            i for i in ranked if len(likeness.terms & records[i].stems) >= min(3, len(likeness.terms) / 2)
        ]
        holders, absent = self._holders(index, cites, related, records)
        cites = (*cites, *holders[:2]) if cited else (*cites, *holders)[: int(may_cite)]
        # A sound citation needs no second opinion, but outdated advice must meet what supersedes it.
        is_bare = not cites and self.stances[index] == "factual"
        rivals = [i for i in related if self.advises(index) and likeness.share(records[i]) >= 0.5]
        rivals += related[:is_bare]
        near = [i for i in (ranked if absent or not self.is_cited else rivals) if i not in cites][:2]
        found = Finding(sentence, "doubt", cites, "", "supported", False, tuple(absent), (*holders, *near))
        return self._guessed(index, found, [*(records[id_] for id_ in cites or ranked[:2]), self.brief])

    def advises(self, index: int) -> bool:
        recommends = cue("recommends", self.language).search(self.units[index].text)
        return self.stances[index] == "advice" or bool(recommends)

    def _foreign(self, sentence: Sentence, passages: Sequence[Passage]) -> str | None:
        text = f"```{sentence.text.strip('`~')}```" if sentence.kind == "code" else sentence.text
        if not foreign_address(text, self.brief.passage.text):
            return None
        held = {passage: f"{passage.text} {passage.source} {passage.url}" for passage in passages}
        given = [self.brief.passage.text, *map(held.__getitem__, filter(self.vouches, held))]
        return foreign_address(text, "\n".join(given), "\n".join(held.values()))

    def _copy(self, index: int, ids: Sequence[str], records: Mapping[str, Record]) -> Finding | None:
        """The finding on a passage's own sentence, which may say something else in its new place."""
        sentence, text = self.units[index], plain(self.units[index].text)
        forms = [text, *(framed.groups() if (framed := _FRAMED.fullmatch(text)) else ())]
        places = ((id_, span) for id_ in ids for form in forms if (span := records[id_].place_of(form)))
        id_, span = next(places, ("", None))
        if not span or sentence.kind in ("heading", "code"):
            return None
        record, passage, passages = records[id_], records[id_].passage, [r.passage for r in records.values()]
        following = (p for p in passages if (p.source, p.position) == (passage.source, passage.position + 1))
        if is_denied(passage, record.sentences, span[-1], next(following, None)):
            return Finding(sentence, "doubt", (id_,), "its source goes on to deny it", "unsupported")
        others = {p.heading.casefold() for p in passages} - {passage.heading.casefold(), ""}
        if passage.heading and self.headings[index].casefold() in others:
            return Finding(sentence, "doubt", (id_,), "its passage stands under another heading", "supported")
        if leans_back(record.sentences[span[0]], record.language):
            before = plain(self.units[index - 1].text) if index else ""
            if not (earlier := record.place_of(before)) or earlier.stop != span.start:
                meant = Record(
                    Passage(" ".join(record.sentences[span[0] - 1 : span[0]]), "", passage.heading)
                )
                is_meant = {name.is_in(meant) for name in names(f"and {before}", self.language)}
                guess: Ruling = "unsupported" if span[0] and is_meant == {False} else "supported"
                return Finding(sentence, "doubt", (id_,), "in its source it follows another sentence", guess)
        return Finding(sentence, "supported", (id_,), "", "supported")

    def _holders(
        self, index: int, cites: Sequence[str], related: list[str], records: Mapping[str, Record]
    ) -> tuple[list[str], list[Query]]:
        """The other passages that hold one of its figures or quotations, and the queries left open."""
        holders: list[str] = []
        absent, foreign = [], [id_ for id_, record in records.items() if record.language != self.language]
        for query in self.queries[index]:
            # Names are spelled differently in another language.
            if query.name and set(foreign) & set(cites or records):
                continue
            backing = [*(records[id_] for id_ in (*cites, *holders)), self.brief]
            if not query.is_in([*backing, *records.values()]):
                absent.append(query)
            elif query.kind not in ("name", "identifier") and not query.is_in(backing):
                # A ratio in another passage is most often that of two other things.
                is_ratio = cites and query.figure and query.figure.kind == "multiple"
                others = [] if is_ratio else related + foreign
                if holder := next((id_ for id_ in others if query.is_in([*backing, records[id_]])), ""):
                    holders.append(holder)
                elif query.kind != "quotation":
                    absent.append(query)
        return holders, absent

    def _guessed(self, index: int, found: Finding, backing: Sequence[Record]) -> Finding:
        """What shared words say of a sentence that is no copy."""
        likeness, is_prose = self.likenesses[index], found.sentence.kind not in ("heading", "code")
        is_claim = self.stances[index] == "factual" or bool(found.sentence.cites)
        if reason := complaint(query for query in found.queries if query.plea != "example"):
            return replace(found, verdict="unsupported", reason=reason, fallback="unsupported")
        if is_prose and (reason := likeness.distortion(backing)):
            return replace(found, reason=reason, fallback="unsupported")
        if found.queries and found.sentence.kind != "code":
            reason = f"{found.queries[0]} is in none of the passages"
            return replace(found, reason=reason, fallback="unsupported" if is_claim else "no_claim")
        if not is_claim and not found.cites:
            return replace(found, verdict="no_claim", fallback="no_claim")
        if likeness.share(*backing) > 0.5:
            return replace(found, reason="it rewords its source, so code cannot confirm it")
        reason = "much of it is not in its passage" if found.cites else "no passage says this"
        return replace(found, reason=reason, fallback="unsupported")
