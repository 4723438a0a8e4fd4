import hashlib
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import agency
from agency.runs import driver
from agency.runs.session import open_session
from tests.support.command import BEES, PATIENCE, ROOT, eventually

pytestmark = pytest.mark.usefixtures("provider")

TOPICS = ["How honeybees find their way", "What the waggle dance says", "How a swarm chooses a home"]


def batch(*lines, **options):
    Path("plan.csv").write_text("\n".join(lines))
    return agency.batch("plan.csv", **{"sources": [BEES], "words": 100, **options})


def statuses(results):
    return [result.thread.status for result in results]


def mistakes(*lines, **options):
    with pytest.raises(agency.InputError) as raised:
        batch(*lines, **options)
    assert agency.list() == []
    return str(raised.value).splitlines()[1:]


def test_the_sample_calendar_ends_in_a_table_of_results_and_cost(cli, provider):
    Path("pieces").mkdir()
    result = cli("batch", ROOT / "data" / "calendar.csv", "--jobs", 3, "--out", "pieces")
    threads = agency.list()
    assert [thread.topic for thread in threads] == TOPICS
    for thread in threads:
        assert f"pieces/{Path(thread.path).name}" in result.out
        assert f"${thread.usage.cost:.4f}" in result.out
    assert f"3 of 3 done. Tokens: {sum(thread.usage.tokens for thread in threads):,}." in result.err
    calls = len(provider.asked)
    again = cli("batch", ROOT / "data" / "calendar.csv", "--json").json
    assert [(row["row"], row["thread"]) for row in again] == [(2, "1"), (3, "2"), (4, "3")]
    assert len(provider.asked) == calls


def test_the_estimate_counts_what_a_paid_plan_reads(cli, provider):
    def tokens_expected(plan):
        provider.set_tier(plan)
        agency.run(TOPICS[0], sources=BEES, words=100)
        Path("plan.csv").write_text(f"topic,words\nBees on the {plan} plan,1500")
        said = cli("batch", "plan.csv", "--source", BEES, "--max-tokens", 100, code=75).err
        return int(re.search(r"Still to come: about \d+ calls, ([\d,]+) tokens", said)[1].replace(",", ""))

    assert tokens_expected("developer") > 1.5 * tokens_expected("free")


def test_a_row_overrides_the_flags_and_gives_the_piece_that_run_would():
    first, second = batch(
        "topic,words,thread,out", f"{TOPICS[0]},300,1,way.html", TOPICS[1], audience="Children"
    )
    briefs = [agency.snapshot(result.thread.thread).state["brief"] for result in (first, second)]
    assert [(brief["words"], brief["audience"]) for brief in briefs] == [(300, "Children"), (100, "Children")]
    assert first.thread.path == str(Path.cwd() / "way.html")
    alone = agency.run(TOPICS[1], sources=BEES, words=100, audience="Children")
    assert Path(second.thread.path).read_bytes() == Path(alone.path).read_bytes()


def test_every_mistake_is_named_by_row_and_column_before_any_call(provider):
    Path("taken.md").write_text("Mine.")
    Path("empty.md").write_text("")
    found = mistakes(
        "topic,words,source,format,out,thread,review,max-cost",
        "Sound,,,,a.md,one",
        "Bees,50",
        "Bees,many",
        ",300",
        "Bees,,missing.md",
        "Bees,,empty.md",
        "Bees,,,sonnet",
        "Bees,,,,./A.md",
        "Bees,,,,taken.md",
        "Bees,,,,,one",
        "Bees,,,,,../up",
        "Bees,,,,,,perhaps",
        "Bees,,,,,,,cheap",
    )
    columns = "words words topic source source format out out thread thread review max-cost"
    assert [line.partition(":")[0] for line in found] == [
        f"plan.csv, row {row}, column {column}" for row, column in enumerate(columns.split(), 3)
    ]
    assert provider.asked == []


def test_a_wrong_flag_is_said_once_and_blames_no_row():
    assert mistakes("topic", *TOPICS, words=5) == [
        "--words must be a whole number from 100 to 40,000, not 5."
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"jobs": 0}, "--jobs must be from 1"),
        ({"queue": True}, "postgresql://"),
        ({"out": "nowhere"}, "no folder nowhere"),
        ({"sources": ["-"]}, "standard input"),
    ],
)
def test_wrong_usage_is_refused(options, words):
    with pytest.raises(agency.InputError, match=words):
        batch("topic", *TOPICS, **options)


def test_running_again_skips_what_is_done_and_adds_new_rows_in_any_order(provider):
    batch("topic,words", f"{TOPICS[0]},200", TOPICS[1], TOPICS[1])
    calls = len(provider.asked)
    results = batch("Words;Topic", f";{TOPICS[1]}", f";{TOPICS[2]}", f"200.0;{TOPICS[0]}", f";{TOPICS[1]}")
    assert [(r.row, r.thread.thread) for r in results] == [(2, "2"), (3, "4"), (4, "1"), (5, "3")]
    assert len(provider.asked) - calls == agency.show(4).usage.calls
    assert len(list(Path.cwd().glob("*.md"))) == 4


