"""What a program written against 0.1.0 relies on, beyond the functions' signatures."""

import agency
from agents.planner import plan
from agents.ports import Desk
from agents.state import FREE_ROOM, first_state
from tests.support.command import BEES, TOPIC

FORMAT = {"name": "memo", "kind": "factual", "words": 200, "section_words": 100, "citations": "numbered"}
BRIEF = {
    **dict.fromkeys(("variety", "audience", "notes"), ""),
    "topic": TOPIC,
    "words": 200,
    "language": "en",
    "citations": "numbered",
    "web": False,
    "platforms": [],
    "posts": 0,
    "voice": {"guide": "", "banned": []},
    "format": {**FORMAT, "may_repeat": [], **dict.fromkeys(("structure", "style", "opening", "closing"), "")},
}


class Model:
    def is_small(self, tier):
        return True

    def name(self, tier):
        return None


class Library:
    def named(self):
        return []


def test_a_role_takes_the_brief_the_state_and_the_model_of_that_release():
    desk, state = Desk(Model(), Library()), first_state(BRIEF, review=False)
    older = {name: value for name, value in state.items() if name not in ("room", "comments", "basis")}

    for given in (state, {**older, "brief": BRIEF, "rejected": []}):
        assert plan(given, desk)["next_action"] == "researcher"
    assert desk.room("strong") == FREE_ROOM


def test_a_snapshot_keeps_its_keys_and_a_word_for_each_verdict(provider):
    agency.run(TOPIC, sources=BEES, words=150)

    state = agency.snapshot(1).state
    verdicts = {word for section in state["sections"] for word in section["verdicts"].values()}
    assert state["rejected"] == [] and state["sections"][0]["rewrites"] == 0
    assert "judge" in verdicts and verdicts <= {"judge", "code", "no_claim"}
