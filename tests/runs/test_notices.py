"""The webhook."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import agency
from tests.support.command import BEES, JOB, TOPIC
from tests.support.web import FakeWeb


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.notices.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.notices, server.status = [], 200
        monkeypatch.setenv("AGENCY_NOTIFY_URL", f"http://127.0.0.1:{server.server_port}/secret-token")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_each_halt_is_told_once(provider, hook):
    with pytest.raises(agency.Failed):
        agency.run(f"{TOPIC} <!channel>", sources=BEES, words=100, review=True, model="groq:retired")
    for answer in [{"model": "groq:openai/gpt-oss-20b", "max_tokens": 0}, {}, {"max_tokens": 10**6}, {}]:
        agency.resume(1, **answer)
    for answer in [{"approve": True}, {"approve": True}, {}]:
        agency.resume(1, **answer)

    assert [notice["status"] for notice in hook.notices] == ["failed", "paused", "waiting", "waiting", "done"]
    assert all(TOPIC in notice["text"] and "<!channel>" not in notice["text"] for notice in hook.notices)
    flags = [notice["text"].rpartition("agency resume --thread 1")[2] for notice in hook.notices[:3]]
    assert flags == [" --model M", " --max-tokens N", ""]


@pytest.mark.parametrize(
    ("url", "keys"),
    [
        ("http://discord.com/api/webhooks/1/token", {"content", "allowed_mentions"}),
        ("http://chat.googleapis.com/v1/spaces/A/messages?key=k", {"text"}),
    ],
)
def test_a_well_known_host_gets_the_body_that_it_takes(provider, hook, monkeypatch, url, keys):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{hook.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("AGENCY_NOTIFY_URL", url)
    agency.run(f"{TOPIC} @everyone", sources=BEES, words=100, max_tokens=0)

    [notice] = hook.notices
    assert set(notice) == keys
    assert TOPIC in str(notice)
    assert "@everyone" not in str(notice)


def test_a_failed_notice_fails_nothing_and_is_sent_again(cli, provider, hook):
    hook.status = 500
    result = cli(*JOB)
    hook.status = 200

    assert "HTTP 500" in result.err
    assert "secret-token" not in result.err
    agency.resume(1)
    agency.resume(1)
    assert len(hook.notices) == 2


def test_a_kill_after_delivery_does_not_repeat_the_notice(cli, provider, hook):
    cli.crash("after-notice", *JOB)

    assert (agency.resume(1).status, len(hook.notices)) == ("done", 1)


def test_answering_a_question_is_no_news(provider, hook):
    agency.run(TOPIC, sources=BEES, words=100)
    agency.chat(1, "What is their compass?")

    assert len(hook.notices) == 1


def test_a_row_whose_page_is_gone_is_told_as_failed(provider, hook, tmp_path):
    (tmp_path / "plan.txt").write_text(TOPIC)
    with FakeWeb() as web:
        agency.batch(tmp_path / "plan.txt", sources=f"{web.url}/gone")

    assert [notice["status"] for notice in hook.notices] == ["failed"]
