"""The results that a step gets: the ordinary figures of the tables in hand, and what a model asks for."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import zip_longest

from agents import prompts
from agents.data.dataset import BadQuery, Dataset, dataset_of
from agents.ports import Model, NoGoodReply, Passage, Ports, RawTable, TooLarge
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.retrieval import defused, shared_terms, tokens_in, up_to
from agents.state import AgencyState

SIZEABLE = 30
"""Rows. A smaller table is read whole, so it is worth no call."""
MOST_TABLES, MOST_QUERIES, FEW_SOURCES = 4, 6, 3
SAMPLE_TOKENS, KNOWN_TOKENS, A_REQUEST = 500, 2_000, 1_500
"""Of a table's rows, of the results shown to the model that queries, and of those for a change or a chat."""


class TableQuery(Shape):
    table: int
    sql: str


class Queries(Shape):
    queries: list[TableQuery]


def tables_in(state: AgencyState, ports: Ports, source: str) -> list[RawTable]:
    """A table of which anything is withheld is left out whole, since a sum of the rest would be false."""
    spans = [span for span in state["withheld"] if span["source"] == source]
    return [
        table
        for table in ports.library.tables(source)
        if not any(span["first"] <= table.last and table.origin.position <= span["last"] for span in spans)
    ]


def data_in(tables: Iterable[RawTable]) -> list[Dataset]:
    """Not a manual's table of settings, which has nothing to add up."""
    loaded = ((t, dataset_of(t)) for t in tables if t.is_sheet or len(t.rows) >= SIZEABLE)
    return [data for table, data in loaded if is_numeric(data) or (table.is_sheet and data.size >= 12)]


def is_numeric(data: Dataset) -> bool:
    return any(column.kind == "number" for column in data.columns)


def is_sampled(data: Dataset) -> bool:
    """Whether a few rows will do. Those of a catalogue or a list of answers are read like any text."""
    letters = sum(
        len(value) for c in data.columns if c.kind == "text" for value in map(str, c.values[:SIZEABLE])
    )
    return data.size > 2 * SIZEABLE and is_numeric(data) and letters < 60 * SIZEABLE


def few_sources(sources: Sequence[str]) -> Sequence[str]:
    """Their tables bear on any question, whatever its words."""
    return sources if len(sources) <= FEW_SOURCES else []


def datasets_for(state: AgencyState, ports: Ports, passages: Sequence[Passage]) -> list[Dataset]:
    """Those that these passages are from, and the sheets of a thread that has few sources."""
    named = [source.source for source in ports.library.named()]
    return datasets_among(partial(tables_in, state, ports), named, passages)


def datasets_among(
    tables_of: Callable[[str], list[RawTable]], named: Sequence[str], passages: Sequence[Passage]
) -> list[Dataset]:
    sources = dict.fromkeys([*(passage.source for passage in passages), *few_sources(named)])
    tables = [table for source in sources for table in tables_of(source)]
    read = [t for passage in passages for t in tables if t.holds(passage)]
    return data_in([*dict.fromkeys([*read, *(t for t in tables if t.is_sheet)])][: 2 * MOST_TABLES])[
        :MOST_TABLES
    ]


def with_few_rows(passages: Iterable[Passage], datasets: Sequence[Dataset]) -> list[Passage]:
    sampled, passages = [data for data in datasets if is_sampled(data)], list(passages)
    rows = [p for p in passages if not p.result and any(data.holds(p) for data in sampled)]
    surplus = set(rows[len(up_to(rows, SAMPLE_TOKENS)) :])
    return [passage for passage in passages if passage not in surplus]


def results_for(
    model: Model | None, datasets: Sequence[Dataset], wanted: Sequence[str], tokens: float
) -> list[Passage]:
    """Best first. A model may add queries of its own for what is `wanted`."""
    about = " ".join(wanted)

    def ranked(data: Dataset) -> list[Passage]:
        first, *rest = data.ordinary
        place = {p: at - 4 * min(3, shared_terms(about, p)) for at, p in enumerate(rest)}
        return [first, *sorted(rest, key=place.__getitem__)]

    ordinary = [p for row in zip_longest(*map(ranked, datasets)) for p in row if p]
    known = _fitting(ordinary, min(KNOWN_TOKENS, tokens * 0.7))
    own = asked(model, datasets, wanted, known) if model else []
    return defused(_fitting([*known[:1], *_fitting(own, tokens / 2), *ordinary], tokens))


def results_about(
    state: AgencyState, ports: Ports, text: str, passages: Sequence[Passage], *, may_ask: bool
) -> list[Passage]:
    """For a request or a question. A small table among the passages comes as a result too, to be drawn."""
    model = ports.model if may_ask and ports.has_judge else None
    results = results_for(model, datasets_for(state, ports, passages), [text], A_REQUEST)
    small = (
        t
        for p in passages[:3]
        for t in tables_in(state, ports, p.source)
        if t.holds(p) and len(t.rows) < SIZEABLE
    )
    listed = (data.ordinary[1:2] for data in map(dataset_of, small) if may_ask and is_numeric(data))
    return results or defused(_fitting(next(listed, []), A_REQUEST))


def asked(
    model: Model, datasets: Sequence[Dataset], wanted: Sequence[str], known: Sequence[Passage]
) -> list[Passage]:
    """A query that fails is sent back once."""
    tables = [data for data in datasets if data.size >= SIZEABLE]
    results: list[Passage] = []
    faults: list[tuple[TableQuery, str]] = []
    for _ in range(2 if tables else 0):
        request = prompts.request(
            "queries",
            "fast",
            None,
            reply_tokens=90 * MOST_QUERIES,
            evidence={f"E{n}": passage for n, passage in enumerate(defused(known), 1)},
            schema=schema_of(Queries),
            tables=[(data.origin.heading, data.size, data.schema[:1500], _examples(data)) for data in tables],
            wanted=wanted,
            faults=faults,
            most=len(faults) or MOST_QUERIES,
        )
        try:
            queries = model.ask(request, lambda reply: parsed(Queries, reply)).queries
        except (NoGoodReply, TooLarge):
            break
        faults = []
        for query in queries[:MOST_QUERIES]:
            try:
                if tables[1:] and not 0 < query.table <= len(tables):
                    raise BadQuery("there is no table of that number")
                results.append(tables[query.table - 1 if tables[1:] else 0].ask(query.sql))
            except BadQuery as error:
                faults.append((query, str(error)))
        if not faults:
            break
    return defused(results)


def _examples(data: Dataset) -> str:
    """How the dates and the words are spelled."""
    own = (
        (c.name, [*filter(None, dict.fromkeys(c.values[:2000]))]) for c in data.columns if c.kind != "number"
    )
    return "; ".join(
        f"{name}: {', '.join(repr(v)[:30] for v in some[: 2 if some[8:] else 8])}" for name, some in own
    )[:700]


def _fitting(results: Iterable[Passage], tokens: float) -> list[Passage]:
    kept = []
    for result in dict.fromkeys(results):
        if (size := tokens_in([result])) <= tokens:
            kept.append(result)
            tokens -= size
    return kept
