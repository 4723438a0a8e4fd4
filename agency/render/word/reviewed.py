"""Reads a Word document that a reviewer sends back, as edits and comments."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import get_args

from agency.errors import InputError
from agency.render.as_markdown import to_markdown
from agency.render.edits.bare import MARK
from agency.render.edits.reading import Edited, read_with_sections
from agency.render.edits.splitting import Section
from agency.render.piece import Piece
from agency.render.word.comments import Comment, comments_in
from agency.render.word.merging import Original
from agency.render.word.paragraphs import Body, Paragraph, opened
from agency.render.word.spans import Span
from agency.render.word.typesetting import STAMP_OPENING, as_printed, stamp
from agents.brief import Citations

SAME_PIECE = 0.3
SHINGLE = 16


@dataclass(frozen=True)
class Reviewed:
    edited: Edited
    comments: list[Comment]
    warnings: list[str]


def read_review(data: bytes, piece: Piece, earlier: Iterable[Piece] = ()) -> Reviewed:
    """What a reviewer made of `to_docx(piece)`. `earlier` versions are read only if it has lost its stamp."""
    document = opened(data)
    sent = [paragraph.text for paragraph in Body(document, accept=False).paragraphs]
    printed = _version_sent(document.core_properties.identifier or "", sent, piece, earlier)
    body = Body(document, accept=True)
    paragraphs = _with_code_joined(body.paragraphs, _original(printed))
    written = _original(printed).rewritten(paragraphs)
    edited, sections = read_with_sections("".join(gap + text for gap, text in written), printed)
    # Word shows the markup that the user typed as text. It is still theirs.
    typed = {part.id: part.typed for part in piece.parts}
    parts = [replace(part, typed=typed.get(part.id or "", ())) for part in edited.parts]
    comments = comments_in(document)
    placed = []
    for paragraph, index in zip(paragraphs, _owners([text for _, text in written], sections), strict=True):
        for id_ in filter(comments.__contains__, paragraph.comments):
            anchor = MARK.sub("", body.anchors[id_]).strip() or MARK.sub("", paragraph.text)
            part_id = None if index is None else parts[index].id
            placed.append(replace(comments.pop(id_), anchor=anchor, part=index, part_id=part_id))
    return Reviewed(
        replace(edited, parts=parts, front_matter=piece.own_front_matter),
        [*placed, *comments.values()],
        [f"The document's {what} are not taken in: only its text is." for what in sorted(body.left_out)],
    )


def _original(printed: Piece) -> Original:
    return Original(to_markdown(printed), printed.keeps_lines)


def _version_sent(identifier: str, sent: list[str], piece: Piece, earlier: Iterable[Piece]) -> Piece:
    """The piece with the citations that the document was exported with."""
    styles: list[Citations] = [piece.citations, *get_args(Citations)]
    forms = [as_printed(replace(piece, citations=style)) for style in dict.fromkeys(styles)]
    if stamped := next((form for form in forms if stamp(form) == identifier), None):
        return stamped
    best = max(forms, key=lambda form: _nearness(sent, form))
    now = _nearness(sent, best)
    is_stamped = identifier.startswith(STAMP_OPENING)
    before = max(
        (_nearness(sent, as_printed(replace(old, citations=best.citations))) for old in earlier), default=0
    )
    if max(now, before) < SAME_PIECE:
        raise InputError(
            f"The document is not this piece: it has little text in common with “{piece.title}”. "
            "Check the file and the thread."
        )
    if is_stamped or before > now:
        raise InputError(
            "The document is an older version of this piece, and taking it in would undo what has changed "
            "since. Export the piece again for review, or ask for its changes in your own words."
        )
    return best


def _nearness(sent: list[str], printed: Piece) -> float:
    """How much wording the two have in common, from 0 to 1."""
    texts = (" ".join(each) for each in (sent, [b.paragraph.text for b in _original(printed).blocks]))
    one, other = ({text[at : at + SHINGLE] for at in range(len(text))} for text in texts)
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _with_code_joined(paragraphs: list[Paragraph], original: Original) -> list[Paragraph]:
    """Enter in a code block starts a paragraph, but not another block."""
    whole = {block.paragraph.text for block in original.blocks}
    joined: list[Paragraph] = []
    for each in paragraphs:
        if joined and joined[-1].kind == each.kind == "code" and not whole >= {joined[-1].text, each.text}:
            last = joined.pop()
            cells = [[*last.cells[0], Span("\n"), *each.cells[0]]]
            each = replace(last, cells=cells, comments=last.comments + each.comments)
        joined.append(each)
    return joined


def _owners(paragraphs: list[str], sections: list[Section]) -> Iterator[int | None]:
    """For the Markdown of each paragraph, the index of the section that it ended up in."""
    lines = [
        (line.strip(), index)
        for index, section in enumerate(sections)
        for line in (f"{'#' * section.level} {section.heading}", *section.text.split("\n"))
    ]
    texts, at = [text for text, _ in lines], 0
    for paragraph in paragraphs:
        first = paragraph.partition("\n")[0].strip()
        if first in texts[at:]:
            at = texts.index(first, at) + 1
            yield lines[at - 1][1]
        else:
            # A post's date, or a notice, stands under its heading but not in its text.
            yield lines[at - 1][1] if at and texts[at - 1].startswith("#") and at < len(lines) else None
