"""The Researcher reads for a chapter, and takes notes if that is more than the Writer's request can hold."""

import math
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from agents import outline, prompts
from agents.data.results import datasets_for, results_for, with_few_rows
from agents.piece.apply import apply
from agents.piece.edits import Replace
from agents.piece.marks import take_marks
from agents.piece.parse import split_inline
from agents.piece.types import Section
from agents.piece.walk import label
from agents.ports import NoGoodReply, Passage, Ports, Rejected, Reply, Request, Tier, TooLarge, Unsourced
from agents.prompts.notation import tidy_marks
from agents.researcher.reading import passages_for
from agents.researcher.survey import search_web
from agents.researcher.withholding import passed_over, take_withheld
from agents.retrieval import leads_of, notes_of, tokens_in, words_in
from agents.room import reading_limits
from agents.state import AgencyState, Note, Update, after, reported, warned
from agents.text.words import counted

LEAST_NOTES, MOST_NOTES = 450, 800
MOST_PAGES = 30
MOST_RESULTS, RESULTS_SHARE = 6_000, 0.75
"""Tokens of figures worked out from tables, and their share of the Writer's evidence."""


def research(state: AgencyState, ports: Ports) -> Update:
    update = _from_the_web(state, ports)
    state = after(state, update)
    sections, words = outline.sections_in_hand(state), state["chapters"][0]["words"]
    room, a_call, most = reading_limits(state, words)
    passages = passages_for(state, ports, sections, most)
    results, passages = _with_results(state, ports, passages, min(MOST_RESULTS, room * RESULTS_SHARE))
    room -= tokens_in(results)
    evidence = dict(zip(ports.library.keep(passages), passages, strict=True))
    if not evidence and not results and not state["shared"]:
        return update | unsourced(state, ports, sections)
    summary = f"Read {counted(words_in(passages), 'word')} for {label(state['piece'], *sections)}"
    notes: list[Note] = []
    if tokens_in(passages) > room * 1.1:
        try:
            notes, withheld = _take_notes(
                state, ports, evidence, math.ceil(tokens_in(passages) / a_call - 0.05)
            )
            update["warnings"] = passed_over(state, withheld, evidence)
            summary += f", and took {counted(len(notes), 'note')}"
        except (NoGoodReply, TooLarge):
            update["warnings"] = warned(
                state, "The model took no usable notes, so the Writer read fewer passages."
            )
    summary += f", and worked out {counted(len(results), 'result')}" * bool(results)
    ids = [*ports.library.keep(results), *evidence]
    chapters = outline.with_chapter(state, stage="write", evidence=ids, notes=notes)
    return reported(summary, {**update, "chapters": chapters})


def _with_results(
    state: AgencyState, ports: Ports, passages: list[Passage], tokens: float
) -> tuple[list[Passage], list[Passage]]:
    """The figures of the tables that were read, and the passages with only a sample of their rows."""
    if state["basis"] or not (datasets := datasets_for(state, ports, passages)):
        return [], passages
    passages, brief = with_few_rows(passages, datasets), state["brief"]
    wanted = [
        f"{brief['topic']} {brief['audience']}",
        *(s["plan"]["aim"] for s in outline.sections_in_hand(state)),
    ]
    # Beside other sources, a table gets no more than its share.
    others = tokens_in(p for p in passages if not any(data.holds(p) for data in datasets))
    model = ports.model if ports.has_judge else None
    return results_for(model, datasets, [*filter(None, wanted)], max(tokens / 2, tokens - others)), passages


def unsourced(state: AgencyState, ports: Ports, sections: Sequence[Section]) -> Update:
    if ports.strict:
        raise Unsourced(
            f"No relevant passage was found for {outline.names(sections)}, which would be unsourced."
        )
    piece = apply(state["piece"], [Replace(s["id"], {**s, "unsourced": True}) for s in sections], by="model")
    return reported(
        "Found nothing to read", {"piece": piece, "chapters": outline.with_chapter(state, stage="write")}
    )


