"""The state that the agents share. It is plain JSON, and every snapshot holds all of it."""

from functools import cache
from typing import TYPE_CHECKING, Literal, cast

from typing_extensions import TypedDict

from agents.asks import Ask, Comment, Message
from agents.brief import Brief, Citations, Format, Platform, Voice, upgraded_brief
from agents.checks.verdict import Verdict

if TYPE_CHECKING:
    from pydantic import TypeAdapter

__all__ = [
    "FREE_ROOM",
    "AgencyState",
    "Agent",
    "Ask",
    "Brief",
    "Citations",
    "Complaint",
    "Format",
    "Gate",
    "InvalidUpdate",
    "Message",
    "NextAction",
    "Platform",
    "Role",
    "Section",
    "Span",
    "Stage",
    "Status",
    "Update",
    "Version",
    "Voice",
    "after",
    "first_state",
    "reported",
    "validated",
    "warned",
]

Agent = Literal["planner", "researcher", "writer", "editor", "wait_for_user", "notify_user"]
NextAction = Literal[Agent, "end"]
Gate = Literal["outline", "draft"]
Role = Literal["opening", "body", "closing", "whole", "heading", "plan", "post"]
Stage = Literal["scoping", "surveying", "outlining", "drafting", "fitting", "final"]
Status = Literal[
    "pending",  # too long for one call: the Planner splits it
    "planned",  # needs passages
    "ready",  # to be written, or rewritten to its note
    "extend",  # to have what it lacks worked in
    "returned",  # has sentences to repair
    "drafted",  # to be checked
    "edited",  # changed by the user: to be reported on, and left as it is
    "done",
]


FREE_ROOM = 8_000
"""What Groq's free plan admits in one request."""


class Span(TypedDict):
    """Passages of a document, by their first and last position."""

    source: str
    first: int
    last: int


class Complaint(TypedDict):
    sentence: str
    reason: str


class Version(TypedDict):
    text: str
    verdicts: dict[str, Verdict]


class Section(TypedDict):
    id: str
    role: Role
    heading: str
    level: int
    aim: str
    parts: list[Span]
    """What the Planner chose for it, until that is read."""
    queries: list[str]
    lacked: list[str]
    """Search words for what the Writer missed in its passages."""
    words: int
    """Its budget."""
    asked: int
    """The words that the Writer was asked for, by which its habit of missing a length is known."""
    platform: str
    status: Status
    evidence: list[str]
    text: str
    """Markdown that cites passages as [E12]."""
    unsourced: bool
    note: str
    """What a rewrite should change."""
    focus: list[int]
    """The paragraphs that it is confined to, from 0. Empty for all."""
    verdicts: dict[str, Verdict]
    """By sentence key."""
    before: Version | None
    """The checked text that a rewrite is replacing. It comes back if nothing of the rewrite passes."""
    own: list[str]
    """Keys of the sentences that the user wrote. They are never cut."""
    typed: list[str]
    """Markup that the user typed, which stays live in Markdown."""
    mended: list[str]
    complaints: list[Complaint]
    cuts: list[Complaint]
    repairs: int
    """Rounds of repair since its text was last written or added to."""
    sent_back: bool
    """It has been rewritten to a note, so the Editor does not send it back whole again."""
    top_ups: int
    """Rounds of filling."""
    filled: bool
    """Nothing more will be added to it."""
    fields: dict[str, str]
    """Such as a post's date."""


