"""The threads, as the ledger has them. No snapshot is loaded."""

import builtins

from agency.briefs.client_file import existing_path, is_for_client
from agency.runs.session import open_session
from agency.runs.views import Thread, view_of
from agency.sources.given import StrPath
from agency.store.database import Row


def list(limit: int | None = None, *, client: StrPath | None = None) -> builtins.list[Thread]:
    """The newest `limit` threads, or all of them, oldest first."""
    with open_session() as session:
        journal = session.store.ledger.journal
        records = session.store.ledger.threads.newest(None if client else limit)
        if client:
            records = [record for record in records if is_for_client(record.job, client)][-(limit or 0) :]
            if not records:
                # A mistyped name is an error, and not a client with no work.
                existing_path(client, session.settings)
        spent: dict[str, builtins.list[Row]] = {}
        for row in [row for r in records for row in journal.spending(r.id)] if limit else journal.spending():
            spent.setdefault(row["thread"], []).append(row)
        return [view_of(session.store, record, spent.get(record.id, [])) for record in records]
