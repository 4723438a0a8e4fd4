"""A piece as JSON, for other programs."""

import json
from dataclasses import asdict
from typing import Any

from agency.render.as_markdown import body
from agency.render.citing.citations import Citations
from agency.render.piece import Part, Piece

REPORT_KEYS = ("claims", "cuts", "passages", "report", "warnings")


def to_json(piece: Piece) -> str:
    citations = Citations(piece)
    cuts = [(part.id, cut) for part in piece.parts for cut in part.cuts]
    record = {
        "title": piece.title,
        "description": piece.description,
        "language": piece.language,
        "citations": piece.citations,
        "draft": piece.draft,
        "sections": [_section(part, citations) for part in piece.parts],
        "claims": [{"section": part.id, **asdict(claim)} for part in piece.parts for claim in part.claims],
        "cuts": [{"section": id_, **asdict(cut)} for id_, cut in (*cuts, *piece.other_cuts)],
        "sources": [
            {"number": citation.number, **asdict(citation.origin), "passages": citation.ids}
            for citation in citations.all()
        ],
        "passages": {id_: asdict(piece.passages[id_]) for id_ in sorted(piece.passages, key=_naturally)},
        "report": asdict(piece.report),
        "warnings": piece.warnings,
        "fields": dict(piece.fields),
    }
    if not piece.reported:
        record = {key: value for key, value in record.items() if key not in REPORT_KEYS}
    # A file name that is not UTF-8 holds lone surrogates, which JSON can only carry as escapes.
    return json.dumps(record, ensure_ascii=False, indent=2).encode(errors="backslashreplace").decode() + "\n"


def _section(part: Part, citations: Citations) -> dict[str, Any]:
    return {
        "id": part.id,
        "heading": part.heading or part.unprinted_heading,
        "level": part.level,
        "text": part.text,
        "markdown": body(part, citations),
        "unsourced": part.unsourced,
        "platform": part.platform,
        "fields": dict(part.fields),
    }


def _naturally(id_: str) -> tuple[int, str]:
    return len(id_), id_
