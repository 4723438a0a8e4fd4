from dataclasses import replace

import pytest

from agency.render.as_markdown import to_markdown
from agency.render.edits.bare import as_source, bare_text
from agency.render.edits.differences import compare
from agency.render.edits.reading import read_edits
from agency.render.piece import Claim
from agents.ports import Passage
from tests.render.pieces import PASSAGES, part, piece, saying

RUN = "The library lends many tools [E1]. A loan lasts a week [E2]. Members can renew online [E4]."


def shown(text, **changes):
    return (
        to_markdown(saying(text, **changes)).removeprefix("# Borrow a drill\n\n").split("\n\n## S")[0].strip()
    )


def read_back(text, old, new, **changes):
    original = saying(text, **changes)
    assert old in to_markdown(original)
    return read_edits(to_markdown(original).replace(old, new), original).parts[0].text


def changes(before, after):
    return [(d.kind, d.text.strip()) for d in compare(*map(to_markdown, (before, after))) if d.kind != "same"]


def test_a_document_has_one_number_and_its_entry_names_the_places_used():
    passages = {**PASSAGES, "E6": replace(PASSAGES["E3"], page=1)}
    assert to_markdown(saying("Yes [E3]. No [E4]. So [E6]. Oh [E2].", passages=passages)).endswith(
        "Yes [1]. No [2]. So [1]. Oh [2].\n\n## Sources\n\n1. Accounts, pages 1, 3. annual_report.pdf\n"
        "2. Borrower's guide: Renewals; Tools. <https://www.example.org/guide_%282%29>\n"
    )


def test_a_heading_that_repeats_the_title_is_no_place():
    passages = {"E1": Passage("Yes.", "/a.md", "Tools Are Free", "Tools are free")}
    assert to_markdown(saying("Yes [E1].", passages=passages)).endswith("1. Tools Are Free. a.md\n")


def test_many_headings_give_way_to_their_chapters():
    passages = {
        f"E{n}": Passage(
            "Yes.", "/a.md", "Manual", f"Step {n}", position=n, parents=("Manual", f"{n // 4}. Part {n // 4}")
        )
        for n in range(8)
    }
    text = to_markdown(saying(" ".join(f"Yes [{id_}]." for id_ in passages), passages=passages))
    assert text.endswith("1. Manual: Part 0; Part 1. a.md\n")


def test_a_heading_that_says_nothing_alone_is_given_its_parent():
    paths = [("Loans", "Section 2"), ("Loans", "Notes"), ("Fines", "Notes"), ("Fines", "Appeals")]
    passages = {
        f"E{n}": Passage("Yes.", "/a.md", "Rules", heading, position=n, parents=(parent,))
        for n, (parent, heading) in enumerate(paths)
    }
    text = to_markdown(saying(" ".join(f"Yes [{id_}]." for id_ in passages), passages=passages))
    assert text.endswith("1. Rules: Loans, Section 2; Loans, Notes; Fines, Notes; Appeals. a.md\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One [E1]. Two [E2]. Three [E4].", "One. Two. Three [1]."),
        ("One [E1], and two [E2]. Three [E3][E4].", "One, and two. Three [1][2]."),
        ("One [E1][E3]. Two [E2].", "One [1][2]. Two [1]."),
        ("One [E1]. Not cited. Two [E2].", "One [1]. Not cited. Two [1]."),
        ("One [E1].\n\nTwo [E2].", "One [1].\n\nTwo [1]."),
        ("- One [E1].\n- Two [E2].", "- One.\n- Two [1]."),
        ("工具很多[E1]。可借一周[E2]。", "工具很多。可借一周[1]。"),
        ("Run [E1]:\n\n```\na[1] [E1]\n```\n\nDone [E1].", "Run [1]:\n\n```\na[1] [E1]\n```\n\nDone [1]."),
    ],
)
def test_a_run_of_sentences_from_one_source_shows_one_mark(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    ("verdict", "first"), [("no_claim", ""), ("supported", " [1]"), ("unsupported", " [1]")]
)
def test_a_run_goes_on_over_a_sentence_only_if_it_claims_nothing(verdict, first):
    text = "1. **Join.** It is free [E1].\n2. **Borrow.** Loans last a week [E2]."
    original = piece(part("a", "", text, claims=(Claim("**Borrow.**", verdict, "", ()),)))
    written = to_markdown(original)

    assert f"It is free{first}.\n2. **Borrow.** Loans last a week [1]." in written
    assert read_edits(written.replace("a week", "one week"), original).parts[0].text == text.replace(
        "a w", "one w"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "It is easy [E1]. The borrower's guide says so [E2].",
            "It is easy. The [borrower's guide](G) says so.",
        ),
        (
            "A **loan lasts** a week [E2].\n\nA loan lasts [E2].",
            "A **[loan lasts](G)** a week.\n\nA loan lasts.",
        ),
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


def test_a_file_is_cited_by_the_address_where_it_is_published():
    passages = {"E1": Passage("Yes.", "/site/a.html", "Fees", url="https://example.org/fees")}
    assert to_markdown(saying("Yes [E1].", passages=passages)).endswith(
        "1. Fees. <https://example.org/fees>\n"
    )


@pytest.mark.parametrize("citations", ["numbered", "links", "none"])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a week", "one week", RUN.replace("a week", "one week")),
        ("Members can", "Members may", RUN.replace("can", "may")),
        ("A loan lasts a week. ", "", RUN.replace("A loan lasts a week [E2]. ", "")),
        ("week. ", "week. Nice! ", RUN.replace("[E2]. ", "[E2]. Nice! ")),
        (
            "week. Members",
            "week, and members",
            RUN.replace(" [E2]. M", ", and m").replace("[E4]", "[E2][E4]"),
        ),
    ],
)
def test_an_edit_inside_a_run_leaves_each_sentence_its_passage(old, new, expected, citations):
    assert read_back(RUN, old, new, citations=citations) == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("online.", "online."),
        ("online. A loan is seven days long [1].", "online [E4]. A loan is seven days long [E1][E2]."),
    ],
)
def test_a_mark_can_be_taken_away_or_moved_on(new, expected):
    assert read_back(RUN, "online [1].", new) == RUN.replace("online [E4].", expected)


def test_sentences_that_only_their_marks_kept_apart_keep_their_passages():
    text = "It lends in the U.S [E1]. Loans last a week [E2]. Come along."
    assert read_back(text, "along", "soon") == text.replace("along", "soon")


def test_the_diff_ignores_renumbering_and_shows_a_change_of_source():
    one, two = part("a", "", "Come [E5]."), part("b", "B", "Tools [E1].\n\nCosts [E3][E1].\n\nHours [E5].")
    assert changes(piece(one, two), piece(replace(one, text="Come."), two)) == [
        ("removed", "Come [1]."),
        ("added", "Come."),
    ]
    before, after = (saying(f"Come [E5].\n\nCosts [E3].\n\nYes [{id_}].") for id_ in ("E5", "E3"))
    assert changes(before, after) == [("removed", "[1]"), ("added", "[2]")]


def test_a_piece_used_as_a_source_brings_no_marks_and_no_list():
    text = to_markdown(saying("Try this [E3]:\n\n```\na[1]\n```\n\nUse `b[2]` [E1]."))
    assert (
        as_source(text)
        == bare_text(text)
        == "# Borrow a drill\n\nTry this:\n\n```\na[1]\n```\n\nUse `b[2]`.\n\n"
    )
    other = "Row [1] is first.\n\n## Sources\n\n- Wells\n- Springs\n"
    assert as_source(other) == other
