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
        *[
            (f"So{slip}.", "So [E4].")
            for slip in (" [4]", " [E 4]", " [E‑4]", "[^4]", "【4†L1-L3】", " [Evidence 4]", "<sup>E4</sup>")
        ],
        *[(f"So {slip}.", "So [E4].") for slip in ("[**E4**]", "**[E4]**", "[E4: scale]", "[E4, para. 1]")],
        ("So [1, 2]. And. [3][4] Next.", "So [E1][E2]. And [E3][E4]. Next."),
        (
            "Take row[4], or [0, 1], or [2](https://a.example).",
            "Take row[4], or [0, 1], or [2](https://a.example).",
        ),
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
    assert with_cites("```\nrun\n```", ["E1"]) == "```\nrun\n```"


def test_markdown_is_read_by_unit():
    units = sentences(f'## H\n\nHe said "Go. Now." [E1] Fine.\n\n- x\n- y\n\n{TABLE}\n```\nA. B.\n\nC.\n```')
    assert [(unit.kind, unit.block) for unit in units] == [
        *[("heading", 0), ("prose", 1), ("prose", 1), ("item", 2), ("item", 2)],
        *[("heading", 3), ("row", 3), ("code", 4)],
    ]
    assert (units[1].text, units[1].cites) == ('He said "Go. Now."', ("E1",))


def test_indented_code_and_underlined_headings_are_read_as_they_are_rendered():
    text = "Setup\n-----\n\nRun it [E1].\n\n    a. B[E2]\n\n- Item\n\n    More of it [E3]."
    assert [(unit.kind, unit.text, unit.cites) for unit in sentences(text)] == [
        ("heading", "Setup", ()),
        ("prose", "Run it.", ("E1",)),
        ("code", "    a. B[E2]", ()),
        ("item", "Item", ()),
        ("prose", "More of it.", ("E3",)),
    ]
    assert strip_cites(text) == text.replace(" [E1]", "").replace(" [E3]", "")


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
        ("1. Ice\n2. Fog\n3. Rain\n   1. Cold\n4. Wind", [1], "1. Ice\n2. Rain\n   1. Cold\n3. Wind"),
        ("- ice\n- fog\n  - at dawn\n- rain\n  - in May", [1], "- ice\n- rain\n  - in May"),
        ("Three causes:\n\n- ice\n- fog\n- rain", [2], "- ice\n- rain"),
        ("Causes since 1990:\n\n- ice\n- fog", [2], "Causes since 1990:\n\n- ice"),
        (
            "Boats wait.\n\n> “We love it.”\n> — A happy skipper\n\nFog lifts.",
            [1],
            "Boats wait.\n\nFog lifts.",
        ),
        ("Why sail?\n✅ No ice\n✅ No fog\n✅ No rain", [2], "Why sail?\n✅ No ice\n✅ No rain"),
    ],
)
def test_cutting_leaves_nothing_dangling(before, indexes, after):
    assert cut(before, indexes, "en") == after


@pytest.mark.parametrize(
    ("text", "units"),
    [
        (
            "Locks open today 🎉 Barges go free [E1] ⛵ Come.",
            ["Locks open today 🎉", "Barges go free ⛵", "Come."],
        ),
        ("🎉 Locks open 👉 see the map", ["🎉 Locks open 👉 see the map"]),
        ("Ice hurts\nThree locks froze\n#canals #ice", ["Ice hurts", "Three locks froze", "#canals #ice"]),
        (
            "The canal that runs through the valley was designed by\nMarta Oyelaran.",
            ["The canal that runs through the valley was designed by Marta Oyelaran."],
        ),
    ],
)
def test_an_emoji_or_a_short_line_ends_a_sentence_and_a_wrapped_line_does_not(text, units):
    assert [unit.text for unit in sentences(text)] == units


def test_only_whole_prose_stands_alone():
    assert stands_alone("The keeper closes the gate before the chamber drains.", "en")
    dependent = [
        "The next step is to drain it.",
        "This section describes the gates.",
        "Home About Us Contact Shop",
    ]
    assert not any(stands_alone(text, "en") for text in [*dependent, "For the gates, see the figure below."])


PIECES = ["Ice forms.", "So [E1].", " ", "\n", "\n\n", "- ", "## ", "> ", "```", '"', TABLE, "好。", "\r\n"]
PIECES += ["    ", "---", "\r", "`", "\t"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_what_is_not_changed_keeps_its_bytes(markdown):
    assert rewrite(markdown, {}) == markdown
    assert all(markdown[unit.start : unit.end] == unit.raw for unit in sentences(markdown))
