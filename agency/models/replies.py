"""Telling a whole, usable reply from one that only looks like it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from agency.errors import ModelError
from agency.models.fitting import Payload

NOT_JSON, DECLINED = "not valid JSON", "declined"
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


@dataclass(frozen=True)
class Completion:
    """What came back from one attempt."""

    text: str
    finish: str
    input_tokens: int
    output_tokens: int
    headers: Mapping[str, str] = field(default_factory=dict, compare=False)
    cached_tokens: int = 0
    """The part of the input that the provider had cached."""
    sent: tuple[str, ...] = ()
    """The ids of the passages that the model saw."""


class NoUsableReply(ModelError):
    """The model works, and its reply cannot be used. Another request may fare better."""

    def __init__(self, model: str, purpose: str, fault: str, *, is_final: bool = False) -> None:
        super().__init__(
            f"{model} gave no usable reply ({purpose}): the last one was {fault}. "
            "Try again, or choose another model with resume --model."
        )
        self.complaint = "It was not valid JSON. Reply with one JSON object alone." * (fault == NOT_JSON)
        """What to tell the model, if the fault was its own and not a lack of room."""
        self.is_final = is_final or fault == DECLINED
        """Whether asking again would get the same."""


def unwrapped(reply: Completion, payload: Payload) -> Completion:
    """Without its reasoning, or the fence around its JSON."""
    text = without_reasoning(reply.text)
    if payload.schema and (fenced := _FENCE.fullmatch(text)):
        text = fenced[1].strip()
    return replace(reply, text=text, sent=payload.sent)


def fault_of(reply: Completion, payload: Payload) -> str | None:
    if reply.finish in _DECLINED:
        return DECLINED
    if not reply.text:
        return "empty"
    if reply.finish not in _WHOLE:
        return "cut off"
    try:
        return NOT_JSON if payload.schema and not isinstance(json.loads(reply.text), dict) else None
    except (ValueError, RecursionError):
        return NOT_JSON


def without_reasoning(text: str) -> str:
    """A tag in a block of code is the piece's own."""
    bare = _REASONING.sub(lambda found: found[0] if text.count("```", 0, found.start()) % 2 else "", text)
    # A lone surrogate is legal in JSON, and cannot be saved as UTF-8.
    return bare.encode(errors="ignore").decode().strip()
