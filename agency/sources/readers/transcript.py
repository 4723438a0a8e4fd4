"""Subtitles and transcripts: a block for each speaker's turn, placed by name and time."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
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
SAID = re.compile(r"(?:>> ?|- ?)?(?:\[([^\[\]]{1,40})\]:? |([^\s:：][^:：]{0,50}?)(?:: |:$|：))")
ONLY_NAME = re.compile(rf"{NAME}(?<![.,]):?")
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
SOUND = re.compile(r"(?i)music|applause|laugh\w*|inaudible|crosstalk")
UNNAMED = ">>"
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
        cues = _with_bare_names(_with_speakers(list(_cues([clean(line) for line in lines]))))
        return list(
            _turns(list(accumulate(cues, lambda last, cue: cue._replace(time=cue.time or last.time))))
        )
    if not _is_transcript(_lines(lines[:400])):
        return []
    found = _lines(lines)
    # "Date: 4 May" above the talk, or "Note: …" within it, is no speaker.
    turns, is_timed = Counter(line.name for line in found), any(line.name and line.time for line in found)
    first = next(i for i, line in enumerate(found) if line.time or (line.name and turns[line.name] > 1))
    for index, (name, time, text) in enumerate(found):
        if name and not time and turns[name] == 1 and (is_timed or index < first):
            found[index] = Line("", "", f"{name}: {text}")
    heading = [Block(line.text.lstrip("# "), "item") for line in found[:first]]
    return heading + list(_turns(found[first:]))


def _lines(lines: Sequence[str]) -> list[Line]:
    return _with_bare_names([_line(line) for line in lines if line.strip()])


def _line(raw: str) -> Line:
    text = clean(re.sub(r"^([\d:.]+\t[^\t:]{1,60})\t", r"\1: ", raw))
    for opener in OPENERS:
        if found := opener.match(text):
            return Line(found["name"], found["time"], text[found.end() :])
    return Line("", "", text)


def _with_bare_names(lines: list[Line]) -> list[Line]:
    """A name with no colon is known by its place, which is always beside the time, under it or over it."""
    timed = [i for i, line in enumerate(lines) if line.time and not line.name]
    for step in (0, 1, -1):
        near = {i: lines[i + step] for i in timed if 0 <= i + step < len(lines)}
        names = {i: found["name"] for i, line in near.items() if (found := ONLY_NAME.fullmatch(line.text))}
        if len(names) > max(len(set(names.values())), 0.8 * len(timed)):
            lines = list(lines)
            for index, name in names.items():
                lines[index + step] = lines[index + step]._replace(text="")
                lines[index] = lines[index]._replace(name=name)
            break
    return [line for line in lines if any(line)]


def _with_speakers(cues: list[Line]) -> list[Line]:
    """Meetings name the speaker of every cue, however the name is spelt. In a film, "Note:" is speech."""
    said = [None if cue.name else SAID.match(cue.text) for cue in cues]
    counts = Counter(found[1] or found[2] for found in said if found)
    is_meeting = counts.total() > 0.8 * sum(bool(cue.time) for cue in cues)
    lines = []
    for cue, found in zip(cues, said, strict=True):
        name = found[1] or found[2] if found else ""
        is_name = ONLY_NAME.fullmatch(name) and found and (counts[name] > 1 or name.isupper() or found[1])
        if found and not SOUND.fullmatch(name) and ((is_meeting and cue.time) or is_name):
            lines.append(Line(name, cue.time, cue.text[found.end() :]))
        else:
            # ">>" says that someone else speaks, and not who.
            lines.append(
                cue._replace(name=cue.name or UNNAMED * cue.text.startswith(">>"), text=cue.text.lstrip("> "))
            )
    return lines


def _is_transcript(lines: Sequence[Line]) -> bool:
    """A timetable has times and a form has labels, but only speech has people who talk in turn."""
    times = [line.time for line in lines if line.time]
    names = Counter(line.name for line in lines if len(line.name) > 1 and (line.time or not times[2:]))
    turns = sum(count for count in names.values() if count > 1)
    words = sum(count_words(line.text) for line in lines)
    if any(line.text.startswith(("```", "## ")) for line in lines) and not times[2:]:
        return False
    sentences = sum(ends_sentence(line.text) for line in lines)
    if len(times) > 1 and len(times) > len(lines) / 12:
        from_zero = re.fullmatch(r"0+:(?:\d\d|0\d:\d\d)", times[0]) and (names or words > 4 * len(times))
        is_spoken = words > SPOKEN_WORDS * len(times) and sentences >= len(times) / 2
        return bool(from_zero) or (turns > len(times) / 2 and is_spoken)
    is_talk = words > SPOKEN_WORDS * names.total() and sentences > 0.7 * names.total()
    return is_talk and len(names) > 1 and turns >= max(4, 0.7 * names.total(), len(lines) / 8)


def _cues(lines: Sequence[str]) -> Iterator[Line]:
    """Only the first line of each has its time."""
    time = last = ""
    in_cue = is_speech = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if cue := CUE.match(line):
            time, in_cue, is_speech = cue[1], True, True
        elif CUE.match(following) and (line.isdigit() or not last or not in_cue):
            continue
        elif not line:
            in_cue = False
        elif is_speech and (in_cue or not re.match(r"(?:NOTE|STYLE|REGION)\b", line)):
            voice, text = VOICE.search(line), clean(html.unescape(STYLING.sub("", line)))
            # Automatic captions roll, and show each line again above the next.
            if line != last != text:
                yield Line(html.unescape(voice[1]) if voice else "", time, text)
                time = ""
            last = line if voice else text
        else:
            is_speech = False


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
            speaker, start, said, words = (name or speaker).removeprefix(UNNAMED), "", [], 0
        now = time or now
        if text := STRAY_TIME.sub("", text).strip():
            start, words, now = start or now, words + count_words(text), ""
            said.append(text)
    yield from _turn(speaker, start, said)


def _turn(speaker: str, time: str, said: list[str]) -> list[Block]:
    place = ", ".join(filter(None, (speaker, time)))
    return [Block(join_lines(said), place=place, speaker=speaker)] if said else []
