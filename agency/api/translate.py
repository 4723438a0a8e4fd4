"""Putting a finished piece into other languages."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from agency.api.resume import resume
from agency.api.show import show
from agency.api.stale import refresh
from agency.briefs.orders import known_language
from agency.errors import InputError
from agency.models.lineup import is_embedded
from agency.revisions.outcomes import finished
from agency.revisions.rereading import changes_since
from agency.revisions.translations import original_for
from agency.revisions.turns import take_in_edits
from agency.runs.creation import as_a_step_of
from agency.runs.library import held_passages, some
from agency.runs.readiness import amended
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.snapshots import state_at
from agency.runs.starting import job_from, start_each
from agency.runs.views import Failed, Thread
from agency.runs.watching import Stop, Watcher
from agency.store.threads import Record
from agents.brief import Brief
from agents.router import hand_over
from agents.state import AgencyState, after
from agents.text.varieties import full_name, variety_of
from agents.translator.orders import to_translate, untranslated
from agents.translator.steps import NEEDS_A_MODEL


def translate(
    thread: ThreadId,
    languages: Sequence[str] | str,
    *,
    model: str | None = None,
    wait: bool = False,
    detach: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> list[Thread]:
    """A thread for each language. All are saved at once, and one that fails stops no other.

    A language that has a thread already keeps it. That thread is finished and brought up to date.
    """
    with open_session(watcher, stop) as session:
        parent = finished(session.record(thread))
        names = [languages] if isinstance(languages, str) else languages
        targets = _targets(names, state_at(session, parent)["brief"])
        if original := session.original_of(parent):
            raise InputError(
                f"Thread {parent.id} is a translation. Translate its original: --thread {original.id}"
            )
        if is_embedded(amended(session, parent, model=model).models["strong"]):
            raise InputError(NEEDS_A_MODEL)
        job = job_from(session, parent, model, detach=detach, translated_from=parent.id)
        parent = take_in_edits(session, session.own(parent.id))
        earlier = _translations_of(session, parent)
        new = [target for target in targets if target not in earlier]
        states = [_first_step(session, parent, *target) for target in new]
        session.store.unlock(parent.id)
        if changed := changes_since(session, parent, held_passages(session.store, parent.id)):
            session.watcher.warn(
                f"{some(changed)} changed after thread {parent.id} read it. See: agency stale"
            )
        made = dict(zip(new, start_each(session, parent, states, job, wait=wait, detach=detach), strict=True))
    how = {"model": model, "wait": wait, "detach": detach, "watcher": watcher, "stop": stop}
    return [made[target] if target in made else _caught_up(earlier[target], **how) for target in targets]


def _translations_of(session: Session, parent: Record) -> dict[tuple[str, str], str]:
    """The first thread in each language and variety."""
    threads = session.store.ledger.threads
    own = (
        record
        for record in threads.newest(None)
        if (of := session.original_of(record)) and of.id == parent.id
    )
    briefs = {record.id: threads.last_input(record.id, at_a_gate=False)["brief"] for record in own}
    return {(brief["language"], brief["variety"]): id_ for id_, brief in briefs.items()}


def _caught_up(thread: str, **how: Any) -> Thread:
    with suppress(Failed):
        if show(thread).status == "done":
            refresh(thread, **how)
        else:
            resume(thread, **how)
    return show(thread)


def _targets(names: Sequence[str], brief: Brief) -> list[tuple[str, str]]:
    """The code and the variety of each."""
    codes = [known_language(name.strip()) for name in names]
    if not codes or not all(codes):
        raise InputError("Say which languages, as in: --language German --language ja")
    targets = [(code, variety_of(code, name, "")) for code, name in zip(codes, names, strict=True)]
    if any(code == brief["language"] and variety in ("", brief["variety"]) for code, variety in targets):
        name = full_name(brief["language"], brief["variety"])
        raise InputError(f"The piece is in {name} already. Name another --language.")
    return list(dict.fromkeys(targets))


def _first_step(session: Session, parent: Record, language: str, variety: str) -> AgencyState:
    original = original_for(session, parent, variety or language)
    state = untranslated(original.state, language, variety)
    summary = f"Took thread {parent.id} to translate into {full_name(language, variety)}"
    return as_a_step_of(
        "translate", after(state, hand_over(state, summary, to_translate(state, original, {})))
    )
