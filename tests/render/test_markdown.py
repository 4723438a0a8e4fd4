from dataclasses import astuple

import lxml.html
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agency.render.as_markdown import to_markdown
from agency.render.wording import languages
from agents.ports import Passage
from tests.render.pieces import edition


def on_a_static_site(markdown):
    """The page from a renderer that lets all HTML and every link through."""
    renderer = MarkdownIt("commonmark", {"html": True}).enable("table")
    renderer.validateLink = lambda url: True
    return lxml.html.fromstring(f"<div>{renderer.render(markdown)}</div>")


def test_without_citations_the_text_is_ready_to_paste():
    text = to_markdown(edition("It costs little [E3][E1]. Come along [E5]!", citations="none"))
    assert text == "# Borrow a drill\n\nIt costs little. Come along!\n"


@pytest.mark.parametrize("code", ["`a[1] [E1] <b>`", "``a ` [E1]``", "- x\n\n  ```\n  <b> [E1]\n  ```"])
def test_code_is_left_alone(code):
    text = to_markdown(edition(f"Yes [E3].\n\n{code}"))
    assert f"\n\n{code}\n\n" in text
    assert "guide" not in text


def test_a_bracketed_number_cannot_pass_for_a_citation():
    text = to_markdown(edition("Read row[1] in [2024] first [E3]. Stop [E5]."))
    assert "Read row\\[1\\] in [2024] first [1]." in text


def test_a_citation_never_fuses_into_a_link_or_an_image():
    page = on_a_static_site(to_markdown(edition("Wow [E3]! (Really) [E5]")))
    assert page.find("p").text_content() == "Wow [1]! (Really) [2]"


def test_a_piece_with_no_sourced_section_says_so_once():
    piece = edition("One.\n\n## B\n\n## C\n\nTwo.")
    for section in piece.piece["sections"]:
        section["unsourced"] = True
    text = to_markdown(piece)
    assert text.count("unsourced") == 1
    assert text.index("unsourced") < text.index("One.")


def test_an_unsourced_section_and_a_draft_are_marked():
    piece = edition("One [E1].\n\n## B\n\nTwo.", draft=True)
    piece.piece["sections"][1]["unsourced"] = True
    assert to_markdown(piece).startswith("# Borrow a drill\n\n> Draft")
    assert "## B\n\n*This section is unsourced.*\n\nTwo." in to_markdown(piece)


def test_only_the_user_places_a_picture():
    text = 'See ![this](a.png).\n\n![A plan](images/plan.png "Ground floor")'
    assert to_markdown(edition(text, by="user")) == f"# Borrow a drill\n\n{text}\n"
    assert on_a_static_site(to_markdown(edition(text))).xpath("//img") == []


@pytest.mark.parametrize(
    ("language", "words"),
    [("de", "## Quellen\n\n1. Accounts, Seite 3"), ("pt-BR", "Fontes"), ("zh-TW", "來源"), ("xx", "Sources")],
)
def test_the_fixed_words_follow_the_language(language, words):
    assert words in to_markdown(edition(language=language))


def test_every_language_has_every_word():
    assert all("{page}" in words.page and all(astuple(words)[:6]) for words in languages().values())


@given(st.text(st.characters()))
@example('a: "b"\n---\n<script>](x) \\ #')
def test_front_matter_is_yaml_whatever_the_description(description):
    text = to_markdown(edition(title='Why `a: "b"`?', fields={"description": description}, front_matter=True))
    block = text.split("\n---\n")[0]
    fields = yaml.safe_load(block.encode())
    assert (fields["title"], fields["slug"]) == ('Why a: "b"?', "why-a-b")
    assert isinstance(fields["description"], str)
    assert "<" not in block


@pytest.mark.parametrize(
    "title", ["The <b> tag", "What __init__ does", "Press #", "[a](https://example.org)"]
)
def test_a_title_reads_as_it_was_given(title):
    heading = on_a_static_site(to_markdown(edition(title=title))).find("h1")
    assert (heading.text, len(heading)) == (title, 0)


@pytest.mark.parametrize("title", ["1. *a* _b_ `c` [d](e) <f> &amp; \\", "# a", "- a", "> a", "{{ a }}"])
def test_a_source_title_reads_as_it_was_given(title):
    text = to_markdown(edition("Yes [E1].", passages={"E1": Passage("Yes.", "/a/b.txt", title)}))
    assert on_a_static_site(text).find("ol/li").text == title


def test_ordinary_markdown_is_untouched():
    text = (
        "If a < b & c, *see* [this](https://example.org/?a=1&b=2), [that](../x.md) or <https://example.org>.\n\n"
        "| a | b |\n|---|---|\n| `x` | ~~y~~ |\n\n1. One\n   - Two"
    )
    assert to_markdown(edition(text)) == f"# Borrow a drill\n\n{text}\n"


FRAGMENTS = [
    *["<script>", "<img src=x>", "<!--", "<javascript:x>", "[a](javascript:x)", "[a](java&#115;cript:x)"],
    *["![a](https://example.org/a.png)", "![a](//example.org/a.png)", "![a]", "[a]", "[a]: javascript:x"],
    *["[a]: https://example.org", "[a](", "javascript:x", ")", "<", "script>", "!", "[E1]", "[E3]"],
    *["`", "``", "```", "\\", "\n", "\n\n", "\r", "    ", "> ", "- ", "|", "\n-|-\n", " ", "\x01"],
]


@settings(max_examples=250)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=9).map("".join), st.sampled_from(["links", "none"]))
@example("[a](javascript:`) `<script>`", "none")
@example("`a\n<script>\nb`", "none")
@example("a|b\n-|-\n`|<script>`", "none")
@example("<[E1]script>", "none")
@example("[a](https://a.org/`) ` `<script>`", "none")
@example("[E1]```<script>```", "none")
def test_no_markup_goes_live(text, citations):
    passages = {
        id_: Passage("Yes.", f"{root}a", text, text) for id_, root in [("E1", "https://"), ("E3", "/")]
    }
    page = on_a_static_site(
        to_markdown(
            edition(f"{text}\n\n## {text}\n\n{text}", title=text, passages=passages, citations=citations)
        )
    )
    assert page.xpath("//script | //img | //comment()") == []
    assert not [link for link in page.xpath("//@href") if link.startswith("javascript:")]


def test_templates_and_attribute_lists_stay_text():
    text = to_markdown(edition("{% include a %} {{< b >}}\n{: onclick='c'}"))
    assert not any(opening in text for opening in ("{%", "{{", "{:"))
