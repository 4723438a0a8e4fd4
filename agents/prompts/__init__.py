"""One template a file. Its three parts are the system message, the context and the task."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template

from agents.brief import traits
from agents.ports import Passage, Request, Tier
from agents.state import AgencyState
from agents.text.varieties import full_name
from agents.text.words import terms

PART = re.compile(r"^=== (?:context|task)\n", re.M)
UNNAMED = re.compile(r"^(?:row \d+$|Notes$|Standard input$|\d+(?:\.\d+)*\. +)")
LONGEST_PLACE = 80


def request(
    name: str,
    tier: Tier,
    state: AgencyState | None,
    *,
    reply_tokens: int,
    evidence: Mapping[str, Passage] | None = None,
    schema: Mapping[str, Any] | None = None,
    **values: object,
) -> Request:
    evidence = evidence or {}
    texts = {id_: passage.text for id_, passage in evidence.items()}
    several = len({passage.source for passage in evidence.values()}) > 1
    places = {id_: place for id_, p in evidence.items() if (place := _place(p, titled=several))}
    values["sourced"] = bool(texts)
    if state:
        brief = state["brief"]
        values |= {"state": state, "brief": brief, "form": brief["format"], "traits": traits(brief["format"])}
        values["language"] = full_name(brief["language"] or "en", brief["variety"])
    system, context, task = (part.render(values).strip() for part in _parts(name))
    return Request(name, tier, system, context, task, reply_tokens, texts, schema, places)


def _place(passage: Passage, *, titled: bool) -> str:
    """Its title and heading, where they tell something that its text does not."""
    names, known = [], set(terms(passage.text, passage.language))
    for name in (passage.heading, passage.title if titled else ""):
        name = UNNAMED.sub("", name)[:LONGEST_PLACE]
        if not known.issuperset(own := terms(name, passage.language)):
            names.append(f"“{name}”")
            known.update(own)
    return ", in ".join(names)


def _source(name: str) -> str:
    return files(__name__).joinpath("templates", f"{name}.md").read_text(encoding="utf-8")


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
