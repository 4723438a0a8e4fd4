"""Edits to a new piece. Only this module knows who may change whose words, and what is checked again."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from agents.piece.edits import Edit, Insert, Move, Remove, Replace, SetField, SetVerdict, SetWording
from agents.piece.markdown import margins
from agents.piece.parse import as_row
from agents.piece.types import CHART, Author, Block, Cut, Piece, Section, Sentence, new_sentence

_PARTS = ("heading", "sections", "blocks", "sentences")
_NO_CLAIM = {"ruling": "no_claim", "by": "code"}


def apply(piece: Piece, edits: Iterable[Edit], *, by: Author, unlocked: Collection[str] = ()) -> Piece:
    """A model may change only its own sentences, and the imported ones whose ids are `unlocked`.

    An edit that it may not make is passed over. Whatever is new or reworded loses its verdict.
    """
    tree = _Tree(piece, by, unlocked)
    for edit in edits:
        match edit:
            case Insert(node, parent, after):
                tree.insert(node, parent, after)
            case Move(id_, parent, after) if parent in tree.nodes and id_ in tree.nodes:
                tree.place(tree.nodes[id_], parent, after)
            case Replace(id_, node):
                tree.replace(tree.nodes[id_], node)
            case Remove(id_, reason):
                tree.remove(tree.nodes[id_], reason)
            case SetField("front_matter", text):
                piece = piece if by == "model" else {**piece, "front_matter": text}
            case SetField(name, text):
                tree.set_field(name, text)
            case SetWording(name, words) if by != "model":
                others = {key: own for key, own in piece.get("wording", {}).items() if key != name}
                piece = {**piece, "wording": others if words is None else {**others, name: words}}
            case SetVerdict(id_, verdict, cites, mended):
                changes = {"verdict": verdict} | ({} if cites is None else {"cites": cites})
                tree.nodes[id_].own |= changes | ({"mended": True} if mended else {})
    return tree.as_piece(piece)


def same_words(one: str, other: str) -> bool:
    return one == other or one.split() == other.split()


@dataclass(eq=False)
class _Node:
    """A section, a block or a sentence."""

    own: dict[str, Any]
    """Its values, without its parts."""
    children: list["_Node"] = field(default_factory=list)
    headings: list["_Node"] = field(default_factory=list)
    """A section has one."""
    parent: "_Node | None" = None
    is_gone: bool = False
    last_placed: int = 0


class _Tree:
    """A piece taken apart by id, so that each edit costs little however long the piece is."""

    def __init__(self, piece: Piece, by: Author, unlocked: Collection[str]) -> None:
        self._by, self._unlocked = by, unlocked
        self._serial, self._cuts = piece["serial"], [*piece["cuts"]]
        self.nodes: dict[str, _Node] = {}
        self._fields = {
            name: self._add(s) for name, s in {"title": piece["title"], **piece["fields"]}.items()
        }
        self._root = self._add({"id": "", "sections": piece["sections"]})

    def _add(self, values: Mapping[str, Any], *, is_new: bool = False) -> _Node:
        node = _Node({key: value for key, value in values.items() if key not in _PARTS})
        node.children = [self._add(c, is_new=is_new) for key in _PARTS[1:] for c in values.get(key, ())]
        node.headings = [self._add(values["heading"], is_new=is_new)] if "heading" in values else []
        for part in (*node.children, *node.headings):
            part.parent = node
        if is_new:
            node.own["id"] = values["id"] if values["id"][:1] == "+" else "+"
            node.own |= self._standing(values["text"]) if "text" in values else {}
        self.nodes[node.own["id"]] = node
        return node

    def insert(self, values: Mapping[str, Any], parent: str, after: str) -> None:
        # A picture's path comes from the user only.
        if parent in self.nodes and (self._by != "model" or values.get("source", CHART).startswith(CHART)):
            self.place(self._add(values, is_new=True), parent, after)

    def set_field(self, name: str, text: str) -> None:
        if name not in self._fields:
            self._fields[name] = self._add(new_sentence(""), is_new=True)
        self._reword(self._fields[name], new_sentence(text))

    def place(self, node: _Node, parent_id: str, after_id: str) -> None:
        parent, after = self.nodes[parent_id], self.nodes.get(after_id)
        if node.parent:
            node.parent.children.remove(node)
        # Nothing goes ahead of the opening.
        at = 1 if parent is self._root else 0
        if after and after.parent is parent and after is not node:
            # Edits come in reading order, so a search from the last one is short.
            try:
                at = parent.children.index(after, parent.last_placed) + 1
            except ValueError:
                at = parent.children.index(after) + 1
        parent.children.insert(at, node)
        parent.last_placed, node.parent = at, parent

    def replace(self, node: _Node, new: Mapping[str, Any]) -> None:
        if "text" in node.own:
            self._reword(node, new)
            return
        is_own_chart = str(new.get("source")).startswith(CHART) and all(map(self._may_change, node.children))
        if self._by != "model" or node.own.get("source") == new.get("source") or is_own_chart:
            node.own = {key: value for key, value in new.items() if key not in _PARTS} | {
                "id": node.own["id"]
            }

    def remove(self, node: _Node, reason: str) -> None:
        parts, own = [*node.children, *node.headings], node.own
        for part in parts:
            self.remove(part, reason)
        if "text" not in own:
            node.is_gone = all(part.is_gone for part in parts)
            if node.is_gone:
                own.pop("platform", None)
        elif self._may_change(node):
            if own["text"] and (reason or (self._by == "user" and own["cites"])):
                cut = Cut(section=self._section_of(node), text=own["text"], reason=reason, by=self._by)
                self._cuts.append(cut)
            own |= {"text": "", "cites": [], "verdict": None, "author": "model"}
            node.is_gone = True

    def as_piece(self, rest: Piece) -> Piece:
        sections: list[Section] = []
        for node in self._root.children:
            blocks = list(filter(None, map(self._block, node.children)))
            if sections and not (node.headings[0].own["text"] or "platform" in node.own):
                # With no heading, its text runs on from the section above.
                sections[-1]["blocks"] += blocks
            else:
                own = self._named(node) | {"heading": self._named(node.headings[0]), "blocks": blocks}
                sections.append(own)
        fields: dict[str, Sentence] = {name: self._named(node) for name, node in self._fields.items()}
        return {
            **rest,
            "title": fields.pop("title"),
            "fields": {name: sentence for name, sentence in fields.items() if sentence["text"]},
            "sections": [{**section, "blocks": _well_nested(section["blocks"])} for section in sections],
            "cuts": self._cuts,
            "serial": self._serial,
        }

    def _standing(self, text: str) -> dict[str, Any]:
        """The client's own lines need no checking."""
        return {"author": self._by, "verdict": {**_NO_CLAIM} if text and self._by == "client" else None}

    def _may_change(self, sentence: _Node) -> bool:
        author = sentence.own["author"]
        is_unlocked = author == "imported" and sentence.own["id"] in self._unlocked
        return self._by != "model" or author == "model" or is_unlocked

    def _reword(self, node: _Node, new: Mapping[str, Any]) -> None:
        old = node.own
        old.pop("gap", None)
        old |= {"gap": new["gap"]} if "gap" in new else {}
        if not self._may_change(node):
            return
        is_code = node.parent and node.parent.own.get("kind") == "code"
        is_same = old["text"] == new["text"] if is_code else same_words(old["text"], new["text"])
        # A model that hands a checked sentence back has not changed it, wherever it puts the marks.
        is_handed_back = self._by == "model" and old["verdict"]
        if is_same and self._by != "client" and (is_handed_back or old["cites"] == new["cites"]):
            old["text"] = new["text"]
        else:
            old.pop("mended", None)
            old |= {"text": new["text"], "cites": new["cites"]} | self._standing(new["text"])

    def _section_of(self, node: _Node) -> str:
        """The opening stands for the title and the fields."""
        while node.parent and not node.headings:
            node = node.parent
        return str((node if node.headings else self._root.children[0]).own["id"])

    def _named(self, node: _Node) -> Any:
        """Its values, with an id for good if it is new."""
        if node.own["id"][0] != "+":
            return node.own
        self._serial += 1
        return node.own | {"id": str(self._serial)}

    def _block(self, node: _Node) -> Block | None:
        if not (kept := [child for child in node.children if not child.is_gone]):
            return None
        if self._by == "model" and node.own["kind"] == "table":
            header = node.children[0]
            if kept == [header] != node.children and self._may_change(header):
                return None
            if header.is_gone:
                # A row cannot take the place of the header.
                header.own |= {"text": as_row([""] * len(node.own["alignments"])), "verdict": {**_NO_CLAIM}}
                kept.insert(0, header)
        kept[0].own.pop("gap", None)
        sentences = [*map(self._named, kept)]
        return cast(Block, self._named(node) | {"sentences": sentences})


def _well_nested(blocks: list[Block]) -> list[Block]:
    """A block that has lost the start of its list item begins one itself."""
    return [
        {**block, "opens": len(block["within"]) - kept} if "within" in block else block
        for block, (_, _, kept) in zip(blocks, margins(blocks), strict=True)
    ]
