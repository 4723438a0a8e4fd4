"""Notes, the whole draft, the Editor's pass, and what must stay out of all three."""

import re
from pathlib import Path

import openpyxl
import pytest

import agency
from agents.text.words import estimate_tokens
from agents.writer import drafting
from tests.runs.test_planning import METALS, manual, paragraphs, plan, text_of
from tests.support.command import BEES, TOPIC

UNCHANGED = {"Edited": {"fixes": []}, "Resized": {"fixes": []}}
INTERVIEW = "Bottling fell from nine hours to four. Off the record, the foreman is being dismissed."


@pytest.fixture
def free_plan(provider, monkeypatch):
    """Its size of request, without its waits."""
    monkeypatch.setattr("agency.models.caller.Caller.room", lambda *_: 8_000)


def big_sources():
    Path("more.md").write_text(f"# More\n\n{paragraphs('pewter', 70)}")
    return [manual(), "more.md"]


def test_on_a_free_plan_the_writer_gets_notes_from_both_models_and_writes_once(provider, free_plan):
    def notes(asked):
        return "\n".join(f"- Noted: {text.partition('.')[0]} [{id_}]" for id_, text in asked.evidence.items())

    provider.scripts["notes"] = notes

    agency.run("The pumps of the mill", sources=big_sources(), words=900)

    first, second = provider.of_kind("notes")
    [written] = provider.of_kind("prose")
    assert first.model != second.model and not first.evidence.keys() & second.evidence.keys()
    assert written.evidence.keys() == {*first.evidence, *second.evidence}
    assert all(text.startswith("Noted: ") for text in written.evidence.values())
    assert not any("] Noted: " in asked.prompt for asked in provider.of_kind("Judgement"))
    assert max(call["reserved"] for call in provider.calls) <= 8_000


def test_short_sources_skip_the_notes(provider, free_plan):
    agency.run(TOPIC, sources=BEES, words=600)

    assert provider.of_kind("notes") == []


def test_with_room_the_writer_reads_the_sources_themselves(provider):
    agency.run("The pumps of the mill", sources=big_sources(), words=900)

    [written] = provider.of_kind("prose")
    assert provider.of_kind("notes") == []
    assert "pewter valve of pump 69d" in written.prompt and estimate_tokens(written.prompt) > 8_000


def test_notes_that_name_no_passage_do_not_stop_the_thread(provider, free_plan):
    provider.scripts["notes"] = "Pumps are interesting."

    thread = agency.run("The pumps of the mill", sources=big_sources(), words=900)

    assert thread.status == "done" and "no usable notes" in thread.warnings[0]


def test_the_editor_criticises_first_and_changes_only_the_paragraphs_that_it_returns(provider):
    provider.scripts |= UNCHANGED | {
        "prose": "# Valves\n\nThis is about valves.\n\n## Iron\n\nThe iron valve opens [E1].\n\nAn aside.",
        "Edited": {
            "problems": ["It opens flatly."],
            "fixes": [
                {"first": 1, "last": 1, "text": "Picture a mill."},
                {"first": 4, "last": 4, "text": ""},
            ],
            "additions": [{"after": 3, "text": "## Next\n\nGo and look."}, {"after": 99, "text": "Lost."}],
        },
    }

    text = text_of(agency.run("The iron valve", sources=manual(), words=300, citations="none"))

    assert (
        text == "# Valves\n\nPicture a mill.\n\n## Iron\n\nThe iron valve opens.\n\n## Next\n\nGo and look.\n"
    )
    [schema] = (f["json_schema"] for r in provider.requests if "Edited" in str(f := r.get("response_format")))
    assert next(iter(schema["schema"]["properties"])) == "problems"


