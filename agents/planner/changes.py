"""What each kind of change does to the sections. Code moves and removes text, so none of it is lost."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Literal

from pydantic import Field

from agents.brief import traits
from agents.draft import outline, posts, status
from agents.draft.paragraphs import paragraphs, with_paragraphs, without_paragraphs
from agents.draft.verdicts import text_key
from agents.prompts.schemas import Shape
from agents.state import AgencyState, Section, Update
from agents.text.cites import cited_ids
from agents.text.prose import sentences
from agents.text.words import count_words

LEAST_WORDS = 5
MOST_WORDS = 1500
"""For a section that is rewritten in one call, within a free quota."""
Action = Literal[
    "rewrite",
    "add_after",
    "move",
    "remove",
    "rename",
    "retitle",
    "search_title",
    "description",
    "subject",
    "preview",
]


class Change(Shape):
    request: int = Field(default_factory=int)
    action: Action
    section: int
    instruction: str = Field(default_factory=str)
    heading: str = Field(default_factory=str)
    search: str = Field(default_factory=str)
    needs: list[int] = Field(default_factory=list)
    length: int = Field(default_factory=int)
    paragraphs: list[int] = Field(default_factory=list)
    to: int = Field(default_factory=int)
    position: int = Field(default_factory=int)

    @property
    def is_of_a_section(self) -> bool:
        return self.action in ("rewrite", "add_after", "move", "remove", "rename")

    @property
    def is_written(self) -> bool:
        return self.action in ("rewrite", "add_after")


class Refused(Exception):
    """The change cannot be made. The message tells the user why."""


def applied(
    state: AgencyState, change: Change, numbers: Mapping[int, Section], note: str
) -> tuple[Update, str]:
    """The update, and what it does in a few words. `numbers` holds the sections as the Planner saw them."""
    sections, heading = state["sections"], outline.one_line(change.heading)
    if change.action == "retitle":
        return {"title": heading}, f"changed the title to “{heading}”"
    if not change.is_of_a_section:
        name = change.action.replace("_", " ")
        if change.action not in state["fields"]:
            raise Refused(f"This piece has no {name} to change.")
        return {"fields": {**state["fields"], change.action: heading}}, f"changed the {name} to “{heading}”"
    current = _as_it_is(sections, numbers[change.section])
    blocks = paragraphs(numbers[change.section]["text"])
    chosen = [blocks[n - 1] for n in sorted(set(change.paragraphs)) if 0 < n <= len(blocks)]
    chosen = [block for block in chosen if block in paragraphs(current["text"])]
    # A post is rewritten whole, since it is held to its limit.
    is_whole = change.action == "rewrite" and (current["platform"] or len(chosen) in (0, len(blocks)))
    what = (
        f"{outline.counted(len(chosen), 'paragraph')} of {_name(current)}"
        if change.paragraphs and not is_whole
        else _name(current)
    )
    needed = [numbers[n] for n in change.needs if n in numbers and n != change.section]
    match change.action:
        case "rename":
            renamed: Section = {**current, "heading": heading}
            return {"sections": outline.replaced(sections, renamed)}, f"renamed {what} to “{heading}”"
        case "remove" if change.paragraphs:
            return {
                "sections": outline.replaced(sections, without_paragraphs(current, chosen))
            }, f"removed {what}"
        case "remove":
            family = _family(sections, current)
            return {"sections": [s for s in sections if s not in family]}, f"removed {what}"
        case "move" if change.paragraphs or not current["heading"]:
            rest = outline.replaced(sections, without_paragraphs(current, chosen or blocks))
            target = _as_it_is(rest, numbers.get(change.to))
            at = change.position - 1 if change.position > 0 else len(paragraphs(target["text"]))
            target = with_paragraphs(target, chosen or blocks, current, at)
            # A post that has grown is held to its platform's limit again.
            target = status.to_check(target, target["text"]) if target["platform"] else target
            return {"sections": outline.replaced(rest, target)}, f"moved {what} to {_name(target)}"
        case "move":
            return {"sections": _moved(sections, current, numbers.get(change.to))}, f"moved {what}"
        case "add_after":
            at = sections.index(_family(sections, current)[-1]) + 1
            added = _with_needs(_added(state, change, current, note), needed)
            return {"sections": [*sections[:at], added, *sections[at:]]}, f"added “{heading}”"
    focus = [paragraphs(current["text"]).index(block) for block in chosen if not is_whole]
    return _rewritten(state, change, current, note, needed, focus), f"rewrote {what}"


def _name(section: Section) -> str:
    return (
        f"“{section['heading']}”"
        if section["heading"]
        else "the text"
        if section["role"] == "whole"
        else "the opening"
    )


def _as_it_is(sections: Sequence[Section], seen: Section | None) -> Section:
    if current := next((section for section in sections if seen and section["id"] == seen["id"]), None):
        return current
    raise Refused("A change concerns a section that is not there, so it is not made.")


def _family(sections: Sequence[Section], section: Section) -> list[Section]:
    return [section, *outline.under(sections, section)] if section["heading"] else [section]


def _moved(sections: Sequence[Section], section: Section, previous: Section | None) -> list[Section]:
    family = _family(sections, section)
    rest = [other for other in sections if other not in family]
    if previous:
        previous = _as_it_is(rest, previous)
        at = (
            rest.index(_family(rest, previous)[-1] if section["level"] <= previous["level"] else previous) + 1
        )
    else:
        at = sum(other["role"] in ("opening", "plan") for other in rest)
    if not any(other["heading"] for other in rest[:at]):
        family[0] = {**section, "level": 2}
    # A post's date belongs to its place in the calendar.
    moved = zip([*rest[:at], *family, *rest[at:]], sections, strict=True)
    return [{**new, "fields": old["fields"]} for new, old in moved]


def tidied(before: Sequence[Section], sections: Sequence[Section]) -> list[Section]:
    """Without the sections that lost their last paragraph, and with posts numbered again."""
    had_text = {section["id"] for section in before if section["text"]}
    kept: list[Section] = []
    for section in sections:
        if section["text"] or section["id"] not in had_text:
            kept.append(section)
        elif section["heading"] and outline.under(sections, section):
            kept.append(status.done({**section, "role": "heading"}))
    kept = outline.without_empty_headings(kept)
    if not any(s["role"] != "plan" and (s["text"] or s["status"] != "done") for s in kept):
        raise Refused("That would leave nothing of the piece, so it is not removed.")
    return posts.relabelled(
        [{**s, "role": "body"} if s["role"] == "closing" and s is not kept[-1] else s for s in kept]
    )


def _added(state: AgencyState, change: Change, previous: Section, note: str) -> Section:
    taken = {section["id"] for section in state["sections"]}
    ids = (f"{state['step']}+{number}" for number in count())
    id_ = next(each for each in ids if each not in taken)
    aim, queries = change.instruction or note, [change.search, change.heading]
    section = outline.new_section(id_, "body", change.heading, aim, queries, previous["level"])
    if traits(state["brief"]["format"]).posts:
        names = [platform["name"] for platform in state["brief"]["platforms"]]
        turn = names.index(previous["platform"]) if previous["platform"] in names else 0
        return {**posts.as_post(state, section, turn), "note": note}
    usual = min(state["brief"]["format"]["section_words"], state["target"] // 2)
    words = change.length or (previous["words"] if previous["role"] in ("body", "closing") else 0) or usual
    return {**section, "words": min(words, MOST_WORDS), "note": note}


def _rewritten(
    state: AgencyState,
    change: Change,
    current: Section,
    note: str,
    needed: Sequence[Section],
    focus: list[int],
) -> Update:
    sections = state["sections"]
    family = _family(sections, current)
    if family == [current] and current["role"] == "heading":
        # The user typed a heading, and asks for its text.
        added = _added(state, change.model_copy(update={"heading": current["heading"]}), current, note)
        filled: Section = {**added, "id": current["id"], "own": current["own"]}
        return {"sections": outline.replaced(sections, _with_needs(filled, needed))}
    written = [current] if current["text"] else [section for section in family if section["text"]]
    words, blocks = sum(count_words(section["text"]) for section in written), paragraphs(current["text"])
    untouched = words - count_words(" ".join(blocks[min(focus) : max(focus) + 1])) if focus else 0
    scale = (change.length + untouched) / max(1, words) if change.length else 0
    # What the user wrote there stays their word when the Writer puts it another way.
    own = [unit.text for s in written for unit in sentences(s["text"]) if text_key(unit.text) in s["own"]]
    reopened = (
        _with_needs(_reopened(section, note, change.search, scale, focus), needed) for section in written
    )
    return {
        "instructions": list(dict.fromkeys([*state["instructions"], *own])),
        "sections": outline.replaced(sections, *reopened),
    }


def _reopened(section: Section, note: str, search: str, scale: float, focus: list[int]) -> Section:
    """`scale` is the new length over the old, or 0. A second change to a section adds to the first."""
    words, is_open = count_words(section["text"]), section["status"] != "done" and bool(section["note"])
    wanted = max(LEAST_WORDS, min(round(words * scale), max(words, MOST_WORDS)))
    searched = section["queries"] if is_open and section["status"] == "planned" else []
    queries = [*searched, search] if search.strip() else searched
    reopened: Section = {
        **status.to_rewrite(section, f"{section['note']}\n{note}" if is_open else note),
        "words": wanted if scale else section["words"] if is_open else words,
        "queries": queries or section["queries"],
        "focus": focus and section["focus"] and [*section["focus"], *focus] if is_open else focus,
    }
    return status.to_read(reopened) if queries or scale > 1.2 else reopened


def _with_needs(section: Section, needed: Sequence[Section]) -> Section:
    """The Writer gets the text of these sections, and may cite what they cite."""
    texts, room = [], MOST_WORDS // 2
    for other in needed:
        for block in paragraphs(other["text"])[: 1 if len(needed) > 3 else None]:
            if (room := room - count_words(block)) >= 0:
                texts.append(f"From {_name(other)}: {block}")
    evidence = dict.fromkeys([*cited_ids("\n\n".join(texts)), *section["evidence"]])
    return {**section, "note": "\n\n".join([section["note"], *texts]), "evidence": list(evidence)}
