import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agency.encoding import decode
from agency.errors import InputError, SourceError
from agency.sources.documents import Document, from_text
from agency.sources.given import read_document
from agency.sources.tables import read_table
from agents.text.words import count_words
from tests.sources.samples import BEES, TIDES, document, texts

CHINESE = "蜜蜂在夏天会把蜂巢的温度保持在三十五度左右。天气太热的时候，工蜂就在门口扇风，还会运水回来降温。"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Größe: 5 € – “fein”\nzwei", name) for name in ("utf-8", "utf-8-sig", "cp1252", "utf-32")),
        *(("Größe: 5 €\nzwei", name) for name in ("utf-16", "utf-16-le", "utf-16-be")),
        ("Nous prenons un café à la crème près de la forêt, s’il vous plaît.", "cp1252"),
        ("Das ist der größte Stock.", "cp1252"),
        ("¿Cuántos años tiene el niño?", "cp1252"),
        ("José Müller met Søren in São Paulo.", "cp1252"),
        ("Pszczoły zimują w kłębie, żeby się ogrzać.", "cp1250"),
        ("Arılar kışın ısınmak için birbirine sokulur ve sıcağı korur.", "cp1254"),
        ("Зимой пчёлы собираются в клуб и греют друг друга.", "cp1251"),
        ("Зимой пчелы собираются в клуб и греют друг друга.", "koi8_r"),
        ("يتجمع النحل في الشتاء حول الملكة ليحافظ على الدفء.", "cp1256"),
        (CHINESE, "gbk"),
        ("名称,价格\n苹果,12\n香蕉,8", "gbk"),
        ("蜜蜂在夏天會把蜂巢的溫度保持在三十五度左右。天氣太熱的時候，工蜂就在門口扇風。", "big5"),
        ("ミツバチは冬になると女王のまわりに集まって体を温めます。", "shift_jis"),
        ("꿀벌은 겨울이 되면 여왕벌 주위에 모여 몸을 따뜻하게 합니다.", "cp949"),
    ],
)
def test_common_encodings_give_the_same_text(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


def test_binary_is_refused():
    with pytest.raises(SourceError, match="binary"):
        decode(bytes(range(256)) * 8)


@pytest.mark.parametrize(
    ("text", "width"), [(f"{BEES}\n\n{TIDES}", 40), (f"{BEES}\n\n{TIDES}", 79), (CHINESE, 20)]
)
@pytest.mark.parametrize("suffix", [".TXT", ".md"])
def test_hard_wrapping_changes_nothing(tmp_path, text, width, suffix):
    wrapped = "\n\n".join(textwrap.fill(part, width) for part in text.split("\n\n")).replace("\n", "\r\n")
    assert texts(document(tmp_path / f"mes idées{suffix}", wrapped.encode("utf-16"))) == text.split("\n\n")


def test_markdown_gives_plain_prose_under_its_heading(tmp_path):
    read = document(
        tmp_path / "a.md",
        "---\ntitle: 'Hive notes'\n---\n# Bees\n\n- [Heat](#heat)\n- [Cold](#cold)\n\n## Heat\n\n"
        "Bees **fan** the [entrance](https://example.org) with `wings`.[^1] ![photo](a.png)\n\n"
        "<!-- private -->\n\n```sh\nhive --cool\n```\n\n## Cold\n\n"
        "| Hive | Kilos |\n|--|--|\n| East | 18 |\n",
    )
    assert read.entry.title == "Hive notes"
    assert [(p.heading, p.text) for p in read.passages] == [
        ("Heat", "Bees fan the [entrance](https://example.org) with wings.\n\n```sh\nhive --cool\n```"),
        ("Cold", "Hive: East; Kilos: 18."),
    ]


def test_plain_text_has_headings_and_keeps_its_symbols(tmp_path):
    read = document(
        tmp_path / "a.txt", "Sums\n\nThe box holds 2*3*4 cells for <name>.\n\n1999. That was the year."
    )
    assert [(p.heading, p.text) for p in read.passages] == [
        ("Sums", "The box holds 2*3*4 cells for <name>. 1999. That was the year.")
    ]


def test_notes_keep_every_short_line():
    notes = from_text(
        "launch 4 May\nprice $40\n\n- no ads\n• works offline\n\n# Ask Dana", source="notes", title="N"
    )
    assert texts(notes) == ["launch 4 May. price $40. no ads. works offline. Ask Dana."]
    assert Document.from_json(notes.to_json()) == notes


def test_a_sentence_laid_out_as_a_list_stays_one_sentence():
    text = "A hive is lost when it suffers\n\n- a long frost, or\n- a failed queen."
    assert texts(from_text(text, source="notes", title="")) == [
        "A hive is lost when it suffers a long frost, or a failed queen."
    ]


@pytest.mark.parametrize(("text", "stop"), [(f"{BEES} " * 9, "."), (CHINESE * 12, "。")])
def test_long_paragraphs_are_cut_between_sentences(text, stop):
    parts = texts(from_text(text, source="stdin", title=""))
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(part.endswith(stop) and 50 < count_words(part) <= 150 for part in parts)


@pytest.mark.parametrize("text", ["word " * 2000, "x" * 30_000, "蜂" * 2000])
def test_text_with_no_stops_is_still_cut(text):
    parts = texts(from_text(text, source="stdin", title=""))
    assert len(parts) > 10
    assert all(count_words(part) <= 150 and len(part) < 2100 for part in parts)


@given(st.text(st.sampled_from("ab1 \n\n.#-*|<>[]()`:•。蜂\t\x00\u2028"), max_size=120))
def test_any_text_gives_tidy_passages(text):
    assert all(part and part == part.strip() for part in texts(from_text(text, source="stdin", title="")))


@pytest.mark.parametrize(
    ("text", "title", "first_row"),
    [
        ('Plan,Price\nSolo,"4,50"\nTeam,12\n', "", 2),
        ("Plan;Price\nSolo;4,50\nTeam;12\n", "", 2),
        ("Plan\tPrice\nSolo\t4,50\nTeam\t12\n", "", 2),
        ("sep=;\nPlan;Price\nSolo;4,50\nTeam;12\n", "", 2),
        ("Prices, spring;;\n;;\nPlan;Price;\nSolo;4,50;\nTeam;12;\n;;\n", "Prices, spring", 4),
        (',Prices\n\n,Plan,Price\n,Solo,"4,50"\n,Team,12\n', "Prices", 4),
    ],
)
def test_tables_as_spreadsheets_save_them(text, title, first_row):
    table = read_table(text)
    assert (table.title, table.header) == (title, ["Plan", "Price"])
    assert table.rows == [(first_row, ["Solo", "4,50"]), (first_row + 1, ["Team", "12"])]


def test_one_column_keeps_its_commas():
    table = read_table("Spring list\nTopic\nBees, wasps and ants\nTides\n", known={"topic"})
    assert (table.title, table.header) == ("Spring list", ["Topic"])
    assert table.rows == [(3, ["Bees, wasps and ants"]), (4, ["Tides"])]


def test_a_header_is_found_above_rows_with_empty_cells():
    table = read_table("topic,words,notes\nBees\nTides,500\n")
    assert table.rows == [(2, ["Bees", "", ""]), (3, ["Tides", "500", ""])]


def test_a_row_keeps_its_headers_and_number(tmp_path):
    read = document(tmp_path / "a.csv", "Prices\nPlan;Price\nSolo;4\nTeam;12\n")
    assert read.entry.title == "Prices"
    assert (read.passages[1].heading, read.passages[1].text) == ("row 4", "Prices. Plan: Team; Price: 12.")


def test_a_table_with_no_header_loses_no_row(tmp_path):
    assert texts(document(tmp_path / "a.csv", "Solo,4\nTeam,12\n")) == ["Solo: 4.", "Team: 12."]


def test_a_table_loses_fences_colours_tags_and_errors_and_keeps_its_units(tmp_path):
    text = "```csv\nHive,Honey,Note\n,kg,\nEast,18,<b>calm</b>&nbsp;\nWest,\x1b[32m9\x1b[0m,#REF!\n```\n"
    assert texts(document(tmp_path / "a.csv", text)) == [
        "Hive: East; Honey (kg): 18; Note: calm.",
        "Hive: West; Honey (kg): 9.",
    ]


def test_a_document_is_given_as_markdown(tmp_path):
    (tmp_path / "a.html").write_text(f"<h2>Heat</h2><p>{BEES}</p>")
    assert read_document(tmp_path / "a.html") == f"## Heat\n\n{BEES}"
    with pytest.raises(InputError, match=r"gone\.md.*Check the path"):
        read_document(tmp_path / "gone.md")


@pytest.mark.parametrize(("second", "title"), [("## Team", ""), ("### Team", "Starter")])
def test_the_first_of_equal_headings_is_no_title(tmp_path, second, title):
    read = document(tmp_path / "plans.md", f"## Starter\n\nIt costs $12.\n\n{second}\n\nIt costs $40.")
    assert read.entry.title == title
