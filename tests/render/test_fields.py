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
from agency.render.edits.reading import read_edits
from agency.render.piece import Claim, Cut
from agency.render.suffixes import render
from tests.render.pieces import PASSAGES, part, piece, saying
from tests.support.command import BEES, TOPIC

FIELDS = {"subject": "Drills *free* <b>now</b>", "preview": "For a whole week"}
EMAIL = saying("Hello,\n\nBorrow one [E1].", fields=FIELDS, titled=False, citations="none")


def post(id_, text, **changes):
    return part(id_, f"{id_}. X: News", text, keeps_lines=True, platform="X", **changes)


POSTS = piece(
    part("plan", "Themes", "Tools."),
    post(
        "1",
        "**Drills** are in [E1].\n#tools, [here](https://example.org/a_b_c)",
        fields={"date": "2027-01-04"},
    ),
    post("2", "=1+1 is “two”", fields={"date": "2027-01-05"}),
    citations="none",
)


def test_an_email_is_its_subject_preview_and_text():
    assert to_markdown(EMAIL) == (
        "**Subject:** Drills \\*free\\* &lt;b>now&lt;/b>\n\n"
        "**Preview:** For a whole week\n\nHello,\n\nBorrow one.\n"
    )


@pytest.mark.parametrize("original", [EMAIL, replace(EMAIL, titled=True), replace(EMAIL, front_matter=True)])
def test_a_changed_field_reads_back_as_a_field_and_not_as_text(original):
    markdown = to_markdown(original)
    untouched, edited = (read_edits(text, original) for text in (markdown, markdown.replace("whole", "full")))
    assert (untouched.fields, edited.fields) == ({}, {"preview": "For a full week"})
    assert [p.changed for p in untouched.parts + edited.parts] == [False, False]


def test_a_posts_date_stands_under_its_heading_and_reads_back():
    markdown = to_markdown(POSTS)
    assert "## 2. X: News\n\n**Date:** 2027-01-05\n\n=1+1" in markdown
    edited = read_edits(markdown.replace("**Date:** 2027-01-05", "Date: 2027-02-01"), POSTS)
    assert [(p.changed, p.fields) for p in edited.parts] == [
        (False, {}),
        (False, {}),
        (False, {"date": "2027-02-01"}),
    ]


def test_a_single_post_is_only_its_text_and_keeps_its_heading_when_rewritten():
    alone = piece(
        replace(post("1", "Drills are in."), heading="", unprinted_heading="1. X: News"), titled=False
    )
    assert to_markdown(alone) == "Drills are in.\n"
    [edited] = read_edits("Saws, too!", alone).parts
    assert (edited.id, edited.heading, edited.text) == ("1", "1. X: News", "Saws, too!")


def test_fields_are_in_front_matter_and_json_and_pass_no_template():
    fields = {"search_title": "{{ site.secret }} {% raw %} {# a #} ${b} <%= c %> {{{d}}}", **FIELDS}
    original = saying("Yes.", fields=fields, title="{{ a }}", description="{{< b >}}", front_matter=True)
    block, rest = to_markdown(original).split("\n---\n")
    assert yaml.safe_load(block) == {"title": "{{ a }}", "description": "{{< b >}}", "slug": "a", **fields}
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
        render(piece(), ".csv")


@pytest.mark.parametrize("suffix", [".html", ".json"])
def test_without_the_report_no_source_is_quoted(suffix):
    text = render(piece(reported=False, warnings=("Skipped secret.pdf",)), suffix).decode()
    private = [PASSAGES["E1"].text, PASSAGES["E2"].text, "Nobody has ever", "secret.pdf", "/home/me"]
    assert [words for words in private if words in text] == []
    assert suffix == ".json" or '<a href="#source-2">[2]</a>' in text


def test_the_report_shows_working_common_knowledge_guesses_and_every_cut():
    claims = (
        Claim("Twice as fast.", "supported", "judge", ("E1",), confirmed=True, working=("4 / 2 = 2",)),
        Claim("Ask in Paris.", "no_claim", "", (), common=("Paris",)),
        Claim("Tools abound.", "supported", "guess", ("E1",)),
    )
    whole = piece(part("a", "", "Text.", claims=claims), other_cuts=(("b", Cut("All gone.", "No source.")),))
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
