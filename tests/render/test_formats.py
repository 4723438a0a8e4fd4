import json
import subprocess
import sys
from pathlib import Path

import pytest

from agency.errors import InputError
from agency.render.piece import Claim, Cut
from agency.render.suffixes import SUFFIXES, render
from agents.ports import Passage
from tests.render.pieces import PARTS, part, piece

RENDER_ALL = """
import pathlib
from agency.render.suffixes import SUFFIXES, render
from tests.render.pieces import piece
for suffix in SUFFIXES[:-1]:
    pathlib.Path("{}", "piece" + suffix).write_bytes(render(piece(), suffix.upper()))
"""


def test_another_process_gives_the_same_bytes(request):
    subprocess.run(
        [sys.executable, "-c", RENDER_ALL.format(Path.cwd())], cwd=request.config.rootpath, check=True
    )
    assert [s for s in SUFFIXES[:-1] if Path(f"piece{s}").read_bytes() != render(piece(), s)] == []


def test_an_unknown_extension_names_the_known_ones():
    with pytest.raises(InputError, match=r"'\.pdf'.*\.docx"):
        render(piece(), ".pdf")


@pytest.mark.parametrize("suffix", [".md", ".html", ".docx", ".json"])
def test_control_characters_and_empty_pieces_break_no_format(suffix):
    bad = "a\x00\x08\x0b\x1b\udc80\uffff &#1; &#12; &#xFFFF; b" * 20
    claims, cuts = (Claim(bad, "supported", "code", ("E1", "E9"), bad),), (Cut(bad, bad),)
    parts = [part("a", bad, f"{bad} [E1] [x](https://example.org/{bad})", claims=claims, cuts=cuts)]
    passages = {"E1": Passage(bad, f"https://example.org/{bad}", bad, bad)}
    messy = piece(*parts, title=bad, description=bad, language=bad, passages=passages, warnings=(bad,))
    assert len(render(messy, suffix)) > len(render(piece(part("a", "", ""), title=""), suffix))


def test_json_ties_sections_and_claims_to_passages():
    record = json.loads(render(piece(), ".json"))
    opening, claim = record["sections"][0], record["claims"][1]
    assert (record["title"], record["report"]["cut"]) == ("Borrow a drill", 1)
    assert (opening["text"], opening["markdown"][-4:]) == (PARTS[0].text, "[1].")
    assert (claim["section"], claim["verdict"], claim["evidence"]) == ("open", "supported", ["E3"])
    assert record["passages"]["E3"]["source"] == "/home/me/private/annual_report.pdf"
    assert (record["sources"][1]["number"], record["sources"][1]["passages"]) == (2, ["E1", "E2", "E4"])
