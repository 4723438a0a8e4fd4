"""Which lines reach the judge after a change, however the prices are laid out. Figures repeat."""

import io
import re
from pathlib import Path

import docx
import openpyxl
import pytest

import agency
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.parse import parse
from agents.piece.types import empty_piece
from agents.stale.changes import changes_between, identities, stands
from agents.stale.suspects import suspects_in
from tests.reuse.judging import ruling
from tests.reuse.shop import citing
from tests.sources.samples import document, pdf

HEADER = ["Plan", "Monthly price", "Users", "Support"]
PLANS = {
    "Starter": ["$9", 3, "Email"],
    "Pro": ["$29", 12, "Phone"],
    "Team": ["$79", 29, "Phone"],
    "Backup add-on": ["$9", 1, "Email"],
}
TITLE = "Why Pro is worth $29"
# Each cites the plans that it names, unless it starts with "We".
LINES = [
    "Starter sets you back $9 each month.",
    "A small shop of 3 fits on Starter.",
    "Pro costs twenty-nine dollars.",
    "Twelve people can share Pro.",
    "Pro comes with phone support.",
    "Team takes 29 users, for $79.",
    "Backups are another $9.",
    "Pro is $29, while Team has room for 29 people.",
    "We think 29 dollars buy a lot.",
    "We open at 9 each morning.",
]


def table(rows):
    return "\n".join(f"|{'|'.join(map(str, row))}|" for row in [rows[0], "-" * len(rows[0]), *rows[1:]])


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([int(cell[1:]) if str(cell)[0] == "$" else cell for cell in row])
    for cell in book.active["B"]:
        cell.number_format = '"$"#,##0.00'
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def word(rows):
    made = docx.Document()
    for cells, row in zip(made.add_table(len(rows), 4).rows, rows, strict=True):
        for cell, text in zip(cells.cells, row, strict=True):
            cell.text = str(text)
    made.save(saved := io.BytesIO())
    return saved.getvalue()


def cards(rows):
    return "<h1>Pricing</h1>" + "".join(
        f"<div><h3>{plan}</h3><p><b>{price}</b>/month</p>"
        f"<ul><li>Up to {users} users<li>{how} support</ul></div>"
        for plan, price, users, how in rows[1:]
    )


LAYOUTS = {
    "table.md": table,
    "columns.md": lambda rows: table(list(zip(*rows, strict=True))),
    "sheet.csv": lambda rows: "\n".join(",".join(map(str, row)).replace("$", "") for row in rows),
    "book.xlsx": workbook,
    "table.docx": word,
    "table.pdf": lambda rows: pdf(
        [[(50 + 130 * x, 700 - 18 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]]
    ),
    "cards.html": cards,
    "headless.html": lambda rows: cards(rows).replace("h3>", "div>"),
    "prose.md": lambda rows: " ".join(
        f"{plan} is {price[1:]} USD a month for {users} users, with {how.lower()} support."
        for plan, price, users, how in rows[1:]
    ),
}


def read(name, plans):
    return document(
        Path(name), LAYOUTS[name]([HEADER, *([plan, *row] for plan, row in plans.items())])
    ).passages


def suspects(name, plans, lines=LINES):
    """By sentence, the new passages that the judge gets with it."""
    then, now = read(name, PLANS), read(name, plans)
    kept = {f"E{number}": passage for number, passage in enumerate(then, 1)}

    def cited(line):
        named = re.findall("Starter|Pro|Team|Backup", line)
        ids = [id_ for id_, p in kept.items() if any(each in p.heading + p.text for each in named)]
        return f"{line[:-1]}{''.join(f'[{id_}]' for id_ in ids)}."

    copy = parse("\n\n".join([f"# {TITLE}", *map(cited, lines)]))
    piece = apply(empty_piece(), align(empty_piece(), copy), by="model")
    changes = changes_between(
        [p for p in then if not stands(p, identities(now))],
        [p for p in now if not stands(p, identities(then))],
    )
    return {
        s.sentence["text"]: " ".join(p.text for p in s.news) for s in suspects_in(piece, kept, changes, "en")
    }


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("others", [{}, {"Plus": ["$29", 6, "Email"], **dict(reversed(PLANS.items()))}])
def test_every_line_with_the_old_price_reaches_the_judge_beside_the_new_one(name, others):
    sums = ["That is $348 a year for Pro.", "We say $348 is fair."]

    found = suspects(name, others | PLANS | {"Pro": ["$35", 12, "Phone"]}, [*LINES, *sums])

    assert [
        line for line in (TITLE, LINES[2], LINES[7], LINES[8], *sums) if "35" not in found.get(line, "")
    ] == []


@pytest.mark.parametrize("name", ["sheet.csv", "book.xlsx", "cards.html"])
def test_rows_in_another_order_are_no_change(name):
    assert suspects(name, dict(reversed(PLANS.items()))) == {}


def written_from(provider, rows, text):
    Path("prices.csv").write_text("\n".join(rows), encoding="utf-8")
    provider.scripts |= {"prose": citing(text), "Resized": {"fixes": []}}
    path = Path(agency.run("What a kettle and seats cost", sources="prices.csv", words=100).path)
    del provider.scripts["prose"]
    return path


@pytest.mark.parametrize("is_careful", [True, False])
def test_a_row_that_is_gone_lends_its_price_to_no_other(provider, is_careful):
    rows = ["Item,Size,Price", "Copper kettle,Small,£20", "Iron kettle,Large,£31"]
    text = "The small copper kettle costs £20 {Copper}. The large iron kettle costs £31 {Iron}."
    path = written_from(provider, rows, text)
    Path("prices.csv").write_text("\n".join([rows[0], "Glass teapot,Small,£8", rows[2]]), encoding="utf-8")
    if is_careful:
        provider.scripts["Recheck"] = ruling(gone=["copper"])

    agency.refresh(1)

    now = path.read_text(encoding="utf-8")
    assert ("copper" in now.lower(), "iron kettle costs £31" in now) == (False, True)


def test_a_new_top_row_does_not_shift_the_prices(provider):
    rows = ["Seats,Price", "5,£50", "10,£90", "25,£200"]
    path = written_from(provider, rows, "A team of 10 seats has a price of £90 {£90}.")
    Path("prices.csv").write_text("Seats,Price\n2,£25\n5,£55\n10,£95\n25,£210", encoding="utf-8")
    provider.scripts["Recheck"] = ruling({"£90": ("Seats: 10; Price: £95", "£95")})
    provider.scripts["Judgement"] = {"unsupported": []}

    agency.refresh(1)

    assert "A team of 10 seats has a price of £95" in path.read_text(encoding="utf-8")
