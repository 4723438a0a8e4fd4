"""Which passages are new, and which are gone. One that has changed is both."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property

from agents.brief import Brief
from agents.excerpts import trail_of
from agents.piece.types import Span
from agents.ports import Passage
from agents.stale.nearness import Nearness
from agents.text.words import plain_words

CLIENT_TITLE = "The client's own facts"
IMPORTED = "the imported post"
Identity = tuple[str, ...]


@dataclass
class SourceChanges:
    """To an audit, every passage is new."""

    new: list[Passage] = field(default_factory=list)
    gone: list[Passage] = field(default_factory=list)
    """Of those that the piece was written from."""
    moved: dict[Passage, Passage] = field(default_factory=dict)
    """The same words under the same headings, in another file."""

    def __bool__(self) -> bool:
        return bool(self.new or self.gone)

    @cached_property
    def among_new(self) -> Nearness:
        return Nearness(self.new)

    def successors(self, old: Passage) -> list[Passage]:
        """What is most like it now. Only the judge can say whether that is about the same thing."""
        if old in self.moved:
            return [self.moved[old]]
        if old.result:
            same = [new for new in self.new if new.result and new.result.query == old.result.query]
            return [new for new in same if (new.source, new.heading) == (old.source, old.heading)][
                :1
            ] or same[:1]
        return self.among_new.nearest(" ".join([*trail_of(old), old.text]), limit=1)


def identity(passage: Passage) -> Identity:
    """Its words and what they stand under. A row's number and a passage's position are no part of it."""
    return passage.source, passage.title, passage.speaker, *trail_of(passage), " ".join(passage.text.split())


def identities(passages: Iterable[Passage]) -> set[Identity]:
    """Each also as 0.1.0 kept it, with its own heading only."""
    return {key for p in passages for key in (identity(p), (p.source, p.heading, p.text))}


def stands(passage: Passage, now: set[Identity]) -> bool:
    return identity(passage) in now or (
        not passage.parents and (passage.source, passage.heading, passage.text) in now
    )


def changes_between(left: Iterable[Passage], came: Iterable[Passage]) -> SourceChanges:
    """From the passages that have left their documents, and those that have come into one."""
    arrivals = {identity(passage): passage for passage in came}
    elsewhere = {key[1:]: passage for key, passage in arrivals.items()}
    moved = {old: elsewhere[identity(old)[1:]] for old in left if identity(old)[1:] in elsewhere}
    settled = set(moved.values())
    return SourceChanges(
        [passage for passage in arrivals.values() if passage not in settled],
        [old for old in dict.fromkeys(left) if old not in moved],
        moved,
    )


def client_lines(brief: Brief) -> list[str]:
    links = [f"{link['title']} {link['url']}".strip() for link in brief["links"]]
    return [line for line in (*brief["facts"], brief["call_to_action"], *brief["required"], *links) if line]


def is_among(text: str, lines: Iterable[str]) -> bool:
    """Whether a sentence is part of one of these lines, though its address may have been made a link."""
    words = set(plain_words(text)) - {"https", "mailto"}
    return any(words <= set(plain_words(line)) for line in lines)


def is_citable(passage: Passage) -> bool:
    """Whether it is from a source. The user's own words reach the checks in their latest form."""
    return passage.title != CLIENT_TITLE and passage.source not in ("notes", IMPORTED)


def client_passages(lines: Iterable[str], source: str, language: str) -> list[Passage]:
    return [Passage(line, source, CLIENT_TITLE, language=language or "en") for line in lines]


def still_withheld(spans: Sequence[Span], then: Sequence[Passage], now: Sequence[Passage]) -> list[Span]:
    """Where the withheld parts of one document are in its new version. Text added to one is withheld too."""
    hidden = {at for span in spans for at in range(span["first"], span["last"] + 1)}
    texts = {passage.text for passage in then if passage.position in hidden}
    found = {passage.position for passage in now if passage.text in texts}
    pairs = SequenceMatcher(None, [p.text for p in then], [p.text for p in now], autojunk=False)
    for kind, start, end, first, last in pairs.get_opcodes():
        if kind != "equal":
            beside = {then[at].heading for at in (start - 1, end) if at in hidden and at < len(then)}
            is_rewritten = not hidden.isdisjoint(range(start, end))
            found |= {at for at in range(first, last) if is_rewritten or now[at].heading in beside}
    return [{"source": spans[0]["source"], "first": at, "last": at} for at in sorted(found)]


def without_withheld(passages: Iterable[Passage], spans: Iterable[Span]) -> list[Passage]:
    hidden = {(span["source"], at) for span in spans for at in range(span["first"], span["last"] + 1)}
    return [passage for passage in passages if (passage.source, passage.position) not in hidden]
