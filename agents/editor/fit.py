"""The Editor's last step over the whole piece: fit its length, and say what it lacks."""

from agents.brief import traits
from agents.checks.keyword import keyword_warnings
from agents.checks.length import to_cut
from agents.draft import outline
from agents.draft.verdicts import without
from agents.editor.ending import unended, with_call_to_action
from agents.ports import Desk
from agents.researcher.gaps import missing_facts
from agents.state import AgencyState, Section, Update, after, reported
from agents.text.words import count_words

TOLERANCE = 0.06
NEAR_ENOUGH = 0.93
LEAST_CUT = 30
"""Words to take from a section at a time, unless it is further over its budget."""


def fit_length(state: AgencyState, desk: Desk) -> Update:
    state = after(state, {"sections": with_call_to_action(state)})
    if traits(state["brief"]["format"]).posts:
        update: Update = {"sections": state["sections"], **_passed(state, desk)}
        return reported("Passed the posts: each fits its platform", update)
    words, trimmed = outline.length(state), after(state, {"sections": _trimmed(state)})
    final = outline.length(trimmed)
    summary = f"Passed the piece at {final:,} words" + (f", trimmed from {words:,}" if final < words else "")
    return reported(summary, {"sections": trimmed["sections"], **_passed(trimmed, desk)})


def surplus_of(state: AgencyState) -> int:
    """The words over its length, or 0 while that is within the tolerance."""
    surplus = outline.length(state) - state["target"]
    return surplus if surplus > state["target"] * TOLERANCE else 0


def _trimmed(state: AgencyState) -> list[Section]:
    surplus, sections = surplus_of(state), state["sections"]
    able = {s["id"]: s for s in sections}
    while able and surplus > state["target"] * TOLERANCE / 2:
        longest = max(able.values(), key=lambda section: count_words(section["text"]) - section["words"])
        spare = to_cut(
            longest["text"],
            min(surplus, max(LEAST_CUT, count_words(longest["text"]) - longest["words"])),
            state["brief"]["language"],
            keep_citing=state["shared"] if traits(state["brief"]["format"]).carries_notes else (),
            keep_opening=longest["role"] in ("opening", "whole"),
        )
        shorter = without(longest, spare, state["brief"]["language"]) if spare else longest
        saved = count_words(longest["text"]) - count_words(shorter["text"])
        if not 0 < saved < 2 * surplus:
            del able[longest["id"]]
            continue
        able[longest["id"]], sections, surplus = shorter, outline.replaced(sections, shorter), surplus - saved
    return sections


def _passed(state: AgencyState, desk: Desk) -> Update:
    brief, words = state["brief"], outline.length(state)
    caveats = [f"The piece leaves out this from the notes: {fact}" for fact in missing_facts(state)]
    if not traits(brief["format"]).posts and words < brief["words"] * NEAR_ENOUGH:
        caveats.append(
            f"The piece has {words:,} of the {brief['words']:,} words asked for: {_why_short(state, desk)}"
        )
    return {
        "stage": "final",
        "caveats": list(
            dict.fromkeys([*state["caveats"], *caveats, *unended(state), *keyword_warnings(state)])
        ),
    }


def _why_short(state: AgencyState, desk: Desk) -> str:
    held = sum(source.words for source in desk.library.named())
    missing = state["brief"]["words"] - outline.length(state)
    cut = sum(count_words(cut["sentence"]) for section in state["sections"] for cut in section["cuts"])
    if cut >= missing:
        return f"the checks cut {cut:,}. The Editor's report in an HTML export says why."
    if state["target"] < state["brief"]["words"] or (not state["found"] and 0 < held < 2 * state["target"]):
        return f"the sources hold only {held:,}. Add sources or notes for a longer one."
    if not desk.has_writer(state):
        return "the embedded model found no more to quote. Set GROQ_API_KEY for a model that writes."
    if not (state["glance"] or state["found"] or state["shared"]):
        return "the model had no more to say. Give it sources for a longer one."
    return "the model added no more when asked. Say what to add with: agency revise"
