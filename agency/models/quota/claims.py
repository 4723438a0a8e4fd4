"""Whose turn it is: each running thread says what it still needs, and younger ones leave that alone.

A claim lapses unless it is renewed, so a killed process holds nobody up for long.
"""

from collections.abc import Mapping
from typing import Any

from agency.models.quota.buckets import Quota, amounts, is_daily

CLAIM_SECONDS = 120
FRESH_SECONDS = 10
"""A thread that renewed its claim so lately is about to ask."""
MOST_HELD = amounts(16_000, 8_000, requests=8)
"""Of a minute's quota. On a large plan, more would only stand idle."""
SHORTEST_TURN, LONGEST_TURN = 0.2, 1.0


class QuotaClaims:
    """The claims on a quota, as seen by the thread that was made at the time `rank`."""

    def __init__(self, quota: Quota, rank: float) -> None:
        self._quota, self._key = quota, repr(rank)
        claims = quota.claims
        for key in [key for key, claim in claims.items() if claim["until"] < quota.now]:
            del claims[key]
        self._older = [claim for key, claim in claims.items() if float(key) < rank]

    def claim(self, need: Mapping[str, float]) -> None:
        self._renew(need=dict(need), asking={})

    def queue(self, asking: Mapping[str, float], seconds: float) -> None:
        """Say that a request will be waiting for so long."""
        self._renew(asking=dict(asking), asking_until=self._quota.now + seconds + LONGEST_TURN)

    def served(self, taken: Mapping[str, float]) -> None:
        if claim := self._quota.claims.get(self._key):
            self.claim({name: max(0, amount - taken[name]) for name, amount in claim["need"].items()})

    def keep(self) -> None:
        """Renew the claim without saying that the thread is about to ask."""
        if claim := self._quota.claims.get(self._key):
            claim["until"] = max(claim["until"], self._quota.now + CLAIM_SECONDS - FRESH_SECONDS)

    def leave(self) -> None:
        self._quota.claims.pop(self._key, None)

    def wait(self, need: Mapping[str, float]) -> float:
        """Seconds until it is worth asking again, or 0 if taking `need` now delays no older thread."""
        quota, waits = self._quota, [0.0]
        queued = [c["asking"] for c in self._older if c["asking"] and c["asking_until"] > quota.now]
        is_wanted = queued or any(c["until"] - CLAIM_SECONDS + FRESH_SECONDS > quota.now for c in self._older)
        for name, limit in quota.allowances.items():
            claimed = sum(claim["need"].get(name, 0) for claim in self._older)
            asked = sum(asking[name] for asking in queued)
            ahead = max(asked, claimed if is_daily(name) else min(claimed, MOST_HELD[name]))
            if name not in need or not ahead:
                continue
            # A full bucket wastes its refill, so anyone may draw on it unless an older thread soon will.
            enough = need[name] + ahead if is_wanted else min(limit, need[name] + ahead)
            if seconds := quota.seconds_until(name, enough):
                waits.append(min(LONGEST_TURN, max(SHORTEST_TURN, seconds)))
        return max(waits) if quota.is_known else min(max(waits), SHORTEST_TURN)

    def _renew(self, **changes: Any) -> None:
        claim = self._quota.claims.setdefault(self._key, {"need": {}})
        claim.update(changes, until=self._quota.now + CLAIM_SECONDS)