class AgencyState(TypedDict):
    brief: Brief
    stage: Stage
    tier: Literal["strong", "expert"]
    subject: str
    """The topic's essential words, in the language of the sources."""
    web_queries: list[str]
    found: list[str]
    """URLs of the web pages that the Researcher accepted."""
    glance: list[str]
    """The first passage of the documents nearest the topic. Empty when no source addresses it."""
    shared: list[str]
    """Passages that every section may use: the notes, and those of the `basis`."""
    basis: str
    """The finished piece that this one is made from, with its marks. There is then no research."""
    room: int
    """The tokens that one request of the Planner or the Writer may take, its reply included."""
    more: list[str]
    """Passages fetched for the sections that are being filled."""
    title: str
    front_matter: str
    """The user's own, as they typed it."""
    fields: dict[str, str]
    """What goes with the piece, such as its description."""
    angle: str
    target: int
    """The length aimed at: the brief's, or less when the sources cannot fill it."""
    sections: list[Section]
    read_to: int
    """How many sections the Editor has read for flow."""
    gates: list[Gate]
    """Reviews still to come."""
    ask: Ask | None
    direction: list[str]
    """The user's feedback that holds for whatever is written next."""
    instructions: list[str]
    """Past requests for changes, and the user's own sentences once rewritten. They count as the brief."""
    conversation: list[Message]
    comments: list[Comment]
    """Those of the last Word review, and what was done about each."""
    warnings: list[str]
    caveats: list[str]
    """Warnings about this version of the piece, which the next revision clears."""
    step: int
    agent_path: list[str]
    summary: str
    next_action: NextAction


class Update(TypedDict, total=False):
    """What one step may change."""

    brief: Brief
    stage: Stage
    tier: Literal["strong", "expert"]
    subject: str
    web_queries: list[str]
    found: list[str]
    glance: list[str]
    shared: list[str]
    basis: str
    room: int
    more: list[str]
    title: str
    front_matter: str
    fields: dict[str, str]
    angle: str
    target: int
    sections: list[Section]
    read_to: int
    gates: list[Gate]
    ask: Ask | None
    direction: list[str]
    instructions: list[str]
    conversation: list[Message]
    comments: list[Comment]
    warnings: list[str]
    caveats: list[str]
    summary: str
    next_action: NextAction


def first_state(brief: Brief, *, review: bool) -> AgencyState:
    return {
        "brief": upgraded_brief(dict(brief)),
        "stage": "scoping",
        "tier": "strong",
        "subject": brief["topic"],
        "web_queries": [],
        "found": [],
        "glance": [],
        "shared": [],
        "basis": "",
        "room": FREE_ROOM,
        "more": [],
        "title": "",
        "front_matter": "",
        "fields": {},
        "angle": "",
        "target": brief["words"],
        "sections": [],
        "read_to": 0,
        "gates": ["outline", "draft"] if review else [],
        "ask": None,
        "direction": [],
        "instructions": [],
        "conversation": [],
        "comments": [],
        "warnings": [],
        "caveats": [],
        "step": 0,
        "agent_path": [],
        "summary": "",
        "next_action": "planner",
    }


def after(state: AgencyState, update: Update) -> AgencyState:
    return cast(AgencyState, {**state, **update})


def reported(summary: str, update: Update) -> Update:
    """A step's update, with what it did in a line."""
    return {**update, "summary": summary}


def warned(state: AgencyState, *warnings: str) -> list[str]:
    return list(dict.fromkeys([*state["warnings"], *warnings]))


class InvalidUpdate(Exception):
    def __init__(self, agent: str, field: str, problem: str) -> None:
        super().__init__(f"The {agent} gave a wrong value for `{field}` ({problem}), so it was not saved.")


def validated(agent: str, update: Update) -> Update:
    """Refuses an update of the wrong shape. LangGraph would save it, and the thread would never resume."""
    from pydantic import ValidationError

    try:
        _shape().validate_python(update, strict=True, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidUpdate(agent, ".".join(map(str, first["loc"])) or "update", first["msg"]) from error
    if "next_action" not in update:
        raise InvalidUpdate(agent, "next_action", "it is missing")
    ids = [section["id"] for section in update.get("sections", [])]
    if len(set(ids)) < len(ids):
        raise InvalidUpdate(agent, "sections", "two have the same id")
    return update


@cache
def _shape() -> "TypeAdapter[Update]":
    from pydantic import TypeAdapter

    return TypeAdapter(Update)
