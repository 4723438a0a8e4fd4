"""Code's part of checking: what a sentence holds that its passages lack, and a guess at the rest."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Literal

from agents.checks.addresses import foreign_address, without_addresses
from agents.checks.copying import copied_share as copied_share
from agents.checks.copying import is_denied
from agents.checks.cues import cue, plain
from agents.checks.names import names
from agents.checks.numerals import numbers
from agents.checks.queries import Query, Stance, is_label, queries, stances
from agents.checks.record import Likeness, Record, Records, record_of
from agents.checks.verdict import Ruling
from agents.ports import Passage
from agents.text.language import describe, detect_language
from agents.text.prose import Sentence, leans_back, sentences, strip_cites

_FRAMED = re.compile(r"\A(?:[^\"“*]{0,20}\*[^*]{1,80}\*[^\"“*]{0,12}: )?[\"“](.+)[\"”]\.?\Z")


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
    records = records_of(evidence)
    return [claim.examine(records) for claim in claims_in(markdown, brief, language)]


def examine_unsourced(markdown: str, *, brief: str = "", language: str = "en") -> list[Finding]:
    """With no passages, allow anything but a statistic, study, quotation or address that the brief lacks."""
    return [claim.examine_unsourced() for claim in claims_in(markdown, brief, language)]


def records_of(evidence: Mapping[str, Passage]) -> dict[str, Record]:
    return {id_: record_of(passage) for id_, passage in evidence.items()}


def complaint(open_queries: Iterable[Query]) -> str:
    listed = list(dict.fromkeys(str(query) for query in open_queries if query.kind != "identifier"))
    return f"{' and '.join(listed)} {'are' if listed[1:] else 'is'} in none of the passages" if listed else ""


def claims_in(markdown: str, brief: str, language: str) -> Iterator["Claim"]:
    # A model may not write in the language asked for.
    language, units = detect_language(strip_cites(markdown), describe(language).code), sentences(markdown)
    given = record_of(Passage(brief.replace("\n", "\n\n"), "brief", "", language=language))
    heading, before = "", None
    for unit, stance in zip(units, stances(units, language), strict=True):
        heading = unit.text if unit.is_subheading else heading
        yield Claim(unit, stance, language, given, heading, before)
        before = before if unit.kind == "row" and before else unit


@lru_cache(512)
def made_up_figures(markdown: str, language: str) -> frozenset[float]:
    """Those of a text's imagined examples and of its code, which later sentences may come back to."""
    units = sentences(markdown)
    return frozenset(
        number.value
        for unit, stance in zip(units, stances(units, language), strict=True)
        if stance == "imagined" or unit.kind == "code"
        for number in numbers(plain(unit.text), language)
    )


