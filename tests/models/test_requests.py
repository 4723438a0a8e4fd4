"""What goes over the wire, and what is made of the reply."""

import json
import os
import subprocess
import sys

import pytest

from agents.ports import Rejected
from tests.models.rig import FAST, SCHEMA, request
from tests.support.providers import Refuse, Say

VERDICT = '{"unsupported": []}'


def test_gpt_oss_gets_a_strict_schema_and_low_effort(serve, connect):
    groq = serve("groq", Say(VERDICT))
    connect(groq).complete(FAST, request(schema=SCHEMA))
    [body] = groq.requests
    assert body["response_format"]["json_schema"] == {
        "name": "Verdict_list",
        "strict": True,
        "schema": SCHEMA,
    }
    assert body["reasoning_effort"] == "low"


def test_other_groq_models_get_json_mode_and_the_schema_in_the_prompt(serve, connect):
    groq = serve("groq", Say(VERDICT))
    connect(groq).complete("groq:some/new-model", request(schema=SCHEMA))
    [body] = groq.requests
    assert body["response_format"] == {"type": "json_object"}
    assert '"required":["unsupported"]' in body["messages"][0]["content"]
    assert not body.get("reasoning_effort")


def test_claude_gets_a_schema_and_no_temperature(serve, connect):
    claude = serve("anthropic", Say(VERDICT))
    connect(claude).complete(claude.model, request(schema=SCHEMA))
    [body] = claude.requests
    assert body["output_config"]["format"]["schema"]["required"] == ["unsupported"]
    assert body["output_config"]["effort"] == "low"
    assert "temperature" not in body


def test_a_server_without_structured_replies_gets_the_schema_in_the_prompt(provider, connect):
    def answer(body):
        structured = body.get("response_format") or body.get("output_config", {}).get("format")
        return (
            Refuse(400, "This model does not support that response format.") if structured else Say(VERDICT)
        )

    provider.default, caller = answer, connect(provider)
    assert caller.complete(provider.model, request(schema=SCHEMA)).text == VERDICT
    assert "follows this schema" in json.dumps(provider.requests[-1])
    learning = len(provider.requests)
    caller.complete(provider.model, request(schema=SCHEMA))
    assert len(provider.requests) == learning + 1


@pytest.mark.parametrize("wrong", ["All fine!", '{"verdict": "fine"}'])
def test_a_server_that_ignores_the_schema_is_told_it_from_then_on(serve, connect, ask, wrong):
    def accept(reply):
        if "unsupported" not in reply.text:
            raise Rejected("It did not follow the schema.")

    server = serve("openai")
    server.default = lambda body: Say(VERDICT if "follows this schema" in json.dumps(body) else wrong)
    caller = connect(server)
    for _ in range(2):
        ask(caller, server.model, request(schema=SCHEMA), accept)
    assert len(server.requests) == 3


