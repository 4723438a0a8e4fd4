"""Short forms of a draft or a source, for prompts that have no room for the whole."""

import re
from collections.abc import Sequence

from agents.ports import Passage
from agents.state import Section
from agents.text.prose import sentences, strip_cites
from agents.text.sentences import split_sentences
from agents.text.words import WIDE, count_words, estimate_tokens

NUMBERING = re.compile(r"^(?:Notes$|Standard input$|[\dA-Z](?:\.\d+)+\.? +|\d+[.)] +)|(?:^|, )row \d+$")
WORD = re.compile(rf"[{WIDE}]\s*|[^\s{WIDE}]+\s*")
LONGEST_HEADING = 90
SIGNATURE = re.compile(r"(?<=\w)\(.{30,}")


def draft_so_far(sections: Sequence[Section], tokens: int) -> str:
    """The latest sections whole, and of the earlier ones as much as there is room for."""
    shown: list[str] = []
    for section in reversed([s for s in sections if s["text"] and s["role"] != "plan"]):
        text = section["text"]
        if estimate_tokens(text) > tokens:
            text = f"(In short: {gist(text, 45)})"
        if (tokens := tokens - estimate_tokens(text)) < -300:
            break
        shown.append(f"## {section['heading']}\n\n{text}" if section["heading"] else text)
    return "\n\n".join(reversed(shown))


def abridged(text: str, words: int) -> str:
    """A long text with each paragraph cut to its first sentences."""
    paragraphs = text.split("\n\n")
    if count_words(text) <= words:
        return text
    shorter = "\n\n".join(start_of(paragraph, words // len(paragraphs)) for paragraph in paragraphs)
    return shorter if count_words(shorter) < 1.2 * words else first_words(shorter, words)


def gist(text: str, words: int) -> str:
    """The first sentence of each paragraph, up to about so many words."""
    firsts: dict[int, str] = {}
    for sentence in sentences(text):
        if sentence.kind in ("prose", "item"):
            firsts.setdefault(sentence.block, sentence.text)
    return start_of(" ".join(firsts.values()), words)


def start_of(text: str, words: int) -> str:
    """Whole sentences from the start, until there are about so many words."""
    kept: list[str] = []
    for sentence in split_sentences(strip_cites(text)):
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
