"""A section's paragraphs, lists, tables and code blocks: showing them to a model, and moving them."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from agents.draft import outline
from agents.draft.excerpts import start_of
from agents.state import AgencyState, Section
from agents.text.cites import cited_ids
from agents.text.prose import sentences, strip_cites
from agents.text.words import count_words, estimate_tokens, terms


def paragraphs(text: str) -> list[str]:
    """Split at blank lines, but never inside a list or a code block."""
    units = sentences(text)
    gaps = (text.rfind("\n\n", a.end, b.start) for a, b in pairwise(units) if a.block != b.block)
    starts = [0, *(gap for gap in gaps if gap >= 0)]
    blocks = (text[start:end].strip("\n") for start, end in zip(starts, [*starts[1:], None], strict=True))
    return [block for block in blocks if block]


def shown(state: AgencyState, tokens: int, about: str) -> list[tuple[int, str, int, list[str]]]:
    """Number, heading, length and paragraphs. Over `tokens`, those furthest from `about` are cut short."""
    numbers, language = outline.numbered(state["sections"]), state["brief"]["language"]
    whole = {(n, i): strip_cites(p) for n, s in numbers.items() for i, p in enumerate(paragraphs(s["text"]))}
    texts = whole
    if _size(whole.values()) > tokens:
        starts = {place: f"{start_of(text, 1)[:90]} …" for place, text in whole.items()}
        texts = starts if _size(starts.values()) < tokens * 0.7 else dict.fromkeys(whole, "")
        wanted, left = set(terms(about, language)), tokens - _size(texts.values())
        for place in sorted(whole, key=lambda place: -len(wanted & set(terms(whole[place], language)))):
            if (more := _size([whole[place]]) - _size([texts[place]])) <= left:
                texts[place], left = whole[place], left - more
    return [
        (n, s["heading"], count_words(s["text"]), [text for (m, _), text in texts.items() if m == n])
        for n, s in numbers.items()
    ]


def _size(texts: Collection[str]) -> int:
    return sum(estimate_tokens(text) + 3 for text in texts if text)


def without_paragraphs(section: Section, gone: Sequence[str]) -> Section:
    rest = paragraphs(section["text"])
    for paragraph in gone:
        rest.remove(paragraph)
    return _with_text(section, rest)


def with_paragraphs(section: Section, moved: Sequence[str], origin: Section, at: int) -> Section:
    """They bring their passages and verdicts, and stay the user's if the user wrote them."""
    blocks = paragraphs(section["text"])
    return {
        **_with_text(section, [*blocks[:at], *moved, *blocks[at:]]),
        "role": "body" if section["role"] == "heading" else section["role"],
        "evidence": list(dict.fromkeys([*section["evidence"], *cited_ids("\n\n".join(moved))])),
        "verdicts": origin["verdicts"] | section["verdicts"],
        "own": list(dict.fromkeys([*section["own"], *origin["own"]])),
        "typed": list(dict.fromkeys([*section["typed"], *origin["typed"]])),
        "unsourced": section["unsourced"] or origin["unsourced"],
    }


def _with_text(section: Section, blocks: Sequence[str]) -> Section:
    text = "\n\n".join(blocks)
    return {**section, "text": text, "words": count_words(text)}
