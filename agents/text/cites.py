"""Citation marks such as `[E12]`: finding, tidying and replacing them."""

import re
from collections.abc import Iterable

from agents.text.code import CODE_BLOCKS, code_spans, leaves
from agents.text.words import WIDE

CITE = re.compile(r"\[(E\d+)\]")

_SPACE = r"[ \t\u00a0\u202f\u2009\u200b]"
_DASH = r"[-‐‑–—]"
_ID = r"[Ee]\d{1,5}(?:†[^\]】\n]{0,40})?"
_IDS = (
    rf"{_SPACE}*(?:\^|(?i:see|sources?:?|evidence:?){_SPACE})?{_ID}"
    rf"(?:(?:{_SPACE}|[,;，、&]|and|{_DASH})+(?:{_ID}|\d{{1,5}}))*{_SPACE}*"
)
_LOOSE = re.compile(
    rf"\[\[{_IDS}\]\]|\\?\[{_IDS}\\?\](?:\(#[^)\s]*\))?|[【［〔]{_IDS}[】］〕\]]|(?<![A-Za-z_])[(（](?!e){_IDS}[)）]"
)
# Models also drop the E, spell it out, dress it up, or add where in the passage they looked.
_SLIPS = (
    (re.compile(r"<sup>\[?([E\d][E\d, ]*)\]?</sup>"), r"[\1]"),
    (re.compile(r"(\*\*|\*)(\[E\d+\])\1"), r"\2"),
    (
        re.compile(
            rf"\[\*{{0,2}}(?:E|(?i:evidence|passage|source))(?:{_SPACE}|{_DASH})?(\d+)\*{{0,2}}\](?!\()"
        ),
        r"[E\1]",
    ),
    (re.compile(r"\[(E\d+)(?::|, (?=p|l|sec))[^\[\]E\n]{1,40}\](?!\()"), r"[\1]"),
    (re.compile(r"【(?=\d{1,3}[†】])"), "【E"),
    (re.compile(r"\[\^(\d{1,3})\]"), r"[E\1]"),
    (
        re.compile(
            r"(?<![A-Za-z\d_\\])\[(?=[1-9]\d{0,2}(?:, ?\d{1,3})*\](?:[.,;:!?\[。，]| *$| +[A-Z|]))", re.M
        ),
        "[E",
    ),
)
_RANGE = re.compile(rf"(\d+)(?:{_SPACE}*{_DASH}{_SPACE}*[Ee]?(\d+))?")
_LONGEST_RANGE = 20
_MARKS = rf"\[E\d+\](?:(?:{_SPACE}|[,;])*\[E\d+\])*"
_RUN = re.compile(rf"(?<!{_SPACE}){_SPACE}*(?:\({_MARKS}\)|{_MARKS})")
_STOPS = ".!?…。！？؟।۔"
_QUOTES = "\"'”’“»«」』"
_LATE = re.compile(rf"(?<![{_STOPS}])([{_STOPS}]+)([{_QUOTES})*_]*) ?((?:\[E\d+\])+)([{_STOPS}]?)")
_ENDS_WIDE = re.compile(rf"[{WIDE}」』）》]\Z")
_ABBREVIATED = re.compile(r"(?:\b[A-Za-z]\.[A-Za-z]|\b(?:etc|Inc|Ltd|Jr|al))\Z")
_HIDDEN = re.compile("\ue000(\\d+)\ue001")


def tidy_cites(markdown: str) -> str:
    """Turn the ways that models cite into `sentence [E1][E2].`, leaving code alone."""
    text, code = _hide_code(markdown)
    for slip, mark in _SLIPS:
        text = slip.sub(mark, text)
    text = _LOOSE.sub(_canonical, text)
    text = _RUN.sub(_joined, text)
    return _show_code(_LATE.sub(_before_the_stop, text), code)


def strip_cites(text: str) -> str:
    """The text without its marks. Whatever looks like one inside code stays."""
    if "[E" not in text:
        return text
    hidden, code = _hide_code(text)
    bare = _RUN.sub("", hidden)
    return _show_code(bare.lstrip(" ") if CITE.match(hidden) else bare, code)


def cited_ids(text: str) -> tuple[str, ...]:
    """The ids that a text cites, once each, in order."""
    return tuple(dict.fromkeys(CITE.findall(_hide_code(text)[0])))


def with_cites(sentence: str, ids: Iterable[str]) -> str:
    """A sentence or table row that cites exactly `ids`. A block of code takes no mark."""
    bare, marks = strip_cites(sentence).rstrip(), _marks(ids)
    if not marks or any(block.type in CODE_BLOCKS for block in leaves(bare)[-1:]):
        return bare
    if bare.startswith("|") and bare.endswith("|"):
        return f"{bare[:-1].rstrip()} {marks} |"
    stopped = bare.rstrip(f"{_QUOTES})*_")
    body = stopped.rstrip(f"{_STOPS}:：")
    return _place(body, stopped[len(body) :], bare[len(stopped) :], marks)


def _marks(ids: Iterable[str]) -> str:
    return "".join(f"[{id_}]" for id_ in dict.fromkeys(ids))


def _place(body: str, stop: str, closers: str, marks: str) -> str:
    gap = "" if _ENDS_WIDE.search(body[-1:] + closers) or stop[-1:] in ("。", "！", "？") else " "
    if closers and stop not in ("", ".", "。"):
        return f"{body}{stop}{closers}{gap}{marks}"
    if stop == "." and not closers and _ABBREVIATED.search(body[-6:]):
        return f"{body}. {marks}"
    return f"{body.rstrip(' ')}{closers}{gap}{marks}{stop}"


def _canonical(match: re.Match[str]) -> str:
    ids: list[int] = []
    for first, last in _RANGE.findall(re.sub(r"†[^,;\]】]*", "", match[0].partition("(#")[0])):
        low, high = int(first), int(last or first)
        ids += range(low, high + 1) if 0 <= high - low <= _LONGEST_RANGE else [low, high]
    return _marks(f"E{number}" for number in ids)


def _joined(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - 1) : match.start()]
    gap = "" if before in ("", "\n") or _ENDS_WIDE.match(before) or before in "。！？" else " "
    return gap + _marks(CITE.findall(match[0]))


def _before_the_stop(match: re.Match[str]) -> str:
    stop, closers, marks, second_stop = match.groups()
    body = match.string[max(0, match.start() - 6) : match.start()]
    keeps_its_stop = _ABBREVIATED.search(body) or (closers and stop not in (".", "。"))
    if keeps_its_stop or body.endswith(" "):
        return match[0]
    placed = _place(body, stop, closers, marks)[len(body) :]
    return placed if stop != "…" else placed + second_stop


def _hide_code(text: str) -> tuple[str, list[str]]:
    code: list[str] = []
    prose, at = [], 0
    for start, end in code_spans(text):
        prose.append(f"{text[at:start]}\ue000{len(code)}\ue001")
        code.append(text[start:end])
        at = end
    return "".join(prose) + text[at:], code


def _show_code(text: str, code: list[str]) -> str:
    return _HIDDEN.sub(lambda match: code[int(match[1])] if int(match[1]) < len(code) else match[0], text)
