"""Moves a thread on to its sources as they are now, ahead of a revision or a refresh."""

from collections.abc import Sequence

from agency.revisions.rereading import Rereader
from agency.runs.job import Job
from agency.runs.library import NoUsableSource, ThreadLibrary, held_ids, some
from agency.runs.session import Session
from agency.sources.given import is_url
from agents.asks import Ask
from agents.draft.outdated import Outdated
from agents.draft.superseded import current_ids
from agents.state import AgencyState

BROUGHT = 6


def renewed(
    session: Session,
    thread: str,
    job: Job,
    state: AgencyState,
    ask: Ask,
    reader: Rereader,
    added: Sequence[str],
) -> tuple[AgencyState, Ask]:
    """The ask learns what has changed. A chat fetches nothing, and only a refresh revisits search results."""
    urls, is_refresh = ask["kind"] != "chat", ask["kind"] == "refresh"
    new = [entry for source in added for entry in reader.read(source, job)[0]]
    for problem in (problem for source in added for problem in reader.read(source, job)[1]):
        session.watcher.warn(problem)
    if added and not new:
        raise NoUsableSource
    library = ThreadLibrary(
        session.store, thread, session.settings, reader.index, session.watcher, session.stop
    )
    held = library.passages([*held_ids(state), *state["glance"]])
    found = reader.compare(thread, job, held, urls=urls, found=is_refresh)
    if job.client_file:
        reader.compare_client(job, state["brief"], found)
    for reason in found.unreachable.values() if urls else ():
        session.watcher.warn(f"{reason} Its last reading is used.")
    named = [
        entry for source in job.sources if urls or not is_url(source) for entry in reader.read(source, job)[0]
    ]
    changed, gone = library.renew(named, found.pages, job.sources)
    if gone:
        session.watcher.warn(f"{some(gone)} can no longer be read. The passages found so far are kept.")
    if changed and not is_refresh:
        session.watcher.note(
            f"{some(changed)} changed after the piece was written, and is read as it is now."
        )
    superseded = found.superseded(library.keep)
    best = reader.index.search(new, ask["text"], BROUGHT) if new and ask["text"] else []
    firsts = [
        passage for entry in new[:BROUGHT] for passage in reader.index.document(entry).passages[:BROUGHT]
    ]
    ask = {
        **ask,
        "superseded": superseded,
        "brought": library.keep(list(dict.fromkeys([*best, *firsts]))[:BROUGHT]),
    }
    if ask["kind"] == "chat":
        return state, ask
    state = {
        **state,
        "shared": current_ids(state["shared"], superseded),
        "glance": current_ids(state["glance"], superseded) or ask["brought"] or state["glance"],
        # The piece that it was made from would bring the old facts back, and knows nothing of new sources.
        "basis": "" if new or found.changed_sources else state["basis"],
    }
    # `stale` compares the thread's copy of the client's facts, so that stays while the piece repeats one.
    facts = [each for each in superseded if not each["passage"]]
    if found.brief and (is_refresh or not any(s.is_stale for s in Outdated(state, facts, held).suspects())):
        return {**state, "brief": found.brief}, ask
    return {
        **state,
        "instructions": [*state["instructions"], *(f["now"] for f in found.facts if f["now"])],
    }, ask
