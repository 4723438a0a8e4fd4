import pytest

from agency.errors import InputError, ModelError
from agency.models import lineup
from agency.models.catalog import cost
from agency.models.lineup import choose_models, is_embedded, require_ready
from agency.settings import Settings
from tests.models.rig import FAST, STRONG

EMBEDDED, CLAUDE = "local:HuggingFaceTB/SmolLM2-360M-Instruct", "anthropic:claude-opus-5-5"
GROQ = {"GROQ_API_KEY": "k"}


@pytest.mark.parametrize(
    ("settings", "models"),
    [
        ({}, [EMBEDDED, EMBEDDED]),
        ({"ANTHROPIC_API_KEY": "k", "OPENAI_API_KEY": "k"}, [EMBEDDED, EMBEDDED]),
        (GROQ, [FAST, STRONG]),
        (GROQ | {"AGENCY_EXPERT_MODEL": CLAUDE}, [FAST, STRONG, CLAUDE]),
        (GROQ | {"AGENCY_STRONG_MODEL": CLAUDE}, [FAST, CLAUDE]),
        ({"AGENCY_FAST_MODEL": "Ollama: gemma4:12b"}, ["ollama:gemma4:12b"] * 2),
        ({"AGENCY_EXPERT_MODEL": CLAUDE}, [CLAUDE, CLAUDE]),
        (
            {"AGENCY_STRONG_MODEL": "openai:x", "AGENCY_EXPERT_MODEL": CLAUDE},
            ["openai:x", "openai:x", CLAUDE],
        ),
    ],
)
def test_each_tier_gets_a_model_that_the_user_configured(settings, models):
    assert choose_models(Settings(settings)) == dict(zip(("fast", "strong", "expert"), models, strict=False))


def test_an_override_serves_every_tier():
    settings = Settings(GROQ | {"AGENCY_EXPERT_MODEL": CLAUDE})
    assert choose_models(settings, "ollama:phi") == {"fast": "ollama:phi", "strong": "ollama:phi"}


def test_a_model_folder_is_remembered_by_its_absolute_path(tmp_path):
    (tmp_path / "work" / "my model").mkdir()
    model = choose_models(Settings({}), "local:my model")["fast"]
    assert model == f"local:{(tmp_path / 'work' / 'my model').resolve()}"
    assert is_embedded(model) and not is_embedded(FAST)


@pytest.mark.parametrize("name", ["", "gpt-oss-20b", "groq:", "grok:x", "groq:a b", "local:", "local:./gone"])
def test_a_malformed_name_shows_the_right_form(name):
    with pytest.raises(InputError, match=r"--model.*Write (provider:name|local:FOLDER)"):
        choose_models(Settings({}), name)


@pytest.mark.parametrize(
    ("model", "settings", "error", "named"),
    [
        (FAST, {}, ModelError, "GROQ_API_KEY"),
        (CLAUDE, GROQ, ModelError, "ANTHROPIC_API_KEY"),
        ("openai:x", {}, ModelError, "OPENAI_API_KEY"),
        (FAST, {"GROQ_API_KEY": "gsk_…"}, InputError, "GROQ_API_KEY"),
        (FAST, GROQ | {"GROQ_API_BASE": "127.0.0.1:8000"}, InputError, "GROQ_API_BASE"),
        ("ollama:x", {"OLLAMA_HOST": "http://127.0.0.1:port"}, InputError, "OLLAMA_HOST"),
        (FAST, GROQ | {"AGENCY_TIMEOUT": "soon"}, InputError, "AGENCY_TIMEOUT"),
        (FAST, GROQ | {"AGENCY_PRICES": "cheap"}, InputError, "AGENCY_PRICES"),
        ("local:/no/such/folder", {}, ModelError, "config.json"),
    ],
)
def test_what_is_missing_or_wrong_is_named_before_any_call(model, settings, error, named):
    with pytest.raises(error, match=named):
        require_ready({"fast": model}, Settings(settings))


@pytest.mark.parametrize(("model", "extra"), [(CLAUDE, "anthropic"), ("ollama:x", "openai")])
def test_a_missing_extra_names_its_install_command(monkeypatch, model, extra):
    monkeypatch.setattr("agency.models.hosted.endpoints.find_spec", lambda _: None)
    with pytest.raises(ModelError, match=rf"uv tool install '\.\[{extra}\]'"):
        require_ready({"fast": model}, Settings({"ANTHROPIC_API_KEY": "k"}))


@pytest.mark.parametrize(
    ("system", "machine", "libc"), [("darwin", "x86_64", ""), ("win32", "ARM64", ""), ("linux", "x86_64", "")]
)
def test_a_system_with_no_engine_is_told_what_to_use_instead(monkeypatch, system, machine, libc):
    with monkeypatch.context() as patch, pytest.raises(ModelError, match=r"no build.*agency init.*ollama"):
        patch.setattr(lineup, "find_spec", lambda _: None)
        patch.setattr("sys.platform", system)
        patch.setattr("platform.machine", lambda: machine)
        patch.setattr("platform.libc_ver", lambda: (libc, ""))
        require_ready({"fast": EMBEDDED}, Settings({}))


@pytest.mark.parametrize(
    ("model", "dollars"),
    [(CLAUDE, 14), (EMBEDDED, 0), ("ollama:x", 0), ("openai:unlisted", None), ("openai:a:b", 3), (FAST, 0)],
)
def test_a_price_is_stated_listed_free_or_unknown(model, dollars):
    settings = Settings({"AGENCY_PRICES": f"openai:a:b = $.5 / 5, {FAST}=0/0,"})
    assert cost(model, 1_000_000, 500_000, settings) == dollars
