"""The Researcher finds out what there is to write from, and reads it."""

from agents.ports import Desk
from agents.state import AgencyState, Update


def research(state: AgencyState, desk: Desk) -> Update:
    """The Researcher's next step."""
    from agents.router import take_a_callers_step

    return take_a_callers_step("researcher", state, desk)
