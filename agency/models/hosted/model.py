"""A model behind an HTTP API. It sees each request through to one reply, whatever happens on the way."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field, replace

from agency.errors import ModelError, Stopped
from agency.models.catalog import free_plan, profile
from agency.models.fitting import ESTIMATE_MARGIN, FREE_GROWTHS, Ceilings, Payload, RequestTooLarge, fit
from agency.models.host import Host, SharedLimits
from agency.models.hosted import advice
from agency.models.hosted.connection import Connection
from agency.models.hosted.dialect import Dialect
from agency.models.hosted.endpoints import Endpoint
from agency.models.hosted.failures import Cause, Failure
from agency.models.quota.buckets import Shortage
from agency.models.quota.pacing import Pacer, script_of
from agency.models.replies import Completion, NoUsableReply, fault_of, unwrapped
from agency.settings import Settings
from agents.ports import Request
from agents.text.words import estimate_tokens

# With a quarter of all attempts failing, these lose about one call in a million.
MOST_ATTEMPTS = {Cause.TROUBLE: 9, Cause.UNREACHABLE: 5, Cause.TIMEOUT: 3}
FIRST_BACK_OFF, LONGEST_BACK_OFF, LEAST_WAIT = 0.25, 16, 0.1
MOST_REFUSALS, MOST_REFUSED_SECONDS, COOL_OFF_SECONDS = 40, 900, 300
SHRINK = 0.7
FILLED = 0.9
"""A reply that has used this share of its room was stopped by it."""
LEAST_PLAN, LEAST_KEPT = 8_192, 500
LEAST_SHARE = {"latin": 0.62, "other": 0.35}
"""A whole prompt is never counted at less than this share of our estimate."""
PROBE = Payload(system="", user="Say OK.", prompt_tokens=80, max_tokens=16)


@dataclass
class _Setbacks:
    """What one request has met so far."""

    counts: Counter[Cause] = field(default_factory=Counter)
    refused_seconds: float = 0
    ceilings: Ceilings = field(default_factory=Ceilings)
    """Below the sizes that were refused."""


class HostedModel:
    def __init__(
        self, model: str, settings: Settings, limits: SharedLimits, host: Host, *, try_once: bool
    ) -> None:
        self._model, self._host = model, host
        self._endpoint = endpoint = Endpoint(model, settings)
        endpoint.require_key()
        self.pacer = Pacer(endpoint, limits, host, try_once=try_once)
        self._dialect = Dialect.expected(endpoint)
        # A server of the user's own may be on a laptop, and take minutes over one reply.
        usual = 60 if endpoint.provider == "groq" else 180 if endpoint.is_official else 600
        self.connection = Connection(endpoint, settings.number("AGENCY_TIMEOUT", usual) or usual)
        by_user = int(settings.number("OLLAMA_CONTEXT_LENGTH", 0)) if endpoint.is_ollama else 0
        self._context = by_user or profile(model).context
        self._stated = Ceilings().lowered(total=self._context, reply=profile(model).max_output)
        """The model's own limits, as the catalog has them or the server has shown them."""
        self._last_cut = 0
        """The tokens after which a reply last broke off with room to spare."""

    def ceilings(self) -> Ceilings:
        """The largest request that the model and the plan could ever admit, as far as is known."""
        plan = self.pacer.plan() or {}
        return self._stated.lowered(total=plan.get("TPM"), prompt=plan.get("ITPM"), reply=plan.get("OTPM"))

    def room(self) -> int:
        context = self._context or profile(self._model).likely_context
        if context > LEAST_PLAN and self.pacer.plan() is None:
            self.learn_plan()
        ceilings = self.ceilings()
        return int(min(context, ceilings.total, ceilings.prompt))

    def learn_plan(self) -> None:
        """Only a completion's headers tell the plan, so ask for a tiny one."""
        setbacks = _Setbacks()
        while setbacks.ceilings == Ceilings():
            if reply := self._attempt(PROBE, setbacks):
                self._host.count(self._model, reply.input_tokens, reply.output_tokens)
                return

    def available(self) -> list[str]:
        """The models on offer at its provider, each as `provider:name`."""
        try:
            names = self.connection.list_models()
        except Failure as failure:
            raise advice.explain(failure, self._endpoint) from None
        if self._endpoint.provider == "ollama" and not self._model.endswith(":latest"):
            names = [name.removesuffix(":latest") for name in names]
        if ":models/" not in self._model:
            # Gemini lists its models with a prefix that a request may leave out.
            names = [name.removeprefix("models/") for name in names]
        return [f"{self._endpoint.provider}:{name}" for name in names]

    def complete(self, request: Request, retry: int, *, corrects: bool) -> Completion:
        if corrects and request.schema and self._endpoint.provider != "groq":
            # Some servers accept a schema and then ignore it.
            self._dialect = replace(self._dialect, may_ignore_schemas=True)
        setbacks = _Setbacks()
        payload = self._fit(request, retry, setbacks)
        if self._hangs_on_the_plan(payload):
            self.learn_plan()
            payload = self._fit(request, retry, setbacks)
        while payload and not (reply := self._attempt(payload, setbacks)):
            payload = self._fit(request, retry, setbacks)
        if not (payload and reply):
            is_too_long = self._ceilings(setbacks).cannot_write(request)
            raise RequestTooLarge(self._model, request.purpose, is_reply=is_too_long)
        if not (fault := fault_of(reply, payload)):
            return reply
        self._host.count(self._model, reply.input_tokens, reply.output_tokens)
        if reply.finish in ("length", "max_tokens"):
            roomier = self._fit(request, retry + FREE_GROWTHS + 1, setbacks)
            if self._met_a_cap(reply, payload, roomier):
                raise RequestTooLarge(self._model, request.purpose, is_reply=True)
        raise NoUsableReply(self._model, request.purpose, fault)

    def _ceilings(self, setbacks: _Setbacks) -> Ceilings:
        return self.ceilings().lowered(**vars(setbacks.ceilings))

    def _fit(self, request: Request, growths: int, setbacks: _Setbacks) -> Payload | None:
        return fit(
            request,
            self._ceilings(setbacks),
            reasoning=profile(self._model).reasoning_tokens,
            growths=growths,
            spell_schema=self._dialect.spells_schema,
            scale=self.pacer.scale(request),
        )

    def _hangs_on_the_plan(self, payload: Payload | None) -> bool:
        if payload is None:
            return self.pacer.doubts_memory
        size = payload.prompt_tokens * ESTIMATE_MARGIN + payload.max_tokens
        return size > free_plan(self._model).get("TPM", math.inf) and self.pacer.plan() is None

    def _met_a_cap(self, reply: Completion, payload: Payload, roomier: Payload | None) -> bool:
        """Whether a reply that was cut off would be cut off again, however much room it asked for."""
        written = reply.output_tokens
        if written >= payload.max_tokens * FILLED:
            return roomier is None or roomier.max_tokens * FILLED <= payload.max_tokens
        # Some servers lower the room without a word. Twice the same count of text is no accident.
        is_capped = written == self._last_cut and estimate_tokens(reply.text) > written * SHRINK
        self._last_cut = written
        if is_capped:
            self._stated = self._stated.lowered(reply=written)
        return is_capped

    def _attempt(self, payload: Payload, setbacks: _Setbacks) -> Completion | None:
        """Wait for quota and send once. None if it is worth trying again."""
        self._host.admit(self._model, payload.prompt_tokens, payload.max_tokens)
        if self.connection.http.is_closed:
            raise Stopped("The thread was stopped.")
        self.connection.open_chat()
        dialect, reservation = self._dialect, self.pacer.reserve(payload)
        try:
            reply = self.connection.send(payload, dialect.options(payload))
        except Failure as failure:
            if failure.cause is Cause.RATE:
                failure.wait = max(LEAST_WAIT, failure.wait or min(60, 2 ** setbacks.counts[Cause.RATE]))
            if failure.cause not in (Cause.BAD_REPLY, Cause.OUT_OF_ROOM):
                self.pacer.release(reservation, failure)
                self._recover(failure, payload, dialect, setbacks)
                return None
            reply = _reply_in(failure, payload)
        self.pacer.settle(reservation, reply)
        if self._endpoint.is_ollama and _was_cut(payload, reply.input_tokens):
            self._host.count(self._model, reply.input_tokens, reply.output_tokens)
            self._host.reporter.warn(advice.PROMPT_CUT)
            # Ollama keeps about half of its context.
            self._shrink(Failure(Cause.TOO_LARGE, "", limit=2 * reply.input_tokens), payload, setbacks)
            return None
        return unwrapped(reply, payload)

    def _recover(self, failure: Failure, payload: Payload, dialect: Dialect, setbacks: _Setbacks) -> None:
        """Change what the next attempt sends or when, or raise if there is to be none."""
        setbacks.counts[failure.cause] += 1
        count = setbacks.counts[failure.cause]
        match failure.cause:
            case Cause.RATE:
                # The pacer does the waiting. This only keeps a provider that never relents from holding us.
                if setbacks.refused_seconds > MOST_REFUSED_SECONDS or count >= MOST_REFUSALS:
                    raise self.pacer.pause(Shortage(max(COOL_OFF_SECONDS, failure.wait), None))
                setbacks.refused_seconds += failure.wait
            case Cause.TOO_LARGE | Cause.REPLY_TOO_LARGE:
                self._shrink(failure, payload, setbacks)
            case cause if count < MOST_ATTEMPTS.get(cause, 0):
                seconds = min(LONGEST_BACK_OFF, FIRST_BACK_OFF * 2 ** (count - 1)) * random.uniform(0.6, 1)
                reason = f"{self._endpoint.label} to recover ({failure.message[:80]})"
                self._host.wait(max(seconds, min(60, failure.wait)), reason)
            case Cause.INVALID if plainer := dialect.without(failure.message, payload):
                self._dialect = plainer
            case Cause.NO_MODEL:
                raise advice.explain(failure, self._endpoint, self._other_models()) from failure
            case _:
                raise advice.explain(failure, self._endpoint) from failure

    def _shrink(self, failure: Failure, payload: Payload, setbacks: _Setbacks) -> None:
        prompt = payload.prompt_tokens * ESTIMATE_MARGIN
        part, size = "total", prompt + payload.max_tokens
        if failure.cause is Cause.REPLY_TOO_LARGE:
            part, size = "reply", payload.max_tokens
        elif failure.allowance == "ITPM":
            part, size = "prompt", prompt
        ceiling = size * SHRINK
        if 0 < failure.limit < int(size):
            ceiling = failure.limit
            if not failure.allowance:
                self._stated = self._stated.lowered(**{part: ceiling})
        elif 0 < failure.limit < failure.requested:
            # By our estimate it fitted, so the provider counts this text higher than we do.
            ceiling = size * failure.limit / failure.requested * 0.9
        setbacks.ceilings = setbacks.ceilings.lowered(**{part: ceiling})

    def _other_models(self) -> list[str]:
        try:
            return [model for model in self.available() if model != self._model]
        except ModelError as error:
            self._host.reporter.warn(f"Cannot list the other models. {error}")
            return []


def _was_cut(payload: Payload, counted: int) -> bool:
    """Ollama cuts a long prompt with no error. Only its count of tokens shows it."""
    is_far_short = counted < payload.prompt_tokens / payload.scale * LEAST_SHARE[script_of(payload.user)]
    # Numbers take more tokens than estimated, but what is kept is then still a round number.
    is_round = abs(counted - 2 ** round(math.log2(counted))) <= 8 and counted < payload.prompt_tokens * 0.9
    return counted >= LEAST_KEPT and (is_far_short or is_round)


def _reply_in(failure: Failure, payload: Payload) -> Completion:
    """The reply that a provider generated and then refused to send. It may do, and it reports no usage."""
    if failure.cause is Cause.OUT_OF_ROOM:
        return Completion("", "length", payload.prompt_tokens, payload.max_tokens, failure.headers)
    # What stands there in place of prose is a stray tool call.
    text, written = failure.generated if payload.schema else "", estimate_tokens(failure.generated)
    return Completion(text, "stop", payload.prompt_tokens, written, failure.headers)
