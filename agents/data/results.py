"""The results that a step gets: the ordinary figures of the tables in hand, and what a model asks for."""

from collections.abc import Iterable, Sequence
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
SAMPLE_TOKENS, KNOWN_TOKENS = 500, 2_000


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
    letters = sum(len(value) for c in data.columns if c.kind == "text" for value in map(str, c.values[:SIZEABLE]))
    return data.size > 2 * SIZEABLE and is_numeric(data) and letters < 60 * SIZEABLE


def few_sources(sources: Sequence[str]) -> Sequence[str]:
    """Their tables bear on any question, whatever its words."""
    return sources if len(sources) <= FEW_SOURCES else []


def datasets_for(state: AgencyState, ports: Ports, passages: Sequence[Passage]) -> list[Dataset]:
    """Those that these passages are from, and the sheets of a thread that has few sources."""
    named = few_sources([source.source for source in ports.library.named()])
    sources = dict.fromkeys([*(passage.source for passage in passages), *named])
    tables = [table for source in sources for table in tables_in(state, ports, source)]
    read = [t for passage in passages for t in tables if t.holds(passage)]
    return data_in([*dict.fromkeys([*read, *(t for t in tables if t.is_sheet)])][: 2 * MOST_TABLES])[:MOST_TABLES]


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


def asked(model: Model, datasets: Sequence[Dataset], wanted: Sequence[str], known: Sequence[Passage]) -> list[Passage]:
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
    own = ((c.name, [*filter(None, dict.fromkeys(c.values[:2000]))]) for c in data.columns if c.kind != "number")
    return "; ".join(f"{name}: {', '.join(repr(v)[:30] for v in some[: 2 if some[8:] else 8])}" for name, some in own)[:700]


def _fitting(results: Iterable[Passage], tokens: float) -> list[Passage]:
    kept = []
    for result in dict.fromkeys(results):
        if (size := tokens_in([result])) <= tokens:
            kept.append(result)
            tokens -= size
    return kept
