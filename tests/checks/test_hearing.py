"""What the judge is shown, and what follows from its ruling. The texts are model-written."""

import re

import pytest

from agents.ports import Passage
from agents.text.words import estimate_tokens
from tests.checks.hearing import Hearing, objecting_to, objection, offered, state_of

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
    hearing = Hearing(source, text, unsupported=objection())

    assert ("That claim is false" in hearing.evidence, hearing.stays) == (True, False)


@pytest.mark.parametrize("source", [RUMOUR, " ".join(RUMOUR)])
def test_with_no_judge_a_copy_is_confirmed_only_with_what_its_source_goes_on_to_say(source):
    alone, whole = (
        Hearing(source, f"The vaccine causes infertility [E1].{rest}", judge=False)
        for rest in ("", f" {RUMOUR[1]}")
    )

    assert alone.verdict == {"ruling": "supported", "by": "guess"}
    assert whole.verdicts == [{"ruling": "supported", "by": "code"}] * 3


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
    hearing = Hearing(LOCK, text)

    assert "[E3]" in hearing.evidence
    assert (hearing.stays, hearing.text.endswith("[E3]."), len(hearing.prompts)) == (True, True, 1)


def test_a_shared_word_earns_no_citation():
    text = "A barge, a swan and a keeper make a fine picture."

    assert Hearing(LOCK, text).text == text


def test_advice_meets_the_passage_that_supersedes_it():
    old = Passage("Enable shared cache mode to save memory.", "/2007.md", "Old tips", date="2007-01-01")
    new = Passage(
        "Shared cache mode is obsolete. Use WAL mode instead.", "/2023.md", "News", date="2023-05-01"
    )

    hearing = Hearing([old, new], "You should enable shared cache mode [E1].")

    assert all(words in hearing.evidence for words in ("is obsolete", "2007-01-01", "2023-05-01"))


def test_a_table_is_shown_whole():
    table = "Deletes in PostgreSQL: 1.316.\n\nMySQL: 2.262.\n\nOurs: 2.068.\n\nOurs, tuned: 0.752."

    assert "2.068" in Hearing(table, "PostgreSQL won at deletes [E1].").evidence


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


def test_the_judge_may_name_the_passage_but_only_one_that_it_was_shown():
    text = "Boats go through singly. Swans nest below the weir [E1][E2]."

    assert Hearing(LOCK, text, cites=[{"number": 1, "passage": "[E1]"}]).text == (
        "Boats go through singly [E1]. Swans nest below the weir [E2]."
    )
    assert Hearing(LOCK, text, cites=[{"number": 1, "passage": "E3"}]).text.startswith(
        "Boats go through singly."
    )


def test_a_paragraph_s_marks_go_to_its_facts_and_none_to_the_writer_s_own():
    text = (
        "Imagine Maria nursing her barge into the lock at 6 knots{}. Only one barge is admitted at a time{}. "
        "The chamber drains in 12 minutes{}. It is a lift made of water{}."
    )
    hearing = Hearing(LOCK, text.format("", "", "", " [E1][E2][E3]"), own=[1, 4])

    assert (hearing.text, len(hearing.prompts)) == (text.format("", " [E1]", " [E3]", ""), 1)
    assert [verdict["ruling"] for verdict in hearing.verdicts] == ["no_claim", *["supported"] * 2, "no_claim"]


def test_a_second_mark_that_adds_nothing_goes():
    source = ["Draining the chamber takes 12 minutes.", "The keeper says that draining takes 12 minutes."]

    assert Hearing(source, "The chamber drains in 12 minutes [E1][E2].").text.endswith("minutes [E1].")


@pytest.mark.parametrize(
    "lie",
    [
        "Professor Ada Wren counted 71,204 barges.",
        'One keeper called it "the finest lock that was ever dug by hand".',
        "Tolls fell by 35%.",
        "The lock opened in 1487.",
    ],
)
def test_a_judge_that_calls_everything_the_writer_s_own_passes_no_invention(lie):
    assert not Hearing(LOCK, lie, own=[1]).stays


def test_a_query_that_the_judge_forgot_is_put_again():
    replies = iter([{}, {"proofs": offered("Isambard Brunel", "common")}])
    hearing = Hearing(
        LOCK, "Swans nest there [E2]. Isambard Brunel would smile.", reply=lambda _: next(replies)
    )

    assert (hearing.stays, hearing.verdict["common"]) == (True, ["Isambard Brunel"])
    assert "1. Isambard Brunel would smile." in hearing.prompts[1]


def test_an_example_that_is_cleared_once_may_come_back():
    text = "Imagine a toll of $150.\n\nThe $150 is in the bank by Friday. It costs $175."
    hearing = Hearing(LOCK, text, reply=lambda prompt: {"proofs": offered("$150", "example: Imagine")})

    assert [verdict["ruling"] for verdict in hearing.verdicts] == ["no_claim", "no_claim", "unsupported"]


