"""Refuses an update of the wrong shape. LangGraph would save it, and the thread would never resume."""

from functools import cache

from pydantic import TypeAdapter, ValidationError

from agents.state import Update


class InvalidUpdate(Exception):
    def __init__(self, agent: str, field: str, problem: str) -> None:
        super().__init__(f"The {agent} gave a wrong value for `{field}` ({problem}), so it was not saved.")


def validated(agent: str, update: Update) -> Update:
    try:
        _shape().validate_python(update, strict=True, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidUpdate(agent, ".".join(map(str, first["loc"])) or "update", first["msg"]) from error
    if "next_action" not in update:
        raise InvalidUpdate(agent, "next_action", "it is missing")
    ids = [section["id"] for section in update.get("sections", [])]
    if len(set(ids)) < len(ids):
        raise InvalidUpdate(agent, "sections", "two have the same id")
    return update


@cache
def _shape() -> TypeAdapter[Update]:
    return TypeAdapter(Update)
