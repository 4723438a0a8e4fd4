"""The Researcher reads the parts that the Planner chose, and tops them up by search."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from agents.brief import traits
from agents.draft import outline, status
from agents.draft.outline import counted
from agents.ports import Ports, Passage, Unsourced
from agents.researcher.survey import search_web
from agents.retrieval import defused, evidence_a_word, nearest, search, shared_terms, up_to, words_in
from agents.state import AgencyState, Section, Update, after, reported, warned
from agents.text.prose import leans_back
from agents.text.sentences import split_sentences
from agents.text.words import count_words

SLACK = 1.4
"""A section reads more than its share, since the Writer pools the room of those that it writes together."""
LEAST_EVIDENCE = 250
NEW_A_WORD = 1.8
"""Words that no other section has read, for each word to write. Below that, the search widens."""
SHORT_PART = 400
MOST_PAGES, MOST_AT_ONCE = 30, 16
Reader = Callable[[str], list[Passage]]


def read_sources(state: AgencyState, ports: Ports) -> Update:
    planned = (section for section in state["sections"] if section["status"] == "planned")
    # The opening comes last, so that it draws on what the body has read.
    waiting = sorted(planned, key=lambda section: section["role"] == "opening")[:MOST_AT_ONCE]
    update: Update = {}
    unmapped = [section for section in waiting if not section["parts"] and section["role"] != "opening"]
    is_open = state["found"] or any(section["note"] for section in unmapped)
    if state["brief"]["web"] and unmapped and is_open and len(state["found"]) < MOST_PAGES:
        queries = [next(iter(s["queries"]), f"{state['subject']} {s['heading']}") for s in unmapped[:3]]
        update = search_web(state, ports, queries)
    now = after(state, update)
    read: Reader = cache(lambda source: defused(ports.library.read(source)))
    evidence = {section["id"]: section["evidence"] for section in state["sections"]}
    for section in waiting:
        taken = ports.library.passages(id_ for ids in evidence.values() for id_ in ids)
        found = ports.library.keep(_passages_for(now, ports, section, read, set(taken.values())))
        evidence[section["id"]] = list(dict.fromkeys([*found, *section["evidence"]]))
    rest = ports.library.keep(_all_if_it_fits(now, ports, read))
    ready = [status.to_write(section, evidence[section["id"]]) for section in waiting]
    update |= _settle(now, ports, ready, rest)
    ids = {id_ for section in ready for id_ in section["evidence"]}.union(rest)
    words = counted(words_in(ports.library.passages(ids).values()), "word")
    return reported(f"Read {words} for {counted(len(waiting), 'section')}", update)


def _passages_for(
    state: AgencyState, ports: Ports, section: Section, read: Reader, taken: set[Passage]
) -> list[Passage]:
    """Most needed first, since the Writer drops from the end."""
    if not (state["glance"] or state["found"]):
        return []
    wanted = max(LEAST_EVIDENCE, section["words"] * evidence_a_word(state) * SLACK)
    asked = [*section["queries"], *split_sentences(section["aim"])] or [section["heading"]]
    if state["basis"]:
        held = ports.library.passages(state["shared"]).values()
        return up_to(nearest(" ".join([section["heading"], *asked]), held), wanted)
    depths = dict(_in_parts(section, read))
    if not ports.has_writer(state) and depths:
        return list(depths)
    for passage, depth in _answers(state, ports, asked, set(depths), taken):
        depths[passage] = min(depths.get(passage, depth), depth)
    for passage, depth in list(depths.items()):
        if passage.position and leans_back(passage.text, passage.language):
            for before in (p for p in read(passage.source) if p.position == passage.position - 1):
                depths[before] = min(depths.get(before, depth), depth - 1)
    # The Writer of a long piece cannot see all that it has said, and would say it again.
    is_long = state["target"] > outline.SEEN_WHOLE * 2 and section["role"] == "body"
    chosen = up_to(
        sorted((p for p in depths if not (is_long and p in taken)), key=depths.__getitem__), wanted
    )
    lacking = section["words"] * NEW_A_WORD - words_in(p for p in chosen if p not in taken)
    if lacking > 0 and depths and section["role"] != "opening":
        about = " ".join([section["heading"], *section["queries"]])
        wider = search(state, ports, [about, state["subject"]], 40 + len(taken))
        chosen += up_to([p for p in wider if p not in taken and p not in chosen], lacking)
    return chosen


def _in_parts(section: Section, read: Reader) -> Iterator[tuple[Passage, float]]:
    """Each passage with how deep it lies. Every part is opened, and then all are read on in step."""
    about = " ".join([section["aim"], *section["queries"]])
    for rank, span in enumerate(section["parts"]):
        part = [p for p in read(span["source"]) if span["first"] <= p.position <= span["last"]]
        is_short, above = words_in(part) <= SHORT_PART, 0
        for passage in part:
            depth = above * (0.5 if is_short else 0.8) / (1 + 0.15 * shared_terms(about, passage))
            # The top of a long part is seldom what it was chosen for.
            yield passage, 40 + 8 * rank + depth if above else 2 * rank + (0 if is_short else 20)
            above += count_words(passage.text)


def _answers(
    state: AgencyState, ports: Ports, asked: Sequence[str], chosen: set[Passage], taken: set[Passage]
) -> Iterator[tuple[Passage, float]]:
    """The best passages for each point in the chosen parts, and any elsewhere that say more of it."""
    in_use = {passage.source for passage in chosen | taken}
    for query in asked:
        found = search(state, ports, [query])
        inside = [passage for passage in found if passage in chosen][:2]
        yield from zip(inside, (18, 80), strict=False)
        to_beat = max((shared_terms(query, passage) for passage in inside), default=0)
        better = sorted(
            (p for p in found[:8] if p not in chosen and shared_terms(query, p) > to_beat),
            key=lambda p: (-shared_terms(query, p), p.source not in in_use),
        )
        yield from zip(better, (70, 250), strict=False)


def _all_if_it_fits(state: AgencyState, ports: Ports, read: Reader) -> list[Passage]:
    named = ports.library.named()
    if state["basis"] or not state["glance"] or not ports.has_writer(state):
        return []
    is_deep = state["brief"]["depth"] == "deep"
    if sum(source.words for source in named) > (state["room"] / 2 if is_deep else state["room"] / 6):
        return []
    pages = state["found"] if is_deep else []
    return [passage for source in [*(s.source for s in named), *pages] for passage in read(source)]


def _settle(state: AgencyState, ports: Ports, ready: list[Section], rest: list[str]) -> Update:
    """Give a section with no passage what the body read, or merge it away, or flag it."""
    sections = outline.replaced(state["sections"], *ready)
    best = [id_ for section in sections for id_ in section["evidence"][:2]]
    is_factual = traits(state["brief"]["format"]).factual
    bare = [
        section
        for section in ready
        if not (section["evidence"] or state["shared"])
        and not (best + rest and (section["role"] != "body" or not is_factual))
    ]
    supplied = sum(bool(section["evidence"]) for section in sections)
    merge = supplied and (ports.strict or supplied >= len(bare)) and not state["brief"]["sections"]
    # What the user asked for by name, and a post that was promised, are not dropped.
    merged = [s for s in bare if merge and not (s["note"] or s["own"]) and s["role"] != "post"]
    flagged = [section for section in bare if section not in merged]
    if flagged and ports.strict:
        raise Unsourced(
            f"No relevant passage was found for {outline.names(flagged)}, which would be unsourced."
        )
    marked: list[Section] = [
        {**s, "unsourced": True}
        if s in flagged
        else {**s, "unsourced": False, "evidence": list(dict.fromkeys([*(s["evidence"] or best), *rest]))}
        for s in ready
    ]
    gone = {section["id"] for section in merged}
    kept = [section for section in outline.replaced(sections, *marked) if section["id"] not in gone]
    left_out = [f"No relevant passage was found for {outline.names(merged)}, so that is left out."]
    warnings = warned(state, *(left_out if merged else []))
    return {"sections": outline.without_empty_headings(kept), "warnings": warnings}
