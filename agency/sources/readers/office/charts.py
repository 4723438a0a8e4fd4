"""A chart's values as it displays them: with their labels and formats, and without what is not drawn."""

import re
from collections.abc import Iterator

from agency.office.package import attribute, is_on
from agency.sources.blocks import Element, TextBlock, clean
from agency.sources.readers.equations import local_name
from agency.sources.readers.office.number_formats import as_shown

WHITE = ("ffffff", "white", "window", "bg1")
LAST_DIGIT = re.compile(r"(?<![.\d])(0+)(?:\.(0*))?(?![\d.,#\]])")


def chart_blocks(chart: Element, slide_is_white: bool) -> Iterator[TextBlock]:
    """A row for each point of each series."""
    _clear_white_fills(chart, slide_is_white)
    axes = {
        attribute(axis.find("{*}axId"), "val"): axis
        for axis in chart.iterfind(".//{*}plotArea/*[{*}scaling]")
    }
    titles = [_text(title) for title in chart.iter("{*}title")]
    for series in chart.iterfind(".//{*}plotArea/*/{*}ser"):
        own_axes = [axes.get(attribute(each, "val")) for each in series.itersiblings("{*}axId")]
        caption = ". ".join(dict.fromkeys(filter(None, [*titles, _text(series.find("{*}tx"))])))
        yield from (TextBlock(text, "row", caption=caption) for text in _rows(series, *own_axes[:2]))


def is_white(holder: Element, otherwise: bool) -> bool:
    """Whether its fill is plain white, or the theme's background. With no fill, it is as `otherwise`."""
    fill = next((each for each in holder if local_name(each).endswith(("Fill", "bgRef"))), None)
    if fill is None or local_name(fill) == "noFill":
        return otherwise
    return len(fill) == 1 and not len(fill[0]) and fill[0].get("val", "").lower() in WHITE


def _clear_white_fills(chart: Element, is_on_white: bool) -> None:
    """On white, a white fill or outline is as good as none. An all-white chart must be on a dark panel."""
    for ground in [*chart.findall("{*}spPr"), *chart.findall(".//{*}plotArea/{*}spPr")]:
        is_on_white = is_white(ground, is_on_white)
    looks = [each.find("{*}spPr") for each in chart.iter("{*}ser", "{*}dPt")]
    white = [look for look in looks if look is not None and any(is_white(e, False) for e in look.iter())]
    if is_on_white and len(white) < len(looks):
        for holder in [
            each for look in white for each in look.iter("{*}spPr", "{*}ln") if is_white(each, False)
        ]:
            holder.find("{*}solidFill").tag = holder.tag.partition("}")[0] + "}noFill"


def _rows(series: Element, across: Element = None, up: Element = None) -> Iterator[str]:
    data = {local_name(each): each for each in series}
    values, places = _points(source := data.get("val", data.get("yVal"))), _points(data.get("xVal"))
    sizes, names = _points(data.get("bubbleSize")), _points(series.find(".//{*}datalabelsRange"))
    categories, total = _categories(data.get("cat"), across), sum(abs(_number(v)) for v in values.values())
    own = {
        (local_name(each), attribute(each.find("{*}idx"), "val")): each
        for each in series.iter("{*}dLbl", "{*}dPt")
    }
    for at, value in values.items():
        settings = [own.get(("dLbl", str(at))), data.get("dLbls"), series.getparent().find("{*}dLbls")]
        labels = [each for each in settings if each is not None]
        shows = {local_name(flag) for each in labels[:1] for flag in each if is_on(flag)}
        typed = (
            "" if not labels or labels[0].find(".//{*}fld") is not None else _text(labels[0].find("{*}tx"))
        )
        if not (typed or "showVal" in shows or _is_drawn(series, own.get(("dPt", str(at))))):
            continue
        is_value_label = "showVal" in shows and "showPercent" not in shows
        shown = _shown(value, source, up, labels * is_value_label)
        if "showPercent" in shows and total:
            shown += f" ({as_shown(abs(_number(value)) / total, _own_format(labels) or '0%')})"
        if at in places:
            x = _shown(places[at], data["xVal"], across, [])
            shown = f"{_title(across) or 'X'}: {x}; {_title(up) or 'Y'}: {shown}"
        else:
            shown = f"{categories.get(at, f'Point {at + 1}')}: {shown}"
        if at in sizes:
            size = _shown(sizes[at], data["bubbleSize"], None, labels * ("showBubbleSize" in shows))
            shown += f"; Size: {size}"
        yield f"{shown}; Label: {label}" if (label := typed or names.get(at)) else shown


def _is_drawn(series: Element, point: Element) -> bool:
    """A waterfall's bars stand on a series that has no fill and no outline."""
    looks = [each.find("{*}spPr") for each in (point, series) if each is not None]
    look = next((each for each in looks if each is not None), None)
    if look is None:
        return True
    if local_name(series.getparent()).startswith(("line", "scatter", "radar", "stock")):
        return look.find("{*}ln/{*}noFill") is None or series.find("{*}marker/{*}symbol[@val='none']") is None
    is_clear = (
        look.find("{*}noFill") is not None or look.find("{*}solidFill/*/{*}alpha[@val='0']") is not None
    )
    return not is_clear or look.find("{*}ln/{*}solidFill") is not None


def _shown(value: str, data: Element, axis: Element, labels: list[Element]) -> str:
    """In the format of its label, its data or its axis. An axis gives its unit, and not its rounding."""
    code = data.findtext(".//{*}formatCode") or "General"
    if axis is not None and axis.find("{*}dispUnits") is not None:
        labels = []
    elif (
        axis is not None
        and code == "General"
        and data.find("../../{*}grouping[@val='percentStacked']") is None
    ):
        code = LAST_DIGIT.sub(r"\1.\2####", _own_format([axis])) or code
    is_number = data.find(".//{*}numCache") is not None or data.find("{*}numLit") is not None
    if not (is_number and value[-1:].isdigit()):
        return value
    return as_shown(float(value), _own_format(labels) or code) or as_shown(float(value), code)


def _own_format(holders: list[Element]) -> str:
    formats = (found for each in holders for found in each.iterfind("{*}numFmt"))
    return next(
        (each.get("formatCode") for each in formats if each.get("sourceLinked") not in ("1", "true")), ""
    )


def _categories(data: Element, axis: Element) -> dict[int, str]:
    """An outer label is stored once, at the first of its categories."""
    if data is None:
        return {}
    inner, *outer = map(_points, data.findall(".//{*}lvl") or [data])
    categories, over = {}, [""] * len(outer)
    for at in sorted(set(inner).union(*outer)):
        over = [level.get(at) or label for level, label in zip(outer, over, strict=True)]
        categories[at] = clean(
            " ".join([*over[::-1], _shown(inner.get(at, ""), data, None, [] if axis is None else [axis])])
        )
    return categories


def _points(data: Element) -> dict[int, str]:
    points = () if data is None else data.iter("{*}pt")
    return {int(point.get("idx")): clean(point.findtext("{*}v") or "") for point in points}


def _number(value: str) -> float:
    return float(value) if value[-1:].isdigit() else 0


def _title(axis: Element) -> str:
    return "" if axis is None else _text(axis.find("{*}title"))


def _text(element: Element) -> str:
    paragraphs = () if element is None else element.iter("{*}p", "{*}pt")
    return clean(
        " ".join("".join(run.text or "" for run in each.iter("{*}t", "{*}v")) for each in paragraphs)
    )
