"""The Writer drafts a chapter in one call."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from agents import outline, prompts
from agents.brief import traits
from agents.editor.ending import with_ending
from agents.excerpts import start_of
from agents.piece.apply import apply
from agents.piece.edits import Remove, Replace
from agents.piece.markdown import blocks_markdown, headings, unmarked
from agents.piece.types import Piece, Section
from agents.piece.walk import blocks_in, cited, is_written, label, sentences_in, words_in_sections
from agents.ports import NoGoodReply, NothingLeft, Passage, Ports, Rejected, Reply, Request, TooLarge
from agents.prompts.notation import as_post, read_markdown
from agents.researcher.withholding import passed_over, take_withheld
from agents.retrieval import leads_of, notes_of
from agents.rewriting import rewritten
from agents.state import AgencyState, Chapter, Update, after, reported
from agents.text.language import detect_language, language_name
from agents.text.likeness import likeness
from agents.text.words import count_words, counted, words_to_tokens

SAME_HEADING = 0.5
NEARBY_SECTIONS = 8
PLAN_TOKENS = 250
PLAN = re.compile(r"<plan>.*?(?:</plan>|(?=^#)|\Z)", re.S | re.M | re.I)
"""The Writer thinks ahead of the piece, and no reader sees that."""


def write(state: AgencyState, ports: Ports) -> Update:
    chapter, sections = state["chapters"][0], outline.sections_in_hand(state)
    evidence = material(state, ports)

    def accept(reply: Reply) -> tuple[Piece, list[str]]:
        text, withheld = take_withheld(PLAN.sub("", reply.text))
        written = read_markdown(
            text, {*reply.sent, *state["shared"], *cited(state["piece"]), *chapter["evidence"]}
        )
        _require_a_draft(state, written, is_retry=reply.is_retry)
        return written, withheld

    reply_tokens = words_to_tokens(chapter["words"], state["brief"]["language"]) + PLAN_TOKENS
    request = chapter_request(
        "write", state, ports, evidence, reply_tokens=reply_tokens, **_surroundings(state)
    )
    try:
        written, withheld = ports.model.ask(request, accept)
    except (TooLarge, NoGoodReply) as error:
        if len(sections) > 1:
            halves = [sections[: len(sections) // 2], sections[len(sections) // 2 :]]
            chapters = [*(_chapter_of(chapter, half) for half in halves), *state["chapters"][1:]]
        elif (
            isinstance(error, TooLarge)
            and chapter["words"] >= outline.SHORTEST_SPLIT
            and not state["brief"]["posts"]
        ):
            chapters = outline.with_chapter(state, stage="split")
        else:
            raise
        return reported(
            f"Found {label(state['piece'], *sections)} too long for one reply", {"chapters": chapters}
        )
    questions = [section["plan"]["aim"] for section in sections if section["plan"]["aim"]]
    warnings = passed_over(state, withheld, evidence)
    return {"questions": questions, "warnings": warnings, **drafted(state, written)}


def material(state: AgencyState, ports: Ports) -> dict[str, Passage]:
    """The chapter's notes, each as the passage that it is from, or else the passages. Results come whole."""
    chapter = state["chapters"][0]
    passages = ports.library.passages(chapter["evidence"])
    noted: dict[str, Passage] = {}
    for note in chapter["notes"]:
        id_ = note["passage"]
        noted[id_] = replace(
            passages[id_], text=f"{noted[id_].text} {note['text']}" if id_ in noted else note["text"]
        )
    results = {id_: passage for id_, passage in passages.items() if passage.result}
    return (
        results | noted
        if noted
        else {id_: passage for id_, passage in passages.items() if passage.source != "notes"}
    )


def chapter_request(
    name: str, state: AgencyState, ports: Ports, evidence: Mapping[str, Passage], **values: Any
) -> Request:
    chapter, brief = state["chapters"][0], state["brief"]
    request = prompts.request(
        name,
        state["tier"],
        state,
        evidence=evidence,
        leads=None if chapter["notes"] else leads_of(state, ports, evidence.values()),
        notes=notes_of(state, ports),
        chapter=chapter,
        sections=outline.sections_in_hand(state),
        labels=headings(state["piece"]),
        is_fixed=outline.has_fixed_headings(state),
        platforms={platform["name"]: platform for platform in brief["platforms"]},
        **values,
    )
    # Notes stand by importance. In the sources' order, they would pass for an outline.
    return replace(request, places={}) if chapter["notes"] else request


