"""What is known of models before any call is made, read from `catalog.toml`."""

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, Literal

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


def listed_price(model: str) -> tuple[float, float] | None:
    price = _catalog()["prices"].get(model)
    return (price[0], price[1]) if price else None
