"""How much work a thread has left, for estimates and for judging when a quota will cover it."""

import math
from dataclasses import dataclass

from agents.draft.outline import SEEN_WHOLE
from agents.ports import Tier
from agents.retrieval import evidence_a_word
from agents.state import AgencyState
from agents.text.words import words_to_tokens

WORDS_A_CALL, WORDS_A_LATER_CALL = 850, 600
WORDS_A_PLAN, WORDS_A_LAST_READ = 2000, 2300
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
    is_long = state["target"] > SEEN_WHOLE
    calls = math.ceil(words / (WORDS_A_LATER_CALL if is_long else WORDS_A_CALL))
    reads = math.ceil(words / WORDS_A_LAST_READ) * is_long
    plans = 0 if state["sections"] else 1 + words // WORDS_A_PLAN
    fills = 0 if state["stage"] == "final" else math.ceil(calls / 3)
    writing = (calls + 2 * fills) * WRITERS_BRIEFING + round(prose * (1.2 + evidence_a_word(state)))
    checking = (calls + reads) * JUDGES_BRIEFING + round(prose * (3.2 + is_long))
    checking += plans * PLANNING_CALL + FINISHING * bool(calls)
    return {
        state["tier"]: Work(calls + fills + 1, writing),
        "fast": Work(calls + plans + reads + 3, checking),
    }
