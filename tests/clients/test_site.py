"""A client's site is listed once, and its pages are offered to the pieces that they fit."""

import gzip

import pytest

import agency
from agency.briefs import sitemap
from agency.briefs.orders import take_order
from agency.settings import Settings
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


@pytest.mark.parametrize(
    ("topic", "linked", "is_covered"),
    [
        ("Chasing late invoices", ["/p/1"], True),
        ("What to write in a payment reminder when an invoice is late", ["/p/2", "/p/1"], False),
        ("Choosing an accountant", [], False),
    ],
)
def test_a_piece_is_offered_the_fitting_pages_and_warned_of_a_covered_topic(web, topic, linked, is_covered):
    agency.add_client("acme", site=web.page("/s.xml", xml("urlset", "url", web.pages)))
    order = take_order(topic, {"client": "acme"}, Settings.load())

    assert [link["url"] for link in order.state["brief"]["links"]] == [web.url + path for path in linked]
    assert any("already covers" in notice for notice in order.job.notices) == is_covered


@pytest.mark.parametrize("given", ["/sitemap.txt", "/"])
def test_a_sitemap_may_be_plain_text(web, given):
    lines = [*web.pages, f"{web.url}/p/1?token=hunter2"]
    web.page("/sitemap.txt", "\ufeff" + "\r\n".join(lines), type="text/plain")
    assert agency.add_client("tally", site=web.url + given).pages == web.pages
