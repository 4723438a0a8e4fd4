"""Citation marks such as `[E12]`, which stand in Markdown for a sentence's `cites`."""

import re
from collections.abc import Iterable, Iterator

from agents.text.words import WIDE

MARK = re.compile(r"\[(E\d+)\]")
_RUN = re.compile(r"(?<![ \t])[ \t]*+(?<!\\)\[E\d+\](?:[ \t,;]*+\[E\d+\])*+")
_TICKS = re.compile(r"(\\?)(`+)")
_STOPS = ".!?…。！？؟।۔:："
_CLOSERS = "\"'”’“»«」』)*_"
_ENDS_WIDE = re.compile(rf"[{WIDE}」』）》。！？]\Z")
_ABBREVIATED = re.compile(r"(?:\b[A-Za-z]\.[A-Za-z]|\b(?:etc|Inc|Ltd|Jr|al))\Z")


def code_spans(inline: str) -> Iterator[tuple[int, int]]:
    """A run of backticks is closed by the next that is as long. The parser gives no offsets for these."""
    closers: dict[int, int] = {}
    spans, at = [], 0
    for run in reversed(list(_TICKS.finditer(inline))):
        opens = run.start(2) + len(run[1])
        if closer := closers.get(run.end() - opens):
            spans.append((opens, closer))
        closers[len(run[2])] = run.end()
    for opens, closer in reversed(spans):
        if opens >= at:
            yield opens, closer
            at = closer


def mask_code(inline: str) -> str:
    """The same length, with an X for each character of code."""
    letters = list(inline)
    for start, end in code_spans(inline):
        letters[start:end] = "X" * (end - start)
    return "".join(letters)


def take_marks(inline: str) -> tuple[str, list[tuple[int, str]]]:
    """The text without its marks, and each id with where it stood in that text. Code is left alone."""
    pieces: list[str] = []
    found: list[tuple[int, str]] = []
    at = size = 0
    for run in _RUN.finditer(mask_code(inline) if "[E" in inline else ""):
        joins_words = run[0][0] != "[" and inline[run.end() : run.end() + 1].isalnum()
        pieces.append(inline[at : run.start()] + " " * joins_words)
        found += [(size + run.start() - at, id_) for id_ in MARK.findall(run[0])]
        at, size = run.end(), size + len(pieces[-1])
    return "".join([*pieces, inline[at:]]), found


def as_marks(ids: Iterable[str]) -> str:
    return "".join(f"[{id_}]" for id_ in dict.fromkeys(ids))


def with_marks(sentence: str, marks: str) -> str:
    """Marks go ahead of the full stop, unless that belongs to a quotation or an abbreviation."""
    if not marks:
        return sentence
    body = sentence.rstrip(_STOPS)
    stop = sentence[len(body) :]
    is_an_address = "://" in body.rpartition(" ")[2] and not body.endswith((")", ">", "`"))
    if stop == "." and _ABBREVIATED.search(body[-6:]):
        body, stop = sentence, ""
    is_wide = _ENDS_WIDE.search(body.rstrip(_CLOSERS)[-1:] + stop[-1:].strip(".!?:")) and not is_an_address
    return f"{body}{'' if is_wide and not body.endswith(' ') else ' '}{marks}{stop}"
