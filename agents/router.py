"""Who works next. It follows from the state alone, so every agent decides it the same way."""

from typing import cast

from agents.state import AgencyState, NextAction, Stage, Status, Update

BEFORE_THE_OUTLINE: dict[Stage, NextAction] = {
    "scoping": "planner",
    "surveying": "researcher",
    "outlining": "planner",
}
UNSOURCED = "so that is unsourced."
WORK: list[tuple[set[Status], NextAction]] = [
    ({"planned", "thin", "short"}, "researcher"),
    ({"drafted"}, "editor"),
    ({"returned", "extend", "ready"}, "writer"),
]


def hand_over(state: AgencyState, summary: str, update: Update) -> Update:
    """The update, with what it did in a line and with who comes next."""
    return {**update, "summary": summary, "next_action": next_action(after(state, update))}


def after(state: AgencyState, update: Update) -> AgencyState:
    return cast(AgencyState, {**state, **update})


def next_action(state: AgencyState) -> NextAction:
    statuses = {section["status"] for section in state["sections"]}
    if state["stage"] in BEFORE_THE_OUTLINE:
        return BEFORE_THE_OUTLINE[state["stage"]]
    if "edited" in statuses:
        return "editor"
    if state["ask"]:
        return "editor" if state["ask"]["kind"] == "chat" else "planner"
    if "pending" in statuses:
        return "planner"
    if "outline" in state["gates"]:
        return "wait_for_user"
    for waiting, agent in WORK:
        if statuses & waiting:
            return agent
    if state["stage"] != "final":
        return "editor"
    return "wait_for_user" if state["gates"] else "notify_user"


def warned(state: AgencyState, *warnings: str) -> list[str]:
    return list(dict.fromkeys([*state["warnings"], *warnings]))


def standing_warnings(state: AgencyState) -> list[str]:
    """Less those about unsourced sections, once the last of them has gone."""
    any_left = any(section["unsourced"] for section in state["sections"])
    return [w for w in [*state["warnings"], *state["caveats"]] if any_left or not w.endswith(UNSOURCED)]
