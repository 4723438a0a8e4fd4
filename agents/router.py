"""The state machine. The first rule that holds says who works next, and at what."""

from collections.abc import Callable
from typing import NamedTuple, cast

from agents.brief import traits
from agents.draft import outline
from agents.editor.chat import answer_comment, converse, open_question
from agents.editor.fields import fields_are_due, write_fields
from agents.editor.fit import fit_length
from agents.editor.last_read import is_worth_a_read, last_read
from agents.editor.refresh import refresh_facts
from agents.editor.review import report_on, review
from agents.planner.house_rules import read_guides
from agents.planner.planning import draw_outline, split_section
from agents.planner.revision import plan_changes
from agents.planner.scope import size_up
from agents.ports import Desk
from agents.researcher.gaps import find_more, to_fill
from agents.researcher.reading import read_sources
from agents.researcher.survey import survey
from agents.state import AgencyState, Agent, NextAction, Section, Stage, Status, Update, after, reported
from agents.upgrade import upgraded
from agents.writer.drafting import write_sections
from agents.writer.filling import fill
from agents.writer.repair import repair


class When(NamedTuple):
    said: str
    """For the docs."""
    holds: Callable[[AgencyState], object]
    statuses: tuple[Status, ...] = ()
    """Of the section in hand, if the step has one."""


class Rule(NamedTuple):
    when: When
    role: Agent
    step: Callable[[AgencyState, Desk], Update] | None = None
    """None where the thread takes the step itself, since it needs the ledger or the disk."""


def _at(stage: Stage) -> When:
    return When(f"the stage is `{stage}`", lambda state: state["stage"] == stage)


def _a_section_is(*statuses: Status) -> When:
    said = " or ".join(f"`{status}`" for status in statuses)
    return When(f"a section is {said}", lambda state: outline.first_with(state, *statuses), statuses)


def _asked(kind: str, said: str) -> When:
    return When(said, lambda state: state["ask"] and state["ask"]["kind"] == kind)


def _is_asked_of_an_outline(state: AgencyState) -> bool:
    return bool(state["ask"]) and not any(s["text"] for s in state["sections"] if s["role"] != "plan")


def _is_unread(state: AgencyState) -> bool:
    return (
        state["stage"] == "drafting" and not traits(state["brief"]["format"]).posts and is_worth_a_read(state)
    )


def _is_new(state: AgencyState) -> bool:
    return any(s["status"] == "drafted" and not (s["repairs"] or s["top_ups"]) for s in state["sections"])


RULES = [
    Rule(
        When("a voice guide is unread", lambda state: state["brief"]["voice"]["unread"]),
        "planner",
        read_guides,
    ),
    Rule(_at("scoping"), "planner", size_up),
    Rule(_at("surveying"), "researcher", survey),
    Rule(_at("outlining"), "planner", draw_outline),
    Rule(_a_section_is("edited"), "editor", report_on),
    Rule(_asked("refresh", "the sources have changed"), "editor", refresh_facts),
    Rule(When("a comment is a question with no answer yet", open_question), "editor", answer_comment),
    Rule(_asked("chat", "the user has said something in a chat"), "editor", converse),
    Rule(When("the user has asked for another outline", _is_asked_of_an_outline), "planner", draw_outline),
    Rule(_asked("change", "the user has asked for a change"), "planner", plan_changes),
    Rule(_a_section_is("pending"), "planner", split_section),
    Rule(When("the outline is to be reviewed", lambda state: "outline" in state["gates"]), "wait_for_user"),
    Rule(_a_section_is("planned"), "researcher", read_sources),
    # Checking what is new at once keeps one model at work while the other's quota refills.
    Rule(When("a section is `drafted` for the first time", _is_new, ("drafted",)), "editor", review),
    Rule(_a_section_is("ready"), "writer", write_sections),
    Rule(_a_section_is("extend"), "writer", fill),
    Rule(_a_section_is("returned"), "writer", repair),
    Rule(When("the draft is short, or has gaps", to_fill), "researcher", find_more),
    Rule(_a_section_is("drafted"), "editor", review),
    Rule(
        When("the draft is long, or too long, and has not had its last read", _is_unread), "editor", last_read
    ),
    Rule(When("the stage is not `final`", lambda state: state["stage"] != "final"), "editor", fit_length),
    Rule(When("fields, dates or the call to action are due", fields_are_due), "editor", write_fields),
    Rule(When("the draft is to be reviewed", lambda state: state["gates"]), "wait_for_user"),
    Rule(When("nothing is left", lambda state: True), "notify_user"),
]
SUCCESSORS: dict[Agent, tuple[NextAction, ...]] = {
    "planner": ("planner", "researcher", "writer", "editor", "wait_for_user", "notify_user"),
    "researcher": ("planner", "researcher", "writer", "editor"),
    "writer": ("planner", "researcher", "writer", "editor"),
    "editor": ("planner", "researcher", "writer", "editor", "wait_for_user", "notify_user", "end"),
    "wait_for_user": ("planner", "researcher", "editor", "wait_for_user", "notify_user"),
    "notify_user": ("end",),
}


def rule_for(state: AgencyState, role: Agent | None = None) -> Rule:
    """The first that holds, or the first of this role's."""
    for rule in RULES:
        if role in (None, rule.role) and rule.when.holds(state):
            return rule
    # An earlier release's rules may have named the role.
    return Rule(RULES[-1].when, role or "editor", lambda state, desk: reported("Found nothing to do", {}))


def take_step(role: Agent, state: AgencyState, desk: Desk) -> Update:
    step = rule_for(state, role).step
    assert step is not None
    update = step(state, desk)
    # Only an answer in a chat names its successor: it ends the run with nothing to publish.
    return update if "next_action" in update else hand_over(state, update["summary"], update)


def take_a_callers_step(role: Agent, state: AgencyState, desk: Desk) -> Update:
    """For a state that comes from a program and not from a store, and may have an earlier release's shape."""
    return take_step(role, cast(AgencyState, upgraded(state)), desk)


def hand_over(state: AgencyState, summary: str, update: Update) -> Update:
    """The update, with what it did in a line and with who comes next."""
    return reported(summary, {**update, "next_action": rule_for(after(state, update)).role})


def section_in_hand(state: AgencyState) -> Section | None:
    return outline.first_with(state, *rule_for(state).when.statuses)
