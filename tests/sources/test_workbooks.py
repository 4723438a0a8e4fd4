import struct
from datetime import datetime, time, timedelta

import openpyxl
import pytest

from agency.sources.readers.office.number_formats import as_shown
from tests.sources.samples import document, open_document, partly, said, saved, texts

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
            "Item,Cost\nRye,3\n\nStaff\nName,Role\nAna,Baker",
            ["Item: Rye; Cost: 3.", "Staff. Name: Ana; Role: Baker."],
        ),
        (
            "Plan,Price,,Area,Staff\nSolo,9,,North,14\nTeam,29",
            ["Plan: Solo; Price: 9.", "Plan: Team; Price: 29.", "Area: North; Staff: 14."],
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
