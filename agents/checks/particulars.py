"""The parts of a sentence that must occur in a passage: addresses, quotations, figures, dates and names."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from agents.checks.addresses import address_key, addresses
from agents.checks.cues import cue
from agents.checks.names import Name, names
from agents.checks.numerals import Number, knows_number_words, month_of, numbers
from agents.checks.record import Record
from agents.checks.stance import Stance
from agents.text.words import count_words, terms

_QUOTED = re.compile(
    r'"([^"]+)"|„([^“”]+)[“”]|“([^“”]+)”|«([^«»]+)»|»([^«»]+)«|「([^「」]+)」|(?<![\w\'])\'(\w.*?\S)\'(?!\w)'
)
_SIGNED = re.compile(r"[\"”“»] ?[—–-] ?\w")
_INLINE_CODE = re.compile(r"`[^`]*`")
_PERCENT = re.compile(r" ?(?:%|per ?cent|prozent)", re.I)
_CURRENCY = re.compile(r"[$€£¥] ?#|# ?(?:[$€£元]|dollars?|euros?|pounds)", re.I)
_CURRENCIES = {
    "dollar": re.compile(r"\$ ?#|# ?(?:\$|dollars?|USD)|USD ?#", re.I),
    "euro": re.compile(r"€ ?#|# ?(?:€|euros?|EUR\b)|EUR ?#", re.I),
    "pound": re.compile(r"£ ?#|# ?(?:£|pounds?|GBP)|GBP ?#", re.I),
}
_LABELLING = re.compile(
    r"\b(?:(?-i:[A-Z]{2,})|port|error|code|status|call|dial|section|article) #"
    r"|#(?: ?°|\(\w\)|p\b)|\bin #(?! \w)",
    re.I,
)
_CONVERTED = re.compile(r"[ -]?(?:[KMGT]i?B\b|[kmg][a-z]{3}bytes?)", re.I)
_LOOSE = re.compile(
    r"\b(?:ann[éi]e?s?|a[ñn]os|latach|jaren) '?#"
    r"|#(?::\d\d| ?[ap]\.?m\b| ?h\b| Uhr| uur|[時时点]|[/⁄]\d|'?s\b|er\b"
    r"|(?:st|nd|rd|th|\.)[ -](?:century|Jahrh)| ?世[纪紀]| ?年代)|\d[:/⁄]#",
    re.I,
)
_ORDERING = re.compile(
    r"\b(?:step|tip|day|week|part|post|rule|lesson|reason|myth|schritt|tipp) #|[(#]#|^#[.):/]", re.I
)
_DATE = re.compile(r"(?<=\d )([^\W\d]{3,})|(?<=\d\. )([^\W\d]{3,})|([^\W\d]{3,})(?=\.? \d)")
_RATIO = re.compile(r"(\w+) (?:in|out of|von)(?: every)? $")
_SAME_SHARE = 0.02
_ROUNDING = 0.15
_LARGEST_COUNT = 12


@dataclass(frozen=True)
class Particular:
    label: str
    """How a complaint names it, such as "the number 74,211"."""
    is_in: Callable[[Record], bool]
    binds: bool
    """Whether its absence settles the matter. If not, it only raises a doubt."""
    is_name: bool = False


@dataclass(frozen=True)
class Context:
    """What decides how strictly a sentence's particulars are taken."""

    language: str
    stance: Stance
    records: Sequence[Record]
    translated: bool = False
    is_real: bool = False
    """Whether it speaks of the real world, even if only in passing. A scenario or a heading may not."""


def address_particulars(text: str, *, code: bool = False) -> list[Particular]:
    found = addresses(text, code=True) if code else addresses(_INLINE_CODE.sub("", text))
    inline = [] if code else addresses(" ".join(_INLINE_CODE.findall(text)), code=True)
    return [_address(address) for address in found + inline]