def drafted(state: AgencyState, written: Piece) -> Update:
    """Put what was written in the place of the chapter's plan. Sections that it lacks are asked for again."""
    old, chapter, planned = state["piece"], state["chapters"][0], outline.sections_in_hand(state)
    if is_fixed := outline.has_fixed_headings(state):
        if not (texts := _under_the_planned_headings(state, written["sections"])):
            return _left_out(state, planned)
        copy: Piece = {**old, "sections": [new for s in old["sections"] for new in texts.get(s["id"], [s])]}
    else:
        copy = {**old, "title": written["title"] if written["title"]["text"] else old["title"]}
        copy["sections"] = written["sections"]
    piece = rewritten(state, copy)
    left = [s for s in planned if is_fixed and s["id"] not in texts and s["heading"]["text"]]
    ids = [id_ for id_ in outline.sections_now(state, piece) if id_ not in {s["id"] for s in left}]
    own = [section for section in piece["sections"] if section["id"] in ids]
    is_unsourced = planned[0].get("unsourced")
    done = (outline.without_plan({**s, "unsourced": True} if is_unsourced else s) for s in own)
    piece = apply(piece, [Replace(section["id"], section) for section in done], by="model")
    # Posts are too short to gain from the Editor's pass.
    stage = "fit" if traits(state["brief"]["format"]).posts else "edit"
    chapters = outline.with_chapter(
        state, sections=ids, stage=stage, words=chapter["words"] - outline.words_planned(left)
    )
    chapters[1:1] = [_chapter_of(chapter, left)] if left else []
    summary = f"Wrote {label(piece, *own)}: {counted(words_in_sections(own), 'word')}"
    return reported(summary, {"piece": with_ending(after(state, {"piece": piece})), "chapters": chapters})


def _left_out(state: AgencyState, planned: Sequence[Section]) -> Update:
    """The reply filled none of them, so the same request again would never end."""
    piece = apply(state["piece"], [Remove(section["id"]) for section in planned], by="model")
    if not is_written(piece) and not state["chapters"][1:]:
        raise NothingLeft("The model wrote nothing under the planned headings.")
    where = label(state["piece"], *planned)
    update: Update = {
        "piece": piece,
        "chapters": outline.with_chapter(state, sections=[], stage="fit", words=0),
        "caveats": [*state["caveats"], f"The model wrote nothing for {where}, so that is left out."],
    }
    return reported(f"Left out {where}", update)


def in_another_language(text: str, wanted: str) -> bool:
    # Code tells close relatives apart poorly, and a model that slips goes to English or to another script.
    return count_words(text) >= 30 and wanted != detect_language(text, wanted) in ("en", "zh", "ja", "ru")


def _chapter_of(chapter: Chapter, sections: Sequence[Section]) -> Chapter:
    return {**chapter, "sections": [s["id"] for s in sections], "words": outline.words_planned(sections)}


def _require_a_draft(state: AgencyState, written: Piece, *, is_retry: bool) -> None:
    chapter, language = state["chapters"][0], state["brief"]["language"]
    blocks = blocks_in(written["sections"])
    prose = " ".join(s["text"] for s in sentences_in(block for block in blocks if block["kind"] != "code"))
    # A line or two that cite nothing are most often a refusal. If it comes again, the judge decides.
    is_a_line = count_words(prose) < min(40, chapter["words"] / 6) and not cited(written)
    if not blocks or (is_a_line and not is_retry):
        raise Rejected("It was not the piece. Write what the material allows, however little that is.")
    if in_another_language(prose, language):
        raise Rejected(f"It was in the wrong language. Write it in {language_name(language)}.")


def _surroundings(state: AgencyState) -> dict[str, Any]:
    """For a chapter of a longer piece: the headings around it, and what was said just before it."""
    sections, own = state["piece"]["sections"], state["chapters"][0]["sections"]
    at = [section["id"] for section in sections].index(own[0])
    near = range(at - NEARBY_SECTIONS, at + len(own) + NEARBY_SECTIONS)
    others = [(i, s) for i, s in enumerate(sections) if s["id"] not in own and (s["level"] == 2 or i in near)]
    said = {i: start_of(blocks_markdown(s["blocks"], unmarked), 30) for i, s in others if i in near}
    return {
        "others": [
            (s["heading"]["text"], said.get(i, "")) for i, s in others if s["heading"]["text"] or s["blocks"]
        ],
        "before": blocks_markdown(blocks_in(sections[:at])[-1:], unmarked)[-600:],
        "is_last": sections[-1]["id"] in own,
    }


def _under_the_planned_headings(state: AgencyState, written: Sequence[Section]) -> dict[str, list[Section]]:
    """By id, each planned section with its text, and any subsections that the Writer gave it."""
    planned, labels = outline.sections_in_hand(state), headings(state["piece"])
    headed = [section for section in planned if labels[section["id"]]]
    top = min((section["level"] for section in written[1:]), default=2)
    is_one_each = len(headed) == sum(section["level"] == top for section in written[1:])
    found: dict[str, list[Section]] = {}
    current = planned[0]
    for section in written:
        heading = section["heading"]["text"]
        scores = [
            (is_one_each and section["level"] == top) or likeness(labels[s["id"]], heading) for s in headed
        ]
        if heading and max(scores, default=0) >= SAME_HEADING:
            at = scores.index(max(scores))
            # What stood ahead of the first heading was no part of a section that has one.
            found = {id_: own for id_, own in found.items() if id_ != headed[at]["id"]}
            current, headed, heading = headed[at], headed[at + 1 :], ""
        own = found.setdefault(current["id"], [{**current, "blocks": []}])
        if (
            heading
            and section["level"] > current["level"]
            and not (state["brief"]["sections"] or "platform" in current)
        ):
            own.append(section)
        else:
            own[-1]["blocks"] += (
                map(as_post, section["blocks"]) if "platform" in current else section["blocks"]
            )
    return {id_: own for id_, own in found.items() if blocks_in(own)}
