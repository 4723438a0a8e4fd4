"""What the user's approval, feedback and own edits do to the state."""

import re
from collections.abc import Sequence
from typing import Protocol

from agents import outline
from agents.handover import hand_over
from agents.state import AgencyState, Ask, Section, Update
from agents.text.prose import sentences
from agents.text.words import count_words
from agents.verdicts import key, text_key

HEADING = re.compile(r"^(#{1,6})[ \t]+(.*\S)[ \t]*$", re.M)


class EditedPart(Protocol):
    @property
    def id(self) -> str | None: ...
    @property
    def heading(self) -> str: ...
    @property
    def level(self) -> int: ...
    @property
    def text(self) -> str: ...
    @property
    def changed(self) -> bool: ...
    @property
    def typed(self) -> Sequence[str]: ...


def approved(state: AgencyState) -> Update:
    return hand_over(state, f"You approved the {state['gates'][0]}", {"gates": state["gates"][1:]})


def asked(state: AgencyState, ask: Ask) -> Update:
    said = outline.one_line(ask["text"])
    if not state["sections"]:
        return hand_over(state, f"You said: {said}", {"direction": [*state["direction"], ask["text"]]})
    return hand_over(state, f"You said: {said}", {"ask": ask})


def with_edited_draft(
    state: AgencyState, title: str, parts: Sequence[EditedPart], front_matter: str
) -> Update:
    known = {section["id"]: section for section in state["sections"]}
    sections = []
    for number, part in enumerate(parts):
        old = known.get(part.id or "") or outline.new_section(f"{state['step']}~{number}", "body")
        sections.append(_edited(old, part) if part.changed or part.id is None else old)
    update: Update = {"title": title, "front_matter": front_matter, "sections": sections, "caveats": []}
    return hand_over(state, "You edited the draft", update)


def _edited(old: Section, part: EditedPart) -> Section:
    # A sentence with another citation is the user's too.
    before = {key(unit) for unit in sentences(old["text"]) if text_key(unit.text) not in old["own"]}
    own = [text_key(unit.text) for unit in sentences(part.text) if key(unit) not in before]
    role = old["role"]
    if role in ("heading", "body"):
        role = "body" if part.text.strip() else "heading"
    return {
        **old,
        "role": role,
        "heading": part.heading,
        "level": part.level,
        "text": part.text,
        "words": count_words(part.text),
        "own": [text_key(part.heading), *own],
        "typed": list(part.typed),
        "status": "edited" if part.text.strip() else "done",
    }


def with_edited_outline(state: AgencyState, markdown: str) -> Update:
    """Raises ValueError, with the cure, if no outline can be read from the text."""
    lead, *rest = HEADING.split(markdown)
    entries = [(len(rest[i]), rest[i + 1], rest[i + 2].strip()) for i in range(0, len(rest), 3)]
    title = state["title"]
    if entries and entries[0][0] == 1:
        (_, title, lead), entries = entries[0], entries[1:]
    first, form = state["sections"][0], state["brief"]["format"]
    if not entries and first["role"] != "whole":
        raise ValueError("The outline has no sections. Start each with a line such as: ## Heading")
    if form["kind"] == "posts":
        sections = [_post(state, number, heading, aim) for number, (_, heading, aim) in enumerate(entries)]
    else:
        opening: Section = {**first, "id": "0", "aim": outline.one_line(lead)}
        opening["role"] = "opening" if entries else "whole"
        body = [_planned(state, entries, index) for index in range(len(entries))]
        kept = [] if first["heading"] else [opening]
        sections = outline.budgeted([*kept, *body], state["target"] - count_words(title), form)
    if title != state["title"] or text_key(title) in first["own"]:
        sections[0] = {**sections[0], "own": [*sections[0]["own"], text_key(title)]}
    return hand_over(state, "You edited the outline", {"title": title, "sections": sections})


def _planned(state: AgencyState, entries: Sequence[tuple[int, str, str]], index: int) -> Section:
    level, heading, aim = entries[index]
    last = index == len(entries) - 1
    has_parts = not last and level <= 2 < entries[index + 1][0]
    old = next((s for s in state["sections"] if (s["heading"], s["aim"]) == (heading, aim)), None)
    queries = old["queries"] if old else [heading, aim]
    section = outline.new_section(
        str(index + 1), "heading" if has_parts else "closing" if last else "body", heading, aim, queries
    )
    return {**section, "level": 2 if level <= 2 else 3, "own": [text_key(heading)]}


def _post(state: AgencyState, number: int, heading: str, aim: str) -> Section:
    if part := next((s for s in state["sections"] if s["role"] == "plan" and s["heading"] == heading), None):
        own = [text_key(sentence.text) for sentence in sentences(aim)] if aim != part["text"] else []
        return {**part, "text": aim, "own": own}
    platforms = state["brief"]["platforms"]
    named = (p for p in platforms if re.search(rf"\b{re.escape(p['name'])}\b", heading, re.I))
    platform = next(named, platforms[number % len(platforms)])
    post = outline.new_section(str(number + 1), "post", heading, aim, [heading, aim])
    return {**post, "platform": platform["name"], "words": platform["words"]}
