"""The steps of the embedded model, which can touch up a sentence but not plan, write freely or judge.

Code picks the parts of the sources, copies runs of their sentences, and attaches the citations.
"""

import re
from collections.abc import Iterator, Sequence

from agents import outline, prompts
from agents.brief import traits
from agents.checks.checker import checker_for
from agents.editor.editing import MOST_FITS
from agents.excerpts import NUMBERING, trail_of
from agents.piece.apply import apply
from agents.piece.edits import Remove, Replace, SetVerdict
from agents.piece.types import Block, Section, empty_piece, failed, new_section, new_sentence
from agents.piece.walk import blocks_in, sentences_in, walk, words_in_blocks
from agents.planner.planning import as_calendar, outlined, with_feedback
from agents.ports import NoGoodReply, Passage, Ports, Reply, WrongLanguage
from agents.prompts.notation import plain_line, read_markdown
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.researcher.notes import unsourced
from agents.researcher.reading import passages_for
from agents.researcher.source_map import MOST_DOCUMENTS, Part, distinctive_terms, scored_parts
from agents.researcher.withholding import withhold
from agents.retrieval import notes_of, read
from agents.state import AgencyState, Update, after, new_chapter, reported, warned
from agents.text.language import language_name
from agents.text.sentences import split_sentences
from agents.text.words import count_words, counted, words_to_tokens
from agents.writer.drafting import drafted, in_another_language

SECTION_WORDS, LONGEST_SECTION = 110, 200
MOST_HEADINGS = 8
LONGEST_SENTENCE = 60
# No model here can tell what a sentence means, so these few words have to.
PRIVATE = re.compile(
    r"\b(?:internal(?= *[-–:(]| only| use|$)|confidential|off.the.record|between us"
    r"|(?:do not|don't) (?:share|publish|quote)|not for (?:publication|sharing))\b",
    re.I,
)
DIRECTION = re.compile(
    r"(?:please )?(?:do not|don't|never|avoid|omit|leave out|keep it|make it|write)\b", re.I
)


class Headings(Shape):
    sections: list[str]


def draw_outline(state: AgencyState, ports: Ports) -> Update:
    update = with_feedback(state)
    state, brief = after(state, update), state["brief"]
    is_posts = traits(brief["format"]).posts
    words = SECTION_WORDS * (brief["posts"] + 1) if is_posts else state["target"]
    if state["glance"] and not state["basis"]:
        parts = scored_parts(state, ports, [state["subject"]], MOST_DOCUMENTS)
        private = [
            p
            for p in parts
            if any(map(PRIVATE.search, (*trail_of(p.passages[0]), *(x.text for x in p.passages))))
        ]
        update |= withhold(state, private)
        sections = _from_the_sources(after(state, update), ports, words)
    else:
        sections = _from_the_model(state, ports, words)
    if is_posts:
        topic = outline.planned(brief["topic"], "", 0, queries=[state["subject"]])
        entries = ([topic] * len(_facts(state, ports)) or sections or [topic])[: brief["posts"]]
        sections = as_calendar(state, {"Audience": brief["audience"]}, entries)
        if len(entries) < brief["posts"]:
            fewer = f"The embedded model has material for {len(entries)} of the {brief['posts']} posts."
            update["warnings"] = warned(after(state, update), f"{fewer} Add notes, or set GROQ_API_KEY.")
    else:
        first = sections[0] if sections else outline.planned("", "", words, queries=[state["subject"]])
        sections = [{**first, "heading": new_sentence("")}, *sections[1:]]
    update |= outlined(state, brief["topic"], sections)
    # A section at a time, so that little is lost by stopping.
    planned = [section for section in update["piece"]["sections"] if "plan" in section]
    return update | {"chapters": [new_chapter([s["id"]], outline.words_planned([s])) for s in planned]}


def keep_whole(state: AgencyState, ports: Ports) -> Update:
    chapters = [{**c, "stage": "research"} if c["stage"] == "split" else c for c in state["chapters"]]
    return reported("Kept the long sections whole", {"chapters": chapters})  # type: ignore[typeddict-item]


