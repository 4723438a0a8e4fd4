"""The graph: six nodes and the one router."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from agents.ports import StepRunner
from agents.router import SUCCESSORS, take_step
from agents.state import AgencyState, Agent, NextAction, Update, validated

Step = Callable[[AgencyState, StepRunner], Update]


@dataclass(frozen=True)
class Context:
    runner: StepRunner


Graph = CompiledStateGraph[AgencyState, Context, AgencyState, AgencyState]


def wait_for_user(state: AgencyState, runner: StepRunner) -> Update:
    # The answer comes from the ledger, bound to this gate. `Command(resume=…)` could deliver a stale one.
    if answer := runner.answer(state):
        return answer
    interrupt(state["gates"][0])
    raise AssertionError("A thread is never resumed with a value.")


def notify_user(state: AgencyState, runner: StepRunner) -> Update:
    return {"summary": runner.publish(state), "next_action": "end"}


OWN_STEPS: dict[Agent, Step] = {"wait_for_user": wait_for_user, "notify_user": notify_user}


def route(state: AgencyState) -> str:
    return state["next_action"]


def compile_graph(checkpointer: BaseCheckpointSaver[Any] | None) -> Graph:
    builder = StateGraph(AgencyState, context_schema=Context)
    # A thread is entered at any node, since a revision or a fork starts from a whole state.
    builder.add_conditional_edges(START, route, _paths(SUCCESSORS))
    for agent, successors in SUCCESSORS.items():
        builder.add_node(agent, _node(agent))
        builder.add_conditional_edges(agent, route, _paths(successors))
    return builder.compile(checkpointer=checkpointer)


def _paths(actions: Iterable[NextAction]) -> dict[Hashable, str]:
    return {action: END if action == "end" else action for action in actions}


def _node(agent: Agent) -> Callable[..., dict[str, Any]]:
    def node(state: AgencyState, runtime: Runtime[Context]) -> dict[str, Any]:
        runner = runtime.context.runner
        runner.begin(state)
        own = OWN_STEPS.get(agent)
        update = validated(agent, own(state, runner) if own else take_step(state, runner.ports))
        runner.finish()
        return {**update, "step": state["step"] + 1, "agent_path": [*state["agent_path"], agent]}

    return node
