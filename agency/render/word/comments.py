"""The comments of a Word document, each with its replies."""

from dataclasses import dataclass, replace
from typing import Any

from docx.document import Document
from docx.oxml.ns import qn

from agency.office.word_runs import keep_what_shows
from agency.render.syntax import one_line
from agency.render.word.package import parts_of, text_in, value, values

W15 = "{http://schemas.microsoft.com/office/word/2012/wordml}"


@dataclass(frozen=True)
class CommentReply:
    author: str
    text: str


@dataclass(frozen=True)
class WordComment:
    author: str
    text: str
    replies: tuple[CommentReply, ...] = ()
    anchor: str = ""
    """The plain text that it is on, or the whole paragraph if it is on a point."""
    block: str = ""
    """The id of the block that it is on, before the edits. Empty on the title or the source list."""
    resolved: bool = False


def comments_in(document: Document) -> dict[str, WordComment]:
    """By id. Word ties a reply to its comment, and marks one as done, by the ids of their last paragraphs."""
    extended = {each.get(f"{W15}paraId"): each for each in _children(document, "commentsExtended")}
    found: dict[str, WordComment] = {}
    roots: dict[str, str] = {}
    for element in _children(document, "comments"):
        keep_what_shows(element, {})
        author, text = one_line(element.get(qn("w:author"), "")), text_in(element)
        own = value(element, "(.//w:p)[last()]/@w14:paraId")
        facts = extended.get(own, {})
        roots[own] = roots.get(facts.get(f"{W15}paraIdParent"), element.get(qn("w:id")))
        if root := found.get(roots[own]):
            found[roots[own]] = replace(root, replies=(*root.replies, CommentReply(author, text)))
        else:
            found[roots[own]] = WordComment(author, text, resolved=facts.get(f"{W15}done") in ("1", "true"))
    return {id_: comment for id_, comment in found.items() if comment.text or comment.replies}


def _children(document: Document, kind: str) -> list[Any]:
    return [child for _, root in parts_of(document, kind) for child in values(root, "*")]
