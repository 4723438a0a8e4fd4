"""Making new pieces from a finished one and its passages, with no new research."""

from collections.abc import Sequence
from datetime import date

from agency.briefs.client_file import load_client, path_of
from agency.briefs.orders import in_format
from agency.errors import InputError
from agency.options import Options
from agency.revisions.outcomes import finished
from agency.revisions.rereading import changes_since
from agency.revisions.turns import take_in_edits
from agency.runs.creation import as_a_step_of
from agency.runs.library import ThreadLibrary, kept_passages, some
from agency.runs.session import ThreadId, open_session
from agency.runs.snapshots import state_at
from agency.runs.starting import job_from, start_each
from agency.runs.views import Thread
from agency.runs.watching import Stop, Watcher
from agents.brief import Brief, language_tag, traits
from agents.reuse import derived, with_imported_words
from agents.router import hand_over
from agents.state import AgencyState, after


def repurpose(
    thread: ThreadId,
    to: Sequence[str] | str,
    *,
    platforms: Sequence[str] | None = None,
    posts: int | None = None,
    start: date | str | None = None,
    model: str | None = None,
    wait: bool = False,
    detach: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> list[Thread]:
    """A new thread for each format. All are saved at once, and one that fails stops no other."""
    with open_session(watcher, stop) as session:
        parent = finished(session.record(thread))
        state = state_at(session, parent)
        given = Options(platforms=platforms, posts=posts, start=start)
        briefs = _briefs(state["brief"], [to] if isinstance(to, str) else to, given)
        job = job_from(session, parent, model, detach=detach, repurposed_from=parent.id, translated_from="")
        if job.client_file and path_of(job.client_file, session.settings).is_file():
            client = load_client(job.client_file, session.settings)
            briefs = [{**b, "required": client.required_for(language_tag(b))} for b in briefs]
        parent = take_in_edits(session, session.own(parent.id))
        session.store.unlock(parent.id)
        state = state_at(session, parent)
        with session.open_index() as index:
            library = ThreadLibrary(
                session.store, parent.id, session.settings, index, session.watcher, session.stop
            )
            state = {**state, "shared": with_imported_words(state, library)}
        kept = kept_passages(session.store, parent.id)
        states = [_first_step(derived(state, brief, kept), parent.id) for brief in briefs]
        if changed := changes_since(session, parent, {id_: kept[id_] for id_ in states[0]["shared"]}):
            notice = f"{some(changed)} changed after thread {parent.id} read it. See: agency stale"
            session.watcher.warn(notice)
            states = [{**each, "caveats": [notice]} for each in states]
        return start_each(session, parent, states, job, wait=wait, detach=detach)


def _briefs(brief: Brief, formats: Sequence[str], given: Options) -> list[Brief]:
    if not formats:
        raise InputError("Say what to make of it, as in: --to newsletter --to social")
    briefs = [in_format(brief, name, **given) for name in dict.fromkeys(formats)]
    has_posts = any(traits(each["format"]).posts for each in briefs)
    if (given["platforms"] or given["posts"] is not None) and not has_posts:
        raise InputError("--platform and --posts go with --to social or --to x-thread.")
    if given["start"] and not any(each["start"] for each in briefs):
        raise InputError("--start dates posts, so it goes with --to social or --to x-thread.")
    return briefs


def _first_step(state: AgencyState, origin: str) -> AgencyState:
    summary = f"Repurposed thread {origin} as {state['brief']['format']['name']}"
    return as_a_step_of("repurpose", after(state, hand_over(state, summary, {})))
