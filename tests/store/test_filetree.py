import asyncio
import json
import operator
import re
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, TypedDict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Send, interrupt

from agency.errors import StoreError
from agency.store.filetree import FileTreeSaver, folder
from agency.store.filetree.ids import decode, encode

ROOT = Path("store")
AWKWARD_IDS = [
    *[
        "..",
        "../out",
        "a/b",
        "a\\b",
        ".ledger",
        "",
        "%",
        "%41",
        "A",
        "a",
        "+a",
        "con",
        "a$$$b",
        "a\0b",
        "\ud800",
    ],
    *["__DEFAULT_NS__", "__default_ns__", "é", "e\u0301", "日本", "x" * 300, "x" * 301, "日" * 300],
]


@pytest.fixture
def saver():
    return FileTreeSaver(ROOT)


def at(thread="1", namespace="", checkpoint=None):
    return {"configurable": {"thread_id": thread, "checkpoint_ns": namespace, "checkpoint_id": checkpoint}}


def put(saver, config, id_, **values):
    return saver.put(config, {**empty_checkpoint(), "id": id_, "channel_values": values}, {"step": 1}, {})


def files():
    return sorted(str(path.relative_to(ROOT)) for path in ROOT.rglob("*") if path.is_file())


def test_the_conformance_suite_passes_in_full(tmp_path_factory):
    @checkpointer_test(name="FileTreeSaver")
    async def fresh_saver():
        yield FileTreeSaver(tmp_path_factory.mktemp("conformance"))

    results = asyncio.run(validate(fresh_saver)).results
    assert {name: result.failures for name, result in results.items() if not result.passed} == {}
    assert {"copy_thread", "delete_for_runs", "prune"} <= results.keys()


def test_the_files_are_laid_out_for_their_owner_to_read(saver):
    config = put(saver, at(checkpoint="c0"), "c1", title="Café")
    saver.put_writes(config, [("title", "Thé"), ("__error__", "oops")], "task")
    place = "1/__DEFAULT_NS__/c1"
    assert files() == [
        *(f"{place}/checkpoints/{name}" for name in ("checkpoint", "extra.json", "metadata")),
        *(f"{place}/writes/task$$${name}" for name in ("__error__$$$-1", "title$$$0")),
    ]
    checkpoint, extra, _, _, write = ((ROOT / name).read_text(encoding="utf-8") for name in files())
    assert '\n    "title": "Café"\n' in checkpoint
    assert '"value": "Thé"' in write
    assert json.loads(extra)["parent_checkpoint_id"] == "c0"
    assert {stat.S_IMODE(path.stat().st_mode) for path in [ROOT, *ROOT.rglob("*")]} == {0o600, 0o700}


@pytest.mark.parametrize("separator", ["-", "__", "+"])
def test_another_separator_and_serializer_can_be_given(separator):
    saver = FileTreeSaver(ROOT, separator=separator, serde=JsonPlusSerializer())
    config = put(saver, at(), "c1", n=1)
    writes = [(f"a{separator}b", "c", 1), ("a", f"b{separator}c", 2), ("aB", "c", 3)]
    for task, channel, value in writes:
        saver.put_writes(config, [(channel, value)], task)
        saver.put_writes(config, [(channel, "a repeat, which is ignored")], task)
    assert sorted(saver.get_tuple(at()).pending_writes) == sorted(writes)
    assert all(name.endswith(f"c{separator}0") for name in files()[3:])
    assert '"msgpack"' in (ROOT / files()[1]).read_text()


@pytest.mark.parametrize("separator", ["", "/", "a", "%"])
def test_an_unsafe_separator_is_refused(separator):
    with pytest.raises(ValueError, match="separator"):
        FileTreeSaver(ROOT, separator=separator)


@pytest.mark.parametrize(
    "value",
    [b"\xff", {1: "a"}, {"a"}, date(2020, 1, 2), float("inf"), 2**70, "\ud800", None, Send("a", {"b": 1})],
)
def test_values_beyond_plain_json_come_back(saver, value):
    saver.put_writes(put(saver, at(), "c1", value=value), [("value", value)], "task")
    saved = saver.get_tuple(at())
    assert saved.checkpoint["channel_values"]["value"] == saved.pending_writes[0][2] == value


@dataclass
class Stranger:
    name: str


def test_no_class_is_rebuilt_unasked(saver):
    lookalike = {"lc": 2, "type": "constructor", "id": ["builtins", "set"], "args": [[1]]}
    saver.put_writes(put(saver, at(), "c1"), [("a", Stranger("x")), ("b", lookalike)], "task")
    assert [value for _, _, value in saver.get_tuple(at()).pending_writes] == [{"name": "x"}, lookalike]


@given(st.text(st.characters(), max_size=15))
def test_names_are_reversible_and_never_differ_by_case_alone(id_):
    name = encode(id_)
    assert decode(name) == id_
    assert not re.search(r"[A-Z./\\:]", re.sub("%[0-9A-F]{2}", "", name))


def test_any_id_works_and_stays_inside_the_root(saver):
    for id_ in AWKWARD_IDS:
        saver.put_writes(put(saver, at(id_, id_), f"c{id_}"), [(id_, 1)], id_)
    found = {each.config["configurable"]["thread_id"]: each for each in saver.list(None)}
    assert {id_: (each.config, each.pending_writes) for id_, each in found.items()} == {
        id_: (at(id_, id_, f"c{id_}"), [(id_, id_, 1)]) for id_ in AWKWARD_IDS
    }
    assert len({path.name.casefold() for path in ROOT.iterdir()}) == len(AWKWARD_IDS)
    saver.prune(AWKWARD_IDS, strategy="delete")
    assert list(Path().rglob("*")) == [ROOT]