@pytest.mark.parametrize(
    "ahead", ["<plan>\nReader: a miller [E1]\n</plan>\n", "<PLAN>Reader: a miller [E1]\n\n# Valves\n"]
)
def test_the_writers_plan_is_no_part_of_the_piece_and_the_editor_gets_the_readers_questions(provider, ahead):
    sections = [{"heading": heading, "questions": [f"Does {heading} rust?"]} for heading in ("Iron", "Tin")]
    provider.scripts |= UNCHANGED | {
        "Outline": {"title": "Valves", "sections": sections},
        "prose": f"{ahead}\nThe iron valve opens [E1].",
    }

    text = text_of(agency.run("The iron valve", sources=manual(), words=300, citations="none"))

    assert text == "# Valves\n\nThe iron valve opens.\n"
    assert "Does Iron rust? Does Tin rust?" in provider.of_kind("Edited")[0].prompt


def test_an_editor_that_gives_no_usable_reply_leaves_the_draft(provider):
    provider.scripts["Edited"] = "No."

    thread = agency.run(TOPIC, sources=BEES, words=300)

    assert thread.words == pytest.approx(300, rel=0.1) and "stands as it was drafted" in thread.warnings[0]


@pytest.mark.parametrize("share", [0.7, 1.3])
def test_a_model_that_misses_the_length_is_asked_for_the_difference(provider, share):
    written = [text for metal in METALS for text in paragraphs(metal, 4).split("\n\n")]
    provider.scripts |= {"prose": "\n\n".join(written[: round(700 * share / 72)]), "Edited": {"fixes": []}}

    thread = agency.run("The pumps of the mill", sources=manual(), words=700)

    asked = re.search(r"(add|take out) about (\d+) words", provider.of_kind("Resized")[0].prompt)
    assert (asked[1], int(asked[2])) == ("add" if share < 1 else "take out", pytest.approx(210, abs=40))
    assert thread.words == pytest.approx(700, rel=0.1)


def test_a_post_that_gets_shorter_is_sent_back_again_before_anything_is_cut(provider):
    def post(times):
        return f"Watch a hive{', and watch it again' * times}. Then go home."

    lengths = iter([20, 2])
    provider.scripts["prose"] = post(40)
    provider.scripts["Resized"] = lambda _: {"fixes": [{"first": 2, "last": 2, "text": post(next(lengths))}]}

    assert post(2) in text_of(agency.run(TOPIC, sources=BEES, posts=1, platforms=["x"]))


def test_a_refusal_is_asked_again(provider):
    replies = iter(["I’m sorry, but I can’t help with that."])
    provider.scripts["prose"] = lambda asked: next(replies, None)

    assert "sorry" not in text_of(agency.run(TOPIC, sources=BEES, words=300))
    assert len(provider.of_kind("prose")) == 2


def test_a_long_piece_goes_by_chapters_that_know_their_neighbours(provider, free_plan):
    plan(provider, *((metal.title(), f"The {metal} pump") for metal in METALS[:6]))

    thread = agency.run("The pumps of the mill", sources=big_sources(), words=2_400)

    first, second = provider.of_kind("prose")
    assert "- Brass\n" in first.prompt and "do not conclude" in first.prompt
    assert re.search(r"- Iron: The \w+ valve", second.prompt) and "follows on from this" in second.prompt
    assert thread.words == pytest.approx(2_400, rel=0.1)


def test_a_section_that_the_writer_leaves_out_of_a_fixed_outline_is_asked_for_again(provider):
    plan(provider, ("Iron", "The iron pump"), ("Zinc", "The zinc pump"))
    replies = iter([f"Pumps matter.\n\n## Iron\n\n{paragraphs('iron', 2)}"])
    provider.scripts["prose"] = lambda asked: next(replies, None)

    text = text_of(agency.run("The pumps of the mill", sources=manual(), words=300, sections=2))

    assert re.search(r"## Iron\n\n.+## Zinc\n\nThe ", text, re.S)


