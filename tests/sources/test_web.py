import gzip
import io
import json
import socket
import threading
import time

import httpx
import openpyxl
import pytest

from agency.errors import InputError, SourceError
from agency.settings import Settings
from agency.sources.web import client
from agency.sources.web.finder import Web
from agency.sources.web.rate_limit import RateLimit
from tests.sources.samples import BEES, TIDES, pdf, texts
from tests.support.web import TAVILY_KEY, FakeWeb, Reply, html

SERVICES = ("wikipedia", "tavily", "searxng")


class Journal(dict):
    def __call__(self, kind, key, do):
        if (kind, key) not in self:
            self[kind, key] = json.dumps(do())
        return json.loads(self[kind, key])


@pytest.fixture
def server():
    with FakeWeb() as server:
        yield server


@pytest.fixture
def journal():
    return Journal()


@pytest.fixture
def web(server, journal, monkeypatch):
    monkeypatch.setattr(client, "RETRY_SECONDS", 0)

    def make(*services, resolver=None, options=None, **settings):
        resolver = resolver or (lambda host, port: ["127.0.0.1"])
        return Web(Settings(server.settings(*services) | settings), journal, resolver, **(options or {}))

    return make


@pytest.fixture
def connections(monkeypatch):
    """Records the addresses that would be connected to, and connects to none."""
    attempts = []

    def refuse(address, *_, **__):
        attempts.append(address[0])
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "create_connection", refuse)
    return attempts


class Waits(RateLimit):
    def __init__(self):
        super().__init__()
        self.seconds = []

    def wait(self, seconds, reason):
        self.seconds.append(round(seconds))


def sources(found):
    return [document.entry.source for document in found.documents]


def test_wikipedia_gives_articles_in_the_language_asked_for(server, web):
    extract = (
        "Die Flut folgt dem Mond.\n\n\n== Höhe ==\nSie steigt um drei Meter.\n\n== Weblinks ==\nFlut im Netz."
    )
    url = server.article("Große Flut", extract, language="de")
    server.article("Flut", "Flut steht für vieles.", language="de", disambiguation=True)
    found = web("wikipedia", AGENCY_CONTACT="ana@example.org").find(['-Flut "Mond"'], "de", 3)
    assert (sources(found), found.problems, found.answered) == ([url], [], True)
    assert [(p.title, p.heading, p.text) for p in found.documents[0].passages] == [
        ("Große Flut", "", "Die Flut folgt dem Mond."),
        ("Große Flut", "Höhe", "Sie steigt um drei Meter."),
    ]
    assert server.log[0].params["srsearch"] == "flut mond"
    assert server.log[0].headers["user-agent"].startswith("content-agency/")
    assert "ana@example.org" in server.log[0].headers["user-agent"]


def test_wikipedia_is_asked_again_for_any_of_the_words(server, web):
    found = web("wikipedia").find(["the heights of neap tides"], "en", 3)
    assert (found.documents, found.problems, found.answered) == ([], [], True)
    assert server.log[-1].params["srsearch"] == "heights OR neap OR tides"


def test_a_search_of_wikipedia_brings_its_best_article_along(server, web):
    urls = [server.article(title, f"{title} is a word for it.") for title in ("Tide", "Moon", "Wave")]
    assert sources(web("wikipedia").find(["tide", "moon", "wave"], "en", 6)) == urls
    assert [request.headers["accept-language"] for request in server.log] == ["en, *;q=0.5"] * 3


@pytest.mark.parametrize(("contact", "waits"), [("", 2), ("ana@example.org", 0)])
def test_wikipedia_gets_ten_requests_a_minute_without_a_contact(web, contact, waits):
    rate_limit = Waits()
    for language in ("en", "de"):
        web("wikipedia", options={"rate_limit": rate_limit}, AGENCY_CONTACT=contact).find(
            list("abcdef"), language, 3
        )
    assert len(rate_limit.seconds) == waits
    assert all(seconds > 30 for seconds in rate_limit.seconds)


def test_the_wait_that_a_service_asks_for_is_kept(server, web):
    url, rate_limit = server.article("Tide", TIDES), Waits()
    server.faults["wikipedia"] = Reply("<h1>Slow down</h1>", 429, headers={"Retry-After": "39"})
    server.before_reply = lambda request: rate_limit.seconds and server.faults.clear()
    found = web("wikipedia", options={"rate_limit": rate_limit}).find(["tides"], "en", 3)
    assert (sources(found), found.problems, found.retry_at, rate_limit.seconds) == ([url], [], None, [39])


