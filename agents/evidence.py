"""The passages that a model gets when the user asks for new wording, or asks a question."""

from collections.abc import Iterable, Sequence

from agents.asks import Rewrite, current_ids
from agents.data.results import datasets_for, results_about, with_few_rows
from agents.piece.types import Block, Section
from agents.piece.walk import cited, sentences_in, words_in_blocks
from agents.ports import Passage, Ports
from agents.retrieval import search, shared_terms, up_to
from agents.state import AgencyState

ANSWER_PASSAGES = 6
FRESH_TOKENS, FRESH_TOKENS_A_NEW_WORD = 700, 4


def for_a_rewrite(
    state: AgencyState, ports: Ports, section: Section, blocks: Sequence[Block], rewrites: Sequence[Rewrite]
) -> dict[str, Passage]:
    """What came with the request, what the text rests on, and then what a search finds. Best first."""
    own = _current(state, ports, (id_ for sentence in sentences_in(blocks) for id_ in sentence["cites"]))
    brought = _current(state, ports, state["ask"]["brought"] if state["ask"] else [])
    growth = max(0, max(each["scale"] for each in rewrites) - 1) * words_in_blocks(blocks)
    queries = [each["search"] for each in rewrites if each["search"].strip()]
    found: list[Passage] = []
    if state["glance"] and (queries or growth or not own):
        about = " ".join([section["heading"]["text"], *(s["text"] for s in sentences_in(blocks)[:3])])
        unread = (each for each in search(state, ports, queries or [about]) if each not in own)
        found = up_to(unread, FRESH_TOKENS + FRESH_TOKENS_A_NEW_WORD * growth)
    note = " ".join([*(each["note"] for each in rewrites), *queries])
    results = results_about(state, ports, note, [*found[:2], *own, *brought], may_ask=bool(queries))
    if results:
        found = with_few_rows(found, datasets_for(state, ports, found))
    best = [
        *brought,
        *results[:3],
        *found[:2],
        *own,
        *results,
        *found,
        *_current(state, ports, state["shared"]),
    ]
    # The brief holds the notes.
    return _kept(ports, (passage for passage in best if passage.source != "notes"))


def for_an_answer(state: AgencyState, ports: Ports, question: str) -> dict[str, Passage]:
    """The piece's own passages that are nearest the question, then others from its sources."""
    # A follow-up such as "and why?" borrows its subject from the question before it.
    earlier = next((m["text"] for m in reversed(state["conversation"]) if m["role"] == "user"), "")
    own = sorted(
        _current(state, ports, [*state["shared"], *cited(state["piece"])]),
        key=lambda passage: (-shared_terms(question, passage), -shared_terms(earlier, passage)),
    )
    others = search(state, ports, [question], ANSWER_PASSAGES) if state["glance"] else []
    best = list(dict.fromkeys([*own[: ANSWER_PASSAGES // 2], *others, *own]))[:ANSWER_PASSAGES]
    results = (
        results_about(state, ports, f"{question} {earlier}", best, may_ask=True) if ports.has_judge else []
    )
    return _kept(ports, [*results[:3], *best[:2], *results, *best])


def _current(state: AgencyState, ports: Ports, ids: Iterable[str]) -> list[Passage]:
    """These passages, as their sources have them now."""
    superseded = state["ask"]["superseded"] if state["ask"] else []
    return list(ports.library.passages(current_ids(ids, superseded)).values())


def _kept(ports: Ports, passages: Iterable[Passage]) -> dict[str, Passage]:
    chosen = list(dict.fromkeys(passages))
    return dict(zip(ports.library.keep(chosen), chosen, strict=True))