def research(state: AgencyState, ports: Ports) -> Update:
    sections = outline.sections_in_hand(state)
    spans = [span for section in sections for span in section["plan"]["parts"]]
    found = [
        p for s in spans for p in read(state, ports, s["source"]) if s["first"] <= p.position <= s["last"]
    ]
    found += passages_for(state, ports, sections, 8 * state["chapters"][0]["words"])
    if not found and not state["shared"]:
        return unsourced(state, ports, sections)
    ids = ports.library.keep(list(dict.fromkeys(found)))
    chapters = outline.with_chapter(state, stage="write", evidence=ids)
    return reported(f"Read {counted(len(ids), 'passage')}", {"chapters": chapters})


def write(state: AgencyState, ports: Ports) -> Update:
    chapter, sections = state["chapters"][0], outline.sections_in_hand(state)
    said = {sentence["text"] for sentence, *_ in walk(state["piece"])}
    written = [new_section()]
    for section in sections:
        words = chapter["words"] * section["plan"]["words"] // max(1, outline.words_planned(sections))
        blocks = (
            _recalled(state, ports, section, words)
            if section.get("unsourced")
            else copied(state, ports, words, said)
        )
        written.append({**section, "blocks": blocks})
    language = state["brief"]["language"]
    if in_another_language(" ".join(s["text"] for s in sentences_in(blocks_in(written))), language):
        raise WrongLanguage(f"The embedded model cannot write this in {language_name(language)}.")
    if not blocks_in(written):
        piece = apply(state["piece"], [Remove(s["id"]) for s in sections], by="model")
        piece = apply(
            piece,
            [
                Replace(s["id"], outline.without_plan(s))
                for s in piece["sections"]
                if s["id"] in chapter["sections"]
            ],
            by="model",
        )
        chapters = outline.with_chapter(state, stage="fit", fits=MOST_FITS)
        return reported("Found nothing more to copy", {"piece": piece, "chapters": chapters})
    update = drafted(state, {**empty_piece(), "sections": written[not written[1]["heading"]["text"] :]})
    return update | touched_up(after(state, update), ports)


def leave_as_it_is(state: AgencyState, ports: Ports) -> Update:
    chapters = outline.with_chapter(state, stage="fit", fits=MOST_FITS)
    return reported("Left out the editing, which takes a hosted model", {"chapters": chapters})


def give_up(state: AgencyState, ports: Ports) -> Update:
    """What has failed is then cut."""
    faulty = (s for s, *_ in walk(state["piece"]) if failed(s["verdict"]) and s["author"] == "model")
    piece = apply(
        state["piece"], [SetVerdict(s["id"], s["verdict"], mended=True) for s in faulty], by="model"
    )
    return reported("Left out the mending, which takes a hosted model", {"piece": piece})


def _from_the_sources(state: AgencyState, ports: Ports, words: int) -> list[Section]:
    """The parts nearest the topic, a document at a time and in its order, until they can fill the length."""
    about = [state["subject"], *state["direction"]]
    # A topic has few words. The best document supplies those that find its kin.
    kin = [
        term
        for own in distinctive_terms(list(scored_parts(state, ports, about, 1))).values()
        for term in own[:4]
    ]
    scores = scored_parts(state, ports, [*about, " ".join([state["subject"], *kin[:40]])], MOST_DOCUMENTS)
    sources = list(dict.fromkeys(part.passages[0].source for part in scores))
    sizes: dict[Part, int] = {}
    for part in sorted(scores, key=lambda p: 0.6 * sources.index(p.passages[0].source) - scores[p]):
        size = min(LONGEST_SECTION, sum(count_words(text) for p in part.passages for text in _prose(p)))
        if size >= 30 and sum(sizes.values()) < words:
            sizes[part] = size
    scale, by_heading = min(1, words / max(1, sum(sizes.values()))), dict[str, Section]()
    for part in filter(sizes.__contains__, scores):
        heading = (
            next(reversed(trail_of(part.passages[0])), part.passages[0].title) or state["brief"]["topic"]
        )
        plan = by_heading.setdefault(heading, outline.planned(heading, "", 0, queries=[heading]))["plan"]
        plan["parts"].append(part.span)
        plan["words"] += round(sizes[part] * scale)
    return list(by_heading.values())


