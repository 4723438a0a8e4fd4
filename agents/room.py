"""How a chapter's work is fitted to the size of request that the plan allows."""

from typing import NamedTuple

from agents.brief import traits
from agents.ports import Tier
from agents.state import FREE_ROOM, AgencyState
from agents.text.words import words_to_tokens

MOST_READ = 40_000
"""Tokens of passages in the Writer's request, where there is room. `--depth deep` lifts it."""
BRIEFING = 1_900
"""What the Writer's request takes beside its evidence and its reply, reasoning included."""
NOTES_SHARE = 0.64
"""Of a request for notes, the passages."""
SHORT_FORM = 350
"""A chapter of fewer words is written from the best passages, with no notes."""


class ReadingLimits(NamedTuple):
    """In tokens of passages. Notes are taken when more is read than the Writer can hold."""

    writer: int
    notes_call: int
    in_all: int


def reading_limits(state: AgencyState, words: int) -> ReadingLimits:
    """For a chapter of so many words."""
    brief, is_deep = state["brief"], state["brief"]["depth"] == "deep"
    left = int((state["room"] - BRIEFING - 1.4 * words_to_tokens(words, brief["language"] or "en")) / 1.1)
    writer = max(500, left if is_deep else min(left, MOST_READ, 60 * words))
    notes_call = int(min(state["room"], 2 * FREE_ROOM) * NOTES_SHARE)
    if words < SHORT_FORM or traits(brief["format"]).posts or state["basis"]:
        return ReadingLimits(writer, notes_call, writer)
    calls = 3 if is_deep else 2 if words > 2 * SHORT_FORM else 1
    return ReadingLimits(writer, notes_call, max(writer, calls * notes_call))


def planning_tier(state: AgencyState) -> Tier:
    """On a small plan the fast model plans, which leaves the strong one's whole quota for prose."""
    return "fast" if state["tier"] == "strong" and state["room"] <= FREE_ROOM else state["tier"]
