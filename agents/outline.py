"""The plan for a piece: its sections' lengths, and the chapters in which it is written."""

from collections.abc import Sequence
from typing import Any, cast

from agents.brief import traits
from agents.piece.markdown import blocks_markdown, heading_markdown, headings, unmarked
from agents.piece.types import Piece, Section, Span, new_section
from agents.piece.walk import walk
from agents.state import AgencyState, Chapter, new_chapter
from agents.text.words import count_words, counted, one_line, words_to_tokens
from agents.translator.orders import left_lines

REPLY_SHARE, LONGEST_REPLY = 0.3, 4_500
"""Tokens of prose in a call: the share that leaves room for its notes, and what a model writes well."""
SHORTEST_SPLIT = 160
MOST_POSTS_A_CALL = 8


def planned(
    heading: str,
    aim: str,
    words: int,
    parts: Sequence[Span] = (),
    queries: Sequence[str] = (),
    level: int = 2,
) -> Section:
    searches = [one_line(query) for query in queries if query.strip()][:3]
    section = new_section(one_line(heading)[:200], level=level)
    return {**section, "plan": {"aim": one_line(aim), "words": words, "parts": [*parts], "queries": searches}}


def without_plan(section: Section) -> Section:
    written = section.copy()
    written.pop("plan", None)
    return written


def budgeted(sections: Sequence[Section], words: int) -> list[Section]:
    """Share `words` by the sections' own wishes, within bounds. An opening gets a fixed share."""
    bodies = [s["plan"]["words"] for s in sections if "plan" in s and s["heading"]["text"]]
    has_opening = any("plan" in s and not s["heading"]["text"] for s in sections)
    opening = 0 if not has_opening else min(200, max(words // 11, min(60, words // 6))) if bodies else words
    usual = sum(bodies) / (sum(map(bool, bodies)) or 1)

    def weight(wish: int) -> float:
        return min(2.5, max(0.3, wish / usual)) if wish > 0 and usual > 0 else 1

    left = words - opening - sum(count_words(section["heading"]["text"]) for section in sections)

    def share(section: Section) -> int:
        if not section["heading"]["text"]:
            return opening
        return max(20, round(left * weight(section["plan"]["words"]) / sum(map(weight, bodies))))

    return [{**s, "plan": {**s["plan"], "words": share(s)}} if "plan" in s else s for s in sections]


def words_a_call(state: AgencyState) -> int:
    tokens = min(LONGEST_REPLY, state["room"] * REPLY_SHARE)
    return round(1000 * tokens / words_to_tokens(1000, state["brief"]["language"] or "en"))


def words_planned(sections: Sequence[Section]) -> int:
    return sum(s["plan"]["words"] + count_words(s["heading"]["text"]) for s in sections if "plan" in s)


def in_chapters(state: AgencyState, piece: Piece) -> list[Chapter]:
    """The sections that are still only planned, in runs of about equal length that each fit one call."""
    sections, most = [section for section in piece["sections"] if "plan" in section], words_a_call(state)
    even = words_planned(sections) / max(1, -(-words_planned(sections) // most))
    runs: list[list[Section]] = []
    for section in sections:
        held, own = words_planned(runs[-1]) if runs else 0, words_planned([section])
        is_full = held + own > most or held + own / 2 > even
        if not runs or is_full or ("platform" in section and len(runs[-1]) == MOST_POSTS_A_CALL):
            runs.append([])
        runs[-1].append(section)
    chapters = [new_chapter([section["id"] for section in run], words_planned(run)) for run in runs]
    can_split = not traits(state["brief"]["format"]).posts
    return [
        {**c, "stage": "split"} if can_split and c["words"] > max(most, SHORTEST_SPLIT) else c
        for c in chapters
    ]


def sections_in_hand(state: AgencyState) -> list[Section]:
    ids = {id_ for chapter in state["chapters"][:1] for id_ in chapter["sections"]}
    return [section for section in state["piece"]["sections"] if section["id"] in ids]


def with_chapter(state: AgencyState, **changes: Any) -> list[Chapter]:
    """The chapters, with these changes to the one in hand."""
    return [cast(Chapter, state["chapters"][0] | changes), *state["chapters"][1:]]


def sections_now(state: AgencyState, piece: Piece) -> list[str]:
    """Those of the chapter in hand, after a model has changed its headings."""
    others = {section["id"] for section in state["piece"]["sections"]} - set(state["chapters"][0]["sections"])
    return [section["id"] for section in piece["sections"] if section["id"] not in others]


def has_fixed_headings(state: AgencyState) -> bool:
    """Otherwise the outline is provisional, and the Writer and the Editor may improve on it."""
    brief, chapter = state["brief"], state["chapters"][0]
    is_whole = len(chapter["sections"]) == len(state["piece"]["sections"])
    is_reviewed = "draft" in state["gates"] or any(
        s["heading"]["author"] != "model" for s in sections_in_hand(state)
    )
    return bool(brief["sections"] or traits(brief["format"]).posts or is_reviewed or not is_whole)


def as_text(state: AgencyState) -> str:
    """The outline in Markdown, as the user reviews and edits it."""
    piece, labels = state["piece"], headings(state["piece"])
    parts = [heading_markdown(1, piece["title"]["text"] or state["brief"]["topic"])]
    for section in piece["sections"]:
        parts.append(heading_markdown(section["level"], labels[section["id"]]))
        parts.append(
            section["plan"]["aim"] if "plan" in section else blocks_markdown(section["blocks"], unmarked)
        )
    return "\n\n".join(filter(None, parts)) + "\n"


def names(sections: Sequence[Section]) -> str:
    return ", ".join(f"“{s['heading']['text']}”" for s in sections if s["heading"]["text"]) or "the text"


def standing_warnings(state: AgencyState) -> list[str]:
    """Those that hold for the piece as it now is."""
    found = []
    unsourced = [section for section in state["piece"]["sections"] if section.get("unsourced")]
    # With no source at all, the survey has said so once for the whole piece.
    if unsourced and (state["glance"] or state["found"]):
        found.append(f"No relevant passage was found for {names(unsourced)}, so that is unsourced.")
    verdicts = (each.sentence["verdict"] for each in walk(state["piece"]))
    if unnamed := dict.fromkeys(
        name for verdict in verdicts if verdict for name in verdict.get("unnamed", [])
    ):
        found.append(f"No source names {', '.join(unnamed)}. Try that code before you publish.")
    if left := left_lines(state):
        shown = " ".join(f"“{line['original'][:100]}” ({line['fault']})." for line in left[:3])
        found.append(
            f"{counted(len(left), 'sentence')} could not be translated, so this is only a draft: {shown} "
            "Translate them in the file, or run agency translate again, with --model for another model."
        )
    return [*state["warnings"], *found, *state["caveats"]]
