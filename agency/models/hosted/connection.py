"""The HTTP connection to a provider. It keeps each response, since LangChain drops the headers."""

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
from agency.models.hosted.endpoints import Endpoint
from agency.models.hosted.failures import Cause, Failure, disguised_status, read_failure

CONNECT_SECONDS = 10
_LISTINGS = {"groq": "/openai/v1/models", "anthropic": "/v1/models?limit=1000"}
_NOT_FOR_WRITING = re.compile(
    "whisper|tts|orpheus|guard|embed|moderation|dall-e|image|audio|realtime|transcribe"
)


class Connection:
    def __init__(self, endpoint: Endpoint, seconds: float) -> None:
        self._endpoint, self._seconds = endpoint, seconds
        self._seen = threading.local()
        # Each SDK accepts only a client of the library that it is built on.
        library = "httpx" if endpoint.provider == "groq" else "httpx2"
        self._httpx = importlib.import_module(library)
        self.timeout = self._httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        try:
            self.http = self._httpx.Client(
                verify=_tls_context(library),
                timeout=self.timeout,
                trust_env=not _is_loopback(endpoint.url),
                event_hooks={"response": [self._keep]},
            )
        except (ImportError, OSError, ValueError, self._httpx.InvalidURL) as error:
            raise ModelError(
                f"Cannot set up a connection to {endpoint.label}: {type(error).__name__}. "
                "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from error

    def take_response(self) -> Any:
        """The response that this thread last received whole, if it has not been taken yet."""
        return vars(self._seen).pop("response", None)

    def diagnose(self, error: BaseException) -> Failure | None:
        """What went wrong between here and the provider. None when the fault lies elsewhere."""
        if (response := self.take_response()) is not None:
            status = disguised_status(response.text) if response.is_success else response.status_code
            if status is None:
                return Failure(Cause.TROUBLE, "a response that was not a model's reply", response.headers)
            failure = read_failure(status, response.headers, response.text)
            failure.message = self._endpoint.redact(failure.message)
            return failure
        cause: BaseException | None = error
        while cause is not None and not isinstance(cause, self._httpx.HTTPError):
            cause = cause.__cause__
        if isinstance(cause, self._httpx.ConnectError | self._httpx.ProxyError):
            return Failure(Cause.UNREACHABLE, self._endpoint.redact(str(cause)))
        if isinstance(cause, self._httpx.ConnectTimeout):
            return Failure(Cause.UNREACHABLE, "the connection timed out")
        if isinstance(cause, self._httpx.TimeoutException):
            return Failure(Cause.TIMEOUT, f"no reply within {self._seconds:g} s")
        return None if cause is None else Failure(Cause.TROUBLE, "a dropped connection")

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
            raise self.diagnose(error) or error from error
        self.take_response()
        return sorted(name for name in names if name.isprintable() and not _NOT_FOR_WRITING.search(name))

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


@cache
def _tls_context(library: str) -> Any:
    """Loading the certificates costs more CPU than many calls do, so a process does it once."""
    return importlib.import_module(library).create_ssl_context()


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
