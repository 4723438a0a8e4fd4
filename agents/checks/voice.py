"""Enforces a voice guide's rules, and knows the stock phrases of machine prose."""

import re
from collections.abc import Iterable
from functools import lru_cache

from agents.brief import Term, Voice
from agents.checks.addresses import without_addresses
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
OPTION = re.compile(r"(?<![\w-])--?(?=\w)")
"""The dashes of `--help` or -5 are not punctuation."""


def with_rules(voice: Voice, banned: Iterable[str], terms: Iterable[Term]) -> Voice:
    """Rules add up. Where two disagree on a word, the later one holds."""
    terms = list(terms)
    new = [*banned, *(term["instead_of"] for term in terms)]
    wanted = {
        term["say"].casefold() for term in terms if term["say"].casefold() != term["instead_of"].casefold()
    }
    bans = {phrase.casefold(): phrase for phrase in [*voice["banned"], *new]}
    bans = {key: phrase for key, phrase in bans.items() if key not in wanted}
    unwanted = {phrase.casefold() for phrase in new}
    earlier = [
        term
        for term in voice["terms"]
        if {term["say"].casefold()} & unwanted <= {term["instead_of"].casefold()}
    ]
    by_ban = {term["instead_of"].casefold(): term for term in [*earlier, *terms]}
    kept = [Term(say=term["say"], instead_of=bans[key]) for key, term in by_ban.items() if key in bans]
    return {**voice, "banned": list(bans.values()), "terms": kept}


def broken_rule(text: str, voice: Voice) -> str:
    """Which of the guide's rules a sentence or a heading breaks, if any."""
    text = without_addresses(text) if voice["banned"] else ""
    better = {term["instead_of"]: term["say"] for term in voice["terms"]}
    for phrase in voice["banned"]:
        if phrase not in better and phrase_in(text, [phrase]):
            return f"the voice guide bans “{phrase}”"
        if phrase in better and _is_misnamed(text, phrase, better[phrase]):
            return f"the voice guide says “{better[phrase]}”, not “{phrase}”"
    return ""


def _is_misnamed(text: str, wrong: str, right: str) -> bool:
    if _plain(wrong) == _plain(right):
        # Only capitals, an accent or a hyphen tell them apart.
        case = re.I if wrong.casefold() != right.casefold() else re.NOFLAG
        return bool(re.search(rf"(?<!\w){re.escape(wrong)}(?!\w)", text, case))
    # "Team member" is no use of "member".
    rest = re.sub(_pattern(_plain(right)), "/", _plain(text)) if phrase_in(right, [wrong]) else text
    return bool(phrase_in(rest, [wrong]))


def phrase_in(text: str, phrases: Iterable[str]) -> str | None:
    """The first of the phrases that the text uses, in any case or common inflection."""
    plain, typed = _plain(text), OPTION.sub("", text.casefold())

    def is_used(phrase: str) -> bool:
        if phrase[:1].isalnum() and phrase[-1:].isalnum():
            return bool(re.search(_pattern(_plain(phrase)), plain))
        return bool(phrase.strip()) and phrase.casefold() in typed

    return next(filter(is_used, phrases), None)


@lru_cache(512)
def _plain(text: str) -> str:
    return " ".join(fold(text).translate(str.maketrans("’‐‑-", "'   ")).split())


@lru_cache(512)
def _pattern(phrase: str) -> str:
    if re.search(f"[{WIDE}]", phrase):
        return re.escape(phrase)
    words = phrase.split(" ")
    if len(words) == 1 and len(phrase) < 5:
        return rf"\b{re.escape(phrase)}s?\b"
    return rf"\b{' '.join(map(_inflected, words))}\b"


def _inflected(word: str) -> str:
    stem = re.escape(word.removesuffix("e").removesuffix("y"))
    return re.escape(word) if len(word) < 4 else f"(?:{re.escape(word)}(?:s|d|ly)?|{stem}(?:ed|es|ies|ing))"
