"""The list of sections: making, numbering, budgeting and replacing them."""

import math
from collections.abc import Mapping, Sequence
from itertools import takewhile

from agents.brief import Format, stated
from agents.draft import status
from agents.draft.verdicts import unnamed_code
from agents.ports import Passage
from agents.state import AgencyState, Role, Section, Status
from agents.text.words import count_words

LONGEST_HEADING = 200
SEEN_WHOLE = 1700
"""A piece of up to so many words is written in one or two calls, by a Writer who sees all of it."""
ONE_CALL = 780
"""The words that a section may have before it is split."""
USUAL_YIELD, PRIOR_WORDS = 0.85, 400
"""What a model is taken to give of the words asked for, and how much writing that guess weighs as.
Cutting a long draft costs less than filling a short one, and reads better."""
WORDS_A_SOURCE_WORD = 1.5
"""How far an opening, transitions and explanation stretch the facts. Beyond it, a factual piece is padded."""


def new_section(
    id_: str, role: Role, heading: str = "", aim: str = "", queries: Sequence[str] = (), level: int = 2
) -> Section:
    return {
        "id": id_,
        "role": role,
        "heading": one_line(heading)[:LONGEST_HEADING],
        "level": level,
        "aim": one_line(aim),
        "queries": [one_line(query) for query in queries if query.strip()][:3],
        "parts": [],
        "lacked": [],
        "words": 0,
        "asked": 0,
        "platform": "",
        "status": "done" if role == "heading" else "planned",
        "evidence": [],
        "text": "",
        "unsourced": False,
        "note": "",
        "focus": [],
        "verdicts": {},
        "before": None,
        "own": [],
        "typed": [],
        "mended": [],
        "complaints": [],
        "cuts": [],
        "repairs": 0,
        "sent_back": False,
        "top_ups": 0,
        "filled": False,
        "fields": {},
    }


def one_line(text: str) -> str:
    return " ".join(text.split())