def test_tavily_is_searched_with_no_key_only_when_asked(server, web):
    url = server.page("/tides", html("Tides", TIDES))
    assert web("tavily", TAVILY_API_KEY="").services() == []
    keyless = web("tavily", TAVILY_API_KEY="", AGENCY_WEB_SEARCH="Tavily")
    assert sources(keyless.find(["tides"], "en", 3)) == [url]
    assert "authorization" not in server.log[0].headers
    with pytest.raises(InputError, match="must be tavily or off"):
        web(AGENCY_WEB_SEARCH="google")


def test_a_long_wait_is_passed_on_unless_another_service_makes_up_for_it(server, web):
    server.faults["tavily"] = Reply({"error": {"code": "cap", "retry_after_seconds": 3600}}, 429)
    keyless = {"TAVILY_API_KEY": "", "AGENCY_WEB_SEARCH": "tavily"}
    found = web("tavily", **keyless).find(["tides"], "en", 3)
    assert found.retry_at == pytest.approx(time.time() + 3600, abs=30)
    assert "TAVILY_API_KEY" in found.problems[0]
    server.article("Tide", TIDES)
    assert web("tavily", "wikipedia", **keyless).find(["tides"], "en", 3).retry_at is None


@pytest.mark.parametrize(
    ("rule", "sent"),
    [
        ({"only_sites": ["https://www.Tides.test/news"]}, {"include_domains": ["tides.test"]}),
        (
            {"skip_sites": ["*.nottides.test", "127.0.0.1"]},
            {"exclude_domains": ["nottides.test", "127.0.0.1"]},
        ),
    ],
)
def test_a_search_keeps_to_its_sites_through_redirects(server, web, rule, sent):
    kept, left = (f"http://{host}:{server.port}" for host in ("docs.tides.test", "nottides.test"))
    server.page("/a", html("Tides", TIDES), listed=False)
    server.page("/moved", "", listed=False, status=302, headers={"Location": f"{left}/a"})
    for url in (f"{left}/a", f"{kept}/moved", f"{kept}/a"):
        server.result(url, "Tides", "tides")
    allowed = "docs.tides.test, nottides.test"
    found = web("tavily", "wikipedia", options=rule, AGENCY_ALLOW_HOSTS=allowed).find(["tides"], "en", 3)

    assert sources(found) == [f"{kept}/a"]
    assert [problem.endswith("-site leaves out nottides.test.") for problem in found.problems] == [True]
    assert sent.items() <= server.log[0].params.items()
    assert {request.headers["host"] for request in server.log[1:]} == {f"docs.tides.test:{server.port}"}


def test_a_named_url_is_read_despite_only_site_and_never_despite_skip_site(server, web):
    url = server.page("/a", html("Tides", TIDES))
    with pytest.raises(SourceError, match="--skip-site"):
        web(options={"skip_sites": ["127.0.0.1"]}).download(url)
    assert texts(web(options={"only_sites": ["tides.test"]}).fetch(url)) == [TIDES]
    with pytest.raises(InputError, match="one host at a time"):
        web(options={"only_sites": ["a.test, b.test"]})


def test_named_urls_can_be_held_to_public_addresses_too(server, web):
    url = server.page("/a", html("Tides", TIDES))
    for how in ({"options": {"guard_urls": True}}, {"AGENCY_GUARD_URLS": "1"}):
        with pytest.raises(SourceError, match="private address"):
            web(AGENCY_ALLOW_HOSTS="", **how).fetch(url)
    assert server.log == []


def test_a_download_trusts_only_the_site_that_was_named(server, web):
    url = server.page("/sitemap.xml", b"<urlset/>", type="application/xml")
    assert web(AGENCY_ALLOW_HOSTS="").download(url, site=server.url).body == b"<urlset/>"
    with pytest.raises(SourceError, match="private address"):
        web(AGENCY_ALLOW_HOSTS="").download(url, site="http://tides.test")


@pytest.mark.parametrize("query", ["tides", "springtide"])
def test_an_article_is_read_again_as_it_was_read_first_whoever_listed_it(server, web, journal, query):
    url = server.article("Große Flut", TIDES)
    server.result(url, "Große Flut", "springtide")
    [first] = web("wikipedia", "tavily").find([query], "en", 3).documents
    journal.clear()
    assert web("wikipedia").read_again(url, "en") == first


def test_a_replay_repeats_no_request_and_holds_no_key(server, web, journal):
    urls = [server.page("/tides", html("Tides", TIDES)), server.article("Bee", BEES)]
    server.page("/mirror", html("Tides", TIDES))
    server.result(f"{server.url}/gone", "Tides", "tides")
    first = web(*SERVICES).find(["tides", "honey bees"], "en", 5)
    assert sources(first) == urls
    assert first.problems == [
        f"Skipped {server.url}/gone: there is no such page (HTTP 404). Check the address."
    ]
    assert web(*SERVICES).find(["tides", "honey bees"], "en", 5) == first
    assert server.repeated() == []
    assert TAVILY_KEY not in repr(journal)


