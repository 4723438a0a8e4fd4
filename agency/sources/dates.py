"""The date that a document gives itself."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

from agency.sources.blocks import TextBlock

# 01/02/2024 is left out, since it is two dates.
NUMERIC = r"((?:1[6-9]|20)\d\d)[-/年](\d\d?)[-/月](\d\d?)日?"
DAY, MONTH = r"(\d\d?)(?:st|nd|rd|th)?", r"([A-Z][a-z]{2})[a-z]{0,6}"
IN_WORDS = rf"(?:{DAY} {MONTH}|{MONTH}\.? {DAY}),? (\d{{4}})"
DATELINE = re.compile(
    r"(?i:(?:this (?:page|article) (?:was )?)?(?:last )?"
    r"(?:dated?|published|posted|modified|updated|edited|revised)(?: on)?:? )?"
    rf"(?:{NUMERIC}|{IN_WORDS})(?:,? (?:at )?[\d:]{{4,8}})?(?: \(?[A-Z]{{2,4}}\)?)?\.?"
)
CHANGED = ("modified", "updated", "edited")
ENDS = 4


def iso_date(text: str) -> str:
    """The first date in a short text, or nothing."""
    with suppress(ValueError):
        if found := re.search(NUMERIC, text):
            return date(*map(int, found.groups())).isoformat()
        if found := re.search(IN_WORDS, text):
            spelt = f"{found[1] or found[4]} {found[2] or found[3]} {found[5]}"
            return datetime.strptime(spelt, "%d %b %Y").date().isoformat()
    return ""


def dateline(blocks: Sequence[TextBlock]) -> str:
    """From a line at the top that is only a date, or one at the foot that says when it was changed."""
    foot = [block for block in blocks[-ENDS:] if any(w in block.text[:40].lower() for w in CHANGED)]
    lines = (b.text for b in [*blocks[:ENDS], *foot] if b.kind != "row" and DATELINE.fullmatch(b.text))
    return iso_date(next(lines, ""))
