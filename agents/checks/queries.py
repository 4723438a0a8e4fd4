"""What a sentence holds that a passage must have too, and the proofs that can stand in for it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from agents.checks.addresses import without_addresses
from agents.checks.cues import apart, cue, plain
from agents.checks.figures import CONSTANTS, Figure, figures, worked_out
from agents.checks.names import identifiers, names
from agents.checks.numerals import month_of, months
from agents.checks.quotations import QUOTED, inside, speakers_of, voices
from agents.checks.record import Record, record_of
from agents.checks.stance import Stance
from agents.checks.wording import atoms
from agents.ports import Passage
from agents.text.prose import Sentence
from agents.text.words import count_words, plain_words

_SIGNED = re.compile(r"[\"”“»] ?[—–-] ?\w")
_NO_MEASURE = re.compile(
    r"[A-UW-Za-uw-z_]#|\b(?:ann[éi]e?s?|a[ñn]os) '?#|\d[:/⁄]#"
    r"|#(?::\d\d| ?[ap]\.?m\b| Uhr|[時时点]|[/⁄]\d"
    r"|(?:st|nd|rd|th|\.)[ -](?:century|Jahrh)| ?世[纪紀]| ?年代)"
)
_ORDERING = re.compile(
    r"\b(?:step|tip|day|week|part|post|rule|lesson|reason|myth|passages?|schritt|tipp) #|[(#]#\b|^\W*#[.):/]",
    re.I,
)
_DATE = re.compile(r"(?<=\d )([^\W\d]{3,12})\b|(?<=\d\. )([^\W\d]{3,12})\b|\b([^\W\d]{3,12})(?=\.? \d)")
_LARGEST_COUNT = 12
_LONGEST_NAME = 6


@dataclass(frozen=True)
class Query:
    kind: Literal["number", "date", "name", "quotation", "identifier"]
    text: str
    is_in: Callable[[Sequence[Record]], bool]
    plea: Literal["", "common", "example"] = ""
    """What the judge may say of it in place of a proof."""
    figure: Figure | None = None
    is_evidence: bool = False
    """A statistic or someone's words: what a text with no sources may not hold."""

    def __str__(self) -> str:
        return (
            f'the {self.kind} "{self.text}"' if self.kind == "quotation" else f"the {self.kind} {self.text}"
        )


class Proof(NamedTuple):
    passages: tuple[str, ...] = ()
    working: str = ""
    is_common: bool = False


def queries(sentence: Sentence, stance: Stance, language: str) -> list[Query]:
    """All that could be queried in a sentence, whatever the passages hold."""
    if sentence.kind == "code":
        return list(map(_identifier, identifiers(sentence.text)))
    text = without_addresses(plain(sentence.text))
    prose, code = apart(re.sub(r"(?<!\S)`(\d[\d.,]*)`", r"\1", text))
    named = [_identifier(name) for piece in code for name in identifiers(piece)]
    frame = QUOTED.sub(" ", prose)
    attributes = bool(_SIGNED.search(prose) or cue("speech", language).search(frame))
    reports = attributes or bool(cue("research", language).search(frame))
    may_be_made_up = not reports and (
        stance == "imagined"
        or bool(cue("supposes", language).search(prose))
        or (stance != "factual" and not sentence.cites)
    )
    found = [
        *_quotations(
            text if "`" in "".join(map(inside, QUOTED.finditer(prose))) else prose,
            frame,
            language,
            attributes=attributes and stance != "imagined",
        ),
        *_numbers(prose, stance, language, may_be_made_up=may_be_made_up),
        *_dates(prose, language),
        *(
            Query(
                "name",
                name.text,
                _in_any(name.is_in),
                "" if _is_credited(name.text, prose, language) else "common",
            )
            for name in names(prose, language)
            if stance != "imagined" or len(name.text.split()) > 1
        ),
    ]
    return list({(query.kind, query.text): query for query in found + named}.values())


def proved(
    query: Query, offer: str, records: Mapping[str, Record], beside: Sequence[Figure], language: str
) -> Proof | None:
    """What the judge's offer shows, if code can verify it. `beside` are the text's own sound figures."""
    offer = plain(offer)
    if atoms(offer)[:1] in (("common",), ("example",)) and len(atoms(offer)) <= 3:
        # A name in an example is as little the sources' business as a well-known one.
        is_allowed = query.plea in (atoms(offer)[0], "common")
        return Proof(is_common=query.kind == "name" and "common" in atoms(offer)) if is_allowed else None
    if query.figure and (working := worked_out(query.figure, offer, language)):
        own = {figure.number.value for figure in beside}
        holders = {v: next((id_ for id_, r in records.items() if v in r.values), "") for v in working[1]}
        sourced = [value for value, id_ in holders.items() if id_ or value in own]
        is_grounded = len(sourced) >= (1 if query.figure.kind == "plain" else 2)
        if is_grounded and CONSTANTS.issuperset(holders.keys() - sourced):
            needed = (id_ for value, id_ in holders.items() if id_ and value not in own | CONSTANTS)
            return Proof(tuple(dict.fromkeys(needed)), working[0])
    for id_, record in records.items():
        if (
            atoms(offer)
            and speakers_of(offer, [record.passage])
            and _is_the_same(query, offer, record, language)
        ):
            return Proof((id_,))
    return None


