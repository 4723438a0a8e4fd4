"""Where each hosted provider is, and the key that opens it."""

import hashlib
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from agency.errors import InputError, ModelError
from agency.settings import Settings

GROQ_KEYS_PAGE = "https://console.groq.com/keys"
GET_A_KEY = f"Run `agency init` to set GROQ_API_KEY (free at {GROQ_KEYS_PAGE})"


@dataclass(frozen=True)
class Provider:
    label: str
    url: str
    url_settings: tuple[str, ...]
    key_setting: str
    package: str
    extra: str | None = None


PROVIDERS = {
    "groq": Provider(
        "Groq", "https://api.groq.com", ("GROQ_API_BASE", "GROQ_BASE_URL"), "GROQ_API_KEY", "langchain_groq"
    ),
    "anthropic": Provider(
        "Anthropic",
        "https://api.anthropic.com",
        ("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL"),
        "ANTHROPIC_API_KEY",
        "langchain_anthropic",
        "anthropic",
    ),
    "openai": Provider(
        "OpenAI",
        "https://api.openai.com/v1",
        ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        "OPENAI_API_KEY",
        "langchain_openai",
        "openai",
    ),
    "ollama": Provider(
        "Ollama",
        "http://127.0.0.1:11434/v1",
        ("OLLAMA_HOST",),
        "OLLAMA_API_KEY",
        "langchain_openai",
        "openai",
    ),
}


@dataclass(frozen=True)
class Endpoint:
    provider: str
    label: str
    url: str
    url_setting: str
    key: str = field(repr=False)
    key_setting: str
    key_origin: str

    @property
    def is_official(self) -> bool:
        return self.provider != "ollama" and self.url == PROVIDERS[self.provider].url

    @property
    def is_ollama(self) -> bool:
        """Also when it is reached through `openai:`, at its usual port."""
        return self.provider == "ollama" or self.address.endswith(":11434")

    @property
    def address(self) -> str:
        """The host and port, fit to show: a URL may hold a password."""
        return _address(self.url)

    def quota_key(self, model: str) -> str:
        """Names one model's quota in the store, without giving the key away."""
        fingerprint = hashlib.sha256(f"{self.url}\n{self.key}".encode()).hexdigest()[:16]
        return f"{self.address} {fingerprint} {model}"

    def redact(self, message: str) -> str:
        """A provider's words as one short line, with no key or organisation id."""
        if len(self.key) >= 6:
            message = message.replace(self.key, "…")
        message = re.sub(r"\b(?:org[_-]|gsk_|sk-)[\w*-]+|\b[0-9a-f]{8}-[0-9a-f-]{27}\b", "…", message)
        line = " ".join("".join(c if c.isprintable() else " " for c in message).split())
        return line[:240].rstrip(".")


def endpoint_for(model: str, settings: Settings) -> Endpoint:
    name = model.partition(":")[0]
    provider = PROVIDERS[name]
    url, url_setting = _url(name, settings)
    self_hosted = name == "openai" and url != provider.url
    key = _key(model, provider, settings, required=name != "ollama" and not self_hosted)
    label = _address(url) if self_hosted else provider.label
    origin = settings.origin(provider.key_setting)
    return Endpoint(name, label, url, url_setting, key, provider.key_setting, origin)


def server_of(model: str, settings: Settings) -> dict[str, str]:
    """Its `address`, the `setting` that moves it, and the `origin` of that setting if it is set."""
    url, setting = _url(model.partition(":")[0], settings)
    origin = settings.origin(setting) if settings.get(setting) else ""
    return {"address": _address(url), "setting": setting, "origin": origin}


def _url(name: str, settings: Settings) -> tuple[str, str]:
    provider = PROVIDERS[name]
    setting = next(filter(settings.get, provider.url_settings), provider.url_settings[0])
    return _base_url(name, setting, settings) if settings.get(setting) else provider.url, setting


def _address(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def _key(model: str, provider: Provider, settings: Settings, *, required: bool) -> str:
    setting = provider.key_setting
    key = settings.get(setting)
    if required and not key:
        cure = GET_A_KEY if provider.label == "Groq" else "Set it in the environment or in .env"
        raise ModelError(f"{model} needs {setting}. {cure}.")
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(
            f"{setting} holds a space or a character that no key has. "
            f"Paste it again in {settings.origin(setting)}."
        )
    return key


def _base_url(provider: str, setting: str, settings: Settings) -> str:
    url = settings.get(setting).rstrip("/")
    if provider == "ollama" and "://" not in url:
        url = _ollama_url(url)
    if not _is_web_address(url):
        raise InputError(
            f"{setting} must be an address such as http://127.0.0.1:8000. "
            f"Correct it in {settings.origin(setting)}."
        )
    # The Groq and Anthropic clients add the version to the path themselves; OpenAI's does not.
    if provider == "groq":
        return url.removesuffix("/v1").removesuffix("/openai")
    if provider == "anthropic":
        return url.removesuffix("/v1")
    if provider == "ollama" or not urlsplit(url).path:
        return url.removesuffix("/v1") + "/v1"
    return url


def _ollama_url(host: str) -> str:
    """OLLAMA_HOST is also the server's listening address, so it may lack a scheme, a host or a port."""
    host = re.sub(r"^(0\.0\.0\.0|(?=:\d))", "127.0.0.1", host)
    return f"http://{host}" if re.search(r":\d+(/|$)", host) else f"http://{host}:11434"


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        well_formed = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return well_formed and url.isprintable() and " " not in url
