"""What a reader would see is read, what a reader would not see is not, and what is lost is said."""

import pytest

from agency.sources.coverage import gaps
from agency.sources.documents import from_text
from agency.sources.readers.markup import read_markup
from tests.sources.samples import BEES, TIDES, column, document, partly, pdf, said, texts, zipped


@pytest.mark.parametrize(
    ("html", "reading"),
    [
        ("<p>It costs <s>£9</s> <span style='text-decoration:line-through'>£8</span> £7.", "It costs £7."),
        ("<div><span>12</span><span>500 shops</span></div>", "12 500 shops."),
        ("<h3>43%</h3><p>less waste</p>", "43% less waste."),
        (
            "<ul><li><i class='fa fa-check'></i>Exports<li><i class='fa fa-times'></i>Sign-on</ul>",
            "Exports. ✗ Sign-on.",
        ),
        (
            "<table><tr><th>Plan<th>Logs<tr><td>Solo<td><svg aria-label=No></svg></table>",
            "Plan: Solo; Logs: No.",
        ),
        (
            "<div role=table><div role=row><b role=columnheader>Plan</b>"
            "<b role=columnheader>Price</b></div>"
            "<div role=row><span role=cell>Solo</span><span role=cell>$9</span></div></div>",
            "Plan: Solo; Price: $9.",
        ),
        (
            "<button role=tab aria-controls=y>Yearly</button><div id=y hidden>£96 a year.</div>",
            "Yearly: £96 a year.",
        ),
        (
            "<p>It is <span aria-hidden=true>£49</span><span class=sr-only>49 pounds</span>.",
            "It is 49 pounds.",
        ),
        (
            "<p>It is free<sup><a href=#fn1>1</a></sup>. Order now."
            "<ol><li id=fn1>Inland. <a href=#r>↩</a></ol>",
            "It is free. (Note: Inland.) Order now.",
        ),
        ("<p>It is <math><msup><mi>r</mi><mn>2</mn></msup></math> wide.", "It is r^2 wide."),
        (
            "<p>The 1<sup>st</sup> holds 2<sup><small>64</small></sup> or 2<sup><i>n</i>-1</sup> rows.",
            "The 1st holds 2^64 or 2^(n-1) rows.",
        ),
        ("<h2>No dogs</h2><h2>No bikes</h2>", "No dogs. No bikes."),
        (f"<h2>Left open<div><p>{TIDES}", f"Left open. {TIDES}"),
    ],
)
def test_html(tmp_path, html, reading):
    page = f"<meta charset=utf-8><main><h2>Bees</h2><p>{BEES}</p>{html}</main>"
    assert said(tmp_path / "a.html", page) == f"{BEES} {reading}"


def test_a_page_gives_its_date_address_and_parents_and_a_note_opens_no_section(tmp_path):
    read = document(
        tmp_path / "a.html",
        "<link rel=canonical href=https://example.org/bees><meta name=date content=2024-05-01>"
        f"<h1>Bees</h1><h2>Heat</h2><div class=note><h3>Note</h3><p>Wear a veil.</p></div><p>{BEES}</p>",
    )
    [passage] = read.passages
    assert (passage.parents, passage.heading, passage.text) == (
        ("Bees",),
        "Heat",
        f"Note: Wear a veil. {BEES}",
    )
    assert (passage.date, passage.url) == ("2024-05-01", "https://example.org/bees")


def test_a_page_that_marks_no_main_part_still_loses_what_follows_it(tmp_path):
    page = (
        f"<a href=#m>Skip to content</a><div class=post-content><h1>Bees</h1><p>{BEES}<p>{TIDES}</div>"
        "<div class=widget-area><h3>Our shop</h3><p>Buy a veil today.</div>"
    )
    assert texts(document(tmp_path / "a.html", page)) == [BEES, TIDES]


