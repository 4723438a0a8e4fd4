"""What an audit found, grouped by fact."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from agency.audits.pages import Page
from agency.render.syntax import plain_text
from agency.revisions.staleness import date_of
from agents.ports import Passage
from agents.stale.rulings import Standing
from agents.stale.suspects import Suspect


@dataclass(frozen=True)
class Mention:
    """A sentence of a page that gives a fact as it no longer is."""

    page: str
    """Its path or its address."""
    title: str
    url: str
    """Empty unless anyone may open the page."""
    sentence: str
    proposal: str
    """Empty when nothing true is left of it."""


@dataclass(frozen=True)
class ChangedFact:
    now: str
    """The source's own words."""
    passage: Passage
    date: str
    mentions: list[Mention] = field(default_factory=list)
    old: str = ""
    """The words of an older source that still stands, if there is one."""
    old_passage: Passage | None = None
    old_date: str = ""


@dataclass(frozen=True)
class Audit:
    facts: list[ChangedFact]
    """Those on the most pages come first."""
    pages: int
    pages_left: int
    """Of those, how many the model has yet to read in full."""
    pages_unread: int
    """Others, which could not be fetched or opened."""
    unsure: list[Mention]
    """The model objected to these, but quoted words that no source has."""
    estimate: str
    """What this run was expected to take."""
    reason: str = ""
    """Why it stopped early."""
    path: str | None = None


def mention(page: Page, suspect: Suspect, proposal: str = "") -> Mention:
    title, sentence = plain_text(page.title), plain_text(suspect.sentence["text"])
    return Mention(page.source, title, page.public_url, sentence, plain_text(proposal))


def by_fact(found: Iterable[tuple[Page, Suspect, Standing]]) -> list[ChangedFact]:
    facts: dict[tuple[Passage, str], ChangedFact] = {}
    for page, suspect, standing in found:
        if standing.ruling == "contradicted" and (passage := standing.passage):
            old = standing.older_words(suspect), standing.older, date_of(standing.older)
            first = ChangedFact(standing.now, passage, date_of(passage), [], *old)
            fact = facts.setdefault((passage, standing.now), first)
            fact.mentions.append(mention(page, suspect, standing.proposal))
    return sorted(facts.values(), key=lambda fact: -len({each.page for each in fact.mentions}))
