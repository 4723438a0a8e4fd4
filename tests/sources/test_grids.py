"""One table, however it comes: as a page, a Word file, typed text or a printout."""

import docx
import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agency.sources.cells import Cell, spread
from agency.sources.grid import table_blocks
from tests.sources.samples import BEES, column, document, pdf, said, saved, tables

TABLES = {
    "two header rows": (
        "<tr><th rowspan=2>Shop<th colspan=2>2023<th colspan=2>2024<tr><th>Sales<th>Profit<th>Sales<th>Profit"
        "<tr><td>Quay<td>700<td>42<td>780<td>95<tr><td>Station<td><td><td>120<td>(4)",
        "Shop: Quay; 2023 Sales: 700; 2023 Profit: 42; 2024 Sales: 780; 2024 Profit: 95. "
        "Shop: Station; 2024 Sales: 120; 2024 Profit: (4).",
    ),
    "a blank corner": (
        "<tr><th><th>Starter<th>Team<tr><td>Price<td>$9<td>$29<tr><td>Audit log<td><td>Yes",
        "Price; Starter: $9; Team: $29. Audit log; Team: Yes.",
    ),
    "cells that wrap": (
        "<tr><th>Feature<th>Use<th>Plan"
        "<tr><td>Orders<td style='width:9em'>Repeats each week. Holidays are skipped, and so is Sunday<td>All"
        "<tr><td>Invoices<td>Monthly<td>Pro",
        "Feature: Orders; Use: Repeats each week. Holidays are skipped, and so is Sunday; Plan: All. "
        "Feature: Invoices; Use: Monthly; Plan: Pro.",
    ),
    "a bold total": (
        "<tr><th>Item<th>2023<th>2024<tr><td><b>Income</b><td><b>800</b><td><b>900</b><tr><td>Pay<td>50<td>52",
        "Item: Income; 2023: 800; 2024: 900. Item: Pay; 2023: 50; 2024: 52.",
    ),
    "groups": (
        "<tr><th>Item<th>Note<th>2024<tr><td><b>Income</b><td><td><tr><td>Sales<td>3<td>1,430"
        "<tr><td><b>Costs</b><td><td><tr><td>Flour<td><td>310",
        "Income. Item: Sales; Note: 3; 2024: 1,430. Costs. Item: Flour; 2024: 310.",
    ),
    "figures as names": (
        "<tr><th>Copies<th>100<th>250<tr><td>Flyer<td>£20<td>£35<tr><td>Poster<td>£30<td>£55",
        "Copies: Flyer; 100: £20; 250: £35. Copies: Poster; 100: £30; 250: £55.",
    ),
    "a label that spans": (
        "<tr><th>Item<th>Count<th>Sum<tr><td>Rye<td>40<td>£128<tr><td colspan=2>Total<td>£128",
        "Item: Rye; Count: 40; Sum: £128. Item: Total; Sum: £128.",
    ),
    "no header": (
        "<tr><td>Monday<td>Rye<td>£3.20<tr><td>Friday<td>Spelt<td>£3.60",
        "Monday | Rye | £3.20. Friday | Spelt | £3.60.",
    ),
    "a word among figures": (
        "<tr><td>Ana<td>Baker<td>Away<tr><td>Bo<td>Baker<td>12<tr><td>Cy<td>Driver<td>14",
        "First row: Ana | Baker | Away. Bo | Baker | 12. Cy | Driver | 14.",
    ),
    "a word over the only figures": (
        "<tr><td>Rye<td>Large<td>On request<tr><td>Spelt<td>Small<td>£3.20<tr><td>Oat<td>Tin<td>£3.60",
        "First row: Rye | Large | On request. Spelt | Small | £3.20. Oat | Tin | £3.60.",
    ),
    "one word over all the figures": (
        "<tr><td>Monday<td>Closed<td>Closed<tr><td>Tuesday<td>9:00<td>17:00<tr><td>Friday<td>8:00<td>14:00",
        "First row: Monday | Closed | Closed. Tuesday | 9:00 | 17:00. Friday | 8:00 | 14:00.",
    ),
    "a plain second row that may be names or values": (
        "<tr><td>Shop<td>Jan<td>Feb<tr><td>Name<td>Actual<td>Plan<tr><td>Quay<td>700<td>42<tr><td>Hill<td><td>20",
        "First rows: Shop | Jan | Feb. Name | Actual | Plan. Quay | 700 | 42. Hill | | 20.",
    ),
    "a plain second row under a bold one": (
        "<tr><th>Shop<th>Jan<th>Feb<tr><td>Name<td>Actual<td>Plan<tr><td>Quay<td>700<td>42",
        "First rows: Shop | Jan | Feb. Name | Actual | Plan. Quay | 700 | 42.",
    ),
    "a plain header over few rows": (
        "<tr><td>Loaf<td>Shape<td>Price<tr><td>Spelt<td>Round<td>£3.20<tr><td>Oat<td>Tin<td>£3.60",
        "First row: Loaf | Shape | Price. Spelt | Round | £3.20. Oat | Tin | £3.60.",
    ),
    "labels down the side": (
        "<tr><th>Colour<td>Red<td>Blue<tr><th>Price<td>£9<td>£12",
        "Colour: Red; Blue. Price: £9; £12.",
    ),
    "two bold rows with no spans": (
        "<tr><td><b>Shop</b><td><b>Jan</b><td><b>Feb</b><tr><td><b>Name</b><td><b>Actual</b><td><b>Plan</b>"
        "<tr><td>Quay<td>700<td>42<tr><td>Hill<td>300<td>20",
        "Shop Name: Quay; Jan Actual: 700; Feb Plan: 42. Shop Name: Hill; Jan Actual: 300; Feb Plan: 20.",
    ),
    "two plain rows with no spans": (
        "<tr><td><td>2023<td>2024<td>2024<tr><td>Area<td>Actual<td>Actual<td>Budget"
        "<tr><td>North<td>120<td>130<td>140",
        "Area: North; 2023 Actual: 120; 2024 Actual: 130; 2024 Budget: 140.",
    ),
    "names and values": (
        "<tr><td>Weight<td>2.4 kg<tr><td>Warranty<td>2 years",
        "Weight: 2.4 kg. Warranty: 2 years.",
    ),
    "two plain columns": (
        "<tr><td>Deposit<td>Daily rate<tr><td>£50<td>£240",
        "Deposit: £50; Daily rate: £240.",
    ),
}
LOOKS = {
    "ruled": "td,th{border:1px solid;padding:4px 8px}",
    "striped": "table{width:100%}td,th{padding:8px 12px}th,tr:nth-child(even){background:#ddd}",
    "lined": "table{width:100%}td,th{border-bottom:1px solid;padding:6px 14px;vertical-align:top}"
    "th:not([colspan]){text-align:left}td+td{text-align:right}",
    "bare": "td,th{padding:2px 14px}",
}
each_table = pytest.mark.parametrize(("rows", "reading"), TABLES.values(), ids=TABLES)


