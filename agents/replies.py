"""The shapes of structured replies, and the cleaning of prose."""

import re
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from agents.ports import Rejected, Reply
from agents.text.prose import tidy_cites
from agents.text.words import count_words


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


class PlannedSection(Shape):
    heading: str
    aim: str
    queries: list[str]


class Parts(Shape):
    sections: list[PlannedSection]


class Headings(Shape):
    sections: list[str]


class Outline(Shape):
    title: str
    angle: str
    sections: list[PlannedSection]


class Calendar(Shape):
    title: str
    audience_heading: str
    audience: str
    themes_heading: str
    themes: list[str]
    sections: list[PlannedSection]


class Relevance(Shape):
    flagged: list[str]


class Objection(Shape):
    number: int
    reason: str


class Judgement(Shape):
    unsupported: list[Objection]


class Fix(Shape):
    number: int
    sentence: str


class Repairs(Shape):
    fixes: list[Fix]


class Problem(Shape):
    section: int
    note: str


class Reading(Shape):
    problems: list[Problem]


class Change(Shape):
    action: Literal["rewrite", "add_after", "remove", "rename", "retitle"]
    section: int
    heading: str
    search: str
    length: int


class Changes(Shape):
    changes: list[Change]


class Answer(Shape):
    intent: Literal["question", "request"]
    text: str


def schema_of(shape: type[Shape], sections: int | None = None) -> dict[str, Any]:
    schema = shape.model_json_schema()
    if sections:
        schema["properties"]["sections"] |= {"minItems": sections, "maxItems": sections}
    return schema


def parsed(shape: type[S], reply: Reply) -> S:
    try:
        return shape.model_validate_json(reply.text.replace("\\u0000", ""))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the reply"
        raise Rejected(f"It did not follow the JSON schema at {where}: {first['msg']}.") from error


REASONING = re.compile(
    r"<(think|thinking|reasoning|analysis)>.*?(?:</\1>|\Z)|\A.*?</think>"
    r"|\A.*<\|channel\|>final<\|message\|>|\Aanalysis.*?assistantfinal|<\|(?:end|return)\|>",
    re.S | re.I,
)
WRAPPING_FENCE = re.compile(r"\A(`{3,})(markdown|md|text|plaintext)?[ \t]*\n(.*)\n\1\Z", re.S)
# "Here's what's new in this version:" and "Of course, bees sleep" are the piece's own words.
PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|of course|okay|absolutely)(?:!\s*|[,.]\s*(?=here\b|below\b)))?"
    r"(?:(?:here(?:['’]s| is)|below is) (?:the|an?|your|my) "
    r"(?:(?:[\w‑-]+ ){0,3}?(?:section|draft|piece|article|post|opening|paragraph|text|rewrite|announcement)"
    r"|(?:revised|rewritten|shorter|shortened|longer) version)"
    r"(?:,? (?:(?:on|for|about|of|you|with|as|in|titled)\b|[\"“(*])[^\n:]{0,100})?"
    r"(?::|\.(?=\n))\s*)?",
    re.I,
)
# A newsletter may well end "Let me know if you'd like a demo."
SIGN_OFF = re.compile(
    r"\n+\W*(?:word count\W*(?:about |approx\. )?\d+(?: words)?|(?:about |approx\. |[≈~] ?)?\d+ "
    r"(?:words|characters)|i hope this helps|(?:i hope this|let me know if|would you like me to)\b[^\n]*"
    r"\b(?:adjust\w*|revis\w+|tweaks?|edits?|any changes|expand|shorte[nr]|longer|tone|draft)\b"
    r"[^\n]*)\W*\Z",
    re.I,
)
SOURCE_LIST = re.compile(
    r"\n+[#*_ ]*(?:sources?|references?|citations?)[*_: ]*\n*"
    r"(?:[ \t]*(?:[-*] |\d+\. )?[\[【]E?\d+[\]】][^\n]*\n*)+\Z",
    re.I,
)
REFUSAL = re.compile(
    r"\A(?:as an ai\b|(?:(?:i['’]?m |i am )?sorry\W+(?:but )?)?"
    r"i(?: can['’]?t| cannot|(?: am|['’]m) unable to) "
    r"(?:help (?:with|you)|assist|comply|provide|write|do that|fulfil|continue|produce|create))",
    re.I,
)
NOTHING_TO_ADD = re.compile(
    r"\W*(?:none\W*|(?:(?:i have|there is|there['’]s) )?nothing \w* ?(?:to add|worth adding).*)", re.I
)
HEADING_OR_RULE = re.compile(r"^#{1,6} [^\n]*|^[-*_]{3,}[ \t]*$", re.M)
FENCED = re.compile(r"(^[ \t]*(?:```.*?^[ \t]*```+|~~~.*?^[ \t]*~~~+))", re.S | re.M)
QUOTED_WHOLE = re.compile(r"[\"“]([^\"“”]*)[\"”]")


def prose(reply: Reply, heading: str = "") -> str:
    """The reply without what a model puts around it. Headings go too: they are the outline's."""
    text = _unwrapped(REASONING.sub("", reply.text.replace("\r\n", "\n")))
    parts = FENCED.split(text)
    text = "".join(part if index % 2 else _tidied(part) for index, part in enumerate(parts)).strip()
    first, _, rest = text.partition("\n")
    if heading and first.strip("*_: ").casefold() == _tidied(heading).casefold():
        text = rest.strip()
    if not count_words(text):
        raise Rejected("It held no text. Reply with the text itself.")
    if REFUSAL.match(text) and count_words(text) < 60:
        raise Rejected("It was a refusal. Write what the material allows, however little that is.")
    return tidy_cites(text)


def adds_nothing(reply: Reply) -> bool:
    return bool(NOTHING_TO_ADD.fullmatch(REASONING.sub("", reply.text).strip()))


def as_post(text: str) -> str:
    """Platforms show Markdown's asterisks as they are."""
    quoted = QUOTED_WHOLE.fullmatch(text)
    return re.sub(r"\*\*([^*\n]+)\*\*", r"\1", quoted[1] if quoted else text)


def _unwrapped(text: str) -> str:
    text = SIGN_OFF.sub("", PREAMBLE.sub("", text.strip()))
    fenced = WRAPPING_FENCE.match(text)
    # With no label, the two fences may belong to two blocks of code.
    if fenced and (fenced[2] or f"\n{fenced[1]}" not in fenced[3]):
        text = SIGN_OFF.sub("", PREAMBLE.sub("", fenced[3].strip()))
    return SOURCE_LIST.sub("", text)


def _tidied(text: str) -> str:
    # gpt-oss writes no-break hyphens and narrow spaces, which break links and searches once pasted.
    text = re.sub(r"(?<=\w)\u202f(?=[^\W\d])|(?<=[^\W\d])\u202f(?=\d)", " ", text.replace("\u2011", "-"))
    return re.sub(r"\n{3,}", "\n\n", HEADING_OR_RULE.sub("", text))
