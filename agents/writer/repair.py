"""The Writer mends the sentences that the Editor queried."""

import re

from agents import prompts
from agents.draft import outline, status
from agents.draft.verdicts import text_key
from agents.ports import Desk, Passage
from agents.prompts.cleaning import declines
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.state import AgencyState, Section, Update, reported
from agents.text.prose import CITE, Sentence, rewrite, sentences, tidy_cites
from agents.text.words import count_words, words_to_tokens

LIST_MARK = re.compile(r"\A(?:[-*+•>]|#+|\d{1,2}[.)]) ")


class Fix(Shape):
    number: int
    sentence: str


class Repairs(Shape):
    fixes: list[Fix]


def repair(state: AgencyState, desk: Desk) -> Update:
    section = outline.next_with(state, "returned")
    evidence = desk.library.passages(outline.evidence_of(state, section))
    fixes = _ask_fixes(state, desk, section, evidence)
    units = sentences(section["text"])
    placed = {
        index: _in_place_of(unit, fixes[unit.raw]) for index, unit in enumerate(units) if unit.raw in fixes
    }
    changes = {index: fix for index, fix in placed.items() if fix}
    mended = [text_key(sentences(fix)[0].text) for fix in changes.values() if sentences(fix)]
    section = status.to_check(section, rewrite(section["text"], changes))
    section |= {"mended": [*section["mended"], *mended], "repairs": section["repairs"] + 1}
    queried = outline.counted(len(section["complaints"]), "sentence")
    summary = f"Reworded {len(mended)} of {queried} in {outline.label(state, section)}"
    return reported(summary, {"sections": outline.replaced(state["sections"], section)})


def _ask_fixes(
    state: AgencyState, desk: Desk, section: Section, evidence: dict[str, Passage]
) -> dict[str, str]:
    queried = dict(enumerate((complaint["sentence"] for complaint in section["complaints"]), 1))
    cited = {id_ for sentence in queried.values() for id_ in CITE.findall(sentence)}
    if all(CITE.search(sentence) for sentence in queried.values()):
        evidence = {id_: passage for id_, passage in evidence.items() if id_ in cited}
    words = sum(count_words(sentence) + 15 for sentence in queried.values())
    request = prompts.request(
        "repair",
        state["tier"],
        state,
        reply_tokens=words_to_tokens(words + 40, state["brief"]["language"]),
        evidence=dict(sorted(evidence.items(), key=lambda item: item[0] not in cited)),
        schema=schema_of(Repairs),
        section=section,
        draft=_around(section),
    )
    reply = desk.model.ask(request, lambda reply: parsed(Repairs, reply))
    fixes = {queried[fix.number]: fix.sentence for fix in reply.fixes if fix.number in queried}
    return {old: new for old, new in fixes.items() if not declines(new)}


def _in_place_of(unit: Sentence, fix: str) -> str:
    """The fix in the shape of what it replaces, or "" if it would break a table."""
    lines = [outline.one_line(line) for line in fix.splitlines() if line.strip()]
    fix = tidy_cites(("\n" if "\n" in unit.raw else " ").join(lines))
    if unit.kind != "row":
        return LIST_MARK.sub("", fix)
    cells = fix.strip("| ")
    return f"| {cells} |" if cells.count("|") == unit.raw.strip("| ").count("|") else ""


def _around(section: Section) -> str:
    """The queried sentences with their neighbours, which is all of the draft that a repair needs."""
    units = sentences(section["text"])
    queried = {complaint["sentence"] for complaint in section["complaints"]}
    near = {i + step for i, unit in enumerate(units) if unit.raw in queried for step in (-1, 0, 1)}
    shown = (
        "…" if i not in near else f"{unit.text}\n" if unit.text.endswith("|") else unit.text
        for i, unit in enumerate(units)
    )
    return re.sub(r"(?:… )+…", "…", " ".join(shown))
