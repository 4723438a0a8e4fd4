import json
from dataclasses import replace

import pytest

from agency.briefs.formats import load_format
from agency.render.as_html import to_fragment
from agency.render.as_markdown import to_markdown
from agency.render.edits.bare import as_source, bare_text
from agency.render.edits.differences import compare
from agency.render.suffixes import render
from agency.sources.addresses import private_name
from agents.brief import speaks_for_the_client
from agents.ports import Passage
from tests.render.pieces import PASSAGES, edition, sentence

HEADER = "| Tool | Days |\n|---|---|\n"


def shown(text, **options):
    """The text of a piece that goes on to cite another source."""
    markdown = to_markdown(edition(f"{text}\n\n## Last\n\nEnd [E5].", **options))
    return markdown.removeprefix("# Borrow a drill\n\n").partition("\n\n## Last")[0]


def entry(*passages, **options):
    by_id = {f"E{n}": replace(passage, position=n) for n, passage in enumerate(passages, 1)}
    text = " ".join(f"Yes [{id_}]." for id_ in by_id)
    return to_markdown(edition(text, passages=by_id, **options)).splitlines()[-1]


def under(*headings):
    return Passage("Yes.", "/a.md", "Manual", headings[-1], parents=headings[:-1])


def changes(before, after):
    texts = (to_markdown(edition(text)) for text in (before, after))
    return [(d.kind, d.text.strip()) for d in compare(*texts) if d.kind != "same"]


def test_a_document_has_one_number_and_its_entry_names_the_places_used():
    passages = {**PASSAGES, "E6": replace(PASSAGES["E3"], page=1)}
    assert to_markdown(edition("Yes [E3]. No [E4]. So [E6]. Oh [E2].", passages=passages)).endswith(
        "Yes [1]. No [2]. So [1]. Oh [2].\n\n## Sources\n\n1. Accounts, pages 1, 3\n"
        "2. Borrower's guide: Tools; Renewals. <https://www.example.org/guide_%282%29>\n"
    )


@pytest.mark.parametrize(
    ("passages", "expected"),
    [
        ([under("manual")], "Manual"),
        ([replace(under("26.3.1.\u00a0Setup"), title="26.3.\u00a0Backups")], "Backups, Setup"),
        ([replace(under(""), title="3.5 release notes")], "3.5 release notes"),
        ([under(f"{n // 4}. Part {'AB'[n // 4]}", f"Step {n}") for n in range(8)], "Manual: Part A; Part B"),
        ([under(f"Part {letter}") for letter in "ABCD"], "Manual"),
        ([under("Loans", "Section 2"), under("Fines", "Appeals")], "Manual: Loans, Section 2; Appeals"),
        ([under("Loans", "Rules"), under("Fines", "Rules")], "Manual: Loans, Rules; Fines, Rules"),
        ([under("Setup", "git bisect start"), under("Setup", "$ Make"), under("Run --all")], "Manual, Setup"),
        ([under("What to do when a tool comes back broken or dirty")], "Manual"),
        ([replace(under(""), page=page) for page in (2, 9, 4, 7)], "Manual, pages 2–9"),
        ([Passage("Yes.", "/site/a.html", "Fees", url="https://a.org/f")], "Fees. <https://a.org/f>"),
        ([Passage("Yes.", "https://me:secret@a.org/a b", "")], "a.org. <https://a.org/a%20b>"),
    ],
)
def test_an_entry_is_a_title_and_a_few_short_places(passages, expected):
    assert entry(*passages) == f"1. {expected}"


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("/home/me/board-call-FINAL.md", ""),
        ("C:\\Users\\me\\board-call-FINAL.pdf", "Microsoft Word - board-call-FINAL.docx"),
        (private_name("https://wiki.corp/board-call-FINAL?token=1"), ""),
        ("notes", "Notes"),
    ],
)
def test_a_file_with_no_real_title_gets_a_plain_label_and_only_internal_outputs_name_it(source, title):
    passage = Passage("Yes.", source, title, "board-call-FINAL")
    assert entry(passage, language="de") == "1. Unveröffentlichtes Dokument"
    piece = edition("Yes [E1]. No [E5].", passages={**PASSAGES, "E1": passage}, front_matter=True)
    assert "board" not in to_fragment(piece) + (render(piece, ".md") + render(piece, ".html")).decode()
    assert "board" in render(replace(piece, reported=True), ".json").decode()


def test_a_sheet_with_no_title_is_cited_as_data():
    assert entry(Passage("Yes.", "/home/me/Orders.XLSX", "", "Sheet1")) == "1. Supplied data"


@pytest.mark.parametrize("citations", ["numbered", "links"])
def test_in_the_clients_own_voice_their_files_get_no_mark(citations):
    piece = edition("Repairs are cheap [E3].\n\nCome on Saturday [E5].", own_voice=True, citations=citations)
    text = to_markdown(piece)
    assert ("Repairs are cheap.\n" in text, "Accounts" in text, "/hours" in text) == (True, False, True)
    assert json.loads(render(piece, ".json"))["sources"][0]["name"] == "annual_report.pdf"


