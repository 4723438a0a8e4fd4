"""What a source marks as not for publication stays out, and the user is told."""

import re
from collections.abc import Iterable, Mapping, Sequence

from agents.checks.judge import PASSAGE_ID
from agents.excerpts import trail_of
from agents.ports import Passage
from agents.researcher.source_map import Part
from agents.state import AgencyState, Update, warned

WITHHELD = re.compile(r"^\W{0,4}WITHHELD\b.*", re.M)
"""The line on which the notes or the Writer name the passages of which they passed over something."""
CURE = "To use it, say so in --notes or in a request to agency revise."


def withhold(state: AgencyState, parts: Sequence[Part]) -> Update:
    """Whole parts, which no later step reads."""
    if not parts:
        return {}
    warning = f"Left out as not for publication: {_places(part.passages[0] for part in parts)}. {CURE}"
    return {
        "withheld": [*state["withheld"], *(part.span for part in parts)],
        "warnings": warned(state, warning),
    }


def take_withheld(reply: str) -> tuple[str, list[str]]:
    """The reply without that line, and the ids on it."""
    ids = [id_ for line in WITHHELD.findall(reply) for id_ in PASSAGE_ID.findall(line)]
    return WITHHELD.sub("", reply), ids


def passed_over(state: AgencyState, ids: Iterable[str], evidence: Mapping[str, Passage]) -> list[str]:
    """The thread's warnings, with one that says where the secret stands and not what it is."""
    places = _places(evidence[id_] for id_ in ids if id_ in evidence)
    return warned(
        state, *[f"Passed over something that is not for publication in {places}. {CURE}"] * bool(places)
    )


def _places(passages: Iterable[Passage]) -> str:
    places = (f"“{trail[-1]}” in {p.name}" if (trail := trail_of(p)) else p.name for p in passages)
    return ", ".join(dict.fromkeys(places))