def test_other_files_in_the_root_are_out_of_reach(saver):
    others = [".ledger/ledger.db", "README", "backup/old/notes/a.txt", "notes.txt"]
    for name in others:
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_text("mine")
    put(saver, at("backup"), "c1")
    assert len(list(saver.list(None))) == 1
    for id_ in [".ledger", "README", "backup", "notes.txt", ".", ""]:
        saver.delete_thread(id_)
    assert files() == others


def test_a_link_in_the_root_is_not_followed(saver):
    put(FileTreeSaver("elsewhere"), at(), "c1")
    ROOT.mkdir()
    (ROOT / "1").symlink_to(Path("elsewhere/1").resolve())
    assert list(saver.list(None)) == []
    with pytest.raises(StoreError, match="is a link"):
        saver.delete_thread("1")


def test_writes_may_arrive_before_their_checkpoint(saver):
    first = put(saver, at(), "c1")
    saver.put_writes(at(checkpoint="c2"), [("a", 1)], "task")
    saver.prune(["1"])
    assert saver.get_tuple(at()).config == first
    put(saver, first, "c2")
    assert saver.get_tuple(at()).pending_writes == [("task", "a", 1)]


def test_parallel_writes_all_arrive_in_the_order_of_their_tasks(saver):
    config = put(saver, at(), "c1")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: saver.put_writes(config, [("a", n)], f"task{9 - n}", f"path{n}"), range(10)))
    assert [value for _, _, value in saver.get_tuple(config).pending_writes] == list(range(10))


@pytest.mark.parametrize("name", ["checkpoint", "metadata", "extra.json", "task$$$a$$$0"])
@pytest.mark.parametrize("content", [b"", b'{"cut', b"[]", None])
def test_a_damaged_or_lost_file_is_an_error_that_names_it(saver, name, content):
    saver.put_writes(put(saver, put(saver, at(), "c1"), "c2"), [("a", 1), ("b", 2)], "task")
    (path,) = ROOT.resolve().glob(f"1/*/c2/*/{name}")
    if content is None:
        path.unlink()
    else:
        path.write_bytes(content)
    lost_write = content is None and "$" in name
    with pytest.raises(StoreError, match="write 0 of the same task" if lost_write else re.escape(str(path))):
        saver.get_tuple(at())


def test_a_reader_outlasts_a_writer_that_is_in_the_middle_of_a_change_at_every_look(saver, monkeypatch):
    config, read_journal = put(saver, at(), "c1"), folder._journal
    saver.put_writes(config, [("a", 0)], "task0")
    (writes,) = ROOT.resolve().glob("1/*/c1/writes")
    (writes / folder.JOURNAL).write_text("{}")
    tasks = list(range(1, 20))

    def gone_by_now(path):
        if not tasks:
            return read_journal(path)
        (writes / f"other {tasks.pop()}.txt").touch()
        raise FileNotFoundError

    monkeypatch.setattr(folder, "_journal", gone_by_now)
    assert saver.get_tuple(at()).pending_writes == [("task0", "a", 0)]


def test_the_latest_is_found_without_reading_the_others(saver):
    latest = put(saver, put(saver, at(), "c1"), "c2")
    (ROOT / "1/__DEFAULT_NS__/c1/checkpoints/checkpoint").write_text("unreadable")
    assert saver.get_tuple(at()).config == latest
    assert [each.config for each in saver.list(at(), limit=1)] == [latest]


def test_a_root_that_cannot_be_written_is_a_store_error(saver):
    ROOT.write_text("a file")
    with pytest.raises(StoreError, match="Cannot write to the store in"):
        put(saver, at(), "c1")


def test_a_copy_never_overwrites_a_thread(saver):
    put(saver, at("1"), "c1")
    put(saver, at("2"), "c2")
    with pytest.raises(StoreError, match="already exists"):
        saver.copy_thread("1", "2")


class Log(TypedDict):
    log: Annotated[list, operator.add]


def test_a_subgraph_is_interrupted_copied_and_resumed():
    inner = StateGraph(Log).add_node("Ask", lambda _: {"log": [interrupt("one?"), interrupt("two?")]})
    outer = StateGraph(Log).add_node("inner", inner.add_edge(START, "Ask").compile()).add_edge(START, "inner")

    def invoke(given, thread):
        graph = outer.compile(checkpointer=FileTreeSaver(ROOT))
        return asyncio.run(graph.ainvoke(given, {"configurable": {"thread_id": thread}}))

    invoke({"log": []}, 1)
    assert invoke(Command(resume="a"), 1)["__interrupt__"][0].value == "two?"
    FileTreeSaver(ROOT).copy_thread("1", "2")
    assert invoke(Command(resume="b"), 1) == {"log": ["a", "b"]}
    assert invoke(Command(resume="c"), 2) == {"log": ["a", "c"]}


def extend(state, batches):
    return [*state, *(item for batch in batches for item in batch)]


class Deltas(TypedDict):
    log: Annotated[list, DeltaChannel(extend, snapshot_frequency=4)]


def test_pruning_keeps_what_a_delta_channel_is_rebuilt_from(saver):
    builder = StateGraph(Deltas).add_node("add", lambda state: {"log": [len(state["log"])]})
    graph, config = (
        builder.add_edge(START, "add").compile(checkpointer=saver),
        {"configurable": {"thread_id": "1"}},
    )
    for _ in range(3):
        log = graph.invoke({"log": ["in"]}, config)["log"]
    before = len(list(saver.list(config)))
    saver.prune(["1"])
    assert graph.get_state(config).values["log"] == log
    assert 1 < len(list(saver.list(config))) < before
