"""A spreadsheet's value as its number format shows it: 0.25 as 25%, and 45413 as a date."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

TOKEN = re.compile(
    r'"[^"]*"|\\.|[_*].|\[[^\[\]]*\]|(?i:general|am/pm|y+|m+|d+|h+|s+)|[#0?.,]*[#0?][#0?.,]*|.'
)
# These stand for "as the reader's own country writes it".
LOCAL_DATES = ("mm-dd-yy", "m/d/yy", "m/d/yy h:mm")
DATE_PARTS = {
    "yy": "%y",
    "yyyy": "%Y",
    "mm": "%m",
    "mmm": "%b",
    "mmmm": "%B",
    "dd": "%d",
    "ddd": "%a",
    "dddd": "%A",
    "ss": "%S",
    "am/pm": "%p",
}
EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
GENERAL_DIGITS = 11
LAST_DAY = 2_958_465
_is_date = lru_cache(256)(is_date_format)


def as_shown(value: object, code: str) -> str:
    if (code := code[:255]) == ";;;":
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and _is_date(code) and 0 <= value < LAST_DAY:
        value = from_excel(value, timedelta="[h" in code)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in code)
    if isinstance(value, time):
        return _date(datetime.combine(date.min, value), code if set("hsHS") & set(code) else "h:mm")
    if isinstance(value, datetime):
        return _date(value, code)
    return _number(value, code) if isinstance(value, int | float) else "" if value is None else str(value)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return "" if token[0] in "[_*@" else token.strip('"').removeprefix("\\")


def _date(moment: datetime, code: str) -> str:
    if code in LOCAL_DATES or not is_date_format(code):
        return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
    tokens, shown = TOKEN.findall(code.partition(";")[0]), ""
    letters = "".join(token[0].lower() if token.isalpha() else "" for token in tokens)
    hour = (moment.hour % 12 or 12) if "am/pm" in code.lower() else moment.hour
    seen = 0
    for token in tokens:
        name, seen = token.lower(), seen + token.isalpha()
        is_minutes = name[0] == "m" and (letters[:seen].endswith("hm") or letters[seen:].startswith("s"))
        number = {"h": hour, "m": moment.minute if is_minutes else moment.month, "d": moment.day}.get(name[0])
        if number is not None and len(name) < 3:
            shown += f"{number:0{len(name)}}"
        else:
            shown += moment.strftime(DATE_PARTS[name]) if name in DATE_PARTS else _literal(token)
    return shown


@lru_cache(256)
def _sections(code: str) -> list[list[str]]:
    """The tokens for a number above, below and at zero."""
    sections = [TOKEN.findall(each) for each in re.findall(r'(?:"[^"]*"|\\.|[^;])+', code) or ["General"]]
    has_conditions = any(token.startswith(("[<", "[>", "[=")) for tokens in sections for token in tokens)
    # Fractions, powers of ten and formats with conditions are given as the plain number.
    return [
        ["General", *"%" * ("%" in tokens)] if has_conditions or sum(map(_is_digits, tokens)) != 1 else tokens
        for tokens in sections
    ]


def _is_digits(token: str) -> bool:
    return token.lstrip(".,").startswith(("#", "0", "?")) or token.lower() == "general"


def _number(value: float, code: str) -> str:
    if code == "General" and 0.001 < abs(value) < 1e10:
        return f"{value:.{GENERAL_DIGITS}g}"
    sections = _sections(code)
    tokens = sections[1 if value < 0 and sections[1:] else 2 if value == 0 and sections[2:] else 0]
    size = Decimal(f"{abs(value):.15g}").scaleb(2 * tokens.count("%"))
    shown = "".join([_digits(size, each) if _is_digits(each) else _literal(each) for each in tokens]).strip()
    # A loss that is only shown in red would read as a gain.
    return f"-{shown}" if value < 0 and set("-−(").isdisjoint(shown) else shown


def _digits(size: Decimal, pattern: str) -> str:
    if pattern.lower() == "general":
        return f"{Context(prec=max(GENERAL_DIGITS, size.adjusted() + 1)).normalize(size):f}"
    if not size and "?" in pattern and "0" not in pattern:
        return ""
    whole, _, fraction = pattern.rstrip(",").partition(".")
    thousands = len(pattern) - len(pattern.rstrip(","))
    rounded = EXACT.quantize(size.scaleb(-3 * thousands), Decimal(1).scaleb(-len(fraction)))
    head, _, tail = (f"{rounded:,f}" if "," in whole else f"{rounded:f}").partition(".")
    return f"{head.zfill(whole.count('0'))}.{tail.rstrip('0').ljust(fraction.count('0'), '0')}".rstrip(".")
