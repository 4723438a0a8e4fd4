"""The fast model reads a voice guide into rules that code can enforce."""

import re
from collections.abc import Iterator

from agents import prompts
from agents.brief import Term, Voice
from agents.checks.addresses import addresses
from agents.checks.voice import phrase_in, with_rules
from agents.ports import Model, NoGoodReply, Ports, TooLarge
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.state import AgencyState, Update, reported, warned
from agents.text.words import estimate_tokens

TOKENS_A_CALL = 4_000
MOST_WORDS = 5
MOST_MENTIONS = 4
"""A guide names what it bans. A word that it keeps on using is not banned."""
PUNCTUATION = ("!", ";", "—", "–", "--", "…", "...", "&")
"""A guide may name these in words."""
UNREAD = "No model could read the voice guide, so only its plain lists are enforced."


class Preference(Shape):
    say: str
    instead_of: str


class HouseRules(Shape):
    banned: list[str]
    terms: list[Preference]
    call_to_action: str


def read_guides(state: AgencyState, ports: Ports) -> Update:
    brief = state["brief"]
    voice, call_to_action = (
        read_rules(brief["voice"], ports.model) if ports.has_judge else (brief["voice"], "")
    )
    update: Update = {
        "brief": {
            **brief,
            "voice": {**voice, "unread": []},
            "call_to_action": brief["call_to_action"] or call_to_action,
        },
        "warnings": warned(state, *([UNREAD] if voice["unread"] else [])),
    }
    return reported(f"Read the voice guide: {', '.join(described(voice)) or 'it bans no phrase'}", update)


def described(voice: Voice) -> list[str]:
    better = {term["instead_of"]: term["say"] for term in voice["terms"]}
    return [f"“{better[ban]}” for “{ban}”" if ban in better else f"never “{ban}”" for ban in voice["banned"]]


def read_rules(voice: Voice, model: Model) -> tuple[Voice, str]:
    """The voice with its unread guides' rules, and any call to action in them. What fails stays unread."""
    unread, call_to_action = [], ""
    for guide in voice["unread"]:
        try:
            for part in _parts(guide):
                # With no state in it, the request is the same for every thread, and is answered once.
                request = prompts.request(
                    "guide", "fast", None, reply_tokens=900, schema=schema_of(HouseRules), guide=part
                )
                read = model.ask(request, lambda reply: parsed(HouseRules, reply))
                voice = _with_verified(voice, read, part)
                ending = " ".join(read.call_to_action.split())
                if addresses(ending) and re.search(rf"{re.escape(ending)}(?![\w/-])", " ".join(part.split())):
                    call_to_action = ending
        except (NoGoodReply, TooLarge):
            unread.append(guide)
    return {**voice, "unread": unread}, call_to_action


def _with_verified(voice: Voice, read: HouseRules, guide: str) -> Voice:
    """Only phrases that the guide holds, and none that would undo a rule that is known already."""
    preferred = {term["say"] for term in voice["terms"]}

    def is_a_ban(phrase: str) -> bool:
        mentions = len(re.findall(rf"(?<!\w){re.escape(phrase)}(?!\w)", guide, re.I))
        is_named = (
            any(map(str.isalnum, phrase)) and len(phrase.split()) <= MOST_WORDS and phrase_in(guide, [phrase])
        )
        return phrase in PUNCTUATION or bool(
            is_named and mentions <= MOST_MENTIONS and phrase not in preferred
        )

    known = {term["instead_of"] for term in voice["terms"]}
    terms = [
        Term(say=say, instead_of=wrong)
        for say, wrong in ((_bare(term.say), _bare(term.instead_of)) for term in read.terms)
        if say not in (wrong, *voice["banned"])
        and wrong not in known
        and phrase_in(guide, [say])
        # "Tallyhook", not "TallyHook": the right spelling may be all over the guide.
        and (wrong in guide if wrong.casefold() == say.casefold() else is_a_ban(wrong))
    ]
    return with_rules(voice, filter(is_a_ban, map(_bare, read.banned)), terms)


def _bare(phrase: str) -> str:
    return " ".join(phrase.split()).strip('"“”`*')


def _parts(guide: str) -> Iterator[str]:
    part: list[str] = []
    size = 0
    for piece in re.findall(rf"[^\n]{{1,{TOKENS_A_CALL}}}\n?|\n", guide):
        if part and size + estimate_tokens(piece) > TOKENS_A_CALL:
            yield "".join(part)
            part, size = [], 0
        part.append(piece)
        size += estimate_tokens(piece)
    yield "".join(part)
