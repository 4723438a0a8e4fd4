import pytest

from tests.reuse.shop import Shop
from tests.store.conftest import store  # noqa: F401
from tests.support.postgres import database, postgres  # noqa: F401


@pytest.fixture
def shop(provider):
    return Shop(provider)
