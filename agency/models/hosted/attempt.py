"""One attempt through a provider's LangChain model, with its retries off."""

import threading
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_core.outputs import ChatResult

from agency.models.fitting import Payload
from agency.models.hosted.connection import Connection
from agency.models.hosted.dialect import Dialect
from agency.models.hosted.endpoints import Endpoint
from agency.models.hosted.replies import Answer
from agents.text.words import estimate_tokens

# Threads that import one large package together can see it half initialised.
_importing = threading.Lock()
# Left unset, an async client is built too, and loads the certificates all over again.
_NO_ASYNC_CLIENT = object()


class Chat:
    def __init__(self, name: str, endpoint: Endpoint, connection: Connection) -> None:
        self._connection = connection
        with _importing:
            self._model = _build(name, endpoint, connection)

    def send(self, payload: Payload, dialect: Dialect) -> Answer:
        """Raises `Failure` for whatever the provider or the network did wrong."""
        messages: list[BaseMessage] = [SystemMessage(payload.system)] if payload.system else []
        messages.append(HumanMessage(payload.user))
        try:
            # `invoke` would obey the graph's callbacks and LANGSMITH_TRACING, which can turn the call
            # into a stream and send the user's documents to a tracing service.
            result = self._model._generate(messages, **dialect.options(payload))
            return _answer(result, payload, self._connection)
        except Exception as error:
            failure = self._connection.diagnose(error)
            if failure is None:
                raise
        # Raised outside the handler: the SDK's error quotes the organisation id, and --debug would show it.
        raise failure


def _answer(result: ChatResult, payload: Payload, connection: Connection) -> Answer:
    generation = result.generations[0]
    message, details = generation.message, (result.llm_output or {}) | (generation.generation_info or {})
    finish = details.get("stop_reason") or details.get("finish_reason") or ""
    usage = getattr(message, "usage_metadata", None) or {}
    text = str(message.text)
    return Answer(
        text,
        "refusal" if message.additional_kwargs.get("refusal") else finish,
        usage.get("input_tokens") or payload.prompt_tokens,
        usage.get("output_tokens") or estimate_tokens(text),
        connection.take_response().headers,
    )


def _build(name: str, endpoint: Endpoint, connection: Connection) -> BaseChatModel:
    # An explicit address and key also keep LANGSMITH_GATEWAY from rerouting the call.
    options: dict[str, Any] = {
        "model": name,
        "base_url": endpoint.url,
        "api_key": endpoint.key or "none",
        "max_retries": 0,
        "timeout": connection.timeout,
        "http_client": connection.http,
    }
    if endpoint.provider == "anthropic":
        from langchain_anthropic import ChatAnthropic

        return ChatAnthropic(**options)
    options["async_client"] = _NO_ASYNC_CLIENT
    if endpoint.provider == "groq":
        from langchain_groq import ChatGroq

        return ChatGroq(**options)
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(**options, use_responses_api=False, openai_proxy=None, http_socket_options=())
