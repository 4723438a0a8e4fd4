"""The Editor's read of the whole draft: for flow, for headings that claim too much, for facts left out."""

from agents import prompts
from agents.draft import outline, status
from agents.draft.outline import counted
from agents.draft.verdicts import text_key
from agents.editor.fit import all_evidence, is_sound, missing_facts
from agents.ports import Desk, TooLarge
from agents.prompts.schemas import Reading, parsed, schema_of
from agents.state import AgencyState, Section, Update, after, reported
from agents.text.prose import rewrite, sentences, strip_cites
from agents.text.words import count_words, estimate_tokens

WINDOW_TOKENS = 3400
NOTES_A_WINDOW = 2
SHORTEST_CLAIM = 3
Window = list[tuple[int, Section, str]]


def read_for_flow(state: AgencyState, desk: Desk) -> Update:
    if not desk.has_judge:
        return reported("Left out the last read, which takes a hosted model", {"stage": "fitting"})
    window, reading = _read(state, desk, _window(state))
    notes = _notes(reading, window) if len(state["sections"]) > 1 else {}
    renamed = _renamed(state, desk, reading)
    state = after(state, _with_headings(state, renamed))
    read_to = state["read_to"] + len(window)
    if read_to >= len(state["sections"]):
        for id_, note in _facts_left_out(state, desk).items():
            notes[id_] = f"{notes.get(id_, '')} {note}".strip()
    returned: list[Section] = [
        status.to_rewrite(section, notes[section["id"]])
        for section in state["sections"]
        if section["id"] in notes and section["text"] and section["role"] != "plan"
    ]
    update: Update = {
        "title": state["title"],
        "sections": outline.replaced(state["sections"], *returned),
        "read_to": read_to,
        "stage": "fitting" if read_to >= len(state["sections"]) else "drafting",
    }
    remarks = [
        *(f"“{old}” became “{new}”" for old, new in renamed.items()),
        *(f"{outline.label(state, section)}: {section['note']}" for section in returned),
    ]
    summary = f"Read {counted(len(window), 'section')} for flow: {'; '.join(remarks) or 'no notes'}"
    return reported(summary, update)


def _window(state: AgencyState) -> Window:
    window: Window = []
    for number, section in list(outline.numbered(state["sections"]).items())[state["read_to"] :]:
        text = strip_cites(section["text"])
        if window and sum(estimate_tokens(t) for *_, t in window) + estimate_tokens(text) > WINDOW_TOKENS:
            break
        window.append((number, section, text))
    return window


def _read(state: AgencyState, desk: Desk, window: Window) -> tuple[Window, Reading]:
    """As much of the window as the model can take, and what it found there."""
    if len(state["sections"]) == 1 and all(count_words(h) < SHORTEST_CLAIM for h in _models_headings(state)):
        return window, Reading(problems=[])
    request = prompts.request(
        "flow", "fast", state, reply_tokens=240, schema=schema_of(Reading), window=window
    )
    try:
        return window, desk.model.ask(request, lambda reply: parsed(Reading, reply))
    except TooLarge:
        if len(window) < 2:
            raise
        return _read(state, desk, window[: len(window) // 2])


def _notes(reading: Reading, window: Window) -> dict[str, str]:
    ids = {number: section["id"] for number, section, _ in window}
    named = [problem for problem in reading.problems if problem.section in ids and problem.note.strip()]
    return {ids[problem.section]: outline.one_line(problem.note) for problem in named[:NOTES_A_WINDOW]}


def _models_headings(state: AgencyState) -> list[str]:
    """The title, headings and subheadings, less those that the user wrote."""
    sections = state["sections"]
    inner = (unit.text for s in sections for unit in sentences(s["text"]) if unit.is_subheading)
    own = {text_key(state["brief"]["topic"]), *outline.own_keys(state)}
    headings = [state["title"], *(section["heading"] for section in sections), *inner]
    return [heading for heading in headings if heading and text_key(heading) not in own]


def _renamed(state: AgencyState, desk: Desk, reading: Reading) -> dict[str, str]:
    def bare(heading: str) -> str:
        return outline.one_line(strip_cites(heading)).strip('#*"“” ')

    known = {bare(heading).casefold(): heading for heading in _models_headings(state)}
    proposed = {known.get(bare(h.heading).casefold()): bare(h.instead) for h in reading.unsupported_headings}
    renamed = {state["title"]: state["brief"]["topic"]} if state["title"] in proposed else {}
    for old, new in proposed.items():
        if old and new and is_sound(state, new, all_evidence(state, desk)):
            renamed[old] = new
    return {old: new for old, new in renamed.items() if old != new}


def _with_headings(state: AgencyState, renamed: dict[str, str]) -> Update:
    def changed(section: Section) -> Section:
        inner = {
            index: renamed[unit.text]
            for index, unit in enumerate(sentences(section["text"]))
            if unit.is_subheading and unit.text in renamed
        }
        heading = renamed.get(section["heading"], section["heading"])
        return {**section, "heading": heading, "text": rewrite(section["text"], inner)}

    return {
        "title": renamed.get(state["title"], state["title"]),
        "sections": [changed(section) for section in state["sections"]],
    }


def _facts_left_out(state: AgencyState, desk: Desk) -> dict[str, str]:
    missing = missing_facts(state, desk)
    longest = max(state["sections"], key=lambda section: len(section["text"]), default=None)
    return {longest["id"]: f"Work in these facts: {' '.join(missing)}"} if missing and longest else {}
