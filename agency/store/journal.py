"""Every model reply, search and fetch, committed before an agent sees it, and what each one cost."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from agency.store.database import Database, Row, decoded, marks


class JournalEntry(NamedTuple):
    attempt: int
    body: Any
    rejected: str | None


class Journal:
    def __init__(self, db: Database) -> None:
        self._db = db

    def latest(self, thread: str, key: str) -> JournalEntry | None:
        sql = "SELECT * FROM agency_journal WHERE thread = ? AND key = ? ORDER BY attempt DESC LIMIT 1"
        for row in self._db.execute(sql, thread, key):
            return JournalEntry(row["attempt"], decoded(row["body"]), row["rejected"])
        return None

    def owner_of(self, key: str) -> str | None:
        return min(self._db.column("SELECT thread FROM agency_journal WHERE key = ?", key), default=None)

    def owners(self) -> list[str]:
        return self._db.column("SELECT DISTINCT thread FROM agency_journal")

    def forget(self, owner: str) -> None:
        self._db.execute("DELETE FROM agency_journal WHERE thread = ?", owner)

    def add(self, thread: str, key: str, attempt: int, step: int, body: Any) -> None:
        text = json.dumps(body)
        self._db.insert("agency_journal", thread=thread, key=key, attempt=attempt, step=step, body=text)

    def add_new(self, thread: str, bodies: dict[str, Any]) -> None:
        """By key, what is kept once and never asked for again."""
        sql = f"SELECT key FROM agency_journal WHERE thread = ? AND key IN ({marks(len(bodies))})"
        with self._db.transaction():
            for key in bodies.keys() - self._db.column(sql, thread, *bodies):
                self.add(thread, key, 0, 0, bodies[key])

    def bodies(self, thread: str, keys: Sequence[str]) -> dict[str, Any]:
        sql = f"SELECT key, body FROM agency_journal WHERE thread = ? AND key IN ({marks(len(keys))})"
        return {row["key"]: decoded(row["body"]) for row in self._db.execute(sql, thread, *keys)}

    def reject(self, thread: str, key: str, reason: str) -> None:
        sql = "UPDATE agency_journal SET rejected = ? WHERE thread = ? AND key = ? AND rejected IS NULL"
        self._db.execute(sql, reason, thread, key)

    def spend(
        self, thread: str, step: int, agent: str, model: str, tokens: tuple[int, int], cost: float | None
    ) -> None:
        sql = f"""INSERT INTO agency_spending (thread, step, agent, model, input_tokens, output_tokens, cost)
            VALUES ({marks(7)})"""
        self._db.execute(sql, thread, step, agent, model, *tokens, cost)

    def spending(self, thread: str | None = None) -> list[Row]:
        """Calls, tokens and cost by thread, agent and model. A cost is None if any price was unknown."""
        where, values = ("WHERE thread = ?", [thread]) if thread else ("", [])
        sql = f"""SELECT thread, agent, model, COUNT(*) AS calls,
                CAST(SUM(input_tokens + output_tokens) AS BIGINT) AS tokens,
                CASE WHEN COUNT(cost) = COUNT(*) THEN SUM(cost) END AS cost
            FROM agency_spending {where} GROUP BY thread, agent, model"""
        return self._db.execute(sql, *values)
