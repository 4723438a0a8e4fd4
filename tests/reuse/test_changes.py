"""A revision does what was asked, and nothing else."""

import re
from pathlib import Path

import pytest

import agency
from tests.reuse.shop import citing
from tests.support.command import BEES, TOPIC

REFUND = "A refund can be had within 30 days."


def layout(shop):
    """The first two words of each paragraph and heading."""
    text = shop.text[shop.text.index("\n# ") :].partition("## Sources")[0]
    return [" ".join(block.split()[:2]) for block in text.strip().split("\n\n")[1:]]


OPENING, FIRST, SECOND = (
    ["Bookkeeping need"],
    ["## Starting", "Starter is", "A refund"],
    ["## Growing", "Pro is", "Phone support"],
)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"section": 1, "paragraphs": [2], "to": 2}, [*OPENING, *FIRST[:2], *SECOND, "A refund"]),
        (
            {"section": 1, "paragraphs": [2], "to": 0, "position": 1},
            ["A refund", *OPENING, *FIRST[:2], *SECOND],
        ),
        (
            {"section": 1, "paragraphs": [2], "to": 1, "position": 1},
            [*OPENING, "## Starting", "A refund", "Starter is", *SECOND],
        ),
        ({"section": 2, "paragraphs": [1, 2], "to": 1}, [*OPENING, *FIRST, *SECOND[1:]]),
        ({"section": 2, "to": 0}, [*OPENING, *SECOND, *FIRST]),
        ({"section": 1, "to": 2}, [*OPENING, *SECOND, *FIRST]),
    ],
)
def test_code_moves_text_whole_and_checked_with_no_other_call(shop, change, expected):
    shop.write()
    report = agency.show(1).report
    shop.plan({"action": "move", **change})

    turn = agency.revise(1, "Move it")

    assert layout(shop) == expected
    assert ([asked.kind for asked in shop.provider.asked], turn.thread.report["claims"]) == (
        ["Changes"],
        report["claims"],
    )


def test_a_move_to_nowhere_loses_nothing(shop):
    before = shop.write()
    shop.plan({"action": "move", "section": 1, "paragraphs": [2], "to": 7})

    assert "no section 7" in agency.revise(1, "Move it").thread.warnings[-1]
    assert shop.text == before


def test_one_paragraph_is_removed(shop):
    shop.write()
    shop.plan({"action": "remove", "section": 1, "paragraphs": [2]})

    agency.revise(1, "Drop the refunds")

    assert layout(shop) == [*OPENING, *FIRST[:2], *SECOND]


def test_each_section_gets_its_own_instruction_and_sees_the_piece(shop):
    shop.write()
    shop.plan(
        {"action": "rewrite", "section": 0, "instruction": "Mention refunds."},
        {"action": "rewrite", "section": 2, "instruction": "Be brisk."},
    )

    agency.revise(1, "Lead with refunds, and tighten the end")

    tasks = [asked.prompt.rpartition("to this note")[2] for asked in shop.provider.of_kind("prose")]
    said = {("Mention refunds." in task, "Be brisk." in task) for task in tasks}
    assert said == {(True, False), (False, True)}
    assert all(REFUND[:-1] in asked.prompt for asked in shop.provider.of_kind("prose"))
    assert f"¶2 {REFUND}" in shop.provider.of_kind("Changes")[0].prompt


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("Refunds are given within 30 days {refund within}.", "Refunds are"), ("We won 77 prizes.", "A refund")],
)
def test_a_rewrite_of_one_paragraph_leaves_the_others_and_loses_none(shop, reply, expected):
    shop.write()
    shop.plan({"action": "rewrite", "section": 1, "paragraphs": [2], "instruction": "Be plain."})
    shop.provider.scripts |= {"prose": citing(reply), "Judgement": {"unsupported": []}}

    agency.revise(1, "Say the refunds more plainly")

    assert layout(shop) == [*OPENING, *FIRST[:2], expected, *SECOND]


def test_a_request_about_citations_or_a_field_rewrites_nothing(shop):
    shop.write()
    shop.plan(
        {"action": "description", "section": 0, "heading": "What Starter and Pro cost."}, citations="none"
    )

    agency.revise(1, "No citations, and a plainer description")

    assert ("[1]" in shop.text, "## Sources" in shop.text, shop.provider.of_kind("prose")) == (
        False,
        False,
        [],
    )
    assert "What Starter and Pro cost." in shop.text


@pytest.mark.parametrize(("words", "wanted"), [(700, 350), (350, 600)])
def test_a_length_for_the_whole_piece_takes_effect(provider, words, wanted):
    agency.run(TOPIC, sources=BEES, words=words)
    provider.scripts["Changes"] = {"changes": [], "length": wanted}

    assert agency.revise(1, f"Make it {wanted} words").thread.words == pytest.approx(wanted, rel=0.1)


def test_a_request_that_leads_to_no_change_says_so(shop):
    before = shop.write()
    shop.plan()

    assert "nothing to change" in agency.revise(1, "Add a photograph").thread.warnings[-1]
    assert shop.text == before


def test_chat_sees_the_whole_piece_and_may_say_what_it_lacks(shop):
    shop.write()
    answer = "The piece does not cover taxes. Section 2 is about Pro and phone support."
    shop.provider.scripts["ChatReply"] = {"intent": "question", "text": answer}

    assert agency.chat(1, "Does it cover taxes?").answer.startswith(
        "The piece does not cover taxes. Section 2"
    )
    assert "Up to 12 users can share it." in shop.provider.of_kind("ChatReply")[0].prompt


def test_a_piece_as_a_source_brings_no_marks_and_no_source_list(shop):
    shop.write()
    Path("copy.md").write_text(shop.text)

    found = " ".join(passage.text for passage in agency.search("Pro refund Ledgerly prices", "copy.md", 20))

    assert (REFUND in found, re.findall(r"\[\d\]|prices", found)) == (True, [])


def test_the_judge_of_a_field_sees_the_passage_with_its_figure(shop):
    shop.write()
    line = "See how a refund can be had within days, for $9."
    shop.plan({"action": "description", "section": 0, "heading": line})

    agency.revise(1, "Lead the description with refunds")

    assert "Starter plan costs $9" in shop.provider.of_kind("Judgement")[0].prompt
