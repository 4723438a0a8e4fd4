"""What every durable store promises when a real process is killed with SIGKILL."""

import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import agency
from agency.settings import Settings
from agency.store.opening import open_store
from tests.store.short_piece import RUN, piece, run, uninterrupted
from tests.support.command import PATIENCE, eventually

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("store")]


def wait_for_the_lock_to_go():
    """Postgres lets go of a dead process's lock a moment after its death."""
    with open_store(Settings.load()) as store:
        eventually(lambda: not store.is_owned("1"))


def test_a_live_thread_has_one_owner_and_its_death_costs_one_call(provider, cli):
    expected, asked = uninterrupted(provider)
    provider.hold(after=3)
    running = cli.start(*RUN)
    assert provider.holding.wait(PATIENCE)
    assert agency.show(1).status == "running"
    for second in (agency.resume, agency.delete):
        with pytest.raises(agency.InputError, match="running in another process"):
            second(1)
    running.kill_in_flight(provider)
    wait_for_the_lock_to_go()
    assert agency.show(1).status == "stopped"
    assert piece(agency.resume(1)) == expected
    assert Counter(provider.asked) == Counter([*asked, asked[3]])


@pytest.mark.parametrize(
    "point",
    [
        "after-journal:2",
        "before-checkpoint:3",
        "after-checkpoint:4",
        "before-rename",
        "after-rename",
        "before-status",
    ],
)
def test_a_crash_between_two_commits_repeats_nothing(provider, cli, point):
    expected, asked = uninterrupted(provider)
    cli.crash(point, *RUN)
    wait_for_the_lock_to_go()
    thread = agency.resume(1)
    assert piece(thread) == expected
    assert thread.path.endswith("find-their-way.md")
    assert provider.asked == asked
    assert thread.usage.calls == len(asked) + len(provider.probes)
    assert [step.step for step in agency.history(1)] == list(range(1, thread.step + 1))


def test_an_answer_survives_a_crash_and_opens_only_its_own_gate(provider, cli):
    expected, asked = uninterrupted(provider, review=True)
    run(review=True)
    cli.crash("after-answer", "resume", "--thread", 1, "--approve")
    wait_for_the_lock_to_go()
    assert agency.resume(1, approve=True).gate["name"] == "draft"
    assert piece(agency.resume(1, approve=True)) == expected
    assert provider.asked == asked


def test_a_delivered_notice_is_not_sent_again(cli, monkeypatch):
    notices = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            notices.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("AGENCY_NOTIFY_URL", f"http://127.0.0.1:{server.server_port}")
        cli.crash("after-notice", *RUN)
        wait_for_the_lock_to_go()
        assert agency.resume(1).status == "done"
        server.shutdown()
    assert len(notices) == 1
