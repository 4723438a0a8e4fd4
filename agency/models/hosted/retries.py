"""Seeing one request through to one reply, whatever the provider and the network do on the way."""

import random
from collections import Counter
from dataclasses import replace

from agency.errors import ModelError
from agency.models.catalog import free_plan, profile
from agency.models.fitting import ESTIMATE_MARGIN, FREE_GROWTHS, Ceilings, Payload, fit
from agency.models.host import Completion
from agency.models.hosted import advice
from agency.models.hosted.failures import Cause, Failure
from agency.models.hosted.model import HostedModel
from agency.models.hosted.replies import Answer, Unusable, usable_text
from agency.models.quota.buckets import Shortage
from agents.ports import Request
from agents.text.words import estimate_tokens

# With a quarter of all attempts failing, these lose about one call in a million.
MOST_ATTEMPTS = {Cause.TROUBLE: 9, Cause.UNREACHABLE: 5, Cause.TIMEOUT: 3}
FIRST_BACK_OFF, LONGEST_BACK_OFF = 0.25, 16
MOST_REFUSALS, MOST_REFUSED_SECONDS, COOL_OFF_SECONDS = 40, 900, 300
SHRINK = 0.7
FILLED = 0.9
"""A reply that has used this share of its room was stopped by it."""
PROBE = Payload(system="", user="Say OK.", prompt_tokens=80, max_tokens=16)


def learn_plan(hosted: HostedModel) -> None:
    Call(hosted, Request("limits", "fast", "", "", PROBE.user, PROBE.max_tokens)).probe()


class Call:
    def __init__(
        self, hosted: HostedModel, request: Request, retry: int = 0, *, corrects: bool = False
    ) -> None:
        if corrects and request.schema and hosted.endpoint.provider != "groq":
            # Some servers accept a schema and then ignore it.
            hosted.dialect = replace(hosted.dialect, may_ignore_schemas=True)
        self._hosted, self._request, self._growths = hosted, request, retry
        self._model, self._host, self._dialect = hosted.model, hosted.host, hosted.dialect
        self._failures: Counter[Cause] = Counter()
        self._refused_seconds = 0.0
        self._below_refused = Ceilings()

    def complete(self) -> Completion:
        payload = self._first_payload()
        while payload:
            try:
                answer = self._attempt(payload)
            except Failure as failure:
                self._recover(failure, payload)
            else:
                return self._usable(answer, payload)
            payload = self._fit(self._growths)
        explain = advice.too_long if self._exceeds_output_cap() else advice.too_large
        raise explain(self._model, self._request.purpose)

    def _attempt(self, payload: Payload) -> Answer:
        return self._hosted.attempt(payload, self._dialect, min(60, 2 ** self._failures[Cause.RATE]))

    def _usable(self, answer: Answer, payload: Payload) -> Completion:
        try:
            text = usable_text(answer, payload.schema)
        except Unusable as unusable:
            self._host.count(self._model, answer.input_tokens, answer.output_tokens)
            if answer.finish in ("length", "max_tokens") and self._met_a_cap(answer, payload):
                raise advice.too_long(self._model, self._request.purpose) from unusable
            raise advice.no_usable_reply(self._model, self._request.purpose, str(unusable)) from unusable
        return Completion(text, payload.sent, self._model, answer.input_tokens, answer.output_tokens)

    def _met_a_cap(self, answer: Answer, payload: Payload) -> bool:
        """Whether a reply that was cut off would be cut off again, however much room it asked for."""
        hosted, written = self._hosted, answer.output_tokens
        if written >= payload.max_tokens * FILLED:
            roomier = self._fit(self._growths + FREE_GROWTHS + 1)
            return roomier is None or roomier.max_tokens * FILLED <= payload.max_tokens
        # Some servers lower the room without a word. Twice the same count of text is no accident.
        is_capped = written == hosted.last_cut and estimate_tokens(answer.text) > written * SHRINK
        hosted.last_cut = written
        if is_capped:
            hosted.stated = hosted.stated.lowered(reply=written)
        return is_capped

    def _ceilings(self) -> Ceilings:
        return self._hosted.ceilings().lowered(**vars(self._below_refused))

    def _exceeds_output_cap(self) -> bool:
        # The length of a JSON reply is a bound more than a forecast, so it gets its chance.
        return self._request.schema is None and self._request.reply_tokens > self._ceilings().reply

    def _fit(self, growths: int) -> Payload | None:
        if self._exceeds_output_cap():
            return None
        return fit(
            self._request,
            self._ceilings(),
            reasoning=profile(self._model).reasoning_tokens,
            growths=growths,
            spell_schema=self._dialect.spells_schema,
            scale=self._hosted.pacer.scale(self._request),
        )

    def _first_payload(self) -> Payload | None:
        payload = self._fit(self._growths)
        if self._hangs_on_unknown_plan(payload):
            self.probe()
            return self._fit(self._growths)
        return payload

    def _hangs_on_unknown_plan(self, payload: Payload | None) -> bool:
        pacer = self._hosted.pacer
        if payload is None:
            return pacer.doubts_memory
        size, free = payload.prompt_tokens * ESTIMATE_MARGIN + payload.max_tokens, free_plan(self._model)
        return bool(free) and size > free["TPM"] and not pacer.with_quota(lambda quota: quota.is_known)

    def probe(self) -> None:
        """Only a completion's headers tell the plan, so ask for a tiny one."""
        while True:
            try:
                answer = self._hosted.attempt(PROBE, self._dialect, unstated_wait=1)
            except Failure as failure:
                if failure.cause in (Cause.TOO_LARGE, Cause.REPLY_TOO_LARGE):
                    return
                self._recover(failure, PROBE)
            else:
                self._host.count(self._model, answer.input_tokens, answer.output_tokens)
                return

    def _recover(self, failure: Failure, payload: Payload) -> None:
        """Change what the next attempt sends or when, or raise if there is to be none."""
        self._failures[failure.cause] += 1
        match failure.cause:
            case Cause.RATE:
                self._bear_refusal(failure)
            case Cause.TOO_LARGE | Cause.REPLY_TOO_LARGE:
                self._shrink(failure, payload)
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
            if not failure.allowance:
                self._hosted.stated = self._hosted.stated.lowered(**{part: ceiling})
        elif failure.limit and failure.requested and failure.limit < failure.requested:
            # By our estimate it fitted, so the provider counts this text higher than we do.
            ceiling = size * failure.limit / failure.requested * 0.9
        else:
            ceiling = size * SHRINK
        self._below_refused = self._below_refused.lowered(**{part: ceiling})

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
