"""Coming back to a finished thread: revise, chat, time travel and export."""

import json
import re
from pathlib import Path

import pytest

import agency
from agents.text.words import count_words
from tests.support.command import BEES, TOPIC

HEADINGS = ["The sun compass", "The waggle dance", "Distance by eye", "Swarms and scouts"]


def change(action, section, heading="", search="", length=0):
    return {"action": action, "section": section, "heading": heading, "search": search, "length": length}


@pytest.fixture
def piece(provider):
    """A finished piece of five sections, the opening included."""
    sections = [{"heading": heading, "queries": [heading]} for heading in HEADINGS]
    provider.scripts["Outline"] = {"title": "Bees", "angle": "", "sections": sections}
    provider.scripts["Judgement"] = {"unsupported": []}
    path = Path(agency.run(TOPIC, sources=BEES, words=600, sections=4).path)
    provider.asked.clear()
    return path


def sections(text):
    """Each section's text by its heading, without citation numbers."""
    parts = re.split(r"^#+ (.*)\n", re.sub(r" ?\[\d+\]", "", text.partition("\n## Sources")[0]), flags=re.M)
    return {heading: body.strip() for heading, body in zip(parts[1::2], parts[2::2], strict=True)}


@pytest.mark.parametrize("arguments", [["make section 2 less formal"], ["less formal", "--section", "2"]])
def test_a_revision_touches_one_section_in_a_few_calls(cli, provider, piece, arguments):
    before = sections(piece.read_text())
    provider.options.paraphrase, provider.options.lies = 0.6, 0.3

    result = cli("revise", "--thread", "1", *arguments)

    after = sections(piece.read_text())
    assert [heading for heading in before if before[heading] != after[heading]] == ["The waggle dance"]
    assert len(provider.asked) <= 8
    assert "Quibbleworth" not in piece.read_text()
    assert "{+" in result.out
    assert "less formal" in next(step.summary for step in agency.history(1) if step.agent == "user")


@pytest.mark.parametrize("planned", [0, 60])
def test_the_plan_alone_sets_the_length_of_a_rewrite(provider, piece, planned):
    provider.scripts["Changes"] = {"changes": [change("rewrite", 2, length=planned)]}
    before = count_words(sections(piece.read_text())["The waggle dance"])

    agency.revise(1, "use shorter sentences in section 2")

    assert provider.of_kind("prose")[0].prompt.endswith(f" {planned or before} words.")


def test_the_model_chooses_the_sections_and_new_research_is_done(provider, piece):
    before = sections(piece.read_text())
    provider.scripts["Changes"] = {
        "changes": [
            change("remove", 1),
            change("rename", 2, "Dancing"),
            change("add_after", 4, "Life of a forager", "forager nectar pollen ultraviolet"),
            change("retitle", 0, "Homeward"),
        ]
    }

    agency.revise(1, "Drop the compass, and add something on foraging")

    after = sections(piece.read_text())
    assert list(after) == ["Homeward", "Dancing", *HEADINGS[2:], "Life of a forager"]
    assert after["Dancing"] == before["The waggle dance"]
    assert after["Life of a forager"]


def test_a_revision_that_fails_every_check_leaves_the_section_as_it_was(provider, piece):
    before = piece.read_text()
    provider.scripts["prose"] = "Some 77,777 bees were counted in 1487."

    turn = agency.revise(1, "more figures", sections=[2])

    assert piece.read_text() == before
    assert any("stays as it was" in warning for warning in turn.thread.warnings)


def test_the_users_edits_become_the_draft_and_are_kept_as_written(provider, piece):
    own = "My aunt kept 4,321 hives, and never once got lost."
    piece.write_text(
        piece.read_text().replace("## Distance by eye\n\n", f"## By eye\n\n{own} "), newline="\r\n"
    )
    before = sections(piece.read_text())

    turn = agency.revise(1, "shorter", sections=[1])

    assert sections(piece.read_text())["By eye"] == before["By eye"]
    assert any(own in warning and "4,321" in warning for warning in turn.thread.warnings)
    assert all(own not in asked.prompt for asked in provider.of_kind("Mends"))


def test_an_earlier_version_that_is_put_back_is_an_edit(provider, piece):
    first = piece.read_text()
    agency.revise(1, "make section 1 shorter")
    piece.write_text(first)

    agency.revise(1, "make section 3 shorter")

    assert sections(piece.read_text())["The sun compass"] == sections(first)["The sun compass"]


