"""Where each hosted provider is, and the key that opens it."""

import hashlib
import re
from importlib.util import find_spec
from typing import NamedTuple
from urllib.parse import urlsplit

from agency.errors import InputError, ModelError
from agency.settings import Settings

GROQ_KEYS_PAGE = "https://console.groq.com/keys"
GET_A_KEY = f"Run `agency init` to set GROQ_API_KEY (free at {GROQ_KEYS_PAGE})"


class Provider(NamedTuple):
    label: str
    url: str
    url_settings: tuple[str, ...]
    client: str
    """Its LangChain package without `langchain_`, which is also the name of the extra that installs it."""


PROVIDERS = {
    "groq": Provider("Groq", "https://api.groq.com", ("GROQ_API_BASE", "GROQ_BASE_URL"), "groq"),
    "anthropic": Provider(
        "Anthropic", "https://api.anthropic.com", ("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL"), "anthropic"
    ),
    "openai": Provider(
        "OpenAI", "https://api.openai.com/v1", ("OPENAI_BASE_URL", "OPENAI_API_BASE"), "openai"
    ),
    "ollama": Provider("Ollama", "http://127.0.0.1:11434/v1", ("OLLAMA_HOST",), "openai"),
}


class Endpoint:
    """One model at its provider, as the settings have it."""

    def __init__(self, model: str, settings: Settings) -> None:
        self.model, self._settings = model, settings
        self.provider, _, self.name = model.partition(":")
        known = PROVIDERS[self.provider]
        self.url_setting = next(filter(settings.get, known.url_settings), known.url_settings[0])
        self.url = _base_url(self.provider, self.url_setting, settings) or known.url
        self.address = urlsplit(self.url).netloc.rpartition("@")[2]
        """The host and port, fit to show: a URL may hold a password."""
        self.is_official = self.provider != "ollama" and self.url == known.url
        self.is_ollama = self.provider == "ollama" or self.address.endswith(":11434")
        """Also when it is reached through `openai:`, at its usual port."""
        self.label = self.address if self.provider == "openai" and not self.is_official else known.label
        self.key_setting = f"{self.provider.upper()}_API_KEY"
        self.key, self.key_origin = settings.get(self.key_setting), settings.origin(self.key_setting)

    def require_key(self) -> None:
        if not self.key and (self.is_official or self.provider in ("groq", "anthropic")):
            cure = GET_A_KEY if self.provider == "groq" else "Set it in the environment or in .env"
            raise ModelError(f"{self.model} needs {self.key_setting}. {cure}.")
        if not all("!" <= character <= "~" for character in self.key):
            raise InputError(
                f"{self.key_setting} holds a space or a character that no key has. "
                f"Paste it again in {self.key_origin}."
            )

    def require_package(self) -> None:
        client = PROVIDERS[self.provider].client
        if find_spec(f"langchain_{client}") is None:
            target = "--reinstall ." if client == "groq" else f"'.[{client}]'"
            raise ModelError(
                f"{self.model} needs langchain-{client}, which is not installed. "
                f"In the project's folder, run: uv tool install {target} --constraints requirements.lock"
            )

    @property
    def server(self) -> dict[str, str]:
        """Its `address`, the `setting` that moves it, and the `origin` of that setting if it is set."""
        origin = self._settings.origin(self.url_setting) if self._settings.get(self.url_setting) else ""
        return {"address": self.address, "setting": self.url_setting, "origin": origin}

    @property
    def quota_key(self) -> str:
        """Names the model's quota in the store, without giving the key away."""
        fingerprint = hashlib.sha256(f"{self.url}\n{self.key}".encode()).hexdigest()[:16]
        return f"{self.address} {fingerprint} {self.model}"

    def redact(self, message: str) -> str:
        """A provider's words as one short line, with no key or organisation id."""
        if len(self.key) >= 6:
            message = message.replace(self.key, "…")
        message = re.sub(r"\b(?:org[_-]|gsk_|sk-)[\w*-]+|\b[0-9a-f]{8}-[0-9a-f-]{27}\b", "…", message)
        line = " ".join("".join(c if c.isprintable() else " " for c in message).split())
        return line[:240].rstrip(".")


def _base_url(provider: str, setting: str, settings: Settings) -> str | None:
    if not settings.get(setting):
        return None
    url = settings.get(setting).rstrip("/")
    if provider == "ollama" and "://" not in url:
        # OLLAMA_HOST is also the server's listening address, so it may lack a scheme, a host or a port.
        host = re.sub(r"^(0\.0\.0\.0|(?=:\d))", "127.0.0.1", url)
        url = f"http://{host}" if re.search(r":\d+(/|$)", host) else f"http://{host}:11434"
    if not _is_web_address(url):
        raise InputError(
            f"{setting} must be an address such as http://127.0.0.1:8000. "
            f"Correct it in {settings.origin(setting)}."
        )
    # The Groq and Anthropic clients add the version to the path themselves; OpenAI's does not.
    if provider in ("groq", "anthropic"):
        return url.removesuffix("/v1").removesuffix("/openai" if provider == "groq" else "")
    return url.removesuffix("/v1") + "/v1" if provider == "ollama" or not urlsplit(url).path else url


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        well_formed = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return well_formed and url.isprintable() and " " not in url
