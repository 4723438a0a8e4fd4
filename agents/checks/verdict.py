"""The finding on one sentence, as the state holds it."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

Ruling = Literal["supported", "unsupported", "no_claim"]
CheckedBy = Literal["code", "judge", "guess"]


class Verdict(TypedDict):
    ruling: Ruling
    by: CheckedBy
    """A guess rests on shared words alone, for want of a judge."""
    reason: NotRequired[str]
    """Why it is unsupported."""
    working: NotRequired[list[str]]
    """The arithmetic behind figures that no passage states, as code worked it out."""
    common: NotRequired[list[str]]
    """Names that no passage has, which the judge passed as common knowledge."""
    unnamed: NotRequired[list[str]]
    """Functions, flags and settings in a piece of code that no source names."""


def failed(verdict: Verdict) -> bool:
    return verdict["ruling"] == "unsupported"


def confirmed(verdict: Verdict) -> bool:
    return verdict["ruling"] == "supported" and verdict["by"] != "guess"