def test_no_more_is_fetched_than_the_limit_and_side_by_side(server, web):
    urls = [server.page(f"/{n}", html("Tides", f"Tides reach {n} metres here.")) for n in range(6)]
    together = threading.Barrier(3, timeout=10)
    server.before_reply = lambda request: request.service == "page" and together.wait()
    assert sources(web("searxng").find(["tides"], "en", 3)) == urls[:3]
    assert len(server.requests("page")) == 3


@pytest.mark.parametrize(
    ("service", "reply", "cause"),
    [
        ("wikipedia", Reply("<h1>Slow down</h1>", 429), "AGENCY_CONTACT"),
        ("wikipedia", Reply({"error": {"code": "ratelimited"}}), "blocked"),
        ("wikipedia", Reply("<h1>Log in to the hotel network</h1>"), "not JSON"),
        ("tavily", Reply({"detail": {"error": TAVILY_KEY}}, 401), "refused the key"),
        ("tavily", Reply({}, 432), "credits are used up"),
        ("tavily", Reply({"results": None}), "no list of results"),
        ("searxng", Reply("", 403), "search.formats"),
        ("searxng", Reply("", 502), "HTTP 502"),
        ("searxng", Reply({"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}), "blocked"),
    ],
)
def test_a_failed_search_is_reported_and_not_remembered(server, web, journal, service, reply, cause):
    server.faults[service] = reply
    found = web(service, AGENCY_CONTACT="").find(["tides", "bees"], "en", 3)
    [problem] = found.problems
    assert cause in problem
    assert TAVILY_KEY not in problem
    assert (found.answered, journal) == (False, {})


def test_offline_is_reported_as_such_after_one_try(web, connections):
    found = web("wikipedia").find(["tides", "bees", "wasps"], "en", 3)
    assert "offline" in found.problems[0]
    assert (found.answered, len(connections)) == (False, 1)


def test_a_short_retry_after_is_obeyed(server, web):
    server.faults["searxng"] = Reply("", 429, headers={"Retry-After": "0"})
    server.before_reply = lambda request: len(server.log) > 1 and server.faults.clear()
    assert web("searxng").find(["tides"], "en", 3).answered


def test_tavilys_extract_stands_in_for_a_site_that_blocks(server, web):
    server.page("/tides", html("Tides", TIDES), status=403)
    found = web("tavily").find(["tides"], "en", 3)
    assert texts(found.documents[0]) == [TIDES]
    assert "extract" in found.problems[0]


def test_robots_txt_is_respected_after_a_redirect_too(server, web):
    server.robots("User-agent: content-agency\nDisallow: /members")
    server.page("/members/tides", html("Tides", TIDES))
    moved = server.page("/moved", "", listed=False, status=302, headers={"Location": "/members/tides"})
    found = web("tavily").find(["tides"], "en", 3)
    assert found.documents == []
    assert "robots.txt" in found.problems[0]
    with pytest.raises(SourceError, match=r"robots\.txt"):
        web().fetch(moved)
    assert [request.path for request in server.requests("page")] == ["/moved"]


def test_a_named_url_may_be_private(server, web):
    server.page("/tide tables", pdf([[(72, 700, "Neap tides are low.")]]), type="application/octet-stream")
    server.page("/old", "", status=301, headers={"Location": "/tide%20tables#top"})
    read = web(AGENCY_ALLOW_HOSTS="").fetch(f"http://ana:hunter2@127.0.0.1:{server.port}/old")
    assert (read.passages[0].public_url, read.passages[0].page) == ("", 1)
    assert "hunter2" not in repr(read.passages)


@pytest.mark.parametrize(
    ("reply", "cause", "final"),
    [
        ({"status": 404}, "no such page", True),
        ({"status": 403}, "blocked", True),
        ({"body": "<p>Please sign in to go on.</p><input type=password>"}, "sign-in page", True),
        ({"type": "image/png"}, "image/png", True),
        ({"status": 302, "headers": {"Location": "/a"}}, "circles", True),
        ({"status": 302, "headers": {"Location": "file:///notes.txt"}}, "not a valid http", True),
        ({"headers": {"Content-Length": 10**9}}, "larger than 25 MB", True),
        ({"headers": {"Content-Length": 10**4}}, "broke off", False),
        ({"status": 429}, "blocked", False),
        ({"status": 503}, "HTTP 503", False),
    ],
)
def test_only_a_final_failure_of_a_page_is_remembered(server, web, reply, cause, final):
    url = server.page("/a", **{"body": html("Tides", TIDES), **reply})
    with pytest.raises(SourceError, match=cause):
        web().fetch(url)
    server.page("/a", html("Tides", TIDES))
    if final:
        with pytest.raises(SourceError, match=cause):
            web().fetch(url)
    else:
        assert texts(web().fetch(url)) == [TIDES]


def test_a_page_is_measured_unpacked(server, web):
    url = server.page("/a", gzip.compress(bytes(26 * 1024 * 1024), 1), headers={"Content-Encoding": "gzip"})
    with pytest.raises(SourceError, match="larger than 25 MB"):
        web().fetch(url)


def test_a_server_that_hangs_is_given_up_on(server, web, monkeypatch):
    monkeypatch.setattr(client, "TOTAL_SECONDS", 0.05)
    released = threading.Event()
    server.before_reply = lambda request: released.wait(10)
    with pytest.raises(SourceError, match="too long"):
        web().fetch(server.url)
    released.set()


def result_from_journal(journal, url):
    journal["search", "SearXNG en tides"] = json.dumps([{"url": url, "title": "Tides"}])


@pytest.mark.parametrize(
    "addresses",
    [
        *(["127.0.0.1"], ["10.1.2.3"], ["192.168.0.9"], ["169.254.7.7"], ["100.64.0.9"], ["0.0.0.0"]),
        *(["::1"], ["fd00::7"], ["::ffff:10.1.2.3"], ["64:ff9b::a01:203"], ["2002:a01:203::"]),
        ["93.184.216.34", "10.1.2.3"],
    ],
)
def test_a_result_may_not_lead_to_a_private_address(web, journal, connections, addresses):
    result_from_journal(journal, "http://tides.test/a")
    found = web("searxng", resolver=lambda host, port: addresses).find(["tides"], "en", 3)
    assert "AGENCY_ALLOW_HOSTS" in found.problems[0]
    assert (found.documents, connections) == ([], [])


def test_the_address_that_was_checked_is_the_one_connected_to(web, journal, connections):
    result_from_journal(journal, "https://tides.test/a")
    answers = iter([["93.184.216.34"], ["10.1.2.3"]])
    web("searxng", resolver=lambda host, port: next(answers)).find(["tides"], "en", 3)
    assert connections == ["93.184.216.34"]


def test_a_redirect_to_another_private_host_needs_the_setting(server, web):
    server.page("/tides", html("Tides", TIDES))
    inner = f"http://intranet.test:{server.port}/tides"
    url = server.page("/a", "", status=302, headers={"Location": inner})
    with pytest.raises(SourceError, match=r"add intranet\.test to AGENCY_ALLOW_HOSTS"):
        web().fetch(url)
    assert {request.headers["host"] for request in server.log} == {httpx.URL(url).netloc.decode()}
    assert web(AGENCY_ALLOW_HOSTS="other.test, Intranet.test").fetch(url).entry.title == "Tides"


def test_the_key_does_not_follow_a_redirect_to_another_server(server, web):
    with FakeWeb() as other:
        server.faults["tavily"] = Reply("", 307, headers={"Location": f"{other.url}/tavily/search"})
        web("tavily").find(["tides"], "en", 3)
        assert "authorization" not in other.log[0].headers


def test_a_proxy_carries_requests_to_public_hosts(server, web, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    server.page("/tides", html("Tides", TIDES))
    read = web(resolver=lambda host, port: ["93.184.216.34"]).fetch("http://tides.test/tides")
    assert (read.entry.source, texts(read)) == ("http://tides.test/tides", [TIDES])


def test_services_follow_the_settings(web):
    assert web(*SERVICES).services() == ["Tavily", "SearXNG", "Wikipedia"]
    assert "No search service" in web().find(["tides"], "en", 3).problems[0]
    with pytest.raises(InputError, match="SEARXNG_URL must be"):
        web(SEARXNG_URL="localhost:8888")


def test_a_file_served_under_an_odd_type_is_known_by_its_name(server, web):
    url = server.page("/plans.csv", b"Plan,Price\nSolo,9\n", type="application/vnd.ms-excel")
    assert texts(web().fetch(url)) == ["Plan: Solo; Price: 9."]


def test_a_download_with_no_suffix_is_known_by_its_type(server, web):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (("Plan", "Price"), ("Solo", 9)):
        book.active.append(row)
    book.save(file)
    workbook = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    assert "Solo" in texts(web().fetch(server.page("/export", file.getvalue(), type=workbook)))[0]
