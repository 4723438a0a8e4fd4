"""Sizing a request so that it can be admitted.

The result depends on the request, the plan's limits and how the provider counts tokens, never on how
much quota is left.
"""

import json
import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from agency.errors import ModelError
from agents.ports import Request, TooLarge
from agents.text.words import estimate_tokens

OVERSHOOT = 1.4
GROWTH = 1.5
LEAST_REASONING = 400
FRAMING_TOKENS = 80
ESTIMATE_MARGIN = 1.08
FREE_GROWTHS = 2
"""A reply gets more room this many times before passages are given up for it."""


class RequestTooLarge(ModelError, TooLarge):
    """Fails the thread, unless the agent can ask for less."""

    def __init__(self, model: str, purpose: str, *, is_reply: bool = False) -> None:
        cause = (
            f"The reply ({purpose}) is longer than {model} may write at once. Choose"
            if is_reply
            else f"The request ({purpose}) is too large for {model}, even with the least evidence. "
            "Shorten the notes or the voice guide, or choose"
        )
        cure = "a model or plan with higher limits and use resume --model."
        super().__init__(f"{cause} {cure}", needs="--model M")


@dataclass(frozen=True)
class Ceilings:
    """The most tokens that one request may hold."""

    total: float = math.inf
    prompt: float = math.inf
    reply: float = math.inf

    def lowered(self, **limits: float | None) -> Self:
        return replace(self, **{name: min(getattr(self, name), n) for name, n in limits.items() if n})

    def cannot_write(self, request: Request) -> bool:
        # The length of a JSON reply is a bound more than a forecast, so it gets its chance.
        return not request.schema and request.reply_tokens > self.reply


@dataclass(frozen=True)
class Payload:
    """One attempt, as it goes to a model."""

    system: str
    user: str
    prompt_tokens: int
    max_tokens: int
    sent: tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None
    scale: float = 1.0
    """What our own estimate was multiplied by to give `prompt_tokens`."""


def fit(
    request: Request,
    ceilings: Ceilings,
    *,
    reasoning: int,
    growths: int,
    spell_schema: bool = False,
    scale: float = 1.0,
) -> Payload | None:
    """The request with as many passages as fit, or None when it is too large even with one."""
    if ceilings.cannot_write(request):
        return None
    reply = request.reply_tokens * OVERSHOOT + 16
    wanted = min(ceilings.reply, (reply + reasoning) * GROWTH**growths)
    needed = min(wanted, (reply + min(reasoning, LEAST_REASONING)) * GROWTH ** max(0, growths - FREE_GROWTHS))
    ids = tuple(request.evidence)

    def holding(count: int) -> Payload | None:
        payload = _payload(request, ids[:count], spell_schema, scale)
        prompt = payload.prompt_tokens * ESTIMATE_MARGIN
        room = min(wanted, ceilings.total - prompt)
        least = needed if count > 1 else max(1, min(needed, request.reply_tokens))
        return replace(payload, max_tokens=int(room)) if prompt <= ceilings.prompt and room >= least else None

    if whole := holding(len(ids)):
        return whole
    most = bisect_left(range(1, len(ids)), True, key=lambda count: holding(count) is None)
    return holding(most) if most else None


def _payload(request: Request, sent: tuple[str, ...], spell_schema: bool, scale: float) -> Payload:
    system, user = request.system, request.prompt(sent)
    schema = json.dumps(dict(request.schema), separators=(",", ":")) if request.schema else ""
    tokens = estimate_tokens(f"{system}\n{user}\n{schema}") + FRAMING_TOKENS
    if schema and spell_schema:
        system = f"{system}\n\nReply with nothing but JSON that follows this schema: {schema}".lstrip()
    return Payload(system, user, round(tokens * scale), 0, sent, request.schema, scale)
