"""Finding quotations, and holding them against what was said and who said it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from agents.checks.wording import atoms, plain
from agents.ports import Passage

QUOTED = re.compile(
    r'"([^"]{1,2000})"|„([^„“”]+)[“”]|“([^“”]+)”|«([^«»]+)»|»([^«»]+)«|「([^「」]+)」'
    r"|(?<![\w'])'(\w(?:[^']|(?<=\w)'(?=\w))*)'(?!\w)"
)
_FILLER = re.compile(
    r"\b(?:u+[hm]+|erm|er(?=,)|ah+|hm+|mm+|ähm?|euh)\b|(?:^|(?<=[,.?!] ))(?:you know|I mean|like),"
    r"|\b(\w{1,4})-(?= ?\1)",
    re.I,
)
_STUTTER = re.compile(r"\b([^\W\d]+(?: [^\W\d]+)??)(?: \1\b)+")
_TURN = re.compile(r"(?:^|(?<=[.?!\n])) ?\**([A-Z][\w'-]+(?: [A-Z][\w'-]+){0,2})\**:\** ")


def is_quoted(quotation: str, passages: Iterable[Passage], frame: str = "") -> bool:
    """Whether these words were said, and by the speaker whom the `frame` around them names, if any."""
    # A bracket adds a word for the reader, or changes a capital.
    exact, fluent = _forms(re.sub(r"\[(\w)\]|\[[^\[\]]*\]", lambda added: added[1] or "", quotation))
    turns, named = [(speaker, _forms(said)) for speaker, said in _turns(passages)], set(atoms(frame))
    speakers = {speaker for speaker, forms in turns if exact in forms[0] or fluent in forms[1]}
    credited = {speaker for speaker, _ in turns if not named.isdisjoint(atoms(speaker))}
    return bool(fluent.strip() and (speakers & {"", *credited} if credited else speakers))


def _turns(passages: Iterable[Passage]) -> list[tuple[str, str]]:
    """Who says what, with "" for a text that names nobody. A turn may run on into the next passage."""
    turns, labels, place = [("", "")], [], ("", 0)
    for passage in sorted(set(passages), key=lambda passage: (passage.source, passage.position)):
        first, *rest = _TURN.split(passage.text)
        runs_on = place == (passage.source, passage.position - 1) and passage.speaker in ("", turns[-1][0])
        speaker, said = turns.pop() if runs_on else (passage.speaker, "")
        turns += [(speaker, f"{said} {first}"), *zip(rest[::2], rest[1::2], strict=True)]
        # What looks like a lone speaker's name may be a label inside the quotation.
        labels += [passage.title, passage.heading, passage.text * (len(rest) == 2 and not passage.speaker)]
        place = passage.source, passage.position
    return [*turns, *(("", label) for label in labels)]


@lru_cache(512)
def _forms(text: str) -> tuple[str, str]:
    """Its words as they stand, and then without fillers and with what is said twice said once."""
    fluent = _STUTTER.sub(r"\1", " ".join(atoms(_FILLER.sub(" ", plain(text)))))
    return f" {' '.join(atoms(text))} ", f" {fluent} "
