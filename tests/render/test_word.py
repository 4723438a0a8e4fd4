import io
import zipfile

import docx
import pytest
from docx.shared import Mm

from agency.render.suffixes import render
from agency.render.word.reviewed import read_review
from tests.render.pieces import TEXT, edition, photo


def opened(piece):
    return docx.Document(io.BytesIO(render(piece, ".docx")))


def test_headings_have_real_styles_and_sources_are_links():
    paragraphs = opened(edition(front_matter=True)).paragraphs
    assert [(p.style.name, p.text) for p in paragraphs if p.style.name.startswith(("Title", "Heading"))] == [
        ("Title", "Borrow a drill"),
        ("Heading 1", "Loans"),
        ("Heading 1", "Visiting"),
        ("Heading 2", "Hours"),
        ("Heading 1", "Sources"),
    ]
    assert paragraphs[1].text.endswith("900 euros [1].")
    assert paragraphs[-1].hyperlinks[0].url == "https://example.com/hours"


def test_lists_nest_and_each_counts_from_its_own_start():
    document = opened(edition("1. a\n   - b\n2. c\n\nThen:\n\n1. d\n\nLast:\n\n7. e"))
    numbering = document.part.numbering_part.element

    def described(paragraph):
        (list_id,), (level,) = (paragraph._p.xpath(f".//w:{name}/@w:val") for name in ("numId", "ilvl"))
        (definition,) = numbering.xpath(f"w:num[@w:numId={list_id}]/w:abstractNumId/@w:val")
        path = f"w:abstractNum[@w:abstractNumId={definition}]/w:lvl[@w:ilvl={level}]/*/@w:val"
        return definition, level, *numbering.xpath(path)[:2]

    a, b, c, d, e = (described(p) for p in document.paragraphs if p.style.name.startswith("List"))
    assert a == c != d
    assert [a[1:], b[1:], e[1:]] == [("0", "1", "decimal"), ("1", "1", "bullet"), ("0", "7", "decimal")]


def test_tables_emphasis_and_links_survive_and_markup_stays_text():
    text = "**a** *b* `c` [d](https://example.org) [e](../x) [f](javascript:x) <b>"
    text += "\n\n|g|h|\n|-|-|\n|i [E1][E5]|j|"
    document = opened(edition(text))
    paragraph = document.paragraphs[1]
    assert paragraph.text == "a b c d e [f](javascript:x) <b>"
    assert [run.text for run in paragraph.runs if run.bold or run.italic] == ["a", "b"]
    assert [(link.text, link.url) for link in paragraph.hyperlinks] == [("d", "https://example.org")]
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["g", "h"],
        ["i [1][2]", "j"],
    ]


def test_right_to_left_text_keeps_latin_words_in_order():
    document = opened(edition("שלום Tool Library שלום\n\n|א|ב|\n|-|-|\n|ג|ד|", language="he"))
    paragraph = document.paragraphs[1]
    assert paragraph._p.xpath("w:pPr/w:bidi") and document.tables[0]._tbl.xpath("w:tblPr/w:bidiVisual")
    assert [run.text for run in paragraph.runs if not run.font.rtl] == ["Tool Library"]


def test_without_citations_the_file_holds_no_source_and_no_time():
    with zipfile.ZipFile(io.BytesIO(render(edition(citations="none"), ".docx"))) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
    secrets = [b"annual_report", b"Accounts", b"example.org", b"dcterms:created"]
    assert [secret for secret in secrets if secret in everything] == []


@pytest.mark.parametrize(
    ("language", "width"), [("en", 210), ("en-GB", 210), ("ca", 210), ("en-US", 216), ("fr-CA", 216)]
)
def test_the_page_is_a4_outside_north_america(language, width):
    assert round(opened(edition(language=language)).sections[0].page_width.mm) == width


def house_template():
    """As Word saves one: with old text, and with only the styles that it has used."""
    document = docx.Document()
    document.core_properties.author = "Old author"
    document.styles["Heading 1"].font.name = "Georgia"
    document.sections[0].header.paragraphs[0].text = "Acme Ltd"
    document.sections[0].footer.paragraphs[0].add_run().add_picture(io.BytesIO(photo("red")))
    document.add_comment(document.add_paragraph().add_run("Old text"), "Old comment")
    document.add_picture(io.BytesIO(photo("blue")))
    document.add_section().page_width = Mm(148)
    for name in ("Title", "Quote", "List Bullet", "Table Grid", "Heading 2"):
        document.styles[name].delete()
    [numbering] = [id_ for id_, link in document.part.rels.items() if link.reltype.endswith("numbering")]
    del document.part.rels[numbering]
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_template_gives_its_look_and_none_of_its_text():
    styled = edition(f"{TEXT}\n\n> A quote.\n\n|a|\n|-|\n|b|", template=house_template())
    data, document = render(styled, ".docx"), opened(styled)
    [page] = document.sections
    assert (page.header.paragraphs[0].text, round(page.page_width.mm)) == ("Acme Ltd", 148)
    assert document.styles["Heading 1"].font.name == "Georgia"
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert (b"Old " in everything, photo("blue") in everything, photo("red") in everything) == (
        False,
        False,
        True,
    )
    assert read_review(data, styled).edits == []
