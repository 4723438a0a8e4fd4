"""Brings what an earlier release stored up to today's state.

It goes by shape, a field at a time, and may run twice: Postgres keeps each field apart, so one
snapshot can hold a field from an earlier release beside another that this one wrote.
"""

from collections.abc import Mapping
from typing import Any, cast

from agents.asks import upgraded_ask
from agents.brief import upgraded_brief
from agents.checks.verdict import CheckedBy, Verdict
from agents.draft import outline
from agents.state import AgencyState, first_state


def upgraded(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A state or an update. A field that a state lacks gets its value in `first_state`."""
    values = {name: upgraded_field(name, value) for name, value in stored.items()}
    if "brief" in values and "step" in values:
        return {**first_state(values["brief"], review=False), **values}
    return values


def upgraded_field(name: str, value: Any) -> Any:
    match name:
        case "brief":
            return upgraded_brief(value)
        case "sections":
            return [_section(section) for section in value]
        case "ask" if value:
            return upgraded_ask(value)
        case "warnings":
            # 0.1.0 stored this one, which now follows from the sections.
            return [warning for warning in value if not warning.endswith("so that is unsourced.")]
    return value


def as_published(state: AgencyState) -> AgencyState:
    """With the keys that 0.1.0 gave, and a word for each verdict, for programs that read a snapshot."""

    def worded(version: Mapping[str, Any]) -> dict[str, Any]:
        words = {
            key: v.get("reason")
            or ("no_claim" if v["ruling"] == "no_claim" else v["by"].replace("guess", "code"))
            for key, v in version["verdicts"].items()
        }
        return {**version, "verdicts": words}

    sections = [
        worded(s) | {"rewrites": int(s["sent_back"]), "before": s["before"] and worded(s["before"])}
        for s in state["sections"]
    ]
    return cast(AgencyState, {**state, "rejected": [], "sections": sections})


def _section(stored: dict[str, Any]) -> dict[str, Any]:
    blank = outline.new_section(stored["id"], stored["role"])
    section = {name: stored.get(name, default) for name, default in blank.items()}
    if "sent_back" not in stored:
        section |= {
            "sent_back": bool(stored["rewrites"]),
            "filled": stored["top_ups"] > 1 and stored["status"] != "short",
        }
        section["status"] = {"thin": "planned", "short": "done"}.get(stored["status"], stored["status"])
        section["repairs"] = max(0, stored["repairs"] - stored["rewrites"])
    return _with_verdicts(section) | {"before": stored["before"] and _with_verdicts(stored["before"])}


def _with_verdicts(version: dict[str, Any]) -> dict[str, Any]:
    return version | {"verdicts": {key: _verdict(v) for key, v in version["verdicts"].items()}}


def _verdict(stored: Any) -> Verdict:
    """0.1.0 stored who had passed a sentence, or else the complaint."""
    if not isinstance(stored, str):
        return cast(Verdict, stored)
    if stored in ("code", "judge"):
        return {"ruling": "supported", "by": cast(CheckedBy, stored)}
    if stored == "no_claim":
        return {"ruling": "no_claim", "by": "code"}
    return {"ruling": "unsupported", "by": "code", "reason": stored}