def test_options_that_a_server_refuses_are_replaced(serve, connect):
    server = serve(
        "openai",
        Refuse(400, "Unsupported parameter: 'reasoning_effort'."),
        Refuse(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
    )
    connect(server).complete(server.model, request())
    assert set(server.requests[-1]) == {"model", "messages", "stream", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("said", "schema", "kept"),
    [
        ("<think>Hm.\nSo.</think>\n\nBees dance.", None, "Bees dance."),
        ("Hm, so.</think>Bees dance.", None, "Bees dance."),
        (
            "Models wrap it in <think> and </think> tags.",
            None,
            "Models wrap it in <think> and </think> tags.",
        ),
        ("<Analysis>Hm.</analysis>Bees dance.\n<reasoning>That is about enough", None, "Bees dance."),
        ("analysisWe need 300 words.assistantfinalBees dance.", None, "Bees dance."),
        ("<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>Bees.<|return|>", None, "Bees."),
        ("```xml\n<analysis>on</analysis>\n```", None, "```xml\n<analysis>on</analysis>\n```"),
        ("It prints:\n```\n<think>Hm.</think>\n```", None, "It prints:\n```\n<think>Hm.</think>\n```"),
        ("Stop at `</think>` to save tokens.", None, "Stop at `</think>` to save tokens."),
        ("Bees\ud83d dance.", None, "Bees dance."),
        (f"<think>{{}}</think>```json\n{VERDICT}\n```", SCHEMA, VERDICT),
    ],
    ids=[
        "tags",
        "closing tag",
        "tags as subject",
        "two blocks",
        "bare channels",
        "channels",
        "code",
        "tags in a block of code",
        "a tag in inline code",
        "surrogate",
        "fence",
    ],
)
def test_wrapping_is_removed(serve, connect, said, schema, kept):
    assert connect(serve("groq", Say(said))).complete(FAST, request(schema=schema)).text == kept


@pytest.mark.parametrize("said", ["<think>Still thinking", " \n", "[]", '{"unsupported": [],}'])
def test_a_broken_reply_is_never_repaired(serve, connect, ask, said):
    groq = serve("groq", Say(said), Say(VERDICT))
    assert ask(connect(groq), FAST, request(schema=SCHEMA)) == VERDICT


def test_a_rejected_reply_earns_more_room(serve, connect):
    groq = serve("groq")
    for retry in (0, 1):
        connect(groq).complete(FAST, request(reply_tokens=300), retry=retry)
    first, second = (body["max_tokens"] for body in groq.requests)
    assert 400 + 300 < first < second


@pytest.mark.parametrize(
    ("format_", "setting", "address"),
    [
        ("groq", "GROQ_BASE_URL", "http://{}/openai/v1/"),
        ("anthropic", "ANTHROPIC_API_URL", "http://{}/v1"),
        ("openai", "OPENAI_BASE_URL", "http://{}/v1/"),
        ("ollama", "OLLAMA_HOST", "{}"),
    ],
)
def test_addresses_are_read_forgivingly(serve, connect, format_, setting, address):
    server = serve(format_)
    caller = connect(**{server.key_setting: server.key, setting: address.format(server.url[7:])})
    assert caller.complete(server.model, request()).text == "A whole reply."
    assert caller.available(server.model) == [server.model]


@pytest.mark.parametrize("format_", ["openai", "ollama"])
def test_a_server_of_ones_own_needs_no_key_and_is_sent_no_other(serve, connect, monkeypatch, format_):
    monkeypatch.setenv("OPENAI_API_KEY", "not-in-the-settings")
    server = serve(format_)
    server.key = None
    connect(**{server.url_setting: server.url}).complete(server.model, request())
    assert server.keys == ["none"]


def test_langsmith_settings_divert_nothing_and_only_the_provider_in_use_is_imported(serve, pytestconfig):
    groq, langsmith = serve("groq"), serve("openai")
    tracing = {"LANGSMITH_TRACING": "true", "LANGSMITH_API_KEY": "k", "LANGSMITH_GATEWAY_API_KEY": "k"}
    tracing |= {"LANGSMITH_ENDPOINT": langsmith.url, "LANGSMITH_GATEWAY": langsmith.url}
    script = f"""
import sys
sys.path.insert(0, {str(pytestconfig.rootpath)!r})
from agency.models.caller import Caller
from agency.settings import Settings
from tests.models.rig import *
loaded = lambda *names: [name for name in names if name in sys.modules]
print(loaded("langchain_core", "httpx", "huggingface_hub"))
Caller(Settings({groq.settings!r}), Limits(), Host(Clock())).complete(FAST, request())
print(loaded("groq", "openai", "anthropic", "mistralrs"))
"""
    ran = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | tracing, capture_output=True, text=True
    )
    assert (ran.stdout, ran.stderr) == ("[]\n['groq']\n", "")
    assert (len(groq.requests), langsmith.keys) == (1, [])
