"""What clears a query. The passages and sentences are model-written, and their verdicts model-labelled."""

import pytest

from agents.checks.claims import PlacedClaim, Proof
from agents.checks.proofs import proved
from agents.checks.queries import Query
from agents.checks.record import record_of
from agents.piece.types import new_sentence
from agents.ports import Passage
from tests.checks.hearing import Hearing, objection, offered

TIMES = "Test 1 has 1000 inserts in 10 runs. PostgreSQL: 4.373. MySQL: 0.114. SQLite: 0.223."
TALK = "Ana: Well, um, we we never, uh, planned to sell the firm.\nBen: I wanted to sell it from day one."


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("The brewery is in Belgium.", "It is a Belgian brewery [E1]."),
        ("We moved to GA4 last year.", "The firm now relies on Google Analytics 4 [E1]."),
        ("The Inland Waterways Board took over.", "It passed to the IWB [E1]."),
        ("Back up first.", "1️⃣ Make a backup [E1]."),
        ("Two and a half million people came.", "The crowd was 2.5 million strong [E1]."),
        ("Half a million people came.", "The crowd was 500,000 strong [E1]."),
        ("Underfills are below half a per cent.", "Fewer than 0.5% are underfilled [E1]."),
        ("El museo tiene veinticinco salas y abre todos los días.", "The museum has 25 rooms [E1]."),
        ("The plan costs $57.30 a month.", "You pay $57 a month [E1]."),
        ("The query took 0.114 s.", "It ran in 114 ms [E1]."),
        (TIMES, "MySQL ran the test in 114 ms [E1]."),
        ("EPS was $0.45.", "It earned 45 cents a share [E1]."),
        ("The margin rose 150 bps.", "The margin gained 1.5 percentage points [E1]."),
        ("Sales rose in FY25.", "Sales were up in fiscal 2025 [E1]."),
        ("It opens in 2018-2019.", "The opening falls in the 2018–19 season [E1]."),
        ("Cook it to 165°F.", "It is done at 74°C [E1]."),
        ("A page is 4096 bytes.", "Pages hold 4 KB [E1]."),
        ("Add 1 tbsp of oil.", "Pour in 15 ml of oil [E1]."),
        ("It shipped on 2010-07-21.", "The release came on 21 July 2010 [E1]."),
        ("Between 2 and 3 million came.", "At least 2 million came [E1]."),
    ],
)
def test_another_way_to_write_the_same_thing_needs_no_proof(source, text):
    hearing = Hearing(source, text)

    assert (hearing.stays, "Query:" in hearing.prompt) == (True, False)


@pytest.mark.parametrize(
    ("source", "text", "query", "proof"),
    [
        (
            "The Federal Reserve held rates.",
            "On Monday the Fed said rates stay [E1].",
            "Fed",
            "Federal Reserve",
        ),
        ("We sell in the UK.", "It sells to British customers [E1].", "British", "the UK"),
        ("Locking is its weak point.", "Locking is its Achilles' heel [E1].", "Achilles", "common"),
        ("One in four users leaves.", "Some 25% of users leave [E1].", "25%", "One in four"),
        (
            "Speed ratios. Photos: 0.820.",
            "Photos are read at 0.82 times the speed [E1].",
            "0.82",
            "Photos: 0.820",
        ),
        ("Speed ratios. Photos: 0.820.", "Photos are read at 82% of the speed [E1].", "82%", "Photos: 0.820"),
        ("It takes 10 tests.", "The 10 tests cover 1,024 commits [E1].", "1,024", "2 ** 10"),
        ("It stood for two centuries.", "It stood for 200 years [E1].", "200", "two centuries"),
        (
            "Il museo ha venticinque sale ed è aperto tutti i giorni.",
            "It has 25 rooms [E1].",
            "25",
            "venticinque",
        ),
        (TIMES, "SQLite is about 20 times faster than PostgreSQL [E1].", "20", "4.373 / 0.223"),
        (TIMES, "SQLite needs 95% less time than PostgreSQL [E1].", "95%", "(4.373 − 0.223) ÷ 4.373 = 0.949"),
        (TIMES, "MySQL is 4.26 seconds faster than PostgreSQL [E1].", "4.26", "4.373 s - 0.114 s"),
        ("A place is £240, less 10%.", "Four places come to £864 [E1].", "£864", "4 * 240 = 960; 960 * 0.9"),
        (
            "A place is £240, less £50.",
            "Four places come to £910 [E1].",
            "£910",
            "4 × £240 = £960, £960 − £50",
        ),
        ("Speed ratio at 10k: 2.261.", "The speed is about 2.3 times as high [E1].", "2.3", "2.261"),
        ("A place is £240.", "Four places come to £960 [E1].", "£960", "4 * 240"),
        (TALK, 'Ben said he "wanted to sell … from day one" [E1].', "wanted to sell", "I wanted to sell it"),
        ("The plan is $29 a month.", "That comes to $348 a year [E1].", "$348", "$29 x 12"),
        (
            "Churn compounds.",
            "If you start with 200 customers, churn soon tells.",
            "200",
            "example: If you start",
        ),
    ],
)
def test_a_true_sentence_stays_with_a_proof_and_not_without(source, text, query, proof):
    assert Hearing(source, text, proofs=offered(query, proof)).stays
    assert query in Hearing(source, text).verdict["reason"]


