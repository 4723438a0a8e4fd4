"""Replays model-written replies through a whole run. The files in `replies/` have these keys:

- `topic`, `options`: the job. `sources` names a folder of data/.
- `plans`: the Planner's replies, by the name of their schema.
- `passages`: a name and a phrase for each passage cited. `{name}` becomes whatever id the prompt gave it.
- `prose`: by `kind`, which is draft (`of` a heading or a point), opening, more or rewrite.
- `proofs`: what the judge offers for the words that code queries.
- `errors`: planted in the prose. Each has a `phrase`, the judge's `objection` and the Writer's `fix`.
"""

import re
import tomllib
from pathlib import Path

import agency
from agents.piece.parse import parse
from agents.piece.walk import walk
from tests.support.command import ROOT

NUMBERED = re.compile(r"^(\d+)\. (.*)$", re.M)


def recorded(name):
    return tomllib.loads((Path(__file__).with_name("replies") / f"{name}.toml").read_text(encoding="utf-8"))


def task_of(asked):
    return asked.prompt.rpartition("</evidence>")[2]


def unmarked(text):
    return re.sub(r" ?\[E?\d+\]", "", text)


class Replay:
    def __init__(self, provider, replies):
        self.provider, self.replies = provider, replies
        self.errors = replies.get("errors", [])
        self.unsent = list(replies["prose"])
        self.sent = []
        provider.scripts = {
            **replies["plans"],
            "Edited": lambda asked: {"fixes": [], "additions": self._more(asked)},
            "Resized": self._resize,
            "prose": self._write,
            "Judgement": self._judge,
            "Mends": self._mend,
        }

    def run(self, **changes):
        options = {**self.replies["options"], **changes}
        if "sources" in options:
            options["sources"] = ROOT / "data" / options["sources"]
        self.thread = agency.run(self.replies["topic"], **options)
        self.piece = Path(self.thread.path).read_text(encoding="utf-8")
        self.text = unmarked(self.piece)
        return self

    @property
    def faithful(self):
        written = (each.sentence["text"] for text in self.sent for each in walk(parse(text)))
        return [
            " ".join(text.split())
            for text in written
            if not any(error["phrase"] in text for error in self.errors)
        ]

    @property
    def lost(self):
        return [sentence for sentence in self.faithful if sentence not in " ".join(self.text.split())]

    @property
    def sent_back(self):
        return unmarked("\n".join(task_of(asked) for asked in self.provider.of_kind("Mends")))

    def _take(self, asked, kind, about=""):
        reply = next((r for r in self.unsent if r["kind"] == kind and r.get("of", "") in about), None)
        if reply is None:
            return ""
        self.unsent.remove(reply)
        self.sent.append(self._citing(reply["text"], asked))
        return self.sent[-1]

    def _write(self, asked):
        task = task_of(asked) if "</evidence>" in asked.prompt else asked.prompt
        if not (wanted := re.findall(r"^(## .*) \(\d+ words\)\n(.*)", task, re.M)):
            return self._take(asked, "draft", asked.prompt)
        opening = self._take(asked, "opening")
        return "\n\n".join([opening, *(f"{h}\n\n{self._take(asked, 'draft', h + aim)}" for h, aim in wanted)])

    def _more(self, asked):
        last = int(re.findall(r"^¶(\d+)", asked.prompt, re.M)[-1])
        text = self._take(asked, "more") if "add about" in asked.prompt else ""
        return [{"after": last - 1, "text": text}] if text else []

    def _resize(self, asked):
        """A rewrite is of the last post."""
        numbers = [int(number) for number in re.findall(r"^¶(\d+) ## ", asked.prompt, re.M)]
        text = self._take(asked, "rewrite")
        return {"fixes": [{"first": numbers[-1] + 1, "last": 999, "text": text}] if text else []}

    def _judge(self, asked):
        found = [(n, error) for n, error in self._errors_in(asked) if "objection" in error]
        proofs = [
            {"number": int(n), "query": query, "proof": proof}
            for n, line in NUMBERED.findall(task_of(asked))
            for query, proof in self.replies.get("proofs", {}).items()
            if query in line
        ]
        objections = [{"number": n, "reason": error["objection"]} for n, error in found]
        return {"unsupported": objections, "proofs": proofs}

    def _mend(self, asked):
        """Each paragraph again, with a fix in place of each sentence that has a planted error."""
        fixes = []
        for number, text in re.findall(r"^¶(\d+)[^\n]*\n(.*?)\nQuery on", task_of(asked), re.M | re.S):
            text = unmarked(text)
            for sentence in [each.sentence["text"] for each in walk(parse(text))]:
                for error in (
                    error for error in self.errors if error["phrase"] in sentence and "fix" in error
                ):
                    text = text.replace(sentence, self._citing(error["fix"], asked))
            fixes.append({"number": int(number), "text": text})
        return {"fixes": fixes}

    def _errors_in(self, asked):
        lines = NUMBERED.findall(task_of(asked))
        return [
            (int(n), error) for n, line in lines for error in self.errors if error["phrase"] in unmarked(line)
        ]

    def _citing(self, text, asked):
        """The text with this prompt's ids."""

        def mark(name):
            phrase = self.replies["passages"][name[1]]
            return next((f"[{id_}]" for id_, passage in asked.evidence.items() if phrase in passage), "")

        return re.sub(r"\{(\w+)\}", mark, text).replace(" .", ".")
