"""The Writer drafts, and repairs what the Editor queried."""

from agents.ports import Desk
from agents.state import AgencyState, Update


def write(state: AgencyState, desk: Desk) -> Update:
    """The Writer's next step."""
    from agents.router import take_a_callers_step

    return take_a_callers_step("writer", state, desk)
