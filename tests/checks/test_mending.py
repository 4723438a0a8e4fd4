"""What happens to a sentence that fails. The texts are model-written."""

import pytest

from agents.piece.apply import apply
from agents.piece.edits import SetField
from agents.ports import NoGoodReply, NothingLeft
from tests.checks.hearing import Hearing, objecting_to, state_of

LOCK = ["The lock admits one barge at a time.", "Draining the chamber takes 12 minutes."]
SOUND = "The lock admits one barge at a time [E1]."
WRONG = "Draining takes 45 minutes [E2]."


def mends(*texts):
    return {"fixes": [{"number": number, "text": text} for number, text in enumerate(texts, 1)]}


def cuts(hearing):
    return {cut["text"]: cut["reason"] for cut in hearing.state["piece"]["cuts"]}


def test_a_failed_sentence_is_mended_in_its_paragraph_and_only_the_new_words_are_checked_again():
    mended = f"{SOUND} Draining takes 12 minutes [E2]. Bring a book."
    hearing = Hearing(LOCK, f"{SOUND} {WRONG} Bring a book.\n\nThen sail on.", mends=mends(mended)).settled()

    [asked] = hearing.model.prompts["mend"]
    assert (hearing.text, cuts(hearing)) == (f"{mended}\n\nThen sail on.", {})
    assert ("Bring a book" in asked, "takes 12 minutes" in asked, "sail on" in asked) == (True, True, False)
    assert "1. Draining takes 12 minutes. [E2]" in hearing.prompts[-1] and "\n2. " not in hearing.prompts[-1]


def refuse(prompt):
    raise NoGoodReply


@pytest.mark.parametrize(
    "reply",
    [
        mends(),
        mends(""),
        mends("Swans are lovely in spring."),
        mends(f"## New\n\n{SOUND} It is quiet."),
        mends(f"{SOUND} {WRONG} It is illegal to swim there."),
        mends(f"{SOUND} Draining takes 55 minutes [E2]. It is illegal to swim there."),
        {"fixes": [{"number": 9, "text": "Out of range."}]},
        refuse,
    ],
)
def test_with_no_good_mend_only_the_failed_sentence_is_cut(reply):
    hearing = Hearing(LOCK, f"{SOUND} {WRONG} It is illegal to swim there.", mends=reply).settled()

    assert (hearing.text, len(cuts(hearing))) == (f"{SOUND} It is illegal to swim there.", 1)


@pytest.mark.parametrize(
    ("second", "left"),
    [
        ("Bring a book for the wait.", "Bring a book for the wait."),
        ("Bring a book for that long, 75 minutes.", "Bring a book for that long."),
        (f"{WRONG} Bring a book for that long.", "Bring a book for that long."),
    ],
)
def test_what_follows_a_cut_is_made_to_read_without_it_if_the_new_words_pass(second, left):
    text = f"{SOUND} {WRONG} Bring a book for that long."
    replies = iter([mends(text), mends(f"{SOUND} {second}")])
    hearing = Hearing(LOCK, text, mends=lambda _: next(replies)).settled()

    assert (hearing.text, [*cuts(hearing)]) == (f"{SOUND} {left}", ["Draining takes 45 minutes."])


def test_a_lead_in_and_a_heading_go_with_all_that_stood_under_them():
    text = f"{SOUND}\n\nThe times:\n\n- {WRONG}\n\n## Waiting\n\nSome 4,812 barges wait."
    hearing = Hearing(LOCK, text).settled()

    assert (hearing.text, cuts(hearing)["The times:"]) == (SOUND, "what it introduced was cut")
    assert hearing.state["warnings"] == ["Nothing in “Waiting” passed the checks, so it is left out."]


def test_a_thread_fails_only_when_nothing_is_left():
    with pytest.raises(NothingLeft):
        Hearing(LOCK, WRONG).settled()


@pytest.mark.parametrize(
    ("reply", "text", "fields"),
    [
        (
            mends("Locks", "A slow lift.", "## Waiting"),
            f"# Locks\n\n{SOUND}\n\n## Waiting\n\nRest.",
            ["A slow lift."],
        ),
        (mends(), f"# A topic\n\n{SOUND}\n\nRest.", []),
    ],
)
def test_a_title_a_field_and_a_heading_are_mended_or_removed(reply, text, fields):
    state = state_of(f"# 4,812 locks\n\n{SOUND}\n\n## Wait 45 minutes\n\nRest.")
    state["piece"] = apply(state["piece"], [SetField("description", "Save 73% on tolls.")], by="model")
    hearing = Hearing(LOCK, state, mends=reply).settled()

    assert (hearing.text, [s["text"] for s in hearing.state["piece"]["fields"].values()]) == (text, fields)


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("It is a seamless trip.", "bans “seamless”"),
        ("Let us delve into it.", "stock phrase"),
        (SOUND, "said already"),
        ("Sign it [Your Name].", "the judge objects"),
        ("```python\nprint(\n```", "not valid python"),
    ],
)
def test_other_faults_go_the_same_way(sentence, reason):
    judge = objecting_to("Your Name", "not_for_readers")
    text = f"{SOUND}\n\n{sentence}"
    hearing = Hearing(
        LOCK, text, banned=["seamless"], reply=judge, mends=mends("Press [Enter] to book.")
    ).settled()

    assert (hearing.text, reason in hearing.model.prompts["mend"][0]) == (
        f"{SOUND}\n\nPress [Enter] to book.",
        True,
    )


def test_a_step_may_come_again_in_another_list():
    assert Hearing(LOCK, "- Open the upper gate slowly.\n\nThen:\n\n- Open the upper gate slowly.").stays


def test_the_writer_is_not_shown_a_secret_again():
    source = [*LOCK, "Off the record, the keeper is being dismissed."]
    hearing = Hearing(
        source, f"{SOUND} The keeper is leaving [E3].", reply=objecting_to("leaving", "private")
    )

    assert (hearing.settled().text, "dismissed" in hearing.model.prompts["mend"][0]) == (SOUND, False)
