"""An existing post becomes a thread, and its changed sentences go back to it."""

import json
from pathlib import Path

import pytest
from PIL import Image

import agency
from tests.reuse.judging import change, ruling
from tests.reuse.shop import citing, edit
from tests.sites.conftest import ghost, wordpress, wordpress_server  # noqa: F401

POST = """---
title: Learn to throw
tags: [clay]
---

Our [wheel course](https://studio.example/wheel) costs £240. Biscuit the cat is **free**.

## What to bring

- An apron
- Short nails

![A bowl](bowl.png)
"""
BLOCKS = (
    '<!-- wp:paragraph -->\n<p>It\'s cold. Our <a href="/240">wheel course</a> costs <b>£240</b>.</p>\n'
    '<!-- /wp:paragraph -->\n\n<!-- wp:image {"id":240} -->\n<figure class="wp-block-image">'
    '<img src="/bowl-240.png" alt="A bowl"/></figure>\n<!-- /wp:image -->\n\n[gallery ids="240"]\n\n'
    "<table><tr><th>Item</th><th>Price</th></tr><tr><td>Wheel course</td><td>£240</td></tr></table>"
)


@pytest.fixture
def prices(provider):
    Path("docs").mkdir()
    Path("docs/prices.md").write_text("The wheel course costs £240.", encoding="utf-8")

    def raised(old, new):
        edit("docs/prices.md", old, new)
        change(provider, old, new)

    return raised


def test_refresh_changes_only_what_the_sources_already_contradict(cli, prices):
    Path("docs/post.md").write_text(POST, encoding="utf-8")
    prices("£240", "£260")

    path = Path(cli("import", "docs/post.md", "--source", "docs", "--json").json["path"])
    before = path.read_text(encoding="utf-8")

    assert all(line in before for line in POST.splitlines())
    assert [each.ruling for each in agency.stale(1)[0].sentences] == ["contradicted"]
    agency.refresh(1)
    assert path.read_text(encoding="utf-8") == before.replace("£240", "£260")
    assert (Path("docs/post.md").read_text(encoding="utf-8"), agency.stale(1)[0].sentences) == (POST, [])


def test_a_revision_keeps_the_posts_own_facts_and_links(provider):
    Path("post.md").write_text(POST, encoding="utf-8")
    thread = agency.import_post("post.md")
    warmer = "Come and try our [wheel course](https://studio.example/wheel), which costs £240"
    provider.scripts["Changes"] = {"changes": [{"action": "rewrite", "section": 0, "instruction": "Warmer."}]}
    provider.scripts["prose"] = f"{warmer}. Biscuit the cat is **free**."

    turn = agency.revise(1, "Make the opening warmer")

    assert warmer in Path(thread.path).read_text(encoding="utf-8"), turn.thread.warnings


def test_a_post_with_no_sources_can_be_repurposed(provider):
    Path("post.md").write_text(POST, encoding="utf-8")
    agency.import_post("post.md")
    provider.scripts["prose"] = citing("Our wheel course costs £240 {£240}.")

    [letter] = agency.repurpose(1, "newsletter")

    assert "costs £240" in Path(letter.path).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "cure"), [("missing.md", "does not exist"), (".", "one post"), ("e.md", "empty")]
)
def test_what_is_no_post_is_refused(provider, name, cure):
    Path("e.md").touch()

    with pytest.raises(agency.InputError, match=cure):
        agency.import_post(name)
    assert agency.list() == []


