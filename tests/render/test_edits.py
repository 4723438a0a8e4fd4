import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agency.render.as_markdown import to_markdown
from agency.render.edits.reading import read_edits
from tests.render.pieces import PARTS, part, piece, saying

STYLES = ["numbered", "links", "none"]


def edit(original, old, new):
    markdown = to_markdown(original)
    assert old in markdown
    return read_edits(markdown.replace(old, new), original)


def published(edited, original):
    parts = [
        part(p.id or f"new{i}", p.heading, p.text, level=p.level, typed=p.typed)
        for i, p in enumerate(edited.parts)
    ]
    return replace(original, title=edited.title, parts=tuple(parts))


def outline(edited):
    return [(p.id, p.changed) for p in edited.parts]


@pytest.mark.parametrize("citations", STYLES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_untouched_file_changes_nothing(citations, line_end):
    awkward = (
        part("raw", "A <b> tag #", "Use <b> and row[1] [E1].\n\n## Inner\n\nMore.\n", unsourced=True),
        part("on", "", "It runs on [E2].\n\n```\nleft\n\nopen", unsourced=True),
        part("own", "Sources", "1. Wells [E4].\n2. Springs."),
    )
    original = piece(*PARTS, *awkward, title="__a__ <i>", citations=citations, draft=True, front_matter=True)
    edited = read_edits("\ufeff" + to_markdown(original).replace("\n", line_end), original)
    assert edited.title == original.title
    assert [(p.id, p.heading, p.level, p.text, p.changed) for p in edited.parts] == [
        (p.id, p.heading, p.level, p.text, False) for p in original.parts
    ]


@pytest.mark.parametrize("numbering", ["document", "place"])
@pytest.mark.parametrize("citations", STYLES)
def test_sentences_keep_their_own_marks_though_they_share_a_number(citations, numbering):
    edited = edit(
        piece(citations=citations, numbering=numbering), "keep one for a week", "may keep one for a week"
    )
    assert outline(edited) == [("open", False), ("loans", True), ("visit", False), ("hours", False)]
    assert edited.parts[1].text == PARTS[1].text.replace("You keep", "You may keep")


def test_a_heading_inside_a_part_is_not_taken_for_the_source_list():
    original = saying("Water [E1].\n\n## Sources\n\nWells.\n\n[E2]")
    assert outline(read_edits(to_markdown(original), original)) == [("a", False)]


def test_a_new_sentence_cites_every_passage_behind_a_places_number():
    edited = edit(piece(numbering="place"), "Why buy a drill?", "Drills abound [2], see `a[2]` and [9].")
    assert edited.parts[0].text.startswith("Drills abound [E1][E2], see `a[2]` and [9]. Repairs")


@pytest.mark.parametrize("citations", STYLES)
def test_a_sentence_moved_to_a_new_section_takes_its_marks(citations):
    edited = edit(piece(citations=citations), "Both rules", "\n\n## Rules\n\nBoth rules")
    assert outline(edited)[1:3] == [("loans", True), (None, True)]
    assert edited.parts[2].text.startswith("Both rules are firm [E1][E2].")


def test_renamed_sections_keep_their_ids_and_text():
    original = piece()
    markdown = to_markdown(original).replace("## Loans", "### Terms").replace("Visiting", "Coming")
    edited = read_edits(markdown.replace("Borrow a drill", "Lend me a *saw*"), original)
    assert edited.title == "Lend me a *saw*"
    assert [(p.id, p.heading, p.level, p.text, p.changed) for p in edited.parts[1:3]] == [
        ("loans", "Terms", 3, PARTS[1].text, True),
        ("visit", "Coming", 2, "", True),
    ]


@given(st.permutations("abcd"), st.integers(1, 4))
def test_sections_can_be_reordered_and_removed(order, kept):
    original = piece(*(part(id_, "Same heading", f"Text {id_} [E1].") for id_ in "abcd"))
    markdown = "".join(f"## Same heading\n\nText {id_} [1].\n\n" for id_ in order[:kept])
    edited = read_edits(markdown, original)
    assert (edited.title, outline(edited)) == (original.title, [(id_, False) for id_ in order[:kept]])


def test_parts_without_headings_are_told_apart():
    original = piece(
        part("a", "", "First [E1]."), part("b", "", "Second [E2].\n\nMore."), part("c", "", "End.")
    )
    edited = edit(original, "Second", "Secondly")
    assert outline(edited) == [("a", False), ("b", True), ("c", False)]
    assert edited.parts[1].text == "Secondly [E2].\n\nMore."


@pytest.mark.parametrize(
    ("added", "heading", "text"),
    [
        ("Thanks [1].", "", "Thanks [E3]."),
        ("\n1. Mine", "", "1. Mine"),
        ("\n## Notes\n\nHi.", "Notes", "Hi."),
    ],
)
def test_text_after_the_source_list_is_kept(added, heading, text):
    *old, new = read_edits(to_markdown(piece()) + added, piece()).parts
    assert (new.id, new.heading, new.text) == (None, heading, text)
    assert [p.changed for p in old] == [False] * 4


@pytest.mark.parametrize(
    ("old", "new"),
    [("## Sources", "## Further reading"), ("## Sources\n\n", ""), ("Opening hours", "Our hours")],
)
def test_the_source_list_is_known_even_when_edited(old, new):
    assert outline(edit(piece(), old, new)) == [(p.id, False) for p in PARTS]


@pytest.mark.parametrize("citations", STYLES)
@pytest.mark.parametrize(
    "words",
    [
        "Press <kbd>Enter</kbd> &amp; wait for a < b.  \nTwo  spaces. ![Us](https://example.org/us.png)",
        "See [my page](https://example.org/mine) {{ site.name }}.\n\n\n* a\n    * b\n\n#### Small\n\nEnd",
        "~~~\n## code [1]\n\n[E1]\n~~~\n\n    indented [1] [E2]\n\n<!-- more -->\n\nVitamin [E300].",
    ],
)
def test_the_users_words_come_out_as_written(words, citations):
    original = piece(citations=citations)
    markdown = to_markdown(original).replace("Why buy a drill?", words)
    again = published(read_edits(markdown, original), original)
    assert to_markdown(again) == markdown
    assert not any(p.changed for p in read_edits(markdown, again).parts)


def test_editing_a_part_does_not_bring_the_models_markup_to_life():
    original = saying("Run <script>x</script> now [E1]. Then rest.")
    text = to_markdown(published(edit(original, "rest", "<em>rest</em>"), original))
    assert "Run &lt;script>x&lt;/script> now [1]. Then <em>rest</em>." in text


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: re.sub(r"\[(\d+)\]", r"\\[\1\\]", text),
        lambda text: re.sub(r"(?m)^(\d+\. .*) (\S+)$", r"\1\n   \2", text),
        lambda text: re.sub(r"(?m)^\d+\. ", "- ", text),
    ],
    ids=["escaped", "wrapped", "bulleted"],
)
def test_an_editor_that_restyles_citations_or_their_list_changes_nothing(resave):
    original = piece(part("one", "Wells", "Wells are deep [E1]. Springs are cold [E4]."))
    assert resave(to_markdown(original)) != to_markdown(original)
    assert outline(read_edits(resave(to_markdown(original)), original)) == [("one", False)]
