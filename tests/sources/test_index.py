import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from agency.errors import AgencyError, InputError
from agency.sources import folders
from agency.sources.documents import from_text
from agency.sources.index import intake
from agency.sources.index.searching import Index
from agency.sources.readers.plain import read_notes
from tests.sources.samples import BEES, TIDES, Recorder

SEARCH = """
import sys
from pathlib import Path
from agency.reporter import Reporter
from agency.sources.index.searching import Index

class Loud(Reporter):
    def progress(self, label, done, total):
        print(done, flush=True)

with Index(Path(sys.argv[1])) as index:
    print(index.search(index.read([Path(sys.argv[2])], Loud()), "tides", 1)[0].name)
print(sorted({"trafilatura", "lxml", "pypdfium2", "docx", "httpx", "markdown_it"} & set(sys.modules)))
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    (folder / "bees.txt").write_text(BEES)
    (folder / "tides.md").write_text(TIDES)
    return folder


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "home" / "index"


@pytest.fixture
def index(cache):
    with Index(cache) as index:
        yield index


def start_search(cache, folder):
    return subprocess.Popen([sys.executable, "-c", SEARCH, cache, folder], stdout=subprocess.PIPE, text=True)


def titles(found):
    return [each.name for each in found]


def test_a_messy_folder_gives_each_document_once(index, folder):
    for name in ("id_rsa", ".env", "prod.env", ".git/notes.md", "node_modules/a/readme.md", "~$lock.docx"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"Nobody should read {name} at all.")
    (folder / "old").mkdir()
    (folder / "old" / "copy.html").write_text(f"<h1>Copy</h1><p>{BEES}</p>")
    (folder / "old" / "loop").symlink_to(folder)
    (folder / "up").symlink_to(folder.parent)
    (folder.parent / "outside.txt").write_text("This lies outside the folder.")
    (folder / "dead.txt").symlink_to(folder / "nowhere")
    os.mkfifo(folder / "pipe.txt")
    for number in range(30):
        (folder / f"{number}.zip").write_bytes(b"x")
        (folder / f"{number}.JPG").write_bytes(b"x")
    reporter = Recorder()
    assert titles(index.read([folder, folder / "bees.txt"], reporter)) == ["bees", "tides"]
    others, dead, pipe = reporter.warnings
    assert others.endswith(": 30 .zip, 1 with no extension.")
    assert ("dead.txt" in dead, "not a regular file" in pipe) == (True, True)
    assert reporter.steps[-1] == (5, 5)


def test_a_missing_path_and_too_many_files_are_wrong_input(index, folder, monkeypatch):
    with pytest.raises(InputError, match="no file or folder"):
        index.read([folder / "gone"], Recorder())
    monkeypatch.setattr(folders, "MAX_FILES", 1)
    with pytest.raises(InputError, match="more than 1 documents"):
        index.read([folder], Recorder())


def test_an_unchanged_file_is_not_opened_and_a_changed_one_is_noticed(index, folder, monkeypatch):
    monkeypatch.setattr(intake, "SETTLE_SECONDS", 0)
    before = index.read([folder], Recorder())
    opened, read_bytes = [], intake.read_bytes
    monkeypatch.setattr(intake, "read_bytes", lambda path: opened.append(path.name) or read_bytes(path))
    (folder / "bees.txt").write_text(BEES.replace("35", "thirty-six"))
    after = index.read([folder], Recorder())
    assert opened == ["bees.txt"]
    assert "thirty-six" in index.search(after, "brood", 1)[0].text
    (folder / "bees.txt").unlink()
    assert index.search(before, "brood", 1)[0].text == BEES


def test_a_search_over_cached_files_imports_no_reader(index, cache, folder):
    index.read([folder], Recorder())
    assert start_search(cache, folder).communicate()[0].split()[-2:] == ["tides", "[]"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        (BEES, "shivering colonies"),
        ("Die Häuser am Hafen wurden nach der Flut nicht wieder aufgebaut.", "Haus"),
        ("Пчёлы собирают нектар на лугах и несут его в улей.", "луга"),
        ("工蜂在门口扇风，还会运水回来降温。", "怎样降温"),
        ("ミツバチは冬になると女王のまわりに集まります。", "女王"),
        ("ผึ้งงานกระพือปีกที่ทางเข้ารังเพื่อระบายความร้อน", "ความร้อน"),
    ],
)
def test_search_follows_each_documents_language(index, text, query):
    documents = [from_text(each, source="notes", title="") for each in (TIDES, text)]
    for each in documents:
        index.add(each)
    assert [p.text for p in index.search([d.entry for d in documents], query, 1)] == [text]


def test_a_query_is_never_syntax(index, folder):
    entries = index.read([folder], Recorder())
    assert titles(index.search(entries, 'NOT "neap* AND ( -x:^', 5)) == ["tides"]
    assert index.search(entries, '"*', 5) == index.search([], "neap", 5) == []


def test_ranking_ignores_what_else_is_cached(index, folder):
    with Index(None) as alone:
        expected = alone.search(alone.read([folder], Recorder()), "queen harbour", 5)
    assert len(expected) == 2
    for number in range(20):
        word = "harbour" if expected[0].name == "tides" else "queen"
        index.add(from_text(f"The {word} number {number}.", source="other", title=""))
    index.read([folder / "tides.md"], Recorder())
    assert index.search(index.read([folder], Recorder()), "queen harbour", 5) == expected


def test_forgetting_leaves_no_text_on_disk(index, cache, folder):
    bees, tides = index.read([folder], Recorder())
    (folder / "tides.md").unlink()
    index.forget([tides.digest])
    stored = b"".join(path.read_bytes() for path in cache.iterdir())
    assert (b"shiver" in stored, b"lipway" in stored) == (True, False)
    assert index.missing([bees, tides]) == [tides]
    with pytest.raises(AgencyError, match=r"no longer holds .*tides\.md"):
        index.search([bees, tides], "queen", 1)


def test_new_readers_read_files_anew_and_keep_the_old_reading(index, folder, monkeypatch):
    monkeypatch.setattr(intake, "SETTLE_SECONDS", 0)
    old = index.read([folder / "tides.md"], Recorder())
    monkeypatch.setattr(intake, "READERS", intake.READERS + 1)
    monkeypatch.setattr(intake, "read_contents", lambda *_: read_notes("The neap tide is read anew."))

    new = index.read([folder / "tides.md"], Recorder())

    assert [passage.text for passage in index.search(new, "neap", 5)] == ["The neap tide is read anew."]
    assert "lipway" in " ".join(passage.text for passage in index.document(old[0]).passages)


def test_only_the_owner_can_read_the_cache(index, cache, folder):
    index.read([folder], Recorder())
    assert {path.stat().st_mode & 0o077 for path in [cache, *cache.iterdir()]} == {0}


@pytest.mark.parametrize("harm", ["header", "pages", "truncated", "version"])
def test_a_damaged_or_outdated_cache_is_rebuilt(cache, folder, harm):
    with Index(cache) as index:
        entries = index.read([folder], Recorder())
    path = cache / "index.sqlite"
    data = path.read_bytes()
    if harm == "version":
        with closing(sqlite3.connect(path)) as db:
            db.executescript("PRAGMA user_version = 9999; ALTER TABLE documents DROP COLUMN lengths")
    else:
        noise = b"\xff" * len(data)
        path.write_bytes(
            {"header": noise, "pages": data[:8192] + noise[8192:], "truncated": data[:5000]}[harm]
        )
    with Index(cache) as index:
        assert titles(index.search(entries, "neap", 1)) == ["tides"]
        assert index.read([folder], Recorder()) == entries


def test_a_full_disk_is_explained_and_harms_nothing(index, folder):
    entries = index.read([folder], Recorder())
    with index._cache.reading() as db:
        db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(AgencyError, match=r"disk is full.*Free some disk space"):
        index.add(from_text(f"{BEES}\n\n" * 200, source="notes", title=""))
    assert titles(index.search(entries, "neap", 1)) == ["tides"]


@pytest.mark.slow
def test_sixteen_processes_may_start_on_a_fresh_cache(cache, folder):
    searches = [start_search(cache, folder) for _ in range(16)]
    assert [search.communicate()[0].splitlines()[-2] for search in searches] == ["tides"] * 16


def test_threads_may_share_an_index(index, folder):
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda _: index.search(index.read([folder], Recorder()), "neap", 1), range(16))
        assert [titles(each) for each in found] == [["tides"]] * 16


def test_a_kill_leaves_the_cache_usable(cache, folder):
    for number in range(60):
        (folder / f"hive{number}.txt").write_text(f"Hive {number} is calm.\n\n" + f"{BEES}\n\n" * 10)
    for last in ("0", "7", "30"):
        with start_search(cache, folder) as search:
            next(line for line in search.stdout if line.strip() == last)
            search.kill()
    with Index(cache) as index, Index(None) as fresh:
        entries = index.read([folder], Recorder())
        assert entries == fresh.read([folder], Recorder())
        assert index.search(entries, "calm hive 7", 9) == fresh.search(entries, "calm hive 7", 9)
