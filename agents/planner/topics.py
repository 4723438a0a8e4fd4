"""What a client should publish next. The model proposes, and code keeps what the sources bear out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from pydantic import Field

from agents import prompts
from agents.checks.addresses import addresses
from agents.checks.numerals import numbers
from agents.excerpts import first_words
from agents.planner.site_pages import shortlist
from agents.ports import Model, Passage
from agents.prompts.notation import plain_line
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.researcher.source_map import SourceMap
from agents.retrieval import shared_terms
from agents.text.language import language_name
from agents.text.likeness import likeness
from agents.text.sentences import split_sentences
from agents.text.words import fold, one_line, words_to_tokens

AT_ONCE, SPARE_TOPICS = 10, 2
IDLE_ROUNDS = 2
"""The sources count as used up once so many requests have given no new topic."""
WORDS_A_TOPIC = 55
PAGES_SHOWN, PAGES_A_TOPIC, QUERIES_SHOWN = 40, 8, 30
SAME_TITLE = 0.8
LONGEST_TOPIC, LONGEST_KEYWORD = 200, 100
MANY_IMPRESSIONS = 50


class SearchQuery(NamedTuple):
    text: str
    impressions: int
    position: float

    @property
    def is_near(self) -> bool:
        """Many see it, and it just misses the first page."""
        return 10 < self.position <= 20 and self.impressions >= MANY_IMPRESSIONS

    def __str__(self) -> str:
        return f"“{self.text}”: {self.impressions:,} impressions at position {self.position:g}."


class Idea(Shape):
    topic: str
    format: Literal["blog", "howto", "comparison", "article", "announcement", "opinion", "case-study"]
    keyword: str = ""
    parts: list[int] = Field(default_factory=list)
    why: str = ""


class CoveredIdea(Shape):
    page: int
    keyword: str = ""
    advice: str = ""


class UnsupportedIdea(Shape):
    topic: str
    keyword: str = ""
    question: str


class Topics(Shape):
    private: list[int] = Field(default_factory=list)
    updates: list[CoveredIdea] = Field(default_factory=list)
    gaps: list[UnsupportedIdea] = Field(default_factory=list)
    pieces: list[Idea]


class Overlap(Shape):
    topic: int
    page: int


class Overlaps(Shape):
    flagged: list[Overlap]


@dataclass(frozen=True)
class PlannedPiece:
    topic: str
    format: str
    keyword: str
    sources: list[str]
    why: str
    date: str = ""


@dataclass(frozen=True)
class PageUpdate:
    page: str
    """An address, or "thread 3"."""
    title: str
    why: str


@dataclass(frozen=True)
class ClientQuestion:
    topic: str
    question: str


@dataclass
class ContentPlan:
    pieces: list[PlannedPiece] = field(default_factory=list)
    updates: list[PageUpdate] = field(default_factory=list)
    questions: list[ClientQuestion] = field(default_factory=list)
    path: str | None = None


@dataclass
class TopicPlanner:
    model: Model
    source_map: SourceMap
    covered: Mapping[str, str]
    """The titles of the client's pages and threads."""
    queries: Sequence[SearchQuery]
    audience: str
    language: str

    def plan(self, count: int) -> ContentPlan:
        """Fewer pieces than `count` if the sources hold no more."""
        plan, seen, idle_rounds = ContentPlan(), list[str](), 0
        while len(plan.pieces) < count and idle_rounds < IDLE_ROUNDS:
            # A few spare ones, since some turn out to be covered or unsupported.
            wanted = min(AT_ONCE, count - len(plan.pieces)) + SPARE_TOPICS
            ideas = self._propose(plan, wanted, seen, is_retry=idle_rounds > 0)
            pieces = self._uncovered(plan, [*self._supported(plan, ideas, seen)][:wanted])
            plan.pieces += pieces
            idle_rounds += not pieces
        plan.pieces = sorted(plan.pieces, key=self._demand, reverse=True)[:count]
        return plan

    def _propose(self, plan: ContentPlan, wanted: int, seen: Sequence[str], *, is_retry: bool) -> list[Idea]:
        queries = sorted(self.queries, key=lambda query: (not query.is_near, -query.impressions))
        queries = [query for query in queries if len(query.text) <= LONGEST_KEYWORD][:QUERIES_SHOWN]
        pages = shortlist(" ".join(query.text for query in queries), self.covered, PAGES_SHOWN)
        request = prompts.request(
            "topics",
            "strong",
            None,
            reply_tokens=words_to_tokens(WORDS_A_TOPIC * (wanted + 3), self.language),
            schema=schema_of(Topics),
            audience=first_words(self.audience, 80),
            language=language_name(self.language),
            pages=self._titles(pages),
            queries=queries,
            seen=[first_words(topic, 14) for topic in seen],
            wanted=wanted,
            is_retry=is_retry,
        )
        reply = self.model.ask(
            replace(request, evidence=self.source_map.documents), lambda reply: parsed(Topics, reply)
        )
        for update in reply.updates:
            if 1 <= update.page <= len(pages) and (why := self._reason(update.keyword, update.advice)):
                self._advise(plan, pages[update.page - 1], why)
        for gap in reply.gaps:
            if topic := plain_line(gap.topic):
                self._ask_client(plan, topic, self._reason(gap.keyword, gap.question))
        return [idea for idea in reply.pieces if not set(idea.parts) & set(reply.private)]

    def _supported(self, plan: ContentPlan, ideas: Sequence[Idea], seen: list[str]) -> Iterator[PlannedPiece]:
        for idea in ideas:
            topic, keyword = plain_line(idea.topic), one_line(idea.keyword)
            if not 0 < len(topic) <= LONGEST_TOPIC or any(likeness(topic, t) >= SAME_TITLE for t in seen):
                continue
            seen.append(topic)
            passages = [p for part in self.source_map.numbered(idea.parts) for p in part.passages]
            if not any(p.language != self.language or shared_terms(topic, p) for p in passages):
                self._ask_client(plan, topic, self._reason(keyword, ""))
            elif self._adds_no_fact(topic, passages):
                is_usable = len(keyword) <= LONGEST_KEYWORD and self._adds_no_fact(keyword, passages)
                sources = list(dict.fromkeys(passage.source for passage in passages))
                why = self._reason(keyword, idea.why) or "The sources support it, and no page covers it."
                yield PlannedPiece(topic, idea.format, keyword if is_usable else "", sources, why)

    def _adds_no_fact(self, text: str, passages: Sequence[Passage]) -> bool:
        """A figure or a link in a brief counts as the user's word, and is never checked."""
        known = {n.value for p in passages for n in numbers(f"{p.heading} {p.text}", p.language)}
        own = {number.value for number in numbers(text, self.language) if number.in_digits}
        return own <= known and not addresses(text)

    def _uncovered(self, plan: ContentPlan, pieces: Sequence[PlannedPiece]) -> list[PlannedPiece]:
        """The first call saw only some of a large site, so each topic is held against its nearest pages."""
        near = [shortlist(f"{p.topic} {p.keyword}", self.covered, PAGES_A_TOPIC) for p in pieces]
        if not (pages := list(dict.fromkeys(page for own in near for page in own))):
            return [*pieces]
        request = prompts.request(
            "overlaps",
            "fast",
            None,
            reply_tokens=200,
            schema=schema_of(Overlaps),
            pages=self._titles(pages),
            pieces=pieces,
        )
        flagged = self.model.ask(request, lambda reply: parsed(Overlaps, reply)).flagged
        same = {each.topic: pages[each.page - 1] for each in flagged if 1 <= each.page <= len(pages)}
        for number, piece in enumerate(pieces, 1):
            twins = (page for page in pages if likeness(piece.topic, self.covered[page]) >= SAME_TITLE)
            if twin := next(twins, None):
                same[number] = twin
            if number in same:
                why = f"{self._reason(piece.keyword, '')} It covers “{piece.topic}” already."
                self._advise(plan, same[number], why.strip())
        return [piece for number, piece in enumerate(pieces, 1) if number not in same]

    def _titles(self, pages: Sequence[str]) -> list[str]:
        return [first_words(self.covered[page], 20) for page in pages]

    def _advise(self, plan: ContentPlan, page: str, why: str) -> None:
        if all(update.page != page for update in plan.updates):
            plan.updates.append(PageUpdate(page, self.covered[page], why))

    def _ask_client(self, plan: ContentPlan, topic: str, question: str) -> None:
        if all(likeness(topic, each.topic) < SAME_TITLE for each in plan.questions):
            usual = "" if question.endswith(("?", "？")) else "Is there a document on this?"
            plan.questions.append(ClientQuestion(topic, f"{question} {usual}".strip()))

    def _query(self, keyword: str) -> SearchQuery | None:
        return next((q for q in self.queries if fold(q.text) == fold(one_line(keyword)).strip('"“”')), None)

    def _demand(self, piece: PlannedPiece) -> int:
        return query.impressions if (query := self._query(piece.keyword)) and query.is_near else 0

    def _reason(self, keyword: str, said: str) -> str:
        """Code writes the figures. A sentence of the model's that holds one is left out."""
        plain = (
            sentence
            for sentence in split_sentences(plain_line(said))
            if not any(n.in_digits or n.value > 10 for n in numbers(sentence, self.language))
        )
        return " ".join([str(self._query(keyword) or ""), *plain]).strip()
