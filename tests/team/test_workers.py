import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import agency
from agency.batches import workers
from tests.support.command import BEES, PATIENCE, eventually
from tests.support.postgres import PASSWORD, query

pytestmark = pytest.mark.usefixtures("database", "provider")

TOPICS = ["How honeybees find their way", "What the waggle dance says", "How a swarm chooses a home"]


class Listener(agency.Watcher):
    def __init__(self):
        self.said = []

    def note(self, message):
        self.said.append(message)

    warn = note

    def heard(self, words):
        return any(words in message for message in self.said)


@pytest.fixture(autouse=True)
def look_again_soon(monkeypatch):
    monkeypatch.setattr(workers, "LOOK_AGAIN", timedelta(seconds=0.2))


@contextmanager
def a_worker():
    stop, listener = agency.Stop(), Listener()
    with ThreadPoolExecutor() as pool:
        serving = pool.submit(agency.worker, watcher=listener, stop=stop)
        try:
            yield listener
        finally:
            stop.request()
        serving.result(PATIENCE)


def enqueue(topics=TOPICS[:1], **options):
    Path("plan.txt").write_text("\n".join(topics))
    results = agency.batch("plan.txt", **{"queue": True, "sources": BEES, "words": 300, **options})
    return [result.thread for result in results]


def statuses():
    return [thread.status for thread in agency.list()]


def jobs(database):
    return query(database, "SELECT scheduled_at FROM procrastinate_jobs WHERE task_name = 'agency.carry_on'")


def machine(tmp_path, name):
    (tmp_path / name).mkdir()
    return {"cwd": tmp_path / name, "env": {"AGENCY_HOME": str(tmp_path / name / "home")}}


