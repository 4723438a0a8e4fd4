"""The Writer drafts as many sections in a call as the request allows, or rewrites one to its note."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from agents import extractive, prompts
from agents.checks.length import characters
from agents.checks.repetition import repeated
from agents.draft import outline, status
from agents.draft.excerpts import draft_so_far, lead_of
from agents.draft.outline import counted
from agents.draft.paragraphs import in_focus, with_focus_rewritten
from agents.draft.verdicts import passed_part
from agents.ports import Desk, NoGoodReply, Passage, Reply, Request, TooLarge, WrongLanguage
from agents.retrieval import evidence_a_word, notes_of, words_in
from agents.state import FREE_ROOM, AgencyState, Section, Update, after, reported
from agents.text.language import language_name
from agents.text.prose import CITE, rewrite
from agents.text.words import count_words, estimate_tokens, terms, words_to_tokens
from agents.writer.unpacking import Written, in_another_language, unpack

MARKS = 1.12
"""Citation marks and Markdown, over the bare words."""
TOKENS_A_CALL, MOST_TOKENS_A_CALL = 1100, 3400
"""Of prose: what leaves room for its evidence on a free plan, and what a model writes well in one go."""
LEAST_EVIDENCE = 1400
LEAD_WORDS = 45
PARAGRAPH_WORDS, PARAGRAPH_CHARACTERS = 55, 100
SHORTEST_SPLIT = 160


def write_sections(state: AgencyState, desk: Desk) -> Update:
    group = _next_group(state) if desk.has_writer(state) else [outline.next_with(state, "ready")]
    parts = [in_focus(section) for section in group]
    seen = after(state, {"sections": outline.replaced(state["sections"], *parts)})
    try:
        written = _write(seen, desk, parts) if desk.has_writer(state) else _extract(seen, desk, parts[0])
    except TooLarge:
        first = min(group, key=lambda section: section["role"] == "opening")
        if first["text"] or first["role"] in ("post", "opening") or first["words"] < SHORTEST_SPLIT:
            raise
        sections = outline.replaced(state["sections"], status.to_split(first))
        return reported(f"Found {outline.label(state, first)} too long for one reply", {"sections": sections})
    drafted = [_drafted(state, section, written) for section in group if section["id"] in written.texts]
    words = counted(sum(count_words(section["text"]) for section in drafted), "word")
    summary = f"{'Rewrote' if group[0]['text'] else 'Wrote'} {outline.label(state, *drafted)}: {words}"
    return reported(summary, {"sections": outline.replaced(state["sections"], *drafted)})


def _next_group(state: AgencyState) -> list[Section]:
    """Calls of about equal length. A long piece's opening goes with the last, when the rest is known."""
    first = outline.next_with(state, "ready")
    if first["text"]:
        return [first]
    ready = [s for s in state["sections"] if s["status"] == "ready" and not s["text"]]
    ready = [s for s in ready if s["unsourced"] == first["unsourced"]]
    most = min(MOST_TOKENS_A_CALL, TOKENS_A_CALL * state["room"] / FREE_ROOM)
    words = sum(section["words"] for section in ready)
    begun = any(section["asked"] for section in state["sections"])
    calls = math.ceil(words_to_tokens(words, state["brief"]["language"]) / most - 0.2 * begun)
    # An earlier call has less draft to carry.
    left = 1.18 * words / max(1, calls)
    group: list[Section] = []
    for section in sorted(ready, key=lambda section: section["role"] == "opening" and (begun or calls > 2)):
        if any(s["role"] != "opening" for s in group) and left < section["words"] * 0.4:
            break
        group.append(section)
        left -= section["words"]
    return [section for section in ready if section in group]


