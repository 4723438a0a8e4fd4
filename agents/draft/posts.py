"""A post's heading, such as "3. LinkedIn: The launch", which gives its number and its platform."""

import re
from collections.abc import Sequence

from agents.brief import Platform
from agents.draft import outline
from agents.draft.verdicts import text_key
from agents.state import AgencyState, Section

NUMBER = re.compile(r"\d+\. ")


def heading(number: int, platform: str, subject: str) -> str:
    return f"{number}. {platform}: {subject}"


def is_labelled(state: AgencyState, text: str) -> bool:
    return bool(NUMBER.match(text) or _named(state, text))


def as_post(state: AgencyState, section: Section, turn: int) -> Section:
    """For the platform that its heading names, or else the one whose turn it is."""
    platforms = state["brief"]["platforms"]
    platform = _named(state, section["heading"]) or platforms[turn % len(platforms)]
    return {**section, "role": "post", "platform": platform["name"], "words": platform["words"]}


def relabelled(sections: Sequence[Section]) -> list[Section]:
    """After posts come or go, their headings again give the numbers that commands know them by."""

    def labelled(number: int, section: Section) -> Section:
        old = section["heading"]
        if section["role"] != "post":
            return section
        is_own = text_key(old) in section["own"]
        if found := NUMBER.match(old):
            new = f"{number}. {old[found.end() :]}"
        else:
            new = old if is_own else heading(number, section["platform"], old)
        return {
            **section,
            "heading": new,
            "own": [*section["own"], *([text_key(new)] * (is_own and new != old))],
        }

    return [labelled(number, section) for number, section in outline.numbered(sections).items()]


def _named(state: AgencyState, text: str) -> Platform | None:
    label = text.partition(":")[0]
    platforms = state["brief"]["platforms"]
    return next((p for p in platforms if re.search(rf"\b{re.escape(p['name'])}\b", label, re.I)), None)
