"""Word, PowerPoint and OpenDocument text."""

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from agency.sources.given import read_document
from agents.text.words import plain_words
from tests.sources.samples import document, open_document, partly, said, saved, zipped

SPACES = nsdecls("w", "m")


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def cell(text):
    return f"<w:tc><w:p>{run(text)}</w:p></w:tc>"


def word(body, **parts):
    parts = {"document": f"<w:body>{body}</w:body>", **parts}
    return zipped({f"word/{name}.xml": f"<w:{name} {SPACES}>{xml}</w:{name}>" for name, xml in parts.items()})


@pytest.mark.parametrize(
    ("middle", "reading"),
    [
        ('<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "μ"),
        ('<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t></w:r>', "μ"),
        (f'<w:fldSimple w:instr="REF unit">{run("m")}</w:fldSimple>', "m"),
        (f"<w:sdt><w:sdtContent>{run('k')}</w:sdtContent></w:sdt>", "k"),
        (f"{run('or 30')}<w:r><w:ptab/></w:r>", "or 30 "),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
            "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
            "1/2",
        ),
    ],
)
def test_word_leaves_no_gap_in_a_sentence(tmp_path, middle, reading):
    body = f"<w:p>{run('Take 25 ')}{middle}{run('g a day.')}</w:p>"
    assert said(tmp_path / "a.docx", word(body)) == f"Take 25 {reading}g a day."


@pytest.mark.parametrize(
    ("start", "reading"),
    [
        (
            f"{cell('Hall')}<w:sdt><w:sdtContent>{cell('£50')}</w:sdtContent></w:sdt>",
            "Room: Hall; Deposit: £50",
        ),
        (f'<w:trPr><w:gridBefore w:val="1"/></w:trPr>{cell("£50")}', "Deposit: £50"),
    ],
)
def test_words_cells_stay_under_their_headers(tmp_path, start, reading):
    header = "".join(map(cell, ("Room", "Deposit", "Rate")))
    table = f"<w:tbl><w:tr>{header}</w:tr><w:tr>{start}{cell('£240')}</w:tr></w:tbl>"
    assert said(tmp_path / "a.docx", word(table)) == f"{reading}; Rate: £240."


def test_words_footnote_follows_its_sentence(tmp_path):
    mark = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    body = f"<w:p>{run('Delivery is free')}{mark}{run(' all year. Order now.')}</w:p>"
    notes = f'<w:footnote w:id="2"><w:p>{run("Mainland only.")}</w:p></w:footnote>'
    assert said(tmp_path / "a.docx", word(body, footnotes=notes)) == (
        "Delivery is free all year. (Note: Mainland only.) Order now."
    )


def test_word_keeps_captions_bold_lines_tabbed_columns_and_the_page_header(tmp_path):
    source = docx.Document()
    source.sections[0].header.paragraphs[0].text = "Draft prices"
    source.sections[0].footer.paragraphs[0].text = "Page 1 of 2"
    source.add_paragraph("The lane will close to lorries.", "Caption")
    for line in ("Plan\tPrice\tSeats", "Team\t\t10", "Solo\t$9\t1"):
        source.add_paragraph(line)
    source.add_paragraph().add_run("No dogs").bold = True
    assert said(tmp_path / "a.docx", saved(source)) == (
        "The lane will close to lorries. Plan: Team; Seats: 10. Plan: Solo; Price: $9; Seats: 1. "
        "No dogs. Draft prices."
    )
    assert "Draft" not in read_document(tmp_path / "a.docx")


def test_text_that_word_loses_is_warned_of(tmp_path):
    source = docx.Document()
    lost = run("Quinces medlars damsons figs apricots peaches cherries mulberries pears greengages")
    source.add_paragraph("We grow fruit.")._p.append(parse_xml(f"<w:unheardOf {SPACES}>{lost}</w:unheardOf>"))
    text, warning = partly(tmp_path / "a.docx", saved(source))
    assert (text, "much of the text could not be read" in warning) == ("We grow fruit.", True)


def slide(deck, title, boxes=()):
    added = deck.slides.add_slide(deck.slide_layouts[5])
    added.shapes.title.text = title
    for x, y, text in boxes:
        added.shapes.add_textbox(Inches(x), Inches(y), Inches(2), Inches(0.5)).text_frame.text = text
    return added


def test_a_deck_is_cited_by_slide_with_its_notes_tables_and_charts(tmp_path):
    deck = pptx.Presentation()
    cards = [(1, 2, "43%"), (4, 2, "11 hours"), (1, 2.6, "less waste"), (4, 2.6, "saved a week")]
    slide(deck, "Results", cards).notes_slide.notes_text_frame.text = "Both are estimates."
    table = slide(deck, "Plans").shapes.add_table(2, 2, 0, Inches(2), Inches(4), Inches(1)).table
    for each, text in zip(table.iter_cells(), ("Plan", "Price", "Solo", "$9"), strict=True):
        each.text = text
    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("Share", (0.2, 0.31))
    slide(deck, "Sales").shapes.add_chart(XL_CHART_TYPE.PIE, 0, Inches(2), Inches(4), Inches(4), data)

    assert [(p.heading, p.text) for p in document(tmp_path / "a.pptx", saved(deck)).passages] == [
        ("Slide 1: Results", "Results. 43% less waste. 11 hours saved a week."),
        ("Slide 1, speaker notes", "Both are estimates."),
        ("Slide 2: Plans", "Plans."),
        ("Slide 2: Plans", "Plan: Solo; Price: $9."),
        ("Slide 3: Sales", "Sales."),
        ("Slide 3: Sales", "Share. North: 20%. South: 31%."),
    ]


