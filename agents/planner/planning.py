"""The Planner sizes up the brief, outlines the piece, and splits what is too long for one call."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from agents import extractive, prompts
from agents.brief import traits
from agents.draft import outline, posts
from agents.draft.excerpts import place_of, start_of
from agents.draft.outline import counted
from agents.draft.verdicts import text_key
from agents.ports import Desk, Passage, Rejected, Reply, Tier
from agents.prompts.schemas import Calendar, Outline, Parts, PlannedSection, parsed, schema_of
from agents.retrieval import query_languages, sample, search
from agents.state import AgencyState, Role, Section, Update, after, reported, warned
from agents.text.prose import sentences
from agents.text.words import count_words, words_to_tokens

Plan = TypeVar("Plan", Outline, Parts, Calendar)
WORDS_AN_ENTRY = 55


def draw_outline(state: AgencyState, desk: Desk) -> Update:
    ask = state["ask"]
    update: Update = {"direction": [*state["direction"], *([ask["text"]] if ask else [])], "ask": None}
    briefed = after(state, update)
    if traits(state["brief"]["format"]).posts:
        update |= _calendar(briefed, desk)
    elif desk.model.is_small(_tier(state)):
        update |= extractive.draw_outline(briefed, desk)
    else:
        update |= _outline(briefed, desk)
    update |= {"stage": "drafting", "sections": _still_own(state, update)}
    return reported(f"Outlined “{update['title']}” in {_size(update['sections'])}", update)


def _still_own(state: AgencyState, update: Update) -> list[Section]:
    """What the user typed into the last outline stays theirs where the new one keeps it."""
    own = outline.own_keys(state)

    def marked(section: Section) -> Section:
        texts = [section["heading"], *(unit.text for unit in sentences(section["text"]))]
        texts += [update["title"]] if section is update["sections"][0] else []
        return {**section, "own": [key for key in map(text_key, texts) if key in own]}

    return [marked(section) for section in update["sections"]]


def _outline(state: AgencyState, desk: Desk) -> Update:
    form = state["brief"]["format"]
    count = outline.parts_for(state["target"], form)
    reply = _ask_plan(Outline, "outline", state, desk, count, _glance(state, desk))
    title = outline.one_line(reply.title).strip("#* ") or state["brief"]["topic"]
    if count == 1:
        queries = [query for entry in reply.sections for query in entry.queries]
        sections = [outline.new_section("1", "whole", "", reply.sections[0].aim, queries)]
    else:
        opening = outline.new_section("0", "opening", "", reply.angle, [state["subject"], title])
        sections = [opening, *_sections(reply.sections, "", 2, "closing")]
    budget = state["target"] - count_words(title)
    return {
        "title": title,
        "angle": outline.one_line(reply.angle),
        "sections": outline.budgeted(sections, budget, form),
    }


def _calendar(state: AgencyState, desk: Desk) -> Update:
    brief = state["brief"]
    is_small = desk.model.is_small(_tier(state))
    if is_small:
        reply = extractive.calendar(state, desk)
    else:
        reply = _ask_plan(Calendar, "calendar", state, desk, brief["posts"], _glance(state, desk))
    english = brief["language"] == "en"
    themes = "\n".join(f"- {outline.one_line(theme)}" for theme in reply.themes if theme.strip())
    sections = [
        _plan_part("audience", "Audience" if english else reply.audience_heading, reply.audience),
        _plan_part("themes", "Themes" if english else reply.themes_heading, themes),
    ]
    sections = [part for part in sections if part["text"]]
    for index, entry in enumerate(reply.sections[: brief["posts"]]):
        platform = brief["platforms"][index % len(brief["platforms"])]
        heading = posts.heading(index + 1, platform["name"], entry.heading)
        post = outline.new_section(str(index + 1), "post", heading, entry.aim, entry.queries)
        # The embedded model cannot develop a fact, so each post gets one of the notes.
        words = 1 if is_small and state["shared"] else platform["words"]
        sections.append({**post, "platform": platform["name"], "words": words})
    update: Update = {
        "title": outline.one_line(reply.title) or brief["topic"],
        "angle": "",
        "sections": sections,
    }
    if len(reply.sections) < brief["posts"]:
        fewer = f"The embedded model has material for {len(reply.sections)} of the {brief['posts']} posts."
        update["warnings"] = warned(state, f"{fewer} Add notes, or set GROQ_API_KEY.")
    return update


def _plan_part(id_: str, heading: str, text: str) -> Section:
    return {**outline.new_section(id_, "plan", heading), "text": text.strip(), "status": "drafted"}


def split_section(state: AgencyState, desk: Desk) -> Update:
    parent = next(section for section in state["sections"] if section["status"] == "pending")
    form = state["brief"]["format"]
    count = max(2, min(outline.MOST_PARTS, round(parent["words"] / form["section_words"])))
    glance = sample(search(state, desk, [*parent["queries"], parent["heading"]]), count + 2)
    evidence = dict(zip(desk.library.keep(glance), glance, strict=True))
    place = place_of(state, parent)
    reply = _ask_plan(Parts, "split", state, desk, count, evidence, section=parent, **place)
    last: Role = "closing" if parent["role"] in ("closing", "whole") else "body"
    parts = _sections(reply.sections, f"{parent['id']}.", 3 if parent["heading"] else 2, last)
    # Two levels of heading are enough for a reader, so deeper parts take their parent's place.
    if parent["level"] == 2 and parent["heading"]:
        parts.insert(0, {**parent, "role": "heading", "status": "done", "words": 0})
    at = state["sections"].index(parent)
    parts = outline.budgeted(parts, parent["words"], form)
    sections = [*state["sections"][:at], *parts, *state["sections"][at + 1 :]]
    return reported(f"Split “{parent['heading']}” into {_size(parts)}", {"sections": sections})


def _ask_plan(
    shape: type[Plan],
    name: str,
    state: AgencyState,
    desk: Desk,
    count: int,
    evidence: Mapping[str, Passage],
    **values: object,
) -> Plan:
    # Feedback may well ask for another number of sections.
    free = shape is Outline and bool(state["direction"]) and count > 1
    least = count if shape is Calendar else min(count, 2)

    def accept(reply: Reply) -> Plan:
        planned = parsed(shape, reply)
        planned.sections = [entry for entry in planned.sections if count == 1 or _is_a_section(entry)]
        if len(planned.sections) < least:
            raise Rejected(f"It had too few sections. Give {count}, each with a heading.")
        del planned.sections[2 * max(count, outline.MOST_PARTS) :]
        return planned

    if shape is not Parts:
        values["previous"] = outline.as_text(state) if state["sections"] else ""
    request = prompts.request(
        name,
        _tier(state),
        state,
        reply_tokens=words_to_tokens(WORDS_AN_ENTRY * (count + 2), state["brief"]["language"]),
        evidence={id_: _glimpse(state, id_, passage) for id_, passage in evidence.items()},
        schema=schema_of(shape, None if free else count),
        count=count,
        query_languages=query_languages(state, desk),
        **values,
    )
    return desk.model.ask(request, accept)


def _is_a_section(entry: PlannedSection) -> bool:
    """Code builds the source list, so one that a model plans would stand twice."""
    return entry.heading.strip("#*: ").lower() not in ("", "sources", "references", "bibliography")


def _glimpse(state: AgencyState, id_: str, passage: Passage) -> Passage:
    return passage if id_ in state["shared"] else replace(passage, text=start_of(passage.text, 50))


def _glance(state: AgencyState, desk: Desk) -> dict[str, Passage]:
    return desk.library.passages([*state["shared"], *state["glance"]])


def _tier(state: AgencyState) -> Tier:
    # Planning on the fast model leaves the strong one's whole quota for prose.
    return "expert" if state["tier"] == "expert" else "fast"


def _sections(entries: list[PlannedSection], prefix: str, level: int, last: Role) -> list[Section]:
    return [
        outline.new_section(
            f"{prefix}{number}",
            last if number == len(entries) else "body",
            entry.heading.strip("#* "),
            entry.aim,
            entry.queries,
            level,
        )
        for number, entry in enumerate(entries, 1)
    ]


def _size(sections: list[Section]) -> str:
    return counted(sum(s["role"] not in ("opening", "heading", "plan") for s in sections), "section")
