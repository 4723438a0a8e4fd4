"""What the readers do, seen from the commands that use them."""

import pytest

import agency
from agency.render.suffixes import render
from tests.render.pieces import edition
from tests.sources.samples import BEES, SCAN, TIDES, column, pdf


def test_scanned_pages_are_named_in_the_threads_warnings(provider, tmp_path):
    (tmp_path / "pack.pdf").write_bytes(pdf([column(f"{BEES} {TIDES}"), [SCAN], [SCAN]]))

    thread = agency.run("Bees", sources=tmp_path / "pack.pdf", words=100)

    assert any("pack.pdf: pages 2-3: no text layer" in warning for warning in thread.warnings)


@pytest.mark.parametrize("suffix", [".md", ".html", ".docx", ".pdf"])
def test_a_piece_used_as_a_source_brings_no_marks_source_list_or_report(provider, tmp_path, suffix):
    (tmp_path / "almanac.txt").write_text(f"{BEES}\n\n{TIDES}")
    piece = tmp_path / f"piece{suffix}"
    agency.run("Bees", sources=tmp_path / "almanac.txt", words=100, out=piece)

    found = " ".join(p.text for p in agency.search("almanac supported bees workers tides", piece, limit=20))

    assert "hive" in found
    assert [word for word in ("[1]", "almanac", "Supported") if word in found] == []


@pytest.mark.parametrize("suffix", [".md", ".html", ".docx", ".pdf"])
@pytest.mark.parametrize("citations", ["numbered", "none"])
def test_a_piece_with_one_source_loses_that_list_and_keeps_its_own(tmp_path, suffix, citations):
    piece = edition("Repairs cost 900 euros [E3].\n\n## Steps\n\n- Bring it back clean.", citations=citations)
    (path := tmp_path / f"piece{suffix}").write_bytes(render(piece, suffix))
    found = agency.search("repairs clean accounts", sources=[path])
    assert sorted(p.text for p in found) == ["Bring it back clean.", "Repairs cost 900 euros."]
