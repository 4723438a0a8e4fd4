"""The Researcher finds passages for each section, and looks again where they are thin."""

from collections.abc import Sequence

from agents import extractive
from agents.brief import traits
from agents.draft import outline
from agents.draft.outline import counted
from agents.ports import Desk, Passage, Unsourced
from agents.researcher.relevance import off_topic
from agents.researcher.survey import search_web
from agents.retrieval import deal, deferring, search, serves, shared_terms
from agents.state import AgencyState, Section, Update, after, reported, warned
from agents.text.prose import CITE
from agents.text.words import count_words

SECTIONS_A_STEP = 7
EVIDENCE_A_WORD = 1.8
"""Words of evidence for each word to be written, so that the Writer can choose."""
MOST_EVIDENCE = 1100
MOST_PAGES = 30


def find_passages(state: AgencyState, desk: Desk) -> Update:
    planned = [section for section in state["sections"] if section["status"] == "planned"]
    thin = [section for section in state["sections"] if section["status"] == "thin"]
    batch = (planned or thin)[:SECTIONS_A_STEP]
    update: Update = {}
    if state["brief"]["web"] and _wants_the_web(state, batch):
        update = search_web(state, desk, [_web_query(state, section) for section in batch[:3]])
    update |= _gather(after(state, update), desk, batch)
    found = _evidence_count(update["sections"]) - _evidence_count(state["sections"])
    update |= _settle(after(state, update), desk)
    looked = "Found" if planned else "Looked again and found"
    return reported(f"{looked} {counted(found, 'passage')} for {counted(len(batch), 'section')}", update)


def _wants_the_web(state: AgencyState, batch: Sequence[Section]) -> bool:
    second_look = batch[0]["status"] == "thin" and bool(state["found"])
    return (second_look or bool(batch[0]["note"])) and len(state["found"]) < MOST_PAGES


def _web_query(state: AgencyState, section: Section) -> str:
    return section["queries"][0] if section["queries"] else f"{state['subject']} {section['heading']}"


def _gather(state: AgencyState, desk: Desk, batch: Sequence[Section]) -> Update:
    has_sources = bool(state["glance"] or state["found"])
    rankings = [_ranking(state, desk, section) if has_sources else [] for section in batch]
    if has_sources and len(batch) > 1:
        # What a section's own queries find best is what it was planned around. An opening can use any fact.
        asked = [section["queries"] if section["role"] != "opening" else [] for section in batch]
        rankings = deferring(state, desk, rankings, asked)
    hands = deal(rankings, [_lacking(state, desk, section) for section in batch], _taken(state, desk))
    ids = [desk.library.keep(hand) for hand in hands]
    candidates = desk.library.passages(id_ for hand in ids for id_ in hand)
    flagged = off_topic(state, desk, candidates, [section["heading"] for section in batch])
    supplied: list[Section] = []
    for section, hand in zip(batch, ids, strict=True):
        fresh = [id_ for id_ in hand if id_ not in flagged]
        evidence = [*fresh, *section["evidence"]] if section["note"] else [*section["evidence"], *fresh]
        enough = _words_in(desk, evidence) >= section["words"] or not has_sources
        again = section["status"] == "planned" and not enough and not section["note"]
        supplied.append({**section, "evidence": evidence, "status": "thin" if again else "ready"})
    return {
        "sections": outline.replaced(state["sections"], *supplied),
        "rejected": [*state["rejected"], *flagged],
    }


def _ranking(state: AgencyState, desk: Desk, section: Section) -> list[Passage]:
    queries = [*section["queries"], f"{section['heading']} {state['subject']}"]
    wide = section["status"] != "planned"
    if wide:
        queries += [section["aim"], state["subject"]]
    about = " ".join([*queries, state["brief"]["topic"]])
    limit = min(400, 40 + 2 * _evidence_count(state["sections"])) if wide else 24
    ranked = search(state, desk, queries, limit)
    ranked = [passage for passage in ranked if shared_terms(about, passage) >= (1 if wide else 2)]
    if section["role"] in ("body", "closing"):
        own = " ".join([section["heading"], section["aim"], *section["queries"]])
        ranked = [passage for passage in ranked if serves(own, state["subject"], passage)]
    return extractive.preferred(section, ranked) if not desk.has_writer(state) else ranked


