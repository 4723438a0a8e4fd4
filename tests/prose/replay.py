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
from agents.text.prose import rewrite, sentences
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
            "Additions": self._add,
            "prose": self._write,
            "Judgement": self._judge,
            "Repairs": self._repair,
            "Reading": {"problems": []},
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
        written = (sentence.text for text in self.sent for sentence in sentences(text))
        return [text for text in written if not any(error["phrase"] in text for error in self.errors)]

    @property
    def lost(self):
        return [sentence for sentence in self.faithful if sentence not in " ".join(self.text.split())]

    def shown(self, kind):
        """The numbered sentences that the judge, or the Writer in a repair, was shown."""
        return "\n".join(
            unmarked(line)
            for asked in self.provider.of_kind(kind)
            for _, line in NUMBERED.findall(task_of(asked))
        )

    def _take(self, asked, kind, about=""):
        reply = next((r for r in self.unsent if r["kind"] == kind and r.get("of", "") in about), None)
        if reply is None:
            return ""
        self.unsent.remove(reply)
        self.sent.append(self._citing(reply["text"], asked))
        return self.sent[-1]

    def _write(self, asked):
        task = task_of(asked) if "</evidence>" in asked.prompt else asked.prompt
        if "Rewrite the present" in task:
            return self._take(asked, "rewrite", asked.prompt)
        if not (wanted := re.findall(r"^(## .*) \(\d+ words\)\n(.*)", task, re.M)):
            return self._take(asked, "opening" if "the opening" in task else "draft", asked.prompt)
        opening = self._take(asked, "opening") if "the opening" in task else ""
        return "\n\n".join([opening, *(f"{h}\n\n{self._take(asked, 'draft', h + aim)}" for h, aim in wanted)])

    def _add(self, asked):
        last = int(re.findall(r"\(GAP (\d+)\)", asked.prompt)[-1])
        text = self._take(asked, "more")
        return {"additions": [{"gap": last, "text": text}] if text else []}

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

    def _repair(self, asked):
        found = [(n, error) for n, error in self._errors_in(asked) if "fix" in error]
        return {"fixes": [{"number": n, "sentence": self._citing(error["fix"], asked)} for n, error in found]}

    def _errors_in(self, asked):
        lines = NUMBERED.findall(task_of(asked))
        return [
            (int(n), error) for n, line in lines for error in self.errors if error["phrase"] in unmarked(line)
        ]

    def _citing(self, text, asked):
        """The text with this prompt's ids, less any sentence whose passage the prompt does not hold."""

        def mark(name):
            phrase = self.replies["passages"][name[1]]
            return next((f"[{id_}]" for id_, passage in asked.evidence.items() if phrase in passage), "[E0]")

        text = re.sub(r"\{(\w+)\}", mark, text)
        return rewrite(
            text, {i: None for i, sentence in enumerate(sentences(text)) if "E0" in sentence.cites}
        )
