"""Putting sentences before the fast model, in as few calls as its quota allows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from pydantic import Field

from agents import prompts
from agents.checks.claims import Claim, Finding
from agents.checks.proofs import Proof, proved
from agents.checks.queries import Query
from agents.checks.record import Records
from agents.ports import Model, TooLarge
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.text.prose import with_cites
from agents.text.words import estimate_tokens, plain_words

MOST_TOKENS = 8_000
"""In one request, whatever the plan allows: a small model skims a longer one."""
FIXED_TOKENS = 1_300
"""The task, the schema, and the model's reasoning."""
GIVEN_TOKENS = 500
USUAL_ROOM = 4_500


class Objection(Shape):
    number: int
    reason: str


class Offer(Shape):
    number: int
    query: str
    proof: str


class Citation(Shape):
    number: int
    passage: str


class Judgement(Shape):
    unsupported: list[Objection]
    cites: list[Citation] = Field(default_factory=list)
    proofs: list[Offer] = Field(default_factory=list)


@dataclass(eq=False)
class Case:
    """A sentence on its way through the checks."""

    claim: Claim
    finding: Finding
    records: Records
    passages: dict[str, set[int]] = field(default_factory=dict)
    """The sentences that the judge must see, by passage."""
    shown: Records = field(default_factory=dict)
    objection: str = ""
    named: list[str] = field(default_factory=list)
    """The passages in which the judge found it."""
    offers: list[Offer] = field(default_factory=list)

    @property
    def reply_tokens(self) -> int:
        return 10 + 30 * len(self.finding.queries)

    @property
    def line(self) -> str:
        """As it was written."""
        unit = self.claim.unit
        line = with_cites(" ".join(unit.text.split()), filter(self.records.get, unit.cites))
        return unit.raw if unit.kind == "code" else "# " * unit.is_subheading + line

    def proofs(self) -> dict[Query, Proof]:
        """The queries that the judge's offers clear. Its own passages are tried first."""
        records = {id_: self.shown[id_] for id_ in (*self.passages, *self.shown) if id_ in self.shown}
        records["given"], proofs = self.claim.brief, {}
        sound = {q.figure.value for q in self.claim.queries if q.figure and q not in self.finding.queries}
        for query, offer in product(self.finding.queries, self.offers):
            own, named = _pieces(query.text), _pieces(offer.query)
            is_meant = named and (named <= own or own <= named)
            if is_meant and (proof := proved(query, offer.proof, records, sound)):
                proofs[query] = proof
                sound |= {query.figure.value} if query.figure else set()
        return proofs


def _pieces(query: str) -> set[str]:
    """A judge may call the query 22 "22nd", and 20 "20x"."""
    return set(re.findall(r"\d+|[^\W\d]+", " ".join(plain_words(query))))


def hear(cases: Sequence[Case], model: Model, given: str, *, marks: bool) -> None:
    """Fill in what the judge says of each case. It names passages only if the text takes `marks`."""
    waiting, room = list(cases), float(USUAL_ROOM)
    if len(_window(cases, room)) < len(cases):
        # Only now is it worth a call to learn the plan.
        spoken_for = FIXED_TOKENS + min(GIVEN_TOKENS, estimate_tokens(given))
        room = min(model.room("fast"), MOST_TOKENS) - spoken_for
    while waiting:
        window = _window(waiting, room)
        try:
            unheard = _ask(window, model, given, marks)
        except TooLarge:
            if len(window) == 1:
                raise
            unheard = window
        room /= 2 if unheard else 1
        waiting[: len(window)] = unheard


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


def _window(waiting: Sequence[Case], room: float) -> list[Case]:
    shown: set[tuple[str, int]] = set()
    for count, case in enumerate(waiting):
        new = {(id_, i) for id_, own in case.passages.items() for i in own} - shown
        room -= sum(5 + estimate_tokens("".join(case.records[id_].sentences[i : i + 1])) for id_, i in new)
        if (room := room - estimate_tokens(case.line) - 1.4 * case.reply_tokens) < 0 and count:
            return list(waiting[:count])
        shown |= new
    return list(waiting)


def _ask(window: list[Case], model: Model, given: str, marks: bool) -> list[Case]:
    """Returns the cases still to be heard. A ruling made without a sentence's passages is no ruling."""
    records = {id_: case.records[id_] for case in window for id_ in case.passages}
    wanted = {id_: {i for case in window for i in case.passages.get(id_, ())} for id_ in records}
    lines = bearing_on(" ".join(case.line for case in window), given)
    notes = " ".join(record.passage.text for record in records.values() if record.passage.source == "notes")
    request = prompts.request(
        "judge",
        "fast",
        None,
        reply_tokens=120 + sum(case.reply_tokens for case in window),
        evidence={id_: record.abridged(wanted[id_]) for id_, record in records.items()},
        schema=schema_of(Judgement),
        given=[line for line in lines if line not in notes],
        cases=window,
        marks=marks,
    )
    sent, judgement = model.ask(request, lambda reply: (reply.sent, parsed(Judgement, reply)))
    seen = {id_: records[id_] for id_ in sent}
    objections = {each.number: " ".join(each.reason.split()) for each in judgement.unsupported}
    unheard = [case for case in window if window[1:] and not seen.keys() >= set(case.passages)]
    for number, case in enumerate(window, 1):
        if case not in unheard:
            case.shown, case.offers = seen, [offer for offer in judgement.proofs if offer.number == number]
            case.objection = f"the judge objects: {objections[number]}" if number in objections else ""
            named = (re.findall(r"E\d+", each.passage) for each in judgement.cites if each.number == number)
            case.named = [id_ for ids in named for id_ in ids if id_ in seen]
            if not seen.keys() >= set(case.finding.cites):
                case.objection = "it cites more passages than the judge can be shown at once"
    return unheard
