"""Numbers with what they measure: when two are the same, and the arithmetic that leads to one."""

import ast
import math
import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Literal

from agents.checks.cues import cue
from agents.checks.numerals import Number, numbers

Kind = Literal["plain", "percent", "multiple", "difference"]

CONSTANTS = frozenset({1, 7, 12, 24, 52, 60, 100, 365, 1000, 1024})
"""What arithmetic may use without a source."""
_PERCENT = re.compile(r" ?(?:%|per ?cent|prozent|por ciento|pour cent|процент|パーセント)", re.I)
_TWICE = re.compile(r"\b(?:twice(?= as\b| the\b)|doubled|(tripled))\b", re.I)
_RANGE = re.compile(r" ?(?:[-–~]|to|and|or|bis|und|至|到) ?[$€£]?")
_CURRENCIES = {"$": "dollars?|USD", "€": "euros?|EUR", "£": "pounds?|GBP"}
_UNITS: list[dict[str, float]] = [
    {"ms|milliseconds?": 1e-3, "s|secs?|seconds?": 1, "min|minutes?": 60, "h|hours?": 3600, "days?": 86400},
    {"bytes?": 1, "kb|kilobytes?": 1e3, "mb|megabytes?": 1e6, "gb|gigabytes?": 1e9, "tb": 1e12},
    {"bytes?": 1, "ki?b|kilobytes?": 2**10, "mi?b|megabytes?": 2**20, "gi?b|gigabytes?": 2**30},
    {
        "mm": 1e-3,
        "cm": 0.01,
        "m|met(?:re|er)s?": 1,
        "km|kilomet(?:re|er)s?": 1e3,
        "miles?": 1609.34,
        "ft|feet": 0.3048,
    },
    {"mg": 1e-3, "g|grams?": 1, "kg|kilograms?": 1e3, "tonnes?": 1e6, "lbs?": 453.6},
    {"cents?": 0.01, r"\$|€": 1},
    {"bps|basis": 0.01, "%|percentage": 1},
]
_OPERATIONS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SIGNS = str.maketrans("×x÷−–", "**/--")
_ROUGHLY = 0.1
_LONGEST_SUM = 200


@dataclass(frozen=True)
class Figure:
    number: Number
    kind: Kind
    currency: str = ""
    unit: str = ""
    """The word after it."""
    is_rough: bool = False

    @property
    def text(self) -> str:
        sign = self.currency if self.number.in_digits else ""
        return f"{sign}{self.number.text}{'%' if self.kind == 'percent' else ''}"

    @property
    def is_year(self) -> bool:
        return self.number.text.isdigit() and 1_000 < self.number.value < 2_100 and not self.currency

    @property
    def digits(self) -> int:
        """How many are significant."""
        return len(f"{self.number.value:.9f}".replace(".", "").strip("0"))

    def rounds(self, exact: float) -> bool:
        """Whether this is a fair way to write that value."""
        value, written = self.number.value, f"{self.number.value:.9f}".rstrip("0")
        whole, _, decimals = written.partition(".")
        step = 10.0 ** (-len(decimals) or len(whole) - len(whole.rstrip("0")))
        if self.is_year or not value:
            return value == exact
        if self.is_rough:
            # "Over 3" may stand for 3.9, but "about 3" not for 2.
            return (
                -max(value * _ROUGHLY, min(step, value / 3) / 2)
                <= exact - value
                < max(value * _ROUGHLY, min(step, value / 3))
            )
        return abs(exact - value) <= min(step / 2, value * (0.05 if step > 1 else 0.15)) * 1.000001

    def restates(self, other: "Figure") -> bool:
        """Whether it is the other: as it stands, rounded, or in another unit."""
        for units in _UNITS:
            own, theirs = self._scale(units), other._scale(units)
            if own and theirs and own != theirs and self.rounds(other.number.value * theirs / own):
                return True
            # A table gives its unit once, somewhere else.
            if (
                0 < own < 1
                and not theirs
                and self.digits > 2
                and math.isclose(self.number.value * own, other.number.value)
            ):
                return True
        if (self.unit, other.unit) == ("°c", "°f"):
            return abs((other.number.value - 32) / 1.8 - self.number.value) < 3
        if self.currency and other.currency and self.currency != other.currency:
            return False
        if self.kind != "plain" and self.kind != other.kind:
            return False
        if not set(self.number.readings).isdisjoint(other.number.readings):
            return True
        is_rounded = self.is_rough or (self.digits > 1 and other.digits > self.digits)
        return is_rounded and self.kind == other.kind and self.rounds(other.number.value)

    def _scale(self, units: dict[str, float]) -> float:
        unit = self.currency or ("%" if self.kind == "percent" else self.unit)
        return next((scale for names, scale in units.items() if re.fullmatch(names, unit)), 0)


