"""What a written draft still lacks, and the passages that would supply it."""

from collections.abc import Sequence

from agents.brief import traits
from agents.checks.addresses import foreign_address
from agents.checks.numerals import numbers
from agents.checks.stance import facts_in
from agents.draft import outline, status
from agents.draft.outline import counted
from agents.ports import Desk, Passage
from agents.retrieval import search, words_in
from agents.state import AgencyState, Section, Update, reported
from agents.text.prose import CITE, strip_cites
from agents.text.sentences import split_sentences
from agents.text.words import count_words, terms

SHORTFALL = 0.06
"""Further under its length than this, a piece is filled again."""
MOST_FILLS = 3
WORDS_IN_VIEW = 1700
"""Of the draft, in one call."""
LEAST_ADDED, MOST_ADDED = 45, 500
EVIDENCE_A_WORD, LEAST_EVIDENCE = 2.5, 450


def to_fill(state: AgencyState) -> list[Section]:
    """The neighbouring sections to fill next. There is one round for gaps, and more only for length."""
    if state["stage"] == "final" or traits(state["brief"]["format"]).posts:
        return []
    able = [s for s in state["sections"] if s["text"] and not s["filled"] and s["top_ups"] < MOST_FILLS]
    share = outline.length(state) / state["target"]
    if share >= 1 - SHORTFALL:
        able = [section for section in able if not section["top_ups"]]
        has_gaps = share <= 1.03 and any(section["lacked"] for section in able)
        if not (has_gaps or missing_facts(state)):
            return []
    if not able:
        return []
    first = min(able, key=lambda s: (s["top_ups"], not s["lacked"], count_words(s["text"]) - s["words"]))
    window: list[Section] = []
    words = 0
    for section in sorted(able, key=lambda s: abs(able.index(s) - able.index(first))):
        if (words := words + count_words(section["text"])) > WORDS_IN_VIEW and window:
            break
        window.append(section)
    return [section for section in able if section in window]


def words_to_add(state: AgencyState, window: Sequence[Section]) -> int:
    """A little more than the window's share of what is missing, since models and checks both take some."""
    length = outline.length(state)
    share = min(1, 2 * sum(count_words(section["text"]) for section in window) / length)
    least = min(LEAST_ADDED, state["target"] // 10)
    return max(least, min(MOST_ADDED, round((state["target"] * 1.02 - length) * share)))


def find_more(state: AgencyState, desk: Desk) -> Update:
    window = to_fill(state)
    can_search = (state["glance"] or state["found"]) and not state["basis"] and desk.has_writer(state)
    found = _unread(state, desk, window) if can_search else []
    more = desk.library.keep(found)
    cited = {id_ for section in state["sections"] for id_ in CITE.findall(section["text"])}
    spare = [id_ for id_ in outline.pooled(window) if id_ not in cited and id_ not in more]
    passages, wanted = desk.library.passages(spare), words_to_add(state, window) * EVIDENCE_A_WORD
    left = max(LEAST_EVIDENCE, wanted) - words_in(found)
    for id_ in spare:
        if left > 0:
            more.append(id_)
            left -= count_words(passages[id_].text)
    is_spent = traits(state["brief"]["format"]).factual and not more and not window[0]["unsourced"]
    marked = [status.filled(s) if is_spent else status.to_extend(s) for s in window]
    summary = f"Found {counted(len(more), 'passage')} for what the draft lacks"
    return reported(summary, {"sections": outline.replaced(state["sections"], *marked), "more": more})


def _unread(state: AgencyState, desk: Desk, window: Sequence[Section]) -> list[Passage]:
    """The best passages for what the Writer lacked, for points not yet made, and then for mere length."""
    language = state["brief"]["language"]
    said = set(terms(" ".join(section["text"] for section in state["sections"]), language))
    points = [point for s in window if not s["top_ups"] for point in split_sentences(s["aim"])]
    unmade = [p for p in points if len(said & set(terms(p, language))) < 0.6 * len(set(terms(p, language)))]
    lacked = list(dict.fromkeys(query for section in window for query in section["lacked"]))
    cited = set(desk.library.passages(i for s in state["sections"] for i in CITE.findall(s["text"])).values())
    held = set(desk.library.passages(outline.pooled(state["sections"])).values())
    sources = {passage.source for passage in held}
    found = [
        passage
        for query in [*lacked, *unmade][:6]
        for passage in [p for p in search(state, desk, [query], 4) if p not in cited][: 1 + (query in lacked)]
    ]
    wanted = words_to_add(state, window) * EVIDENCE_A_WORD - words_in([*found, *(held - cited)])
    if wanted > 0 or window[0]["top_ups"]:
        queries = [state["subject"], *(query for section in window for query in section["queries"])]
        wider = search(state, desk, queries, 40 + 2 * len(held))
        found += [p for p in wider if p not in held and p.source in sources][:10]
    return list(dict.fromkeys(found))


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
