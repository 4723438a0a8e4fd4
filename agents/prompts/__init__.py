"""One template a file. Its three parts are the system message, the context and the task."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template

from agents.ports import Passage, Request, Tier
from agents.state import AgencyState
from agents.text.language import language_name

PART = re.compile(r"^=== (?:context|task)\n", re.M)


def request(
    name: str,
    tier: Tier,
    state: AgencyState | None,
    *,
    reply_tokens: int,
    evidence: Mapping[str, Passage | str] | None = None,
    schema: Mapping[str, Any] | None = None,
    **values: object,
) -> Request:
    texts = {id_: p if isinstance(p, str) else p.text for id_, p in (evidence or {}).items()}
    values["sourced"] = bool(texts)
    if state:
        brief = state["brief"]
        values |= {"state": state, "brief": brief, "form": brief["format"]}
        values["language"] = language_name(brief["language"] or "en")
    system, context, task = (part.render(values).strip() for part in _parts(name))
    return Request(name, tier, system, context, task, reply_tokens, texts, schema)


def _source(name: str) -> str:
    return files(__name__).joinpath(f"{name}.md").read_text(encoding="utf-8")


_environment = Environment(
    loader=FunctionLoader(_source),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


@cache
def _parts(name: str) -> list[Template]:
    return [_environment.from_string(part) for part in PART.split(_source(name))]
