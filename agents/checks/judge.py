"""Putting claims before the fast model, in as few calls as its quota allows."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import ConfigDict, Field

from agents import prompts
from agents.checks.claims import PlacedClaim
from agents.checks.evidence import Evidence, look_further
from agents.checks.excerpts import LABEL_TOKENS, Line, excerpts, needed
from agents.checks.proofs import proved
from agents.checks.record import PassageRecord
from agents.checks.whole_tables import without_rows
from agents.piece.types import Fault
from agents.ports import Model, Passage, Reply, Request, TooLarge
from agents.prompts.batches import batches
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.state import FREE_ROOM
from agents.text.words import estimate_tokens, one_line, plain_words

MOST_TOKENS, MOST_TEXT = 16_000, 1_600
"""In one request and in its sentences, whatever the plan allows: a small model skims more."""
FIXED_TOKENS = 2_500
"""The task, the schema, the reply and the model's reasoning."""
THRIFTY_TOKENS = 2_600
"""Of passages in each request, when the free plan needs several."""
GIVEN_TOKENS = 500
PASSAGE_ID = re.compile(r"\bE\d+\b")
REASONS: dict[Fault, str] = {
    "private": "it rests on something that is not for publication",
    "removed": "it brings back a fact that you removed",
}
"""The judge's own words would repeat the secret."""


class Objection(Shape):
    number: int
    fault: Literal["not_stated", "contradicted", "private", "removed", "not_for_readers"] = "not_stated"
    reason: str


class Offer(Shape):
    number: int
    query: str
    proof: str


class Backing(Shape):
    number: int
    passage: str


class Conflict(Shape):
    older: str
    newer: str


class Judgement(Shape):
    unsupported: list[Objection]
    own: list[int] = Field(default_factory=list)
    cites: list[Backing] = Field(default_factory=list)
    proofs: list[Offer] = Field(default_factory=list)
    contradictions: list[Conflict] = Field(default_factory=list)


class TableJudgement(Judgement):
    model_config = ConfigDict(title="Judgement")
    whole: list[Backing] = Field(default_factory=list)