@pytest.mark.parametrize(
    ("text", "query", "proof"),
    [
        ("The test has 7,400 inserts [E1].", "7,400", "1000 inserts"),
        ("The test has 7,400 inserts [E1].", "7,400", "7,400 inserts"),
        ("The test has 7,400 inserts [E1].", "7,400", "7000 + 400"),
        ("Suppose the test has 7,400 inserts [E1].", "9", "example: Suppose"),
        ("The test has 7,400 inserts [E1].", "7,400", "example"),
        ("The test has 7,400 inserts [E1].", "7,400", "example: Imagine"),
        ("The test has 7,400 inserts [E1].", "7,400", "example: test has"),
        ("The test has 7,400 inserts [E1].", "7,400", "example: The test has 7,400 inserts"),
        ("Tolls fell by 35%. Imagine that.", "35%", "example: Imagine"),
        ("The test has 7,400 inserts [E1].", "7,400", "70 * 100 = 7000; 7000 + 400"),
        ("The test has 7,400 inserts [E1].", "7,400", "common"),
        ("The test has 7,400 inserts [E1].", "7,400", "__import__('os').getpid() / 0"),
        ("SQLite is 10 times faster than PostgreSQL [E1].", "10", "10 runs"),
        ("SQLite is 10 times faster than PostgreSQL [E1].", "10", "4.373 / 0.223 = 10"),
        ("SQLite is 10 times faster than PostgreSQL [E1].", "10", "10 * 1"),
        ("SQLite is 10 times faster than PostgreSQL [E1].", "10", "10 / 1"),
        ("The test is fair, says Rita Moss [E1].", "Rita Moss", "PostgreSQL"),
        ('Its author said "the test is fair to all" [E1].', "the test is fair to all", "Test 1 has"),
    ],
)
def test_a_proof_that_code_cannot_verify_clears_nothing(text, query, proof):
    verdict = Hearing(TIMES, text, proofs=offered(query, proof)).verdicts[0]

    assert (verdict["ruling"], verdict["by"]) == ("unsupported", "code")


def test_the_working_is_code_s_own_and_common_knowledge_is_listed():
    proofs = offered("20", "4.373 / 0.223 = 20") + offered("Linux", "common")
    verdict = Hearing(TIMES, "On Linux, SQLite is about 20 times faster [E1].", proofs=proofs).verdict

    assert (verdict["working"], verdict["common"]) == (["4.373 / 0.223 = 19.61"], ["Linux"])


def test_a_worked_example_may_build_on_its_own_figures():
    proofs = offered("200", "example: If") + offered("5%", "example (If)") + offered("190", "200 * (1 - 5%)")
    hearing = Hearing(TIMES, "If you start with 200 customers and lose 5%, you keep 190.", proofs=proofs)

    assert (hearing.stays, hearing.verdict["working"]) == (True, ["200 × (1 - 5%) = 190"])


@pytest.mark.parametrize(
    ("text", "query", "words", "language"),
    [
        ("Picture a bakery.\n\nIt takes 340 orders a day.", "340", "Picture a bakery", "en"),
        ("Take a made-up user.\n\n- Her name is Jane Doe.", "Jane Doe", "made-up user", "en"),
        ("Be patient.\n\nAllow yourself 45 minutes.", "45", "Allow yourself", "en"),
        ("先看例子。\n\n假设你有340位客户。", "340", "假设", "zh"),
    ],
)
def test_what_is_imagined_or_advised_stays_by_the_words_that_say_so(text, query, words, language):
    assert Hearing(TIMES, text, proofs=offered(query, f"example: {words}", 2), language=language).stays


def test_an_example_lends_its_figure_to_no_report_of_a_passage():
    text = "Imagine a shop with 7,400 orders.\n\nTest 1 has 7,400 inserts in 10 runs [E1]."
    hearing = Hearing(
        TIMES, text, reply=lambda p: {"proofs": offered("7,400", "example: Imagine") * ("1. Im" in p)}
    )

    assert [verdict["ruling"] for verdict in hearing.verdicts] == ["no_claim", "unsupported"]


def test_a_proof_does_not_overrule_the_judge():
    text, proofs = "PostgreSQL is about 20 times faster than SQLite [E1].", offered("20", "4.373 / 0.223")

    assert not Hearing(TIMES, text, proofs=proofs, unsupported=objection()).stays


@pytest.mark.parametrize(
    ("text", "stays"),
    [
        ('Ana said, "we never planned to sell the firm" [E1].', True),
        ('Ana said, "[W]e never planned to sell" [E1].', True),
        ('Ben said, "we never planned to sell the firm" [E1].', False),
        ('Ana said, "we planned to sell the firm" [E1].', False),
        ('Ana said, "we … planned to sell the firm" [E1].', False),
        ('Ana said, "we never intended to sell the firm" [E1].', False),
    ],
)
def test_a_quotation_may_lose_fillers_and_stutters_and_belongs_to_its_speaker(text, stays):
    assert Hearing(TALK, text).stays is stays


