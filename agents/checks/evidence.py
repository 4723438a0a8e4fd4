"""Code's part of checking: the passages behind a claim, and what it holds that none of them has."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from agents.checks.addresses import foreign_address
from agents.checks.claims import PlacedClaim, Proof
from agents.checks.code import syntax_error
from agents.checks.queries import Query
from agents.checks.record import PassageRecord, record_of, terms_of
from agents.checks.sums import evident_sum
from agents.checks.whole_tables import nearest_results
from agents.checks.wording import LINK
from agents.data.dataset import Dataset
from agents.ports import Passage
from agents.retrieval import defused
from agents.text.words import plain_words

RESULTS = 4
MOST_CITES = 3


@dataclass(frozen=True)
class Evidence:
    """All that a text may rest on."""

    search: Callable[[str, int], list[Passage]]
    read: Callable[[str], list[Passage]]
    keep: Callable[[Sequence[Passage]], list[str]]
    """Gives passages their ids."""
    passages: Callable[[Iterable[str]], dict[str, Passage]]
    given: str = ""
    """The user's words."""
    shared: Sequence[str] = ()
    """The ids of passages that bear on every sentence."""
    vouches: Callable[[Passage], bool] = lambda _: True
    """Whose addresses count as the user's own."""
    datasets: Callable[[Sequence[Passage]], list[Dataset]] = lambda _: []
    """The tables that bear on a claim, by the passages that are near it."""
    asked: list[Passage] = field(default_factory=list, init=False)
    """The results of the queries that a model wrote for this text."""
    conflicts: list[str] = field(default_factory=list, init=False)
    """Where the judge has found that a later passage contradicts an earlier one."""
    _documents: dict[str, dict[int, Passage]] = field(default_factory=dict, init=False)

    def records(self, ids: Iterable[str]) -> list[PassageRecord]:
        return [record_of(passage) for passage in self.passages(ids).values()]

    def ids(self, records: Iterable[PassageRecord]) -> list[str]:
        return self.keep([record.passage for record in records])

    def users_words(self, language: str) -> PassageRecord:
        return record_of(Passage(self.given.replace("\n", "\n\n"), "brief", "", language=language))

    def beside(self, record: PassageRecord, step: int) -> PassageRecord | None:
        """The passage before it or after it in its document."""
        source, position = record.passage.source, record.passage.position
        if source not in self._documents:
            self._documents[source] = {passage.position: passage for passage in self.read(source)}
        own, other = (self._documents[source].get(at) for at in (position, position + step))
        return record_of(other) if other and own == record.passage else None


class _Pool(NamedTuple):
    """The passages that may bear on a claim."""

    near: list[PassageRecord]
    """All of them, nearest first."""
    related: list[PassageRecord]
    """Those that are on its matter."""
    marks: list[PassageRecord]
    elsewhere: set[PassageRecord]


def examine(claim: PlacedClaim, evidence: Evidence) -> None:
    """Fill in all that code can tell about a claim."""
    given, text = evidence.users_words(claim.language), claim.sentence["text"]
    near, related, marks, _ = pool = _pool(claim, evidence, given)
    likely = (r for r in sorted(related, key=lambda r: r not in marks) if r in marks or claim.share(r) > 0.7)
    if copied := next((record for record in likely if record.end_of(text)), None):
        following = evidence.beside(copied, 1)
        runs_on = following.sentences if following and following.passage.place == copied.passage.place else []
        claim.backers, claim.sequel = [copied], copied.sentences[copied.end_of(text) :] or runs_on[:1]
    else:
        claim.backers = _backers(claim, pool, given)
    claim.cited = [record for record in near if record in marks]
    claim.is_copy = bool(copied or given.end_of(text))
    claim.nearby = [record for record in near if record not in claim.backers and claim.share(record)]
    claim.rivals = [
        r for r in claim.nearby[:RESULTS] if claim.share(r) >= 0.5 and _may_overrule(r, claim.backers)
    ][:1]
    # Names are spelled differently in another language.
    is_translated = any(record.language != claim.language for record in claim.backers or marks or near[:1])
    for query in () if claim.is_copy else claim.queries:
        is_free = claim.is_unsourced and (query.name or not query.is_weighty)
        where = near if claim.role == "heading" else _places(query, claim, pool)
        if not (is_free or (query.name and is_translated) or query.is_in([*where, given])):
            claim.lacking.append(query)
    for query in claim.lacking:
        if query.figure and (working := evident_sum(query.figure, claim.own_figures)):
            claim.proofs[query] = Proof(working=working.text)
    if address := _foreign_address(claim, evidence, [record.passage for record in near]):
        reason = f"the address {address} is not one that was given, and no link may be added"
        claim.fault = "not_stated", reason
    elif error := syntax_error(claim.sentence["text"], claim.syntax):
        claim.fault = "syntax", error


def look_further(claim: PlacedClaim, evidence: Evidence, objection: str) -> None:
    """A sentence may gather its facts from many passages, and a search for the whole of it finds few."""
    missed = claim.missing([*claim.backers, *claim.cited]) & terms_of(objection, claim.language)
    words = [word for word in plain_words(claim.text) if terms_of(word, claim.language) & missed]
    for word in list(dict.fromkeys(words))[:RESULTS]:
        found = map(record_of, evidence.search(word, RESULTS))
        claim.leads += sorted(found, key=claim.share)[-1:]


