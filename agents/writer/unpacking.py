"""Takes the Writer's reply apart into the sections that were asked for, and what it says that it lacked."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from agents.draft.outline import one_line
from agents.ports import Rejected, Reply
from agents.prompts.cleaning import as_post, prose
from agents.state import AgencyState, Section
from agents.text.language import detect_language, language_name
from agents.text.prose import rewrite, sentences, strip_cites, with_cites
from agents.text.words import count_words

LACKED = re.compile(r"^[#*_> -]{0,6}LACKED[*_]{0,2}[:：][*_]{0,2}", re.M | re.I)
LENGTH = re.compile(r" ?[(（](?:about |~)?\d[\d,]{0,6} ?[^\W\d]{1,12}[)）]$")
ALIKE = 0.75


class Written(NamedTuple):
    texts: dict[str, str]
    """By section id. One that the model left out is asked for again."""
    lacked: list[str]


class Heading(NamedTuple):
    text: str
    level: int
    start: int
    end: int


def unpack(reply: str, state: AgencyState, group: Sequence[Section], given: Collection[str]) -> Written:
    """Raises `Rejected` if no section can be used. `given` are the passages that may be cited."""
    text, *rest = LACKED.split(reply.replace("\r\n", "\n"), maxsplit=1)
    wishes = (one_line(wish).strip("-*. ") for wish in re.split(r"[;；\n]", "".join(rest)))
    lacked = [wish[:120] for wish in wishes if count_words(wish) > 1][:4]
    texts, language = {}, state["brief"]["language"]
    problem = Rejected("It lacked the headings. Start each section with its line, such as: ## Heading")
    for section, own in _divided(text, group):
        try:
            cleaned = prose(
                Reply(own, tuple(given)), section["heading"] or state["title"], level=section["level"] + 1
            )
        except Rejected as rejection:
            problem = rejection
            continue
        if in_another_language(cleaned, language):
            problem = Rejected(f"It was in the wrong language. Write it in {language_name(language)}.")
        else:
            texts[section["id"]] = citing_only(as_post(cleaned) if section["platform"] else cleaned, given)
    if not texts:
        raise problem
    return Written(texts, lacked)


def _divided(text: str, group: Sequence[Section]) -> list[tuple[Section, str]]:
    headed = [section for section in group if section["heading"]]
    headings = _headings(text)
    found = _by_name(headings, headed)
    level = min((heading.level for heading in headings if 1 < heading.level < 7), default=0)
    if len(found) < len(headed) == len(tops := [heading for heading in headings if heading.level == level]):
        found = list(zip(headed, tops, strict=True)) if len(group) > 1 else found
    if not found:
        # A model that wrote one section and stopped has still written the first.
        is_one = len(group) == 1 or count_words(text) < 1.5 * headed[0]["words"]
        return [((headed or group)[0], text)] if is_one else []
    ends = [*(heading.start for _, heading in found[1:]), len(text)]
    divided = [
        (section, text[heading.end : end]) for (section, heading), end in zip(found, ends, strict=True)
    ]
    return [*((s, text[: found[0][1].start]) for s in group if not s["heading"]), *divided]


def _headings(text: str) -> list[Heading]:
    """Lines that head what follows: with hashes, or in bold and alone."""
    code = [(unit.start, unit.end) for unit in sentences(text) if unit.kind == "code"]
    return [
        Heading(_bare(line[2] or line[3]), len(line[1] or "#######"), line.start(), line.end())
        for line in re.finditer(r"^(?:(#{1,6}) +(.+)|\*\*(.+)\*\*.{0,16})$", text, re.M)
        if not any(start <= line.start() < end for start, end in code)
    ]


def _bare(heading: str) -> str:
    return LENGTH.sub("", strip_cites(heading)[:200].strip("*_: ")).strip("*_: ").casefold()


def _by_name(headings: Sequence[Heading], sections: Sequence[Section]) -> list[tuple[Section, Heading]]:
    found: list[tuple[Section, Heading]] = []
    for section in sections:
        later = [heading for heading in headings if not found or heading.start > found[-1][1].start]
        wanted = _bare(section["heading"])
        scores = [SequenceMatcher(None, heading.text, wanted).ratio() for heading in later]
        # A title is often much like the first heading.
        fitting = [
            (score, heading.level > 1, -heading.start) for score, heading in zip(scores, later, strict=True)
        ]
        if later and max(scores) >= ALIKE:
            found.append((section, later[fitting.index(max(fitting))]))
    return found


def citing_only(text: str, given: Collection[str]) -> str:
    """Drop citations of passages that the model never saw. The Editor then treats the sentence as uncited."""
    guessed = {
        index: with_cites(sentence.raw, [id_ for id_ in sentence.cites if id_ in given])
        for index, sentence in enumerate(sentences(text))
        if any(id_ not in given for id_ in sentence.cites)
    }
    return rewrite(text, guessed)


def in_another_language(text: str, wanted: str) -> bool:
    words = " ".join(sentence.text for sentence in sentences(text) if sentence.kind != "code")
    # Code tells close relatives apart poorly, and a model that slips goes to English or to another script.
    return count_words(words) >= 30 and wanted != detect_language(words, wanted) in ("en", "zh", "ja", "ru")
