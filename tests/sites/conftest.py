import os

import pytest

from tests.sites import fake_ghost, real_wordpress


@pytest.fixture(scope="session")
def wordpress_server():
    if not real_wordpress.ROOT.is_dir():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("There is no WordPress to test against. On Debian 12, run tests/sites/fetch_wordpress.sh.")
    with real_wordpress.started() as server:
        yield server


@pytest.fixture
def wordpress(wordpress_server, monkeypatch):
    for post in wordpress_server.posts():
        wordpress_server.delete(post["id"])
    for name, value in wordpress_server.settings().items():
        monkeypatch.setenv(name, value)
    wordpress_server.plugin.unlink(missing_ok=True)
    return wordpress_server


@pytest.fixture
def ghost(monkeypatch):
    with fake_ghost.Ghost() as server:
        for name, value in server.settings().items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()
