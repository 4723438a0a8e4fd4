"""Replies for a judge and an editor who know what has changed."""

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


def rewording(wordings):
    """Each line gets these replacements. None takes the whole line away."""

    def reply(asked):
        fixes = []
        for number, line in re.findall(r"^(\d+)\. \(.*?\) (.*)$", asked.prompt, re.M):
            for old, new in wordings.items():
                line = line.replace(old, new) if new is not None else "" if old in line else line
            fixes.append({"number": int(number), "text": line})
        return {"fixes": fixes}

    return reply


def change(provider, old, new):
    """The judge and the editor both see that `old` has become `new`."""
    provider.scripts |= {"Recheck": ruling({old: (new, new)}), "Refreshed": rewording({old: new})}