def particulars(text: str, context: Context) -> list[Particular]:
    """Everything but addresses, for text that has none."""
    prose = _INLINE_CODE.sub("`", re.sub(r"(?<!\S)`(\d[\d.,]*)`", r"\1", text))
    quoted = list(
        _quotations(prose if "`" not in "".join(map(_inside, _QUOTED.finditer(prose))) else text, context)
    )
    figures = (_figure(prose, number, context) for number in numbers(prose, context.language))
    named = (_name(name, context) for name in names(prose, context.language))
    return [*quoted, *filter(None, figures), *_dates(prose, context), *named]


def _is_literal(context: Context) -> bool:
    return context.stance == "factual" and not context.translated


def _name(name: Name, context: Context) -> Particular:
    # "Try it with Stripe" is advice, and still invents an integration. "Follow us on LinkedIn" does not.
    in_passing = context.is_real and not context.translated and not cue("channel", "en").fullmatch(name.text)
    binds = name.is_sure and (_is_literal(context) or in_passing) and not name.is_fuller_form(context.records)
    return Particular(f"the name {name.text}", name.is_in, binds, is_name=True)


def _address(address: str) -> Particular:
    return Particular(f"the address {address}", lambda record: address_key(address) in record.addresses, True)


def _inside(quotation: re.Match[str]) -> str:
    return next(filter(None, quotation.groups()))


def _quotations(text: str, context: Context) -> Iterator[Particular]:
    frame = _QUOTED.sub(" ", text)
    figurative = cue("figurative", context.language).search(frame)
    attributed = _SIGNED.search(text) or cue("speech", context.language).search(frame)
    for words in map(_inside, _QUOTED.finditer(text)):
        length = count_words(words) // (2 if context.language in ("zh", "ja") else 1)
        if attributed and not figurative and length >= 2:
            is_invited = context.stance == "hypothetical" and not names(frame, context.language)
            yield _quotation(words, binds=length >= 3 and not context.translated and not is_invited)
        elif length >= 5 and context.stance in ("factual", "unclear") and not _is_title(words):
            yield _quotation(words, binds=_is_literal(context) and not figurative)


def _is_title(words: str) -> bool:
    """A title in quotation marks is checked as a name."""
    return len(re.findall(r"\b[A-Z]", words)) > 2 and not re.search(r"\b[a-z]{5}", words)


def _quotation(words: str, *, binds: bool) -> Particular:
    return Particular(f'the quotation "{words.strip()}"', lambda record: record.quotes(words), binds)


def _dates(text: str, context: Context) -> Iterator[Particular]:
    for word in map(_inside, _DATE.finditer(text)):
        is_verb = context.language == "en" and word.islower()
        if (month := month_of(word, context.language)) and not is_verb:
            yield _month(word, month, binds=_is_literal(context))


def _month(word: str, month: int, *, binds: bool) -> Particular:
    return Particular(f"the date in {word}", lambda record: month in record.months, binds)


def _figure(text: str, number: Number, context: Context) -> Particular | None:
    before, after = text[max(0, number.start - 20) : number.start], text[number.end : number.end + 40]
    setting = f"{before}#{after}"
    is_statistic = _is_statistic(number, before, after, context)
    if re.search(r"[A-Za-z_]$", before) and number.in_digits and not re.search(r"\bv$", before):
        return None
    if not is_statistic and (
        context.stance == "hypothetical" or _is_incidental(number, setting, after, context)
    ):
        return None
    is_percent = bool(_PERCENT.match(after))

    def is_in(record: Record) -> bool:
        if not number.readings:
            return _has_dotted(record, number)
        if record.values.isdisjoint(number.readings) or _in_another_currency(record, number, setting):
            return False
        return record.has_shares or not is_percent

    is_exact = number.in_digits or _is_spelled_figure(number, after, context)
    binds = is_statistic or (context.stance == "factual" and is_exact and not _LOOSE.search(setting))
    sign = "".join(re.findall(r"[$€£]$", before))
    label = f"the number {sign}{number.text}{'%' if is_percent and number.in_digits else ''}"
    return Particular(label, is_in, binds and not _may_be_derived(number, before, after, context))


def _currencies(setting: str) -> set[str]:
    return {name for name, pattern in _CURRENCIES.items() if pattern.search(setting)}


