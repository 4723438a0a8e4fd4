"""Waiting for quota before a request is sent, and settling up afterwards."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from agency.errors import Paused
from agency.models.catalog import free_plan
from agency.models.fitting import Payload
from agency.models.host import Host, SharedLimits
from agency.models.hosted.endpoints import Endpoint
from agency.models.hosted.failures import Cause, Failure
from agency.models.quota.buckets import ALLOWANCES, Quota, Shortage, amounts, is_daily
from agency.models.quota.claims import QuotaClaims
from agency.models.replies import Completion
from agents.ports import Request

LONGEST_WAIT = 180
LONGEST_DAILY_WAIT = 5
RECHECK_SECONDS = 0.2
SLACK_SECONDS = 0.05
PROMPT_MARGIN = 1.03
LEAST_SCALE, MOST_SCALE = {"latin": 1.0, "other": 0.5}, 2.0
"""Latin text is seldom overestimated by much, and other scripts can be by half."""
WHOLE_DAY = 0.95
"""Work that no day can hold starts once the day's quota is as good as full."""
LEAST_TELLING_PROMPT = 300


class Reservation(NamedTuple):
    number: int
    made: float
    taken: Mapping[str, float]
    payload: Payload
    overruled: bool
    """Whether it was granted although the remembered quota said to pause."""


