"""Waiting for quota before a request is sent, and settling up afterwards."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from agency.errors import Paused
from agency.models.catalog import free_plan
from agency.models.fitting import Payload
from agency.models.host import Host, SharedLimits
from agency.models.hosted.endpoints import Endpoint
from agency.models.hosted.failures import Cause, Failure
from agency.models.hosted.replies import Answer
from agency.models.quota.buckets import ALLOWANCES, Quota, Shortage, amounts, is_daily
from agency.models.quota.claims import QuotaClaims
from agents.ports import Request

T = TypeVar("T")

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


@dataclass(frozen=True)
class Reservation:
    number: int
    taken: Mapping[str, float]
    payload: Payload
    overruled: bool
    """Whether it was granted although the remembered quota said to pause."""


class Pacer:
    """One model's quota, as seen by one thread."""

    def __init__(
        self, model: str, endpoint: Endpoint, limits: SharedLimits, host: Host, *, try_once: bool
    ) -> None:
        self._model, self._endpoint, self._limits, self._host = model, endpoint, limits, host
        self.doubts_memory = try_once
        """True until the provider has answered a thread that the user resumed."""
        self._rank, self._has_claim, self._has_yielded = 0.0, False, False
        self._others: Sequence[Pacer] = ()

    def with_quota(self, action: Callable[[Quota], T]) -> T:
        key, plan = self._endpoint.quota_key(self._model), free_plan(self._model)
        return self._limits.update_limits(key, lambda state: action(Quota(state, time.time(), plan)))

    def scale(self, request: Request) -> float:
        script = script_of(request.prompt(tuple(request.evidence)))
        return self.with_quota(lambda quota: quota.scale(script))

    def claim(self, rank: float, need: Mapping[str, float], others: Sequence["Pacer"] = ()) -> None:
        """Put by what the thread still needs. Work that claims nothing is brief, and goes first.

        `others` are the thread's other models, whose claims must not lapse while it waits for this one.
        """
        self._rank, self._has_claim, self._others = rank, True, others
        self.with_quota(lambda quota: QuotaClaims(quota, rank).claim(need))

    def keep_claim(self) -> None:
        self.with_quota(lambda quota: QuotaClaims(quota, self._rank).keep())

    def leave(self) -> None:
        if self._has_claim:
            self._has_claim = False
            self.with_quota(lambda quota: QuotaClaims(quota, self._rank).leave())

    def wait_for_day(self, need: Mapping[str, float]) -> Paused | None:
        """Wait while older threads may use up the day. Returns a pause if what is left will not do."""

        def look(quota: Quota) -> tuple[float, float]:
            claims = QuotaClaims(quota, self._rank)
            claims.claim(need)
            if claims.is_behind and not quota.is_known:
                # The oldest row's first reply will show what the day holds.
                return 0, RECHECK_SECONDS
            daily = {n: min(need[n], most * WHOLE_DAY) for n, most in quota.allowances.items() if is_daily(n)}
            short = [quota.seconds_until(name, daily[name]) for name in daily if quota.is_known]
            return max(short, default=0), claims.wait(daily)

        while True:
            short, turn = self.with_quota(look)
            if short > LONGEST_DAILY_WAIT:
                return Paused(
                    f"Not started: what is left of {self._endpoint.label}'s daily quota for "
                    f"{self._model.partition(':')[2]} would not finish it.",
                    retry_at=time.time() + short,
                )
            if not turn:
                return None
            self._yield(turn)

    def reserve(self, payload: Payload) -> Reservation:
        while True:
            match self.with_quota(lambda quota: self._try(quota, payload)):
                case Reservation() as reservation:
                    return reservation
                case Shortage() as shortage if _is_long(shortage):
                    raise self.pause(shortage)
                case Shortage() as shortage:
                    self._host.wait(shortage.seconds + SLACK_SECONDS, self._describe(shortage))
                case turn:
                    self._yield(turn)
            for other in self._others:
                other.keep_claim()

    def settle(self, reservation: Reservation, answer: Answer) -> None:
        payload, script = reservation.payload, script_of(reservation.payload.user)
        scale = payload.scale * answer.input_tokens / payload.prompt_tokens
        # OpenAI alone counts cached tokens against its limits.
        exempt = 0 if self._endpoint.provider == "openai" else answer.cached_tokens

        def change(quota: Quota) -> None:
            quota.refund(reservation.taken, amounts(answer.input_tokens - exempt, answer.output_tokens))
            if reservation.overruled:
                quota.forget_long_waits()
            quota.read_headers(self._endpoint.provider, answer.headers, reservation.number)
            quota.note_success()
            if payload.prompt_tokens >= LEAST_TELLING_PROMPT:
                quota.note_scale(script, min(MOST_SCALE, max(LEAST_SCALE[script], scale)))

        self.with_quota(change)
        self.doubts_memory = False

    def release(self, reservation: Reservation, failure: Failure, wait: float) -> None:
        """Give back what a failed attempt reserved. After a 429, hold everyone back for `wait`."""

        def change(quota: Quota) -> None:
            quota.refund(reservation.taken, amounts(0, 0, requests=0))
            if reservation.overruled and failure.cause is Cause.RATE:
                quota.forget_long_waits()
            quota.read_headers(self._endpoint.provider, failure.headers, reservation.number)
            if failure.cause is Cause.RATE or failure.allowance:
                quota.read_refusal(failure, reservation.taken, wait)

        self.with_quota(change)
        if failure.cause is Cause.RATE:
            self.doubts_memory = False

    def pause(self, shortage: Shortage) -> Paused:
        daily = "daily " if is_daily(shortage.allowance) else ""
        return Paused(
            f"{self._endpoint.label}'s {daily}quota for {self._model.partition(':')[2]} is used up; "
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
            return Reservation(quota.take(need), need, payload, overruled=bool(shortages))
        if worst and _is_long(worst):
            claims.leave()
            return worst
        if worst and worst.allowance and not quota.is_known:
            # The first response, to whoever is in flight, may show a far larger plan.
            worst = Shortage(min(worst.seconds, RECHECK_SECONDS), None)
        self._has_claim = True
        claims.queue(need, worst.seconds if worst else turn)
        # Only the thread at the head of the queue knows how long its wait is.
        return worst if worst and not turn else turn

    def _yield(self, seconds: float) -> None:
        if seconds > RECHECK_SECONDS and not self._has_yielded:
            self._has_yielded = True
            self._host.reporter.note("Older threads share this quota, and go first.")
        self._host.wait(seconds, "older threads")

    def _describe(self, shortage: Shortage) -> str:
        limit = f"limit on {ALLOWANCES[shortage.allowance]}" if shortage.allowance else "rate limit"
        return f"{self._endpoint.label}'s {limit} for {self._model.partition(':')[2]}"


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
