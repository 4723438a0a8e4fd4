import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import agency
from agency.api import doctor
from tests.store.short_piece import run
from tests.support.providers import Provider


def findings():
    return {finding.subject: finding for finding in agency.doctor()}


def test_a_sound_set_up_passes_without_a_call_or_a_secret(store, provider):
    found = findings()
    assert {"home", "GROQ_API_KEY", "store", "fast model", "strong model", "web search"} <= set(found)
    assert {finding.status for finding in found.values()} == {"ok"}
    assert "integrity check" in found["store"].detail
    assert provider.asked == []
    assert "gsk_" not in str(found)


def test_the_quota_is_shown_once_it_is_known(provider):
    assert "not known until the first call" in findings()["strong model"].detail
    run(words=100)
    assert "250,000 tokens a minute" in findings()["strong model"].detail


def test_it_says_where_a_secret_is_set_and_never_what_it_is(provider, cli):
    Path(".env").write_text("ANTHROPIC_API_KEY=sk-Zq1\nAGENCY_NOTIFY_URL=http://127.0.0.1/Zq2\n")
    result = cli("doctor", "--json")
    assert {
        "subject": "ANTHROPIC_API_KEY",
        "status": "ok",
        "detail": f"set in {Path.cwd() / '.env'}",
    } in result.json
    assert "Zq" not in result.out + result.err


def test_a_problem_gives_exit_status_1(provider, cli):
    result = cli("doctor", code=1, env={"AGENCY_STRONG_MODEL": "groq:llama-3.3-70b-versatile"})
    assert "not on offer" in result.out
    assert "groq:openai/gpt-oss-120b" in result.out


@pytest.mark.parametrize(
    ("name", "value", "subject", "words"),
    [
        ("AGENCY_STORE", "mysql", "store", "must be sqlite, files, memory"),
        ("AGENCY_FAST_MODEL", "gpt", "models", "not a model name"),
        ("AGENCY_TIMEOUT", "soon", "fast model", "AGENCY_TIMEOUT must be a number"),
        ("AGENCY_EXPERT_MODEL", "anthropic:claude-sonnet-5-5", "expert model", "ANTHROPIC_API_KEY"),
    ],
)
def test_a_wrong_setting_is_a_problem_and_the_rest_is_still_checked(
    provider, monkeypatch, name, value, subject, words
):
    monkeypatch.setenv(name, value)
    found = findings()
    assert found[subject].status == "problem"
    assert words in found[subject].detail
    assert found["web search"].status == "ok"


@pytest.mark.parametrize(("outer", "inner"), [("ext4", "nfs4"), ("apfs", "macfuse"), ("nfs4", "xfs")])
def test_a_network_mount_gets_a_warning_except_on_postgres(store, monkeypatch, tmp_path, outer, inner):
    kinds = {"/": outer, tmp_path.resolve(): inner, tmp_path.resolve() / "ho": "cifs"}
    mounts = [SimpleNamespace(mountpoint=str(folder), fstype=kind) for folder, kind in kinds.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    warnings = [finding.detail for finding in agency.doctor() if finding.status == "warning"]
    assert [inner in text and "Postgres" in text for text in warnings] == (
        [] if store == "postgres" or inner == "xfs" else [True]
    )


def test_a_mistyped_setting_is_named(provider):
    Path(".env").write_text("AGENCY_STRONG_MODLE=groq:x")
    assert "AGENCY_STRONG_MODEL" in next(f.detail for f in agency.doctor() if f.subject.endswith("MODLE"))

    Path(".env").write_text('$env:GROQ_API_KEY="abc"')
    assert "NAME=value" in agency.doctor()[0].detail


@pytest.mark.parametrize(("kind", "name"), doctor.LEDGERS.items())
def test_an_emptied_store_file_is_a_problem_and_is_left_as_it_is(provider, monkeypatch, tmp_path, kind, name):
    monkeypatch.setenv("AGENCY_STORE", kind)
    assert findings()["store"].status == "ok"
    (file := tmp_path / "home" / name).write_bytes(b"")
    assert "is empty" in findings()["store"].detail
    assert file.read_bytes() == b""


def test_a_half_deleted_thread_is_a_warning_with_its_cure(provider, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    run(words=100)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("agency.store.threads.Threads.remove", die)
        agency.delete(1)
    found = findings()["store"]
    assert (found.status, found.detail.endswith("agency delete --thread 1")) == ("warning", True)


def test_a_lost_ledger_is_a_problem_each_time(provider, monkeypatch, tmp_path):
    monkeypatch.setenv("AGENCY_STORE", "files")
    run(words=100)
    shutil.rmtree(tmp_path / "home" / "threads" / ".ledger")
    for _ in range(2):
        assert "lacks thread 1" in findings()["store"].detail


def test_a_last_snapshot_with_any_file_cut_short_is_a_problem(provider, monkeypatch, tmp_path):
    monkeypatch.setenv("AGENCY_STORE", "files")
    run(words=100)
    last = max(tmp_path.glob("home/threads/1/*/*/checkpoints"))
    for file in [file for file in last.iterdir() if file.stat().st_size]:
        whole = file.read_bytes()
        for kept in (0, len(whole) // 2):
            file.write_bytes(whole[:kept])
            assert findings()["store"].status == "problem", (file.name, kept)
        file.write_bytes(whole)
    assert findings()["store"].status == "ok"
    shutil.rmtree(last.parent)
    assert "lost its last snapshot" in findings()["store"].detail


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE checkpoints SET checkpoint = substr(checkpoint, 1, length(checkpoint) - 9)",
        "DELETE FROM checkpoints",
    ],
)
def test_a_last_snapshot_that_sqlite_has_cut_or_lost_is_a_problem(provider, tmp_path, damage):
    run(words=100)
    with closing(sqlite3.connect(tmp_path / "home" / "agency.sqlite")) as db, db:
        db.execute(f"{damage} WHERE checkpoint_id = (SELECT MAX(checkpoint_id) FROM checkpoints)")
    assert findings()["store"].status == "problem"


@pytest.mark.parametrize(
    ("listed", "named"),
    [("models/gemini-3-flash", "gemini-3-flash"), ("a/b:free", "a/b:free"), ("a/b", "a/b:nitro")],
)
def test_a_model_that_gemini_or_openrouter_lists_in_its_own_way_is_on_offer(monkeypatch, listed, named):
    with Provider("openai") as server:
        server.models = [listed]
        for name, value in {**server.settings, "AGENCY_STRONG_MODEL": f"openai:{named}"}.items():
            monkeypatch.setenv(name, value)
        assert findings()["strong model"].status == "ok"
