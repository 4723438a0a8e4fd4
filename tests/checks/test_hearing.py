"""What the judge is shown, and what follows from its ruling. The texts are model-written."""

import pytest

from agents.ports import Passage
from tests.checks.hearing import Hearing, objection

RUMOUR = [
    "Posts spread fast that spring. The vaccine causes infertility.",
    "That claim is false. Trials agree.",
]
LOCK = [
    "The lock admits one barge at a time.",
    "Swans nest below the weir.",
    "The keeper closes the upper gate before the chamber drains. Draining takes 12 minutes.",
]


@pytest.mark.parametrize("source", [RUMOUR, " ".join(RUMOUR)])
@pytest.mark.parametrize(
    "text", ["The vaccine causes infertility [E1].", "Infertility is caused by the vaccine [E1]."]
)
def test_a_claim_is_heard_with_the_denial_that_follows_it(source, text):
    hearing = Hearing(source, text, read=1, unsupported=objection())

    assert ("That claim is false" in hearing.evidence, hearing.stays) == (True, False)


def test_a_copy_is_heard_with_what_its_it_stands_for():
    source = ["The Basic plan costs $5.", "The Pro plan costs $20.", "It includes unlimited storage."]
    text = "The Basic plan costs $5 [E1]. It includes unlimited storage [E3]."
    hearing = Hearing(source, text, unsupported=objection(2))

    assert "The Pro plan costs $20." in hearing.evidence
    assert [verdict["ruling"] for verdict in hearing.verdicts] == ["supported", "unsupported"]


@pytest.mark.parametrize(
    "text",
    [
        "Why did they cut payments?",
        "It is a shame that benefits are frozen.",
        "Claim before payments fall.",
        "## Payments fall",
        "| Year | Payments |\n|---|---|\n| Last | Down |",
    ],
)
def test_questions_opinions_advice_headings_and_rows_are_heard(text):
    hearing = Hearing("Payments of benefits rose last year.", text, unsupported=objection())

    assert ("rose last year" in hearing.evidence, hearing.stays) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "The keeper shuts the upper gate before the chamber drains [E1].",
        "The lock admits one barge at a time, and draining takes 12 minutes [E1].",
    ],
)
def test_a_fact_from_a_passage_that_was_never_read_gets_its_citation_and_stays(text):
    hearing = Hearing(LOCK, text, read=1)

    assert (hearing.sentences, "[E3]" in hearing.evidence) == ([text], True)
    assert (hearing.stays, hearing.text.endswith("[E3]."), len(hearing.judge.prompts)) == (True, True, 1)


def test_the_judge_may_name_the_passage_but_only_one_that_it_was_shown():
    text = "Boats go through singly [E2]. The lock admits one barge at a time [E1]."

    assert Hearing(LOCK, text, cites=[{"number": 1, "passage": "[E1]"}]).text.startswith(
        "Boats go through singly [E1]."
    )
    assert Hearing(LOCK, text, cites=[{"number": 1, "passage": "E3"}]).text == text


def test_a_shared_word_earns_no_citation():
    text = "A barge, a swan and a keeper make a fine picture."

    assert Hearing(LOCK, text).text == text


def test_a_bare_sentence_gains_one_citation_at_most_and_none_that_the_judge_refuses():
    text = "The keeper shuts the upper gate before the chamber drains for a barge at the lock."
    both = [{"number": 1, "passage": "E3, E1"}]

    assert Hearing(LOCK, text, cites=both).text == text.replace(".", " [E3].")
    assert Hearing(LOCK, text, cites=both, unsupported=objection()).text == text


def test_advice_meets_the_passage_that_supersedes_it():
    old = Passage("Enable shared cache mode to save memory.", "/2007.md", "Old tips")
    new = Passage("Shared cache mode is obsolete. Use WAL mode instead.", "/2023.md", "News")

    hearing = Hearing([old, new], "You should enable shared cache mode [E1].", read=1)

    assert "is obsolete" in hearing.evidence


def test_a_table_is_shown_whole():
    table = "Deletes in PostgreSQL: 1.316.\n\nMySQL: 2.262.\n\nOurs: 2.068.\n\nOurs, tuned: 0.752."

    assert "2.068" in Hearing(table, "PostgreSQL won at deletes [E1].").evidence


def test_a_transition_fetches_no_passage():
    hearing = Hearing(
        LOCK, "**Close the gate.** Here is the catch. The lock admits one barge at a time [E1]."
    )

    assert "keeper" not in hearing.evidence


def test_what_the_user_states_outranks_a_passage():
    hearing = Hearing("The Pro plan costs $20.", "Pro is now yours for $25 [E1].", given="Pro costs $25 now.")

    assert (hearing.stays, "outrank" in hearing.prompt, "> Pro costs $25 now." in hearing.prompt) == (
        True,
    ) * 3


@pytest.mark.parametrize(
    ("link", "stays"),
    [
        ("tallyhook.example", True),
        ("https://www.tallyhook.example/", True),
        ("hook.example", False),
        ("tallyhook.example.org", False),
        ("tallyhook.example/secret", False),
        ("deals.example/win", False),
        ("https://deals.example/win", False),
    ],
)
def test_an_address_must_be_the_user_s_own_whatever_the_judge_says(link, stays):
    hearing = Hearing("Invoices go out on time.", f"Sign up at {link} today.", given="See tallyhook.example")

    assert hearing.stays is stays


def test_a_long_text_is_heard_whole_in_requests_that_fit():
    source = [
        f"Pier {n} of the long harbour wall " + "stands on oak piles and " * 20 + "rock." for n in range(90)
    ]
    hearing = Hearing(source, " ".join(f"Pier {n} rests on oak [E{n + 1}]." for n in range(90)))

    assert all(hearing.prompt.count(f". Pier {n} rests on oak") == 1 for n in range(90))
    assert (len(hearing.judge.prompts), max(map(len, hearing.judge.prompts)) < 4 * 7_000) == (3, True)
