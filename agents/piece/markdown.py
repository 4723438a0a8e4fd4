"""Blocks to Markdown, which `parse` reads back as the same blocks."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from agents.piece.marks import as_marks, mask_code, with_marks
from agents.piece.parse import as_row, cells
from agents.piece.types import Block, Piece, Section, Sentence
from agents.piece.walk import numbered
from agents.text.markup import fenced

Spell = Callable[[Block, Sentence], str]
"""How a sentence is written out. Each output has its own way to cite and to escape."""
RULES = {"left": ":---", "center": ":---:", "right": "---:", "": "---"}


def marked(block: Block, sentence: Sentence) -> str:
    """As a model sees it. A row's marks stand with its label, and code takes none."""
    marks = as_marks(sentence["cites"])
    if block["kind"] == "table":
        first, *rest = cells(sentence["text"])
        return as_row([f"{first} {marks}", *rest])
    return with_marks(sentence["text"], marks) if block["kind"] == "paragraph" else sentence["text"]


def unmarked(block: Block, sentence: Sentence) -> str:
    return sentence["text"]


def without_comments(piece: Piece) -> Piece:
    """A copy for readers. What the user put between <!-- and --> is for the Markdown file alone."""
    sections: list[Section] = []
    for section in piece["sections"]:
        parts = ((b, [*_uncommented(b["sentences"], b["kind"])]) for b in section["blocks"])
        blocks: list[Block] = [{**block, "sentences": own} for block, own in parts if own]
        heading = next(_uncommented([section["heading"]], "heading"), section["heading"])
        sections.append({**section, "heading": heading, "blocks": blocks})
    return {**piece, "sections": sections}


def _uncommented(sentences: Sequence[Sentence], kind: str) -> Iterator[Sentence]:
    is_open, ends = False, kind == "html" or (kind != "code" and any("-->" in s["text"] for s in sentences))
    for sentence in sentences:
        text = "<!--" * is_open + sentence["text"]
        is_typed = is_open or sentence["author"] != "model"
        while ends and is_typed and (start := mask_code(text).find("<!--")) >= 0:
            _, end, rest = text[start:].partition("-->")
            text, is_open = (text[:start].rstrip() + rest).strip(), not end
        if text or not sentence["text"]:
            yield {**sentence, "text": text}


def headings(piece: Piece) -> dict[str, str]:
    """By section id. A post's gives its number and its platform."""
    return {section["id"]: _heading(number, section) for number, section in numbered(piece).items()}


def _heading(number: int, section: Section) -> str:
    text = section["heading"]["text"]
    return f"{number}. {section['platform']}: {text}".removesuffix(": ") if "platform" in section else text


def piece_markdown(piece: Piece, spell: Spell = marked, only: Sequence[Section] | None = None) -> str:
    """The title and the text, or `only` some sections."""
    parts = [heading_markdown(1, piece["title"]["text"])] if only is None else []
    for number, section in numbered(piece).items():
        if only is None or section in only:
            parts.append(heading_markdown(section["level"], _heading(number, section)))
            parts.append(blocks_markdown(section["blocks"], spell))
    return "\n\n".join(filter(None, parts))


def heading_markdown(level: int, text: str) -> str:
    # Hashes at the end of a heading are dropped, unless more follow them.
    return text and f"{'#' * level} {text}{' #' * text.endswith('#')}"


def blocks_markdown(blocks: Sequence[Block], spell: Spell = marked) -> str:
    lines: list[str] = []
    for before, block, (first, rest, kept) in zip([None, *blocks], blocks, margins(blocks), strict=False):
        if before and not _is_next_item(before, block, kept):
            lines.append("".join(rest[:kept]).rstrip())
        top, *others = block_markdown(block, spell).split("\n")
        lines += [
            "".join(first) + top,
            *("".join(rest) + line if line else "".join(rest).rstrip() for line in others),
        ]
    return "\n".join(lines)


def margins(blocks: Sequence[Block]) -> Iterator[tuple[list[str], list[str], int]]:
    """For each block: the markers of its first line and of its others, and how many carry on from above."""
    above: list[str] = []
    counts: list[int] = []
    for block in blocks:
        within = block.get("within", [])
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(above, within, strict=False))))
        kept = min(shared, len(within) - block.get("opens", 0))
        counts = [*counts[:kept], *(counts[kept] + 1 for _ in range(kept < shared))]
        counts += [0] * (len(within) - len(counts))
        markers = [
            f"{int(marker[:-1]) + count}{marker[-1]} " if marker[:-1] else f"{marker} "
            for marker, count in zip(within, counts, strict=True)
        ]
        rest = [marker if marker == "> " else " " * len(marker) for marker in markers]
        yield [*rest[:kept], *markers[kept:]], rest, kept
        above = within


def block_markdown(block: Block, spell: Spell = marked) -> str:
    """Without the markers of the lists and quotations that it stands in."""
    texts = [spell(block, sentence) for sentence in block["sentences"]]
    match block["kind"]:
        case "paragraph":
            gaps = ["", *(sentence.get("gap", " ") for sentence in block["sentences"][1:])]
            return "".join(gap + text for gap, text in zip(gaps, texts, strict=True))
        case "table":
            rule = "|" + "|".join(RULES[each] for each in block["alignments"]) + "|"
            return "\n".join([texts[0], rule, *texts[1:]])
        case "code":
            return fenced(texts[0], block["language"])
        case "figure":
            source = f"<{block['source']}>" if set(" ()") & set(block["source"]) else block["source"]
            caption = "".join(
                ' "' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts[1:2]
            )
            return f"![{texts[0]}]({source.replace(chr(92), chr(92) * 2)}{caption})"
        case "rule":
            # In a list, dashes would be taken for its marker.
            return "___" if block.get("within") else "---"
    return texts[0]


def _is_next_item(before: Block, block: Block, kept: int) -> bool:
    """Whether it follows with no blank line. Only a list that counts from 1 may break into a paragraph."""
    above, within = before.get("within", []), block.get("within", [])
    if kept >= len(within) or within[kept] == ">" or before["kind"] != "paragraph":
        return False
    is_nested = len(above) == kept > 0 and above[-1] != ">" and within[kept][:-1] in ("", "1")
    return is_nested or above[kept : kept + 1] == within[kept : kept + 1]