def _in_another_currency(record: Record, number: Number, setting: str) -> bool:
    """Whether the record has this sum only in other money."""
    if not (own := _currencies(setting)):
        return False
    theirs = [
        _currencies(
            f"{record.text[max(0, other.start - 4) : other.start]}#{record.text[other.end : other.end + 9]}"
        )
        for other in record.numbers
        if other.value == number.value
    ]
    return any(theirs) and not any(own & each for each in theirs)


def _has_dotted(record: Record, number: Number) -> bool:
    is_date = len(number.parts) == 3 and number.parts[2] > 1_000
    if is_date or "," in number.text:
        return record.values.issuperset(number.parts)
    return any(
        other.text == number.text or other.text.startswith(f"{number.text}.") for other in record.numbers
    )


def _is_statistic(number: Number, before: str, after: str, context: Context) -> bool:
    is_round = len(f"{number.value:.0f}".rstrip("0")) <= 2 or number.value in (365, 1024)
    if context.stance == "hypothetical":
        return bool(_PERCENT.match(after)) or (not is_round and number.value > 2_100)
    is_measure = cue("measure", context.language).search(after) or before.endswith("百分之")
    if not number.in_digits:
        return (bool(is_measure) and number.value > 2) or (number.value > 1_000 and len(number.parts) > 1)
    is_year = number.text.isdigit() and 1_000 < number.value < 2_100
    is_large = not is_year and (number.value >= 10_000 or (number.value > 100 and not is_round))
    setting = f"{before}#{after}"
    is_offer = context.is_real and cue("offer", context.language).search(setting)
    return bool(
        is_measure or is_offer or (is_large and not _LABELLING.search(setting)) or _CURRENCY.search(setting)
    )


def _is_incidental(number: Number, setting: str, after: str, context: Context) -> bool:
    """Whether a number only counts or orders the parts of the piece, or is a manner of speaking."""
    if not number.in_digits and (number.value < 2 or context.stance != "factual"):
        return True
    counts_parts = cue("own_count", context.language).search(after) and not _is_swapped(
        number, after, context
    )
    return number.value <= 31 and bool(counts_parts or _ORDERING.search(setting))


def _is_spelled_figure(number: Number, after: str, context: Context) -> bool:
    """Small number words often count what a passage lists, and "a thousand" is often a flourish."""
    if context.translated or not number.text.isascii():
        return False
    is_flourish = len(number.parts) == 1 and number.value in (100, 1e3, 1e6)
    return (number.value > _LARGEST_COUNT and not is_flourish) or _is_swapped(number, after, context)


def _is_swapped(number: Number, after: str, context: Context) -> bool:
    """Whether a passage goes on in the same words from another number."""
    own = terms(after, context.language)[:2]
    return len(own) == 2 and any(
        other.value != number.value
        and terms(record.text[other.end : other.end + 40], record.language)[:2] == own
        for record in context.records
        for other in record.numbers
    )


def _may_be_derived(number: Number, before: str, after: str, context: Context) -> bool:
    """Whether a number could be a passage's own, rounded, converted, or spelled in words unknown here."""
    values = [value for record in context.records for value in record.values if value]
    if cue("about", context.language).search(before) or re.match(r"\+|多|余|-odd| or so", after):
        is_year = number.text.isdigit() and 1_000 < number.value < 2_100 and number.value % 100
        return not is_year and any(abs(number.value / value - 1) <= _ROUNDING for value in values)
    if ratio := _RATIO.search(before):
        shares = [
            part.value * 100 / number.value for part in numbers(ratio[1], context.language) if number.value
        ]
        if any(abs(share / value - 1) <= _SAME_SHARE for share in shares for value in values):
            return any(record.has_shares for record in context.records)
    if _CONVERTED.match(after):
        return any(number.value * base**power in values for base in (1_000, 1_024) for power in (1, 2, 3))
    unread = any(not knows_number_words(record.language) for record in context.records)
    return unread and number.value <= 20 and not _PERCENT.match(after)
