"""Quotas, budgets, provider failures and routing, as a whole thread meets them."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

import agency
from agency.runs.calls import Meter
from tests.support import standin
from tests.support.command import BEES, JOB, TOPIC

FAST, STRONG = "openai/gpt-oss-20b", "openai/gpt-oss-120b"


def answered_twice(provider):
    keys = [(call["key"], call["model"]) for call in provider.calls if call["status"] == 200]
    return len(keys) - len(set(keys))


def test_a_spent_quota_pauses_and_resumes_with_nothing_repeated(cli, provider):
    provider.set_tier("spent", RPD=3, TPM=250_000)
    result = cli(*JOB, "--model", f"groq:{STRONG}", "--json", code=75)

    assert result.json["status"] == "paused"
    assert datetime.fromisoformat(result.json["retry_at"]) > datetime.now(UTC)
    assert "will not cover" in result.err
    assert "agency resume --thread 1" in result.err

    provider.set_tier("developer")
    assert (agency.resume(1).status, answered_twice(provider)) == ("done", 0)


def test_wait_sleeps_through_a_quota_and_kill_interrupts_it(cli, provider):
    provider.set_tier("spent", RPD=1)
    running = cli.start(*JOB, "--model", f"groq:{STRONG}", "--wait")
    next(line for line in running.process.stderr if "for the day's quota" in line)

    assert agency.show(1).reason.startswith("Sleeping")
    assert agency.kill(1).status == "stopped"
    running.wait(130)


def test_wait_carries_on_when_the_quota_frees(provider, monkeypatch):
    refusals = [("RPD", 1, 900.0)]
    monkeypatch.setattr(provider.quotas[STRONG], "take", lambda cost: refusals.pop() if refusals else None)
    waits = []

    def sleep(meter, seconds, reason):
        waits.append(seconds)
        # As if the time had passed.
        meter.ledger._db.execute("DELETE FROM agency_limits")

    monkeypatch.setattr(Meter, "wait", sleep)

    assert agency.run(TOPIC, sources=BEES, words=100, wait=True).status == "done"
    assert max(waits) == pytest.approx(900, abs=30)


@pytest.mark.parametrize(("limit", "low", "high"), [("max_tokens", 7_000, 100_000), ("max_cost", 0.003, 1)])
def test_a_budget_pauses_before_it_is_crossed(provider, limit, low, high):
    thread = agency.run(TOPIC, sources=BEES, words=700, **{limit: low})

    assert (thread.status, thread.retry_at) == ("paused", None)
    assert 0 < getattr(thread.usage, limit.removeprefix("max_")) <= low
    assert f"--{limit.replace('_', '-')}" in thread.reason
    assert agency.resume(1).status == "paused"
    assert (agency.resume(1, **{limit: high}).status, answered_twice(provider)) == ("done", 0)


def test_a_piece_too_long_for_an_output_cap_is_written_in_parts(provider, monkeypatch):
    answer = standin.Handler.answer

    def capped(handler, request, prompt, row):
        if request["model"] == STRONG and request["max_tokens"] > 700:
            return handler.refuse(400, None, "`max_tokens` must be less than or equal to `700`")
        return answer(handler, request, prompt, row)

    monkeypatch.setattr(standin.Handler, "answer", capped)

    assert agency.run(TOPIC, sources=BEES, words=700).words == pytest.approx(700, rel=0.1)
    assert [call["status"] for call in provider.calls].count(400) == 1
    assert (len(provider.of_kind("prose")) > 1, provider.repeated_requests()) == (True, [])


def test_an_unknown_price_shows_as_unknown_and_cannot_be_capped(cli, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/v1")

    assert "cost: unknown" in cli(*JOB, "--model", f"openai:{STRONG}").err
    assert agency.show(1).usage.cost is None
    with pytest.raises(agency.InputError, match="AGENCY_PRICES"):
        agency.run(TOPIC, model=f"openai:{STRONG}", max_cost=1)


def test_a_retired_model_names_the_others_and_resume_takes_one(cli, provider, monkeypatch):
    monkeypatch.setenv("AGENCY_STRONG_MODEL", "groq:llama-3.3-70b-versatile")
    result = cli(*JOB, code=1)

    assert STRONG in result.err
    assert "--model" in result.err
    assert (agency.resume(1, model=f"groq:{STRONG}").status, answered_twice(provider)) == ("done", 0)


def test_a_bad_key_stops_at_once(provider, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "bad-key")

    with pytest.raises(agency.Failed, match="GROQ_API_KEY"):
        agency.run(TOPIC, sources=BEES)
    assert len(provider.calls) <= 1


@pytest.mark.parametrize("seed", range(4))
def test_faults_never_become_content(provider, monkeypatch, seed):
    monkeypatch.setattr(Meter, "wait", lambda *_: None)
    provider.options.faults = 0.25
    provider.random.seed(seed)

    thread = agency.run(TOPIC, sources=BEES, words=700)

    assert thread.words == pytest.approx(700, rel=0.1)
    assert not any(junk in Path(thread.path).read_text() for junk in ("CUTOFFHERE", "Checking your browser"))


@pytest.mark.parametrize(("rating", "writer"), [("complex", STRONG), ("routine", FAST)])
def test_the_fast_model_routes_a_brief_once_and_history_says_why(provider, monkeypatch, rating, writer):
    monkeypatch.setenv("AGENCY_STRONG_MODEL", f"groq:{FAST}")
    monkeypatch.setenv("AGENCY_EXPERT_MODEL", f"groq:{STRONG}")
    provider.scripts["Scope"] = {
        "language": "en",
        "subject": "honeybees",
        "web_queries": [],
        "rating": rating,
        "reason": "It is so.",
    }

    agency.run(TOPIC, sources=BEES, words=300)

    assert [asked.model for asked in provider.of_kind("Scope")] == [FAST]
    assert {asked.model for asked in provider.of_kind("Outline")} == {writer}
    assert {asked.model for asked in provider.of_kind("prose")} == {writer}
    assert f"Rated {rating}, so groq:{writer} writes it: It is so." in agency.history(1)[0].summary


def test_a_batch_on_a_new_key_says_what_a_free_plan_would_take(provider):
    Path("plan.txt").write_text("\n".join(f"{TOPIC}, part {n}" for n in range(4)))
    notes = []
    watcher = agency.Watcher()
    watcher.note = notes.append

    agency.batch("plan.txt", sources=BEES, words=1_500, max_tokens=0, watcher=watcher)

    assert re.search(r"tokens, \d+ \w+ \(\d+ min on a free plan\) and \$", notes[0])
