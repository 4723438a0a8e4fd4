"""The two reviews, answered from new processes and at a real terminal."""

import os
import sys
import time
from pathlib import Path

import pexpect
import pytest

import agency
from tests.support.command import BEES, JOB, PATIENCE, TOPIC, eventually

RESUME = ("resume", "--thread", "1")


def at_the_draft():
    agency.run(TOPIC, sources=BEES, words=700, review=True)
    return agency.resume(1, approve=True)


def test_each_review_waits_for_an_explicit_answer_from_a_new_process(cli, provider):
    first = cli(*JOB, "--review", code=3)
    assert "## " in first.err
    assert "agency resume --thread 1 --approve" in first.err
    assert cli(*RESUME, "--json", code=3).json["gate"]["name"] == "outline"

    second = cli(*RESUME, "--feedback", "Approved, looks good", "--json", code=3).json
    assert (second["gate"]["name"], provider.of_kind("Edited")) == ("outline", [])
    assert "Approved, looks good" in provider.of_kind("Outline")[-1].prompt

    assert cli(*RESUME, "--approve", "--json", code=3).json["gate"]["name"] == "draft"
    assert (
        cli(*RESUME, "--feedback", "Make section 1 warmer", "--json", code=3).json["gate"]["name"] == "draft"
    )
    assert "Make section 1 warmer" in provider.of_kind("prose")[-1].prompt
    assert list(Path().iterdir()) == []

    assert "## Sources" in cli(*RESUME, "--approve").piece
    assert provider.repeated_requests() == []


@pytest.mark.parametrize(
    "point", ["after-answer", "before-checkpoint:1", "after-checkpoint:2", "before-status"]
)
def test_an_approval_survives_a_kill_and_never_opens_the_next_gate(cli, provider, point):
    agency.run(TOPIC, sources=BEES, words=700, review=True)
    cli.crash(point, *RESUME, "--approve")

    thread = agency.resume(1, approve=True)

    assert (thread.status, thread.gate["name"], provider.repeated_requests()) == ("waiting", "draft", [])


def test_a_review_that_a_kill_kept_from_being_shown_cannot_be_approved(cli, provider):
    cli.crash("before-status", *JOB, "--review")

    assert agency.resume(1, approve=True).gate["name"] == "outline"


def test_feedback_is_applied_once_though_the_command_is_killed_and_typed_again(cli, provider):
    agency.run(TOPIC, sources=BEES, words=700, review=True)
    cli.crash("after-journal:1", *RESUME, "--feedback", "More on swarms")

    assert agency.resume(1, feedback="More on swarms").status == "waiting"
    assert len(provider.of_kind("Outline")) == 2


def test_an_approval_counts_only_for_the_draft_that_was_shown(provider):
    seen = at_the_draft().gate["digest"]
    agency.resume(1, feedback="Make section 1 warmer")

    with pytest.raises(agency.InputError, match="changed since you saw it"):
        agency.resume(1, approve=True, shown=seen)
    assert agency.show(1).status == "waiting"


def test_answers_that_make_no_sense_are_refused(provider):
    agency.run(TOPIC, sources=BEES, words=700, review=True)
    agency.run(TOPIC, sources=BEES, words=100)

    for thread, answer, cause in [
        (1, {"approve": True, "feedback": "No"}, "not both"),
        (1, {"feedback": " "}, "feedback is empty"),
        (1, {"edited": "Nothing here"}, "no sections"),
        (2, {"feedback": "Shorter"}, "agency revise"),
    ]:
        with pytest.raises(agency.InputError, match=cause):
            agency.resume(thread, **answer)
    assert agency.show(1).status == "waiting"


def test_an_edited_outline_is_what_gets_written(provider):
    agency.run(TOPIC, sources=BEES, words=700, review=True)

    agency.resume(
        1, edited="# My title\n\n## The waggle dance\nDirection and distance.\n\n## The sun compass\n"
    )
    agency.resume(1, approve=True)
    text = Path(agency.resume(1, approve=True).path).read_text()

    headings = [line for line in text.splitlines() if line.startswith("#")]
    assert headings == ["# My title", "## The waggle dance", "## The sun compass", "## Sources"]


