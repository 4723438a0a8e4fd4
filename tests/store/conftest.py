import pytest

from tests.support.postgres import database, postgres  # noqa: F401


@pytest.fixture(params=["sqlite", "files", "postgres"])
def store(request, monkeypatch, provider):
    """Each kind of durable store in turn, as AGENCY_STORE."""
    if request.param == "postgres":
        request.getfixturevalue("database")
    else:
        monkeypatch.setenv("AGENCY_STORE", request.param)
    return request.param


@pytest.fixture(params=["sqlite", "files"])
def ledger_file(request, monkeypatch, provider, tmp_path):
    """Each store on the local disk in turn. Gives the path of its SQLite file."""
    monkeypatch.setenv("AGENCY_STORE", request.param)
    inside = {"sqlite": "agency.sqlite", "files": "threads/.ledger/ledger.sqlite"}
    return tmp_path / "home" / inside[request.param]
