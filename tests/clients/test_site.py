"""A client's site is listed once, and its pages are offered to the pieces that they fit."""

import gzip

import pytest

import agency
from agency.briefs import sitemap
from agency.briefs.orders import take_order
from agency.settings import Settings
from tests.support.command import BEES
from tests.support.web import FakeWeb, html

TITLES = {
    "/p/1": "How to chase a late invoice",
    "/p/2": "Payment reminders",
    "/p/3": "Asking for a deposit",
    "/p/4": "Café opening hours",
}


class Heard(agency.Reporter):
    def __init__(self):
        self.warnings = []

    def warn(self, message):
        self.warnings.append(message)


def xml(kind, entry, urls):
    entries = "".join(f"<{entry}><loc>\n {url}\n</loc></{entry}>" for url in urls)
    return (
        f'<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'
    )


@pytest.fixture
def web():
    with FakeWeb() as server:
        server.pages = {
            server.page(path, html(f"{title} | Tallyhook", "Text.")): title for path, title in TITLES.items()
        }
        server.page("/", html("Home", "Welcome."))
        yield server


def test_a_home_page_leads_through_robots_and_an_index_to_a_packed_sitemap(web):
    packed = gzip.compress(xml("urlset", "url", web.pages).encode())
    inner = web.page("/posts.xml.gz", packed, type="application/gzip")
    index = web.page("/maps.xml", xml("sitemapindex", "sitemap", [inner, f"{web.url}/maps.xml"]))
    web.robots(f"User-agent: *\nAllow: /\nSitemap: {index}")

    assert agency.add_client("acme", site=web.url).pages == web.pages


def test_with_no_sitemap_the_home_pages_own_links_are_listed(web):
    links = [
        "p/1#top",
        "/p/1",
        "/logo.png",
        "mailto:a@b.example",
        "https://other.example/",
        "http://[",
        "/gone",
    ]
    web.page("/", "<title>Home</title>" + "".join(f'<a href="{link}">x</a>' for link in links))
    heard = Heard()

    assert list(agency.add_client("acme", site=f"{web.url}/", reporter=heard).pages) == [
        f"{web.url}/",
        f"{web.url}/p/1",
    ]
    assert any("Left out 1 of the site's pages" in warning for warning in heard.warnings)


def test_the_limit_and_robots_hold(web, monkeypatch):
    monkeypatch.setattr(sitemap, "MOST_PAGES", 3)
    web.robots("User-agent: *\nDisallow: /p/2")
    heard = Heard()
    client = agency.add_client(
        "acme", site=web.page("/s.xml", xml("urlset", "url", web.pages)), reporter=heard
    )

    assert list(client.pages.values()) == [TITLES["/p/1"], TITLES["/p/3"]]
    assert "4 pages or more, and 3 are listed" in heard.warnings[0]
    assert not {"/p/2", "/p/4"} & {request.path for request in web.log}


def test_a_site_that_cannot_be_read_saves_nothing(web):
    with pytest.raises(agency.InputError, match="HTTP 404"):
        agency.add_client("acme", site=f"{web.url}/sitemap.xml")
    assert agency.list_clients() == []


def test_the_shortlist_starts_with_the_nearest_titles_and_links_to_none_yet(web):
    agency.add_client("acme", site=web.page("/s.xml", xml("urlset", "url", web.pages)))
    brief = take_order("Deposits", {"client": "acme"}, Settings.load()).state["brief"]

    assert [page["url"] for page in brief["pages"]] == [f"{web.url}/p/{n}" for n in (3, 1, 2, 4)]
    assert brief["links"] == []


@pytest.mark.parametrize(("form", "is_warned"), [("blog", True), ("email", False)])
def test_the_model_chooses_the_links_and_the_page_that_covers_the_topic(web, provider, form, is_warned):
    agency.add_client("acme", site=web.page("/s.xml", xml("urlset", "url", web.pages)))
    sections = [{"heading": "Dances", "queries": ["dance"]}]
    provider.scripts["Outline"] = {
        "title": "Bees",
        "sections": sections,
        "links": [2, 99, 2],
        "flagged": [0, 3],
    }

    thread = agency.run("How honeybees dance", client="acme", sources=BEES, format=form, words=200)

    written = provider.of_kind("prose")[0].prompt
    assert [path for path in TITLES if web.url + path in written] == ["/p/2"]
    assert any(f"“Asking for a deposit” at {web.url}/p/3" in each for each in thread.warnings) == is_warned


@pytest.mark.parametrize("given", ["/sitemap.txt", "/"])
def test_a_sitemap_may_be_plain_text(web, given):
    lines = [*web.pages, f"{web.url}/p/1?token=hunter2"]
    web.page("/sitemap.txt", "\ufeff" + "\r\n".join(lines), type="text/plain")
    assert agency.add_client("tally", site=web.url + given).pages == web.pages
