"""A thread as callers see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from agency.errors import AgencyError
from agency.sources.addresses import without_secrets
from agency.store.base import Store
from agency.store.database import Row
from agency.store.threads import Record, Status


@dataclass(frozen=True)
class Spending:
    agent: str
    model: str
    calls: int
    tokens: int
    cost: float | None


@dataclass(frozen=True)
class Usage:
    calls: int
    tokens: int
    cost: float | None
    """In US dollars at list prices. None when a price is unknown."""
    by_agent_and_model: list[Spending]


@dataclass(frozen=True)
class Thread:
    thread: str
    topic: str
    status: Status
    next_action: str
    step: int
    words: int
    path: str | None
    warnings: list[str]
    reason: str | None
    """Why it is paused or has failed."""
    carry_on: str | None
    """The command that carries it on. None when it is running or done."""
    retry_at: str | None
    """When a quota will cover the rest of the job."""
    usage: Usage
    report: dict[str, Any] | None
    """The Editor's counts, once the piece is finished."""
    gate: dict[str, Any] | None
    """The review that it waits at: its `name`, its `step` and the `digest` of what it shows."""
    forked_from: dict[str, Any] | None
    out: str | None
    created_at: str
    updated_at: str
    client: str | None = None
    repurposed_from: str | None = None
    translated_from: str | None = None
    searched: list[str] = field(default_factory=list)
    """The web services that it searched."""


class Failed(AgencyError):
    """A thread failed. It is saved, and `resume` carries it on."""

    def __init__(self, message: str, id_: str, thread: Thread | None) -> None:
        super().__init__(message)
        self.id = id_
        self.thread = thread
        """None when the store itself is what failed."""


def thread_of(store: Store, id_: str) -> Thread:
    record = store.ledger.threads.get(id_)
    if record is None:
        raise AgencyError(f"Thread {id_} has just been deleted.")
    return view_of(store, record, store.ledger.journal.spending(id_))


def view_of(store: Store, record: Record, spent: Sequence[Row]) -> Thread:
    status = record.status
    if status == "running" and not store.is_owned(record.id):
        # Its owner either died, or has finished since the record was read.
        record = store.ledger.threads.get(record.id) or record
        status = "stopped" if record.status == "running" else record.status
    parts = [Spending(r["agent"], r["model"], r["calls"], r["tokens"], r["cost"]) for r in spent]
    costs = [part.cost for part in parts]
    return Thread(
        thread=record.id,
        topic=record.topic,
        status=status,
        next_action=record.next_action,
        step=record.step,
        words=record.words,
        path=record.path,
        warnings=[*map(without_secrets, record.warnings)],
        reason=record.reason,
        carry_on=_carry_on(record, status),
        retry_at=moment(record.retry_at) if record.retry_at else None,
        usage=Usage(
            calls=sum(part.calls for part in parts),
            tokens=sum(part.tokens for part in parts),
            cost=None if None in costs else round(sum(filter(None, costs)), 6),
            by_agent_and_model=sorted(parts, key=lambda part: (part.agent, part.model)),
        ),
        report=record.report,
        gate=record.gate,
        forked_from=record.parent,
        out=record.job.get("out"),
        created_at=moment(record.created_at),
        updated_at=moment(record.updated_at),
        client=record.job.get("client") or None,
        translated_from=record.job.get("translated_from") or None,
        repurposed_from=record.job.get("repurposed_from") or None,
        searched=record.job.get("searched", []),
    )


def _carry_on(record: Record, status: Status) -> str | None:
    if status in ("running", "done"):
        return None
    if status in ("paused", "failed") and record.carry_on:
        return record.carry_on
    return resume_command(record.id, wait="--wait" in (record.carry_on or "").split())


def resume_command(id_: str, flag: str = "", *, wait: bool = False) -> str:
    return " ".join(filter(None, [f"agency resume --thread {id_}", flag, "--wait" if wait else ""]))


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