def test_one_failure_does_not_stop_the_rest_and_its_row_can_be_mended():
    results = batch("topic,model", TOPICS[0], f"{TOPICS[1]},groq:retired", TOPICS[2])
    assert statuses(results) == ["done", "failed", "done"]
    assert "retired" in results[1].thread.reason
    results = batch("topic,model", TOPICS[0], f"{TOPICS[1]},groq:openai/gpt-oss-20b", TOPICS[2])
    assert [(r.thread.thread, r.thread.status) for r in results] == [(id_, "done") for id_ in "123"]


def test_a_budget_pauses_its_row_and_a_review_waits():
    assert statuses(batch("topic,max tokens,review", f"{TOPICS[0]},10", f"{TOPICS[1]},,yes")) == [
        "paused",
        "waiting",
    ]
    assert statuses(batch("topic,max tokens,review", f'{TOPICS[0]},"90,000"', f"{TOPICS[1]},,yes")) == [
        "done",
        "waiting",
    ]


def test_rows_share_the_quota_so_one_refusal_answers_for_all(provider):
    provider.set_tier("spent", RPD=1)
    rows = ["topic", *(f"{TOPICS[0]}: part {n}" for n in range(5))]

    def refusals():
        return sum(call["status"] == 429 for call in provider.calls)

    assert statuses(batch(*rows, model="groq:openai/gpt-oss-20b")) == ["paused"] * 5
    assert refusals() == 0
    assert statuses(batch(*rows)) == ["paused"] * 5
    assert refusals() <= 1


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 8])
def test_no_row_is_left_half_written_when_the_day_runs_out_and_the_oldest_are_done(provider, jobs):
    provider.set_tier("developer", RPD=24)
    rows = ["topic", *(f"{TOPICS[0]}: part {n}" for n in range(14))]

    threads = [result.thread for result in batch(*rows, words=300, jobs=jobs)]

    done = sum(thread.status == "done" for thread in threads)
    assert [thread.status for thread in threads] == ["done"] * done + ["paused"] * (14 - done)
    assert all(t.usage.calls == 0 and t.retry_at and "Not started" in t.reason for t in threads[done:])
    assert min(quota.left["RPD"] for quota in provider.quotas.values()) < 8
    provider.set_tier("developer")
    assert statuses(batch(*rows, jobs=jobs)) == ["done"] * 14


def test_a_row_that_is_slow_to_read_its_sources_keeps_its_share_of_the_day(provider, monkeypatch):
    provider.set_tier("developer", RPD=9)
    gather = driver.gather

    def the_first_row_is_last(session, id_, *arguments):
        time.sleep(2 if id_ == "1" else 0)
        return gather(session, id_, *arguments)

    monkeypatch.setattr(driver, "gather", the_first_row_is_last)
    threads = [result.thread for result in batch("topic", *TOPICS, words=300, jobs=3)]

    assert [thread.status for thread in threads] == ["done", "paused", "paused"]
    assert [thread.usage.calls for thread in threads[1:]] == [0, 0]


def test_the_newer_options_are_columns_too():
    Path("acme.toml").write_text('audience = "Beekeepers"')
    lines = [
        "topic,client,sections,keyword,format,start",
        "Bees,acme.toml,2,bee dance",
        "Bees,,,,social,2027-03-01",
    ]
    first, second = (agency.snapshot(r.thread.thread).state["brief"] for r in batch(*lines, words=300))
    assert (first["audience"], first["sections"], first["keyword"]) == ("Beekeepers", 2, "bee dance")
    assert second["start"] == "2027-03-01"
    assert batch(lines[0], "Bees,acme.toml,2,waggle", words=300)[0].thread.thread == "3"


def test_a_row_of_the_first_release_keeps_its_thread_whatever_its_ignored_columns_held():
    batch("topic,words", "Bees,100")
    parts = ('{"topic": "Bees", "words": 100} 1', str(Path("plan.csv").resolve()))
    key = " ".join(hashlib.sha256(part.encode()).hexdigest()[:24] for part in parts)
    with open_session() as session:
        session.store.ledger.threads.update("1", batch_key=key)

    [result] = batch("topic,words,client,sections,start", "Bees,100,Acme Ltd,intro and end,Q3")

    assert (result.thread.thread, len(agency.list())) == ("1", 1)


def test_jobs_run_side_by_side(provider):
    together = threading.Barrier(3)

    def meet(_):
        together.wait(PATIENCE)

    provider.scripts["Outline"] = meet
    assert statuses(batch("topic", *TOPICS, jobs=3)) == ["done"] * 3


