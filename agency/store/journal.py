"""Every model reply, search and fetch, committed before an agent sees it, and what each one cost."""

import json
from dataclasses import dataclass
from typing import Any

from agency.store.database import Database, Row, decoded


@dataclass(frozen=True)
class JournalEntry:
    attempt: int
    body: Any
    rejected: str | None


class Journal:
    def __init__(self, db: Database) -> None:
        self._db = db

    def latest(self, thread: str, key: str) -> JournalEntry | None:
        rows = self._db.execute(
            "SELECT attempt, body, rejected FROM agency_journal WHERE thread = ? AND key = ? "
            "ORDER BY attempt DESC LIMIT 1",
            thread,
            key,
        )
        return (
            JournalEntry(rows[0]["attempt"], decoded(rows[0]["body"]), rows[0]["rejected"]) if rows else None
        )

    def owner_of(self, key: str) -> str | None:
        rows = self._db.execute(
            "SELECT thread FROM agency_journal WHERE key = ? ORDER BY thread LIMIT 1", key
        )
        return rows[0]["thread"] if rows else None

    def owners(self) -> list[str]:
        return [row["thread"] for row in self._db.execute("SELECT DISTINCT thread FROM agency_journal")]

    def forget(self, owner: str) -> None:
        self._db.execute("DELETE FROM agency_journal WHERE thread = ?", owner)

    def add(self, thread: str, key: str, attempt: int, step: int, body: Any) -> None:
        row = {"thread": thread, "key": key, "attempt": attempt, "step": step, "body": json.dumps(body)}
        self._db.insert("agency_journal", row, key=["thread", "key", "attempt"])

    def reject(self, thread: str, key: str, reason: str) -> None:
        self._db.execute(
            "UPDATE agency_journal SET rejected = ? WHERE thread = ? AND key = ? AND rejected IS NULL",
            reason,
            thread,
            key,
        )

    def spend(
        self, thread: str, step: int, agent: str, model: str, tokens: tuple[int, int], cost: float | None
    ) -> None:
        row = {"thread": thread, "step": step, "agent": agent, "model": model, "cost": cost}
        self._db.insert("agency_spending", {**row, "input_tokens": tokens[0], "output_tokens": tokens[1]})

    def spending(self, thread: str | None = None) -> list[Row]:
        """Calls, tokens and cost by thread, agent and model. A cost is None if any price was unknown."""
        where, values = ("WHERE thread = ?", [thread]) if thread else ("", [])
        return self._db.execute(
            f"""SELECT thread, agent, model, COUNT(*) AS calls,
                CAST(SUM(input_tokens + output_tokens) AS BIGINT) AS tokens,
                CASE WHEN COUNT(cost) = COUNT(*) THEN SUM(cost) END AS cost
            FROM agency_spending {where} GROUP BY thread, agent, model""",
            *values,
        )
