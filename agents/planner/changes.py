"""What each kind of change does to the piece. Code moves and removes text, so none of it is lost."""

from collections.abc import Sequence
from typing import NamedTuple

from agents.asks import Ask, Rewrite
from agents.editor.checking import verdicts_on
from agents.piece.apply import apply
from agents.piece.edits import Edit, Insert, Move, Remove, Replace, SetField
from agents.piece.posts import as_posts
from agents.piece.types import Block, Piece, Plan, Section, Span, failed, new_section, new_sentence
from agents.piece.walk import (
    blocks_in,
    is_written,
    numbered,
    paragraphs,
    preface,
    sentences_in,
    subsections,
    walk,
    words_in_blocks,
)
from agents.planner.requests import Change, UserRequest
from agents.ports import Ports
from agents.prompts.notation import plain_line
from agents.state import AgencyState, Update, after, new_chapter
from agents.text.likeness import share_in
from agents.text.words import counted
from agents.user_edits import edited_by_user

MOST_WORDS = 1500
"""What one call writes within a free quota."""
QUOTED = 0.8


class Refused(Exception):
    """The change cannot be made. The message tells the user why."""


class Made(NamedTuple):
    update: Update
    said: str = ""
    """What was done, in a few words. Empty for a rewrite, which is only queued."""


def made(state: AgencyState, ports: Ports, seen: Piece, change: Change, request: UserRequest) -> Made:
    """The numbers in `change` are those of the piece as the Planner has `seen` it."""
    if change.action not in ("rewrite", "add_after", "move", "remove", "picture"):
        return _line_set(state, ports, seen, change, request)
    section = _section(state["piece"], seen, change.section)
    if change.action == "add_after":
        return _section_added(state, ports, section, change, request)
    if change.action == "picture":
        return _picture_added(state, section, change)
    own = paragraphs(_section(seen, seen, change.section)["blocks"])
    is_anchored = change.action == "rewrite" and change.section in request.sections and not change.paragraphs
    numbers = sorted(set(request.paragraphs if is_anchored else change.paragraphs))
    chosen = [own[number - 1] for number in numbers if 0 < number <= len(own)]
    if change.action == "rewrite":
        # A post is rewritten whole, since it is held to its limit.
        return _to_rewrite(state, ports, section, [] if "platform" in section else chosen, change, request)
    if len(chosen) < len(numbers):
        raise Refused("A change concerns a paragraph that is not there, so it is not made.")
    if change.action == "remove":
        return _removed(state, section, chosen, change.quote)
    if chosen or not section["heading"]["text"]:
        return _paragraphs_moved(
            state, section, chosen or own, _section(state["piece"], seen, change.to), change
        )
    return _section_moved(
        state, section, _section(state["piece"], seen, change.to) if change.to > 0 else None
    )


def name_of(section: Section, count: int = 0) -> str:
    """Of the section, or of `count` of its paragraphs."""
    name = f"“{section['heading']['text']}”" if section["heading"]["text"] else "the opening"
    return f"{counted(count, 'paragraph')} of {name}" if count else name


def no_such_section(piece: Piece, wanted: Sequence[int]) -> str:
    """What to tell a user who named a section that is not there."""
    numbers = numbered(piece)
    listed = "; ".join(
        f"{n} {section['heading']['text'] or '(the opening)'}" for n, section in numbers.items()
    )
    return next(
        (f"There is no section {n}. The sections are: {listed}" for n in wanted if n not in numbers), ""
    )


def queued(state: AgencyState, rewrite: Rewrite) -> Update:
    ask = _ask(state)
    return {"ask": {**ask, "rewrites": [*ask.get("rewrites", []), rewrite]}}


def note_of(request: UserRequest, instruction: str) -> str:
    """The user's own words go along, in case the Planner lost something of them."""
    about = f"About “{request.anchor[:600]}”, and nothing else, the" if request.anchor else "The"
    meaning = instruction.strip() and f"\nWhat that means here: {instruction}"
    return f"{about} client says: {request.text}{meaning}"


def _ask(state: AgencyState) -> Ask:
    assert state["ask"]
    return state["ask"]


def _section(piece: Piece, seen: Piece, number: int) -> Section:
    # A short piece is one section, which is also its opening.
    number = number if seen["sections"][1:] else number or 1
    if missing := no_such_section(seen, [number]):
        raise Refused(missing)
    if found := [section for section in piece["sections"] if section["id"] == numbered(seen)[number]["id"]]:
        return found[0]
    raise Refused("A change concerns a section that is no longer there, so it is not made.")


