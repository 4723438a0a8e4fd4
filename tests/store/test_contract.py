"""What every durable store promises, seen through the API."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import agency
from agency.settings import Settings
from agency.store.opening import open_store
from tests.store.short_piece import everything_stored, piece, run, uninterrupted
from tests.support.command import BEES, PATIENCE, TOPIC, eventually
from tests.support.postgres import query

pytestmark = pytest.mark.usefixtures("store")

SECRET = (
    "The Quillfeather apiary keeps forty hives of honeybees on a hill above the river. "
    "Its foragers find their way home by the sun and by a row of tall poplars. "
    "The Quillfeather keepers paint each hive a different colour so that the bees can tell them apart."
)


def test_a_run_gives_the_same_piece_and_is_listed_shown_and_told(provider):
    expected, asked = uninterrupted(provider)
    thread = run()
    assert piece(thread) == expected
    assert (thread.thread, thread.status, thread.next_action) == ("1", "done", "end")
    assert agency.list() == [thread] == [agency.show(1)]
    assert thread.usage.calls == len(asked) + len(provider.probes)
    steps = agency.history(1)
    assert [step.step for step in steps] == list(range(1, thread.step + 1))
    assert {step.agent for step in steps} == {"planner", "researcher", "writer", "editor", "notify_user"}
    assert sum(step.tokens for step in steps) == thread.usage.tokens > 0


def test_every_step_has_a_snapshot():
    thread = run()
    steps = agency.history(1)
    snapshots = [agency.snapshot(1, step.step) for step in steps]
    assert [(s.agent, s.summary) for s in snapshots] == [(s.agent, s.summary) for s in steps]
    assert snapshots[-1].text.encode() == piece(thread) == agency.export(1, "copy.md").read_bytes()
    assert "added" in {change.kind for change in agency.diff(1, 1, thread.step)}
    with pytest.raises(agency.InputError, match="no step 99"):
        agency.snapshot(1, 99)


def test_ids_and_topics_are_kept_as_typed():
    topic = "蜜蜂 🐝 100% 'sure'? \"Yes\"; \\u0000 %s"
    for id_ in ("Bee", "bee", "蜂.1"):
        run(f"{id_}: {topic}", thread=id_, language="en", words=100)
    assert [(t.thread, t.topic) for t in agency.list()] == [
        (i, f"{i}: {topic}") for i in ("Bee", "bee", "蜂.1")
    ]
    assert agency.snapshot("Bee").state["brief"]["topic"] == f"Bee: {topic}"
    with pytest.raises(agency.InputError, match="exists already"):
        run(thread="bee")


def test_any_text_can_be_recorded():
    run(words=100)
    with open_store(Settings.load()) as store:
        store.ledger.threads.add_step("1", 99, "writer", "end", "a\0b\udcff")
    assert agency.history(1)[-1].summary == "ab?"


def test_threads_started_together_get_an_id_and_a_file_each():
    with ThreadPoolExecutor(4) as pool:
        threads = list(pool.map(lambda _: run(words=100), range(4)))
    assert sorted(thread.thread for thread in threads) == ["1", "2", "3", "4"]
    assert len({thread.path for thread in threads}) == 4


def test_kill_lets_the_call_in_flight_finish(provider):
    expected, asked = uninterrupted(provider)

    class Releasing(agency.Watcher):
        def note(self, message):
            if message.startswith("Stopping"):
                provider.release()

    provider.hold(after=2)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, watcher=Releasing())
        assert provider.holding.wait(PATIENCE)
        assert agency.kill(1).status == running.result().status == "stopped"
    assert piece(agency.resume(1)) == expected
    assert provider.asked == asked


def test_a_call_left_behind_by_kill_now_writes_nothing(provider):
    provider.hold(after=2)
    before = set(threading.enumerate())
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run)
        assert provider.holding.wait(PATIENCE)
        killed = agency.kill(1, now=True)
        assert running.result().status == "stopped"
    provider.release()
    eventually(lambda: not any("work_on_it" in each.name for each in set(threading.enumerate()) - before))
    assert agency.show(1) == killed
    assert agency.resume(1).status == "done"


def test_a_review_waits_at_the_outline_and_at_the_draft(provider):
    expected, asked = uninterrupted(provider, review=True)
    outline = run(review=True)
    assert (outline.status, outline.gate["name"]) == ("waiting", "outline")
    assert agency.resume(1).gate == outline.gate
    draft = agency.resume(1, approve=True)
    assert (draft.status, draft.gate["name"], draft.path) == ("waiting", "draft", None)
    with pytest.raises(agency.InputError, match="changed since you saw it"):
        agency.resume(1, approve=True, shown=outline.gate["digest"])
    assert piece(agency.resume(1, approve=True)) == expected
    assert provider.asked == asked


def test_a_revision_adds_steps_and_keeps_the_old_snapshots(provider):
    first = run()
    before = piece(first)
    turn = agency.revise(1, "Make it plainer", sections=[1])
    assert turn.thread.status == "done"
    assert any("Make it plainer" in asked.prompt for asked in provider.asked)
    assert agency.history(1)[first.step].agent == "user"
    assert agency.snapshot(1, first.step).text.encode() == before
    assert agency.snapshot(1).text.encode() == piece(turn.thread)


def test_a_fork_outlives_its_parent():
    parent = run()
    researched = next(step.step for step in agency.history(1) if step.agent == "researcher")
    stop = agency.Stop()
    stop.request()
    assert agency.fork(1, researched, as_thread="child", stop=stop).status == "stopped"
    agency.delete(1)
    child = agency.resume("child")
    assert child.forked_from == {"thread": "1", "step": researched}
    assert child.path != parent.path
    assert piece(child) == piece(parent)


def test_delete_leaves_none_of_the_text():
    Path("apiary.md").write_text(SECRET)
    kept = run()
    deleted = run("Honeybees at Zanzibarton", sources=["apiary.md", BEES], audience="Marmalade makers")
    words = (b"quillfeather", b"zanzibarton", b"marmalade")
    assert all(word in everything_stored().lower() for word in words)
    assert agency.delete(2) == ["2"]
    assert [word for word in words if word in everything_stored().lower()] == []
    assert Path(deleted.path).exists()
    assert agency.list() == [kept]
    assert agency.snapshot(1).text.encode() == piece(kept)
    with pytest.raises(agency.InputError, match="no thread '2'"):
        agency.resume(2)
    assert run(words=100).thread == "3"


def test_a_deleted_id_starts_from_nothing(provider):
    run(thread="again")
    agency.delete("again")
    thread = run("What the waggle dance says", thread="again", words=100)
    assert TOPIC not in str(agency.snapshot("again").state["brief"])
    assert len(agency.history("again")) == thread.step


def test_older_than_clears_finished_threads_and_gives_the_space_back(store, request, tmp_path):
    def size():
        if store == "postgres":
            url = request.getfixturevalue("database")
            return query(url, "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")[0][0]
        files = (path for path in (tmp_path / "home").rglob("*") if "index" not in path.parts)
        return sum(path.stat().st_size for path in files if path.is_file())

    waiting = run(review=True)
    alone = size()
    for _ in range(2):
        run()
    assert agency.delete(older_than=1) == []
    before = size()
    assert agency.delete(older_than=0) == ["2", "3"]
    assert size() - alone < (before - alone) / 4
    assert agency.list() == [waiting]
    assert agency.resume(1, approve=True).gate["name"] == "draft"


def test_a_thread_resumes_from_another_folder_without_the_index(provider, tmp_path, monkeypatch):
    expected, _ = uninterrupted(provider)
    assert run(max_tokens=4_000).status == "paused"
    shutil.rmtree(tmp_path / "home" / "index")
    monkeypatch.chdir(tmp_path)
    thread = agency.resume(1, max_tokens=1_000_000)
    assert Path(thread.path).parent == tmp_path / "work"
    assert piece(thread) == expected


def test_lost_snapshots_never_become_an_empty_piece():
    thread = run()
    written = piece(thread)
    with open_store(Settings.load()) as store:
        store.saver.delete_thread("1")

    with pytest.raises(agency.AgencyError, match="lost its snapshots"):
        agency.export(1, thread.path)
    assert piece(thread) == written


def test_anothers_snapshots_under_the_same_id_are_neither_adopted_nor_deleted():
    run()
    with open_store(Settings.load()) as store:
        store.ledger.threads.remove("1")

    with pytest.raises(agency.Failed, match="did not make"):
        run("Swarms", thread=1)
    agency.delete(1)

    with open_store(Settings.load()) as store:
        assert store.saver.get_tuple({"configurable": {"thread_id": "1"}})
