"""What a release stored opens whole in this one, on every kind of store, and its threads resume."""

import html
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import docx
import pytest

import agency
from agency.settings import Settings
from agency.store.filetree.saver import FileTreeSaver
from agency.store.opening import open_store
from agents.piece.walk import walk
from tests.releases.make import FOLDER, OWN_SENTENCE
from tests.reuse.judging import change
from tests.support.postgres import database, postgres  # noqa: F401

HERE = Path(__file__).parent
STORES = ["sqlite", "files", "postgres"]
every_release = pytest.mark.parametrize("release", ["0.1.0", "0.2.0"], indirect=True)
with_a_client = pytest.mark.parametrize("release", ["0.2.0"], indirect=True)
every_store = pytest.mark.parametrize("store", STORES)


@pytest.fixture
def store():
    return "sqlite"


@pytest.fixture
def release(request, store, tmp_path, monkeypatch):
    """The release's files, in a home that stands where its folder stood."""
    home = shutil.copytree(HERE / request.param, tmp_path / "home")
    for client in home.glob("clients/*"):
        client.write_text(client.read_text().replace(str(FOLDER), str(home)))
    with closing(sqlite3.connect(home / "agency.sqlite", isolation_level=None)) as db:
        for table in ledger_tables(db):
            for _, column, kind, *_ in db.execute(f"PRAGMA table_info({table})").fetchall():
                if kind == "TEXT":
                    db.execute(
                        f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (str(FOLDER), str(home))
                    )
    if store != "sqlite":
        with open_store(Settings.load()) as old:
            request.getfixturevalue("database") if store == "postgres" else monkeypatch.setenv(
                "AGENCY_STORE", store
            )
            with open_store(Settings.load()) as new:
                copy_as_it_is(old, new, home)
    return home


def ledger_tables(db):
    return [
        name
        for (name,) in db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'agency%'"
        )
    ]


def copy_as_it_is(old, new, home):
    """Through the bare savers, so that nothing is upgraded on the way."""
    with closing(sqlite3.connect(home / "agency.sqlite")) as db:
        db.row_factory = sqlite3.Row
        for table in ledger_tables(db):
            for row in db.execute(f"SELECT * FROM {table}") if table != "agency_counters" else ():
                new.ledger.threads._db.insert(table, **row)
    for saved in reversed(list(old.saver.inner.list(None))):
        thread = {"thread_id": saved.config["configurable"]["thread_id"], "checkpoint_ns": ""}
        checkpoint = saved.checkpoint
        if isinstance(new.saver.inner, FileTreeSaver):
            # That store has always counted versions in whole numbers.
            checkpoint["channel_versions"] = counted(checkpoint["channel_versions"])
            checkpoint["versions_seen"] = {k: counted(v) for k, v in checkpoint["versions_seen"].items()}
        parent = saved.parent_config or {"configurable": thread}
        new.saver.inner.put(parent, checkpoint, saved.metadata, checkpoint["channel_versions"])
        for task in {write[0] for write in saved.pending_writes}:
            new.saver.inner.put_writes(
                saved.config, [w[1:] for w in saved.pending_writes if w[0] == task], task
            )


def counted(versions):
    return {channel: int(version.split(".")[0]) for channel, version in versions.items()}


def sentences(thread):
    return [each.sentence for each in walk(agency.snapshot(thread).state["piece"]) if each.block]


@every_store
@every_release
def test_it_opens_whole(provider, release):
    statuses = {thread.thread: thread.status for thread in agency.list()}

    assert statuses.items() >= {"finished": "done", "waiting": "waiting", "stopped": "stopped"}.items()
    assert [finding for finding in agency.doctor() if finding.status == "problem"] == []
    for thread in statuses:
        steps = agency.history(thread)
        summaries = [agency.snapshot(thread, step.step).summary for step in steps]
        assert [text.replace(str(FOLDER), str(release)) for text in summaries] == [s.summary for s in steps]
    then = html.unescape((release / "finished.md").read_text(encoding="utf-8"))
    assert all(s["text"].rstrip(".") in then and s["verdict"] for s in sentences("finished"))
    assert agency.snapshot("finished").words == agency.show("finished").words
    assert agency.conversation("finished")[0]["text"] == "What does a bee use as a compass?"


@every_store
@every_release
def test_the_unfinished_threads_resume(provider, release):
    written = [sentence["text"] for sentence in sentences("stopped")]

    assert agency.resume("stopped").status == "done"
    assert {*written[:3]} < {sentence["text"] for sentence in sentences("stopped")} and written
    assert agency.resume("waiting", approve=True).gate["name"] == "draft"
    assert agency.resume("waiting", approve=True).status == "done"
    assert provider.of_kind("Outline") == []


@every_store
@pytest.mark.parametrize("point", ["after-checkpoint", "after-journal", "before-checkpoint"])
@with_a_client
def test_a_kill_in_the_first_step_after_the_upgrade_loses_nothing(provider, release, cli, point):
    written = [sentence["text"] for sentence in sentences("stopped")]

    cli.crash(point, "resume", "--thread", "stopped")

    assert [sentence["text"] for sentence in sentences("stopped")] == written
    assert agency.resume("stopped").status == "done"


@every_release
def test_the_finished_thread_can_be_revised_and_forked(provider, release):
    assert agency.fork("finished", 3).status == "done"
    assert agency.revise("finished", "make section 1 shorter").thread.status == "done"


@every_store
@with_a_client
def test_the_half_refreshed_thread_gets_its_new_price(provider, release):
    line = "The Solo plan costs $12 a month for one person."
    change(provider, "$9", "$12")

    agency.refresh(client="tallyhook")

    assert line in (release / "refreshing.md").read_text(encoding="utf-8")
    assert agency.client("tallyhook").call_to_action.endswith("https://tallyhook.example/start")


@with_a_client
def test_its_markdown_reads_back_with_its_citations(provider, release):
    before, file = sentences("finished"), release / "finished.md"
    file.write_text(file.read_text(encoding="utf-8").replace("my own roof", "my roof"), encoding="utf-8")

    agency.revise("finished")

    changed = [
        (was["text"], now["text"])
        for was, now in zip(before, sentences("finished"), strict=True)
        if was != now
    ]
    assert changed == [(OWN_SENTENCE, OWN_SENTENCE.replace("own ", ""))]
    assert [sentence["text"] for sentence in before if sentence["author"] == "user"] == [OWN_SENTENCE]


@with_a_client
def test_its_word_file_reads_back_with_its_citations(provider, release):
    before, document = sentences("finished"), docx.Document(release / "finished.docx")
    [run] = [run for paragraph in document.paragraphs for run in paragraph.runs if OWN_SENTENCE in run.text]
    run.text = run.text.replace("own ", "")
    document.save("reviewed.docx")

    agency.revise("finished", reviewed="reviewed.docx")

    changed = [now["text"] for was, now in zip(before, sentences("finished"), strict=True) if was != now]
    assert changed == [OWN_SENTENCE.replace("own ", "")]
