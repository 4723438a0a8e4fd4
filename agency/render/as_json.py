"""A piece as JSON, for other programs."""

import json
from dataclasses import asdict
from typing import Any

from agency.render.as_markdown import body
from agency.render.citations import Citations
from agency.render.piece import Part, Piece


def to_json(piece: Piece) -> str:
    citations = Citations(piece)
    record = {
        "title": piece.title,
        "description": piece.description,
        "language": piece.language,
        "citations": piece.citations,
        "draft": piece.draft,
        "sections": [_section(part, citations) for part in piece.parts],
        "claims": [{"section": part.id, **asdict(claim)} for part in piece.parts for claim in part.claims],
        "cuts": [{"section": part.id, **asdict(cut)} for part in piece.parts for cut in part.cuts],
        "sources": [
            {"number": citation.number, **asdict(citation.origin), "passages": citation.ids}
            for citation in citations.all()
        ],
        "passages": {id_: asdict(piece.passages[id_]) for id_ in sorted(piece.passages, key=_naturally)},
        "report": asdict(piece.report),
        "warnings": piece.warnings,
    }
    # A file name that is not UTF-8 holds lone surrogates, which JSON can only carry as escapes.
    return json.dumps(record, ensure_ascii=False, indent=2).encode(errors="backslashreplace").decode() + "\n"


def _section(part: Part, citations: Citations) -> dict[str, Any]:
    return {
        "id": part.id,
        "heading": part.heading,
        "level": part.level,
        "text": part.text,
        "markdown": body(part, citations),
        "unsourced": part.unsourced,
    }


def _naturally(id_: str) -> tuple[int, str]:
    return len(id_), id_
