"""Repetition, trimming, topping up and cutting."""

import pytest

from agency.briefs.formats import load_format
from agents.checks.length import characters, to_cut
from agents.checks.repetition import repeated
from agents.draft.outline import new_section
from agents.text.prose import cut, sentences
from agents.writer.filling import gaps_in

SUN = "A honeybee uses the sun as her main compass [E1]."
CALL = "Start your free trial at https://example.com/start [E1]."
ENDING = "So try it on your next hard decision, and write down what a good answer is before you meet."


def repeats(text, elsewhere=(), form="article"):
    return repeated(text, elsewhere, load_format(form), "en")


def spare(text, **keep):
    (index,) = to_cut(text, 5, "en", **keep) or [None]
    return None if index is None else sentences(text)[index].text


def test_a_sentence_said_before_is_found_here_or_elsewhere_however_it_is_inflected():
    assert repeats(f"{SUN} She has a clock too. {SUN}") == {2}
    assert repeats("Honeybees use the sun as their main compass.", [SUN]) == {0}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("9", "24"),
        ("nine", "twelve"),
        ("up", "down"),
        ("before", "after"),
        ("always", "never"),
        ("now", "not"),
        ("iOS", "Android"),
    ],
)
def test_sentences_that_differ_in_one_telling_word_are_not_repeats(one, other):
    frame = "The mobile app quietly syncs {} draft invoices, client records, receipts, tax rates and notes."
    assert repeats(frame.format(other), [frame.format(one)]) == set()


def test_short_refrains_and_table_rows_may_recur():
    row = "| yes it does | so it is |\n"
    assert repeats(f"Not so.\n\nNot so.\n\n| a | b |\n|---|---|\n{row}{row}") == set()


def test_the_format_says_what_may_repeat():
    twice = f"{CALL}\n\nIt sends reminders. It works offline.\n\n{CALL}"
    assert repeats(twice, form="article") == {3}
    assert repeats(twice, form="announcement") == set()
    assert repeats(f"{CALL} {CALL}", form="announcement") == {1}
    assert repeats(f"It sends reminders.\n\n{CALL}\n\n{CALL}", form="announcement") == {2}
    assert repeats("The client forgets to pay.", ["The client forgets to pay."], form="announcement") == {0}
    assert repeats(SUN, [SUN], form="announcement") == {0}
    assert repeats(SUN, [SUN], form="social") == set()


def test_the_spare_sentence_ends_a_paragraph_and_is_nearest_the_surplus():
    text = "Bees fly. Wasps do so too.\n\nAnts walk. Ants carry many heavy things all day.\n\nThe end."
    assert spare(text) == "Wasps do so too."


@pytest.mark.parametrize(
    "text",
    [
        "Bees fly. The end.",
        "And the boss? The queen has no say.\n\nThe end.",
        "Bees fly. Scouts find a hollow.\n\nIt must be dry.",
        "Bees fly. Two things matter:\n\n- Sun\n- Wind",
        "Bees fly. See https://example.com/bees today.\n\nThe end.",
    ],
)
def test_an_ending_an_answer_an_antecedent_a_lead_in_and_a_link_are_not_spare(text):
    assert spare(text) is None


def test_facts_and_the_opening_can_be_kept():
    text = "Meetings fail. Swarms decide better [E1].\n\nThe end."
    assert spare(text) == "Swarms decide better."
    assert spare(text, keep_citing=["E1"]) is None
    assert spare(text, keep_opening=True) is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Bees fly.\n\nScouts dance.", f"{ENDING}\n\nAsk who has been to look."),
        ("Bees fly.", f"Two things matter:\n\n- Sun\n- Wind\n\nThis is why. {ENDING}"),
        ("Bees fly. Scouts dance.", ""),
    ],
)
def test_new_text_goes_ahead_of_the_ending_and_parts_nothing_that_belongs_together(before, after):
    text = f"{before}\n\n{after}".strip()
    section = {**new_section("1", "whole"), "text": text}

    last = gaps_in({"brief": {"language": "en"}, "sections": [section]}, section)[-1]

    assert (text[:last].rstrip(), text[last:]) == (before, after)


def test_a_cut_leaves_no_bare_label_or_unanswered_question():
    assert (
        cut("- **Colour.** Bees see red.\n- **Time.** Bees keep time.", {1}, "en")
        == "- **Time.** Bees keep time."
    )
    assert cut("Bees fly. How far? Ten miles.\n\nWasps sting.", {2}, "en") == "Bees fly.\n\nWasps sting."
    assert cut("- Do bees sleep?\n- Bees see red.", {1}, "en") == "- Do bees sleep?"


@pytest.mark.parametrize(
    ("post", "length"), [("Hello [E1].\n", 6), ("蜜蜂", 4), ("Hi 🐝", 5), ("See https://a.io", 27)]
)
def test_characters_are_counted_by_the_strictest_rules(post, length):
    assert characters(post) == length


def test_two_lists_may_share_a_step_but_not_be_the_same():
    green, black = (f"- Warm the pot with hot water first\n- Steep for {n} whole minutes" for n in (2, 5))
    assert repeats(black, [green]) == repeats(f"{green}\n\n### Black\n\n{black}") == set()
    assert repeats(green, [green]) == {0, 1}
    assert repeats(f"{green}\n- Warm the pot with hot water first") == {2}


def test_a_large_surplus_is_cut_half_at_a_time_and_never_from_two_neighbours():
    gone = to_cut(" ".join(f"Bee {n} flies home." for n in range(100)), 160, "en")

    assert len(gone) == 19 and not any(index + 1 in gone for index in gone)


def test_a_caveat_is_not_spare():
    assert spare("The mill burned.\n\nA lamp was blamed. But no cause was found.\n\nThe end.") is None


@pytest.mark.parametrize(
    ("text", "gone", "left"),
    [
        ("It was built. The new mill opened. Two years earlier, all was ash.", 1, "It was built."),
        ("All are tired. Teenagers sleep two hours later.", 0, "Teenagers sleep two hours later."),
        (
            "It has two shops [E1]. First, rent rose. Second, iPods fell.",
            1,
            "It has two shops [E1]. iPods fell.",
        ),
        ('Ada led the strike. "We will not starve," she told them. Wages rose.', 0, "Wages rose."),
        (
            "Mills change. There were three turns. First, a fire. Second, a strike. Third, the end.",
            2,
            "Mills change. A strike. The end.",
        ),
    ],
)
def test_a_cut_leaves_no_date_speaker_or_count_that_depended_on_it(text, gone, left):
    assert cut(text, {gone}, "en") == left


@pytest.mark.parametrize("text", ["Sie läuft an jedem 1. Sonntag im Monat.", "27. Februar 1847: Es brennt."])
def test_a_german_ordinal_stays_in_its_sentence(text):
    assert [sentence.text for sentence in sentences(text)] == [text]
