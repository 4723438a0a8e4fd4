"""The habits of manuals, licences and reference pages."""

import pytest

from tests.sources.samples import BEES, TIDES, column, document, pdf, said, texts
from tests.sources.test_office import run, word

LONG = f"{BEES} {TIDES}"


def headings(path, content):
    return list(dict.fromkeys(passage.heading for passage in document(path, content).passages))


@pytest.mark.parametrize(
    ("html", "reading"),
    [
        (
            "<p>It is 2<sup>E</sup> or 3<sup>(k+1)</sup> on the 2<sup>e</sup>.",
            "It is 2^E or 3^(k+1) on the 2e.",
        ),
        ("<ul><li>Added <a href=a>the harbour tide tables</a></ul>", "Added the harbour tide tables."),
        ("<ul><li><a href=a>The harbour tide tables</a> new</ul><p>End.", "End."),
        (
            "<table><tr><th>Boat<th>Berth<tr><td>Tern</td><td></td>North quay</table>",
            "Boat: Tern; Berth: North quay.",
        ),
        (
            "<table><tr><td><b>Boat</b><td><b>Berth</b> (summer)<td><b>Owner</b>"
            "<tr><td>Tern<td>Quay<td>Bo</table>",
            "Boat: Tern; Berth (summer): Quay; Owner: Bo.",
        ),
        (
            "<table><thead><tr><th>Call</thead><tr><td><p>up x \n<p>Rounds a depth up to metres: up(9) → 10"
            "<tr><td><p>down(x)</table>",
            "Call. up x, Rounds a depth up to metres: up(9) → 10. down(x).",
        ),
        (
            "<table summary=Tip><tr><td rowspan=2><img alt=[Tip]><th>Tip<tr><td><p>Go early.</table>",
            "Tip. Go early.",
        ),
        (
            "<div class=fragment><div class=line><span class=lineno> 1</span>if (low) {</div>\n"
            "<div class=line><span class=lineno> 2</span>}</div><div class=ttc>A tooltip</div></div>",
            "\n\n```\nif (low) {\n}\n```",
        ),
    ],
)
def test_html(tmp_path, html, reading):
    page = f"<meta charset=utf-8><main><h2>Bees</h2><p>{BEES}</p>{html}</main>"
    assert said(tmp_path / "a.html", page).removeprefix(BEES).lstrip(" ") == reading


def test_a_heading_loses_its_link_mark(tmp_path):
    page = f"<h2>Bees<a href=#b>#</a></h2><p>{BEES}<h2>Tides in C#</h2><p>{TIDES}"
    assert headings(tmp_path / "a.html", page) == ["Bees", "Tides in C#"]


def test_a_title_stays_with_the_paragraph_below(tmp_path):
    found = texts(document(tmp_path / "a.html", f"<p>{LONG}<p><em>High water</em><p>{LONG}"))
    assert found == [LONG, f"High water. {LONG}"]


def test_a_name_stays_with_the_quotation_above(tmp_path):
    found = texts(document(tmp_path / "a.html", f'<p>"{LONG}"<p>Ana Reed<p>"{LONG}"'))
    assert found[0].endswith("Ana Reed.")


def test_a_wrapped_item_is_one_sentence(tmp_path):
    notes = "* Mend the crash that came when the\n  tide table was empty\n"
    assert said(tmp_path / "a.md", notes) == "Mend the crash that came when the tide table was empty."


def test_numbered_titles_are_headings_and_a_list_is_not(tmp_path):
    steps = "1. Open the hive\n\n2. Lift the comb"
    text = f"{BEES}\n\n1. Keeping Bees.\n\n{BEES}\n\n{steps}\n\n{BEES}\n\n"
    text += f"1.1. When can a careful skipper\ncross the bar?\n\n   {TIDES}"
    assert headings(tmp_path / "a.txt", text) == [
        "",
        "1. Keeping Bees.",
        "1.1. When can a careful skipper cross the bar?",
    ]


def test_a_paragraph_above_a_rule_is_no_heading(tmp_path):
    text = f"The bar can be crossed\nat spring tides only.\n----------\n\n{TIDES}"
    assert headings(tmp_path / "a.txt", text) == [""]


