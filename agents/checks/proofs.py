"""What clears a query: the source's words for the same thing, a sum, or a plea that it needs no source."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from agents.checks.claims import PlacedClaim, Proof
from agents.checks.numerals import figures, hinted_values, months
from agents.checks.queries import Query
from agents.checks.quotations import is_quoted
from agents.checks.record import PassageRecord
from agents.checks.sums import CONSTANTS, worked_out
from agents.checks.wording import atoms, plain
from agents.text.words import count_words, tokens

_LONGEST_NAME = 6
_ROMAN = re.compile(r"\b[A-Z]\w+ ([IVXL]+)\b")
_PIECE = re.compile(r"\d+|[^\W\d]+")


def proved(
    claim: PlacedClaim, query: Query, named: str, offer: str, records: Sequence[PassageRecord]
) -> Proof | None:
    """What an offer for the query `named` shows, if code can verify it."""
    own = claim.own_figures
    offer, known = plain(offer), {*own}.union(*(record.values for record in records if query.figure))
    if query.figure and (working := worked_out(query.figure, offer, query.language, known)):
        holders = (
            next((r for r in records if v in r.values), None)
            for v in sorted(working.operands - {*own, *CONSTANTS})
        )
        return Proof(tuple(filter(None, holders)), working.text)
    # A judge may call the query 22 "22nd", and 20 "20x".
    ours, theirs = (set(_PIECE.findall(" ".join(atoms(text)))) for text in (query.text, named))
    if not theirs or not (theirs <= ours or ours <= theirs):
        return None
    if same := next((r for r in records if _stands_in(offer, r) and _is_same(query, offer, r)), None):
        return Proof((same,))
    plea, *words = atoms(offer) or ("",)
    # A statistic is never common knowledge.
    if plea == "common" and (not query.figure or (query.figure.value in CONSTANTS and not query.is_weighty)):
        return None if claim.is_whole and query.figure else Proof(plea=plea)
    if plea == "example" and not claim.is_whole and _sets_up_an_example(words, query, claim):
        return Proof(plea=plea)
    return None


def _sets_up_an_example(words: Sequence[str], query: Query, claim: PlacedClaim) -> bool:
    """A few words that stand in the claim or above it, and are neither the query's nor its source's."""
    phrase, lead = " ".join(words), " ".join(each["text"] for each in [*claim.above, claim.sentence])
    if not 0 < count_words(phrase) <= _LONGEST_NAME or f" {phrase} " not in f" {' '.join(atoms(lead))} ":
        return False
    reported = (record.sentence_stems[record.closest(claim.terms)[1]] for record in claim.backers)
    own = set(tokens(phrase, claim.language)).difference(*reported)
    return any(map(str.isalpha, own)) and not set(atoms(query.text)) <= set(words)


def _stands_in(words: str, record: PassageRecord) -> bool:
    headings = (replace(record.passage, text=heading) for heading in record.passage.parents)
    return any(is_quoted(words, [each]) for each in (record.passage, *headings))


def _is_same(query: Query, words: str, record: PassageRecord) -> bool:
    """Whether these words of a passage can be what is queried. Any words at all would not do."""
    is_short, is_foreign = count_words(words) <= _LONGEST_NAME, record.language != query.language
    if query.kind == "quotation":
        # The judge has seen who said it, and what was left out.
        parts = filter(atoms, plain(query.text).split("..."))
        return is_foreign or all(is_quoted(part, [record.passage]) for part in parts)
    if query.kind == "date":
        named = months(words, record.language)
        return months(query.text, query.language) <= named if named else is_short and is_foreign
    if not (figure := query.figure):
        is_akin = not {word[:2] for word in atoms(words)}.isdisjoint(word[:2] for word in atoms(query.text))
        return is_short and (is_foreign or (not words.islower() and (is_akin or not query.is_weighty)))
    if not (theirs := figures(words, record.language)) and record.language != "en":
        # Code does not know every language's number words.
        return is_short and figure.digits <= 2
    # A table of ratios says so once, in its header.
    is_any_kind = figure.kind in ("plain", "difference")
    values = [
        o.value
        for o in theirs
        if is_any_kind or o.kind == figure.kind or (o.kind == "plain" and o.digits > 2)
    ]
    ratios = [o.value for o in theirs if o.kind == "plain" and o.value % 1 and not o.currency]
    if figure.kind == "multiple":
        values += ratios
    if figure.kind == "percent":
        values += [100 * ratio for ratio in ratios if ratio < 1]
    # "One in four" is 25%, and the other way round.
    if figure.kind == "percent" and len(theirs) == 2 and theirs[0].value < theirs[1].value:
        values.append(100 * theirs[0].value / theirs[1].value)
    if figure.kind == "plain" and not figure.currency:
        values += [100 / other.value for other in theirs if other.kind == "percent" and other.value]
        values += map(_roman, _ROMAN.findall(words))
    is_same_money = all(other.currency in ("", figure.currency) for other in theirs) or not figure.currency
    hints = hinted_values(words, record.language)
    # "Two centuries" are 200 years.
    spans = [other.value * size for other in theirs for size in hints & {10, 100, 1000}]
    return is_same_money and any(map(figure.rounds, [*values, *hints, *spans]))


def _roman(numeral: str) -> int:
    values = [{"I": 1, "V": 5, "X": 10, "L": 50}[letter] for letter in numeral]
    return sum(-value if value < following else value for value, following in pairwise([*values, 0]))