def _from_the_model(state: AgencyState, ports: Ports, words: int) -> list[Section]:
    count = min(MOST_HEADINGS, round(words / SECTION_WORDS))
    if count < 2 or state["shared"]:
        return []
    request = prompts.request(
        "headings", "strong", state, reply_tokens=30 * count, schema=schema_of(Headings), count=count
    )
    try:
        reply = ports.model.ask(request, lambda reply: parsed(Headings, reply))
    except NoGoodReply:
        return []
    cleaned = (NUMBERING.sub("", plain_line(heading)).strip(". ") for heading in reply.sections)
    headings = list(dict.fromkeys(heading for heading in cleaned if 0 < count_words(heading) <= 14))[:count]
    return [outline.planned(heading, "", words // len(headings)) for heading in headings]


def _prose(passage: Passage) -> list[str]:
    """Its whole sentences, in an unbroken run from the first, so that each "it" has what it points to."""
    run: list[str] = []
    for text in (
        [] if "```" in passage.text or PRIVATE.search(passage.text) else split_sentences(passage.text)
    ):
        if text.rstrip('"”’)')[-1:] in ".!?。！？" and count_words(text) <= LONGEST_SENTENCE:
            run.append(text)
        elif run:
            break
    return run


def _facts(state: AgencyState, ports: Ports) -> list[tuple[str, str]]:
    notes = notes_of(state, ports).items()
    return [(id_, text) for id_, note in notes for text in split_sentences(note) if not DIRECTION.match(text)]


def _runs(state: AgencyState, ports: Ports) -> Iterator[tuple[str, Sequence[str]]]:
    yield from ((id_, [text]) for id_, text in _facts(state, ports))
    for id_, passage in ports.library.passages(state["chapters"][0]["evidence"]).items():
        if passage.source != "notes":
            yield id_, _prose(passage)


def copied(state: AgencyState, ports: Ports, words: int, said: set[str]) -> list[Block]:
    blocks: list[Block] = []
    for id_, run in _runs(state, ports):
        block: Block = {"id": "", "kind": "paragraph", "sentences": []}
        for text in (text for text in run if text not in said):
            if words_in_blocks([*blocks, block]) + count_words(text) / 2 > words and (
                blocks or block["sentences"]
            ):
                return [*blocks, block] if block["sentences"] else blocks
            block["sentences"].append(new_sentence(text, [id_]))
            said.add(text)
        blocks += [block] * bool(block["sentences"])
        # The model cannot develop a fact, so each post gets one.
        if blocks and state["brief"]["posts"]:
            break
    return blocks


def _recalled(state: AgencyState, ports: Ports, section: Section, words: int) -> list[Block]:
    words = min(words, 220)
    room = words_to_tokens(words, state["brief"]["language"])
    request = prompts.request("recall", "strong", state, reply_tokens=room, section=section, words=words)
    return ports.model.ask(request, lambda reply: blocks_in(read_markdown(reply.text, ())["sections"]))


def touched_up(state: AgencyState, ports: Ports) -> Update:
    """The model copy-edits each paragraph's first sentence. Its wording stays if code can confirm it."""
    piece, edits = state["piece"], []
    for block in blocks_in(outline.sections_in_hand(state)):
        if (first := block["sentences"][0])["cites"] and (text := _reworded(state, ports, first["text"])):
            edits.append(Replace(first["id"], {**first, "text": text}))
    trial = apply(piece, edits, by="model")
    rulings = checker_for(state, ports).check(trial, [edit.id for edit in edits]) if edits else []
    sound = {each.id for each in rulings if each.verdict and each.verdict["ruling"] == "supported"}
    return {
        "piece": apply(piece, [edit for edit in edits if edit.id in sound], by="model"),
        "chapters": outline.with_chapter(state, stage="fit", fits=MOST_FITS),
    }


def _reworded(state: AgencyState, ports: Ports, sentence: str) -> str:
    def accept(reply: Reply) -> str:
        # It often echoes the word that the prompt starts with.
        text = next(iter(split_sentences(plain_line(reply.text.removeprefix("Copy-edit:")))), "")
        # Dropping an article passes the checks, and reads like a telegram.
        return text if count_words(text) >= count_words(sentence) else ""

    room = words_to_tokens(count_words(sentence) + 10, state["brief"]["language"])
    try:
        return ports.model.ask(
            prompts.request("reword", "strong", state, reply_tokens=room, text=sentence), accept
        )
    except NoGoodReply:
        # It decodes greedily, so asking again on a resume would fare no better.
        return ""
