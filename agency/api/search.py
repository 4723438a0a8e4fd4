"""The Researcher's search, on its own and with no thread."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from agency.errors import InputError
from agency.reporter import Reporter
from agency.runs.library import NoUsableSource, read_sources
from agency.settings import Settings
from agency.sources.documents import Entry, from_pipe
from agency.sources.given import StrPath, located, read_stdin
from agency.sources.index.searching import Index
from agents.ports import Passage

if TYPE_CHECKING:
    from agency.sources.web.finder import Web

Sources = Sequence[StrPath] | StrPath


def search(
    query: str, sources: Sources, limit: int = 5, *, reporter: Reporter | None = None
) -> list[Passage]:
    """The passages that best match the query, best first."""
    if not query.strip():
        raise InputError("The query is empty. Give a few words to look for.")
    if limit < 1:
        raise InputError(f"The limit must be 1 or more, not {limit}.")
    with indexed(sources, reporter or Reporter()) as (index, entries):
        return index.search(entries, query, limit)


@contextmanager
def indexed(
    sources: Sources, reporter: Reporter, *, cached: bool = True
) -> Iterator[tuple[Index, list[Entry]]]:
    settings, named = Settings.load(), located(sources)
    if not named:
        raise InputError("No source was given. Name a file, a folder or a URL with --source.")

    def web() -> "Web":
        from agency.sources.web.finder import Web

        return Web(settings)

    is_kept = cached and "-" not in named and not settings.keeps_nothing
    with Index(settings.index_folder if is_kept else None) as index:
        entries = read_sources(index, web, [source for source in named if source != "-"], reporter)
        if "-" in named and (piped := from_pipe(read_stdin())).passages:
            index.add(piped)
            entries.append(piped.entry)
        if not entries:
            raise NoUsableSource
        yield index, entries
