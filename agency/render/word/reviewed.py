"""Reads a Word document that a reviewer sends back, as edits and comments."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import get_args

from agency.errors import InputError
from agency.render.citing.citations import NO_LIST
from agency.render.edition import Edition
from agency.render.paragraphs import paragraphs_of
from agency.render.pictures import Recogniser
from agency.render.read_back import edits_in, require_small
from agency.render.spans import PICTURE
from agency.render.word.blocks import Pair, as_piece, paired
from agency.render.word.body import Body
from agency.render.word.comments import WordComment, comments_in
from agency.render.word.package import opened, text_in
from agency.render.word.typesetting import STAMP_OPENING, stamp
from agents.brief import Citations
from agents.piece.edits import Edit, SetWording
from agents.piece.walk import blocks_in

SAME_PIECE = 0.3
SHINGLE = 16
AS_SENT = ".//w:delText | .//w:t[not(ancestor::w:ins or ancestor::w:moveTo)]"
MARK = re.compile(r" ?\[\d+\]")


@dataclass(frozen=True)
class Reviewed:
    edits: list[Edit]
    comments: list[WordComment]
    warnings: list[str]
    pictures: dict[str, bytes] = field(default_factory=dict)
    """Those that the reviewer placed, by the source that the edits give them."""


def read_review(data: bytes, edition: Edition, earlier: Iterable[Edition] = ()) -> Reviewed:
    """What a reviewer made of `to_docx(edition)`. `earlier` is read only if the stamp does not match."""
    document = opened(data)
    # An empty run costs as much to read as a word does.
    require_small(
        int(document.element.xpath("string-length(.) + 5 * (count(.//w:p) + count(.//w:r))")), "The document"
    )
    forms = (replace(edition, citations=style) for style in (edition.citations, *get_args(Citations)))
    stamp_found = document.core_properties.identifier or ""
    stamped = next((form for form in forms if stamp(form) == stamp_found), None)
    sent = paragraphs_of(stamped or edition)
    pictures = Recogniser(edition, [span for each in sent for cell in each.cells for span in cell])
    unchanged = text_in(document.element.body, AS_SENT)
    body = Body(document, pictures.source_of)
    pairs = paired(sent, body.paragraphs)
    edits = edits_in(as_piece(pairs, sent, edition), stamped or edition)
    if not stamped:
        # It may have been exported with no citations.
        edits = [edit for edit in edits if edit != SetWording(NO_LIST, "")]
    # With no edits, the piece already says what the file does, as after a revision that failed half way.
    if edits and not stamped:
        _require_this_version(unchanged, stamp_found, edition, earlier)
    # A box may hold words for the reader or a remark for the writer, and the model can tell which.
    boxes = {id_: WordComment("A text box", text) for id_, text in body.boxes.items()}
    comments = list(_placed(comments_in(document) | boxes, body, pairs, edition))
    warnings = [f"The document's {what} are not taken in." for what in sorted(body.left_out)]
    return Reviewed(edits, comments, warnings, pictures.new)


def _require_this_version(text: str, stamp_found: str, edition: Edition, earlier: Iterable[Edition]) -> None:
    """By its words: Google Docs drops the stamp, and an earlier release made another kind."""
    as_sent = _shingles(text)

    def nearness(version: Edition) -> float:
        other = _shingles(" ".join(each.text for each in paragraphs_of(replace(version, citations="none"))))
        return 2 * len(as_sent & other) / (len(as_sent) + len(other) or 1)

    now, before = nearness(edition), max(map(nearness, earlier), default=0)
    if max(now, before) < SAME_PIECE:
        raise InputError(
            f"The document is not this piece: it has little text in common with “{edition.title}”. "
            "Check the file and the thread."
        )
    if before > now or stamp_found.startswith(STAMP_OPENING):
        raise InputError(
            "The document is an older version of this piece, and taking it in would undo what has changed "
            "since. Export the piece again for review, or ask for its changes in your own words."
        )


def _shingles(text: str) -> set[str]:
    text = " ".join(MARK.sub("", text).replace("|", "").replace(PICTURE, "").split())
    return {text[at : at + SHINGLE] for at in range(len(text))}


def _placed(
    comments: dict[str, WordComment], body: Body, pairs: list[Pair], edition: Edition
) -> Iterator[WordComment]:
    """One on a heading goes with the section's first block, and one on new text with the block above."""
    real, block = {each["id"] for each in blocks_in(edition.piece["sections"])}, ""
    for new, old in pairs:
        if old and old.block and old.block["id"] in real:
            block = old.block["id"]
        elif old or new.look == "heading":
            own = old.section["blocks"] if old and old.section else []
            block = next((each["id"] for each in own if each["id"] in real), "")
        for id_ in filter(comments.__contains__, new.comments):
            anchors = (
                MARK.sub("", text).replace(PICTURE, "").strip()
                for text in (body.anchors.get(id_, ""), new.text)
            )
            yield replace(comments.pop(id_), anchor=next(filter(None, anchors), ""), block=block)
    yield from comments.values()
