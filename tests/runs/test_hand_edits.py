"""The user edits the Markdown, or is cut off in a chat, and comes back."""

import json
import re
from pathlib import Path

import pytest

import agency
from tests.support.command import BEES, TOPIC

pytestmark = pytest.mark.usefixtures("provider")

QUESTION = "What does a bee use as a compass?"


def change(path, pattern, new):
    path = Path(path)
    path.write_text(re.sub(pattern, new, path.read_text(encoding="utf-8"), count=1), encoding="utf-8")


@pytest.mark.parametrize(("mark", "flagged"), [(" [2]", 1), ("", 0)])
def test_a_changed_citation_is_checked(provider, mark, flagged):
    provider.scripts["Judgement"] = {"unsupported": []}
    thread = agency.run(TOPIC, sources=BEES, words=600)
    change(thread.path, r" \[1\]", mark)

    turn = agency.revise(1)

    claims = json.loads(agency.export(1, "piece.json").read_text(encoding="utf-8"))["claims"]
    assert "unchecked" not in {claim["verdict"] for claim in claims}
    assert (turn.thread.report["claims"], turn.thread.report["flagged"]) == (thread.report["claims"], flagged)
    assert turn.changes


def test_the_front_matter_of_an_exported_draft_is_not_published():
    agency.run(TOPIC, sources=BEES, words=300, review=True)
    agency.resume(1, approve=True)
    change(agency.export(1, "draft.md", front_matter=True), r"(?m)^# .*", "# Bee roads")
    agency.resume(1, approve=True)

    assert Path(agency.resume(1, approve=True).path).read_text(encoding="utf-8").startswith("# Bee roads\n")


def test_edits_to_an_export_that_a_question_takes_in_reach_the_threads_file(cli):
    thread = agency.run(TOPIC, sources=BEES, words=300)
    change(agency.export(1, "copy.md"), r"(?m)^# .*", "# Bee roads")
    assert "copy.md are not in this export" in cli("export", "--thread", 1, "--out", "page.html").err

    assert agency.chat(1, QUESTION).answer
    assert Path(thread.path).read_text(encoding="utf-8").startswith("# Bee roads\n")


def test_a_file_edited_during_a_revision_is_kept_and_the_command_names_another(cli):
    thread = agency.run(TOPIC, sources=BEES, words=600)
    cli.crash("after-journal:2", "revise", "--thread", 1, "make section 2 less formal")
    change(thread.path, r"(?m)^# .*", "# Bee roads")

    assert cli("resume", "--thread", 1, code=1).err.endswith("agency resume --thread 1 --out FILE\n")
    assert Path(thread.path).read_text(encoding="utf-8").startswith("# Bee roads\n")


def test_an_interrupted_question_leaves_the_piece_finished_and_is_answered_on_resume(cli, provider):
    agency.run(TOPIC, sources=BEES, words=300)
    provider.scripts["ChatReply"] = lambda asked: {
        "intent": "question",
        "text": "{1} [{0}]".format(*next(iter(asked.evidence.items()))),
    }
    cli.crash("after-journal", "chat", "--thread", 1, stdin=QUESTION)
    assert "not finished" not in agency.snapshot(1).text

    said = cli("resume", "--thread", 1).err

    answer = agency.conversation(1)[-1]
    assert (answer["text"] in said, "[1]" in answer["text"], "[E" in answer["text"]) == (True, True, False)


def test_the_report_shows_a_passage_once_for_a_run_of_claims(provider):
    Path("facts.md").write_text("Bees fly far. Ants walk slowly.")
    provider.scripts["prose"] = "Bees fly far [E1]. Ants walk slowly [E1]."
    agency.run("Bees and ants", sources="facts.md", words=100)

    assert agency.export(1, "page.html", report=True).read_text(encoding="utf-8").count("<blockquote>") == 1
