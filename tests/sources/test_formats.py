from concurrent.futures import ThreadPoolExecutor

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from agency.errors import SourceError
from agency.office import package
from agency.sources.files import read_contents
from agency.sources.index.searching import Index
from tests.sources.samples import BEES, TIDES, Recorder, column, document, pdf, saved, texts, zipped

PACKED = ("xlsx", "pptx", "odt", "ods", "epub")


def test_html_gives_the_main_text_only(tmp_path):
    read = document(
        tmp_path / "a.html",
        "<title>Bees | Hive Weekly</title><nav>Home Shop</nav><div class=sidebar><p>Subscribe now.</div>"
        "<article><h1>Bees</h1><ul><li><a href=#a>Heat</a><li><a href=#b>Water</a></ul>"
        f"<h2>Heat</h2><p>{BEES}<sup><a href=#n>[1]</a></sup></p><svg><text>fan</text></svg>"
        "<p>Figure 1: A hive."
        f"<h2>Water</h2><p>{TIDES}</article><footer>All our rights are reserved.</footer>",
    )
    assert read.entry.title == "Bees"
    assert [(p.heading, p.text) for p in read.passages] == [
        ("Heat", f"{BEES} Figure 1: A hive."),
        ("Water", TIDES),
    ]


@pytest.mark.parametrize(
    "attribute",
    [
        *("hidden", "aria-hidden=true", "class='x gone'", "id=away", "style='display: none'"),
        *("style='font-size:0'", "style='opacity:0;'", "style='position:absolute;left:-9999px'"),
    ],
)
def test_hidden_html_is_not_source_text(tmp_path, attribute):
    sheet = "<style>.gone, #away {display:none} @media print {.shown {display:none}}</style>"
    page = f"{sheet}<p class=shown>{BEES}<span {attribute}> Link to our shop.</span></p>"
    assert texts(document(tmp_path / "a.html", page)) == [BEES]


def test_html_rows_keep_their_headers(tmp_path):
    page = (
        f"<p>{BEES}</p><table><tr><th>Yard<th>Hive<th>Cells<tr><td rowspan=2>North<td>East<td>10<sup>5</sup>"
        "<tr><td>West<td>900</table>"
    )
    rows = "Yard: North; Hive: East; Cells: 10^5. Yard: North; Hive: West; Cells: 900."
    assert texts(document(tmp_path / "a.html", page)) == [BEES, rows]


def test_html_is_read_in_its_declared_encoding(tmp_path):
    page = "<meta charset=gb2312><p>蜂巢很暖。</p>".encode("gbk")
    assert texts(document(tmp_path / "a.htm", page)) == ["蜂巢很暖。"]


def test_word_reads_as_with_changes_accepted(tmp_path):
    source = docx.Document()
    source.add_heading("Hive log", 0)
    source.add_heading("Harvest", 1)
    paragraph = source.add_paragraph("We took ")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>ten</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>twelve</w:t></w:r></w:ins>"))
    paragraph.add_run(" frames.")
    paragraph.add_run(" Do not tell.").font.hidden = True
    for rows in ([("Hive", "Kilos", "Queen"), ("East", "18", "Old")], [("Keeper", "Ana"), ("Yard", "North")]):
        table = source.add_table(0, len(rows[0]))
        for row in rows:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.paragraphs[0].add_run(text).bold = row[0] == "Hive"
    read = document(tmp_path / "a.DOCX", saved(source))
    assert (read.entry.title, read.passages[0].heading) == ("Hive log", "Harvest")
    assert texts(read) == [
        "We took twelve frames.",
        "Hive: East; Kilos: 18; Queen: Old. Keeper: Ana. Yard: North.",
    ]


def test_pdf_loses_its_furniture_and_keeps_its_pages(tmp_path):
    contents = [(72, 700 - 14 * n, f"Chapter {n} . . . . . . . . . . . {n}") for n in range(5)]
    bodies = [
        contents,
        [(72, 750, "Heat", 16), *column(BEES), (72, 640, "Ana lifts the lid and looks at the tempera-"),
         (72, 628, "ture of the comb, and then she closes it again before the")],
        [(72, 750, "bees take offence. She comes back a week later."), (72, 720, "Tides", 16),
         *column(TIDES, y=700)],
    ]  # fmt: skip
    pages = [[(72, 800, "Coast Almanac"), *body, (290, 40, f"Page {n}")] for n, body in enumerate(bodies, 1)]
    lid = "Ana lifts the lid and looks at the temperature of the comb, and then she closes it again"
    assert [(p.page, p.heading, p.text) for p in document(tmp_path / "a.pdf", pdf(pages)).passages] == [
        (2, "Heat", f"{BEES} {lid} before the bees take offence."),
        (3, "Heat", "She comes back a week later."),
        (3, "Tides", TIDES),
    ]


def test_pdf_headers_may_change_with_the_chapter(tmp_path):
    chapters = enumerate(["Bees", "Wasps", "Ants"], 1)
    pages = [[(72, 800, f"{name} {n + 40}"), (72, 700, f"Nest {n} is calm.")] for n, name in chapters]
    assert texts(document(tmp_path / "a.pdf", pdf(pages))) == [f"Nest {n} is calm." for n in (1, 2, 3)]


