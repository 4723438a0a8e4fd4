"""A text checked against a few passages, before a model whose replies the test gives."""

import json
import re

from agents.brief import no_voice
from agents.editor.checking import check, needs_checking
from agents.editor.mending import mend, needs_mending
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.markdown import piece_markdown
from agents.piece.parse import parse
from agents.piece.types import empty_piece, failed
from agents.piece.walk import walk
from agents.ports import Passage, Ports, Reply, Source
from agents.state import after, first_state
from agents.text.words import terms


class ScriptedModel:
    """With no reply, it approves everything, proves nothing and mends nothing."""

    def __init__(self, judgement, mends, room, has_judge):
        self.replies, self.tokens, self.has_judge = {"judge": judgement, "mend": mends}, room, has_judge
        self.prompts = {"judge": [], "mend": []}

    def is_small(self, tier):
        return not self.has_judge

    def room(self, tier):
        return self.tokens

    def ask(self, request, accept):
        self.prompts[request.purpose].append(prompt := request.prompt(list(request.evidence)))
        reply = self.replies[request.purpose]
        reply = {"unsupported": [], "fixes": [], **(reply(prompt) if callable(reply) else reply)}
        return accept(Reply(json.dumps(reply), tuple(request.evidence)))

    def ask_all(self, requests, accept):
        return [self.ask(request, accept) for request in requests]


class Shelf:
    """A library whose passages are E1, E2… Bare strings make one document."""

    def __init__(self, source):
        own = enumerate([source] if isinstance(source, str) else source)
        listed = [Passage(p, "/memo.md", "Memo", position=n) if isinstance(p, str) else p for n, p in own]
        self.held = {f"E{n}": passage for n, passage in enumerate(listed, 1)}
        self.terms = {passage: {*terms(passage.text, "en")} for passage in listed}

    def named(self):
        return [Source(p.source, p.title, p.language, 0) for p in self.held.values()]

    def read(self, source):
        return [passage for passage in self.held.values() if passage.source == source]

    def tables(self, source):
        return []

    def search(self, query, limit, pages):
        wanted = {*terms(query, "en")}
        shared = {passage: len(wanted & own) for passage, own in self.terms.items()}
        return sorted(filter(shared.get, shared), key=shared.get, reverse=True)[:limit]

    def keep(self, passages):
        ids = {passage: id_ for id_, passage in self.held.items()}
        return [ids[passage] for passage in passages]

    def passages(self, ids):
        return {id_: self.held[id_] for id_ in ids if id_ in self.held}


def state_of(text, *, by="model", given="", language="en", banned=(), unsourced=False):
    form = {"name": "article", "kind": "factual", "may_repeat": []}
    brief = {
        **dict.fromkeys(("audience", "keyword", "call_to_action", "variety"), ""),
        **{name: [] for name in ("facts", "links", "required")},
        "topic": "A topic",
        "words": 100,
        "format": form,
        "language": language,
        "notes": given,
        "voice": {**no_voice(), "banned": list(banned)},
    }
    piece = apply(empty_piece(), align(empty_piece(), parse(text)), by=by)
    piece["sections"] = [{**section, "unsourced": unsourced} for section in piece["sections"]]
    return {**first_state(brief, review=False), "piece": piece}


class Hearing:
    """One check of a text, or of a state. Other keywords make up the judge's reply."""

    def __init__(self, source, text, *, reply=None, mends=None, room=8_000, judge=True, **options):
        own = {
            name: options.pop(name) for name in ("unsupported", "own", "cites", "proofs") if name in options
        }
        self.model = ScriptedModel(reply or own, mends or {}, room, judge)
        self.ports = Ports(self.model, Shelf(source))
        self.state = state_of(text, **options) if isinstance(text, str) else text
        self.state = after(self.state, check(self.state, self.ports))
        self.verdicts = [each.sentence["verdict"] for each in walk(self.state["piece"])]
        self.verdict, self.stays = self.verdicts[-1], not any(map(failed, self.verdicts))
        self.prompts = self.model.prompts["judge"]
        self.prompt = "".join(self.prompts[:1])
        self.evidence = " ".join(re.findall(r"<evidence>(.*?)</evidence>", self.prompt, re.S))

    @property
    def text(self):
        return piece_markdown(self.state["piece"])

    def settled(self):
        """After mending, checking again and cutting."""
        for needs, step in ((needs_mending, mend), (needs_checking, check)):
            self.state = after(self.state, step(self.state, self.ports) if needs(self.state) else {})
        assert not needs_mending(self.state) and not needs_checking(self.state)
        return self


def offered(query, proof, number=1):
    return [{"number": number, "query": query, "proof": proof}]


def objection(number=1, reason="the passage differs", fault="contradicted"):
    return [{"number": number, "reason": reason, "fault": fault}]


def objecting_to(words, fault="contradicted", reason="the passage differs"):
    """A judge that fails each sentence that has these words."""

    def reply(prompt):
        numbers = re.findall(rf"^(\d+)\. .*{words}", prompt.rpartition("The sentences:")[2], re.M)
        return {"unsupported": [objection(int(number), reason, fault)[0] for number in numbers]}

    return reply