class Pacer:
    """One model's quota, as seen by one thread."""

    def __init__(self, endpoint: Endpoint, limits: SharedLimits, host: Host, *, try_once: bool) -> None:
        self._endpoint, self._limits, self._host = endpoint, limits, host
        self.doubts_memory = try_once
        """True until the provider has answered a thread that the user resumed."""
        self._rank, self._has_yielded = 0.0, False
        self._others: Sequence[Pacer] = ()
        self._in_flight: set[int] = set()

    @contextmanager
    def quota(self) -> Iterator[Quota]:
        """Every other thread waits until the block ends."""
        with self._limits.limits(self._endpoint.quota_key) as state:
            yield Quota(state, time.time(), free_plan(self._endpoint.model))

    def plan(self) -> dict[str, int] | None:
        """The limits, once the provider has been heard from."""
        with self.quota() as quota:
            return quota.limits if quota.is_known else None

    def scale(self, request: Request) -> float:
        script = script_of(request.prompt(tuple(request.evidence)))
        with self.quota() as quota:
            return quota.scale(script)

    def claim(self, rank: float, need: Mapping[str, float], others: Sequence["Pacer"]) -> None:
        """Put by what the thread still needs. Work that claims nothing is brief, and goes first.

        `others` are the thread's other models, whose claims must not lapse while it waits for this one.
        """
        self._rank, self._others = rank, others
        with self.quota() as quota:
            QuotaClaims(quota, rank).claim(need)

    def leave(self) -> None:
        with self.quota() as quota:
            QuotaClaims(quota, self._rank).leave()

    def wait_for_day(self, need: Mapping[str, float]) -> Paused | None:
        """Wait while older threads may use up the day. Returns a pause if what is left will not do."""
        while True:
            with self.quota() as quota:
                claims = QuotaClaims(quota, self._rank)
                claims.claim(need)
                day = {n: min(need[n], WHOLE_DAY * most) for n, most in quota.limits.items() if is_daily(n)}
                short = max((quota.seconds_until(name, day[name]) for name in day), default=0)
                turn = claims.wait(day)
            if short > LONGEST_DAILY_WAIT:
                rest = f"what is left of {self._endpoint.label}'s daily quota for {self._endpoint.name}"
                return Paused(f"Not started: {rest} would not finish it.", retry_at=time.time() + short)
            if not turn:
                return None
            self._yield(turn)

    def reserve(self, payload: Payload) -> Reservation:
        while True:
            with self.quota() as quota:
                outcome = self._try(quota, payload)
            match outcome:
                case Reservation():
                    return outcome
                case Shortage() if _is_long(outcome):
                    raise self.pause(outcome)
                case Shortage(seconds, allowance):
                    limit = f"limit on {ALLOWANCES[allowance]}" if allowance else "rate limit"
                    reason = f"{self._endpoint.label}'s {limit} for {self._endpoint.name}"
                    self._host.wait(seconds + SLACK_SECONDS, reason)
                case seconds:
                    self._yield(seconds)
            for other in self._others:
                with other.quota() as quota:
                    QuotaClaims(quota, self._rank).keep()

    def settle(self, reservation: Reservation, reply: Completion) -> None:
        payload, script = reservation.payload, script_of(reservation.payload.user)
        scale = payload.scale * reply.input_tokens / payload.prompt_tokens
        # OpenAI alone counts cached tokens against its limits.
        exempt = 0 if self._endpoint.provider == "openai" else reply.cached_tokens
        with self.quota() as quota:
            self._in_flight.discard(reservation.number)
            quota.refund(reservation.taken, amounts(reply.input_tokens - exempt, reply.output_tokens))
            if reservation.overruled:
                quota.forget_long_waits()
            quota.read_headers(self._endpoint.provider, reply.headers, reservation.number, reservation.made)
            if not quota.is_known:
                quota.mark_known(on_free_plan=False)
            if payload.prompt_tokens >= LEAST_TELLING_PROMPT:
                quota.note_scale(script, min(MOST_SCALE, max(LEAST_SCALE[script], scale)))
        self.doubts_memory = False

    def release(self, reservation: Reservation, failure: Failure) -> None:
        """Give back what a failed attempt reserved. After a 429, hold everyone back for its wait."""
        with self.quota() as quota:
            self._in_flight.discard(reservation.number)
            quota.refund(reservation.taken, amounts(0, 0, requests=0))
            if reservation.overruled and failure.cause is Cause.RATE:
                quota.forget_long_waits()
            quota.read_headers(self._endpoint.provider, failure.headers, reservation.number, quota.now)
            if failure.cause is Cause.RATE or failure.allowance:
                quota.read_refusal(failure, reservation.taken)
        if failure.cause is Cause.RATE:
            self.doubts_memory = False

    def pause(self, shortage: Shortage) -> Paused:
        daily = "daily " if is_daily(shortage.allowance) else ""
        return Paused(
            f"{self._endpoint.label}'s {daily}quota for {self._endpoint.name} is used up; "
            f"it frees in {spell_duration(shortage.seconds)}.",
            retry_at=time.time() + shortage.seconds,
        )

    def _try(self, quota: Quota, payload: Payload) -> Reservation | Shortage | float:
        """A number is the seconds for which older threads go first."""
        need = amounts(payload.prompt_tokens * PROMPT_MARGIN, payload.max_tokens)
        shortages, claims = quota.shortages(need), QuotaClaims(quota, self._rank)
        heeded = [shortage for shortage in shortages if not (self.doubts_memory and _is_long(shortage))]
        worst = max(heeded, key=lambda shortage: (_is_long(shortage), shortage.seconds), default=None)
        turn = claims.wait(need)
        if not (worst or turn):
            claims.served(need)
            self._in_flight.add(number := quota.take(need))
            return Reservation(number, quota.now, need, payload, overruled=bool(shortages))
        if worst and _is_long(worst):
            claims.leave()
            return worst
        if worst and worst.allowance and (self._in_flight or not quota.is_known):
            # A call in flight will give back the room that it did not use, and may show a larger plan.
            worst = Shortage(min(worst.seconds, RECHECK_SECONDS), None)
        claims.queue(need, worst.seconds if worst else turn)
        # Only the thread at the head of the queue knows how long its wait is.
        return worst if worst and not turn else turn

    def _yield(self, seconds: float) -> None:
        if seconds > RECHECK_SECONDS and not self._has_yielded:
            self._has_yielded = True
            self._host.reporter.note("Older threads share this quota, and go first.")
        self._host.wait(seconds, "older threads")


def script_of(text: str) -> str:
    return "latin" if len(text.encode(errors="surrogatepass")) < 1.3 * len(text) else "other"


def _is_long(shortage: Shortage) -> bool:
    return shortage.seconds > (LONGEST_DAILY_WAIT if is_daily(shortage.allowance) else LONGEST_WAIT)


def spell_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    if seconds >= 2 * 86_400:
        return f"{round(seconds / 86_400)} days"
    hours, minutes = divmod(round(seconds / 60), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)
