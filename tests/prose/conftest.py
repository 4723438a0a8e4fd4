import pytest

from tests.prose.replay import Replay, recorded


@pytest.fixture
def replay(provider):
    return lambda name: Replay(provider, recorded(name))
