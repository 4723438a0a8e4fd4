"""A client answers in Word."""

import re
from pathlib import Path

import docx
import pytest

import agency
from tests.render.test_reviewed import SAVERS
from tests.reuse.shop import citing, edit

COMMENTS = {
    "Starter is": "Say this more warmly.",
    "A refund": "This belongs at the very end.",
    "Pro is": "How many users is that for?",
    "Bookkeeping": "Love it!",
}


def reviewed(comments=COMMENTS, edits=(), path="draft.docx"):
    document = docx.Document(str(path if Path(path).exists() else agency.export(1, path)))
    for paragraph in document.paragraphs:
        for old, new in edits:
            for run in paragraph.runs:
                run.text = run.text.replace(old, new) if old in run.text else run.text
        for start, text in comments.items():
            if paragraph.text.startswith(start):
                document.add_comment(paragraph.runs[0], text, author="Dana")
    document.save(path)
    return Path(path)


@pytest.fixture
def planned(shop):
    """A piece, and a model that deals with COMMENTS. In the document, "Love it!" comes first."""
    shop.provider.scripts["Judgement"] = {"unsupported": []}
    shop.write()
    shop.plan(
        {"request": 2, "action": "rewrite", "section": 1, "instruction": "Warm up the first paragraph."},
        {"request": 3, "action": "move", "section": 1, "paragraphs": [2], "to": 2},
        {"request": 4, "action": "remove", "section": 2},
        questions=[4],
    )
    shop.provider.scripts["prose"] = citing("Happily, Starter is $9 a month {Starter plan costs}.")
    shop.provider.scripts["ChatReply"] = lambda asked: {
        "intent": "request",
        "text": citing("It covers 12 users {12 users}.")(asked),
    }
    return shop


@pytest.mark.parametrize("saved", SAVERS)
def test_edits_are_the_users_words_and_each_comment_is_dealt_with(planned, saved):
    path = reviewed(edits=[("need not eat your evenings", "ate 4,321 of our evenings")])
    path.write_bytes(saved(path.read_bytes()))

    turn = agency.revise(1, reviewed=path)

    assert [(each.result, each.detail) for each in turn.comments] == [
        ("left", "It asks for no change."),
        ("changed", "Rewrote “Starting small”."),
        ("changed", "Moved 1 paragraph of “Starting small” to “Growing at $29 a month”."),
        ("answered", "It covers 12 users [1]."),
    ]
    assert re.search(r"ate 4,321 of our.*Happily, Starter.*Phone support.*A refund can", planned.text, re.S)
    assert any("4,321" in warning for warning in turn.thread.warnings)
    assert re.search("About “Starter is.*Say this more warmly", planned.provider.of_kind("prose")[0].prompt)
    assert "How many users" not in " ".join(agency.snapshot(1).state["instructions"])


@pytest.mark.parametrize("point", ["after-answer", "after-journal:2", "before-checkpoint:2"])
def test_a_killed_review_resumes_and_ends_with_its_comments(cli, planned, point):
    cli.crash(point, "revise", "--thread", 1, "--from", reviewed())
    Path("draft.docx").unlink()

    said = cli("resume", "--thread", 1).err

    assert "How many users is that for?\nAnswered: It covers 12 users [1]." in said
    assert ("Happily" in planned.text, planned.provider.repeated_requests()) == (True, [])


def test_a_rewrite_that_fails_its_checks_is_not_reported_as_done(cli, planned):
    planned.plan({"request": 1, "action": "rewrite", "section": 1})
    planned.provider.scripts |= {"prose": "Starter has won 77 prizes."}

    result = cli("revise", "--thread", 1, "--from", reviewed({"Starter is": "Boast more."}), "--json")

    assert [(each["comment"], each["result"]) for each in result.json["comments"]] == [
        ("Boast more.", "left")
    ]


@pytest.mark.parametrize("length", [0, 12])
def test_a_comment_leaves_the_reviewers_edit_to_the_next_paragraph(planned, length):
    planned.plan({"request": 1, "action": "rewrite", "section": 1, "length": length})

    turn = agency.revise(1, reviewed=reviewed({"Starter is": "Warmer."}, [("can be had", "is yours")]))

    assert re.search(r"Happily, Starter.*\n\nA refund is yours within 30 days", planned.text)
    assert turn.comments[0].detail == "Rewrote 1 paragraph of “Starting small”."


def test_with_no_usable_plan_a_question_is_still_not_acted_on(shop):
    shop.write()
    shop.provider.scripts["Changes"] = "I would rather not."

    turn = agency.revise(1, reviewed=reviewed({"Starter is": "Is this right?", "Phone": "Warmer."}))

    assert turn.comments[0].result == "answered"
    assert ["Warmer." in asked.prompt for asked in shop.provider.of_kind("prose")] == [True]


def test_many_comments_and_a_typed_request_are_all_heard(shop):
    shop.write()
    for turn in range(3):
        path = reviewed({start: f"Remark {turn} on {start}" for start in COMMENTS})
    shop.plan()

    comments = agency.revise(1, "Keep it calm", reviewed=path).comments

    heard = " ".join(asked.prompt for asked in shop.provider.of_kind("Changes"))
    assert len(comments) == 12
    assert all(text in heard for text in ["Keep it calm", *(each.comment for each in comments)])


def test_the_threads_own_word_file_can_be_reviewed_in_place(shop):
    shop.write(out="piece.md")
    agency.resume(1, out="piece.docx")
    reviewed({}, [("evenings", "weekends")], "piece.docx")

    with pytest.raises(agency.InputError, match="--from"):
        agency.revise(1, "shorter")
    assert agency.revise(1, reviewed="piece.docx").thread.status == "done"
    assert "weekends" in agency.snapshot(1).text


def test_what_cannot_be_taken_in_is_refused_with_the_reason(shop):
    shop.write()
    agency.export(1, "untouched.docx")
    other = docx.Document()
    other.add_paragraph("Minutes of the allotment society.")
    other.save("other.docx")
    draft = reviewed({}, [("evenings", "weekends")])

    def refused(path, cause):
        with pytest.raises(agency.InputError, match=cause):
            agency.revise(1, reviewed=path)

    refused("missing.docx", "Cannot read")
    refused(shop.prices, "Word")
    refused("other.docx", "not this piece")
    refused("untouched.docx", "no edit and no comment")
    edit(shop.path, "evenings", "nights")
    refused(draft, "also edited")
    agency.revise(1)
    refused(draft, "older version")
    assert "nights" in shop.text
