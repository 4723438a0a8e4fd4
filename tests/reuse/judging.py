"""Replies for a judge who knows what has changed."""

import re


def ruling(contradicted=None, *, gone=(), holds=None, older=""):
    """`contradicted` is {words of a sentence: words of the passage}, or gives (those, a proposal)."""

    def reply(asked):
        def holding(words):
            return next((id_ for id_, text in asked.evidence.items() if words and words in text), "")

        problems = []
        for number, line in re.findall(r"^(\d+)\. (.*)$", asked.prompt.rpartition("The sentences:")[2], re.M):
            said = [("gone", "", "") for words in gone if words in line]
            said += [("holds", quote, "") for words, quote in (holds or {}).items() if words in line]
            for words, news in (contradicted or {}).items():
                quote, new = news if isinstance(news, tuple) else (news, "")
                if words in line and holding(quote):
                    said.append(("contradicted", quote, new and line.replace(words, new)))
            problems += [
                {"number": int(number), "ruling": kind, "quote": quote, "sentence": sentence}
                | {"passage": holding(quote), "older": holding(older)}
                for kind, quote, sentence in said[:1]
            ]
        return {"problems": problems}

    return reply


def change(provider, old, new):
    """The judge sees that `old` has become `new`."""
    provider.scripts["Recheck"] = ruling({old: (new, new)})
