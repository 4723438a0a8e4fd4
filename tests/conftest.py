import gc
import os

import pytest
from hypothesis import settings

from tests.support.command import GUARD, Command
from tests.support.guard import sitecustomize  # noqa: F401 - guards this process too
from tests.support.scripted import Scripted

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

USER_SETTINGS = (
    *("AGENCY_", "GROQ_", "ANTHROPIC_", "OPENAI_", "OLLAMA_", "TAVILY_", "SEARXNG_", "LANGSMITH_"),
    *("WORDPRESS_", "GHOST_"),
)
HEAVY_SERVERS = {"postgres", "browser", "wordpress"}


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "slow: kills, crowds of processes, the other stores, the embedded model and heavy servers"
    )
    # As the command does.
    gc.set_threshold(100_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        store = item.callspec.params.get("store") if hasattr(item, "callspec") else None
        if store in ("files", "postgres") or HEAVY_SERVERS.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def clean_room(tmp_path, monkeypatch):
    """A home and a working folder of the test's own, none of the user's keys, and loopback only."""
    for name in list(os.environ):
        if name.startswith(USER_SETTINGS) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AGENCY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHONPATH", GUARD)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def provider(monkeypatch):
    """The stand-in for Groq, which the API and subprocesses both use. Web search is off."""
    with Scripted() as server:
        for name, value in server.settings.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(scope="module")
def browser():
    from tests.support.browser import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture
def cli():
    command = Command()
    yield command
    command.close()
