"""What the user's approval, feedback and own edits do to the state."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

from agents.asks import Ask, Comment
from agents.brief import traits
from agents.draft import outline, posts, status
from agents.draft.verdicts import key, text_key
from agents.router import hand_over
from agents.state import AgencyState, Section, Update
from agents.text.prose import sentences
from agents.text.words import count_words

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
    @property
    def fields(self) -> Mapping[str, str]: ...


class Edited(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def parts(self) -> Sequence[EditedPart]: ...
    @property
    def front_matter(self) -> str: ...
    @property
    def fields(self) -> Mapping[str, str]: ...


def approved(state: AgencyState) -> Update:
    return hand_over(state, f"You approved the {state['gates'][0]}", {"gates": state["gates"][1:]})


def asked(state: AgencyState, ask: Ask) -> Update:
    said = outline.one_line(ask["text"])
    if not state["sections"]:
        return hand_over(state, f"You said: {said}", {"direction": [*state["direction"], ask["text"]]})
    caveats = state["caveats"] if ask["kind"] == "chat" else []
    summary = "You asked for a refresh" if ask["kind"] == "refresh" else f"You said: {said}"
    return hand_over(state, summary, {"ask": ask, "caveats": caveats})


def commented(state: AgencyState, ask: Ask, comments: list[Comment]) -> Update:
    has_work = ask["text"] or any(comment["status"] == "open" for comment in comments)
    summary = f"You brought {outline.counted(len(comments), 'comment')}"
    said = ask["text"] and f", and said: {outline.one_line(ask['text'])}"
    return hand_over(
        state, summary + said, {"ask": ask if has_work else None, "comments": comments, "caveats": []}
    )


def with_edited_draft(state: AgencyState, edited: Edited) -> Update:
    known = {section["id"]: section for section in state["sections"]}
    sections: list[Section] = []
    for number, part in enumerate(edited.parts):
        old = known.get(part.id or "") or outline.new_section(f"{state['step']}~{number}", "body")
        section = _edited(old, part) if part.changed or part.id is None else old
        sections.append({**section, "fields": {**old["fields"], **part.fields}})
    sections = [_in_its_role(state, sections, index) for index in range(len(sections))]
    # The first section holds the keys of a title or a field that the user wrote.
    fields, before = {**state["fields"], **edited.fields}, (state["title"], *state["fields"].values())
    own = outline.own_keys(state)
    keys = [
        text_key(line)
        for line in (edited.title, *fields.values())
        if line not in before or text_key(line) in own
    ]
    sections[0] = {**sections[0], "own": list(dict.fromkeys([*sections[0]["own"], *keys]))}
    update: Update = {
        "title": edited.title,
        "front_matter": edited.front_matter,
        "fields": fields,
        "sections": sections,
        "caveats": [],
    }
    return hand_over(state, "You edited the draft", update)


def _in_its_role(state: AgencyState, sections: Sequence[Section], index: int) -> Section:
    """Sections are numbered by their roles, so these must follow what the file now shows."""
    section = sections[index]
    if traits(state["brief"]["format"]).posts:
        if section["role"] == "body" and posts.is_labelled(state, section["heading"]):
            return posts.as_post(state, section, index)
        is_ahead = not any(
            s["role"] == "post" or posts.is_labelled(state, s["heading"]) for s in sections[: index + 1]
        )
        return {**section, "role": "plan"} if is_ahead else section
    if index == 0 and not section["heading"]:
        return {**section, "role": "opening" if sections[1:] else "whole"}
    return {**section, "role": "body"} if section["role"] in ("opening", "whole") else section


def _edited(old: Section, part: EditedPart) -> Section:
    # A sentence with another citation is the user's too.
    before = {key(unit) for unit in sentences(old["text"]) if text_key(unit.text) not in old["own"]}
    own = [text_key(unit.text) for unit in sentences(part.text) if key(unit) not in before]
    is_own_heading = part.heading != old["heading"] or text_key(part.heading) in old["own"]
    role = old["role"]
    if role in ("heading", "body"):
        role = "body" if part.text.strip() else "heading"
    return {
        **status.edited(old, part.text),
        "role": role,
        "heading": part.heading,
        "level": part.level,
        "words": count_words(part.text),
        "own": [*(_heading_keys(part.heading) if is_own_heading else []), *own],
        "typed": list(part.typed),
    }


def _heading_keys(heading: str) -> list[str]:
    """A post's subject is checked without its number and platform."""
    return [text_key(words) for words in (heading, heading.partition(": ")[2]) if words]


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
    if traits(form).posts:
        sections = _calendar(state, entries)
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
    parts = old["parts"] if old else []
    return {**section, "level": 2 if level <= 2 else 3, "own": [text_key(heading)], "parts": parts}


def _calendar(state: AgencyState, entries: Sequence[tuple[int, str, str]]) -> list[Section]:
    """What stands ahead of the first labelled post belongs to the plan, whatever it is called."""
    old = {section["heading"]: section for section in state["sections"]}
    written = {text_key(unit.text) for s in state["sections"] for unit in sentences(s["text"])}
    own = outline.own_keys(state)
    first = next((i for i, (_, heading, _) in enumerate(entries) if posts.is_labelled(state, heading)), 0)
    sections: list[Section] = []
    for index, (_, heading, body) in enumerate(entries):
        section = outline.new_section(str(index), "plan", heading, body, [heading, body])
        typed = _heading_keys(heading) if heading not in old or text_key(heading) in own else []
        if index < first or (heading in old and old[heading]["role"] == "plan"):
            keys = (text_key(unit.text) for unit in sentences(body))
            typed += [key for key in keys if key in own or key not in written]
            section = status.to_check({**section, "aim": ""}, body) if body else status.done(section)
        else:
            section = posts.as_post(state, section, index - first)
            if heading in old:
                section["parts"] = old[heading]["parts"] if old[heading]["aim"] == section["aim"] else []
        sections.append({**section, "own": typed})
    if all(section["role"] == "plan" for section in sections):
        raise ValueError("The plan has no posts. Start each with a line such as: ## 1. X: Subject")
    return posts.relabelled(sections)
