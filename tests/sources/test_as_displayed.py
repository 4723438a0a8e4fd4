"""Slides, charts, lists and drawn marks are read as a person sees them."""

import pptx
import pytest
from lxml.etree import SubElement
from pptx.chart.data import BubbleChartData, CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml.ns import qn
from pptx.util import Inches

from agency.sources.files import read_contents
from tests.sources.samples import BEES, column, open_document, partly, pdf, said, saved, strict, tables
from tests.sources.test_grids import LOOKS, printout

PLACE = (Inches(1), Inches(1), Inches(6), Inches(4))


@pytest.fixture
def deck():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    return deck


def chart(deck, kind, **series):
    data = CategoryChartData()
    data.categories = ["East", "West"]
    for name, values in series.items():
        data.add_series(name, values)
    return deck.slides[0].shapes.add_chart(kind, *PLACE, data).chart


def shown(deck):
    return [block.text for block in read_contents(saved(deck), "pptx").blocks if block.text]


def test_a_label_gives_its_format(deck):
    labels = chart(deck, XL_CHART_TYPE.BAR_CLUSTERED, Full=(0.254, 0.5)).series[0].data_labels
    labels.show_value, labels.number_format = True, "0.0%"
    assert shown(deck) == ["East: 25.4%", "West: 50.0%"]


@pytest.mark.parametrize(("code", "east"), [("0%", "25.4%"), ('"£"#,##0', "£0.254"), ("0.0", "0.254")])
def test_an_axis_gives_its_unit_and_does_not_round(deck, code, east):
    chart(deck, XL_CHART_TYPE.LINE, Full=(0.254, 0.5)).value_axis.tick_labels.number_format = code
    assert shown(deck)[0] == f"East: {east}"


def test_a_pie_gives_the_shares_that_it_shows(deck):
    chart(deck, XL_CHART_TYPE.PIE, Orders=(30, 90)).series[0].data_labels.show_percentage = True
    assert shown(deck) == ["East: 30 (25%)", "West: 90 (75%)"]


def test_a_series_or_point_that_is_not_drawn_is_left_out(deck):
    spacer, gain = chart(deck, XL_CHART_TYPE.COLUMN_STACKED, Base=(1, 2), Gain=(30, 40)).series
    spacer.format.fill.background()
    gain.points[0].format.fill.background()
    assert shown(deck) == ["West: 40"]


def test_a_white_series_is_left_out_unless_the_slide_is_dark(deck):
    spacer, _ = chart(deck, XL_CHART_TYPE.COLUMN_STACKED, Base=(1, 2), Gain=(30, 40)).series
    spacer.format.fill.solid()
    spacer.format.fill.fore_color.rgb = spacer.format.line.color.rgb = RGBColor(255, 255, 255)
    assert shown(deck) == ["East: 30", "West: 40"]
    deck.slides[0].background.fill.solid()
    deck.slides[0].background.fill.fore_color.rgb = RGBColor(0, 0, 80)
    assert shown(deck) == ["East: 1", "West: 2", "East: 30", "West: 40"]


def test_outer_categories_and_bubble_sizes(deck):
    data, bubbles = CategoryChartData(), BubbleChartData()
    for area, shops in (("North", "AB"), ("South", "A")):
        outer = data.add_category(area)
        for shop in shops:
            outer.add_sub_category(shop)
    data.add_series("Sales", (1, 2, 3))
    bubbles.add_series("Shops").add_data_point(4, 5, 60)
    deck.slides[0].shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *PLACE, data)
    deck.slides[0].shapes.add_chart(XL_CHART_TYPE.BUBBLE, *PLACE, bubbles)
    assert shown(deck) == ["North A: 1", "North B: 2", "South A: 3", "X: 4; Y: 5; Size: 60"]


def test_hidden_shapes_and_those_off_the_slide_are_left_out(deck):
    shapes = deck.slides[0].shapes
    shapes.add_textbox(*PLACE).text = "Open daily"
    shapes.add_textbox(Inches(-7), *PLACE[1:]).text = "Parked"
    group = shapes.add_group_shape()
    group.shapes.add_textbox(*PLACE).text = "Draft"
    group.element.xpath(".//p:cNvPr")[0].set("hidden", "1")
    assert shown(deck) == ["Open daily"]


def test_a_strict_deck_keeps_the_numbers_of_its_lists(tmp_path, deck):
    frame = deck.slides[0].shapes.add_textbox(*PLACE).text_frame
    for text, level, kind in (
        ("Mix", 0, "arabicPeriod"),
        ("Salt", 1, "alphaLcParenR"),
        ("Bake", 0, "arabicPeriod"),
    ):
        paragraph = frame.add_paragraph()
        paragraph.text, paragraph.level = text, level
        SubElement(paragraph._p.pPr, qn("a:buAutoNum"), type=kind)
    assert said(tmp_path / "a.pptx", strict(saved(deck))) == "1. Mix. a) Salt. 2. Bake."


def test_opendocument_lists_keep_their_numbers(tmp_path):
    style = (
        '<x:list-style s:name="L"><x:list-level-style-number x:level="1" s:num-format="1" s:num-suffix="."/>'
        '<x:list-level-style-number x:level="2" s:num-format="a" x:display-levels="2"/></x:list-style>'
    )
    item = "<x:list-item><x:p>{}</x:p>{}</x:list-item>".format
    body = (
        f'<x:list x:style-name="L">{item("Mix", "<x:list>" + item("Salt", "") + "</x:list>")}</x:list>'
        f'<x:list x:style-name="L" x:continue-numbering="true">{item("Bake", "")}</x:list>'
    )
    data = open_document(f"<o:text>{body}</o:text>", style)
    assert said(tmp_path / "a.odt", data) == "1. Mix. 1.a Salt. 2. Bake."


