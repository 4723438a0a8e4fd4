"""Where a text can lose a sentence, and how platforms count characters."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from agents.checks.repetition import ADDRESS
from agents.text.leaning import opens_with_connective
from agents.text.prose import Sentence, leans_back, sentences, strip_cites
from agents.text.words import count_words

SHORTENED_LINK = 23
LINK = re.compile(
    r"(?:https?://[!-~]+"
    r"|(?<![a-z0-9@#$./_-])(?:[a-z0-9-]{1,63}\.){1,8}(?P<ending>[a-z]{2,24})(?![a-z0-9@-])(?:[/?][!-~]*)?)"
    r"(?<![.,;:!?)\"'])",
    re.I,
)
COMMON_ENDINGS = (None, "com", "org", "net", "edu", "gov", "io", "co", "ai", "app", "dev", "uk", "de", "fr")
PICTURE = r"[\u2190-\u2bff\U0001f000-\U0001faff]"
WHOLE_EMOJI = re.compile(
    r"[\U0001f1e6-\U0001f1ff]{2}|[#*0-9]\ufe0f?\u20e3|[©®‼⁉™ℹ]\ufe0f"
    rf"|{PICTURE}(?:[\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]|\u200d{PICTURE})*"
)
COUNTS_TWICE = re.compile(r"[^\x00-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")
OPENING_SENTENCES = 3


def spare_sentences(text: str, language: str) -> list[int]:
    """Those that nothing depends on. The first and the last hold the text to its neighbours."""
    units = sentences(text)
    return [index for index in range(1, len(units) - 1) if _is_spare(units, index, language)]


def to_cut(
    text: str, surplus: int, language: str, *, keep_citing: Collection[str] = (), keep_opening: bool = False
) -> set[int]:
    """The spare sentence nearest the surplus, at best a paragraph's last, and more for a large surplus."""
    units, first = sentences(text), OPENING_SENTENCES if keep_opening else 1
    spare = [
        index
        for index in spare_sentences(text, language)
        if index >= first and set(units[index].cites).isdisjoint(keep_citing)
    ]
    ends = [index for index in spare if units[index + 1].block != units[index].block]
    inner = [index for index in spare if units[index - 1].block == units[index].block]
    sizes = {index: count_words(units[index].text) for index in ends or inner}
    chosen: set[int] = set()
    left = surplus / 2
    for index in sorted(sizes, key=lambda index: abs(sizes[index] - surplus)):
        if not chosen or (sizes[index] < left and chosen.isdisjoint((index - 1, index + 1))):
            chosen.add(index)
            left -= sizes[index]
    return chosen


def _is_spare(units: Sequence[Sentence], index: int, language: str) -> bool:
    before, unit, following = units[index - 1 : index + 2]
    return (
        unit.kind == "prose"
        and not ADDRESS.search(unit.raw)
        # "But the cause was never found" keeps the sentence before it honest.
        and not opens_with_connective(unit.text, language)
        and not (_leads_on(before) or _leads_on(unit) or leans_back(following.text, language))
        and (following.kind == "prose" or before.block == unit.block)
    )


def _leads_on(sentence: Sentence) -> bool:
    return sentence.text.rstrip("*_ ").endswith((":", "：", "?", "？"))


def characters(post: str, platform: str = "x") -> int:
    """Its length as the platform counts it. On X a link is 23, and an emoji or a wide character 2."""
    plain = unicodedata.normalize("NFC", strip_cites(post).strip())
    if platform != "x":
        # Mastodon also counts 23 for a link, and the others its whole length.
        return len(re.sub(r"https?://\S+", lambda link: link[0].ljust(SHORTENED_LINK), plain))
    plain = WHOLE_EMOJI.sub("..", LINK.sub(_shortened, plain))
    return len(plain) + len(COUNTS_TWICE.findall(plain))


def _shortened(link: re.Match[str]) -> str:
    # X links a bare name by its list of endings. An unusual ending counts as the longer of the two readings.
    return "." * SHORTENED_LINK if link["ending"] in COMMON_ENDINGS else link[0].ljust(SHORTENED_LINK)
