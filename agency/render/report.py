"""The Editor's findings on a piece, as the report and JSON give them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from agents.piece.types import Piece, Section, Sentence, confirmed
from agents.piece.walk import blocks_in, sentences_in
from agents.ports import Passage


@dataclass(frozen=True)
class ReportedClaim:
    """One sentence and the Editor's finding on it. `Verdict` explains the fields."""

    text: str
    verdict: Literal["supported", "unsupported", "no_claim", "unchecked"]
    """Only the user's own edits can be unsupported, and only a draft unchecked."""
    checked_by: Literal["code", "judge", "guess", ""]
    evidence: tuple[str, ...]
    reason: str = ""
    confirmed: bool = False
    """Supported, and by more than a guess from shared words."""
    working: tuple[str, ...] = ()
    common: tuple[str, ...] = ()
    unnamed: tuple[str, ...] = ()

    @property
    def is_reported(self) -> bool:
        return self.verdict != "no_claim" or bool(self.working or self.common or self.unnamed)


@dataclass(frozen=True)
class Report:
    claims: int
    matched: int
    judged: int
    repaired: int
    cut: int
    flagged: int
    """Unsupported claims in the user's own edits, which are kept."""
    copied: float
    """The share of words copied from sources in long runs."""
    confirmed: int = 0


def claim_of(sentence: Sentence) -> ReportedClaim:
    if not (verdict := sentence["verdict"]):
        return ReportedClaim(sentence["text"], "unchecked", "", tuple(sentence["cites"]))
    return ReportedClaim(
        text=sentence["text"],
        verdict=verdict["ruling"],
        checked_by=verdict["by"] if verdict["ruling"] == "supported" else "",
        evidence=() if verdict["ruling"] == "no_claim" else tuple(sentence["cites"]),
        reason=verdict.get("reason", ""),
        confirmed=confirmed(verdict),
        working=(*verdict.get("queries", ()), *verdict.get("working", ())),
        common=tuple(verdict.get("common", ())),
        unnamed=tuple(verdict.get("unnamed", ())),
    )


def claims_in(section: Section) -> list[ReportedClaim]:
    return [claim_of(sentence) for sentence in sentences_in(section["blocks"])]


def report_of(piece: Piece, passages: Mapping[str, Passage]) -> Report:
    from agents.checks.copying import copied_share

    sentences = sentences_in(blocks_in(piece["sections"]))
    claims = [claim_of(sentence) for sentence in sentences]
    return Report(
        claims=sum(claim.verdict in ("supported", "unsupported") for claim in claims),
        matched=sum(claim.checked_by == "code" for claim in claims),
        judged=sum(claim.checked_by == "judge" for claim in claims),
        repaired=sum(sentence.get("mended", False) for sentence in sentences),
        cut=sum(cut["by"] == "model" for cut in piece["cuts"]),
        flagged=sum(claim.verdict == "unsupported" for claim in claims),
        copied=round(copied_share("\n".join(claim.text for claim in claims), passages.values()), 3),
        confirmed=sum(claim.confirmed for claim in claims),
    )
