"""Kill it at any moment: the piece is the same, and only the call in flight is made again."""

import os
import shutil
import signal
import subprocess
import time
from itertools import groupby
from pathlib import Path

import pytest

import agency
from agency import workflow
from agents.piece.types import empty_piece
from agents.ports import Request
from tests.support.command import BEES, JOB, TOPIC, eventually
from tests.support.scripted import Scripted

pytestmark = pytest.mark.slow
MOMENTS = 20
UNTIDY = ("--lies", "0.15", "--paraphrase", "0.4")


@pytest.fixture
def provider(monkeypatch):
    """It lies and paraphrases, so that kills also land in judging and repair."""
    with Scripted(*UNTIDY) as server:
        for name, value in server.settings.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def whole(provider, monkeypatch, tmp_path):
    """The piece and the requests of a run that nothing interrupts, in a home of its own."""
    with monkeypatch.context() as patch:
        patch.setenv("AGENCY_HOME", str(tmp_path / "other home"))
        thread = agency.run(TOPIC, sources=BEES, words=700, out=tmp_path / "whole.md")
    asked = provider.asked[:]
    provider.asked.clear()
    provider.calls.clear()
    return Path(thread.path).read_bytes(), asked


def resumed(cli):
    elsewhere = Path("elsewhere")
    elsewhere.mkdir(exist_ok=True)
    return Path(cli("resume", "--thread", "1", env={"PYTHONHASHSEED": "2"}, cwd=elsewhere).out.strip())


@pytest.mark.parametrize("moment", range(MOMENTS))
def test_sigkill_at_any_moment_loses_nothing(cli, provider, whole, moment):
    piece, asked = whole
    provider.options.latency = 0.03
    running = cli.start(*JOB, env={"PYTHONHASHSEED": "1"})
    assert running.process.stderr.readline() == "Thread 1\n"
    arrived, delay = moment * len(asked) // (MOMENTS - 1), moment % 4 * 0.02
    while len(provider.asked) < arrived and running.process.poll() is None:
        time.sleep(0.002)
    time.sleep(delay)
    running.kill()

    assert resumed(cli).read_bytes() == piece
    # Only the request in flight is made again, so it comes twice in a row.
    assert [request for request, _ in groupby(provider.asked)] == asked
    assert len(provider.repeated_requests()) <= 1


@pytest.mark.parametrize(
    "point",
    [
        "after-journal:1",
        "after-journal:5",
        "before-checkpoint:5",
        "after-checkpoint:1",
        "after-checkpoint:7",
        "before-rename",
        "after-rename",
        "before-status",
    ],
)
def test_a_crash_in_a_narrow_gap_repeats_no_call(cli, provider, whole, point):
    piece, asked = whole
    cli.crash(point, *JOB)
    assert agency.show(1).status == "stopped"

    path = resumed(cli)

    assert (path.read_bytes(), provider.asked) == (piece, asked)
    assert [file.name for file in Path().iterdir() if file.is_file()] == ["how-honeybees-find-their-way.md"]
    assert [step.step for step in agency.history(1)] == list(range(1, agency.show(1).step + 1))


def test_a_thread_resumes_after_its_sources_have_gone(cli, provider):
    shutil.copytree(BEES, "bees")
    cli.crash("after-journal:1", "run", TOPIC, "--source", "bees", "--words", "300")
    shutil.rmtree("bees")

    assert "1. How a honeybee finds her way" in resumed(cli).read_text()


def test_a_live_thread_refuses_a_second_process(cli, provider):
    provider.hold(after=1)
    running = cli.start(*JOB)
    provider.holding.wait()

    assert agency.show(1).status == "running"
    assert "agency kill --thread 1" in cli("resume", "--thread", "1", code=2).err
    with pytest.raises(agency.InputError, match="running in another process"):
        agency.delete(1)
    provider.release()
    running.wait()


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "kill"])
def test_a_stop_lets_the_call_in_flight_finish(cli, provider, whole, how):
    provider.hold(after=3)
    running = cli.start(*JOB)
    provider.holding.wait()
    killer = (
        cli.start("kill", "--thread", "1")
        if how == "kill"
        else running.process.send_signal(getattr(signal, how))
    )
    next(line for line in running.process.stderr if line.startswith("Stopping"))
    provider.release()

    assert "agency resume --thread 1" in running.process.stderr.read()
    running.wait(130)
    assert not killer or "agency resume --thread 1" in killer.wait().err
    assert (agency.show(1).status, len(provider.asked)) == ("stopped", 4)
    assert (resumed(cli).read_bytes(), provider.asked) == whole


@pytest.mark.parametrize("how", ["twice", "now", "grace runs out"])
def test_a_call_that_hangs_is_left_behind(cli, provider, how):
    provider.hold(after=3)
    running = cli.start(*JOB)
    provider.holding.wait()
    if how == "now":
        agency.kill(1, now=True)
    else:
        running.process.send_signal(signal.SIGINT)
        next(line for line in running.process.stderr if line.startswith("Stopping"))
    if how == "twice":
        running.process.send_signal(signal.SIGINT)

    running.wait(130)
    provider.release()
    assert agency.resume(1).status == "done"
    assert provider.repeated_requests() == [provider.asked[3]]


def test_a_keyboard_interrupt_in_a_program_saves_the_thread_and_is_raised(provider, request):
    # A shell starts a background job with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))

    def interrupt(asked):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.5)

    provider.scripts["Outline"] = interrupt
    with pytest.raises(KeyboardInterrupt):
        agency.run(TOPIC, sources=BEES, words=700)
    del provider.scripts["Outline"]

    assert agency.show(1).status == "stopped"
    assert (agency.resume(1).status, provider.repeated_requests()) == ("done", [])


