"""What the user typed or a reviewer wrote, read as a list of changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from pydantic import Field

from agents import prompts
from agents.excerpts import trail_of
from agents.overview import overview
from agents.piece.types import Cut, Piece, Span
from agents.piece.walk import length, numbered
from agents.ports import NoGoodReply, Ports, TooLarge
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.retrieval import query_languages
from agents.state import AgencyState
from agents.text.likeness import share_in
from agents.text.words import estimate_tokens, plain_words, terms

LEAST_WORDS = 5
OTHER_TOKENS = 4400
"""What a request and its reply take beside the piece and the user's words."""
REMOVED_SHOWN, MOST_WITHHELD = 6, 12
Line = Literal["retitle", "search_title", "description", "subject", "preview"]


class Change(Shape):
    request: int = 0
    action: Literal["rewrite", "add_after", "move", "remove", "rename", "picture", Line]
    section: int = 0
    paragraphs: list[int] = Field(default_factory=list)
    instruction: str = ""
    heading: str = ""
    quote: str = ""
    search: str = ""
    length: int = 0
    to: int = 0
    position: int = 0


class Changes(Shape):
    changes: list[Change]
    throughout: str = ""
    length: int = 0
    citations: Literal["", "numbered", "links", "none"] = ""
    call_to_action: Literal["", "drop", "restore"] = ""
    wanted_again: list[int] = Field(default_factory=list)
    released: list[int] = Field(default_factory=list)
    questions: list[int] = Field(default_factory=list)


@dataclass
class UserRequest:
    """What the user typed or a reviewer wrote, and what comes of it."""

    text: str
    sections: list[int]
    anchor: str = ""
    paragraphs: list[int] = field(default_factory=list)
    """Those of its section that a comment is anchored to."""
    comment: int | None = None
    done: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


def ask_for_changes(state: AgencyState, ports: Ports, requests: Sequence[UserRequest]) -> Changes:
    plan = _asked(state, ports, requests) if ports.has_judge else None
    if plan is None or (plan.changes and not any(map(_makes_sense, plan.changes))):
        return rewrites_as_aimed(state, requests)
    for change in plan.changes:
        change.request = change.request if requests[1:] else 1
    plan.questions = plan.questions if requests[0].comment is not None else []
    plan.released = [number for number in plan.released if _may_release(state, ports, number, requests[0])]
    heard = set(range(1, len(requests) + 1)) - set(plan.questions)
    plan.changes = [change for change in plan.changes if change.request in heard and _makes_sense(change)]
    is_aimed = requests[0].comment is None and requests[0].sections
    return _kept_within(plan, requests[0].sections) if is_aimed else plan


def rewrites_as_aimed(state: AgencyState, requests: Sequence[UserRequest]) -> Changes:
    """With no plan, a request rewrites the sections that it is aimed at, or that it names as we do."""
    plan = Changes(changes=[])
    for index, request in enumerate(requests, 1):
        if request.comment is not None and request.text.endswith(("?", "？", "؟")):
            plan.questions.append(index)
        else:
            numbers = request.sections or _named(state["piece"], request.text)
            plan.changes += [Change(request=index, action="rewrite", section=number) for number in numbers]
    return plan


def removed_near(piece: Piece, requests: Sequence[UserRequest]) -> list[Cut]:
    """The facts that the user took out before and may be asking for again, numbered from 1 for the model."""
    said = " ".join(request.text for request in requests)
    latest = [cut for cut in reversed(piece["cuts"]) if cut["by"] == "user"]
    return sorted(latest, key=lambda cut: -share_in(cut["text"], said))[:REMOVED_SHOWN]


def _named(piece: Piece, text: str) -> list[int]:
    words = f" {' '.join(plain_words(text))} "
    return [n for n in numbered(piece) if f" section {n} " in words or f" post {n} " in words]


def _asked(state: AgencyState, ports: Ports, requests: Sequence[UserRequest]) -> Changes | None:
    ask, piece = state["ask"], state["piece"]
    assert ask
    words = " ".join(f"{request.text} {request.anchor[:300]}" for request in requests)
    aimed = [number for each in requests for number in each.sections or _named(piece, each.text)]
    request = prompts.request(
        "changes",
        "fast",
        state,
        reply_tokens=150 + 100 * min(10, max(len(requests), len(piece["sections"]))),
        schema=schema_of(Changes),
        evidence=ports.library.passages(ask["brought"][:3]),
        overview=overview(
            state, ports.model.room("fast") - OTHER_TOKENS - estimate_tokens(words), words, aimed
        ),
        requests=requests,
        length=length(piece),
        taken_out=[cut["text"][:300] for cut in removed_near(piece, requests)],
        withheld=[_place(ports, span) for span in state["withheld"][:MOST_WITHHELD]],
        pictures=list(ask.get("pictures", {})),
        query_languages=query_languages(state, ports),
    )
    try:
        return ports.model.ask(request, lambda reply: parsed(Changes, reply))
    except (NoGoodReply, TooLarge):
        return None


def _place(ports: Ports, span: Span) -> str:
    """Where a withheld part stands, and not what it says."""
    first = [passage for passage in ports.library.read(span["source"]) if passage.position == span["first"]]
    return ", ".join(name for passage in first for name in (passage.name, *trail_of(passage)[-1:]))


def _may_release(state: AgencyState, ports: Ports, number: int, request: UserRequest) -> bool:
    """Only the user can, in words that name the part. A reviewer cannot, nor a model's slip."""
    places = (_place(ports, span) for n, span in enumerate(state["withheld"], 1) if n == number)
    said = set(terms(request.text, state["brief"]["language"]))
    return request.comment is None and any(said & set(terms(p, state["brief"]["language"])) for p in places)


def _makes_sense(change: Change) -> bool:
    has_its_words = change.action in ("rewrite", "move", "remove") or change.heading.strip()
    return bool(has_its_words) and not (change.length and change.length < LEAST_WORDS)


def _kept_within(plan: Changes, chosen: Sequence[int]) -> Changes:
    """`--section` bounds the work. One of them that the model passed over is rewritten."""
    lines = [change for change in plan.changes if change.action in get_args(Line)]
    places = [
        ({c.section, c.to} if c.action == "move" else {c.section}, c) for c in plan.changes if c not in lines
    ]
    plan.changes = [*lines, *(change for sections, change in places if sections & set(chosen))]
    if not (lines or plan.citations or plan.call_to_action):
        left = [number for number in chosen if not any(number in sections for sections, _ in places)]
        words = plan.length if len(chosen) == 1 and plan.length >= LEAST_WORDS else 0
        plan.changes += [Change(request=1, action="rewrite", section=n, length=words) for n in left]
    plan.length, plan.throughout = 0, ""
    return plan
