"""Makes in a piece's Markdown the changes that were made to its Word document, and no others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from agents.text.likeness import likeness
from agency.render.syntax import PARSER
from agency.render.word.paragraphs import Kind, Paragraph
from agency.render.word.spans import Span, as_markdown, respelled, spans_of
from agents.text.words import WIDE

TOKEN = re.compile(rf"[{WIDE}]|[^\W_{WIDE}]+|\s+|.")
MARGIN = re.compile(r"(?:[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]+)*[ \t>]*")
ROWS = ("header", "row")
SAME_PARAGRAPH = 0.3
NEARBY = 30


@dataclass
class Block:
    """A paragraph as it was exported, and where the Markdown has it."""

    paragraph: Paragraph
    sources: list[str]
    """The Markdown of each cell."""
    first: int
    end: int


class Original:
    def __init__(self, markdown: str, keeps_lines: bool) -> None:
        self._lines, self._keeps_lines = markdown.split("\n"), keeps_lines
        self.blocks = list(self._blocks(SyntaxTreeNode(PARSER.parse(markdown)), "text", -1))
        spans = (span for block in self.blocks for cell in block.paragraph.cells for span in cell)
        self._urls = {_loosely(span.url): span.url for span in spans}

    def rewritten(self, paragraphs: list[Paragraph]) -> list[tuple[str, str]]:
        """For each paragraph, what parts it from the one before, and its Markdown."""
        origins, written = self._origins(paragraphs), []
        margins: dict[int, int] = {}
        for index, (new, old) in enumerate(zip(paragraphs, origins, strict=True)):
            block = None if old is None else self.blocks[old]
            text = self._markdown(new, block, margins.get(new.level - 1, 0))
            if new.kind == "item":
                margins[new.level] = len(_margin(text))
            if not index:
                gap = ""
            elif (
                old and origins[index - 1] == old - 1 and self._keeps_its_kind(paragraphs[index - 1], old - 1)
            ):
                between = self._lines[self.blocks[old - 1].end : self.blocks[old].first]
                gap = "\n".join(["", *between, ""]) if self._keeps_its_kind(new, old) else "\n\n"
            else:
                gap = "\n" if new.kind == "row" or _is_one_list(paragraphs[index - 1], new) else "\n\n"
            written.append((gap, text))
        return written

    def _blocks(self, parent: SyntaxTreeNode, kind: Kind, depth: int) -> Iterator[Block]:
        for index, node in enumerate(parent.children):
            first, end = node.map or (0, 0)
            if node.type in ("fence", "code_block"):
                yield Block(Paragraph("code", [[Span(node.content.rstrip("\n"))]]), [], first, end)
            elif node.type == "hr":
                yield Block(Paragraph("rule", [[]]), [], first, end)
            elif node.type == "tr":
                is_header = parent.type == "thead"
                yield self._block("header" if is_header else "row", node.children, first, end + is_header)
            elif node.type == "heading":
                yield self._block("heading", [node], first, end, int(node.tag[1]))
            elif node.type == "paragraph" and parent.type == "list_item" and not index:
                assert parent.parent
                block = self._block("item", [node], first, end, depth)
                if parent.parent.type == "ordered_list":
                    start = int(parent.parent.attrs.get("start", 1))
                    block.paragraph.number = start + parent.parent.children.index(parent)
                yield block
            elif node.type == "paragraph":
                yield self._block(kind, [node], first, end)
            else:
                inner = "quote" if node.type == "blockquote" else kind
                yield from self._blocks(node, inner, depth + node.type.endswith("_list"))

    def _block(self, kind: Kind, nodes: list[SyntaxTreeNode], first: int, end: int, level: int = 0) -> Block:
        cells = [list(spans_of(node, self._keeps_lines)) for node in nodes]
        return Block(Paragraph(kind, cells, level), [node.children[0].content for node in nodes], first, end)

    def _origins(self, paragraphs: list[Paragraph]) -> list[int | None]:
        """The block that each paragraph is, was moved from, or is an edit of."""
        old, new = [block.paragraph.text for block in self.blocks], [each.text for each in paragraphs]
        origins: list[int | None] = [None] * len(new)
        steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        spare = {old[i]: i for tag, low, high, _, _ in steps if tag != "equal" for i in range(low, high)}
        for tag, low, high, start, end in steps:
            for index in range(start, end):
                near = range(max(low, low + index - start - NEARBY), min(high, low + index - start + NEARBY))
                if tag == "equal" or (high - low == end - start and new[index] not in spare):
                    origins[index] = low + index - start
                elif new[index] in spare:
                    origins[index] = spare[new[index]]
                elif (
                    near
                    and (best := max((likeness(old[i], new[index]), i) for i in near))[0] >= SAME_PARAGRAPH
                ):
                    origins[index] = best[1]
        return origins

    def _keeps_its_kind(self, new: Paragraph, index: int) -> bool:
        return _shape(new) == _shape(self.blocks[index].paragraph)

    def _markdown(self, new: Paragraph, block: Block | None, indent: int) -> str:
        lines = self._lines[block.first : block.end] if block else []
        same = block if block and _shape(block.paragraph) == _shape(new) else None
        if new.kind == "rule":
            return lines[0] if same else "---"
        if new.kind == "code":
            return "\n".join(lines if same and same.paragraph.text == new.text else _fenced(new, lines))
        cells = self._cells(new, block)
        if same and cells == same.sources:
            text = "\n".join(lines)
        elif new.kind in ROWS:
            rule = lines[1:] if same else ["|---" * len(cells) + "|"] * (new.kind == "header")
            text = "\n".join(["| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |", *rule])
        elif new.kind == "heading":
            text = f"{'#' * new.level} {' '.join(cells[0].split())}"
        else:
            bullet = " " * indent + ("- " if new.number is None else f"{new.number}. ")
            margin = _margin(lines[0]) if same else {"item": bullet, "quote": "> "}.get(new.kind, "")
            words = re.sub(r"(?m)^(?=#{1,6} |```|~~~)", r"\\", cells[0])
            text = margin + words.replace("\n", "\n" + re.sub(r"[^>\t]", " ", margin))
        is_renumbered = same and same.paragraph.number != new.number
        return re.sub(r"\d+", str(new.number), text, count=1) if is_renumbered else text

    def _cells(self, new: Paragraph, block: Block | None) -> list[str]:
        cells = [self._spelled(new, cell) for cell in new.cells]
        if not block or len(block.sources) != len(cells):
            return cells
        return [
            self._carried(source, self._spelled(new, old), now)
            for source, old, now in zip(block.sources, block.paragraph.cells, cells, strict=True)
        ]

    def _spelled(self, paragraph: Paragraph, cell: list[Span]) -> str:
        """Headings are bold by nature, and LibreOffice respells addresses."""
        inherent = {"strong"} if paragraph.kind in ("header", "heading") else set()
        spans = (
            Span(text, styles - inherent, self._urls.get(_loosely(url), url)) for text, styles, url in cell
        )
        return as_markdown(spans, self._keeps_lines)

    def _carried(self, source: str, old: str, new: str) -> str:
        """`source`, which Word's text spells as `old`, with the changes that make `old` into `new`."""
        if old == new:
            return source
        theirs, before, after = (TOKEN.findall(text) for text in (source, old, new))
        # Where each stretch that the source spells in its own way starts: its end, and that spelling.
        own = {
            start: (end, "".join(theirs[low:high]))
            for tag, start, end, low, high in _steps(before, theirs)
            if tag != "equal"
        }
        pieces: list[str] = []
        for tag, start, end, low, high in _steps(before, after):
            pieces += after[low:high] if tag != "equal" else _respelled(before, start, end, own)
        merged = "".join(pieces)
        means_the_same = respelled(merged, self._keeps_lines) == respelled(new, self._keeps_lines)
        return merged if means_the_same else new


