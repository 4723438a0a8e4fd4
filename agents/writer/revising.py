"""The Writer rewrites the paragraphs that a request is about. If nothing of that passes, they stay."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agents import prompts
from agents.asks import Ask, Rewrite, noted
from agents.editor.checking import verdicts_on
from agents.evidence import for_a_rewrite
from agents.excerpts import first_words
from agents.overview import overview
from agents.piece.apply import apply
from agents.piece.markdown import blocks_markdown, marked
from agents.piece.types import Block, Piece, Section, failed
from agents.piece.walk import blocks_in, numbered, paragraphs, sentences_in, walk, words_in_blocks
from agents.planner.changes import MOST_WORDS, name_of
from agents.planner.requests import LEAST_WORDS
from agents.ports import NoGoodReply, Ports, Rejected, Reply, TooLarge
from agents.retrieval import notes_of
from agents.rewriting import Fix, paragraphs_of, with_fixes
from agents.state import AgencyState, Update, after, new_chapter, reported
from agents.text.words import estimate_tokens, words_to_tokens

WORDS_A_CALL = 700
OTHER_TOKENS = 4300
"""What a request takes beside the piece, the present text and the reply: mostly evidence and reasoning."""
SPARE_WORDS = 150
TRIES = 2


class Stretch(NamedTuple):
    """Paragraphs that stand together and wait for the same rewrites."""

    section: Section
    blocks: list[Block]
    rewrites: list[Rewrite]

    @property
    def words(self) -> int:
        """The length that was asked for, or 0."""
        scale = next((each["scale"] for each in self.rewrites if each["scale"]), 0)
        return min(MOST_WORDS, max(LEAST_WORDS, round(scale * words_in_blocks(self.blocks)))) if scale else 0


class StaysAsItWas(Exception):
    """The message says why."""


def _rewritten(state: AgencyState, ports: Ports, part: Stretch) -> Update:
    complaints: list[str] = []
    for _ in range(TRIES):
        piece = _written(state, ports, part, complaints)
        old = {(each.sentence["id"], each.sentence["text"]) for each in walk(state["piece"])}
        new = {
            s["id"]: s["text"]
            for s, *_ in walk(piece)
            if (s["id"], s["text"]) not in old and not s["verdict"]
        }
        verdicts = verdicts_on(after(state, {"piece": piece}), ports, new) if new else []
        faults = [each for each in verdicts if failed(each.verdict)]
        if not faults or any(each.verdict and each.verdict["ruling"] == "supported" for each in verdicts):
            return {"piece": apply(piece, verdicts, by="model")}
        complaints = [f"“{new[f.id][:200]}” {f.verdict.get('reason', '')}" for f in faults[:4] if f.verdict]
    raise StaysAsItWas("No new wording passed the checks")


def rewrite(
    state: AgencyState, ports: Ports, writer: Callable[[AgencyState, Ports, Stretch], Update] = _rewritten
) -> Update:
    """One part a step."""
    ask = state["ask"]
    assert ask
    if not (part := _next_part(state["piece"], ask)):
        return reported("Found nothing left to rewrite", {"ask": None})
    count = len(paragraphs(part.blocks))
    what = name_of(part.section, 0 if part.blocks == part.section["blocks"] else count)
    try:
        update = writer(state, ports, part)
        if _text(update["piece"]) == _text(state["piece"]):
            raise StaysAsItWas("The Writer changed nothing")
        said = f"Rewrote {what}."
    except StaysAsItWas as cause:
        update, said = {}, f"{cause}, so {what} stays as it was."
    owners = ("user",) if update else ("user", "client")
    theirs = [first_words(s["text"], 12) for s in sentences_in(part.blocks) if s["author"] in owners]
    kept = [
        f"Your own words stay as written, such as “{text}”. Edit the file to change them."
        for text in theirs[:1]
    ]
    asking = {each["comment"] for each in part.rewrites}
    comments = [
        noted(comment, " ".join([said, *kept]), is_done=bool(update)) if index in asking else comment
        for index, comment in enumerate(state["comments"])
    ]
    caveats = list(dict.fromkeys([*state["caveats"], *([] if update else [said]), *kept]))
    update |= {"ask": _without(ask, part), "comments": comments, "caveats": caveats, "stage": "drafting"}
    return reported(said.rstrip("."), update)


def _text(piece: Piece) -> str:
    return blocks_markdown(blocks_in(piece["sections"]))


def _next_part(piece: Piece, ask: Ask) -> Stretch | None:
    waiting = [(set(each["blocks"]), each) for each in ask.get("rewrites", [])]
    for section in piece["sections"]:
        part = None
        for blocks in paragraphs(section["blocks"]):
            own = [each for ids, each in waiting if any(block["id"] in ids for block in blocks)]
            if part and (own != part.rewrites or _is_too_long(Stretch(section, part.blocks + blocks, own))):
                break
            part = Stretch(section, (part.blocks if part else []) + blocks, own) if own else None
        if part:
            return part
    return None


def _is_too_long(part: Stretch) -> bool:
    return words_in_blocks(part.blocks) > WORDS_A_CALL or part.words >= MOST_WORDS


def _without(ask: Ask, part: Stretch) -> Ask | None:
    done = {block["id"] for block in part.blocks}
    left: list[Rewrite] = [
        {**each, "blocks": ids}
        for each in ask.get("rewrites", [])
        if (ids := [id_ for id_ in each["blocks"] if id_ not in done])
    ]
    return {**ask, "rewrites": left} if left else None


def _written(state: AgencyState, ports: Ports, part: Stretch, complaints: Sequence[str]) -> Piece:
    piece, sentences = state["piece"], sentences_in(part.blocks)
    theirs = [sentence["text"] for sentence in sentences if sentence["author"] in ("user", "client")]
    text, note = blocks_markdown(part.blocks), "\n".join(each["note"] for each in part.rewrites)
    words = words_in_blocks(part.blocks)
    reply_tokens = words_to_tokens((part.words or words) + SPARE_WORDS, state["brief"]["language"])
    room = (
        ports.model.room(state["tier"])
        - OTHER_TOKENS
        - estimate_tokens(text + note)
        - round(1.4 * reply_tokens)
    )
    [number] = (n for n, section in numbered(piece).items() if section["id"] == part.section["id"])
    request = prompts.request(
        "rewrite",
        state["tier"],
        state,
        reply_tokens=reply_tokens,
        evidence=for_a_rewrite(state, ports, part.section, part.blocks, part.rewrites),
        overview=overview(state, room, note, [number], marked),
        notes=notes_of(state, ports),
        chapter=new_chapter([part.section["id"]], words),
        number=number,
        platform=next(
            (p for p in state["brief"]["platforms"] if p["name"] == part.section.get("platform")), None
        ),
        present=text,
        note=note,
        theirs=theirs,
        complaints=complaints,
        wanted=part.words,
        words=words,
    )
    listed, ids = paragraphs_of([part.section]), {block["id"] for block in part.blocks}
    places = [place for place, paragraph in enumerate(listed, 1) if paragraph.id in ids]

    def accept(reply: Reply) -> Piece:
        written = reply.text.strip()
        # The heading is not the Writer's to change.
        written = written.partition("\n")[2] if written.startswith(("# ", "## ")) else written
        if not written.strip():
            raise Rejected("It held no text.")
        fix = Fix(first=places[0], last=places[-1], text=written)
        return with_fixes(state, listed, [fix], reply.sent, [sentence["id"] for sentence in sentences])

    try:
        return ports.model.ask(request, accept)
    except (NoGoodReply, TooLarge) as error:
        cause = (
            "It is too long for one request"
            if isinstance(error, TooLarge)
            else "The model gave no usable text"
        )
        raise StaysAsItWas(cause) from error
