"""Where sentences end in plain text."""

import re
from collections.abc import Iterator

EMOJI = r"[\u2600-\u27bf\u2b50\u2b06\u2b07\u23f0-\u23f3\U0001f000-\U0001faff][\ufe0f\u200d]*"
_CLOSERS = r"""["'”’“‘»«›)\]」』）》*_]"""
_MARKS = r"(?:[ \t]*\[E?\d{1,5}\](?!\()){0,40}"
_END = re.compile(
    rf"(?P<wide>[。！？؟।॥۔։።။។｡]+[”’」』）》)*]*{_MARKS}\.?)"
    rf"|(?P<stop>(?<![.!?…])[.!?…]+)(?:[ \u00a0\u202f]»)?{_CLOSERS}*{_MARKS}(?:(?<=\])\.)?(?=\s|\Z)"
    r"|(?<=[\u3040-\u9fff])[!?]+(?=[\u3040-\u9fff])"
    r"|(?<=\[E\d\])\.(?=[\u3040-\u9fff])"
    r"|(?P<thai>(?<=[\u0e01-\u0e45\u0e47-\u0eff]) (?=[\u0e01-\u0eff]))"
    rf"|(?P<emoji>{EMOJI}){_MARKS}(?=\s+(?P<next>[^\W\d_]))"
    r"|\n[ \t\r]*\n"
)
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NEXT_WORD = re.compile(r"\s*[\"'“‘„«(\[*_`¿¡]*(\w*)")
_LETTER = re.compile(r"[^\W_]")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
_IDENTIFIER = re.compile(r".*[_\dA-Z]")

_NEVER_LAST = re.compile(
    r"mr|mrs|ms|dr|prof|rev|gen|col|capt|lt|sgt|sen|rep|gov|hon|messrs|mt|ft|vs|cf|viz|e\.g|i\.e|approx"
    r"|bzw|ca|vgl|ggf|evtl|inkl|sog|z\.b|d\.h|u\.a|hr|fr|mme|mlle|sra|srta|dra|sig|dott|ул|им|проф|т\.е"
)
_SELDOM_LAST = re.compile(r"st|jr|sr|inc|ltd|co|corp|bros|etc|al|dept|univ|ave|usw|mio|mrd|chr|jh|млн|млрд")
_BEFORE_NUMBER = re.compile(
    r"no|nos|nr|fig|figs|vol|pp|p|ch|sec|art|eq|ver|est|abs|abb|jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec"
)
_OPENS_SENTENCE = re.compile(
    r"The|This|That|These|Those|There|They|It|Its|In|If|He|She|We|You|His|Her|Their|But|And|An|A|As|At|On|For"
    r"|When|Then|So|However|After|Each|Der|Die|Das|Es|Er|Sie|Im|Ein|Eine|Le|La|Les|Il|El|Los"
)
_GERMAN_ORDINAL = re.compile(
    r"(?:\b(?:[aAiI]m|vom|zum|zur|beim|[dD](?:e[rsnm]|ie|as)|(?:seine|ihre|[jJ]ede)[rsnm]?) \d{1,3}\. )"
    r"|\b\d\d?\. (?:Januar|Februar|März|April|Mai|Ju[nl]i|August|September|Oktober|November|Dezember|Jahrh)"
)
_SHORTEST_THAI = 40


def split_sentences(text: str) -> list[str]:
    """The sentences of a text, each on one line. A blank line always ends one."""
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, without the space around it."""
    start = 0
    for match in _END.finditer(text):
        if _ends_sentence(text, match, start):
            yield from _trimmed(text, start, match.end())
            start = match.end()
    yield from _trimmed(text, start, len(text))


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    piece = text[start:end]
    if piece.strip():
        yield end - len(piece.lstrip()), start + len(piece.rstrip())


def _ends_sentence(text: str, match: re.Match[str], start: int) -> bool:
    if match["thai"]:
        # Thai also sets off names and list entries with spaces.
        return match.start() - start >= _SHORTEST_THAI
    if match["emoji"]:
        # In a post an emoji stands for the full stop, unless it is a bullet.
        return match["next"].isupper() and bool(
            _LETTER.search(text, max(start, match.start() - 200), match.start())
        )
    if not match["stop"]:
        return True
    if text.endswith("]", 0, match.start()):
        return True
    following = _NEXT_WORD.match(text, match.end())
    after = following[1] if following else ""
    plain_stop = match[0] == "."
    if after[:1].islower() and not (plain_stop and _IDENTIFIER.match(after)):
        return False
    return not (plain_stop and _abbreviates(text, start, match.start(), after))


def _abbreviates(text: str, start: int, stop: int, after: str) -> bool:
    last = _LAST_WORD.search(text, max(start, stop - 12), stop)
    word = last[0] if last else ""
    lower = word.lower()
    if word.isdigit():
        numbers_a_list = len(word) < 3 and stop - start < 8 and text[start:stop].strip() == word
        ordinals = _GERMAN_ORDINAL.finditer(text, max(start, stop - 12), stop + 12)
        return numbers_a_list or any(found.start() < stop < found.end() for found in ordinals)
    if _NEVER_LAST.fullmatch(lower) and not word.isupper() and word not in ("ms", "ft"):
        return True
    if _BEFORE_NUMBER.fullmatch(lower) and after[:1].isdigit():
        return True
    is_initial = len(word) == 1 and lower != word.upper() and not text.endswith("°", 0, stop - 1)
    if is_initial or _DOTTED.fullmatch(word) or _SELDOM_LAST.fullmatch(lower):
        return not _OPENS_SENTENCE.fullmatch(after)
    return False