def _respelled(tokens: list[str], start: int, end: int, own: dict[int, tuple[int, str]]) -> Iterator[str]:
    while start <= end:
        stop, spelling = own.get(start, (end + 1, ""))
        if stop <= end:
            del own[start]
            start = stop
            yield spelling
        else:
            yield from tokens[start : min(start + 1, end)]
            start += 1


def _steps(old: list[str], new: list[str]) -> list[tuple[str, int, int, int, int]]:
    return list(SequenceMatcher(None, old, new, autojunk=len(new) > 2000).get_opcodes())


def _shape(paragraph: Paragraph) -> tuple[object, ...]:
    return paragraph.kind, paragraph.level, paragraph.number is None, len(paragraph.cells)


def _is_one_list(before: Paragraph, after: Paragraph) -> bool:
    same_sort = (before.number is None) == (after.number is None)
    return before.kind == after.kind == "item" and (same_sort or before.level != after.level)


def _margin(line: str) -> str:
    found = MARGIN.match(line)
    return found[0] if found else ""


def _fenced(code: Paragraph, old_lines: list[str]) -> list[str]:
    text = "".join(span.text for span in code.cells[0]).strip("\n")
    opening = re.match(r"([ >]*)(?:`{3,}|~{3,})(.*)", old_lines[0] if old_lines else "")
    margin, language = opening.groups() if opening else ("", "")
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return [margin + line for line in (fence + language, *text.split("\n"), fence)]


def _loosely(url: str) -> str:
    return unquote(url).rstrip("/")
