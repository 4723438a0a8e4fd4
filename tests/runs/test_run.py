"""The main job, from the command line."""

import json
import re
from pathlib import Path

import pytest

import agency
from tests.support.command import BEES, JOB, TOPIC

SUMMARY_KEYS = {"thread", "topic", "status", "next_action", "words", "path", "warnings", "retry_at", "usage"}


def test_a_run_gives_a_cited_piece_and_a_history(cli, provider):
    result = cli(*JOB)

    assert result.err.startswith("Thread 1\n")
    assert Path(result.out.strip()) == Path("how-honeybees-find-their-way.md").absolute()
    body, _, sources = result.piece.partition("\n## Sources\n")
    assert set(re.findall(r"\[(\d+)\]", body)) == set(re.findall(r"^(\d+)\. ", sources, re.M)) != set()
    assert "matched by code" in result.err

    shown = cli("show", "--thread", "1", "--json").json
    assert set(shown) >= SUMMARY_KEYS
    assert (shown["status"], shown["topic"], shown["usage"]["calls"]) == ("done", TOPIC, len(provider.calls))
    assert shown["usage"]["tokens"] == sum(
        c["prompt_tokens"] + c["completion_tokens"] for c in provider.calls
    )
    assert cli("list", "--json").json == [shown]

    steps = cli("history", "--thread", "1", "--json").json
    assert set(steps[0]) == {"step", "agent", "next_action", "created_at", "tokens", "summary"}
    assert [step["step"] for step in steps] == list(range(1, len(steps) + 1))
    assert [step["next_action"] for step in steps] == [*(step["agent"] for step in steps[1:]), "end"]
    assert {step["agent"] for step in steps} == {"planner", "researcher", "writer", "editor", "notify_user"}
    assert sum(step["tokens"] for step in steps) == shown["usage"]["tokens"]


def test_a_piece_can_be_piped_in_and_out(cli, provider):
    result = cli(
        "run",
        TOPIC,
        "--source",
        "-",
        "--out",
        "-",
        "--words",
        "200",
        stdin=Path(BEES, "navigation.md").read_text(),
    )

    assert result.out.startswith("# ")
    assert "\n## Sources\n\n1. " in result.out
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("topic", "options", "cause"),
    [
        ("  ", {}, "topic is empty"),
        (TOPIC, {"sources": ["nowhere.md"]}, "does not exist"),
        (TOPIC, {"out": "no/such/folder.md"}, "no such folder"),
        (TOPIC, {"out": "piece.odt"}, "Cannot tell the format"),
        (TOPIC, {"out": "."}, "is a folder"),
        (TOPIC, {"words": 99}, "from 100 to 40,000"),
        (TOPIC, {"words": 40_001}, "from 100 to 40,000"),
        (TOPIC, {"thread": "../up"}, "cannot be a thread id"),
        (TOPIC, {"format": "sonnet"}, "no format 'sonnet'"),
        (TOPIC, {"language": "Elvish"}, "not known"),
        (TOPIC, {"platforms": ["myspace"]}, "no platform"),
        (TOPIC, {"format": "blog", "posts": 3}, "go with --format social"),
        (TOPIC, {"citations": "apa"}, "numbered, links or none"),
        (TOPIC, {"model": "gpt"}, "not a model name"),
        (TOPIC, {"max_cost": -1}, "zero or more"),
        (TOPIC, {"voice": "nowhere.md"}, "Cannot read"),
    ],
)
def test_wrong_input_is_refused_before_any_call(provider, topic, options, cause):
    with pytest.raises(agency.InputError, match=cause):
        agency.run(topic, **options)

    assert (provider.asked, agency.list()) == ([], [])


def test_sources_that_are_all_unusable_stop_the_run_and_leave_no_thread(cli, provider):
    Path("empty.txt").touch()

    result = cli("run", TOPIC, "--source", "empty.txt", code=2)

    assert "empty.txt" in result.err
    assert "Traceback" not in result.err
    assert (provider.asked, agency.list()) == ([], [])
    assert agency.run(TOPIC, sources=BEES, words=100).thread == "1"


def test_ids_count_up_are_not_reused_and_are_listed_when_one_is_unknown(provider):
    first = agency.run(TOPIC, sources=BEES, words=100)
    agency.run("Swarms of honeybees", sources=BEES, words=100, thread=2)
    agency.delete(first.thread)

    assert agency.run(TOPIC, sources=BEES, words=100).thread == "3"
    with pytest.raises(agency.InputError, match="agency resume --thread 2"):
        agency.run(TOPIC, thread="2")
    with pytest.raises(agency.InputError, match=r"no thread '9'.*2 \(Swarms of honeybees\)"):
        agency.show(9)


@pytest.mark.parametrize(
    "topic",
    ["Bees: what/why? [/INST] [bold]{{ 1+1 }} ../..", "蜜蜂如何找到回家的路？", "honeybee " * 55 + "dance"],
)
def test_any_topic_gets_a_safe_file_and_reaches_the_agents_as_typed(cli, provider, topic):
    provider.scripts["prose"] = "蜜蜂靠太阳认路。"
    path = Path(cli("run", topic, "--source", BEES, "--words", "100").out.strip())

    assert path.parent == Path.cwd()
    assert re.fullmatch(r"[\w-]{1,100}\.md", path.name)
    assert all(
        f"Topic: {topic}\n" in asked.prompt
        for asked in provider.of_kind("Outline") + provider.of_kind("prose")
    )
    assert topic[:20] in cli("list").out


