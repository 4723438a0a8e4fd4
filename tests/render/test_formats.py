import json
import subprocess
import sys
from pathlib import Path

import pytest

from agency.errors import InputError
from agency.render.suffixes import SUFFIXES, render
from agents.ports import Passage
from tests.render.pieces import TEXT, edition

RENDER_ALL = """
import pathlib
from agency.render.suffixes import SUFFIXES, render
from tests.render.pieces import edition
for suffix in SUFFIXES[:-1]:
    pathlib.Path("{}", "piece" + suffix).write_bytes(render(edition(), suffix.upper()))
"""


def test_another_process_gives_the_same_bytes(request):
    subprocess.run(
        [sys.executable, "-c", RENDER_ALL.format(Path.cwd())], cwd=request.config.rootpath, check=True
    )
    assert [s for s in SUFFIXES[:-1] if Path(f"piece{s}").read_bytes() != render(edition(), s)] == []


def test_an_unknown_extension_names_the_known_ones():
    with pytest.raises(InputError, match=r"'\.rtf'.*\.docx"):
        render(edition(), ".rtf")


@pytest.mark.parametrize("suffix", [".md", ".html", ".docx", ".json"])
def test_control_characters_and_empty_pieces_break_no_format(suffix):
    bad = "a\x00\x08\x0b\x1b\udc80\uffff &#1; &#12; &#xFFFF; b" * 20
    text = f"## {bad}\n\n{bad} [E1] [x](https://example.org/{bad})"
    passages = {"E1": Passage(bad, f"https://example.org/{bad}", bad, bad)}
    options = {"fields": {"description": bad}, "language": bad, "warnings": (bad,), "reported": True}
    messy = edition(text, title=bad, passages=passages, **options)
    assert len(render(messy, suffix)) > len(render(edition("", title=""), suffix))


def test_json_ties_sections_and_claims_to_passages():
    record = json.loads(render(edition(), ".json"))
    opening, claim = record["sections"][0], record["claims"][1]
    assert (record["title"], record["report"]["claims"]) == ("Borrow a drill", 6)
    assert (opening["text"], opening["markdown"][-4:]) == (TEXT.partition("\n")[0], "[1].")
    assert (claim["section"], claim["verdict"], claim["evidence"]) == (opening["id"], "supported", ["E3"])
    assert record["passages"]["E3"]["source"] == "/home/me/private/annual_report.pdf"
    assert (record["sources"][1]["number"], record["sources"][1]["passages"]) == (2, ["E1", "E2", "E4"])
