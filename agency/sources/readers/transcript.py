"""Subtitles and transcripts: a block for each speaker's turn, placed by name and time."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agency.errors import SourceError
from agency.sources.blocks import Block, Contents, clean, ends_sentence, join_lines
from agents.text.words import count_words

CLOCK = r"(?:\d{1,2}:)?\d{1,3}:\d\d"
TIME = rf"[\[(]?(?P<time>{CLOCK})(?:[.,]\d{{1,3}})?(?: ?[-–] ?{CLOCK}(?:[.,]\d{{1,3}})?)?(?: ?[AP]M)?[\])]?"
WORD = r"[^\W\d_a-z][\w.'’-]{0,24}"
NAME = rf"(?P<name>{WORD}(?:,? (?:{WORD}|\d\d?|van|von|de\w*|da|bin)){{0,3}}(?: \([^()\d]{{1,40}}\))?)"
CUE = re.compile(rf"({CLOCK})(?:[.,]\d{{1,3}})? ?--> ?\d")
VOICE = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]{1,80})>")
STYLING = re.compile(r"</?(?:[a-z]{1,4}(?:[. ][^<>]{0,100})?|[\d:.]+)>|\{\\[^{}]{1,40}\}")
SAID = re.compile(rf"(?:>> ?|- )?{NAME}(?:: |:$|：)")
OPENERS = [
    re.compile(pattern)
    for pattern in (
        rf"{TIME} (?:[-–] )?{NAME}(?:: |:$|：)",
        rf"{NAME}:? (?:[-–|] )?{TIME}(?::? ?$|: |(?<=[\])]) )",
        rf"\[{NAME}\] {TIME}$",
        rf"(?P<name>){TIME}(?:$| (?:[-–] )?)",
        rf"(?P<time>){NAME}(?:: |:$|：)",
    )
]
STRAY_TIME = re.compile(rf" ?\[{CLOCK}(?:[.,]\d{{1,3}})?\]| ?\(\d\d:\d\d:\d\d\)")
STRETCH_WORDS = 80
SPOKEN_WORDS = 5


class Line(NamedTuple):
    name: str
    time: str
    text: str


def read_subtitles(text: str) -> Contents:
    if not (blocks := read_turns(text.split("\n"))):
        raise SourceError("it has no timed lines of speech. If it is plain text, save it as .txt.")
    return Contents("", blocks)


def read_turns(lines: Sequence[str]) -> list[Block]:
    """Nothing, unless the lines are subtitles or a transcript."""
    if any(CUE.match(line.strip()) for line in lines[:200]) and not any("```" in line for line in lines):
        return list(_turns(list(_cues([clean(line) for line in lines]))))
    if not _is_transcript([_line(line) for line in lines[:400] if line.strip()]):
        return []
    found = [_line(line) for line in lines if line.strip()]
    # "Date: 4 May" above the talk, or "Note: …" within it, is no speaker.
    turns, is_timed = Counter(line.name for line in found), any(line.name and line.time for line in found)
    first = next(i for i, line in enumerate(found) if line.time or (line.name and turns[line.name] > 1))
    for index, (name, time, text) in enumerate(found):
        if name and not time and turns[name] == 1 and (is_timed or index < first):
            found[index] = Line("", "", f"{name}: {text}")
    heading = [Block(line.text.lstrip("# "), "item") for line in found[:first]]
    return heading + list(_turns(found[first:]))


def _line(raw: str) -> Line:
    text = clean(raw)
    for opener in OPENERS:
        if found := opener.match(text):
            return Line(found["name"], found["time"], text[found.end() :])
    return Line("", "", text)


def _is_transcript(lines: Sequence[Line]) -> bool:
    """A timetable has times and a form has labels, but only speech has people who talk in turn."""
    times = [line.time for line in lines if line.time]
    names = Counter(line.name for line in lines if len(line.name) > 1 and (line.time or not times[2:]))
    turns = sum(count for count in names.values() if count > 1)
    words = sum(count_words(line.text) for line in lines)
    if any(line.text.startswith(("```", "## ")) for line in lines) and not times[2:]:
        return False
    if len(times) > 1 and len(times) > len(lines) / 12:
        from_zero = re.fullmatch(r"0+:(?:\d\d|0\d:\d\d)", times[0]) and (names or words > 4 * len(times))
        return bool(from_zero) or (turns > len(times) / 2 and words > SPOKEN_WORDS * len(times))
    sentences = sum(ends_sentence(line.text) for line in lines)
    is_talk = words > SPOKEN_WORDS * names.total() and sentences > 0.7 * names.total()
    return is_talk and len(names) > 1 and turns >= max(4, 0.7 * names.total(), len(lines) / 8)


def _cues(lines: Sequence[str]) -> Iterator[Line]:
    time = last = ""
    in_cue = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if cue := CUE.match(line):
            time, in_cue = cue[1], True
        elif CUE.match(following) and (line.isdigit() or not last or not in_cue):
            continue
        elif not line:
            in_cue = False
        elif time and (in_cue or not re.match(r"(?:NOTE|STYLE|REGION)\b", line)):
            voice, text = VOICE.search(line), clean(html.unescape(STYLING.sub("", line)))
            said = None if voice else SAID.match(text)
            name = html.unescape(voice[1]) if voice else said["name"] if said else ""
            # Automatic captions roll, and show each line again above the next.
            if line != last != text:
                yield Line(name, time, text[said.end() :] if said else text.removeprefix(">> "))
            last = line if voice else text
        else:
            time = ""


def _turns(lines: Sequence[Line]) -> Iterator[Block]:
    """Speech with no speaker is cut into stretches, at a sentence's end where there is one."""
    speaker = start = now = ""
    said: list[str] = []
    words = 0
    for name, time, text in lines:
        is_full = (
            not speaker and time and said and words > STRETCH_WORDS * (1 if ends_sentence(said[-1]) else 1.6)
        )
        if (name and name != speaker) or is_full:
            yield from _turn(speaker, start, said)
            speaker, start, said, words = name or speaker, "", [], 0
        now = time or now
        if text := STRAY_TIME.sub("", text).strip():
            start, words, now = start or now, words + count_words(text), ""
            said.append(text)
    yield from _turn(speaker, start, said)


def _turn(speaker: str, time: str, said: list[str]) -> list[Block]:
    place = ", ".join(filter(None, (speaker, time)))
    return [Block(join_lines(said), place=place, speaker=speaker)] if said else []
