"""Brings a translation in step with its original. What has not changed there stays as it is here."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, cast

from agents.data.plots import Undrawable, plot_of
from agents.piece.types import CHART, Piece, Sentence
from agents.piece.walk import blocks_in, walk
from agents.ports import Passage

_Node = dict[str, Any]
OWN_IDS = 10**9
"""Where the ids of a translation's own nodes start, so that none is ever one of the original's."""
SAID_IN_FRONT = re.compile(
    r"^((?:title|search_title|description|summary|excerpt|subject|preview) ?[:=] *)([^\s|>].*)$", re.M
)


def translatable(piece: Piece) -> dict[str, Sentence]:
    """By id. Code, rules, HTML and the date stay as they are."""
    return {
        sentence["id"]: sentence
        for sentence, _, block, field in walk(piece)
        if field != "date" and (not block or block["kind"] in ("paragraph", "table", "figure"))
        if any(map(str.isalnum, sentence["text"]))
    }


def labels_in(piece: Piece, passages: Mapping[str, Passage]) -> list[str]:
    """The words that are in no sentence: those of charts and of the user's front matter."""
    found = [_unquoted(value) for _, value in SAID_IN_FRONT.findall(piece["front_matter"])]
    for block in blocks_in(piece["sections"]):
        kind, _, id_ = block.get("source", "").removeprefix(CHART).partition(":")
        with suppress(Undrawable):
            plot = plot_of(kind, passages.get(id_))
            found += [*plot.labels, *plot.series]
    return [label for label in dict.fromkeys(found) if any(map(str.isalpha, label))]


def in_front_matter(head: str, labels: Mapping[str, str]) -> str:
    def translated(line: re.Match[str]) -> str:
        text = labels.get(_unquoted(line[2]))
        return line[1] + json.dumps(text, ensure_ascii=False) if text else line[0]

    return SAID_IN_FRONT.sub(translated, head)


def _unquoted(value: str) -> str:
    with suppress(ValueError):
        return str(json.loads(value))
    return value.strip().strip("'\"")


class _Index:
    """A piece's nodes by id, with the parent and the children of each."""

    def __init__(self, piece: Piece) -> None:
        self.nodes: dict[str, _Node] = {s["id"]: dict(s) for s in (piece["title"], *piece["fields"].values())}
        self.parents: dict[str, str] = {}
        self.children: dict[str, list[str]] = {}
        self._add("", cast(list[_Node], piece["sections"]))

    def _add(self, parent: str, nodes: list[_Node]) -> None:
        self.children[parent] = [node["id"] for node in nodes]
        for node in nodes:
            self.nodes[node["id"]], self.parents[node["id"]] = node, parent
            if "heading" in node:
                self.nodes[node["heading"]["id"]] = node["heading"]
            self._add(node["id"], node.get("blocks") or node.get("sentences") or [])


def followed(own: Piece, then: Piece, now: Piece, again: set[str], ids: Mapping[str, str]) -> Piece:
    """The translation `own`, with what its original has changed from `then` to `now`.

    The sentences that are to be translated `again` get the original's words. `ids` are the translation's
    ids for the original's passages.
    """
    ours, old, new = _Index(own), _Index(then), _Index(now)
    # What was added or moved in the translation itself stays where it was put, if that place still exists.
    placed = {
        id_
        for id_, parent in ours.parents.items()
        if old.parents.get(id_) != parent and (parent in new.children or parent not in old.children)
    }

    def sentence(id_: str) -> _Node | None:
        mine, was, theirs = (index.nodes.get(id_) for index in (ours, old, new))
        if not theirs:
            # The client's lines are placed afresh.
            return mine if mine and not was and mine["author"] != "client" else None
        cites = [ids.get(each, each) for each in theirs["cites"]]
        if id_ in again or not was or was["text"] != theirs["text"]:
            return {**theirs, "cites": cites}
        return mine and {**mine, "cites": mine["cites"] if was["cites"] == theirs["cites"] else cites}

    def inside(parent: str) -> Iterator[Any]:
        theirs = [id_ for id_ in new.children.get(parent, []) if id_ not in placed]
        mine = [id_ for id_ in ours.children.get(parent, []) if id_ in placed or id_ in theirs]
        is_same = old.children.get(parent) == new.children.get(parent)
        return filter(None, map(node, _woven(mine, theirs) if is_same else _woven(theirs, mine)))

    def node(id_: str) -> _Node | None:
        mine, was, theirs = (index.nodes.get(id_, {}) for index in (ours, old, new))
        if "text" in (theirs or mine):
            return sentence(id_)
        merged = dict(mine if mine and _frame(theirs) in ({}, _frame(was)) else theirs)
        if theirs.get("source", "").startswith(CHART):
            chart, _, passage = theirs["source"].rpartition(":")
            merged["source"] = f"{chart}:{ids.get(passage, passage)}"
        if "sentences" in merged:
            sentences = list(inside(id_))
            return {**merged, "sentences": sentences} if sentences else None
        blocks, heading = list(inside(id_)), sentence((theirs or mine)["heading"]["id"])
        bare = {**merged["heading"], "text": ""}
        return {**merged, "heading": heading or bare, "blocks": blocks} if blocks or heading else None

    fields = {name: sentence(field["id"]) for name, field in (own["fields"] | now["fields"]).items()}
    return {
        **own,
        "title": cast(Sentence, sentence(now["title"]["id"])),
        "fields": {name: cast(Sentence, field) for name, field in fields.items() if field},
        "front_matter": (own if then["front_matter"] == now["front_matter"] else now)["front_matter"],
        "sections": list(inside("")),
        "serial": max(own["serial"], OWN_IDS),
    }


def _frame(node: _Node) -> _Node:
    return {key: value for key, value in node.items() if key not in ("heading", "blocks", "sentences")}


def _woven(first: list[str], second: list[str]) -> list[str]:
    """The first list, with each id that only the second has behind the one that it follows there."""
    woven, at = [*first], 0
    for id_ in second:
        if id_ not in woven:
            woven.insert(at, id_)
        at = woven.index(id_) + 1
    return woven
