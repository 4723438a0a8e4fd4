"""Whole pieces from model-written replies: free paraphrase survives, and planted errors do not."""

import re

from agents.checks.length import characters
from tests.prose.replay import recorded

KEY_FACTS = (
    "3 March 2027",
    "3, 7 and 14 days",
    "28 currencies",
    "iOS and Android",
    "$9 a month",
    "$24 a month",
    "up to five",
    "upgrade is free",
    "30 days",
    "https://tallyhook.example/start",
)
THESIS = "Committees should make decisions the way honeybee swarms do: scout independently"


def error(trial, kind):
    return next(error for error in trial.errors if error["kind"] == kind)


def posts_of(piece):
    return re.findall(r"^## \d\. (\w+): [^\n]*\n\n(.*?)\n*(?=^## |\Z)", piece, re.M | re.S)


def test_an_article_keeps_its_faithful_sentences_and_loses_five_subtle_errors(replay):
    trial = replay("article").run()

    assert len(trial.faithful) >= 45
    assert len(trial.lost) <= len(trial.faithful) / 10
    assert len(trial.errors) == 5
    for planted in trial.errors:
        assert planted["phrase"] in trial.sent_back, "It was passed, or never written."
        assert planted["phrase"] not in trial.text
    assert trial.thread.report["repaired"] == 5
    assert 720 <= trial.thread.words <= 880
    assert trial.thread.warnings == []


def test_an_article_keeps_its_headings_list_table_and_uncited_hooks(replay):
    trial = replay("article").run()

    assert "\n## A compass in the sky, an odometer in the eye\n" in trial.piece
    assert re.search(r"\n\n- \*\*Colour\.\*\* She [^\n]+\n- \*\*Timing\.\*\* She ", trial.piece)
    assert "|---|---|\n| Straight up | Toward the sun |\n| 40 degrees" in trial.text
    for hook in ("Distance is stranger.", "It took patience to crack the code.", "gets it out by dancing."):
        assert hook in trial.piece


def test_the_judge_reads_a_row_under_its_header_and_an_answer_after_its_question(replay, provider):
    replay("article").run()

    prompts = "\n".join(asked.prompt for asked in provider.of_kind("Judgement"))
    assert re.search(r"Where to fly \|\)?\n\d+\. \| Straight up", prompts)
    assert re.search(r"How would you ever tell\?\)?\n\d+\. In 2005", prompts)


def test_an_error_that_is_not_mended_is_cut(replay):
    trial = replay("article")
    del error(trial, "a misattribution")["fix"]
    trial.run()

    assert "It took patience to crack the code. His equipment" in trial.text


def test_an_announcement_has_every_fact_and_no_invention_and_is_ready_to_paste(replay):
    trial = replay("announcement").run()

    assert [fact for fact in KEY_FACTS if fact not in trial.piece] == []
    assert [planted for planted in trial.errors if planted["phrase"] in trial.piece] == []
    assert all(planted["phrase"] in trial.sent_back for planted in trial.errors[:3])
    assert "objection" not in error(trial, "a testimonial"), "Code alone refuses it."
    assert len(trial.lost) <= len(trial.faithful) / 10
    assert not re.search(r"\[E?\d+\]|^## ", trial.piece, re.M)
    assert "| Solo | $9 a month, unchanged | Freelancers working alone |\n" in trial.piece
    assert trial.piece.endswith("Ready when you are. Start your trial at https://tallyhook.example/start.\n")
    assert 450 <= trial.thread.words <= 550
    assert trial.thread.warnings == []


def test_the_judge_is_shown_the_notes_once(replay, provider):
    replay("announcement").run()

    assert provider.of_kind("Judgement")[0].prompt.count("The Solo plan stays at") == 1


def test_a_price_left_out_of_an_announcement_is_asked_for(replay, provider):
    trial = replay("announcement")
    draft = trial.unsent[0]
    trial.unsent[1]["text"] = "If you work alone, Solo stays at $9 a month {notes}."
    draft["text"] = draft["text"].replace("$9 a month, unchanged", "Unchanged")
    trial.run()

    assert "a direction to you: The Solo plan stays at $9 a month.\n" in provider.of_kind("Edited")[0].prompt
    assert "$9 a month" in trial.piece


def test_an_opinion_piece_keeps_its_thesis_its_argument_and_its_ending(replay):
    trial = replay("opinion").run()

    assert THESIS in trial.piece.split("\n\n")[1]
    assert len(trial.lost) <= len(trial.faithful) / 10
    assert "fewer than one in twenty bees" in trial.piece
    assert "You know the meeting. The most" in trial.piece
    assert "The best objection is that people are not bees. We" in trial.piece
    assert "\n\nStop asking who is in favour. Ask who has been to look.\n" in trial.piece
    assert 540 <= trial.thread.words <= 660


def test_a_trim_spares_the_thesis_and_the_last_line(replay):
    trial = replay("opinion").run(words=420)

    assert trial.thread.words <= 462
    assert THESIS in trial.piece
    assert "Ask who has been to look.\n" in trial.piece


def test_a_week_of_posts_fits_each_platform_with_its_lines_and_hashtags(replay):
    trial = replay("social").run()

    posts = posts_of(trial.piece)
    written = [re.sub(r" \{notes\}", "", reply["text"]).strip() for reply in recorded("social")["prose"]]
    assert characters(written[6]) > 280
    assert [platform for platform, _ in posts] == ["X", "LinkedIn"] * 3 + ["X"]
    assert [post for _, post in posts] == [*written[:6], written[7]]
    assert all(characters(post) <= {"X": 280, "LinkedIn": 3000}[platform] for platform, post in posts)


def test_a_post_that_stays_too_long_is_cut_to_fit_and_keeps_its_link_and_hashtag(replay, provider):
    trial = replay("social")
    trial.unsent[-1]["text"] = trial.unsent[-2]["text"]
    _, post = posts_of(trial.run().piece)[-1]

    assert characters(post) <= 280
    assert post.endswith("Start here: https://tallyhook.example/start\n\n#freelance")


def test_a_german_topic_is_written_in_german_from_english_sources(replay):
    trial = replay("german").run()

    assert len(trial.faithful) >= 15
    assert trial.lost == []
    assert re.search(r"fast zweihundert Meter geflogen \[\d\]\.", trial.piece)
    assert "\n## Quellen\n" in trial.piece
    assert "NONE" not in trial.piece


def test_a_phrase_that_the_voice_guide_bans_is_sent_back_and_never_ships(replay, tmp_path):
    (tmp_path / "voice.md").write_text('Never say "snag".')
    trial = replay("article").run(voice=tmp_path / "voice.md")

    assert "There is a snag." in trial.sent_back
    assert "snag" not in trial.piece
