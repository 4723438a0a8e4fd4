"""Single attempts on a provider, through its LangChain model with the retries off."""

import importlib
import ipaddress
import re
import threading
import time
from collections.abc import Iterator
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from agency.errors import ModelError
from agency.models.fitting import Payload
from agency.models.hosted.endpoints import Endpoint
from agency.models.hosted.failures import Cause, Failure, disguised_status, read_failure
from agency.models.replies import Completion
from agents.text.words import estimate_tokens

CONNECT_SECONDS = 10
_LISTINGS = {"groq": "/openai/v1/models", "anthropic": "/v1/models?limit=1000"}
_NO_WRITER = re.compile("whisper|tts|orpheus|guard|embed|moderation|dall-e|image|audio|realtime|transcribe")
# Threads that import one large package together can see it half initialised.
_importing = threading.Lock()


class Connection:
    """It keeps each HTTP response, since LangChain drops the headers."""

    def __init__(self, endpoint: Endpoint, seconds: float) -> None:
        self._endpoint, self._seconds = endpoint, seconds
        self._seen = threading.local()
        self._chat: Any = None
        # Each SDK accepts only a client of the library that it is built on.
        self._httpx = importlib.import_module("httpx" if endpoint.provider == "groq" else "httpx2")
        try:
            self.http = self._httpx.Client(
                verify=_tls_context(self._httpx),
                timeout=self._httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS)),
                trust_env=not _is_loopback(endpoint.url),
                event_hooks={"response": [self._keep]},
            )
        except (ImportError, OSError, ValueError, self._httpx.InvalidURL) as error:
            raise ModelError(
                f"Cannot set up a connection to {endpoint.label}: {type(error).__name__}. "
                "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from error

    def open_chat(self) -> None:
        """Call this before `send`. It may take a second."""
        with _importing:
            if self._chat is None:
                self._endpoint.require_package()
                self._chat = _chat_model(self._endpoint, self.http)

    def send(self, payload: Payload, options: dict[str, Any]) -> Completion:
        """Raises `Failure` for whatever the provider or the network did wrong."""
        from langchain_core.messages import HumanMessage, SystemMessage
        from langsmith import tracing_context

        system = [SystemMessage(payload.system)] if payload.system else []
        try:
            # `invoke` would inherit the graph's callbacks, and tracing would send the user's documents away.
            with tracing_context(enabled=False, parent=False):
                result = self._chat.generate([[*system, HumanMessage(payload.user)]], **options)
            return self._completion(result.generations[0][0].message, payload)
        except Exception as error:
            if (failure := self._diagnose(error)) is None:
                raise
        # Raised outside the handler: the SDK's error quotes the organisation id, and --debug would show it.
        raise failure

    def list_models(self) -> list[str]:
        """The names of the models that can write. Raises `Failure`."""
        endpoint = self._endpoint
        headers = {"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        if endpoint.provider == "anthropic":
            headers = {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01"}
        url = endpoint.url + _LISTINGS.get(endpoint.provider, "/models")
        try:
            response = self.http.get(url, headers=headers, timeout=min(self._seconds, CONNECT_SECONDS))
            entries = response.raise_for_status().json()["data"] or []
            names = [str(entry["id"]) for entry in entries if entry.get("active", True)]
        except (self._httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._diagnose(error) or error from error
        self._take_response()
        return sorted(name for name in names if name.isprintable() and not _NO_WRITER.search(name))

    def _completion(self, message: Any, payload: Payload) -> Completion:
        details, usage, text = message.response_metadata, message.usage_metadata or {}, str(message.text)
        finish = details.get("stop_reason") or details.get("finish_reason") or ""
        if finish == "error":
            raise ValueError("The response holds an error in place of a whole reply.")
        if message.additional_kwargs.get("refusal"):
            finish = "refusal"
        read = usage.get("input_tokens") or payload.prompt_tokens
        # Gemini counts thinking in the total alone.
        written = max(usage.get("output_tokens", 0), usage.get("total_tokens", 0) - read)
        cached = usage.get("input_token_details", {}).get("cache_read") or 0
        headers = self._take_response().headers
        return Completion(text, finish, read, written or estimate_tokens(text), headers, cached)

    def _diagnose(self, error: BaseException) -> Failure | None:
        """What went wrong between here and the provider. None when the fault lies elsewhere."""
        if (response := self._take_response()) is not None:
            status = disguised_status(response.text) if response.is_success else response.status_code
            if status is None:
                return Failure(Cause.TROUBLE, "a response that was not a model's reply", response.headers)
            failure = read_failure(status, response.headers, response.text)
            failure.message = self._endpoint.redact(failure.message)
            return failure
        cause: BaseException | None = error
        while cause is not None and not isinstance(cause, self._httpx.HTTPError):
            cause = cause.__cause__
        if isinstance(cause, self._httpx.ConnectError | self._httpx.ProxyError | self._httpx.ConnectTimeout):
            return Failure(Cause.UNREACHABLE, self._endpoint.redact(str(cause)))
        if isinstance(cause, self._httpx.TimeoutException):
            return Failure(Cause.TIMEOUT, f"no reply within {self._seconds:g} s")
        return None if cause is None else Failure(Cause.TROUBLE, "a dropped connection")

    def _take_response(self) -> Any:
        """The response that this OS thread last received whole, if it has not been taken yet."""
        return vars(self._seen).pop("response", None)

    def _keep(self, response: Any) -> None:
        httpx, stream, give_up_at = self._httpx, response.stream, time.monotonic() + self._seconds

        # The client's time-out is for each read, and some gateways send a space now and then for ever.
        class Bounded(httpx.SyncByteStream):  # type: ignore[misc,name-defined]
            close = stream.close

            def __iter__(self) -> Iterator[bytes]:
                for chunk in stream:
                    if time.monotonic() > give_up_at:
                        raise httpx.ReadTimeout("The reply never ended.")
                    yield chunk

        response.stream = Bounded()
        response.read()
        self._seen.response = response


def _chat_model(endpoint: Endpoint, http: Any) -> Any:
    # An explicit address and key also keep LANGSMITH_GATEWAY from rerouting the call.
    options: dict[str, Any] = {"base_url": endpoint.url, "api_key": endpoint.key or "none", "max_retries": 0}
    options |= {"model": endpoint.name, "cache": False, "timeout": http.timeout, "http_client": http}
    if endpoint.provider == "anthropic":
        from langchain_anthropic import ChatAnthropic

        return ChatAnthropic(**options)
    # Left unset, an async client is built too, and loads the certificates all over again.
    options["async_client"] = object()
    if endpoint.provider == "groq":
        from langchain_groq import ChatGroq

        return ChatGroq(**options)
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(**options, use_responses_api=False, openai_proxy=None, http_socket_options=())


@cache
def _tls_context(httpx: Any) -> Any:
    """Loading the certificates costs more CPU than many calls do, so a process does it once."""
    return httpx.create_ssl_context()


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
