"""The Planner turns a request for a change into work on the sections concerned, and no others."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Literal

from agents import prompts
from agents.asks import Ask
from agents.brief import traits
from agents.draft import outline, posts, status
from agents.draft.excerpts import gist
from agents.draft.verdicts import text_key
from agents.editor.fit import all_evidence, is_sound
from agents.ports import Desk, Rejected, Reply
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.retrieval import query_languages
from agents.state import AgencyState, Section, Update, after, reported
from agents.text.prose import sentences
from agents.text.words import count_words, terms

NUMBERED = re.compile(r"\b(?:section|post) (\d+)\b", re.I)
TARGET = re.compile(
    r"(?:^|\b(?:make|in|rewrite|shorten|expand|remove|delete|drop|cut|rename|fix) )"
    r"section (\d\d?)\b(?! of the)",
    re.I,
)
REACHES_FURTHER = re.compile(r"\b(?:and|all|also|every\w*|except|like|others?|rest|than|too)\b", re.I)
# "Shorter sentences" asks for another style, and not for another length.
SHORTER = re.compile(
    r"\b(?:shorter|shorten|briefer|condense)\b(?! (?:the )?(?:sen|para|word|head|title))", re.I
)
LONGER = re.compile(r"\b(?<!no )(?:longer|lengthen|expand)\b(?! (?:the )?(?:sen|para|word|head|title))", re.I)
LEAST_WORDS, MOST_WORDS = 20, 800
"""For a section that is rewritten in one call, within a free quota."""


class Change(Shape):
    action: Literal["rewrite", "add_after", "remove", "rename", "retitle"]
    section: int
    heading: str
    search: str
    length: int


class Changes(Shape):
    changes: list[Change]


def plan_changes(state: AgencyState, desk: Desk) -> Update:
    ask = state["ask"]
    assert ask
    numbers = outline.numbered(state["sections"])
    if not ask["sections"] and (missing := no_such_section(state, targeted(ask["text"]))):
        return reported("Changed nothing", {"ask": None, "caveats": [missing]})
    chosen = ask["sections"] or [number for number in _plainly_named(ask["text"]) if number in numbers]
    changes = [] if not desk.has_judge else _ask_changes(state, ask, desk, chosen)
    if chosen:
        changes = [change for change in changes if change.section in chosen]
    named = {change.section for change in changes}
    for number in chosen or ([] if changes else [_closest(state, ask["text"])]):
        if number not in named:
            changes.append(Change(action="rewrite", section=number, heading="", search="", length=0))
    update: Update = {
        "ask": None,
        "instructions": [*state["instructions"], ask["text"]],
        "caveats": [],
    }
    if any(not s["text"] and s["status"] != "done" for s in state["sections"]):
        update["direction"] = [*state["direction"], ask["text"]]
    # Additions go in while their neighbours are still there, and the last first, to keep their order.
    added = [change for change in reversed(changes) if change.action == "add_after"]
    for change in [*added, *(change for change in changes if change.action != "add_after")]:
        now = after(state, update)
        if change.action in ("retitle", "rename") and not is_sound(
            now, change.heading, all_evidence(now, desk)
        ):
            update["caveats"].append(f"“{change.heading}” did not pass the checks, so it is not used.")
        else:
            update |= _applied(now, change, numbers[change.section], ask["text"])
    update["sections"] = posts.relabelled(after(state, update)["sections"])
    listed = ", ".join(f"{change.action.replace('_', ' ')} section {change.section}" for change in changes)
    return reported(f"Planned the change: {listed}", update)


def targeted(text: str) -> list[int]:
    """The section that a request such as "cut section 9" acts on. "Mention section 230" acts on none."""
    return [int(number) for number in TARGET.findall(text)]


def no_such_section(state: AgencyState, wanted: Sequence[int]) -> str:
    """What to tell a user who named a section that is not there."""
    numbers = outline.numbered(state["sections"])
    listed = "; ".join(f"{number} {s['heading'] or '(the opening)'}" for number, s in numbers.items())
    return next(
        (f"There is no section {n}. The sections are: {listed}" for n in wanted if n not in numbers), ""
    )


def _plainly_named(text: str) -> list[int]:
    """A request such as "make section 2 less formal" needs no model to say which is meant."""
    numbers = {int(number) for number in NUMBERED.findall(text)}
    return list(numbers) if len(numbers) == 1 and not REACHES_FURTHER.search(text) else []


def _closest(state: AgencyState, text: str) -> int:
    language = state["brief"]["language"]
    wanted = set(terms(text, language))
    written = {n: s for n, s in outline.numbered(state["sections"]).items() if s["text"]}
    return max(
        written,
        key=lambda n: len(wanted & set(terms(f"{written[n]['heading']} {written[n]['text']}", language))),
    )


def _ask_changes(state: AgencyState, ask: Ask, desk: Desk, chosen: list[int]) -> list[Change]:
    numbers = outline.numbered(state["sections"])

    def accept(reply: Reply) -> list[Change]:
        changes = parsed(Changes, reply).changes
        for change in changes:
            change.section = min(numbers) if change.action == "retitle" else change.section
        usable = [
            change
            for change in changes
            if change.section in numbers
            and (change.heading.strip() or change.action in ("rewrite", "remove"))
        ]
        if not usable and not chosen:
            raise Rejected(f"It changed nothing. Name a section from {min(numbers)} to {max(numbers)}.")
        return usable

    room = max(12, 900 // len(numbers))
    request = prompts.request(
        "changes",
        "fast",
        state,
        reply_tokens=100 + 42 * len(chosen or numbers),
        schema=schema_of(Changes),
        sections=[
            (n, s, count_words(s["text"]), gist(s["text"], room) if len(numbers) < 60 else "")
            for n, s in numbers.items()
        ],
        ask=ask,
        chosen=chosen,
        query_languages=query_languages(state, desk),
    )
    return desk.model.ask(request, accept)


def _applied(state: AgencyState, change: Change, target: Section, instruction: str) -> Update:
    sections, heading = state["sections"], outline.one_line(change.heading)
    if change.action == "retitle":
        return {"title": heading}
    current = next((section for section in sections if section["id"] == target["id"]), None)
    if current is None:
        return {}
    family = [current, *outline.under(sections, current)] if current["heading"] else [current]
    if change.action == "remove":
        rest = outline.without_empty_headings([section for section in sections if section not in family])
        if any(s["role"] != "plan" and (s["text"] or s["status"] != "done") for s in rest):
            return {"sections": rest}
        return {
            "caveats": [*state["caveats"], "That would leave nothing of the piece, so it is not removed."]
        }
    if change.action == "rename":
        renamed: Section = {**current, "heading": heading}
        return {"sections": outline.replaced(sections, renamed)}
    if change.action == "add_after":
        at = sections.index(family[-1]) + 1
        return {"sections": [*sections[:at], _added(state, change, current, instruction), *sections[at:]]}
    written = [section for section in family if section["text"]]
    if family == [current] and current["role"] == "heading":
        # The user typed a heading, and asks for its text.
        named = change.model_copy(update={"heading": current["heading"]})
        filled: Section = {
            **_added(state, named, current, instruction),
            "id": current["id"],
            "own": current["own"],
        }
        return {"sections": outline.replaced(sections, filled)}
    scale = _scale(change, instruction, sum(count_words(section["text"]) for section in written))
    # What the user wrote there stays their word when the Writer puts it another way.
    own = [unit.text for s in written for unit in sentences(s["text"]) if text_key(unit.text) in s["own"]]
    return {
        "instructions": [*state["instructions"], *own],
        "sections": outline.replaced(
            sections, *(_reopened(s, instruction, change.search, scale) for s in written)
        ),
    }


def _scale(change: Change, instruction: str, words: int) -> float:
    """The new length over the old. Where the Planner gave none, the plain words of the request decide."""
    if change.length >= LEAST_WORDS:
        return change.length / max(1, words)
    return 0.65 if SHORTER.search(instruction) else 1.5 if LONGER.search(instruction) else 1


def _added(state: AgencyState, change: Change, previous: Section, instruction: str) -> Section:
    taken = {section["id"] for section in state["sections"]}
    ids = (f"{state['step']}+{number}" for number in count())
    id_ = next(each for each in ids if each not in taken)
    section = outline.new_section(
        id_, "body", change.heading, instruction, [change.search, change.heading], previous["level"]
    )
    if traits(state["brief"]["format"]).posts:
        names = [platform["name"] for platform in state["brief"]["platforms"]]
        turn = names.index(previous["platform"]) if previous["platform"] in names else 0
        return {**posts.as_post(state, section, turn), "note": instruction}
    usual = state["brief"]["format"]["section_words"]
    words = previous["words"] if previous["role"] in ("body", "closing") else min(usual, state["target"] // 2)
    if change.length >= LEAST_WORDS:
        words = min(change.length, MOST_WORDS)
    return {**section, "words": words, "note": instruction}


def _reopened(section: Section, instruction: str, search: str, scale: float) -> Section:
    queries, words = [search] if search.strip() else [], count_words(section["text"])
    reopened: Section = {
        **status.to_rewrite(section, instruction),
        "words": max(min(words, LEAST_WORDS), min(round(words * scale), max(words, MOST_WORDS))),
        "queries": queries or section["queries"],
    }
    return status.to_read(reopened) if queries or scale > 1.2 else reopened
