"""One sentence against one passage. The pairs are model-written, and their verdicts model-labelled."""

import pytest

from agents.checks.claims import examine
from agents.ports import Passage


def verdict(source, sentence, heading=""):
    return examine(sentence, {"E1": Passage(source, "/memo.md", "Memo", heading)})[0].verdict


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("We sell in the UK and US.", "It sells to British and American customers."),
        ("The FDA approved it.", "The Food and Drug Administration approved it."),
        ("Dana Wu, CFO, joined in 2019.", "In 2019 came Chief Financial Officer Dana Wu."),
        ("Sales doubled in FY25.", "Sales doubled in fiscal 2025."),
        ("EPS was $0.45.", "It earned 45 cents a share."),
        ("The margin rose 150 bps.", "The margin rose 1.5 percentage points."),
        ("The shop is in NYC.", "The shop is in New York."),
    ],
)
def test_another_way_to_name_a_thing_is_left_to_the_judge(source, sentence):
    assert verdict(source, sentence) == "doubt"


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("They sell to us.", "They sell to American customers."),
        ("Dana Wu, CFO, joined in 2019.", "In 2019 came Chief Financial Officer Rita Moss."),
        ("The FDA approved it.", "The Food and Farm Bureau approved it."),
    ],
)
def test_a_lookalike_name_is_still_invented(source, sentence):
    assert verdict(source, sentence) == "unsupported"


@pytest.mark.parametrize(
    ("aside", "expected"), [("in mice", "doubt"), ("within 14 days", "doubt"), ("a tablet", "supported")]
)
def test_a_bracket_that_limits_a_claim_is_not_dropped_unjudged(aside, expected):
    assert verdict(f"The drug shrank the tumours ({aside}).", "The drug shrank the tumours.") == expected


def test_a_sentence_copied_from_a_list_of_myths_is_judged():
    assert verdict("The app sells your data.", "The app sells your data.", "Common myths") == "doubt"
    assert verdict("Zeus ruled the gods.", "Zeus ruled the gods.", "Greek myths") == "supported"
