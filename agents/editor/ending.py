"""Code places the client's call to action and required lines, and looks for the notes' facts."""

from collections.abc import Sequence

from agents.brief import traits
from agents.checks.addresses import address_key, addresses, foreign_address, link_labels, without_addresses
from agents.checks.length import characters, limit_of
from agents.checks.numerals import figures, months, numbers
from agents.piece.apply import apply
from agents.piece.edits import Edit, Insert, Remove
from agents.piece.markdown import blocks_markdown, piece_markdown, unmarked
from agents.piece.parse import parse_blocks
from agents.piece.types import Block, Piece, Section
from agents.piece.walk import blocks_in, sentences_in, words_in_blocks
from agents.state import AgencyState, Update, after
from agents.text.language import detect_language
from agents.text.sentences import split_sentences
from agents.text.words import count_words, plain_words

SIGN_OFF_WORDS = 7
LEAST_POST = 80
"""The characters that a post keeps for itself. With less, it ends on the call to action's link alone."""


def with_ending(state: AgencyState) -> Piece:
    """The piece, changed only where an ending lacks the client's lines."""
    piece, brief, calling = state["piece"], state["brief"], _calling(state)
    edits: list[Edit] = []
    for section in _endings(state):
        said = blocks_markdown(
            section["blocks"] if "platform" in section else blocks_in(piece["sections"]), unmarked
        )
        lines = [line for line in brief["required"] if _words(line) not in _words(said)]
        # What is left of a line that the client has changed would stand twice.
        own = [s for s in sentences_in(section["blocks"]) if s["author"] == "client"]
        edits += [Remove(s["id"]) for s in own if any(_words(s["text"]) in _words(line) for line in lines)]
        if section["id"] in calling and not _has_call(state, section):
            edits += _echoes(state, section)
            lines.insert(0, _call_for(state, section))
        last = _last_of_the_text(state, section["blocks"])
        edits += reversed(
            [Insert(block, section["id"], last) for line in lines for block in parse_blocks(line)]
        )
    return apply(piece, edits, by="client") if edits else piece


def after_hand_edits(state: AgencyState, piece: Piece) -> Update:
    """A user who takes the call to action out by hand, or rewords it, does not get it back."""
    brief, now = state["brief"], after(state, {"piece": piece})
    had = {s["id"] for s in state["piece"]["sections"] if s["id"] in _calling(state) and _has_call(state, s)}
    ended = [s for s in piece["sections"] if s["id"] in (had if brief["posts"] else _calling(now))]
    if had and not all(_has_call(now, section) for section in ended):
        return {"brief": {**brief, "format": {**brief["format"], "call_to_action": False}}}
    return {}


def missing_facts(state: AgencyState) -> list[str]:
    """Marketing copy must carry the prices, dates and links of the user's notes."""
    brief, language = state["brief"], state["brief"]["language"]
    if not (traits(brief["format"]).carries_notes and brief["notes"]) or state["basis"]:
        return []
    text = piece_markdown(state["piece"], unmarked)
    values = {value for number in numbers(text, language) for value in (*number.readings, *number.parts)}

    def is_missing(fact: str) -> bool:
        is_dated = months(fact, language)
        key = [
            n
            for n in figures(fact, language)
            if n.in_digits and (n.currency or n.kind == "percent" or is_dated)
        ]
        return bool(foreign_address(fact, text)) or any(
            values.isdisjoint((*n.readings, *n.parts)) for n in key
        )

    return list(filter(is_missing, split_sentences(brief["notes"])))


def _endings(state: AgencyState) -> list[Section]:
    """Each post, or else the last section, once it is written."""
    sections = state["piece"]["sections"]
    posts = [section for section in sections if "platform" in section]
    last = [section for section in sections if section["blocks"] or "plan" in section][-1:]
    return [section for section in posts or last if section["blocks"]]


def _calling(state: AgencyState) -> set[str]:
    """The sections that end on the call to action. Of a thread, only the last post does."""
    brief, ids = state["brief"], {section["id"] for section in _endings(state)}
    if not (brief["call_to_action"] and brief["format"]["call_to_action"]):
        return set()
    return ids & {state["piece"]["sections"][-1]["id"]} if traits(brief["format"]).chained else ids


def _has_call(state: AgencyState, section: Section) -> bool:
    """As code placed it or the user kept it. One that had to be translated needs only its links."""
    wanted, language = state["brief"]["call_to_action"], state["brief"]["language"]
    is_translated = detect_language(without_addresses(wanted), language) != language
    kept = [s["text"] for s in sentences_in(section["blocks"]) if is_translated or s["author"] != "model"]
    said, placed = " ".join(kept), _call_for(state, section)
    return _links(wanted) <= _links(said) and (is_translated or _words(placed) in _words(said))


def _call_for(state: AgencyState, section: Section) -> str:
    """On a page it is a real link."""
    brief, wanted = state["brief"], state["brief"]["call_to_action"]
    bare = addresses(link_labels(wanted)) if wanted == link_labels(wanted) else []
    if "platform" in section:
        needed = characters(" ".join([wanted, *brief["required"]]), section["platform"]) + LEAST_POST
        return wanted if needed <= limit_of(section, brief) else " ".join(addresses(wanted)) or wanted
    for address in bare:
        target = (
            address if "://" in address else f"mailto:{address}" if "@" in address else f"https://{address}"
        )
        wanted = wanted.replace(f"<{address}>", address).replace(
            address, f"[{address.rpartition('://')[2]}]({target})"
        )
    return wanted


def _echoes(state: AgencyState, section: Section) -> list[Edit]:
    """The Writer's own go at it, and the client's lines where a section has since been added after them."""
    wanted = state["brief"]["call_to_action"]
    own = {_words(sentence) for sentence in split_sentences(_call_for(state, section))} | {_words(wanted)}

    def is_an_echo(text: str) -> bool:
        has_a_figure = any(word[0].isdigit() for word in {*_words(text).split()} - {*_words(wanted).split()})
        is_like = (
            _links(text) and _links(text) <= _links(wanted) and count_words(text) <= count_words(wanted) + 12
        )
        return (bool(_words(text).strip()) and _words(text) in own) or bool(is_like and not has_a_figure)

    last = [s for s in sentences_in(section["blocks"])[1:][-4:] if s["author"] == "model"]
    elsewhere = [] if "platform" in section else sentences_in(blocks_in(state["piece"]["sections"]))
    return [
        Remove(s["id"])
        for s in [*last, *(s for s in elsewhere if s["author"] == "client")]
        if is_an_echo(s["text"])
    ]


def _last_of_the_text(state: AgencyState, blocks: Sequence[Block]) -> str:
    """The block ahead of a letter's sign-off, or of a post's hashtags."""

    def comes_after(block: Block) -> bool:
        text = blocks_markdown([block])
        is_a_sign_off = (
            "subject" in state["brief"]["format"]["fields"] and words_in_blocks([block]) <= SIGN_OFF_WORDS
        )
        return (is_a_sign_off and text[0].isalpha() and "[E" not in text) or all(
            w[0] == "#" for w in text.split()
        )

    at = len(blocks)
    while at > max(1, len(blocks) - 2) and comes_after(blocks[at - 1]):
        at -= 1
    return blocks[at - 1]["id"]


def _words(text: str) -> str:
    for address in addresses(text):
        text = text.replace(f"[{address.rpartition('://')[2]}]", "[]")
    return f" {' '.join(plain_words(without_addresses(text)))} ".replace("  ", " ")


def _links(text: str) -> set[str]:
    return {address_key(address.removeprefix("mailto:")) for address in addresses(text)}
