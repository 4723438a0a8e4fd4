"""Which lines a change makes stale, however the prices are laid out. Several things share each figure."""

import io
import re
from pathlib import Path

import docx
import openpyxl
import pytest
from agency.revisions.comparing import Text, fate_of
from agents.draft import outline
from agents.draft.outdated import Outdated

from agency.revisions.rereading import Comparison
from tests.sources.samples import document, pdf

HEADER = ["Plan", "Monthly price", "Users", "Support"]
PLANS = {
    "Starter": ["$9", 3, "Email"],
    "Pro": ["$29", 12, "Phone"],
    "Team": ["$79", 29, "Phone"],
    "Backup add-on": ["$9", 1, "Email"],
}
TITLE, DESCRIPTION = "Why Pro is worth $29", "Get going with Starter from $9."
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
DEARER = {
    "Why Pro is worth $35",
    "Pro costs 35 dollars.",
    "Pro is $35, while Team has room for 29 people.",
    "We think 35 dollars buy a lot.",
}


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


def mended(name, plans, lines=LINES):
    """The stale lines, with the new figures in them."""
    kept = {f"E{number}": passage for number, passage in enumerate(read(name, PLANS), 1)}

    def cited(line):
        named = re.findall("Starter|Pro|Team|Backup", line)
        ids = [
            id_ for id_, passage in kept.items() if any(n in passage.heading + passage.text for n in named)
        ]
        return f"{line[:-1]}{''.join(f'[{id_}]' for id_ in ids)}."

    section = {**outline.new_section("1", "body", "Plans"), "text": "\n\n".join(map(cited, lines))}
    state = {"brief": {"language": "en"}, "title": TITLE, "fields": {"description": DESCRIPTION}}
    then, now = Text(kept.values()), Text(read(name, plans))
    fates = {
        id_: fate_of(passage, now, then, list) for id_, passage in kept.items() if not now.holds(passage)
    }
    found = Outdated({**state, "sections": [section]}, Comparison(fates).superseded(), kept).suspects()
    return {re.sub(r"\[E\d+\]", "", each.with_new_figures()) for each in found if each.is_stale}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_figure_is_stale_only_where_it_is_said_of_the_thing_that_changed(name):
    assert mended(name, PLANS | {"Pro": ["$35", 12, "Phone"]}) == DEARER
    assert mended(name, PLANS | {"Pro": ["$29", 15, "Phone"]}) == {"15 people can share Pro."}
    assert mended(name, PLANS | {"Backup add-on": ["$5", 1, "Email"]}) == {"Backups are another $5."}
    assert mended(name, PLANS | {"Starter": ["$12", 3, "Email"]}) == {
        "Starter sets you back $12 each month.",
        "Get going with Starter from $12.",
    }


@pytest.mark.parametrize("name", LAYOUTS)
def test_another_order_or_a_new_plan_is_no_change_and_hides_none(name):
    more = {"Plus": ["$29", 6, "Email"], **dict(reversed(PLANS.items()))}

    assert mended(name, more) == set()
    assert mended(name, more | {"Pro": ["$35", 12, "Phone"]}) == DEARER


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_figure_that_was_worked_out_from_the_old_one_is_stale(name):
    lines = ["That is $348 a year for Pro.", "We say $348 is fair.", "That is $108 a year for Starter."]

    assert mended(name, PLANS | {"Pro": ["$35", 12, "Phone"]}, lines) == {*lines[:2], "Why Pro is worth $35"}


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name not in ("prose.md", "headless.html")])
def test_a_word_in_one_cell_leaves_the_rest_of_its_row_true(name):
    assert mended(name, PLANS | {"Pro": ["$29", 12, "Chat"]}) == {"Pro comes with phone support."}