def test_a_part_of_an_asciidoc_manual_keeps_its_code(tmp_path):
    text = "--port::\n\tNames the harbour:\n+\n------\nTIDE=high\n------\n"
    assert "```\nTIDE=high\n```" in said(tmp_path / "a.txt", text)


def test_a_sentence_runs_over_the_page_header_of_an_rfc(tmp_path):
    edge = "Reed      Informational      [Page 1]\n\f\nRFC 9      Tides      May 2003"
    text = f"   A skipper who crosses the bar must not\n\n\n{edge}\n\n\n   wait for the ebb.\n"
    assert said(tmp_path / "a.txt", text) == "A skipper who crosses the bar must not wait for the ebb."


def test_what_sphinx_defines_is_a_heading(tmp_path):
    text = ".. class:: Hive\n\n   Holds bees.\n\n   .. method:: open()\n\n      See :pep:`8`.\n"
    found = [(p.parents, p.heading, p.text) for p in document(tmp_path / "a.rst", text).passages]
    assert found == [((), "Hive", "Holds bees."), (("Hive",), "open()", "See PEP 8.")]


@pytest.mark.parametrize(("lift", "reading"), [(7, "2⁶⁴"), (1, "264")])
def test_a_lifted_number_in_word_is_a_power(tmp_path, lift, reading):
    power = f'<w:r><w:rPr><w:position w:val="{lift}"/></w:rPr><w:t>64</w:t></w:r>'
    data = word(f"<w:p>{run('It holds 2')}{power}{run(' rows.')}</w:p>")
    assert said(tmp_path / "a.docx", data) == f"It holds {reading} rows."


def test_a_space_that_ghostscript_draws_as_letter_spacing(tmp_path):
    page = ["BT /F 10 Tf 72 720 Td (Sail t) Tj 2.5 Tc (ot) Tj 0 Tc [250 (he quay.)] TJ ET"]
    data = pdf([page]).replace(b"/Type /Font", b"/Producer (Ghostscript) /Type /Font")
    data = data.replace(b"/Root", b"/Info 3 0 R /Root")
    assert said(tmp_path / "a.pdf", data) == "Sail to the quay."


def test_a_chapters_running_header_changes_with_the_section(tmp_path):
    pages = [[(72, 800, f"CHAPTER 2. COASTS {name}"), *column(TIDES)] for name in ("BARS", "QUAYS", "WHY?")]
    assert "CHAPTER" not in said(tmp_path / "a.pdf", pdf(pages))


def test_a_question_over_two_lines_is_one_heading(tmp_path):
    page = [(72, 770, "When can the bar", 14), (72, 753, "be crossed?", 14), *column(TIDES)]
    assert headings(tmp_path / "a.pdf", pdf([page])) == ["When can the bar be crossed?"]


def test_a_compound_that_breaks_at_a_hyphen_keeps_it(tmp_path):
    lines = ["There is a number for each depth, or else it is not-a-", "number, which the chart leaves out."]
    page = [(72, 720 - 12 * n, line) for n, line in enumerate(lines)]
    assert "not-a-number" in said(tmp_path / "a.pdf", pdf([page]))


def test_long_code_is_cut_between_its_statements(tmp_path):
    columns = "".join(f"  column_{n} text NOT NULL,\n" for n in range(9))
    statements = [f"CREATE TABLE t{n} (\n{columns}  id int\n);" for n in range(7)]
    text = "```sql\n" + "\n\n".join(statements) + "\n```\n"

    passages = [passage.text for passage in document(tmp_path / "a.md", text.encode()).passages]

    assert passages[1:] and all(any(each in passage for passage in passages) for each in statements)


def test_a_wrapped_paragraph_with_no_last_stop_gets_none_inside(tmp_path):
    lines = [
        "we hire vans by the day. Each one comes with a full tank and",
        "a map of the county, and you may leave it at any depot when",
        "you are done (but not at night)",
    ]

    assert said(tmp_path / "a.txt", "\n".join(lines)) == " ".join(lines) + "."
