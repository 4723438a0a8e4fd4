"""Markdown to sections, blocks and sentences. They have no ids yet: `align` and `apply` give those."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from agents.piece.marks import mask_code, take_marks
from agents.piece.types import (
    CHART,
    Block,
    Kind,
    Piece,
    Section,
    Sentence,
    empty_piece,
    new_section,
    new_sentence,
)
from agents.text.sentences import EMOJI, sentence_spans

# A link's definition stays in the text, where the parser would drop it.
_PARSERS = {
    html: MarkdownIt("commonmark", {"html": html}).enable("table").disable(["reference", "inline"])
    for html in (False, True)
}
_INLINE = MarkdownIt("commonmark", {"html": False})
_INLINE.normalizeLink = str  # type: ignore[assignment]
_UNBROKEN = re.compile(
    r'(?<![\w"])"(?=\S)[^"]{1,600}(?<=\S)"(?!\w)|„[^“”]{1,600}[“”]|“[^“”]{1,600}”|«[^«»]{1,600}»'
    r"|「[^「」]{1,300}」|\[[^\[\]]{1,200}\]\([^)\s]{0,500}\)|\*\*[^*]{1,300}\*\*|(?<![\w*])\*\w[^*]{1,300}(?<=\S)\*"
)
"""A quotation, a link or emphasis. A full stop inside one ends no sentence."""
_OWN_LINE = re.compile(rf"^(.*)\n(?=({EMOJI}|[→—–] ?\w|#\w)|(.))", re.M)
_WRAP_WIDTHS = range(50, 121)


def parse(markdown: str, *, html: bool = False) -> Piece:
    """A level 1 heading that comes first is the title. With `html`, a block of it is kept as typed."""
    piece, sections = empty_piece(), [new_section()]
    piece["title"] = new_sentence("")
    for node in SyntaxTreeNode(_PARSERS[html].parse(markdown)).children:
        if node.type != "heading":
            sections[-1]["blocks"] += _blocks(node, [], 0)
        elif not (heading := _whole(" ".join(node.children[0].content.split())))["text"]:
            continue
        elif node.tag == "h1" and not sections[1:] and not piece["title"]["text"]:
            piece["title"] = heading
        else:
            section: Section = {**new_section(level=max(2, int(node.tag[1]))), "heading": heading}
            sections.append(section)
    return {**piece, "sections": sections}


def parse_blocks(markdown: str) -> list[Block]:
    return [block for section in parse(markdown)["sections"] for block in section["blocks"]]


def split_inline(inline: str) -> list[Sentence]:
    """The sentences of one paragraph. Where they end does not depend on the marks."""
    text, marks = take_marks(inline)
    sentences, ends = list[Sentence](), list[int]()
    for start, end in _spans(text):
        sentences.append(new_sentence(text[start:end]))
        if ends and (gap := text[ends[-1] : start]) != " ":
            sentences[-1]["gap"] = gap
        ends.append(end)
    for at, id_ in marks if sentences else ():
        cites = sentences[min(bisect_left(ends, at), len(ends) - 1)]["cites"]
        cites += [id_] * (id_ not in cites)
    return sentences


def cells(row: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row)[1:-1]]


def as_row(texts: list[str]) -> str:
    return "| " + " | ".join(text.strip().replace("|", "\\|") for text in texts) + " |"


def _spans(text: str) -> Iterator[tuple[int, int]]:
    masked = mask_code(text)
    inside = {at for found in _UNBROKEN.finditer(masked) for at in range(found.start() + 1, found.end())}
    opened = None
    breaks = [0, *(found.end() for found in _OWN_LINE.finditer(masked) if _is_meant(found)), len(masked)]
    spans = ((a + i, a + j) for a, b in pairwise(breaks) for i, j in sentence_spans(masked[a:b]))
    for start, end in spans:
        opened = start if opened is None else opened
        if end not in inside:
            yield opened, end
            opened = None


def _is_meant(line_break: re.Match[str]) -> bool:
    """Posts and sign-offs set a line apart with no full stop. An editor that wraps lines does not mean to."""
    above, bullet, first = line_break.groups("")
    return bool(bullet) or (len(above) not in _WRAP_WIDTHS and above[-1:].isalnum() and first.isupper())


def _whole(inline: str) -> Sentence:
    text, marks = take_marks(inline)
    return new_sentence(text.strip(), list(dict.fromkeys(id_ for _, id_ in marks)))


def _blocks(node: SyntaxTreeNode, within: list[str], opens: int) -> list[Block]:
    match node.type:
        case "blockquote":
            return _contents(node, [*within, ">"], opens + 1)
        case "bullet_list" | "ordered_list":
            marker = f"{node.attrs.get('start', 1) if node.type == 'ordered_list' else ''}{node.markup}"
            found: list[Block] = []
            for item in node.children:
                found += _contents(item, [*within, marker], 1 if found else opens + 1)
            return found
    block = _leaf(node)
    if within:
        block["within"], block["opens"] = within, opens
    return [block] if block["sentences"] else []


def _contents(container: SyntaxTreeNode, within: list[str], opens: int) -> list[Block]:
    found: list[Block] = []
    for child in container.children:
        found += _blocks(child, within, 0 if found else opens)
    return found


def _leaf(node: SyntaxTreeNode) -> Block:
    match node.type:
        case "fence" | "code_block":
            return {**_verbatim("code", node.content), "language": node.info.strip()}
        case "html_block":
            return _verbatim("html", node.content)
        case "hr":
            return _verbatim("rule", "---")
        case "table":
            return _table([row for group in node.children for row in group.children])
    inline = node.children[0].content
    if node.type == "heading":
        inline = f"**{inline}**" if inline else ""
    return _figure(inline) or {"id": "", "kind": "paragraph", "sentences": split_inline(inline)}


def _verbatim(kind: Kind, text: str) -> Block:
    return {"id": "", "kind": kind, "sentences": [new_sentence(text.rstrip("\n"))] if text.strip() else []}


def _table(rows: list[SyntaxTreeNode]) -> Block:
    sentences = []
    for row in rows:
        own = [_whole(cell.children[0].content) for cell in row.children]
        cites = dict.fromkeys(id_ for cell in own for id_ in cell["cites"])
        sentences.append(new_sentence(as_row([cell["text"] for cell in own]), list(cites)))
    alignments = [str(cell.attrs.get("style", "")).partition(":")[2] for cell in rows[0].children]
    return {"id": "", "kind": "table", "sentences": sentences, "alignments": alignments}


def _figure(inline: str) -> Block | None:
    """A paragraph that holds a picture and nothing else."""
    line = _whole(inline)
    tokens: list[Token] = _INLINE.parseInline(line["text"])[0].children or [] if inline[:2] == "![" else []
    if [token.type for token in tokens] != ["image"]:
        return None
    source, caption = str(tokens[0].attrs["src"]), " ".join(str(tokens[0].attrs.get("title", "")).split())
    cites = [source.rpartition(":")[2]] if source.startswith(CHART) else line["cites"]
    sentences = [new_sentence(text, cites) for text in (tokens[0].content, *filter(None, [caption]))]
    return {"id": "", "kind": "figure", "sentences": sentences, "source": source}
