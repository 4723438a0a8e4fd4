"""One model's quota as last known: a bucket for each allowance, refilling continuously.

It lives in a JSON dict that threads and processes share. Nothing in it waits to be released, so
what a killed process had reserved comes back by itself, or with the next response's headers.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from agency.models.hosted.failures import Failure

ALLOWANCES = {
    "TPM": "tokens a minute",
    "ITPM": "input tokens a minute",
    "OTPM": "output tokens a minute",
    "RPM": "requests a minute",
    "TPD": "tokens a day",
    "RPD": "requests a day",
}
_HEADERS = {
    "groq": {"TPM": "x-ratelimit-{}-tokens", "RPD": "x-ratelimit-{}-requests"},
    "openai": {"TPM": "x-ratelimit-{}-tokens", "RPM": "x-ratelimit-{}-requests"},
    "anthropic": {
        "RPM": "anthropic-ratelimit-requests-{}",
        "ITPM": "anthropic-ratelimit-input-tokens-{}",
        "OTPM": "anthropic-ratelimit-output-tokens-{}",
    },
}


def is_daily(allowance: str | None) -> bool:
    return allowance in ("TPD", "RPD")


def amounts(input_tokens: float, output_tokens: float, requests: int = 1) -> dict[str, float]:
    """What this much work takes from each allowance."""
    total = input_tokens + output_tokens
    by_minute = {"TPM": total, "ITPM": input_tokens, "OTPM": output_tokens, "RPM": requests}
    return by_minute | {"TPD": total, "RPD": requests}


class Shortage(NamedTuple):
    seconds: float
    allowance: str | None
    """None when the provider asked for a wait without naming a limit."""


class Quota:
    """A view that changes `state` in place, brought up to the moment `now`."""

    def __init__(self, state: dict[str, Any], now: float, free_plan: Mapping[str, int]) -> None:
        self._state, self.now, self._free_plan = state, now, free_plan
        self._buckets: dict[str, dict[str, Any]] = state.setdefault("buckets", {})
        self.claims: dict[str, dict[str, Any]] = state.setdefault("claims", {})
        elapsed = max(0.0, now - state.get("at", now))
        state["at"] = now
        for allowance in self._buckets:
            self._add(allowance, elapsed * self._rate(allowance))
        if not self.is_known:
            # Jobs that start together on a new key must not all rush a plan that may be the free one.
            self._assume_free_plan()

    @property
    def is_known(self) -> bool:
        """Whether the provider has been heard from. Until then the limits are a guess."""
        return bool(self._state.get("known"))

    @property
    def allowances(self) -> dict[str, int]:
        """The limits, whether known or guessed."""
        return {name: bucket["limit"] for name, bucket in self._buckets.items()}

    @property
    def limits(self) -> dict[str, int]:
        return self.allowances if self.is_known else {}

    @property
    def closed_for(self) -> float:
        return max(0.0, float(self._state.get("closed_until", 0)) - self.now)

    def scale(self, script: str) -> float:
        """The provider's count of a prompt in this script over our estimate, at its highest lately."""
        return float(max(self._state.get("scales", {}).get(script) or [1.0]))

    def left(self, allowance: str) -> float:
        return float(self._buckets[allowance]["left"])

    def is_assumed(self, allowance: str) -> bool:
        return bool(self._buckets.get(allowance, {}).get("assumed"))

    def seconds_until(self, allowance: str, amount: float) -> float:
        return max(0.0, amount - self.left(allowance)) / self._rate(allowance)

    def shortages(self, need: Mapping[str, float]) -> list[Shortage]:
        waits = [
            Shortage(self.seconds_until(name, min(need[name], bucket["limit"])), name)
            for name, bucket in self._buckets.items()
            # A guess may delay a call by seconds, but must not pause a thread for hours.
            if not (is_daily(name) and self.is_assumed(name))
        ]
        closed = Shortage(self.closed_for, self._state.get("closed_by"))
        return [wait for wait in (*waits, closed) if wait.seconds > 0]

    def take(self, need: Mapping[str, float]) -> int:
        """Reserve `need`, and return the reservation's number."""
        for allowance in self._buckets:
            self._add(allowance, -need[allowance])
        self._state["taken"] = number = int(self._state.get("taken", 0)) + 1
        return number

    def refund(self, taken: Mapping[str, float], used: Mapping[str, float]) -> None:
        for allowance in self._buckets:
            self._add(allowance, taken[allowance] - used[allowance])

    def note_scale(self, script: str, scale: float) -> None:
        scales = self._state.setdefault("scales", {})
        scales[script] = [*scales.get(script, [])[-3:], scale]

    def read_headers(self, provider: str, headers: Mapping[str, str], reservation: int, made: float) -> None:
        """Those of the response to the request with this reservation, which was made at the time `made`."""
        stated = _stated_allowances(provider, headers)
        if not stated:
            return
        if any(name in self.limits and self.limits[name] != limit for name, (limit, _) in stated.items()):
            self._buckets.clear()  # The plan has changed, and with it the limits that have no header.
        self.mark_known(on_free_plan="TPM" in stated and stated["TPM"][0] <= self._free_plan.get("TPM", 0))
        for name, (limit, left) in stated.items():
            if self.limits.get(name) == limit:
                # A header may date from the request's arrival. It then lacks the refill since, and what was
                # reserved since. Our own count has both, and stands unless the header is far below it.
                own, by_now = self.left(name), left + (self.now - made) * self._rate(name)
                if own < by_now + self._rate(name) and (own > left or reservation != self._state["taken"]):
                    left = min(own, by_now)
            self._buckets[name] = {"limit": limit, "left": left}

    def read_refusal(self, failure: Failure, asked: Mapping[str, float]) -> None:
        """Learn the limit that was met, so that nobody asks again before its wait is over."""
        name, limit, wait = failure.allowance, failure.limit, failure.wait
        if not (name and limit):
            self._state["closed_until"] = self.now + max(wait, self.closed_for)
            self._state["closed_by"] = name
            return
        if not self.is_known:
            self.mark_known(on_free_plan=self._free_plan.get(name) == limit)
        left = self.left(name) if self.limits.get(name) == limit else limit
        self._buckets[name] = {"limit": limit, "left": left}
        if wait:
            self._buckets[name]["left"] = min(limit, asked[name]) - wait * self._rate(name)

    def forget_long_waits(self) -> None:
        """A request got through that these would have held back."""
        self._state.pop("closed_until", None)
        for name in list(self._buckets):
            if is_daily(name) and not self.is_assumed(name):
                del self._buckets[name]

    def mark_known(self, *, on_free_plan: bool) -> None:
        self._state["known"] = True
        if on_free_plan:
            self._assume_free_plan()
        else:
            for name in list(filter(self.is_assumed, self._buckets)):
                del self._buckets[name]

    def _assume_free_plan(self) -> None:
        for name, limit in self._free_plan.items():
            self._buckets.setdefault(name, {"limit": limit, "left": limit, "assumed": True})

    def _rate(self, allowance: str) -> float:
        return float(self._buckets[allowance]["limit"]) / (86_400 if is_daily(allowance) else 60)

    def _add(self, allowance: str, amount: float) -> None:
        bucket = self._buckets[allowance]
        bucket["left"] = min(bucket["limit"], bucket["left"] + amount)


def _stated_allowances(provider: str, headers: Mapping[str, str]) -> dict[str, tuple[int, float]]:
    stated: dict[str, tuple[int, float]] = {}
    for name, header in _HEADERS.get(provider, {}).items():
        limit, left = headers.get(header.format("limit"), ""), headers.get(header.format("remaining"), "")
        if limit.isdecimal() and left.isdecimal() and int(limit):
            stated[name] = (int(limit), int(left))
    return stated
