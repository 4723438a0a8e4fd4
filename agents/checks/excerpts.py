"""What the judge is shown: the sentences nearest each claim, then all around them that fits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agents.checks.claims import PlacedClaim
from agents.checks.evidence import Evidence
from agents.checks.record import PassageRecord
from agents.ports import Passage
from agents.text.words import estimate_tokens, one_line

Line = tuple[PassageRecord, int]
"""A sentence of a passage. An index beyond its ends is a sentence of the passage next to it."""
EDGE = 2
"""So many of those are shown. They may say what "it" is, deny a claim, or put it off the record."""
LABEL_TOKENS = 12
MOST_WHOLE = 5
SPARE = 4
"""The distance of what is shown only if there is room."""


def needed(claim: PlacedClaim) -> set[Line]:
    """The sentences without which there can be no ruling."""
    lines: set[Line] = {(result, 0) for result in claim.results[:2]}
    nearest = [r for r in claim.nearby[: not claim.is_explained] if claim.share(r) > 0.3 or claim.lacking]
    for record in [*claim.backers, *claim.rivals, *nearest]:
        left = set(claim.terms)
        for least in (0, 2, 2) if record in claim.backers else (0,):
            if (found := record.closest(left))[0] >= least:
                lines.add((record, found[1]))
                left -= record.sentence_stems[found[1]]
        # Shared words cannot tell which row, or which sentence in another language, is meant.
        if record in claim.backers and (record.is_table or record.language != claim.language):
            lines.update((record, index) for index in range(len(record.sentences)))
    # Nor can they find every paraphrase. Before a sentence fails, the judge has read all that it cites.
    for record in [*claim.cited[:MOST_WHOLE], *claim.backers, *claim.leads] if claim.fault else ():
        lines.update((record, index) for index in range(len(record.sentences)))
    return lines


def excerpts(
    claims: Sequence[PlacedClaim], evidence: Evidence, spare: Sequence[PassageRecord], tokens: float
) -> dict[PassageRecord, Passage]:
    """Most needed first. The `spare` passages come in as far as there is room."""
    wanted: dict[PassageRecord, set[int]] = {}
    for claim in claims:
        for record, index in sorted(
            needed(claim), key=lambda line: (line[0].passage.source, line[0].passage.position)
        ):
            wanted.setdefault(record, set()).add(index)
    everything = set().union(*(claim.terms for claim in claims))
    for record in evidence.records(id_ for claim in claims if not claim.is_explained for id_ in claim.marks):
        wanted.setdefault(record, {record.closest(everything)[1]})
    records = list(dict.fromkeys([*wanted, *spare]))
    texts = {record: dict(_lines(record, evidence, records, record in wanted)) for record in records}
    distances = {
        (record, index): min((abs(index - at) for at in wanted.get(record, ())), default=SPARE)
        for record in records
        for index in texts[record]
    }
    shown: dict[PassageRecord, set[int]] = {}
    for (record, index), distance in sorted(distances.items(), key=lambda pair: min(pair[1], SPARE)):
        cost = 1 + estimate_tokens(texts[record][index]) + LABEL_TOKENS * (record not in shown)
        if cost <= tokens or not distance:
            tokens -= cost
            shown.setdefault(record, set()).add(index)
    return {record: _abridged(record, texts[record], kept) for record, kept in shown.items()}


def _lines(
    record: PassageRecord, evidence: Evidence, others: Sequence[PassageRecord], with_edges: bool
) -> Iterator[tuple[int, str]]:
    def edge(step: int) -> list[str]:
        other = evidence.beside(record, step) if with_edges else None
        if not other or other in others:
            return []
        if other.passage.heading != record.passage.heading and not other.passage.speaker:
            return []
        # A passage may begin with the end of the one before.
        new = [s for s in other.sentences if s not in record.sentences]
        return [
            f"({other.passage.speaker or 'Context'}: {s})" for s in (new[-EDGE:] if step < 0 else new[:EDGE])
        ]

    before = edge(-1)
    return enumerate([*before, *record.sentences, *edge(1)], -len(before))


def _abridged(record: PassageRecord, texts: dict[int, str], kept: set[int]) -> Passage:
    parts = (
        text if i in kept else "…" for i, text in texts.items() if i in kept or (i >= 0 and i + 1 in kept)
    )
    return replace(record.passage, text=one_line(" ".join(parts)))
