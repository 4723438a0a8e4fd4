"""The Researcher's first step: find out what there is to write from."""

import math

from agents.brief import traits
from agents.data.results import data_in, few_sources
from agents.ports import NoGoodReply, Passage, Ports, TooLarge, Unsourced
from agents.researcher.relevance import off_topic
from agents.retrieval import addresses, defused, search, shared_terms, words_in
from agents.state import FREE_ROOM, AgencyState, Update, after, reported, warned
from agents.text.language import detect_language
from agents.text.words import counted

GLANCE = 6
SHORT_SOURCES = 450
WORDS_A_SOURCE_WORD = 1.5
"""How far an opening, transitions and explanation stretch the facts. Beyond it, a factual piece is padded."""


def survey(state: AgencyState, ports: Ports) -> Update:
    brief = state["brief"]
    update: Update = {"stage": "outlining"}
    if ports.has_writer(state):
        # More room than the sources can fill would only swell the estimate.
        words = sum(source.words for source in ports.library.named()) + state["target"]
        useful = math.inf if brief["web"] else FREE_ROOM + 3 * words + 6 * state["target"]
        update["room"] = int(min(useful, ports.model.room(state["tier"])))
    if brief["web"]:
        update |= search_web(state, ports, [state["subject"], *state["web_queries"]])
    state = after(state, update)
    glance = _glance(state, ports)
    factual = traits(brief["format"]).factual
    # Notes alone cannot carry a factual piece, and are often no more than directions.
    notes = ports.library.notes(brief["notes"]) if glance or not factual else []
    update |= {"glance": ports.library.keep(glance), "shared": ports.library.keep(notes)}
    if not glance and not notes:
        return _unsourced(state, ports, update)
    sources = len(ports.library.named()) + len(state["found"])
    words = round(
        WORDS_A_SOURCE_WORD * (sum(source.words for source in ports.library.named()) + words_in(notes))
    )
    if factual and not state["found"] and words < state["target"]:
        update["target"] = max(words, 80)
    found = f"Surveyed {counted(sources, 'source')}" if sources else "Read the notes"
    return reported(found + (f", {len(state['found'])} from the web" if state["found"] else ""), update)


def search_web(state: AgencyState, ports: Ports, queries: list[str]) -> Update:
    """Search, and keep the pages that both code and the model find to be about the subject."""
    result = ports.library.search_web(list(dict.fromkeys(queries)), state["brief"]["language"])
    pages = [defused(ports.library.read(url)) for url in result.urls if url not in state["found"]]
    leads = [page[0] for page in pages if page and _is_about_the_subject(state, page)]
    by_id, problems = dict(zip(ports.library.keep(leads), leads, strict=True)), list(result.problems)
    try:
        flagged = off_topic(state, ports, by_id)
    except (NoGoodReply, TooLarge):
        flagged = set()
        problems.append(
            "The model gave no usable reply on which web pages are off the topic, so all are kept."
        )
    accepted = [lead.source for id_, lead in by_id.items() if id_ not in flagged]
    if result.answered and not accepted and not state["found"]:
        problems.append("The web search found nothing relevant to the topic.")
    return {"found": [*state["found"], *accepted], "warnings": warned(state, *problems)}


def _is_about_the_subject(state: AgencyState, page: list[Passage]) -> bool:
    language = page[0].language
    subjects = [state["subject"], state["brief"]["topic"]]
    if all(detect_language(subject, language) != language for subject in subjects):
        subjects += state["web_queries"]
    return any(addresses(subject, page) for subject in subjects)


def _glance(state: AgencyState, ports: Ports) -> list[Passage]:
    about, named = f"{state['subject']} {state['brief']['topic']}", ports.library.named()
    ranked = search(state, ports, [state["subject"], state["brief"]["topic"]])
    sources = [passage.source for passage in ranked if shared_terms(about, passage)]
    # "October newsletter" names no word of what it is to be written from, and nor need a title for a memo.
    if not traits(state["brief"]["format"]).factual or sum(source.words for source in named) <= SHORT_SOURCES:
        sources += [source.source for source in named]
    sources += [s for s in few_sources([each.source for each in named]) if data_in(ports.library.tables(s))]
    return [p for source in list(dict.fromkeys(sources))[:GLANCE] for p in ports.library.read(source)[:1]]


def _unsourced(state: AgencyState, ports: Ports, update: Update) -> Update:
    cause = "Nothing in the sources addresses the topic" if ports.library.named() else "No source was found"
    if ports.strict:
        raise Unsourced(" ".join([*state["warnings"], f"{cause}, so the piece would be unsourced."]))
    warning = f"{cause}: the piece is unsourced, written from the model's knowledge with no citations."
    if state["brief"]["notes"]:
        warning += " Notes alone do not carry this format: give their facts as a file with --source."
    return reported(cause, {**update, "warnings": warned(state, warning)})
