"""Measure `agency.check` on sentences that people have labelled.

    python benchmarks/claims.py grounded.jsonl                            # with no judge
    python benchmarks/claims.py grounded.jsonl --judge --sentences 200    # with the fast model

Each line holds a `source`, a `text`, and its `sentences`, each with a `text` and a `label`: `faithful` or
`unfaithful`. A line may instead hold one `claim`, its `evidence` as a list of sentences, and a `label`
that is `supported` or not. The judge is the fast model of your settings, and sees no label.
"""

import argparse
import json
import random
import re
import tempfile
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import agency

CLEAN_TEXTS = 0.25
"""The share of a sample's texts that have no fault, so that a judge cannot count on finding one."""


@dataclass(frozen=True)
class Text:
    source: str
    text: str
    sentences: list[tuple[str, bool]]
    """Those that are scored, each with whether it is faithful."""


def read(path: Path) -> list[Text]:
    texts = []
    for row in map(json.loads, filter(None, path.read_bytes().splitlines())):
        if "claim" in row:
            labelled = [(row["claim"], row["label"] == "supported")]
            texts.append(Text("\n".join(row["evidence"]), row["claim"], labelled))
        else:
            labelled = [(each["text"], each["label"] == "faithful") for each in row["sentences"]]
            texts.append(Text(row["source"], row["text"], labelled))
    return texts


def sample(texts: list[Text], count: int, seed: int) -> list[Text]:
    """So many sentences, half of them unfaithful, from few texts: each text costs a call."""
    chance = random.Random(seed)
    chosen: list[Text] = []
    clean: list[Text] = []
    faults = 0
    for text in chance.sample(texts, len(texts)):
        own = sum(not is_faithful for _, is_faithful in text.sentences)
        if not own:
            clean.append(text)
        elif faults < count // 2:
            chosen.append(text)
            faults += own
    sound = sum(len(text.sentences) for text in chosen) - faults
    chosen += clean[: max(round(len(chosen) * CLEAN_TEXTS / (1 - CLEAN_TEXTS)), count // 2 - sound)]
    chance.shuffle(chosen)
    scored = set()
    for label in (True, False):
        places = [(n, each) for n, text in enumerate(chosen) for each in text.sentences if each[1] == label]
        scored.update(chance.sample(places, min(count // 2, len(places))))
    return [replace(t, sentences=[s for s in t.sentences if (n, s) in scored]) for n, t in enumerate(chosen)]


def squeezed(text: str) -> str:
    bare = re.sub(r"\[\d+(?:, ?\d+)*\]|^ *\d+[.)] ", "", unicodedata.normalize("NFKC", text), flags=re.M)
    return re.sub(r"[\W_]", "", bare).lower()


def outcomes(text: Text, *, judge: bool) -> list[tuple[str, bool, list[agency.Claim]]]:
    """Each sentence, its label, and the claims that overlap it: annotators split sentences their own way."""
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "source.txt")).write_text(text.source, encoding="utf-8")
        claims = agency.check(text.text, source, judge) if text.sentences else []
    whole = squeezed(text.text)

    def overlap(one: str, other: str) -> bool:
        (a, b), (c, d) = (((at := whole.find(s)), at + len(s)) for s in map(squeezed, (one, other)))
        return min(a, c) >= 0 and min(b, d) - max(a, c) > 3

    return [(s, label, [c for c in claims if overlap(s, c.text)]) for s, label in text.sentences]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--judge", action="store_true", help="let the fast model rule")
    parser.add_argument("--sentences", type=int, help="score a sample of so many, half of them unfaithful")
    parser.add_argument("--seed", type=int, default=0, help="for the sample")
    parser.add_argument("--parallel", type=int, default=1, help="how many texts are checked at once")
    parser.add_argument("--show", action="store_true", help="print each sentence that it gets wrong")
    options = parser.parse_args()
    texts = read(options.file)
    texts = sample(texts, options.sentences, options.seed) if options.sentences else texts
    with ThreadPoolExecutor(options.parallel) as pool:
        results = [each for own in pool.map(partial(outcomes, judge=options.judge), texts) for each in own]
    right: dict[bool, list[bool]] = {True: [], False: []}
    wrongly_confirmed = 0
    for sentence, is_faithful, claims in results:
        reasons = [claim.reason for claim in claims if claim.verdict == "unsupported"]
        right[is_faithful].append(is_faithful != bool(reasons))
        wrongly_confirmed += bool(claims) and not is_faithful and all(claim.confirmed for claim in claims)
        if options.show and not right[is_faithful][-1]:
            print(f"{'Failed' if reasons else 'Passed'}: {sentence}", *reasons, sep="\n  ")
    kept, caught = right[True], right[False]
    accuracy = (sum(kept) / len(kept) + sum(caught) / len(caught)) / 2
    print(f"Balanced accuracy {accuracy:.3f}, in {len(texts)} texts")
    print(f"Faithful sentences kept: {sum(kept)} of {len(kept)}")
    print(f"Unfaithful ones caught: {sum(caught)} of {len(caught)}; called confirmed: {wrongly_confirmed}")


if __name__ == "__main__":
    main()