def _family(piece: Piece, section: Section) -> list[Section]:
    return [section, *subsections(piece, section)]


def _line_set(state: AgencyState, ports: Ports, seen: Piece, change: Change, request: UserRequest) -> Made:
    """Words that the user dictated are theirs. The model's own are used only if they pass the checks."""
    piece, text = state["piece"], plain_line(change.heading)
    edit: Edit
    if change.action == "rename":
        section = _section(piece, seen, change.section)
        old, said = section["heading"], f"renamed {name_of(section)} to “{text}”"
        edit = Replace(old["id"], new_sentence(text))
    else:
        name = "title" if change.action == "retitle" else change.action
        if name not in ("title", *piece["fields"], *state["brief"]["format"]["fields"]):
            raise Refused(f"This piece has no {name.replace('_', ' ')} to change.")
        old = piece["title"] if name == "title" else piece["fields"].get(name, new_sentence(""))
        edit, said = SetField(name, text), f"changed the {name.replace('_', ' ')} to “{text}”"
    if text.casefold() in request.text.casefold():
        return Made({"piece": apply(piece, [edit], by="user")}, said)
    if old["author"] in ("user", "client"):
        raise Refused(f"You wrote “{old['text']}”, so it stays. To change it, give the exact new words.")
    piece = apply(piece, [edit], by="model", unlocked=[old["id"]])
    ids = [each.sentence["id"] for each in walk(piece) if not each.block and each.sentence["text"] == text]
    verdicts = verdicts_on(after(state, {"piece": piece}), ports, ids)
    if not text or any(failed(each.verdict) for each in verdicts):
        raise Refused(f"“{text}” did not pass the checks, so it is not used.")
    return Made({"piece": apply(piece, verdicts, by="model")}, said)


def _removed(state: AgencyState, section: Section, chosen: Sequence[list[Block]], quote: str) -> Made:
    blocks = [block for paragraph in chosen for block in paragraph]
    if quote.strip():
        ids = [
            s["id"] for s in sentences_in(blocks or section["blocks"]) if share_in(s["text"], quote) >= QUOTED
        ]
        if not ids:
            raise Refused(f"No whole sentence reads “{quote}”, so nothing is removed. Ask for a rewrite.")
        what = f"{counted(len(ids), 'sentence')} of {name_of(section)}"
    else:
        ids, what = (
            [node["id"] for node in blocks or _family(state["piece"], section)],
            name_of(section, len(chosen)),
        )
    return Made(_restructured(state, section, [Remove(id_) for id_ in ids]), f"removed {what}")


def _paragraphs_moved(
    state: AgencyState, section: Section, chosen: Sequence[list[Block]], target: Section, change: Change
) -> Made:
    present = {block["id"] for block in blocks_in(state["piece"]["sections"])}
    ids = [block["id"] for paragraph in chosen for block in paragraph if block["id"] in present]
    after = _place([block for block in target["blocks"] if block["id"] not in ids], change.position)
    moves = [Move(id_, target["id"], above) for id_, above in zip(ids, [after, *ids], strict=False)]
    said = f"moved {name_of(section, len(chosen))} to {name_of(target)}"
    return Made(_restructured(state, section, moves), said)


def _place(blocks: Sequence[Block], position: int) -> str:
    """The id of the block after which a paragraph goes to have this number. With none, it goes last."""
    above = paragraphs(blocks)[: position - 1 if position > 0 else None]
    return above[-1][-1]["id"] if above else ""


def _restructured(state: AgencyState, section: Section, edits: Sequence[Edit]) -> Update:
    """A section that has lost all its text loses its heading too."""
    piece = apply(state["piece"], edits, by="user")
    if not is_written(piece) and not state["chapters"]:
        raise Refused("That would leave nothing of the piece, so it is not removed.")
    left = [each for each in piece["sections"][1:] if each["id"] == section["id"]]
    emptied = [Remove(each["id"]) for each in left if not (each["blocks"] or subsections(piece, each))]
    return edited_by_user(state, [*edits, *emptied])


