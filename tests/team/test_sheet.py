"""Batch files as spreadsheets and people save them."""

from pathlib import Path

import pytest

from agency.batches.sheet import read_rows
from agency.errors import InputError
from agency.reporter import Reporter

PLAIN = 'topic,words,format\n"Bees, at the café",1500,blog\nSwarms,,\n'
ROWS = [("Bees, at the café", {"words": 1500, "format": "blog"}), ("Swarms", {})]


class Warnings(Reporter, list):
    warn = list.append


def read(content, name="plan.csv", reporter=None):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_rows(Path(name).absolute(), Reporter() if reporter is None else reporter)


def values(*arguments):
    rows, mistakes = read(*arguments)
    assert mistakes == []
    return [(row.topic, row.options) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("1500", '"1,500"'),
        PLAIN.replace("blog", "ＢＬＯＧ."),
        PLAIN.replace("at the", "at\u00a0the"),
        PLAIN + "Total,1500,\n",
        "Topic;WORDS;Format\nBees, at the café;1.500;Blog\n;;\n\nSwarms;;\n",
        "sep=;\ntopic;words;format\nBees, at the café;1 500;blog\nSwarms\n",
        'Spring calendar,,\n,,\n,Topics,Word count,--format\n,"Bees, at the café",1500.0,blog\n,Swarms\n',
        "format\ttopic\twords\nblog\tBees, at the café\t1500 words\n\tSwarms\t\n",
    ],
)
def test_however_it_was_saved_a_row_is_the_same_piece(content):
    keys = [row.key for row in read(PLAIN)[0]]
    assert values(content) == ROWS
    assert [row.key for row in read(content)[0]] == keys


def test_a_table_saved_as_text_is_still_a_table():
    content = "Topic\tWords\tFormat\r\nBees, at the café\t1500\tblog\r\nSwarms\r\n".encode("utf-16")
    assert values(content, "plan.txt") == ROWS


def test_a_title_does_not_hide_a_table_and_a_topic_does_not_make_one():
    titled = "Q3 plan\n\nTopic\tWords\tFormat\nBees, at the café\t1500\tblog\nSwarms\n"
    assert values(titled, "plan.txt") == ROWS
    assert len(read("Bees: habits, topics, and myths\nSwarms\n", "plan.txt")[0]) == 2


def test_a_text_file_holds_a_topic_a_line():
    content = "# May\nBees, wasps; ants\n\n- Swarms\n2. Hives\n10 ways to help bees\n#savethebees\n"
    rows, _ = read(content, "plan.txt")
    assert [(row.number, row.topic) for row in rows] == [
        (2, "Bees, wasps; ants"),
        (4, "Swarms"),
        (5, "Hives"),
        (6, "10 ways to help bees"),
        (7, "#savethebees"),
    ]


@pytest.mark.parametrize(
    ("column", "cell", "option", "value"),
    [
        ("Max cost", "$0.50", "max_cost", 0.5),
        ("max-cost", "0,5 USD", "max_cost", 0.5),
        ("max_cost", "2.5E-01", "max_cost", 0.25),
        ("max tokens", "1’200’000", "max_tokens", 1_200_000),
        ("words", "'８００", "words", 800),
        ("review", "TRUE", "review", True),
        ("web", "No", "web", False),
        ("platform", "X, LinkedIn", "platforms", ["x", "linkedin"]),
        ("source", "a.md;b.md", "sources", ["a.md", "b.md"]),
        (
            "source",
            "a.md, https://a.example/x,y;z | b.md",
            "sources",
            ["a.md", "https://a.example/x,y;z", "b.md"],
        ),
        ("Client", "Acme", "client", "Acme"),
        ("sections", "4.0", "sections", 4),
        ("depth", "Deep", "depth", "deep"),
        ("keyword", "Bee hotels", "keyword", "Bee hotels"),
        ("start", "'2027-03-01", "start", "2027-03-01"),
        ("start", "1-Mar-27", "start", "2027-03-01"),
        ("start", "March 1, 2027", "start", "2027-03-01"),
        ("Only site", "a.example, B.example", "only_sites", ["a.example", "b.example"]),
        ("skip-sites", "a.example", "skip_sites", ["a.example"]),
        ("voice", "house.md; blog.md", "voice", ["house.md", "blog.md"]),
        ("notes", "Two\nlines", "notes", "Two\nlines"),
    ],
)
def test_a_cell_is_read_as_its_option(column, cell, option, value):
    assert values(f'topic,{column}\nBees,"{cell}"') == [("Bees", {option: value})]


