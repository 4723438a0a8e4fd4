"""The Editor closes a chapter, and after the last one completes the piece and says what it lacks."""

from agents import outline
from agents.brief import traits
from agents.checks.keyword import keyword_warnings
from agents.checks.length import characters_over, within_limits
from agents.data.plots import Undrawable, plot_of
from agents.editor.ending import missing_facts, with_ending
from agents.editor.fields import with_all_fields
from agents.piece.apply import apply
from agents.piece.edits import Remove
from agents.piece.markdown import headings
from agents.piece.types import CHART
from agents.piece.walk import blocks_in, label, length, sentences_in, words_in_sections
from agents.ports import Ports
from agents.state import AgencyState, Update, after, reported
from agents.text.words import count_words

NEAR_ENOUGH = 0.9
MOST_MADE_UP = 0.2
"""The share by which a chapter grows or shrinks to make up for those before it."""


def finish(state: AgencyState, ports: Ports) -> Update:
    if state["chapters"][1:]:
        return _next_chapter(state)
    state = after(state, _without_bad_charts(state, ports))
    piece = within_limits(with_ending(state), state["brief"])
    piece = with_all_fields(after(state, {"piece": piece}))
    caveats = _caveats(after(state, {"piece": piece}), ports)
    update: Update = {"stage": "final", "piece": piece, "chapters": []}
    update["caveats"] = list(dict.fromkeys([*state["caveats"], *caveats]))
    return reported(f"Passed the piece at {length(piece):,} words", update)


def _without_bad_charts(state: AgencyState, ports: Ports) -> Update:
    cuts = []
    for block in blocks_in(state["piece"]["sections"]):
        if block.get("source", "").startswith(CHART) and block["sentences"][0]["author"] == "model":
            kind, _, id_ = block["source"].removeprefix(CHART).partition(":")
            try:
                plot_of(kind, ports.library.passages([id_]).get(id_))
            except Undrawable as reason:
                cuts.append(Remove(block["id"], str(reason)))
    caveats = [*state["caveats"], *(f"A chart is left out: {cut.reason}." for cut in cuts)]
    return {"piece": apply(state["piece"], cuts, by="model"), "caveats": caveats} if cuts else {}


def _next_chapter(state: AgencyState) -> Update:
    done, following, *later = state["chapters"]
    sections, most = outline.sections_in_hand(state), round(MOST_MADE_UP * following["words"])
    if not (done["request"] or traits(state["brief"]["format"]).posts):
        written = length(state["piece"]) - words_in_sections(
            s for s in state["piece"]["sections"] if "plan" in s
        )
        behind = state["target"] - written - sum(chapter["words"] for chapter in (following, *later))
        share = round(behind / min(3, 1 + len(later)))
        following = {**following, "words": following["words"] + max(-most, min(most, share))}
    # The halves of a chapter that was too long share its evidence, and must not say the same things.
    used = {id_ for sentence in sentences_in(blocks_in(sections)) for id_ in sentence["cites"]}
    if left := [id_ for id_ in following["evidence"] if id_ not in used]:
        notes = [note for note in following["notes"] if note["passage"] not in used]
        following = {**following, "evidence": left, "notes": notes}
    summary = (
        f"Passed {label(state['piece'], *sections)}"
        if sections
        else "Left out a chapter that failed the checks"
    )
    return reported(summary, {"chapters": [following, *later]})


def _caveats(state: AgencyState, ports: Ports) -> list[str]:
    brief, piece = state["brief"], state["piece"]
    caveats = [
        f"“{headings(piece)[post['id']]}” is {over} characters over the platform's limit. Shorten it."
        for post in piece["sections"]
        if (over := characters_over(post, brief)) > 0
    ]
    # The rest is said of a new piece. A revision has changed it on purpose.
    if state["chapters"] and not state["chapters"][0]["request"]:
        caveats += [f"The piece leaves out this from the notes: {fact}" for fact in missing_facts(state)]
        if not traits(brief["format"]).posts and (words := length(piece)) < brief["words"] * NEAR_ENOUGH:
            why = _why_short(state, ports)
            caveats.append(f"The piece has {words:,} of the {brief['words']:,} words asked for: {why}")
        caveats += keyword_warnings(state)
    return caveats


def _why_short(state: AgencyState, ports: Ports) -> str:
    held = sum(source.words for source in ports.library.named())
    cut = sum(count_words(cut["text"]) for cut in state["piece"]["cuts"])
    if state["target"] < state["brief"]["words"] or (not state["found"] and 0 < held < 2 * state["target"]):
        return f"the sources hold only {held:,}. Add sources or notes for a longer one."
    if cut >= state["brief"]["words"] - length(state["piece"]):
        return f"the checks cut {cut:,}. See why with: agency export --thread ID --report"
    if not ports.has_writer(state):
        return "the embedded model found no more to copy. Set GROQ_API_KEY for a model that writes."
    if not (state["glance"] or state["found"] or state["shared"]):
        return "the model had no more to say. Give it sources for a longer one."
    return "the model added no more when asked. Say what to add with: agency revise"
