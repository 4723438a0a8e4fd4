"""Short forms of a draft or a source, for prompts that have no room for the whole."""

import re
from collections.abc import Sequence

from agents.piece.marks import take_marks
from agents.ports import Passage
from agents.text.sentences import split_sentences
from agents.text.words import WIDE, count_words

NUMBERING = re.compile(
    r"^(?:Notes$|Standard input$|(?:\d{1,3}|[A-Z])(?:\.\d+)+\.?\s+|\d+[.)]\s+)|(?:^|, )row \d+$"
)
WORD = re.compile(rf"[{WIDE}]\s*|[^\s{WIDE}]+\s*")
LONGEST_HEADING = 90
SIGNATURE = re.compile(r"(?<=\w)\(.{30,}")


def abridged(text: str, words: int) -> str:
    """A long text with each paragraph cut to its first sentences."""
    paragraphs = text.split("\n\n")
    if count_words(text) <= words:
        return text
    shorter = "\n\n".join(start_of(paragraph, words // len(paragraphs)) for paragraph in paragraphs)
    return shorter if count_words(shorter) < 1.2 * words else first_words(shorter, words)


def start_of(text: str, words: int) -> str:
    """Whole sentences from the start, until there are about so many words."""
    kept: list[str] = []
    for sentence in split_sentences(take_marks(text)[0]):
        if (words := words - count_words(sentence)) < 0 and kept:
            break
        kept.append(sentence)
    return " ".join(kept)


def first_words(text: str, words: int) -> str:
    """On one line, and cut wherever the count runs out."""
    found = WORD.findall(" ".join(text.split()))
    return "".join(found[:words]).rstrip() + ("…" if 0 < words < len(found) else "")


def lead_of(document: Sequence[Passage], words: int) -> str:
    """How a document opens, which is where it says that it is old, a draft or of narrow scope."""
    return first_words(" ".join(passage.text for passage in document[:3]), words)


def trail_of(passage: Passage) -> tuple[str, ...]:
    """The headings over a passage, without their numbering, the document's title, a row or a time."""
    headings = (*passage.parents, "" if passage.speaker else passage.heading)
    bare = dict.fromkeys(SIGNATURE.sub("(…)", NUMBERING.sub("", h)[:LONGEST_HEADING]) for h in headings)
    return tuple(heading for heading in bare if heading and heading != passage.title)
