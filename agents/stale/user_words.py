"""What the user said, brought up to date. It outranks a passage, so "in March" would fail every "April"."""

from collections.abc import Iterator, Sequence

from agents.asks import StaleLine, Superseded, current_ids
from agents.piece.types import new_sentence
from agents.piece.walk import Located
from agents.ports import Passage, Ports
from agents.retrieval import notes_of
from agents.stale.rulings import rulings_on
from agents.stale.suspects import Suspect, figures_in
from agents.state import AgencyState, Update
from agents.text.sentences import split_sentences
from agents.text.words import one_line, terms


def as_said_today(
    state: AgencyState, ports: Ports, stale: Sequence[tuple[Located, StaleLine]]
) -> tuple[Update, list[Superseded]]:
    """Also returns what became of the passages of the user's notes."""
    brief, library, language = state["brief"], ports.library, state["brief"]["language"]
    lost = {value for _, line in stale for text in line["lost"] for value in figures_in(text, language)}

    def is_old(text: str) -> bool:
        return not lost.isdisjoint(figures_in(text, language))

    today = {}
    for suspect, standing in rulings_on(ports, list(_suspects(state, ports, stale)), since=True):
        text = suspect.sentence["text"]
        if standing and standing.ruling in ("contradicted", "gone"):
            today[text] = one_line(standing.proposal)
        elif is_old(text):
            today[text] = ""

    def renewed(text: str) -> str:
        for sentence in _sentences([text]):
            text = text.replace(sentence, today.get(sentence, sentence))
        return text.strip()

    notes, superseded = renewed(brief["notes"]), list[Superseded]()
    if notes != brief["notes"].strip():
        now = library.keep(library.notes(notes))
        superseded = [{"passage": id_, "successors": now} for id_ in notes_of(state, ports)]
    topic = renewed(brief["topic"]) or " ".join(word for word in brief["topic"].split() if not is_old(word))
    return {
        "brief": {**brief, "topic": topic, "notes": notes, "keyword": renewed(brief["keyword"])},
        "shared": current_ids(state["shared"], superseded),
        "angle": renewed(state["angle"]),
        "direction": [*filter(None, map(renewed, state["direction"]))],
        "instructions": [*filter(None, map(renewed, state["instructions"]))],
    }, superseded


def _suspects(
    state: AgencyState, ports: Ports, stale: Sequence[tuple[Located, StaleLine]]
) -> Iterator[Suspect]:
    """The user's sentences that share a word with what has become untrue."""
    brief, language = state["brief"], state["brief"]["language"] or "en"
    untrue = [
        {*terms(f"{at.sentence['text']} {line['was']}", language)}
        - {*terms(f"{line['proposal']} {line['now']}", language)}
        for at, line in stale
    ]
    said = [brief["topic"], brief["keyword"], brief["notes"], state["angle"]]
    for text in dict.fromkeys(_sentences([*said, *state["direction"], *state["instructions"]])):
        if any(shared := [len(words.intersection(terms(text, language))) for words in untrue]):
            _, line = stale[shared.index(max(shared))]
            news = tuple(ports.library.passages(line["passages"][:2]).values())
            gone = (Passage(line["was"], "", ""),) if line["was"] else ()
            yield Suspect(Located(new_sentence(text)), "the facts in a client's brief", news=news, gone=gone)


def _sentences(texts: Sequence[str]) -> Iterator[str]:
    return (each for text in texts for line in text.splitlines() for each in split_sentences(line))