def _is_credited(name: str, text: str, language: str) -> bool:
    """Whether words or findings are put down to this name."""
    before, _, after = text.partition(name)
    lead = re.search(r"(?:\w+ ){1,2}(?:(?:by|from|at) )?(?:the )?$|[\"”“»] ?[—–-] ?$", before[-50:])
    follows = re.match(r"(?:'s|, [^,]{1,60},| \(\w+\))?(?: \w+){1,3}", after)
    near = " ".join(found[0] for found in (lead, follows) if found)
    cues = (cue(kind, language) for kind in ("speech", "research", "finds"))
    return bool(_SIGNED.search(f"{near}x")) or any(each.search(near) for each in cues)


def _is_the_same(query: Query, words: str, record: Record, language: str) -> bool:
    """Whether these words of a passage can be what is queried. Any words at all would not do."""
    is_short, is_foreign = count_words(words) <= _LONGEST_NAME, record.language != language
    if query.kind == "quotation":
        return is_foreign
    if query.kind == "date":
        return is_short and is_foreign and not months(words, record.language)
    if not (figure := query.figure):
        return is_short and (is_foreign or not words.islower())
    theirs = figures(words, record.language)
    if not any(other.number.in_digits for other in theirs) and record.language != "en":
        return is_short and figure.digits <= 2 and not theirs
    values = record_of(Passage(words, "", "", language=record.language)).values
    if figure.kind in ("multiple", "percent"):
        # "3.2 times" for "three times", "half" for 50%, "one in four" for 25%.
        spelled = [other.number.value for other in theirs if not other.number.in_digits]
        values = frozenset(o.number.value for o in theirs if o.kind == figure.kind) or (
            frozenset([100 * spelled[0] / spelled[1]] if len(spelled) == 2 and spelled[1] else [])
            if theirs
            else values
        )
    if figure.currency and {other.currency for other in theirs} - {"", figure.currency}:
        return False
    return any(figure.rounds(value) or (figure.unit == "h" and figure.rounds(value + 12)) for value in values)


def _in_any(is_in: Callable[[Record], bool]) -> Callable[[Sequence[Record]], bool]:
    return lambda records: any(map(is_in, records))


def _identifier(name: str) -> Query:
    whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.I)
    return Query("identifier", name, _in_any(lambda record: bool(whole.search(record.text))))


def _quotations(text: str, frame: str, language: str, *, attributes: bool) -> Iterator[Query]:
    named = set(plain_words(frame))

    def quotation(words: str) -> Query:
        def is_in(records: Sequence[Record]) -> bool:
            passages = [record.passage for record in records]
            speakers = speakers_of(words, passages)
            credited = {voice for voice in voices(passages) if not named.isdisjoint(plain_words(voice))}
            return bool(speakers) and ("" in speakers or not credited or not credited.isdisjoint(speakers))

        return Query("quotation", words, is_in, "" if attributes else "example", is_evidence=attributes)

    for words in map(inside, QUOTED.finditer(text)):
        if not attributes and words.endswith("?"):
            continue
        if count_words(words) // (2 if language in ("zh", "ja") else 1) >= (3 if attributes else 5):
            yield quotation(words.strip())


def _numbers(text: str, stance: Stance, language: str, *, may_be_made_up: bool) -> Iterator[Query]:
    def number_query(figure: Figure, *, is_statistic: bool) -> Query:
        is_example = (
            may_be_made_up and not figure.is_year and (not is_statistic or stance in ("imagined", "factual"))
        )
        is_in = _in_any(lambda record: record.states(figure))
        return Query("number", figure.text, is_in, "example" if is_example else "", figure, is_statistic)

    for figure in figures(text, language):
        number = figure.number
        after = text[number.end : number.end + 40]
        setting = f"{text[max(0, number.start - 12) : number.start]}#{after}"
        is_ratio = figure.kind in ("percent", "multiple") or bool(
            re.match(r" (?:out of|(?:in|of) every) ", after)
        )
        is_large = number.value >= 1_000 and not figure.is_year
        is_statistic = is_ratio or is_large or bool(figure.currency or cue("offer", language).search(setting))
        if stance == "imagined" and not is_ratio and figure.digits <= 2:
            continue
        # Small number words count what a passage lists, and "a thousand" is often a flourish.
        is_speech = not number.in_digits and (
            number.value <= _LARGEST_COUNT
            or (len(number.parts) == 1 and number.value >= 100)
            or not number.text.isascii()
        )
        is_own_count = (number.value <= 31 or after.startswith(" words")) and (
            cue("own_count", language).search(after) or _ORDERING.search(setting)
        )
        is_period = number.value % 10 == 0 and re.match(r"'?s\b", after) and number.value >= 20
        if is_ratio or not (
            is_speech or (not figure.currency and (is_own_count or is_period or _NO_MEASURE.search(setting)))
        ):
            yield number_query(figure, is_statistic=is_statistic)


def _dates(text: str, language: str) -> Iterator[Query]:
    def date(word: str, month: int) -> Query:
        return Query("date", word, _in_any(lambda record: month in record.months))

    for word in map(inside, _DATE.finditer(text)):
        if (month := month_of(word, language)) and not (language == "en" and word.islower()):
            yield date(word, month)
