"""The user edits an export, and not the thread's own file."""

from pathlib import Path

import pytest

import agency
from tests.support.command import BEES, TOPIC

pytestmark = pytest.mark.usefixtures("provider")

OWN = "I keep two hives myself."


def edit(path):
    title, rest = path.read_text(encoding="utf-8").split("\n## ", 1)
    path.write_text(f"{title}\n{OWN}\n\n## {rest}", encoding="utf-8")


def test_edits_to_an_export_of_the_latest_version_are_taken_in():
    agency.run(TOPIC, sources=BEES, words=600, out="piece.html")
    edit(agency.export(1, "piece.md", front_matter=True))

    agency.revise(1)

    assert OWN in Path("piece.html").read_text(encoding="utf-8")


def test_edits_to_an_export_of_an_earlier_version_undo_no_revision(cli):
    own = Path(agency.run(TOPIC, sources=BEES, words=600).path)
    copy = agency.export(1, "copy.md")
    own.write_text(own.read_text(encoding="utf-8").replace("\n## ", "\n## Now: ", 1), encoding="utf-8")
    agency.revise(1)
    edit(copy)

    assert "copy.md are not taken in" in cli("revise", "--thread", 1, "make section 2 shorter").err
    assert (OWN in agency.snapshot(1).text, OWN in copy.read_text(encoding="utf-8")) == (False, True)


@pytest.mark.parametrize("answer", [{"approve": True}, {"feedback": "make section 2 shorter"}])
def test_an_exported_draft_that_was_edited_comes_back_for_approval(answer):
    agency.run(TOPIC, sources=BEES, words=600, review=True, out="piece.md")
    agency.resume(1, approve=True)
    edit(agency.export(1, "piece.md"))

    assert agency.resume(1, **answer).status == "waiting"
    published = Path(agency.resume(1, approve=True).path).read_text(encoding="utf-8")
    assert (OWN in published, "not finished" in published) == (True, False)


def test_a_question_is_answered_though_the_word_file_was_changed():
    Path(agency.run(TOPIC, sources=BEES, words=200, out="piece.docx").path).write_bytes(b"changed")

    assert agency.chat(1, "What does a bee use as a compass?").answer
    assert Path("piece.docx").read_bytes() == b"changed"


@pytest.mark.parametrize("command", ["export --out -", "export --out copy.html", "fork --step {step}"])
def test_a_copy_that_lacks_the_users_edits_says_so(cli, command):
    thread = agency.run(TOPIC, sources=BEES, words=600)
    edit(Path(thread.path))

    said = cli(*command.format(step=thread.step).split(), "--thread", 1).err

    assert "Take them in first with: agency revise --thread 1" in said


def test_an_export_that_another_release_set_differently_is_taken_in(monkeypatch):
    agency.run(TOPIC, sources=BEES, words=600)
    with monkeypatch.context() as earlier:
        earlier.setattr("agency.render.citing.origins.Origin.joint", " – ")
        earlier.setattr("agency.render.as_markdown.slug", lambda title: "another")
        copy = agency.export(1, "copy.md", front_matter=True)
    edit(copy)

    agency.revise(1)

    assert OWN in agency.snapshot(1).text


def test_an_oversized_file_is_refused_and_left_alone(cli):
    path = Path(agency.run(TOPIC, sources=BEES, words=200).path)
    path.write_text("Bees fly. " * 300_000)

    assert "is over 2 MB" in cli("revise", "--thread", 1, code=2).err
    assert path.stat().st_size == 3_000_000


def test_a_page_quotes_local_files_only_when_the_report_is_asked_for(provider, cli):
    Path("board-call.md").write_text("Bottling fell from nine hours to four. The foreman is being dismissed.")
    provider.scripts["prose"] = "Bottling fell from nine hours to four [E1]."
    agency.run("Bottling", sources="board-call.md", words=100, format="article", out="piece.html")
    cli("export", "--thread", 1, "--out", "copy.html")
    cli("export", "--thread", 1, "--out", "internal.html", "--report")

    piece, copy, internal = (Path(f"{n}.html").read_text("utf-8") for n in ("piece", "copy", "internal"))
    assert piece == copy
    assert ("nine hours to four" in piece, "foreman" in piece, "board-call" in piece) == (True, False, False)
    assert ("foreman" in internal, "board-call.md" in internal, "Internal:" in internal) == (True,) * 3


def test_a_copy_can_have_other_citations_and_no_report(provider, cli):
    Path("facts.md").write_text("Bees fly far. Ants walk slowly.")
    provider.scripts["prose"] = "Bees fly far [E1]. Ants walk slowly [E1]."
    agency.run("Bees and ants", sources="facts.md", words=100)

    cli("export", "--thread", 1, "--out", "page.html", "--no-report", "--citations", "none")

    page = Path("page.html").read_text(encoding="utf-8")
    assert ("Bees fly far. Ants walk slowly." in page, "facts.md" in page) == (True, False)
    assert "## Sources" not in cli("export", "--thread", 1, "--out", "-", "--citations", "none").out
    assert "## Sources" in agency.snapshot(1).text
    assert "has none" in cli("export", "--thread", 1, "--out", "posts.csv", code=2).err
