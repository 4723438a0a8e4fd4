"""Measure the code layer of checking, with no model, on labelled claims.

    python benchmarks/claims.py claims.jsonl

Each line holds a `claim`, its `evidence` as a list of sentences, and a `label`:
`supported`, `partially_supported` or `not_supported`.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from agents.checks.claims import examine
from agents.ports import Passage

PASSAGE_WORDS = 150


@dataclass(frozen=True)
class Outcome:
    label: str
    passed: bool
    """By the fallback, which is what a user with no model gets."""
    matched: bool
    refuted: bool


def passages(evidence: list[str]) -> dict[str, Passage]:
    """Consecutive sentences, packed into passages."""
    packed: list[list[str]] = []
    for sentence in evidence:
        words = sentence.split()
        for start in range(0, len(words), PASSAGE_WORDS):
            piece = words[start : start + PASSAGE_WORDS]
            if not packed or len(packed[-1]) + len(piece) > PASSAGE_WORDS:
                packed.append([])
            packed[-1] += piece
    return {
        f"E{i + 1}": Passage(" ".join(words), "evidence", "", position=i) for i, words in enumerate(packed)
    }


def outcome(claim: str, evidence: list[str], label: str) -> Outcome:
    findings = examine(claim, passages(evidence))
    guesses, verdicts = {f.fallback for f in findings}, {f.verdict for f in findings}
    # A false claim that is waved through as no claim has not been caught.
    return Outcome(label, "unsupported" not in guesses, verdicts == {"supported"}, "unsupported" in verdicts)


def share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else float("nan")


def report(name: str, outcomes: list[Outcome]) -> str:
    good = [o for o in outcomes if o.label == "supported"]
    bad = [o for o in outcomes if o.label != "supported"]
    balanced = (share([o.passed for o in good]) + share([not o.passed for o in bad])) / 2
    caught = [not o.passed for o in bad if o.label == "not_supported"]
    return (
        f"{name}: {len(outcomes)} claims, balanced accuracy {balanced:.3f}, "
        f"not_supported caught {share(caught):.1%} ({sum(caught)}/{len(caught)}); final verdicts: "
        f"{sum(o.matched for o in bad)}/{len(bad)} wrongly passed, "
        f"{sum(o.refuted for o in good)}/{len(good)} wrongly failed"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("claims", type=Path)
    lines = parser.parse_args().claims.read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line.strip()]
    outcomes = [outcome(row["claim"], row["evidence"], row["label"]) for row in rows]
    print(report("odd lines (tuning)", outcomes[::2]))
    print(report("even lines (held out)", outcomes[1::2]))
    print(report("all", outcomes))


if __name__ == "__main__":
    main()
