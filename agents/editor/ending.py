"""Code sees to it that a piece ends on the client's call to action."""

import re

from agents.brief import traits
from agents.checks.addresses import address_key, addresses, without_addresses
from agents.checks.length import characters
from agents.checks.verdict import Verdict
from agents.draft import outline
from agents.draft.verdicts import key, text_key, without
from agents.state import AgencyState, Complaint, Section, Update
from agents.text.language import detect_language
from agents.text.prose import Sentence, sentences, strip_cites
from agents.text.words import count_words, terms

SIGN_OFF_WORDS = 7
LAST_SENTENCES = 4
PARAPHRASE_WORDS = 12
"""How much longer than the call to action a sentence may be, and still say nothing else."""
CALLED_OFF = re.compile(
    r"\b(?:remove|drop|delete|cut|omit|without|no|replace|change|reword)\b"
    r"(?: \w+){0,2} (?:calls?.to.action|CTA)",
    re.I,
)


def with_call_to_action(state: AgencyState) -> list[Section]:
    """The sections, changed only where an ending lacks it."""
    lacking = [section for section in _endings(state) if not _has_it(state, section)]
    return outline.replaced(state["sections"], *(_ended(state, section) for section in lacking))


def unended(state: AgencyState) -> list[str]:
    """A warning for each post that has room for neither the call to action nor its link."""
    links = _links(state["brief"]["call_to_action"])
    return [
        f"“{section['heading']}” has no room for the call to action. Give the client a shorter one."
        for section in _endings(state)
        if section["platform"] and not _has_it(state, section) and not links & _links(section["text"])
    ]


def after_an_edit(state: AgencyState, section: Section) -> Update:
    """A user who takes the call to action out by hand, or rewords it, does not get it back."""
    brief = state["brief"]
    if section["id"] in [ending["id"] for ending in _endings(state)] and not _has_it(state, section):
        return {"brief": {**brief, "format": {**brief["format"], "call_to_action": False}}}
    return {}


def _endings(state: AgencyState) -> list[Section]:
    brief, kind = state["brief"], traits(state["brief"]["format"])
    is_called_off = any(map(CALLED_OFF.search, [brief["notes"], *state["direction"], *state["instructions"]]))
    if is_called_off or not (brief["call_to_action"] and brief["format"]["call_to_action"]):
        return []
    written = [section for section in state["sections"] if section["text"] and section["role"] != "plan"]
    return written if kind.posts and not kind.chained else written[-1:]


def _has_it(state: AgencyState, section: Section) -> bool:
    """Its words in their order and its links, or its links alone where it had to be translated."""
    wanted, language = state["brief"]["call_to_action"], state["brief"]["language"]
    is_translated = detect_language(without_addresses(wanted), language) != language
    words, said = (" ".join(_words(text, language)) for text in (wanted, section["text"]))
    return _links(wanted) <= _links(section["text"]) and (
        is_translated or f" {words} " in f" {said} " or not words
    )


def _ended(state: AgencyState, section: Section) -> Section:
    brief = state["brief"]
    wanted, language = brief["call_to_action"], brief["language"]
    limit = next((p["characters"] for p in brief["platforms"] if p["name"] == section["platform"]), None)
    units = sentences(section["text"])
    echoes = {
        index
        for index in range(max(1, len(units) - LAST_SENTENCES), len(units))
        if _is_an_echo(units[index], wanted, language) and text_key(units[index].text) not in section["own"]
    }
    bare = without(section, echoes, language) if echoes else section
    for ending in filter(None, [wanted, " ".join(addresses(wanted))]):
        shorter: Section | None = bare
        while shorter:
            ended = _with_ending(state, shorter, ending)
            if limit is None or characters(ended["text"], section["platform"].lower()) <= limit:
                return ended
            if _links(wanted) & _links(section["text"]):
                return section
            shorter = _a_sentence_shorter(shorter, language)
    return section


def _is_an_echo(unit: Sentence, wanted: str, language: str) -> bool:
    """The Writer's own go at the call to action, which would stand twice."""
    own, its = set(_words(unit.text, language)), set(_words(wanted, language))
    is_like = _links(unit.raw) & _links(wanted) or len(own & its) > 0.7 * len(own | its)
    has_a_fact = (
        unit.cites or any(word[0].isdigit() for word in own - its) or _links(unit.raw) - _links(wanted)
    )
    is_short = count_words(unit.text) <= count_words(wanted) + PARAPHRASE_WORDS
    return bool(unit.kind == "prose" and is_like and is_short and not has_a_fact)


def _a_sentence_shorter(post: Section, language: str) -> Section | None:
    units = sentences(post["text"])
    if len(units) < 2 or text_key(units[-1].text) in post["own"]:
        return None
    cut = Complaint(sentence=units[-1].text, reason="the post had no room for it and the call to action")
    return {**without(post, {len(units) - 1}, language), "cuts": [*post["cuts"], cut]}


def _with_ending(state: AgencyState, section: Section, ending: str) -> Section:
    """Ahead of a letter's sign-off, and of a post's hashtags."""
    is_a_letter = "subject" in state["brief"]["format"]["fields"]

    def comes_after(paragraph: str) -> bool:
        is_a_sign_off = is_a_letter and count_words(paragraph) <= SIGN_OFF_WORDS and paragraph[:1].isalpha()
        return (is_a_sign_off and "[E" not in paragraph and "```" not in paragraph) or all(
            re.match(r"#\w", word) for word in paragraph.split()
        )

    paragraphs = section["text"].strip().split("\n\n")
    at = len(paragraphs)
    while at > max(1, len(paragraphs) - 2) and comes_after(paragraphs[at - 1]):
        at -= 1
    vouched = {key(unit): Verdict(ruling="no_claim", by="code") for unit in sentences(ending)}
    text = "\n\n".join([*paragraphs[:at], ending, *paragraphs[at:]])
    return {**section, "text": text, "verdicts": section["verdicts"] | vouched}


def _words(text: str, language: str) -> list[str]:
    return terms(without_addresses(strip_cites(text)), language)


def _links(text: str) -> set[str]:
    return set(map(address_key, addresses(text)))
