"""Voice guides: a client's and those given with --voice, added up."""

import hashlib
import shlex
from bisect import bisect_right
from pathlib import Path

from agency.briefs.client_file import Client
from agency.briefs.word_lists import plain_rules
from agency.errors import InputError
from agency.options import Paths, as_text, listed
from agency.sources.given import read_document
from agents.brief import Term, Voice, no_voice
from agents.checks.voice import with_rules
from agents.text.words import count_words

GUIDE_WORDS = 600
"""The guides go into every prompt of the Writer, so only this much of them is sent."""
BY_LISTS = " (plain lists only)"
"""Follows the fingerprint of a guide that no model has read."""


def load_voice(
    paths: Paths | None, client: Client, *, has_reader: bool, saving: bool = False
) -> tuple[Voice, list[str]]:
    """The voice, and any warnings about it. `has_reader` says that a model will read the new guides."""
    guides = {
        path: read_guide(path)
        for path in (Path(p).expanduser().absolute() for p in [*client.voice, *listed(paths)] if p)
    }
    voice = with_rules(
        no_voice(), client.banned, [Term(say=say, instead_of=no) for no, say in client.say.items() if say]
    )
    warnings = []
    for path, text in guides.items():
        if {fingerprint(text), fingerprint(text) + BY_LISTS} & {*client.rules_from}:
            continue
        if client.rules_from and str(path) in client.voice and not saving:
            warnings.append(
                f"{path.name} has changed since its rules were saved, so both the old and the new hold. "
                f"Save the new with: agency client add {shlex.quote(client.path)}"
            )
        rules = plain_rules(text)
        voice = with_rules(voice, rules.banned, rules.terms)
        if has_reader:
            voice["unread"] = [*voice["unread"], text]
        elif rules.has_more:
            warnings.append(
                f"With no hosted model, only the plain lists in {path.name} are enforced"
                f"{'' if rules.banned else ', and it has none'}. "
                "List phrases under a heading such as “Never use”, or set GROQ_API_KEY."
            )
    shown, left = dict(guides), GUIDE_WORDS
    # The shortest go first, and leave what they do not need to the rest.
    for done, path in enumerate(sorted(guides, key=lambda path: count_words(guides[path]))):
        shown[path] = _start_of(guides[path], room := left // (len(guides) - done))
        left -= count_words(shown[path])
        if shown[path] != guides[path]:
            warnings.append(
                f"The Writer sees the first {room} words of {path.name}. All of its rules are enforced."
            )
    return {
        **voice,
        "guide": "\n\n".join(shown.values()),
        "tone": client.tone,
        "habits": client.habits,
    }, warnings


def read_guide(path: Path) -> str:
    if not (text := as_text("\n".join(read_document(path).splitlines()))):
        raise InputError(f"The voice guide {path} is empty. Describe the voice in it, or leave out --voice.")
    return text


def fingerprint(guide: str) -> str:
    return hashlib.sha256(" ".join(guide.split()).encode()).hexdigest()[:12]


def _start_of(text: str, words: int) -> str:
    """With its lines kept, since a list or a table means nothing without them."""
    end = bisect_right(range(1, len(text) + 1), words, key=lambda end: count_words(text[:end]))
    if end < len(text):
        end = max(text.rfind(mark, 0, end) + 1 for mark in ("\n", ". ", "。")) or end
    return text[:end].rstrip()
