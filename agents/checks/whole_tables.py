"""A claim about a whole table rests on results from every row, never on the rows that were read."""

from collections.abc import Sequence

from agents.checks.claims import Claim
from agents.checks.record import Record

MOST_RESULTS = 12


def nearest_results(claim: Claim, results: Sequence[Record], marks: Sequence[Record]) -> list[Record]:
    figures = [query for query in claim.queries if query.figure]

    def nearness(result: Record) -> tuple[int, bool, int]:
        held = sum(
            query.figure.digits
            for query in figures
            if query.figure and not query.figure.is_year and query.is_in([result])
        )
        return held, result in marks, len(claim.terms & result.stems)

    return sorted(dict.fromkeys(results), key=nearness, reverse=True)[:MOST_RESULTS]


def without_rows(claim: Claim, seen: Sequence[Record], given: Record) -> list[Record]:
    """Strikes the rows from its backing, and queries each figure that only they gave. Returns the rest."""

    def is_row(record: Record) -> bool:
        return not record.passage.result and any(data.holds(record.passage) for data in claim.datasets)

    others = [
        record for record in dict.fromkeys([*claim.backers, *claim.results, *seen]) if not is_row(record)
    ]
    results = [record for record in others if record.passage.result and record in seen]
    claim.is_own, claim.is_whole = False, True
    claim.named = [record for record in claim.named if not is_row(record)]
    claim.backers = [record for record in claim.backers if not is_row(record)]
    claim.proofs = {
        q: proof
        for q, proof in claim.proofs.items()
        if not q.figure or (proof.working and not any(map(is_row, proof.records)))
    }
    for query in (query for query in claim.queries if query.figure):
        holder = next((r for r in [*claim.named, *claim.backers, *results, given] if query.is_in([r])), None)
        claim.lacking = [each for each in claim.lacking if each != query] + [query] * (not holder)
        claim.backers += [holder] if holder and holder not in (*claim.backers, given) else []
    claim.backers = claim.backers or results[:1]
    return others
