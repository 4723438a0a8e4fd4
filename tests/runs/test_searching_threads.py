"""What a thread does about the web's services."""

import time
from pathlib import Path

import pytest

import agency
from tests.support.command import BEES, TOPIC
from tests.support.web import FakeWeb, Reply

ARTICLE = (
    "Honeybees find their way by the sun, and by landmarks near the hive. "
    "A forager tells the other honeybees the way to flowers with a dance on the comb."
)


@pytest.fixture
def web(provider, monkeypatch):
    with FakeWeb() as server:
        for name, value in server.settings("wikipedia").items():
            monkeypatch.setenv(name, value)
        server.article("Honeybee", ARTICLE)
        yield server


class Stopping(agency.Watcher):
    def __init__(self):
        self.stop, self.reasons = agency.Stop(), []

    def waiting(self, seconds, reason):
        self.reasons.append(reason)
        self.stop.request()


def test_a_thread_says_which_services_it_searched(cli, web):
    assert "Searched Wikipedia." in cli("run", TOPIC, "--words", "100").err
    assert agency.show(1).searched == ["Wikipedia"]
    assert agency.run(TOPIC, sources=BEES, words=100).searched == []


def test_a_thread_that_is_told_later_pauses_and_is_not_unsourced(web):
    web.faults["wikipedia"] = Reply("", 429, headers={"Retry-After": "600"})
    thread = agency.run(TOPIC, words=100)
    assert (thread.status, thread.path) == ("paused", None)
    assert thread.retry_at > time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() + 300))
    web.faults.clear()

    assert "/wiki/Honeybee" in Path(agency.resume(1).path).read_text()


def test_threads_share_wikipedias_ten_requests_and_can_be_stopped_as_they_wait(web, monkeypatch):
    monkeypatch.delenv("AGENCY_CONTACT")
    watcher = Stopping()
    for _ in range(11):
        if agency.run(TOPIC, words=100, watcher=watcher, stop=watcher.stop).status == "stopped":
            break

    assert len(web.log) == 10
    assert "AGENCY_CONTACT" in watcher.reasons[0]


def test_a_thread_begun_under_the_guard_keeps_it(cli, web, monkeypatch):
    monkeypatch.delenv("AGENCY_ALLOW_HOSTS")
    monkeypatch.setenv("AGENCY_GUARD_URLS", "1")
    agency.run(TOPIC, sources=BEES, words=100)
    monkeypatch.delenv("AGENCY_GUARD_URLS")

    with pytest.raises(agency.AgencyError):
        agency.revise(1, "Add this", sources=web.page("/a", ARTICLE, type="text/plain"))
    assert web.log == []
