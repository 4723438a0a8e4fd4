"""What the user says to a thread once it has begun. It is part of the state, and plain JSON."""

from typing import Any, Literal, cast

from typing_extensions import TypedDict


class Message(TypedDict):
    role: Literal["user", "agency"]
    text: str


class Ask(TypedDict):
    """Something that the user said and no agent has dealt with yet."""

    kind: Literal["change", "chat"]
    text: str
    sections: list[int]


def upgraded_ask(stored: dict[str, Any]) -> Ask:
    return cast(Ask, stored)
