"""Turns a snapshot of the state into the piece that the output formats take."""

from collections.abc import Mapping
from dataclasses import replace

from agency.render.piece import Claim, Cut, Part, Piece, Report
from agents.checks.copying import copied_share
from agents.checks.verdict import confirmed
from agents.excerpts import start_of
from agents.draft.outline import standing_warnings
from agents.draft.verdicts import text_key, verdict_of
from agents.ports import Passage
from agents.state import AgencyState, Section
from agents.text.prose import CITE, Sentence, sentences, strip_cites


def piece_of(
    state: AgencyState, passages: Mapping[str, Passage], *, draft: bool, front_matter: bool = False
) -> Piece:
    sections = state["sections"]
    parts = tuple(_part(section) for section in sections if section["text"] or section["heading"])
    alone = len(parts) == 1 and parts[0].keeps_lines and not state["brief"]["format"]["plan"]
    if alone:
        parts = (replace(parts[0], heading="", unprinted_heading=parts[0].heading),)
    cited = {id_: passages[id_] for part in parts for id_ in CITE.findall(part.text) if id_ in passages}
    first = next((s.text for part in parts for s in sentences(part.text) if s.kind == "prose"), "")
    return Piece(
        title=state["title"] or state["brief"]["topic"],
        description=state["fields"].get("description")
        or state["fields"].get("preview")
        or start_of(first, 40),
        language=state["brief"]["variety"] or state["brief"]["language"] or "en",
        citations=state["brief"]["citations"],
        parts=parts,
        passages=cited,
        other_cuts=tuple(
            (section["id"], Cut(cut["sentence"], cut["reason"]))
            for section in sections
            if not (section["text"] or section["heading"])
            for cut in section["cuts"]
        ),
        report=_report(sections, parts, cited),
        warnings=tuple(standing_warnings(state)),
        draft=draft,
        front_matter=front_matter,
        own_front_matter=state["front_matter"],
        numbering=state["brief"]["numbering"],
        fields=_plain(state["fields"]),
        titled=state["brief"]["format"]["titled"] and not alone,
        format=state["brief"]["format"]["name"],
    )


def flags_of(state: AgencyState) -> list[str]:
    """The Editor's remarks on the user's own sentences, which it may not touch."""
    return [
        f"Your sentence “{claim.text}” is kept, but unsupported: {claim.reason}"
        for section in state["sections"]
        if section["own"] and section["status"] == "done"
        for claim in _part(section).claims
        if claim.verdict == "unsupported"
    ]


def _part(section: Section) -> Part:
    units = [sentence for sentence in sentences(section["text"]) if sentence.kind != "heading"]
    return Part(
        id=section["id"],
        heading=section["heading"],
        level=section["level"],
        text=section["text"],
        unsourced=section["unsourced"] and bool(section["text"]),
        claims=tuple(claim_of(section, sentence) for sentence in units),
        cuts=tuple(Cut(cut["sentence"], cut["reason"]) for cut in section["cuts"]),
        typed=tuple(section["typed"]),
        keeps_lines=section["role"] == "post",
        platform=section["platform"],
        fields=_plain(section["fields"]),
    )


def _plain(fields: Mapping[str, str]) -> dict[str, str]:
    return {name: " ".join(strip_cites(value).split()) for name, value in fields.items() if value.strip()}


def claim_of(section: Section, sentence: Sentence) -> Claim:
    if not (verdict := verdict_of(section, sentence)):
        return Claim(sentence.text, "unchecked", "", sentence.cites)
    return Claim(
        text=sentence.text,
        verdict=verdict["ruling"],
        checked_by=verdict["by"] if verdict["ruling"] == "supported" else "",
        evidence=() if verdict["ruling"] == "no_claim" else sentence.cites,
        reason=verdict.get("reason", ""),
        confirmed=confirmed(verdict),
        working=tuple(verdict.get("working", ())),
        common=tuple(verdict.get("common", ())),
        unnamed=tuple(verdict.get("unnamed", ())),
    )


def _report(sections: list[Section], parts: tuple[Part, ...], cited: Mapping[str, Passage]) -> Report:
    claims = [claim for part in parts for claim in part.claims]
    mended = {key for section in sections for key in section["mended"]}
    return Report(
        claims=sum(claim.verdict in ("supported", "unsupported") for claim in claims),
        matched=sum(claim.checked_by == "code" for claim in claims),
        judged=sum(claim.checked_by == "judge" for claim in claims),
        repaired=sum(text_key(claim.text) in mended for claim in claims),
        cut=sum(len(section["cuts"]) for section in sections),
        flagged=sum(claim.verdict == "unsupported" for claim in claims),
        copied=round(copied_share("\n\n".join(part.text for part in parts), cited.values()), 3),
        confirmed=sum(claim.confirmed for claim in claims),
    )
