"""Cutting what has failed twice, and what has no point without it."""

from collections.abc import Iterator
from itertools import pairwise

from agents.editor.mending import Repair, failures, reason_of
from agents.piece.apply import apply
from agents.piece.edits import Edit, Remove, Replace, SetField, SetVerdict
from agents.piece.types import CHART, Piece, Section, Verdict
from agents.piece.walk import Located, paragraphs, sentences_in, subsections, walk
from agents.rewriting import paragraphs_of

NO_CLAIM: Verdict = {"ruling": "no_claim", "by": "code"}


def with_cuts(piece: Piece, topic: str) -> tuple[Piece, list[Section]]:
    """Also returns the sections that had nothing left."""
    if not (doomed := failures(piece, mended=True)):
        return piece, []
    gone = {each.sentence["id"] for each in doomed}
    edits = [edit for each in doomed for edit in _cut(each, topic)]
    shorter = apply(piece, [*edits, *_lead_ins(piece, gone)], by="model")
    had_text = {section["id"] for section in piece["sections"] if section["blocks"]}
    emptied = [s for s in shorter["sections"] if s["id"] in had_text and not s["blocks"]]
    # A heading stays as long as something stands under it.
    bare = [
        section
        for section in shorter["sections"]
        if any(own in emptied for own in (section, *subsections(shorter, section)))
        and not any(own["blocks"] or "plan" in own for own in (section, *subsections(shorter, section)))
    ]
    return apply(shorter, [Remove(section["id"]) for section in bare], by="model"), emptied


def loose_ends(uncut: Piece, piece: Piece) -> list[Repair]:
    """The paragraphs in which a sentence of the model's has lost the one before it. An item stands alone."""
    kept, lost = {each.sentence["id"] for each in walk(piece)}, {}
    for above, (sentence, _, block, _) in pairwise(walk(uncut)):
        is_prose = block and block["kind"] == "paragraph" and (block is above.block or "within" not in block)
        if is_prose and above.block and above.sentence["id"] not in kept and sentence["author"] == "model":
            lost[sentence["id"]] = above.sentence["text"]
    return [
        Repair(paragraph, [], cut)
        for paragraph in paragraphs_of(piece["sections"])
        if (cut := [lost[s["id"]] for s in sentences_in(paragraph.blocks) if s["id"] in lost])
    ]


def _cut(each: Located, topic: str) -> list[Edit]:
    id_, block = each.sentence["id"], each.block
    if block and block["kind"] == "figure" and each.sentence is block["sentences"][0]:
        # A chart goes with its description. The user's picture stays.
        if block["source"].startswith(CHART):
            return [Remove(block["id"], reason_of(each))]
        return [Replace(id_, {**each.sentence, "text": ""}), SetVerdict(id_, NO_CLAIM)]
    instead: list[Edit] = [SetField("title", " ".join(topic.split())), SetVerdict(id_, NO_CLAIM)]
    return [Remove(id_, reason_of(each)), *instead * (each.field == "title")]


def _lead_ins(piece: Piece, gone: set[str]) -> Iterator[Remove]:
    """A sentence that ends in a colon goes with the whole list, table or code that it led to."""
    for section in piece["sections"]:
        for above, below in pairwise(paragraphs(section["blocks"])):
            last, led = above[-1]["sentences"][-1], sentences_in(below)[below[0]["kind"] == "table" :]
            is_lead_in = last["text"].rstrip("*_ ").endswith((":", "：")) and last["id"] not in gone
            if is_lead_in and led and gone.issuperset(sentence["id"] for sentence in led):
                yield Remove(last["id"], "what it introduced was cut")
