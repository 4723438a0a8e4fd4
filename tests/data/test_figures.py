"""What code works out from a table, however its file is written."""

import io
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from agency.sources.documents import from_contents
from agency.sources.files import read_contents, type_of
from agency.sources.raw_tables import raw_table
from agents.data import dataset
from agents.data.columns import typed
from agents.data.dataset import BadQuery, dataset_of
from agents.data.results import data_in

SALES = [
    (
        date(2023 + n // 12, n % 12 + 1, 14),
        ("North", "South", "Total Eclipse")[n % 3],
        1000.25 + 111 * n,
        n % 7,
    )
    for n in range(24)
]


def tables_of(data, suffix="csv"):
    source = Path(f"/sales.{suffix}")
    document = from_contents(read_contents(data, type_of(source)), source=str(source), title="")
    return [raw_table(stored, document.passages[0]) for stored in document.tables]


def figures(data, type_="csv"):
    [table] = tables_of(data, type_)
    return [(each.result.columns, each.result.rows) for each in dataset_of(table).ordinary]


def plain():
    return "Day,Shop,Sales (€),Returns\n" + "".join(f"{d},{s},{v},{r}\n" for d, s, v, r in SALES)


def test_a_german_csv_and_a_dressed_workbook_give_the_same_figures():
    money = str.maketrans(",.", ".,")
    rows = (f"{d:%d.%m.%Y};{s};{f'{v:,.2f}'.translate(money)} €;{r}\n" for d, s, v, r in SALES)
    book, saved = openpyxl.Workbook(), io.BytesIO()
    total = sum(row[2] for row in SALES)
    for row in [
        ["Sales by shop"],
        [],
        ["Day", "Shop", "Sales", "Returns"],
        [None, None, "(€)", None],
        *SALES,
    ]:
        book.active.append(row)
    book.active.append(["Total", None, total, sum(row[3] for row in SALES)])
    for cell in book.active["C"]:
        cell.number_format = "#,##0.00"
    book.save(saved)

    expected = figures(plain())
    assert figures("Day;Shop;Sales;Returns\n" + "".join(rows)) == expected
    assert figures(saved.getvalue(), "xlsx") == expected
    results = {columns[:3]: rows for columns, rows in expected}
    assert results["total Sales (€)", "mean Sales (€)", "lowest Sales (€)"] == (
        (54642, 2276.75, 1000.25, 3553.25),
    )
    assert [row[:3] for row in results["year", "rows", "total Sales (€)"]] == [
        ("2023", 12, 19329),
        ("2024", 12, 35313),
    ]
    assert results["month of the year", "rows", "mean monthly total Sales (€)"][0][:3] == ("Jan", 2, 1666.25)
    assert results["Day", "Shop", "Sales (€)"] == (("2023-01-14", "North", 1000.25),)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        ("£1,200|(£50.50)|NA|", "number", [1200, -50.5, None, None]),
        ("25%|7,5 %|-", "number", [25, 7.5, None]),
        ("950|1.200|13.050", "number", [950, 1200, 13050]),
        ("1 234,5|−2|1'000", "number", [1234.5, -2, 1000]),
        ("0.125|1.250|3", "number", [0.125, 1.25, 3]),
        ("1,23,456|7|1.5e3", "number", [123456, 7, 1500]),
        ("£5|€6|£7", "text", ["£5", "€6", "£7"]),
        ("950|1.2k|800", "text", ["950", "1.2k", "800"]),
        ("12%|0.4|3%", "text", ["12%", "0.4", "3%"]),
        ("12%|0|3%", "number", [12, 0, 3]),
        ("120.00|45.50-|7", "number", [120, -45.5, 7]),
        ("007|012|345", "text", ["007", "012", "345"]),
        ("3.7.0|3.8.1|3.9.2", "text", ["3.7.0", "3.8.1", "3.9.2"]),
        ("North|NORTH|North.|Ｎｏｒｔｈ|South", "text", ["North"] * 4 + ["South"]),
        ("１２．５|3", "number", [12.5, 3]),
        ("45292|45323", "date", ["2024-01-01", "2024-02-01"]),
        ("2019|2020|2021", "year", [2019, 2020, 2021]),
        ("03/04/2024|25/04/2024", "date", ["2024-04-03", "2024-04-25"]),
        ("03/04/2024|04/25/2024", "date", ["2024-03-04", "2024-04-25"]),
        ("03/04/2024|05/04/2024", "text", ["03/04/2024", "05/04/2024"]),
        ("May 2024|Jun 2024|July 2024", "date", ["2024-05", "2024-06", "2024-07"]),
        ("2024-05-01T09:30|2024-05-02", "date", ["2024-05-01 09:30", "2024-05-02"]),
    ],
)
def test_a_column_is_typed_as_it_is_shown(cells, kind, values):
    [column], _ = typed(["Date"], [[cell] for cell in cells.split("|")], ".")
    assert (column.kind, column.values) == (kind, values)


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("a 1|b 2|North_total 3|c 5|d 6|South_total 11|Grand_total 14", [1, 2, 5, 6]),
        ("World 31|a 1|b 2|c 4|d 8|e 16", [1, 2, 4, 8, 16]),
        ("a 1|b 2|c 4|_ 7", [1, 2, 4]),
        ("a 2|b 4|c 9|Total 15|Average 5", [2, 4, 9]),
        ("a 2|b 4|c 9|Total 15|Average_per_shop 5", [2, 4, 9]),
        ("a 2|b 4|c 9|Monthly_avg. 5|Total 15", [2, 4, 9]),
        ("a 1|b 2|c 3", [1, 2, 3]),
        ("a 1|Total_Eclipse 9|c 4", [1, 9, 4]),
        ("Jan 10|Feb 25|Mar 31|Q1 66|Apr 12|May 14|Jun 17|Q2 43|Jul 8|Year 117", [10, 25, 31, 12, 14, 17, 8]),
        ("a 10|b 20|c 30|d 20|e 30|f 50", [10, 20, 30, 20, 30, 50]),
        ("Good 1|Poor 9|Fine 3|Average 4", [1, 9, 3, 4]),
    ],
)
def test_rows_of_totals_are_not_counted(rows, kept):
    cells = [[cell.replace("_", " ").strip() for cell in row.split()] for row in rows.split("|")]
    assert typed(["Name", "Value"], cells, ".")[0][1].values == kept


