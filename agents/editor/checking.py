"""The Editor checks what is new, and cuts what has failed twice."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from agents.checks.checker import Checker, checker_for, unchecked
from agents.checks.style import style_faults
from agents.piece.apply import apply
from agents.piece.edits import Edit, Remove, Replace, SetField, SetVerdict
from agents.piece.types import CHART, Piece, Section, Verdict, confirmed, failed
from agents.piece.walk import Located, is_written, paragraphs, sentences_in, subsections, walk
from agents.ports import NothingLeft, Ports
from agents.state import AgencyState, Update, reported, warned
from agents.text.words import counted

NO_CLAIM: Verdict = {"ruling": "no_claim", "by": "code"}


def failures(piece: Piece, *, mended: bool) -> list[Located]:
    """The model's sentences that have failed, before or after their one mend. Others are only reported."""
    own = (
        each
        for each in walk(piece)
        if each.sentence["author"] == "model" and failed(each.sentence["verdict"])
    )
    return [each for each in own if each.sentence.get("mended", False) == mended]


def reason_of(each: Located) -> str:
    verdict = each.sentence["verdict"]
    return verdict.get("reason", "it is unsupported") if verdict else ""


def needs_checking(state: AgencyState) -> bool:
    return bool(unchecked(state["piece"]) or failures(state["piece"], mended=True))


def verdicts_on(
    state: AgencyState, ports: Ports, ids: Collection[str] | None = None, checker: Checker | None = None
) -> list[SetVerdict]:
    """On the facts and the style of these sentences, or else of each that is unchecked."""
    piece = state["piece"]
    verdicts = (checker or checker_for(state, ports)).check(piece, ids)
    faults = style_faults(piece, {each.id for each in verdicts}, state["brief"])
    return [
        replace(
            each, verdict={"ruling": "unsupported", "by": "code", "reason": faults[each.id], "fault": "style"}
        )
        if each.id in faults and not failed(each.verdict)
        else each
        for each in verdicts
    ]


def check(state: AgencyState, ports: Ports) -> Update:
    checker = checker_for(state, ports)
    verdicts = verdicts_on(state, ports, checker=checker)
    checked = apply(state["piece"], verdicts, by="model")
    piece, emptied = _with_cuts(checked, state["brief"]["topic"])
    if is_written(checked) and not is_written(piece) and not any("plan" in s for s in piece["sections"]):
        raise NothingLeft("No sentence of the draft passed the checks.")
    said = [f"{counted(sum(confirmed(each.verdict) for each in verdicts), 'claim')} supported"] * bool(
        verdicts
    )
    cuts = len(piece["cuts"]) - len(checked["cuts"])
    said += [f"{cuts} cut"] * bool(cuts)
    summary = (
        f"Checked {counted(len(verdicts), 'sentence')}: {', '.join(said)}"
        if verdicts
        else f"Cut {counted(cuts, 'sentence')}"
    )
    if queried := failures(piece, mended=False):
        summary += f". Sent {counted(len(queried), 'sentence')} back: {reason_of(queried[0])}"
    names = (section["heading"]["text"] or "the opening" for section in emptied)
    warnings = warned(
        state,
        *checker.evidence.conflicts,
        *(f"Nothing in “{name}” passed the checks, so it is left out." for name in names),
    )
    return reported(summary, {"piece": piece, "warnings": warnings})


def _with_cuts(piece: Piece, topic: str) -> tuple[Piece, list[Section]]:
    """Also returns the sections that had nothing left."""
    if not (doomed := failures(piece, mended=True)):
        return piece, []
    gone = {each.sentence["id"] for each in doomed}
    edits = [edit for each in doomed for edit in _cut(each, topic)]
    shorter = apply(piece, [*edits, *_lead_ins(piece, gone)], by="model")
    had_text = {section["id"] for section in piece["sections"] if section["blocks"]}
    emptied = [s for s in shorter["sections"] if s["id"] in had_text and not s["blocks"]]
    # A heading stays as long as something stands under it.
    bare = [
        section
        for section in shorter["sections"]
        if any(own in emptied for own in (section, *subsections(shorter, section)))
        and not any(own["blocks"] or "plan" in own for own in (section, *subsections(shorter, section)))
    ]
    return apply(shorter, [Remove(section["id"]) for section in bare], by="model"), emptied


def _cut(each: Located, topic: str) -> list[Edit]:
    id_, block = each.sentence["id"], each.block
    if block and block["kind"] == "figure" and each.sentence is block["sentences"][0]:
        # A chart goes with its description. The user's picture stays.
        if block["source"].startswith(CHART):
            return [Remove(block["id"], reason_of(each))]
        return [Replace(id_, {**each.sentence, "text": ""}), SetVerdict(id_, NO_CLAIM)]
    instead: list[Edit] = [SetField("title", " ".join(topic.split())), SetVerdict(id_, NO_CLAIM)]
    return [Remove(id_, reason_of(each)), *instead * (each.field == "title")]


def _lead_ins(piece: Piece, gone: set[str]) -> Iterator[Remove]:
    """A sentence that ends in a colon goes with the whole list, table or code that it led to."""
    for section in piece["sections"]:
        for above, below in pairwise(paragraphs(section["blocks"])):
            last, led = above[-1]["sentences"][-1], sentences_in(below)[below[0]["kind"] == "table" :]
            is_lead_in = last["text"].rstrip("*_ ").endswith((":", "：")) and last["id"] not in gone
            if is_lead_in and led and gone.issuperset(sentence["id"] for sentence in led):
                yield Remove(last["id"], "what it introduced was cut")
