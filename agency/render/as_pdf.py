"""A piece as a PDF. Typst is given the text as data, so nothing in it is ever read as markup."""

import json
import re
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from agency.errors import AgencyError
from agency.render.edition import Edition
from agency.render.paragraphs import Paragraph, page_size, paragraphs_of
from agency.render.pictures import PIXELS_PER_INCH, picture_of
from agency.render.printing import SOURCES
from agency.render.spans import TextRun
from agency.render.wording import subtags
from agents.text.language import is_right_to_left

CHINESE = ("Noto Serif CJK SC", "Noto Sans CJK SC", "Songti SC", "Microsoft YaHei")
TRADITIONAL = ("Noto Serif CJK TC", "Noto Sans CJK TC", "Songti TC", "Microsoft JhengHei")
HAN_FONTS = {
    "ja": ("Noto Serif CJK JP", "Noto Sans CJK JP", "Hiragino Mincho ProN", "Yu Mincho", "Yu Gothic"),
    "ko": ("Noto Serif CJK KR", "Noto Sans CJK KR", "Apple SD Gothic Neo", "Malgun Gothic"),
    "zh": CHINESE,
    **dict.fromkeys(("tw", "hk", "hant"), TRADITIONAL),
}
"""One character has another shape in each of these languages. Other scripts take any font that has them."""
NO_GLYPH = re.compile(r'"(.+?)"`? could not be displayed')


def to_pdf(edition: Edition) -> bytes:
    inputs = {"main.typ": files(__package__).joinpath("templates/page.typ").read_bytes()}
    paragraphs = paragraphs_of(edition)
    is_listed = any(p.look == "heading" and p.section and p.section["id"] == SOURCES for p in paragraphs)
    tags = subtags(edition.language)
    page = {
        "keywords": ["agency:sources"] * is_listed,
        "title": edition.title,
        "language": tags[0] if len(tags[0]) in (2, 3) and tags[0].isascii() else "en",
        "fonts": next((HAN_FONTS[tag] for tag in reversed(tags) if tag in HAN_FONTS), ()),
        "right_to_left": is_right_to_left(edition.language),
        "size": page_size(edition.language),
        "parts": _parts(paragraphs, edition, inputs),
    }
    inputs["page.json"] = json.dumps(page).encode()
    with TemporaryDirectory() as folder:
        for name, data in inputs.items():
            Path(folder, name).write_bytes(data)
        return _compiled(Path(folder, "main.typ"))


def _compiled(main: Path) -> bytes:
    try:
        # Only for an archival PDF does Typst refuse to draw an empty box. That kind must hold a date.
        typst.compile(main, sys_inputs={"dated": ""}, pdf_standards="a-2b")
    except typst.TypstError as error:
        # Its other rules do not bind an ordinary PDF.
        if missing := NO_GLYPH.search(error.diagnostic):
            raise AgencyError(
                f"No font on this computer has “{missing[1]}”, so the PDF would show an empty box. Install a "
                "font for it, such as Noto, and try again. Or choose a .docx or .html file.",
                needs="--out FILE",
            ) from error
    return typst.compile(main)


def _parts(paragraphs: list[Paragraph], edition: Edition, inputs: dict[str, bytes]) -> list[dict[str, Any]]:
    """Pictures are added to `inputs`."""

    def run(span: TextRun) -> dict[str, Any]:
        if not span.source:
            return {"text": span.text, "styles": sorted(span.styles), "url": span.url}
        picture = picture_of(edition, span.source, span.alt, vector=True)
        inputs[name := f"{len(inputs)}{picture.suffix}"] = picture.data
        return {"file": name, "alt": span.alt, "inches": [side / PIXELS_PER_INCH for side in picture.size]}

    parts: list[dict[str, Any]] = []
    for block, group in groupby(paragraphs, lambda each: each.block):
        for each in group:
            cells = [list(map(run, cell)) for cell in each.cells]
            if each.look == "row":
                parts[-1]["rows"].append(cells)
            elif each.look == "caption" and parts[-1]["look"] == "figure":
                parts[-1]["caption"] = cells[0]
            else:
                look = "figure" if block and block["kind"] == "figure" and each.look == "text" else each.look
                alignments = block.get("alignments") if block else None
                parts.append(
                    {
                        "look": look,
                        "level": each.level,
                        "number": each.number,
                        "rows": [cells],
                        "align": alignments,
                    }
                )
    return parts