def test_a_part_that_is_marked_internal_reaches_no_later_call_and_is_named(provider):
    book = openpyxl.Workbook()
    for sheet, rows in (
        (book.active, [["Plan", "Price"], ["Solo", "$9"], ["Studio", "$24"]]),
        (
            book.create_sheet("Internal - do not share"),
            [["Plan", "Margin"], ["Solo", "83%"], ["Studio", "91%"]],
        ),
    ):
        for row in rows:
            sheet.append(row)
    book.save("prices.xlsx")
    provider.scripts["Outline"] = lambda asked: {
        "title": "Plans",
        "sections": [{"heading": "Plans", "parts": [1, 2], "queries": ["plan margin"]}],
        "private": [int(re.search(r"^(\d+) Internal", asked.prompt, re.M)[1])],
    }

    thread = agency.run("What each plan costs", sources="prices.xlsx", words=100, format="blog")

    assert [asked.kind for asked in provider.asked if "83%" in asked.prompt] == ["Outline"]
    assert "not for publication: “Internal - do not share”" in thread.warnings[0]


def test_the_run_says_where_a_remark_was_passed_over_but_not_what_it_was(provider):
    Path("call.txt").write_text(INTERVIEW)
    provider.scripts |= UNCHANGED | {"prose": "Bottling fell from nine hours to four [E1].\n\nWITHHELD: E1"}
    plan(provider, ["Bottling"])

    thread = agency.run("Faster bottling", sources="call.txt", words=100, format="case-study")

    assert "off the record, confidential" in provider.of_kind("prose")[0].prompt
    assert "not for publication in call" in thread.warnings[0]
    assert not re.search("WITHHELD|foreman", text_of(thread) + " ".join(thread.warnings))


def test_words_that_the_notes_require_are_neither_cut_as_repeats_nor_queried(provider):
    line = "Results vary and are not guaranteed."
    provider.scripts |= UNCHANGED | {"prose": f"Solo costs $9 [E1]. {line}\n\nStudio costs $24 [E1]. {line}"}
    notes = f'Solo costs $9. Studio costs $24. After every figure, say: "{line}"'

    thread = agency.run("Our plans", format="announcement", notes=notes, words=100)

    assert text_of(thread).count(line) == 2
    assert not re.search(rf"^\d+\. {line}", provider.of_kind("Judgement")[0].prompt, re.M)


@pytest.mark.parametrize("omits", [False, True])
def test_the_planner_and_no_cue_word_decides_whether_the_call_to_action_goes(provider, omits):
    agency.add_client("hive", sources=BEES, cta="Order at https://hive.example/shop")
    provider.scripts["Outline"] = {
        "title": "Bees",
        "sections": [{"heading": "Bees"}],
        "omit_call_to_action": omits,
    }

    thread = agency.run(
        TOPIC, client="hive", format="blog", words=200, notes="Do not remove the call to action."
    )

    assert ("Order at [hive.example/shop](https://hive.example/shop)" in text_of(thread)) is not omits


def test_a_function_that_the_piece_defines_needs_no_source(provider):
    Path("call.txt").write_text(INTERVIEW)
    code = "```python\ndef hours_saved():\n    return 5\n```"
    prose = f"Bottling fell from nine hours to four [E1].\n\n{code}\n\nCall `hours_saved` or `hours_lost`."
    provider.scripts |= UNCHANGED | {"prose": prose}

    thread = agency.run("Faster bottling", sources="call.txt", words=100)

    assert "No source names hours_lost. Try that code before you publish." in thread.warnings


def test_a_reply_that_fills_no_planned_post_is_not_asked_for_again_without_end(provider, monkeypatch):
    Path("call.txt").write_text(INTERVIEW)
    place, replies = drafting._under_the_planned_headings, []

    def only_the_first(state, written):
        replies.append(written)
        return dict(list(place(state, written).items())[: len(replies) == 1])

    monkeypatch.setattr(drafting, "_under_the_planned_headings", only_the_first)

    thread = agency.run("Faster bottling", sources="call.txt", format="x-thread", posts=3, max_tokens=60_000)

    assert (thread.status, len(replies)) == ("done", 2)
    assert "wrote nothing for posts 2 to 3" in " ".join(thread.warnings)
