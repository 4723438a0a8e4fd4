"""What the user asked for. It is part of the state, and plain JSON."""

from dataclasses import dataclass
from typing import Literal, NotRequired

from typing_extensions import TypedDict

Citations = Literal["numbered", "links", "none"]
Depth = Literal["standard", "deep"]
Field = Literal["search_title", "description", "subject", "preview", "date"]


class Format(TypedDict):
    name: str
    kind: Literal["factual", "opinion", "marketing", "posts", "thread"]
    words: int
    section_words: int
    citations: Citations
    may_repeat: list[Literal["call_to_action", "facts"]]
    structure: str
    style: str
    opening: str
    closing: str
    fields: list[Field]
    """What goes with the piece. Posts take only a date."""
    call_to_action: bool
    """It ends on the client's."""
    plan: bool
    """Audience and Themes stand ahead of its posts."""
    titled: bool
    """Its title is printed."""
    own_voice: bool
    """The client is speaking, so their own files are not cited."""


class Platform(TypedDict):
    name: str
    characters: int
    words: int
    style: str


class Term(TypedDict):
    say: str
    instead_of: str


class Voice(TypedDict):
    guide: str
    """As much of the guides as the Writer is shown."""
    tone: str
    """Learnt from the client's posts. Unlike a guide, it vouches for no fact."""
    habits: NotRequired[list[str]]
    """Learnt from the client's corrections. They vouch for no fact either."""
    banned: list[str]
    terms: list[Term]
    """What to say in place of some of the banned phrases."""
    unread: list[str]
    """Whole guides that the fast model has yet to read into rules."""


class Link(TypedDict):
    url: str
    title: str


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
    sections: int
    """How many the piece must have, or 0 to leave it to the Planner."""
    depth: Depth
    keyword: str
    start: str
    """The first post's day in ISO 8601, or empty."""
    call_to_action: str
    required: list[str]
    """The client's lines, which code places word for word in each piece and post."""
    facts: list[str]
    """The client's, which the piece may use and need not."""
    links: list[Link]
    """The client's own, and those pages of its site that the Planner chose."""
    pages: NotRequired[list[Link]]
    """The shortlist that it chooses from."""


@dataclass(frozen=True)
class Traits:
    """What a format's `kind` means for the work."""

    factual: bool = False
    """It is as long as its sources can fill, and notes alone do not carry it."""
    selling: bool = False
    """It speaks for the client, whose own words need no other source."""
    carries_notes: bool = False
    """Every price, date and link of the notes must be in it."""
    posts: bool = False
    """Its parts are posts, each within a platform's limit."""
    chained: bool = False
    """Its posts are read in a row, so each follows on and only the last one closes."""


KINDS = {
    "factual": Traits(factual=True),
    "opinion": Traits(),
    "marketing": Traits(selling=True, carries_notes=True),
    "posts": Traits(selling=True, posts=True),
    "thread": Traits(selling=True, posts=True, chained=True),
}


def traits(form: Format) -> Traits:
    return KINDS[form["kind"]]


def speaks_for_the_client(form: Format) -> bool:
    return form["own_voice"] or traits(form).selling


def language_tag(brief: Brief) -> str:
    """With its region or script, if it has one, as in pt-BR."""
    return brief["variety"] or brief["language"]


def no_voice() -> Voice:
    return {"guide": "", "tone": "", "banned": [], "terms": [], "unread": []}


def vouched_in(voice: Voice) -> str:
    """A guide less its quoted samples, which may name last year's price. A quoted link stays."""
    return "\n".join(line for line in voice["guide"].splitlines() if line[:1] != ">" or "://" in line)


def stated(brief: Brief) -> list[str]:
    """What the user wrote. A fact or a link that stands here needs no other source."""
    own = [brief["topic"], brief["audience"], brief["notes"], brief["keyword"], vouched_in(brief["voice"])]
    links = [f"{link['title']} {link['url']}".strip() for link in brief["links"]]
    return [text for text in (*own, *brief["facts"], brief["call_to_action"], *links) if text]
