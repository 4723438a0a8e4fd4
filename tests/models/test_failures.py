"""Every provider's client meets the same failures, and the user gets the same outcome."""

import json
import traceback

import pytest

from agency.errors import ModelError, Paused, Stopped
from agents.ports import NoGoodReply, Rejected
from tests.models.rig import SCHEMA, request
from tests.support.providers import DROP, HANG, KEY, ORGANISATION, TRICKLE, TRUNCATE, Raw, Refuse, Say

VERDICT = '{"unsupported": []}'


def rate_limit(provider, allowance, wait, seconds):
    if provider.format == "anthropic":
        message = f"This request would exceed the rate limit for your organization ({ORGANISATION})."
    else:
        message = (
            f"Rate limit reached in organization `{ORGANISATION}` on tokens ({allowance}): "
            f"Limit 200000, Used 199900, Requested ~1400. Please try again in {wait}."
        )
    return Refuse(429, message, "rate_limit_exceeded", {"retry-after": seconds})


def size(body):
    return len(json.dumps(body["messages"])) // 4 + body["max_tokens"]


def test_a_whole_reply_comes_back_with_its_usage(provider, connect, host):
    done = connect(provider).complete(provider.model, request())
    assert (done.text, done.sent) == ("A whole reply.", ("E1", "E2", "E3"))
    assert (done.input_tokens, done.output_tokens) == (100, 20)
    assert not provider.requests[0].get("stream")
    assert (host.waits, host.waste, len(host.admitted)) == ([], [], 1)


def test_a_minute_limit_is_waited_out_as_stated_however_often(provider, connect, host):
    provider.script = [rate_limit(provider, "TPM", "11s", 11)] * 12
    assert connect(provider).complete(provider.model, request()).text == "A whole reply."
    assert host.waits == pytest.approx([11] * 12, abs=0.1)


def test_a_long_wait_pauses_and_is_remembered_until_a_resume(provider, connect, clock):
    provider.script = [rate_limit(provider, "TPD", "9m38s", 578)]
    for _ in range(2):
        with pytest.raises(Paused, match="frees in 10 min") as paused:
            connect(provider).complete(provider.model, request())
        assert paused.value.retry_at == pytest.approx(clock.now + 578, abs=1)
    assert len(provider.requests) == 1

    connect(provider, try_once=True).complete(provider.model, request())
    connect(provider).complete(provider.model, request())
    assert len(provider.requests) == 3


def test_a_resume_tries_only_once(provider, connect):
    provider.default = rate_limit(provider, "TPD", "9m38s", 578)
    for try_once in (False, True):
        with pytest.raises(Paused):
            connect(provider, try_once=try_once).complete(provider.model, request())
    assert len(provider.requests) == 2


def test_refusals_without_end_pause_the_thread(provider, connect, host):
    provider.default = Refuse(429, "Slow down.")
    with pytest.raises(Paused):
        connect(provider).complete(provider.model, request())
    assert host.waits[:3] == pytest.approx([1, 2, 4], abs=0.1)


@pytest.mark.parametrize(
    "refusal",
    [
        Refuse(413, "Request Entity Too Large"),
        Refuse(413, "Request too large for model on tokens per minute (TPM): Limit 3000, Requested 4900"),
        Refuse(429, "Request too large for gpt on tokens per min (TPM): Limit 6900, Requested 9000."),
        Refuse(400, "Please reduce the length of the messages or completion."),
        Refuse(400, "This model's maximum context length is 4096 tokens.", "context_length_exceeded"),
        Refuse(400, "prompt is too long: 5100 tokens > 4000 maximum"),
        Refuse(400, "request (4400 tokens) exceeds the available context size (4096 tokens)"),
    ],
    ids=lambda refusal: refusal.message[:24],
)
def test_a_request_that_is_too_large_is_never_sent_again(provider, connect, refusal):
    provider.script = [refusal, refusal]
    done = connect(provider).complete(provider.model, request(passages=20))
    first, second, third = map(size, provider.requests)
    assert first > second > third
    assert done.sent == tuple(f"E{n}" for n in range(1, len(done.sent) + 1))
    last = json.dumps(provider.requests[-1])
    assert f"[{done.sent[-1]}]" in last and f"[E{len(done.sent) + 1}]" not in last


