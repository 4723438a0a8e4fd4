"""The ledger's record of each thread, its steps, and what the user told it."""

import json
import time
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from agency.store.database import Database, Row, decoded

Status = Literal["queued", "running", "stopped", "waiting", "paused", "failed", "done"]
JSON_COLUMNS = ("job", "warnings", "report", "gate", "parent")
TABLES_BY_THREAD = (
    "steps",
    "inputs",
    "journal",
    "spending",
    "passages",
    "holdings",
    "files",
    "notices",
    "pictures",
)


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
        self._db.insert("agency_counters", {"name": "thread", "value": 0}, key=["name"])
        while True:
            self._db.execute("UPDATE agency_counters SET value = value + 1 WHERE name = 'thread'")
            id_ = str(self._db.execute("SELECT value FROM agency_counters WHERE name = 'thread'")[0]["value"])
            if self.get(id_) is None:
                return id_

    def give_back(self, id_: str) -> None:
        """Let the next thread have the id of one that never started."""
        self._db.execute(
            "UPDATE agency_counters SET value = value - 1 WHERE name = 'thread' AND CAST(value AS TEXT) = ?",
            id_,
        )

    def add(self, record: Record) -> bool:
        """False if its id or its batch key is taken."""
        row = _encoded(asdict(record))
        marks = ", ".join("?" * len(row))
        self._db.execute(
            f"INSERT INTO agency_threads ({', '.join(row)}) VALUES ({marks}) ON CONFLICT DO NOTHING",
            *row.values(),
        )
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
        return self._select(
            "ORDER BY created_at DESC, id DESC LIMIT ?", 2**31 - 1 if limit is None else max(0, limit)
        )[::-1]

    def update(self, id_: str, **changes: object) -> None:
        row = _encoded({**changes, "updated_at": time.time()})
        assignments = ", ".join(f"{column} = ?" for column in row)
        self._db.execute(f"UPDATE agency_threads SET {assignments} WHERE id = ?", *row.values(), id_)

    def set_graph_version(self, id_: str, version: int) -> None:
        self._db.execute("UPDATE agency_threads SET graph_version = ? WHERE id = ?", version, id_)

    def stop_request(self, id_: str) -> str | None:
        rows = self._db.execute("SELECT stop FROM agency_threads WHERE id = ?", id_)
        return rows[0]["stop"] if rows else None

    def remove(self, id_: str) -> None:
        with self._db.transaction():
            for table in TABLES_BY_THREAD:
                self._db.execute(f"DELETE FROM agency_{table} WHERE thread = ?", id_)
            self._db.execute("DELETE FROM agency_threads WHERE id = ?", id_)

    def add_step(self, id_: str, step: int, agent: str, next_action: str, summary: str) -> None:
        row = {"thread": id_, "step": step, "agent": agent, "next_action": next_action, "summary": summary}
        self._db.insert("agency_steps", {**row, "created_at": time.time()}, key=["thread", "step"])

    def steps(self, id_: str) -> list[Row]:
        return self._db.execute(
            """SELECT step, agent, next_action, created_at, summary,
                (SELECT COALESCE(SUM(input_tokens + output_tokens), 0) FROM agency_spending AS spent
                 WHERE spent.thread = steps.thread AND spent.step = steps.step) AS tokens
            FROM agency_steps AS steps WHERE thread = ? ORDER BY step""",
            id_,
        )

    def tell(self, id_: str, step: int, gate: str, update: Any) -> None:
        """Save input for a step. `gate` is the hash of what a review showed, or "" to (re)start the graph."""
        row = {"thread": id_, "step": step, "gate": gate, "body": json.dumps(update)}
        self._db.insert("agency_inputs", row, key=["thread", "step", "gate"], replace=True)

    def answer_at(self, id_: str, step: int) -> Any:
        """What the user said at the review that this step waits at."""
        rows = self._db.execute(
            "SELECT body FROM agency_inputs WHERE thread = ? AND step = ? AND gate != ''", id_, step
        )
        return _input(rows)

    def first_input(self, id_: str) -> Any:
        return _input(
            self._db.execute("SELECT body FROM agency_inputs WHERE thread = ? ORDER BY step LIMIT 1", id_)
        )

    def last_input(self, id_: str, *, at_a_gate: bool) -> Any:
        rows = self._db.execute(
            "SELECT body FROM agency_inputs WHERE thread = ? AND (gate != '') = ? ORDER BY step DESC LIMIT 1",
            id_,
            at_a_gate,
        )
        return _input(rows)

    def _select(self, clause: str, *values: object) -> list[Record]:
        rows = self._db.execute(f"SELECT * FROM agency_threads {clause}", *values)
        return [Record(**row | {c: decoded(row[c]) for c in JSON_COLUMNS if row[c]}) for row in rows]


def _encoded(row: Row) -> Row:
    return row | {column: json.dumps(row[column]) for column in JSON_COLUMNS if row.get(column) is not None}


def _input(rows: list[Row]) -> Any:
    from agents.upgrade import upgraded

    return upgraded(decoded(rows[0]["body"])) if rows else None
