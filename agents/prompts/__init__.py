"""One template a file. Its three parts are the system message, the context and the task."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template

from agents.brief import traits
from agents.excerpts import abridged, trail_of
from agents.instructions import removed_facts
from agents.ports import Passage, Request, Tier
from agents.state import AgencyState
from agents.text.varieties import full_name

PART = re.compile(r"^=== (?:context|task)\n", re.M)
BASIS_WORDS = 1300


def request(
    name: str,
    tier: Tier,
    state: AgencyState | None,
    *,
    reply_tokens: int,
    evidence: Mapping[str, Passage] | None = None,
    schema: Mapping[str, Any] | None = None,
    leads: Mapping[str, str] | None = None,
    **values: object,
) -> Request:
    """`leads` are how documents open, by source."""
    evidence = evidence or {}
    texts = {id_: passage.text for id_, passage in evidence.items()}
    values["sourced"] = bool(texts)
    values["has_results"] = any(passage.result for passage in evidence.values())
    if state:
        brief, form = state["brief"], state["brief"]["format"]
        values |= {"state": state, "brief": brief, "form": form, "traits": traits(form)}
        values["language"] = full_name(brief["language"] or "en", brief["variety"])
        values["removed"] = removed_facts(state)
        values["by_character"] = brief["language"] in ("zh", "ja")
        values["basis"] = abridged(state["basis"], BASIS_WORDS)
    system, context, task = (part.render(values).strip() for part in _parts(name))
    return Request(name, tier, system, context, task, reply_tokens, texts, schema, _places(evidence, leads))


def _places(evidence: Mapping[str, Passage], leads: Mapping[str, str] | None) -> dict[str, str]:
    sources = list(dict.fromkeys(passage.source for passage in evidence.values()))
    opened = {passage.source for passage in evidence.values() if not passage.position}
    places = {}
    for id_, p in sorted(
        evidence.items(), key=lambda pair: (sources.index(pair[1].source), pair[1].position)
    ):
        lead = "" if p.source in opened else (leads or {}).get(p.source, "")
        # A file's name is not given, since the Writer might repeat it.
        name = f"“{p.title[:100]}”" if p.title else sources.index(p.source) + 1
        document = f"Document {name}{p.date and f' of {p.date}'}{lead and f', which opens: {lead}'}"
        trail = " > ".join(trail_of(p)[-2:])
        heading = trail and f"Under “{trail}”"
        lines = [
            document if sources[1:] or leads or p.date else "",
            heading,
            p.speaker and f"{p.speaker} says:",
        ]
        places[id_] = "\n".join(" ".join(line.split()) for line in lines if line)
    return places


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
