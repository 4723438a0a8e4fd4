"""Voice guides and format files, as users write them."""

from pathlib import Path

import pytest

import agency
from agency.briefs.client_file import Client
from agency.briefs.formats import BUILT_IN, load_format
from agency.briefs.guides import load_voice
from agency.briefs.word_lists import plain_rules
from agents.brief import Format
from agents.checks.voice import phrase_in
from tests.support.command import BEES, ROOT, TOPIC

GUIDE = ROOT / "data" / "voice.md"


@pytest.mark.parametrize(
    "guide",
    [
        "## Never use\n\n- leverage\n- game changer\n\n## Tone\n\n- warm",
        "Never use\n=========\n\n* leverage\n\n* game changer\n\nWe are warm, and brief.",
        "**Words to avoid:**\n1. leverage (say use)\n2. game changer → big step",
        "Banned: leverage, game changer.\nTone: warm",
        "BANNED WORDS\nleverage; game changer\n\nWe are warm.",
        '## Avoid\n\n| Word | Instead |\n|---|---|\n| leverage | use |\n| "game changer" | big step |',
        'Never say "leverage". We like "plain words". Avoid "game changer".',
        'Never write: "leverage", "game changer". Avoid jargon and address the reader as "you".',
        "## 3. Banned words\n\nThese make us sound like everyone else.\n\n- leverage\n- game changer",
        "## What to avoid\n- leverage: too corporate\n- game changer: a cliché",
    ],
)
def test_bans_are_read_however_the_guide_lists_them(guide):
    assert plain_rules(guide).banned == ["leverage", "game changer"]


def test_advice_bans_nothing():
    assert plain_rules('Avoid long sentences. We call our readers "members".').banned == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_sample_guide_is_read_as_windows_saves_it(encoding):
    Path("voice.md").write_text(GUIDE.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert load_voice("voice.md", Client(), has_reader=False)[0]["banned"] == [
        "amazing",
        "busy as a bee",
        "leverage",
        "revolutionary",
    ]


def test_a_long_guide_is_shortened_and_all_of_its_bans_hold():
    Path("voice.md").write_text("We are warm and plain. " * 200 + "\n\nBanned: synergy")
    voice, warnings = load_voice("voice.md", Client(), has_reader=False)
    assert (len(voice["guide"].split()), voice["banned"]) == (600, ["synergy"])
    assert "first 600 words" in warnings[-1]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Leveraging the sun.", "leverage"),
        ("A real Game-Changer.", "game changer"),
        ("Synergies abound.", "synergy"),
        ("我们赋能用户。", "赋能"),
        ("Circling back to the hive.", "circle back"),
        ("Pull the lever.", None),
        ("A justified worry.", None),
    ],
)
def test_a_ban_covers_inflections_and_no_other_word(text, found):
    assert phrase_in(text, ["leverage", "game changer", "synergy", "赋能", "just", "circle back"]) == found


@pytest.mark.parametrize("name", sorted(path.stem for path in BUILT_IN.glob("*.toml")))
def test_each_built_in_format_has_every_key(name):
    assert set(load_format(name)) == set(Format.__annotations__)


def test_a_users_format_extends_a_built_in_one_and_shapes_the_piece(provider):
    Path("memo.toml").write_text(
        'extends = "report"\nwords = 200\ncitations = "none"\nstyle = "You write memos."'
    )
    thread = agency.run(TOPIC, sources=BEES, format="memo.toml")

    prompt = provider.of_kind("prose")[0].prompt
    assert "You write memos." in prompt
    assert load_format("report")["opening"] in prompt
    assert 180 <= thread.words <= 220
    assert "[1]" not in Path(thread.path).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('tone = "warm"', "unknown key `tone`"),
        ('extends = "poem"', "`extends` .* must be one of announcement, article"),
        ('words = "500"', "`words` .* must be a whole number"),
        ('kind = "poem"', "`kind` .* must be one of factual"),
        ('may_repeat = "facts"', "`may_repeat` .* must be a list"),
        ("style = warm", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_format_file_is_named(text, message):
    Path("memo.toml").write_text(text)
    with pytest.raises(agency.InputError, match=message):
        load_format("memo.toml")