@dataclass(frozen=True)
class Judge:
    model: Model
    evidence: Evidence
    removed: Sequence[str]
    is_strict: bool

    def rule(self, claims: Sequence[PlacedClaim]) -> None:
        """Fill in what it says of each claim. One that may have failed by oversight is heard again."""
        room = min(self.model.room("fast"), MOST_TOKENS)
        unsure = self._hear(claims, room, is_second=False)
        _share_proofs(claims)
        if again := [c for c in claims if c in unsure or (c.unanswered and not c.fault)]:
            self._hear(again, room, is_second=True)
            _share_proofs(claims)

    def _hear(self, claims: Sequence[PlacedClaim], room: int, *, is_second: bool) -> set[PlacedClaim]:
        """Returns those that it ruled on without seeing all that might back them."""
        tokens = (room - FIXED_TOKENS - min(GIVEN_TOKENS, estimate_tokens(self.evidence.given))) * 0.92
        groups = list(_groups(claims, tokens))
        most = THRIFTY_TOKENS if room <= FREE_ROOM and (groups[1:] or is_second) else tokens
        shown = [
            excerpts(
                group,
                self.evidence,
                self._spare(group, is_second),
                min(most, tokens - sum(map(_size, group))),
            )
            for group in groups
        ]
        requests = [self._request(*each, is_second) for each in zip(groups, shown, strict=True)]
        try:
            replies = self.model.ask_all(requests, _accept)
        except TooLarge:
            if len(groups) == len(claims):
                raise
            return self._hear(claims, room * 2 // 3, is_second=is_second)
        unsure: set[PlacedClaim] = set()
        for group, passages, (sent, judgement) in zip(groups, shown, replies, strict=True):
            seen = {
                id_: r for id_, r in zip(self.evidence.ids(passages), passages, strict=True) if id_ in sent
            }
            whole = {r for r in seen.values() if one_line(" ".join(r.sentences)) in passages[r].text}
            for each in judgement.contradictions:
                old, new = (_said(words, seen.values()) for words in (each.older, each.newer))
                if old and new and old != new:
                    self.evidence.conflicts.append(f"The sources disagree. {old}, but later, {new}")
            for number, claim in enumerate(group, 1):
                self._take_in(claim, number, judgement, seen)
                if claim.fault and claim.fault[0] == "not_stated" and not is_second:
                    look_further(claim, self.evidence, claim.fault[1])
                    unsure |= set() if whole.issuperset(self._spare([claim], True)) else {claim}
                elif not {*seen.values()}.issuperset(claim.backers):
                    unsure.add(claim)
        return unsure

    def _spare(self, group: Sequence[PlacedClaim], is_second: bool) -> list[PassageRecord]:
        """The passages to show besides those that the claims need."""
        doubted = [claim for claim in group if is_second or self.is_strict or claim.unanswered]
        own = (r for c in doubted for r in [*c.backers, *c.cited, *c.leads, *c.nearby[:3]])
        shared = self.evidence.records(self.evidence.shared)
        nearest = (record for claim in group if not claim.backers for record in claim.nearby[:1])
        return [
            *(result for claim in group for result in claim.results),
            *own,
            *nearest,
            *(record for record in shared if self.is_strict or record.passage.source == "notes"),
        ]

    def _request(
        self, group: Sequence[PlacedClaim], shown: dict[PassageRecord, Passage], is_second: bool
    ) -> Request:
        ids = dict(zip(shown, self.evidence.ids(shown), strict=True))
        notes = " ".join(passage.text for passage in shown.values() if passage.source == "notes")
        lines = bearing_on(" ".join(claim.text for claim in group), self.evidence.given)
        return prompts.request(
            "judge",
            # The first hearing has just used up the fast model's minute, and these are the hard cases.
            "strong" if is_second and not self.model.is_small("strong") else "fast",
            None,
            reply_tokens=150 + sum(6 + 25 * len(claim.unanswered) + 40 * is_second for claim in group),
            evidence={ids[record]: passage for record, passage in shown.items()},
            schema=schema_of(TableJudgement if any(p.result for p in shown.values()) else Judgement),
            given=[line for line in lines if line not in notes],
            removed=self.removed,
            claims=group,
            marks=["".join(f"[{ids[r]}]" for r in c.backers if c.takes_cites and r in ids) for c in group],
            strict=self.is_strict,
        )

    def _take_in(
        self, claim: PlacedClaim, number: int, judgement: TableJudgement, seen: dict[str, PassageRecord]
    ) -> None:
        # Someone else's sentence is held to the passages that have its words.
        claim.fault, claim.is_own = None, number in judgement.own and not (self.is_strict and claim.backers)
        for each in (each for each in judgement.unsupported if each.number == number):
            claim.fault = each.fault, REASONS.get(each.fault, f"the judge objects: {one_line(each.reason)}")
        named = " ".join(each.passage for each in judgement.cites if each.number == number)
        claim.named = [seen[id_] for id_ in PASSAGE_ID.findall(named) if id_ in seen]
        given = self.evidence.users_words(claim.language)
        records = [*claim.backers, *seen.values(), given]
        whole = [each.passage for each in judgement.whole if each.number == number]
        if claim.results and not claim.is_copy and (claim.is_whole or whole):
            cited = [id_ for id_ in claim.marks if id_ in seen and seen[id_].passage.result]
            claim.named += [seen[id_] for id_ in PASSAGE_ID.findall(" ".join(whole)) or cited if id_ in seen]
            records = [*without_rows(claim, [*seen.values()], given), given]
        offers = [offer for offer in judgement.proofs if offer.number == number]
        # Twice, since one sum may start from the result of another.
        for query in [query for query in claim.lacking * 2 if query.kind != "identifier"]:
            for offer in () if query in claim.proofs else offers:
                if proof := proved(claim, query, offer.query, offer.proof, records):
                    claim.proofs[query] = proof


def bearing_on(text: str, given: str) -> list[str]:
    """The lines of the user's words, in order. If they are many, those that share most with the text."""
    lines = list(dict.fromkeys(line.strip() for line in given.splitlines() if line.strip()))
    words, room, kept = set(plain_words(text)), GIVEN_TOKENS, set()
    worth = {line: len(words.intersection(plain_words(line))) / (9 + len(line)) for line in reversed(lines)}
    for line in sorted(worth, key=lambda line: -worth[line]):
        if room > 0:
            kept.add(line)
            room -= estimate_tokens(line)
    return [line[: GIVEN_TOKENS * 4] for line in lines if line in kept]


def _said(words: str, records: Iterable[PassageRecord]) -> str:
    """Where these words stand, with the document's date. Empty if they are in no passage."""
    quoted = one_line(words).rstrip(".")
    passage = next((r.passage for r in records if quoted and quoted in one_line(r.passage.text)), None)
    return f"{passage.name}{passage.date and f' ({passage.date})'} says “{quoted}”" if passage else ""


def _accept(reply: Reply) -> tuple[tuple[str, ...], TableJudgement]:
    return reply.sent, parsed(TableJudgement, reply)


def _size(claim: PlacedClaim) -> int:
    return 4 + estimate_tokens(claim.sentence["text"]) + 10 * len(claim.lacking)


def _groups(claims: Sequence[PlacedClaim], tokens: float) -> Iterator[list[PlacedClaim]]:
    """Of about equal size, and each small enough to be shown with the sentences that it needs."""

    def parts(claim: PlacedClaim) -> dict[PlacedClaim | Line, int]:
        sizes: dict[PlacedClaim | Line, int] = {claim: 8 + _size(claim)}
        return sizes | {
            (r, at): LABEL_TOKENS // 2 + estimate_tokens(r.sentences[at]) for r, at in needed(claim)
        }

    fewest = math.ceil(sum(map(_size, claims)) / MOST_TEXT)
    return batches(claims, parts, tokens, math.ceil(len(claims) / fewest))


def _share_proofs(claims: Sequence[PlacedClaim]) -> None:
    """A name, a result or an example that is cleared once is cleared wherever it comes back."""
    cleared = {
        query.text: proof for claim in claims if not claim.fault for query, proof in claim.proofs.items()
    }
    for claim in claims:
        for query in claim.unanswered:
            if (proof := cleared.get(query.text)) and (proof.working or not claim.is_whole):
                # An example's figure is no fact for a sentence that reports a passage.
                claim.proofs |= {} if proof.plea == "example" and claim.is_explained else {query: proof}
