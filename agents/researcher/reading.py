"""What the Researcher reads for a chapter: the parts that the Planner chose, and then the nearest."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from agents.piece.types import Plan, Section
from agents.piece.walk import cited
from agents.ports import Passage, Ports
from agents.retrieval import nearest, read, search, shared_terms, tokens_in, up_to, words_in
from agents.state import AgencyState
from agents.text.sentences import split_sentences
from agents.text.words import count_words

SHORT_PART = 400
LONGEST_PART = 200
"""In passages. Only a table is longer."""
Reader = Callable[[str], list[Passage]]


def passages_for(state: AgencyState, ports: Ports, sections: Sequence[Section], tokens: int) -> list[Passage]:
    """Most needed first. Each section draws its own at a pace that suits its length."""
    plans = [section["plan"] for section in sections]
    about = [" ".join([section["heading"]["text"], *section["plan"]["queries"]]) for section in sections]
    if state["basis"]:
        held = ports.library.passages(state["shared"]).values()
        return up_to(nearest(" ".join([*about, *(plan["aim"] for plan in plans)]), held), tokens)
    if not (state["glance"] or state["found"]):
        return []
    document: Reader = cache(partial(read, state, ports))
    turns: dict[Passage, float] = {}
    for plan in plans:
        depths, words = _depths(state, ports, plan, document), 0
        for passage in sorted(depths, key=depths.__getitem__):
            turns[passage] = min(turns.get(passage, math.inf), words / max(1, plan["words"]))
            words += count_words(passage.text)
    ranked = sorted(turns, key=turns.__getitem__)
    # The Writer of a long piece cannot see all that it has said, and would say it again.
    used = set(ports.library.passages(cited(state["piece"])).values())
    if tokens_in(passage for passage in ranked if passage not in used) < tokens:
        ranked += search(state, ports, [*about, state["subject"]], tokens // 60 + len(used))
        named = ports.library.named()
        if sum(source.words for source in named) <= tokens:
            ranked += (
                p for source in [*(s.source for s in named), *state["found"]] for p in document(source)
            )
    return up_to(sorted(dict.fromkeys(ranked), key=used.__contains__), tokens)


def _depths(state: AgencyState, ports: Ports, plan: Plan, document: Reader) -> dict[Passage, float]:
    """A section's passages, each with how far down its reading list it stands."""
    depths = dict(_in_parts(plan, document))
    chosen = set(depths)
    for query in [*plan["queries"], *split_sentences(plan["aim"])]:
        for passage, depth in _answers(query, search(state, ports, [query]), chosen):
            depths[passage] = min(depths.get(passage, depth), depth)
    return depths


def _in_parts(plan: Plan, document: Reader) -> Iterator[tuple[Passage, float]]:
    """Every part is opened, and then all are read on in step."""
    about = " ".join([plan["aim"], *plan["queries"]])
    for rank, span in enumerate(plan["parts"]):
        part = [p for p in document(span["source"]) if span["first"] <= p.position <= span["last"]]
        del part[LONGEST_PART:]
        is_short, above = words_in(part) <= SHORT_PART, 0
        for passage in part:
            depth = above * (0.5 if is_short else 0.8) / (1 + 0.15 * shared_terms(about, passage))
            # The top of a long part is seldom what it was chosen for.
            yield passage, 40 + 8 * rank + depth if above else 2 * rank + (0 if is_short else 20)
            above += count_words(passage.text)


def _answers(query: str, found: Sequence[Passage], chosen: set[Passage]) -> Iterator[tuple[Passage, float]]:
    """The best passages for a question in the chosen parts, and any elsewhere that say more of it."""
    inside = [passage for passage in found if passage in chosen][:2]
    yield from zip(inside, (18, 80), strict=False)
    to_beat = max((shared_terms(query, passage) for passage in inside), default=0)
    better = nearest(query, (p for p in found[:8] if p not in chosen and shared_terms(query, p) > to_beat))
    yield from zip(better, (70, 250), strict=False)
