import json
import os
import signal
from pathlib import Path

import lxml.html
import pytest

import agency
from agency.sites.site import Site
from tests.sites.fake_ghost import SECRET
from tests.sites.real_wordpress import LOGIN_PASSWORD, YOAST

TITLE = "Bees & <b>ants</b> [gallery]"
TYPED = "Type [gallery] or\n[caption]x[/caption] <script>now</script>.\n\n```\na[0] < b\nhttps://example.org/x\n```"
BOTH = pytest.mark.parametrize("to", ["ghost", pytest.param("wordpress", marks=pytest.mark.slow)])


@pytest.fixture
def piece(provider):
    Path("facts.md").write_text("Bees fly far. The hive's password is private.")
    Path("ants.md").write_text("Ants walk slowly.")
    provider.scripts["prose"] = "Bees fly far [E1]. Ants walk slowly [E2]."
    agency.run("Bees and ants", sources=["facts.md", "ants.md"], words=100, out="piece.md")


@pytest.fixture
def site(request, to, piece):
    return request.getfixturevalue(to)


def rewrite(old, new):
    path = Path("piece.md")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    agency.revise(1)


def add_markup():
    rewrite(Path("piece.md").read_text(encoding="utf-8").partition("\n")[0], f"# {TITLE}\n\n{TYPED}")


@BOTH
def test_a_draft_has_its_text_as_text_and_citations_that_lead_somewhere(site, to, cli):
    add_markup()

    said = cli("publish", "--thread", 1, "--to", to)

    [post] = site.posts()
    page = lxml.html.fromstring(post["html"])
    assert (post["status"], post["slug"]) == ("draft", "bees-b-ants-b-gallery")
    assert TITLE in (post["title"], lxml.html.fromstring(post["title"]).text)
    assert page.findtext(".//p") == TYPED.partition("\n\n")[0].replace("\n", " ")
    assert page.findtext(".//pre/code") == "a[0] < b\nhttps://example.org/x\n"
    assert page.xpath("//a[sup or parent::sup]/@href") == ["#source-1", "#source-2"]
    assert page.xpath("//li/@id") == ["source-1", "source-2"]
    assert "password" not in post["html"] and "report" not in post["html"]
    assert said.out.startswith(site.url) and str(post["id"]) in said.out


@BOTH
def test_publishing_again_updates_the_same_draft(site, to):
    first = agency.publish(1, to)
    rewrite("fly far", "fly very far")
    second = agency.publish(1, to)

    [post] = site.posts()
    assert (first.created, second.created, second.id) == (True, False, first.id)
    assert "very far" in post["html"]


@BOTH
def test_a_kill_between_a_request_and_its_record_leaves_one_draft(site, to, cli):
    add_markup()
    for words in ("fly", "soar"):
        rewrite("Bees fly", f"Bees {words} so")
        cli(
            "publish",
            "--thread",
            1,
            "--to",
            to,
            env={"AGENCY_CRASH_AT": "after-publish"},
            code=-signal.SIGKILL,
        )

    assert not agency.publish(1, to).created
    assert ["soar" in post["html"] for post in site.posts()] == [True]


@BOTH
def test_a_post_that_was_edited_on_the_site_is_replaced_only_by_force(site, to):
    site.edit(agency.publish(1, to).id, title="Their title")

    with pytest.raises(agency.AgencyError, match=r"(?s)edited on the site.*--force"):
        agency.publish(1, to)
    assert site.posts()[0]["title"] == "Their title"
    assert agency.publish(1, to, force=True).status == "draft"
    assert site.posts()[0]["title"] != "Their title"


@BOTH
def test_a_live_post_stays_live_at_its_address_even_by_force(site, to, monkeypatch):
    id_ = agency.publish(1, to).id
    site.make_live(id_)
    site.edit(id_, slug="theirs")
    rewrite("fly far", "fly very far")
    if to == "wordpress":
        with pytest.raises(agency.AgencyError, match="may not change it"):
            agency.publish(1, to, force=True)
        for name, value in site.settings("editor").items():
            monkeypatch.setenv(name, value)

    with pytest.raises(agency.AgencyError, match="no longer a draft"):
        agency.publish(1, to)
    assert "very" not in site.posts()[0]["html"]
    agency.publish(1, to, force=True)
    [post] = site.posts()
    assert (post["status"][:7], post["slug"], "very" in post["html"]) == ("publish", "theirs", True)


