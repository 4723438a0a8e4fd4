import pytest

from agents.ports import Rejected, Reply
from agents.prompts.cleaning import adds_nothing, as_post, declines, not_for_readers, prose

TEXT = "Bees steer by the sun [E1].\n\nClouds do not stop them."
CODE = "```python\n# Open it\nimport sqlite3\n\n\nrows = table[E1]\n---\n```"


def cleaned(text, heading=""):
    return prose(Reply(text, ()), heading)


@pytest.mark.parametrize(
    "wrapping",
    [
        "```markdown\n{}\n```",
        "```\n{}\n```",
        "Here is the section:\n\n{}",
        "Here is the section: {}",
        "Sure! Here’s a 300‑word section on navigation:\n{}",
        "Certainly, here is the revised version.\n\n```md\n{}\n```",
        "## Finding the way\n\n{}",
        "**Finding the way**\n{}",
        "# Bees\n\n## Finding the way\n\n{}",
        "---\n## Another heading\n{}",
        "Hier ist der Abschnitt:\n\n{}",
        "以下是文章正文：\n{}",
        "---\n{}\n\n---\n\n*Word count: 298*",
        "{}\n\n(≈ 300 words)",
        "{}\n\nLet me know if you'd like any changes!",
        "{}\n\n## Sources\n\n- [E1] How bees navigate\n- [E2] The dance",
        "{}\n\nSources: [E1], [E2]",
    ],
)
def test_what_a_model_puts_around_its_text_is_removed(wrapping):
    assert cleaned(wrapping.format(TEXT), "Finding the way") == TEXT


@pytest.mark.parametrize(
    "text",
    [
        "Here's what's new in this version:\n\n- Reminders\n- Currencies",
        "Here is the new version of Tallyhook: faster and calmer.",
        "Here is the post office's problem: nobody writes.",
        "Of course, bees sleep too.",
        "The evidence suggests that bees sleep. The evidence given by Frisch agrees.",
        "Hier ist das Problem:\n\nNiemand schreibt.",
        "Sorry, spreadsheets. It's over.",
        "I can't stand late invoices. Can you?",
        "The trial opens today.\n\nLet me know if you'd like a demo.",
        "Launch day.\n\n#freelance #invoicing",
        "| Plan | Price |\n|---|---|\n| Solo | $9 |",
        f"Try this:\n\n{CODE}\n\nThen commit.",
        "```\nBEGIN;\n```\n\nAnd later:\n\n```\nCOMMIT;\n```",
        "Vraiment\u202f? Oui, 10\u202f000 abeilles.",
    ],
)
def test_the_texts_own_words_and_layout_stay(text):
    assert cleaned(text) == text


def test_text_after_a_list_of_sources_stays():
    marks = ", ".join(f"[E{number}]" for number in range(1, 41))
    assert cleaned(f"{TEXT}\n\nSources: {marks}\n\nBees sleep.") == f"{TEXT}\n\nBees sleep."


@pytest.mark.parametrize(
    "block",
    [
        "```sh\nrun argv[1] [E2]\n```",
        "```sh\nrun argv[1][E2]\n```",
        "```sh\nrun argv[1]  # [E2]\n```",
        "```sh\n-- Source: 【E2】\nrun argv[1]\n```",
        "```sh [E2]\nrun argv[1]\n```",
        "```sh\nrun argv[1]\n``` [E2]",
        "```sh\nrun argv[1]\n```\n[E2]",
        "```sh\nrun argv[1]\n```\n\n(E2).",
    ],
)
def test_a_mark_in_or_on_a_block_of_code_moves_to_the_sentence_before(block):
    reply = Reply(f"Type this [E1]:\n\n{block}\n\nThen wait.", ("E1", "E2"))
    assert prose(reply) == "Type this [E1][E2]:\n\n```sh\nrun argv[1]\n```\n\nThen wait."


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("Type:\n\n    run [E1, E2]\n    stop", "Type [E1][E2]:\n\n    run\n    stop"),
        (
            "1. Type:\n   ```\n   run\n   ``` [E1]\n2. Wait.",
            "1. Type [E1]:\n   ```\n   run\n   ```\n2. Wait.",
        ),
        ("Set `mode=WAL [E1]`, not `argv[1]` `[E2]`.", "Set `mode=WAL` [E1], not `argv[1]` [E2]."),
        ("```\nrun [E1]\n```\n\nThen wait.", "```\nrun\n```\n\nThen wait."),
        ("    Bees dance [E1].\n\n    They sleep [E2].", "Bees dance [E1].\n\nThey sleep [E2]."),
    ],
)
def test_no_mark_stays_in_code(written, clean):
    assert cleaned(written) == clean


