from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest

from agency.render.suffixes import render
from agents.ports import Passage
from tests.render.pieces import PASSAGES, edition


def parsed(piece):
    return lxml.html.fromstring(render(piece, ".html").decode())


def words(element):
    return " ".join(element.text_content().split())


def test_each_citation_holds_the_passages_of_its_run():
    cites = parsed(edition()).xpath("//article//*[@class='cite']")[:2]
    assert [cite.findtext("sup") for cite in cites] == ["[2]"] * 2
    one, two, four = (PASSAGES[id_].text for id_ in ("E1", "E2", "E4"))
    assert [cite.xpath(".//*[@class='passage']/text()") for cite in cites] == [[one, two], [four]]


def test_by_default_only_the_passages_of_public_pages_open():
    said = "Repairs cost 900 euros. Off the record, the foreman is being dismissed."
    passages = {**PASSAGES, "E3": replace(PASSAGES["E3"], text=said)}
    public, internal = (parsed(edition(passages=passages, reported=each)) for each in (None, True))
    private = ["foreman", "annual_report", "Editor’s report", "Internal"]
    assert [text for text in private if text in words(public.body)] == []
    assert [text for text in private if text not in words(internal.body)] == []
    assert public.xpath("//p/sup/a/@href") == ["#source-1"] * 2
    assert PASSAGES["E5"].text in words(public.body)


def test_a_file_that_names_its_public_address_is_not_quoted():
    passages = {
        **PASSAGES,
        "E3": replace(PASSAGES["E3"], text="Not online yet.", url="https://example.org/a"),
    }
    assert "Not online" not in words(parsed(edition(passages=passages)))


def test_bare_addresses_are_links():
    text = (
        "Book at https://a.org/b_(c)?d=1&e=2. Or (www.a.org/x), me@a.org, not notes.md, "
        "`https://code.org` or [https://shown.org](https://real.org)."
    )
    assert parsed(edition(text)).xpath("//article//@href") == [
        *["https://a.org/b_(c)?d=1&e=2", "https://www.a.org/x", "mailto:me@a.org", "https://real.org"]
    ]


def test_links_mode_links_pages_and_lists_only_files():
    page = parsed(edition(citations="links"))
    assert "https://example.com/hours" in page.xpath("//article//p/a/@href")
    assert [words(item) for item in page.xpath("//*[@id='sources']//li")] == ["Accounts, page 3"]


def test_without_citations_the_evidence_is_only_in_the_report():
    page = parsed(edition(citations="none", reported=True))
    assert page.findtext(".//article/p") == "Why buy a drill? Repairs cost the library 900 euros."
    assert "annual_report" not in words(page.find(".//article"))
    assert "annual_report" in words(page.get_element_by_id("report"))


def test_the_report_shows_claims_cuts_and_warnings_but_no_folder():
    warnings = (
        "Skipped /home/me/My Docs/scan.pdf and C:\\Users\\me\\b.pdf, not https://me:pw@example.org/a/b.?token=1",
    )
    piece = edition(warnings=warnings, reported=True)
    loans = piece.piece["sections"][1]["id"]
    piece.piece["cuts"] = [
        {
            "section": loans,
            "text": "Nobody has ever lost a tool.",
            "reason": "No passage says so.",
            "by": "model",
        }
    ]
    page = parsed(piece)
    report = words(page.get_element_by_id("report"))
    assert "Supported · judged by a model You keep one for a week. A loan lasts seven days." in report
    assert "Nobody has ever lost a tool. No passage says so." in report
    assert "Skipped scan.pdf and b.pdf, not https://example.org/a/b." in report
    assert "Why buy a drill?" not in report
    assert b"/home/" not in lxml.html.tostring(page)


@pytest.mark.parametrize("author", ["model", "user"])
def test_markup_stays_text_everywhere(author):
    bad = '"><script>x</script> ![a](https://example.org/a.png) ![b](b.png) [c](javascript:x) <img src=x>'
    text = f"## {bad}\n\n{bad} [E1] [d](https://example.org). More [E5]."
    passages = {"E1": Passage(bad, "javascript:x", bad, bad, language=bad), "E5": PASSAGES["E3"]}
    options = {"fields": {"description": bad}, "language": bad, "warnings": (bad,), "reported": True}
    piece = edition(text, title=bad, passages=passages, by=author, **options)
    piece.piece["cuts"] = [{"section": "gone", "text": bad, "reason": bad, "by": "model"}]
    page = parsed(piece)
    assert page.xpath("//script | //img | //link | //*[@src]") == []
    assert all(link.startswith("https://example.org") for link in page.xpath("//@href"))
    assert "<script>x</script>" in page.findtext(".//title")


@pytest.mark.parametrize(("width", "language"), [(1280, "en"), (320, "en"), (320, "ar")])
def test_a_citation_opens_its_passage_on_screen(browser, width, language):
    long = replace(PASSAGES["E1"], text="The library lends tools. " * 60)
    text = " Then [E3]. ".join(f"Word {'word ' * n}[E1]." for n in range(1, 7))
    wide = f"|{'column|' * 12}\n|{'-|' * 12}\n|{'x|' * 11}y [E1]|\n\n```\n{'code ' * 50}\n```\n\n{'x' * 200}"
    path = Path("piece.html").resolve()
    path.write_bytes(
        render(
            edition(f"{text}\n\n{wide} [E5]", passages={**PASSAGES, "E1": long}, language=language), ".html"
        )
    )
    page, requests = browser.new_page(viewport={"width": width, "height": 400}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    card = page.locator(".card:visible")
    assert card.count() == 0
    for cite in page.locator(".cite").all():
        cite.focus()
        box = card.bounding_box()
        assert 0 <= box["x"] <= width - box["width"] and 0 <= box["y"] <= 400 - box["height"]
    page.locator(".cite sup").first.hover()
    assert card.inner_text().startswith("The library lends tools.")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("document.dir") == ("rtl" if language == "ar" else "ltr")
    assert requests == [path.as_uri()]
