import struct
from datetime import datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.utils.datetime import MAC_EPOCH

from agency.sources.readers.office.number_formats import as_shown
from tests.sources.samples import document, open_document, partly, said, saved, strict, tables, texts

ACCOUNTS = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'
CITED = [("Fees, row 2", "Course: Crafts; Starts: 1 May 2024; Full: 25%.")]


def workbook(rows):
    book = openpyxl.Workbook()
    book.active.title = "Fees"
    for row in rows:
        book.active.append(row)
    return book


def cited(path, content):
    return [(passage.heading, passage.text) for passage in document(path, content).passages]


def test_xlsx_is_cited_by_sheet_and_row_with_values_as_shown(tmp_path):
    book = workbook([("Course", "Starts", "Full"), ("Crafts", datetime(2024, 5, 1), 0.25)])
    book.active["B2"].number_format, book.active["C2"].number_format = "d mmmm yyyy", "0%"
    assert cited(tmp_path / "a.xlsx", saved(book)) == CITED


def test_so_is_ods(tmp_path):
    rows = (
        "".join(f"<t:table-cell><x:p>{text}</x:p></t:table-cell>" for text in row)
        + '<t:table-cell t:number-columns-repeated="16000"/>'
        for row in (("Course", "Starts", "Full"), ("Crafts", "1 May 2024", "25%"))
    )
    table = "".join(f"<t:table-row>{row}</t:table-row>" for row in rows)
    table += '<t:table-row t:number-rows-repeated="1000000"><t:table-cell/></t:table-row>'
    body = f'<o:spreadsheet><t:table t:name="Fees">{table}</t:table></o:spreadsheet>'
    assert cited(tmp_path / "a.ods", open_document(body)) == CITED


def record(kind, layout="", *values, tail=b""):
    body = struct.pack(f"<{layout}", *values) + tail
    return struct.pack("<HH", kind, len(body)) + body


