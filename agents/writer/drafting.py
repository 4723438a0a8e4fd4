"""The Writer drafts one section from its passages, extends it, or repairs what the Editor queried."""

from typing import Any

from agents import extractive, prompts
from agents.brief import traits
from agents.checks.length import characters, gap_for_more
from agents.draft import outline, status
from agents.draft.excerpts import place_of
from agents.draft.outline import counted
from agents.draft.verdicts import passed_part
from agents.ports import Desk, Passage, Reply
from agents.prompts.cleaning import adds_nothing, as_post, prose
from agents.state import AgencyState, Section, Update, reported
from agents.text.prose import CITE, rewrite, sentences, with_cites
from agents.text.words import count_words, words_to_tokens

CITATION_OVERHEAD = 1.2


def write_section(state: AgencyState, desk: Desk) -> Update:
    section = outline.next_with(state, "ready")
    written = status.to_check({**section, "note": "", "complaints": []}, _draft(state, desk, section))
    if not section["before"] and (sound := passed_part(section, state["brief"]["language"]))["verdicts"]:
        written["before"] = {"text": sound["text"], "verdicts": sound["verdicts"]}
    verb, heading = "Rewrote" if section["text"] else "Wrote", section["heading"]
    where = f"{outline.label(state, section)}{heading and f', “{heading}”'}"
    summary = f"{verb} {where}: {counted(count_words(written['text']), 'word')}"
    return reported(summary, {"sections": outline.replaced(state["sections"], written)})


def extend_section(state: AgencyState, desk: Desk) -> Update:
    section = outline.next_with(state, "extend")
    written = status.to_check({**section, "repairs": 0, "complaints": []}, _extend(state, desk, section))
    added = count_words(written["text"]) - count_words(section["text"])
    written["filled"] = not added
    summary = f"Added {counted(added, 'word')} to {outline.label(state, section)}"
    return reported(summary, {"sections": outline.replaced(state["sections"], written)})


def _draft(state: AgencyState, desk: Desk, section: Section) -> str:
    evidence = desk.library.passages(outline.evidence_of(state, section))
    if section["text"]:
        words = section["words"]
    else:
        words = _supportable(state, outline.words_to_write(state, section), evidence)
    if not desk.has_writer(state):
        return extractive.draft(state, desk, section, evidence, words)
    platform = next((p for p in state["brief"]["platforms"] if p["name"] == section["platform"]), None)
    if platform and section["text"]:
        words = min(words, words * platform["characters"] * 9 // (10 * characters(section["text"])))
    values = {"platform": platform, **place_of(state, section)}
    text = _ask_prose("section", state, desk, section, evidence, words, values)
    return as_post(text) if platform else text


def _extend(state: AgencyState, desk: Desk, section: Section) -> str:
    everything = desk.library.passages(outline.evidence_of(state, section))
    cited = {id_ for other in state["sections"] for id_ in CITE.findall(other["text"])}
    unused = {id_: passage for id_, passage in everything.items() if id_ not in cited}
    is_enough = sum(count_words(passage.text) for passage in unused.values()) >= outline.top_up_words(state)
    evidence = unused if is_enough else unused | everything
    words = _supportable(state, outline.top_up_words(state), evidence)
    before, following = gap_for_more(section["text"], state["brief"]["language"])
    if not desk.has_writer(state):
        more = extractive.draft(state, desk, section, evidence, words)
    else:
        more = _ask_prose(
            "extend", state, desk, section, evidence, words, {"before": before, "following": following}
        )
    return "\n\n".join(part for part in (before, more.replace("(GAP)", "").strip(), following) if part)


def _supportable(state: AgencyState, words: int, evidence: dict[str, Passage]) -> int:
    """Asking for more words than the facts can fill would be asking for padding."""
    if not evidence or not traits(state["brief"]["format"]).factual:
        return words
    facts = sum(count_words(passage.text) for passage in evidence.values())
    return min(words, max(30, round(facts * outline.WORDS_A_SOURCE_WORD)))


def _ask_prose(
    name: str,
    state: AgencyState,
    desk: Desk,
    section: Section,
    evidence: dict[str, Passage],
    words: int,
    values: dict[str, Any],
) -> str:
    language = state["brief"]["language"]
    request = prompts.request(
        name,
        state["tier"],
        state,
        reply_tokens=words_to_tokens(round(words * CITATION_OVERHEAD), language),
        evidence=evidence,
        section=section,
        words=words,
        by_character=language in ("zh", "ja"),
        **values,
    )
    known = set(CITE.findall(section["text"]))

    def accept(reply: Reply) -> str:
        if name == "extend" and adds_nothing(reply):
            return ""
        text = prose(reply, section["heading"] or state["title"], level=section["level"] + 1)
        return _citing_only(text, known | set(reply.sent))

    return desk.model.ask(request, accept)


def _citing_only(text: str, given: set[str]) -> str:
    """Drop citations of passages that the model never saw. The Editor then treats the sentence as uncited."""
    guessed = {
        index: with_cites(sentence.raw, [id_ for id_ in sentence.cites if id_ in given])
        for index, sentence in enumerate(sentences(text))
        if not given.issuperset(sentence.cites)
    }
    return rewrite(text, guessed)
