"""A private page is treated as a local file, and text that no thread uses leaves the index."""

import logging
import os
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

import agency
from agency.settings import Settings
from agency.sources.addresses import has_secret, private_name, shown_address, without_secrets
from agency.sources.stored import passage_body, stored_passage
from agency.sources.web.finder import Web
from agents.ports import Passage
from tests.support.web import PUBLIC, FakeWeb, html

TEXT = "Harbours publish tide tables every spring. The highest tide at the quay reaches 9 metres."
PAGE = html("Tide tables", TEXT)
SECRET = "hunter2"


@pytest.fixture
def web(monkeypatch):
    with FakeWeb() as server:
        server.public_page("/p", PAGE, monkeypatch)
        yield server


def found(source):
    return agency.search("tide", source)[0]


@pytest.mark.parametrize(
    "url",
    [
        *(
            f"https://a.org/p?{name}={SECRET}"
            for name in ("access_token", "X-Amz-Signature", "sig", "apiKey")
        ),
        *(f"https://a.org/p?x=1&{name}={SECRET}" for name in ("rlkey", "pwd", "PHPSESSID", "%74oken")),
        f"https://ana:{SECRET}@a.org/p",
        f"https://ana:x/{SECRET}@a.org/p",
        f"https://a.org/p;jsessionid={SECRET}",
        f"https://a.org/p?s={SECRET}Xk39fLq0Zr81",
        f"https://a.org/in?next=%2Fp%3Ftoken%3D{SECRET}",
        f"https://a.org/s/{SECRET}Xk39fLq0Zr81/p?key=1#{SECRET}",
    ],
)
def test_a_secret_is_known_and_never_shown(url):
    assert has_secret(url)
    assert SECRET not in shown_address(url) + private_name(url)


@pytest.mark.parametrize(
    "rest", ["/@ana/tides", ":8080/@ana", "/?p=12&author=ana&keyword=design", "/p?gclid=Xk39fLq0Zr81Xk39fLq0"]
)
def test_an_ordinary_address_holds_none(rest):
    assert not has_secret(f"https://a.org{rest}")


def test_a_public_page_keeps_its_address_even_through_a_signed_redirect(web):
    web.page("/get", "", status=302, headers={"Location": f"/p?X-Amz-Signature={SECRET}"})
    assert [found(PUBLIC + path).public_url for path in ("/p", "/get")] == [f"{PUBLIC}/p", f"{PUBLIC}/get"]


def test_a_private_page_has_no_url(web, caplog):
    caplog.set_level(logging.INFO)
    canonical = f'<link rel="canonical" href="{PUBLIC}/p">'
    web.page("/meta", PAGE.replace("<head>", f'<head><meta name="ROBOTS" content="NoIndex">{canonical}'))
    web.page("/header", PAGE, headers={"X-Robots-Tag": "none"})
    Path("saved.html").write_text(PAGE.replace("<head>", "<head>" + canonical.replace("/p", "/p?token=1")))
    signed = f"{PUBLIC}/p?token={SECRET}"
    for source in (f"{web.url}/p", f"{PUBLIC}/meta", f"{PUBLIC}/header", signed, "saved.html"):
        passage = found(source)
        assert (passage.public_url, passage.title) == ("", "Tide tables")
        assert SECRET not in repr(passage) + caplog.text


def test_no_output_shows_the_secret_and_the_page_is_still_fetched_again(web, provider, cli):
    sources = [f"{PUBLIC}/p?access_token={SECRET}", f"{PUBLIC}/gone?sig={SECRET}"]
    results = [cli("client", "add", "acme", *(f"--source={each}" for each in sources))]
    results += [cli("run", "Tide tables", "--client", "acme", "--words", "150", "--out", "piece.md")]
    web.page("/p", PAGE.replace("9 metres", "7 metres"))
    results += [cli("stale", "--json", code=1), cli("client", "list", "--json")]
    results += [cli(command, "--thread", "1", "--json") for command in ("show", "history", "refresh")]
    exports = [agency.export(1, name).read_text() for name in ("piece.html", "piece.json", "copy.md")]
    assert "7 metres" in results[2].out
    assert SECRET not in "".join([*exports, *(result.out + result.err for result in results)])


def test_a_passage_of_an_earlier_release_is_cleaned_when_it_is_loaded():
    def loaded(source, title, *named):
        passage = stored_passage({"text": TEXT, "source": source, "title": title}, named)
        return passage.public_url, passage.title, SECRET in passage.source

    assert loaded("/notes/board_call.md", "board call") == ("", "", False)
    assert loaded(f"https://a.org/p.pdf?token={SECRET}", "p") == ("", "", False)
    assert loaded("https://a.org/p", "Tides", f"https://ana:{SECRET}@a.org/p") == ("", "Tides", False)
    assert loaded("http://10.0.0.5/p", "Tides", "http://10.0.0.5/p") == ("", "Tides", False)
    assert loaded("https://a.org/p", "Tides") == ("https://a.org/p", "Tides", False)
    today = Passage(TEXT, "/notes/Tides.md", "Tides")
    assert stored_passage(passage_body(today), []) == today