@pytest.mark.slow
def test_a_live_wordpress_post_gets_a_staged_change_of_that_sentence_alone(wordpress, prices, monkeypatch):  # noqa: F811
    for name, value in wordpress.settings("editor").items():
        monkeypatch.setenv(name, value)
    id_, url = wordpress.add("Learn to throw", BLOCKS)
    [live] = wordpress.posts()
    agency.import_post(url, sources="docs")

    for old, new in (("£240", "£260"), ("£260", "£280")):
        prices(old, new)
        agency.refresh(1)
        assert agency.publish(1, "wordpress").staged
        assert [each["content"]["raw"] for each in wordpress.autosaves(id_)] == [BLOCKS.replace("£240", new)]
        assert wordpress.posts()[0]["content"] == live["content"]

    agency.publish(1, "wordpress", force=True)
    prices("£280", "£300")
    agency.refresh(1)
    agency.publish(1, "wordpress", force=True)
    [post] = wordpress.posts()
    assert (post["content"]["raw"], post["slug"]) == (BLOCKS.replace("£240", "£300"), live["slug"])


def on_ghost(server):
    text = "It is cold. Our wheel course costs £240."
    paragraph = {"type": "paragraph", "children": [{"type": "extended-text", "text": text}]}
    id_, url = server.add("Learn", json.dumps({"root": {"children": [paragraph]}}))
    server.edit(id_, html=f"<p>{text}</p>")
    return url


def test_hand_edits_go_back(ghost, prices):  # noqa: F811
    path = agency.import_post(on_ghost(ghost), sources="docs").path
    edit(path, "It is cold.", "It is warm. Come in.")

    agency.publish(1, "ghost")

    live, copy = (json.dumps(post) for post in ghost.posts())
    assert ("It is cold. Our" in live, "It is warm. Come in. Our" in copy) == (True, True)


def outline(node):
    """Lexical as nested lists of its words."""
    return node.get("text") or node.get("html") or [node["type"], *map(outline, node["children"])]


def test_a_new_title_and_new_blocks_go_to_a_copy_on_ghost(ghost, prices):  # noqa: F811
    def node(kind, *children):
        own = [{"type": "extended-text", "text": c} if isinstance(c, str) else c for c in children]
        return {"type": kind, "children": own}

    table = "<table><tr><th>Item</th><th>Price</th></tr><tr><td>Clay</td><td>£2</td></tr></table>"
    cards = [node("paragraph", "Hello."), node("list", node("listitem", "Aprons")), node("paragraph", "Bye.")]
    stored = json.dumps({"root": node("root", *cards, {"type": "html", "html": table})})
    id_, url = ghost.add("Learn", stored)
    ghost.edit(id_, html=f"<p>Hello.</p><ul><li>Aprons</li></ul><p>Bye.</p>{table}")
    path = agency.import_post(url, sources="docs").path
    edit(
        path,
        "# Learn\n\nHello.",
        "# Learn more\n\nFirst.\n\nHello.\n\n## Kit\n\nSee [us](https://a.example).",
    )
    edit(path, "- Aprons\n\nBye.", "- Caps\n- Aprons\n- Towels\n- Soap")
    edit(path, "| £2 |", "| £2 |\n| Glaze | £3 |\n| Wire | £4 |")

    assert all(agency.publish(1, "ghost").staged for _ in range(2))

    live, copy = ghost.posts()
    assert (live["title"], live["lexical"], copy["title"]) == ("Learn", stored, "Learn more")
    *blocks, rows = outline(json.loads(copy["lexical"])["root"])[1:]
    assert blocks == [
        ["paragraph", "First."],
        ["paragraph", "Hello."],
        ["extended-heading", "Kit"],
        ["paragraph", "See ", ["link", "us"], "."],
        ["list", *(["listitem", each] for each in ("Caps", "Aprons", "Towels", "Soap"))],
    ]
    more = "<tr><td>Glaze</td><td>£3</td></tr><tr><td>Wire</td><td>£4</td></tr></table>"
    assert rows.replace("\n", "") == table.replace("</table>", more)


