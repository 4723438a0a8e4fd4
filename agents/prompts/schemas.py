"""The shapes of structured replies."""

from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from agents.ports import Rejected, Reply


class Shape(BaseModel):
    # A schema asks for no other keys, but a server that ignores it has not spoiled the reply.
    model_config = ConfigDict(defer_build=True, json_schema_extra={"additionalProperties": False})


S = TypeVar("S", bound=Shape)


class Scope(Shape):
    language: str
    subject: str
    web_queries: list[str]
    rating: Literal["routine", "complex"]
    reason: str


class Relevance(Shape):
    flagged: list[str]


class ChatReply(Shape):
    intent: Literal["question", "request"]
    text: str


def schema_of(shape: type[Shape]) -> dict[str, Any]:
    """Strict mode wants every field required. It has no bounds, which Groq checks only after generating."""
    schema = shape.model_json_schema()
    for each in (schema, *schema.get("$defs", {}).values()):
        each["required"] = list(each["properties"])
        each["properties"] = {
            name: {key: value for key, value in field.items() if key not in ("default", "title")}
            for name, field in each["properties"].items()
        }
    return schema


def parsed(shape: type[S], reply: Reply) -> S:
    try:
        # gpt-oss writes no-break hyphens, which break links and searches once pasted.
        text = reply.text.replace("\u2011", "-").replace("\\u2011", "-")
        return shape.model_validate_json(text.replace("\\u0000", ""))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the reply"
        raise Rejected(f"It did not follow the JSON schema at {where}: {first['msg']}.") from error