def test_three_workers_with_no_disk_in_common_outlive_the_death_of_one(provider, cli, tmp_path):
    sources, topics = shutil.copytree(BEES, tmp_path / "sources"), [*TOPICS, *(f"{t} today" for t in TOPICS)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AGENCY_STORE", "memory")
        expected = [agency.snapshot(t.thread).text for t in enqueue(topics, queue=False, sources=sources)]
    calls = len(provider.asked)
    for file in Path.cwd().glob("*.md"):
        file.unlink()
    assert [thread.status for thread in enqueue(topics, sources=sources)] == ["queued"] * 6
    shutil.rmtree(sources)
    shutil.rmtree(tmp_path / "home")

    provider.hold(after=1)
    doomed = cli.start("worker", **machine(tmp_path, "a"))
    assert provider.holding.wait(PATIENCE)
    others = [cli.start("worker", "--json", **machine(tmp_path, name)) for name in "bc"]
    eventually(lambda: "done" in statuses())
    doomed.kill_in_flight(provider)
    eventually(lambda: statuses() == ["done"] * 6)
    for other in others:
        other.process.terminate()
    results = [other.wait(130) for other in others]

    assert sorted(id_ for result in results for id_ in result.json["finished"]) == list("123456")
    assert len(provider.asked) - calls == calls + 1
    assert not any(PASSWORD in result.err or "Traceback" in result.err for result in results)
    assert list(tmp_path.rglob("*.md")) == []
    cli("export", "--thread", 1, "--out", "piece.md", **machine(tmp_path, "d"))
    assert (tmp_path / "d" / "piece.md").read_text() == expected[0]
    assert [Path(thread.path).read_text() for thread in enqueue(topics, sources=sources)] == expected


def test_clearing_old_threads_keeps_a_piece_that_nobody_has_fetched(cli):
    enqueue(TOPICS[:2])
    with a_worker():
        eventually(lambda: statuses() == ["done"] * 2)
    agency.export(2, "fetched.md")

    result = cli("delete", "--older-than", 0, "--json")

    assert (result.json, "Thread 1 is kept" in result.err) == ({"deleted": ["2"]}, True)
    agency.resume(1)
    assert agency.delete(older_than=0) == ["1"]


def test_a_copy_that_another_machine_has_outdated_is_no_edit(monkeypatch):
    monkeypatch.setattr("platform.node", lambda: "laptop")
    path = Path(agency.run(TOPICS[0], sources=BEES, words=600).path)
    on_the_laptop = path.read_text()
    monkeypatch.setattr("platform.node", lambda: "desktop")
    assert agency.revise(1, "make section 1 shorter").changes
    revised = path.read_text()

    monkeypatch.setattr("platform.node", lambda: "laptop")
    path.write_text(on_the_laptop)
    agency.chat(1, "What does a bee use as a compass?")
    assert "You edited the draft" not in [step.summary for step in agency.history(1)]
    agency.resume(1)
    assert path.read_text() == revised == agency.snapshot(1).text


def test_a_worker_that_loses_its_connection_stops_writing(provider, database):
    enqueue()
    provider.hold(after=1)
    with a_worker() as listener:
        assert provider.holding.wait(PATIENCE)
        cut_off = next(each for each in threading.enumerate()[::-1] if each.name == "thread 1")
        query(database, "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'")
        eventually(lambda: statuses() == ["done"])
        finished = agency.show(1), agency.history(1), agency.snapshot(1)
        provider.release()
        cut_off.join(PATIENCE)
    assert listener.heard("Thread 1 goes back to the queue. Postgres at")
    assert (agency.show(1), agency.history(1), agency.snapshot(1)) == finished
    assert len(provider.repeated_requests()) == 1
    assert finished[0].usage.calls == len(provider.asked) - 1 + len(provider.probes)


def test_a_frozen_worker_loses_its_thread_to_another(provider):
    enqueue()
    provider.hold(after=1)
    code = "import agency, agency.batches.workers as w; w.FROZEN_SECONDS = 3; agency.worker()"
    with subprocess.Popen([sys.executable, "-P", "-c", code]) as frozen:
        try:
            assert provider.holding.wait(PATIENCE)
            frozen.send_signal(signal.SIGSTOP)
            with a_worker():
                eventually(lambda: statuses() == ["done"])
        finally:
            frozen.kill()
    assert len(provider.repeated_requests()) == 1


def test_a_worker_whose_server_goes_says_so_and_ends(provider, postgres, cli):
    enqueue()
    provider.hold(after=1)
    running = cli.start("worker", "--debug")
    assert provider.holding.wait(PATIENCE)
    postgres.stop()
    try:
        error = running.wait(1).err
    finally:
        postgres.start()
    assert "Check that the server is up" in error.splitlines()[-1]
    assert PASSWORD not in error
    assert statuses() == ["stopped"]
    enqueue()
    with a_worker():
        eventually(lambda: statuses() == ["done"])
    assert len(provider.repeated_requests()) == 1


def test_sigterm_lets_the_call_finish_and_hands_the_thread_back(provider, cli):
    enqueue()
    provider.hold(after=1)
    running = cli.start("worker")
    assert provider.holding.wait(PATIENCE)
    running.process.terminate()
    next(line for line in running.process.stderr if line.startswith("Stopping"))
    provider.release()
    running.wait(130)
    assert statuses() == ["queued"]
    with a_worker():
        eventually(lambda: statuses() == ["done"])
    assert provider.repeated_requests() == []


def test_a_quota_pause_is_scheduled_for_when_it_frees(provider, database):
    provider.set_tier("spent", RPD=1)
    enqueue(model="groq:openai/gpt-oss-20b")
    with a_worker():
        eventually(lambda: statuses() == ["paused"] and [job for job in jobs(database) if job[0]])
    [(scheduled_at,)] = jobs(database)
    assert scheduled_at.replace(microsecond=0) == datetime.fromisoformat(agency.show(1).retry_at)

    provider.set_tier("developer")
    query(database, "DELETE FROM agency_limits")
    query(database, "UPDATE agency_threads SET retry_at = extract(epoch FROM now())")
    query(database, "UPDATE procrastinate_jobs SET scheduled_at = now()")
    with a_worker():
        eventually(lambda: statuses() == ["done"])
    assert provider.repeated_requests() == []


def test_killed_and_deleted_threads_are_left_alone(provider, database):
    enqueue([*TOPICS, "How bees see"])
    assert agency.kill(2).status == "stopped"
    agency.delete(3)
    provider.hold(after=1)
    with a_worker():
        assert provider.holding.wait(PATIENCE)
        assert agency.kill(1, now=True).status == "stopped"
        eventually(lambda: jobs(database) == [])
    assert statuses() == ["stopped", "stopped", "done"]
    assert agency.show(2).usage.calls == 0


def test_queueing_again_adds_no_second_job_and_takes_a_higher_budget(database):
    enqueue(max_tokens=10)
    enqueue()
    assert len(jobs(database)) == 1
    with a_worker():
        eventually(lambda: statuses() == ["paused"] and jobs(database) == [])
        enqueue(max_tokens=100_000)
        eventually(lambda: statuses() == ["done"])


def test_only_workers_need_a_key_and_one_without_it_fails_nothing(monkeypatch):
    key = os.environ.pop("GROQ_API_KEY")
    enqueue(model="groq:openai/gpt-oss-120b")
    with a_worker() as listener:
        eventually(lambda: listener.heard("GROQ_API_KEY"))
        assert statuses() == ["queued"]
        monkeypatch.setenv("GROQ_API_KEY", key)
        eventually(lambda: statuses() == ["done"])


def test_a_failed_thread_does_not_end_the_worker(database):
    Path("plan.csv").write_text(f"topic,model\n{TOPICS[0]},groq:retired\n{TOPICS[1]}")
    agency.batch("plan.csv", queue=True, sources=BEES, words=100)
    with a_worker() as listener:
        eventually(lambda: jobs(database) == [])
    assert statuses() == ["failed", "done"]
    assert listener.heard("retired")


def test_a_worker_needs_postgres(monkeypatch):
    monkeypatch.setenv("AGENCY_STORE", "sqlite")
    with pytest.raises(agency.InputError, match="postgresql://"):
        agency.worker()


def test_a_busy_worker_that_loses_its_server_says_so_with_no_traceback(cli, provider, postgres):
    enqueue(TOPICS[:2])
    provider.hold(1)
    worker = cli.start("worker", "--jobs", 2)
    assert provider.holding.wait(PATIENCE)

    postgres.stop()
    postgres.start()
    provider.release()

    assert "Traceback" not in worker.wait(1).err


def test_a_machine_with_no_key_queues_nothing_until_the_model_is_named(monkeypatch):
    monkeypatch.delenv("GROQ_API_KEY")
    with pytest.raises(agency.InputError, match="Name the workers' model"):
        enqueue()
    assert agency.list() == []
    assert enqueue(model="groq:openai/gpt-oss-120b")[0].status == "queued"
