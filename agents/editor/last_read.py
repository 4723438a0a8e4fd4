"""The Editor's last read, of the text that will ship. It only cuts: what must go, and what can be spared."""

from agents import prompts
from agents.checks.length import spare_sentences
from agents.draft import outline
from agents.draft.outline import counted
from agents.draft.verdicts import text_key, without
from agents.editor.fit import TOLERANCE, surplus_of
from agents.ports import Desk, NoGoodReply, TooLarge
from agents.prompts.schemas import Reading, parsed, schema_of
from agents.state import FREE_ROOM, AgencyState, Section, Update, after, reported, warned
from agents.text.prose import rewrite, sentences, strip_cites
from agents.text.words import count_words, estimate_tokens

WINDOW_TOKENS = 3400
MOST_PROBLEMS = 4
Place = tuple[str, int]
"""A section's id, and the index of a sentence in it."""


def is_worth_a_read(state: AgencyState) -> bool:
    return surplus_of(state) > 0 or outline.length(state) > outline.SEEN_WHOLE * min(
        3, state["room"] / FREE_ROOM
    )


def last_read(state: AgencyState, desk: Desk) -> Update:
    if not desk.has_judge:
        return reported("Left out the last read, which takes a hosted model", {"stage": "fitting"})
    window = _window(state)
    read_to = state["read_to"] + len(window)
    update: Update = {
        "read_to": read_to,
        "stage": "fitting" if read_to >= len(state["sections"]) else "drafting",
    }
    unread = sum(count_words(section["text"]) for section in state["sections"][state["read_to"] :])
    over = outline.length(state) - state["target"] * (1 + TOLERANCE / 2) if surplus_of(state) else 0
    surplus = round(over * sum(count_words(section["text"]) for section in window) / max(1, unread))
    places = [
        (section["id"], index)
        for section in window
        for index in spare_sentences(section["text"], state["brief"]["language"])
        if text_key(sentences(section["text"])[index].text) not in section["own"]
    ]
    try:
        reading = _ask(state, desk, window, places, surplus) if places else Reading(problems=[])
    except (NoGoodReply, TooLarge) as error:
        update |= {"stage": "fitting", "warnings": warned(state, f"The last read was skipped: {error}")}
        return reported("Skipped the last read", update)
    sizes = {s["id"]: [count_words(unit.text) for unit in sentences(s["text"])] for s in window}
    gone: set[Place] = set()
    problems = reading.problems[:MOST_PROBLEMS]
    for number in [*problems, *reading.spare]:
        if (
            1 <= number <= len(places)
            and places[number - 1] not in gone
            and (number in problems or surplus > 0)
        ):
            id_, index = places[number - 1]
            gone.add((id_, index))
            surplus -= sizes[id_][index]
    shorter = [
        without(s, {i for id_, i in gone if id_ == s["id"]}, state["brief"]["language"]) for s in window
    ]
    update["sections"] = outline.replaced(state["sections"], *shorter)
    saved = outline.length(state) - outline.length(after(state, update))
    return reported(
        f"Gave {counted(len(window), 'section')} a last read, and cut {counted(saved, 'word')}", update
    )


def _window(state: AgencyState) -> list[Section]:
    window: list[Section] = []
    tokens = 0
    for section in state["sections"][state["read_to"] :]:
        if (tokens := tokens + estimate_tokens(section["text"])) > WINDOW_TOKENS and window:
            break
        window.append(section)
    return window


def _ask(state: AgencyState, desk: Desk, window: list[Section], places: list[Place], surplus: int) -> Reading:
    def shown(section: Section) -> str:
        units = sentences(section["text"])
        marked = {
            i: f"{{{n}}} {units[i].text}" for n, (id_, i) in enumerate(places, 1) if id_ == section["id"]
        }
        heading = f"## {section['heading']}\n\n" if section["heading"] else ""
        return heading + strip_cites(rewrite(section["text"], marked))

    text = "\n\n".join(map(shown, window))
    request = prompts.request(
        "last_read", "fast", state, reply_tokens=160, schema=schema_of(Reading), text=text, surplus=surplus
    )
    return desk.model.ask(request, lambda reply: parsed(Reading, reply))
