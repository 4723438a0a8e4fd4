"""Pictures, the posts that a site already has, and changing sentences in them."""

import io
import json

import httpx
import pytest
from PIL import Image

from agency.errors import AgencyError
from agency.settings import Settings
from agency.sites.changes import NewBlock, PostChange
from agency.sites.credentials import site_for
from agency.sites.sentences import SentenceNotFound
from agency.sites.site import CannotUpload
from agency.sites.stored_html import in_html

BOTH = pytest.mark.parametrize("to", ["ghost", pytest.param("wordpress", marks=pytest.mark.slow)])
BLOCKS = (
    '<!-- wp:paragraph {"align":"left"} -->\n'
    "<p class='a'>Hello&nbsp;all. It's <a href=\"/240\">a  course</a> "
    "for <b>&pound;240</b>.</p>\n<!-- /wp:paragraph -->\n\n"
    '[gallery ids="240"]\n<iframe src="https://a.example/240"></iframe>'
)
CHANGE = PostChange([("It’s a course for £240.", "It’s a course for £260.")])


def lexical(price):
    words = [
        {"type": "extended-text", "text": "Hello. It's "},
        {"type": "link", "url": "/240", "children": [{"type": "extended-text", "text": "a course"}]},
        {"type": "extended-text", "text": f" for £{price}.", "format": 1},
    ]
    cards = [{"type": "paragraph", "children": words}, {"type": "image", "src": "240.png", "caption": "240"}]
    return json.dumps({"root": {"children": cards}}, ensure_ascii=False, separators=(",", ":"))


def connect(server, to, *role):
    return site_for(to, Settings(server.settings(*role[: to == "wordpress"])), {})


def picture():
    Image.new("RGB", (2, 2)).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


@pytest.mark.parametrize(
    ("stored", "changes", "expected"),
    [
        (
            "<p>It is <b>£2</b>.</p>",
            [("It is £2.", "It is £3 <now>.")],
            "<p>It is <b>£3 &lt;now&gt;</b>.</p>",
        ),
        ("It is £2.50. It is £2.", [("It is £2.", "It is £3.")], "It is £2.50. It is £3."),
        (
            "<td>£2</td><td>£2 each</td><td>Was £2</td>",
            [("£2", "£3")],
            "<td>£3</td><td>£2 each</td><td>Was £2</td>",
        ),
        (
            "Ok.<sup>1</sup> It is 2.<sup>2</sup>",
            [("It is 2.", "It is 3.")],
            "Ok.<sup>1</sup> It is 3.<sup>2</sup>",
        ),
        ("See <a>it</a>.", [("See it.", "See it now.")], "See <a>it</a> now."),
        ("Go. Go.", [("Go.", "Go."), ("Go.", "Stop.")], "Go. Stop."),
        ("A -- b... 2", [("A – b… 2", "A – b… 3")], "A -- b... 3"),
        (
            "<a>講座</a>は二万円です。",
            [("講座は二万円です。", "講座は三万円です。")],
            "<a>講座</a>は三万円です。",
        ),
        (
            '<img alt="Go."><!-- Go. -->[x a="Go."]Go.',
            [("Go.", "No.")],
            '<img alt="Go."><!-- Go. -->[x a="Go."]No.',
        ),
        ("It is 3.", [("It is 2.", "It is 3.")], "It is 3."),
    ],
)
def test_only_the_words_that_differ_change(stored, changes, expected):
    assert in_html(stored, PostChange(changes)) == expected


@pytest.mark.parametrize("stored", ["Go. Go.", "Do not Go.", "<p>G</p><p>o.</p>", ""])
def test_a_sentence_that_is_missing_or_there_twice_is_not_guessed_at(stored):
    with pytest.raises(SentenceNotFound):
        in_html(stored, PostChange([("Go.", "Stop.")]))


@pytest.mark.parametrize(
    ("stored", "block", "expected"),
    [
        ("Go.\n\nStop.", NewBlock("<p>N</p>", "Go."), "Go.\n\n<p>N</p>\n\nStop."),
        ("Go.\n\nStop.", NewBlock("<p>N</p>", "Go.", 0, True), "<p>N</p>\n\nGo.\n\nStop."),
        ("<p>Go.</p><p>Go.</p>", NewBlock("<hr>", "Go.", 1), "<p>Go.</p><p>Go.</p>\n\n<hr>"),
        (
            "<div><ul><li>Go</li></ul></div>",
            NewBlock("<hr>", "Go"),
            "<div><ul><li>Go</li></ul>\n\n<hr></div>",
        ),
    ],
)
def test_a_new_block_goes_beside_its_neighbour(stored, block, expected):
    assert in_html(stored, PostChange(blocks=[block])) == expected


