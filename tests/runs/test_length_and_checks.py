"""Pieces meet their length, say nothing twice and ship nothing invented."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

import agency
from agency.models.fitting import Ceilings
from agents.text.sentences import split_sentences
from tests.support.command import BEES, TOPIC

RIVERS = "The rivers of an invented country"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """About 40,000 words of seeded sentences, no two alike."""
    folder, chance = tmp_path_factory.mktemp("rivers"), random.Random(7)
    nouns = [
        "".join(chance.choice("bdfglmnprstv") + chance.choice("aeiou") for _ in range(3)) for _ in range(600)
    ]

    def sentence():
        return "The {} river of the country carries {} and {} past the {} to a {} in the {}.".format(
            *chance.sample(nouns, 6)
        )

    for number in range(30):
        paragraphs = [" ".join(sentence() for _ in range(5)) for _ in range(16)]
        (folder / f"{number}.md").write_text(f"# Rivers, part {number}\n\n" + "\n\n".join(paragraphs))
    return folder


def body_of(thread):
    return re.sub(r" ?\[\d+\]", "", Path(thread.path).read_text().partition("\n## Sources")[0])


def said_twice(thread):
    counts = Counter(text for text in split_sentences(body_of(thread)) if text[0] != "#")
    return [text for text, count in counts.items() if count > 1]


@pytest.mark.parametrize("words", [300, 1_500])
@pytest.mark.parametrize(("lies", "paraphrase"), [(0, 0), (0.15, 0), (0, 0.6)])
def test_the_length_is_met_with_nothing_invented_or_said_twice(provider, corpus, words, lies, paraphrase):
    provider.options.lies, provider.options.paraphrase = lies, paraphrase

    thread = agency.run(RIVERS, sources=corpus, words=words)

    assert thread.words == pytest.approx(words, rel=0.1)
    assert thread.words == len(body_of(thread).replace("#", "").split())
    assert ("quibbleworth" in body_of(thread).lower(), said_twice(thread)) == (False, [])
    assert thread.report["judged"] > 0


@pytest.mark.slow
def test_a_long_piece_is_many_small_calls_and_resumes_midway(provider, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("agency.models.hosted.model.HostedModel.ceilings", lambda _: Ceilings(total=8_000))
    paused = agency.run(RIVERS, sources=corpus, words=10_000, max_tokens=90_000)
    assert 0 < paused.words < 10_000

    thread = agency.resume(1, max_tokens=10**6)

    assert thread.words == pytest.approx(10_000, rel=0.1)
    assert (said_twice(thread), provider.repeated_requests()) == ([], [])
    assert "\n### " in body_of(thread)
    assert max(call["reserved"] for call in provider.calls) <= 8_000
    assert (tmp_path / "home" / "agency.sqlite").stat().st_size < 10**7


def test_thin_sources_give_a_shorter_piece_and_the_reason(provider):
    thread = agency.run(TOPIC, sources=BEES, words=5_000)

    assert 700 < thread.words < 1_500
    assert said_twice(thread) == []
    assert any("of the 5,000 words asked for" in warning for warning in thread.warnings)


def test_check_exits_1_on_an_unsupported_claim_and_passes_its_own_pieces(cli, provider):
    Path("mine.md").write_text(
        "Lost? A honeybee uses the sun as her main compass. Von Frisch won his prize in 1953."
    )

    claims = cli("check", "mine.md", "--source", BEES, "--json", code=1).json
    assert [claim["verdict"] for claim in claims] == ["no_claim", "supported", "unsupported"]
    assert "1953" in claims[2]["reason"]
    assert provider.asked == []

    provider.scripts["Outline"] = {
        "title": "Bees",
        "angle": "",
        "sections": [{"heading": "", "queries": []}],
    }
    cli("check", agency.run(TOPIC, sources=BEES, words=300).path, "--source", BEES)


def test_a_guess_is_called_one(cli):
    text = "A honeybee uses the sun as her main compass. The sun serves a honeybee as a compass."

    result = cli("check", "-", "--source", BEES, "--json", stdin=text)

    assert [claim["checked_by"] for claim in result.json] == ["guess", "guess"]
    assert "rest on shared words alone: 2." in result.err


def test_a_judge_rules_on_paraphrase_but_cannot_overrule_an_invented_number(provider):
    text = "Bees steer chiefly by the sun. Bees steer chiefly by the moon. A bee has 31 neurons."
    provider.scripts["Judgement"] = {"unsupported": [{"number": 2, "reason": "It is the sun."}]}

    claims = agency.check(text, [BEES], judge=True)

    assert [(c.verdict, c.checked_by) for c in claims] == [
        ("supported", "judge"),
        ("unsupported", "judge"),
        ("unsupported", "code"),
    ]


def test_a_source_list_that_the_planner_outlines_does_not_stand_twice(provider):
    headings = ["The sun as a compass", "The waggle dance", "Sources", "**References**"]
    provider.scripts["Outline"] = {
        "title": "Finding the way",
        "angle": "Bees navigate.",
        "sections": [
            {"heading": each, "questions": [each], "queries": [f"honeybee {each}"]} for each in headings
        ],
    }

    piece = Path(agency.run(TOPIC, sources=BEES, words=600).path).read_text(encoding="utf-8")

    assert re.findall(r"^## (.*)", piece, re.M) == headings[:3]
    assert piece.rpartition("## Sources\n\n")[2].startswith("1. ")


def test_when_no_sentence_passes_the_printed_command_gives_a_piece(cli, provider):
    provider.scripts["prose"] = (
        "Honeybees fly 9,400 miles a day to reach Zanzibar, their only source of food."
    )
    provider.scripts |= {"Edited": {"fixes": []}, "Resized": {"fixes": []}}
    said = cli("run", TOPIC, "--source", BEES, "--words", 150, code=1).err
    provider.scripts.clear()

    command = said.rpartition("Carry on with: agency ")[2].replace(
        "--model M", "--model groq:openai/gpt-oss-120b"
    )

    assert "## Sources" in cli(*command.split()).piece
