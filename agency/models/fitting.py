"""Sizing a request so that it can be admitted.

The result depends on the request and the plan's limits, never on how much quota is left, so a
resumed thread sends what an uninterrupted one would have.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from agency.models.catalog import Structure
from agents.ports import Request
from agents.text.words import estimate_tokens

OVERSHOOT = 1.4
GROWTH = 1.5
LEAST_REASONING = 400
FRAMING_TOKENS = 80
ESTIMATE_MARGIN = 1.08
FREE_GROWTHS = 2
"""A reply gets more room this many times before passages are given up for it."""


@dataclass(frozen=True)
class Ceilings:
    """The most tokens that one request may hold."""

    total: float = math.inf
    prompt: float = math.inf
    reply: float = math.inf

    def lowered(self, **limits: float | None) -> Self:
        return replace(self, **{name: min(getattr(self, name), n) for name, n in limits.items() if n})


@dataclass(frozen=True)
class Payload:
    """One attempt, as it goes to a model."""

    system: str
    user: str
    prompt_tokens: int
    max_tokens: int
    sent: tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None


def fit(
    request: Request, ceilings: Ceilings, *, reasoning: int, structure: Structure, growths: int
) -> Payload | None:
    """The request with as many passages as fit, or None when it is too large even with one."""
    reply = request.reply_tokens * OVERSHOOT + 16
    wanted = min(ceilings.reply, (reply + reasoning) * GROWTH**growths)
    needed = min(wanted, (reply + min(reasoning, LEAST_REASONING)) * GROWTH ** max(0, growths - FREE_GROWTHS))
    ids = tuple(request.evidence)
    for count in range(len(ids), 0, -1) if ids else [0]:
        payload = _payload(request, ids[:count], structure)
        prompt = payload.prompt_tokens * ESTIMATE_MARGIN
        room = min(wanted, ceilings.total - prompt)
        if prompt <= ceilings.prompt and room >= (needed if count > 1 else max(1, request.reply_tokens)):
            return replace(payload, max_tokens=int(room))
    return None


def _payload(request: Request, sent: tuple[str, ...], structure: Structure) -> Payload:
    system, user = request.system, request.prompt(sent)
    schema = json.dumps(dict(request.schema), separators=(",", ":")) if request.schema else ""
    tokens = estimate_tokens(f"{system}\n{user}\n{schema}") + FRAMING_TOKENS
    if schema and structure != "schema":
        system = f"{system}\n\nReply with nothing but JSON that follows this schema: {schema}".lstrip()
    return Payload(system, user, tokens, 0, sent, request.schema)
