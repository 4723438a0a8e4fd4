"""Edits to a new piece. Only this module knows who may change whose words, and what is checked again."""

from collections.abc import Collection, Iterable
from typing import Any, cast

from agents.piece.edits import Edit, Insert, Move, Remove, Replace, SetField, SetVerdict, SetWording
from agents.piece.markdown import margins
from agents.piece.parse import as_row
from agents.piece.types import CHART, Author, Block, Cut, Piece, Section, Sentence, new_sentence

_Node = dict[str, Any]
_CHILDREN = ("blocks", "sentences")


def apply(piece: Piece, edits: Iterable[Edit], *, by: Author, unlocked: Collection[str] = ()) -> Piece:
    """A model may change only its own sentences, and the imported ones whose ids are `unlocked`.

    An edit that it may not make is passed over. Whatever is new or reworded loses its verdict.
    """
    tree, wording = _Tree(piece, by, unlocked), dict[str, str | None](piece.get("wording", {}))
    for edit in edits:
        match edit:
            case Insert(node, parent, after):
                tree.insert(cast(_Node, node), parent, after)
            case Replace(id_, node):
                tree.replace(id_, cast(_Node, node))
            case Move(id_, parent, after):
                tree.move(id_, parent, after)
            case Remove(id_, reason):
                tree.remove(id_, reason)
            case SetField(name, text):
                tree.set_field(name, text)
            case SetWording(name, words) if by != "model":
                wording[name] = words
            case SetVerdict(id_, verdict, cites, mended):
                changes = {"verdict": verdict} | ({} if cites is None else {"cites": cites})
                tree.nodes[id_] |= changes | ({"mended": True} if mended else {})
    own = {name: words for name, words in wording.items() if words is not None}
    return {**tree.piece(), "wording": own} if own else tree.piece()


def same_words(one: str, other: str) -> bool:
    return one == other or one.split() == other.split()


