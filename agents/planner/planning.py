"""The Planner outlines the piece from a map of the sources, and splits what is too long for one call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from agents import extractive, prompts
from agents.brief import traits
from agents.draft import outline, posts, status
from agents.draft.outline import counted, one_line
from agents.draft.verdicts import text_key
from agents.ports import Ports, Rejected, Reply, Tier, TooLarge
from agents.prompts.schemas import Calendar, Outline, Parts, PlannedSection, parsed, schema_of
from agents.researcher.source_map import SourceMap, draw_map
from agents.retrieval import evidence_a_word, notes_of, query_languages
from agents.state import FREE_ROOM, AgencyState, Role, Section, Update, after, reported, warned
from agents.text.prose import sentences
from agents.text.sentences import split_sentences
from agents.text.words import count_words, words_to_tokens

Plan = TypeVar("Plan", Outline, Parts, Calendar)
MAP_TOKENS, LEAST_MAP_TOKENS = 3100, 400
MOST_AT_ONCE = 12
WORDS_AN_ENTRY = 75
SHORTEST_SECTION = 70
MOST_PARTS_READ = 12


def draw_outline(state: AgencyState, ports: Ports) -> Update:
    ask = state["ask"]
    update: Update = {"direction": [*state["direction"], *([ask["text"]] if ask else [])], "ask": None}
    briefed = after(state, update)
    if traits(state["brief"]["format"]).posts:
        update |= _calendar(briefed, ports)
    else:
        update |= (_outline if _can_plan(state, ports) else extractive.draw_outline)(briefed, ports)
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


def _outline(state: AgencyState, ports: Ports) -> Update:
    brief, target = state["brief"], state["target"]
    most = min(MOST_AT_ONCE, max(1, (target - 50) // SHORTEST_SECTION)) if target > 200 else 1
    bounds = (1 if target <= 800 else 2, most)
    if state["direction"]:
        # Feedback may well ask for another number of sections.
        bounds = (1, max(most, len(state["sections"]) + 3) if most > 1 or state["sections"] else 1)
    elif brief["sections"]:
        bounds = (brief["sections"], brief["sections"])
    reply, sections = _plan(Outline, state, ports, _about(state), bounds, target)
    title = one_line(reply.title).strip("#* ")[: outline.LONGEST_HEADING] or brief["topic"]
    if len(sections) == 1 and not brief["sections"]:
        whole: Section = {**sections[0], "role": "whole", "heading": ""}
        sections = [{**whole, "aim": f"{_as_points([reply.opening])} {whole['aim']}".strip()}]
    else:
        sections[-1]["role"] = "closing"
        sections.insert(0, outline.new_section("0", "opening", "", reply.opening, [state["subject"]]))
    sections = outline.budgeted(sections, target - count_words(title), brief["format"])
    return {"title": title, "angle": one_line(reply.angle), "sections": sections}


def _calendar(state: AgencyState, ports: Ports) -> Update:
    brief, count = state["brief"], state["brief"]["posts"]
    if _can_plan(state, ports):
        reply, entries = _plan(Calendar, state, ports, _about(state), (count, count), 60 * count)
        english = brief["language"] == "en"
        themes = "\n".join(f"- {one_line(theme)}" for theme in reply.themes if theme.strip())
        title, plan = (
            reply.title,
            {
                "audience": ("Audience" if english else reply.audience_heading, reply.audience),
                "themes": ("Themes" if english else reply.themes_heading, themes),
            },
        )
    else:
        title, plan = "", {"audience": ("Audience", brief["audience"])}
        entries = extractive.calendar(state, ports)[:count]
    sections = [
        status.to_check(outline.new_section(id_, "plan", heading), text.strip())
        for id_, (heading, text) in plan.items()
        if text.strip() and brief["format"]["plan"] and count > 1
    ]
    for index, entry in enumerate(entries):
        platform = brief["platforms"][index % len(brief["platforms"])]
        # The embedded model cannot develop a fact, so each post gets one of the notes.
        words = platform["words"] if _can_plan(state, ports) or not state["shared"] else 1
        heading = posts.heading(index + 1, platform["name"], entry["heading"])
        post: Section = {**entry, "id": str(index + 1), "role": "post", "heading": heading}
        sections.append({**post, "platform": platform["name"], "words": words})
    title = one_line(title)[: outline.LONGEST_HEADING] or brief["topic"]
    update: Update = {"title": title, "angle": "", "sections": sections}
    if len(entries) < count:
        fewer = f"The embedded model has material for {len(entries)} of the {count} posts."
        update["warnings"] = warned(state, f"{fewer} Add notes, or set GROQ_API_KEY.")
    return update


def split_section(state: AgencyState, ports: Ports) -> Update:
    parent = outline.next_with(state, "pending")
    form = state["brief"]["format"]
    usual = round(parent["words"] / min(form["section_words"], outline.ONE_CALL))
    about = [parent["heading"], *parent["queries"], *split_sentences(parent["aim"])]
    bounds = (2, max(2, min(MOST_AT_ONCE, usual + 1)))
    _, parts = _plan(Parts, state, ports, about, bounds, parent["words"], parent)
    parts[-1]["role"] = "closing" if parent["role"] in ("closing", "whole") else "body"
    # Two levels of heading are enough for a reader, so deeper parts take their parent's place.
    if parent["level"] == 2 and parent["heading"]:
        parts.insert(0, status.done({**parent, "role": "heading", "words": 0, "parts": [], "evidence": []}))
    at = state["sections"].index(parent)
    parts = outline.budgeted(parts, parent["words"], form)
    sections = [*state["sections"][:at], *parts, *state["sections"][at + 1 :]]
    return reported(f"Split “{parent['heading']}” into {_size(parts)}", {"sections": sections})


def _about(state: AgencyState) -> list[str]:
    return [state["subject"], state["brief"]["topic"], *state["web_queries"], *state["direction"]]


def _plan(
    shape: type[Plan],
    state: AgencyState,
    ports: Ports,
    about: Sequence[str],
    bounds: tuple[int, int],
    words: int,
    parent: Section | None = None,
) -> tuple[Plan, list[Section]]:
    """The first reply, and the sections. Code asks for any that are missing, and merges any surplus."""
    least, most = bounds
    has_map = (state["glance"] or state["found"]) and not state["basis"]
    tokens = MAP_TOKENS + round((state["room"] - FREE_ROOM) * 0.75)
    source_map = draw_map(state, ports, about, tokens) if has_map else SourceMap([], {})
    replies: list[Plan] = []
    entries: list[PlannedSection] = []
    while len(entries) < least:
        wanted = (min(MOST_AT_ONCE, least - len(entries)), min(MOST_AT_ONCE, most - len(entries)))
        try:
            replies.append(_ask(shape, state, ports, source_map, wanted, words, parent, entries, least))
        except TooLarge:
            if not has_map or tokens <= LEAST_MAP_TOKENS or entries:
                raise
            tokens = min(MAP_TOKENS, tokens // 2)
            source_map = draw_map(state, ports, about, tokens)
        else:
            entries += replies[-1].sections
    last = entries[min(most, len(entries)) - 1]
    for extra in entries[most:] if shape is not Calendar else []:
        last.points += extra.points
        last.parts += extra.parts
    return replies[0], [_section(entry, n, source_map, parent) for n, entry in enumerate(entries[:most], 1)]


def _ask(
    shape: type[Plan],
    state: AgencyState,
    ports: Ports,
    source_map: SourceMap,
    wanted: tuple[int, int],
    words: int,
    parent: Section | None,
    so_far: Sequence[PlannedSection],
    count: int,
) -> Plan:
    def accept(reply: Reply) -> Plan:
        planned = parsed(shape, reply)
        is_whole = isinstance(planned, Outline) and wanted[0] == len(planned.sections) == 1 and not so_far
        planned.sections = [entry for entry in planned.sections if is_whole or _is_a_section(entry)]
        if not planned.sections:
            raise Rejected("It had no sections. Give them, each with a heading.")
        return planned

    usual = min(wanted[1], max(wanted[0], round(words / state["brief"]["format"]["section_words"]) + 1))
    request = prompts.request(
        {Outline: "outline", Parts: "split", Calendar: "calendar"}[shape],
        _tier(state),
        state,
        reply_tokens=words_to_tokens(WORDS_AN_ENTRY * (usual + 3), state["brief"]["language"] or "en"),
        schema=schema_of(shape),
        notes=notes_of(state, ports),
        mapped=bool(source_map.parts),
        least=wanted[0],
        most=wanted[1],
        usual=usual,
        count=count,
        words=words,
        reading=int(round(min(words, 3000) * evidence_a_word(state), -2)),
        section=parent,
        so_far=so_far,
        previous=outline.as_text(state) if state["sections"] and not parent else "",
        query_languages=query_languages(state, ports),
    )
    return ports.model.ask(replace(request, evidence=source_map.documents), accept)


def _is_a_section(entry: PlannedSection) -> bool:
    """Code builds the source list, so one that a model plans would stand twice."""
    return entry.heading.strip("#*: ").lower() not in ("", "sources", "references", "bibliography")


def _section(entry: PlannedSection, number: int, source_map: SourceMap, parent: Section | None) -> Section:
    role: Role = "body"
    id_, level = (f"{parent['id']}.{number}", 3 if parent["heading"] else 2) if parent else (str(number), 2)
    section = outline.new_section(
        id_, role, entry.heading.strip("#* "), _as_points(entry.points), entry.queries, level
    )
    # A number that is not on the map is left to the search.
    numbers = [n for n in dict.fromkeys(entry.parts) if 1 <= n <= len(source_map.parts)][:MOST_PARTS_READ]
    return {**section, "parts": [source_map.parts[n - 1].span for n in numbers], "words": entry.words}


def _as_points(points: Sequence[str]) -> str:
    """As sentences, so that each can be searched for, and the user can edit them at a review."""
    stripped = (one_line(point).strip("-;, ") for point in points)
    return " ".join(point if point[-1] in ".?!。？！" else f"{point}." for point in stripped if point)


def _tier(state: AgencyState) -> Tier:
    # Planning on the fast model leaves the strong one's whole quota for prose.
    return state["tier"] if state["tier"] == "expert" or state["room"] > FREE_ROOM else "fast"


def _can_plan(state: AgencyState, ports: Ports) -> bool:
    return ports.has_writer(state) and (ports.has_judge or _tier(state) != "fast")


def _size(sections: list[Section]) -> str:
    return counted(sum(s["role"] not in ("opening", "heading", "plan") for s in sections), "section")