def test_boxes_in_rows_are_read_across_and_a_hidden_slide_is_warned_of(tmp_path):
    deck = pptx.Presentation()
    rows = enumerate([("Monday", "Open"), ("Friday", "Late"), ("Sunday", "Shut")])
    slide(deck, "Hours", [(1 + 3 * x, 2 + 0.6 * y, text) for y, row in rows for x, text in enumerate(row)])
    slide(deck, "Old prices").element.set("show", "0")
    text, warning = partly(tmp_path / "a.pptx", saved(deck))
    assert (text, "slide 2: hidden" in warning) == ("Hours. Monday. Open. Friday. Late. Sunday. Shut.", True)


def test_opendocument_text(tmp_path):
    styles = (
        '<s:style s:name="up"><s:text-properties s:text-position="super 58%"/></s:style>'
        '<s:style s:name="out"><s:text-properties s:text-line-through-style="solid"/></s:style>'
    )
    rows = (
        "".join(f"<t:table-cell><x:p>{text}</x:p></t:table-cell>" for text in row)
        for row in (("Room", "Fee", "Seats"), ("Hall", "", "80"), ("Loft", "£9", "12"))
    )
    body = (
        '<o:text><x:h x:outline-level="1">Rooms</x:h>'
        '<x:p>The hall has 90 m<x:span x:style-name="up">2</x:span>'
        "<x:note><x:note-citation>1</x:note-citation>"
        "<x:note-body><x:p>With the stage.</x:p></x:note-body></x:note>."
        ' It costs <x:span x:style-name="out">£50</x:span> £40.'
        "<o:annotation><x:p>Check</x:p></o:annotation></x:p>"
        f"<t:table>{''.join(f'<t:table-row>{row}</t:table-row>' for row in rows)}</t:table></o:text>"
    )
    assert [
        (p.heading, p.text) for p in document(tmp_path / "a.odt", open_document(body, styles)).passages
    ] == [
        ("Rooms", "The hall has 90 m^2. (Note: With the stage.) It costs £40."),
        ("Rooms", "Room: Hall; Seats: 80. Room: Loft; Fee: £9; Seats: 12."),
    ]


def test_word_clauses_are_numbered_as_they_are_shown(tmp_path):
    forms = [("upperRoman", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("bullet", "o")]
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (form, text) in enumerate(forms)
    )
    shape = '<w:abstractNumId w:val="0"/>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum><w:num w:numId="1">{shape}</w:num>'
        f'<w:num w:numId="2">{shape}'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="14"/></w:lvlOverride></w:num>'
    )
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{name}"/></w:numPr></w:pPr>'
        f"{run('Pay.')}</w:p>"
        for name, depth in [(1, 0), (1, 1), (1, 2), (1, 3), (1, 2), (1, 0), (1, 1), (2, 0), (2, 0)]
    )
    assert said(tmp_path / "a.docx", word(body, numbering=numbering)) == (
        "I. Pay. I.1 Pay. (a) Pay. Pay. (b) Pay. II. Pay. II.1 Pay. XIV. Pay. XV. Pay."
    )


def test_a_word_style_may_do_the_numbering(tmp_path):
    steps = docx.Document()
    for step in ("Mix", "Bake"):
        steps.add_paragraph(step, "List Number")
    assert said(tmp_path / "a.docx", saved(steps)) == "1. Mix. 2. Bake."
    assert read_document(tmp_path / "a.docx") == "- Mix\n\n- Bake"


def test_a_raised_figure_reads_as_it_does_in_a_review(tmp_path):
    up, down = (f'<w:rPr><w:vertAlign w:val="{way}script"/></w:rPr>' for way in ("super", "sub"))
    body = (
        f'<w:p>{run("It holds 10")}<w:r><w:rPr><w:rStyle w:val="Up"/></w:rPr><w:t>6</w:t></w:r>'
        f"{run(' litres of CO')}<w:r>{down}<w:t>2</w:t></w:r>"
        f"{run(' in all')}<w:r>{up}<w:t>12</w:t></w:r>{run('.')}</w:p>"
    )
    styles = f'<w:style w:type="character" w:styleId="Up">{up}</w:style>'
    text = said(tmp_path / "a.docx", word(body, styles=styles))
    assert text == "It holds 10⁶ litres of CO₂ in all¹²."
    assert plain_words(text) == ["it", "holds", "10", "6", "litres", "of", "co2", "in", "all", "12"]
    price = f"<w:p>{run('Only $19')}<w:r>{up}<w:t>99</w:t></w:r></w:p>"
    assert said(tmp_path / "b.docx", word(price)) == "Only $19.99."
