from tests.store.conftest import store  # noqa: F401
from tests.support.postgres import database, postgres  # noqa: F401
