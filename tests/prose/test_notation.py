"""A model's own notation never ships, and the text's own words stay."""

import pytest

from agents.piece.markdown import piece_markdown
from agents.prompts.notation import as_post, plain_line, read_markdown

TEXT = "# Bees\n\nBees steer by the sun [E1].\n\nClouds do not stop them."
CODE = "```python\n# Open it\nimport sqlite3\n\n\nrows = table[E7]  # \\(x\\) <br> (60 words)\n---\n```"
TABLE = "| Plan | Price |\n|---|---|\n"


def cleaned(text):
    return piece_markdown(read_markdown(text, {"E1", "E2", "E3"}))


@pytest.mark.parametrize(
    "wrapping",
    [
        "```markdown\n{}\n```",
        "```\n{}\n```",
        "Sure! Here’s a 300‑word piece on navigation:\n{}",
        "Certainly, here is the revised version.\n\n```md\n{}\n```",
        "以下是文章正文：\n{}",
        "---\n{}\n\n---\n\n*Word count: 298*",
        "{}\n\n(≈150 words)",
        "{} [13 words]",
        "{}\n\n## Sources\n\n- [E1] How bees navigate\n- [E2] The dance",
        "{}\n\n**References**\n1. How bees navigate",
        "{}\n\nSources: [E1], [E2]",
    ],
)
def test_what_a_model_puts_around_its_text_is_removed(wrapping):
    assert cleaned(wrapping.format(TEXT)) == TEXT


@pytest.mark.parametrize(
    "text",
    [
        "Here's what's new in this version:\n\n- Reminders\n- Currencies",
        "Press [Enter] to send the form.",
        "Keep the abstract short (150 words) and plain.",
        "It costs $5, or $$ more in town.",
        "It costs $5 for 2^10 rows, or US$9 and 12$ abroad.",
        "The limit for an abstract is strict – 150 words",
        "Launch day.\n\n#freelance #invoicing",
        "Use `<br>`, `\\(x\\)` and `argv[1]`.",
        f"{TABLE}| Solo | $9 |",
        f"Try this:\n\n{CODE}\n\nThen commit.",
        "```\nBEGIN;\n```\n\nAnd later:\n\n```\nCOMMIT;\n```",
        "Vraiment\u202f? Oui, 10\u202f000 abeilles.",
    ],
)
def test_the_texts_own_words_and_layout_stay(text):
    assert cleaned(text) == text


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        (f"{TABLE}| Solo | $9<br>No card |", f"{TABLE}| Solo | $9; No card |"),
        ("```sh\ngit bisect \u2011\u2011no\u2011checkout\n```", "```sh\ngit bisect --no-checkout\n```"),
        ("**Opening (≈60 words)**\n\nBees fly.", "Bees fly."),
        ("## The dance (300 words)\n\nBees fly.", "## The dance\n\nBees fly."),
        ("It holds for \\(n \\le 250\\) rows.", "It holds for n ≤ 250 rows."),
        ("A grid has $x \\times y$ cells, at $5 each.", "A grid has x × y cells, at $5 each."),
        ("## The dance – 80 words\n\nBees fly.", "## The dance\n\nBees fly."),
        ("Bees fly.^[E3]", "Bees fly [E3]."),
        ("A 30\u2011day trial of Tallyhook\u202f2.0.【E1†L4-L6】", "A 30-day trial of Tallyhook 2.0 [E1]."),
        (
            "Bees fly [E1, E2]. They dance (E3). They sleep[^2].",
            "Bees fly [E1][E2]. They dance [E3]. They sleep [E2].",
        ),
        ("Bees fly **[E1]**, and dance <sup>[E2]</sup> [E99].", "Bees fly, and dance [E1][E2]."),
        ("Bees fly ([E1–E3]).", "Bees fly [E1][E2][E3]."),
        (f"{TABLE}| Solo | $9 |\n[E2]", f"{TABLE}| Solo [E2] | $9 |"),
        ("Set `mode=WAL [E1]`, not `argv[1]`.", "Set `mode=WAL`, not `argv[1]` [E1]."),
    ],
)
def test_notation_becomes_plain_text(written, clean):
    assert cleaned(written) == clean


@pytest.mark.parametrize(
    "block",
    [
        "```sh\nrun argv[1] [E2]\n```",
        "```sh\nrun argv[1][E2]\n```",
        "```sh\nrun argv[1]  # [E2]\n```",
        "```sh [E2]\nrun argv[1]\n```",
        "```sh\nrun argv[1]\n``` [E2]",
        "```sh\nrun argv[1]\n```\n\n(E2).",
    ],
)
def test_no_mark_stays_in_or_on_a_block_of_code(block):
    assert cleaned(f"Type:\n\n{block}\n\nThen wait.") == "Type:\n\n```sh\nrun argv[1]\n```\n\nThen wait."


def test_a_post_is_plain_text_that_keeps_its_lines():
    piece = read_markdown("**Big** news\n2*3*4 is 24\n[Sign up](https://a.example/x)", ())
    [post] = piece["sections"][0]["blocks"]

    assert as_post(post)["sentences"][0]["text"] == "Big news\n2*3*4 is 24\nSign up: https://a.example/x"


def test_a_title_is_one_plain_line():
    assert plain_line('# "**How bees\nfly** [E1]"') == "How bees fly"


@pytest.mark.parametrize("mark", ["(source: [E1])", "(see [E1])", "(Sources: [E1])"])
def test_a_marks_label_goes_with_it(mark):
    assert cleaned(f"Bees steer by the sun {mark}.") == "Bees steer by the sun [E1]."
