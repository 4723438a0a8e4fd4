"""The Planner turns requests and comments into work on the sections concerned, and no others."""

import re
from collections.abc import Sequence

from agents.asks import Ask, Comment
from agents.brief import traits
from agents.draft import outline
from agents.draft.outdated import Outdated, with_changes_noted
from agents.draft.verdicts import text_key
from agents.editor.fields import is_sound
from agents.planner.changes import LEAST_WORDS, Change, Refused, applied, tidied
from agents.planner.requests import LEAST_PIECE, Changes, Request, anchored, changes_for
from agents.ports import Ports
from agents.state import AgencyState, Section, Update, after, reported
from agents.text.cites import cited_ids
from agents.text.words import count_words

COMMENTS_A_CALL = 6
TARGET = re.compile(
    r"(?:^|\b(?:make|in|rewrite|shorten|expand|remove|delete|drop|cut|rename|fix|move) )"
    r"section (\d\d?)\b(?! of the)",
    re.I,
)
# Text moves before it is rewritten, and additions go in while their neighbours are still there.
ORDER = {"move": 0, "add_after": 1, "remove": 2}


def plan_changes(state: AgencyState, ports: Ports) -> Update:
    """Comments go first, a few at a time. A typed request goes last, and alone."""
    ask = state["ask"]
    assert ask
    waiting = [index for index, comment in enumerate(state["comments"]) if comment["status"] == "open"]
    update = _plan_comments(state, ports, ask, waiting) if waiting else _plan_the_request(state, ports, ask)
    if update["ask"]:
        return update
    now = after(state, update)
    cited = ports.library.passages(id_ for section in now["sections"] for id_ in cited_ids(section["text"]))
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


def _plan_comments(state: AgencyState, ports: Ports, ask: Ask, waiting: list[int]) -> Update:
    numbers = outline.numbered(state["sections"])
    comments, batch = list(state["comments"]), waiting[:COMMENTS_A_CALL]
    requests = [
        Request(c["text"], [n for n, s in numbers.items() if s["id"] == c["section"]], c["anchor"])
        for c in (comments[index] for index in batch)
    ]
    plan = changes_for(state, ports, requests, are_comments=True)
    update = _carried_out(state, ports, plan, requests)
    for number, (index, request) in enumerate(zip(batch, requests, strict=True), 1):
        comments[index] = _dealt_with(comments[index], request, is_question=number in plan.questions)
    update |= {"comments": comments, "ask": ask if ask["text"] or waiting != batch else None}
    return reported(f"Read {outline.counted(len(batch), 'comment')}", update)


def _plan_the_request(state: AgencyState, ports: Ports, ask: Ask) -> Update:
    if not ask["sections"] and (missing := no_such_section(state, targeted(ask["text"]))):
        return reported("Changed nothing", {"ask": None, "caveats": [missing]})
    request = Request(ask["text"], ask["sections"])
    update = _carried_out(state, ports, changes_for(state, ports, [request], are_comments=False), [request])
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


def _carried_out(state: AgencyState, ports: Ports, plan: Changes, requests: Sequence[Request]) -> Update:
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
            if is_a_line and not is_sound(now, ports, change.heading):
                raise Refused(f"“{change.heading}” did not pass the checks, so it is not used.")
            made, done = applied(now, anchored(change, request, numbers), numbers, _note(request, change))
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
