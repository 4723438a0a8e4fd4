"""A thread meets other folders, settings, pipes and servers than the ones it began with."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import agency
from tests.support.command import BEES, JOB, TOPIC
from tests.support.scripted import Scripted

pytestmark = pytest.mark.usefixtures("provider")


def test_a_thread_does_not_follow_the_user_to_another_server(provider, monkeypatch, tmp_path):
    monkeypatch.delenv("GROQ_API_BASE")
    Path(".env").write_text(f"GROQ_API_BASE={provider.url}\n")
    (plan := Path("plan.txt").absolute()).write_text(TOPIC)
    agency.batch(plan, sources=BEES, words=200, max_tokens=0)
    monkeypatch.chdir(tmp_path)
    with Scripted() as other:
        (tmp_path / "home" / ".env").write_text(f"GROQ_API_BASE={other.url}\n")

        with pytest.raises(agency.InputError, match="GROQ_API_BASE"):
            agency.resume(1, max_tokens=10**6)
        with pytest.raises(agency.InputError, match="GROQ_API_BASE"):
            agency.batch(plan, max_tokens=10**6)

        assert other.asked == []
        assert agency.resume(1, max_tokens=10**6, model="default").status == "done"


def test_the_default_models_can_be_had_back_after_a_typo(provider):
    with pytest.raises(agency.Failed):
        agency.run(TOPIC, sources=BEES, words=200, model="groq:gpt-oss")

    thread = agency.resume(1, model="default")

    assert len({spent.model for spent in thread.usage.by_agent_and_model}) == 2


def test_a_routine_piece_resumes_without_the_experts_key(monkeypatch):
    monkeypatch.setenv("AGENCY_EXPERT_MODEL", "anthropic:claude-sonnet-5-5")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    agency.run(TOPIC, sources=BEES, words=200, review=True)
    monkeypatch.delenv("ANTHROPIC_API_KEY")

    assert agency.resume(1, approve=True).gate["name"] == "draft"


def test_an_earlier_piece_in_the_folder_is_no_source_unless_named():
    earlier = agency.run(TOPIC, words=200, web=False).path
    Path("facts.md").write_text("Honeybees find their way by the sun.")

    assert "which agency wrote" in agency.run(TOPIC, sources=".", words=100, out="-").warnings[0]
    assert Path(earlier).name not in agency.snapshot(2).text
    assert not any("Skipped" in w for w in agency.run(TOPIC, sources=[".", earlier], words=100).warnings)


def test_a_piped_page_is_read_as_html(cli):
    page = "<!DOCTYPE html><title>Bees</title><body><nav>Menu</nav><p>Bees <b>steer</b> by the sun.</p>"

    [found] = cli("search", "bees", "--source", "-", "--json", stdin=page).json

    assert (found["text"], found["title"]) == ("Bees steer by the sun.", "Bees")


def test_a_finished_run_exits_0_though_nobody_reads_its_output():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as gone:
        run = subprocess.run(
            [sys.executable, "-P", "-m", "agency", *JOB], stdout=gone, stderr=gone, check=False
        )

    assert (run.returncode, agency.show(1).status) == (0, "done")
