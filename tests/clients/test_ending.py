"""The client's call to action ends the piece, whatever the Writer did."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agency.briefs.orders import take_order
from agency.settings import Settings
from agents.checks.keyword import keyword_warnings
from agents.checks.length import characters, within_limits
from agents.editor.ending import after_hand_edits, with_ending
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.edits import Insert
from agents.piece.markdown import blocks_markdown
from agents.piece.parse import parse
from agents.piece.posts import as_posts
from agents.piece.types import new_sentence
from agents.state import after

URL = "https://a.example/start"
CTA = f"Start your free trial at {URL}"
LINKED = f"Start your free trial at [a.example/start]({URL})"
NEWS = "Reminders are here [E1]."
LONG = "They go out three times, and stop by themselves as soon as the invoice has been paid in full [E1]."


def drafted(form, *texts, cta=CTA, required=(), title="Reminders", **options):
    state = take_order("Reminders", {"format": form, "language": "en", **options}, Settings({})).state
    state["brief"] |= {"call_to_action": cta, "required": list(required)}
    posts = (f"## {n}. X: Post {n}\n\n{text}" for n, text in enumerate(texts, 1))
    copy = as_posts(parse("\n\n".join([f"# {title}", *(posts if state["brief"]["posts"] else texts)])), ["X"])
    return after(state, {"piece": apply(state["piece"], align(state["piece"], copy), by="model")})


def ended(*arguments, **options):
    state = drafted(*arguments, **options)
    sections = within_limits(with_ending(state), state["brief"])["sections"]
    return [blocks_markdown(section["blocks"]) for section in sections if section["blocks"]]


@pytest.mark.parametrize(
    ("form", "text", "wanted"),
    [
        ("blog", NEWS, f"{NEWS}\n\n{LINKED}"),
        ("blog", f"{NEWS} [Start your free trial]({URL}).", f"{NEWS}\n\n{LINKED}"),
        ("blog", f"{NEWS} Have a go at {URL}.", f"{NEWS}\n\n{LINKED}"),
        ("blog", f"{NEWS} It is $9 at {URL}.", f"{NEWS} It is $9 at {URL}.\n\n{LINKED}"),
        (
            "email",
            f"{NEWS}\n\nThanks for reading,\nTallyhook",
            f"{NEWS}\n\n{LINKED}\n\nThanks for reading,\nTallyhook",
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


def test_a_translation_of_it_is_left_alone():
    text = f"Erinnerungen sind da [E1]. Jetzt kostenlos testen: {URL}"
    assert ended("blog", text, cta=f"Try it for free with your team at {URL}", language="de") == [text]


def test_required_lines_stand_in_each_piece_and_post():
    line = "Results vary."
    assert ended("report", NEWS, required=[line]) == [f"{NEWS}\n\n{line}"]
    assert [text.count(line) for text in ended("x-thread", NEWS, f"{NEWS} {line}", required=[line])] == [1, 1]


def test_what_the_user_takes_out_stays_out():
    bare = drafted("blog", NEWS)
    state = after(bare, {"piece": with_ending(bare)})
    edited = after(bare, after_hand_edits(state, bare["piece"]))

    assert with_ending(edited) == bare["piece"] != state["piece"]


PARTS = st.sampled_from(
    [NEWS, LONG, CTA, URL, "#tag", "\n\n", "- item\n", "```\n", "Thanks,", "试用。", "Start."]
)


@given(
    st.sampled_from(["blog", "email", "social"]),
    st.lists(PARTS, max_size=6).map(" ".join),
    st.sampled_from([CTA, "Call us.", URL, f"[Try it]({URL})", f"试用：{URL}", "→", "Try it. " * 40 + URL]),
)
def test_a_second_pass_changes_nothing(form, text, cta):
    state = drafted(form, f"{NEWS} {text}", cta=cta)
    once = with_ending(state)

    assert with_ending(after(state, {"piece": once})) == once


@pytest.mark.parametrize(
    ("post", "length"), [("Hello.\n", 6), ("蜜蜂", 4), ("Hi 🐝", 5), ("See https://a.io", 27)]
)
def test_characters_are_counted_by_the_strictest_rules(post, length):
    assert characters(post) == length


def test_a_keyword_that_is_missing_or_stuffed_is_warned_of():
    def warnings(title, text):
        return keyword_warnings(drafted("blog", text, keyword="late invoice", title=title))

    assert warnings("Late invoices", "An invoice is late.") == []
    assert "missing from the title and the opening" in warnings("Reminders", NEWS)[0]
    assert "used 6 times" in warnings("Late invoices", "Chase the late invoice. " * 6)[0]


@pytest.mark.parametrize("writer", ["model", "user", "client"])
def test_a_post_over_its_limit_loses_no_required_line_and_no_sentence_of_the_users(writer):
    line = "Results vary."
    state = drafted("social", f"{NEWS} {LONG} {LONG} {LONG}", cta="", required=[line] * (writer != "user"))
    last = state["piece"]["sections"][-1]["blocks"][-1]
    added = [Insert(new_sentence(line), last["id"], last["sentences"][-1]["id"])] * (writer != "client")
    state = after(state, {"piece": apply(state["piece"], added, by=writer)})

    post = blocks_markdown(within_limits(with_ending(state), state["brief"])["sections"][-1]["blocks"])

    assert (post.endswith(line), post.count(LONG)) == (True, 3 if writer == "user" else 2)
