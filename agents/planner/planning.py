"""The Planner outlines the piece from a map of the sources, and splits what is too long for one call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from pydantic import Field

from agents import outline, prompts
from agents.brief import traits
from agents.piece.align import align, matched
from agents.piece.apply import apply
from agents.piece.edits import Edit, Insert, Remove, Replace
from agents.piece.parse import parse_blocks
from agents.piece.types import Section, new_section, new_sentence
from agents.piece.walk import walk
from agents.planner.site_pages import with_pages_chosen
from agents.ports import Ports, Rejected, Reply, TooLarge
from agents.prompts.notation import is_a_source_label, plain_line
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.researcher.source_map import SourceMap, draw_map
from agents.researcher.withholding import withhold
from agents.retrieval import notes_of, query_languages, search
from agents.room import planning_tier
from agents.state import FREE_ROOM, AgencyState, Update, after, reported, warned
from agents.text.sentences import split_sentences
from agents.text.words import count_words, counted, one_line, words_to_tokens

MAP_TOKENS, LEAST_MAP_TOKENS, MOST_MAP_TOKENS = 2_700, 400, 8_000
MOST_AT_ONCE = 12
WORDS_AN_ENTRY = 75
SHORTEST_SECTION = 70
MOST_PARTS_READ = 12


class OutlineEntry(Shape):
    heading: str
    questions: list[str] = Field(default_factory=list)
    parts: list[int] = Field(default_factory=list)
    queries: list[str] = Field(default_factory=list)
    words: int = 0


class Parts(Shape):
    sections: list[OutlineEntry]
    private: list[int] = Field(default_factory=list)


class Outline(Parts):
    title: str
    angle: str = ""
    omit_call_to_action: bool = False
    links: list[int] = Field(default_factory=list)
    flagged: list[int] = Field(default_factory=list)


class Calendar(Outline):
    audience_heading: str
    audience: str
    themes_heading: str
    themes: list[str]


P = TypeVar("P", bound=Parts)


class Wanted(NamedTuple):
    """So many sections, of so many words in all."""

    least: int
    most: int
    words: int
    parent: Section | None = None


def draw_outline(state: AgencyState, ports: Ports) -> Update:
    heard = with_feedback(state)
    state = after(state, heard)
    brief = state["brief"]
    reply, sections, update = (_calendar if traits(brief["format"]).posts else _outline)(state, ports)
    update |= with_pages_chosen(after(state, update), reply.links, reply.flagged)
    if reply.omit_call_to_action and (brief["notes"] or state["direction"]):
        update["brief"] = {**update["brief"], "format": {**brief["format"], "call_to_action": False}}
    return heard | update | {"angle": one_line(reply.angle)} | outlined(state, reply.title, sections)


def with_feedback(state: AgencyState) -> Update:
    """What the user said of the last outline holds for all that is written."""
    ask = state["ask"]
    return {"direction": [*state["direction"], *([ask["text"]] if ask else [])], "ask": None}


def outlined(state: AgencyState, title: str, sections: Sequence[Section]) -> Update:
    """The user asked for it, so it may replace their own headings. Those that it keeps stay theirs."""
    old = state["piece"]
    title = plain_line(title)[:200] or one_line(state["brief"]["topic"])
    new = matched(old, {**old, "title": new_sentence(title), "sections": [*sections]})
    kept = {(each.sentence["id"], each.sentence["text"]) for each in walk(new)} | {
        (old["title"]["id"], title)
    }
    dropped = [
        Remove(s["id"]) for s, *_ in walk(old) if s["author"] == "user" and (s["id"], s["text"]) not in kept
    ]
    cleared = apply(old, dropped, by="client")
    piece = apply(cleared, align(cleared, new), by="model")
    size = counted(sum("plan" in s and bool(s["heading"]["text"]) for s in piece["sections"]) or 1, "section")
    update: Update = {"stage": "drafting", "piece": piece, "chapters": outline.in_chapters(state, piece)}
    return reported(f"Outlined “{piece['title']['text']}” in {size}", update)


def _outline(state: AgencyState, ports: Ports) -> tuple[Outline, list[Section], Update]:
    brief, target = state["brief"], state["target"]
    most = min(MOST_AT_ONCE, max(1, (target - 50) // SHORTEST_SECTION)) if target > 200 else 1
    wanted = Wanted(1 if target <= 800 else 2, most, target)
    if state["direction"]:
        # Feedback may well ask for another number of sections.
        wanted = Wanted(1, max(most, len(state["piece"]["sections"]) + 3), target)
    elif brief["sections"]:
        wanted = Wanted(brief["sections"], brief["sections"], target)
    reply, sections, update = _plan(Outline, state, ports, _about(state), wanted)
    if bare := _without_passages(after(state, update), ports, sections):
        warning = f"No relevant passage was found for {outline.names(bare)}, so that is left out."
        sections = [section for section in sections if section not in bare]
        update["warnings"] = warned(after(state, update), warning)
    if len(sections) == 1 and not brief["sections"]:
        sections = [{**sections[0], "heading": new_sentence("")}]
    else:
        sections.insert(0, outline.planned("", "", 0, queries=[state["subject"]]))
    return reply, outline.budgeted(sections, target - count_words(reply.title)), update


def _without_passages(state: AgencyState, ports: Ports, sections: Sequence[Section]) -> list[Section]:
    """Those that the named sources say nothing about, unless that is most of them or the user wants them."""
    brief = state["brief"]
    if not state["glance"] or brief["web"] or brief["notes"] or brief["sections"] or state["direction"]:
        return []
    plans = ((s, [s["heading"]["text"], s["plan"]["aim"], *s["plan"]["queries"]]) for s in sections)
    bare = [s for s, about in plans if not s["plan"]["parts"] and not search(state, ports, about, 1)]
    return bare if 2 * len(bare) <= len(sections) else []


def _calendar(state: AgencyState, ports: Ports) -> tuple[Outline, list[Section], Update]:
    brief, count = state["brief"], state["brief"]["posts"]
    reply, entries, update = _plan(Calendar, state, ports, _about(state), Wanted(count, count, 60 * count))
    labels = (
        ("Audience", "Themes")
        if brief["language"] == "en"
        else (reply.audience_heading, reply.themes_heading)
    )
    themes = "\n".join(f"- {plain_line(theme)}" for theme in reply.themes if theme.strip())
    return (
        reply,
        as_calendar(state, dict(zip(labels, (plain_line(reply.audience), themes), strict=True)), entries),
        update,
    )


def as_calendar(state: AgencyState, preface: dict[str, str], entries: Sequence[Section]) -> list[Section]:
    """The platforms take turns. `preface` gives the text under each heading ahead of the posts."""
    brief, sections = state["brief"], [new_section()]
    if brief["format"]["plan"] and brief["posts"] > 1:
        sections += [
            new_section(one_line(h), parse_blocks(text)) for h, text in preface.items() if h and text
        ]
    for turn, entry in enumerate(entries):
        platform = brief["platforms"][turn % len(brief["platforms"])]
        sections.append(
            {**entry, "platform": platform["name"], "plan": {**entry["plan"], "words": platform["words"]}}
        )
    return sections


def split_chapter(state: AgencyState, ports: Ports) -> Update:
    old, chapter = state["piece"], next(each for each in state["chapters"] if each["stage"] == "split")
    at = [section["id"] for section in old["sections"]].index(chapter["sections"][0])
    parent = old["sections"][at]
    plan, heading = parent["plan"], parent["heading"]["text"]
    size = min(state["brief"]["format"]["section_words"], outline.words_a_call(state))
    wanted = Wanted(2, max(2, min(MOST_AT_ONCE, round(plan["words"] / size) + 1)), plan["words"], parent)
    about = [heading, *plan["queries"], *split_sentences(plan["aim"])]
    _, parts, update = _plan(Parts, state, ports, about, wanted)
    # Two levels of heading are enough for a reader, so deeper parts take their parent's place.
    stays = parent["level"] == 2 or parent["heading"]["author"] != "model"
    parts = [{**part, "level": 3 if heading else 2} for part in outline.budgeted(parts, plan["words"])]
    edits: list[Edit] = [Insert(part, after=parent["id"]) for part in reversed(parts)]
    edits.append(Replace(parent["id"], outline.without_plan(parent)) if stays else Remove(parent["id"]))
    piece = apply(old, edits, by="model")
    known = {section["id"] for section in old["sections"]}
    own = outline.in_chapters(
        state, {**piece, "sections": [s for s in piece["sections"] if s["id"] not in known]}
    )
    at = state["chapters"].index(chapter)
    chapters = [
        *state["chapters"][:at],
        *({**c, "request": chapter["request"]} for c in own),
        *state["chapters"][at + 1 :],
    ]
    summary = f"Split “{heading or old['title']['text']}” into {counted(len(parts), 'section')}"
    return reported(summary, {**update, "piece": piece, "chapters": chapters})  # type: ignore[typeddict-item]


def _about(state: AgencyState) -> list[str]:
    return [state["subject"], state["brief"]["topic"], *state["web_queries"], *state["direction"]]


def _plan(
    shape: type[P], state: AgencyState, ports: Ports, about: Sequence[str], wanted: Wanted
) -> tuple[P, list[Section], Update]:
    """The first reply, the sections, and what is withheld. Code asks for more, or merges a surplus."""
    has_map = (state["glance"] or state["found"]) and not state["basis"]
    tokens = MOST_MAP_TOKENS if state["room"] > 3 * FREE_ROOM else MAP_TOKENS
    source_map = draw_map(state, ports, about, tokens) if has_map else SourceMap([], {})
    replies: list[P] = []
    entries: list[OutlineEntry] = []
    while len(entries) < wanted.least:
        try:
            replies.append(_ask(shape, state, ports, source_map, wanted, entries))
        except TooLarge:
            if not has_map or tokens <= LEAST_MAP_TOKENS or entries:
                raise
            tokens = min(MAP_TOKENS, tokens // 2)
            source_map = draw_map(state, ports, about, tokens)
        else:
            entries += replies[-1].sections
    entries, surplus = entries[: wanted.most], entries[wanted.most :]
    for extra in surplus if shape is not Calendar else []:
        entries[-1].questions += extra.questions
        entries[-1].parts += extra.parts
    private = source_map.numbered(number for reply in replies for number in reply.private)
    update = withhold(state, private) if len(private) < len(source_map.parts) else {}
    return replies[0], [_section(entry, source_map) for entry in entries], update


def _ask(
    shape: type[P],
    state: AgencyState,
    ports: Ports,
    source_map: SourceMap,
    wanted: Wanted,
    so_far: Sequence[OutlineEntry],
) -> P:
    least, most = (min(MOST_AT_ONCE, bound - len(so_far)) for bound in (wanted.least, wanted.most))

    def accept(reply: Reply) -> P:
        plan = parsed(shape, reply)
        is_whole = shape is Outline and least == len(plan.sections) == 1 and not state["brief"]["sections"]
        plan.sections = [entry for entry in plan.sections if is_whole or plain_line(entry.heading)]
        plan.sections = [entry for entry in plan.sections if not is_a_source_label(entry.heading)]
        if not plan.sections:
            raise Rejected("It had no sections. Give them, each with a heading.")
        return plan

    usual = min(most, max(least, round(wanted.words / state["brief"]["format"]["section_words"]) + 1))
    request = prompts.request(
        {Outline: "outline", Parts: "split", Calendar: "calendar"}[shape],
        planning_tier(state) if ports.has_judge else state["tier"],
        state,
        reply_tokens=words_to_tokens(WORDS_AN_ENTRY * (usual + 3), state["brief"]["language"] or "en"),
        schema=schema_of(shape),
        notes=notes_of(state, ports),
        mapped=bool(source_map.parts),
        wanted=wanted,
        least=least,
        most=most,
        usual=usual,
        so_far=so_far,
        previous=outline.as_text(state) if state["chapters"] and not wanted.parent else "",
        query_languages=query_languages(state, ports),
    )
    return ports.model.ask(replace(request, evidence=source_map.documents), accept)


def _section(entry: OutlineEntry, source_map: SourceMap) -> Section:
    # As sentences, so that each can be searched for, and the user can edit them at a review.
    questions = filter(None, (one_line(question).strip("-;, ") for question in entry.questions))
    aim = " ".join(text if text[-1] in ".?!。？！" else f"{text}." for text in questions)
    spans = [part.span for part in source_map.numbered(entry.parts)][:MOST_PARTS_READ]
    return outline.planned(plain_line(entry.heading), aim, entry.words, spans, entry.queries)