def test_somebody_elses_file_is_never_overwritten(provider):
    taken = Path("how-honeybees-find-their-way.md")
    taken.write_text("Mine.")

    assert Path(agency.run(TOPIC, sources=BEES, words=100).path).name == "how-honeybees-find-their-way-2.md"
    with pytest.raises(agency.InputError, match="--force"):
        agency.run(TOPIC, sources=BEES, words=100, out=taken)
    assert taken.read_text() == "Mine."

    agency.run(TOPIC, sources=BEES, words=100, out=taken, force=True)
    assert taken.read_text().startswith("# ")


def test_a_file_that_appears_during_the_run_fails_it_resumably(provider):
    provider.scripts["prose"] = lambda asked: Path("piece.md").write_text("Mine.") and None

    with pytest.raises(agency.Failed, match="did not write"):
        agency.run(TOPIC, sources=BEES, words=100, out="piece.md")
    calls = len(provider.asked)

    assert json.loads(Path(agency.resume(1, out="other.json").path).read_text())["sections"]
    assert (Path("piece.md").read_text(), len(provider.asked)) == ("Mine.", calls)


def test_where_the_folder_of_out_is_missing_the_piece_goes_to_the_working_folder(provider):
    Path("elsewhere").mkdir()
    agency.run(TOPIC, sources=BEES, words=300, out="elsewhere/bees.html", max_tokens=1)
    Path("elsewhere").rmdir()
    Path("bees.html").write_text("Mine.")

    thread = agency.resume(1, max_tokens=10**6)

    assert thread.path == str(Path("bees-2.html").absolute())
    assert "<html" in Path(thread.path).read_text(encoding="utf-8")
    assert Path("bees.html").read_text() == "Mine."


def test_resuming_a_finished_thread_makes_no_call_and_needs_no_key(cli, provider, monkeypatch):
    thread = agency.run(TOPIC, sources=BEES, words=100)
    calls = len(provider.asked)
    Path(thread.path).write_text("Edited.")
    monkeypatch.delenv("GROQ_API_KEY")

    assert cli("resume", "--thread", "1").out.strip() == thread.path
    assert (Path(thread.path).read_text(), len(provider.asked)) == ("Edited.", calls)


def test_with_no_source_the_piece_and_the_terminal_say_it_is_unsourced(cli, provider):
    provider.scripts["prose"] = (
        "Bees steer by the sun and remember landmarks [E1]. Some 73% of them get lost."
    )

    result = cli("run", TOPIC, "--no-web", "--words", "100")

    assert "unsourced" in result.err
    assert "unsourced" in result.piece.lower()
    assert "Bees steer by the sun and remember landmarks." in result.piece
    assert "73%" not in result.piece
    assert "Sources" not in result.piece


def test_sources_on_another_subject_are_not_cited(provider):
    thread = agency.run("Mortgage refinancing", sources=BEES, words=100)

    assert "Nothing in the sources addresses the topic" in thread.warnings[0]
    assert "[1]" not in Path(thread.path).read_text()


def test_strict_fails_resumably_rather_than_ship_an_unsourced_piece(cli, provider):
    assert "--no-strict" in cli("run", TOPIC, "--strict", "--words", "100", code=1).err
    assert (agency.show(1).status, provider.of_kind("prose")) == ("failed", [])

    assert cli("resume", "--thread", "1", "--no-strict", "--json").json["status"] == "done"


def test_the_memory_store_warns_and_leaves_nothing(cli, provider, tmp_path):
    result = cli(*JOB, env={"AGENCY_STORE": "memory"})

    assert "will not resume" in result.err
    assert "## Sources" in result.piece
    assert not (tmp_path / "home").exists()


def test_the_key_is_never_stored_and_the_store_is_private(provider, tmp_path):
    agency.run(TOPIC, sources=BEES, words=100)

    files = [path for path in (tmp_path / "home").rglob("*") if path.is_file()]
    assert [path for path in files if b"gsk_not_a_real_key" in path.read_bytes()] == []
    assert [path for path in files if path.stat().st_mode & 0o077] == []


def test_graph_and_version(cli):
    mermaid = cli("graph").out

    assert all(edge in mermaid for edge in ("planner -.-> researcher", "editor -.-> writer", "wait_for_user"))
    assert cli("--version").out == f"agency {agency.__version__}\n"


@pytest.mark.parametrize("command", ["--help", "list", "history --thread 1", "show --thread 1"])
def test_looking_at_threads_loads_nothing_heavy(cli, provider, command):
    agency.run(TOPIC, sources=BEES, words=100)

    imports = cli(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).err

    assert "typer" in imports
    assert not re.search(r"langgraph|langchain|httpx|jinja2|lxml", imports)


def test_a_run_outlives_the_reader_of_its_progress(cli, provider):
    process = cli.start(*JOB).process
    process.stderr.close()

    assert process.wait(120) == 0
    assert agency.show(1).status == "done"


def test_debug_adds_the_traceback(cli):
    assert "Traceback" not in cli("show", "--thread", "1", code=2).err
    assert "Traceback" in cli("show", "--thread", "1", "--debug", code=2).err


def test_printing_a_finished_piece_leaves_its_file_in_use(cli, provider):
    path = Path(agency.run(TOPIC, sources=BEES, words=300).path)
    before = path.read_text()

    assert cli("resume", "--thread", "1", "--out", "-").out == before
    provider.scripts["Changes"] = {"changes": [{"action": "remove", "section": 1}]}
    agency.revise(1, "remove section 1")
    assert path.read_text() != before


@pytest.mark.parametrize(
    ("store", "advice"),
    [("sqlite", "agency resume --thread 1 --max-tokens N\n"), ("memory", "keeps nothing.\n")],
)
def test_a_pause_ends_with_advice_that_works(cli, provider, store, advice):
    assert cli(*JOB, "--max-tokens", 10, code=75, env={"AGENCY_STORE": store}).err.endswith(advice)
