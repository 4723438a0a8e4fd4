"""Salvaging prose from a small model that does not know when to stop."""

import re

from agents.text.sentences import sentence_spans

LOOP_WORDS = 10
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")
_STOP = re.compile(r"""[.!?。！？]["'”’」）)\]]{0,3}\Z""")
# After these, a full stop at the very end is as likely to be half of "3.5", "e.g." or "Dr. Lee".
_DOUBTFUL_END = re.compile(r"(?:\d|\b[A-Za-z]|\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|No))\.\Z")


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
    for start, end in reversed([*sentence_spans(text)]):
        if _STOP.search(text, start, end) and not (end == len(text) and _DOUBTFUL_END.search(text, start)):
            return text[:end]
    return ""