def test_the_users_words_and_front_matter_outlast_a_rewrite(provider, piece):
    front = "---\nauthor: The hive\ntags: [bees]\n---\n\n"
    own = "## The sun compass\n\nMy grandfather kept 14 hives in Devon. "
    piece.write_text(front + piece.read_text().replace("## The sun compass\n\n", own))
    provider.scripts["prose"] = "My grandfather had 14 hives in Devon."

    warnings = agency.revise(1, "make section 1 less formal").thread.warnings
    provider.scripts.pop("prose")
    agency.revise(1, "make section 3 shorter")

    assert piece.read_text().startswith(f"{front}# Bees\n")
    assert sections(piece.read_text())["The sun compass"] == "My grandfather kept 14 hives in Devon."
    assert any("Your own words stay as written" in warning for warning in warnings)


def test_a_new_title_or_heading_is_checked(provider, piece):
    invented, linked = (
        change("retitle", 0, "Bees are 97% smarter"),
        change("rename", 1, "See https://x.invalid"),
    )
    provider.scripts["Changes"] = {"changes": [invented, linked, change("rename", 2, "Dancing in the dark")]}

    thread = agency.revise(1, "catchier title and headings").thread

    assert list(sections(piece.read_text()))[:3] == ["Bees", "The sun compass", "Dancing in the dark"]
    assert sum("did not pass the checks" in warning for warning in thread.warnings) == 2


def test_a_section_that_is_not_there_changes_no_other(provider, piece):
    before = piece.read_text()
    provider.scripts["ChatReply"] = {"intent": "request", "text": "Remove section 7"}

    assert "nothing to change" in agency.revise(1, "make section 9 shorter").thread.warnings[-1]
    provider.scripts["Changes"] = {"changes": [change("remove", 7)]}
    assert "no section 7" in agency.chat(1, "lose the seventh").thread.warnings[-1]
    assert piece.read_text() == before
    provider.scripts["Changes"] = {"changes": [change("remove", 1)]}
    assert agency.revise(1, "drop section 1").thread.warnings == []


def test_a_post_is_revised_by_its_own_number(provider):
    path = Path(agency.run(TOPIC, sources=BEES, posts=3, platforms=["linkedin"]).path)
    before = sections(path.read_text())
    provider.scripts["prose"] = "Watch a hive for a while."

    agency.revise(1, "shorter", sections=[2])

    assert [h[:2] for h, text in sections(path.read_text()).items() if text != before[h]] == ["2."]


def test_chat_does_not_confirm_a_false_premise(provider, piece):
    provider.scripts["ChatReply"] = {"intent": "question", "text": "Yes. Albert Einstein decoded it in 1921."}

    assert "do not answer" in agency.chat(1, "Did Albert Einstein decode the dance in 1921?").answer


def test_a_killed_revision_resumes_to_the_same_piece(cli, provider, piece):
    twin = agency.fork(1, agency.show(1).step, out="twin.md")
    agency.revise(twin.thread, "make section 2 less formal")
    provider.asked.clear()
    provider.hold(after=1)

    cli.start("revise", "--thread", "1", "make section 2 less formal").kill_in_flight(provider)
    with pytest.raises(agency.InputError, match="agency resume --thread 1"):
        agency.revise(1, "something else")
    cli("resume", "--thread", "1")

    assert piece.read_text() == Path("twin.md").read_text()
    assert len(provider.repeated_requests()) == 1


def test_a_revision_killed_before_its_first_step_is_not_lost(cli, provider, piece):
    cli.crash("after-answer", "revise", "--thread", "1", "make section 2 less formal")

    assert agency.resume(1).status == "done"
    assert "less formal" in provider.of_kind("prose")[0].prompt


def test_revise_refuses_what_it_cannot_do(provider, piece):
    with pytest.raises(agency.InputError, match=r"no section 9.*2 The waggle dance"):
        agency.revise(1, "shorter", sections=[9])
    with pytest.raises(agency.InputError, match="Say what to change"):
        agency.revise(1)
    assert (agency.show(1).status, provider.asked) == ("done", [])


def test_chat_answers_with_checked_citations_and_remembers_across_processes(cli, provider, piece):
    def answer(asked):
        id_ = next(id_ for id_, text in asked.evidence.items() if "main compass" in text)
        return {
            "intent": "question",
            "text": f"A honeybee uses the sun as her main compass [{id_}]. So do 91% of ants [{id_}].",
        }

    provider.scripts["ChatReply"] = answer
    before = piece.read_text()
    other = agency.fork(1, agency.show(1).step)

    first = cli("chat", "--thread", "1", stdin="What is their compass, zebra?\n").out
    cli("chat", "--thread", "1", stdin="And the sun compass at night?\nexit\nNever read\n")
    agency.chat(other.thread, "Is the sun a compass?")

    assert first.startswith(
        "A honeybee uses the sun as her main compass [1].\n  [1] How a honeybee finds her way"
    )
    assert ["zebra" in asked.prompt for asked in provider.of_kind("ChatReply")] == [True, True, False]
    assert piece.read_text() == before


