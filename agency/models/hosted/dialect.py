"""The options that a server understands, and how to do without one that it refuses."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from agency.models.catalog import Structure, profile
from agency.models.fitting import Payload
from agency.models.hosted.endpoints import Endpoint


@dataclass(frozen=True)
class Dialect:
    provider: str
    structure: Structure
    effort: str
    cap_field: str
    may_ignore_schemas: bool = False

    @classmethod
    def expected(cls, endpoint: Endpoint) -> Self:
        known = profile(endpoint.model)
        # OpenAI's reasoning models refuse the older name, and Ollama ignores the newer one.
        is_openai = endpoint.provider == "openai" and endpoint.is_official
        cap_field = "max_completion_tokens" if is_openai else "max_tokens"
        return cls(endpoint.provider, known.structure, known.effort, cap_field)

    def without(self, complaint: str, payload: Payload) -> Self | None:
        """A dialect that drops the option which the complaint names, if it names one."""
        if self.effort and any(word in complaint.lower() for word in ("effort", "thinking")):
            return replace(self, effort="")
        if self.provider == "openai" and self.cap_field == "max_tokens" and "max_completion" in complaint:
            return replace(self, cap_field="max_completion_tokens")
        about_json = re.search("schema|json|format|structured|grammar", complaint, re.I)
        if payload.schema and about_json and self.structure != "prompt":
            has_json_mode = self.structure == "schema" and self.provider != "anthropic"
            return replace(self, structure="json_mode" if has_json_mode else "prompt")
        return None

    @property
    def spells_schema(self) -> bool:
        """Whether the schema goes in the prompt."""
        return self.structure != "schema" or self.may_ignore_schemas

    def options(self, payload: Payload) -> dict[str, Any]:
        """Keyword arguments for the provider's LangChain model."""
        options: dict[str, Any] = {self.cap_field: payload.max_tokens}
        if payload.schema and self.structure != "prompt":
            options["response_format"] = self._response_format(dict(payload.schema))
        if self.provider == "anthropic":
            return options | ({"output_config": {"effort": self.effort}} if self.effort else {})
        if self.effort:
            options["reasoning_effort"] = self.effort
        if self.provider == "groq":
            return options | {"temperature": 0.2 if payload.schema else 0.6}
        # Given these by name, ChatOpenAI renames the cap and raises on a reply that was cut off.
        return {"extra_body": options}

    def _response_format(self, schema: dict[str, Any]) -> dict[str, Any]:
        if self.structure == "json_mode":
            return {"type": "json_object"}
        name = re.sub(r"[^A-Za-z0-9_-]", "_", schema.get("title") or "reply")[:64]
        return {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}
