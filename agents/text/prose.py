"""Markdown that cites as `[E12]`: read it by sentence, and change it without breaking it."""

from agents.text.cites import CITE, strip_cites, tidy_cites, with_cites
from agents.text.layout import Sentence, rewrite, sentences
from agents.text.leaning import cut, leans_back, stands_alone

__all__ = [
    "CITE",
    "Sentence",
    "cut",
    "leans_back",
    "rewrite",
    "sentences",
    "stands_alone",
    "strip_cites",
    "tidy_cites",
    "with_cites",
]
