"""The Editor checks each sentence, reads the whole, fits its length and answers questions."""

from agents.ports import Desk
from agents.state import AgencyState, Update


def edit(state: AgencyState, desk: Desk) -> Update:
    """The Editor's next step."""
    from agents.router import take_a_callers_step

    return take_a_callers_step("editor", state, desk)
