"""What the models are told, and what becomes of a post. The replies are model-written."""

from pathlib import Path

import pytest

import agency
from tests.support.command import BEES


def test_every_model_sees_the_heading_that_a_passage_stands_under(provider, tmp_path):
    source = tmp_path / "plans.md"
    source.write_text("## Starter\n\nIt costs $12 a month.\n\n## Enterprise\n\nIt costs $400 a month.\n")
    provider.scripts["prose"] = "For the smallest teams there is Starter, at $12 monthly [E1]."

    agency.run("What the plans cost", sources=source, words=100)

    assert "1 Starter (5): It costs $12" in provider.of_kind("Outline")[0].prompt
    for kind in ("prose", "Judgement"):
        assert "Under “Starter”\n[E1] It costs $12" in provider.of_kind(kind)[0].prompt


def one_post(provider, heading, text):
    post = {"heading": heading, "questions": ["Tell the news."], "queries": []}
    plan = {"title": "News", "audience_heading": "", "audience": "", "themes_heading": "", "themes": []}
    provider.scripts = {"Calendar": {**plan, "sections": [post]}, "prose": text, "Resized": {"fixes": []}}
    thread = agency.run("Reminders", notes="Reminders go out after 3 days.", platforms=["x"], posts=1)
    return thread, Path(thread.path).read_text(encoding="utf-8")


def test_a_post_loses_only_its_invented_line_and_heading_and_keeps_its_lines_when_set(provider):
    text = "Late again?\n✅ Reminders go out after 3 days\n✅ Get paid 85% faster"
    thread, piece = one_post(provider, "Get paid 85% faster", text)

    assert piece == "Late again?\n✅ Reminders go out after 3 days\n"
    assert "Late again?<br" in agency.export(thread.thread, "plan.html").read_text(encoding="utf-8")


def test_a_post_of_one_overlong_sentence_is_kept_with_a_warning(provider):
    thread, piece = one_post(provider, "News", f"Imagine a {'long, ' * 50}quiet week.")

    assert "quiet week." in piece
    assert "over the platform's limit" in thread.warnings[0]


@pytest.mark.parametrize(
    ("topic", "language", "told", "tag"),
    [
        ("Honeybees", "pt_br", "Brazilian Portuguese", "pt-BR"),
        ("Honeybees", "British English", "British English", "en-GB"),
        ("Honeybees", "fr-BE", "French (fr-BE)", "fr-BE"),
        ("Honeybees", "Traditional Chinese", "Traditional Chinese", "zh-Hant"),
        ("蜜蜂為什麼會跳舞", None, "Traditional Chinese", "zh-Hant"),
        ("蜜蜂为什么会跳舞", None, "Chinese", "zh"),
    ],
)
def test_a_region_or_script_reaches_the_model_and_the_page(provider, topic, language, told, tag):
    agency.run(topic, sources=BEES, language=language, review=True)

    assert f"in {told}, for" in provider.of_kind("Outline")[0].prompt
    assert f'<html lang="{tag}"' in agency.export(1, "draft.html").read_text(encoding="utf-8")
