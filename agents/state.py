"""The state that the agents share. It is plain JSON, and every snapshot holds all of it."""

from functools import cache
from typing import TYPE_CHECKING, Literal, NotRequired, cast

from typing_extensions import TypedDict

from agents.asks import Ask, Comment, Message
from agents.brief import Brief
from agents.piece.types import Piece, Span, empty_piece
from agents.translator.types import Translation

if TYPE_CHECKING:
    from pydantic import TypeAdapter

VERSION = 3
"""The shape of the state. `upgrade.py` brings a stored state of an earlier shape up to it."""
Agent = Literal["planner", "researcher", "writer", "editor", "wait_for_user", "notify_user"]
NextAction = Literal[Agent, "end"]
Gate = Literal["outline", "draft"]
Stage = Literal["scoping", "surveying", "outlining", "translating", "drafting", "final"]
FREE_ROOM = 8_000
"""What Groq's free plan admits in one request."""


class Note(TypedDict):
    passage: str
    text: str


class Chapter(TypedDict):
    """Sections that are written in one call. Most pieces are a single chapter."""

    sections: list[str]
    """Their ids."""
    words: int
    stage: Literal["split", "research", "write", "edit", "fit"]
    """The step that it needs next. At "fit", only its length may still need work."""
    evidence: list[str]
    """The passages that were read for it, most needed first."""
    notes: list[Note]
    """What the Writer gets in their place, when they are too many for one request."""
    fits: int
    """How often the Editor has been asked again for its length."""
    request: str
    """What the user asked for, when it is added to a finished piece."""


class AgencyState(TypedDict):
    version: int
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
    withheld: list[Span]
    """Parts of the sources that are not for publication. No step reads them."""
    angle: str
    questions: list[str]
    """What the reader needs answered in the chapter that was written last, for its Editor."""
    target: int
    """The length aimed at: the brief's, or less when the sources cannot fill it."""
    piece: Piece
    translation: NotRequired[Translation]
    """Only a translation has it."""
    chapters: list[Chapter]
    """Those still to be finished. The first is in hand."""
    gates: list[Gate]
    """Reviews still to come."""
    ask: Ask | None
    direction: list[str]
    """The user's feedback that holds for whatever is written next."""
    instructions: list[str]
    """Past requests for changes. They count as the brief."""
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
    withheld: list[Span]
    angle: str
    questions: list[str]
    target: int
    piece: Piece
    translation: Translation
    chapters: list[Chapter]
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
        "version": VERSION,
        "brief": brief,
        "stage": "scoping",
        "tier": "strong",
        "subject": brief["topic"],
        "web_queries": [],
        "found": [],
        "glance": [],
        "shared": [],
        "basis": "",
        "room": FREE_ROOM,
        "withheld": [],
        "angle": "",
        "questions": [],
        "target": brief["words"],
        "piece": empty_piece(),
        "chapters": [],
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


def new_chapter(sections: list[str], words: int, request: str = "") -> Chapter:
    return {
        "sections": sections,
        "words": words,
        "stage": "research",
        "evidence": [],
        "notes": [],
        "fits": 0,
        "request": request,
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
    return update


@cache
def _shape() -> "TypeAdapter[Update]":
    from pydantic import TypeAdapter

    return TypeAdapter(Update)
