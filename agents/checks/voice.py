"""Phrases that a voice guide bans, and the stock phrases of machine prose."""

import re
from collections.abc import Iterable

from agents.text.words import WIDE, fold

STOCK = (
    "a testament to",
    "delve",
    "ever-evolving",
    "game-changer",
    "in conclusion",
    "in summary",
    "in today's digital",
    "in today's fast-paced",
    "in today's world",
    "it is important to note",
    "it is worth noting",
    "it's important to note",
    "it's worth noting",
    "let's dive in",
    "look no further",
    "rich tapestry",
    "unlock the power",
)
BANS = (
    r"(?:never|do not|don['’]t)\s+(?:use|say|write)|avoid|banned|ban|forbidden"
    r"|(?:words|phrases|terms)(?: (?:and|or) \w+)? (?:to avoid|we (?:avoid|ban|never use|do(?: "
    r"not|n['’]t) use))"
)
BAN_HEADING = re.compile(
    rf"[#*_\s-]*(?:\d+[.)] )?(?:{BANS}|(?:what|things) to avoid|what not to (?:say|write))"
    r"(?: (?:these|the following|words|phrases|terms|and|or))*[*_\s]*(:|$)",
    re.I,
)
BAN_IN_A_SENTENCE = re.compile(rf"\b(?:{BANS})\b(.*?(?:[.!][\"”]?(?= (?-i:[A-Z]))|$))", re.I)
UNDERLINE = re.compile(r"^[ \t]*(?:=+|-{3,})[ \t]*\n", re.M)
TABLE_HEADER = re.compile(r"^\|.*\n\|[-|: ]+\n", re.M)
FIRST_CELL = re.compile(r"^\|([^|\n]*)\|.*", re.M)
WRAP = re.compile(r"(?<=[a-z,])[ \t]*\n[ \t]*(?=[a-z\"“])")
QUOTED = re.compile(r"[\"“„«`「]([^\"“”„«»`「」\n]+)[\"”“»`」]|(?<!\w)['‘]([^\n]+?)['’](?!\w)")
ALTERNATIVE = re.compile(
    r"→|->|=>|\((?!s\))|\s[—–-]\s|[;,.:]\s*(?:say|use|write|prefer|try)\b|\binstead\b"
    r"|\b(?:in favou?r of|prefer|rather|replace)\b|:\s(?=[a-z])",
    re.I,
)
# "Avoid jargon and call them 'members'" bans nothing that it quotes.
ANOTHER_ORDER = re.compile(r"\b(?:and|but) (?:always )?(?:address|call|keep|refer|say|use|write)\b", re.I)
BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+")


def banned_in(guide: str) -> list[str]:
    """What a guide lists under a heading such as "Banned" or "Never use", or quotes after such words."""
    found: list[str] = []
    listing = listed = bulleted = False
    running: list[str] = []
    guide = FIRST_CELL.sub(r"- \1", TABLE_HEADER.sub("", UNDERLINE.sub("", "\n".join(guide.splitlines()))))
    for line in guide.splitlines():
        if heading := BAN_HEADING.match(line):
            rest = line[heading.end() :].strip("*_ ")
            found += _phrases(rest)
            listing, listed, bulleted = not rest, False, False
        elif not line.strip():
            listing = listing and not listed
        elif listing and not (listed or bulleted) and _is_an_introduction(line):
            running.append(line)
        elif listing and _is_an_entry(line, among_bullets=bulleted):
            found += _phrases(BULLET.sub("", line, count=1))
            bulleted = bool(BULLET.match(line))
            listed = not bulleted
        else:
            listing = False
            running.append(line)
    for line in WRAP.sub(" ", "\n".join(running)).splitlines():
        for ban in BAN_IN_A_SENTENCE.finditer(line):
            found += _quoted(_before_the_alternative(ban[1]))
    return list(dict.fromkeys(found))


def _is_an_introduction(line: str) -> bool:
    is_sentence = line.rstrip().endswith((".", ":")) and len(re.split("[,;]", line)[0].split()) > 3
    return is_sentence and not BULLET.match(line) and not line.startswith("#")


def _is_an_entry(line: str, *, among_bullets: bool) -> bool:
    is_heading = line.lstrip().startswith("#") or line.rstrip("*_ ").endswith(":")
    return not is_heading and (not among_bullets or bool(BULLET.match(line)))


def _before_the_alternative(text: str) -> str:
    return ANOTHER_ORDER.split(ALTERNATIVE.split(text)[0])[0]


def _phrases(line: str) -> list[str]:
    line = _before_the_alternative(line)
    parts = _quoted(line) or [part.strip(" \t*_.") for part in re.split(r"[,;，、]", line)]
    return [part for part in parts if part and len(part.split()) <= 8]


def _quoted(text: str) -> list[str]:
    return [phrase for double, single in QUOTED.findall(text) if (phrase := (double or single).strip(" ,."))]


def phrase_in(text: str, phrases: Iterable[str]) -> str | None:
    """The first of the phrases that the text uses, in any case or common inflection."""
    plain = _plain(text)
    return next((phrase for phrase in phrases if re.search(_pattern(_plain(phrase)), plain)), None)


def _plain(text: str) -> str:
    return re.sub(r"[\s‐‑-]+", " ", fold(text).replace("’", "'"))


def _pattern(phrase: str) -> str:
    if re.search(f"[{WIDE}]", phrase) or not (phrase[:1].isalnum() and phrase[-1:].isalnum()):
        return re.escape(phrase)
    words = phrase.split(" ")
    if len(words) == 1 and len(phrase) < 5:
        return rf"\b{re.escape(phrase)}s?\b"
    return rf"\b{' '.join(map(_inflected, words))}\b"


def _inflected(word: str) -> str:
    stem = re.escape(word.removesuffix("e").removesuffix("y"))
    return re.escape(word) if len(word) < 4 else f"(?:{re.escape(word)}(?:s|d|ly)?|{stem}(?:ed|es|ies|ing))"
