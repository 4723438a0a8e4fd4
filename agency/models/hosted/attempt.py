"""One attempt through a provider's LangChain model, with its retries off."""

import threading
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.outputs import LLMResult
from langsmith import tracing_context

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
            # `invoke` would inherit the graph's callbacks, and tracing would send the user's documents away.
            with tracing_context(enabled=False, parent=False):
                result = self._model.generate([messages], **dialect.options(payload))
            return _answer(result, payload, self._connection)
        except Exception as error:
            failure = self._connection.diagnose(error)
            if failure is None:
                raise
        # Raised outside the handler: the SDK's error quotes the organisation id, and --debug would show it.
        raise failure


def _answer(result: LLMResult, payload: Payload, connection: Connection) -> Answer:
    message: AIMessage = vars(result.generations[0][0])["message"]
    details, text = message.response_metadata, str(message.text)
    finish = details.get("stop_reason") or details.get("finish_reason") or ""
    if finish == "error":
        raise ValueError("The response holds an error in place of a whole reply.")
    usage: dict[str, Any] = dict(message.usage_metadata or {})
    read = usage.get("input_tokens") or payload.prompt_tokens
    # Gemini counts thinking in the total alone.
    written = max(usage.get("output_tokens", 0), usage.get("total_tokens", 0) - read)
    return Answer(
        text,
        "refusal" if message.additional_kwargs.get("refusal") else finish,
        read,
        written or estimate_tokens(text),
        connection.take_response().headers,
        usage.get("input_token_details", {}).get("cache_read") or 0,
    )


def _build(name: str, endpoint: Endpoint, connection: Connection) -> BaseChatModel:
    # An explicit address and key also keep LANGSMITH_GATEWAY from rerouting the call.
    options: dict[str, Any] = {
        "model": name,
        "base_url": endpoint.url,
        "api_key": endpoint.key or "none",
        "max_retries": 0,
        "cache": False,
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
