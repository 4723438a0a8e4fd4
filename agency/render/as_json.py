"""A piece as JSON, for other programs."""

import json
from dataclasses import asdict

from agency.render.citing.citations import Bibliography
from agency.render.edition import Edition
from agency.render.printing import printed, role
from agency.render.report import claims_in
from agents.piece.markdown import blocks_markdown, headings, unmarked

REPORT_KEYS = ("claims", "cuts", "passages", "report", "warnings")


def to_json(edition: Edition) -> str:
    piece, passages, labels = edition.piece, edition.passages, headings(edition.piece)
    record = {
        "title": piece["title"]["text"],
        "description": edition.description,
        "language": edition.language,
        "citations": edition.citations,
        "draft": edition.draft,
        "sections": [
            {
                "id": section["id"],
                "heading": labels[section["id"]],
                "level": section["level"],
                "text": blocks_markdown(section["blocks"]),
                "markdown": blocks_markdown([b for b in shown["blocks"] if not role(b)], unmarked),
                "unsourced": bool(section.get("unsourced") and section["blocks"]),
                "platform": section.get("platform", ""),
                "fields": {"date": section["date"]} if section.get("date") else {},
            }
            for section, shown in zip(piece["sections"], printed(edition)["sections"], strict=False)
            if section["blocks"] or labels[section["id"]]
        ],
        "claims": [
            {"section": s["id"], **asdict(claim)} for s in piece["sections"] for claim in claims_in(s)
        ],
        "cuts": [
            {"section": cut["section"], "text": cut["text"], "reason": cut["reason"]}
            for cut in piece["cuts"]
            if cut["by"] == "model"
        ],
        "sources": [
            {"number": citation.number, **asdict(citation.origin), "passages": citation.ids}
            for citation in Bibliography(edition).used
        ],
        "passages": {id_: asdict(passages[id_]) for id_ in sorted(passages, key=lambda id_: (len(id_), id_))},
        "report": asdict(edition.report),
        "warnings": edition.warnings,
        "fields": edition.fields,
    }
    if edition.reported is False:
        record = {key: value for key, value in record.items() if key not in REPORT_KEYS}
    # A file name that is not UTF-8 holds lone surrogates, which JSON can only carry as escapes.
    return json.dumps(record, ensure_ascii=False, indent=2).encode(errors="backslashreplace").decode() + "\n"