@pytest.mark.parametrize(
    "tick", ["202 603 m 204 600 l 209 608 l S", "202 601 6 6 re f", "200 599 10 10 re f", (202, 601, "X", 9)]
)
def test_a_drawn_box_keeps_its_tick(tmp_path, tick):
    boxes = ["72 599 10 10 re S", (87, 600, "By post"), "200 599 10 10 re S", (215, 600, "By van"), tick]
    text = said(tmp_path / "a.pdf", pdf([column(BEES) + boxes]))
    assert ("☐ By post" in text, "☒ By van" in text, "X" in text) == (True, True, False)


def test_the_squares_of_a_key_are_no_tick_boxes(tmp_path):
    key = ["72 599 10 10 re f", (87, 600, "Rye"), "0.8 g 200 599 10 10 re f 0 g", (215, 600, "Oat")]
    assert not set("☐☒") & set(said(tmp_path / "a.pdf", pdf([column(BEES) + key])))


def drawn(rows, xs):
    return [
        (x, 600 - 14 * y, text) for y, row in enumerate(rows) for x, text in zip(xs, row, strict=True) if text
    ]


SITES = [("Site", "Visitors", "Staff"), *((f"Site {c}", f"{n}70", f"{n}") for n, c in enumerate("ABCD", 1))]


def test_the_axis_of_a_chart_does_not_join_the_table_beside_it(tmp_path):
    axis = [(400, 544 + 15 * n, f"{20 * n + 20}%") for n in range(4)]
    text, warning = partly(tmp_path / "a.pdf", pdf([column(BEES) + drawn(SITES, (72, 172, 272)) + axis]))
    assert ("%" in text, "Site: Site D; Visitors: 470; Staff: 4." in text) == (False, True)
    assert "page 1: the values that a chart draws" in warning


def test_a_column_that_falls_by_equal_steps_is_no_axis(tmp_path):
    prices = [(372, 600 - 14 * y, text) for y, text in enumerate(("Fee", "40", "30", "20", "10"))]
    assert "Staff: 4; Fee: 10." in said(
        tmp_path / "a.pdf", pdf([column(BEES) + drawn(SITES, (72, 172, 272)) + prices])
    )


def test_figures_under_no_header_unsettle_a_pdf_table():
    rows = [(*row, extra) for row, extra in zip(SITES, ("", "", "31", "8", ""), strict=True)]
    data = pdf([column(BEES) + drawn(rows, (72, 172, 272, 400))])
    assert (tables(data, "pdf"), read_contents(data, "pdf").blocks[-2].text[-12:]) == ([], "Staff: 3 | 8")


def test_ticks_set_by_letter_spacing_go_to_their_own_columns(tmp_path):
    rules = [f"{x} 575 m {x} 615 l S" for x in (70, 150, 200, 250, 300)]
    rules += [f"70 {y} m 300 {y} l S" for y in (575, 595, 615)]
    names = [(x, 600, name) for x, name in ((155, "Ana"), (205, "Bo"), (255, "Cy"))]
    row = [(75, 580, "Keys"), "BT /F 10 Tf 93 Tc 165 580 Td (XX) Tj 0 Tc ET"]
    assert said(tmp_path / "a.pdf", pdf([column(BEES) + names + row + rules])).endswith(
        "Keys; Ana: X; Cy: X."
    )


GROUPS = (
    "<tr><th><th colspan=3>Sales<th colspan=2>Costs<tr><th>Shop<th>Web<th>Till<th>Van<th>Rent<th>Pay"
    "<tr><td>Quay<td>11<td>12<td>13<td>14<td>15<tr><td>Hill<td>21<td>22<td>23<td>24<td>25"
    "<tr><td>Mill<td>31<td>32<td>33<td>34<td>35"
)


@pytest.mark.parametrize(
    "rules",
    [
        "table{border:1px solid}td,th{border-left:1px solid}",
        "table{border-collapse:separate}th[colspan]{border-bottom:1px solid}",
    ],
)
def test_rules_settle_which_columns_a_label_heads(tmp_path, browser, rules):
    data = printout(
        browser, LOOKS["bare"] + "td+td{text-align:right}" + rules, f"<p>{BEES}</p><table>{GROUPS}</table>"
    )
    assert said(tmp_path / "a.pdf", data).endswith(
        "Sales Web: 31; Sales Till: 32; Sales Van: 33; Costs Rent: 34; Costs Pay: 35."
    )


def test_with_no_rules_uneven_groups_are_laid_out(tmp_path, browser):
    data = printout(browser, LOOKS["bare"], f"<p>{BEES}</p><table>{GROUPS}</table>")
    assert said(tmp_path / "a.pdf", data, unsettled=True).endswith("Mill | 31 | 32 | 33 | 34 | 35.")


def test_a_table_that_is_open_at_the_sides_keeps_its_outer_columns(tmp_path, browser):
    look = LOOKS["ruled"] + "tr>:first-child{border-left:0}tr>:last-child{border-right:0}"
    data = printout(browser, look, f"<p>{BEES}</p><table>{GROUPS[GROUPS.index('<tr><th>Shop') :]}</table>")
    assert said(tmp_path / "a.pdf", data).endswith(
        "Shop: Mill; Web: 31; Till: 32; Van: 33; Rent: 34; Pay: 35."
    )
