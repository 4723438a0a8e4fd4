"""A process is killed before each of its renames in turn, and what it left is read by another."""

import subprocess
import sys
from pathlib import Path

import pytest
from langgraph.checkpoint.base import empty_checkpoint

from agency.store.filetree import FileTreeSaver

pytestmark = pytest.mark.slow

# Forks, so that LangGraph is imported once. SIGKILL loses nothing that fsync would have saved.
HARNESS = """
import itertools, operator, os, shutil, signal, sys
from typing import Annotated, TypedDict
from langgraph.graph import START, StateGraph
from agency.store.filetree import FileTreeSaver

os.fsync = lambda descriptor: None
CONFIG = {"configurable": {"thread_id": "1"}}

def die_at(fatal):
    changes = itertools.count()
    def hook(event, arguments):
        if event in ("os.rename", "os.remove") and next(changes) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(hook)

def in_child(work, root, fatal=None):
    if not (child := os.fork()):
        die_at(fatal)
        work(FileTreeSaver(root))
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status == 0

def kill_everywhere(work, then=None):
    for fatal in itertools.count():
        root = f"killed/{fatal:03}"
        shutil.copytree("start", root)
        if in_child(work, root, fatal):
            return
        if then:
            in_child(then, root)
"""
GRAPH = """
class State(TypedDict):
    log: Annotated[list, operator.add]
    last: str

def run(saver):
    def node(name):
        def work(state):
            with open(saver.root / "calls.txt", "a") as calls:
                calls.write(name)
            return {"log": [name], "last": name}
        return work
    builder = StateGraph(State).add_sequence([(name, node(name)) for name in "ab"]).add_edge(START, "a")
    given = None if saver.get_tuple(CONFIG) else {"log": []}
    builder.compile(checkpointer=saver).invoke(given, CONFIG, durability="sync")

kill_everywhere(run, then=run)
"""
THREAD = {"configurable": {"thread_id": "1"}}


def survivors(script):
    Path("start").mkdir(exist_ok=True)
    subprocess.run([sys.executable, "-c", HARNESS + script], check=True)
    roots = sorted(Path("killed").iterdir())
    assert len(roots) > 3
    return [FileTreeSaver(root) for root in roots]


def start_with(*ids):
    saver, config = FileTreeSaver("start"), THREAD
    for id_ in ids:
        config = saver.put(config, {**empty_checkpoint(), "id": id_}, {"step": 1}, {})
    return saver, config


def test_a_graph_resumes_from_a_kill_at_any_point():
    for saver in survivors(GRAPH):
        values = saver.get_tuple(THREAD).checkpoint["channel_values"]
        assert (values["log"], values["last"]) == (["a", "b"], "b")
        assert (saver.root / "calls.txt").read_text() in ("ab", "aab", "abb")


def test_the_writes_of_a_task_are_all_saved_or_none():
    saver, config = start_with("c1")
    saver.put_writes(config, [("__resume__", "old")], "task")
    writes = [("__resume__", "new"), ("a", 1), ("b", 2)]
    left = survivors(f"kill_everywhere(lambda saver: saver.put_writes({config}, {writes}, 'task'))")
    outcomes = {tuple(write[1:] for write in each.get_tuple(THREAD).pending_writes) for each in left}
    assert outcomes == {(("__resume__", "old"),), tuple(writes)}


def test_a_checkpoint_saved_again_is_wholly_old_or_wholly_new():
    start_with("c1")
    new = {**empty_checkpoint(), "id": "c1", "channel_values": {"a": b"not JSON"}}
    left = survivors(f"kill_everywhere(lambda saver: saver.put(CONFIG, {new}, {{'step': 2}}, {{}}))")
    latest = [each.get_tuple(THREAD) for each in left]
    assert {(len(each.checkpoint["channel_values"]), each.metadata["step"]) for each in latest} == {
        (0, 1),
        (1, 2),
    }


def test_a_thread_is_copied_and_deleted_whole_or_not_at_all():
    start_with("c1", "c2")
    left = survivors("kill_everywhere(lambda saver: (saver.copy_thread('1', '2'), saver.delete_thread('1')))")
    counts = {
        tuple(len(list(each.list({"configurable": {"thread_id": id_}}))) for id_ in "12") for each in left
    }
    assert counts == {(2, 0), (2, 2), (0, 2)}
    for saver in left:
        saver.prune(["1", "2"], strategy="delete")
        assert list(saver.root.iterdir()) == []


def test_a_reader_in_another_process_sees_only_whole_tasks():
    saver, config = start_with("c1")
    writer = f"for n in range(30): FileTreeSaver('start').put_writes({config}, [('a', n), ('b', n)], str(n))"
    seen = set()
    with subprocess.Popen([sys.executable, "-c", HARNESS + writer]) as process:
        while process.poll() is None:
            seen.add(len(saver.get_tuple(THREAD).pending_writes))
    assert [count for count in seen if count % 2] == []
    assert len(saver.get_tuple(THREAD).pending_writes) == 60
