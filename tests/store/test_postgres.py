"""Connecting to Postgres, and keeping its password to ourselves."""

import secrets
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import agency
from tests.store.short_piece import everything_stored, run
from tests.support.postgres import PASSWORD, query

ODD = "Zq1@Zq2/Zq3:Zq4?Zq5#Zq6%Zq7 Zq8&Zq9é"


def with_tracebacks(attempt):
    """The error as --debug prints it."""
    with pytest.raises(agency.AgencyError) as raised:
        attempt()
    return "".join(traceback.format_exception(raised.value))


@pytest.fixture
def odd_user(postgres, database, monkeypatch):
    """A user with an odd password and no rights, whom AGENCY_STORE names."""
    user = f"user_{secrets.token_hex(4)}"
    query(database, f"CREATE USER {user} PASSWORD '{ODD}'")
    query(database, "REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    monkeypatch.setenv("AGENCY_STORE", postgres.url(database.rpartition("/")[2], user, ODD))
    return user


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://agency:Zq1@127.0.0.1:{port}/postgres",
        "POSTGRES://agency:Zq1@127.0.0.1:{port}/postgres",
        "postgresql://agency:Zq1@Zq2@127.0.0.1:{port}/postgres",
        "postgresql://localhost:Zq1/Zq2@127.0.0.1:{port}/postgres",
        "postgresql://agency:Zq1#Zq2?Zq3:Zq4@127.0.0.1:{port}/postgres",
        "postgresql://agency:Zq1%Zq2@127.0.0.1:{port}/postgres",
        "postgresql://agency:Zq1%ff@127.0.0.1:{port}/postgres",
        "postgresql://agency:Zq1%00@127.0.0.1:{port}/postgres",
        "postgresql://agency:Zq1 Zq2@127.0.0.1:{port}/postgres",
        "postgresql://agency:Zq1@[::1/postgres",
        "postgresql://localhost:Zq1/postgres",
        "postgresql://127.0.0.1:{port}/postgres?user=agency&password=Zq1",
        "postgresql://127.0.0.1:{port}/postgres?user=agency&password=Zq1&Zq2",
        "postgresql://127.0.0.1:{port}/postgres?user=agency&password=Zq1&Zq2=Zq3",
        "postgresql+psycopg://agency:Zq1@127.0.0.1:{port}/postgres",
        "host=127.0.0.1 port={port} password=Zq1",
    ],
)
def test_no_part_of_a_wrong_or_misspelt_password_is_told(postgres, provider, monkeypatch, url):
    monkeypatch.setenv("AGENCY_STORE", url.format(port=postgres.port))
    for told in (with_tracebacks(agency.list), with_tracebacks(agency.worker), str(agency.doctor())):
        assert "AGENCY_STORE" in told
        assert "zq" not in told.lower()


def test_debug_prints_no_password(postgres, provider, cli):
    error = cli("worker", "--debug", code=1, env={"AGENCY_STORE": postgres.url("postgres", password=ODD)}).err
    assert "Traceback" in error
    assert f"postgresql://agency@127.0.0.1:{postgres.port}/postgres" in error
    assert "password authentication failed" in error
    assert "Zq" not in error


def test_a_user_without_rights_is_told_which_to_get_and_then_works(odd_user, database, provider, tmp_path):
    assert "Grant this user CREATE" in with_tracebacks(agency.list)
    query(database, f"GRANT CREATE ON SCHEMA public TO {odd_user}")
    (tmp_path / "topics.txt").write_text("How bees dance")
    assert agency.batch(tmp_path / "topics.txt", queue=True)[0].thread.status == "queued"
    told = with_tracebacks(lambda: agency.show(7)) + str(agency.doctor())
    assert odd_user in told
    assert "Zq" not in told


def test_no_secret_is_stored(database, provider):
    run(words=100)
    assert PASSWORD.encode() not in everything_stored()
    assert provider.settings["GROQ_API_KEY"].encode() not in everything_stored()


def test_many_machines_can_set_up_a_fresh_database_at_once(database, provider):
    with ThreadPoolExecutor(8) as pool:
        threads = list(pool.map(lambda _: run(max_tokens=0), range(8)))
    assert sorted(int(thread.thread) for thread in threads) == list(range(1, 9))


def test_a_database_with_no_encoding_holds_any_text(postgres, provider, monkeypatch):
    name = postgres.new_database("ENCODING 'SQL_ASCII' TEMPLATE template0")
    monkeypatch.setenv("AGENCY_STORE", postgres.url(name))
    assert run("Honeybees, or 蜜蜂", words=100, language="en").status == "done"
    assert agency.show(1).topic == "Honeybees, or 蜜蜂"
    Path("plan.csv").write_text("topic,thread\nHow bees dance,蜂")
    assert agency.batch("plan.csv", queue=True)[0].thread.status == "queued"
