"""Sections and posts come and go, by request or by hand, and keep the numbers that the user sees."""

import re
from pathlib import Path

import pytest

import agency
from tests.support.command import BEES, TOPIC

pytestmark = pytest.mark.usefixtures("provider")


def headings():
    return [line[3:] for line in agency.snapshot(1).text.splitlines() if line.startswith("## ")]


def revise(provider, *changes):
    rows = [{"action": a, "section": n, "heading": h, "search": h, "length": 0} for a, n, h in changes]
    provider.scripts["Changes"] = {"changes": rows}
    return agency.revise(1, "Change it so")


def social(**options):
    return agency.run(TOPIC, sources=BEES, platforms=["x"], posts=3, **options)


def approve():
    while (thread := agency.resume(1, approve=True)).status == "waiting":
        pass
    return thread


def test_a_section_is_replaced_by_two_in_their_order(provider):
    agency.run(TOPIC, sources=BEES, words=600, sections=2)
    first = headings()[0]
    texts = iter(["## The swarm\n\nPicture a cluster [E1].", "## The forager\n\nFollow her home [E1]."])
    provider.scripts["prose"] = lambda asked: next(texts)
    provider.scripts["Edited"] = provider.scripts["Resized"] = {"fixes": []}

    revise(provider, ("remove", 2, ""), ("add_after", 2, "The swarm"), ("add_after", 2, "The forager"))

    assert headings() == [first, "The swarm", "The forager", "Sources"]
    assert re.search(r"swarm\s+Picture a cluster.*forager\s+Follow her", agency.snapshot(1).text, re.S)


def test_an_opening_typed_by_hand_is_section_0(provider):
    path = Path(agency.run(TOPIC, sources=BEES, words=600, sections=2).path)
    first, second, _ = headings()
    for opening in ("", "I keep two hives myself.\n\n"):
        text = path.read_text(encoding="utf-8")
        path.write_text(f"# Bees\n\n{opening}{text[text.index('## ') :]}", encoding="utf-8")
        agency.revise(1)

    revise(provider, ("remove", 2, ""))

    assert (first in headings(), second in headings()) == (True, False)


def test_a_heading_typed_by_hand_can_be_written(provider):
    path = Path(agency.run(TOPIC, sources=BEES, words=600, sections=2).path)
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace("## Sources", "## The swarm\n\n## Sources"), encoding="utf-8")

    revise(provider, ("rewrite", 3, "swarm scouts"))

    assert re.search(r"## The swarm\n\n\w", agency.snapshot(1).text)


def test_posts_are_numbered_again_and_a_new_one_has_a_platform(provider):
    social()

    revise(provider, ("remove", 1, ""), ("remove", 2, ""), ("add_after", 0, "The swarm"))

    assert headings()[2] == "1. X: The swarm"
    assert [heading[:4] for heading in headings()[3:]] == ["2. X"]


def test_a_post_added_by_hand_is_held_to_its_limit():
    with Path(social().path).open("a", encoding="utf-8") as file:
        file.write(f"\n## 4. X: Mine\n\n{'Imagine a long, quiet week. ' * 15}\n")

    assert any("over the platform's limit" in warning for warning in agency.revise(1).thread.warnings)


def test_a_plan_keeps_what_the_user_typed_through_a_second_edit():
    social(review=True)
    own = "# Plan\n\n## Who\n\nOur 4,200 customers.\n\n## Who\n\nUs.\n\n## 1. X: Get 40% off\n\nA dance.\n"
    agency.resume(1, edited=own)
    agency.resume(1, edited=f"{own}\n## 2. X: The sun\n\nThe sun compass.\n")

    assert "Our 4,200 customers." in Path(approve().path).read_text(encoding="utf-8")
    assert headings() == ["Who", "Who", "1. X: Get 40% off", "2. X: The sun"]


def test_an_edited_outline_stays_the_users_after_feedback(provider):
    agency.run(TOPIC, sources=BEES, words=600, sections=2, review=True)
    agency.resume(1, edited="# My 12,000 bees\n\n## Get 40% more honey\n\nThe forager.\n")
    parts = [{"heading": h, "queries": ["forager"]} for h in ("Get 40% more honey", "The dance")]
    provider.scripts["Outline"] = {"title": "My 12,000 bees", "angle": "", "sections": parts}
    agency.resume(1, feedback="Add the dance")
    approve()

    assert (agency.snapshot(1).state["piece"]["title"]["text"], headings()[0]) == (
        "My 12,000 bees",
        "Get 40% more honey",
    )


def test_an_export_can_be_edited_twice():
    agency.run(TOPIC, sources=BEES, words=300, out="piece.docx")
    copy = agency.export(1, "copy.md")
    for own in ("I keep two hives.", "I sell the honey."):
        copy.write_text(f"{copy.read_text(encoding='utf-8')}\n\n{own}", encoding="utf-8")
        agency.revise(1)
        assert agency.snapshot(1).text.count(own) == 1


def test_a_revision_that_failed_can_be_withdrawn(provider, monkeypatch):
    before = Path(agency.run(TOPIC, sources=BEES, words=600, sections=2).path).read_text(encoding="utf-8")
    with monkeypatch.context() as patch, pytest.raises(agency.Failed):
        patch.setenv("GROQ_API_KEY", "gsk_bad-key")
        revise(provider, ("add_after", 2, "Zebra taxes"))

    assert (agency.revise(1).thread.status, agency.snapshot(1).text) == ("done", before)


def test_marketing_copy_from_long_sources_is_trimmed_to_length():
    thread = agency.run(TOPIC, sources=BEES, words=200, format="announcement")
    assert thread.words == pytest.approx(200, rel=0.1)


def test_a_posts_date_belongs_to_its_place(provider):
    social(start="2031-03-03")
    dates = re.findall(r"2031-03-\d\d", agency.snapshot(1).text)
    provider.scripts["Changes"] = {"changes": [{"action": "move", "section": 3, "to": 0}]}
    last = headings()[-1].removeprefix("3. ")

    agency.revise(1, "Lead with the last post")

    assert (headings()[2], re.findall(r"2031-03-\d\d", agency.snapshot(1).text)) == (f"1. {last}", dates)


def test_feedback_on_an_unchecked_draft_lets_no_lie_through(provider):
    provider.scripts |= {"Judgement": {"unsupported": []}, "Mends": {"fixes": []}}
    provider.options.lies = 0.3
    agency.run(TOPIC, sources=BEES, words=300)
    drafted = next(step.step for step in agency.history(1) if step.agent == "writer")
    provider.scripts["Changes"] = {"changes": [], "throughout": "Be simple."}
    provider.scripts["prose"] = "Honeybees fly 9,400 miles a day."

    text = Path(agency.fork(1, drafted, feedback="For beginners").path).read_text(encoding="utf-8")

    assert "Quibbleworth" in agency.snapshot(1, drafted).text
    assert ("Quibbleworth" in text, "9,400" in text) == (False, False)
