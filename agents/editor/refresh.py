"""The Editor brings a piece up to date with its sources. Every sentence that is still true stays as it is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agents import prompts
from agents.asks import StaleLine, Superseded, current_ids
from agents.data.dataset import run_again
from agents.data.results import tables_in
from agents.instructions import required_sentences
from agents.piece.apply import apply, same_words
from agents.piece.edits import Edit, Remove, Replace, SetField, SetVerdict
from agents.piece.markdown import block_markdown, unmarked
from agents.piece.marks import take_marks
from agents.piece.parse import as_row, cells
from agents.piece.types import CHART, Author, Piece
from agents.piece.walk import Located, blocks_in, cited, walk
from agents.ports import NoGoodReply, Ports, TooLarge
from agents.prompts.notation import plain_line, tidy_marks
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.retrieval import notes_of, usable
from agents.stale import changes
from agents.stale.rulings import by_code, in_batches, rule_on, stale_line, unsure
from agents.stale.suspects import figures_in, suspects_in
from agents.state import AgencyState, Update, reported
from agents.text.likeness import likeness
from agents.text.sentences import split_sentences
from agents.text.words import counted, estimate_tokens, one_line, terms

LINES_A_CALL = 12
NEARLY_A_QUOTATION = 0.7


class NewLine(Shape):
    number: int
    text: str


class Refreshed(Shape):
    fixes: list[NewLine]


class _Line(NamedTuple):
    """What the model is asked to bring up to date: a sentence of the piece, or one that the user said."""

    text: str
    place: str
    around: str
    stale: StaleLine


def refresh_facts(state: AgencyState, ports: Ports) -> Update:
    """Whatever it rewrites has no verdict, so the steps that follow check it."""
    ask, piece = state["ask"], state["piece"]
    assert ask
    found, superseded = (ask["stale"], ask["superseded"]) if "stale" in ask else _look_afresh(state, ports)
    places = {each.sentence["id"]: each for each in walk(piece)}
    stale = [(places[line["sentence"]], line) for line in found if line["sentence"] in places]
    ours = [(at, line) for at, line in stale if at.sentence["author"] in ("model", "imported")]
    lines, said = [_line(at, line) for at, line in ours], _said_before(state, found)
    wordings = _ask_wordings(state, ports, [*lines, *said])
    edits = [_edit(at, line, new) for (at, line), new in zip(ours, wordings, strict=False)]
    update, notes = _as_said_today(state, ports, [*zip(said, wordings[len(lines) :], strict=True)])
    mended = apply(piece, _cited_anew(piece, found, [*superseded, *notes]), by="model")
    for (at, line), edit in zip(ours, edits, strict=True):
        mended = apply(mended, [edit], by=_author(state, ports, at, line, edit), unlocked=places)
    mended = apply(mended, [*_redrawn(mended, superseded)], by="client")
    # The step that finishes a piece puts the client's new lines in.
    wanted = [*required_sentences(state), state["brief"]["call_to_action"]]
    theirs = [at.sentence for at, _ in stale if at.sentence["author"] == "client"]
    withdrawn = [Remove(each["id"]) for each in theirs if not changes.is_among(each["text"], wanted)]
    mended = apply(mended, withdrawn, by="client")
    caveats = [*state["caveats"], *_caveats(stale, mended, ports)]
    if any(figure in piece["front_matter"] for line in found for figure in line["lost"]):
        caveats.append("Your own front matter is kept, but it may hold something that has changed.")
    # Finishing adds fields and the client's lines, which is not wanted in a post that we did not write.
    if all(each.sentence["author"] != "imported" for each in places.values()):
        update["stage"] = "drafting"
    return reported(
        f"Brought {counted(len(edits) + len(withdrawn), 'line')} up to date",
        update | {"piece": mended, "ask": None, "caveats": caveats},
    )


def _look_afresh(state: AgencyState, ports: Ports) -> tuple[list[StaleLine], list[Superseded]]:
    """With no record of what changed, the piece is held against all of today's sources."""
    library, brief, held = ports.library, state["brief"], ports.library.passages(cited(state["piece"]))
    sources = {each.source for each in library.named()} | (
        {p.source for p in held.values()} & {*state["found"]}
    )
    now = [passage for source in sorted(sources) for passage in library.read(source)]
    now += filter(None, (run_again(p, tables_in(state, ports, p.source)) for p in held.values() if p.result))
    standing = changes.identities(now)
    gone = {id_: p for id_, p in held.items() if p.source in sources and not changes.stands(p, standing)}
    own = changes.client_passages(changes.client_lines(brief), "client", brief["language"])
    news = changes.SourceChanges([*usable(state, now), *own], [*gone.values()])
    suspects = suspects_in(state["piece"], held, news, brief["language"])
    found = []
    for batch in in_batches(each for each in suspects if ports.has_judge or each.is_queried):
        heard = rule_on(ports.model, batch, since=False) if ports.has_judge else [None] * len(batch)
        for suspect, ruled in zip(batch, heard, strict=True):
            if (result := by_code(suspect) or ruled or unsure(suspect)).ruling != "holds":
                found.append(stale_line(suspect, result, library))
    return found, [
        {"passage": id_, "successors": library.keep([*filter(changes.is_citable, news.successors(p))])}
        for id_, p in gone.items()
    ]


