"""What a thread does about the web's services."""

import time
from pathlib import Path

import pytest

import agency
from tests.support.command import BEES, TOPIC
from tests.support.web import FakeWeb, Reply, html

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


def test_pages_are_kept_with_a_warning_when_the_model_cannot_weed_them(provider, web):
    provider.scripts["Relevance"] = "{}"
    thread = agency.run(TOPIC, words=100)

    assert any("so all are kept" in warning for warning in thread.warnings)
    assert "/wiki/Honeybee" in Path(thread.path).read_text()


def test_a_skipped_site_is_not_reached_by_a_redirect_and_its_refusal_is_told_once(cli, web):
    target = web.page("/b", ARTICLE, type="text/plain").replace("127.0.0.1", "localhost")
    url = web.page("/a", "", status=302, headers={"Location": target})

    result = cli("run", TOPIC, "--source", url, "--source", BEES, "--skip-site", "localhost", "--words", 100)

    assert (result.err.count("Cannot read"), "--skip-site leaves out localhost" in result.err) == (1, True)
    assert "/b" not in [request.path for request in web.log]


def test_keyless_tavily_is_named_and_told_the_only_site(cli, web, monkeypatch):
    for name, value in web.settings("tavily").items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("TAVILY_API_KEY")
    monkeypatch.setenv("AGENCY_WEB_SEARCH", "tavily")
    page = web.page("/a", html("Honeybees find their way", ARTICLE))
    web.result(web.url.replace("127.0.0.1", "localhost") + "/b", "Honeybees find their way", ARTICLE)

    result = cli("run", TOPIC, "--only-site", "127.0.0.1", "--words", 100)

    assert "Searched Tavily" in result.err and page in result.piece and "localhost" not in result.piece
    asked = next(request for request in web.log if request.service == "tavily")
    assert asked.params["include_domains"] == ["127.0.0.1"]
    assert (asked.headers["x-tavily-access-mode"], "authorization" in asked.headers) == ("keyless", False)
