"""A changed copy against the piece, giving edits. What is unchanged keeps its id, and so its verdict."""

from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import count, pairwise
from typing import Any, NamedTuple, cast

from agents.piece.edits import Edit, Insert, Move, Node, Remove, Replace, SetField
from agents.piece.markdown import block_markdown, unmarked
from agents.piece.types import Block, Piece, Section, Sentence
from agents.piece.walk import blocks_in, sentences_in
from agents.text.likeness import likeness

ALIKE = 0.5
NEARBY = 12
"""A reworded sentence is looked for among so many, which keeps the time in step with the length."""
MOST_PARTS = 4
_STANDING = ("id", "author", "verdict", "mended", "heading", "blocks", "sentences")


class Role(NamedTuple):
    """Only sentences in the same role can be one another."""

    kind: str
    source: str
    columns: int
    leads: bool


Placed = tuple[Role, Sentence]


def align(old: Piece, new: Piece) -> list[Edit]:
    """The edits that make `old` read as `new`. The ids in `new` do not count."""
    return edits_between(old, matched(old, new))


def matched(old: Piece, new: Piece) -> Piece:
    """`new`, in which each node has the id of the one that it was. One that is new starts with "+"."""
    fresh = (f"+{number}" for number in count())
    sections: list[Section] = [
        {
            **s,
            "id": "",
            "blocks": [{**b, "sentences": [{**x, "id": ""} for x in b["sentences"]]} for b in s["blocks"]],
        }
        for s in new["sections"]
    ]
    before, now = blocks_in(old["sections"]), blocks_in(sections)
    _rejoin(before, now)
    _match_sentences(before, now)
    homes = {sentence["id"]: block["id"] for block in before for sentence in block["sentences"]}
    taken: set[str] = set()
    for block in now:
        ids = (homes[s["id"]] for s in block["sentences"] if s["id"] and homes[s["id"]] not in taken)
        block["id"] = next(ids, "") or next(fresh)
        taken.add(block["id"])
        for sentence in block["sentences"]:
            sentence["id"] = sentence["id"] or next(fresh)
    _match_sections(old["sections"], sections)
    known = {section["id"]: section for section in old["sections"]}
    for index, section in enumerate(sections):
        was = cast(Section, known.get(section["id"], {"heading": {"id": ""}}))
        heading: Sentence = {**section["heading"], "id": was["heading"]["id"]}
        # Markdown does not show a section's plan or standing, so the copy cannot have changed them.
        sections[index] = {**was, **section, "id": section["id"] or next(fresh), "heading": heading}
    return {**new, "sections": sections}


def edits_between(old: Piece, new: Piece) -> list[Edit]:
    """For a `new` piece whose ids are `matched`."""
    was, now = (
        {"title": p["title"]["text"], "front_matter": p["front_matter"]}
        | {n: s["text"] for n, s in p["fields"].items()}
        for p in (old, new)
    )
    edits: list[Edit] = [SetField(n, now.get(n, "")) for n in was | now if was.get(n, "") != now.get(n, "")]
    before = {node["id"]: node for _, nodes in _families(old) for node in nodes}
    old_children = {parent: [node["id"] for node in nodes] for parent, nodes in _families(old)}
    for parent, nodes in _families(new):
        ids = [node["id"] for node in nodes]
        runs = SequenceMatcher(None, old_children.get(parent, []), ids, autojunk=False).get_matching_blocks()
        in_place = {id_ for run in runs for id_ in ids[run.b : run.b + run.size]}
        for after, node in zip(["", *ids], nodes, strict=False):
            if not (earlier := before.pop(node["id"], None)):
                emptied = {**node, **{key: [] for key in ("blocks", "sentences") if key in node}}
                edits.append(Insert(cast(Node, emptied), parent, after))
                continue
            edits += [Move(node["id"], parent, after)] * (node["id"] not in in_place)
            edits += _replacements(earlier, node)
    return [*edits, *(Remove(id_) for id_, node in before.items() if "kind" not in node)]


def _replacements(old: Any, new: Any) -> list[Edit]:
    values = [{key: value for key, value in node.items() if key not in _STANDING} for node in (old, new)]
    own: list[Edit] = [Replace(old["id"], new)] * (values[0] != values[1])
    return own + (_replacements(old["heading"], new["heading"]) if "heading" in old else [])


def _families(piece: Piece) -> Iterator[tuple[str, Sequence[Node]]]:
    """Each parent's id with its children, parents first."""
    yield "", piece["sections"]
    for section in piece["sections"]:
        yield section["id"], section["blocks"]
        yield from ((block["id"], block["sentences"]) for block in section["blocks"])