def test_which_formats_speak_for_the_client():
    names = ["article", "blog", "case-study", "report", "social"]
    assert [speaks_for_the_client(load_format(name)) for name in names] == [False, True, True, False, True]


def test_a_piece_with_one_source_names_it_once():
    assert to_markdown(edition("Cheap [E3].\n\nVery cheap [E3].")).endswith(
        "\n\nCheap.\n\nVery cheap.\n\n## Sources\n\n1. Accounts, page 3\n"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One [E1]. Two [E2]. Three [E4].", "One. Two. Three [1]."),
        ("One [E1], and two [E2]. Three [E3][E4].", "One, and two. Three [1][2]."),
        ("One [E1][E3]. Two [E2].", "One [1][2]. Two [1]."),
        ("Imagine it. One [E1]. Nice. Two [E2]. Try it.", "Imagine it. One. Nice. Two [1]. Try it."),
        ("One [E1].\n\nTwo [E2].", "One [1].\n\nTwo [1]."),
        ("- One [E1].\n- Two [E2].", "- One.\n- Two [1]."),
        ("工具很多[E1]。可借一周[E2]。", "工具很多。可借一周[1]。"),
        ("Run [E1]:\n\n```\na[1] [E1]\n```\n\nDone [E1].", "Run [1]:\n\n```\na[1] [E1]\n```\n\nDone [1]."),
        (f"{HEADER}| A | 7 [E1] |\n| B | 2 [E3] |", f"{HEADER}| A [1] | 7 |\n| B [2] | 2 |"),
        (f"{HEADER}| A | 7 [E1] |\n| B | 2 [E2] |", "| Tool [1] | Days |\n|---|---|\n| A | 7 |\n| B | 2 |"),
    ],
)
def test_a_run_of_sentences_from_one_source_shows_one_mark(text, expected):
    assert shown(text) == expected


def test_a_run_ends_at_a_claim_that_cites_nothing_and_what_claims_nothing_has_no_mark():
    piece = edition("One [E1]. Mine. Two [E2]. Imagine it [E5].\n\nEnd [E3].")
    sentence(piece, "Mine")["verdict"] = {"ruling": "unsupported", "by": "judge"}
    sentence(piece, "Imagine")["verdict"] = {"ruling": "no_claim", "by": "judge"}
    assert "One [1]. Mine. Two [1]. Imagine it.\n\nEnd [2]." in to_markdown(piece)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Easy [E1]. The borrower's guide says so [E2].", "Easy. The [borrower's guide](G) says so."),
        ("A **loan lasts** [E2].\n\nA loan lasts [E2].", "A **[loan lasts](G)**.\n\nA loan lasts."),
        ("Run `loan lasts` [E2].", "Run `loan lasts` ([Borrower's guide](G))."),
        ("A loan lasts [E2]. Run `borrower's guide` [E2].", "A loan lasts. Run [`borrower's guide`](G)."),
        ("See [this](G). A loan lasts [E2].", "See [this](G). A loan lasts."),
        ("A loan lasts [E2][E3].", "A [loan lasts](G) [1]."),
    ],
)
def test_a_page_is_linked_once_on_words_that_fit(text, expected):
    url = "(https://www.example.org/guide_%282%29)"
    assert shown(text.replace("(G)", url), citations="links") == expected.replace("(G)", url)


def test_a_term_that_the_page_repeats_fits_better_than_words_that_it_happens_to_share():
    said = "Come next time the desk opens. A late fee applies. Pay the late fee there."
    passages = {"E1": Passage(said, "https://example.org/a", "Rules")}
    text = shown("Next time the desk opens, a late fee is due [E1].", passages=passages, citations="links")
    assert text == "Next time the desk opens, a [late fee](https://example.org/a) is due."


def test_a_link_finds_its_words_in_chinese():
    passages = {"E1": Passage("借期为七天。", "https://example.org/a", "借阅指南", language="zh")}
    text = shown("根据借阅指南，可以借一周[E1]。", passages=passages, citations="links", language="zh")
    assert text == "根据[借阅指南](https://example.org/a)，可以借一周。"


def test_the_diff_ignores_renumbering_and_shows_a_change_of_source():
    rest = "\n\n## B\n\nTools [E1].\n\nCosts [E3][E1].\n\nHours [E5]."
    assert changes(f"Come [E5].{rest}", f"Come.{rest}") == [("removed", "Come [1]."), ("added", "Come.")]
    before, after = (f"Come [E5].\n\nCosts [E3].\n\nYes [{id_}]." for id_ in ("E5", "E3"))
    assert changes(before, after) == [("removed", "[1]"), ("added", "[2]")]


def test_a_piece_used_as_a_source_brings_no_marks_and_no_list():
    text = to_markdown(edition("Try this [E3]:\n\n```\na[1]\n```\n\nUse `b[2]` [E1]."))
    bare = "# Borrow a drill\n\nTry this:\n\n```\na[1]\n```\n\nUse `b[2]`.\n\n"
    assert as_source(text) == bare_text(text) == bare
    other = "Row [1] is first.\n\n## Sources\n\n- Wells\n- Springs\n"
    assert as_source(other) == other
