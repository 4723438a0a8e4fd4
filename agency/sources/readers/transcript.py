"""Subtitles and transcripts: a block for each speaker's turn, placed by name and time."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from agency.errors import SourceError
from agency.sources.blocks import Contents, TextBlock, clean, ends_sentence, join_lines
from agents.text.words import count_words

CLOCK = r"(?:\d{1,2}:)?\d{1,3}:\d\d"
TIME = rf"[\[(]?(?P<time>{CLOCK})(?:[.,]\d{{1,3}})?(?: ?[-–] ?{CLOCK}(?:[.,]\d{{1,3}})?)?(?: ?[AP]M)?[\])]?"
# People call themselves anything in a meeting: "priya raman", "Priya | Acme", "iPhone (2)".
NAME = r"(?P<name>(?=[\w+@])[^\s:：!?。，\[\]]{1,40}(?: [^\s:：!?。，\[\]]{1,40}){0,7}?)(?<!,)"
CUE = re.compile(rf"({CLOCK})(?:[.,]\d{{1,3}})? ?--> ?\d")
VOICE = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]{1,80})>")
STYLING = re.compile(r"</?(?:[a-z]{1,4}(?:[. ][^<>]{0,100})?|[\d:.]+)>|\{\\[^{}]{1,40}\}")
SAID = re.compile(r"(?:>> ?|- ?)?(?:\[([^\[\]]{1,40})\]:? |([^\s:：][^:：]{0,50}?)(?:: |:$|：))")
ONLY_NAME = re.compile(rf"{NAME}(?<![a-z]{{2}}\.):?")
UNNAMED_LINE = re.compile(rf"{TIME}(?:$| (?:[-–] )?)")
# How a turn opens. A file keeps to one of these.
LAYOUTS = [
    re.compile(pattern)
    for pattern in (
        rf"{TIME} (?:[-–] )?{NAME}(?:: |:$|：)",
        rf"\[?{NAME}[:\]]? (?:[-–|] )?{TIME}(?::? ?$|: |(?<=[\])]) )",
        rf"(?P<time>){NAME}(?:: |:$|：)",
    )
]
STRAY_TIME = re.compile(rf" ?\[{CLOCK}(?:[.,]\d{{1,3}})?\]| ?\(\d\d:\d\d:\d\d\)")
SOUNDS = ("music", "applause", "laugh", "inaudible", "crosstalk")
UNNAMED, IN_DOUBT = ">>", "??"
"""In place of a name: someone else speaks, and a label that may be a speaker's."""
STRETCH_WORDS = 80
SPOKEN_WORDS = 5


class Speech(NamedTuple):
    name: str
    time: str
    text: str


def read_subtitles(text: str) -> Contents:
    if not (blocks := read_turns(text.split("\n"))):
        raise SourceError("it has no timed lines of speech. If it is plain text, save it as .txt.")
    return Contents("", blocks)


def read_turns(lines: Sequence[str]) -> list[TextBlock]:
    """Nothing, unless the lines are subtitles or a transcript."""
    if any(CUE.match(line.strip()) for line in lines[:200]) and not any("```" in line for line in lines):
        cues = _with_bare_names(
            _with_speakers(list(_cues([clean(part) for line in lines for part in _voices(line)])))
        )
        cues = _with_unknown_speakers(cues) if _names_each_cue(cues, lines) else cues
        return list(
            _turns(list(accumulate(cues, lambda last, cue: cue._replace(time=cue.time or last.time))))
        )
    if not _is_transcript(_lines(lines[:400])):
        return []
    found = _lines(lines)
    # "Date: 4 May" above the talk is no speaker.
    turns = Counter(line.name for line in found)
    is_talk = (
        line.time.startswith("0") or (turns[line.name] > 1 and line.name != IN_DOUBT) for line in found
    )
    first = next(i for i, talks in enumerate(is_talk) if talks and (found[i].name or found[i].time))
    above = [
        filter(None, (f"{name}:" * (name not in ("", UNNAMED, IN_DOUBT)), time, text))
        for name, time, text in found[:first]
    ]
    talk = found[first:]
    if any(line.name and line.time for line in talk):
        talk = _with_unknown_speakers(talk)
    return [*(TextBlock(" ".join(parts).lstrip("# "), "item") for parts in above), *_turns(talk)]


