"""Which model serves each tier, and whether this machine is set up to call it."""

import platform
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from agency.errors import InputError, ModelError
from agency.models.catalog import default_model, profile, stated_prices
from agency.models.embedded import weights
from agency.models.hosted.endpoints import GET_A_KEY, PROVIDERS, Endpoint
from agency.settings import Settings

TIER_SETTINGS = {
    "fast": "AGENCY_FAST_MODEL",
    "strong": "AGENCY_STRONG_MODEL",
    "expert": "AGENCY_EXPERT_MODEL",
}
ENGINE_BUILDS = (("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64"), ("win32", "AMD64"))


def choose_models(settings: Settings, override: str | None = None) -> dict[str, str]:
    """The model for each tier. There is an expert only when the user named one that is not also strong."""
    if override is not None and not _is_default(override):
        return dict.fromkeys(("fast", "strong"), _checked(override, "--model"))
    named = {
        tier: _checked(settings.get(setting), f"{setting} in {settings.origin(setting)}")
        for tier, setting in TIER_SETTINGS.items()
        if settings.get(setting)
    }
    spare = next(iter(named.values()), default_model("embedded"))
    has_groq = bool(settings.get("GROQ_API_KEY"))
    models = {tier: default_model(tier) if has_groq else spare for tier in ("fast", "strong")} | named
    if models.get("expert") == models["strong"]:
        del models["expert"]
    return models


def falls_back(settings: Settings, override: str | None) -> bool:
    """Whether the embedded model would write only because there is no key and no model is named."""
    is_set = any(map(settings.get, ["GROQ_API_KEY", *TIER_SETTINGS.values()]))
    return _is_default(override or "default") and not is_set


def _is_default(name: str) -> bool:
    return name.strip().lower() == "default"


def is_embedded(model: str) -> bool:
    return model.startswith("local:")


def servers_of(models: Mapping[str, str], settings: Settings) -> dict[str, dict[str, str]]:
    return {model: Endpoint(model, settings).server for model in models.values() if not is_embedded(model)}


def require_ready(models: Mapping[str, str], settings: Settings) -> None:
    """Raise now, with no network and no heavy import, what the first call would raise later."""
    for model in dict.fromkeys(models.values()):
        if is_embedded(model):
            require_engine()
            weights.find(model)
        else:
            endpoint = Endpoint(model, settings)
            endpoint.require_key()
            endpoint.require_package()
    stated_prices(settings)
    settings.number("AGENCY_TIMEOUT", 0)


def require_engine() -> None:
    if find_spec("mistralrs") is not None:
        return
    if (sys.platform, platform.machine()) not in ENGINE_BUILDS or (
        sys.platform == "linux" and platform.libc_ver()[0] != "glibc"
    ):
        raise ModelError(
            f"The embedded model has no build for this system ({platform.system()} {platform.machine()}). "
            f"{GET_A_KEY}, or use --model ollama:NAME."
        )
    raise ModelError(
        f"The embedded model needs mistralrs, which is not installed. {GET_A_KEY}, "
        "or run this in the project's folder: uv tool install --reinstall . --constraints requirements.lock"
    )


def preview_notice(model: str) -> str:
    download = ""
    if weights.find(model) is None:
        size = profile(model).download_megabytes
        download = f" It is downloaded once ({size} MB)." if size else " It is downloaded once."
    return (
        f"Writing with the embedded model {model.removeprefix('local:')}, at preview quality.{download} "
        f"A hosted model writes better. {GET_A_KEY}."
    )


def _checked(text: str, where: str) -> str:
    provider, _, name = (part.strip() for part in text.partition(":"))
    provider = provider.lower()
    if provider == "local" and name:
        return f"local:{_local_name(name, where)}"
    if provider not in PROVIDERS or len(name.split()) != 1 or not name.isprintable():
        raise InputError(
            f"{text!r} ({where}) is not a model name. Write provider:name, such as "
            f"{default_model('strong')}. The providers are {', '.join(PROVIDERS)} and local."
        )
    return f"{provider}:{name}"


def _local_name(name: str, where: str) -> str:
    folder = Path(name).expanduser()
    if folder.is_dir():
        # A thread remembers its model, and may be resumed from another folder.
        return str(folder.resolve())
    if not weights.HUB_ID.fullmatch(name):
        raise InputError(
            f"{name!r} ({where}) is neither a folder nor a Hugging Face id. "
            f"Write local:FOLDER, or an id such as {default_model('embedded')}."
        )
    return name
