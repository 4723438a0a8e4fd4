"""How much work a thread has left, for estimates and for judging when a quota will cover it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

from agents.outline import words_a_call
from agents.piece.walk import walk
from agents.ports import Tier
from agents.room import planning_tier, reading_limits
from agents.state import AgencyState
from agents.text.words import count_words, words_to_tokens

PLANNING, NOTES, BRIEFING, MENDING = 3_800, 6_000, 1_200, 2_000
"""Tokens of a call, beside the prose that it writes or reads."""
USUAL_EVIDENCE = 25_000
JUDGED_A_CALL = 1_100
WORDS_A_SMALL_CALL, SMALL_CALL = 70, 90
STAGES = ["split", "research", "write", "edit", "fit"]
Calls = Iterator[tuple[Tier, int]]
"""Each with its tokens."""


@dataclass(frozen=True)
class Work:
    calls: int
    tokens: int


def remaining(state: AgencyState, *, small: bool) -> dict[Tier, Work]:
    """By tier, assuming sources enough, and one fitting and one mending for each chapter."""
    chapters = [(STAGES[STAGES.index(each["stage"]) :], each["words"]) for each in state["chapters"]]
    if state["stage"] in ("scoping", "surveying", "outlining"):
        chapters = [(STAGES, state["target"])]
    unwritten = sum(words for stages, words in chapters if "write" in stages)
    if small:
        count = unwritten // WORDS_A_SMALL_CALL
        return {"strong": Work(count, count * SMALL_CALL)}
    calls = [call for stages, words in chapters for call in _writing(state, stages, words)]
    calls += [*_checking(state, unwritten), *_translating(state)]
    by_tier: dict[Tier, list[int]] = {state["tier"]: [], "fast": []}
    for tier, tokens in calls:
        by_tier[tier].append(tokens)
    return {tier: Work(len(tokens), sum(tokens)) for tier, tokens in by_tier.items()}


def _writing(state: AgencyState, stages: list[str], words: int) -> Calls:
    tier, count = state["tier"], math.ceil(words / words_a_call(state))
    if "split" in stages:
        yield from repeat((planning_tier(state), PLANNING), 1 + count // 2)
    for _ in range(count):
        prose, limits = _tokens(state, words // count), reading_limits(state, words // count)
        has_notes = limits.in_all > limits.writer
        evidence = max(1_500, prose) if has_notes else min(limits.writer, USUAL_EVIDENCE)
        if "research" in stages and has_notes:
            yield tier, NOTES
            yield from repeat(("fast", NOTES), limits.in_all // limits.notes_call - 1)
        if "write" in stages:
            yield tier, BRIEFING + evidence + prose
        if "edit" in stages:
            yield tier, BRIEFING + evidence + round(1.4 * prose)
            yield from [(tier, BRIEFING + prose), (tier, MENDING)]


def _checking(state: AgencyState, unwritten: int) -> Calls:
    unchecked = (s["text"] for s, _, block, _ in walk(state["piece"]) if block and not s["verdict"])
    prose = _tokens(state, unwritten + sum(map(count_words, unchecked)))
    if count := math.ceil(prose / JUDGED_A_CALL):
        yield from repeat(("fast", BRIEFING + 4 * prose // count), count)
        yield state["tier"], MENDING


def _translating(state: AgencyState) -> Calls:
    lines = state["translation"]["lines"] if state["stage"] == "translating" else []
    prose = _tokens(state, sum(count_words(line["original"]) for line in lines if line["stage"] != "left"))
    for _ in range(count := math.ceil(prose / JUDGED_A_CALL)):
        yield state["tier"], BRIEFING + 2 * prose // count
        yield "fast", BRIEFING + 2 * prose // count


def _tokens(state: AgencyState, words: int) -> int:
    return words_to_tokens(words, state["brief"]["language"] or "en")