def _lines(raw: Sequence[str]) -> list[Speech]:
    """By the layout in which names come again most often."""
    # "0:11<tab>Dana<tab>…" has a tab for its colon.
    texts = [clean(": ".join(line.rsplit("\t", 1)) if line.count("\t") == 2 else line) for line in raw]
    texts = list(filter(None, texts))
    matches = [
        [layout.match(text) if ":" in text or "：" in text else None for text in texts] for layout in LAYOUTS
    ]
    counts = [Counter(found["name"] for found in each if found) for each in matches]
    openers, names = max(
        zip(matches, counts, strict=True), key=lambda pair: (pair[1].total() - len(pair[1]), pair[1].total())
    )
    unnamed = [UNNAMED_LINE.match(text) for text in texts]
    is_timed = any(found and found["time"] for found in openers)
    has_times = is_timed or any(unnamed)
    could_open = (
        sum(bool(a or b) for a, b in zip(openers, unnamed, strict=True)) if is_timed else unnamed.count(None)
    )
    is_the_rule = names.total() > 0.6 * could_open
    lines = []
    for index, (text, found, time) in enumerate(zip(texts, openers, unnamed, strict=True)):
        # "We open at 6:30" looks like a name and a time, but no speech follows it.
        speaks = found and (text[found.end() :] or openers[index + 1 : index + 2] == [None])
        if found and not has_times and names[found["name"]] == 1:
            # It may be one who speaks once, or a label such as "Note".
            lines.append(Speech(IN_DOUBT, "", text))
        elif found and (names[found["name"]] > 1 or (speaks and (is_the_rule or found["name"].istitle()))):
            lines.append(Speech(found["name"], found["time"], text[found.end() :]))
        elif time:
            lines.append(Speech("", time["time"], text[time.end() :]))
        else:
            is_in_doubt = not is_timed and names.total() > len(names) and (found or matches[1][index])
            lines.append(Speech(UNNAMED if is_in_doubt else "", "", text))
    return _with_bare_names(lines)


def _names_each_cue(cues: Sequence[Speech], lines: Sequence[str]) -> bool:
    """A meeting's subtitles do. A film's name a speaker only where another takes over."""
    named = sum(bool(cue.name) for cue in cues if cue.time and cue.name != UNNAMED)
    return named > sum(bool(cue.time) for cue in cues) / 2 or any(map(VOICE.search, lines))


def _with_unknown_speakers(lines: Sequence[Speech]) -> list[Speech]:
    """Where a time comes with a name, a time alone says that the speaker is not known."""
    return [line._replace(name=UNNAMED) if line.time and not line.name else line for line in lines]


def _with_bare_names(lines: list[Speech]) -> list[Speech]:
    """A name with no colon is known by its place, which is always beside the time, under it or over it."""
    timed = [i for i, line in enumerate(lines) if line.time and not line.name]
    for step in (0, 1, -1):
        near = {i: lines[i + step] for i in timed if 0 <= i + step < len(lines)}
        names = {i: found["name"] for i, line in near.items() if (found := ONLY_NAME.fullmatch(line.text))}
        again = sum(count for count in Counter(names.values()).values() if count > 1)
        if len(names) > 0.7 * len(timed) and again >= len(names) / 2:
            lines = list(lines)
            for index, name in names.items():
                lines[index + step] = lines[index + step]._replace(text="")
                lines[index] = lines[index]._replace(name=name)
            break
    return [line for line in lines if any(line)]


