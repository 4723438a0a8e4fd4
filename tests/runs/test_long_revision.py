"""A request about the longest piece still fits the free plan's requests."""

import pytest

import agency
from agency.models.fitting import Ceilings, fit
from agents.asks import new_ask
from agents.editor.chat import converse
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.parse import parse
from agents.piece.types import empty_piece
from agents.piece.walk import length
from agents.planner.revision import plan_changes
from agents.ports import NoGoodReply, Passage, Ports
from agents.state import FREE_ROOM, after
from agents.writer.revising import rewrite
from tests.support.command import BEES, TOPIC

PASSAGES = [
    Passage(f"Fact {n}. " + "Bees dance in the dark hive. " * 25, "bees.md", "Bees") for n in range(9)
]


class Shelf:
    def search(self, query, limit, pages):
        return PASSAGES

    def named(self):
        return []

    def tables(self, source):
        return []

    def keep(self, passages):
        return [f"E{PASSAGES.index(passage) + 1}" for passage in passages]

    def passages(self, ids):
        return {id_: PASSAGES[int(id_[1:]) - 1] for id_ in ids}


class Silent:
    def __init__(self):
        self.requests = []

    def is_small(self, tier):
        return False

    def room(self, tier):
        return FREE_ROOM

    def ask(self, request, accept):
        self.requests.append(request)
        raise NoGoodReply


@pytest.mark.parametrize("padding", ["", "Please keep it friendly. " * 240])
def test_each_request_fits_and_shows_the_section_that_is_meant(provider, padding):
    agency.run(TOPIC, sources=BEES, words=200)
    paragraph = "Foragers of colony {0} dance for several minutes on the comb [E1][E2][E3]. " * 9
    text = "".join(
        f"## The habits of colony {n}\n\n" + f"{paragraph.format(n)}\n\n" * 4 for n in range(1, 101)
    )
    piece = apply(empty_piece(), align(empty_piece(), parse(f"# Bees\n\n{text}")), by="model")
    ask = new_ask("change", f"Make section 77 warmer. {padding}")
    state, ports = {**agency.snapshot(1).state, "piece": piece, "ask": ask}, Ports(Silent(), Shelf())

    rewrite(after(state, plan_changes(state, ports)), ports)
    with pytest.raises(NoGoodReply):
        converse({**state, "ask": {**ask, "text": f"What does colony 77 do? {padding}"}}, ports)

    sent = [fit(each, Ceilings(FREE_ROOM), reasoning=400, growths=0) for each in ports.model.requests]
    assert length(piece) > 40_000
    assert ["Foragers of colony 77" in payload.user for payload in sent] == [True] * 3
    assert [len(payload.sent) > 2 for payload in sent[1:]] == [True] * 2
