"""Moves a thread on to its sources as they are now, ahead of a revision or a refresh."""

from collections.abc import Sequence

from agency.revisions.rechecking import rechecker_for
from agency.revisions.rereading import Rereader, note_baseline
from agency.runs.job import Job
from agency.runs.library import NoUsableSource, ThreadLibrary, held_ids, some
from agency.runs.session import Session
from agency.sources.documents import Entry
from agency.sources.given import is_url
from agents.asks import Ask, Superseded, current_ids
from agents.reuse import with_imported_words
from agents.stale.changes import is_citable, without_withheld
from agents.stale.rulings import stale_line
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
    urls, is_refresh, watcher = ask["kind"] != "chat", ask["kind"] == "refresh", session.watcher
    new = _added(session, job, reader, added)
    library = ThreadLibrary(session.store, thread, session.settings, reader.index, watcher, session.stop)
    held = library.passages([*held_ids(state), *state["glance"]])
    found = reader.compare(thread, job, held, urls=urls, found=is_refresh)
    if job.client_file:
        reader.compare_client(job, state["brief"], found)
    for reason in found.unreachable.values() if urls else ():
        watcher.warn(f"{reason} Its last reading is used.")
    changes = reader.changes_in(found, state["withheld"])
    withheld = reader.withheld_now(found, state["withheld"])
    if is_refresh:
        (judge := rechecker_for(session, thread, job, state, held, changes)).ask()
        ask = {**ask, "stale": [stale_line(*fault, library) for fault in judge.faults()]}
    # The rest of the piece has yet to be held against the new versions, so `stale` must know the old ones.
    note_baseline(session.store.ledger, thread, found.baseline)
    named = {e.source for each in job.sources if urls or not is_url(each) for e in reader.read(each, job)[0]}
    now = found.now.values()
    changed, gone = library.renew(
        [e for e in now if e.source in named], [e for e in now if e.source not in named], job.sources
    )
    if gone:
        watcher.warn(f"{some(gone)} can no longer be read. The passages found so far are kept.")
    if changed and not is_refresh:
        watcher.warn(
            f"{some(changed)} changed after the piece was written, and is read as it is now. "
            f"See what else is out of date with: agency stale --thread {thread}"
        )
    superseded = [
        Superseded(passage=id_, successors=library.keep([*filter(is_citable, changes.successors(passage))]))
        for id_, passage in held.items()
        if passage in changes.moved or passage in changes.gone
    ]
    best = reader.index.search(new, ask["text"], BROUGHT) if new and ask["text"] else []
    firsts = [p for entry in new[:BROUGHT] for p in reader.index.document(entry).passages[:BROUGHT]]
    brought = library.keep(without_withheld(dict.fromkeys([*best, *firsts]), withheld)[:BROUGHT])
    ask, state = {**ask, "superseded": superseded, "brought": brought}, {**state, "withheld": withheld}
    if ask["kind"] == "chat":
        return state, ask
    brief = found.brief or state["brief"]
    if not is_refresh:
        # Only a refresh takes the old lines out of the piece, so until then the new ones would stand twice.
        brief = {**state["brief"], "facts": brief["facts"], "links": brief["links"]}
    return {
        **state,
        "brief": brief,
        "shared": current_ids(with_imported_words(state, library, wanted=not is_refresh), superseded),
        "glance": current_ids(state["glance"], superseded) or brought or state["glance"],
        # The piece that it was made from would bring the old facts back, and knows nothing of new sources.
        "basis": "" if new or changes else state["basis"],
    }, ask


def _added(session: Session, job: Job, reader: Rereader, added: Sequence[str]) -> list[Entry]:
    new = [entry for source in added for entry in reader.read(source, job)[0]]
    for problem in (problem for source in added for problem in reader.read(source, job)[1]):
        session.watcher.warn(problem)
    if added and not new:
        raise NoUsableSource
    return new