def opening_words(words: int) -> int:
    return min(220, max(words // 12, min(60, words // 6)))


def budgeted(sections: Sequence[Section], words: int, form: Format) -> list[Section]:
    """Share `words` by the sections' own, within bounds, and mark those that are too long for one call."""
    left = words - sum(count_words(section["heading"]) for section in sections)
    opening = opening_words(words) if any(s["role"] == "opening" for s in sections) else 0
    bodies = [section for section in sections if section["role"] not in ("opening", "heading")]
    asked = [section["words"] for section in bodies if section["words"] > 0]
    usual = sum(asked) / len(asked) if asked else form["section_words"]
    weights = {s["id"]: min(2.5, max(0.3, s["words"] / usual)) if s["words"] > 0 else 1 for s in bodies}

    def with_budget(section: Section) -> Section:
        if section["role"] in ("heading", "opening"):
            return {**section, "words": opening if section["role"] == "opening" else 0}
        share = max(20, math.ceil((left - opening) * weights[section["id"]] / sum(weights.values())))
        return (status.to_split if share > ONE_CALL else status.to_read)({**section, "words": share})

    return [with_budget(section) for section in sections]


def first_with(state: AgencyState, *statuses: Status) -> Section | None:
    """The next section in one of these statuses. The opening comes last, when the rest is known."""
    matching = (section for section in state["sections"] if section["status"] in statuses)
    return min(matching, key=lambda section: section["role"] == "opening", default=None)


def next_with(state: AgencyState, *statuses: Status) -> Section:
    """For a step, which the router takes only when there is such a section."""
    section = first_with(state, *statuses)
    assert section is not None
    return section


def replaced(sections: Sequence[Section], *changed: Section) -> list[Section]:
    by_id = {section["id"]: section for section in changed}
    return [by_id.get(section["id"], section) for section in sections]


def numbered(sections: Sequence[Section]) -> dict[int, Section]:
    """Sections by the number that users know them by: 0 is the opening, and 1 the first heading or post."""
    ahead = takewhile(lambda section: section["role"] in ("opening", "plan"), sections)
    return dict(enumerate(sections, 1 - len(list(ahead))))


def label(state: AgencyState, *sections: Section) -> str:
    """Such as "section 2 of 5", or "the opening and sections 3 to 5 of 5"."""
    numbers = {other["id"]: number for number, other in numbered(state["sections"]).items()}
    words = {"opening": "the opening", "whole": "the piece"}
    named = [words.get(s["role"], f"“{s['heading']}”") for s in sections if s["role"] in (*words, "plan")]
    if own := [numbers[s["id"]] for s in sections if s["role"] not in (*words, "plan")]:
        noun = "post" if sections[-1]["role"] == "post" else "section"
        which = f"s {own[0]} to {own[-1]}" if own[1:] else f" {own[0]}"
        named.append(f"{noun}{which} of {max(numbers.values())}")
    return " and ".join(named)


def under(sections: Sequence[Section], parent: Section) -> list[Section]:
    """The subsections of `parent`."""
    following = sections[[section["id"] for section in sections].index(parent["id"]) + 1 :]
    end = next((i for i, s in enumerate(following) if s["level"] <= parent["level"]), len(following))
    return list(following[:end])


def without_empty_headings(sections: Sequence[Section]) -> list[Section]:
    return [s for s in sections if s["role"] != "heading" or s["own"] or under(sections, s)]


def removed(sections: Sequence[Section], gone: Section) -> list[Section]:
    """The rest. A neighbour inherits the record of what was cut, so that the report stays whole."""
    rest = without_empty_headings([section for section in sections if section["id"] != gone["id"]])
    return [*rest[:-1], {**rest[-1], "cuts": [*rest[-1]["cuts"], *gone["cuts"]]}] if rest else []


def brief_text(state: AgencyState, notes: Mapping[str, Passage] | None = None) -> str:
    """All that the user said. A fact or a link that stands here needs no other source."""
    said = [*stated(state["brief"]), *state["direction"], *state["instructions"]]
    return "\n".join(filter(None, [*said, *(passage.text for passage in (notes or {}).values())]))


def own_keys(state: AgencyState) -> set[str]:
    """The keys of every title, heading and sentence that the user wrote."""
    return {key for section in state["sections"] for key in section["own"]}


def evidence_of(state: AgencyState, section: Section) -> list[str]:
    """Every passage that the section may cite."""
    return [] if section["unsourced"] else list(dict.fromkeys([*state["shared"], *section["evidence"]]))


def pooled(sections: Sequence[Section], passages: Mapping[str, Passage] | None = None) -> list[str]:
    """Their evidence, best first: each section's in its own order, and at a pace that suits its length."""
    turns: dict[str, float] = {}
    for section in sections:
        read = 0
        for id_ in [] if section["unsourced"] else section["evidence"]:
            turns[id_] = min(turns.get(id_, math.inf), read / max(1, section["words"]))
            read += count_words(passages[id_].text) if passages and id_ in passages else 80
    return sorted(turns, key=turns.__getitem__)


def as_text(state: AgencyState) -> str:
    """The outline in Markdown, as the user reviews and edits it."""
    blocks = [f"# {state['title']}"]
    for section in state["sections"]:
        if section["heading"]:
            blocks.append(f"{'#' * section['level']} {section['heading']}")
        blocks.append(section["text"] if section["role"] == "plan" else section["aim"])
    return "\n\n".join(block for block in blocks if block) + "\n"


def length(state: AgencyState) -> int:
    """Words in the title, the headings and the body."""
    parts = (f"{section['heading']}\n{section['text']}" for section in state["sections"])
    return count_words(state["title"]) + sum(map(count_words, parts))


def words_to_write(state: AgencyState, section: Section, yield_: float) -> int:
    """Its budget, with its share of what earlier sections ran over or under, and of what it will too."""
    if section["role"] == "post" or state["stage"] == "final":
        return section["words"]
    budgets = sum(s["words"] for s in state["sections"] if not s["text"] and s["status"] != "done")
    share = (state["target"] - length(state)) / max(1, budgets)
    return round(section["words"] * min(1.7, max(0.6, share / yield_)))


def yield_of(state: AgencyState) -> float:
    """The words that this model gives for each one that it is asked for."""
    written = [s for s in state["sections"] if s["asked"] and s["text"]]
    given = sum(count_words(s["text"]) for s in written) + USUAL_YIELD * PRIOR_WORDS
    return given / (sum(s["asked"] for s in written) + PRIOR_WORDS)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def names(sections: Sequence[Section]) -> str:
    return ", ".join(f"“{section['heading']}”" for section in sections if section["heading"]) or "the text"


def standing_warnings(state: AgencyState) -> list[str]:
    """Those that hold for the piece as it now is."""
    unsourced = [section for section in state["sections"] if section["unsourced"]]
    # With no source at all, the survey has said so once for the whole piece.
    is_news = unsourced and (state["glance"] or state["found"])
    bare = [f"No relevant passage was found for {names(unsourced)}, so that is unsourced."] if is_news else []
    return [*state["warnings"], *bare, *unnamed_code(state["sections"]), *state["caveats"]]
