"""How much work a thread has left, for estimates and for judging when a quota will cover it."""

import math
from dataclasses import dataclass

from agents.ports import Tier
from agents.retrieval import evidence_a_word
from agents.state import AgencyState
from agents.text.words import words_to_tokens

WORDS_A_CALL = 800
WRITERS_BRIEFING = 1800
JUDGES_BRIEFING = 600
PLANNING_CALL = 4000
FINISHING = 2500
"""A repair, its hearing, and the fields."""
SMALL_BRIEFING = 40
WORDS_A_SMALL_CALL = 45


@dataclass(frozen=True)
class Work:
    calls: int
    tokens: int


def remaining(state: AgencyState, *, small: bool) -> dict[Tier, Work]:
    """By tier, assuming sources enough, one fill and one repair."""
    words = state["target"]
    if state["sections"]:
        words = sum(s["words"] for s in state["sections"] if s["status"] != "done" and s["role"] != "plan")
    prose = words_to_tokens(words, state["brief"]["language"] or "en")
    if small:
        calls = words // WORDS_A_SMALL_CALL
        return {"strong": Work(calls, calls * SMALL_BRIEFING + prose)}
    calls = math.ceil(words / WORDS_A_CALL)
    plans = 0 if state["sections"] else 1 + words // 2500
    fills = 0 if state["stage"] == "final" else math.ceil(calls / 3)
    writing = (calls + 2 * fills) * WRITERS_BRIEFING + round(prose * (1.2 + evidence_a_word(state)))
    checking = calls * JUDGES_BRIEFING + round(prose * 3.2) + plans * PLANNING_CALL + FINISHING * bool(calls)
    return {state["tier"]: Work(calls + fills + 1, writing), "fast": Work(calls + plans + 3, checking)}
