"""A chart's labels and numbers, in the piece's language."""

import math
from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext

from agency.render.wording import Wording, languages
from agents.data.plots import Plot


def worded(plot: Plot, words: Wording, translated: Mapping[str, str]) -> Plot:
    """Code names a result's months, weekdays and measures in English. `translated` has the sheet's own."""
    labels = _dates(plot.labels, words) or [
        translated.get(each, each.replace("_", " ")) for each in plot.labels
    ]
    series = {translated.get(name) or _measure(name, words): each for name, each in plot.series.items()}
    return Plot(plot.kind, labels, series)


def number(value: float, words: Wording, decimals: int | None = None) -> str:
    if decimals is None:
        is_whole = value == round(value) or abs(value) >= 1000
        decimals = 0 if is_whole else max(1, 1 - math.floor(math.log10(abs(value))))
    marks = {",": words.number[1].replace(" ", "\u00a0"), ".": words.number[-2], "-": "−"}
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{Decimal(str(value)):,.{decimals}f}".translate(str.maketrans(marks))


def _dates(labels: Sequence[str], words: Wording) -> list[str]:
    """Empty unless every label is a month or a weekday, since "Sun" may be a product among others."""
    english = languages()["en"]
    names = dict(zip([*english.months, *english.weekdays], [*words.months, *words.weekdays], strict=True))
    for year in {label[:4] for label in labels if label[:4].isdigit()}:
        for at, month in enumerate(words.months, 1):
            names[f"{year}-{at:02}"] = words.month_of_year.format(month=month, year=year)
    return [names[label] for label in labels] if names.keys() >= set(labels) else []


def _measure(column: str, words: Wording) -> str:
    """Such as "mean rain (mm)"."""
    pairs = zip(languages()["en"].measures, words.measures, strict=True)
    for english, own in sorted(pairs, key=lambda pair: -len(pair[0])):
        if own != english and f"{column} ".startswith(f"{english} "):
            rest = column.removeprefix(english).replace("_", " ")
            return own + (":" if rest[1:2] not in ("", "(") else "") + rest
    return column.replace("_", " ")