def _role(block: Block, index: int) -> Role:
    leads = block["kind"] in ("table", "figure") and index == 0
    return Role(block["kind"], block.get("source", ""), len(block.get("alignments", [])), leads)


def _rejoin(before: Sequence[Block], now: Sequence[Block]) -> None:
    """A translated sentence may read back as two or three. They are still the one that they were."""
    known = {"".join(sentence["text"].split()) for sentence in sentences_in(before)}
    for block in (each for each in now if each["kind"] == "paragraph"):
        joined: list[Sentence] = []
        for sentence in block["sentences"]:
            joined.append(sentence)
            for run in (joined[-size:] for size in range(2, min(len(joined), MOST_PARTS) + 1)):
                text = run[0]["text"] + "".join(each.get("gap", " ") + each["text"] for each in run[1:])
                if "".join(text.split()) in known:
                    cites = list(dict.fromkeys(id_ for each in run for id_ in each["cites"]))
                    joined[-len(run) :] = [{**run[0], "text": text, "cites": cites}]
                    break
        block["sentences"] = joined


def _match_sentences(before: Sequence[Block], now: Sequence[Block]) -> None:
    old = [(_role(block, i), s) for block in before for i, s in enumerate(block["sentences"])]
    taken = _match_whole_blocks(before, now)
    new = [(_role(block, i), s) for block in now for i, s in enumerate(block["sentences"])]
    by_words: defaultdict[object, deque[str]] = defaultdict(deque)
    for role, sentence in old:
        if sentence["id"] not in taken:
            by_words[role, *sentence["text"].split()].append(sentence["id"])
    for role, sentence in new:
        if not sentence["id"] and (same := by_words[role, *sentence["text"].split()]):
            sentence["id"] = same.popleft()
    _match_reworded(old, new)


def _match_whole_blocks(before: Sequence[Block], now: Sequence[Block]) -> set[str]:
    """Returns the ids of the sentences that it matched."""
    by_words: defaultdict[object, deque[Block]] = defaultdict(deque)
    for block in before:
        by_words[block["kind"], *block_markdown(block, unmarked).split()].append(block)
    for block in now:
        if same := by_words[block["kind"], *block_markdown(block, unmarked).split()]:
            old, new = same.popleft()["sentences"], block["sentences"]
            is_split_alike = [s["text"].split() for s in old] == [s["text"].split() for s in new]
            # After an edit, "in the U.S." and the sentence that follows it may read back as one.
            pairs = zip(old, new if is_split_alike else old, strict=True)
            block["sentences"] = [{**sentence, "id": was["id"]} for was, sentence in pairs]
    return {sentence["id"] for sentence in sentences_in(now)}


def _match_reworded(old: Sequence[Placed], new: Sequence[Placed]) -> None:
    taken = {sentence["id"] for _, sentence in new}
    places = {sentence["id"]: place for place, (_, sentence) in enumerate(old)}
    spare, at = [place for id_, place in places.items() if id_ not in taken], -1
    for role, sentence in new:
        start = bisect_right(spare, at)
        near = [] if sentence["id"] else spare[max(0, start - 2) : start + NEARBY]
        scores = {p: likeness(old[p][1]["text"], sentence["text"]) for p in near if old[p][0] == role}
        best = max(scores, key=scores.__getitem__, default=None)
        # The words for one picture are the same sentence, however they change.
        if best is not None and (role.source or scores[best] >= (ALIKE / 2 if best == at + 1 else ALIKE)):
            sentence["id"] = old[best][1]["id"]
            del spare[bisect_right(spare, best) - 1]
        at = places.get(sentence["id"], at)


def _match_sections(old: Sequence[Section], new: Sequence[Section]) -> None:
    """By their headings, then by their blocks, and last by their places."""
    new[0]["id"] = old[0]["id"]
    spare = {section["id"]: section for section in old[1:]}
    homes = {block["id"]: section["id"] for section in old for block in section["blocks"]}
    by_heading: defaultdict[str, deque[str]] = defaultdict(deque)
    for section in old[1:]:
        by_heading[section["heading"]["text"]].append(section["id"])
    for section in new[1:]:
        if same := by_heading[section["heading"]["text"]]:
            section["id"] = spare.pop(same.popleft())["id"]
    for section in new[1:]:
        shares = Counter(homes[b["id"]] for b in section["blocks"] if homes.get(b["id"]) in spare)
        if shares and not section["id"]:
            section["id"] = spare.pop(shares.most_common(1)[0][0])["id"]
    following = {above["id"]: below["id"] for above, below in pairwise(old)}
    for above, section in pairwise(new):
        if not section["id"] and following.get(above["id"]) in spare:
            section["id"] = spare.pop(following[above["id"]])["id"]