@each_table
def test_on_a_page(tmp_path, rows, reading):
    assert said(tmp_path / "a.html", f"<meta charset=utf-8><table>{rows}</table>", "|" in reading) == reading


@each_table
def test_in_word(tmp_path, rows, reading):
    word, lines, taken = docx.Document(), lxml.html.fromstring(f"<table>{rows}</table>"), set()
    table = word.add_table(len(lines), sum(int(cell.get("colspan", 1)) for cell in lines[0]))
    for y, line in enumerate(lines):
        for cell in line:
            x = next(x for x in range(9) if (y, x) not in taken)
            down, across = int(cell.get("rowspan", 1)), int(cell.get("colspan", 1))
            taken |= {(y + a, x + b) for a in range(down) for b in range(across)}
            merged = table.cell(y, x).merge(table.cell(y + down - 1, x + across - 1))
            merged.paragraphs[0].add_run(cell.text_content()).bold = cell.tag == "th" or len(cell) > 0
    assert said(tmp_path / "a.docx", saved(word), "|" in reading) == reading


def printout(browser, look, html):
    page = browser.new_page()
    page.set_content(
        f"<style>body{{font:11pt sans-serif}}table{{border-collapse:collapse}}{look}</style>{html}"
    )
    data = page.pdf(print_background=True)
    page.close()
    return data


@pytest.mark.parametrize("look", LOOKS.values(), ids=LOOKS)
def test_printed(tmp_path, browser, look):
    html = "".join(
        f"<h2>{name}</h2><table style='break-inside:avoid'>{rows}</table>"
        for name, (rows, _) in TABLES.items()
    )
    passages = document(
        tmp_path / "a.pdf",
        printout(browser, look + "h2{break-after:avoid}", f"<p>{BEES}</p>{html}"),
        unsettled=True,
    ).passages
    found = {name: " ".join(p.text for p in passages if p.heading == name) for name in TABLES}
    assert found == {name: reading for name, (_, reading) in TABLES.items()}


