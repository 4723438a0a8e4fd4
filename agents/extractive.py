"""How the agents work with the embedded model, which can touch up a sentence but not plan, cite or judge.

Code picks the parts of the map, picks sentences that stand alone, and attaches
the citations. From the first sentence whose wording code cannot confirm, the passage is quoted.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from agents import prompts
from agents.checks.claims import examine
from agents.checks.copying import copyable, facts_in
from agents.checks.repetition import repeated
from agents.draft import outline
from agents.excerpts import NUMBERING, trail_of
from agents.ports import Ports, NoGoodReply, Passage, Reply
from agents.prompts.cleaning import prose
from agents.prompts.schemas import ChatReply, Headings, parsed, schema_of
from agents.researcher.source_map import MOST_DOCUMENTS, distinctive_terms, scored_parts
from agents.state import AgencyState, Section, Update
from agents.text.prose import stands_alone, strip_cites, with_cites
from agents.text.sentences import split_sentences
from agents.text.words import count_words, terms, words_to_tokens

SECTION_WORDS, LONGEST_SECTION = 110, 200
MOST_HEADINGS = 8
OWN_SENTENCES = 2
"""What passes the checks is close to the source's words, so the rest of a paragraph is marked as quoted."""
LONGEST_SENTENCE, LONGEST_PARAGRAPH = 55, 100
UNQUOTABLE = re.compile(
    r":$|^\(|[“”]|\b(?:above|below|earlier|later)(?:[.,)]| sections?)|\b(?:section|steps?|figure|table) \d"
    r"|\b(?:this|the) (?:above|article|chapter|diagram|document|figure|following|previous|section)\b"
    r"|\b(?:we|our)\b",
    re.I,
)
ARTICLES = re.compile(r"\b(?:an?|the) ", re.I)
GENERIC = re.compile(r"|introduction|overview|summary|conclusions?|abstract", re.I)
LEAD_INS = ("As *{}* puts it: ", "*{}* explains: ", "In the words of *{}*: ")
ASKS = re.compile(r"[?？]|^(?:who|what|when|where|why|how|which|does|did|is|are|tell)\b", re.I)


def draw_outline(state: AgencyState, ports: Ports) -> Update:
    whole: Section = {
        **outline.new_section("1", "whole", queries=[state["subject"]]),
        "words": state["target"],
    }
    sections = _from_the_sources(state, ports) if state["glance"] else _from_the_model(state, ports)
    return {"title": outline.one_line(state["brief"]["topic"]), "angle": "", "sections": sections or [whole]}


def calendar(state: AgencyState, ports: Ports) -> list[Section]:
    """A post for each sentence of the notes, or else for each heading that an article would have."""
    topic = outline.new_section("", "post", state["brief"]["topic"], queries=[state["subject"]])
    if notes := [s for p in ports.library.passages(state["shared"]).values() for s in facts_in(p.text)]:
        return [topic] * len(notes)
    article = draw_outline({**state, "target": SECTION_WORDS * (state["brief"]["posts"] + 1)}, ports)
    return [section for section in article["sections"] if section["heading"]] or [topic]


def _from_the_sources(state: AgencyState, ports: Ports) -> list[Section]:
    """The parts nearest the topic, a document at a time and in its order, until they can fill the length."""
    if state["basis"]:
        return []
    about = [state["subject"], *state["direction"]]
    scores = scored_parts(state, ports, about, 1)
    # A topic has few words. The best document supplies those that find its kin.
    kin = [term for own in distinctive_terms(list(scores)).values() for term in own[:4]]
    scores = scored_parts(state, ports, [*about, " ".join([state["subject"], *kin[:40]])], MOST_DOCUMENTS)
    sources = list(dict.fromkeys(part.passages[0].source for part in scores))
    chosen, lacking = [], state["target"] * 1.05
    for part in sorted(scores, key=lambda p: 0.6 * sources.index(p.passages[0].source) - scores[p]):
        if lacking > 0 and _room(part.passages) >= 30:
            chosen.append(part)
            lacking -= _room(part.passages)
    sections: list[Section] = []
    scale = min(1, state["target"] / max(1, sum(_room(part.passages) for part in chosen)))
    for number, part in enumerate(part for part in scores if part in chosen):
        first = part.passages[0]
        heading = next((h for h in reversed(trail_of(first)) if not GENERIC.fullmatch(h)), first.title)
        words = round(_room(part.passages) * scale)
        if sections and heading == sections[-1]["heading"]:
            sections[-1] |= {
                "parts": [*sections[-1]["parts"], part.span],
                "words": sections[-1]["words"] + words,
            }
        else:
            section = outline.new_section(str(number), "body", heading, queries=[heading])
            sections.append({**section, "parts": [part.span], "words": words})
    if len(sections) < 2:
        return [{**section, "role": "whole", "heading": "", "words": state["target"]} for section in sections]
    return [{**sections[0], "role": "opening", "heading": ""}, *sections[1:]]


