"""Opens the store that AGENCY_STORE names."""

from agency.errors import InputError
from agency.settings import Settings
from agency.store.base import Store
from agency.store.local import FileStore, SqliteStore
from agency.store.memory import MemoryStore


def open_store(settings: Settings) -> Store:
    kind = settings.get("AGENCY_STORE", "sqlite")
    match kind.lower():
        case "sqlite":
            return SqliteStore(settings.home)
        case "files":
            return FileStore(settings.home)
        case "memory":
            return MemoryStore(settings.home)
    if not kind.lower().startswith(("postgresql://", "postgres://")):
        # The value is not echoed: a mistyped URL may hold a password.
        raise InputError(
            "AGENCY_STORE must be sqlite, files, memory or a postgresql:// URL. "
            f"Correct it in {settings.origin('AGENCY_STORE')}."
        )
    try:
        from agency.store.postgres import PostgresStore
    except ImportError as error:
        raise InputError(
            f"A Postgres store needs an extra ({error}). In the project's folder, run: "
            "uv tool install '.[postgres]' --constraints requirements.lock"
        ) from error
    return PostgresStore(kind)
