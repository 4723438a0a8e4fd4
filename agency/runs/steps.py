"""One run of one thread: gives the steps their ports, and keeps the ledger abreast of the graph."""

import hashlib
import json
from dataclasses import asdict
from typing import cast

from agency.crashpoints import crash_point
from agency.errors import Stopped
from agency.models.caller import Caller
from agency.render.edition import edition_of, flags_of
from agency.runs.calls import JournalledModel, Meter
from agency.runs.delivery import deliver
from agency.runs.estimates import Estimate, claim_quota, estimate
from agency.runs.job import Job
from agency.runs.library import ThreadLibrary, note_held
from agency.runs.session import Session
from agency.runs.watching import Activity, Stop
from agency.sources.index.searching import Index
from agency.store.threads import Record
from agents.outline import sections_in_hand, standing_warnings
from agents.piece.walk import cited, label, length
from agents.ports import Ports
from agents.state import AgencyState, Update
from agents.text.words import counted
from agents.upgrade import upgraded_answer


def gate_digest(state: AgencyState) -> str:
    """Names a review: its step, its gate and the very draft that it shows."""
    shown = json.dumps([state["step"], state["gates"], state["piece"]], sort_keys=True)
    return hashlib.sha256(shown.encode()).hexdigest()[:16]


class ThreadRunner:
    def __init__(self, session: Session, record: Record, index: Index, stop: Stop, *, try_once: bool) -> None:
        store, settings, watcher = session.store, session.settings, session.watcher
        self._ledger, self._thread, self._job = store.ledger, record.id, Job(**record.job)
        self._settings, self._watcher, self._stop = settings, watcher, stop
        self._record, self._recorded = record, record.step
        self._place, self._estimated = session.place, False
        self.state: AgencyState | None = None
        self.meter = Meter(store.ledger, record.id, self._job, settings, watcher, stop)
        self.caller = Caller(settings, store.ledger, self.meter, try_once=try_once)
        self.model = JournalledModel(self.caller, self.meter)
        library = ThreadLibrary(store, record.id, settings, index, watcher, stop)
        self.ports = Ports(self.model, library, self._job.strict)

    def begin(self, state: AgencyState) -> None:
        crash_point("after-checkpoint")
        self.saved(state)
        self._stop.sleep(0)
        agent = state["next_action"]
        self.meter.step, self.meter.agent = state["step"] + 1, agent
        with self._place:
            claim_quota(state, self._record, self.caller)
        if state["stage"] in ("drafting", "translating") and agent != "planner" and not self._estimated:
            self._estimated = True
            outlook = self.estimate(state)
            if outlook.calls:
                self._watcher.estimated(outlook.line)
            for warning in outlook.warnings:
                self._watcher.warn(warning)
        sections = sections_in_hand(state)
        is_a_part = agent != "planner" and 0 < len(sections) < len(state["piece"]["sections"])
        where = label(state["piece"], *sections) if is_a_part else ""
        self._watcher.working(
            Activity(self._thread, agent, where, length(state["piece"]), state["target"], self.meter.tokens)
        )

    def saved(self, state: AgencyState) -> None:
        """Copy into the ledger what `list`, `show` and `history` tell of a snapshot."""
        self.state = state
        if state["step"] <= self._recorded:
            return
        agent, threads = state["agent_path"][-1], self._ledger.threads
        with self._ledger.transaction():
            threads.add_step(self._thread, state["step"], agent, state["next_action"], state["summary"])
            threads.update(
                self._thread,
                step=state["step"],
                next_action=state["next_action"],
                words=length(state["piece"]),
                warnings=[*self._job.notices, *standing_warnings(state), *flags_of(state)],
            )
        self._recorded = state["step"]
        self._watcher.stepped(self._thread, state["step"], agent, state["summary"])

    def finish(self) -> None:
        # Whoever gave up waiting for this step has let go of the thread's lock.
        if self._stop.now:
            raise Stopped("Stopped.")
        crash_point("before-checkpoint")

    def answer(self, state: AgencyState) -> Update | None:
        said = self._ledger.threads.answer_at(self._thread, state["step"])
        return cast(Update | None, said and upgraded_answer(state, said))

    def publish(self, state: AgencyState) -> str:
        passages = self.ports.library.passages(cited(state["piece"]))
        edition = edition_of(state, passages, draft=False, front_matter=self._job.front_matter)
        record = self._ledger.threads.get(self._thread)
        path = deliver(
            self._ledger,
            self._thread,
            self._job,
            edition,
            state["brief"]["topic"],
            record.path if record else None,
        )
        note_held(self._ledger, self._thread, state)
        self._ledger.threads.update(self._thread, report=asdict(edition.report))
        return f"Finished {counted(length(state['piece']), 'word')}" + (f": {path}" if path else "")

    def estimate(self, state: AgencyState) -> Estimate:
        return estimate([(state, self._job.models)], self.caller, self._settings)
