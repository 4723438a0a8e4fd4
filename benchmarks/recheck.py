"""Whether a contradicted claim reaches the judge beside what contradicts it, and whether it is reported.

    python benchmarks/recheck.py revisions.jsonl /usr/share/doc/sqlite3/*.html [--judge] [--untitled]

Each line of the file has a `page`, a `claim`, the source sentence as `old` and `new`, and a `label`:
contradicted, unsupported or holds. Each page becomes a document, and each claim a post. The other files are
noise among the sources. With --judge, the fast model of your settings rules on them.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import agency
from agency.api.search import indexed
from agency.audits.pages import page_in
from agents.stale.changes import SourceChanges
from agents.stale.rulings import in_batches, request_for
from agents.stale.suspects import suspects_in
from agents.text.likeness import share_in
from agents.text.words import estimate_tokens


def lay_out(rows: list[dict[str, str]], *, titled: bool) -> None:
    for folder in ("docs", "posts"):
        Path(folder).mkdir()
    for number, (page, own) in enumerate(groupby(sorted(rows, key=lambda r: r["page"]), lambda r: r["page"])):
        lines = [f"# {page}"] * titled + [*dict.fromkeys(row["new"] for row in own)]
        Path(f"docs/{number}.md").write_text("\n\n".join(lines), encoding="utf-8")
    for number, row in enumerate(rows):
        row["post"] = str(Path(f"posts/{number}.md").absolute())
        Path(row["post"]).write_text(row["claim"], encoding="utf-8")


def reach(rows: list[dict[str, str]], sources: list[Path]) -> None:
    with indexed(sources, agency.Reporter()) as (index, entries):
        news = SourceChanges([passage for entry in entries for passage in index.document(entry).passages])
    found = {row["post"]: suspects_in(page_in(Path(row["post"])).piece, {}, news, "en") for row in rows}
    wrong = [row for row in rows if row["label"] == "contradicted"]
    shown = [" ".join(p.text for each in found[row["post"]] for p in each.evidence) for row in wrong]
    reached = sum(share_in(row["new"], text) > 0.8 for row, text in zip(wrong, shown, strict=True))
    requests = [
        request_for(batch, since=False) for batch in in_batches([s for own in found.values() for s in own])
    ]
    tokens = sum(estimate_tokens(each.system + each.prompt([*each.evidence])) for each in requests)
    print(f"{reached} of {len(wrong)} contradicted claims reach the judge, among {len(news.new):,} passages")
    print(f"{tokens / len(rows):.0f} tokens a claim, in {len(requests)} calls")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("revisions", type=Path)
    parser.add_argument("noise", nargs="*", type=lambda name: Path(name).absolute())
    parser.add_argument("--judge", action="store_true")
    parser.add_argument("--untitled", action="store_true", help="The documents do not name their subject.")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.revisions.read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AGENCY_HOME"] = f"{scratch}/home"
        os.chdir(scratch)
        lay_out(rows, titled=not options.untitled)
        reach(rows, sources := [Path("docs").absolute(), *options.noise])
        if options.judge:
            result = agency.audit("posts", sources=sources, wait=True)
            pages = {each.page for fact in result.facts for each in fact.mentions}
            reported = Counter(row["label"] for row in rows if row["post"] in pages)
            for label, count in Counter(row["label"] for row in rows).items():
                print(f"{label}: {reported[label]} of {count} reported")
            print(f"{len(result.unsure)} objections with no quotation, {result.pages_left} posts not covered")


if __name__ == "__main__":
    main()
