import io
import sys

import pdfplumber
import pytest

import agency
from agency.render.suffixes import render
from tests.render.pieces import TEXT, edition, photo


def first_page(original):
    return pdfplumber.open(io.BytesIO(render(original, ".pdf"))).pages[0]


def test_it_holds_the_text_its_pictures_and_its_sources():
    text = f'{TEXT}\n\n![Shop](a.png "Our shop")\n\n|Tool|Days|\n|-|-:|\n|Drill|7|\n\n7. > Last'
    original = edition(text, by="user", pictures={"a.png": photo("red")})
    page = first_page(original)
    lines = set(page.extract_text().splitlines())
    assert lines >= {"Borrow a drill", "• Renew online [2].", "Our shop", "Drill 7", "7. Last", "Sources"}
    assert (len(page.images), round(page.width)) == (1, 595)
    assert page.hyperlinks[-1]["uri"] == "https://example.com/hours"
    assert render(original, ".pdf") == render(original, ".pdf")


def test_text_is_never_typst_markup():
    text = '#read("page.json") $x$ @a // b "c" --- d'
    assert text in first_page(edition(text)).extract_text()


def test_a_character_that_no_font_has_is_an_error_and_not_a_box():
    with pytest.raises(agency.AgencyError, match="No font on this computer"):
        render(edition("An unassigned one: \U000e0fff \U0003f000."), ".pdf")


def test_without_the_extra_no_model_is_called(provider, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(agency.InputError, match=r"uv tool install '\.\[pdf\]'"):
        agency.run("Bees", out="bees.pdf", web=False)
    assert provider.asked == []