@pytest.mark.parametrize(("look", "head"), [("ruled", "thead"), ("ruled", "tbody"), ("striped", "tbody")])
def test_a_table_that_runs_over_a_page_keeps_its_header_and_caption(tmp_path, browser, look, head):
    rows = "".join(f"<tr><td>Shop {n}<td>Ness<td>{n}0" for n in range(1, 50))
    html = (
        f"<p>Table 1: Sales in thousands</p><table><{head}><tr><th>Name<th>Town<th>Sales<tbody>{rows}</table>"
    )
    last = document(tmp_path / "a.pdf", printout(browser, LOOKS[look], html)).passages[-1]
    assert last.page == 2
    assert last.text.startswith("Table 1: Sales in thousands. Name: Shop")
    assert last.text.endswith("Name: Shop 49; Town: Ness; Sales: 490.")


def test_a_pdf_table_may_be_drawn_a_column_at_a_time(tmp_path):
    columns = [("Site", "East", "West"), ("Visitors", "7,900", "6,100"), ("Staff", "4", "3")]
    table = [
        (72 + 100 * x, 600 - 14 * y, text) for x, each in enumerate(columns) for y, text in enumerate(each)
    ]
    assert said(tmp_path / "a.pdf", pdf([column(BEES) + table])).endswith(
        "Site: West; Visitors: 6,100; Staff: 3."
    )


@pytest.mark.parametrize(
    "typed",
    [
        "Plan\tPrice\tSeats\nSolo\t$9\t1\nTeam\t\t10",
        "Plan    Price   Seats\n-----   -----   -----\nSolo    $9      1\nTeam            10",
        "+--+--+--+\n| Plan | Price | Seats |\n+--+--+--+\n| Solo | $9 | 1 |\n| Team | | 10 |\n+--+--+--+",
        "| Plan | Price | Seats |\n|--|--|--|\n| Solo | $9 | 1 |\n| Team | | 10 |",
    ],
)
def test_typed(tmp_path, typed):
    assert said(tmp_path / "a.txt", typed) == "Plan: Solo; Price: $9; Seats: 1. Plan: Team; Seats: 10."


@pytest.mark.parametrize(
    ("html", "reading"),
    [
        ("<table><caption>In tonnes</caption>{}</table>", "In tonnes. "),
        ("<figure><table>{}</table><figcaption>In tonnes</figcaption></figure>", "In tonnes. "),
        ("<p>Flour (tonnes)</p><table>{}</table>", "Flour (tonnes). "),
    ],
)
def test_a_caption_goes_with_every_passage_of_its_table(tmp_path, html, reading):
    rows = "<tr><th>Mill<th>Flour" + "".join(f"<tr><td>Mill {n}<td>{n}" for n in range(60))
    passages = document(tmp_path / "a.html", html.format(rows)).passages
    assert len(passages) > 1
    assert all(passage.text.startswith(f"{reading}Mill: Mill") for passage in passages)


def test_one_word_over_many_figures_is_a_header(tmp_path):
    rows = "".join(f"<tr><td>Rye<td>Tin<td>{n}" for n in range(10))
    text = said(tmp_path / "a.html", f"<table><tr><td>Loaf<td>Shape<td>Left{rows}</table>")
    assert text.endswith("Loaf: Rye; Shape: Tin; Left: 9.")


def test_a_cell_that_spans_belongs_to_each_row_and_column(tmp_path):
    rows = "<tr><th>Site<th>Staff<th>Guests<tr><td rowspan=2>North<td colspan=2>Free<tr><td>£1<td>£2"
    assert said(tmp_path / "a.html", f"<table>{rows}</table>") == (
        "Site: North; Staff: Free; Guests: Free. Site: North; Staff: £1; Guests: £2."
    )


def test_a_centred_cell_spans_with_no_rules_to_show_it(tmp_path, browser):
    html = (
        "<h2>Down</h2><table><tr><th>Area<th>Shop<th>Sales<tr><td rowspan=3>North<td>Quay<td>12"
        "<tr><td>Hill<td>8<tr><td>Mill<td>7<tr><td><td>All<td>27</table>"
        "<h2>Across</h2><table><tr><th>Item<th>Members<th>Visitors<tr><td>Pool<td>£2<td>£5"
        "<tr><td>Parking<td colspan=2 align=center>Free<tr><td>Gym<td><td>£8</table>"
    )
    text = said(tmp_path / "a.pdf", printout(browser, LOOKS["bare"], f"<p>{BEES}</p>{html}"))
    assert "Area: North; Shop: Mill; Sales: 7. Shop: All; Sales: 27." in text
    assert text.endswith("Item: Parking; Members: Free; Visitors: Free. Item: Gym; Visitors: £8.")


