import signal
from pathlib import Path

import lxml.html
import pytest

import agency
from agency.render.images import file_name
from tests.render.pieces import photo
from tests.sites.test_publish import BOTH, piece, rewrite, site  # noqa: F401


def add_picture(colour):
    Path("hive.png").write_bytes(photo(colour))
    rewrite("Bees fly", "![A hive](hive.png)\n\nBees fly")


@BOTH
def test_a_picture_is_uploaded_once_despite_a_kill(site, to, cli, monkeypatch):  # noqa: F811
    for name, value in site.settings("author").items() if to == "wordpress" else ():
        monkeypatch.setenv(name, value)
    add_picture("gold")
    command = ("publish", "--thread", 1, "--to", to)

    cli(*command, env={"AGENCY_CRASH_AT": "after-upload"}, code=-signal.SIGKILL)
    said = cli(*command)
    agency.publish(1, to)

    [post] = site.posts()
    [image] = lxml.html.fromstring(post["html"]).iter("img")
    # WordPress would number a second copy.
    assert (image.get("alt"), Path(image.get("src")).name) == ("A hive", file_name(photo("gold")))
    assert to == "wordpress" or len(site.uploads) == 1
    assert "public at once" in " ".join(said.err.split())


@pytest.mark.slow
def test_a_contributors_draft_goes_with_a_gap_and_a_cure(piece, wordpress, cli):  # noqa: F811
    add_picture("teal")
    said = cli("publish", "--thread", 1, "--to", "wordpress")
    [post] = wordpress.posts()
    assert lxml.html.fromstring(post["html"]).xpath("//mark/text()") == ["[🖼 A hive]"]
    assert "role Author" in " ".join(said.err.split())
