"""Opening a store: at once from many processes, from another release, and from an older format."""

import sqlite3
from contextlib import closing

import pytest

import agency
from agency.settings import Settings
from agency.store import migrations
from agency.store.opening import open_store
from tests.store.short_piece import everything_stored, piece, run
from tests.support.command import BEES, TOPIC, eventually
from tests.support.postgres import query


@pytest.fixture
def sql(store, request, tmp_path):
    """Runs a statement on the ledger, behind the product's back."""
    if store == "postgres":
        return lambda statement: query(request.getfixturevalue("database"), statement)

    def execute(statement):
        with closing(sqlite3.connect(next((tmp_path / "home").rglob("*[ry].sqlite")))) as db, db:
            return db.execute(statement).fetchall()

    return execute


def current_format(sql):
    return sql("SELECT value FROM agency_counters WHERE name = 'format'")[0][0]


@pytest.mark.slow
def test_sixteen_processes_start_at_once_on_a_fresh_store(provider, cli):
    started = [cli.start("run", TOPIC, "--source", BEES, "--words", 100, "--json") for _ in range(16)]
    results = [each.wait() for each in started]
    assert sorted(int(result.json["thread"]) for result in results) == list(range(1, 17))
    assert len({result.json["path"] for result in results}) == 16
    assert [thread.status for thread in agency.list()] == ["done"] * 16


def test_a_store_from_a_newer_release_is_refused_untouched(sql):
    run(words=100)
    sql("UPDATE agency_counters SET value = 99 WHERE name = 'format'")
    before = everything_stored()
    for attempt in (agency.list, run, lambda: agency.resume(1), lambda: agency.delete(older_than=0)):
        with pytest.raises(agency.AgencyError, match=r"newer release \(format 99.*untouched"):
            attempt()
    assert everything_stored() == before


def test_a_thread_from_a_newer_graph_is_listed_but_not_run(sql):
    run(max_tokens=0)
    sql("UPDATE agency_threads SET graph_version = 99")
    assert agency.show(1).status == "paused"
    with pytest.raises(agency.InputError, match="newer release"):
        agency.resume(1, max_tokens=100_000)


def test_a_thread_that_this_release_carries_on_is_closed_to_the_first_one(sql):
    run(max_tokens=0)
    sql("UPDATE agency_threads SET graph_version = 1")
    agency.show(1)
    assert sql("SELECT graph_version FROM agency_threads") == [(1,)]
    agency.resume(1)
    run(max_tokens=0)
    assert sql("SELECT graph_version > 1 FROM agency_threads") == [(True,), (True,)]


def test_a_migration_is_applied_once_and_whole_or_not_at_all(sql):
    expected = piece(run())
    run(max_tokens=4_000)
    released = len(migrations.MIGRATIONS)
    change = ["ALTER TABLE agency_notices ADD COLUMN sent_at BIGINT", "UPDATE no_such_table SET sent_at = 0"]
    migrations.MIGRATIONS.append(change)
    try:
        with pytest.raises(agency.AgencyError, match="no_such_table"):
            agency.list()
        assert current_format(sql) == released
        change.pop()
        assert piece(agency.resume(2, max_tokens=100_000)) == expected
        assert len(agency.list()) == 2
    finally:
        migrations.MIGRATIONS.pop()
    assert current_format(sql) == released + 1
    assert sql("SELECT sent_at FROM agency_notices") == []


def test_a_store_with_no_format_is_called_damaged(sql):
    agency.list()
    sql("DELETE FROM agency_counters")
    with pytest.raises(agency.AgencyError, match="damaged"):
        agency.list()


def test_a_missing_table_is_called_damage(sql):
    run(words=100)
    sql("DROP TABLE agency_steps")
    with pytest.raises(agency.AgencyError, match=r"damaged.*backup"):
        agency.history(1)
    assert "agency_steps is missing" in next(f.detail for f in agency.doctor() if f.status == "problem")


def test_a_closed_store_holds_no_lock_and_takes_no_write(store):
    with open_store(Settings.load()) as other:
        with open_store(Settings.load()) as first:
            assert first.try_lock("1")
            assert other.is_owned("1")
            assert not other.try_lock("1")
            assert not other.is_owned("2")
        with pytest.raises(agency.AgencyError):
            first.ledger.mark_delivered("1", "late")
        assert not other.ledger.was_delivered("1", "late")
        eventually(lambda: other.try_lock("1"))


def test_only_its_owner_can_read_a_local_store(ledger_file, tmp_path):
    run(words=100)
    home = tmp_path / "home"
    assert [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_the_files_store_can_be_grepped(provider, monkeypatch, tmp_path):
    monkeypatch.setenv("AGENCY_STORE", "files")
    run(words=100)
    checkpoints = sorted(tmp_path.glob("home/threads/1/__DEFAULT_NS__/*/checkpoints/checkpoint"))
    assert TOPIC in checkpoints[-1].read_text()
