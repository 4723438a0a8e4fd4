"""The Editor reads a chapter as its reader would, mends its worst faults, and fits its length."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import Field, create_model

from agents import outline
from agents.brief import traits
from agents.checks.length import characters_over, trimmed
from agents.editor.ending import missing_facts
from agents.editor.fields import wanted_fields, with_fields
from agents.piece.types import Piece
from agents.piece.walk import cited, label, words_in_sections
from agents.ports import NoGoodReply, Passage, Ports, Reply, TooLarge
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.retrieval import up_to
from agents.rewriting import Addition, Fix, ShownParagraph, paragraphs_of, shown, with_fixes
from agents.state import AgencyState, Update, after, reported, warned
from agents.text.words import counted, words_to_tokens
from agents.writer.drafting import chapter_request, material

TOLERANCE = 0.08
LOOSE_TOLERANCE = 0.2
"""For a chapter whose difference a later one can make up, or that the user did not measure."""
MOST_FITS = 3
MOST_UNUSED = 10_000
EDITS_SHARE = 0.15
"""Of a request, what the changed paragraphs may take. The draft and its notes need the rest."""


class Resized(Shape):
    fixes: list[Fix]
    additions: list[Addition] = Field(default_factory=list)


class Criticism(Shape):
    problems: list[str] = Field(default_factory=list)


R = TypeVar("R", bound=Resized)


def edit(state: AgencyState, ports: Ports) -> Update:
    names = wanted_fields(state)
    # The criticism comes first in the reply, so that the mending follows from it.
    shape = create_model("Edited", __base__=(Resized, Criticism), **dict.fromkeys(names, (str, "")))  # type: ignore[call-overload]
    where = label(state["piece"], *outline.sections_in_hand(state))
    try:
        reply, piece = _ask("edit", shape, state, ports, _most_needed(state, material(state, ports)))
    except (NoGoodReply, TooLarge):
        warnings = warned(state, f"The model gave no usable edits, so {where} stands as it was drafted.")
        update: Update = {"chapters": outline.with_chapter(state, stage="fit"), "warnings": warnings}
        return reported(f"Left {where} as it was", update)
    piece = with_fields(piece, {name: getattr(reply, name) for name in names})
    chapters = outline.with_chapter(state, stage="fit", sections=outline.sections_now(state, piece))
    changes = counted(len(reply.fixes) + len(reply.additions), "change")
    return reported(f"Edited {where}: {changes}", {"piece": piece, "chapters": chapters})


def _most_needed(state: AgencyState, evidence: dict[str, Passage]) -> dict[str, Passage]:
    """What is cited, and the best of the rest. The Editor need not read all that the Writer chose from."""
    used = set(cited(state["piece"]))
    best = up_to((passage for id_, passage in evidence.items() if id_ not in used), MOST_UNUSED)
    return {id_: passage for id_, passage in evidence.items() if id_ in used or passage in best}


def is_off_length(state: AgencyState) -> bool:
    if not outline.sections_in_hand(state) or state["chapters"][0]["fits"] >= MOST_FITS:
        return False
    return bool(_long_posts(state, state["piece"])) or abs(_shortfall(state, state["piece"])) > _slack(state)


def fit_length(state: AgencyState, ports: Ports) -> Update:
    """Ask for the difference. Code trims only what a model has failed to shorten."""
    chapter, old = state["chapters"][0], state["piece"]
    was = _shortfall(state, old)
    unused = {*chapter["evidence"]} - {*cited(old)} if was > 0 else set()
    pool = ports.library.passages(chapter["evidence"]) | material(state, ports)
    # What was noted comes first, and then what was read and not noted.
    evidence = {id_: pool[id_] for id_ in (*material(state, ports), *pool) if id_ in unused}
    evidence = evidence or (material(state, ports) if was > 0 else {})
    try:
        piece = _ask("resize", Resized, state, ports, _most_needed(state, evidence))[1]
    except (NoGoodReply, TooLarge):
        piece = old
    now, ids = _shortfall(state, piece), outline.sections_now(state, piece)
    # A model that makes up little of the difference has no more to give.
    before, behind = (abs(_shortfall(state, p)) + sum(_long_posts(state, p).values()) for p in (old, piece))
    fits = chapter["fits"] + 1 if behind < 0.8 * before else MOST_FITS
    if fits == MOST_FITS and -now > _slack(state):
        piece = trimmed(piece, ids, round(-now - _slack(state) / 2))
    update: Update = {"piece": piece, "chapters": outline.with_chapter(state, fits=fits, sections=ids)}
    sections = outline.sections_in_hand(after(state, update))
    return reported(
        f"Brought {label(piece, *sections)} to {counted(words_in_sections(sections), 'word')}", update
    )


def _shortfall(state: AgencyState, piece: Piece) -> int:
    if traits(state["brief"]["format"]).posts:
        return 0
    ids = outline.sections_now(state, piece)
    return state["chapters"][0]["words"] - words_in_sections(s for s in piece["sections"] if s["id"] in ids)


def _slack(state: AgencyState) -> float:
    chapter = state["chapters"][0]
    if state["chapters"][1:] or chapter["request"]:
        return LOOSE_TOLERANCE * chapter["words"]
    return TOLERANCE * max(chapter["words"], state["target"] / 2)


def _long_posts(state: AgencyState, piece: Piece) -> dict[str, int]:
    """By heading, the characters that a post has too many."""
    own = outline.sections_in_hand(after(state, {"piece": piece}))
    return {s["heading"]["text"]: over for s in own if (over := characters_over(s, state["brief"])) > 0}


def _ask(
    name: str, shape: type[R], state: AgencyState, ports: Ports, evidence: dict[str, Passage]
) -> tuple[R, Piece]:
    sections, language = outline.sections_in_hand(state), state["brief"]["language"]
    listed, words, shortfall = (
        paragraphs_of(sections),
        words_in_sections(sections),
        _shortfall(state, state["piece"]),
    )
    shortfall = shortfall if abs(shortfall) > _slack(state) / 2 else 0
    needed = words + max(0, shortfall) if name == "edit" else 2 * abs(shortfall) or words
    reply_tokens = int(min(words_to_tokens(needed, language) + 350, state["room"] * EDITS_SHARE))
    request = chapter_request(
        name,
        state,
        ports,
        evidence,
        reply_tokens=reply_tokens,
        schema=schema_of(shape),
        draft=shown(listed),
        words=words,
        shortfall=shortfall,
        has_room=reply_tokens >= words_to_tokens(words, language),
        most=len(listed) * reply_tokens // max(1, words_to_tokens(words, language) + 350),
        fields=wanted_fields(state),
        missing=missing_facts(state),
        long_posts=_long_posts(state, state["piece"]).items(),
    )

    def accept(reply: Reply) -> tuple[R, Piece]:
        changes = parsed(shape, reply)
        return changes, _changed(state, listed, changes, {*reply.sent, *state["chapters"][0]["evidence"]})

    return ports.model.ask(request, accept)


def _changed(state: AgencyState, listed: Sequence[ShownParagraph], reply: Resized, known: set[str]) -> Piece:
    """Additions are taken one by one, for as long as they do not make the chapter too long."""
    is_fixed = outline.has_fixed_headings(state)
    fixes = [
        fix
        for fix in reply.fixes
        if not is_fixed or all(each.blocks for each in listed[fix.first - 1 : max(fix.first, fix.last)])
    ]
    piece = with_fixes(state, listed, fixes, known)
    for count in range(1, len(reply.additions) + 1):
        longer = with_fixes(state, listed, [*fixes, *reply.additions[:count]], known)
        if -_shortfall(state, longer) > max(_slack(state), _shortfall(state, piece)):
            break
        piece = longer
    return piece
