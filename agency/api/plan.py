"""A calendar of what to write for a client, which `batch` runs as it is."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from agency.api.search import indexed
from agency.briefs.client_file import Client, load_client, owner_of, saved_files
from agency.briefs.orders import day_of
from agency.briefs.own_pages import page_titles
from agency.briefs.search_data import read_search_data
from agency.errors import InputError, ModelError
from agency.models.lineup import choose_models, is_embedded, require_ready
from agency.options import Day
from agency.render.as_csv import FORMULA_OPENINGS
from agency.runs.calls import threadless
from agency.runs.delivery import require_free, require_writable, write
from agency.runs.session import Session, open_session
from agency.runs.watching import Stop, Watcher
from agency.sources.given import StrPath, is_url, located
from agents.planner.topics import ContentPlan, PlannedPiece, SearchQuery, TopicPlanner
from agents.researcher.source_map import SourceMap, map_of, parts_of
from agents.retrieval import defused
from agents.state import FREE_ROOM
from agents.text.language import language_code
from agents.text.words import counted

MOST_PIECES = 40
MONTH_DAYS = 26
"""From a Monday to the fourth Friday."""
MAP_TOKENS, MOST_MAP_TOKENS = 2_900, 12_000
TOKENS_A_DOCUMENT = 100


def plan(
    client: StrPath,
    *,
    pieces: int = 8,
    start: Day | None = None,
    search_data: StrPath | None = None,
    out: StrPath | None = None,
    model: str | None = None,
    force: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> ContentPlan:
    """A month of topics, with pages to update and questions for the client."""
    with open_session(watcher, stop) as session:
        settings, ledger = session.settings, session.store.ledger
        first = day_of(start) if start else date.today() + timedelta(7 - date.today().weekday())
        owner, models = load_client(client, settings), choose_models(settings, model)
        path, id_ = Path(out).expanduser().absolute() if out else None, owner_of(owner.path)
        _require_enough(owner, pieces, models, path)
        require_ready(models, settings)
        require_free(ledger, id_, str(path) if path else None, force=force)
        queries, urls = read_search_data(Path(search_data).expanduser()) if search_data else ([], [])
        with threadless(session, models, id_) as asked:
            tokens = MOST_MAP_TOKENS if asked.room("strong") > 3 * FREE_ROOM else MAP_TOKENS
            source_map = _map(session, owner, queries, tokens)
            language = language_code(owner.language) or source_map.parts[0].passages[0].language
            covered = _threads(session, owner) | page_titles(dict.fromkeys(urls, "") | owner.pages)
            result = TopicPlanner(asked, source_map, covered, queries, owner.audience, language).plan(pieces)
        if not (result.pieces or result.updates or result.questions):
            raise ModelError("The model proposed no usable topic. Add sources, or try another --model.")
        if len(result.pieces) < pieces:
            found = counted(len(result.pieces), "new topic")
            session.watcher.warn(f"The sources gave {found}, not {pieces}. For more, add sources.")
        days = (first + timedelta(n * MONTH_DAYS // len(result.pieces)) for n in range(len(result.pieces)))
        result.pieces = [
            replace(piece, date=_working_day(day, first))
            for piece, day in zip(result.pieces, days, strict=True)
        ]
        if path and result.pieces:
            name = owner.name if Path(owner.path) in saved_files(settings) else _cell(owner.path, path.parent)
            require_free(ledger, id_, str(path), force=force)
            write(ledger, id_, path, _as_csv(result.pieces, name, path.parent).encode("utf-8-sig", "replace"))
            result.path = str(path)
        return result


def _require_enough(client: Client, pieces: int, models: dict[str, str], out: Path | None) -> None:
    if type(pieces) is not int or not 1 <= pieces <= MOST_PIECES:
        raise InputError(f"--pieces must be a whole number from 1 to {MOST_PIECES}, not {pieces!r}.")
    if not client.sources:
        raise InputError(f"A plan is drawn from the client's sources. Add some to {client.path}.")
    if out and out.suffix.lower() != ".csv":
        raise InputError(f"--out must end in .csv, not {out.name!r}. For JSON, use --json.")
    if out:
        require_writable(out.parent)
    if is_embedded(models["fast"]) or is_embedded(models["strong"]):
        raise InputError("A plan needs a hosted model. Set GROQ_API_KEY, or give --model.")


def _working_day(day: date, first: date) -> str:
    return (day + timedelta(7 - day.weekday()) if day.weekday() > 4 and day != first else day).isoformat()


def _threads(session: Session, client: Client) -> dict[str, str]:
    records = reversed(session.store.ledger.threads.newest(None))
    firsts = (r for r in records if not (r.job.get("repurposed_from") or r.job.get("translated_from")))
    own = (r for r in firsts if r.job.get("client_file") == client.path)
    return {f"thread {record.id}": record.topic for record in own}


def _map(session: Session, client: Client, queries: Sequence[SearchQuery], tokens: int) -> SourceMap:
    """Of too many documents, those that people search for come first. A piece of ours is no source."""
    written = {path for path, _ in session.store.ledger.files.written()} - set(client.sources)
    wanted = sorted(queries, key=lambda query: (not query.is_near, -query.impressions))[:20]
    with indexed(located(client.sources), session.watcher, cached=False) as (index, entries):
        entries = [entry for entry in entries if entry.source not in written]
        searches = filter(None, [*(query.text for query in wanted), client.audience])
        hits = [passage for text in searches for passage in index.search(entries, text, 2)]
        entries.sort(key=lambda entry: all(hit.source != entry.source for hit in hits))
        documents = [defused(index.document(e).passages) for e in entries[: tokens // TOKENS_A_DOCUMENT]]
    parts = [part for document in documents for part in parts_of(document)]
    scores = {p: any(hit in p.passages for hit in hits) + 1 / (2 + p.span["first"]) for p in parts}
    if not scores:
        raise InputError(
            f"The client's sources hold only pieces that agency wrote. Add some to {client.path}."
        )
    if len(documents) < len(entries):
        session.watcher.warn(f"The plan draws on {len(documents)} of the {len(entries):,} documents.")
    return map_of(scores, tokens)


def _as_csv(pieces: Sequence[PlannedPiece], client: str, folder: Path) -> str:
    writer = csv.writer(sheet := io.StringIO())
    writer.writerow(["date", "topic", "format", "keyword", "client", "source", "why"])
    for piece in pieces:
        # A private page has only a label here. An empty cell stands for all of the client's sources.
        can_name = all(
            (is_url(each) or Path(each).is_absolute()) and "|" not in each for each in piece.sources
        )
        sources = "|".join(_cell(source, folder) for source in piece.sources if can_name)
        cells = [piece.date, piece.topic, piece.format, piece.keyword, client, sources, piece.why]
        # A spreadsheet would run these, and an apostrophe would become part of the topic.
        writer.writerow([cell.lstrip("".join(FORMULA_OPENINGS) + " ") for cell in cells])
    return sheet.getvalue()


def _cell(source: str, folder: Path) -> str:
    is_beside = not is_url(source) and Path(source).is_relative_to(folder)
    return f"./{Path(source).relative_to(folder).as_posix()}" if is_beside else source