def _from_the_web(state: AgencyState, ports: Ports) -> Update:
    """More pages, for the sections that the pages found so far do not cover."""
    bare = [s for s in outline.sections_in_hand(state) if s["heading"]["text"] and not s["plan"]["parts"]]
    is_open = state["found"] or state["chapters"][0]["request"]
    if not (state["brief"]["web"] and bare and is_open and len(state["found"]) < MOST_PAGES):
        return {}
    queries = [
        next(iter(s["plan"]["queries"]), f"{state['subject']} {s['heading']['text']}") for s in bare[:3]
    ]
    return search_web(state, ports, queries)


def _take_notes(
    state: AgencyState, ports: Ports, evidence: Mapping[str, Passage], calls: int
) -> tuple[list[Note], list[str]]:
    """The notes, most important first, and the passages in which something was withheld."""
    words = min(MOST_NOTES, max(LEAST_NOTES, round(1.15 * state["chapters"][0]["words"] / calls, -1)))
    # Each model has a quota of its own, and the Writer's is wanted again next.
    tiers: list[Tier] = [state["tier"], *["fast" if ports.has_judge else state["tier"]] * (calls - 1)]
    shares = _shared_out(evidence, calls)
    requests = [_request(state, ports, *each, int(words)) for each in zip(tiers, shares, strict=False)]
    replies = ports.model.ask_all(requests, _read_notes)
    in_turn = zip_longest(*(notes for notes, _ in replies))
    return [note for row in in_turn for note in row if note], [id_ for _, ids in replies for id_ in ids]


def _shared_out(evidence: Mapping[str, Passage], calls: int) -> list[dict[str, Passage]]:
    """Passages that stand together in a document go to the same call."""
    sources = list(dict.fromkeys(passage.source for passage in evidence.values()))
    each, read, turn = tokens_in(evidence.values()) / calls, 0, {}
    for id_ in sorted(
        evidence, key=lambda id_: (sources.index(evidence[id_].source), evidence[id_].position)
    ):
        turn[id_] = int(read / each)
        read += tokens_in([evidence[id_]])
    shares = ({id_: p for id_, p in evidence.items() if turn[id_] == call} for call in range(calls))
    return [share for share in shares if share]


def _request(
    state: AgencyState, ports: Ports, tier: Tier, share: Mapping[str, Passage], words: int
) -> Request:
    return prompts.request(
        "notes",
        tier,
        state,
        reply_tokens=round(1.35 * words),
        evidence=share,
        leads=leads_of(state, ports, share.values()),
        notes=notes_of(state, ports),
        sections=outline.sections_in_hand(state),
        words=words,
        has_rows=any(
            data.holds(p) for data in datasets_for(state, ports, [*share.values()]) for p in share.values()
        ),
    )


def _read_notes(reply: Reply) -> tuple[list[Note], list[str]]:
    """A line with no passage, such as one of a command, goes with the note above it."""
    text, withheld = take_withheld(reply.text.replace("\u2011", "-"))
    notes: list[Note] = []
    for line in filter(str.strip, text.splitlines()):
        bare, marks = take_marks(tidy_marks(line))
        ids = [id_ for _, id_ in marks if id_ in reply.sent]
        sentences = split_inline(tidy_marks(line))
        if len(sentences) > 1 and all(set(s["cites"]) & set(ids) for s in sentences):
            notes += (Note(passage=s["cites"][0], text=s["text"]) for s in sentences if s["cites"][0] in ids)
        elif ids:
            others = "".join(f" [{id_}]" for id_ in dict.fromkeys(ids) if id_ != ids[0])
            notes.append(Note(passage=ids[0], text=bare.strip().removeprefix("- ") + others))
        elif notes and not marks and not line.startswith(("#", "**")):
            notes[-1]["text"] += f"\n{line}"
    if not notes and not withheld:
        raise Rejected("No line named its passage. End each with the passage's id, like this [E7].")
    return notes, withheld