def test_columns_a_space_apart_are_still_columns(tmp_path):
    # A sheet sets figures to the right and words to the left, so they nearly touch.
    rows = [(72, "Qty", "Item", "Cost"), (89, "12", "Rye loaf", "3.20"), (94.5, "4", "Spelt", "3.60")]
    table = [
        (x, 600 - 14 * y, text)
        for y, (left, *cells) in enumerate(rows)
        for x, text in zip((left, 103, 180), cells, strict=True)
    ]
    assert said(tmp_path / "a.pdf", pdf([column(BEES) + table])).endswith(
        "Qty: 12; Item: Rye loaf; Cost: 3.20. Qty: 4; Item: Spelt; Cost: 3.60."
    )


def test_a_caption_stays_over_its_table_when_the_foot_is_drawn_first(tmp_path):
    rows = [("Site", "Visitors", "Staff"), ("East", "7,900", "4")]
    table = [(72 + 150 * x, 600 - 14 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row)]
    page = [(300, 300, "Open daily."), (72, 630, "Table 1: In May"), *table]
    assert said(tmp_path / "a.pdf", pdf([page])).startswith("Table 1: In May. Site: East; Visitors: 7,900")


def test_the_paragraphs_of_a_cell_stay_apart(tmp_path):
    rows = "<tr><th>Plan<th><p>Comes</p><p>with</p><tr><td>Care<td><p>Backups</p><p>24 hours of help</p>"
    assert said(tmp_path / "a.html", f"<table>{rows}</table>") == (
        "Plan: Care; Comes with: Backups, 24 hours of help."
    )


def test_tables_that_stand_close_keep_their_own_headers(tmp_path, browser):
    both = (
        "<table><tr><th>Plan<th>Price<tr><td>Solo<td>9<tr><td>Team<td>29</table>"
        "<table><tr><th>Area<th>Staff<tr><td>North<td>14<tr><td>South<td>22</table>"
    )
    data = printout(
        browser, LOOKS["bare"], f"<p>{BEES}</p><div style='display:grid;gap:20px;width:24em'>{both}</div>"
    )
    assert said(tmp_path / "a.pdf", data).endswith(
        "Plan: Solo; Price: 9. Plan: Team; Price: 29. Area: North; Staff: 14. Area: South; Staff: 22."
    )


def test_a_sign_in_a_cell_of_its_own_joins_its_figure(tmp_path):
    rows = "<tr><th>Item<th colspan=2>2024<tr><td>Sales<td>$<td>1,430"
    assert said(tmp_path / "a.html", f"<table>{rows}</table>") == "Item: Sales; 2024: $1,430."


def test_a_subtotal_in_header_cells_names_nothing(tmp_path):
    rows = "<tr><th>Item<th>Sum<tr><td>Rye<td>4<tr><th>Subtotal<th>4<tr><td>Tax<td>1"
    assert said(tmp_path / "a.html", f"<table>{rows}</table>").endswith("Sum: 4. Item: Tax; Sum: 1.")


def test_a_settled_table_is_also_data():
    rows = "".join(f"<h2>{name}</h2><table>{TABLES[name][0]}</table>" for name in ("no header", "groups"))
    [table] = tables(rows.encode(), "html")
    assert (table.origin.heading, table.columns) == ("groups", ("Item", "Note", "2024", "Group"))
    assert table.rows == [("Sales", "3", "1,430", "Income"), ("Flour", "", "310", "Costs")]


def test_a_sheet_as_data_has_its_title_and_units():
    [table] = tables(b"Weather\n\nDay;Rain\n;mm\nMonday;1,5\nFriday;0,2\nTotal;1,7", "table")
    assert (table.origin.heading, table.origin.parents, table.columns) == (
        "Weather",
        (),
        ("Day", "Rain (mm)"),
    )
    assert (table.rows[0], table.origin.position, table.last) == (("Monday", "1,5"), 0, 2)


cells = st.builds(
    Cell,
    st.sampled_from(["", "Rye", "Cost:", "12", "2024", "$", "-"]),
    *(st.integers(1, 2), st.integers(1, 2), st.booleans(), st.booleans()),
)


@given(st.lists(st.lists(cells, max_size=4), max_size=5))
def test_any_grid_keeps_its_last_value(rows):
    found = table_blocks(spread([*rows, [Cell("Spelt"), Cell("987")], []]))
    assert any("987" in block.text for block in found)