@pytest.mark.parametrize(
    "refusal",
    [
        Refuse(429, "Request too large on output tokens per minute (OTPM): Limit 500, Requested 700"),
        Refuse(400, "`max_tokens` must be less than or equal to `500`, below the `context_window`"),
    ],
)
def test_an_output_cap_lowers_max_tokens_and_keeps_the_evidence(provider, connect, refusal):
    provider.script = [refusal]
    assert len(connect(provider).complete(provider.model, request()).sent) == 3
    assert provider.requests[1]["max_tokens"] == 500


def test_a_request_that_can_never_fit_says_so(provider, connect):
    provider.default = Refuse(413, "Request Entity Too Large")
    with pytest.raises(ModelError, match=r"too large .* resume --model"):
        connect(provider).complete(provider.model, request())
    assert all("[E1]" in json.dumps(body) for body in provider.requests)


def test_passing_trouble_is_ridden_out_with_growing_waits(provider, connect, host):
    page, nonsense = Raw("<html>Checking your browser</html>"), Raw("{}", kind="application/json")
    provider.script = [Refuse(498), Refuse(503), Refuse(529), Raw("<h1>502</h1>", 502)]
    provider.script += [DROP, TRUNCATE, page, nonsense]
    assert connect(provider).complete(provider.model, request()).text == "A whole reply."
    assert len(host.waits) == 8 and host.waits[0] <= 0.25 and host.waits[:7] == sorted(host.waits[:7])
    assert len(host.admitted) == len(provider.requests) == 9


def test_lasting_trouble_fails_within_a_bound(provider, connect, host):
    provider.default = Refuse(503, "The model is over capacity.")
    with pytest.raises(ModelError, match="over capacity"):
        connect(provider).complete(provider.model, request())
    assert len(provider.requests) == 9 and sum(host.waits) < 60


def test_a_stated_context_is_not_overflowed_twice(provider, connect):
    provider.script = [Refuse(400, "This model's maximum context length is 4096 tokens.")]
    caller = connect(provider)
    for _ in range(2):
        caller.complete(provider.model, request(passages=20))
    assert provider.requests[1] == provider.requests[2] != provider.requests[0]


def test_an_error_sent_with_status_200_is_read_as_one(provider, connect):
    provider.default = Raw('{"error": {"message": "No credit left", "code": 402}}', kind="application/json")
    with pytest.raises(ModelError, match="No credit left"):
        connect(provider).complete(provider.model, request())
    assert len(provider.requests) == 1


@pytest.mark.parametrize("silence", [HANG, TRICKLE])
def test_a_silent_server_times_out(provider, connect, silence):
    provider.default = silence
    with pytest.raises(ModelError, match="AGENCY_TIMEOUT"):
        connect(provider, AGENCY_TIMEOUT="0.1").complete(provider.model, request())


def test_a_server_that_is_not_running_names_its_setting(provider, connect, host):
    provider.__exit__()
    with pytest.raises(ModelError, match=f"Cannot reach 127.0.0.1.*{provider.url_setting}"):
        connect(provider).complete(provider.model, request())
    assert sum(host.waits) < 5


def test_a_wrong_address_names_its_setting(provider, connect):
    caller = connect(provider, **{provider.url_setting: f"{provider.url}/elsewhere"})
    with pytest.raises(ModelError, match=f"Check {provider.url_setting}"):
        caller.complete(provider.model, request())


