"""What a translation is to be made from, and the work that this leaves it."""

from collections.abc import Mapping
from dataclasses import dataclass

from agents.asks import new_ask
from agents.brief import Brief
from agents.piece.apply import apply
from agents.piece.edits import Remove
from agents.piece.types import Piece, empty_piece, own_entries
from agents.piece.walk import walk
from agents.ports import Passage
from agents.stale.changes import is_among
from agents.state import AgencyState, Update, first_state
from agents.translator.faults import terms_in
from agents.translator.following import followed, labels_in, translatable
from agents.translator.types import DueLine, Translation


@dataclass(frozen=True)
class Original:
    """A finished piece, and what the client's file says of the language that it is to be put in."""

    state: AgencyState
    passages: Mapping[str, Passage]
    terms: dict[str, str]
    required: list[str]

    @property
    def call_to_action(self) -> str:
        """The client's own translation of it, if the piece has it."""
        brief = self.state["brief"]
        return self.terms.get(brief["call_to_action"], "") * brief["format"]["call_to_action"]

    @property
    def piece(self) -> Piece:
        """Without the client's lines that code places in the translation."""
        brief, piece = self.state["brief"], self.state["piece"]
        lines = [*brief["required"], *[brief["call_to_action"]] * bool(self.call_to_action)]
        theirs = [s for s, *_ in walk(piece) if s["author"] == "client" and is_among(s["text"], lines)]
        return apply(piece, [Remove(sentence["id"]) for sentence in theirs], by="client")

    def in_brief(self, brief: Brief) -> Brief:
        """A call to action that the user took out of the translation stays out, until it changes."""
        is_wanted = brief["format"]["call_to_action"] or self.call_to_action != brief["call_to_action"]
        return {
            **brief,
            "format": {**brief["format"], "call_to_action": bool(self.call_to_action) and is_wanted},
            "call_to_action": self.call_to_action or self.state["brief"]["call_to_action"],
            "required": self.required,
        }


def untranslated(original: AgencyState, language: str, variety: str) -> AgencyState:
    """The state of a new translation. It holds no word yet, so that all of its original is a change."""
    brief = original["brief"]
    state = first_state({**brief, "language": language, "variety": variety, "keyword": ""}, review=False)
    nothing: Piece = {**empty_piece(), "title": {**empty_piece()["title"], "id": ""}, "sections": []}
    return {
        **state,
        "tier": original["tier"],
        "room": original["room"],
        "subject": original["subject"],
        "found": original["found"],
        "glance": original["glance"],
        "shared": original["shared"],
        "withheld": original["withheld"],
        "instructions": original["instructions"],
        "piece": {
            **nothing,
            "wording": own_entries(original["piece"]),
            "cuts": [cut for cut in original["piece"]["cuts"] if cut["by"] == "user"],
        },
        "translation": Translation(original=nothing, language="", terms={}, labels={}, lines=[]),
    }


def left_lines(state: AgencyState) -> list[DueLine]:
    """Those that stand in the original's words because no try passed."""
    if not (translation := state.get("translation")):
        return []
    texts = {each.sentence["id"]: each.sentence["text"] for each in walk(state["piece"])}
    return [
        line
        for line in translation["lines"]
        if line["stage"] == "left" and (not line["id"] or texts.get(line["id"]) == line["original"])
    ]


def due_lines(state: AgencyState, original: Original) -> list[DueLine]:
    """What is new or changed in the original, has a term that was changed, or failed last time."""
    translation, now = state["translation"], original.piece
    then, own = translatable(translation["original"]), translatable(state["piece"])
    left = {line["id"] for line in left_lines(state)}
    terms = dict(original.terms.items() - translation["terms"].items())
    due = [
        (id_, sentence["text"], own[id_]["text"] if id_ in own and id_ not in left else "")
        for id_, sentence in translatable(now).items()
        if id_ in left
        or id_ not in then
        or then[id_]["text"] != sentence["text"]
        or (id_ in own and own[id_]["author"] == sentence["author"] and terms_in(sentence["text"], terms))
    ]
    labels = labels_in(now, original.passages)
    due += [("", each, "") for each in labels if each not in translation["labels"] or terms_in(each, terms)]
    return [
        DueLine(id=id_, original=words, text=text, fault="", tries=0, stage="translate")
        for id_, words, text in due
    ]


def to_translate(state: AgencyState, original: Original, ids: Mapping[str, str]) -> Update:
    """`ids` are the translation's ids for the original's passages."""
    translation, now, lines = state["translation"], original.piece, due_lines(state, original)
    piece = followed(state["piece"], translation["original"], now, {line["id"] for line in lines}, ids)
    return {
        "stage": "translating",
        "ask": new_ask("refresh") if state["step"] else None,
        "brief": original.in_brief(state["brief"]),
        "piece": piece,
        "caveats": _overtaken(state, piece),
        "translation": {
            **translation,
            "original": now,
            "language": original.state["brief"]["language"],
            "terms": original.terms,
            "lines": lines,
        },
    }


def _overtaken(state: AgencyState, piece: Piece) -> list[str]:
    """Of the words that the translation gained by itself, those whose original has changed since."""
    then = translatable(state["translation"]["original"])
    now, caveats = {each.sentence["id"]: each for each in walk(piece)}, []
    for sentence, _, block, _ in walk(state["piece"]):
        was, found = then.get(sentence["id"]), now.get(sentence["id"])
        is_theirs = sentence["author"] == "user" and (not was or was["author"] != "user")
        if is_theirs and (not found or found.sentence["text"] != sentence["text"]):
            caveats.append(f"The original has changed where you wrote “{sentence['text']}”. Read it again.")
        elif not was and found and found.block != block and sentence["author"] != "client":
            caveats.append(f"The original has changed beside “{sentence['text']}”, which is kept. Check it.")
    return caveats
