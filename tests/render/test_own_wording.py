"""What the user makes of the source list, the labels and the notices stays so."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import agency
from agency.render.as_html import to_fragment
from agency.render.as_markdown import to_markdown
from agency.render.read_back import read_edits
from agency.render.word.reviewed import read_review
from agents.ports import Passage
from tests.render.pieces import edited, edition, marked, taken, users
from tests.render.test_fields import EMAIL, POSTS
from tests.render.test_reviewed import SAVERS, Review, after, by_google_docs
from tests.support.command import BEES, TOPIC

UNTITLED = {f"E{n}": Passage("Yes.", f"/home/me/call{n}.md", "") for n in (1, 2)}
ONE, TWO = (edition(text, passages=UNTITLED) for text in ("Yes [E1].", "Yes [E1].\n\nNo [E2]."))
UNSOURCED, PARTLY = edition("One."), edition("One [E1].\n\n## B\n\nTwo.")
UNSOURCED.piece["sections"][0]["unsourced"] = PARTLY.piece["sections"][1]["unsourced"] = True


@pytest.mark.parametrize(
    ("original", "old", "new"),
    [
        (edition(), "## Sources", "## Further reading"),
        (edition(), "## Sources\n\n", ""),
        (edition(), "Opening hours", "Our hours"),
        (edition(), "1. Accounts", "1. *Accounts*"),
        (edition(), "Accounts, page 3", "Smith, J. (2026), the yearly figures"),
        (edition(), "Opening hours. <https://example.com/hours>", "The sign on the door"),
        (ONE, "Sources\n\n1. Unpublished document", "Source\n\n1. A talk with Jo"),
        (ONE, "\n## Sources\n\n1. Unpublished document\n", ""),
        (TWO, "1. Unpublished document", "1. A talk with Jo"),
        (TWO, "2. Unpublished document", "2. A talk with Jo"),
        (EMAIL, "**Subject:**", "**Subject line:**"),
        (EMAIL, "**Preview:** For a whole week\n\n", ""),
        (POSTS, "**Date:**", "**Goes out:**"),
        (POSTS, "**Date:** 2027-01-05\n\n", ""),
        (PARTLY, "*This section is unsourced.*\n\n", ""),
        (UNSOURCED, to_markdown(UNSOURCED).split("\n\n")[1] + "\n\n", ""),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_the_next_export_reads_as_the_user_left_it(original, old, new):
    changed = edited(original, old, new)
    assert to_markdown(changed) == to_markdown(original).replace(old, new)
    assert (marked(changed), users(changed)) == (marked(original), [])
    assert read_edits(to_markdown(changed), changed) == []
    assert read_review(Review(changed).saved(), changed).edits == []
    assert to_markdown(taken(changed, to_markdown(original))).count("\n1. ") == to_markdown(original).count(
        "\n1. "
    )


def test_an_entry_that_is_taken_out_takes_its_marks_along_and_leaves_the_evidence():
    changed = edited(edition(), "1. Accounts, page 3\n", "")
    text = to_markdown(changed)
    assert ("900 euros.\n" in text, "Renew online [1]" in text, "Accounts" in text) == (True, True, False)
    assert marked(changed) == marked(edition())


def test_an_entry_that_went_with_its_sentence_comes_back_when_it_is_cited_again():
    changed = taken(TWO, re.sub(r"(?m)^(No|2\.) .*\n", "", to_markdown(TWO)))
    assert not changed.own_words


def test_a_line_that_was_taken_out_shows_again_when_it_changes():
    piece = edited(EMAIL, "**Preview:** For a whole week\n\n", "").piece
    piece["fields"]["preview"]["text"] = "For a month"
    assert "**Preview:** For a month" in to_markdown(replace(EMAIL, piece=piece))


@pytest.mark.parametrize("save", SAVERS)
def test_a_reviewer_can_reword_the_list_in_word(save):
    review = Review(edition())
    review.track("Sources", "References")
    review.track("Accounts, page 3", "Our <b> figures")
    page = to_fragment(after(save(review.saved()), edition()))
    assert ("<h2>References</h2>" in page, 'id="source-1">Our &lt;b&gt; figures' in page) == (True, True)


def test_a_copy_that_never_had_a_list_does_not_take_it_out():
    assert read_review(by_google_docs(Review(edition(citations="none")).saved()), edition()).edits == []


def test_it_survives_a_revision(provider):
    path = Path(agency.run(TOPIC, sources=BEES, words=600, format="article").path)
    text = re.sub(r"## Sources\n\n1\. .*", "## Reading\n\n1. My own notes", path.read_text(encoding="utf-8"))
    path.write_text(text, encoding="utf-8")

    agency.revise(1)
    agency.revise(1, "make section 2 shorter")

    assert "## Reading\n\n1. My own notes\n" in path.read_text(encoding="utf-8")
    [report] = agency.repurpose(1, "report")
    assert "1. My own notes\n" in Path(report.path).read_text(encoding="utf-8")