@BOTH
def test_a_draft_that_was_deleted_is_made_again_and_a_fork_has_its_own(site, to):
    site.delete(agency.publish(1, to).id)
    assert agency.publish(1, to).created
    assert agency.publish(agency.fork(1, 2).thread, to).created
    assert len(site.posts()) == 2


def test_wordpress_says_what_is_wrong_with_the_login(wordpress, piece, monkeypatch):
    monkeypatch.setenv("WORDPRESS_PASSWORD", LOGIN_PASSWORD)
    for _ in ("creating", "looking for what may have been created"):
        with pytest.raises(agency.AgencyError, match="must be an application password"):
            agency.publish(1, "wordpress")
    for name, value in wordpress.settings("subscriber").items():
        monkeypatch.setenv(name, value)
    with pytest.raises(agency.AgencyError, match="Contributor or above"):
        agency.publish(1, "wordpress")


def test_in_a_browser_a_citation_leads_to_its_source(wordpress, piece, browser):
    add_markup()
    post = agency.publish(1, "wordpress")
    page = browser.new_page()
    page.route(lambda url: not url.startswith(wordpress.url), lambda route: route.abort())
    page.goto(f"{wordpress.url}/wp-login.php")
    page.request.post(page.url, form={"log": "editor", "pwd": LOGIN_PASSWORD}, max_redirects=0)
    page.goto(f"{wordpress.url}/?p={post.id}&preview=true")

    assert page.inner_text("h1") == TITLE
    page.click("sup a")
    assert page.get_attribute(":target", "id") == "source-1"


@pytest.mark.parametrize(
    ("setting", "value", "cure"),
    [
        ("GHOST_URL", "", "set GHOST_URL"),
        ("GHOST_URL", "http://blog.invalid", "Use https"),
        ("GHOST_URL", f"https://me:{SECRET}@blog.invalid", "address alone"),
        ("GHOST_ADMIN_KEY", SECRET[:26], "Content API key cannot write"),
        ("GHOST_ADMIN_KEY", f"{'a1' * 12}:{'0' * 64}", "Copy the Admin API key"),
    ],
)
def test_a_wrong_setting_is_named_and_not_shown(ghost, piece, monkeypatch, setting, value, cure):
    monkeypatch.setenv(setting, value)
    with pytest.raises(agency.AgencyError, match=cure) as refusal:
        agency.publish(1, "ghost")
    assert SECRET[:26] not in str(refusal.value)
    assert ghost.posts() == []


@pytest.mark.parametrize(
    ("fault", "cure"),
    [
        ((307, "", {"Location": "/elsewhere"}), "do not follow a redirect"),
        ((200, "<html>Welcome</html>", {}), "Check GHOST_URL"),
        ((200, "[]", {}), "Check GHOST_URL"),
        ((503, "", {}), "Try again later"),
        (
            (403, json.dumps({"errors": [{"message": f"Not {SECRET}"}]}), {}),
            "Not …. Check that the site's plan",
        ),
    ],
)
def test_an_answer_that_is_no_post_is_an_error_and_the_next_try_works(ghost, piece, fault, cure):
    ghost.fault = fault
    with pytest.raises(agency.AgencyError, match=cure):
        agency.publish(1, "ghost")
    assert ghost.requests == ["POST"]
    ghost.fault = None
    assert agency.publish(1, "ghost").created


def test_a_client_names_its_own_variables_and_no_secret_is_stored(ghost, provider, monkeypatch):
    Path("acme.toml").write_text('[publish]\nghost_url = "ACME_URL"\n')
    agency.run("Bees and ants", words=100, client="acme.toml")
    monkeypatch.setenv("ACME_URL", f"{ghost.url}/ghost/#/dashboard")
    with pytest.raises(agency.InputError, match="Name both"):
        agency.publish(1, "ghost")

    Path("acme.toml").write_text('[publish]\nghost_url = "ACME_URL"\nghost_admin_key = "ACME_KEY"\n')
    monkeypatch.setenv("ACME_KEY", os.environ["GHOST_ADMIN_KEY"])
    monkeypatch.delenv("GHOST_ADMIN_KEY")
    assert agency.publish(1, "ghost").site == ghost.url
    stored = [path for path in Path(os.environ["AGENCY_HOME"]).rglob("*") if path.is_file()]
    assert stored and not any(SECRET.encode() in path.read_bytes() for path in stored)