def _lacking(state: AgencyState, desk: Desk, section: Section) -> int:
    wanted = min(MOST_EVIDENCE, round(section["words"] * EVIDENCE_A_WORD))
    return min(wanted, 250) if section["note"] else wanted - _words_in(desk, section["evidence"])


def find_more(state: AgencyState, desk: Desk) -> Update:
    """Passages for one more paragraph, from the sources that have already proved relevant."""
    section = outline.next_with(state, "short")
    cited = set(CITE.findall(section["text"]))
    spare = _words_in(desk, [id_ for id_ in section["evidence"] if id_ not in cited])
    in_use = desk.library.passages(id_ for other in state["sections"] for id_ in other["evidence"])
    proven = {passage.source for passage in in_use.values()}
    ranked = [p for p in _ranking(state, desk, section) if p.source in proven] if proven else []
    wanted = round(outline.top_up_words(state) * EVIDENCE_A_WORD) - spare
    fresh = desk.library.keep(deal([ranked], [wanted], _taken(state, desk))[0])
    supplied: Section = {**section, "evidence": [*section["evidence"], *fresh], "status": "extend"}
    summary = f"Found {counted(len(fresh), 'more passage')} for {outline.label(state, section)}"
    unused_notes = set(state["shared"]) - {i for s in state["sections"] for i in CITE.findall(s["text"])}
    needs_facts = traits(state["brief"]["format"]).factual and not section["unsourced"]
    if needs_facts and not (fresh or spare or unused_notes):
        supplied |= {"status": "done", "filled": True}
    return reported(summary, {"sections": outline.replaced(state["sections"], supplied)})


def _settle(state: AgencyState, desk: Desk) -> Update:
    """When all have been searched for, merge away or flag the sections that have no passage."""
    sections = state["sections"]
    if any(section["status"] in ("planned", "thin") for section in sections):
        return {}
    ready = [section for section in sections if section["status"] == "ready"]
    bare = [section for section in ready if not section["evidence"] and not state["shared"]]
    supplied = sum(bool(section["evidence"]) for section in sections)
    merge = supplied and (desk.strict or supplied >= len(bare))
    # What the user asked for by name, and a post that was promised, are not dropped.
    merged = [s for s in bare if merge and not (s["note"] or s["own"]) and s["role"] != "post"]
    flagged = [section for section in bare if section not in merged]
    if flagged and desk.strict:
        raise Unsourced(
            f"No relevant passage was found for {outline.names(flagged)}, which would be unsourced."
        )
    marked: list[Section] = [{**section, "unsourced": section in flagged} for section in ready]
    gone = {section["id"] for section in merged}
    kept = [section for section in outline.replaced(sections, *marked) if section["id"] not in gone]
    warnings = []
    if any(section["heading"] for section in merged):
        warnings.append(f"No relevant passage was found for {outline.names(merged)}, so that is left out.")
    return {"sections": outline.without_empty_headings(kept), "warnings": warned(state, *warnings)}


def _taken(state: AgencyState, desk: Desk) -> set[str]:
    ids = [*state["rejected"], *state["shared"], *(i for s in state["sections"] for i in s["evidence"])]
    return {passage.text for passage in desk.library.passages(ids).values()}


def _words_in(desk: Desk, ids: Sequence[str]) -> int:
    return sum(count_words(passage.text) for passage in desk.library.passages(ids).values())


def _evidence_count(sections: Sequence[Section]) -> int:
    return sum(len(section["evidence"]) for section in sections)