def _from_the_model(state: AgencyState, ports: Ports) -> list[Section]:
    count = min(MOST_HEADINGS, round(state["target"] / SECTION_WORDS))
    if count < 2 or state["shared"]:
        return []
    request = prompts.request(
        "headings", "strong", state, reply_tokens=30 * count, schema=schema_of(Headings), count=count
    )
    try:
        reply = ports.model.ask(request, lambda reply: parsed(Headings, reply))
    except NoGoodReply:
        return []
    cleaned = (NUMBERING.sub("", outline.one_line(heading)).strip("#*. ") for heading in reply.sections)
    headings = list(dict.fromkeys(heading for heading in cleaned if 0 < count_words(heading) <= 14))[:count]
    return [
        {**outline.new_section(str(number), "body", heading), "words": state["target"] // len(headings)}
        for number, heading in enumerate(headings, 1)
    ]


def _room(passages: Sequence[Passage]) -> int:
    return min(LONGEST_SECTION, sum(count_words(" ".join(run)) for p in passages for run in _paragraphs(p)))


def _paragraphs(passage: Passage, following: Passage | None = None) -> list[list[str]]:
    """Unbroken runs of sentences that can be read without the rest of the source."""
    chains = [] if "```" in passage.text else copyable(passage, following)
    allowed = {sentence for chain in chains for sentence in chain}
    runs: list[list[str]] = [[]]
    for sentence in split_sentences(passage.text):
        fits = sentence in allowed and 4 <= count_words(sentence) <= LONGEST_SENTENCE
        fits = fits and not UNQUOTABLE.search(sentence)
        if not fits or count_words(" ".join([*runs[-1], sentence])) > LONGEST_PARAGRAPH:
            runs.append([])
        if fits and (runs[-1] or stands_alone(sentence, passage.language)):
            runs[-1].append(sentence)
    return [run for run in runs if count_words(" ".join(run)) >= 15]


def draft(
    state: AgencyState, ports: Ports, section: Section, evidence: Mapping[str, Passage], words: int
) -> str:
    if not evidence:
        return _recall(state, ports, section, words)
    written: list[str] = []
    for id_, run in _unsaid(state, section, evidence):
        lacking = words - count_words(" ".join(written))
        if lacking < 10 and written:
            break
        while len(run) > 1 and count_words(" ".join(run[:-1])) >= lacking:
            run = run[:-1]
        turn = len(written) + state["step"] // 2
        written.append(_paragraph(state, ports, section, {id_: evidence[id_]}, run, turn))
    return "\n\n".join(written)


def _unsaid(
    state: AgencyState, section: Section, evidence: Mapping[str, Passage]
) -> Iterator[tuple[str, list[str]]]:
    brief = state["brief"]
    said = [s["text"] for s in state["sections"] if s["id"] != section["id"] or s["status"] == "extend"]
    said = [re.sub("[“”]", "", text) for text in said]
    placed = {(passage.source, passage.position): passage for passage in evidence.values()}
    for id_, passage in evidence.items():
        # Notes are the user's own, so each fact in them is usable as it stands.
        facts = [[s] for s in facts_in(passage.text)] if passage.source == "notes" else None
        following = placed.get((passage.source, passage.position + 1))
        for run in _paragraphs(passage, following) if facts is None else facts:
            if not repeated(" ".join(run), said, {**brief["format"], "may_repeat": []}, brief["language"]):
                yield id_, run


def _paragraph(
    state: AgencyState, ports: Ports, section: Section, evidence: dict[str, Passage], run: list[str], turn: int
) -> str:
    ((id_, passage),) = evidence.items()
    own: list[str] = []
    for sentence in run[:OWN_SENTENCES]:
        worded = with_cites(_reword(state, ports, sentence, section["note"]), [id_])
        findings = examine(" ".join([*own, worded]), evidence, language=passage.language)
        if [finding.verdict for finding in findings] != ["supported"] * (len(own) + 1):
            break
        own.append(worded)
    rest = " ".join(run[len(own) :])
    if not rest or (id_ in state["shared"] and state["brief"]["citations"] == "none"):
        return " ".join([*own, with_cites(rest, [id_])] if rest else own)
    introduces = not own and passage.language == "en" and re.fullmatch(r"[\w' -]{3,60}", passage.title)
    lead_in = LEAD_INS[turn % len(LEAD_INS)].format(passage.title) if introduces else ""
    return " ".join([*own, with_cites(lead_in + _quoted(rest), [id_])])


def _quoted(text: str) -> str:
    return "“" + re.sub(r'"([^"]*)"', r"‘\1’", text).replace('"', "’") + "”"


def _reword(state: AgencyState, ports: Ports, sentence: str, note: str) -> str:
    room = words_to_tokens(count_words(sentence) + 10, state["brief"]["language"])
    request = prompts.request("reword", "strong", state, reply_tokens=room, text=sentence, note=note)

    def accept(reply: Reply) -> str:
        # It often echoes the word that the prompt starts with.
        text = strip_cites(prose(reply)).removeprefix("Copy-edit:").strip('"“” \n')
        worded = next(iter(split_sentences(text)), "")
        # Dropping an article passes the checks, and reads like a telegram.
        return "" if len(ARTICLES.findall(worded)) < len(ARTICLES.findall(sentence)) else worded

    try:
        return ports.model.ask(request, accept)
    except NoGoodReply:
        # It decodes greedily, so asking again on a resume would fare no better. The sentence is quoted.
        return ""


def _recall(state: AgencyState, ports: Ports, section: Section, words: int) -> str:
    words = min(words, 220)
    room = words_to_tokens(words, state["brief"]["language"])
    request = prompts.request("recall", "strong", state, reply_tokens=room, section=section, words=words)
    return ports.model.ask(request, lambda reply: strip_cites(prose(reply, section["heading"])))


def answer(question: str, evidence: Mapping[str, Passage]) -> ChatReply:
    """A question is answered with the sentence that shares most words with it."""
    if not ASKS.search(question):
        return ChatReply(intent="request", text=question)
    candidates = [
        (len(set(terms(question, passage.language)) & set(terms(sentence, passage.language))), id_, sentence)
        for id_, passage in evidence.items()
        for sentence in split_sentences(passage.text)
    ]
    shared, id_, sentence = max(candidates, key=lambda candidate: candidate[0], default=(0, "", ""))
    return ChatReply(intent="question", text=with_cites(_quoted(sentence), [id_]) if shared else "")