def figures(text: str, language: str) -> list[Figure]:
    """Those of a plain text, in order."""
    found: list[Figure] = []
    for number in reversed(numbers(text, language)):
        figure, last = _figure(text, number, language), found[-1] if found else None
        if last and figure.kind == "plain" and _RANGE.fullmatch(text, number.end, last.number.start):
            # In "2 to 3 million" and "10-20%", the first is what the second is.
            scale = last.number.value / last.number.parts[0] if last.number.parts[0] else 1
            readings = (*number.readings, round(number.value * scale, 9))
            figure = replace(figure, number=replace(number, readings=readings), kind=last.kind)
        found.append(figure)
    for word in _TWICE.finditer(text):
        value = 3.0 if word[1] else 2.0
        found.append(Figure(Number(word[0], *word.span(), (value,), (value,)), "multiple"))
    return sorted(found, key=lambda figure: figure.number.start)


def _figure(text: str, number: Number, language: str) -> Figure:
    before, after = text[max(0, number.start - 20) : number.start], text[number.end : number.end + 40]
    kind: Kind = "plain"
    if _PERCENT.match(after) or before.endswith("百分之"):
        kind = "percent"
    elif cue("multiple", language).search(after) or before.endswith("factor of "):
        kind = "multiple"
    elif cue("comparative", language).search(after):
        kind = "difference"
    currency = next(
        (
            sign
            for sign, names in _CURRENCIES.items()
            if re.search(
                rf"(?:[{sign}]|\b(?:{names})) ?#|# ?(?:[{sign}](?!\d)|(?:{names})\b)", f"{before}#{after}"
            )
        ),
        "",
    )
    unit = re.match(r"[ -]?(°?[^\W\d]*)", after)
    is_rough = bool(cue("about", language).search(before) or after.startswith(("+", "多", "余")))
    return Figure(number, kind, currency, unit[1].lower() if unit else "", is_rough)


def worked_out(figure: Figure, sum_: str, language: str) -> tuple[str, list[float]] | None:
    """The working and its operands, if this arithmetic gives the figure."""
    sum_ = max(re.split("[=≈]", sum_[:_LONGEST_SUM]), key=lambda side: len(numbers(side, language)))
    operands, pieces, at = [], [], 0
    for number in numbers(sum_, language):
        operands.append(number.value)
        pieces += [_signs(sum_[at : number.start]), f"{number.value:.15g}"]
        at = number.end
    written = "".join([*pieces, _signs(sum_[at:])])
    try:
        result = abs(_value(ast.parse(re.sub(r"([\d.]+)%", r"(\1/100)", written), mode="eval").body))
    except (SyntaxError, ArithmeticError):
        return None
    is_ratio = "/" in written or (figure.kind == "percent" and "-" in written)
    if len(operands) < 2 or (figure.kind in ("multiple", "percent") and not is_ratio):
        return None
    sign = "%" if figure.kind == "percent" else ""
    for value in (result, result * 100) if sign else (result,):
        if figure.rounds(value):
            shown = re.sub(r"[-+*/]", r" \g<0> ", written).replace("*", "×")
            return (
                f"{shown} = {float(f'{value:.4g}' if value < 1000 else round(value, 2)):.15g}{sign}",
                operands,
            )
    return None


def sums_for(figure: Figure, others: Sequence[Figure]) -> Iterator[str]:
    """The ways in which two figures that stand beside this one could give it."""
    for one, other in permutations([f for f in others if f.number.readings and not f.is_year][-6:], 2):
        a, b = one.number.text, other.number.text
        if other.kind == "percent" and one.kind != "percent":
            yield from (f"{a} * {b}%", f"{a} * (1 - {b}%)", f"{a} * (1 + {b}%)")
        elif figure.kind == "multiple":
            yield f"{a} / {b}"
        elif figure.kind == "percent":
            yield from (f"{a} - {b}",) if one.kind == "percent" else (f"{a} / {b}", f"({a} - {b}) / {b}")
        else:
            yield from (f"{a} {sign} {b}" for sign in "-+*/")


def _signs(text: str) -> str:
    """Without the units and currency signs that a model writes into its sums."""
    return re.sub(r"[^-+*/()%]", "", re.sub(r"(?!x\b)[^\W\d]+(?:/[^\W\d]+)?", "", text).translate(_SIGNS))


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.BinOp(left, op, right) if type(op) in _OPERATIONS:
            return float(_OPERATIONS[type(op)](_value(left), _value(right)))
    raise SyntaxError
