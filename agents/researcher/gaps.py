"""What a written draft still lacks, and the passages that would supply it."""

from collections.abc import Collection, Sequence

from agents.brief import traits
from agents.checks.addresses import foreign_address
from agents.checks.copying import facts_in
from agents.checks.numerals import numbers
from agents.draft import outline, status
from agents.draft.outline import counted
from agents.ports import Desk, Passage
from agents.retrieval import search, up_to, words_in
from agents.state import AgencyState, Section, Update, reported
from agents.text.prose import CITE, strip_cites
from agents.text.sentences import split_sentences
from agents.text.words import count_words, terms

SHORTFALL = 0.06
"""Further under its length than this, a piece is filled again."""
MOST_FILLS, MOST_GAPS = 3, 4
MOST_OF_IT = 0.6
"""The share of a point's words that a text holds when it treats that point."""
LEAST_IN_VIEW, MOST_IN_VIEW = 900, 1700
"""Words of the draft in one call."""
LEAST_ADDED, MOST_ADDED = 35, 500
EVIDENCE_A_WORD, LEAST_EVIDENCE = 2.5, 400


def is_short(state: AgencyState) -> bool:
    return outline.length(state) < state["target"] * (1 - SHORTFALL)


def to_fill(state: AgencyState) -> list[Section]:
    """The neighbouring sections to fill next. There is one round for gaps, and more only for length."""
    if state["stage"] == "final" or traits(state["brief"]["format"]).posts:
        return []
    # A rewrite that may yet be undone is not padded.
    able = [s for s in state["sections"] if s["text"] and not (s["filled"] or s["before"])]
    able = [section for section in able if section["top_ups"] < MOST_FILLS]
    if not is_short(state):
        anywhere = bool(missing_facts(state))
        able = [section for section in able if not section["top_ups"] and (anywhere or section["lacked"])]
        was_filled = any(section["top_ups"] for section in state["sections"])
        if was_filled and state["target"] <= outline.SEEN_WHOLE and not anywhere:
            return []
    if not able:
        return []
    first = min(able, key=lambda s: (s["top_ups"], -len(s["lacked"]), count_words(s["text"]) - s["words"]))
    window: list[Section] = []
    words, in_view = 0, min(MOST_IN_VIEW, max(LEAST_IN_VIEW, state["target"] // 3))
    for section in sorted(able, key=lambda s: abs(able.index(s) - able.index(first))):
        if (words := words + count_words(section["text"])) > in_view and window:
            break
        window.append(section)
    return [section for section in able if section in window]


def words_to_add(state: AgencyState, window: Sequence[Section]) -> int:
    """A little more than the window's share of what is missing, since models and checks both take some."""
    length = outline.length(state)
    share = min(1, 2 * sum(count_words(section["text"]) for section in window) / length)
    least = min(LEAST_ADDED + 15 * sum(len(section["lacked"]) for section in window), state["target"] // 10)
    return max(least, min(MOST_ADDED, round((state["target"] * 1.02 - length) * share)))


def find_more(state: AgencyState, desk: Desk) -> Update:
    window = to_fill(state)
    can_search = (state["glance"] or state["found"]) and not state["basis"] and desk.has_writer(state)
    more = desk.library.keep(_for_gaps(state, desk, window)) if can_search else []
    if is_short(state):
        wanted = max(LEAST_EVIDENCE, words_to_add(state, window) * EVIDENCE_A_WORD)
        wanted -= words_in(desk.library.passages(more).values())
        spare = _for_length(state, desk, window, wanted if can_search else 0)
        more = list(dict.fromkeys([*more, *desk.library.keep(up_to(spare, wanted))]))
    needs_no_passage = not traits(state["brief"]["format"]).factual or window[0]["unsourced"]
    is_wanted = more or missing_facts(state) or (is_short(state) and needs_no_passage)
    marked = [status.to_extend(s) if is_wanted else status.filled(s) for s in window]
    summary = f"Found {counted(len(more), 'passage')} for what the draft lacks"
    return reported(summary, {"sections": outline.replaced(state["sections"], *marked), "more": more})


def _for_gaps(state: AgencyState, desk: Desk, window: Sequence[Section]) -> list[Passage]:
    """The passages that bear on what the Writer lacked, and on the points that it has not made."""
    language = state["brief"]["language"]

    def share(text: str, of: Collection[str]) -> float:
        own = set(terms(text, language))
        return len(own.intersection(of)) / max(1, len(own))

    first = [section for section in window if not section["top_ups"]]
    said = set(terms(" ".join(section["text"] for section in state["sections"]), language))
    unmade = [point for s in first for point in split_sentences(s["aim"]) if share(point, said) < MOST_OF_IT]
    used = set(desk.library.passages(id_ for s in window for id_ in CITE.findall(s["text"])).values())
    found: list[Passage] = []
    for query in list(dict.fromkeys([*(wish for s in first for wish in s["lacked"]), *unmade]))[:MOST_GAPS]:
        # Words tell nothing of a source in another language.
        found += [
            p
            for p in search(state, desk, [query], 6)
            if p not in used
            and (
                p.language != language or share(query, terms(f"{p.heading} {p.text}", language)) >= MOST_OF_IT
            )
        ][:2]
    return list(dict.fromkeys(found))


def _for_length(state: AgencyState, desk: Desk, window: Sequence[Section], wanted: float) -> list[Passage]:
    """What was read and not used, and then more from the same documents."""
    cited = {id_ for section in state["sections"] for id_ in CITE.findall(section["text"])}
    spare = list(desk.library.passages(id_ for id_ in outline.pooled(window) if id_ not in cited).values())
    is_again = wanted > 0 and window[0]["top_ups"]
    if words_in(spare) >= wanted and not is_again:
        return spare
    held = set(desk.library.passages(outline.pooled(state["sections"])).values())
    sources = {passage.source for passage in held}
    queries = [state["subject"], *(query for section in window for query in section["queries"])]
    wider = [
        p for p in search(state, desk, queries, 40 + 2 * len(held)) if p not in held and p.source in sources
    ]
    return [*wider[:10], *spare] if is_again else [*spare, *wider]


def missing_facts(state: AgencyState) -> list[str]:
    """Marketing copy must carry the prices, dates and links of the user's notes."""
    brief = state["brief"]
    if not (traits(brief["format"]).carries_notes and brief["notes"]) or state["basis"]:
        return []
    text = strip_cites(" ".join([state["title"], *(section["text"] for section in state["sections"])]))
    language = brief["language"]
    figures = {value for number in numbers(text, language) for value in (*number.readings, *number.parts)}
    return [
        fact
        for fact in facts_in(brief["notes"])
        if foreign_address(fact, text) or not all(each & figures for each in _key_figures(fact, language))
    ]


def _key_figures(sentence: str, language: str) -> list[set[float]]:
    """The ways to read each price and each number of two digits or more. "7 days" may become "a week"."""
    return [
        {*number.readings, *number.parts}
        for number in numbers(sentence, language)
        if number.in_digits
        and (
            max(number.parts, default=0) >= 10
            or not set("$€£¥元").isdisjoint(sentence[max(0, number.start - 2) : number.end + 2])
        )
    ]