def compound_file(stream):
    """A header, a table of sectors, a directory, and the stream in eight sectors."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, child, start, size):
        text = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", text, len(text), kind, 1, free, free, child, start, size)

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    sectors = struct.pack("<10I", 0xFFFFFFFD, end, *range(3, 10), end)
    directory = entry("Root Entry", 5, 1, end, 0) + entry("Workbook", 2, free, 2, 4096)
    return (
        header.ljust(512, b"\xff")
        + sectors.ljust(512, b"\xff")
        + directory.ljust(512, b"\0")
        + stream.ljust(4096, b"\0")
    )


def test_so_is_xls(tmp_path):
    def start(kind):
        return record(0x809, "4H2I", 0x600, kind, 0, 1997, 0, 0)

    def label(y, x, text):
        return record(0x204, "4HB", y, x, 0, len(text), 0, tail=text.encode())

    head = start(5) + record(0x31, "5H6B", 200, 0, 0x7FFF, 400, 0, 0, 0, 0, 0, 1, 0, tail=b"A")
    head += record(0x41E, "2HB", 164, 11, 0, tail=b"d mmmm yyyy")
    head += b"".join(record(0xE0, "3H14x", 0, code, 0xFFF4) for code in (0, 164, 9, *[0] * 13))
    head += record(0x85, "I4B", len(head) + 20, 0, 0, 4, 0, tail=b"Fees") + record(0x0A)
    cells = [label(0, x, name) for x, name in enumerate(("Course", "Starts", "Full"))]
    cells += [
        label(1, 0, "Crafts"),
        record(0x203, "3Hd", 1, 1, 1, 45413),
        record(0x203, "3Hd", 1, 2, 2, 0.25),
    ]
    assert (
        cited(tmp_path / "a.xls", compound_file(head + start(16) + b"".join(cells) + record(0x0A))) == CITED
    )


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1218, "0.0%", "12.2%"),
        (0.256, "[>=1]0%;0.0%", "25.6%"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00001234, "General", "0.00001234"),
        (123456789012345, "General", "123456789012345"),
        (1200, "General", "1200"),
        (780.5, "#,##0", "781"),
        (1234.5, "[$€-407]#,##0.00", "€1,234.50"),
        (-1234.5, ACCOUNTS, "$(1,234.50)"),
        (0, ACCOUNTS, "$-"),
        (-5, "0;[Red]0", "-5"),
        (2_500_000, '0.0,,"m"', "2.5m"),
        (2134, "00000", "02134"),
        (datetime(2024, 5, 1), "mm-dd-yy", "2024-05-01"),
        (45413, "mmm-yy", "May-24"),
        (time(14, 30), "h:mm AM/PM", "2:30 PM"),
        (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
    ],
)
def test_number_formats(value, code, shown):
    assert as_shown(value, code) == shown


@pytest.mark.parametrize(
    ("sheet", "rows"),
    [
        (
            "Client,Coast Bakers\nContact,Dana\nBudget,12000\nTone,Warm",
            ["Client: Coast Bakers.", "Contact: Dana.", "Budget: 12000.", "Tone: Warm."],
        ),
        (
            "Item,Cost\nRye,3\n\nStaff\nName,Mail\nAna,a@b.test",
            ["Item: Rye; Cost: 3.", "Staff. Name: Ana; Mail: a@b.test."],
        ),
        (
            "Term,Use\nLevain,It raises the dough overnight",
            ["Term: Levain; Use: It raises the dough overnight."],
        ),
        ("Name,Shop\nAna,Quay\nBo,Quay\nCy,Quay", [f"Name: {n}; Shop: Quay." for n in ("Ana", "Bo", "Cy")]),
        ("Ana\nBo", ["Ana.", "Bo."]),
        (
            "Item,Cost,Item,Stock\nRye,3,Oat,40\nBun,2",
            ["Item: Rye; Cost: 3.", "Item: Bun; Cost: 2.", "Item: Oat; Stock: 40."],
        ),
        (
            "Plan,Price,,Area,Staff\nSolo,9,,North,14\nTeam,29",
            ["Plan: Solo; Price: 9.", "Plan: Team; Price: 29.", "Area: North; Staff: 14."],
        ),
        ("Plan,Price,,Area,Staff\nSolo,9,,North,14", ["Plan: Solo; Price: 9. Area: North; Staff: 14."]),
        (
            "Item,Cost\nRye,3,,Year,Rain\nOat,4,,2023,610\n\n,Shop,Staff,Tills\n,Quay,6,2",
            [
                "Item: Rye; Cost: 3.",
                "Item: Oat; Cost: 4. Year: 2023; Rain: 610.",
                "Shop: Quay; Staff: 6; Tills: 2.",
            ],
        ),
        ("Item,Q1,,Q2,Q3\nRye,3,,4,5", ["Item: Rye; Q1: 3; Q2: 4; Q3: 5."]),
        ("Item,Cost\nRye,3,New\nOat,4,Late", ["Item: Rye; Cost: 3 | New.", "Item: Oat; Cost: 4 | Late."]),
        (
            "Item,Cost\n\nRye,3\nOat,4\n\nAll,7",
            ["Item: Rye; Cost: 3.", "Item: Oat; Cost: 4.", "Item: All; Cost: 7."],
        ),
        (
            "Item,Cost\nRye,3\n\nOat,2\nBun,4",
            ["Item: Rye; Cost: 3.", "Item: Oat; Cost: 2.", "Item: Bun; Cost: 4."],
        ),
        (
            "Job,Hours\nKiln,12\n\nShelf\nWidth,40\nDepth,30",
            ["Job: Kiln; Hours: 12.", "Shelf. Width: 40.", "Shelf. Depth: 30."],
        ),
        (
            "Account,Main\nDay,Payee,Sum\nMonday,Mill,40",
            ["Account | Main. Day: Monday; Payee: Mill; Sum: 40."],
        ),
        (
            ",,Won,,,Due,,\nShop,In,Out,Kept,In,Out,Kept,All\nQuay,1,2,3,4,5,6,7",
            ["Shop: Quay; Won In: 1; Won Out: 2; Won Kept: 3; Due In: 4; Due Out: 5; Due Kept: 6; All: 7."],
        ),
        (
            ",Sales,,Costs,\nShop,Web,Till,Rent,Pay\nQuay,1,2,3,4",
            ["Shop: Quay; Sales Web: 1; Sales Till: 2; Costs Rent: 3; Costs Pay: 4."],
        ),
        ("Item,Cost\nRye,3\n\nSource: our tills", ["Item: Rye; Cost: 3.", "Source: our tills."]),
        (
            ",2023,,2024,\nShop,Sales,Profit,Sales,Profit\nQuay,700,42,780,95",
            ["Shop: Quay; 2023 Sales: 700; 2023 Profit: 42; 2024 Sales: 780; 2024 Profit: 95."],
        ),
    ],
)
def test_a_sheet_need_not_be_one_plain_table(tmp_path, sheet, rows):
    assert texts(document(tmp_path / "a.csv", sheet)) == rows


@pytest.mark.parametrize(
    ("sheet", "last"),
    [
        ("Rye,40,3.20\nOat,,3.60", "Oat | | 3.60."),
        ("Ana,Baker,Leeds\nBo,Driver,York", "First row: Ana | Baker | Leeds. Bo | Driver | York."),
        ("Client,Coast Bakers\nTone,Warm", "First row: Client | Coast Bakers. Tone | Warm."),
        ("Ana,ana@a.test,Leeds\nBo,bo@b.test,York", "Bo | bo@b.test | York."),
        (
            ",,Sales,,Costs,\nShop,Web,Till,Van,Rent,Pay\nQuay,1,2,3,4,5",
            "First rows: | | Sales | | Costs. Shop | Web | Till | Van | Rent | Pay. "
            "Quay | 1 | 2 | 3 | 4 | 5.",
        ),
    ],
)
def test_a_table_that_is_not_settled_is_laid_out_and_is_no_data(tmp_path, sheet, last):
    assert texts(document(tmp_path / "a.csv", sheet, unsettled=True))[-1] == last
    assert tables(sheet, "table") == []


def test_what_a_cell_does_not_show_is_left_out(tmp_path):
    price = CellRichText(TextBlock(InlineFont(strike=True), "£20 "), "£15")
    book = workbook([("Item", "Price", "Cost", "Was"), ("Rye", price, 2, 9)])
    book.active["C2"].number_format, book.active["D2"].font = ";;;", Font(strike=True)
    assert said(tmp_path / "a.xlsx", saved(book)) == "Item: Rye; Price: £15."


def test_a_strict_workbook_with_merged_cells_and_dates_from_1904(tmp_path):
    book = workbook([("Area", "Day", "Open"), ("North", datetime(2024, 5, 1), True), (None, None, False)])
    book.epoch, book.active["B2"].number_format = MAC_EPOCH, "d mmm yyyy"
    book.active.merge_cells("A2:A3")
    assert (
        said(tmp_path / "a.xlsx", strict(saved(book)))
        == "Area: North; Day: 1 May 2024; Open: TRUE. Area: North; Open: FALSE."
    )


def test_hidden_cells_are_left_out_with_a_warning(tmp_path):
    book = workbook([("Item", "Margin", "Cost"), ("Rye", 0.4, 3), ("Old", 0.1, 1)])
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
    text, warning = partly(tmp_path / "a.xlsx", saved(book))
    assert (text, "'Fees' has hidden rows or columns" in warning) == ("Item: Rye; Cost: 3.", True)


def test_a_formula_with_no_saved_result_is_warned_of(tmp_path):
    _, warning = partly(tmp_path / "a.xlsx", saved(workbook([("Item", "Cost"), ("Rye", 3), ("All", "=B2")])))
    assert "no saved result" in warning


def test_an_export_that_only_calls_itself_a_workbook(tmp_path):
    assert said(tmp_path / "a.xls", "Item\tCost\nRye\t3\n") == "Item: Rye; Cost: 3."


def test_a_hidden_row_or_column_does_not_cut_a_table_in_two(tmp_path):
    rows = [(item, 3, 0.4, "Mill", 9) for item in ("Rye", "Old", "Oat", "Cob")]
    book = workbook([("Item", "Cost", "Margin", "From", "Stock"), *rows])
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["C"].hidden = True
    [table] = tables(saved(book), "xlsx")
    assert table.rows == [(item, "3", "Mill", "9") for item in ("Rye", "Oat", "Cob")]
