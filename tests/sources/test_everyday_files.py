"""Pages, printouts and sheets as people really make them."""

import pytest

from agency.sources.index.searching import Index
from tests.sources.samples import Recorder, column, document, pdf, said, texts

PROSE = (
    "Receptionists previously spent approximately eleven hours a week on telephone confirmations, a "
    "responsibility that has now disappeared entirely. Independent inspectors notwithstanding, the "
    "sterilisation department processes uncharacteristically complicated instruments throughout the day."
)


@pytest.fixture
def printed(browser, tmp_path):
    def read(html, **options):
        page = browser.new_page()
        page.set_content(html)
        return " ".join(texts(document(tmp_path / "printed.pdf", page.pdf(**options))))

    return read


def test_a_browsers_drawn_bullets_are_items(printed):
    text = printed(f"<p>{PROSE}</p><ul><li>Accidental damage<li>Whitening treatment</ul><p>Book early.</p>")
    assert text.endswith("day. Accidental damage. Whitening treatment. Book early.")


def test_a_slides_small_print_does_not_make_its_text_headings(printed):
    footer = (
        "<p style='font-size:9pt;margin-top:300pt'>Confidential, and not to be shared outside the company</p>"
    )
    slides = (
        f"<div style='break-after:page'><h1 style='font-size:40pt'>{name}</h1>"
        f"<p style='font-size:24pt'>{name} rose a little</p>{footer}</div>"
        for name in ("Revenue", "Hiring", "Churn")
    )
    assert "Hiring rose a little" in printed("".join(slides))


@pytest.mark.parametrize("width", [13, 15, 17])
def test_a_narrow_justified_column_is_no_table(printed, width):
    assert ";" not in printed(f"<p style='width:{width}em;text-align:justify'>{PROSE} {PROSE}</p>")


def test_evenly_spaced_figures_are_still_a_table(printed):
    rows = "<tr><th>Item<th>Q1<th>Q2<th>Q3<th>Q4<tr><td>Net sales<td>120<td>130<td>140<td>150"
    assert "Q2: 130" in printed(f"<p>{PROSE}</p><table style='border-spacing:3em 0'>{rows}</table>")


def test_capitals_set_wide_are_still_words(printed):
    assert printed(f"<p>{PROSE}</p><p style='letter-spacing:3px'>OPEN ON SUNDAY</p>").endswith(
        "OPEN ON SUNDAY."
    )


def test_large_figures_keep_the_words_under_them(printed):
    rows = "<tr style='font-size:40pt'><td>43%<td>120<tr><td>less waste<td>new shops"
    assert printed(f"<p>{PROSE}</p><table width=100%>{rows}</table>").endswith(
        "43% less waste. 120 new shops."
    )


def test_a_listing_whose_letters_are_fitted_to_columns_is_code(tmp_path):
    lines = ["r e s u l t    =    t o t a l ;", "r e t u r n    r e s u l t ;"]
    code = ["-1.6 Tw", *((72, 600 - 12 * y, line) for y, line in enumerate(lines))]
    text = said(tmp_path / "a.pdf", pdf([column(PROSE) + code]))
    assert text.endswith("```\nresult = total;\nreturn result;\n```")


def test_an_empty_field_keeps_its_label_from_the_next_line(tmp_path):
    field = b"/Annots [<< /Subtype /Widget /FT /Tx /T (n) /Rect [72 570 200 590] >>] /Contents"
    form = pdf([[*column(PROSE), (72, 600, "Nationality:"), (72, 540, "none of this is shared.")]])
    form = form.replace(b"/Contents", field).replace(b"/Catalog", b"/Catalog /AcroForm << /Fields [] >>")
    assert "Nationality: (blank)" in said(tmp_path / "a.pdf", form)


def test_a_printed_list_keeps_its_numbers(printed):
    assert printed(f"<p>{PROSE}</p><ol start=4><li>Pay monthly.<li>Clause 4 is waived.</ol>").endswith(
        "4. Pay monthly. 5. Clause 4 is waived."
    )


@pytest.mark.parametrize(
    ("front", "target"),
    [
        ("", "../up.md"),
        ("---\nurl: https://acme.example/notes/v2/\n---\n", "https://acme.example/notes/up.md"),
    ],
)
def test_a_relative_link_keeps_its_target(tmp_path, front, target):
    text = f"{front}See the [guide](../up.md) and the [end](#end) for more."
    assert said(tmp_path / "a.md", text) == f"See the [guide]({target}) and the end for more."


def test_arabic_words_read_forwards(printed):
    assert "يعيش النحل في خلايا كبيرة" in printed(
        "<p dir=rtl lang=ar>يعيش النحل في خلايا كبيرة قرب النهر.</p>"
    )


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>It does not cover:</p><p>Accidental damage</p><p>Book early.</p>", "cover: Accidental damage."),
        ("<p>The fine was $4,500<sup>12</sup> in all.</p>", "$4,500^12"),
        ("<p>4,000 clinics served</p>", "4,000 clinics served"),
        ("<p>Starter is <span>$</span>29<sup>99</sup> a month.</p>", "$29.99 a month"),
        (
            "<button aria-expanded=false>Can I cancel?</button><div hidden><p>Yes, at any time.</p></div>",
            "Can I cancel? Yes, at any time.",
        ),
    ],
)
def test_a_page_with_no_body_tag_keeps_its_short_facts(tmp_path, html, expected):
    page = f"<!doctype html><meta charset=utf-8><title>Acme</title><main><p>{PROSE}</p>{html}</main>"
    assert expected in " ".join(texts(document(tmp_path / "page.html", page)))


@pytest.mark.parametrize(
    ("sheet", "first", "last"),
    [
        ("Area,Units\nNorth,9\nSouth,8\n\nPlan,Price,Seats\nPro,79,5", "Area: North; Units: 9.", "Plan: Pro"),
        ("Area,Units\nNorth,9\nSouth,8\n\nEast,n/a\nWest,7", "Area: North; Units: 9.", "Area: West"),
        ("Name,Area,Sales\nA,X,9\nB,X,8\n\nDee,Y,On leave\nE,Y,4", "Name: A; Area: X; Sales: 9.", "Name: E"),
        ("Shop,2023,2023\n,Sales,Pay\nQuay,7,4", "Shop: Quay; 2023 Sales: 7; 2023 Pay: 4.", "Shop: Quay"),
        ("Plan,Price\nSolo,9\nTeam,29\nFirm,Ask us", "Plan: Solo; Price: 9.", "Plan: Firm"),
        ("Company,Acme\nFounded,2011\nStaff,240\nBased in,Leeds", "Company: Acme.", "Based in: Leeds"),
    ],
)
def test_each_row_gets_the_headers_of_its_own_table(tmp_path, sheet, first, last):
    rows = texts(document(tmp_path / "sheet.csv", sheet))
    assert (rows[0], rows[-1].startswith(last)) == (first, True)


def test_a_folder_gives_the_original_and_not_a_copy_or_a_saved_pages_frames(tmp_path):
    folder = tmp_path / "project"
    (folder / "Page_files").mkdir(parents=True)
    (folder / "Page_files" / "frame.html").write_text("<p>We use cookies on this site.</p>")
    for name in ("Page - Copy.html", "Page.html"):
        (folder / name).write_text(f"<p>{PROSE}</p>")

    with Index(None) as index:
        assert [entry.source for entry in index.read([folder], Recorder())] == [str(folder / "Page.html")]
