"""Salvaging prose from a small model that does not know when to stop."""

import re

LOOP_WORDS = 10
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*(?=\s+[^\sa-z]|\s*\Z)|[。！？]["”」）]*""")
# After these, a full stop at the very end is as likely to be half of "3.5", "e.g." or "Dr. Lee".
_DOUBTFUL_END = re.compile(r"(?:\d|\b[A-Za-z]|\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|No))\.\Z")
_ABBREVIATION = re.compile(
    r"(?:^\s*\d+|\b[A-Z]|\be\.g|\bi\.e|\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs))\.\Z", re.MULTILINE
)


def before_loop(text: str) -> str | None:
    """The text up to where its last words begin to repeat earlier ones. None if they do not."""
    matches = list(_WORD.finditer(text))
    words = [match[0].casefold() for match in matches]
    start = len(words) - LOOP_WORDS
    if any(words[earlier : earlier + LOOP_WORDS] == words[start:] for earlier in range(start)):
        return text[: matches[start].start()]
    return None


def whole_sentences(text: str) -> str:
    """The text without the sentence that it was cut off in."""
    text = text.rstrip()
    for end in reversed([match.end() for match in _SENTENCE_END.finditer(text)]):
        doubt = _DOUBTFUL_END if end == len(text) else _ABBREVIATION
        if not doubt.search(text[:end]):
            return text[:end]
    return ""