def test_a_transcript_s_turns_have_their_speakers_too():
    turns = [("Ana", "We never planned to sell."), ("Ben", "I always wanted out.")]
    passages = [
        Passage(said, "/talk.vtt", "Talk", position=n, speaker=who) for n, (who, said) in enumerate(turns)
    ]

    assert Hearing(passages, 'Ben said, "I always wanted out" [E2].').stays
    assert not Hearing(passages, 'Ana said, "I always wanted out" [E2].').stays


def test_a_quotation_may_span_two_passages():
    source = ["The founder was blunt. We had no money.", "We had no plan either. Then came the flood."]
    hearing = Hearing(source, 'She said, "We had no money. We had no plan either" [E1].')

    assert (hearing.stays, hearing.text.endswith("[E1][E2].")) == (True, True)


@pytest.mark.parametrize(
    ("code", "unnamed"),
    [
        (
            "```c\nsqlite3_backup_step(b, 5);\nsqlite3_backup_set_timeout(b, 250);\n```",
            ["sqlite3_backup_set_timeout"],
        ),
        ("Pass `--turbo` to go faster.", ["--turbo"]),
        ("```sql\nPRAGMA backup_speed = 3;\n```", ["backup_speed"]),
        ("```toml\nbackup_pages = 5\n```", ["backup_pages"]),
        ("```python\ndef copy(db):\n    print(len(db))\ncopy('a()')  # not_called()\n```", None),
        ("Read `result.stdout` afterwards.", None),
    ],
)
def test_a_name_in_code_that_no_source_has_is_queried(code, unnamed):
    hearing = Hearing("Call sqlite3_backup_step() to copy pages, and watch stdout.", code)

    assert hearing.verdict.get("unnamed") == unnamed
    assert ("No source names" in hearing.prompt) == bool(unnamed)


def test_a_heading_is_the_sources_own_words_too():
    passage = Passage("No rebel may hold office.", "/law.md", "Law", "Section 3", parents=("Amendment XIV",))
    text = "The Fourteenth Amendment keeps rebels out of office [E1]."

    assert Hearing([passage], text, proofs=offered("Fourteenth Amendment", "Amendment XIV")).stays
    assert not Hearing([passage], text, proofs=offered("Fourteenth Amendment", "Amendment XX")).stays


@pytest.mark.parametrize(
    ("numeral", "ordinal", "stays"), [("XXII", "22nd", True), ("XIV", "14th", True), ("XIV", "16th", False)]
)
def test_a_roman_numeral_proves_its_own_number(numeral, ordinal, stays):
    passage = Passage("Nobody may hold that office.", "/law.md", "Law", f"Amendment {numeral}")
    text = f"The {ordinal} Amendment bars people from that office [E1]."

    assert Hearing([passage], text, proofs=offered(ordinal, f"Amendment {numeral}")).stays is stays


@pytest.mark.parametrize(("month", "stays"), [("January", True), ("March", False)])
def test_words_that_name_the_month_prove_a_date(month, stays):
    source = ["Some deadline holds regardless.", "Terms end at noon on the 20th day of January."]
    query = Query("date", month, "en")
    records = [record_of(Passage(text, "/law.md", "Law")) for text in source]

    claim = PlacedClaim(new_sentence(f"Terms end on 20 {month}."), "prose", "en", [], [])

    assert proved(claim, query, month, "noon on the 20th day of January", records) == (
        Proof((records[1],)) if stays else None
    )


def test_a_sum_on_figures_just_given_needs_no_proof_and_a_wrong_one_fails():
    right, wrong = (
        Hearing("A place costs £240.", f"Four places at £240 each come to £{n}.") for n in (960, 990)
    )

    assert (right.verdict["working"], len(right.prompts), wrong.stays) == (["4 × 240 = 960"], 1, False)


@pytest.mark.parametrize(
    ("code", "is_sound"),
    [
        ("python\ndef f(:\n    pass", False),
        ("python\n    x = 1\n    print('\\d', x)", True),
        ("python\n>>> 1 +\nSyntaxError", True),
        ('json\n{"a": 1,}', False),
        ("toml\na = ", False),
        ("sh\necho 'open", False),
        ("sh\n$ ls\nit's empty", True),
        ("sh\n# don't\necho \"a # b\" ${#x}\ncat <<'EOF'\nit's\nEOF", True),
        ("text\nit's (", True),
    ],
)
def test_code_must_parse_where_a_parser_is_at_hand(code, is_sound):
    verdict = Hearing("Some words.", f"```{code}\n```").verdict

    assert verdict.get("fault") == (None if is_sound else "syntax")


def test_a_bare_decimal_proves_no_percentage_with_the_same_digits():
    hearing = Hearing(
        "A batch takes 2.5 hours.", "Waste fell by 2.5% [E1].", proofs=offered("2.5%", "2.5 hours")
    )

    assert not hearing.stays
