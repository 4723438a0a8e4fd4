"""How much work a thread has left, for estimates and for judging when a quota will cover it."""

import math
from dataclasses import dataclass

from agents.draft import outline
from agents.ports import Tier
from agents.researcher.reading import EVIDENCE_A_WORD, SECTIONS_A_STEP
from agents.state import AgencyState
from agents.text.words import words_to_tokens

WRITERS_BRIEFING = 650
JUDGES_BRIEFING = 400
PLANNING_CALL = 1200
SMALL_BRIEFING = 40
WORDS_A_SMALL_CALL = 45


@dataclass(frozen=True)
class Work:
    calls: int
    tokens: int


def remaining(state: AgencyState, *, small: bool) -> dict[Tier, Work]:
    """By tier, assuming that every section needs the judge and one in three a repair or a top-up."""
    brief = state["brief"]
    if state["sections"]:
        budgets = [s["words"] for s in state["sections"] if s["status"] != "done" and s["role"] != "plan"]
    else:
        count = brief["posts"] or math.ceil(state["target"] / brief["format"]["section_words"])
        budgets = [state["target"] // count] * count
    sections = sum(outline.parts_for(words, brief["format"]) for words in budgets)
    prose = words_to_tokens(sum(budgets), brief["language"] or "en")
    if small:
        calls = sum(budgets) // WORDS_A_SMALL_CALL
        return {"strong": Work(calls, calls * SMALL_BRIEFING + prose)}
    handled = round(prose * (1 + EVIDENCE_A_WORD))
    planning = math.ceil(sections / SECTIONS_A_STEP) + (0 if state["sections"] else 2)
    reading = 0 if state["stage"] == "final" else math.ceil(state["target"] / 2200)
    checking = sections * JUDGES_BRIEFING + handled + prose + planning * PLANNING_CALL
    return {
        state["tier"]: Work(round(sections * 4 / 3), round((sections * WRITERS_BRIEFING + handled) * 1.2)),
        "fast": Work(sections + planning + reading, checking),
    }