def test_a_block_that_is_left_empty_goes_unless_it_holds_more_than_text():
    stored = (
        '<p></p><!-- wp:paragraph -->\n<p><b>Go.</b></p>\n<!-- /wp:paragraph --><p>Stop.<img src="a"></p>'
    )
    assert in_html(stored, PostChange([("Go.", ""), ("Stop.", "")])) == '<p></p><p><img src="a"></p>'


@BOTH
def test_a_picture_gets_a_public_address_or_a_cure(request, to):
    server = request.getfixturevalue(to)
    address = connect(server, to, "author").upload(picture(), "charts/bees.png", "Bees")

    assert address.startswith(server.url) and address.endswith("/bees.png")
    with pytest.raises(CannotUpload, match="PNG"):
        connect(server, to, "author").upload(b"text", "bees.xyz", "Bees")
    if to == "wordpress":
        assert httpx.get(address, trust_env=False).content == picture()
        with pytest.raises(CannotUpload, match="role Author or above"):
            connect(server, to, "contributor").upload(picture(), "bees.png", "Bees")


@BOTH
def test_every_published_post_is_listed_and_found_by_its_address(request, to, monkeypatch):
    monkeypatch.setattr("agency.sites.site.PAGE_SIZE", 2)
    server, stored = request.getfixturevalue(to), BLOCKS if to == "wordpress" else lexical(240)
    live = [server.add(f"Post {number}", stored) for number in range(3)]
    server.add("Unfinished", stored, "draft")

    listed = list(connect(server, to, "contributor").published())
    assert [(post.id, post.url) for post in listed] == live
    assert listed[0].title == "Post 0" and "<p" in listed[0].html and listed[0].modified
    site = connect(server, to, "editor")
    found = site.post_at(f"{live[2][1]}#top")
    assert (found.id, found.stored) == (live[2][0], stored)
    assert site.post_at(live[2][1].replace(server.url, "https://other.example")) is None


@pytest.mark.slow
def test_on_wordpress_a_live_post_gets_a_staged_change(wordpress):
    site, changed = connect(wordpress, "wordpress", "editor"), BLOCKS.replace(";240", ";260")
    id_, _ = wordpress.add("Courses", BLOCKS)

    assert all(site.change(id_, CHANGE).staged for _ in range(2))
    [staged] = wordpress.autosaves(id_)
    assert (staged["title"]["raw"], staged["content"]["raw"]) == ("Courses", changed)
    assert site.read(id_).stored == BLOCKS

    assert not site.change(id_, CHANGE, force=True).staged
    assert (site.read(id_).stored, site.read(id_).status) == (changed, "publish")


@pytest.mark.slow
def test_a_role_that_would_lose_an_embed_does_not_change_the_live_post(wordpress):
    site = connect(wordpress, "wordpress", "author")
    id_, _ = wordpress.add("Courses", BLOCKS)
    wordpress.edit(id_, author=site._call("GET", "/wp/v2/users/me")["id"])

    with pytest.raises(AgencyError, match="removed markup"):
        site.change(id_, CHANGE, force=True)
    assert site.read(id_).stored == BLOCKS


def test_on_ghost_a_live_post_gets_one_changed_copy(ghost):
    site, (id_, _) = connect(ghost, "ghost"), ghost.add("Courses", lexical(240))

    assert all(site.change(id_, CHANGE).staged for _ in range(2))
    live, copy = ghost.posts()
    assert (live["lexical"], copy["lexical"], copy["status"]) == (lexical(240), lexical(260), "draft")
    assert copy["tags"][0] == {"name": "News"}

    assert not site.change(id_, CHANGE, force=True).staged
    assert (live["lexical"], live["status"]) == (lexical(260), "published")


@BOTH
def test_a_draft_is_changed_in_place(request, to):
    server, stored = request.getfixturevalue(to), BLOCKS if to == "wordpress" else lexical(240)
    site, (id_, _) = connect(server, to, "editor"), server.add("Courses", stored, "draft")

    assert not site.change(id_, CHANGE).staged
    assert site.read(id_).stored == stored.replace(";240", ";260").replace("£240", "£260")
