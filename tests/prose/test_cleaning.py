import pytest

from agents.ports import Rejected, Reply
from agents.replies import adds_nothing, as_post, prose

TEXT = "Bees steer by the sun [E1].\n\nClouds do not stop them."
CODE = "```python\n# Open it\nimport sqlite3\n\n\nrows = table[E1]\n---\n```"


def cleaned(text, heading=""):
    return prose(Reply(text, ()), heading)


@pytest.mark.parametrize(
    "wrapping",
    [
        "<think>Plan: start with the sun.</think>\n\n{}",
        "The user wants a section.</think>{}",
        "{}\n<reasoning>That is about enough",
        "analysisWe need 300 words.assistantfinal{}",
        "<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>{}<|return|>",
        "```markdown\n{}\n```",
        "```\n{}\n```",
        "Here is the section:\n\n{}",
        "Here is the section: {}",
        "Sure! Here’s a 300‑word section on navigation:\n{}",
        "Certainly, here is the revised version.\n\n```md\n{}\n```",
        "## Finding the way\n\n{}",
        "**Finding the way**\n{}",
        "---\n{}\n\n---\n\n*Word count: 298*",
        "{}\n\n(≈ 300 words)",
        "{}\n\nLet me know if you'd like any changes!",
        "{}\n\n## Sources\n\n- [E1] How bees navigate\n- [E2] The dance",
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


def test_unusual_hyphens_spaces_and_marks_become_ordinary():
    reply = "A 30\u2011day trial of Tallyhook\u202f2.0.【E1】\r\n\r\nSee tally\u2011hook.example."
    assert cleaned(reply) == "A 30-day trial of Tallyhook 2.0 [E1].\n\nSee tally-hook.example."


@pytest.mark.parametrize(
    "text",
    ["", "<think>Hm.</think>", "## A heading", "I’m sorry, but I can’t help with that.", "I cannot comply."],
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
        ("None of the scouts is the queen [E1].", False),
    ],
)
def test_a_top_up_may_decline(text, is_empty):
    assert adds_nothing(Reply(text, ())) is is_empty


def test_a_post_loses_bold_and_the_quotes_around_it():
    assert as_post('"**Tallyhook 2.0** is here.\n\n#launch"') == "Tallyhook 2.0 is here.\n\n#launch"
    assert as_post('"Paid" beats "pending"') == '"Paid" beats "pending"'
