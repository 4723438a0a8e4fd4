"""The paragraphs of a reviewed document, as the sections and blocks of a changed copy of the piece."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from agency.render.edition import Edition
from agency.render.edits.restoring import shielded
from agency.render.escaping import literal
from agency.render.paragraphs import Paragraph
from agency.render.spans import CODE, PICTURE, TextRun
from agency.render.word.spelling import Speller
from agents.piece.parse import as_row, split_inline
from agents.piece.types import Block, Piece, empty_piece, new_section, new_sentence
from agents.text.likeness import likeness

SAME_PARAGRAPH = 0.3
NEARBY = 30
OWN_STYLES = ("code", "quote", "rule", "caption")
"""The looks that Google Docs has no style for."""

Pair = tuple[Paragraph, Paragraph | None]
"""A paragraph of the file, and the one that it was sent as."""


def paired(sent: list[Paragraph], paragraphs: list[Paragraph]) -> list[Pair]:
    """Without the blank ones. A paragraph that has only lost its style gets it back."""
    paragraphs, looks = _without_spare_breaks(paragraphs, sent), {each.look for each in paragraphs}
    pairs: list[Pair] = []
    for new, old in zip(paragraphs, _origins(sent, paragraphs), strict=True):
        if old and old.look in OWN_STYLES and new.look == "text":
            is_lost = old.look not in looks and likeness(old.text, new.text) >= SAME_PARAGRAPH
            new = replace(new, look=old.look) if is_lost or (old.text and old.text == new.text) else new
        if old and old.text == PICTURE and new.text and new.text == old.cells[0][0].alt:
            # Earlier releases showed the alt text in place of a picture.
            new = replace(new, cells=old.cells)
        if new.text.strip("| ") or new.look in ("rule", "header") or new.comments:
            pairs.append((new, old))
    return pairs


def as_piece(pairs: list[Pair], sent: list[Paragraph], edition: Edition) -> Piece:
    has_code = any(CODE in span.styles for new, _ in pairs for cell in new.cells for span in cell)
    speller = Speller(sent, edition.keeps_lines, set() if has_code else {CODE})
    title, sections = "", [new_section()]
    for (new, old), (_, below) in zip(pairs, [*pairs[1:], (None, None)], strict=False):
        cells, blocks = [shielded(cell, edition) for cell in speller.cells(new, old)], sections[-1]["blocks"]
        above = blocks[-1] if blocks else None
        if not new.text and new.look not in ("rule", "header"):
            continue
        if new.look == "heading" and new.level == 1 and not title and not sections[1:]:
            title = " ".join(cells[0].split())
        elif new.look == "heading":
            sections.append(new_section(" ".join(cells[0].split()), level=max(2, new.level)))
        elif above and new.look == "row" and above["kind"] == "table":
            above["sentences"].append(new_sentence(as_row(cells)))
        elif above and new.look == "caption" and above["kind"] == "figure" and not above["sentences"][1:]:
            above["sentences"].append(new_sentence(" ".join(cells[0].split())))
        else:
            blocks.append(_placed(_block(new, old, cells), new, old, [above, below.block if below else None]))
    return {**empty_piece(), "title": new_sentence(title), "sections": sections}


def _block(new: Paragraph, old: Paragraph | None, cells: list[str]) -> Block:
    was = old.block if old and old.look == new.look else None
    if new.look in ("header", "row"):
        alignments = was["alignments"] if was and len(was["alignments"]) == len(cells) else [""] * len(cells)
        return {
            "id": "",
            "kind": "table",
            "sentences": [new_sentence(as_row(cells))],
            "alignments": alignments,
        }
    if new.look in ("code", "rule"):
        text = "".join(span.text for span in new.cells[0]).strip("\n") or "---"
        if was and old:
            kept = was["sentences"][0]["text"] if old.text == new.text else text
            return {**was, "sentences": [new_sentence(kept)]}
        block: Block = {"id": "", "kind": new.look, "sentences": [new_sentence(text)]}
        return {**block, "language": ""} if new.look == "code" else block
    if new.text == PICTURE:
        picture = next(span for span in new.cells[0] if span.source)
        is_same = old and old.block and old.block["kind"] == "figure" and old.cells[0][0].alt == picture.alt
        alt = old.block["sentences"][0]["text"] if is_same and old and old.block else literal(picture.alt)
        return {"id": "", "kind": "figure", "sentences": [new_sentence(alt)], "source": picture.source}
    return {"id": "", "kind": "paragraph", "sentences": split_inline(cells[0])}


def _placed(block: Block, new: Paragraph, old: Paragraph | None, neighbours: list[Block | None]) -> Block:
    """In its lists and quotations. A new item joins the list beside it."""
    if old and old.block and _shape(old) == _shape(new):
        within, opens = old.block.get("within", []), old.block.get("opens", 0)
    elif new.look == "item":
        beside = [[m for m in each.get("within", []) if m != ">"] if each else [] for each in neighbours]
        markers = (m for each in beside for m in each[new.level - 1 : new.level])
        alike = [marker for marker in markers if marker[0].isdigit() == (new.number is not None)]
        own = alike[0] if alike else "-" if new.number is None else f"{new.number}."
        within, opens = [*beside[0][: new.level - 1], own], 1
    else:
        within, opens = [">"] * (new.look == "quote"), 1
    return {**block, "within": within, "opens": opens} if within else block


def _shape(paragraph: Paragraph) -> tuple[object, ...]:
    return paragraph.look, paragraph.look == "item" and (paragraph.level, paragraph.number is None)


def _origins(sent: list[Paragraph], paragraphs: list[Paragraph]) -> Iterator[Paragraph | None]:
    """What each paragraph is, was moved from, or is an edit of."""
    old, new = ([_key(each) for each in group] for group in (sent, paragraphs))
    steps = SequenceMatcher(None, old, new, autojunk=len(new) > 2000).get_opcodes()
    spare: defaultdict[str, deque[int]] = defaultdict(deque)
    for index in (i for tag, low, high, _, _ in steps if tag != "equal" for i in range(low, high)):
        spare[old[index]].append(index)
    for tag, low, high, start, end in steps:
        for at, text in enumerate(new[start:end], low):
            near = range(max(low, min(at, high) - NEARBY), min(high, at + NEARBY))
            if tag != "equal" and text and spare[text]:
                yield sent[spare[text].popleft()]
            elif high - low == end - start:
                yield sent[at]
            else:
                score, best = max(
                    ((_likeness(sent[i], paragraphs[start + at - low]), i) for i in near), default=(0, 0)
                )
                yield sent[best] if score >= SAME_PARAGRAPH else None


def _likeness(old: Paragraph, new: Paragraph) -> float:
    """However much code or a table's header is changed, it keeps its language or its alignments."""
    return likeness(old.text, new.text) + SAME_PARAGRAPH * (old.look == new.look in ("code", "header"))


def _key(paragraph: Paragraph) -> str:
    return paragraph.text + "".join(span.source for cell in paragraph.cells for span in cell)


def _without_spare_breaks(paragraphs: list[Paragraph], sent: list[Paragraph]) -> list[Paragraph]:
    """Enter in a code block starts a paragraph, but not another block. The line under a table is no rule."""
    whole = {each.text for each in sent}
    found: list[Paragraph] = []
    for above, each in zip([None, *paragraphs], paragraphs, strict=False):
        if above and above.look in ("header", "row") and each == Paragraph("text", [[]]):
            continue
        if found and found[-1].look == each.look == "code" and not whole >= {found[-1].text, each.text}:
            last = found.pop()
            cells = [[*last.cells[0], TextRun("\n"), *each.cells[0]]]
            each = replace(last, cells=cells, comments=last.comments + each.comments)
        found.append(each)
    return found
