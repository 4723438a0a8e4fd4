"""The judge's rulings on suspects, each kept in the journal so that none is paid for twice."""

import hashlib
import json
from collections.abc import Callable, Sequence

from agency.crashpoints import crash_point
from agency.models.lineup import is_embedded
from agency.runs.calls import threadless
from agency.runs.session import Session
from agents.ports import Passage
from agents.stale.changes import identity
from agents.stale.rulings import Standing, by_code, in_batches, rule_on, unsure
from agents.stale.suspects import Suspect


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
        self._suspects = suspects
        self._passages = {_name(p): p for p in {p for suspect in suspects for p in suspect.evidence}}
        self._keys = {id(suspect): self._key(suspect) for suspect in suspects}
        self._known = {self._keys[id(each)]: by_code(each) or self._recall(each) for each in suspects}

    @property
    def has_judge(self) -> bool:
        return not is_embedded(self._models["fast"])

    def waiting(self) -> list[Suspect]:
        """Those with no ruling yet. Of several that are the same question, one."""
        return list({self._keys[id(s)]: s for s in self._suspects if not self.standing(s)}.values())

    def standing(self, suspect: Suspect) -> Standing | None:
        return self._known[self._keys[id(suspect)]]

    def faults(self) -> list[tuple[Suspect, Standing]]:
        """What does not hold, and what nobody could rule on."""
        found = ((suspect, self.standing(suspect) or unsure(suspect)) for suspect in self._suspects)
        return [(suspect, standing) for suspect, standing in found if standing.ruling != "holds"]

    def ask(self, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Whatever stops it, the rulings so far are kept."""
        if not (self.has_judge and (waiting := self.waiting())):
            return
        ledger, done = self._session.store.ledger, 0
        with threadless(self._session, self._models) as model:
            for batch in in_batches(waiting):
                progress(done, len(waiting))
                standings = rule_on(model, batch, since=self._since)
                with ledger.transaction():
                    for suspect, standing in zip(batch, standings, strict=True):
                        if standing:
                            self._keep(self._keys[id(suspect)], standing)
                crash_point("after-rulings")
                done += len(batch)
        progress(done, len(waiting))

    def _keep(self, key: str, standing: Standing) -> None:
        journal, self._known[key] = self._session.store.ledger.journal, standing
        body = vars(standing) | {"passage": _name(standing.passage), "older": _name(standing.older)}
        earlier = journal.latest(self._owner, key)
        journal.add(self._owner, key, earlier.attempt + 1 if earlier else 0, 0, body)

    def _recall(self, suspect: Suspect) -> Standing | None:
        """A ruling lapses when the passage that it quotes is no longer there."""
        entry = self._session.store.ledger.journal.latest(self._owner, self._keys[id(suspect)])
        if not entry or (entry.body["passage"] and entry.body["passage"] not in self._passages):
            return None
        return Standing(**entry.body | {n: self._passages.get(entry.body[n]) for n in ("passage", "older")})

    def _key(self, suspect: Suspect) -> str:
        """By model too, or a weak one's ruling would bind a better one."""
        evidence = sorted((_name(passage), passage.date) for passage in suspect.evidence)
        shown = [suspect.page, suspect.heading, suspect.before, suspect.sentence["text"], suspect.was]
        return f"ruling {_digest([self._models['fast'], shown, evidence])}"


def _name(passage: Passage | None) -> str:
    return _digest(identity(passage)) if passage else ""


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