def test_a_detached_run_can_be_killed_and_resume_all_finishes_it(cli, provider):
    Path("agents").mkdir()
    Path("agents", "__init__.py").write_text("raise SystemExit('Not this one')")
    provider.hold(after=2)
    assert cli(*JOB, "--detach", "--json").json["status"] == "running"
    provider.holding.wait()
    cli("kill", "--thread", "1", "--now")
    provider.release()
    assert cli(*JOB, "--detach").out == "2\n"
    eventually(lambda: agency.show(2).status == "done")

    assert [(t["thread"], t["status"]) for t in cli("resume", "--all", "--json").json] == [("1", "done")]


def test_a_rejected_reply_is_asked_for_anew_on_resume(provider):
    provider.scripts["Outline"] = {"title": "Bees", "angle": "", "sections": []}
    with pytest.raises(agency.Failed, match="It had no sections"):
        agency.run(TOPIC, sources=BEES, words=700)
    del provider.scripts["Outline"]

    thread = agency.resume(1)

    assert (thread.status, len(provider.of_kind("Outline"))) == ("done", 4)
    assert thread.usage.calls == len(provider.asked) + len(provider.probes)
    assert provider.repeated_requests() == []


@pytest.mark.parametrize(
    ("update", "field"),
    [
        ({"warnings": [{"text": "a dict"}], "next_action": "editor"}, "warnings.0"),
        ({"drafts": [], "next_action": "editor"}, "drafts"),
        (
            {"piece": {**empty_piece(), "sections": [{"id": 1}]}, "next_action": "editor"},
            "piece.sections.0.id",
        ),
        ({"next_action": "publisher"}, "next_action"),
        ({"summary": "No next action"}, "next_action"),
    ],
)
def test_an_update_of_the_wrong_shape_is_refused_before_it_is_saved(provider, monkeypatch, update, field):
    with monkeypatch.context() as patch:
        patch.setitem(workflow.OWN_STEPS, "writer", lambda state, runner: update)
        with pytest.raises(agency.Failed, match=f"The writer gave a wrong value for `{field}`"):
            agency.run(TOPIC, sources=BEES, words=100)

    assert agency.snapshot(1).next_action == "writer"
    assert agency.resume(1).status == "done"


def test_a_reply_on_which_an_agent_crashes_is_not_replayed(provider, monkeypatch):
    def writer(state, runner):
        request = Request("section", "strong", "", "", "Write.", 50)
        return {"summary": str(1 / runner.ports.model.ask(request, lambda reply: int(reply.text)))}

    monkeypatch.setitem(workflow.OWN_STEPS, "writer", writer)
    provider.scripts["prose"] = "0"
    with pytest.raises(agency.Failed, match="ZeroDivisionError"):
        agency.run(TOPIC, sources=BEES, words=100)
    provider.scripts["prose"] = "many"

    with pytest.raises(agency.Failed, match="ValueError"):
        agency.resume(1)


def test_the_command_that_carries_on_keeps_wait(cli, provider):
    cli.crash("after-journal", *JOB, "--wait")
    assert agency.show(1).carry_on == "agency resume --thread 1 --wait"
    assert agency.resume(1, max_tokens=0, wait=True).carry_on.endswith("--max-tokens N --wait")
    assert agency.resume(1).carry_on.endswith("--max-tokens N")


def test_a_paused_thread_resumes_in_the_background(provider):
    agency.run(TOPIC, sources=BEES, words=100, max_tokens=0)
    provider.hold(after=0)

    assert agency.resume(1, max_tokens=10**6, detach=True).status == "running"
    provider.release()
    eventually(lambda: agency.show(1).status == "done")


@pytest.mark.parametrize("again", [{"thread": 1}, {"older_than": 30}])
def test_a_killed_delete_leaves_a_thread_that_says_so(cli, provider, again):
    agency.run(TOPIC, sources=BEES, words=100)
    cli.crash("during-delete", "delete", "--thread", "1")

    [left] = agency.list()
    assert (left.status, left.carry_on) == ("failed", "agency delete --thread 1")
    with pytest.raises(agency.InputError, match="partly deleted"):
        agency.resume(1)
    assert (agency.delete(**again), agency.list()) == (["1"], [])


def test_a_thread_never_changes_model_unasked(cli, provider, monkeypatch):
    cli.crash("after-journal:2", *JOB)
    monkeypatch.delenv("GROQ_API_KEY")

    with pytest.raises(agency.AgencyError, match="GROQ_API_KEY"):
        agency.resume(1)
    assert agency.show(1).status == "stopped"


def test_a_detached_run_opens_no_window_where_the_system_has_them(provider, monkeypatch):
    start, flags = subprocess.Popen, []

    def as_on_windows(*arguments, creationflags=0, **options):
        flags.append(creationflags)
        return start(*arguments, **options)

    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x08000000, raising=False)
    monkeypatch.setattr(subprocess, "Popen", as_on_windows)
    agency.run(TOPIC, sources=BEES, words=100, max_tokens=0, detach=True)
    eventually(lambda: agency.show(1).status == "paused")

    assert flags[-1] == 0x08000000


def test_checking_is_never_skipped(provider):
    provider.scripts["Judgement"] = "{}"
    with pytest.raises(agency.Failed, match="no reply that it could use"):
        agency.run(TOPIC, sources=BEES, words=300)
    assert (len(provider.of_kind("Judgement")), list(Path().glob("*.md"))) == (3, [])

    del provider.scripts["Judgement"]
    assert agency.resume(1).status == "done"
