"""The Planner turns requests and comments into work on the sections concerned, and no others."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from agents import prompts
from agents.asks import Ask, Comment
from agents.brief import traits
from agents.checks.addresses import link_labels
from agents.draft import outline
from agents.draft.outdated import Outdated, with_changes_noted
from agents.draft.paragraphs import paragraphs, shown
from agents.draft.verdicts import text_key
from agents.editor.fields import is_sound
from agents.planner.changes import LEAST_WORDS, Change, Refused, applied, tidied
from agents.ports import Desk, NoGoodReply, TooLarge
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.retrieval import query_languages
from agents.state import AgencyState, Section, Update, after, reported
from agents.text.cites import cited_ids
from agents.text.prose import strip_cites
from agents.text.words import count_words, terms

COMMENTS_A_CALL = 6
LEAST_PIECE = 30
OTHER_TOKENS = 4000
"""What a request and its reply take beside the piece."""
NUMBERED = re.compile(r"\b(?:section|post) (\d{1,3})\b", re.I)
TARGET = re.compile(
    r"(?:^|\b(?:make|in|rewrite|shorten|expand|remove|delete|drop|cut|rename|fix|move) )"
    r"section (\d\d?)\b(?! of the)",
    re.I,
)
RESIZED = re.compile(
    r"\b(?:(shorter|shorten)|(?<!no )longer|lengthen|expand)\b(?! (?:the )?(?:sen|para|word))", re.I
)
# Text moves before it is rewritten, and additions go in while their neighbours are still there.
ORDER = {"move": 0, "add_after": 1, "remove": 2}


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


def plan_changes(state: AgencyState, desk: Desk) -> Update:
    """Comments go first, a few at a time. A typed request goes last, and alone."""
    ask = state["ask"]
    assert ask
    waiting = [index for index, comment in enumerate(state["comments"]) if comment["status"] == "open"]
    update = _plan_comments(state, desk, ask, waiting) if waiting else _plan_the_request(state, desk, ask)
    if update["ask"]:
        return update
    now = after(state, update)
    cited = desk.library.passages(id_ for section in now["sections"] for id_ in cited_ids(section["text"]))
    reopened = {
        section["id"] for section in now["sections"] if section["note"] and section["status"] != "done"
    }
    stale = [
        s
        for s in Outdated(now, ask["superseded"], cited).suspects()
        if s.is_stale and s.line.section not in reopened
    ]
    left = f"The sources have changed under {outline.counted(len(stale), 'other line')}. See: agency stale"
    return update | {
        "sections": [
            _supplied(section, ask) if section["id"] in reopened else section for section in now["sections"]
        ],
        "caveats": [*now["caveats"], *([left] if stale else [])],
    }


def _supplied(section: Section, ask: Ask) -> Section:
    section = with_changes_noted(section, ask["superseded"])
    evidence = list(dict.fromkeys([*ask["brought"], *section["evidence"]]))
    return {**section, "evidence": evidence, "unsourced": section["unsourced"] and not ask["brought"]}


def _plan_comments(state: AgencyState, desk: Desk, ask: Ask, waiting: list[int]) -> Update:
    numbers = outline.numbered(state["sections"])
    comments, batch = list(state["comments"]), waiting[:COMMENTS_A_CALL]
    requests = [
        Request(c["text"], [n for n, s in numbers.items() if s["id"] == c["section"]], c["anchor"])
        for c in (comments[index] for index in batch)
    ]
    plan = _plan(state, desk, requests, are_comments=True)
    update = _carried_out(state, desk, plan, requests)
    for number, (index, request) in enumerate(zip(batch, requests, strict=True), 1):
        comments[index] = _dealt_with(comments[index], request, is_question=number in plan.questions)
    update |= {"comments": comments, "ask": ask if ask["text"] or waiting != batch else None}
    return reported(f"Read {outline.counted(len(batch), 'comment')}", update)


def _plan_the_request(state: AgencyState, desk: Desk, ask: Ask) -> Update:
    if not ask["sections"] and (missing := no_such_section(state, targeted(ask["text"]))):
        return reported("Changed nothing", {"ask": None, "caveats": [missing]})
    request = Request(ask["text"], ask["sections"])
    update = _carried_out(state, desk, _plan(state, desk, [request], are_comments=False), [request])
    if not request.done and not request.refusals:
        request.refusals = ["The Planner found nothing to change for that. Name the section with --section."]
    update |= {"ask": None, "caveats": [*state["caveats"], *request.refusals]}
    if any(not s["text"] and s["status"] != "done" for s in state["sections"]):
        update["direction"] = [*state["direction"], ask["text"]]
    return reported(f"Planned the change: {', '.join(request.done) or 'none'}", update)


def _dealt_with(comment: Comment, request: Request, *, is_question: bool) -> Comment:
    if is_question:
        return {**comment, "status": "question"}
    done = ", ".join(request.done)
    outcome = " ".join([*([f"{done[0].upper()}{done[1:]}."] if done else []), *request.refusals])
    return {
        **comment,
        "status": "planned" if done else "left",
        "outcome": outcome or "It asks for no change.",
        "rewrites": request.rewrites,
    }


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


def _plan(state: AgencyState, desk: Desk, requests: Sequence[Request], *, are_comments: bool) -> Changes:
    numbers = outline.numbered(state["sections"])
    plan = _ask_changes(state, desk, requests, are_comments=are_comments) if desk.has_judge else None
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
    state: AgencyState, desk: Desk, requests: Sequence[Request], *, are_comments: bool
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
        piece=shown(state, desk.room("fast") - OTHER_TOKENS, words),
        requests=[(request.text, about(request) and f"about {about(request)}") for request in requests],
        evidence=desk.library.passages(state["ask"]["brought"][:3] if state["ask"] else []),
        length=outline.length(state),
        are_comments=are_comments,
        query_languages=query_languages(state, desk),
    )
    try:
        return desk.model.ask(request, lambda reply: parsed(Changes, reply))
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


def _carried_out(state: AgencyState, desk: Desk, plan: Changes, requests: Sequence[Request]) -> Update:
    """Also notes in each request what was done about it."""
    numbers = outline.numbered(state["sections"])
    # A request to move text states no fact, and holds for nothing that is written later.
    lasting = {change.request for change in plan.changes if change.action != "move"}
    acted_on = [request.text for number, request in enumerate(requests, 1) if number in lasting]
    update: Update = {"instructions": [*state["instructions"], *acted_on], "sections": state["sections"]}
    # The last addition first, so that two after one section keep their order.
    added = [change for change in reversed(plan.changes) if change.action == "add_after"]
    rest = [change for change in plan.changes if change.action != "add_after"]
    for change in sorted([*added, *rest], key=lambda change: ORDER.get(change.action, len(ORDER))):
        now, request = after(state, update), requests[change.request - 1]
        try:
            is_a_line = change.action == "rename" or not change.is_of_a_section
            if is_a_line and not is_sound(now, desk, change.heading):
                raise Refused(f"“{change.heading}” did not pass the checks, so it is not used.")
            made, done = applied(now, _anchored(change, request, numbers), numbers, _note(request, change))
            sections = tidied(state["sections"], made.get("sections", now["sections"]))
        except Refused as refusal:
            request.refusals.append(str(refusal))
            continue
        update |= made
        request.done.append(done)
        if change.is_written:
            request.rewrites |= {
                s["id"]: text_key(s["text"]) for s in sections if s not in now["sections"] and s["note"]
            }
    update["sections"] = tidied(state["sections"], update["sections"])
    asker = next(
        (r for n, r in enumerate(requests, 1) if not r.done and n not in plan.questions), requests[0]
    )
    return update | _for_the_whole_piece(after(state, update), plan, asker)


def _anchored(change: Change, request: Request, numbers: Mapping[int, Section]) -> Change:
    """A comment is about the paragraphs that it is anchored to, unless the Planner names others."""
    if (
        change.action != "rewrite"
        or change.paragraphs
        or change.length
        or change.section not in request.sections
    ):
        return change
    anchor, blocks = _letters(request.anchor), map(_letters, paragraphs(numbers[change.section]["text"]))
    held = [
        n for n, block in enumerate(blocks, 1) if anchor and block and (anchor in block or block in anchor)
    ]
    return change.model_copy(update={"paragraphs": held})


def _letters(text: str) -> str:
    """The same in Markdown and in Word, whatever the marks and the numbers of a list."""
    return "".join(filter(str.isalpha, link_labels(strip_cites(text))))


def _note(request: Request, change: Change) -> str:
    """The section's own instruction, with the user's words in case the Planner lost something of them."""
    said = (
        f"About “{request.anchor}”, and nothing else, the client says"
        if request.anchor
        else "The client says"
    )
    part = f"\nWhat that means for this section: {change.instruction}" if change.instruction.strip() else ""
    return f"{said}: {request.text}{part}"


def _for_the_whole_piece(state: AgencyState, plan: Changes, request: Request) -> Update:
    brief, update = state["brief"], Update()
    if plan.citations and plan.citations != brief["citations"]:
        update["brief"] = brief = {**brief, "citations": plan.citations}
        request.done.append(f"set the citations to {plan.citations}")
    if plan.length < LEAST_PIECE or traits(brief["format"]).posts:
        return update
    numbers = outline.numbered(state["sections"])
    written = {n: count_words(s["text"]) for n, s in numbers.items() if s["text"]}
    fixed = (
        outline.length(state)
        - sum(written.values())
        + sum(s["words"] for s in numbers.values() if not s["text"])
    )
    scale = max(1, plan.length - fixed) / sum(written.values() or [1])
    for number, words in written.items() if abs(scale - 1) > 0.05 else ():
        change = Change(action="rewrite", section=number, length=max(LEAST_WORDS, round(words * scale)))
        how = (
            "Shorten it, and keep what matters most."
            if scale < 1
            else "Lengthen it with more from the evidence."
        )
        update |= applied(after(state, update), change, numbers, how)[0]
    request.done.append(f"set the length to {plan.length:,} words")
    stage = "fitting" if state["stage"] == "final" else state["stage"]
    return update | {"brief": {**brief, "words": plan.length}, "target": plan.length, "stage": stage}
