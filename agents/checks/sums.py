"""Arithmetic behind a figure that no source states. Code works every sum out for itself."""

import ast
import math
import operator
import re
from collections.abc import Collection, Iterator
from itertools import permutations, product
from typing import NamedTuple

from agents.checks.numerals import Number, numbers

CONSTANTS = frozenset({*range(13), 0.5, 1.8, 24, 30, 32, 52, 60, 100, 365, 1000, 1024, 3600, 1e6, 1e9})
"""What a sum may use with no source."""
_OPERATIONS = {"Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "Div": operator.truediv}
_STEP = re.compile(r"[=≈;→]|[,:] | then ")
_UNIT = re.compile(r"(?!x\b)[^\W\d]+(?:/[^\W\d]+)?")
_PERCENT = re.compile(r"([\d.]+)%")
_LONGEST = 300


class Working(NamedTuple):
    text: str
    operands: frozenset[float]


def worked_out(figure: Number, offer: str, language: str, known: Collection[float]) -> Working | None:
    """If a sum, or a chain of sums, leads from `known` values to the figure."""
    # A discount of 10% may be written as 0.1 or 0.9.
    usable = {
        *known,
        *(round(base + sign * v / 100, 9) for v in known for base, sign in ((0, 1), (1, 1), (1, -1))),
    }
    results, steps, used = list[float](), list[str](), set[float]()
    percent = "%" * (figure.kind == "percent")
    for written, operands, result in _steps(offer[:_LONGEST], language):
        own = {n.value for n in operands if n.value in usable or any(map(n.rounds, results))}
        if not own or not CONSTANTS.issuperset({n.value for n in operands} - own):
            continue
        used |= own
        is_ratio = "/" in "".join([*steps, written]) or (percent and set("+-") & set(written))
        is_circular = figure.value in {n.value for n in operands}
        values = [v for v in ((result, result * 100) if percent else (result,)) if figure.rounds(v)]
        shown = "".join(f" {sign} " if sign in "+-*/" else sign for sign in written).replace("*", "×")
        if values and not is_circular and (is_ratio or figure.kind not in ("multiple", "percent")):
            return Working("; ".join([*steps, f"{shown} = {_short(values[0])}{percent}"]), frozenset(used))
        results.append(result)
        steps.append(f"{shown} = {_short(result)}")
    return None


def evident_sum(figure: Number, known: Collection[float]) -> Working | None:
    """One step from two figures that were just given. It must be exact, or chance would find one."""
    if figure.kind != "plain" or figure.is_year or figure.value <= 12 or figure.value in known:
        return None
    for (one, other), (sign, name) in product(permutations(known, 2), zip("+-×/", _OPERATIONS, strict=True)):
        if other and abs(_OPERATIONS[name](one, other) - figure.value) < 1e-6:
            text = f"{_short(one)} {sign} {_short(other)} = {_short(figure.value)}"
            return Working(text, frozenset({one, other}))
    return None


def _short(value: float) -> str:
    return f"{round(value, 2 if value > 1 else 4):.15g}"


def _steps(offer: str, language: str) -> Iterator[tuple[str, list[Number], float]]:
    """Each sum in it, without units or currency signs, with its operands and its result."""
    for step in _STEP.split(offer):
        operands, written, at = numbers(step, language), "", 0
        for number in operands:
            written += f"{_signs(step[at : number.start])}{number.value:.15g}"
            at = number.end
        written += _signs(step[at:])
        try:
            tree = ast.parse(_PERCENT.sub(r"(\1/100)", written).replace("^", "**"), mode="eval").body
            if operands[1:] and isinstance(tree, ast.BinOp):
                yield written, operands, abs(_value(tree))
        except (SyntaxError, ArithmeticError, ValueError):
            continue


def _signs(text: str) -> str:
    bare = _UNIT.sub("", text).translate(str.maketrans("×x÷−–", "**/--"))
    return "".join(sign for sign in bare.replace("**", "^") if sign in "-+*/^()%")


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.BinOp(left, ast.Pow(), right):
            return math.pow(_value(left), _value(right))
        case ast.BinOp(left, op, right) if operation := _OPERATIONS.get(type(op).__name__):
            return float(operation(_value(left), _value(right)))
    raise SyntaxError
