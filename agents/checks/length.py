"""Trimming a text that is too long, and how platforms count characters."""

import re
import unicodedata
from collections.abc import Collection

from agents.brief import Brief
from agents.checks.addresses import addresses
from agents.piece.apply import apply
from agents.piece.edits import Remove
from agents.piece.markdown import blocks_markdown, unmarked
from agents.piece.types import Piece, Section, Sentence
from agents.piece.walk import blocks_in, sentences_in
from agents.text.words import count_words, plain_words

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


def trimmed(piece: Piece, sections: Collection[str], surplus: int) -> Piece:
    """Without the last sentences of its longest paragraphs. The opening and the ending go last."""
    blocks = blocks_in(section for section in piece["sections"] if section["id"] in sections)
    spare = [
        (block in (blocks[0], blocks[-1]), -index, order, sentence)
        for order, block in enumerate(blocks)
        for index, sentence in enumerate(block["sentences"])
        if index and block["kind"] == "paragraph" and all(map(_can_go, block["sentences"][index:]))
    ]
    edits = []
    for *_, sentence in sorted(spare, key=lambda each: each[:3]):
        if surplus > 0:
            edits.append(Remove(sentence["id"]))
            surplus -= count_words(sentence["text"])
    return apply(piece, edits, by="model")


def within_limits(piece: Piece, brief: Brief) -> Piece:
    """Each post loses sentences from its end until it fits, but never its first.

    Where the user has written in a post, it is for them to say what goes.
    """
    posts = (section for section in piece["sections"] if "platform" in section)
    for id_ in [p["id"] for p in posts if all(s["author"] != "user" for s in sentences_in(p["blocks"]))]:
        while characters_over(post := next(s for s in piece["sections"] if s["id"] == id_), brief) > 0:
            spare = [s for s in sentences_in(post["blocks"])[1:] if _can_go(s) and not _is_required(s, brief)]
            if not spare:
                break
            piece = apply(
                piece, [Remove(spare[-1]["id"], "the post was over its platform's limit")], by="model"
            )
    return piece


def _is_required(sentence: Sentence, brief: Brief) -> bool:
    """A required line that the model wrote by itself is not placed a second time, so it must stay."""
    own, lines = (
        " ".join(plain_words(sentence["text"])),
        (" ".join(plain_words(r)) for r in brief["required"]),
    )
    return any(own in line or line in own for line in lines)


def _can_go(sentence: Sentence) -> bool:
    """Not a link, a line of hashtags, or what leads to a list."""
    text = sentence["text"].rstrip("*_")
    is_needed = addresses(text) or text.startswith("#") or text.endswith((":", "："))
    return sentence["author"] == "model" and not is_needed


def limit_of(post: Section, brief: Brief) -> int:
    return next(each["characters"] for each in brief["platforms"] if each["name"] == post["platform"])


def characters_over(section: Section, brief: Brief) -> int:
    if "platform" not in section:
        return 0
    return characters(blocks_markdown(section["blocks"], unmarked), section["platform"]) - limit_of(
        section, brief
    )


def characters(post: str, platform: str = "x") -> int:
    """Its length as the platform counts it. On X a link is 23, and an emoji or a wide character 2."""
    plain = unicodedata.normalize("NFC", post.strip())
    if platform.lower() != "x":
        # Mastodon also counts 23 for a link, and the others its whole length.
        return len(re.sub(r"https?://\S+", lambda link: link[0].ljust(SHORTENED_LINK), plain))
    plain = WHOLE_EMOJI.sub("..", LINK.sub(_shortened, plain))
    return len(plain) + len(COUNTS_TWICE.findall(plain))


def _shortened(link: re.Match[str]) -> str:
    # X links a bare name by its list of endings. An unusual ending counts as the longer of the two readings.
    return "." * SHORTENED_LINK if link["ending"] in COMMON_ENDINGS else link[0].ljust(SHORTENED_LINK)