def long_piece():
    source = [
        f"Pier {n} stands on oak piles. "
        + "The tide runs hard along the long harbour wall there. " * 11
        + "Seals visit."
        for n in range(100, 145)
    ]
    filler = "A wall like that is a promise to the town behind it, and somebody has to keep it every day."
    return source, "\n\n".join(
        f"Oak holds up pier {n}. {filler[:-1]}, {chr(0x61 + n % 26) * (n // 26)} [E{n - 99}]."
        for n in range(100, 145)
    )


def test_a_sentence_that_failed_on_an_excerpt_is_heard_again_with_whole_passages():
    source, text = long_piece()
    source[44] = source[44].replace(
        "Seals visit.",
        "Its timber came by raft, over the course of one long wet summer, from a wood far up the river.",
    )

    def reply(prompt):
        return {} if "by raft" in prompt else objecting_to("floated", "not_stated")(prompt)

    hearing = Hearing(source, f"{text}\n\nThe oak piles of pier 144 were floated in [E45].", reply=reply)

    assert ("by raft" in hearing.prompts[1], hearing.stays) == (False, True)


def test_a_failed_sentence_keeps_the_mark_that_may_back_it_in_other_words():
    source = ["The relief was cut for a chapel of Osiris.", "The plate measures 255 by 253 cm."]
    text = "It is a sandstone slab, as wide as a van. The relief was cut for a chapel of Osiris [E1][E2]."

    hearing = Hearing(source, text, reply=objecting_to("sandstone", "not_stated"))

    assert re.search(r"as a van (\[E1\])?\[E2\]", hearing.text)


def test_what_the_judge_misses_is_searched_for_word_by_word():
    near = [
        f"Nobody has matched the tortoise or the sloth to its stars, says book {n}." for n in range(20, 30)
    ]
    text = "Nobody has matched the tortoise, the sloth or the jaguar to its stars [E1]."

    def reply(prompt):
        is_shown = "Jaguar: unknown" in prompt
        return {} if is_shown else objecting_to("jaguar", "not_stated", "No jaguar is named")(prompt)

    hearing = Hearing([*near, "Rain fell.", "Wind blew.", "Jaguar: unknown."], text, reply=reply)

    assert ("Jaguar: unknown" in hearing.prompt, hearing.stays) == (False, True)


def test_however_many_sentences_fail_each_is_heard_with_all_that_it_cites():
    filler = "The river runs high in spring, and the banks are thick with willow and with reed. " * 10
    source = [f"Oak piles hold pier {n}. {filler}Timber for {n} came by raft." for n in range(101, 161)]
    text = "\n\n".join(f"Oak piles for pier {100 + n} were floated in [E{n}]." for n in range(1, 61))

    def reply(prompt):
        lines = re.findall(r"^(\d+)\. Oak piles for pier (\d+)", prompt, re.M)
        unseen = (int(number) for number, pier in lines if f"Timber for {pier} came" not in prompt)
        return {"unsupported": [objection(number, fault="not_stated")[0] for number in unseen]}

    hearing = Hearing(source, text, reply=reply)

    assert (reply(hearing.prompt)["unsupported"] != [], hearing.stays) == (True, True)


def test_a_long_piece_takes_two_calls_on_the_free_plan_and_whole_passages_with_room():
    source, text = long_piece()
    free, roomy = Hearing(source, text), Hearing(source, text, room=100_000)

    assert all("".join(free.prompts).count(f". Oak holds up pier {n}.") == 1 for n in range(100, 145))
    assert (len(free.prompts), sum(map(estimate_tokens, free.prompts)) < 9_500) == (2, True)
    assert "".join(roomy.prompts).count("Seals visit.") >= 45


def test_the_judge_sees_what_puts_a_fact_off_the_record_and_its_reason_is_not_kept():
    turns = [("Ana", "Can this next bit stay off the record?"), ("Ana", "The foreman is being dismissed.")]
    source = [
        Passage(said, "/talk.vtt", "Talk", position=n, speaker=who) for n, (who, said) in enumerate(turns)
    ]
    hearing = Hearing(
        source, "The foreman is leaving [E2].", unsupported=objection(1, "he is dismissed", "private")
    )

    assert "off the record?" in hearing.evidence
    assert hearing.verdict["reason"] == "it rests on something that is not for publication"


def test_the_judge_is_told_what_the_user_removed():
    state = state_of("Birds breed there [E2].")
    state["piece"]["cuts"] = [
        {"section": "2", "text": "Swans nest below the weir.", "reason": "", "by": "user"}
    ]
    hearing = Hearing(LOCK, state, unsupported=objection(fault="removed"))

    assert ("  > Swans nest below the weir." in hearing.prompt, hearing.verdict["fault"]) == (True, "removed")


def test_a_user_s_sentence_is_only_reported_on_and_the_client_s_is_never_queried():
    source = [Passage(text, "/memo.md", "Memo", f"Part {n}") for n, text in enumerate(LOCK)]
    text = "Some 4,812 swans nest here [E2]. The lock admits one barge at a time [E2]."
    users, clients = (Hearing(source, text, by=by).settled() for by in ("user", "client"))

    assert (users.text, clients.text, clients.stays, clients.prompts) == (text, text, True, [])
    assert [verdict["reason"][:16] for verdict in users.verdicts] == ["the number 4,812", "it cites the wro"]