def _line(at: Located, stale: StaleLine) -> _Line:
    place = at.field or (at.block["kind"] if at.block else "heading")
    around = ""
    if at.block and at.block["sentences"][1:]:
        is_a_row = place == "table"
        around = at.block["sentences"][0]["text"] if is_a_row else block_markdown(at.block, unmarked)
    return _Line(at.sentence["text"], "sentence" if place == "paragraph" else place, around, stale)


def _said_before(state: AgencyState, found: Sequence[StaleLine]) -> list[_Line]:
    """The user's words outrank a passage, so "opens in March" in the topic would fail every "April"."""
    brief, language = state["brief"], state["brief"]["language"] or "en"
    texts = {each.sentence["id"]: each.sentence["text"] for each in walk(state["piece"])}
    about = [set(terms(f"{texts.get(line['sentence'], '')} {line['was']}", language)) for line in found]
    said = [brief["topic"], brief["keyword"], brief["notes"], state["angle"]]
    lines = []
    for text in dict.fromkeys(_sentences([*said, *state["direction"], *state["instructions"]])):
        shared = [len(words & set(terms(text, language))) for words in about]
        if any(shared):
            lines.append(_Line(text, "the brief", "", found[shared.index(max(shared))]))
    return lines


def _sentences(texts: Sequence[str]) -> Iterator[str]:
    return (each for text in texts for line in text.splitlines() for each in split_sentences(line))


def _ask_wordings(state: AgencyState, ports: Ports, lines: Sequence[_Line]) -> list[str | None]:
    """None where the model gave none."""
    wordings: dict[int, str] = {}
    for start in range(0, len(lines) if ports.has_writer(state) else 0, LINES_A_CALL):
        batch = lines[start : start + LINES_A_CALL]
        request = prompts.request(
            "refresh",
            state["tier"],
            state,
            reply_tokens=60 + sum(estimate_tokens(line.text) + 25 for line in batch),
            evidence=ports.library.passages(id_ for line in batch for id_ in line.stale["passages"][:3]),
            schema=schema_of(Refreshed),
            lines=batch,
        )
        try:
            fixes = ports.model.ask(request, lambda reply: parsed(Refreshed, reply)).fixes
        except (NoGoodReply, TooLarge):
            continue
        wordings |= {start + fix.number - 1: fix.text for fix in fixes if 0 < fix.number <= len(batch)}
    return [wordings.get(index) for index in range(len(lines))]


def _edit(at: Located, stale: StaleLine, wording: str | None) -> Edit:
    """With no new wording, the judge's serves. What was nearly a quotation quotes the new words."""
    sentence, kind = at.sentence, at.block["kind"] if at.block else ""
    old, is_sure = sentence["text"], stale["ruling"] != "unsure"
    text = None if wording is None else _tidied(wording, at)
    if text is None or (is_sure and same_words(text, old)):
        is_untrue = kind == "paragraph" and (is_sure or stale["lost"])
        is_a_quotation = is_untrue and likeness(old, stale["now"]) >= NEARLY_A_QUOTATION
        text = _tidied(stale["proposal"], at) or (stale["now"] if is_a_quotation else "" if is_sure else old)
    if same_words(text, old) and is_sure:
        text = ""
    elif sentence["author"] == "imported" and not is_sure:
        text = old
    if not text and at.field not in ("", "title"):
        return SetField(at.field, "")
    if not text and kind:
        return Remove(sentence["id"], "its source has changed")
    cites = stale["passages"] if kind else []
    if not text or same_words(text, old):
        return SetVerdict(sentence["id"], None, cites)
    return Replace(sentence["id"], {**sentence, "text": text, "cites": cites})


