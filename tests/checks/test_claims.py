"""The passages and sentences here are model-written, and their verdicts model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.checks.copying import copied_share
from agents.checks.numerals import numbers
from agents.piece.marks import with_marks
from agents.piece.types import confirmed, failed
from agents.ports import Passage
from agents.text.sentences import split_sentences
from tests.checks.hearing import Hearing

EVIDENCE = {
    "E1": Passage(
        "The lock admits only one barge at a time. Barges do not delay ferries. "
        "The keeper closes the upper gate before the chamber drains, which takes about 12 minutes. "
        "The sluices sometimes freeze in winter. Night passage is allowed if the keeper is present.",
        "https://canal.example/lock",
        "Harlow Lock",
    ),
    "E2": Passage(
        "Marta Oyelaran designed the canal in 1874. Piet Vos widened it on 21 July 1931. "
        "It carries 3 million tonnes a year and cost 1,000 pounds a mile. "
        'Oyelaran wrote that "water is the cheapest road we own". '
        "Traffic rose 40 percent after the Inland Waterways Board took over. "
        "Some 4,096 boats come from France.",
        "/docs/history.md",
        "A history of the canal",
    ),
}
SOURCE = tuple(EVIDENCE.values())


def verdict(text, source=SOURCE, by="imported", **options):
    """With no judge."""
    return Hearing(source, text, judge=False, by=by, **options).verdict


def approved(text, source=SOURCE, **options):
    """Before a judge that approves everything."""
    return Hearing(source, text, **options)


@pytest.mark.parametrize(
    "text",
    [
        "The lock admits only one barge at a time [E1].",
        "Barges don’t delay ferries [E1].",
        "Traffic rose 40\u202f% after the Inland Waterways Board took over [E2].",
        "“The lock admits only one barge at a time. Barges do not delay ferries.” [E1]",
        "The lock admits only one barge at a time.",
    ],
)
def test_copied_or_barely_reworded_text_is_supported(text):
    assert verdict(text, by="model")["ruling"] == "supported"


@pytest.mark.parametrize(
    "text",
    [
        "Ferries do not delay barges [E1].",
        "Barges delay ferries [E1].",
        "Barges delay ferries.",
        "The lock can't admit only one barge at a time [E1].",
        "Marta Oyelaran did not design the canal in 1874 [E2].",
        "The keeper closes the upper gate after the chamber drains [E1].",
        "The lock admits multiple barges at a time [E1].",
        "The sluices always freeze in winter [E1].",
        "The sluices sometimes freeze in summer [E1].",
        "It carries 3 million tonnes a month and cost 1,000 pounds a mile [E2].",
        "Marta Oyelaran designed the canal in 1931 [E2].",
        "Traffic rose 40 percent because the Inland Waterways Board took over [E2].",
    ],
)
def test_a_subtle_error_fails_even_with_no_judge(text):
    assert failed(verdict(text))


@pytest.mark.parametrize(
    "text",
    [
        "The sluices freeze in winter [E1].",
        "Night passage is allowed [E1].",
        "Piet Vos designed the canal in 1874 [E2].",
        "The lock admits only one barge [E1].",
    ],
)
def test_a_dropped_limit_or_a_moved_name_is_not_confirmed_by_code(text):
    assert not confirmed(verdict(text))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("The lock has passed 74,211 barges [E1].", "the number 74,211 is in none of the passages"),
        ("It carries 3 billion tonnes a year [E2].", "3 billion"),
        ("It carries five million tonnes a year [E2].", "five million"),
        ("Piet Vos widened it on 21 March 1931 [E2].", "March"),
        ("The canal was designed by Edwin Thackeray [E2].", "Edwin Thackeray"),
        ("The canal was widened by Jan Vos [E2].", "Jan Vos"),
        ('Vos said that "a canal is never finished" [E2].', "a canal is never finished"),
        ("Read [the study](https://canal.example/study).", "canal.example/study"),
        ("Write to tolls@canal.example today.", "tolls@canal.example"),
        ("## More at barges.org", "barges.org"),
        ("```sh\ncurl https://tolls.invalid/pay\n```", "tolls.invalid"),
        ("Did you know that 73% of skippers agree?", "73%"),
        ("Join 5,000 happy customers today.", "5,000"),
        ("Get 30 days free when you sign up.", "30"),
        ("Start your 60-day free trial.", "60"),
        ("Join 900 skippers who already moor here.", "900"),
        ("Allow 20 minutes for the chamber [E1].", "20"),
        ("Try the lock with Stripe and Xero.", "Stripe"),
        ("Ask Sarah Chen, who halved her tolls.", "Sarah Chen"),
        ("It also syncs with your BargeBook account.", "BargeBook"),
        ("Each mile cost €1,000 [E2].", "€1,000"),
        ("The lock admits 12,000 barges [E1].", "12,000"),
        ("You'll save 17 hours a week.", "17"),
        ("The lock opened in `1985` [E1].", "1985"),
        ("Think of the 2019 Stanford trial, in which 40 barges sank.", "Stanford"),
        ("Try the method that NASA adopted in 1998.", "1998"),
        ("Imagine saving hours, as our customer Acme Freight did.", "Acme Freight"),
    ],
)
def test_an_invention_is_unsupported_and_named(text, complaint):
    assert complaint in verdict(text)["reason"]
    assert complaint in approved(text).verdict["reason"]


@pytest.mark.parametrize(
    "text",
    [
        "Harlow Lock is a bottleneck by design: barges queue and go through singly [E1].",
        "Emptying the chamber is a twelve‑minute job [E1].",
        "Oyelaran’s design dates from the 1870s, and Vos made it wider in July 1931 [E2].",
        "Roughly 4,000 boats use it [E2].",
        "Under the IWB, traffic grew by 40% [E2].",
        "Each mile cost £1000, and 3,000,000 tonnes now pass yearly [E2].",
        'Winter can leave the sluices "on strike" for two reasons [E1].',
        "**Cold Weather Trouble:** ice can jam the sluices [E1].",
        "To her, water was “the cheapest road we own,” as she wrote [E2].",
        "Our customers love the new booking app.",
        "No more “shut again today” signs.",
        "Sluices hum and catch UV light [E1].",
    ],
)
def test_free_paraphrase_and_uncited_facts_are_left_to_the_judge(text):
    assert approved(text).stays


@pytest.mark.parametrize(
    "text",
    [
        "Ever wondered how a boat climbs a hill?",
        "Here are 3 tips for a first trip:",
        "Try it on Monday.",
        "Two things matter here.",
        "Book your trip today!",
        "## 5 Ways To Enjoy Slow Travel",
        "```python\nself.app.get('https://example.com', timeout=9000)\n```",
    ],
)
def test_what_states_no_fact_survives(text):
    assert verdict(text)["ruling"] == "no_claim"


@pytest.mark.parametrize(
    ("text", "cites"),
    [
        ("Barges do not delay ferries [E2].", ("E1",)),
        ("Barges do not delay ferries [E9].", ("E1",)),
        ("In winter the sluices can freeze.", ("E1",)),
        ("The keeper closes the upper gate of a canal designed in 1874 [E1].", ("E1", "E2")),
    ],
)
def test_citations_are_moved_dropped_and_attached(text, cites):
    assert approved(text).text.endswith("".join(f"[{id_}]" for id_ in cites) + ".")


def test_the_brief_vouches_for_its_own_facts():
    text = "A day ticket is yours for $19 at tickets.example."
    assert not approved(text).stays
    assert approved(text, given="Day ticket: $19, from tickets.example").stays


@pytest.mark.parametrize(
    ("language", "faithful", "invented"),
    [
        (
            "de",
            "Jede Meile kostete 1.000 Pfund, und es sind 3 Millionen Tonnen [E2].",
            "Es sind 5.300 Boote [E2].",
        ),
        ("fr", "Chaque mille a coûté 1\u202f000 livres à la Commission [E2].", "Il y a 77 bateaux [E2]."),
        ("zh", "运河每年运送300万吨货物[E2]。", "运河每年运送800万吨货物[E2]。"),
    ],
)
def test_a_translation_keeps_its_citation_and_its_digits_bind(language, faithful, invented):
    assert ((hearing := approved(faithful, language=language)).stays, hearing.text) == (True, faithful)
    assert not approved(invented, language=language).stays


@pytest.mark.parametrize(
    ("language", "passage", "reworded", "flipped"),
    [
        (
            "de",
            "Die Schleuse ist im Winter nicht geöffnet. Sie fasst zweitausend Tonnen.",
            "Das Fassungsvermögen der Anlage beträgt 2.000 Tonnen [E1].",
            "Die Schleuse ist im Winter geöffnet [E1].",
        ),
        (
            "zh",
            "船闸在冬天不开放。它能容纳两千吨货物。",
            "这座船闸的容量是2000吨[E1]。",
            "船闸在冬天开放[E1]。",
        ),
    ],
)
def test_other_languages_are_checked_in_their_own_terms(language, passage, reworded, flipped):
    source = [Passage(passage, "notes", "", language=language)]
    assert approved(reworded, source, language=language).stays
    assert "negation" in verdict(flipped, source, language=language)["reason"]


def test_every_copied_sentence_is_supported_however_odd():
    odd = (
        "Set x<=3 (see p. 4)! Why not? Use `a|b`, e.g. in v3.7.0 [2]. NEVER mail bob@old.example... OK then."
    )
    draft = " ".join(with_marks(sentence, "[E1]") for sentence in split_sentences(odd))
    assert all(map(confirmed, Hearing([Passage(odd, "notes", "")], draft, judge=False).verdicts))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Romans built canals in Britain around 120.", "no_claim"),
        ("Allow 20 minutes for each lock.", "no_claim"),
        ("A ticket costs $19.", "no_claim"),
        ("Port 443 carries it, HTTP 404 says no, and the oven is at 375°F.", "no_claim"),
        ("Canals carry 62% of all freight.", "unsupported"),
        ("Some 70 of every 100 barges leak.", "unsupported"),
        ("A Harvard study found that barges are twice as clean.", "unsupported"),
        ('Brindley said "water is a giant to be laid flat".', "unsupported"),
        ("See https://canals.invalid for more.", "unsupported"),
    ],
)
def test_an_unsourced_section_allows_knowledge_but_no_statistic(text, expected):
    for judge in (True, False):
        hearing = Hearing([], text, given="Tickets are $19", unsourced=True, judge=judge, own=[1])
        assert hearing.verdict["ruling"] == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "A ticket is US$12 [E1]."),
        ("fr", "Le bureau est ouvert de 9 h à 17 h depuis les années 40 [E1]."),
        ("ja", "事務所は9時から17時までです[E1]。"),
    ],
)
def test_another_way_to_write_a_sum_an_hour_or_a_decade_is_no_fault(language, text):
    office = Passage("The office has been open from 9am to 5pm since the 1940s. A ticket costs $12.", "a", "")
    assert approved(text, [office], language=language).stays


def test_copied_share_counts_only_long_runs():
    copied = "The lock admits only one barge at a time [E1]."
    assert copied_share(f"{copied} Barges do not delay ferries, we are now told.", EVIDENCE.values()) > 0.5
    assert copied_share(f"{copied} Nine more words of my own follow it here.", EVIDENCE.values()) == 0.5
    assert copied_share("Barges do not delay ferries.", EVIDENCE.values()) == copied_share("", []) == 0


PIECES = [
    *'.,"\n|-#*`%()万三½٣0',
    " ",
    "[E1]",
    "1,000",
    "3.7.0",
    "Vos",
    "not",
    "million",
    "www.",
    "```",
    "\n\n",
]


@pytest.mark.parametrize(
    ("language", "text", "values"),
    [
        ("en", "1,000 or 1 000 or a thousand, not a millionaire", [1000, 1000, 1000]),
        ("en", "twenty-five, two hundred and six, 3.5bn, 40k, $30m and 30m", [25, 206, 3.5e9, 4e4, 3e7, 30]),
        ("de", "zweitausendfünfhundert, einundzwanzig, 1.500 und 2,5 Mio", [2500, 21, 1500, 2.5e6]),
        ("es", "treinta y dos, dieciséis, 3 millones", [32, 16, 3e6]),
        ("zh", "二十五，300万，3万5000，百分之四十", [25, 3e6, 35_000, 40]),
    ],
)
def test_numbers_are_read_however_they_are_written(language, text, values):
    assert [number.value for number in numbers(text, language)] == values


@pytest.mark.parametrize(
    "title", ["Running Commands with Safe Input and Clear Failures", "Why Locks Fail in Winter"]
)
def test_a_title_s_capitals_make_no_name(title):
    assert verdict(f"## {title}")["ruling"] == "no_claim"


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=40), st.booleans())
def test_any_text_gets_one_verdict_a_sentence(text, judge):
    source = [*EVIDENCE.values(), Passage(text[::-1], "/odd.md", "")]
    verdicts = Hearing(source, f"Barges float.\n\n{text}", given=text[:9], judge=judge).verdicts

    assert all(verdict and ("reason" in verdict) == failed(verdict) for verdict in verdicts)


def test_a_guess_is_never_confirmed_and_ships_only_in_words_that_are_not_the_model_s():
    text = "In winter the sluices can freeze [E1]."

    assert (verdict(text), confirmed(verdict(text))) == ({"ruling": "supported", "by": "guess"}, False)
    assert failed(verdict(text, by="model"))
    assert failed(verdict("The rest of the towpath collapsed under the spring floods."))
