"""The ledger's record of each thread, its steps, and what the user told it."""

import json
import time
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from agency.store.database import Database, Row, decoded, marks
from agency.store.migrations import TABLES_BY_THREAD

Status = Literal["queued", "running", "stopped", "waiting", "paused", "failed", "done"]
JSON_COLUMNS = ("job", "warnings", "report", "gate", "parent")


@dataclass(frozen=True)
class Record:
    id: str
    topic: str
    status: Status
    graph_version: int
    job: dict[str, Any]
    created_at: float = field(default_factory=time.time)
    updated_at: float = field(default_factory=time.time)
    step: int = 0
    next_action: str = "planner"
    words: int = 0
    warnings: list[str] = field(default_factory=list)
    path: str | None = None
    report: dict[str, Any] | None = None
    retry_at: float | None = None
    reason: str | None = None
    """Why it is paused or has failed."""
    carry_on: str | None = None
    """The command that gets past that reason."""
    stop: str | None = None
    """A request to stop, "soon" or "now", which the thread's owner polls."""
    gate: dict[str, Any] | None = None
    """The review that it waits at: its name, its step and a hash of what was shown."""
    parent: dict[str, Any] | None = None
    batch_key: str | None = None

    @property
    def mark(self) -> dict[str, str]:
        """In the metadata of its snapshots. A store may hold another's under the same id."""
        return {"agency_thread": repr(self.created_at)}


class Threads:
    def __init__(self, db: Database) -> None:
        self._db = db

    def next_id(self) -> str:
        """Ids count up, and a deleted thread's is not used again. Call this inside a transaction."""
        self._db.insert("agency_counters", name="thread", value=0)
        while True:
            self._db.execute("UPDATE agency_counters SET value = value + 1 WHERE name = 'thread'")
            id_ = str(self._db.column("SELECT value FROM agency_counters WHERE name = 'thread'")[0])
            if self.get(id_) is None:
                return id_

    def discard(self, id_: str) -> None:
        """Forget a thread that never started, and let the next one have its id."""
        sql = "UPDATE agency_counters SET value = value - 1 WHERE name = 'thread' AND CAST(value AS TEXT) = ?"
        with self._db.transaction():
            self.remove(id_)
            self._db.execute(sql, id_)

    def add(self, record: Record) -> bool:
        """False if its id or its batch key is taken."""
        self._db.insert("agency_threads", **_encoded(asdict(record)))
        saved = self.get(record.id)
        return saved is not None and saved.created_at == record.created_at

    def get(self, id_: str) -> Record | None:
        return next(iter(self._select("WHERE id = ?", id_)), None)

    def with_batch_key(self, key: str) -> Record | None:
        return next(iter(self._select("WHERE batch_key = ?", key)), None)

    def with_batch_prefix(self, prefix: str) -> list[Record]:
        return self._select("WHERE batch_key LIKE ? ORDER BY created_at DESC", f"{prefix} %")

    def newest(self, limit: int | None) -> list[Record]:
        """The newest threads, oldest first."""
        count = 2**31 - 1 if limit is None else max(0, limit)
        return self._select("ORDER BY created_at DESC, id DESC LIMIT ?", count)[::-1]

    def update(self, id_: str, **changes: object) -> None:
        row = _encoded({**changes, "updated_at": time.time()})
        assignments = ", ".join(f"{column} = ?" for column in row)
        self._db.execute(f"UPDATE agency_threads SET {assignments} WHERE id = ?", *row.values(), id_)

    def set_graph_version(self, id_: str, version: int) -> None:
        self._db.execute("UPDATE agency_threads SET graph_version = ? WHERE id = ?", version, id_)

    def stop_request(self, id_: str) -> str | None:
        return next(iter(self._db.column("SELECT stop FROM agency_threads WHERE id = ?", id_)), None)

    def remove(self, id_: str) -> None:
        with self._db.transaction():
            for table in TABLES_BY_THREAD:
                self._db.execute(f"DELETE FROM {table} WHERE thread = ?", id_)
            self._db.execute("DELETE FROM agency_threads WHERE id = ?", id_)

    def add_step(self, id_: str, step: int, agent: str, next_action: str, summary: str) -> None:
        sql = f"INSERT INTO agency_steps VALUES ({marks(6)}) ON CONFLICT DO NOTHING"
        self._db.execute(sql, id_, step, agent, next_action, summary, time.time())

    def steps(self, id_: str) -> list[Row]:
        sql = """SELECT step, agent, next_action, created_at, summary,
                (SELECT COALESCE(SUM(input_tokens + output_tokens), 0) FROM agency_spending AS spent
                 WHERE spent.thread = steps.thread AND spent.step = steps.step) AS tokens
            FROM agency_steps AS steps WHERE thread = ? ORDER BY step"""
        return self._db.execute(sql, id_)

    def tell(self, id_: str, step: int, gate: str, update: Any) -> None:
        """Save input for a step. `gate` is the hash of what a review showed, or "" to (re)start the graph."""
        body, key = json.dumps(update), "thread, step, gate"
        self._db.insert("agency_inputs", thread=id_, step=step, gate=gate, body=body, replacing=key)

    def answer_at(self, id_: str, step: int) -> Any:
        """What the user said at the review that this step waits at."""
        return self._input("thread = ? AND step = ? AND gate != ''", id_, step)

    def first_input(self, id_: str) -> Any:
        return self._input("thread = ? ORDER BY step", id_)

    def last_input(self, id_: str, *, at_a_gate: bool) -> Any:
        return self._input("thread = ? AND (gate != '') = ? ORDER BY step DESC", id_, at_a_gate)

    def _input(self, condition: str, *values: object) -> Any:
        from agents.upgrade import upgraded

        bodies = self._db.column(f"SELECT body FROM agency_inputs WHERE {condition} LIMIT 1", *values)
        return upgraded(decoded(bodies[0])) if bodies else None

    def _select(self, clause: str, *values: object) -> list[Record]:
        rows = self._db.execute(f"SELECT * FROM agency_threads {clause}", *values)
        return [Record(**row | {c: decoded(row[c]) for c in JSON_COLUMNS if row[c]}) for row in rows]


def _encoded(row: Row) -> Row:
    return row | {column: json.dumps(row[column]) for column in JSON_COLUMNS if row.get(column) is not None}
