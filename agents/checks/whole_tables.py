"""A claim about a whole table rests on results from every row, never on the rows that were read."""

from collections.abc import Sequence

from agents.checks.claims import PlacedClaim
from agents.checks.record import PassageRecord

MOST_RESULTS = 12


def nearest_results(
    claim: PlacedClaim, results: Sequence[PassageRecord], marks: Sequence[PassageRecord]
) -> list[PassageRecord]:
    def nearness(result: PassageRecord) -> tuple[int, bool, int]:
        figures = (query.figure for query in claim.queries if query.figure and not query.figure.is_year)
        held = sum(figure.digits for figure in figures if result.states(figure))
        return held, result in marks, len(claim.terms & result.stems)

    return sorted(dict.fromkeys(results), key=nearness, reverse=True)[:MOST_RESULTS]


def without_rows(
    claim: PlacedClaim, seen: Sequence[PassageRecord], given: PassageRecord
) -> list[PassageRecord]:
    """Strikes the rows from its backing, and queries each figure that is then missing. Returns the rest."""

    def is_row(record: PassageRecord) -> bool:
        return not record.passage.result and any(data.holds(record.passage) for data in claim.datasets)

    claim.is_own, claim.is_whole = False, True
    claim.named = [record for record in dict.fromkeys(claim.named) if not is_row(record)]
    # Some result has nearly any small number, so only one that the judge or the Writer names will do.
    prose = [record for record in claim.backers if not (is_row(record) or record.passage.result)]
    claim.backers = [*dict.fromkeys([*claim.named, *prose])]
    claim.proofs = {
        query: proof
        for query, proof in claim.proofs.items()
        if not query.figure or (proof.working and not any(map(is_row, proof.records)))
    }
    figures = [query for query in claim.queries if query.figure]
    claim.lacking = [query for query in claim.lacking if not query.figure]
    claim.lacking += [query for query in figures if not query.is_in([*claim.backers, given])]
    if not (claim.backers or figures or claim.fault):
        claim.fault = "not_stated", "nothing that was worked out from every row shows this"
    return [record for record in dict.fromkeys([*claim.backers, *seen]) if not is_row(record)]