class Claim(Likeness):
    """A sentence in its place. What stands `before` a row is its table's header."""

    def __init__(
        self,
        unit: Sentence,
        stance: Stance,
        language: str,
        brief: Record,
        heading: str,
        before: Sentence | None,
    ) -> None:
        super().__init__(without_addresses(plain(unit.text)), language)
        self.unit, self.stance, self.brief, self.heading, self.before = unit, stance, brief, heading, before
        self.queries = list(queries(unit, stance, language))
        self.advises = stance == "advice" or bool(cue("recommends", language).search(self.text))

    def examine(self, records: Records, vouches: Callable[[Passage], bool] = lambda _: True) -> Finding:
        """`vouches` says whose addresses count as the user's, besides the brief's."""
        unit, ranked = self.unit, self.ranked(records)
        cited = tuple(id_ for id_ in unit.cites if id_ in records)
        if address := self._foreign([record.passage for record in records.values()], vouches):
            reason = f"the address {address} is not one that was given, and no link may be added"
            return Finding(unit, "unsupported", cited, reason, "unsupported", is_final=True)
        # Any large source has a 5 somewhere, so a passage must be on the same matter.
        related = [i for i in ranked if len(self.terms & records[i].stems) >= min(3, len(self.terms) / 2)]
        # A sound citation needs no second opinion, but outdated advice must meet what supersedes it.
        rivals = tuple(id_ for id_ in related if self.advises and self.share(records[id_]) >= 0.5)
        copy = self._copy([*cited, *ranked[:3]], records)
        if self.brief.place_of(plain(unit.text)):
            return Finding(unit, "supported", copy.cites if copy else (), "", "supported", is_final=True)
        if copy:
            return replace(copy, nearby=rivals[:3])
        may_cite = not is_label(unit) and not unit.text.endswith(tuple("?？:："))
        cites = self.backers(cited, records) if may_cite else cited
        holders, absent = self._holders(cites, related, records)
        cites = (*cites, *holders[:2]) if cited else (*cites, *holders)[: int(may_cite)]
        is_bare = not cites and (unit.is_subheading or not is_label(unit))
        nearest = (*rivals, *(i for i in ranked[:is_bare] if self.share(records[i]) > 0.3))
        near = ranked if any(cited or query.plea != "example" for query in absent) else nearest
        nearby = (*holders, *[id_ for id_ in near if id_ not in cites][:2])
        found = Finding(unit, "doubt", cites, "", "supported", queries=tuple(absent), nearby=nearby)
        backing = cites if cited else (*cites, *holders, *ranked[:2])
        return self._guessed(found, [*(records[id_] for id_ in backing), self.brief])

    def allow_examples(self, figures: Collection[float]) -> None:
        """Let the judge pass these as examples, unless the sentence lays them at a source's door."""
        for index, query in enumerate(() if self.unit.cites else self.queries):
            if query.figure and query.figure.kind == "plain" and query.figure.value in figures:
                self.queries[index] = replace(query, plea="example")

    def examine_unsourced(self) -> Finding:
        if (found := self.examine({})).is_final and found.reason:
            return found
        reason = complaint(query for query in found.queries if query.is_evidence and query.plea != "example")
        if not (reason or found.is_final) and cue("finding", self.language).search(self.text):
            reason = "it reports a study"
        ruling: Ruling = "unsupported" if reason else "no_claim"
        return Finding(self.unit, ruling, (), reason and f"{reason}, and it has no sources", ruling, True)

    def _foreign(self, passages: Sequence[Passage], vouches: Callable[[Passage], bool]) -> str | None:
        text = f"```{self.unit.text.strip('`~')}```" if self.unit.kind == "code" else self.unit.text
        if not foreign_address(text, given := self.brief.passage.text):
            return None
        held = {passage: f"\n{passage.text} {passage.source} {passage.url}" for passage in passages}
        return foreign_address(
            text, given + "".join(held[p] for p in held if vouches(p)), "".join(held.values())
        )

    def _copy(self, ids: Sequence[str], records: Records) -> Finding | None:
        """The finding on a passage's own sentence, which may say something else in its new place."""
        forms = [text := plain(self.unit.text), *_FRAMED.findall(text)]
        places = ((id_, span) for id_ in ids for form in forms if (span := records[id_].place_of(form)))
        id_, span = next(places, ("", None))
        if not span or self.unit.kind in ("heading", "code"):
            return None
        record, passage, passages = records[id_], records[id_].passage, [r.passage for r in records.values()]
        doubt = partial(Finding, self.unit, "doubt", (id_,))
        following = (p for p in passages if (p.source, p.position) == (passage.source, passage.position + 1))
        if is_denied(passage, record.sentences, span[-1], next(following, None)):
            return doubt("its source goes on to deny it", "unsupported")
        others = {p.heading.casefold() for p in passages} - {passage.heading.casefold(), ""}
        if passage.heading and self.heading.casefold() in others:
            return doubt("its passage stands under another heading", "supported")
        before = plain(self.before.text) if self.before else ""
        follows_on = (earlier := record.place_of(before)) and earlier.stop == span.start
        if not follows_on and leans_back(record.sentences[span.start], record.language):
            meant = Record(replace(passage, text="".join(record.sentences[span.start - 1 : span.start])))
            is_other = span.start and {n.is_in(meant) for n in names(f"and {before}", self.language)} == {
                False
            }
            return doubt(
                "in its source it follows another sentence", "unsupported" if is_other else "supported"
            )
        return Finding(self.unit, "supported", (id_,), "", "supported")

    def _holders(
        self, cites: Sequence[str], near: list[str], records: Records
    ) -> tuple[list[str], list[Query]]:
        """The other passages that hold one of its figures or quotations, and the queries left open."""
        holders: list[str] = []
        absent, foreign = [], [id_ for id_, record in records.items() if record.language != self.language]
        # Names are spelled differently in another language.
        for query in (q for q in self.queries if not (q.name and set(foreign) & set(cites or records))):
            backing = [*(records[id_] for id_ in (*cites, *holders)), self.brief]
            if not query.is_in([*backing, *records.values()]):
                absent.append(query)
            elif query.kind not in ("name", "identifier") and not query.is_in(backing):
                # A ratio in another passage is most often that of two other things.
                others = [] if cites and query.figure and query.figure.kind == "multiple" else near + foreign
                if holder := next((id_ for id_ in others if query.is_in([*backing, records[id_]])), ""):
                    holders.append(holder)
                elif query.kind != "quotation":
                    absent.append(query)
        return holders, absent

    def _guessed(self, found: Finding, backing: Sequence[Record]) -> Finding:
        """What shared words say of a sentence that is no copy."""
        is_claim = self.stance == "factual" or bool(self.unit.cites)
        if reason := complaint(query for query in found.queries if query.plea != "example"):
            return replace(found, verdict="unsupported", reason=reason, fallback="unsupported")
        if not is_label(self.unit) and (reason := self.distortion(backing)):
            return replace(found, reason=reason, fallback="unsupported")
        if found.queries and self.unit.kind != "code":
            reason = f"{found.queries[0]} is in none of the passages"
            return replace(found, reason=reason, fallback="unsupported" if is_claim else "no_claim")
        if not is_claim and not found.cites:
            return replace(found, verdict="no_claim", fallback="no_claim")
        if self.share(*backing) > 0.5:
            return replace(found, reason="it rewords its source, so code cannot confirm it")
        reason = "much of it is not in its passage" if found.cites else "no passage says this"
        return replace(found, reason=reason, fallback="unsupported")