@pytest.mark.slow
def test_a_new_title_and_paragraph_are_staged_on_wordpress_and_sent_once(wordpress, prices, monkeypatch):  # noqa: F811
    for name, value in wordpress.settings("editor").items():
        monkeypatch.setenv(name, value)
    id_, url = wordpress.add("Learn to throw", BLOCKS)
    path = agency.import_post(url, sources="docs").path
    edit(path, "# Learn to throw", "# Throw & fire")
    edit(path, "costs £240.", "costs £240.\n\n### Kit\n\nBring **an apron** [gallery].")
    added = (
        '\n\n<!-- wp:heading {"level":3} -->\n<h3>Kit</h3>\n<!-- /wp:heading -->\n\n<!-- wp:paragraph -->\n'
        "<p>Bring <strong>an apron</strong> &#91;gallery&#93;.</p>\n<!-- /wp:paragraph -->"
    )
    expected = (
        "Throw &amp; fire",
        BLOCKS.replace("<!-- /wp:paragraph -->", f"<!-- /wp:paragraph -->{added}"),
    )

    assert agency.publish(1, "wordpress").staged

    assert [(each["title"]["raw"], each["content"]["raw"]) for each in wordpress.autosaves(id_)] == [expected]
    assert wordpress.posts()[0]["content"]["raw"] == BLOCKS
    for _ in range(2):
        agency.publish(1, "wordpress", force=True)
    assert [(each["title"], each["content"]["raw"]) for each in wordpress.posts()] == [expected]


def test_a_site_is_audited_through_its_api(ghost, provider):  # noqa: F811
    url = on_ghost(ghost)
    names = '[publish]\nghost_url = "GHOST_URL"\nghost_admin_key = "GHOST_ADMIN_KEY"'
    Path("studio.toml").write_text(f'facts = ["The wheel course costs £260."]\n{names}', encoding="utf-8")
    provider.scripts["Recheck"] = ruling({"£240": "£260"})

    assert [each.page for each in agency.audit(client="studio.toml").facts[0].mentions] == [url]


def test_a_markdown_post_brings_the_pictures_of_its_own_folder_only(provider):
    Path("posts/img").mkdir(parents=True)
    for path in ("posts/img/bowl.png", "private.png"):
        Image.new("RGB", (8, 8)).save(path)
    post = "# Clay\n\nCome in. ![A bowl](img/bowl.png)\n\n![Another](../private.png)\n"
    Path("posts/clay.md").write_text(post, encoding="utf-8")

    thread = agency.import_post("posts/clay.md")

    assert (Path("img/bowl.png").is_file(), thread.warnings) == (True, [])
    assert agency.export(1, "page.html").read_text(encoding="utf-8").count("data:image/png") == 1


def test_a_picture_put_inside_a_paragraph_is_named_and_its_alt_text_is_not_sent(ghost, prices, cli):  # noqa: F811
    path = agency.import_post(on_ghost(ghost), sources="docs").path
    for name in ("icon.png", "shop.png"):
        Image.new("RGB", (8, 8)).save(name)
    edit(path, "It is cold.", "![The shop](shop.png)\n\nIt is warm. ![An icon](icon.png)")

    said = cli("publish", "--thread", 1, "--to", "ghost").err

    assert ("of its own: icon.png" in said, "of its own: shop.png" in said) == (True, False)
    assert "no link may be added" not in said
    assert "It is warm. Our wheel" in json.dumps(ghost.posts()[1])


def test_refresh_gives_the_whole_command_that_updates_the_post(ghost, prices, cli):  # noqa: F811
    edit(agency.import_post(on_ghost(ghost), sources="docs").path, "cold", "warm")
    agency.publish(1, "ghost")
    prices("£240", "£260")

    assert "agency publish --thread 1 --to ghost" in cli("refresh", "--thread", 1).err


def test_an_old_price_in_a_block_of_html_is_listed_and_left_for_the_user(prices):
    button = '<div class="button">Book the wheel course for £240</div>'
    Path("post.md").write_text(f"{POST}\n{button}\n\n<!-- The wheel course was £240 -->\n", encoding="utf-8")
    agency.import_post("post.md", sources="docs")
    prices("£240", "£260")

    [turn] = agency.refresh(1)

    assert any(button in warning for warning in turn.thread.warnings)
    assert [(each.text, each.own) for each in agency.stale(1)[0].sentences] == [(button, True)]