def _section_moved(state: AgencyState, section: Section, previous: Section | None) -> Made:
    piece = state["piece"]
    ids = [each["id"] for each in _family(piece, section)]
    if previous and previous["id"] in ids:
        raise Refused(f"{name_of(section)} cannot be moved into itself.")
    above = preface(piece) if previous is None else [previous]
    if previous and section["level"] <= previous["level"]:
        above = [each for each in _family(piece, previous) if each["id"] not in ids]
    edits: list[Edit] = [
        Move(id_, "", after) for id_, after in zip(ids, [above[-1]["id"], *ids], strict=False)
    ]
    edits += [Replace(section["id"], {**section, "level": 2})] * (previous is None)
    return Made({"piece": apply(piece, edits, by="user")}, f"moved {name_of(section)}")


def _picture_added(state: AgencyState, section: Section, change: Change) -> Made:
    """A model may choose among the files that the user named, and never name one itself."""
    if not (path := _ask(state).get("pictures", {}).get(change.heading.strip())):
        raise Refused("No picture is added. Give the path of a picture file that exists, in the request.")
    alt = (
        plain_line(change.instruction).translate({ord("["): "(", ord("]"): ")"}) or section["heading"]["text"]
    )
    figure: Block = {
        "id": "",
        "kind": "figure",
        "source": path,
        "sentences": [new_sentence(alt or "Picture")],
    }
    edit = Insert(figure, section["id"], _place(section["blocks"], change.position))
    return Made({"piece": apply(state["piece"], [edit], by="user")}, f"added a picture to {name_of(section)}")


def _section_added(
    state: AgencyState, ports: Ports, previous: Section, change: Change, request: UserRequest
) -> Made:
    piece, platforms = state["piece"], {each["name"]: each["words"] for each in state["brief"]["platforms"]}
    new = new_section(plain_line(change.heading), level=previous["level"])
    usual = min(state["brief"]["format"]["section_words"], state["target"] // 2)
    words = words_in_blocks(previous["blocks"] if previous["heading"]["text"] else []) or usual
    if posts := [section for section in piece["sections"] if "platform" in section]:
        [new] = as_posts({**piece, "sections": [new]}, list(platforms))["sections"]
        new["platform"] = new.get("platform") or previous.get("platform") or posts[0]["platform"]
        previous = previous if "platform" in previous else preface(piece)[-1]
        words = platforms.get(new["platform"], words)
    new["plan"] = _plan(state, ports, new, change, request, words)
    longer = apply(piece, [Insert(new, "", _family(piece, previous)[-1]["id"])], by="model")
    known = {section["id"] for section in piece["sections"]}
    ids = [section["id"] for section in longer["sections"] if section["id"] not in known]
    chapter = new_chapter(ids, new["plan"]["words"], request.text)
    return Made({"piece": longer, "chapters": [*state["chapters"], chapter]}, f"added {name_of(new)}")


def _plan(
    state: AgencyState, ports: Ports, section: Section, change: Change, request: UserRequest, words: int
) -> Plan:
    brought = ports.library.passages(_ask(state)["brought"]).values()
    return {
        "aim": change.instruction or request.text,
        "words": min(change.length or words, MOST_WORDS),
        "parts": [Span(source=each.source, first=each.position, last=each.position) for each in brought],
        "queries": list(filter(None, [change.search, section["heading"]["text"]])),
    }


def _to_rewrite(
    state: AgencyState,
    ports: Ports,
    section: Section,
    chosen: Sequence[list[Block]],
    change: Change,
    request: UserRequest,
) -> Made:
    piece = state["piece"]
    blocks = [block for paragraph in chosen for block in paragraph] or section["blocks"]
    if blocks := blocks or blocks_in(subsections(piece, section)):
        # A length with no paragraphs named is that of the section, though a comment narrows the work.
        scale = change.length / max(
            1, words_in_blocks(blocks if change.paragraphs else section["blocks"] or blocks)
        )
        ids, note = [block["id"] for block in blocks], note_of(request, change.instruction)
        rewrite = Rewrite(blocks=ids, note=note, search=change.search, scale=scale, comment=request.comment)
        return Made(queued(state, rewrite))
    if "plan" in section:
        return Made({}, f"noted that for {name_of(section)}")
    # The user typed a heading, and asks for its text.
    plan = _plan(state, ports, section, change, request, state["brief"]["format"]["section_words"])
    update: Update = {
        "piece": apply(piece, [Replace(section["id"], {**section, "plan": plan})], by="model"),
        "chapters": [*state["chapters"], new_chapter([section["id"]], plan["words"], request.text)],
    }
    return Made(update, f"wrote {name_of(section)}")
