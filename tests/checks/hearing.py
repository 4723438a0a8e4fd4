"""A text checked against a few passages, before a judge whose reply the test gives."""

import json
import re
from dataclasses import dataclass, field

from agents.editor.factcheck import Checker, Draft
from agents.ports import Passage, Reply
from agents.text.words import terms


@dataclass
class Judge:
    """With no reply, it approves everything and proves nothing."""

    reply: dict
    tokens: int = 8_000
    prompts: list = field(default_factory=list)

    def room(self, tier):
        return self.tokens

    def ask(self, request, accept):
        self.prompts.append(request.prompt(list(request.evidence)))
        return accept(Reply(json.dumps({"unsupported": [], **self.reply}), tuple(request.evidence)))


class Hearing:
    """The passages are E1, E2… of one document. The draft was written from the first `read` of them."""

    def __init__(self, source, text, *, read=None, given="", language="en", **reply):
        own = [source] if isinstance(source, str) else source
        passages = [
            Passage(each, "/memo.md", "Memo", position=n) if isinstance(each, str) else each
            for n, each in enumerate(own)
        ]
        ids = {passage: f"E{n}" for n, passage in enumerate(passages, 1)}

        def search(query, limit):
            shared = {p: len({*terms(query, "en")} & {*terms(p.text, "en")}) for p in passages}
            return sorted(filter(shared.get, passages), key=shared.get, reverse=True)[:limit]

        def document(name):
            return [passage for passage in passages if passage.source == name]

        self.judge = Judge(reply)
        checker = Checker(self.judge, search, document, lambda kept: [ids[p] for p in kept], given, language)
        [checked] = checker.check([Draft(text, {ids[passage]: passage for passage in passages[:read]})])
        self.text, self.verdicts, self.verdict = checked.text, checked.verdicts, checked.verdicts[-1]
        self.prompt = "\n".join(self.judge.prompts)
        self.evidence = " ".join(re.findall(r"<evidence>(.*?)</evidence>", self.prompt, re.S))
        self.sentences = re.findall(r"^\d+\. (.*)$", self.prompt.rpartition("The sentences:")[2], re.M)

    @property
    def stays(self):
        return all(verdict["ruling"] != "unsupported" for verdict in self.verdicts)


def offered(query, proof, number=1):
    return [{"number": number, "query": query, "proof": proof}]


def objection(number=1, reason="the passage differs"):
    return [{"number": number, "reason": reason}]
