"""What can clear a query: the source's own words for the same thing, or arithmetic that code works out."""

import ast
import operator
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from agents.checks.cues import plain
from agents.checks.numerals import Number, figures, hinted_values, months, numbers
from agents.checks.queries import Query
from agents.checks.quotations import is_quoted
from agents.checks.record import Record, Records
from agents.checks.wording import atoms
from agents.ports import Passage
from agents.text.words import count_words

_CONSTANTS = frozenset({1, 1.8, 2, 7, 12, 24, 32, 52, 60, 100, 365, 1000, 1024})
"""What a sum may use without a source."""
_OPERATIONS = {"Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "Div": operator.truediv}
_LONGEST_SUM = 200
_LONGEST_NAME = 6


class Proof(NamedTuple):
    passages: tuple[str, ...] = ()
    working: str = ""
    is_common: bool = False


def proved(query: Query, offer: str, records: Records, own: Collection[float]) -> Proof | None:
    """What an offer shows, if code can verify it. A sum may also use the sentence's `own` sound figures."""
    if (plea := atoms(offer := plain(offer)))[:1] in (("common",), ("example",)) and len(plea) <= 3:
        # A name or a title may be well known or part of an example. A figure is never common knowledge.
        is_common = plea[0] == "common"
        return Proof(is_common=is_common) if query.plea and not (is_common and query.figure) else None
    if query.figure and (working := _worked_out(query.figure, offer, query.language)):
        holders = {v: next((id_ for id_, r in records.items() if v in r.values), "") for v in working[1]}
        sourced = [value for value in working[1] if holders[value] or value in own]
        if len(sourced) > (query.figure.kind != "plain") and _CONSTANTS.issuperset(holders.keys() - sourced):
            return Proof(tuple(holders[v] for v in sourced if v not in {*own, *_CONSTANTS}), working[0])
    same = (id_ for id_, r in records.items() if _stands_in(offer, r.passage) and _is_same(query, offer, r))
    return next((Proof((id_,)) for id_ in same), None)


def _stands_in(words: str, passage: Passage) -> bool:
    headings = (replace(passage, text=heading) for heading in (*passage.parents, passage.heading))
    return any(is_quoted(words, [each]) for each in (passage, *headings))


def _is_same(query: Query, words: str, record: Record) -> bool:
    """Whether these words of a passage can be what is queried. Any words at all would not do."""
    is_short, is_foreign = count_words(words) <= _LONGEST_NAME, record.language != query.language
    if query.kind == "quotation":
        return is_foreign
    if query.kind == "date":
        named = months(words, record.language)
        return months(query.text, query.language) <= named if named else is_short and is_foreign
    if not (figure := query.figure):
        is_akin = not {word[:2] for word in atoms(words)}.isdisjoint(word[:2] for word in atoms(query.text))
        return is_short and (is_foreign or (not words.islower() and (is_akin or bool(query.plea))))
    if not (theirs := figures(words, record.language)) and record.language != "en":
        # Code does not know every language's number words.
        return is_short and figure.digits <= 2
    values = [other.value for other in theirs if figure.kind in ("plain", "difference", other.kind)]
    # "One in four" is 25%, and the other way round.
    if figure.kind == "percent" and len(theirs) == 2 and theirs[0].value < theirs[1].value:
        values.append(100 * theirs[0].value / theirs[1].value)
    if re.search(r"\b(?:one|1) in (?:every )?#", figure.setting, re.I):
        values += [100 / other.value for other in theirs if other.kind == "percent" and other.value]
    if figure.kind == "plain" and not figure.currency:
        values += map(_roman, re.findall(r"\b[A-Z]\w+ ([IVXL]+)\b", words))
    is_same_money = all(other.currency in ("", figure.currency) for other in theirs) or not figure.currency
    return is_same_money and any(map(figure.rounds, [*values, *hinted_values(words, record.language)]))


def _roman(numeral: str) -> int:
    values = [{"I": 1, "V": 5, "X": 10, "L": 50}[letter] for letter in numeral]
    return sum(-value if value < following else value for value, following in pairwise([*values, 0]))


def _worked_out(figure: Number, sum_: str, language: str) -> tuple[str, list[float]] | None:
    """The working and its operands, if this arithmetic gives the figure."""
    sum_ = max(re.split("[=≈]", sum_[:_LONGEST_SUM]), key=lambda side: len(numbers(side, language)))
    operands, written, at = [], "", 0
    for number in numbers(sum_, language):
        operands.append(number.value)
        written += f"{_signs(sum_[at : number.start])}{number.value:.15g}"
        at = number.end
    written += _signs(sum_[at:])
    sign = "%" * (figure.kind == "percent")
    is_ratio = "/" in written or (sign and "-" in written)
    if (
        len(operands) < 2
        or figure.value in operands
        or (figure.kind in ("multiple", "percent") and not is_ratio)
    ):
        return None
    try:
        result = abs(_value(ast.parse(re.sub(r"([\d.]+)%", r"(\1/100)", written), mode="eval").body))
    except (SyntaxError, ArithmeticError):
        return None
    shown = re.sub(r"[-+*/]", r" \g<0> ", written).replace("*", "×")
    for value in filter(figure.rounds, (result, result * 100) if sign else (result,)):
        return f"{shown} = {round(value, 2 if value > 1 else 4):.15g}{sign}", operands
    return None


def _signs(text: str) -> str:
    """Without the units and currency signs that a model writes into its sums."""
    bare = re.sub(r"(?!x\b)[^\W\d]+(?:/[^\W\d]+)?", "", text).translate(str.maketrans("×x÷−–", "**/--"))
    return re.sub(r"[^-+*/()%]", "", bare)


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.BinOp(left, op, right) if operation := _OPERATIONS.get(type(op).__name__):
            return float(operation(_value(left), _value(right)))
    raise SyntaxError
