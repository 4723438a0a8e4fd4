"""A sentence in its place in the piece, and what checking learns about it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from agents.checks.addresses import without_addresses
from agents.checks.code import identifiers
from agents.checks.numerals import numbers
from agents.checks.queries import Query, queries_in
from agents.checks.record import PassageRecord, terms_of
from agents.checks.wording import plain
from agents.data.dataset import Dataset
from agents.piece.types import CHART, Block, Fault, Piece, Section, Sentence
from agents.piece.walk import cited, paragraphs, preface, sentences_in, walk

Role = Literal["prose", "row", "heading", "field", "code", "picture"]
MOST_ELSEWHERE = 150
MOST_ABOVE = 15


class Proof(NamedTuple):
    records: tuple[PassageRecord, ...] = ()
    working: str = ""
    plea: str = ""
    """It is "common" knowledge, or part of an "example"."""


@dataclass(eq=False)
class PlacedClaim:
    sentence: Sentence
    role: Role
    language: str
    marks: list[str]
    """The passages that its paragraph cites. Any of them may be the one behind it."""
    further: list[str]
    """Those that its section cites."""
    paragraph: str = ""
    """The id of that paragraph's first block."""
    heading: str = ""
    before: list[Sentence] = field(default_factory=list)
    """What comes earlier in its paragraph. For a row, the header."""
    above: list[Sentence] = field(default_factory=list)
    """What comes just earlier in its section, where an example may have been set up."""
    syntax: str = ""
    """The language of code."""
    chart: str = ""
    """The source of the chart that it describes."""
    is_unsourced: bool = False
    elsewhere: list[str] = field(default_factory=list)
    """Passages that other parts of the piece cite."""

    backers: list[PassageRecord] = field(default_factory=list)
    """The fewest passages that hold its words, figures and quotations."""
    nearby: list[PassageRecord] = field(default_factory=list)
    """Others that bear on it, nearest first."""
    cited: list[PassageRecord] = field(default_factory=list)
    """The passages of its `marks`, nearest first."""
    rivals: list[PassageRecord] = field(default_factory=list)
    """Passages of other documents on the same matter, which may overrule it."""
    leads: list[PassageRecord] = field(default_factory=list)
    """Passages with the words for which the judge found no source."""
    is_copy: bool = False
    sequel: list[str] = field(default_factory=list)
    """What its source goes on to say, if it is a copy."""
    lacking: list[Query] = field(default_factory=list)
    """What it holds and no passage does."""
    proofs: dict[Query, Proof] = field(default_factory=dict)
    fault: tuple[Fault, str] | None = None
    is_own: bool = False
    """The judge takes it for the writer's own: an image, an example, advice or a transition."""
    named: list[PassageRecord] = field(default_factory=list)
    """Where the judge found it."""
    datasets: list[Dataset] = field(default_factory=list)
    """The tables that it may be about."""
    results: list[PassageRecord] = field(default_factory=list)
    """What was worked out from those, nearest first."""
    is_whole: bool = False
    """The judge takes it for a claim about a whole table."""

    def __post_init__(self) -> None:
        text = self.sentence["text"]
        self.text = without_addresses(plain(text))
        self.terms = terms_of(self.text, self.language)
        in_code = (Query("identifier", name, self.language) for name in identifiers(text, self.syntax))
        self.queries = list(in_code if self.role == "code" else queries_in(text, self.language))

    @property
    def takes_cites(self) -> bool:
        return self.role in ("prose", "row")

    @property
    def unanswered(self) -> list[Query]:
        """The queries that fail it. A name in code is only reported."""
        left = (query for query in self.lacking if query not in self.proofs and query.kind != "identifier")
        return [query for query in left if not (query.is_slight and self.is_own)]

    @property
    def is_explained(self) -> bool:
        """Its backers have most of its words."""
        return bool(self.backers) and len(self.missing(self.backers)) <= max(2, len(self.terms) / 3)

    @property
    def own_figures(self) -> list[float]:
        """Those that a sum may start from: its sound ones, and those of the sentences just before."""
        text = plain(" ".join(sentence["text"] for sentence in [*self.before, self.sentence]))
        doubted = {query.figure.value for query in self.unanswered if query.figure}
        values = (number.value for number in numbers(text, self.language) if number.value not in doubted)
        return list(dict.fromkeys(values))[-8:]

    def missing(self, records: Iterable[PassageRecord]) -> set[str]:
        return self.terms.difference(*(record.stems for record in records))

    def share(self, *records: PassageRecord) -> float:
        """How many of its terms they have, from 0 to 1."""
        return 1 - len(self.missing(records)) / len(self.terms) if self.terms else 0.0


def claims_in(piece: Piece, ids: Collection[str], language: str) -> Iterator[PlacedClaim]:
    """Those of the sentences with these ids, in reading order."""
    written = [section for section in piece["sections"] if section["blocks"]]
    is_unsourced = bool(written) and all(section.get("unsourced") for section in written)
    everywhere = cited(piece)
    for each in walk({**piece, "sections": []}):
        if each.sentence["id"] in ids:
            role: Role = "heading" if each.field == "title" else "field"
            yield PlacedClaim(each.sentence, role, language, [], everywhere, is_unsourced=is_unsourced)
    # The audience and the themes of a plan of posts are the Planner's view, and rest on no source.
    plans = preface(piece) if any("platform" in section for section in piece["sections"]) else []
    for section in piece["sections"]:
        for claim in _claims_of(section, ids, language):
            claim.is_unsourced = section.get("unsourced", False) or section in plans
            claim.elsewhere = everywhere[-MOST_ELSEWHERE:]
            yield claim


def _claims_of(section: Section, ids: Collection[str], language: str) -> Iterator[PlacedClaim]:
    further, heading = _cites(section["blocks"]), section["heading"]
    if heading["id"] in ids:
        yield PlacedClaim(heading, "heading", language, [], further)
    earlier = [heading]
    for blocks in paragraphs(section["blocks"]):
        marks, start = _cites(blocks), len(earlier)
        for block in blocks:
            for sentence in block["sentences"]:
                if sentence["id"] in ids:
                    role = _role(block, sentence)
                    before = (
                        block["sentences"][:1] if role == "row" else earlier[max(start, len(earlier) - 3) :]
                    )
                    place = blocks[0]["id"], heading["text"], before, earlier[-MOST_ABOVE:]
                    chart = block["source"] if block.get("source", "").startswith(CHART) else ""
                    yield PlacedClaim(
                        sentence, role, language, marks, further, *place, block.get("language", ""), chart
                    )
                earlier.append(sentence)


def _cites(blocks: Iterable[Block]) -> list[str]:
    return list(dict.fromkeys(id_ for sentence in sentences_in(blocks) for id_ in sentence["cites"]))


def _role(block: Block, sentence: Sentence) -> Role:
    if block["kind"] == "table":
        return "heading" if sentence is block["sentences"][0] else "row"
    if block["kind"] == "paragraph":
        return "prose"
    return "picture" if block["kind"] == "figure" else "code"
