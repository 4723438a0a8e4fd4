import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest
import yaml

import agency
from agency.errors import InputError
from agency.render.as_markdown import to_markdown
from agency.render.read_back import read_edits
from agency.render.suffixes import render
from tests.render.pieces import PASSAGES, edited, edition, marked, sentence, taken, users
from tests.support.command import BEES, TOPIC

FIELDS = {"subject": "Drills *free* <b>now</b>", "preview": "For a whole week"}
EMAIL = edition("Hello,\n\nBorrow one [E1].", fields=FIELDS, titled=False, citations="none")


POSTS = edition(
    "## Themes\n\nTools.\n\n## 1. X: News\n\n**Drills** are in [E1].\n#tools, [here](https://example.org/a_b_c)"
    "\n\n## 2. X: News\n\n=1+1 is “two”",
    citations="none",
    platforms=("X", "LinkedIn"),
)
for day, post in enumerate(POSTS.piece["sections"][2:], 4):
    post["date"] = f"2027-01-0{day}"


def test_an_email_is_its_subject_preview_and_text():
    assert to_markdown(EMAIL) == (
        "**Subject:** Drills \\*free\\* &lt;b>now&lt;/b>\n\n"
        "**Preview:** For a whole week\n\nHello,\n\nBorrow one.\n"
    )


@pytest.mark.parametrize("original", [EMAIL, replace(EMAIL, titled=True), replace(EMAIL, front_matter=True)])
def test_a_changed_field_reads_back_as_a_field_and_not_as_text(original):
    markdown = to_markdown(original)
    assert read_edits(markdown, original) == []
    assert users(edited(original, "whole", "full")) == ["For a full week"]


def test_a_posts_date_stands_under_its_heading_and_reads_back_like_its_platform():
    assert read_edits(to_markdown(POSTS), POSTS) == []
    changed = edited(
        POSTS, "2. X: News\n\n**Date:** 2027-01-05\n\n", "2. LinkedIn: News\n\nDate: 2027-02-01\n"
    )
    posts = [(post["platform"], post["date"]) for post in changed.piece["sections"][2:]]
    assert (posts, users(changed)) == ([("X", "2027-01-04"), ("LinkedIn", "2027-02-01")], [])


def test_a_single_post_is_only_its_text_and_keeps_its_heading_when_rewritten():
    whole = edition("## 1. X: News\n\nDrills are in.", platforms=("X",), titled=False)
    alone = replace(whole, lone_post=whole.piece["sections"][1])
    assert (to_markdown(alone), read_edits("Drills are in.", alone)) == ("Drills are in.\n", [])
    assert marked(taken(alone, "Saws, too!")) == "## 1. X: News\n\nSaws, too!"


def test_fields_are_in_front_matter_and_json_and_pass_no_template():
    fields = {
        "description": "{{< b >}}",
        "search_title": "{{ site.secret }} {% raw %} {# a #} ${b} <%= c %> {{{d}}}",
        **FIELDS,
    }
    original = edition("Yes.", fields=fields, title="{{ a }}", front_matter=True)
    block, rest = to_markdown(original).split("\n---\n")
    assert yaml.safe_load(block) == {"title": "{{ a }}", "slug": "a", **fields}
    assert [opening for opening in ("{{", "{%", "{#", "${", "<") if opening in block] == []
    assert "Subject" not in rest
    assert json.loads(render(original, ".json"))["fields"] == fields


def test_posts_are_rows_of_plain_text_that_no_spreadsheet_runs():
    assert list(csv.reader(io.StringIO(render(POSTS, ".csv").decode("utf-8-sig")))) == [
        ["date", "platform", "text"],
        ["2027-01-04", "X", "Drills are in.\n#tools, here https://example.org/a_b_c"],
        ["2027-01-05", "X", "'=1+1 is “two”"],
    ]
    with pytest.raises(InputError, match="has none"):
        render(edition(), ".csv")


@pytest.mark.parametrize("suffix", [".html", ".json"])
def test_without_the_report_no_source_is_quoted(suffix):
    text = render(edition(reported=False, warnings=("Skipped secret.pdf",)), suffix).decode()
    private = [PASSAGES["E1"].text, PASSAGES["E2"].text, "secret.pdf", "/home/me"]
    assert [words for words in private if words in text] == []
    assert suffix == ".json" or '<a href="#source-2">[2]</a>' in text


def test_the_report_shows_working_common_knowledge_guesses_and_every_cut():
    whole = edition("Twice as fast [E1]. Ask in Paris. Tools abound [E1].", reported=True)
    sentence(whole, "Twice")["verdict"] = {"ruling": "supported", "by": "judge", "working": ["4 / 2 = 2"]}
    sentence(whole, "Ask")["verdict"] = {"ruling": "no_claim", "by": "judge", "common": ["Paris"]}
    sentence(whole, "Tools")["verdict"] = {"ruling": "supported", "by": "guess"}
    whole.piece["cuts"] = [{"section": "b", "text": "All gone.", "reason": "No source.", "by": "model"}]
    report = lxml.html.fromstring(render(whole, ".html").decode()).get_element_by_id("report").text_content()
    shown = ["Working: 4 / 2 = 2", "Common knowledge, in no source: Paris", "Not confirmed", "All gone."]
    assert [words for words in shown if words not in report] == []
    record = json.loads(render(whole, ".json"))
    assert [(c["confirmed"], c["working"], c["common"]) for c in record["claims"]] == [
        (True, ["4 / 2 = 2"], []),
        (False, [], ["Paris"]),
        (False, [], []),
    ]
    assert record["cuts"] == [{"section": "b", "text": "All gone.", "reason": "No source."}]


def test_an_emails_description_is_its_preview_and_not_its_greeting(provider):
    thread = agency.run(TOPIC, sources=BEES, format="email", out="email.json")

    record = json.loads(Path(thread.path).read_text(encoding="utf-8"))
    assert record["description"] == record["fields"]["preview"]
