"""The Editor brings a piece up to date with its sources. Every sentence that is still true stays as it is."""

from collections.abc import Iterator, Sequence

from agents.asks import StaleLine, Superseded, current_ids
from agents.editor.checking import verdicts_on
from agents.editor.mending import failures
from agents.instructions import required_sentences
from agents.piece.apply import apply, same_words
from agents.piece.edits import Edit, Remove, Replace, SetVerdict
from agents.piece.parse import as_row, cells
from agents.piece.types import CHART, Author, Piece, Verdict, failed
from agents.piece.walk import Located, blocks_in, cited, walk
from agents.ports import Ports
from agents.prompts.notation import plain_line
from agents.retrieval import usable
from agents.stale import changes
from agents.stale.rulings import QUOTED, faults_among, rulings_on, stale_line
from agents.stale.suspects import figures_in, suspects_in
from agents.stale.user_words import as_said_today
from agents.state import AgencyState, Update, after, reported
from agents.text.likeness import likeness, share_in
from agents.text.words import counted, one_line

NEARLY_A_QUOTATION = 0.7


def refresh_facts(state: AgencyState, ports: Ports) -> Update:
    """The judge's corrections go in. The rest is checked, mended or cut as any sentence is."""
    ask, piece = state["ask"], state["piece"]
    assert ask
    found, superseded = (ask["stale"], ask["superseded"]) if "stale" in ask else _look_afresh(state, ports)
    places = {each.sentence["id"]: each for each in walk(piece)}
    stale = [(places[line["sentence"]], line) for line in found if line["sentence"] in places]
    ours = [(at, line) for at, line in stale if at.owner in ("model", "imported")]
    update, notes = as_said_today(state, ports, stale)
    mended = apply(piece, _cited_anew(piece, found, [*superseded, *notes]), by="model")
    for at, line in ours:
        edit = _edit(at, line)
        mended = apply(mended, [edit], by=_author(state, ports, at, line, edit), unlocked=places)
    mended = apply(mended, [*_redrawn(mended, superseded)], by="client")
    # The step that finishes a piece puts the client's new lines in.
    wanted = [*required_sentences(state), state["brief"]["call_to_action"]]
    theirs = [at.sentence for at, _ in stale if at.sentence["author"] == "client"]
    withdrawn = [Remove(each["id"]) for each in theirs if not changes.is_among(each["text"], wanted)]
    mended = apply(mended, withdrawn, by="client")
    mended = apply(mended, _checked(after(state, update | {"piece": mended}), ports, ours), by="model")
    caveats = [*state["caveats"], *_caveats(stale, mended, ports)]
    if any(figure in piece["front_matter"] for line in found for figure in line["lost"]):
        caveats.append("Your own front matter is kept, but it may hold something that has changed.")
    # Finishing adds fields and the client's lines, which is not wanted in a post that we did not write.
    if all(each.sentence["author"] != "imported" for each in places.values()):
        update["stage"] = "drafting"
    return reported(
        f"Brought {counted(len(ours) + len(withdrawn), 'line')} up to date",
        update | {"piece": mended, "ask": None, "caveats": caveats},
    )


def _look_afresh(state: AgencyState, ports: Ports) -> tuple[list[StaleLine], list[Superseded]]:
    """A refresh that 0.2.0 began has no record of what changed, so all of today's sources are news."""
    library, brief, held = ports.library, state["brief"], ports.library.passages(cited(state["piece"]))
    sources = {each.source for each in library.named()} | (
        {p.source for p in held.values()} & {*state["found"]}
    )
    now = [passage for source in sorted(sources) for passage in library.read(source)]
    standing = changes.identities(now)
    gone = {id_: p for id_, p in held.items() if p.source in sources and not changes.stands(p, standing)}
    own = changes.client_passages(changes.client_lines(brief), "client", brief["language"])
    news = changes.SourceChanges([*usable(state, now), *own], [*gone.values()])
    suspects = suspects_in(state["piece"], held, news, brief["language"])
    ruled = rulings_on(ports, [each for each in suspects if ports.has_judge or each.is_queried], since=False)
    return [stale_line(*fault, library) for fault in faults_among(ruled)], [
        {"passage": id_, "successors": library.keep([*filter(changes.is_citable, news.successors(p))])}
        for id_, p in gone.items()
    ]


def _edit(at: Located, stale: StaleLine) -> Edit:
    sentence, ruling = at.sentence, stale["ruling"]
    id_, cites, is_imported = (
        sentence["id"],
        stale["passages"] if at.block else [],
        sentence["author"] == "imported",
    )
    if (text := _corrected(at, stale)) and not (is_imported and ruling == "unsure"):
        return Replace(id_, {**sentence, "text": text, "cites": cites})
    if ruling == "unsure" or (is_imported and not at.block):
        return SetVerdict(id_, None, cites)
    if is_imported:
        return Remove(id_, "its source has changed")
    verdict = Verdict(ruling="unsupported", by="judge", reason=_news(stale), fault="contradicted")
    # Nothing true is left of it, so it is cut. A title, a heading or a field is written anew.
    return SetVerdict(id_, verdict, cites, mended=bool(at.block))


def _corrected(at: Located, stale: StaleLine) -> str:
    """The judge's wording, if it fits. With none, what was nearly a quotation quotes the new words."""
    old, text, kind = at.sentence["text"], stale["proposal"], at.block["kind"] if at.block else ""
    is_untrue = stale["ruling"] != "unsure" or stale["lost"]
    if not text and kind == "paragraph" and is_untrue and likeness(old, stale["now"]) >= NEARLY_A_QUOTATION:
        text = stale["now"]
    if kind == "table" and text:
        row = cells(f"| {one_line(text).strip('| ')} |")
        text = as_row(row) if len(row) == len(cells(old)) else ""
    elif kind != "code":
        text = one_line(text) if kind else plain_line(text)
    return "" if same_words(text, old) else text


def _checked(state: AgencyState, ports: Ports, stale: Sequence[tuple[Located, StaleLine]]) -> Iterator[Edit]:
    """A corrected fact keeps its mark, even if the brief or the next sentence gives it too."""
    quoted = {
        line["sentence"]: [id_]
        for at, line in stale
        for id_, passage in ports.library.passages(line["passages"][:1]).items()
        if at.sentence["cites"] and line["now"] and share_in(line["now"], passage.text) >= QUOTED
    }
    for each in verdicts_on(state, ports):
        if each.verdict and not failed(each.verdict) and each.cites == [] and each.id in quoted:
            yield SetVerdict(each.id, {**each.verdict, "ruling": "supported"}, quoted[each.id])
        else:
            yield each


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


def _news(stale: StaleLine) -> str:
    return f"the source now says “{stale['now']}”" if stale["now"] else "its source no longer says that."


def _caveats(stale: Sequence[tuple[Located, StaleLine]], mended: Piece, ports: Ports) -> Iterator[str]:
    doomed = {each.sentence["id"] for each in failures(mended, mended=True)}
    left = {s["id"]: s["text"] for s, *_ in walk(mended) if s["id"] not in doomed}
    for at, line in stale:
        text, author = at.sentence["text"], at.owner
        if line["ruling"] == "unsure" and left.get(line["sentence"]) == text:
            if author != "model" or not (ports.has_judge or line["lost"]):
                yield f"No model could say whether “{text}” still holds. Compare it with its source."
        elif author == "user" or (author == "client" and line["sentence"] in left):
            yield f"Your own “{text}” is kept, but {_news(line)}"
        elif at.block and author != "client" and line["sentence"] not in left:
            yield f"Cut “{text}”: {_news(line)}"
