"""The Editor's last step over the whole piece: fit its length, and say what it lacks."""

import re

from agents.brief import traits
from agents.checks.claims import examine
from agents.checks.length import spare_sentence
from agents.checks.numerals import numbers
from agents.checks.stance import facts_in
from agents.checks.voice import phrase_in
from agents.draft import outline
from agents.draft.verdicts import text_key, without
from agents.editor.factcheck import foreign_link
from agents.ports import Desk, Passage
from agents.state import AgencyState, Section, Update, after, reported
from agents.text.prose import strip_cites
from agents.text.words import count_words

TOLERANCE = 0.04
SHORTFALL = 0.06
"""A top-up costs a call and leaves a seam, so a piece may fall further under its length than over."""
CURRENCY = re.compile(r"[$€£¥元]")


def missing_facts(state: AgencyState, desk: Desk) -> list[str]:
    """Marketing copy must carry the prices, dates and links of its notes."""
    if not traits(state["brief"]["format"]).carries_notes:
        return []
    text = strip_cites(" ".join([state["title"], *(section["text"] for section in state["sections"])]))
    language = state["brief"]["language"]
    figures = {value for number in numbers(text, language) for value in (*number.readings, *number.parts)}
    notes = [s for p in desk.library.passages(state["shared"]).values() for s in facts_in(p.text)]
    return [
        s for s in notes if foreign_link(s, text) or not all(f & figures for f in _key_figures(s, language))
    ]


def _key_figures(sentence: str, language: str) -> list[set[float]]:
    """The ways to read each price and each number of two digits or more. "7 days" may become "a week"."""
    return [
        {*number.readings, *number.parts}
        for number in numbers(sentence, language)
        if number.in_digits
        and (
            max(number.parts, default=0) >= 10
            or CURRENCY.search(sentence[max(0, number.start - 2) : number.end + 2])
        )
    ]


def fit_length(state: AgencyState, desk: Desk) -> Update:
    words, target = outline.length(state), state["target"]
    if traits(state["brief"]["format"]).posts:
        return reported("Passed the plan: each post fits its platform", _passed(state, desk))
    if words < target * (1 - SHORTFALL) and (section := _to_top_up(state, desk)):
        short: Section = {**section, "status": "short", "top_ups": section["top_ups"] + 1}
        summary = f"{target - words:,} words short: asked for more in {outline.label(state, section)}"
        return reported(summary, {"sections": outline.replaced(state["sections"], short), "stage": "fitting"})
    trimmed = after(state, {"sections": _trimmed(state)})
    final = outline.length(trimmed)
    summary = f"Passed the piece at {final:,} words" + (f", trimmed from {words:,}" if final < words else "")
    return reported(summary, {"sections": trimmed["sections"], **_passed(trimmed, desk)})


def _to_top_up(state: AgencyState, desk: Desk) -> Section | None:
    """The section furthest under its budget, among those that have been topped up least."""
    able = [s for s in state["sections"] if s["role"] in ("body", "closing", "whole") and s["text"]]
    most = 1 if not desk.has_writer(state) else outline.MOST_TOP_UPS
    able = [section for section in able if section["top_ups"] < most and not section["filled"]]
    return min(able, key=lambda s: (s["top_ups"], count_words(s["text"]) - s["words"]), default=None)


def _trimmed(state: AgencyState) -> list[Section]:
    surplus = outline.length(state) - state["target"]
    sections = state["sections"]
    if surplus <= state["target"] * TOLERANCE:
        return sections
    able = {s["id"]: s for s in sections}
    while able and surplus > state["target"] * TOLERANCE / 2:
        longest = max(able.values(), key=lambda section: count_words(section["text"]) - section["words"])
        spare = spare_sentence(
            longest["text"],
            surplus,
            state["brief"]["language"],
            keep_citing=state["shared"] if traits(state["brief"]["format"]).carries_notes else (),
            keep_opening=longest["role"] in ("opening", "whole"),
        )
        shorter = longest if spare is None else without(longest, {spare}, state["brief"]["language"])
        saved = count_words(longest["text"]) - count_words(shorter["text"])
        if not 0 < saved < 2 * surplus:
            del able[longest["id"]]
            continue
        able[longest["id"]], sections, surplus = shorter, outline.replaced(sections, shorter), surplus - saved
    return sections


def _passed(state: AgencyState, desk: Desk) -> Update:
    brief, words = state["brief"], outline.length(state)
    evidence = all_evidence(state, desk)
    is_own = text_key(state["title"]) in outline.own_keys(state)
    sound = is_own or state["title"] == brief["topic"] or is_sound(state, state["title"], evidence)
    caveats = [f"The piece leaves out this from the notes: {fact}" for fact in missing_facts(state, desk)]
    if not traits(brief["format"]).posts and words < brief["words"] * 0.93:
        cause = "the sources support no more" if evidence else "the model had no more to say"
        cure = "Add sources or notes" if evidence else "Give it sources"
        caveats.append(
            f"The piece has {words:,} of the {brief['words']:,} words asked for: {cause}. "
            f"{cure} for a longer one."
        )
    return {
        "stage": "final",
        "title": state["title"] if sound else brief["topic"],
        "caveats": [*state["caveats"], *caveats],
    }


def all_evidence(state: AgencyState, desk: Desk) -> dict[str, Passage]:
    given = (id_ for section in state["sections"] for id_ in outline.evidence_of(state, section))
    return desk.library.passages([*given, *state["glance"]])


def is_sound(state: AgencyState, heading: str, evidence: dict[str, Passage]) -> bool:
    """Whether a title or heading invents no fact, plants no link and uses no banned phrase."""
    brief = outline.brief_text(state)
    if phrase_in(heading, state["brief"]["voice"]["banned"]) or foreign_link(heading, brief):
        return False
    findings = examine(f"## {heading}", evidence, brief=brief, language=state["brief"]["language"])
    return all(finding.verdict != "unsupported" for finding in findings)
