"""What Groq, OpenRouter, Gemini and OpenAI are reported to do, through the real clients."""

import json

import pytest

from agency.errors import ModelError, Paused
from agents.ports import Rejected, TooLarge
from tests.models.rig import FAST, SCHEMA, request
from tests.support.providers import Raw, Refuse, Say
from tests.support.scripted import Scripted

VERDICT = '{"unsupported": []}'


def error(status, **fields):
    return Raw(json.dumps({"error": {"code": status, **fields}}), status, "application/json")


def gemini(status, message, **fields):
    return Raw(f"[{error(status, message=message, **fields).body}]", status, "application/json")


def unfit(generated):
    fields = {"code": "json_validate_failed", "message": "No match.", "failed_generation": generated}
    return error(400, **fields)


def test_a_list_that_misses_its_bounds_is_used_at_the_first_attempt(stand_in, connect):
    server = stand_in("--miscount")
    bounded = SCHEMA | {"properties": {"unsupported": {"type": "array", "minItems": 2, "maxItems": 2}}}
    done = connect(server).complete(FAST, request(schema=bounded))
    assert (len(json.loads(done.text)["unsupported"]), server.statuses) == (3, [400])
    assert done.input_tokens > done.output_tokens > 0


@pytest.mark.parametrize(("generated", "told"), [('{"fine": 1}', "lacks a key"), ("{'a", "not valid JSON")])
def test_a_model_is_told_what_was_wrong_with_a_reply_that_groq_refused(serve, connect, ask, generated, told):
    def accept(reply):
        if reply.text != VERDICT:
            raise Rejected("It lacks a key.")

    groq = serve("groq", unfit(generated), Say(VERDICT))
    ask(connect(groq), FAST, request(schema=SCHEMA), accept)
    assert [told in json.dumps(body) for body in groq.requests] == [False, True]


def test_the_stand_in_holds_a_scripted_reply_to_its_schema(connect):
    with Scripted() as groq:
        groq.scripts["Verdict_list"] = {"unsupported": [1]}
        assert connect(groq).complete(FAST, request(schema=SCHEMA)).text == '{"unsupported": [1]}'
        connect(groq).complete(FAST, request())
    assert groq.calls[0]["status"] == 400


@pytest.mark.parametrize(
    ("format_", "refusal"),
    [
        ("groq", unfit("max completion tokens reached before generating a valid document")),
        (
            "openai",
            Refuse(400, "Could not finish the message because max_tokens or model output limit was reached."),
        ),
    ],
)
def test_running_out_of_room_with_a_400_earns_more_room(serve, connect, ask, host, format_, refusal):
    server = serve(format_, refusal, Say(VERDICT))
    assert ask(connect(server), server.model, request(schema=SCHEMA)) == VERDICT
    first, second = server.requests
    assert first["messages"] == second["messages"]
    assert host.waste[0][1] == first["max_tokens"] < second["max_tokens"]


def test_a_reply_longer_than_a_stated_cap_is_not_asked_for_and_a_shorter_one_is(serve, connect, ask):
    groq = serve("groq", Refuse(400, "`max_tokens` must be less than or equal to `500`"))
    caller = connect(groq)
    with pytest.raises(TooLarge, match="longer than"):
        ask(caller, FAST, request(reply_tokens=600))
    ask(caller, FAST, request(reply_tokens=300))
    assert [body["max_tokens"] for body in groq.requests][1:] == [500]


@pytest.mark.parametrize("stated", [True, False])
def test_a_reply_cut_off_at_a_cap_is_not_asked_for_again(serve, connect, ask, stated):
    groq = serve("groq", *[Refuse(400, "`max_tokens` must be less than or equal to `500`")] * stated)
    groq.default = Say("Bees " * 400, "length", usage={"completion_tokens": 500, "total_tokens": 600})
    with pytest.raises(TooLarge, match="longer than"):
        ask(connect(groq), FAST, request(reply_tokens=450))
    assert len(groq.requests) == 2


@pytest.mark.parametrize(
    ("format_", "refusal", "said"),
    [
        ("groq", Refuse(400, "Spend alert hit.", "spend_limit_reached"), "billing settings"),
        ("groq", Refuse(403, "The model is blocked.", "model_permission_blocked_org"), "Allow it in"),
        ("openai", gemini(400, "API key not valid. Please pass a valid API key."), "refused the key"),
        ("openai", gemini(429, "Quota exceeded, limit: 0. Please retry in 9s."), "has no quota for"),
        ("openai", gemini(400, "User location is not supported."), r"\(HTTP 400: User location is not"),
        (
            "openai",
            error(404, message="No endpoints found matching your data policy"),
            "data policy.*another",
        ),
        (
            "openai",
            error(
                400, message="Provider returned error", metadata={"raw": error(400, message="No odes").body}
            ),
            r"\(HTTP 400: No odes\)",
        ),
    ],
)
def test_a_lasting_refusal_is_told_in_words_at_once(serve, connect, format_, refusal, said):
    server = serve(format_, refusal)
    with pytest.raises(ModelError, match=said):
        connect(server).complete(server.model, request())
    assert len(server.requests) == 1


@pytest.mark.parametrize("where", ["header", "metadata", "nowhere", "gemini"])
def test_a_daily_limit_pauses_at_once_until_it_resets(serve, connect, host, clock, where):
    reset, message = (
        {"X-RateLimit-Reset": str(int(clock.now + 7_200) * 1_000)},
        "Exceeded: free-models-per-day",
    )
    daily = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}]
    refusals = {
        "header": Refuse(429, message, headers=reset),
        "metadata": error(429, message=message, metadata={"headers": reset}),
        "nowhere": Refuse(429, message),
        "gemini": gemini(429, "You exceeded your current quota. Please retry in 45s.", details=daily),
    }
    server = serve("openai", refusals[where])
    with pytest.raises(Paused, match="daily quota") as paused:
        connect(server).complete(server.model, request())
    midnight = 8 * 3_600 * (where == "gemini")
    seconds = 7_200 if where in ("header", "metadata") else 86_400 - (clock.now - midnight) % 86_400
    assert paused.value.retry_at - clock.now == pytest.approx(seconds, abs=60)
    assert (host.waits, len(server.requests)) == ([], 1)


def test_geminis_wait_is_obeyed_and_its_thinking_is_counted(serve, connect, host):
    busy = gemini(429, "Quota exceeded, limit: 10. Please retry in 45.5s.")
    server = serve("openai", busy, Say("Done.", usage={"total_tokens": 900}))
    assert connect(server).complete(server.model, request()).output_tokens == 800
    assert host.waits == pytest.approx([45.5], abs=0.1)


def test_a_reply_that_ends_in_an_error_is_trouble_in_the_providers_words(serve, connect, host):
    choice = {"index": 0, "message": {"role": "assistant", "content": "Half"}, "finish_reason": "error"}
    body = {"choices": [choice | {"error": {"code": 502, "message": "Upstream hung up"}}]}
    server = serve("openai", Raw(json.dumps(body), kind="application/json"), Say("Half", "error"))
    assert connect(server).complete(server.model, request()).text == "A whole reply."
    assert len(host.waits) == 2 and "Upstream hung up" in host.reasons[0]
