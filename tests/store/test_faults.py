"""A full disk, a read-only home, damage and a restart: a clear error, and nothing committed is lost."""

import random
import resource
import sqlite3
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import agency
from tests.store.short_piece import RUN, piece, run, uninterrupted
from tests.support.command import PATIENCE, Running

# Root ignores permissions unless it gives up CAP_DAC_OVERRIDE (1), with prctl's PR_CAPBSET_DROP (24).
OBEYING_PERMISSIONS = """
import ctypes, os, sys
if os.geteuid() == 0:
    assert ctypes.CDLL(None).prctl(24, 1, 0, 0, 0) == 0, "root cannot give up its right to write anywhere"
os.execv(sys.executable, [sys.executable, "-P", "-m", "agency", *sys.argv[1:]])
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux can limit a running process.")
def test_a_disk_that_fills_in_mid_run_costs_only_the_call_in_flight(ledger_file, provider, cli):
    expected, asked = uninterrupted(provider)
    provider.hold(after=3)
    # Under the limit, Python would leave cut-off bytecode files behind.
    running = cli.start(*RUN, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert provider.holding.wait(PATIENCE)
    saved = agency.history(1)
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (0, 0))
    provider.release()
    error = running.wait(1).err
    assert "full" in error
    assert "agency resume --thread 1" in error
    assert "Traceback" not in error
    assert agency.history(1) == saved
    assert piece(agency.resume(1)) == expected
    assert Counter(provider.asked) == Counter([*asked, asked[3]])


def test_a_read_only_home_is_named_with_the_cure(ledger_file, provider, tmp_path):
    paused = run(max_tokens=4_000)
    modes = {path: path.stat().st_mode for path in (tmp_path / "home", *(tmp_path / "home").rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    command = [sys.executable, "-c", OBEYING_PERMISSIONS, "resume", "--thread", "1"]
    try:
        error = Running(subprocess.Popen(command, stderr=subprocess.PIPE, text=True)).wait(1).err
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
    assert f"Cannot write to the store at {tmp_path / 'home'}" in error
    assert "AGENCY_HOME" in error
    assert agency.show(1) == paused
    assert agency.resume(1, max_tokens=100_000).status == "done"


def test_a_home_that_is_a_file_is_named(ledger_file, tmp_path):
    (tmp_path / "home").write_text("notes")
    with pytest.raises(agency.AgencyError, match="set AGENCY_HOME to another folder"):
        agency.list()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"not a database" * 500,
        lambda data: data[: len(data) // 3],
        lambda data: data[:4096] + random.Random(0).randbytes(len(data) - 4096),
        lambda data: data.replace(b'{"models": ', b'{"mod\0\0\0\0\0 '),
        lambda data: data.replace(b'{"models": ', b'{"mod\xff\xff\xff": '),
        lambda data: data.replace(b"CREATE TABLE agency_steps", b"CREATE \xff\xff\xffLE agency_steps"),
    ],
    ids=["overwritten", "cut short", "bad pages", "bad value", "bad text", "bad schema"],
)
def test_a_damaged_database_is_named_and_left_for_salvage(provider, tmp_path, spoil):
    run(max_tokens=0)
    file = tmp_path / "home" / "agency.sqlite"
    sound = file.read_bytes()
    file.write_bytes(damaged := spoil(sound))
    for attempt in (agency.list, lambda: agency.resume(1)):
        with pytest.raises(agency.AgencyError, match=r"damaged.*backup"):
            attempt()
    assert file.read_bytes() == damaged
    assert "damaged" in next(f.detail for f in agency.doctor() if f.subject == "store")
    file.write_bytes(sound)
    assert agency.show(1).status == "paused"


def test_a_damaged_snapshot_is_found_by_doctor_and_its_thread_can_be_deleted(ledger_file, tmp_path):
    run(max_tokens=4_000)
    if files := sorted(tmp_path.glob("home/threads/1/*/*/checkpoints/checkpoint")):
        files[-1].write_bytes(b"")
    else:
        with closing(sqlite3.connect(ledger_file)) as db, db:
            db.execute("UPDATE checkpoints SET checkpoint = substr(checkpoint, 1, 100)")
    with pytest.raises(agency.Failed, match=r"damaged.*backup"):
        agency.resume(1, max_tokens=100_000)
    assert [f.status for f in agency.doctor() if f.subject == "store"] == ["problem"]
    agency.delete(1)
    assert [f.status for f in agency.doctor() if f.subject == "store"] == ["ok"]


def test_a_postgres_crash_costs_only_the_call_in_flight(database, postgres, provider):
    expected, asked = uninterrupted(provider)
    provider.hold(after=3)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run)
        assert provider.holding.wait(PATIENCE)
        saved = agency.history(1)
        postgres.stop()
        try:
            with pytest.raises(agency.Failed, match=r"Postgres at .* failed.*safe.*server is up"):
                running.result(PATIENCE)
            with pytest.raises(agency.AgencyError, match="server is up"):
                agency.list()
        finally:
            postgres.start()
    provider.release()
    assert agency.show(1).status == "stopped"
    assert agency.history(1) == saved
    assert piece(agency.resume(1)) == expected
    assert Counter(provider.asked) == Counter([*asked, asked[3]])