def test_a_manuals_small_table_is_not_summed_up():
    rows = "".join(f"<tr><td>limit {name}</td><td>{n * 100}</td></tr>" for n, name in enumerate("abcdef"))
    page = f"<p>These are the limits.</p><table><tr><th>Name</th><th>Default</th></tr>{rows}</table>"
    tables = tables_of(page, "html")
    assert (len(tables), data_in(tables)) == (1, [])


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM data",
        "SELECT 1 FROM data; DROP TABLE data",
        "ATTACH 'data.db' AS other",
        "PRAGMA table_info(data)",
        "SELECT sql AS data FROM sqlite_master",
        "SELECT random() FROM data LIMIT 1",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n, data",
        "SELECT SUM(a.Returns) FROM data a, data b, data c, data d, data e, data f, data g",
        "SELECT a.Shop FROM data a, data b",
        'SELECT SUM("Profit") FROM data',
        "SELECT SUM(Returns) FROM data WHERE Shop = 'Nord'",
        "SELECT 999 AS data",
        "SELECT printf('%.1f', AVG(Returns)) FROM data",
        "SELECT COUNT(*) FROM data WHERE ROUND(Returns / 2) = 1",
    ],
)
def test_a_query_can_only_read_a_little(query, monkeypatch):
    monkeypatch.setattr(dataset, "SECONDS", 0.05)
    [table] = tables_of(plain())
    with pytest.raises(BadQuery):
        dataset_of(table).ask(query)
    monkeypatch.undo()
    assert dataset_of(table).ask('SELECT COUNT("Sales (€)") FROM data;').result.rows == ((24,),)


@pytest.mark.parametrize(
    ("values", "mean"), [("81.4,81.5", 81.45), ("81.4,81.498", 81.449), ("81,81.998", 81.499)]
)
def test_a_figure_is_never_rounded_so_that_rounding_it_again_goes_wrong(values, mean):
    [table] = tables_of("Shop,Full\n" + "".join(f"Quay,{value}\n" for value in values.split(",")))
    assert dataset_of(table).ask("SELECT ROUND(AVG(Full), 1) FROM data").result.rows == ((mean,),)
