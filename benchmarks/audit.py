"""An audit of a made-up pottery studio: 30 posts, and documents with ten planted changes.

python benchmarks/audit.py --judge     # what the fast model of your settings finds
python benchmarks/audit.py [--pages 200]   # the time for so many pages, and for ten times as many
"""

import argparse
import os
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import agency
from tests.support.scripted import Scripted

DOCUMENTS = {
    "prices.csv": "Item,Size,Price\n"
    "Glass teapot,Small,£8\nWheel course,Six weeks,£260\nTaster,Two hours,£45\n"
    "Stoneware clay,10 kg,£14\nMembership,Monthly,£75\nGift voucher,Any,From £20\n",
    "handbook.md": """---
date: 2025-02-01
---
# Studio handbook

## Opening hours

The studio is open from 10:00 to 18:00, Tuesday to Sunday. It is shut on Mondays.

## Raku workshop

The raku workshop runs on the first Saturday of each month. We have stopped running the raku workshop.

## Kilns

Members may load and fire the gas kiln after an induction. Bisque firings reach 1,000 degrees.
Finished work is kept for four weeks, and is then given to charity.

## Classes

A class has at most six students. Anyone aged 16 or over may enrol. Aprons and tools are provided.
Priya Nair teaches the wheel course.

## Cancelling

Tell us no later than a week ahead and your whole fee comes back.

## Getting here

We are at 12 Canal Street. There is no step between the pavement and any of our rooms.
""",
    "notice.md": "---\ndate: 2026-09-01\n---\n# Notice from the insurers\n\n"
    "From now on only staff are allowed to operate the gas kiln.\n",
    "shop.md": "# Shop\n\nOrders ship within the UK only. Postage is free on orders over £60.\n\n"
    "All of our glazes are food safe and free of lead. Our mugs can go in a dishwasher.\n",
}
PLANTED = {
    "a price": ["The six-week wheel course costs £240.", "Six weeks at the wheel will set you back £240."],
    "a sum": ["A place on the wheel course is £240. Say you send four people. The bill comes to £960."],
    "a line added": ["Join our raku workshop on the first Saturday of the month."],
    "a file added": ["Once inducted, members can fire the gas kiln themselves."],
    "a number in words": ["With up to eight students in a class, nobody waits long for help."],
    "a name": ["Tom Reeve teaches the wheel course, and has endless patience."],
    "a day": ["We are open seven days a week, so drop in on Monday."],
    "a rule": ["We ship our pots anywhere in Europe."],
    "a table cell": ["| Item | Price |\n|---|---|\n| Taster | £45 |\n| Monthly membership | £60 |"],
    "a period": ["We hold on to your finished work for three months."],
}
TRUE = [
    "Cancel at least seven days before and you get a full refund.",
    "In 2019 we launched the wheel course at £180.",
    "The whole studio can be reached in a wheelchair.",
    "A two-hour taster is £45, which makes a good present.",
    "Our cat, Biscuit, sleeps beside the kiln all winter.",
    "You must be at least 16 to join a class.",
    "We supply the aprons, so just bring yourself.",
    "Spend more than £60 and we pay the postage.",
    "There is no lead in any glaze that we use.",
    "Last spring, eight students showed their work at the town hall.",
    "A 10 kg bag of stoneware costs £14. Two bags come to £28.",
    "Find us on Canal Street, at number 12.",
    "Put your mug in the dishwasher without a worry.",
    "Porcelain is harder to throw than stoneware.",
    "The doors open at ten in the morning.",
    "Vouchers start at £20.",
    "The first firing takes a pot to 1,000 degrees.",
    "The potters' market in Leeds charges £30 for a stall.",
    "Raku comes from Japan, and cools a glowing pot in sawdust.",
]
OPENINGS = [
    "Clay teaches patience.",
    "It has been a busy month at the studio.",
    "Here is a question we often get.",
]
POSTS = [*((kind, text) for kind, texts in PLANTED.items() for text in texts), *(("", text) for text in TRUE)]


def lay_out(folder: Path, pages: int) -> None:
    (folder / "docs").mkdir(parents=True)
    (folder / "posts").mkdir()
    for name, text in DOCUMENTS.items():
        (folder / "docs" / name).write_text(text, encoding="utf-8")
    for number, (_, text) in enumerate(islice(cycle(POSTS), pages)):
        post = f"# Letter {number + 1}\n\n{OPENINGS[number % 3]}\n\n{text}\n\nWe hope to see you soon.\n"
        (folder / "posts" / f"{number}.md").write_text(post, encoding="utf-8")


def score(folder: Path) -> None:
    lay_out(folder, len(POSTS))
    result = agency.audit(folder / "posts", sources=folder / "docs", wait=True)
    mentions = [(POSTS[int(Path(m.page).stem)], m) for fact in result.facts for m in fact.mentions]
    found = {kind for (kind, _), m in mentions if kind and (kind != "a sum" or "£960" in m.sentence)}
    false = [m.sentence for (kind, text), m in mentions if not kind or m.sentence not in text]
    print(f"Found {len(found)} of {len(PLANTED)}, as {len(result.facts)} facts")
    print(f"Missed: {sorted(PLANTED.keys() - found)}")
    print(f"False findings: {len(false)} {false}")


def timed(folder: Path, pages: int) -> tuple[float, float]:
    """Seconds for a first audit, and for a second with nothing changed."""
    lay_out(folder, pages)
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        assert not agency.audit(folder / "posts", sources=folder / "docs").pages_left
        seconds.append(time.perf_counter() - start)
    return seconds[0], seconds[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--judge", action="store_true")
    parser.add_argument("--pages", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Scripted() as provider:
        os.environ["AGENCY_HOME"] = f"{scratch}/home"
        if options.judge:
            return score(Path(scratch))
        os.environ.update(provider.settings)
        provider.set_tier("developer", RPM=10**6, TPM=10**9)
        times = []
        for pages in (1, options.pages, 10 * options.pages):
            os.environ["AGENCY_HOME"] = f"{scratch}/{pages}/home"
            times.append(timed(Path(scratch, str(pages)), pages))
    for name, few, many in zip(("first run", "second run"), *times[1:], strict=True):
        print(
            f"{name}: {few:.2f} s, and {many:.2f} s for ten times the pages: {many / few:.1f} times as long"
        )
    return None


if __name__ == "__main__":
    main()