def test_a_row_killed_or_deleted_while_it_waits_its_turn_is_left_alone(provider):
    provider.hold(after=0)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(batch, "topic", *TOPICS)
        assert provider.holding.wait(PATIENCE)
        agency.kill(2)
        agency.delete(3)
        provider.release()
        assert statuses(running.result()) == ["done", "stopped"]
    assert agency.show(2).usage.calls == 0


def test_the_same_file_run_twice_at_once_writes_each_piece_once(provider):
    Path("plan.txt").write_text("\n".join(TOPICS))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: agency.batch("plan.txt", sources=BEES, words=100), range(2)))
    assert [thread.status for thread in agency.list()] == ["done"] * 3
    assert provider.repeated_requests() == []


def test_sigterm_stops_a_batch_with_the_way_to_carry_on(provider, cli):
    Path("plan.txt").write_text("\n".join(TOPICS))
    provider.hold(after=0)
    running = cli.start("batch", "plan.txt", "--source", BEES, "--words", 100)
    assert provider.holding.wait(PATIENCE)
    running.process.terminate()
    provider.release()
    assert "Run the same command again" in running.wait(130).err
    assert [thread.status for thread in agency.list()][1:] == ["queued", "queued"]
    assert statuses(agency.batch("plan.txt")) == ["done"] * 3
    assert provider.repeated_requests() == []


@pytest.mark.slow
def test_thirty_rows_killed_and_run_again_give_exactly_thirty_pieces(provider, cli):
    Path("plan.txt").write_text("\n".join(f"{TOPICS[n % 3]}, part {n}" for n in range(30)))
    command = ("batch", "plan.txt", "--source", BEES, "--words", 100, "--jobs", 4)
    running = cli.start(*command)
    eventually(lambda: len(list(Path.cwd().glob("*.md"))) >= 10)
    running.kill()
    assert 0 < sum(thread.status == "done" for thread in agency.list()) < 30
    cli(*command)
    threads = agency.list()
    assert [thread.status for thread in threads] == ["done"] * 30
    assert {thread.path for thread in threads} == set(map(str, Path.cwd().glob("*.md")))
    assert len({thread.path for thread in threads}) == 30
    assert len(provider.asked) - sum(thread.usage.calls for thread in threads) <= 4


def test_a_missing_piece_is_written_again_for_nothing(provider):
    path = Path(batch("topic", TOPICS[0])[0].thread.path)
    text, calls = path.read_text(), len(provider.asked)
    path.unlink()

    batch("topic", TOPICS[0])

    assert (path.read_text(), len(provider.asked)) == (text, calls)


def test_a_stopped_row_can_be_killed_while_it_waits_its_turn(provider):
    stop = agency.Stop()
    stop.request()
    batch("topic", *TOPICS[:2], stop=stop)
    assert agency.kill(2).status == "stopped"
    provider.hold(after=0)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(batch, "topic", *TOPICS[:2])
        assert provider.holding.wait(PATIENCE)
        agency.kill(2)
        provider.release()
    assert statuses(running.result()) == ["done", "stopped"]


def test_a_path_typed_another_way_is_the_same_row():
    Path("notes").mkdir()
    Path("notes/bees.md").write_text("Honeybees find their way by the sun.")
    for source in ("notes", "./notes/"):
        assert batch("topic,source", f"{TOPICS[0]},{source}")[0].thread.thread == "1"


def test_a_copied_or_moved_file_keeps_its_threads_and_another_folders_file_gets_its_own(provider):
    def thread_of(file, **options):
        return agency.batch(file, **{"words": 100, **options})[0].thread.thread

    for name, fact in [("a", "by the sun"), ("b", "by landmarks")]:
        Path(name).mkdir()
        Path(name, "bees.md").write_text(f"Honeybees find their way {fact}.")
        for file in ("plan.csv", "copy.csv", "long.csv"):
            Path(name, file).write_text(f"topic,source\n{TOPICS[0]},bees.md")
    assert thread_of("a/plan.csv") == "1"
    calls = len(provider.asked)

    assert thread_of("a/copy.csv") == thread_of("a/plan.csv") == "1"
    Path("a").rename("moved")
    assert thread_of("moved/plan.csv") == "1"
    assert len(provider.asked) == calls
    assert (thread_of("b/plan.csv"), thread_of("b/long.csv", words=200)) == ("2", "3")


def test_a_row_that_had_not_started_takes_its_sources_from_the_new_place():
    Path("a").mkdir()
    Path("a/bees.md").write_text("Honeybees find their way by the sun.")
    Path("a/plan.csv").write_text(f"topic,source\n{TOPICS[0]},bees.md")
    (stop := agency.Stop()).request()
    agency.batch("a/plan.csv", words=100, stop=stop)

    [result] = agency.batch(Path("a").rename("b") / "plan.csv", words=100)
    assert (result.thread.thread, result.thread.status) == ("1", "done")
