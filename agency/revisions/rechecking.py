"""The judge's rulings on suspects, each kept in the journal so that none is paid for twice."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence

from agency.crashpoints import crash_point
from agency.models.lineup import is_embedded
from agency.runs.calls import threadless
from agency.runs.job import Job
from agency.runs.session import Session
from agents.ports import Passage
from agents.stale.changes import SourceChanges, identity
from agents.stale.rulings import Standing, by_code, faults_among, in_batches, rule_on
from agents.stale.suspects import Suspect, suspects_in
from agents.state import AgencyState


def rechecker_for(
    session: Session,
    thread: str,
    job: Job,
    state: AgencyState,
    cited: Mapping[str, Passage],
    changes: SourceChanges,
) -> "Rechecker":
    """For a thread's piece. Only a hosted model can tell whether a change bears on a sentence far from it."""
    has_judge = not is_embedded(job.models["fast"])
    suspects = suspects_in(state["piece"], cited, changes, state["brief"]["language"], sweep=has_judge)
    return Rechecker(session, thread, job.models, suspects, since=True)


class Rechecker:
    """Rulings are filed under `owner`, and are deleted with it."""

    def __init__(
        self,
        session: Session,
        owner: str,
        models: dict[str, str],
        suspects: Sequence[Suspect],
        *,
        since: bool,
    ) -> None:
        self._session, self._owner, self._models, self._since = session, owner, models, since
        passages = {p for each in suspects for p in (*each.news, *each.standing, *each.swept)}
        self._names: dict[Passage | None, str] = {p: _digest(identity(p)) for p in passages} | {None: ""}
        self._passages = {name: passage for passage, name in self._names.items()}
        self._keys = {suspect: self._key(suspect) for suspect in suspects}
        self._known = {key: by_code(suspect) or self._recall(key) for suspect, key in self._keys.items()}

    def waiting(self) -> list[Suspect]:
        """Those that a model has yet to rule on. Of several that are the same question, one."""
        unruled = {key: suspect for suspect, key in self._keys.items() if not self._known[key]}
        return [] if is_embedded(self._models["fast"]) else list(unruled.values())

    def standing(self, suspect: Suspect) -> Standing | None:
        return self._known[self._keys[suspect]]

    def faults(self) -> list[tuple[Suspect, Standing]]:
        return faults_among((suspect, self.standing(suspect)) for suspect in self._keys)

    def ask(self, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Whatever stops it, the rulings so far are kept."""
        if not (waiting := self.waiting()):
            return
        ledger, done = self._session.store.ledger, 0
        with threadless(self._session, self._models) as model:
            for batch in in_batches(waiting):
                progress(done, len(waiting))
                standings = rule_on(model, batch, since=self._since)
                with ledger.transaction():
                    for suspect, standing in zip(batch, standings, strict=True):
                        if standing:
                            self._keep(self._keys[suspect], standing)
                crash_point("after-rulings")
                done += len(batch)
        progress(done, len(waiting))

    def _keep(self, key: str, standing: Standing) -> None:
        journal, self._known[key] = self._session.store.ledger.journal, standing
        body = vars(standing) | {
            "passage": self._names[standing.passage],
            "older": self._names[standing.older],
        }
        earlier = journal.latest(self._owner, key)
        journal.add(self._owner, key, earlier.attempt + 1 if earlier else 0, 0, body)

    def _recall(self, key: str) -> Standing | None:
        """A ruling lapses when the passage that it quotes is no longer there."""
        entry = self._session.store.ledger.journal.latest(self._owner, key)
        if not entry or entry.body["passage"] not in self._passages:
            return None
        return Standing(**entry.body | {n: self._passages.get(entry.body[n]) for n in ("passage", "older")})

    def _key(self, suspect: Suspect) -> str:
        """By model too, or a weak one's ruling would bind a better one."""
        evidence = sorted((self._names[p], p.date) for p in (*suspect.evidence, *suspect.swept))
        shown = [suspect.page, suspect.heading, suspect.before, suspect.sentence["text"], suspect.was]
        return f"ruling {_digest([self._models['fast'], shown, evidence])}"


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
