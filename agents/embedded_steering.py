"""How the embedded model meets a request or a question. It cannot read either, so a few words must do."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from agents import embedded
from agents.asks import Comment
from agents.checks.length import trimmed
from agents.editor import chat
from agents.evidence import for_a_rewrite
from agents.piece.apply import apply
from agents.piece.edits import Insert
from agents.piece.markdown import piece_markdown, unmarked
from agents.piece.marks import as_marks, with_marks
from agents.piece.walk import numbered, walk, words_in_blocks
from agents.planner import revision
from agents.planner.requests import LEAST_WORDS, Change, Changes, UserRequest, rewrites_as_aimed
from agents.ports import Passage, Ports
from agents.prompts.schemas import ChatReply
from agents.state import AgencyState, Update, after, new_chapter
from agents.text.sentences import split_sentences
from agents.text.words import terms
from agents.writer import revising

ASKS = re.compile(r"[?？]|^(?:who|what|when|where|why|how|which|does|did|is|are|tell)\b", re.I)
RESIZED = re.compile(
    r"\b(?:(shorter|shorten)|(?<!no )longer|lengthen|expand)\b(?! (?:the )?(?:sen|para|word))", re.I
)


def _guess(state: AgencyState, ports: Ports, requests: Sequence[UserRequest]) -> Changes:
    """Each request rewrites the sections that it names, or else the nearest."""
    plan, numbers = rewrites_as_aimed(state, requests), numbered(state["piece"])
    for index, request in enumerate(requests, 1):
        if index not in (*plan.questions, *(change.request for change in plan.changes)):
            texts = {
                n: piece_markdown(state["piece"], unmarked, [s]) for n, s in numbers.items() if s["blocks"]
            }
            nearest = max(texts, key=lambda n: _shared(request.text, texts[n], state["brief"]["language"]))
            plan.changes.append(Change(request=index, action="rewrite", section=nearest))
    for change in plan.changes:
        if found := RESIZED.search(requests[change.request - 1].text):
            words = words_in_blocks(numbers[change.section]["blocks"])
            change.length = max(LEAST_WORDS, round(words * (0.65 if found[1] else 1.5)))
    return plan


def _resize_or_touch_up(state: AgencyState, ports: Ports, part: revising.Stretch) -> Update:
    piece, section, words = state["piece"], part.section, words_in_blocks(part.blocks)
    if 0 < part.words < words:
        return {"piece": trimmed(piece, [section["id"]], words - part.words)}
    evidence = list(for_a_rewrite(state, ports, section, part.blocks, part.rewrites))
    state = after(state, {"chapters": [{**new_chapter([section["id"]], words), "evidence": evidence}]})
    if not (part.words or (state["ask"] and state["ask"]["brought"])):
        return {"piece": embedded.touched_up(state, ports)["piece"]}
    said = {each.sentence["text"] for each in walk(piece)}
    blocks = embedded.copied(state, ports, max(part.words - words, words // 2), said)
    edits = [Insert(block, section["id"], part.blocks[-1]["id"]) for block in reversed(blocks)]
    return {"piece": apply(piece, edits, by="model")}


def _quote(
    state: AgencyState, ports: Ports, evidence: Mapping[str, Passage], message: str, comment: Comment | None
) -> ChatReply:
    """A question is answered with the sentence that shares most words with it."""
    if not (comment or ASKS.search(message)):
        return ChatReply(intent="request", text=message)
    question = f"{message} {comment['anchor']}" if comment else message
    candidates = [
        (_shared(question, sentence, passage.language), id_, sentence)
        for id_, passage in evidence.items()
        for sentence in split_sentences(passage.text)
    ]
    shared, id_, sentence = max(candidates, key=lambda candidate: candidate[0], default=(0, "", ""))
    return ChatReply(intent="question", text=with_marks(f"“{sentence}”", as_marks([id_])) if shared else "")


def _shared(one: str, other: str, language: str) -> int:
    return len(set(terms(one, language)) & set(terms(other, language)))


plan_changes = partial(revision.plan_changes, planner=_guess)
rewrite = partial(revising.rewrite, writer=_resize_or_touch_up)
converse = partial(chat.converse, replier=_quote)
answer_comment = partial(chat.answer_comment, replier=_quote)
