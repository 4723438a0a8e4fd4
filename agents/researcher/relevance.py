"""Search always returns something, so the fast model weeds what it returns."""

from collections.abc import Mapping
from dataclasses import replace

from agents import prompts
from agents.excerpts import start_of
from agents.ports import Passage, Ports
from agents.prompts.schemas import Relevance, parsed, schema_of
from agents.state import AgencyState


def off_topic(state: AgencyState, ports: Ports, leads: Mapping[str, Passage]) -> set[str]:
    """The pages, by the id of their first passage, that the model says do not serve the topic."""
    shown = {
        id_: replace(lead, text=f"({lead.name[:60]}) {start_of(lead.text, 60)[:400]}", heading="", parents=())
        for id_, lead in leads.items()
    }
    if not (shown and ports.has_judge):
        return set()
    request = prompts.request(
        "relevance",
        "fast",
        state,
        reply_tokens=40 + 5 * len(shown),
        evidence=shown,
        schema=schema_of(Relevance),
    )
    flagged = ports.model.ask(request, lambda reply: parsed(Relevance, reply)).flagged
    return {f"E{id_.strip('[]Ee ')}" for id_ in flagged}
