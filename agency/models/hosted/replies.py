"""Telling a whole, usable reply from one that only looks like it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_WHOLE = ("stop", "end_turn", "stop_sequence", "eos", "eos_token", "")
_DECLINED = ("refusal", "content_filter")
_REASONING = re.compile(
    r"^[ \t]*<(think|thinking|reasoning|analysis)>.*?(?:</\1>|\Z)"
    # Some chat templates open the tag in the prompt, so that the reply only closes it.
    r"|\A(?:(?!<think>).)*?(?<!`)</think>"
    # gpt-oss's channels, from a server that does not parse them.
    r"|\A.*<\|channel\|>final<\|message\|>|\Aanalysis.*?assistantfinal|<\|(?:end|return)\|>",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)

CUT_OFF, EMPTY, NOT_JSON, DECLINED = "cut off", "empty", "not valid JSON", "declined"


@dataclass(frozen=True)
class Answer:
    """What came back from one attempt."""

    text: str
    finish: str
    input_tokens: int
    output_tokens: int
    headers: Mapping[str, str] = field(default_factory=dict)
    cached_tokens: int = 0
    """The part of the input that the provider had cached."""


class Unusable(Exception):
    """The message is one of CUT_OFF, EMPTY, NOT_JSON and DECLINED."""


def usable_text(answer: Answer, schema: Mapping[str, Any] | None) -> str:
    if answer.finish in _DECLINED:
        raise Unusable(DECLINED)
    text = without_reasoning(answer.text)
    if not text:
        raise Unusable(EMPTY)
    if answer.finish not in _WHOLE:
        raise Unusable(CUT_OFF)
    return text if schema is None else _json_text(text, schema)


def without_reasoning(text: str) -> str:
    """A tag in a block of code is the piece's own."""
    bare = _REASONING.sub(lambda found: found[0] if text.count("```", 0, found.start()) % 2 else "", text)
    # A lone surrogate is legal in JSON, and cannot be saved as UTF-8.
    return bare.encode(errors="ignore").decode().strip()


def _json_text(text: str, schema: Mapping[str, Any]) -> str:
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1].strip()
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unusable(NOT_JSON) from error
    if schema.get("type") == "object" and not isinstance(value, dict):
        raise Unusable(NOT_JSON)
    return text
