"""Measure `agency.check`, with no model, on labelled claims.

    python benchmarks/claims.py claims.jsonl

Each line holds a `claim`, its `evidence` as a list of sentences, and a `label`:
`supported`, `partially_supported` or `not_supported`.
"""

import argparse
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import agency


@dataclass(frozen=True)
class Outcome:
    label: str
    passed: bool
    """By the fallback, which is what a user with no model gets."""
    matched: bool
    refuted: bool


def outcome(claim: str, evidence: list[str], label: str) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "evidence.txt")
        source.write_text("\n".join(evidence), encoding="utf-8")
        claims = agency.check(claim, source)
    verdicts = {c.verdict for c in claims}
    final = {c.verdict if c.checked_by == "code" else "doubt" for c in claims}
    # A false claim that is waved through as no claim has not been caught.
    return Outcome(label, "unsupported" not in verdicts, final == {"supported"}, "unsupported" in final)


def share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else float("nan")


def report(outcomes: list[Outcome]) -> str:
    good = [o for o in outcomes if o.label == "supported"]
    bad = [o for o in outcomes if o.label != "supported"]
    balanced = (share([o.passed for o in good]) + share([not o.passed for o in bad])) / 2
    caught = [not o.passed for o in bad if o.label == "not_supported"]
    return (
        f"{len(outcomes)} claims, balanced accuracy {balanced:.3f}, "
        f"not_supported caught {share(caught):.1%} ({sum(caught)}/{len(caught)}); final verdicts: "
        f"{sum(o.matched for o in bad)}/{len(bad)} wrongly passed, "
        f"{sum(o.refuted for o in good)}/{len(good)} wrongly failed"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("claims", type=Path)
    os.environ["AGENCY_STORE"] = "memory"
    lines = parser.parse_args().claims.read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line.strip()]
    outcomes = [outcome(row["claim"], row["evidence"], row["label"]) for row in rows]
    print(report(outcomes))


if __name__ == "__main__":
    main()
