"""The graph: six nodes and the one router."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from agents import editor, planner, researcher, writer
from agents.ports import Office
from agents.state import AgencyState, Agent, Update
from agents.validation import validated

Step = Callable[[AgencyState, Office], Update]


@dataclass(frozen=True)
class Context:
    office: Office


Graph = CompiledStateGraph[AgencyState, Context, AgencyState, AgencyState]


def wait_for_user(state: AgencyState, office: Office) -> Update:
    # The answer comes from the ledger, bound to this gate. `Command(resume=…)` could deliver a stale one.
    if answer := office.answer(state):
        return answer
    interrupt(state["gates"][0])
    raise AssertionError("A thread is never resumed with a value.")


def notify_user(state: AgencyState, office: Office) -> Update:
    return {"summary": office.publish(state), "next_action": "end"}


STEPS: dict[Agent, Step] = {
    "planner": lambda state, office: planner.plan(state, office.desk),
    "researcher": lambda state, office: researcher.research(state, office.desk),
    "writer": lambda state, office: writer.write(state, office.desk),
    "editor": lambda state, office: editor.edit(state, office.desk),
    "wait_for_user": wait_for_user,
    "notify_user": notify_user,
}


def route(state: AgencyState) -> str:
    return state["next_action"]


def compile_graph(checkpointer: BaseCheckpointSaver[Any] | None) -> Graph:
    builder = StateGraph(AgencyState, context_schema=Context)
    anywhere: dict[Any, str] = {**{agent: agent for agent in get_args(Agent)}, "end": END}
    builder.add_conditional_edges(START, route, anywhere)
    for agent in STEPS:
        builder.add_node(agent, _node(agent))
        builder.add_conditional_edges(agent, route, {"end": END} if agent == "notify_user" else anywhere)
    return builder.compile(checkpointer=checkpointer)


def _node(agent: Agent) -> Callable[..., dict[str, Any]]:
    def node(state: AgencyState, runtime: Runtime[Context]) -> dict[str, Any]:
        office = runtime.context.office
        office.begin(state)
        update = validated(agent, STEPS[agent](state, office))
        office.finish()
        return {**update, "step": state["step"] + 1, "agent_path": [*state["agent_path"], agent]}

    return node