def _write(state: AgencyState, desk: Desk, group: Sequence[Section]) -> Written:
    known = {*state["shared"], *CITE.findall(" ".join(s["text"] + s["note"] for s in state["sections"]))}

    def accept(reply: Reply) -> Written:
        return unpack(reply.text, state, group, known.union(reply.sent))

    try:
        return desk.model.ask(_request(state, desk, group), accept)
    except (TooLarge, NoGoodReply):
        body = [section for section in group if section["role"] != "opening"]
        if len(group) == 1:
            raise
        return _write(state, desk, body[: max(1, len(group) // 2)])


def _request(state: AgencyState, desk: Desk, group: Sequence[Section]) -> Request:
    evidence = desk.library.passages(outline.pooled(group, desk.library.passages(outline.pooled(group))))
    evidence = {id_: passage for id_, passage in evidence.items() if passage.source != "notes"}
    lengths = {section["id"]: _length_of(state, section) for section in group}
    total = sum(lengths.values())
    others = [section for section in state["sections"] if section not in group]
    if not group[0]["text"]:
        evidence = _not_yet_said(state, evidence) or evidence
    values: dict[str, Any] = {
        "group": group,
        "lengths": lengths,
        "total": total,
        "outline": _outline_around(state, group),
        "draft": draft_so_far(others, state["room"] // 11),
        "platforms": {platform["name"]: platform for platform in state["brief"]["platforms"]},
    }
    wanted = max(LEAST_EVIDENCE, sum(section["words"] for section in group) * evidence_a_word(state))
    name = "rewrite" if group[0]["text"] else "posts" if group[0]["role"] == "post" else "sections"
    return prose_request(name, state, desk, evidence, total, wanted, values)


def _not_yet_said(state: AgencyState, evidence: Mapping[str, Passage]) -> dict[str, Passage]:
    """Without the sentences that the Editor would cut as repeats, since the draft may be out of view."""
    brief, left = state["brief"], {}
    for id_, passage in evidence.items():
        said = [section["text"] for section in state["sections"] if f"[{id_}]" in section["text"]]
        again = repeated(passage.text, said, brief["format"], brief["language"]) if said else ()
        if text := rewrite(passage.text, dict.fromkeys(again)) if again else passage.text:
            left[id_] = replace(passage, text=text)
    return left


def prose_request(
    name: str,
    state: AgencyState,
    desk: Desk,
    evidence: Mapping[str, Passage],
    words: int,
    wanted: float,
    values: Mapping[str, Any],
) -> Request:
    """With `wanted` words of evidence or as many as there is room for, and word of what was left out."""
    likely = words * MARKS * min(1, outline.yield_of(state) + 0.15)
    reply_tokens = words_to_tokens(round(likely), state["brief"]["language"]) + 40
    by_character = state["brief"]["language"] in ("zh", "ja")
    documents = {source: desk.library.read(source) for source in _readable(desk, state, evidence)}

    def request(shown: Mapping[str, Passage]) -> Request:
        return prompts.request(
            name,
            state["tier"],
            state,
            reply_tokens=reply_tokens,
            evidence=shown,
            leads={source: lead_of(document, LEAD_WORDS) for source, document in documents.items()},
            cut=_cut_short(shown, documents),
            notes=notes_of(state, desk),
            by_character=by_character,
            # A model can count its paragraphs, though not its words.
            paragraph=PARAGRAPH_CHARACTERS if by_character else PARAGRAPH_WORDS,
            **values,
        )

    ids = list(evidence)
    tokens = (state["room"] - 1.4 * reply_tokens - 500) / 1.1
    while True:
        trial = request({id_: evidence[id_] for id_ in ids})
        over = estimate_tokens(trial.system + trial.prompt(ids)) - tokens
        spare = words_in(evidence[id_] for id_ in ids) - wanted
        if len(ids) < 2 or (over <= 0 and spare < count_words(evidence[ids[-1]].text)):
            return trial
        while len(ids) > 1 and (over > 0 or spare >= count_words(evidence[ids[-1]].text)):
            gone = evidence[ids.pop()].text
            over, spare = over - estimate_tokens(gone), spare - count_words(gone)


def _readable(desk: Desk, state: AgencyState, evidence: Mapping[str, Passage]) -> list[str]:
    held = [] if state["basis"] else [*(source.source for source in desk.library.named()), *state["found"]]
    used = {passage.source for passage in evidence.values()}
    return [source for source in held if source in used]


def _cut_short(shown: Mapping[str, Passage], documents: Mapping[str, list[Passage]]) -> set[str]:
    """The passages after which their part goes on, unseen."""
    seen = {(passage.source, passage.position) for passage in shown.values()}
    return {
        id_
        for id_, p in shown.items()
        for following in documents.get(p.source, [])[p.position + 1 : p.position + 2]
        if following.heading == p.heading and (p.source, following.position) not in seen
    }


def _length_of(state: AgencyState, section: Section) -> int:
    if not section["text"]:
        return outline.words_to_write(state, section, outline.yield_of(state))
    limit = next(
        (p["characters"] for p in state["brief"]["platforms"] if p["name"] == section["platform"]), 0
    )
    fitting = (
        count_words(section["text"]) * limit * 9 // (10 * characters(section["text"], section["platform"]))
    )
    return min(section["words"], fitting) if limit else section["words"]


def _outline_around(state: AgencyState, group: Sequence[Section]) -> list[Section]:
    """What is still to be written elsewhere. Of a long piece, the top level and the neighbours."""
    at = state["sections"].index(group[0])
    return [
        section
        for index, section in enumerate(state["sections"])
        if section["heading"] and section["role"] != "plan" and (section["level"] == 2 or abs(index - at) < 8)
    ]


def _extract(state: AgencyState, desk: Desk, section: Section) -> Written:
    evidence = desk.library.passages(outline.evidence_of(state, section))
    words = _length_of(state, section) if section["text"] else outline.words_to_write(state, section, 1)
    text = extractive.draft(state, desk, section, evidence, words)
    if in_another_language(text, language := state["brief"]["language"]):
        raise WrongLanguage(f"The embedded model cannot write this in {language_name(language)}.")
    return Written({section["id"]: text}, [])


def _place_for(state: AgencyState, wish: str, written: Written) -> str:
    """The id of the section that is nearest to what the Writer lacked, by its plan and by its text."""
    language = state["brief"]["language"]
    sections = [section for section in state["sections"] if section["id"] in written.texts]
    held = {
        s["id"]: Counter(terms(f"{s['heading']} {s['aim']} " * 3 + written.texts[s["id"]], language))
        for s in sections
    }
    in_all = sum(held.values(), Counter[str]())

    def nearness(section: Section) -> tuple[bool, float]:
        # A word that every section uses points to none.
        shares = (held[section["id"]][term] / (in_all[term] + 1) for term in set(terms(wish, language)))
        return section["role"] != "opening", sum(share**2 for share in shares)

    return max(sections, key=nearness)["id"]


def _drafted(state: AgencyState, section: Section, written: Written) -> Section:
    text = with_focus_rewritten(section, written.texts[section["id"]])
    lacked = [wish for wish in written.lacked if _place_for(state, wish, written) == section["id"]]
    drafted = status.to_check({**section, "note": "", "focus": [], "complaints": [], "lacked": lacked}, text)
    drafted["asked"] = 0 if section["text"] else _length_of(state, section)
    drafted["evidence"] = list(dict.fromkeys([*section["evidence"], *CITE.findall(text)]))
    if not section["before"] and (sound := passed_part(section, state["brief"]["language"]))["verdicts"]:
        drafted["before"] = {"text": sound["text"], "verdicts": sound["verdicts"]}
    return drafted
