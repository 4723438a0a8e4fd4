"""Changes a post that is stored in Ghost's format, Lexical, which is a JSON tree."""

import html
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import lxml.html

from agency.sites.changes import NewBlock, PostChange
from agency.sites.sentences import BREAK, StoredText, VisibleText, changed_sentences
from agency.sites.stored_html import HEADINGS, in_html

Node = dict[str, Any]
HOLD_HTML = ("html", "caption", "calloutText", "heading", "content")
TYPES = {"p": "paragraph", "li": "listitem", "a": "link", **dict.fromkeys(HEADINGS, "extended-heading")}
FORMATS = {"strong": 1, "em": 2, "s": 4, "code": 16}


def in_lexical(stored: str, change: PostChange) -> str:
    tree = json.loads(stored)
    places = list(_places([tree["root"]]))
    parts = [StoredText(path[-1][key], key in HOLD_HTML) for path, key in places]
    texts = changed_sentences(parts, change.sentences, html.escape)
    for (path, key), part, text in zip(places, parts, texts, strict=True):
        path[-1][key] = text
        if key == "text" and part.text != text and not text.strip():
            _prune(path)
    visible = VisibleText([part._replace(text=text) for part, text in zip(parts, texts, strict=True)])
    # Each goes right beside its neighbour, so of those below one, the last goes in first.
    above, below = ([each for each in change.blocks if each.goes_above is side] for side in (True, False))
    for block in [*above, *reversed(below)]:
        _add(block, places[visible.spot(block.beside, block.nth)[0]][0])
    is_same = tree == json.loads(stored)
    return stored if is_same else json.dumps(tree, ensure_ascii=False, separators=(",", ":"))


def _places(path: list[Node]) -> Iterator[tuple[list[Node], str]]:
    """The path from the root to each node that holds text, and the key that holds it."""
    node = path[-1]
    for key in ("text", "markdown", *HOLD_HTML):
        if isinstance(node.get(key), str):
            yield path, key
            if key != "text":
                yield [{"text": BREAK}], "text"
    for child in node.get("children", ()):
        yield from _places([*path, child])
    if "text" not in node and node.get("type") != "link":
        yield [{"text": "\n" if node.get("type") == "linebreak" else BREAK}], "text"


def _prune(path: list[Node]) -> None:
    """Takes out the outermost paragraph, item or list that has nothing left in it."""
    for parent, node in pairwise(path[:-1]):
        if _is_empty(node) and node.get("type") != "link":
            parent["children"] = [child for child in parent["children"] if child is not node]
            return


def _is_empty(node: Node) -> bool:
    return (
        not node["text"].strip()
        if "text" in node
        else all(map(_is_empty, node.get("children", [{"text": "x"}])))
    )


def _add(block: NewBlock, path: list[Node]) -> None:
    items = [depth for depth, node in enumerate(path) if node.get("type") == "listitem" and block.tag == "li"]
    if block.tag in ("li", "tr") and "html" in path[-1]:
        path[-1]["html"] = in_html(path[-1]["html"], PostChange(blocks=[block._replace(nth=0)]))
        return
    depth = items[-1] if items else 1
    siblings = path[depth - 1]["children"]
    at = next(at for at, each in enumerate(siblings) if each is path[depth])
    card = {"type": "html", "version": 1, "html": block.html}
    is_native = block.tag in TYPES and "<img" not in block.html and (items or block.tag != "li")
    node = next(_nodes(lxml.html.fragment_fromstring(block.html))) if is_native else card
    siblings.insert(at + (not block.goes_above), node)
    for number, item in enumerate(siblings if items else (), path[depth - 1].get("start", 1)):
        item["value"] = number


def _nodes(element: Any, format_: int = 0) -> Iterator[Node]:
    format_ |= FORMATS.get(element.tag, 0)
    children: list[Node] = []
    for child in element.xpath("node()"):
        if isinstance(child, str):
            children.append({"type": "extended-text", "version": 1, "text": str(child), "format": format_})
        else:
            children += [{"type": "linebreak", "version": 1}] if child.tag == "br" else _nodes(child, format_)
    if element.tag not in TYPES:
        yield from children
        return
    own = {"url": element.get("href")} if element.tag == "a" else {}
    own |= {"tag": element.tag} if element.tag in HEADINGS else {}
    yield {"type": TYPES[element.tag], "version": 1, "format": "", "indent": 0, "children": children, **own}
