"""Replays model-written replies through a whole run. The files in `replies/` have these keys:

- `topic`, `options`: the job. `sources` names a folder of data/.
- `plans`: the Planner's replies, by the name of their schema.
- `off_topic`: a phrase of each passage that the Researcher flags.
- `passages`: a name and a phrase for each passage cited. `{name}` becomes whatever id the prompt gave it.
- `prose`: by `kind`, which is draft (`of` a heading, title or aim), opening, more or rewrite.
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
            "Relevance": self._weed,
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

    def _weed(self, asked):
        phrases = self.replies.get("off_topic", [])
        return {"flagged": [id_ for id_, text in asked.evidence.items() if any(p in text for p in phrases)]}

    def _write(self, asked):
        task = task_of(asked)
        kinds = {
            "more": "(GAP)" in asked.prompt,
            "rewrite": "Rewrite" in task,
            "opening": "the opening" in task,
        }
        kind = next((kind for kind, fits in kinds.items() if fits), "draft")
        reply = next((r for r in self.unsent if r["kind"] == kind and r.get("of", "") in task), None)
        if reply is None:
            return "NONE" if kind == "more" else ""
        self.unsent.remove(reply)
        self.sent.append(self._citing(reply["text"], asked))
        return self.sent[-1]

    def _judge(self, asked):
        found = [(n, error) for n, error in self._errors_in(asked) if "objection" in error]
        return {"unsupported": [{"number": n, "reason": error["objection"]} for n, error in found]}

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
