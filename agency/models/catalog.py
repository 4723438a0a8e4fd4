"""What is known of models before any call is made: from `catalog.toml`, and from AGENCY_PRICES."""

import re
import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, Literal

from agency.errors import InputError
from agency.settings import Settings

_AMOUNT = r"\s*\$?(\d+\.?\d*|\.\d+)\s*"
_PRICE = re.compile(rf"\s*(\w+:[^=]+?)\s*={_AMOUNT}/{_AMOUNT}")
Structure = Literal["schema", "json_mode", "prompt"]
"""How a JSON reply is asked for: a strict schema, JSON mode with the schema in the prompt, or only that."""


@dataclass(frozen=True)
class Profile:
    reasoning_tokens: int
    """Room left for reasoning, which is spent from the same allowance as the reply."""
    structure: Structure
    tokens_per_second: float
    """A rough pace for forecasts, over prompt and reply together."""
    likely_context: int
    """What long requests are planned for when `context` is not known. It cuts nothing."""
    effort: str = ""
    context: int | None = None
    max_output: int | None = None
    download_megabytes: int | None = None


@cache
def _catalog() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("catalog.toml").read_text(encoding="utf-8"))


@cache
def profile(model: str) -> Profile:
    fields: dict[str, Any] = {}
    for pattern, values in _catalog()["profiles"].items():
        if fnmatchcase(model, pattern):
            fields |= values
    return Profile(**fields)


def default_model(role: str) -> str:
    return str(_catalog()["defaults"][role])


def free_plan(model: str) -> dict[str, int]:
    """The limits of the free plan at this model's provider. Empty when there is no such plan."""
    return dict(_catalog()["groq_free_plan"]) if model.startswith("groq:") else {}


def cost(model: str, input_tokens: int, output_tokens: int, settings: Settings) -> float | None:
    """US dollars, or None when the model's price is unknown."""
    price = stated_prices(settings).get(model) or _catalog()["prices"].get(model)
    if price is None:
        return 0.0 if model.startswith(("local:", "ollama:")) else None
    return float(input_tokens * price[0] + output_tokens * price[1]) / 1_000_000


def stated_prices(settings: Settings) -> dict[str, tuple[float, float]]:
    prices = {}
    for entry in filter(str.strip, settings.get("AGENCY_PRICES").split(",")):
        if not (match := _PRICE.fullmatch(entry)):
            raise InputError(
                f"Cannot read {entry.strip()!r} in AGENCY_PRICES. Write provider:name=INPUT/OUTPUT in "
                f"{settings.origin('AGENCY_PRICES')}: dollars for a million tokens, commas between models."
            )
        prices[match[1]] = (float(match[2]), float(match[3]))
    return prices
