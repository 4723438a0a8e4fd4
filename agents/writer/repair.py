"""The Writer mends the sentences and headings that the Editor queried, in all sections at once."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agents import prompts
from agents.checks.record import Likeness, record_of
from agents.draft import outline, status
from agents.draft.verdicts import text_key
from agents.editor.judge import bearing_on
from agents.editor.review import renamed
from agents.ports import Ports, NoGoodReply, Passage, TooLarge
from agents.prompts.cleaning import declines
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.state import AgencyState, Complaint, Section, Update, after, reported, warned
from agents.text.prose import CITE, Sentence, rewrite, sentences, strip_cites, tidy_cites
from agents.text.strays import out_of_code
from agents.text.words import estimate_tokens

LIST_MARK = re.compile(r"\A(?:[-*+•>]|#+|\d{1,2}[.)]) ")
PASSAGE = re.compile(r"\bE\d+\b")
FIXED_TOKENS = 1_800


class Fix(Shape):
    number: int
    sentence: str


class Repairs(Shape):
    fixes: list[Fix]


class Queried(NamedTuple):
    complaint: Complaint
    around: str
    """Its neighbours, which are all of the draft that a repair needs."""
    passages: dict[str, Passage]


def repair(state: AgencyState, ports: Ports) -> Update:
    returned = [section for section in state["sections"] if section["status"] == "returned"]
    queried = [_queried(state, ports, s, complaint) for s in returned for complaint in s["complaints"]]
    fixes, warnings = {}, []
    try:
        fixes = _fixes(state, ports, queried)
    except NoGoodReply:
        warnings.append("The model gave no usable repair, so the sentences that failed the checks were cut.")
    mended = [_mended(section, fixes) for section in returned]
    headings = {
        old.removeprefix("# "): outline.one_line(strip_cites(new)).strip('#*"“” ')
        for old, new in fixes.items()
        if old.startswith("# ")
    }
    update = renamed(after(state, {"sections": outline.replaced(state["sections"], *mended)}), headings)
    summary = f"Reworded {len(fixes)} of {outline.counted(len(queried), 'sentence')}"
    return reported(summary, {**update, "warnings": warned(state, *warnings)})


def _queried(state: AgencyState, ports: Ports, section: Section, complaint: Complaint) -> Queried:
    sentence, units = complaint["sentence"], sentences(section["text"])
    at = next((index for index, unit in enumerate(units) if unit.raw == sentence), -1)
    around = [
        "___" if i == at else units[i].text[:300] for i in range(max(0, at - 1), min(at + 2, len(units)))
    ]
    evidence = ports.library.passages(outline.evidence_of(state, section))
    likeness = Likeness(f"{strip_cites(sentence)} {complaint['reason']}", state["brief"]["language"])
    nearest = likeness.ranked({id_: record_of(passage) for id_, passage in evidence.items()}) or list(
        evidence
    )
    passages = ports.library.passages(
        [*CITE.findall(sentence), *PASSAGE.findall(complaint["reason"]), *nearest[:2]]
    )
    return Queried(complaint, outline.one_line(" ".join(around)), passages)


def _fixes(state: AgencyState, ports: Ports, queried: Sequence[Queried]) -> dict[str, str]:
    """By the sentence that each replaces. What does not fit one request is halved."""
    evidence = {id_: passage for each in queried for id_, passage in each.passages.items()}
    old = [each.complaint["sentence"] for each in queried]
    request = prompts.request(
        "repair",
        state["tier"],
        state,
        reply_tokens=60 + sum(estimate_tokens(sentence) + 30 for sentence in old),
        evidence=evidence,
        schema=schema_of(Repairs),
        queried=queried,
        given=bearing_on(" ".join(old), outline.brief_text(state)),
    )
    size = estimate_tokens(request.prompt(list(evidence))) + request.reply_tokens
    try:
        if len(queried) == 1 or size + FIXED_TOKENS <= ports.model.room(state["tier"]):
            sent, reply = ports.model.ask(request, lambda reply: (reply.sent, parsed(Repairs, reply)))
            offered = (fix for fix in reply.fixes if 0 < fix.number <= len(old) and fix.sentence.strip())
            return {
                old[fix.number - 1]: out_of_code(fix.sentence, sent)
                for fix in offered
                if not declines(fix.sentence)
            }
    except TooLarge:
        if len(queried) == 1:
            raise
    half = len(queried) // 2
    return _fixes(state, ports, queried[:half]) | _fixes(state, ports, queried[half:])


def _mended(section: Section, fixes: dict[str, str]) -> Section:
    own = {complaint["sentence"] for complaint in section["complaints"]} & fixes.keys()
    units = enumerate(sentences(section["text"]))
    changes = {i: fix for i, unit in units if unit.raw in own and (fix := in_place_of(unit, fixes[unit.raw]))}
    mended = [text_key(unit.text) for fix in changes.values() for unit in sentences(fix)[:1]]
    section = status.to_check(section, rewrite(section["text"], changes))
    return {**section, "mended": [*section["mended"], *mended], "repairs": section["repairs"] + 1}


def in_place_of(unit: Sentence, fix: str) -> str:
    """The fix in the shape of what it replaces, or "" if it would break a table or a block of code."""
    if unit.kind == "code":
        is_block = [each.kind for each in sentences(fix)] == ["code"] and fix.count("```") == 2
        return fix.strip() if is_block else ""
    lines = [outline.one_line(line) for line in fix.splitlines() if line.strip()]
    fix = tidy_cites(("\n" if "\n" in unit.raw else " ").join(lines))
    if unit.kind != "row":
        return LIST_MARK.sub("", fix)
    cells = fix.strip("| ")
    return f"| {cells} |" if cells.count("|") == unit.raw.strip("| ").count("|") else ""
