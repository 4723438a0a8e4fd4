"""The Planner sizes up the brief, outlines the piece, and turns a request into changes."""

from agents.ports import Desk
from agents.state import AgencyState, Update


def plan(state: AgencyState, desk: Desk) -> Update:
    """The Planner's next step."""
    from agents.router import take_a_callers_step

    return take_a_callers_step("planner", state, desk)
