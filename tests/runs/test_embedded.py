"""With no key at all."""

import re

import pytest

import agency
from agents.piece.walk import walk
from tests.support.command import BEES, TOPIC
from tests.support.guard.sitecustomize import ALLOW_DOWNLOAD

pytestmark = pytest.mark.slow


def test_the_real_embedded_model_writes_a_cited_piece(cli):
    running = cli.start("run", TOPIC, "--source", BEES, "--words", "200", env={ALLOW_DOWNLOAD: "1"})
    running.process.wait(1_200)
    result = running.wait()

    assert "preview quality" in result.err
    assert len(result.piece.split()) > 180
    sentences = [each.sentence for each in walk(agency.snapshot(1).state["piece"]) if each.block]
    assert len(sentences) >= 4 and all(sentence["cites"] for sentence in sentences)
    assert "## Sources\n\n1. How a honeybee finds her way" in result.piece
    assert "0 judged by a model" in result.err
    cli("check", result.out.strip(), "--source", BEES)


def test_it_makes_a_post_of_each_note_and_says_when_they_run_out(cli):
    notes = ["Reminders go out after 3, 7 and 14 days.", "The upgrade is free on every plan."]
    running = cli.start(
        "run", "Reminders", "--posts", "3", "--notes", " ".join(notes), env={ALLOW_DOWNLOAD: "1"}
    )
    running.process.wait(1_200)
    result = running.wait()

    assert re.findall(r"^## \d\. (\w+): .*\n\n(.*)", result.piece, re.M) == [
        ("LinkedIn", notes[0]),
        ("X", notes[1]),
    ]
    assert "material for 2 of the 3 posts" in result.err


def test_with_no_key_and_no_download_both_cures_are_named(cli, tmp_path):
    nowhere = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": "http://127.0.0.1:9"}

    result = cli("run", TOPIC, "--source", BEES, env=nowhere, code=1)

    assert re.search(r"Error: .*download.*GROQ_API_KEY", result.err, re.S)


def test_it_shortens_lengthens_and_answers_with_a_quotation(cli):
    def said(*arguments):
        running = cli.start(*arguments, env={ALLOW_DOWNLOAD: "1"})
        running.process.wait(1_200)
        return running.wait()

    words = [said("run", TOPIC, "--source", BEES, "--words", "120", "--json").json["words"]]
    for request in ("make it shorter", "make it longer"):
        words.append(said("revise", "--thread", "1", request, "--json").json["words"])

    assert words[0] > words[1] < words[2]
    assert re.match(r"“.*sun.*” ?\[1\]", agency.chat(1, "What is the sun to a bee?").answer)