class _Tree:
    """A piece taken apart by id, so that each edit costs little however long the piece is."""

    def __init__(self, piece: Piece, by: Author, unlocked: Collection[str]) -> None:
        self._by, self._unlocked = by, unlocked
        self._serial, self._cuts, self._front_matter = (
            piece["serial"],
            [*piece["cuts"]],
            piece["front_matter"],
        )
        self.nodes: dict[str, _Node] = {}
        self._children: dict[str, list[str]] = {"": []}
        self._parents: dict[str, str] = {}
        self._last_placed: dict[str, int] = {}
        self._fields = {name: s["id"] for name, s in {"title": piece["title"], **piece["fields"]}.items()}
        for sentence in (piece["title"], *piece["fields"].values()):
            self.nodes[sentence["id"]] = dict(sentence)
        self._children[""] = [self._add(cast(_Node, s), "", is_new=False) for s in piece["sections"]]

    def insert(self, node: _Node, parent: str, after: str) -> None:
        # A picture's path comes from the user only.
        is_picture = node.get("kind") == "figure" and not node["source"].startswith(CHART)
        if parent in self._children and not (is_picture and self._by == "model"):
            self._place(self._add(node, parent, is_new=True), parent, after)

    def move(self, id_: str, parent: str, after: str) -> None:
        if parent in self._children and id_ in self._parents:
            self._children[self._parents[id_]].remove(id_)
            self._place(id_, parent, after)

    def replace(self, id_: str, new: _Node) -> None:
        old = self.nodes[id_]
        if "text" in old:
            self._reword(old, new)
        elif self._by != "model" or old.get("source") == new.get("source") or self._is_own_chart(id_, new):
            own = {key: value for key, value in new.items() if key not in _CHILDREN}
            self.nodes[id_] = own | {key: old[key] for key in ("id", "heading") if key in old}

    def remove(self, id_: str, reason: str) -> None:
        node = self.nodes[id_]
        if "text" not in node:
            for child in [*self._children[id_], *([node["heading"]] if "heading" in node else [])]:
                self.remove(child, reason)
            if (
                "heading" in node
                and not self._children_with_text(id_)
                and not self.nodes[node["heading"]]["text"]
            ):
                node.pop("platform", None)
        elif self._may_change(node):
            if node["text"] and (reason or (self._by == "user" and node["cites"])):
                cut = Cut(section=self._section_of(id_), text=node["text"], reason=reason, by=self._by)
                self._cuts.append(cut)
            node |= {"text": "", "cites": [], "verdict": None, "author": "model", "gone": True}

    def set_field(self, name: str, text: str) -> None:
        if name == "front_matter":
            self._front_matter = text if self._by != "model" else self._front_matter
        elif name in self._fields:
            self._reword(self.nodes[self._fields[name]], dict(new_sentence(text)))
        else:
            self._fields[name] = self._add(dict(new_sentence(text)), None, is_new=True)

    def piece(self) -> Piece:
        sections: list[Section] = []
        for id_ in self._children[""]:
            node = self.nodes[id_]
            blocks = [block for child in self._children[id_] if (block := self._block(child))]
            if sections and not (self.nodes[node["heading"]]["text"] or "platform" in node):
                # With no heading, its text runs on from the section above.
                sections[-1]["blocks"] += blocks
            else:
                own = {"id": self._id(id_), "heading": self._sentence(node["heading"]), "blocks": blocks}
                sections.append(cast(Section, node | own))
        fields = {name: self._sentence(id_) for name, id_ in self._fields.items()}
        return {
            "title": fields.pop("title"),
            "fields": {name: sentence for name, sentence in fields.items() if sentence["text"]},
            "front_matter": self._front_matter,
            "sections": [{**section, "blocks": _well_nested(section["blocks"])} for section in sections],
            "cuts": self._cuts,
            "serial": self._serial,
        }

    def _add(self, node: _Node, parent: str | None, *, is_new: bool) -> str:
        id_: str = node["id"] if not is_new or node["id"][:1] == "+" else f"+{len(self.nodes)}."
        self.nodes[id_] = own = {key: value for key, value in node.items() if key not in _CHILDREN} | {
            "id": id_
        }
        if parent is not None:
            self._parents[id_] = parent
        if "text" in own and is_new:
            own |= self._standing(own["text"])
        elif "text" not in own:
            children = node.get("blocks") or node.get("sentences") or []
            self._children[id_] = [self._add(child, id_, is_new=is_new) for child in children]
        if "heading" in own:
            own["heading"] = self._add(node["heading"], id_, is_new=is_new)
        return id_

    def _place(self, id_: str, parent: str, after: str) -> None:
        siblings = self._children[parent]
        # Nothing goes ahead of the opening.
        at = 0 if parent else 1
        if self._parents.get(after) == parent and after != id_:
            # Edits come in reading order, so a search from the last one is short.
            last = self._last_placed.get(parent, 0)
            try:
                at = siblings.index(after, last) + 1
            except ValueError:
                at = siblings.index(after) + 1
        siblings.insert(at, id_)
        self._last_placed[parent] = at
        self._parents[id_] = parent

    def _standing(self, text: str) -> _Node:
        """The client's own lines need no checking."""
        verdict = {"ruling": "no_claim", "by": "code"} if self._by == "client" else None
        return {"author": self._by, "verdict": verdict if text else None}

    def _may_change(self, sentence: _Node) -> bool:
        author = sentence["author"]
        is_unlocked = author == "imported" and sentence["id"] in self._unlocked
        return self._by != "model" or author == "model" or is_unlocked

    def _reword(self, old: _Node, new: _Node) -> None:
        old.pop("gap", None)
        old |= {"gap": new["gap"]} if "gap" in new else {}
        if not self._may_change(old):
            return
        is_code = self.nodes.get(self._parents.get(old["id"], ""), {}).get("kind") == "code"
        is_same = old["text"] == new["text"] if is_code else same_words(old["text"], new["text"])
        # A model that hands a checked sentence back has not changed it, wherever it puts the marks.
        is_handed_back = self._by == "model" and old["verdict"]
        if is_same and self._by != "client" and (is_handed_back or old["cites"] == new["cites"]):
            old["text"] = new["text"]
        else:
            old.pop("mended", None)
            old |= {"text": new["text"], "cites": new["cites"]} | self._standing(new["text"])

    def _is_own_chart(self, id_: str, new: _Node) -> bool:
        sentences = (self.nodes[child] for child in self._children[id_])
        return str(new.get("source")).startswith(CHART) and all(map(self._may_change, sentences))

    def _children_with_text(self, id_: str) -> bool:
        return any(self.nodes[s]["text"] for block in self._children[id_] for s in self._children[block])

    def _section_of(self, id_: str) -> str:
        while self._parents.get(id_):
            id_ = self._parents[id_]
        return id_ if id_ in self._parents else self._children[""][0]

    def _id(self, id_: str) -> str:
        if id_[0] != "+":
            return id_
        self._serial += 1
        return str(self._serial)

    def _sentence(self, id_: str) -> Sentence:
        own = {key: value for key, value in self.nodes[id_].items() if key != "gone"}
        return cast(Sentence, own | {"id": self._id(id_)})

    def _block(self, id_: str) -> Block | None:
        node, children = self.nodes[id_], self._children[id_]
        kept = [child for child in children if "gone" not in self.nodes[child]]
        if not kept:
            return None
        if self._by == "model" and node["kind"] == "table":
            if kept == children[:1] != children and self._may_change(self.nodes[kept[0]]):
                return None
            if kept[0] != children[0]:
                # A row cannot take the place of the header.
                blank = as_row([""] * len(node["alignments"]))
                self.nodes[children[0]] |= {"text": blank, "verdict": {"ruling": "no_claim", "by": "code"}}
                kept.insert(0, children[0])
        sentences = [self._sentence(child) for child in kept]
        sentences[0].pop("gap", None)
        return cast(Block, node | {"id": self._id(id_), "sentences": sentences})


def _well_nested(blocks: list[Block]) -> list[Block]:
    """A block that has lost the start of its list item begins one itself."""
    return [
        {**block, "opens": len(block["within"]) - kept} if "within" in block else block
        for block, (_, _, kept) in zip(blocks, margins(blocks), strict=True)
    ]
