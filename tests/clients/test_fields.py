"""A format's fields are written once, checked like the text, and kept while they are true."""

import json
import re
from pathlib import Path

import pytest

import agency
from tests.support.command import BEES, ROOT, TOPIC

PRICES = str(ROOT / "data" / "tallyhook" / "docs" / "prices.md")
GOOD = {
    "search_title": "How a honeybee finds her way",
    "description": "A honeybee uses the sun as her compass.",
}


def exported(thread):
    agency.export(thread.thread, out="piece.json", force=True)
    return json.loads(Path("piece.json").read_text(encoding="utf-8"))


def test_a_blog_gets_its_fields_from_the_editor_and_they_reach_the_front_matter(provider):
    provider.scripts["Edited"] = {"fixes": []} | GOOD | {"search_title": f'"**{GOOD["search_title"]}**."'}
    thread = agency.run(TOPIC, sources=BEES, format="blog", words=300, keyword="honeybee", front_matter=True)

    [asked] = provider.of_kind("Edited")
    assert "Use “honeybee” once in each" in asked.prompt
    assert exported(thread)["fields"] == GOOD
    assert GOOD["description"] in Path(thread.path).read_text(encoding="utf-8").split("---")[1]


@pytest.mark.parametrize(
    "description",
    [
        "A honeybee uses the sun on 97% of her flights.",
        "A honeybee uses the sun, says https://made-up.example.",
        "A honeybee uses the sun as an amazing compass.",
        "A honeybee uses the sun, " + "and the sky, " * 20,
        "A honeybee uses the moon as her compass.",
        "",
    ],
)
def test_a_field_that_fails_gives_way_to_a_checked_sentence(provider, description):
    def judge(asked):
        numbers = re.findall(r"^(\d+)\. .*uses the moon", asked.prompt, re.M)
        return {"unsupported": [{"number": int(number), "reason": "It is the sun."} for number in numbers]}

    provider.scripts |= {"Edited": {"fixes": []} | GOOD | {"description": description}, "Judgement": judge}
    thread = agency.run(TOPIC, sources=BEES, words=300, voice=ROOT / "data" / "voice.md")

    field = exported(thread)["fields"]["description"]
    assert 30 < len(field) <= 160
    assert field.rstrip(".…") in re.sub(r" \[[\d, ]+\]", "", Path(thread.path).read_text(encoding="utf-8"))


def test_a_revision_keeps_the_fields_that_are_still_true_and_no_others(provider):
    written = {"subject": "The Solo plan", "preview": "Up to 20 invoices a month."}
    provider.scripts |= {"Edited": {"fixes": []} | written, "Resized": {"fixes": []}}
    provider.scripts["prose"] = "Solo is for one person, and covers up to 20 invoices a month [E1]."
    thread = agency.run("The Solo plan", sources=PRICES, format="email", words=150)

    def edit(old, new):
        path = Path(thread.path)
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")
        agency.revise(thread.thread)
        return exported(thread)["fields"]

    assert edit("is for one", "suits one") == written
    assert len(provider.of_kind("Edited")) == 1

    fields = edit(", and covers up to 20 invoices a month", "")
    assert fields["subject"] == "The Solo plan"
    assert "20" not in fields["preview"]


@pytest.mark.parametrize(
    ("form", "dates"),
    [("social", ["2027-02-27", "2027-02-28", "2027-03-01"]), ("x-thread", ["2027-02-27"] * 3)],
)
def test_posts_are_dated_with_no_call(provider, form, dates):
    thread = agency.run(TOPIC, sources=BEES, format=form, posts=3, start="2027-02-27")

    assert [part["fields"]["date"] for part in exported(thread)["sections"] if part["fields"]] == dates
    assert provider.of_kind("Edited") == []
