from tests.support.postgres import database, postgres  # noqa: F401
