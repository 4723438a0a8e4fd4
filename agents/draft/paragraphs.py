"""A section's paragraphs, lists, tables and code blocks: showing, moving and rewriting some."""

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
    return {**section, "text": text, "words": count_words(text), "focus": []}


def in_focus(section: Section) -> Section:
    """As the Writer is given it. What it does not see, it cannot change."""
    if not section["focus"]:
        return section
    above, part, below = _around_the_focus(section)
    text = "\n\n".join(part)
    note = [
        section["note"],
        "The present text is only a part of its section. The rest stays, so repeat none of it.",
    ]
    note += [f"Ahead of it stands: {strip_cites(block)}" for block in above[-1:]]
    note += [f"After it stands: {strip_cites(block)}" for block in below[:1]]
    words = section["words"] - count_words(section["text"]) + count_words(text)
    return {**section, "text": text, "note": "\n".join(note), "words": max(words, count_words(text) // 4)}


def with_focus_rewritten(section: Section, text: str) -> str:
    if not section["focus"]:
        return text
    above, _, below = _around_the_focus(section)
    kept = {strip_cites(block) for block in (*above, *below)}
    return "\n\n".join(
        [*above, *(block for block in paragraphs(text) if strip_cites(block) not in kept), *below]
    )


def _around_the_focus(section: Section) -> tuple[list[str], list[str], list[str]]:
    blocks, first, end = paragraphs(section["text"]), min(section["focus"]), max(section["focus"]) + 1
    return blocks[:first], blocks[first:end], blocks[end:]


def is_only_cut(section: Section, earlier: str) -> bool:
    """Whether the checks have left nothing of a rewrite, but for the paragraphs that it did not touch."""
    left = set(paragraphs(section["text"]))
    return not left or (bool(section["repairs"] or section["cuts"]) and left < set(paragraphs(earlier)))
