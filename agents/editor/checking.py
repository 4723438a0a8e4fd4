"""The Editor checks what is new, and cuts what has failed twice."""

from collections.abc import Collection

from agents.checks.checker import Checker, checker_for, unchecked
from agents.checks.style import style_faults
from agents.editor.cutting import loose_ends, with_cuts
from agents.editor.mending import failures, offers_for, reason_of, with_offers
from agents.piece.apply import apply
from agents.piece.edits import SetVerdict
from agents.piece.types import Piece, Verdict, failed
from agents.piece.walk import is_written
from agents.ports import NothingLeft, Ports
from agents.state import AgencyState, Update, reported, warned
from agents.text.words import counted


def needs_checking(state: AgencyState) -> bool:
    return bool(unchecked(state["piece"]) or failures(state["piece"], mended=True))


def verdicts_on(
    state: AgencyState, ports: Ports, ids: Collection[str] | None = None, checker: Checker | None = None
) -> list[SetVerdict]:
    """On the facts and the style of these sentences, or else of each that is unchecked."""
    piece = state["piece"]
    verdicts = (checker or checker_for(state, ports)).check(piece, ids)
    faults = style_faults(piece, {each.id for each in verdicts}, state["brief"])
    for at, each in enumerate(verdicts):
        if each.id in faults and not failed(each.verdict):
            verdict = Verdict(ruling="unsupported", by="code", reason=faults[each.id], fault="style")
            verdicts[at] = SetVerdict(each.id, verdict, each.cites)
    return verdicts


def check(state: AgencyState, ports: Ports) -> Update:
    checker = checker_for(state, ports)
    verdicts = verdicts_on(state, ports, checker=checker)
    checked = apply(state["piece"], verdicts, by="model")
    piece, emptied = with_cuts(checked, state["brief"]["topic"])
    if is_written(checked) and not is_written(piece) and not any("plan" in s for s in piece["sections"]):
        raise NothingLeft("No sentence of the draft passed the checks.")
    cuts = len(piece["cuts"]) - len(checked["cuts"])
    if cuts and ports.has_writer(state):
        piece = _smoothed({**state, "piece": piece}, ports, checked)
    supported = sum(each.verdict["ruling"] == "supported" for each in verdicts if each.verdict)
    summary = f"Checked {counted(len(verdicts), 'sentence')}: {counted(supported, 'claim')} supported"
    summary = summary + f", {cuts} cut" * bool(cuts) if verdicts else f"Cut {counted(cuts, 'sentence')}"
    if queried := failures(piece, mended=False):
        summary += f". Sent {counted(len(queried), 'sentence')} back: {reason_of(queried[0])}"
    names = (section["heading"]["text"] or "the opening" for section in emptied)
    left_out = (f"Nothing in “{name}” passed the checks, so it is left out." for name in names)
    return reported(
        summary, {"piece": piece, "warnings": warned(state, *checker.evidence.conflicts, *left_out)}
    )


def _smoothed(state: AgencyState, ports: Ports, uncut: Piece) -> Piece:
    """The Writer makes what followed a cut read without it. New words stay only if they all pass."""
    for offer in offers_for(state, ports, loose_ends(uncut, state["piece"])):
        trial = with_offers(state, [offer])
        verdicts = verdicts_on({**state, "piece": trial}, ports)
        if not any(failed(each.verdict) for each in verdicts):
            state = {**state, "piece": apply(trial, verdicts, by="model")}
    return state["piece"]
