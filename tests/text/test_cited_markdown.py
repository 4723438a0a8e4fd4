import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.text.prose import cut, rewrite, sentences, stands_alone, strip_cites, tidy_cites, with_cites

TABLE = "| a | b |\n|---|---|\n| 1 | 2 |\n"


@pytest.mark.parametrize(
    ("written", "tidy"),
    [
        ("So [E1, E2].", "So [E1][E2]."),
        ("So. [E1-E3] Next.", "So [E1][E2][E3]. Next."),
        ("So (E1) and【E2†L3-L5】 and [ e3 ].", "So [E1] and [E2] and [E3]."),
        ("好。 [E1].", "好[E1]。"),
        ("Use `a[e1]`.\n\n```\nb. [E1, E2]\n```", "Use `a[e1]`.\n\n```\nb. [E1, E2]\n```"),
    ],
)
def test_marks_are_made_canonical(written, tidy):
    assert tidy_cites(written) == tidy_cites(tidy) == tidy


def test_marks_are_replaced_in_their_place():
    assert with_cites('He said "go."', ["E2"]) == 'He said "go" [E2].'
    assert with_cites("| a | b [E1] |", ["E2", "E3"]) == "| a | b [E2][E3] |"
    assert with_cites("So [E1].", []) == strip_cites("So [E1][E2].") == "So."


def test_markdown_is_read_by_unit():
    units = sentences(f'## H\n\nHe said "Go. Now." [E1] Fine.\n\n- x\n- y\n\n{TABLE}\n```\nA. B.\n\nC.\n```')
    assert [(unit.kind, unit.block) for unit in units] == [
        *[("heading", 0), ("prose", 1), ("prose", 1), ("item", 2), ("item", 2)],
        *[("heading", 3), ("row", 3), ("code", 4)],
    ]
    assert (units[1].text, units[1].cites) == ('He said "Go. Now."', ("E1",))


@pytest.mark.parametrize(
    ("before", "indexes", "after"),
    [
        ("Ice forms. This hurts. It lasts. Boats wait.", [0], "Boats wait."),
        ("Ice forms. However, boats go on.", [0], "Boats go on."),
        (
            "Boats wait. Two causes:\n\n- ice\n- fog\n\nSpring comes.\n",
            [2, 3],
            "Boats wait.\n\nSpring comes.\n",
        ),
        (
            "Boats wait.\n\n### Ice\n\nIce forms.\n\n### Fog\n\nFog lifts.",
            [2],
            "Boats wait.\n\n### Fog\n\nFog lifts.",
        ),
        (f"Boats wait.\n\n{TABLE}", [2], "Boats wait.\n"),
        ("- ice\n- fog\n- rain", [1], "- ice\n- rain"),
    ],
)
def test_cutting_leaves_nothing_dangling(before, indexes, after):
    assert cut(before, indexes, "en") == after


def test_only_whole_prose_stands_alone():
    assert stands_alone("The keeper closes the gate before the chamber drains.", "en")
    dependent = [
        "The next step is to drain it.",
        "This section describes the gates.",
        "Home About Us Contact Shop",
    ]
    assert not any(stands_alone(text, "en") for text in [*dependent, "For the gates, see the figure below."])


PIECES = ["Ice forms.", "So [E1].", " ", "\n", "\n\n", "- ", "## ", "> ", "```", '"', TABLE, "好。", "\r\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_what_is_not_changed_keeps_its_bytes(markdown):
    assert rewrite(markdown, {}) == markdown
    assert all(markdown[unit.start : unit.end] == unit.raw for unit in sentences(markdown))