@pytest.mark.parametrize(
    ("markdown", "reading"),
    [
        ("See [the guide][g].\n\n[g]: https://example.org/g", "See [the guide](https://example.org/g)."),
        ("{% include ad.html %}\nIt is granite.[note 3][citation needed]", "It is granite."),
        ("It costs ~~£9~~ £7.", "It costs £7."),
        ("!!! warning\n    Exports are deleted.", "Warning: Exports are deleted."),
        ("Keep the <title> short.\n\nIt shows.", "Keep the <title> short. It shows."),
        ("It is free.[^a] Order now.\n\n[^a]: Inland.", "It is free. (Note: Inland.) Order now."),
        ("- [x] Sync\n- [ ] Offline", "☒ Sync. ☐ Offline."),
        ("".join(f"{'  ' * n}- Level\n" for n in range(12)) + "\nThe end.", "Level. " * 12 + "The end."),
    ],
)
def test_markdown(tmp_path, markdown, reading):
    assert said(tmp_path / "a.md", markdown) == reading


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"{BEES}\n\nRun this:\n\n```\nhive --cool\n  --now\n```"),
        ("a.html", f"<p>{BEES}<p>Run this:<pre>hive --cool\n  --now</pre>"),
        ("a.rst", f"{BEES}\n\nRun this::\n\n    hive --cool\n      --now\n"),
    ],
)
def test_code_stays_with_the_text_that_introduces_it(tmp_path, name, text):
    assert texts(document(tmp_path / name, text)) == [BEES, "Run this:\n\n```\nhive --cool\n  --now\n```"]


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("> 80% of members renewed.", "> 80% of members renewed."),
        ("Soup ........ 6\nBread ....... 2\nTea ......... 3", "Soup: 6. Bread: 2. Tea: 3."),
        ("Soup ........ 2\nBread ....... 3\nTea ......... 6\n\nWe cook.", "We cook."),
    ],
)
def test_plain_text(tmp_path, text, reading):
    assert said(tmp_path / "a.txt", text) == reading


def test_a_line_too_long_for_the_html_parsers_usual_limit_is_read():
    [block] = read_markup(f"<p>{'bee ' * 2_700_000}</p>")
    assert len(block.text) > 10_000_000


def test_captions_with_blank_lines_between_are_running_text():
    passages = texts(from_text("so we went down to the harbour\n\n" * 500, source="stdin", title=""))
    assert " ".join(passages).count("harbour") == 500
    assert len(passages) < 30


def book(**more):
    page = "<html xmlns:epub='e'><head><title/></head><body>{}</body></html>".format
    parts = {
        "META-INF/container.xml": "<container><rootfile full-path='B/book.opf'/></container>",
        "B/book.opf": "<package><title>Bread</title><date>2020-03-01</date><item id='a' href='a.xhtml'/>"
        "<item id='b' href='b%201.xhtml'/><itemref idref='b'/><itemref idref='a'/></package>",
        "B/a.xhtml": page("<h1>Spelt</h1><p>It is older.</p>"),
        "B/b 1.xhtml": page(
            "<h1>Rye</h1><p>It costs $3<a epub:type='noteref' href='#n'>2</a>.</p>"
            "<aside id='n'>In 2020.</aside>"
        ),
    }
    return zipped({name: text for name, text in (parts | more).items() if text})


def test_an_ebook_is_read_in_its_own_order(tmp_path):
    read = document(tmp_path / "a.epub", book())
    assert (read.entry.title, read.entry.date) == ("Bread", "2020-03-01")
    assert [(p.heading, p.text) for p in read.passages] == [
        ("Rye", "It costs $3. (Note: In 2020.)"),
        ("Spelt", "It is older."),
    ]


def test_an_ebooks_missing_chapter_is_warned_of(tmp_path):
    assert "'a.xhtml' is missing" in partly(tmp_path / "a.epub", book(**{"B/a.xhtml": ""}))[1]


def test_a_pdfs_footnote_follows_its_sentence(tmp_path):
    page = [(72, 760, "Delivery is free."), (144, 763, "1", 6), (149, 760, " Order now."), *column(BEES)]
    text = said(tmp_path / "a.pdf", pdf([[*page, (72, 60, "1 Mainland only.", 8)]]))
    assert text == f"Delivery is free. (Note: Mainland only.) Order now. {BEES}"


def test_a_pdfs_line_numbers_are_not_text(tmp_path):
    lines = [((40, y, str(n)), (x, y, line)) for n, (x, y, line) in enumerate(column(BEES, width=50), 41)]
    assert said(tmp_path / "a.pdf", pdf([[part for pair in lines for part in pair]])) == BEES


def test_large_type_over_small_print_is_still_text(tmp_path):
    page = [
        (72, 780, "Spring offer", 24),
        (72, 750, "A service for $59", 16),
        *column(f"{BEES} {TIDES}", y=300),
    ]
    assert "A service for $59" in said(tmp_path / "a.pdf", pdf([page]))


def test_pages_of_gibberish_are_named_and_left_out(tmp_path):
    garbled = "".join(chr(ord(letter) - 29) if letter.islower() else " " for letter in TIDES).replace(
        "\\", "Z"
    )
    text, warning = partly(tmp_path / "a.pdf", pdf([column(BEES), column(garbled)]))
    assert (text, "page 2: the text comes out as gibberish" in warning) == (BEES, True)


def test_pages_that_lost_much_of_their_text_are_named():
    [warning] = gaps([BEES, TIDES, TIDES], [BEES])
    assert "on pages 2-3 could not be read" in warning
