"""The state that the agents share. It is plain JSON, and every snapshot holds all of it."""

from typing import Literal

from typing_extensions import TypedDict

Agent = Literal["planner", "researcher", "writer", "editor", "wait_for_user", "notify_user"]
NextAction = Literal[Agent, "end"]
Citations = Literal["numbered", "links", "none"]
Gate = Literal["outline", "draft"]
Role = Literal["opening", "body", "closing", "whole", "heading", "plan", "post"]
Stage = Literal["scoping", "surveying", "outlining", "drafting", "fitting", "final"]
Status = Literal[
    "pending",  # too long for one call: the Planner splits it
    "planned",  # needs passages
    "thin",  # needs a second, wider search
    "short",  # the piece is under length: needs passages for one more paragraph
    "ready",  # to be written, or rewritten to its note
    "extend",  # to be given one more paragraph
    "returned",  # has sentences to repair
    "drafted",  # to be checked
    "edited",  # changed by the user: to be reported on, and left as it is
    "done",
]


class Format(TypedDict):
    name: str
    kind: Literal["factual", "opinion", "marketing", "posts"]
    words: int
    section_words: int
    citations: Citations
    may_repeat: list[Literal["call_to_action", "facts"]]
    structure: str
    style: str
    opening: str
    closing: str


class Platform(TypedDict):
    name: str
    characters: int
    words: int
    style: str


class Voice(TypedDict):
    guide: str
    banned: list[str]


class Brief(TypedDict):
    topic: str
    words: int
    format: Format
    language: str
    """Empty until the Planner has read it off the topic."""
    variety: str
    """A tag such as "pt-BR", or empty for the plain language."""
    audience: str
    voice: Voice
    notes: str
    citations: Citations
    platforms: list[Platform]
    posts: int
    web: bool


class Complaint(TypedDict):
    sentence: str
    reason: str


class Version(TypedDict):
    text: str
    verdicts: dict[str, str]


class Section(TypedDict):
    id: str
    role: Role
    heading: str
    level: int
    aim: str
    queries: list[str]
    words: int
    """Its budget."""
    platform: str
    status: Status
    evidence: list[str]
    text: str
    """Markdown that cites passages as [E12]."""
    unsourced: bool
    note: str
    """What a rewrite should change."""
    verdicts: dict[str, str]
    """By sentence key: "code", "judge", "no_claim", or the reason why a user's sentence is unsupported."""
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
    rewrites: int
    top_ups: int


class Message(TypedDict):
    role: Literal["user", "agency"]
    text: str


class Ask(TypedDict):
    """Something that the user said and no agent has dealt with yet."""

    kind: Literal["change", "chat"]
    text: str
    sections: list[int]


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
    shared: list[str]
    """Passages of the notes, which every section may use."""
    rejected: list[str]
    title: str
    front_matter: str
    """The user's own, as they typed it."""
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
    rejected: list[str]
    title: str
    front_matter: str
    angle: str
    target: int
    sections: list[Section]
    read_to: int
    gates: list[Gate]
    ask: Ask | None
    direction: list[str]
    instructions: list[str]
    conversation: list[Message]
    warnings: list[str]
    caveats: list[str]
    summary: str
    next_action: NextAction


def first_state(brief: Brief, *, review: bool) -> AgencyState:
    return {
        "brief": brief,
        "stage": "scoping",
        "tier": "strong",
        "subject": brief["topic"],
        "web_queries": [],
        "found": [],
        "glance": [],
        "shared": [],
        "rejected": [],
        "title": "",
        "front_matter": "",
        "angle": "",
        "target": brief["words"],
        "sections": [],
        "read_to": 0,
        "gates": ["outline", "draft"] if review else [],
        "ask": None,
        "direction": [],
        "instructions": [],
        "conversation": [],
        "warnings": [],
        "caveats": [],
        "step": 0,
        "agent_path": [],
        "summary": "",
        "next_action": "planner",
    }
