"""A piece as every format receives it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from agents.ports import Passage


@dataclass(frozen=True)
class Claim:
    """One sentence and the Editor's finding on it."""

    text: str
    verdict: Literal["supported", "unsupported", "no_claim", "unchecked"]
    """Only the user's own edits can be unsupported, and only a draft unchecked."""
    checked_by: Literal["code", "judge", "guess", ""]
    evidence: tuple[str, ...]
    reason: str = ""
    confirmed: bool = False
    """Supported, and by more than a guess from shared words."""
    working: tuple[str, ...] = ()
    """The arithmetic behind figures that no passage states."""
    common: tuple[str, ...] = ()
    """Names that no passage has, which passed as common knowledge."""
    unnamed: tuple[str, ...] = ()
    """Functions, flags and settings in its code that no source names."""

    @property
    def is_reported(self) -> bool:
        return self.verdict != "no_claim" or bool(self.working or self.common or self.unnamed)


@dataclass(frozen=True)
class Cut:
    text: str
    reason: str


@dataclass(frozen=True)
class Part:
    id: str
    heading: str
    """Empty for the opening, and for a part that runs on from the one before."""
    level: int
    """2 or 3."""
    text: str
    """Markdown that cites as [E12]. It may be empty under a heading that has subsections."""
    unsourced: bool
    claims: tuple[Claim, ...]
    cuts: tuple[Cut, ...]
    typed: tuple[str, ...] = ()
    """Markup that the user typed, from `EditedPart.typed`. Markdown output leaves it live."""
    keeps_lines: bool = False
    """Each line of a post is a line on its platform."""
    platform: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Such as a post's date."""
    unprinted_heading: str = ""
    """What the thread calls a post that stands alone."""


@dataclass(frozen=True)
class Report:
    claims: int
    matched: int
    judged: int
    repaired: int
    cut: int
    flagged: int
    """Unsupported claims in the user's own edits, which are kept."""
    copied: float
    """The share of words copied from sources in long runs."""
    confirmed: int = 0


@dataclass(frozen=True)
class Piece:
    title: str
    description: str
    language: str
    citations: Literal["numbered", "links", "none"]
    parts: tuple[Part, ...]
    passages: Mapping[str, Passage]
    report: Report
    warnings: tuple[str, ...]
    draft: bool
    front_matter: bool
    own_front_matter: str = ""
    """What the user typed there. It takes the place of the generated one."""
    numbering: Literal["document", "place"] = "document"
    """What a number stands for. By place, every sentence shows its own mark, as in release 0.1.0."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Such as an email's subject."""
    titled: bool = True
    """Whether the title is printed. An email or a single post is pasted without one."""
    reported: bool = True
    """Whether HTML and JSON hold the Editor's report and quote the passages."""
    other_cuts: tuple[tuple[str, Cut], ...] = ()
    """From sections of which nothing is left, each with its section's id."""
    format: str = ""
    """Its name, such as "newsletter"."""

    @property
    def keeps_lines(self) -> bool:
        return any(part.keeps_lines for part in self.parts)