def _with_speakers(cues: list[Speech]) -> list[Speech]:
    """Meetings name the speaker of every cue, however the name is spelt. In a film, "Note:" is speech."""
    said = [None if cue.name else SAID.match(cue.text) for cue in cues]
    counts = Counter(found[1] or found[2] for found in said if found)
    is_meeting = counts.total() > 0.5 * sum(bool(cue.time) for cue in cues)
    lines = []
    for cue, found in zip(cues, said, strict=True):
        name = found[1] or found[2] if found else ""
        is_name = (
            ONLY_NAME.fullmatch(name)
            and found
            and (counts[name] > 1 or name.isupper() or (found[1] and name[0].isupper()))
        )
        if found and not name.lower().startswith(SOUNDS) and ((is_meeting and cue.time) or is_name):
            lines.append(Speech(name, cue.time, cue.text[found.end() :]))
        else:
            # ">>" says that someone else speaks, and not who.
            lines.append(
                cue._replace(name=cue.name or UNNAMED * cue.text.startswith(">>"), text=cue.text.lstrip("> "))
            )
    return lines


def _is_transcript(lines: Sequence[Speech]) -> bool:
    """A timetable has times and a form has labels, but only speech has people who talk in turn."""
    times = [line.time for line in lines if line.time]
    is_timed = any(line.name and line.time for line in lines)
    named = (line for line in lines if len(line.name) > 1 and line.name not in (UNNAMED, IN_DOUBT))
    names = Counter(line.name for line in named if line.time or not is_timed)
    turns = sum(count for count in names.values() if count > 1)
    words = sum(count_words(line.text) for line in lines)
    if any(line.text.startswith(("```", "## ")) for line in lines) and not times[2:]:
        return False
    sentences = sum(ends_sentence(line.text) for line in lines)
    if len(times) > 1 and len(times) > len(lines) / 12:
        from_zero = times[0].startswith(("0:", "00:")) and (names or words > 4 * len(times))
        is_spoken = words > SPOKEN_WORDS * len(times) and sentences >= len(times) / 2
        return bool(from_zero) or (turns > len(times) / 2 and is_spoken)
    labels = names.total() + sum(line.name == IN_DOUBT for line in lines)
    is_talk = words > SPOKEN_WORDS * labels and sentences > 0.7 * labels
    return is_talk and len(names) > 1 and turns >= max(4, 0.7 * labels, len(lines) / 8)


def _voices(line: str) -> list[str]:
    """Two people may speak on one line."""
    first, *others = line.split("<v ")
    return [first + "".join(f"<v {each}" for each in others[:1]), *(f"<v {each}" for each in others[1:])]


def _cues(lines: Sequence[str]) -> Iterator[Speech]:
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
        elif is_speech and (in_cue or line.split()[0] not in ("NOTE", "STYLE", "REGION")):
            voice, text = VOICE.search(line), clean(html.unescape(STYLING.sub("", line)))
            # Automatic captions roll, and show each line again above the next.
            if line != last != text:
                yield Speech(html.unescape(voice[1]) if voice else "", time, text)
                time = ""
            last = line if voice else text
        else:
            is_speech = False


def _turns(lines: Sequence[Speech]) -> Iterator[TextBlock]:
    """Speech with no speaker is cut into stretches, at a sentence's end where there is one."""
    speaker = start = now = ""
    said: list[str] = []
    words = 0
    for name, time, text in lines:
        is_full = (
            not speaker and time and said and words > STRETCH_WORDS * (1 if ends_sentence(said[-1]) else 1.6)
        )
        if (name and name != (speaker or UNNAMED)) or is_full:
            yield from _turn(speaker, start, said)
            speaker, start, said, words = (name or speaker).removeprefix(UNNAMED), "", [], 0
        now = time or now
        if text := STRAY_TIME.sub("", text).strip():
            start, words, now = start or now, words + count_words(text), ""
            said.append(text)
    yield from _turn(speaker, start, said)


def _turn(speaker: str, time: str, said: list[str]) -> list[TextBlock]:
    name = speaker.removeprefix(IN_DOUBT)
    place = ", ".join(filter(None, (name, time)))
    return [TextBlock(join_lines(said), place=place, speaker=name, unsettled=name != speaker)] if said else []
