"""The client's call to action ends the piece, whatever the Writer did."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agency.briefs.orders import take_order
from agency.settings import Settings
from agents.checks.keyword import keyword_warnings
from agents.checks.length import characters
from agents.draft import outline
from agents.editor.ending import after_an_edit, unended, with_call_to_action
from agents.state import after

URL = "https://a.example/start"
CTA = f"Start your free trial at {URL}"
NEWS = "Reminders are here [E1]."
LONG = "They go out three times, and stop by themselves as soon as the invoice has been paid in full [E1]."


def drafted(form, *texts, cta=CTA, **options):
    state = take_order("Reminders", {"format": form, "language": "en", **options}, Settings({})).state
    platform = "X" if state["brief"]["posts"] else ""
    sections = [
        {**outline.new_section(str(n), "post" if platform else "body"), "text": text, "platform": platform}
        for n, text in enumerate(texts)
    ]
    return after(state, {"brief": {**state["brief"], "call_to_action": cta}, "sections": sections})


def ended(*arguments, **options):
    return [section["text"] for section in with_call_to_action(drafted(*arguments, **options))]


@pytest.mark.parametrize(
    ("form", "text", "wanted"),
    [
        ("blog", NEWS, f"{NEWS}\n\n{CTA}"),
        ("blog", f"{NEWS} [Start your free trial]({URL}).", None),
        ("blog", f"{NEWS} Have a go at {URL}.", f"{NEWS}\n\n{CTA}"),
        ("blog", f"{NEWS} Start your free trial.", f"{NEWS}\n\n{CTA}"),
        ("blog", f"{NEWS} It is $9 at {URL}.", f"{NEWS} It is $9 at {URL}.\n\n{CTA}"),
        (
            "email",
            f"{NEWS}\n\nThanks for reading,\nTallyhook",
            f"{NEWS}\n\n{CTA}\n\nThanks for reading,\nTallyhook",
        ),
        ("social", f"{NEWS}\n\n#invoices", f"{NEWS}\n\n{CTA}\n\n#invoices"),
        ("report", NEWS, None),
    ],
)
def test_it_stands_once_and_in_its_place(form, text, wanted):
    assert ended(form, text) == [wanted or text]


def test_each_post_has_it_and_a_thread_has_it_last():
    assert [CTA in text for text in ended("social", NEWS, NEWS)] == [True, True]
    assert [CTA in text for text in ended("x-thread", NEWS, NEWS)] == [False, True]


def test_a_full_post_gives_up_a_sentence_and_a_long_call_leaves_its_link():
    assert ended("social", f"{NEWS} {LONG} {LONG} Nobody has to chase anybody.") == [
        f"{NEWS} {LONG} {LONG}\n\n{CTA}"
    ]
    assert ended("social", NEWS, cta=f"{'Do try it. ' * 30}{URL}") == [f"{NEWS}\n\n{URL}"]
    assert "no room" in unended(drafted("social", NEWS, cta="Do try it. " * 30))[0]


def test_a_translation_of_it_is_left_alone():
    text = f"Erinnerungen sind da [E1]. Jetzt kostenlos testen: {URL}"
    assert ended("blog", text, cta=f"Try it for free with your team at {URL}", language="de") == [text]


def test_what_the_user_takes_out_stays_out():
    state = drafted("blog", NEWS)
    asked = after(state, {"instructions": ["Drop the call to action"]})
    edited = after(state, after_an_edit(state, state["sections"][0]))

    assert with_call_to_action(asked) == with_call_to_action(edited) == state["sections"]


PARTS = st.sampled_from(
    [NEWS, LONG, CTA, URL, "#tag", "\n\n", "- item\n", "```\n", "Thanks,", "试用。", "Start."]
)


@given(
    st.sampled_from(["blog", "email", "social"]),
    st.lists(PARTS, max_size=6).map(" ".join),
    st.sampled_from([CTA, "Call us.", URL, f"[Try it]({URL})", f"立即试用：{URL}", "→", LONG * 3 + URL]),
)
def test_a_second_pass_changes_nothing_and_no_post_is_made_too_long(form, text, cta):
    state = drafted(form, f"{NEWS} {text}", cta=cta)
    once = with_call_to_action(state)

    assert with_call_to_action(after(state, {"sections": once})) == once
    assert form != "social" or once == state["sections"] or characters(once[0]["text"]) <= 280


def test_a_keyword_that_is_missing_or_stuffed_is_warned_of():
    def warnings(title, text):
        return keyword_warnings(after(drafted("blog", text, keyword="late invoice"), {"title": title}))

    assert warnings("Late invoices", "An invoice is late.") == []
    assert "missing from the title and the opening" in warnings("Reminders", NEWS)[0]
    assert "used 6 times" in warnings("Late invoices", "Chase the late invoice. " * 6)[0]
