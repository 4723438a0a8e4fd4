"""The client's own pages: code makes a shortlist by title words, and the model chooses from it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from agents.brief import Link, traits
from agents.state import AgencyState, Update, warned
from agents.text.language import detect_language
from agents.text.words import terms

MOST_LINKS = 4


def shortlist(topic: str, titles: Mapping[str, str], most: int) -> list[str]:
    """The keys of the nearest titles. Any room left goes to the first, which may say it in other words."""
    if not titles:
        return []
    language = detect_language(" ".join([topic, *titles.values()]))
    names = {key: set(terms(title, language)) for key, title in titles.items()}
    uses, wanted = Counter(term for name in names.values() for term in name), set(terms(topic, language))

    def nearness(key: str) -> float:
        shared = math.fsum(math.log(1 + len(names) / uses[term]) for term in names[key] & wanted)
        return shared / math.sqrt(1 + len(names[key]))

    return sorted(names, key=nearness, reverse=True)[:most]


def with_pages_chosen(state: AgencyState, links: Sequence[int], same: Sequence[int]) -> Update:
    """From numbers on the brief's shortlist. A post or an email competes with no page."""
    brief = state["brief"]
    offered = dict(enumerate(brief.get("pages", []), 1))
    own = [link for link in brief["links"] if link not in offered.values()]
    taken = {link["url"] for link in own}
    chosen: list[Link] = [offered[n] for n in dict.fromkeys(links) if n in offered]
    chosen = [link for link in chosen if link["url"] not in taken][:MOST_LINKS]
    competes = not (traits(brief["format"]).posts or "subject" in brief["format"]["fields"])
    warnings = [
        f"The client's site already covers this topic: “{offered[n]['title']}” at {offered[n]['url']}. "
        "Consider another angle, or updating that page."
        for n in same
        if competes and n in offered
    ]
    return {"brief": {**brief, "links": [*own, *chosen]}, "warnings": warned(state, *warnings[:1])}