def test_spoiled_replies_are_counted_and_asked_for_again_with_more_room(provider, connect, host, ask):
    malformed = Refuse(400, "Failed to generate JSON (json_validate_failed).", "json_validate_failed")
    provider.script = [Say(VERDICT, "length"), Say(""), Say('{"unsupported": ["a'), malformed, Say(VERDICT)]
    assert ask(connect(provider), provider.model, request(schema=SCHEMA)) == VERDICT
    caps = [body["max_tokens"] for body in provider.requests]
    assert caps == sorted(set(caps))
    assert host.waste[:3] == [(100, 20)] * 3
    assert len(host.waste) == 4


def test_replies_that_stay_spoiled_fail(provider, connect, ask):
    provider.default = Say("Half a sent", "length")
    with pytest.raises(NoGoodReply, match=r"no usable reply .* cut off"):
        ask(connect(provider), provider.model, request())
    assert len(provider.requests) == 6


def test_spoiled_and_rejected_replies_share_one_bound(provider, connect, ask):
    def reject(_):
        raise Rejected("It was dull.")

    provider.script = [Say(""), Say("Dull.")] * 20
    with pytest.raises(NoGoodReply, match="It was dull"):
        ask(connect(provider), provider.model, request(), reject)
    assert ["It was dull" in json.dumps(body) for body in provider.requests] == [False, False, True, True]


def test_a_model_that_declines_is_not_asked_again(provider, connect, ask):
    provider.default = Say("I cannot help with that.", "content_filter")
    with pytest.raises(ModelError, match="declined"):
        ask(connect(provider), provider.model, request())
    assert len(provider.requests) == 1


def test_a_bad_key_stops_at_once_and_names_the_variable(provider, connect):
    caller = connect(provider, **{provider.key_setting: "wrong-key-42"})
    for action in (
        lambda: caller.complete(provider.model, request()),
        lambda: caller.available(provider.model),
    ):
        with pytest.raises(ModelError, match=provider.key_setting) as raised:
            action()
        assert "wrong-key" not in "".join(traceback.format_exception(raised.value))
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    "refusal",
    [
        Refuse(404, "The model `old` does not exist.", "model_not_found"),
        Refuse(404, "model: old"),
        Refuse(400, "The model `old` has been decommissioned.", "model_decommissioned"),
    ],
)
def test_a_retired_model_lists_the_usable_ones(provider, connect, refusal):
    provider.default = refusal
    with pytest.raises(ModelError, match=f"use {provider.model}\\. .*resume --model"):
        connect(provider).complete(f"{provider.format}:old", request())
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    ("refusal", "cure"),
    [
        (Refuse(429, "You exceeded your current quota (insufficient_quota)."), "Add credit"),
        (Refuse(400, "Your credit balance is too low."), "Add credit"),
        (Raw("<html>Blocked</html>", 403), "VPN or proxy"),
        (Refuse(400, f"Odd request from {ORGANISATION} with {KEY}.\x1b[2J"), "Odd request"),
    ],
)
def test_what_retrying_cannot_mend_stops_at_once_and_shows_no_secret(provider, connect, refusal, cure):
    provider.default = refusal
    with pytest.raises(ModelError, match=cure) as raised:
        connect(provider).complete(provider.model, request())
    shown = "".join(traceback.format_exception(raised.value))
    assert not any(secret in shown for secret in (KEY, ORGANISATION, "\x1b", "<html>"))
    assert len(provider.requests) == 1


def test_a_budget_refusal_sends_nothing(provider, connect, host):
    def refuse(*_):
        raise Paused("Over budget.")

    host.admit = refuse
    with pytest.raises(Paused, match="Over budget"):
        connect(provider).complete(provider.model, request())
    assert provider.requests == []


def test_an_abandoned_call_makes_no_further_attempt(provider, connect):
    caller = connect(provider)
    provider.script = [lambda _: caller.close() or Refuse(503)]
    with pytest.raises(Stopped):
        caller.complete(provider.model, request())
    assert len(provider.requests) == 1
