"""The model as an agent sees it: journalled, counted, and held to the user's budget."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple, TypeVar

from agency.crashpoints import crash_point
from agency.errors import ModelError, Paused
from agency.models.caller import Caller
from agency.models.catalog import cost
from agency.models.lineup import is_embedded
from agency.models.replies import NoUsableReply
from agency.reporter import Reporter
from agency.runs.job import Job
from agency.runs.session import Session
from agency.runs.watching import Stop, Watcher
from agency.settings import Settings
from agency.store.journal import Journal, JournalEntry
from agency.store.ledger import Ledger
from agency.store.memory import scratch_ledger
from agents.ports import NoGoodReply, Rejected, Reply, Request, Tier

T = TypeVar("T")
PATIENCE = 6
"""The most replies to one call. One that the model got wrong counts twice: it is less likely to be chance."""
MOST_GROWTHS = 5
LASTING = ("guide", "topics", "overlaps", "habits")
"""The purposes whose reply depends on no thread, so that it serves all until its owner is deleted."""


class Slot(NamedTuple):
    """Where the replies to one logical call are kept."""

    journal: Journal
    thread: str
    step: int
    key: str


class GaveUp(ModelError, NoGoodReply):
    """Fails the thread, unless the agent has something to fall back on."""


class Meter:
    """Counts what each attempt uses. It is the `Host` that the provider layer reports to."""

    def __init__(
        self, ledger: Ledger, thread: str, job: Job, settings: Settings, watcher: Watcher, stop: Stop
    ) -> None:
        self.reporter: Reporter = watcher
        self.ledger, self.thread, self.job = ledger, thread, job
        self._settings, self._watcher, self._stop = settings, watcher, stop
        spent = ledger.journal.spending(thread)
        self.tokens: int = sum(row["tokens"] for row in spent)
        self._cost: float = sum(row["cost"] or 0 for row in spent)
        self.step, self.agent = 0, ""
        self.has_budget = job.max_tokens is not None or job.max_cost is not None

    def wait(self, seconds: float, reason: str) -> None:
        self._watcher.waiting(seconds, reason)
        self._stop.sleep(seconds)

    def admit(self, model: str, prompt_tokens: int, max_tokens: int) -> None:
        self._stop.sleep(0)
        job, tokens = self.job, prompt_tokens + max_tokens
        if job.max_tokens is not None and self.tokens + tokens > job.max_tokens:
            raise Paused(
                f"{self.tokens:,} of the {job.max_tokens:,} tokens allowed are used, and the next call may "
                f"take {tokens:,}. Resume with a higher --max-tokens.",
                needs="--max-tokens N",
            )
        price = cost(model, prompt_tokens, max_tokens, self._settings) or 0
        if job.max_cost is not None and self._cost + price > job.max_cost:
            raise Paused(
                f"${self._cost:.4f} of the ${job.max_cost:g} allowed is spent, and the next call may cost "
                f"${price:.4f}. Resume with a higher --max-cost.",
                needs="--max-cost USD",
            )

    def count(self, model: str, input_tokens: int, output_tokens: int) -> None:
        price = cost(model, input_tokens, output_tokens, self._settings)
        self.ledger.journal.spend(
            self.thread, self.step, self.agent, model, (input_tokens, output_tokens), price
        )
        self.tokens += input_tokens + output_tokens
        self._cost += price or 0


@contextmanager
def threadless(session: Session, models: dict[str, str], owner: str = "") -> Iterator["JournalledModel"]:
    """For work that belongs to no thread. It shares the quota and the lasting replies, and no more.

    Those are filed under `owner`, and are deleted with it.
    """
    meter = Meter(scratch_ledger(), owner, Job(models), session.settings, session.watcher, session.stop)
    meter.agent = "editor"
    with closing(Caller(session.settings, session.store.ledger, meter)) as caller:
        yield JournalledModel(caller, meter, lasting=session.store.ledger.journal)


class JournalledModel:
    def __init__(self, caller: Caller, meter: Meter, *, lasting: Journal | None = None) -> None:
        self.caller, self._meter, self._models = caller, meter, meter.job.models
        self._lasting = lasting or meter.ledger.journal
        self._asked: list[tuple[int, Slot]] = []

    def name(self, tier: Tier) -> str | None:
        return self._models.get(tier)

    def serving(self, tier: Tier) -> str:
        # After `resume --model`, a thread that was routed to the expert no longer has one.
        return self._models.get(tier) or self._models["strong"]

    def room(self, tier: Tier) -> int:
        return self.caller.room(self.serving(tier))

    def is_small(self, tier: Tier) -> bool:
        return is_embedded(self.serving(tier))

    def ask(self, request: Request, accept: Callable[[Reply], T]) -> T:
        slot = self._slot(request)
        self._asked.append((self._meter.step, slot))
        entry = slot.journal.latest(slot.thread, slot.key)
        complaint, patience, spoiled = entry.rejected if entry else None, PATIENCE, 0
        while patience > 0:
            try:
                if entry is None or entry.rejected is not None:
                    entry = self._call(slot, request, entry.attempt + 1 if entry else 0, spoiled, complaint)
                return accept(Reply(entry.body["text"], tuple(entry.body["sent"]), entry.attempt > 0))
            except NoUsableReply as error:
                complaint, spoiled, problem = error.complaint or complaint, spoiled + 1, str(error)
                patience -= PATIENCE if error.is_final else 2 if error.complaint else 1
            except Rejected as rejection:
                complaint, patience = str(rejection), patience - 2
                slot.journal.reject(slot.thread, slot.key, complaint)
                entry = slot.journal.latest(slot.thread, slot.key)
                problem = (
                    f"{self.serving(request.tier)} gave the {self._meter.agent} no reply that it could use "
                    f"(the last: {complaint}) Resume to ask again, or add --model to use another model."
                )
        raise GaveUp(problem)

    def ask_all(self, requests: Sequence[Request], accept: Callable[[Reply], T]) -> list[T]:
        if self._meter.has_budget:
            # Calls in flight together could each be within the budget, and overspend it between them.
            return [self.ask(request, accept) for request in requests]
        futures = [abandonable(partial(self.ask, request, accept), request.purpose) for request in requests]
        # Each reply reaches the journal, even if another call fails.
        wait(futures)
        return [future.result() for future in futures]

    def reject_this_step(self, reason: str) -> None:
        """The step went wrong with these replies, so a resume must not build on them again."""
        for step, slot in self._asked:
            if step == self._meter.step:
                slot.journal.reject(slot.thread, slot.key, reason)

    def _slot(self, request: Request) -> Slot:
        meter = self._meter
        if request.purpose in LASTING:
            # By model, or a weak one's reading would bind every later thread.
            key = f"{_key(0, request)} {self.serving(request.tier)}"
            return Slot(self._lasting, self._lasting.owner_of(key) or meter.thread, 0, key)
        return Slot(meter.ledger.journal, meter.thread, meter.step, _key(meter.step, request))

    def _call(
        self, slot: Slot, request: Request, attempt: int, spoiled: int, complaint: str | None
    ) -> JournalEntry:
        """`attempt` counts the replies in the journal, and `spoiled` those that were not fit for it."""
        earlier = attempt + spoiled
        if complaint:
            told = f"Reply {earlier} to this was refused. {complaint}"
            request = replace(request, context=f"{request.context}\n\n{told}".strip())
        model, retry = self.serving(request.tier), min(earlier, MOST_GROWTHS)
        reply = self.caller.complete(model, request, retry=retry, corrects=bool(complaint))
        body = {"text": reply.text.replace("\0", ""), "sent": reply.sent}
        with self._meter.ledger.transaction():
            slot.journal.add(slot.thread, slot.key, attempt, slot.step, body)
            self._meter.count(model, reply.input_tokens, reply.output_tokens)
        crash_point("after-journal")
        return JournalEntry(attempt, body, None)


def _key(step: int, request: Request) -> str:
    """Names the logical call. The model and the room for its reply may change between tries."""
    inputs = {name: value for name, value in asdict(request).items() if name not in ("tier", "reply_tokens")}
    return f"{step} {request.purpose} {hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:32]}"


def abandonable(work: Callable[[], T], name: str) -> Future[T]:
    """Starts it on an OS thread of its own. A pool would keep the process alive for a call that hangs."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001 - `result` raises it again
            future.set_exception(error)

    threading.Thread(target=run, name=name, daemon=True).start()
    return future
