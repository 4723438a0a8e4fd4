"""What the user typed or a reviewer wrote, read as a list of changes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from agents import prompts
from agents.checks.addresses import link_labels
from agents.draft import outline
from agents.draft.paragraphs import paragraphs, shown
from agents.planner.changes import LEAST_WORDS, Change
from agents.ports import Ports, NoGoodReply, TooLarge
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.retrieval import query_languages
from agents.state import AgencyState, Section
from agents.text.prose import strip_cites
from agents.text.words import count_words, terms

LEAST_PIECE = 30
OTHER_TOKENS = 4000
"""What a request and its reply take beside the piece."""
NUMBERED = re.compile(r"\b(?:section|post) (\d{1,3})\b", re.I)
RESIZED = re.compile(
    r"\b(?:(shorter|shorten)|(?<!no )longer|lengthen|expand)\b(?! (?:the )?(?:sen|para|word))", re.I
)


class Changes(Shape):
    changes: list[Change]
    length: int = Field(default_factory=int)
    citations: Literal["", "numbered", "links", "none"] = Field(default_factory=str)  # type: ignore[arg-type]
    questions: list[int] = Field(default_factory=list)


@dataclass
class Request:
    """What the user typed or a reviewer wrote, and what comes of it."""

    text: str
    sections: list[int]
    anchor: str = ""
    done: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    rewrites: dict[str, str] = field(default_factory=dict)


def changes_for(
    state: AgencyState, ports: Ports, requests: Sequence[Request], *, are_comments: bool
) -> Changes:
    numbers = outline.numbered(state["sections"])
    plan = _ask_changes(state, ports, requests, are_comments=are_comments) if ports.has_judge else None
    usable = [change for change in plan.changes if _is_usable(change, numbers)] if plan else []
    if plan is None or (plan.changes and not (usable or plan.citations or plan.length >= LEAST_PIECE)):
        return _guessed(state, requests, are_comments=are_comments)
    for change in usable:
        change.request = change.request if requests[1:] else 1
    plan.questions = plan.questions if are_comments else []
    plan.changes = [c for c in usable if 0 < c.request <= len(requests) and c.request not in plan.questions]
    if not are_comments and (chosen := requests[0].sections):
        moves = [c for c in plan.changes if c.action == "move" and c.to in chosen]
        plan.changes = [c for c in plan.changes if c.section in chosen or c in moves or not c.is_of_a_section]
        left = set(chosen) - {c.section for c in plan.changes} - {c.to for c in moves}
        if not plan.citations and all(change.is_of_a_section for change in plan.changes):
            plan.changes += [Change(request=1, action="rewrite", section=number) for number in sorted(left)]
        plan.length = 0
    return plan


def _ask_changes(
    state: AgencyState, ports: Ports, requests: Sequence[Request], *, are_comments: bool
) -> Changes | None:
    def about(request: Request) -> str:
        where = f"section {', '.join(map(str, request.sections))}" if request.sections else ""
        return " in ".join(filter(None, [request.anchor and f"“{request.anchor[:300]}”", where]))

    words = " ".join(f"{request.text} {request.anchor}" for request in requests)
    request = prompts.request(
        "changes",
        "fast",
        state,
        reply_tokens=150 + 100 * min(12, max(len(requests), len(state["sections"]))),
        schema=schema_of(Changes),
        piece=shown(state, ports.room("fast") - OTHER_TOKENS, words),
        requests=[(request.text, about(request) and f"about {about(request)}") for request in requests],
        evidence=ports.library.passages(state["ask"]["brought"][:3] if state["ask"] else []),
        length=outline.length(state),
        are_comments=are_comments,
        query_languages=query_languages(state, ports),
    )
    try:
        return ports.model.ask(request, lambda reply: parsed(Changes, reply))
    except (NoGoodReply, TooLarge):
        return None


def _is_usable(change: Change, numbers: Mapping[int, Section]) -> bool:
    if not change.is_of_a_section:
        return bool(change.heading.strip())
    if change.section not in numbers or (change.length and change.length < LEAST_WORDS):
        return False
    if change.action in ("move", "remove"):
        return all(0 < n <= len(paragraphs(numbers[change.section]["text"])) for n in change.paragraphs)
    return change.action == "rewrite" or bool(change.heading.strip())


def _guessed(state: AgencyState, requests: Sequence[Request], *, are_comments: bool) -> Changes:
    """With no model that can plan, each request rewrites the sections that it names, or the nearest one."""
    numbers, plan = outline.numbered(state["sections"]), Changes(changes=[])
    for index, request in enumerate(requests, 1):
        if are_comments and request.text.endswith(("?", "？", "؟")):
            plan.questions.append(index)
            continue
        named = [int(number) for number in NUMBERED.findall(request.text) if int(number) in numbers]
        scale = (0.65 if found[1] else 1.5) if (found := RESIZED.search(request.text)) else 0
        for number in request.sections or named[:1] or [_closest(state, request.text)]:
            length = round(scale * count_words(numbers[number]["text"]))
            plan.changes.append(Change(request=index, action="rewrite", section=number, length=length))
    return plan


def _closest(state: AgencyState, text: str) -> int:
    language = state["brief"]["language"]
    wanted = set(terms(text, language))
    written = {n: s for n, s in outline.numbered(state["sections"]).items() if s["text"]}
    return max(
        written,
        key=lambda n: len(wanted & set(terms(f"{written[n]['heading']} {written[n]['text']}", language))),
    )


def anchored(change: Change, request: Request, numbers: Mapping[int, Section]) -> Change:
    """A comment is about the paragraphs that it is anchored to, unless the Planner names others."""
    if change.action != "rewrite" or change.paragraphs or change.section not in request.sections:
        return change
    anchor, text = _letters(request.anchor), numbers[change.section]["text"]
    blocks = {n: block for n, block in enumerate(paragraphs(text), 1) if anchor and _letters(block)}
    held = {n: block for n, block in blocks.items() if anchor in _letters(block) or _letters(block) in anchor}
    length = change.length
    if held and length:
        # The Planner gave it for the whole section.
        part, whole = count_words(" ".join(held.values())), count_words(text)
        length = max(LEAST_WORDS, length - (whole - part), round(length * part / whole))
    return change.model_copy(update={"paragraphs": list(held), "length": length})


def _letters(text: str) -> str:
    """The same in Markdown and in Word, whatever the marks and the numbers of a list."""
    return "".join(filter(str.isalpha, link_labels(strip_cites(text))))
