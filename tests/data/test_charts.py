"""A chart shows a result's own values."""

import io

import pytest
from lxml import etree
from PIL import Image

from agency.render.charts import as_png, draw
from agents.data.plots import Undrawable
from agents.ports import Passage, QueryResult

ROWS = [("<b>North</b> & \x00co", 3, 100, 10), ("東京", 4, 50, None), ("South", 5, -25, 30)]


def result(rows=ROWS, query="SELECT", title=""):
    return Passage(
        "",
        "/private/sales.csv",
        title,
        result=QueryResult(query, ("shop", "rows", "total (£)", "mean (%)"), rows),
    )


def texts(svg):
    return [each.text for each in etree.fromstring(svg).iter("{*}text")]


def test_bars_start_at_zero_and_labels_stay_text():
    svg = draw("bars_C", result(), "Sales <by> shop", "en")
    heights = [float(each.get("height")) for each in etree.fromstring(svg).findall("{*}rect")[1:]]
    assert [round(4 * height / heights[0]) for height in heights] == [4, 2, 1]
    assert {"Sales <by> shop", "total (£)", "<b>North</b> & co", "東京", "−25"} <= set(texts(svg))
    assert "sales" not in svg
    assert Image.open(io.BytesIO(as_png(svg))).width == 1440


def test_it_names_a_titled_source_and_takes_other_labels():
    svg = draw("parts_B", result(title="Jahresbericht"), "Anteile", "de", {"South": "Süden"})
    assert {"Süden: 5 (41,7%)", "Quelle: Jahresbericht"} <= set(texts(svg))


@pytest.mark.parametrize(
    ("language", "labels", "shown"),
    [
        ("de", ["Mar", "May"], {"Mär", "Mai", "1.250", "2,5", "Mittelwert: rain (mm)"}),
        ("de-CH", ["Mon", "Tue"], {"Mo", "Di", "1’250", "2.5", "Quelle: Bereitgestellte Daten"}),
        ("fr", ["2026-02", "2026-08"], {"févr. 2026", "août 2026", "1\u00a0250"}),
        ("ja", ["2026-02", "2026-08"], {"2026年2月", "1,250"}),
        ("en", ["2026-02", "2026-08"], {"Feb 2026", "mean rain (mm)", "Source: Supplied data"}),
        ("de", ["Sun", "Mar del Plata"], {"Sun", "Mar del Plata"}),
        ("xx", ["Mar", "May"], {"Mar", "1\u00a0250", "2.5"}),
    ],
)
def test_dates_numbers_and_the_source_are_in_the_pieces_language(language, labels, shown):
    found = QueryResult("SELECT", ("when", "mean rain (mm)"), zip(labels, (1250, 2.5), strict=True))
    assert shown <= set(texts(draw("bars", Passage("", "/a/rain.csv", "", result=found), "Rain", language)))


def test_many_long_names_are_all_shown():
    rows = [(f"The shop at number {n} on the long road to the harbour", n, n, n) for n in range(40)]
    assert (
        sum(text.startswith("The shop") for text in texts(draw("bars_B", result(rows), "Shops", "en"))) == 40
    )


@pytest.mark.parametrize("kind", ["bars_B", "lines_B", "lines_D"])
@pytest.mark.parametrize("value", [0, -3, 0.00001, 1e14])
def test_equal_values_can_be_drawn(kind, value):
    assert "b" in texts(draw(kind, result([(name, value, 0, value) for name in "ab"]), "", "en"))


@pytest.mark.parametrize(
    ("kind", "passage"),
    [
        ("bars", Passage("Prose.", "notes", "")),
        ("radar_B", result()),
        ("bars", result()),
        ("bars_A", result()),
        ("bars_Z", result()),
        ("lines_CD", result()),
        ("parts_C", result()),
        ("parts_B", result(query="SELECT * FROM data LIMIT 3")),
        ("bars_B", result(ROWS[:1])),
    ],
)
def test_what_would_mislead_is_not_drawn(kind, passage):
    with pytest.raises(Undrawable):
        draw(kind, passage, "Title", "en")
