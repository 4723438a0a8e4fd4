"""Staying inside a quota, against the stand-in's plans."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from agency.errors import ModelError, Paused, Stopped
from agents.ports import Request
from agents.text.words import estimate_tokens
from tests.models.rig import FAST, SCHEMA, STRONG, request
from tests.support import standin
from tests.support.providers import KEY, Say


def job(caller, ask=lambda caller, model, request: caller.complete(model, request).text):
    """Sixteen calls: about 13,000 tokens on the strong model and 9,000 on the fast one."""
    texts = []
    for _ in range(8):
        texts.append(ask(caller, STRONG, request(passages=6, reply_tokens=330)))
        texts.append(ask(caller, FAST, request(passages=5, reply_tokens=120, schema=SCHEMA)))
    return texts


@pytest.mark.parametrize("tier", ["free", "tight"])
def test_a_job_waits_instead_of_being_refused(stand_in, connect, clock, host, tier):
    server = stand_in("--tier", tier)
    job(connect(server))
    assert server.statuses == [200] * 16
    assert clock.now - clock.start < 60
    assert set(host.reasons) == {"Groq's limit on tokens a minute for openai/gpt-oss-120b"}


def test_the_refill_during_a_slow_reply_is_not_waited_for_again(stand_in, connect, clock):
    def seconds_until_the_second_call(speed):
        server, began = stand_in("--tier", "free", "--speed", speed, "--latency", "0"), clock.now
        caller = connect(server)
        caller.complete(STRONG, request(passages=20, reply_tokens=1_000))
        caller.complete(STRONG, request(passages=25, reply_tokens=20))
        assert server.statuses == [200, 200]
        return clock.now - began

    assert seconds_until_the_second_call("100") == pytest.approx(seconds_until_the_second_call("1e9"), abs=2)


def test_a_call_that_waits_beside_another_takes_the_room_which_that_gives_back(serve, connect, host, clock):
    free = {"x-ratelimit-limit-tokens": 8_000, "x-ratelimit-remaining-tokens": 8_000}
    groq, arrived, answer = serve("groq"), threading.Event(), threading.Event()
    groq.script = [Say("Plan.", headers=free), lambda _: arrived.set() or (answer.wait(60) and Say("Short."))]
    caller, large = connect(groq), request(passages=10, reply_tokens=2_000)
    caller.complete(FAST, request(passages=0))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(caller.complete, FAST, large)
        assert arrived.wait(60)
        host.wait = lambda seconds, _: (answer.set(), first.result(), clock.sleep(seconds))
        caller.complete(FAST, large)
    assert 0 < clock.now - clock.start < 1


def test_a_large_plan_never_waits(stand_in, connect, host):
    caller = connect(stand_in())
    for _ in range(3):
        job(caller)
    assert host.waits == []


def test_a_limit_with_no_header_is_learned_from_one_refusal(stand_in, connect):
    server = stand_in("--tier", "tight")
    for _ in range(25):
        connect(server).complete(FAST, request(passages=0, reply_tokens=20))
    assert server.statuses.count(429) == 1
    assert "10 requests a minute," in connect(server).quota(FAST)


def test_faults_change_nothing_that_is_returned(stand_in, connect, ask):
    expected = job(connect(stand_in()))
    for seed in range(8):
        server = stand_in("--tier", "free", "--faults", "0.25", "--seed", str(seed))
        assert job(connect(server), ask) == expected
        assert 413 not in server.statuses


def test_evidence_is_fitted_to_the_plan_and_not_to_the_moment(stand_in, connect):
    server, large = stand_in("--tier", "free"), request(passages=60)
    on_a_new_key = connect(server).complete(STRONG, large)
    with_the_bucket_empty = connect(server).complete(STRONG, large)
    assert on_a_new_key == with_the_bucket_empty
    assert 25 < len(on_a_new_key.sent) < 60
    assert set(server.statuses) == {200}


def test_a_large_plan_gets_all_the_evidence_from_the_first_call(stand_in, connect):
    assert len(connect(stand_in()).complete(STRONG, request(passages=60)).sent) == 60


def test_what_can_never_be_admitted_is_not_sent_until_the_plan_grows(stand_in, connect):
    server, huge = stand_in("--tier", "free"), request(context="A long note. " * 3_000)
    connect(server).complete(STRONG, request())
    with pytest.raises(ModelError, match="too large"):
        connect(server).complete(STRONG, huge)
    assert server.statuses == [200]

    server.quotas["openai/gpt-oss-120b"] = standin.Quota(standin.TIERS["developer"])
    assert len(connect(server, try_once=True).complete(STRONG, huge).sent) == 3
    assert "assumed" not in connect(server).quota(STRONG)


def test_a_spent_day_pauses_without_asking_and_says_when_the_rest_fits(stand_in, connect, clock):
    server = stand_in("--tier", "spent")
    caller = connect(server)
    with pytest.raises(Paused, match=r"Groq's daily quota for openai/gpt-oss-120b .* frees in 8 h") as paused:
        job(caller)
    assert server.statuses == [200] * 6
    forecast = caller.forecast(STRONG, calls=2, tokens=3_000)
    assert "2 requests" in forecast.warning
    assert paused.value.retry_at < forecast.fits_at

    clock.now = forecast.fits_at
    for _ in range(2):
        caller.complete(STRONG, request())
    assert server.statuses == [200] * 8


def test_a_reservation_left_by_a_killed_process_is_gone_with_the_next_response(
    stand_in, connect, host, monkeypatch
):
    def die(*_):
        raise Stopped("killed")

    server = stand_in("--tier", "free")
    with monkeypatch.context() as patch, pytest.raises(Stopped):
        patch.setattr("agency.models.hosted.connection.Connection.send", die)
        connect(server).complete(STRONG, request(passages=22))
    for passages in (1, 25):
        connect(server).complete(STRONG, request(passages))
    assert host.waits == []


def test_jobs_that_start_together_on_a_new_key_do_not_rush_it(serve, connect, host):
    groq, outcomes = serve("groq"), threading.Semaphore(0)

    def stop(*_):
        raise Stopped("would wait")

    def hold(_):
        outcomes.release()
        groq.closing.wait()
        return Say("Done.")

    def call():
        try:
            connect(groq).complete(FAST, request(passages=8))
        except Stopped:
            outcomes.release()

    groq.default, host.wait = hold, stop
    with ThreadPoolExecutor(8) as pool:
        calls = [pool.submit(call) for _ in range(8)]
        settled = all(outcomes.acquire(timeout=60) for _ in calls)
        groq.closing.set()
    assert settled and len(groq.requests) == 3


def test_parallel_jobs_are_all_in_flight_at_once_when_the_plan_allows(serve, connect, host):
    groq, together = serve("groq"), threading.Barrier(8, timeout=60)
    large_plan = {"x-ratelimit-limit-tokens": 250_000, "x-ratelimit-remaining-tokens": 249_000}
    groq.script = [Say("First.", headers=large_plan)]
    groq.default = lambda _: Say(f"Reply {together.wait()}.", headers=large_plan)
    caller = connect(groq)
    caller.complete(FAST, request())
    with ThreadPoolExecutor(8) as pool:
        texts = set(pool.map(lambda _: caller.complete(FAST, request(passages=8)).text, range(8)))
    assert len(texts) == 8 and host.waits == []


@pytest.mark.parametrize(
    ("format_", "header"),
    [("anthropic", "anthropic-ratelimit-requests-{}"), ("openai", "x-ratelimit-{}-requests")],
)
def test_other_providers_headers_are_obeyed_too(serve, connect, host, format_, header):
    server = serve(format_, Say("One.", headers={header.format("limit"): 6, header.format("remaining"): 0}))
    for _ in range(2):
        connect(server).complete(server.model, request())
    assert host.waits == pytest.approx([10], abs=0.1)


def test_each_key_has_a_quota_of_its_own_and_is_not_stored(serve, connect, limits):
    groq = serve(
        "groq", Say("One.", headers={"x-ratelimit-limit-tokens": 900, "x-ratelimit-remaining-tokens": 5})
    )
    connect(groq).complete(FAST, request())
    assert connect(groq).quota(FAST).startswith("900 tokens a minute")
    assert connect(groq, GROQ_API_KEY="another").quota(FAST).startswith("not known")
    assert KEY not in str(limits.rows)


def test_a_forecast_works_before_any_call(stand_in, connect):
    server = stand_in("--tier", "free")
    small, large = (connect(server).forecast(STRONG, 8, tokens) for tokens in (13_000, 300_000))
    assert small.seconds > 0 and (small.warning, small.fits_at) == (None, None)
    assert large.warning.startswith("On a free plan")
    assert small.seconds_if_free == pytest.approx((13_000 - 8_000) / 8_000 * 60)
    assert connect().forecast("local:some/model", 8, 3_000).seconds > 60
    assert server.statuses == []


@pytest.mark.parametrize(
    ("tier", "warns", "least_seconds"), [("free", True, 40_000), ("developer", False, 0)]
)
def test_a_forecast_uses_the_daily_tokens_of_the_plan_seen(stand_in, connect, tier, warns, least_seconds):
    caller = connect(stand_in("--tier", tier))
    caller.complete(STRONG, request())
    forecast = caller.forecast(STRONG, 200, 300_000)
    assert bool(forecast.warning) == bool(forecast.fits_at) == warns
    assert least_seconds < forecast.seconds < least_seconds + 5_000


@pytest.mark.parametrize(("tier", "room"), [("free", 8_000), ("developer", 131_072)])
def test_room_is_true_from_the_first_call_on_a_key(stand_in, connect, tier, room):
    server = stand_in("--tier", tier)
    assert [connect(server).room(STRONG) for _ in range(2)] == [room, room]
    assert server.statuses == [200]
    assert (connect().room("local:some/model"), connect().room("ollama:some")) == (2_048, 4_096)
    assert connect(OLLAMA_CONTEXT_LENGTH="8000").room("ollama:some") == 8_000


def test_thousands_of_passages_are_fitted_in_a_few_trials(stand_in, connect, monkeypatch):
    trials, prompt = [], Request.prompt
    monkeypatch.setattr(Request, "prompt", lambda self, sent: trials.append(1) or prompt(self, sent))
    assert 25 < len(connect(stand_in("--tier", "free")).complete(STRONG, request(passages=2_000)).sent) < 40
    assert len(trials) < 40


def test_cached_tokens_take_nothing_from_the_quota(serve, connect):
    free = {"x-ratelimit-limit-tokens": 8_000, "x-ratelimit-remaining-tokens": 8_000}
    groq = serve("groq", Say("One.", headers=free, usage={"prompt_tokens_details": {"cached_tokens": 90}}))
    assert connect(groq).complete(FAST, request()).input_tokens == 100
    assert "199,970 left" in connect(groq).quota(FAST)


@pytest.mark.parametrize(("passages", "dearer"), [(30, 1), (14, 1.6)])
def test_a_reply_to_a_prompt_that_ollama_cut_is_never_used(serve, connect, host, passages, dearer):
    def reply(_):
        counted = round(estimate_tokens(json.dumps(ollama.requests[-1]["messages"])) * dearer)
        is_cut = counted > 4_096
        return Say("Cut." if is_cut else "Whole.", usage={"prompt_tokens": 2_050 if is_cut else counted})

    ollama, warnings = serve("ollama"), []
    ollama.default, host.warn = reply, warnings.append
    done = connect(ollama).complete(ollama.model, request(passages))

    assert done.text == "Whole." and len(done.sent) < passages
    assert host.waste and "OLLAMA_CONTEXT_LENGTH" in warnings[0]


@pytest.mark.parametrize(("word", "scale"), [("včela", 1.6), ("пчела", 0.6)])
def test_the_estimate_follows_the_providers_count(serve, connect, host, word, scale):
    groq, asked = serve("groq"), request(passages=0, context=f"{word} " * 500)
    groq.default = lambda _: Say("Done.", usage={"prompt_tokens": round(host.admitted[0][1] * scale)})
    for _ in range(3):
        connect(groq).complete(FAST, asked)
    first, *later = (tokens for _, tokens, _ in host.admitted)
    assert later == pytest.approx([first * scale] * 2, rel=0.01)


def claiming(connect, server, rank, tokens, whole=False):
    caller = connect(server)
    caller.claim(rank, {STRONG: (4, tokens)}, whole=whole)
    return caller


def test_a_younger_thread_leaves_an_older_ones_quota_alone_until_that_ends(stand_in, connect, host):
    server = stand_in("--tier", "free")
    older, younger = (claiming(connect, server, rank, 12_000) for rank in (1, 2))
    for _ in range(2):
        older.complete(STRONG, request(passages=8))
    assert host.waits == []
    younger.complete(STRONG, request())
    assert sum(host.waits) > 15 and set(host.reasons) == {"older threads"}

    older.close()
    host.waits.clear()
    younger.complete(STRONG, request())
    assert host.waits == []


def test_a_full_bucket_goes_to_a_younger_thread_only_if_the_older_one_is_busy_elsewhere(
    stand_in, connect, host
):
    server = stand_in("--tier", "free")
    _, younger = (claiming(connect, server, rank, 12_000) for rank in (1, 2))
    younger.complete(STRONG, request())
    assert sum(host.waits) == pytest.approx(10, abs=1)


def test_small_requests_do_not_overtake_a_large_one_that_is_waiting(stand_in, connect, host, clock):
    server, served = stand_in("--tier", "free"), []
    older, younger = (claiming(connect, server, rank, 0) for rank in (1, 2))
    older.complete(STRONG, request(passages=30))

    def meanwhile(seconds, _):
        host.wait = turned_away
        until = clock.now + seconds
        while clock.now < until:
            with suppress(Stopped):
                served.append(younger.complete(STRONG, request(passages=0)))
            clock.sleep(1)

    def turned_away(*_):
        raise Stopped("would wait")

    host.wait = meanwhile
    assert older.complete(STRONG, request(passages=30)).text and served == []


def test_claims_hold_nobody_back_on_a_large_plan(stand_in, connect, host):
    server = stand_in()
    callers = [claiming(connect, server, rank, 200_000) for rank in range(1, 9)]
    for caller in callers * 2:
        caller.complete(STRONG, request())
    assert host.waits == []


def test_a_row_waits_for_the_days_claims_and_a_killed_ones_lapses(stand_in, connect, host):
    server = stand_in("--tier", "free")
    claiming(connect, server, 1, 150_000).complete(STRONG, request())
    claiming(connect, server, 2, 40_000, whole=True).close()
    assert host.waits == []
    claiming(connect, server, 3, 60_000, whole=True)
    assert sum(host.waits) == pytest.approx(120, abs=2)


def test_a_claim_on_one_model_lasts_while_its_thread_waits_for_the_other(stand_in, connect):
    server = stand_in("--tier", "free")
    waiting = connect(server)
    waiting.claim(2, {FAST: (3, 9_000), STRONG: (3, 9_000)}, whole=False)
    pacer = waiting._hosted(STRONG).pacer

    def until():
        with pacer.quota() as quota:
            return quota.claims["2"]["until"]

    before = until()
    for _ in range(6):
        waiting.complete(FAST, request(passages=25))

    assert until() > before + 60
