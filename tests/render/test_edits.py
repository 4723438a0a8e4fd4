"""Reading the user's changes to the Markdown file back."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agency.errors import InputError
from agency.render.as_markdown import to_markdown
from agency.render.printing import printed
from agency.render.read_back import MAX_BYTES, edits_in, read_edits
from tests.render.pieces import TEXT, edited, edition, marked, sentence, taken, users

STYLES = ["numbered", "links", "none"]
RUN = "The library lends many tools [E1]. A loan lasts a week [E2]. Members can renew online [E4]."
OTHER = "\n\nRepairs cost little [E3]."


@pytest.mark.parametrize("citations", STYLES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_untouched_file_changes_nothing(citations, line_end):
    awkward = (
        "\n\n## A <b> tag # #\n\nUse <b> and row[1] [E1]. ![a](b.png) {{ c }} `d\ne` [f]: g [E3].\n\n"
        "| Tool | Fee |\n|---|---|\n| <i> | 1 [E3] |\n| `a\\|b` | 2 [E5] |\n\n"
        "> He said “go.” [E5] Then left.\n\n"
        "## Sources\n\n1. Wells [E4].\n2. Springs."
    )
    original = edition(TEXT + awkward, title="__a__ <i>", citations=citations, draft=True, front_matter=True)
    original.piece["sections"][1]["unsourced"] = True
    assert read_edits("\ufeff" + to_markdown(original).replace("\n", line_end), original) == []
    assert edits_in(printed(original), original) == []


@pytest.mark.parametrize("citations", STYLES)
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a week", "one week", RUN.replace("a week", "one week")),
        ("Members can", "Members may", RUN.replace("can", "may")),
        (" a week. ", " a week. Nice! ", RUN.replace("[E2]. ", "[E2]. Nice! ")),
        ("k. Members", "k, and members", RUN.replace(" [E2]. M", ", and m").replace("[E4]", "[E2][E4]")),
    ],
)
def test_an_edit_inside_a_run_leaves_each_sentence_its_passage(old, new, expected, citations):
    changed = edited(edition(RUN + OTHER, citations=citations), old, new)
    assert (marked(changed).replace("[E4][E2]", "[E2][E4]"), len(users(changed))) == (expected + OTHER, 1)


def test_a_removed_sentence_takes_only_its_own_passage():
    changed = edited(edition(RUN + OTHER), " Members can renew online [1].", "")
    assert (marked(changed), users(changed)) == (RUN.partition(" Members")[0] + OTHER, [])


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("online.", "online."),
        ("online [2].", "online [E3]."),
        ("online. A loan is seven days long [1].", "online [E4]. A loan is seven days long [E1][E2]."),
        ("online [1]. See `a[2]` and [9].", "online [E4]. See `a[2]` and [9]."),
    ],
)
def test_a_mark_can_be_taken_away_changed_or_moved_on(new, expected):
    changed = edited(edition(RUN + OTHER), "online [1].", new)
    assert marked(changed) == RUN.replace("online [E4].", expected) + OTHER


@pytest.mark.parametrize("citations", STYLES)
def test_a_sentence_moved_to_a_new_section_keeps_its_passages_and_its_verdict(citations):
    original = edition(citations=citations)
    changed = edited(original, "Both rules", "\n\n## Rules\n\nBoth rules")
    assert (sentence(changed, "Both"), users(changed)) == (sentence(original, "Both"), ["Rules"])


def test_renamed_sections_keep_their_ids_and_text():
    original = edition()
    markdown = to_markdown(original).replace("## Loans", "### Terms").replace("Visiting", "Coming")
    changed = taken(original, markdown.replace("Borrow a drill", "Lend me a *saw*"))
    assert users(changed) == ["Lend me a *saw*", "Terms", "Coming"]
    assert marked(changed) == TEXT.replace("## Loans", "### Terms").replace("Visiting", "Coming")
    assert [s["id"] for s in changed.piece["sections"]] == [s["id"] for s in original.piece["sections"]]


@given(st.permutations("abcd"), st.integers(1, 4))
def test_sections_can_be_reordered_and_removed(order, kept):
    original = edition("".join(f"## Same heading\n\nText {name} [E1].\n\n" for name in "abcd"))
    text = "\n\n".join(f"## Same heading\n\nText {name} [E1]." for name in order[:kept])
    changed = taken(original, text.replace(" [E1]", ""))
    assert (changed.title, marked(changed), users(changed)) == (original.title, text, [])


@pytest.mark.parametrize(
    ("added", "kept"),
    [("\nThanks [1].", "Thanks [E3]."), ("4. Mine", "1. Mine"), ("\n## Notes\n\nHi.", "## Notes\n\nHi.")],
)
def test_text_after_the_source_list_is_kept(added, kept):
    assert marked(taken(edition(), to_markdown(edition()) + added)) == f"{TEXT}\n\n{kept}"


def test_a_line_typed_right_under_the_source_list_is_kept():
    assert marked(taken(edition(), to_markdown(edition()) + "Thanks.")) == f"{TEXT}\n\nThanks."


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: re.sub(r"(?<!a)\[(\d+)\]", r"\\[\1\\]", text),
        lambda text: re.sub(r"(?m)^(\d+\. .*) (\S+)$", r"\1\n   \2", text),
        lambda text: re.sub(r"(?m)^\d+\. ", "- ", text),
    ],
    ids=["escaped", "wrapped", "bulleted"],
)
def test_another_style_of_list_or_of_marks_changes_nothing(resave):
    assert resave(to_markdown(edition())) != to_markdown(edition())
    assert read_edits(resave(to_markdown(edition())), edition()) == []


@pytest.mark.parametrize("citations", STYLES)
@pytest.mark.parametrize(
    "words",
    [
        "Press <kbd>Enter</kbd> &amp; wait for a < b.  \nTwo  spaces. ![Us](https://example.org/us.png)",
        "See [my page](https://example.org/mine) {{ site.name }}.\n\n* a\n  * b\n\n#### Small\n\nEnd.",
        "```\n## code [1]\n\n[E1] [E9]\n```\n\n<!-- more -->\n\n![Plan](plan.png)\n\nVitamin [E300].",
        "Ask at [the front desk](https://example.com/hours).",
    ],
)
def test_the_users_words_come_out_as_written(words, citations):
    changed = edited(edition(citations=citations), "Why buy a drill?", words)
    assert words in to_markdown(changed)
    assert read_edits(to_markdown(changed), changed) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("rest", "<em>rest</em>"), ("now", "soon"), ("[1]", "[2]"), ("Then", "A ` then"), ("Run", "`Go. Run")],
)
def test_an_edit_does_not_bring_the_models_markup_to_life(old, new):
    text = to_markdown(edited(edition("Run <script>x</script> now [E1]. Then rest." + OTHER), old, new))
    assert ("<script>" in text, "&lt;script>" in text) == (False, True)


def test_a_list_item_that_names_a_source_is_the_users():
    changed = edited(edition(citations="none"), "Why buy a drill?", "1. Accounts, page 3\n\nWhy?")
    assert users(changed)[0] == "Accounts, page 3"


def test_the_users_front_matter_is_kept_as_typed():
    changed = taken(edition(), f"---\nlayout: post\n---\n{to_markdown(edition())}")
    assert (to_markdown(changed).startswith("---\nlayout: post\n---\n\n# B"), users(changed)) == (True, [])


def test_a_copy_with_no_text_or_far_too_much_is_refused():
    with pytest.raises(InputError, match="holds no text"):
        read_edits("# Borrow a drill\n", edition())
    with pytest.raises(InputError, match="over 2 MB"):
        read_edits("a" * (MAX_BYTES + 1), edition())