def _find_results(
    claim: PlacedClaim, evidence: Evidence, pool: list[PassageRecord], marks: list[PassageRecord]
) -> None:
    near = [record.passage for record in [*marks, *pool[:3]]]
    datasets = evidence.datasets(near)
    is_near = any(passage.result or any(data.holds(passage) for data in datasets) for passage in near)
    if is_near or (datasets and not marks and not any(claim.share(record) > 0.5 for record in pool[:1])):
        worked = defused([*evidence.asked, *(result for data in datasets for result in data.ordinary)])
        results = [*(record for record in pool if record.passage.result), *map(record_of, worked)]
        claim.datasets, claim.results = datasets, nearest_results(claim, results, marks)


def _pool(claim: PlacedClaim, evidence: Evidence, given: PassageRecord) -> _Pool:
    """All the sources are searched."""
    marks = evidence.records(claim.marks)
    pool = [*marks, *evidence.records([*claim.further, *evidence.shared])]
    if not claim.is_unsourced:
        lacking = [query.text for query in claim.queries if not query.is_in([*marks, given])][:RESULTS]
        texts = filter(str.strip, [claim.text[:600], *lacking])
        pool += [record_of(passage) for text in texts for passage in evidence.search(text, RESULTS)]
        pool += evidence.records(claim.elsewhere if lacking else ())
        # A quotation's neighbours show who else is speaking.
        is_wide = lacking or any(query.kind == "quotation" for query in claim.queries)
        pool += filter(None, (evidence.beside(r, step) for r in marks if is_wide for step in (-1, 1)))
    pool = sorted(
        dict.fromkeys(pool), key=lambda r: -2 * len(claim.terms & r.stems) - r.closest(claim.terms)[0]
    )
    _find_results(claim, evidence, pool, marks)
    holding = [r for r in claim.results[:2] if any(q.figure and q.is_in([r]) for q in claim.queries)]
    pool, least = list(dict.fromkeys([*holding, *pool])), min(3, len(claim.terms) / 2)
    sure = [*holding, *marks, *(r for r in pool if r.language != claim.language)]
    related = [r for r in pool if r in sure or len(claim.terms & r.stems) >= least]
    return _Pool(pool, related, marks, set(evidence.records(claim.elsewhere if claim.queries else ())))


def _backers(claim: PlacedClaim, pool: _Pool, given: PassageRecord) -> list[PassageRecord]:
    """Each must add something. One that the paragraph does not cite must add more."""
    chosen, marks = list[PassageRecord](), pool.marks

    def gain(record: PassageRecord) -> float:
        missing = claim.missing(chosen)
        in_one_sentence, in_all = record.closest(missing)[0], len(missing & record.stems)
        if record in marks:
            is_enough = (
                in_one_sentence >= 3 if chosen else in_one_sentence >= 2 and in_all >= len(missing) / 3
            )
        else:
            is_enough = in_one_sentence >= 3 and claim.share(record) > 0.4 and in_all >= len(missing) / 2
        return is_enough * (in_one_sentence + in_all + 1.5 * (record in marks))

    while len(chosen) < MOST_CITES and (best := max(pool.related, key=gain, default=None)) and gain(best):
        chosen.append(best)
    for query in (query for query in claim.queries if query.figure or query.kind == "quotation"):
        if not query.is_in([*chosen, given]):
            chosen += _holders(query, sorted(_places(query, claim, pool), key=lambda r: r not in marks))
    return fewest(claim, chosen)


def fewest(claim: PlacedClaim, records: Iterable[PassageRecord]) -> list[PassageRecord]:
    """Without those that add no figure, no quotation and hardly a word to the rest."""
    kept = list(dict.fromkeys(records))
    held = [q for q in claim.queries if (q.figure or q.kind == "quotation") and kept[1:] and q.is_in(kept)]
    for record in reversed(kept[:]):
        rest = [other for other in kept if other != record]
        adds_words = record.language != claim.language or len(claim.missing(rest) & record.stems) > 1
        if rest and not adds_words and all(query.is_in(rest) for query in held):
            kept = rest
    return kept


def _places(query: Query, claim: PlacedClaim, pool: _Pool) -> list[PassageRecord]:
    """Where it may stand. Any large source has a 5 somewhere, so a figure's passage must be on its matter."""
    if not (figure := query.figure):
        return pool.near
    if figure.value < 100 and figure.digits < 3 and not query.is_weighty:
        return pool.related
    others = (r for r in pool.near if r in pool.elsewhere or len(claim.terms & r.stems) > 1)
    same_money = (r for r in others if figure.currency in {own.currency for own in r.figures})
    return list(dict.fromkeys([*pool.related, *same_money]))


def _holders(query: Query, records: list[PassageRecord]) -> list[PassageRecord]:
    """A quotation may run on from one passage into the next."""
    in_order = sorted(records, key=lambda record: (record.passage.source, record.passage.position))
    pairs = map(list, pairwise(in_order if query.kind == "quotation" else ()))
    return next(filter(query.is_in, [*([record] for record in records), *pairs]), [])


def _may_overrule(record: PassageRecord, backers: list[PassageRecord]) -> bool:
    other = record.passage
    return bool(backers) and all(
        other.source != own.passage.source and not "" < other.date < own.passage.date for own in backers
    )


def _foreign_address(claim: PlacedClaim, evidence: Evidence, passages: list[Passage]) -> str | None:
    text = f"```` {claim.sentence['text']} ````" if claim.role == "code" else claim.sentence["text"]
    if claim.sentence["author"] != "model":
        # The path of a person's own picture is no link.
        text = LINK.sub(lambda found: "" if found[0][0] == "!" and "//" not in found[2] else found[0], text)
    if not foreign_address(text, evidence.given):
        return None
    held = {passage: f"\n{passage.text} {passage.public_url}" for passage in passages}
    vouched = "".join(held[passage] for passage in held if evidence.vouches(passage))
    return foreign_address(text, evidence.given + vouched, "".join(held.values()))
