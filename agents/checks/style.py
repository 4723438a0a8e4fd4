"""Faults of style that code can see: a banned or stock phrase, and a sentence that is said twice."""

from collections.abc import Collection

from agents.brief import Brief
from agents.checks.addresses import ADDRESS
from agents.checks.quotations import QUOTED
from agents.checks.voice import STOCK, broken_rule, phrase_in
from agents.checks.wording import atoms
from agents.piece.types import Piece, failed
from agents.piece.walk import paragraphs, walk

SHORTEST_REPEAT = 5


def style_faults(piece: Piece, ids: Collection[str], brief: Brief) -> dict[str, str]:
    """The reason for each of the model's sentences among `ids` that has one."""
    faults = dict.fromkeys(_repeats(piece, ids, brief["format"]["may_repeat"]), "it was said already")
    own = (each for each in walk(piece) if each.sentence["id"] in ids and each.sentence["author"] == "model")
    for sentence in (each.sentence for each in own if not each.block or each.block["kind"] != "code"):
        if rule := broken_rule(sentence["text"], brief["voice"]):
            faults[sentence["id"]] = rule
        elif stock := phrase_in(QUOTED.sub("", sentence["text"]), STOCK):
            faults[sentence["id"]] = f"“{stock}” is a stock phrase; say it plainly"
    return faults


def _repeats(piece: Piece, ids: Collection[str], may_repeat: Collection[str]) -> list[str]:
    """The first telling stays. An item may come again in another list, as a step does in two recipes."""
    placed = [
        (sentence, blocks[0]["id"] if block.get("within") else "", section["id"])
        for section in piece["sections"]
        for blocks in paragraphs(section["blocks"])
        for block in blocks
        for sentence in block["sentences"]
        if block["kind"] == "paragraph" and not failed(sentence["verdict"])
    ]
    fresh = {s["id"] for s, _, _ in placed if s["id"] in ids and s["author"] == "model"}
    said, again = set(), []
    for sentence, list_id, section_id in sorted(placed, key=lambda each: each[0]["id"] in fresh):
        is_call = "call_to_action" in may_repeat and ADDRESS.search(sentence["text"])
        words = atoms(sentence["text"])
        key = words, list_id or (section_id if is_call or "facts" in may_repeat else "")
        if key in said and sentence["id"] in fresh and len(words) >= SHORTEST_REPEAT:
            again.append(sentence["id"])
        said.add(key)
    return again