def test_unusual_hyphens_spaces_and_marks_become_ordinary():
    reply = "A 30\u2011day trial of Tallyhook\u202f2.0.【E1】\r\n\r\nSee tally\u2011hook.example."
    assert cleaned(reply) == "A 30-day trial of Tallyhook 2.0 [E1].\n\nSee tally-hook.example."


@pytest.mark.parametrize(
    "text",
    [
        "",
        "## A heading",
        "I’m sorry, but I can’t help with that.",
        "I cannot comply.",
        "I’m sorry, but the provided evidence doesn’t contain enough to write this. Please add sources.",
        "Es tut mir leid, aber dabei kann ich nicht helfen.",
        "抱歉，我无法完成这个请求。",
    ],
)
def test_a_reply_with_no_text_or_a_refusal_is_rejected(text):
    with pytest.raises(Rejected):
        cleaned(text)


@pytest.mark.parametrize(
    ("text", "is_empty"),
    [
        ("NONE", True),
        ("**None.**", True),
        ("I have nothing further to add from the evidence.", True),
        ("There is nothing worth adding.", True),
        ("The evidence provided contains no further relevant material.", True),
        ("None of the scouts is the queen [E1].", False),
    ],
)
def test_a_top_up_may_decline(text, is_empty):
    assert adds_nothing(Reply(text, ())) is is_empty


def test_a_post_loses_bold_and_the_quotes_around_it():
    assert as_post('"**Tallyhook 2.0** is here.\n\n#launch"') == "Tallyhook 2.0 is here.\n\n#launch"
    assert as_post('"Paid" beats "pending"') == '"Paid" beats "pending"'


def test_a_post_is_plain_text_that_keeps_its_lines():
    post = "### *Big* news\n2*3*4 is 24\n[Sign up](https://a.example/x)\n- Soon"
    assert as_post(post) == "Big news\n2*3*4 is 24\nSign up: https://a.example/x\n- Soon"


def test_subheadings_that_tell_parts_apart_stay():
    reply = "## Pro\n$12 a month [E1].\n\n## Team\n$49 a month [E1].\n\n## Conclusion\nPick one."
    assert cleaned(reply) == "### Pro\n\n$12 a month [E1].\n\n### Team\n\n$49 a month [E1].\n\nPick one."


@pytest.mark.parametrize(
    ("sentence", "is_fault"),
    [
        ("The provided passages do not say why.", True),
        ("[City, Date] Tallyhook adds reminders.", True),
        ("Regards, [Your Name]", True),
        ("He wrote that “[the bee] flew home”.", False),
        ("Use `[options]`, or rows[first], or [the guide](https://a.example).", False),
        ("Put it under [server].", False),
    ],
)
def test_a_remark_on_the_prompt_or_a_blank_is_not_for_readers(sentence, is_fault):
    assert bool(not_for_readers(sentence, "The [server] table holds it.")) is is_fault


def test_a_note_in_place_of_a_repair_is_no_sentence():
    assert all(map(declines, ["(cut)", "[Sentence removed]", "N/A", " [E1].", ""]))
    assert not any(map(declines, ["Cut flowers fade.", "Bees (all) fly (far).", "蜜蜂会飞。"]))
