"""Code's part of checking: what a sentence holds that its passages lack, and a guess at the rest."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal

from agents.checks.addresses import foreign_address, without_addresses
from agents.checks.copying import copied_share as copied_share
from agents.checks.copying import is_denied
from agents.checks.cues import cue, plain
from agents.checks.names import names
from agents.checks.numerals import Number
from agents.checks.proofs import proved, sums_for
from agents.checks.queries import Query, is_label, queries, stances
from agents.checks.record import Likeness, Record, record_of
from agents.checks.verdict import Ruling
from agents.ports import Passage
from agents.text.language import describe, detect_language
from agents.text.prose import Sentence, leans_back, sentences, strip_cites

_MOST_OPERANDS = 6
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
    figures: tuple[Number, ...] = ()
    """The sound or supposed ones in it and just before it, on which its arithmetic may build."""
    working: tuple[str, ...] = ()
    common: tuple[str, ...] = ()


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


def settled(found: Finding, offers: Mapping[Query, list[str]], records: Mapping[str, Record]) -> Finding:
    """Without the queries that an offer clears, or a sum of the figures beside them."""
    proofs, sound = {}, list(found.figures)
    for at, query in enumerate(found.queries):
        own, unproved = query.figure, [later.figure for later in found.queries[at:]]
        beside = [figure for figure in sound if figure not in unproved][-_MOST_OPERANDS:]
        tried = chain(offers.get(query, ()), sums_for(own, beside) if own else ())
        if proof := next(filter(None, (proved(query, offer, records, beside) for offer in tried)), None):
            proofs[query] = proof
            sound += [own] if own else []
    # What an example supposes needs no source, once the example adds up.
    used = {value for proof in proofs.values() for value in proof.operands}
    left = (q for q in found.queries if not (q.plea == "example" and q.figure and q.figure.value in used))
    cites = (id_ for query, proof in proofs.items() for id_ in proof.passages if query.kind != "name")
    return replace(
        found,
        cites=tuple(dict.fromkeys([*found.cites, *cites])),
        queries=tuple(query for query in left if query not in proofs),
        figures=tuple(sound),
        working=(*found.working, *(proof.working for proof in proofs.values() if proof.working)),
        common=tuple(query.text for query, proof in proofs.items() if proof.is_common),
    )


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
            return copy
        may_cite = not is_label(sentence) and not sentence.text.endswith(tuple("?？:："))
        cites = likeness.backers(cited, records) if may_cite else cited
        holders, absent = self._holders(index, cites, ranked, records)
        cites = (*cites, *holders[:2]) if cited else (*cites, *holders)[: int(may_cite)]
        nearby = tuple(id_ for id_ in dict.fromkeys(holders + ranked[:2]) if id_ not in cites)
        found = Finding(sentence, "doubt", cites, "", "supported", queries=tuple(absent), nearby=nearby)
        if any(query.figure for query in absent):
            block = [i for i in range(max(0, index - 2), index + 1) if self.units[i].block == sentence.block]
            own, sources = (q for i in block for q in self.queries[i]), [*records.values(), self.brief]
            sound = (q.figure for q in own if q.figure and (q.plea == "example" or q.is_in(sources)))
            found = settled(replace(found, figures=tuple(sound)), {}, {})
        return self._guessed(
            index, found, [*map(records.__getitem__, cites + (() if cited else nearby)), self.brief]
        )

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
        self, index: int, cites: Sequence[str], ranked: list[str], records: Mapping[str, Record]
    ) -> tuple[list[str], list[Query]]:
        """The other passages that hold one of its figures or quotations, and the queries left open."""
        holders: list[str] = []
        terms, absent = self.likenesses[index].terms, []
        foreign = [id_ for id_, record in records.items() if record.language != self.language]
        # Any large source has a 5 somewhere, so the passage must be on the same matter.
        related = [id_ for id_ in ranked if len(terms & records[id_].stems) >= min(3, len(terms) / 2)]
        for query in self.queries[index]:
            # Names are spelled differently in another language.
            if query.name and set(foreign) & set(cites or records):
                continue
            backing = [*(records[id_] for id_ in (*cites, *holders)), self.brief]
            if not query.is_in([*backing, *records.values()]):
                absent.append(query)
            elif query.kind not in ("name", "identifier") and not query.is_in(backing):
                # A ratio in another passage is most often that of two other things.
                others = (
                    [] if cites and query.figure and query.figure.kind == "multiple" else related + foreign
                )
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
