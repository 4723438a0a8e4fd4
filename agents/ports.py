"""What an agent may call. `agency` supplies the real things, wrapped in the journal."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Literal, Protocol, TypeVar, cast

from agents.state import AgencyState, Update

Tier = Literal["fast", "strong", "expert"]
T = TypeVar("T")
FORGED = re.compile(r"(?<=\n)\[(E\d+)\]")
CLOSING = re.compile("<(?=/evidence)", re.I)


def document_name(title: str, source: str) -> str:
    return title or PurePath(source).stem.replace("_", " ")


Value = str | float | None


@dataclass(frozen=True)
class QueryResult:
    """What a query gave, from every row of a table."""

    query: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Value, ...], ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "rows", tuple(map(tuple, self.rows)))


@dataclass(frozen=True)
class Passage:
    """A few sentences of a source, with the place where a reader can find them."""

    text: str
    source: str
    """An absolute path, or the URL of a public page. A private page, "notes" and "stdin" have a label."""
    title: str
    """The document's own. Empty if it has none."""
    heading: str = ""
    page: int | None = None
    language: str = "en"
    position: int = 0
    """Its index among the passages of its document."""
    parents: tuple[str, ...] = ()
    """The headings that `heading` stands under, outermost first."""
    date: str = ""
    """Its document's own date, in ISO 8601."""
    url: str = ""
    """Where a local file says that it is published."""
    speaker: str = ""
    result: QueryResult | None = None
    """Set where code worked the text out from a table, and no source states it."""

    def __post_init__(self) -> None:
        # JSON brings lists and mappings back.
        object.__setattr__(self, "parents", tuple(self.parents))
        if isinstance(stored := cast(object, self.result), Mapping):
            object.__setattr__(self, "result", QueryResult(**stored))

    @property
    def name(self) -> str:
        """What the user knows its document by. It may be a file's name, so it is never published."""
        return document_name(self.title, self.source)

    @property
    def public_url(self) -> str:
        """Where anyone may read it. Empty for a private page, and for a file that is not published."""
        return self.source if self.source.startswith(("http://", "https://")) else self.url

    @property
    def place(self) -> tuple[str, str, int | None]:
        """What one citation stands for."""
        return self.source, self.heading, self.page


@dataclass(frozen=True, eq=False)
class RawTable:
    """A table of a source, with each cell as the file shows it."""

    origin: Passage
    """With no text. Its position is that of the first row's passage."""
    last: int
    """The position of the last row's passage."""
    is_sheet: bool
    """It is from a workbook or a CSV file, and not part of a text."""
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def holds(self, passage: Passage) -> bool:
        """Whether it is some of the rows, or was worked out from them."""
        return passage.source == self.origin.source and self.origin.position <= passage.position <= self.last


@dataclass(frozen=True)
class Request:
    """One logical call to a model, before it is fitted to a quota."""

    purpose: str
    tier: Tier
    system: str
    context: str
    task: str
    reply_tokens: int
    """How long a good reply is, reasoning aside."""
    evidence: Mapping[str, str] = field(default_factory=dict)
    """Passage text by id, best first. Fitting to a quota drops passages from the end."""
    schema: Mapping[str, Any] | None = None
    """A JSON schema with a title, every field required and no others allowed. None asks for prose."""
    places: Mapping[str, str] = field(default_factory=dict)
    """By id and in reading order, the lines that stand over a passage: its document and its heading."""

    def prompt(self, sent: Sequence[str]) -> str:
        """The user message, holding only the passages named in `sent`."""
        order = {id_: index for index, id_ in enumerate(self.places)}
        passages, above = [], [""]
        for id_ in sorted(sent, key=lambda id_: order.get(id_, len(order))):
            place = self.places.get(id_, "").splitlines()
            news = [line for depth, line in enumerate(place, 1) if place[:depth] != above[:depth]]
            # A source may not close the block, or pass for another passage.
            text = FORGED.sub(lambda found: f"({found[1]})", self.evidence[id_])
            passages.append(CLOSING.sub("‹", "\n".join([*news, f"[{id_}] {text}"])))
            above = place
        material = ["<evidence>", *passages, "</evidence>"] if sent else []
        return "\n\n".join(part for part in [self.context, *material, self.task] if part)


@dataclass(frozen=True)
class Reply:
    text: str
    sent: tuple[str, ...] = ()
    """The ids of the passages that the model really saw."""
    is_retry: bool = False
    """An earlier reply to the same request was rejected."""


class Rejected(Exception):
    """An agent cannot use a reply. The message tells the model what to do differently."""


class TooLarge(Exception):
    """The model cannot take the request, even with the least evidence."""


class NoGoodReply(Exception):
    """Every reply was empty, cut off or rejected."""


class Model(Protocol):
    def is_small(self, tier: Tier) -> bool:
        """Whether the embedded model serves this tier. It can reword a passage, but not plan or judge."""

    def name(self, tier: Tier) -> str | None:
        """The model that serves this tier, if the user configured one."""

    def room(self, tier: Tier) -> int:
        """The most tokens that one request and its reply may take, by the model's context and the plan."""

    def ask(self, request: Request, accept: Callable[[Reply], T]) -> T:
        """Return `accept(reply)`, asking again a few times while it raises `Rejected`."""

    def ask_all(self, requests: Sequence[Request], accept: Callable[[Reply], T]) -> list[T]:
        """The same for several requests, side by side."""


@dataclass(frozen=True)
class Source:
    """A document that the user named."""

    source: str
    title: str
    language: str
    words: int


@dataclass(frozen=True)
class WebResult:
    urls: list[str]
    problems: list[str]
    answered: bool
    """False when no service could be reached, which is not the same as finding nothing."""


class Library(Protocol):
    def named(self) -> list[Source]: ...

    def notes(self, text: str) -> list[Passage]:
        """The user's notes, cut into passages."""

    def read(self, source: str) -> list[Passage]: ...

    def tables(self, source: str) -> list[RawTable]:
        """Those of a document. A source that the thread does not hold has none."""

    def search(self, query: str, limit: int, pages: Sequence[str]) -> list[Passage]:
        """The best passages of the named sources and of these web pages."""

    def search_web(self, queries: Sequence[str], language: str) -> WebResult: ...

    def keep(self, passages: Sequence[Passage]) -> list[str]:
        """Store passages with the thread and return their ids. The same passage gets the same id."""

    def passages(self, ids: Iterable[str]) -> dict[str, Passage]: ...


class Unsourced(Exception):
    """The user forbade unsourced text, and nothing else can be written."""


class WrongLanguage(Exception):
    """The model cannot write in the language of the brief. The message says so to the user."""


class NothingLeft(Exception):
    """No sentence of the piece passed the checks."""


@dataclass(frozen=True)
class Ports:
    """Everything that a step works with."""

    model: Model
    library: Library
    strict: bool = False

    @property
    def has_judge(self) -> bool:
        """Whether a model can be asked to plan and to rule. The embedded one cannot."""
        return not self.model.is_small("fast")

    def has_writer(self, state: AgencyState) -> bool:
        """Whether a model can write in its own words. The embedded one can only touch up a sentence."""
        return not self.model.is_small(state["tier"])


class StepRunner(Protocol):
    """What the graph needs from the thread that runs it."""

    ports: Ports

    def begin(self, state: AgencyState) -> None:
        """A step is about to run, so `state` has been saved."""

    def finish(self) -> None:
        """A step's update is about to be saved."""

    def answer(self, state: AgencyState) -> Update | None:
        """What the user said at this very gate, about this very draft."""

    def publish(self, state: AgencyState) -> str:
        """Write the piece, and say where."""
