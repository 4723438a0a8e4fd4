"""The state machine. The first rule that holds says who works next, and at what."""

from collections.abc import Callable
from typing import NamedTuple

from agents import embedded, embedded_steering
from agents.editor.chat import answer_comment, converse, open_question
from agents.editor.checking import check, needs_checking
from agents.editor.editing import edit, fit_length, is_off_length
from agents.editor.finishing import finish
from agents.editor.mending import mend, needs_mending
from agents.editor.refresh import refresh_facts
from agents.piece.walk import is_written
from agents.planner.house_rules import read_guides
from agents.planner.planning import draw_outline, split_chapter
from agents.planner.revision import plan_changes
from agents.planner.scope import size_up
from agents.ports import Ports
from agents.researcher.notes import research
from agents.researcher.survey import survey
from agents.state import AgencyState, Agent, NextAction, Stage, Update, after, reported
from agents.translator.steps import compare, needs_translating, translate
from agents.writer.drafting import write
from agents.writer.revising import rewrite

Step = Callable[[AgencyState, Ports], Update]


class When(NamedTuple):
    said: str
    """For the docs."""
    holds: Callable[[AgencyState], object]


class Rule(NamedTuple):
    when: When
    role: Agent
    step: Step | None = None
    """None where the thread takes the step itself, since it needs the ledger or the disk."""


def _at(stage: Stage) -> When:
    return When(f"the stage is `{stage}`", lambda state: state["stage"] == stage)


def _chapter_needs(stage: str) -> When:
    return When(
        f"the chapter in hand is at `{stage}`", lambda s: any(c["stage"] == stage for c in s["chapters"][:1])
    )


def _asked(kind: str, said: str) -> When:
    return When(said, lambda state: state["ask"] and state["ask"]["kind"] == kind)


RULES = [
    Rule(When("a voice guide is unread", lambda s: s["brief"]["voice"]["unread"]), "planner", read_guides),
    Rule(_at("scoping"), "planner", size_up),
    Rule(_at("surveying"), "researcher", survey),
    Rule(_at("outlining"), "planner", draw_outline),
    Rule(When("a sentence is to be translated", needs_translating), "writer", translate),
    Rule(_at("translating"), "editor", compare),
    Rule(_asked("refresh", "the sources have changed"), "editor", refresh_facts),
    Rule(When("a comment is a question with no answer yet", open_question), "editor", answer_comment),
    Rule(_asked("chat", "the user has said something in a chat"), "editor", converse),
    Rule(
        When("the user has asked for another outline", lambda s: s["ask"] and not is_written(s["piece"])),
        "planner",
        draw_outline,
    ),
    Rule(_asked("change", "the user has asked for a change"), "planner", plan_changes),
    Rule(_asked("rewrite", "a change needs new wording"), "writer", rewrite),
    Rule(
        When(
            "a section is too long for one call", lambda s: any(c["stage"] == "split" for c in s["chapters"])
        ),
        "planner",
        split_chapter,
    ),
    Rule(When("the outline is to be reviewed", lambda state: "outline" in state["gates"]), "wait_for_user"),
    Rule(_chapter_needs("research"), "researcher", research),
    Rule(_chapter_needs("write"), "writer", write),
    Rule(_chapter_needs("edit"), "editor", edit),
    Rule(When("the chapter is too long or too short", is_off_length), "editor", fit_length),
    Rule(When("a sentence has failed for the first time", needs_mending), "writer", mend),
    Rule(When("a sentence is unchecked, or could not be mended", needs_checking), "editor", check),
    Rule(
        When("the stage is not `final`", lambda s: s["stage"] != "final" or s["chapters"]), "editor", finish
    ),
    Rule(When("the draft is to be reviewed", lambda state: state["gates"]), "wait_for_user"),
    Rule(When("nothing is left", lambda state: True), "notify_user"),
]
EMBEDDED: dict[Step, Step] = {
    draw_outline: embedded.draw_outline,
    split_chapter: embedded.keep_whole,
    research: embedded.research,
    write: embedded.write,
    edit: embedded.leave_as_it_is,
    fit_length: embedded.leave_as_it_is,
    mend: embedded.give_up,
    plan_changes: embedded_steering.plan_changes,
    rewrite: embedded_steering.rewrite,
    converse: embedded_steering.converse,
    answer_comment: embedded_steering.answer_comment,
}
"""What the embedded model does in place of a step. It cannot plan, write freely or judge."""

_WORKERS: tuple[NextAction, ...] = ("planner", "researcher", "writer", "editor")
SUCCESSORS: dict[Agent, tuple[NextAction, ...]] = {
    "planner": (*_WORKERS, "wait_for_user", "notify_user"),
    "researcher": _WORKERS,
    "writer": (*_WORKERS, "wait_for_user", "notify_user"),
    "editor": (*_WORKERS, "wait_for_user", "notify_user", "end"),
    "wait_for_user": (*_WORKERS, "wait_for_user", "notify_user"),
    "notify_user": ("end",),
}


def rule_for(state: AgencyState) -> Rule:
    return next(rule for rule in RULES if rule.when.holds(state))


def take_step(state: AgencyState, ports: Ports) -> Update:
    step = rule_for(state).step
    assert step is not None
    update = (step if ports.has_writer(state) else EMBEDDED.get(step, step))(state, ports)
    # Only an answer in a chat names its successor: it ends the run with nothing to publish.
    return update if "next_action" in update else hand_over(state, update["summary"], update)


def hand_over(state: AgencyState, summary: str, update: Update) -> Update:
    """The update, with what it did in a line and with who comes next."""
    return reported(summary, {**update, "next_action": rule_for(after(state, update)).role})
