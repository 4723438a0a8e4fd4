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
from tests.render.pieces import part, piece, saying


def on_a_static_site(markdown):
    """The page from a renderer that lets all HTML and every link through."""
    renderer = MarkdownIt("commonmark", {"html": True}).enable("table")
    renderer.validateLink = lambda url: True
    return lxml.html.fromstring(f"<div>{renderer.render(markdown)}</div>")


def test_a_piece_from_the_first_release_keeps_its_numbers():
    assert to_markdown(piece(numbering="place")) == (
        "# Borrow a drill\n\n"
        "Why buy a drill? Repairs cost the library 900 euros [1].\n\n"
        "## Loans\n\n"
        "There are 40 kinds of tool [2]. You keep one for a week [2]. Both rules are firm [2].\n\n"
        "- Renew online [3].\n- Bring it back **clean**.\n\n"
        "## Visiting\n\n"
        "### Hours\n\n"
        "Come on a Saturday [4][1].\n\n"
        "```sh\n# not a heading\necho a[1] [E1] <b>\n```\n\n"
        "## Sources\n\n"
        "1. Accounts, page 3. annual_report.pdf\n"
        "2. Borrower's guide, Tools. <https://www.example.org/guide_%282%29>\n"
        "3. Borrower's guide, Renewals. <https://www.example.org/guide_%282%29>\n"
        "4. Opening hours. <https://example.com/hours>\n"
    )


def test_a_piece_from_the_first_release_keeps_its_links():
    text = to_markdown(saying("Yes [E1][E4][E5][E3].", citations="links", numbering="place"))
    assert text.endswith(
        "Yes ([example.org](https://www.example.org/guide_%282%29), [example.com](https://example.com/hours))"
        " [1].\n\n## Sources\n\n1. Accounts, page 3. annual_report.pdf\n"
    )


def test_without_citations_the_text_is_ready_to_paste():
    text = to_markdown(saying("It costs little [E3][E1]. Come along [E5]!", citations="none"))
    assert text == "# Borrow a drill\n\nIt costs little. Come along!\n"


@pytest.mark.parametrize(
    ("source", "entry"),
    [
        ("/home/me/notes.md", "1. notes.md"),
        ("C:\\Users\\me\\notes.md", "1. notes.md"),
        ("https://me:secret@example.org/a b", "1. example.org. <https://example.org/a%20b>"),
    ],
)
def test_an_entry_gives_away_no_folder_or_password(source, entry):
    text = to_markdown(saying("Yes [E1].", passages={"E1": Passage("Yes.", source, source)}))
    assert text.splitlines()[-1] == entry


@pytest.mark.parametrize(
    "code", ["`a[1] [E1] <b>`", "``a ` [E1]``", "    [E1] <b>", "- x\n\n  ~~~\n  <b> [E1]\n  ~~~"]
)
def test_code_is_left_alone(code):
    text = to_markdown(saying(f"Yes [E3].\n\n{code}"))
    assert f"\n\n{code}\n\n" in text
    assert "guide" not in text


def test_a_bracketed_number_cannot_pass_for_a_citation():
    text = to_markdown(saying("Read row[1] in [2024] on [E300] first [E3]."))
    assert "Read row\\[1\\] in [2024] on [E300] first [1]." in text


def test_a_citation_never_fuses_into_a_link_or_an_image():
    page = on_a_static_site(to_markdown(saying("Wow![E3](really)")))
    assert page.find("p").text_content() == "Wow! [1] (really)"


def test_an_open_code_block_does_not_swallow_the_next_section():
    page = on_a_static_site(to_markdown(piece(part("a", "", "```\ncode"), part("b", "Next", "Text."))))
    assert page.findtext("h2") == "Next"


def test_a_piece_with_no_sourced_part_says_so_once():
    parts = part("a", "", "One.", unsourced=True), part("b", "B", ""), part("c", "C", "Two.", unsourced=True)
    text = to_markdown(piece(*parts))
    assert text.count("unsourced") == 1
    assert text.index("unsourced") < text.index("One.")


def test_an_unsourced_part_and_a_draft_are_marked():
    text = to_markdown(piece(part("a", "", "One [E1]."), part("b", "B", "Two.", unsourced=True), draft=True))
    assert text.startswith("# Borrow a drill\n\n> Draft")
    assert "## B\n\n*This section is unsourced.*\n\nTwo." in text


@pytest.mark.parametrize(
    ("language", "words"),
    [("de", "## Quellen\n\n1. Accounts, Seite 3"), ("pt-BR", "Fontes"), ("zh-TW", "來源"), ("xx", "Sources")],
)
def test_the_fixed_words_follow_the_language(language, words):
    assert words in to_markdown(piece(language=language))


def test_every_language_has_every_word():
    assert all("{page}" in words.page and all(astuple(words)[:5]) for words in languages().values())


@given(st.text(st.characters()))
@example('a: "b"\n---\n<script>](x) \\ #')
def test_front_matter_is_yaml_whatever_the_description(description):
    text = to_markdown(piece(title='Why `a: "b"`?', description=description, front_matter=True))
    block = text.split("\n---\n")[0]
    fields = yaml.safe_load(block.encode())
    assert (fields["title"], fields["slug"]) == ('Why a: "b"?', "why-a-b")
    assert isinstance(fields["description"], str)
    assert "<" not in block


@pytest.mark.parametrize(
    "title", ["The <b> tag", "What __init__ does", "Press #", "[a](https://example.org)"]
)
def test_a_title_reads_as_it_was_given(title):
    heading = on_a_static_site(to_markdown(piece(title=title))).find("h1")
    assert (heading.text, len(heading)) == (title, 0)


@pytest.mark.parametrize("title", ["1. *a* _b_ `c` [d](e) <f> &amp; \\", "# a", "- a", "> a", "{{ a }}"])
def test_a_source_title_reads_as_it_was_given(title):
    text = to_markdown(saying("Yes [E1].", passages={"E1": Passage("Yes.", "/a/b.txt", title)}))
    assert on_a_static_site(text).find("ol/li").text == f"{title}. b.txt"


def test_ordinary_markdown_is_untouched():
    text = (
        "If a < b & c, *see* [this](https://example.org/?a=1&b=2), [that](../x.md) or <https://example.org>.\n\n"
        "![A plan](images/plan.png)\n\n| a | b |\n|---|---|\n| `x` | ~~y~~ |\n\n1. One\n   - Two"
    )
    assert to_markdown(saying(text)) == f"# Borrow a drill\n\n{text}\n"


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
@example("[E1]```<script>```", "none")
def test_no_markup_goes_live(text, citations):
    passages = {
        id_: Passage("Yes.", f"{root}a", text, text) for id_, root in [("E1", "https://"), ("E3", "/")]
    }
    parts = part("a", "", text), part("b", text, text)
    page = on_a_static_site(to_markdown(piece(*parts, title=text, passages=passages, citations=citations)))
    assert page.xpath("//script | //img | //comment()") == []
    assert not [link for link in page.xpath("//@href") if link.startswith("javascript:")]


def test_templates_and_attribute_lists_stay_text():
    text = to_markdown(saying("{% include a %} {{< b >}}\n{: onclick='c'}"))
    assert not any(opening in text for opening in ("{%", "{{", "{:"))
