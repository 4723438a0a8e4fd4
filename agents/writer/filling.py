"""The Writer works what the draft lacks into the places where it belongs, and rewrites nothing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from agents import extractive
from agents.brief import traits
from agents.draft import outline, status
from agents.draft.outline import counted
from agents.ports import Desk, NoGoodReply, Rejected, Reply, TooLarge
from agents.prompts.cleaning import adds_nothing, prose
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.researcher.gaps import is_short, missing_facts, words_to_add
from agents.state import AgencyState, Section, Update, reported, warned
from agents.text.leaning import opens_with_connective
from agents.text.prose import CITE, Sentence, leans_back, sentences, strip_cites
from agents.text.words import count_words
from agents.writer.drafting import prose_request
from agents.writer.unpacking import citing_only, in_another_language

ENDING_WORDS = 25
Gap = tuple[str, int]
"""A section's id, and a place in its text."""


class Addition(Shape):
    gap: int
    text: str


class Additions(Shape):
    additions: list[Addition]


def fill(state: AgencyState, desk: Desk) -> Update:
    window = [section for section in state["sections"] if section["status"] == "extend"]
    update: Update = {"more": []}
    try:
        added = _ask(state, desk, window) if desk.has_writer(state) else _extract(state, desk, window)
    except (NoGoodReply, TooLarge) as error:
        added, update["warnings"] = {}, warned(state, f"The draft's gaps were not filled: {error}")
    words = sum(map(count_words, added.values()))
    # A model that gives far less than it is asked for has no more to say.
    is_spent = words < words_to_add(state, window) / 3
    changed = []
    for section in window:
        text = section["text"]
        for (id_, at), more in sorted(added.items(), reverse=True):
            if id_ == section["id"]:
                text = _with_added(text, at, more)
        # A later round then looks for others.
        shown = state["more"] if section is window[0] else []
        evidence = list(dict.fromkeys([*section["evidence"], *CITE.findall(text), *shown]))
        changed.append(
            status.to_check({**section, "evidence": evidence, "lacked": [], "filled": is_spent}, text)
        )
    update["sections"] = outline.replaced(state["sections"], *changed)
    return reported(f"Added {counted(words, 'word')} in {counted(len(added), 'place')}", update)


def _with_added(text: str, at: int, more: str) -> str:
    """Prose that is put inside a paragraph stays in it, and so does a lone sentence put after one."""
    is_prose = all(unit.kind == "prose" for unit in sentences(more))
    if text[at:] and text[at - 1] != "\n":
        if is_prose:
            return f"{text[:at]}{outline.one_line(more)} {text[at:]}"
        at = f"{text}\n\n".index("\n\n", at)
    joins = [unit.kind for unit in [*sentences(text[:at])[-1:], *sentences(more)]] == ["prose", "prose"]
    above = (" " if joins else "\n\n").join([text[:at].rstrip(), more])
    return f"{above}\n\n{text[at:].lstrip()}".strip()


def gaps_in(state: AgencyState, section: Section, *, by_sentence: bool = False) -> list[int]:
    """Where more can go: never inside a thought, beside a table or code, or after the ending."""
    text, language = section["text"], state["brief"]["language"]
    places = [
        unit.start if unit.block == before.block else text.rfind("\n", 0, unit.start) + 1
        for before, unit in pairwise(sentences(text))
        if (unit.block != before.block or (by_sentence and not opens_with_connective(unit.text, language)))
        and (unit.kind == "prose" or unit.is_subheading)
        and _is_whole(before)
        and not leans_back(unit.text, language)
    ]
    if section["id"] != state["sections"][-1]["id"]:
        return [*places, len(text)] if section["role"] != "opening" else []
    # A last line of a few words, such as a sign-off, goes with the paragraph above it.
    return (
        [place for place in places if count_words(text[place:]) >= ENDING_WORDS] or places[:1] or [len(text)]
    )


def _is_whole(sentence: Sentence) -> bool:
    return sentence.kind == "prose" and not sentence.text.rstrip("*_ ").endswith(tuple(":：?？,，"))


def _ask(state: AgencyState, desk: Desk, window: Sequence[Section]) -> dict[Gap, str]:
    # Length is made up between paragraphs. A missing fact goes beside the sentence that needs it.
    gaps = [(s["id"], at) for s in window for at in gaps_in(state, s, by_sentence=not is_short(state))]
    if not gaps:
        return {}
    words, language = words_to_add(state, window), state["brief"]["language"]
    # Copy that sells may say more of the facts that it has used.
    is_factual = traits(state["brief"]["format"]).factual
    ids = state["more"] if state["more"] and is_factual else [*state["more"], *outline.pooled(window)]
    evidence = {id_: p for id_, p in desk.library.passages(ids).items() if p.source != "notes"}
    asked = round(words / min(1, outline.yield_of(state))) if is_short(state) else words
    values = {
        "sections": [(section, _with_gaps(section, gaps)) for section in window],
        "elsewhere": [
            unit.text
            for section in state["sections"]
            for unit in sentences(section["text"])
            if section not in window and not evidence.keys().isdisjoint(unit.cites)
        ][:8],
        "cut_before": [cut["sentence"] for section in window for cut in section["cuts"][-2:]],
        "lacked": list(dict.fromkeys(wish for section in window for wish in section["lacked"])),
        "missing": missing_facts(state),
        "words": asked,
        "is_short": is_short(state),
    }
    request = prose_request("fill", state, desk, evidence, asked + 40, max(500, 2.5 * words), values)

    def accept(reply: Reply) -> dict[Gap, str]:
        added: dict[Gap, str] = {}
        for addition in parsed(Additions, reply).additions:
            room = words - sum(map(count_words, added.values()))
            with suppress(Rejected):
                text = citing_only(prose(Reply(addition.text, reply.sent)), {*reply.sent, *state["shared"]})
                is_usable = not adds_nothing(Reply(addition.text)) and not in_another_language(text, language)
                if (
                    is_usable
                    and 1 <= addition.gap <= len(gaps)
                    and (not added or count_words(text) < room + 40)
                ):
                    gap = gaps[addition.gap - 1]
                    added[gap] = f"{added.get(gap, '')}\n\n{text}".strip()
        return added

    return desk.model.ask(replace(request, schema=schema_of(Additions)), accept)


def _with_gaps(section: Section, gaps: Sequence[Gap]) -> str:
    text = section["text"]
    for number, (id_, at) in reversed(list(enumerate(gaps, 1))):
        if id_ == section["id"]:
            space = " " if text[at:] and text[at - 1] != "\n" else "\n\n"
            text = space.join([text[:at].rstrip(), f"(GAP {number})", text[at:]])
    return strip_cites(text).strip()


def _extract(state: AgencyState, desk: Desk, window: Sequence[Section]) -> dict[Gap, str]:
    added, words = {}, words_to_add(state, window)
    for section in window:
        evidence = desk.library.passages(outline.evidence_of(state, section))
        if words > 10 and evidence and (more := extractive.draft(state, desk, section, evidence, words)):
            added[section["id"], len(section["text"])] = more
            words -= count_words(more)
            state = {
                **state,
                "sections": outline.replaced(
                    state["sections"], {**section, "text": f"{section['text']}\n\n{more}"}
                ),
            }
    return added
