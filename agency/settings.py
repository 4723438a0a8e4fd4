"""Settings from the environment, then `.env` in the working folder, then `.env` in AGENCY_HOME."""

import io
import json
import os
from collections.abc import Mapping
from pathlib import Path

from agency.encoding import decode, encoded_for
from agency.errors import InputError, SourceError

ENVIRONMENT = "the environment"
OWN = (
    *("AGENCY_HOME", "AGENCY_STORE", "AGENCY_NOTIFY_URL", "AGENCY_CRASH_AT"),
    *("AGENCY_FAST_MODEL", "AGENCY_STRONG_MODEL", "AGENCY_EXPERT_MODEL", "AGENCY_PRICES", "AGENCY_TIMEOUT"),
    *("AGENCY_CONTACT", "AGENCY_WIKIPEDIA_URL", "AGENCY_TAVILY_URL", "AGENCY_ALLOW_HOSTS"),
    *("AGENCY_WEB_SEARCH", "AGENCY_GUARD_URLS"),
)
OURS = ("AGENCY_", "_API_", "_BASE_URL", "OLLAMA_", "SEARXNG_", "WORDPRESS_", "GHOST_")
"""What marks a line of a `.env` file as meant for this program."""


class Settings:
    """A read-only view. It never changes `os.environ`, so hand keys and URLs to clients yourself."""

    def __init__(self, values: Mapping[str, str], origins: Mapping[str, str] | None = None) -> None:
        self._values = {name: value.strip() for name, value in values.items()}
        self._origins = origins or {}

    @classmethod
    def load(cls) -> "Settings":
        values = dict(os.environ)
        origins: dict[str, str] = {}

        def fill_from(path: Path) -> None:
            for name, value in read_dotenv(path).items():
                if name not in values:
                    values[name], origins[name] = value, str(path)

        fill_from(Path.cwd() / ".env")
        fill_from(cls(values).home / ".env")
        return cls(values, origins)

    def get(self, name: str, default: str = "") -> str:
        """The setting, or `default` when it is unset or empty."""
        return self._values.get(name) or default

    def with_value(self, name: str, value: str) -> "Settings":
        return Settings({**self._values, name: value}, self._origins)

    def number(self, name: str, default: float) -> float:
        text = self.get(name)
        try:
            value = float(text) if text else default
        except ValueError:
            value = -1
        if not 0 <= value < float("inf"):
            raise InputError(f"{name} must be a number, not {text!r}. Correct it in {self.origin(name)}.")
        return value

    def unknown(self) -> list[str]:
        """Settings that look like this program's, and have no effect."""
        return sorted(name for name in self._values if name.startswith("AGENCY_") and name not in OWN)

    def origin(self, name: str) -> str:
        """Where the user would go to change this setting."""
        return self._origins.get(name, ENVIRONMENT)

    @property
    def keeps_nothing(self) -> bool:
        """Whether the store is in memory, for callers that have none open."""
        return self.get("AGENCY_STORE").lower() == "memory"

    @property
    def home(self) -> Path:
        if chosen := self.get("AGENCY_HOME"):
            return Path(chosen).expanduser().absolute()
        import platformdirs

        return platformdirs.user_data_path("content-agency", appauthor=False)

    @property
    def index_folder(self) -> Path:
        return self.home / "index"


def save(path: Path, values: Mapping[str, str]) -> None:
    """Set these in a `.env` file that only its owner can read, and keep the rest. "" removes one."""
    from dotenv.parser import parse_stream

    from agency.atomic import write_atomically

    lines = parse_stream(io.StringIO(_dotenv_text(path)))
    text = "".join(line.original.string for line in lines if line.key not in values)
    text += "\n" if text and not text.endswith("\n") else ""
    for name, value in values.items():
        if value:
            is_plain = not set(value) & set(" #'\"\\")
            text += f"{name}={value if is_plain else json.dumps(value, ensure_ascii=False)}\n"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, encoded_for(path, text), mode=0o600)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Fix that, or move AGENCY_HOME.") from error


def _dotenv_text(path: Path) -> str:
    try:
        return decode(path.read_bytes()) if path.is_file() else ""
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Fix its permissions.") from error
    except SourceError as error:
        raise InputError(f"Cannot read {path}: {error}") from error


def read_dotenv(path: Path) -> dict[str, str]:
    """The file's settings. An empty one, as left by copying `.env.example`, hides nothing."""
    if not (text := _dotenv_text(path)):
        return {}
    from dotenv.parser import parse_stream

    values = {}
    for line in parse_stream(io.StringIO(text)):
        # A line that cannot be parsed may belong to another program that shares the file.
        is_wrong = line.error or not (line.key or "_").isidentifier()
        typed, number = line.original
        if is_wrong and any(word in typed for word in OURS):
            number += typed.removesuffix(typed.lstrip()).count("\n")
            raise InputError(f"Cannot read line {number} of {path}. Write it as NAME=value.")
        if line.key and line.value:
            values[line.key] = line.value.strip("“”‘’")
    return values
