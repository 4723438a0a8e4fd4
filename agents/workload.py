"""How much work a thread has left, for estimates and for judging when a quota will cover it."""

import math
from dataclasses import dataclass

from agents.outline import words_a_call
from agents.piece.walk import walk
from agents.ports import Tier
from agents.state import FREE_ROOM, AgencyState
from agents.text.words import count_words, words_to_tokens

PLANNING, NOTES, BRIEFING, MENDING = 3_800, 6_000, 1_200, 2_000
"""Tokens of a call, beside the prose that it writes or reads."""
JUDGED_A_CALL = 1_100
WORDS_A_SMALL_CALL, SMALL_CALL = 70, 90


@dataclass(frozen=True)
class Work:
    calls: int
    tokens: int


def remaining(state: AgencyState, *, small: bool) -> dict[Tier, Work]:
    """By tier, assuming sources enough, and one fitting and one mending for each chapter."""
    language, stages = state["brief"]["language"] or "en", ["split", "research", "write", "edit", "fit"]
    chapters = [(stages.index(chapter["stage"]), chapter["words"]) for chapter in state["chapters"]]
    is_unplanned = state["stage"] in ("scoping", "surveying", "outlining")
    chapters = [(0, state["target"])] if is_unplanned else chapters
    if small:
        calls = sum(words for stage, words in chapters if stage <= 2) // WORDS_A_SMALL_CALL
        return {"strong": Work(calls, calls * SMALL_CALL)}
    strong: list[int] = []
    fast: list[int] = []
    for stage, words in chapters:
        count = math.ceil(words / words_a_call(state))
        prose = words_to_tokens(words // max(1, count), language)
        has_notes = state["room"] <= 3 * FREE_ROOM and words > 350 and not state["brief"]["posts"]
        evidence = max(1_500, prose) if state["room"] <= 3 * FREE_ROOM else min(state["room"] // 2, 25_000)
        planner = fast if state["room"] <= FREE_ROOM else strong
        planner += [PLANNING] * (stage == 0) * (1 + count // 2)
        fast += [NOTES] * (stage <= 1 and has_notes) * count
        writing = [
            BRIEFING + evidence + round(prose * share) for last, share in ((2, 1), (3, 1.4)) if stage <= last
        ]
        finishing = [BRIEFING + prose, MENDING] * (stage <= 3)
        strong += ([NOTES] * (stage <= 1 and has_notes) + writing + finishing) * count
    unchecked = sum(
        count_words(s["text"]) for s, _, block, _ in walk(state["piece"]) if block and not s["verdict"]
    )
    prose = words_to_tokens(unchecked + sum(words for stage, words in chapters if stage <= 2), language)
    calls = math.ceil(prose / JUDGED_A_CALL)
    fast += [BRIEFING + 4 * prose // max(1, calls)] * calls + [MENDING] * bool(calls)
    if state["stage"] == "translating":
        due = [line for line in state["translation"]["lines"] if line["stage"] != "left"]
        prose = words_to_tokens(sum(count_words(line["original"]) for line in due), language)
        calls = math.ceil(prose / JUDGED_A_CALL)
        translating = [BRIEFING + 2 * prose // max(1, calls)] * calls
        strong, fast = strong + translating, fast + translating
    return {state["tier"]: Work(len(strong), sum(strong)), "fast": Work(len(fast), sum(fast))}
