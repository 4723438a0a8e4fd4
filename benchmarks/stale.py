"""`agency stale` beside `agency list`, over many finished pieces whose local sources have not changed.

    python benchmarks/stale.py /usr/share/doc/sqlite3/{wal,lockingv3,atomiccommit}.html [--pieces 100]
    python benchmarks/stale.py --rows 20000   # one piece, on a price sheet whose every row has changed

The stand-in writes each piece, on a heading of the sources. Every figure is the median of whole new
processes, imports included. AGENCY_STORE chooses the store; a Postgres database must be empty.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import agency
from tests.support.scripted import Scripted

RUNS = 7


def measure(command: str, code: int = 0) -> tuple[float, float]:
    """Seconds, and seconds of CPU."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "agency", command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as job:
        _, status, usage = os.wait4(job.pid, 0)
    if os.waitstatus_to_exitcode(status) != code:
        sys.exit(f"agency {command} failed.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def changed_sheet(rows: int) -> None:
    def write(rise: int) -> None:
        lines = (
            f"Kettle K{row},{('Small', 'Large')[row % 2]},£{row % 90 + 10 + rise}" for row in range(rows)
        )
        Path("prices.csv").write_text("\n".join(["Item,Size,Price", *lines]), encoding="utf-8")

    write(0)
    agency.run("What our kettles cost", sources="prices.csv", words=400)
    write(100)
    print(f"stale on {rows:,} changed rows: {measure('stale', code=1)[0]:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="*", type=lambda name: Path(name).absolute())
    parser.add_argument("--pieces", type=int, default=100)
    parser.add_argument("--words", type=int, default=600)
    parser.add_argument("--rows", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Scripted() as provider:
        os.environ.update(provider.settings, AGENCY_HOME=f"{scratch}/home")
        os.chdir(scratch)
        if options.rows:
            changed_sheet(options.rows)
            return
        found = agency.search("how data is written and read", options.sources, 300)
        for topic in islice(cycle(dict.fromkeys(p.heading or p.title for p in found)), options.pieces):
            provider.set_tier("developer")
            agency.run(topic, sources=options.sources, words=options.words)
        runs = [(measure("list"), measure("stale")) for _ in range(RUNS)]
    for index, name in enumerate(("time", "CPU")):
        listed, stale = (statistics.median(run[which][index] for run in runs) for which in (0, 1))
        print(f"{name}: list {listed:.2f} s, stale {stale:.2f} s, {stale / listed:.1f} times as long")


if __name__ == "__main__":
    main()