@pytest.mark.parametrize(
    ("column", "cell"),
    [("words", "1.5"), ("words", "0.500"), ("words", "-3"), ("max-cost", "1,500"), ("max-cost", "NaN")],
)
def test_a_doubtful_number_is_a_mistake_at_the_row_that_the_spreadsheet_shows(column, cell):
    _, [mistake] = read(f'Calendar\n\ntopic,{column}\nBees\nSwarms,"{cell}"')
    assert mistake.text.startswith(f"plan.csv, row 5, column {column}: ")


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["25/03/2027", "01/04/2027"], ["2027-03-25", "2027-04-01"]),
        (["4/1/27", "3/25/27 12:00 AM"], ["2027-04-01", "2027-03-25"]),
        (["01.04.2027", "5/5/2027"], ["2027-04-01", "2027-05-05"]),
        (["46471", "Thursday, 25th March 2027", "25-Mar-27", "20270325"], ["2027-03-25"] * 4),
    ],
)
def test_a_column_of_dates_is_read_as_spreadsheets_save_it(cells, days):
    sheet = "topic,start\n" + "".join(f'Bees,"{cell}"\n' for cell in cells)
    assert [options["start"] for _, options in values(sheet)] == days


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["03/04/2027"], "day or the month first"),
        (["03/04/2027", "25/03/2027", "03/25/2027"], "day or the month first"),
        (["31/02/2027"], "not a day"),
        (["March 2027"], "not a day"),
        (["25 March"], "not a day"),
    ],
)
def test_a_doubtful_date_is_never_guessed(cells, words):
    _, [mistake] = read("topic,start\n" + "".join(f"Bees,{cell}\n" for cell in cells))
    assert mistake.row == 2 and words in mistake.text


def test_paths_are_found_beside_the_file():
    Path("plans").mkdir()
    for name in ("bees, wasps.md", "voice.md"):
        Path("plans", name).touch()
    [(_, options)] = values(
        'topic,source,source,voice\nBees,"bees, wasps.md",other.md,voice.md', "plans/may.csv"
    )
    folder = Path("plans").absolute()
    assert options == {
        "sources": [str(folder / "bees, wasps.md"), "other.md"],
        "voice": [str(folder / "voice.md")],
    }


def test_whatever_is_left_out_gets_a_warning():
    warnings = Warnings()
    assert values("topic,,owner,words\nBees,soon,Ann,200\nTotal,,,200", "plan.csv", warnings) == [
        ("Bees", {"words": 200})
    ]
    assert warnings == [
        "The column 'owner' is nothing that a row can set, so it is ignored.",
        "Column 2 has no name, so it is ignored.",
        "Row 3 holds totals, so it is no piece.",
    ]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("plan.csv", "", "holds no topics"),
        ("plan.csv", "topic,words\n", "holds no topics"),
        ("plan.csv", "Bees,300\n", "no column named topic"),
        ("plan.csv", "topic,wrods\nBees,300", "perhaps to words"),
        ("plan.csv", "topic,words,Words\nBees,1,2", "two columns"),
        ("plan.csv", "topic,words\nBees,1,500", "row 2, has more cells"),
        ("plan.xlsx", "PK", "Save it as CSV"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cure(name, content, words):
    with pytest.raises(InputError, match=words):
        read(content, name)


def test_an_unclosed_quote_does_not_swallow_the_rows_after_it():
    with pytest.raises(InputError, match="a quote in row 2 is never closed"):
        read('topic,notes\nBees,"say ""hi\nAnts,\nWasps,\n')


def test_a_column_with_a_name_of_its_own_is_no_misspelling():
    assert values("Topic,Reviewer,Invoice,Resources,Keywords\nBees,Ada,12,none,hive\n") == values(
        "topic\nBees\n"
    )
