"""A model behind an HTTP API: its connection, its quota, and single attempts on it."""

import math
import threading
from typing import TYPE_CHECKING

from agency.errors import Stopped
from agency.models.catalog import profile
from agency.models.fitting import Ceilings, Payload
from agency.models.host import Host, SharedLimits
from agency.models.hosted import advice
from agency.models.hosted.connection import Connection
from agency.models.hosted.dialect import Dialect
from agency.models.hosted.endpoints import endpoint_for
from agency.models.hosted.failures import Cause, Failure
from agency.models.hosted.replies import Answer
from agency.models.lineup import require_package
from agency.models.quota.pacing import Pacer, script_of
from agency.settings import Settings
from agents.text.words import estimate_tokens

if TYPE_CHECKING:
    from agency.models.hosted.attempt import Chat

LEAST_WAIT = 0.1
LEAST_KEPT = 500
LEAST_SHARE = {"latin": 0.62, "other": 0.35}
"""A whole prompt is never counted at less than this share of our estimate."""


class HostedModel:
    def __init__(
        self, model: str, settings: Settings, limits: SharedLimits, host: Host, *, try_once: bool
    ) -> None:
        self.model, self.host = model, host
        self.endpoint = endpoint_for(model, settings)
        self.pacer = Pacer(model, self.endpoint, limits, host, try_once=try_once)
        self.dialect = Dialect.expected(model, self.endpoint)
        self.stated = Ceilings()
        """The limits that the server has shown, other than the plan's."""
        self.context = int(settings.number("OLLAMA_CONTEXT_LENGTH", 0)) if self.endpoint.is_ollama else 0
        """What the user says that their server holds, or 0."""
        self.last_cut = 0
        """The tokens after which a reply last broke off with room to spare."""
        # A server of the user's own may be on a laptop, and take minutes over one reply.
        usual = 60 if self.endpoint.provider == "groq" else 180 if self.endpoint.is_official else 600
        self._timeout = settings.number("AGENCY_TIMEOUT", usual) or usual
        self._lock = threading.RLock()
        self._connection: Connection | None = None
        self._chat: Chat | None = None
        self._closed = False

    def ceilings(self) -> Ceilings:
        """The largest request that the model and the plan could ever admit, as far as is known."""
        known, limits = profile(self.model), self.pacer.with_quota(lambda quota: quota.limits)
        by_plan = Ceilings().lowered(
            total=limits.get("TPM"), prompt=limits.get("ITPM"), reply=limits.get("OTPM")
        )
        return by_plan.lowered(total=self.context or known.context, reply=known.max_output).lowered(
            **vars(self.stated)
        )

    def attempt(self, payload: Payload, dialect: Dialect, unstated_wait: float) -> Answer:
        """Wait for quota and send once. `unstated_wait` follows a 429 that does not say how long."""
        self.host.admit(self.model, payload.prompt_tokens, payload.max_tokens)
        chat = self._open_chat()
        reservation = self.pacer.reserve(payload)
        try:
            answer = chat.send(payload, dialect)
        except Failure as failure:
            if failure.cause is Cause.RATE:
                failure.wait = max(LEAST_WAIT, failure.wait or unstated_wait)
            if failure.cause not in (Cause.BAD_REPLY, Cause.OUT_OF_ROOM):
                self.pacer.release(reservation, failure, failure.wait or 0)
                raise
            answer = _answer_in(failure, payload)
        self.pacer.settle(reservation, answer)
        if self.endpoint.is_ollama and _was_cut(payload, answer.input_tokens):
            self.host.count(self.model, answer.input_tokens, answer.output_tokens)
            self.host.reporter.warn(advice.PROMPT_CUT)
            # Ollama keeps about half of its context.
            raise Failure(Cause.TOO_LARGE, "The prompt was cut.", limit=2 * answer.input_tokens)
        return answer

    def available(self) -> list[str]:
        try:
            names = self._connect().list_models()
        except Failure as failure:
            raise advice.explain(failure, self.model, self.endpoint) from None
        if self.endpoint.provider == "ollama" and not self.model.endswith(":latest"):
            names = [name.removesuffix(":latest") for name in names]
        if ":models/" not in self.model:
            # Gemini lists its models with a prefix that a request may leave out.
            names = [name.removeprefix("models/") for name in names]
        return [f"{self.endpoint.provider}:{name}" for name in names]

    def close(self) -> None:
        self._closed = True
        if self._connection:
            self._connection.http.close()

    def _connect(self) -> Connection:
        with self._lock:
            if self._closed:
                raise Stopped("The thread was stopped.")
            self._connection = self._connection or Connection(self.endpoint, self._timeout)
            return self._connection

    def _open_chat(self) -> "Chat":
        with self._lock:
            connection = self._connect()
            if self._chat is None:
                require_package(self.model)
                from agency.models.hosted.attempt import Chat

                self._chat = Chat(self.model.partition(":")[2], self.endpoint, connection)
            return self._chat


def _was_cut(payload: Payload, counted: int) -> bool:
    """Ollama cuts a long prompt with no error. Only its count of tokens shows it."""
    estimate = payload.prompt_tokens / payload.scale
    is_far_short = counted < estimate * LEAST_SHARE[script_of(payload.user)]
    # Numbers take more tokens than estimated, but what is kept is then still a round number.
    is_round = abs(counted - 2 ** round(math.log2(counted))) <= 8 and counted < payload.prompt_tokens * 0.9
    return counted >= LEAST_KEPT and (is_far_short or is_round)


def _answer_in(failure: Failure, payload: Payload) -> Answer:
    """The reply that a provider generated and then refused to send. It may do, and it reports no usage."""
    if failure.cause is Cause.OUT_OF_ROOM:
        return Answer("", "length", payload.prompt_tokens, payload.max_tokens, failure.headers)
    # What stands there in place of prose is a stray tool call.
    text = failure.generated if payload.schema else ""
    return Answer(text, "stop", payload.prompt_tokens, estimate_tokens(failure.generated), failure.headers)