def test_pdf_columns_are_read_one_after_the_other(tmp_path):
    page = column(BEES, width=45) + column(TIDES, x=320, width=45)
    assert texts(document(tmp_path / "a.pdf", pdf([page]))) == [BEES, TIDES]


def test_pdf_rows_keep_their_headers(tmp_path):
    rows = [("Hive", "Kilos", "Frames"), ("East", "18", "12"), ("West", "9", "7")]
    table = [(72 + 100 * x, 600 - 14 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    assert texts(document(tmp_path / "a.pdf", pdf([column(BEES) + table]))) == [
        BEES,
        "Hive: East; Kilos: 18; Frames: 12. Hive: West; Kilos: 9; Frames: 7.",
    ]


def test_threads_may_read_pdfs_at_once():
    data = pdf([column(BEES)])
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: read_contents(data, "pdf").blocks[0].text, range(64))) == {BEES}


def bomb():
    return zipped({"word/document.xml": b" " * 101 * 1024 * 1024})


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("scan.pdf", lambda: pdf([[], []]), "scanned"),
        ("locked.pdf", lambda: pdf([column(BEES)], locked=True), "password"),
        ("torn.pdf", lambda: pdf([column(BEES)])[:60], "damaged"),
        ("torn.docx", lambda: saved(docx.Document())[:900], "damaged"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "password"),
        ("bomb.docx", bomb, "unpacks to more than 100 MB"),
        *((f"torn.{kind}", lambda: b"PK\x03\x04torn", "damaged") for kind in PACKED),
        *(
            (f"locked.{kind}", lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "password")
            for kind in ("pptx", "odt")
        ),
        ("torn.xls", lambda: bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "damaged"),
        ("notes.eml", lambda: b"Only some words.", "no e-mail headers"),
        ("notes.srt", lambda: b"Only some words.", "no timed lines"),
        ("blank.docx", lambda: saved(docx.Document()), "no prose"),
        ("empty.md", lambda: b" \n", "empty"),
        ("noise.txt", lambda: bytes(range(256)) * 4, "binary"),
        ("app.html", lambda: b"<div id=root></div><script>start()</script>", "no prose"),
        ("deep.html", lambda: b"<font><p>A line. " * 2000, "nested too deeply"),
        ("huge.txt", lambda: b"a" * 26 * 1024 * 1024, "limit of 25 MB"),
        ("deck.key", lambda: b"x", "not a supported type"),
    ],
)
def test_an_unusable_file_is_skipped_with_its_cause(tmp_path, name, make, cause):
    (tmp_path / name).write_bytes(make())
    with Index(None) as index:
        for _ in ("fresh", "cached"):
            reporter = Recorder()
            assert index.read([tmp_path / name], reporter) == []
            [warning] = reporter.warnings
            assert name in warning
            assert cause in warning.partition(name)[2]


def test_word_sets_off_raised_numbers_and_drops_struck_ones(tmp_path):
    word = docx.Document()
    paragraph = word.add_paragraph("The tank holds 10")
    for digit in "12":
        paragraph.add_run(digit).font.superscript = True
    paragraph.add_run(" litres, and costs ")
    paragraph.add_run("$99 ").font.strike = True
    paragraph.add_run("$79.")
    assert texts(document(tmp_path / "a.docx", saved(word))) == ["The tank holds 10¹² litres, and costs $79."]


def test_pdf_sets_off_a_raised_number(tmp_path):
    page = [(72, 700, "It employed 120"), (145, 703, "2", 6), (149, 700, " people at the harbour.")]
    assert texts(document(tmp_path / "a.pdf", pdf([page]))) == ["It employed 120^2 people at the harbour."]


def test_slides_keep_their_titles_and_figures_and_lose_their_footer(tmp_path):
    slides = [
        [
            (72, 760, f"Q{n} results", 24),
            (72, 600, f"Revenue: ${n + 4} million"),
            (72, 560, f"Churn was {churn}%"),
            (72, 30, f"Acme, slide {n} of 4, private"),
        ]
        for n, churn in enumerate((7, 5, 4, 9), 1)
    ]
    passages = document(tmp_path / "deck.pdf", pdf(slides)).passages
    assert (passages[2].heading, "Churn was 4%" in passages[2].text) == ("Q3 results", True)
    assert not any("Acme" in passage.text for passage in passages)


@pytest.mark.parametrize(
    ("table", "row"),
    [
        ("Country,2023\nFrance,68.2", "Country: France; 2023: 68.2."),
        ("Item,01/01/2024,01/02/2024\nRope,10,20", "Item: Rope; 01/01/2024: 10; 01/02/2024: 20."),
        ("Question,1,2,3\nEase,3,5,10", "Question: Ease; 1: 3; 2: 5; 3: 10."),
        ("Ada,1990\nBo,1985", "Ada: 1990."),
    ],
)
def test_a_year_a_date_or_a_scale_may_name_a_column(tmp_path, table, row):
    assert texts(document(tmp_path / "a.csv", table))[0] == row


@pytest.mark.parametrize("kind", PACKED)
def test_every_packed_type_has_the_limit_on_its_unpacked_size(kind, monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_MEGABYTES", 0.001)
    with pytest.raises(SourceError, match="unpacks to more than"):
        read_contents(zipped({"picture.png": bytes(2000)}), kind)