def test_a_file_with_no_title_has_only_a_name():
    Path("board_call.txt").write_text(TEXT)
    assert (found("board_call.txt").title, found("board_call.txt").name) == ("", "board call")


@pytest.mark.parametrize(
    "remove", [lambda: agency.remove_client("acme"), lambda: agency.delete(older_than=9)]
)
def test_text_that_no_thread_uses_leaves_the_index(provider, remove):
    for word in ("voiced", "checked", "searched", "written"):
        Path(f"{word}.md").write_text(f"{TEXT} The zz{word} buoy marks the channel.")
    agency.add_client("acme", voice_from="voiced.md")
    agency.check("The tide is high.", "checked.md")
    found("searched.md")
    agency.run("Tide tables", sources=["written.md"], words=150)

    remove()

    held = b"".join(path.read_bytes() for path in Path(os.environ["AGENCY_HOME"], "index").iterdir())
    assert [word for word in (b"voic", b"check", b"search", b"writ") if b"zz" + word in held] == [b"writ"]


@pytest.mark.parametrize(
    ("path", "is_secret"),
    [
        ("/document/d/1aB7xQp2ZkLm9TfR-4vYhN8sWc3_EjU6dG0oKiP5nXtA/edit", True),
        ("/s/x7Kp2QmZ9aLt4Rv", True),
        ("/wiki/2012_Summer_Olympics_opening_ceremony", False),
        ("/api/WebGL2RenderingContext", False),
        ("/project/commit/3f786850e387550fdab836ed7e6dc881de23001b", False),
    ],
)
def test_a_share_link_is_known_by_the_key_in_its_path(path, is_secret):
    assert has_secret(f"https://www.harbour.example{path}") is is_secret


def serve(web, rest, head=""):
    """A page that opens only at exactly this path and query."""
    parts = urlsplit(rest)
    needed = {name: value for name, value in parse_qsl(parts.query) if name not in ("utm_source", "ref")}

    def before_reply(request):
        body = PAGE.replace("<head>", f"<head>{head}")
        is_right = needed.items() <= request.params.items()
        web.page(unquote(parts.path), body if is_right else html("Files", "Ask the owner for a link."))

    web.before_reply = before_reply
    return PUBLIC + rest


@pytest.mark.parametrize(
    ("rest", "key"),
    [
        *((f"/{folder}/tables", "tables") for folder in ("s", "share", "document/d")),
        *((f"/notes/{key}", key) for key in ("x7k2p", "abc123", "kqzvmtwp", "aBcDeF", "9f86d081884c7d65")),
        ("/Tides-3f786850e387550fdab836ed7e6dc881", "3f786850"),
        ("/v/550e8400-e29b-41d4-a716-446655440000/tides.html", "550e8400"),
        *((f"/tides?{query}", "sesame") for query in ("k=sesame", "share=sesame", "p=12&u=sesame")),
        ("/open?id=kqzvmtwpxhdrbnslc", "kqzvmtwp"),
    ],
)
def test_an_address_with_a_part_that_may_be_a_key_is_private(web, rest, key):
    url = serve(web, rest, f'<meta property="og:url" content="{PUBLIC}{rest}">')
    passage = found(url)

    assert passage.public_url == ""
    assert key not in passage.source + without_secrets(f"Cannot read {url}.")
    assert stored_passage({"text": TEXT, "source": url, "title": ""}, [url]).public_url == ""


@pytest.mark.parametrize(
    "rest",
    [
        *("/?p=123", "/item?id=38471822", "/forum?id=rJl-b3RcF7", "/watch?v=dQw4w9WgXcQ", "/topic.php?t=51"),
        *("/wiki/H5N1", "/wiki/C%2B%2B", "/w/index.php?title=Tide_table&oldid=1187654321"),
        *("/doi/10.1038/s41586-020-2649-2", "/abs/2301.00001v2", "/2024/05/why-tides-turn/"),
        *("/sea/commit/3f786850e387550fdab836ed7e6dc881de23001b", "/lockingv3.html", "/en-US/TideTables"),
        *("/HarboursPublish", "/%E6%BD%AE%E6%B1%90"),
    ],
)
def test_an_ordinary_address_is_cited_as_it_is(web, rest):
    assert found(serve(web, rest)).public_url == PUBLIC + rest


def test_a_page_that_a_search_lists_is_public_whatever_its_address_looks_like(web):
    url = web.page("/s/article/x7k2p", html("Buoys", "A green buoy marks the channel."))
    [page] = Web(Settings(web.settings("searxng"))).find(["buoy"], "en", 5).documents
    assert page.passages[0].public_url == url


def test_a_parameter_that_the_page_opens_without_is_left_out(web):
    assert found(serve(web, "/tides?utm_source=mail&p=12&ref=ana")).public_url == f"{PUBLIC}/tides?p=12"


@pytest.mark.parametrize(("rest", "is_public"), [("/news/c4gz7x2p1lno", True), ("/s/c4gz7x2p", False)])
def test_an_id_is_public_if_the_page_gives_it_to_search_engines_and_is_no_share_link(web, rest, is_public):
    url = serve(web, rest, f'<link rel="canonical" href="{PUBLIC}{rest}">')
    assert found(url).public_url == (url if is_public else "")
