"""Search always returns something, so the fast model weeds what it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from agents import prompts
from agents.draft.excerpts import start_of
from agents.ports import Desk, Passage, Reply
from agents.prompts.schemas import Relevance, parsed, schema_of
from agents.state import AgencyState

AT_ONCE = 45


def off_topic(
    state: AgencyState,
    desk: Desk,
    passages: Mapping[str, Passage],
    headings: Sequence[str] = (),
    *,
    titled: bool = False,
) -> dict[str, Passage]:
    """The passages that the model says do not serve the topic. The embedded model is not asked."""
    if not desk.has_judge:
        return {}
    waiting, flagged = dict(passages), set()
    while waiting:
        shown = {id_: _preview(waiting[id_], titled) for id_ in list(waiting)[:AT_ONCE]}
        request = prompts.request(
            "relevance",
            "fast",
            state,
            reply_tokens=40 + 5 * len(shown),
            evidence=shown,
            schema=schema_of(Relevance),
            headings=[heading for heading in headings if heading],
        )
        seen, ids = desk.model.ask(request, _accept)
        flagged |= ids
        waiting = {id_: passage for id_, passage in waiting.items() if id_ not in seen}
    return {id_: passage for id_, passage in passages.items() if id_ in flagged}


def _accept(reply: Reply) -> tuple[tuple[str, ...], set[str]]:
    return reply.sent, {f"E{id_.strip('[]Ee ')}" for id_ in parsed(Relevance, reply).flagged}


def _preview(passage: Passage, titled: bool) -> Passage:
    text = f"({passage.title[:60]}) {start_of(passage.text, 60 if titled else 25)[:400]}"
    return replace(passage, text=text)
