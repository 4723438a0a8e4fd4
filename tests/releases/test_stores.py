"""What a release stored opens whole in this one, and its unfinished threads resume."""

import shutil
from pathlib import Path

import pytest

import agency

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/agency.sqlite"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    (tmp_path / "home").mkdir()
    shutil.copy(request.param / "agency.sqlite", tmp_path / "home")
    return request.param


def test_a_store_is_kept():
    assert RELEASES


def test_it_opens_whole(provider, release):
    statuses = {thread.thread: thread.status for thread in agency.list()}

    assert statuses == {"finished": "done", "waiting": "waiting", "stopped": "stopped"}
    assert [finding for finding in agency.doctor() if finding.status == "problem"] == []
    for thread in statuses:
        steps = agency.history(thread)
        assert [agency.snapshot(thread, step.step).summary for step in steps] == [s.summary for s in steps]
    assert agency.export("finished", "now.md").read_bytes() == (release / "finished.md").read_bytes()
    assert agency.conversation("finished")[0]["text"] == "What does a bee use as a compass?"


def test_the_stopped_thread_resumes_with_what_it_had_written(provider, release):
    written = [section["text"] for section in agency.snapshot("stopped").state["sections"] if section["text"]]

    thread = agency.resume("stopped")

    assert written
    assert written[0][:60] in "".join(s["text"] for s in agency.snapshot("stopped").state["sections"])
    assert (thread.status, provider.of_kind("Outline")) == ("done", [])
    assert "\n## Sources\n" in Path(thread.path).read_text(encoding="utf-8")


def test_the_waiting_thread_takes_its_answers(provider, release):
    assert agency.resume("waiting", approve=True).gate["name"] == "draft"
    assert agency.resume("waiting", approve=True).status == "done"


def test_the_finished_thread_can_be_revised_and_forked(provider, release):
    assert agency.revise("finished", "make section 1 shorter").changes
    assert agency.fork("finished", 3).status == "done"
