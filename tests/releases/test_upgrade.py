"""The state can gain a field, and threads stored without it carry on."""

import shutil
from pathlib import Path

import pytest

import agency
from agents import state, upgrade
from agents.state import AgencyState
from tests.support.command import BEES, TOPIC
from tests.support.postgres import database, postgres  # noqa: F401

RELEASE = Path(__file__).with_name("0.1.0")


def add_a_field(monkeypatch):
    from agency import workflow

    class Grown(AgencyState):
        moods: list[str]

    def first_state(brief, *, review):
        return {**state.first_state(brief, review=review), "moods": ["calm"]}

    def take_step(role, now, desk, step=workflow.take_step):
        assert now["moods"] == ["calm"]
        return step(role, now, desk)

    monkeypatch.setattr(upgrade, "first_state", first_state)
    monkeypatch.setattr(workflow, "take_step", take_step)
    for module in ("agency.workflow", "agency.runs.snapshots"):
        monkeypatch.setattr(f"{module}.AgencyState", Grown)


def carry_on(finished, waiting):
    assert agency.snapshot(finished).state["moods"] == ["calm"]
    assert agency.snapshot(finished, 1).state["moods"] == ["calm"]
    assert agency.export(finished, "now.md").read_text(encoding="utf-8").startswith("# ")
    assert agency.resume(waiting, approve=True).gate["name"] == "draft"
    assert agency.resume(waiting, approve=True).status == "done"
    assert agency.fork(finished, 3).status == "done"


def test_the_threads_of_the_first_release_gain_it(provider, monkeypatch, tmp_path):
    (tmp_path / "home").mkdir()
    shutil.copy(RELEASE / "agency.sqlite", tmp_path / "home")
    add_a_field(monkeypatch)

    carry_on("finished", "waiting")
    assert agency.resume("stopped").status == "done"


@pytest.mark.parametrize("store", ["sqlite", "files", pytest.param("postgres", marks=pytest.mark.slow)])
def test_threads_gain_it_on_every_store(provider, monkeypatch, request, store):
    if store == "postgres":
        request.getfixturevalue("database")
    else:
        monkeypatch.setenv("AGENCY_STORE", store)
    agency.run(TOPIC, sources=BEES, words=200, thread="a")
    agency.run(TOPIC, sources=BEES, words=200, thread="b", review=True)
    add_a_field(monkeypatch)

    carry_on("a", "b")
