"""Voice guides."""

from pathlib import Path

from agency.errors import InputError
from agency.sources.given import read_document
from agents.brief import Voice
from agents.checks.voice import banned_in
from agents.draft.excerpts import start_of
from agents.text.words import count_words

GUIDE_WORDS = 600
"""A voice guide goes into every prompt of the Writer, so only this much of it is sent."""


def load_voice(path: Path) -> tuple[Voice, list[str]]:
    """The guide, and any warnings about it."""
    text = read_document(path)
    if not text.strip():
        raise InputError(f"The voice guide {path} is empty. Describe the voice in it, or leave out --voice.")
    if count_words(text) <= GUIDE_WORDS:
        return {"guide": text.strip(), "banned": banned_in(text)}, []
    warning = f"The Writer sees the first {GUIDE_WORDS} words of {path.name}. All of its bans are enforced."
    return {"guide": start_of(text, GUIDE_WORDS), "banned": banned_in(text)}, [warning]