def test_a_request_in_chat_becomes_a_revision(provider, piece):
    provider.scripts["ChatReply"] = {"intent": "request", "text": "Make section 3 shorter"}
    provider.scripts["Changes"] = {"changes": [change("rewrite", 3, length=30)]}
    provider.scripts["prose"] = "Honeybees measure distance by how much scenery streams past their eyes."
    before = sections(piece.read_text())

    turn = agency.chat(1, "that third bit drags")

    after = sections(piece.read_text())
    assert [heading for heading in before if before[heading] != after[heading]] == ["Distance by eye"]
    assert any(difference.kind == "removed" for difference in turn.changes)


def test_a_long_conversation_is_kept_whole_and_sent_trimmed(provider, piece):
    for number in range(8):
        agency.chat(1, f"Question {number} on the sun? " + "I do go on and on about it. " * 30)

    last = provider.of_kind("ChatReply")[-1].prompt
    assert ("Question 0 " in last, "Question 6 " in last) == (False, True)
    assert len(agency.conversation(1)) == 16


def test_any_step_can_be_shown_and_compared(cli, provider, piece):
    first_draft = next(step.step for step in agency.history(1) if step.agent == "writer")

    before = cli("show", "--thread", "1", "--step", first_draft).out
    changes = cli(
        "diff", "--thread", "1", "--step", first_draft, "--step", agency.show(1).step, "--json"
    ).json

    # The diff ignores renumbering, so what is the same carries the later numbers.
    earlier = "".join(c["text"] for c in changes if c["kind"] != "added")
    assert re.sub(r"\d+", "#", earlier) == re.sub(r"\d+", "#", before)
    assert "".join(c["text"] for c in changes if c["kind"] != "removed") == piece.read_text()
    assert [agency.snapshot(1, step.step).agent for step in agency.history(1)] == [
        s.agent for s in agency.history(1)
    ]
    assert "has no step 999" in cli("show", "--thread", "1", "--step", "999", code=2).err


def test_a_fork_pays_only_for_later_steps_and_outlives_its_parent(cli, provider, piece):
    steps, parent, text = agency.history(1), agency.show(1), piece.read_text()
    at = next(step.step for step in steps if step.agent == "writer")

    fork = cli("fork", "--thread", "1", "--step", at, "--as", "twin", "--json").json

    later = sum(step.tokens for step in steps if step.step > at)
    # Only the first thread pays for the call that learns a model's limits.
    assert fork["usage"]["tokens"] == pytest.approx(later, abs=20)
    assert (agency.show(1), fork["path"] != str(piece)) == (parent, True)
    agency.delete(1)
    assert agency.snapshot("twin").text == text
    assert f"fork of 1 at step {at}" in cli("list").out
    assert agency.history("twin")[0].summary == f"Forked from thread 1 at step {at}"
    assert agency.revise("twin", "make section 2 shorter").thread.status == "done"


@pytest.mark.parametrize("step", [0, 1, 3, 6, -1])
def test_a_fork_takes_feedback_and_another_model_at_any_step(provider, piece, step):
    step = agency.show(1).step if step < 0 else step
    provider.scripts["Changes"] = {"changes": [], "throughout": "Be simple."}

    fork = agency.fork(1, step, feedback="Write for children", model="groq:openai/gpt-oss-20b")

    assert fork.status == "done"
    assert {asked.model for asked in provider.asked} == {"openai/gpt-oss-20b"}
    assert "Write for children" in provider.of_kind("prose")[0].prompt


def test_export_chooses_by_extension_and_spares_other_files(cli, provider, piece):
    for name, start in [("a.md", b"---\n"), ("a.HTML", b"<!"), ("a.docx", b"PK"), ("a.json", b"{")]:
        assert agency.export(1, name, front_matter=True).read_bytes().startswith(start)
    Path("a.md").write_text("Mine now.")

    assert "--force" in cli("export", "--thread", "1", "--out", "a.md", code=2).err
    cli("export", "--thread", "1", "--out", "a.md", "--force")
    assert Path("a.md").read_text() == piece.read_text()
    assert {"sections", "claims", "passages"} <= set(json.loads(Path("a.json").read_text()))


@pytest.mark.parametrize("tokens", [0, 1_500, 5_000])
def test_an_unfinished_thread_exports_as_a_draft(provider, tokens):
    assert agency.run(TOPIC, sources=BEES, words=700, max_tokens=tokens).status == "paused"

    assert "draft" in agency.export(1, "so far.md").read_text().lower()
    assert agency.resume(1, max_tokens=10**6).status == "done"


def test_a_short_piece_is_its_own_opening(provider):
    agency.run(TOPIC, sources=BEES, words=200)
    provider.scripts["prose"] = "Watch a hive for a while."

    assert agency.revise(1, "shorter", sections=[0]).changes