def _author(state: AgencyState, ports: Ports, at: Located, stale: StaleLine, edit: Edit) -> Author:
    """An imported sentence stays its owner's, so that the checks do not cut it for what no source mentions.

    One with a new figure or link that the sources do not give, such as a sum, has to pass them.
    """
    if at.sentence["author"] != "imported" or not isinstance(edit, Replace):
        return "model"
    passages = ports.library.passages(stale["passages"]).values()
    known = " ; ".join([at.sentence["text"], stale["now"], *(passage.text for passage in passages)])
    new, old = (figures_in(text, state["brief"]["language"]) for text in (str(edit.node.get("text")), known))
    return "imported" if new.keys() <= old.keys() else "model"


def _tidied(text: str, at: Located) -> str:
    if not at.block or at.block["kind"] == "code":
        return text.rstrip() if at.block else plain_line(text)
    text = one_line(take_marks(tidy_marks(text))[0])
    if at.block["kind"] != "table" or not text:
        return text
    row = cells(f"| {text.strip('| ')} |")
    return as_row(row) if len(row) == len(at.block["alignments"]) else at.sentence["text"]


def _cited_anew(piece: Piece, found: Sequence[StaleLine], superseded: Sequence[Superseded]) -> list[Edit]:
    """What still holds cites today's passages. The user's own stale sentence keeps its old ones."""
    stale = {line["sentence"] for line in found}
    return [
        SetVerdict(sentence["id"], sentence["verdict"], cites)
        for sentence, *_ in walk(piece)
        if sentence["id"] not in stale
        and (cites := current_ids(sentence["cites"], superseded)) != sentence["cites"]
    ]


def _redrawn(piece: Piece, superseded: Sequence[Superseded]) -> Iterator[Edit]:
    """A chart is drawn from today's result, or goes with its table."""
    for block in blocks_in(piece["sections"]):
        kind, _, id_ = block.get("source", "").rpartition(":")
        if kind.startswith(CHART) and (now := current_ids([id_], superseded)) != [id_]:
            if now:
                yield Replace(block["id"], {**block, "source": f"{kind}:{now[0]}"})
                yield from (SetVerdict(each["id"], each["verdict"], now[:1]) for each in block["sentences"])
            else:
                yield Remove(block["id"], "its table has changed")


def _as_said_today(
    state: AgencyState, ports: Ports, wordings: Sequence[tuple[_Line, str | None]]
) -> tuple[Update, list[Superseded]]:
    """What the user said, with the facts as they are now, and what became of the passages of their notes."""
    brief, library, language = state["brief"], ports.library, state["brief"]["language"]
    lost = {
        value for line, _ in wordings for text in line.stale["lost"] for value in figures_in(text, language)
    }

    def is_old(text: str) -> bool:
        return not lost.isdisjoint(figures_in(text, language))

    # Where the model has not answered, a sentence with a figure that is gone is dropped.
    today = {
        line.text: line.text * (not is_old(line.text)) if wording is None else one_line(wording)
        for line, wording in wordings
    }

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


def _caveats(stale: Sequence[tuple[Located, StaleLine]], mended: Piece, ports: Ports) -> Iterator[str]:
    left = {each.sentence["id"]: each.sentence["text"] for each in walk(mended)}
    for at, line in stale:
        text, author = at.sentence["text"], at.sentence["author"]
        news = f"the source now says “{line['now']}”" if line["now"] else "its source no longer says that."
        if line["ruling"] == "unsure" and left.get(line["sentence"]) == text:
            if author != "model" or not (ports.has_judge or line["lost"]):
                yield f"No model could say whether “{text}” still holds. Compare it with its source."
        elif author == "user" or (author == "client" and line["sentence"] in left):
            yield f"Your own “{text}” is kept, but {news}"
        elif at.block and author != "client" and line["sentence"] not in left:
            yield f"Cut “{text}”: {news}"
