"""Seeing one request through to a usable reply, whatever the provider does on the way."""

import random
from collections import Counter

from agency.errors import ModelError
from agency.models.catalog import free_plan, profile
from agency.models.fitting import ESTIMATE_MARGIN, Ceilings, Payload, fit
from agency.models.host import Completion
from agency.models.hosted import advice
from agency.models.hosted.failures import Cause, Failure
from agency.models.hosted.model import HostedModel
from agency.models.hosted.replies import DECLINED, NOT_JSON, Unusable, usable_text
from agency.models.quota.buckets import Shortage
from agents.ports import Request
from agents.text.words import estimate_tokens

# With a quarter of all attempts failing, these lose about one call in a million.
MOST_ATTEMPTS = {Cause.TROUBLE: 9, Cause.BAD_REPLY: 7, Cause.UNREACHABLE: 5, Cause.TIMEOUT: 3}
FIRST_BACK_OFF, LONGEST_BACK_OFF = 0.25, 16
MOST_REFUSALS, MOST_REFUSED_SECONDS, COOL_OFF_SECONDS = 40, 900, 300
SHRINK = 0.7
PROBE = Payload(system="", user="Say OK.", prompt_tokens=80, max_tokens=16)


class Call:
    def __init__(self, hosted: HostedModel, request: Request, retry: int) -> None:
        self._hosted, self._request, self._growths = hosted, request, retry
        self._model, self._host, self._dialect = hosted.model, hosted.host, hosted.dialect
        self._failures: Counter[Cause] = Counter()
        self._refused_seconds = 0.0
        self._below_refused = Ceilings()

    def complete(self) -> Completion:
        payload = self._first_payload()
        while payload:
            try:
                return self._attempt(payload)
            except Failure as failure:
                self._recover(failure, payload)
            payload = self._fit(self._hosted.ceilings())
        raise advice.too_large(self._model, self._request.purpose)

    def _attempt(self, payload: Payload) -> Completion:
        answer = self._hosted.attempt(payload, self._dialect, min(60, 2 ** self._failures[Cause.RATE]))
        try:
            text = usable_text(answer, payload.schema)
        except Unusable as unusable:
            self._host.wasted(self._model, answer.input_tokens, answer.output_tokens, str(unusable))
            raise _Spoiled(Cause.BAD_REPLY, str(unusable)) from unusable
        return Completion(text, payload.sent, self._model, answer.input_tokens, answer.output_tokens)

    def _fit(self, plan: Ceilings) -> Payload | None:
        return fit(
            self._request,
            plan.lowered(**vars(self._below_refused)),
            reasoning=profile(self._model).reasoning_tokens,
            structure=self._dialect.structure,
            growths=self._growths,
        )

    def _first_payload(self) -> Payload | None:
        payload = self._fit(self._hosted.ceilings())
        if self._hangs_on_unknown_plan(payload):
            self._probe()
            return self._fit(self._hosted.ceilings())
        return payload

    def _hangs_on_unknown_plan(self, payload: Payload | None) -> bool:
        pacer = self._hosted.pacer
        if payload is None:
            return pacer.doubts_memory
        size, free = payload.prompt_tokens * ESTIMATE_MARGIN + payload.max_tokens, free_plan(self._model)
        return bool(free) and size > free["TPM"] and not pacer.with_quota(lambda quota: quota.is_known)

    def _probe(self) -> None:
        """Only a completion's headers tell the plan, so ask for a tiny one."""
        while True:
            try:
                answer = self._hosted.attempt(PROBE, self._dialect, unstated_wait=1)
            except Failure as failure:
                if failure.cause in (Cause.TOO_LARGE, Cause.REPLY_TOO_LARGE, Cause.BAD_REPLY):
                    return
                self._recover(failure, PROBE)
            else:
                self._host.wasted(
                    self._model, answer.input_tokens, answer.output_tokens, "asked for the limits"
                )
                return

    def _recover(self, failure: Failure, payload: Payload) -> None:
        """Change what the next attempt sends or when, or raise if there is to be none."""
        self._failures[failure.cause] += 1
        match failure.cause:
            case Cause.RATE:
                self._bear_refusal(failure)
            case Cause.TOO_LARGE | Cause.REPLY_TOO_LARGE:
                self._shrink(failure, payload)
            case Cause.BAD_REPLY:
                self._give_room(failure, payload)
            case Cause.TROUBLE | Cause.TIMEOUT | Cause.UNREACHABLE:
                self._back_off(failure)
            case Cause.NO_MODEL:
                raise self._no_such_model() from failure
            case Cause.INVALID if plainer := self._dialect.without(failure.message, payload):
                self._dialect = self._hosted.dialect = plainer
            case _:
                raise advice.explain(failure, self._model, self._hosted.endpoint) from failure

    def _bear_refusal(self, failure: Failure) -> None:
        """The pacer does the waiting. This only keeps a provider that never relents from holding us."""
        if self._refused_seconds > MOST_REFUSED_SECONDS or self._failures[Cause.RATE] >= MOST_REFUSALS:
            raise self._hosted.pacer.pause(Shortage(max(COOL_OFF_SECONDS, failure.wait or 0), None))
        self._refused_seconds += failure.wait or 0

    def _shrink(self, failure: Failure, payload: Payload) -> None:
        prompt = payload.prompt_tokens * ESTIMATE_MARGIN
        part, size = "total", prompt + payload.max_tokens
        if failure.cause is Cause.REPLY_TOO_LARGE:
            part, size = "reply", payload.max_tokens
        elif failure.allowance == "ITPM":
            part, size = "prompt", prompt
        if failure.limit and failure.limit < int(size):
            ceiling = float(failure.limit)
            if part == "total" and not failure.allowance:
                self._hosted.context = ceiling
        elif failure.limit and failure.requested and failure.limit < failure.requested:
            # By our estimate it fitted, so the provider counts this text higher than we do.
            ceiling = size * failure.limit / failure.requested * 0.9
        else:
            ceiling = size * SHRINK
        self._below_refused = self._below_refused.lowered(**{part: ceiling})

    def _give_room(self, failure: Failure, payload: Payload) -> None:
        why = failure.message if isinstance(failure, _Spoiled) else "rejected by the provider as malformed"
        if not isinstance(failure, _Spoiled):
            # Such an error reports no usage.
            ran_out = "max completion tokens" in failure.generated
            spent = payload.max_tokens if ran_out else estimate_tokens(failure.generated)
            self._host.wasted(self._model, payload.prompt_tokens, spent, why)
        if why == DECLINED or self._failures[Cause.BAD_REPLY] >= MOST_ATTEMPTS[Cause.BAD_REPLY]:
            raise advice.no_usable_reply(self._model, self._request.purpose, why) from failure
        if why == NOT_JSON and self._dialect.provider != "groq":
            # Some servers accept a schema and then ignore it.
            self._dialect = self._dialect.with_schema_in_prompt()
        self._growths += 1

    def _back_off(self, failure: Failure) -> None:
        count, endpoint = self._failures[failure.cause], self._hosted.endpoint
        if count >= MOST_ATTEMPTS[failure.cause]:
            raise advice.explain(failure, self._model, endpoint) from failure
        seconds = min(LONGEST_BACK_OFF, FIRST_BACK_OFF * 2 ** (count - 1)) * random.uniform(0.6, 1)
        stated = min(60, failure.wait or 0)
        self._host.wait(max(seconds, stated), f"{endpoint.label} to recover ({failure.message[:80]})")

    def _no_such_model(self) -> ModelError:
        try:
            usable = [model for model in self._hosted.available() if model != self._model]
        except ModelError as error:
            self._host.reporter.warn(f"Cannot list the other models. {error}")
            usable = []
        return advice.no_such_model(self._model, self._hosted.endpoint, usable)


class _Spoiled(Failure):
    """A reply that arrived and cannot be used. Its tokens have been counted."""