def terminal(*arguments, **environment):
    command = ["-P", "-m", "agency", *arguments]
    env = {**os.environ, "TERM": "xterm", **environment}
    return pexpect.spawn(
        sys.executable, command, env=env, encoding="utf-8", timeout=120, dimensions=(50, 120)
    )


def test_the_prompts_at_a_terminal(provider):
    own = "Our 12,345 hives are the happiest in Wales."
    Path("my editor.py").write_text(
        "import sys, pathlib\nfile = pathlib.Path(sys.argv[1])\n"
        f"file.write_text(file.read_text().replace('\\n\\n## ', ' {own}\\n\\n## ', 1))\n"
    )
    with terminal(*JOB, "--review", VISUAL="", EDITOR=f"{sys.executable} 'my editor.py'") as session:
        for expected, typed in [
            ("The outline: ", "yes please"),
            ("The outline: ", "f"),
            ("What should change", "More on swarms"),
            ("The outline: ", "a"),
            ("The draft: ", "e"),
        ]:
            session.expect_exact(expected)
            session.sendline(typed)
        session.expect_exact("is kept, but unsupported")
        session.expect_exact("The draft: ")
        session.sendline("l")
        session.expect(pexpect.EOF)
    assert session.exitstatus == 3

    with terminal(*RESUME) as session:
        session.expect_exact("The draft: ")
        session.sendline("approve")
        session.expect(pexpect.EOF)

    thread = agency.show(1)
    assert (session.exitstatus, thread.report["flagged"]) == (0, 1)
    assert own in Path(thread.path).read_text()


def test_the_live_view_names_the_agent_and_ctrl_c_saves(provider):
    provider.hold(after=2)
    with terminal(*JOB, NO_COLOR="1") as session:
        session.expect(r"Writer.{0,40} of 700 words · [\d,]+ tokens · \d:\d\d")
        session.sendintr()
        session.expect_exact("Stopping")
        provider.release()
        session.expect_exact("agency resume --thread 1")
        session.expect(pexpect.EOF)
    assert session.exitstatus == 130


def test_a_closed_terminal_still_saves_the_call_in_flight(provider):
    provider.hold(after=3)
    with terminal(*JOB) as session:
        assert provider.holding.wait(PATIENCE)
        session.ptyproc.fileobj.close()
        # Long enough for it to notice, and to try to say so.
        time.sleep(1)
        provider.release()
        eventually(lambda: agency.show(1).status == "stopped")

    assert agency.resume(1).status == "done"
    assert provider.repeated_requests() == []


def test_a_section_that_the_user_adds_to_the_outline_is_kept_without_a_source(provider):
    agency.run(TOPIC, sources=BEES, words=700, review=True)
    added = "\n## Acme tours\n\nInvite bookings.\n\n## Farewell\n\nThank everyone.\n"
    agency.resume(1, edited=agency.snapshot(1).text + added)
    agency.resume(1, approve=True)

    assert "Invite bookings." in provider.of_kind("prose")[0].prompt
    # They are written with the rest, from what was read for the whole piece, and checked like it.
    added = agency.snapshot(1).state["piece"]["sections"][-2:]
    assert [section["heading"]["text"] for section in added] == ["Acme tours", "Farewell"]
    assert all(s["blocks"] and s["blocks"][0]["sentences"][0]["verdict"] for s in added)


def test_the_arrow_keys_edit_a_message(provider):
    agency.run(TOPIC, sources=BEES, words=200)
    chat = terminal("chat", "--thread", "1")
    chat.expect("You: ")
    chat.sendline("How far do bes fly?" + "\x1b[D" * 6 + "e")
    chat.sendline("exit")
    chat.expect(pexpect.EOF)

    assert agency.conversation(1)[0]["text"] == "How far do bees fly?"
