"""The ledger's tables. A released migration is never edited: a change is a new entry at the end."""

from agency.errors import StoreError
from agency.store.database import Database

MIGRATIONS: list[list[str]] = [
    [
        "CREATE TABLE agency_counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL)",
        """CREATE TABLE agency_threads (
            id TEXT PRIMARY KEY, topic TEXT NOT NULL, status TEXT NOT NULL, graph_version INTEGER NOT NULL,
            created_at DOUBLE PRECISION NOT NULL, updated_at DOUBLE PRECISION NOT NULL, job TEXT NOT NULL,
            step INTEGER NOT NULL, next_action TEXT NOT NULL, words INTEGER NOT NULL, warnings TEXT NOT NULL,
            path TEXT, report TEXT, retry_at DOUBLE PRECISION, reason TEXT, stop TEXT, gate TEXT,
            carry_on TEXT, parent TEXT, batch_key TEXT UNIQUE)""",
        """CREATE TABLE agency_steps (
            thread TEXT, step INTEGER, agent TEXT NOT NULL, next_action TEXT NOT NULL, summary TEXT NOT NULL,
            created_at DOUBLE PRECISION NOT NULL, PRIMARY KEY (thread, step))""",
        """CREATE TABLE agency_inputs (
            thread TEXT, step INTEGER, gate TEXT, body TEXT NOT NULL, PRIMARY KEY (thread, step, gate))""",
        """CREATE TABLE agency_journal (
            thread TEXT, key TEXT, attempt INTEGER, step INTEGER NOT NULL, body TEXT NOT NULL, rejected TEXT,
            PRIMARY KEY (thread, key, attempt))""",
        """CREATE TABLE agency_spending (
            thread TEXT NOT NULL, step INTEGER NOT NULL, agent TEXT NOT NULL, model TEXT NOT NULL,
            input_tokens BIGINT NOT NULL, output_tokens BIGINT NOT NULL, cost DOUBLE PRECISION)""",
        "CREATE INDEX agency_spending_by_thread ON agency_spending (thread, agent, model)",
        """CREATE TABLE agency_passages (
            thread TEXT, number INTEGER, body TEXT NOT NULL, PRIMARY KEY (thread, number))""",
        """CREATE TABLE agency_holdings (
            thread TEXT, position INTEGER, digest TEXT NOT NULL, named INTEGER NOT NULL, entry TEXT NOT NULL,
            PRIMARY KEY (thread, position))""",
        "CREATE INDEX agency_holdings_by_digest ON agency_holdings (digest)",
        "CREATE TABLE agency_documents (digest TEXT PRIMARY KEY, body TEXT NOT NULL)",
        """CREATE TABLE agency_files (
            path TEXT, thread TEXT, digest TEXT, machine TEXT,
            PRIMARY KEY (path, thread, digest, machine))""",
        "CREATE TABLE agency_notices (thread TEXT, notice TEXT, PRIMARY KEY (thread, notice))",
        "CREATE TABLE agency_limits (key TEXT PRIMARY KEY, body TEXT NOT NULL)",
    ],
    [
        """CREATE TABLE agency_pictures (
            thread TEXT, source TEXT, body TEXT NOT NULL, PRIMARY KEY (thread, source))""",
    ],
]
TABLES = {sql.split()[2]: sql for step in MIGRATIONS for sql in step if sql.startswith("CREATE TABLE")}
TABLES_BY_THREAD = [table for table, sql in TABLES.items() if "thread TEXT" in sql]


def format_of(db: Database, tables: set[str], where: str) -> int:
    """The store's format, or 0 for an empty one. One from a newer release is refused before any write."""
    if "agency_counters" not in tables:
        return 0
    version = next(iter(db.column("SELECT value FROM agency_counters WHERE name = 'format'")), None)
    if not isinstance(version, int) or version < 1:
        raise StoreError(f"The store at {where} is damaged (it names no format). Restore it from a backup.")
    if version > len(MIGRATIONS):
        raise StoreError(
            f"The store at {where} was made by a newer release (format {version}; this one reads up to "
            f"{len(MIGRATIONS)}). It is untouched. Upgrade agency to open it."
        )
    return version


def migrate(db: Database, version: int) -> None:
    """Call this with the set-up lock held."""
    for number, statements in enumerate(MIGRATIONS[version:], version + 1):
        with db.transaction():
            for statement in statements:
                db.execute(statement)
            db.insert("agency_counters", name="format", value=number, replacing="name")


def missing_tables(tables: set[str]) -> list[str]:
    return [f"the table {table} is missing" for table in sorted(TABLES.keys() - tables)]