def test_a_key_is_not_sent_to_an_address_that_overrides_its_own(ghost, piece, monkeypatch):
    Path(".env").write_text(
        f"GHOST_URL=https://blog.invalid\nGHOST_ADMIN_KEY={os.environ['GHOST_ADMIN_KEY']}\n"
    )
    monkeypatch.delenv("GHOST_ADMIN_KEY")
    with pytest.raises(agency.InputError, match="for another site"):
        agency.publish(1, "ghost")
    assert ghost.requests == []


def test_an_unfinished_piece_is_not_sent(ghost, provider):
    agency.run("Bees and ants", words=100, review=True)
    with pytest.raises(agency.InputError, match="agency resume"):
        agency.publish(1, "ghost")


@BOTH
@pytest.mark.parametrize("added", ["picture", "link", "description", "nothing"])
@pytest.mark.parametrize("sent_before", [False, True])
def test_after_a_lost_answer_what_was_added_on_the_site_stays(site, to, added, sent_before, monkeypatch):
    def time_out(self, method, path, **request):
        answer = send(self, method, path, **request)
        return answer if method == "GET" else (504, None)

    send = Site._send
    if sent_before:
        agency.publish(1, to)
    with monkeypatch.context() as patch, pytest.raises(agency.AgencyError, match="Try again later"):
        patch.setattr(Site, "_send", time_out)
        agency.publish(1, to)
    if added == "nothing":
        assert not agency.publish(1, to).created
        return
    [post] = site.posts()
    body, text = ("html", post["html"]) if to == "ghost" else ("content", post["content"]["raw"])
    edits = {
        "picture": {body: f'{text}<img src="https://a.example/bee.png">'},
        "link": {body: text.replace("fly far", '<a href="https://a.example">fly far</a>')},
        "description": {"meta_description" if to == "ghost" else "excerpt": "Theirs"},
    }
    site.edit(post["id"], **edits[added])

    with pytest.raises(agency.AgencyError, match="edited on the site"):
        agency.publish(1, to)


@BOTH
def test_a_search_title_is_sent_and_an_editors_own_is_never_replaced(request, to, provider):
    site = request.getfixturevalue(to)
    if to == "wordpress":
        site.plugin.write_text(YOAST)
    key = "meta_title" if to == "ghost" else "_yoast_wpseo_title"
    agency.run("Bees and ants", words=100, format="blog")

    id_ = agency.publish(1, to).id
    sent = site.posts()[0].get("meta") or site.posts()[0]
    assert sent[key] and sent["meta_description" if to == "ghost" else "_yoast_wpseo_metadesc"]

    site.edit(id_, **({key: "Theirs"} if to == "ghost" else {"meta": {key: "Theirs"}}))
    agency.publish(1, to, force=True)
    agency.publish(1, to)
    assert (site.posts()[0].get("meta") or site.posts()[0])[key] == "Theirs"


def test_a_client_with_a_site_uses_no_other_even_once_it_is_removed(ghost, provider, monkeypatch):
    path = Path(agency.add_client("Acme").path)
    path.write_text('[publish]\nghost_url = "ACME_URL"\nghost_admin_key = "ACME_KEY"\n')
    agency.run("Bees and ants", words=100, client="acme")
    monkeypatch.setenv("ACME_URL", ghost.url)
    monkeypatch.setenv("ACME_KEY", os.environ["GHOST_ADMIN_KEY"])
    monkeypatch.setenv("GHOST_URL", f"{ghost.url}/someone-else")

    for change in (agency.client, agency.remove_client, agency.add_client):
        change("Acme")
        with pytest.raises(agency.InputError, match="uses only its own"):
            agency.publish(1, "wordpress")
        assert agency.publish(1, "ghost").site == ghost.url


def test_a_client_whose_file_is_lost_is_not_sent_to_the_usual_site(ghost, provider):
    agency.run("Bees and ants", words=100, client=agency.add_client("acme.toml").path)
    Path("acme.toml").unlink()
    with pytest.raises(agency.InputError, match="sites are unknown"):
        agency.publish(1, "ghost")
    assert ghost.requests == []
