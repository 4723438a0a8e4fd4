"""Time and memory to index a folder of HTML pages, to search it again, and to index many copies.

    python benchmarks/indexing.py /usr/share/doc/sqlite3 [--times 10]

Each figure is for a whole new process, imports included. Every copy of a page gets a word of its
own in each paragraph, so that none is taken for a duplicate.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

JOB = """
import sys
from pathlib import Path
from agency.reporter import Reporter
from agency.sources.index.searching import Index

with Index(Path(sys.argv[1])) as index:
    entries = index.read([Path(sys.argv[2])], Reporter())
    found = index.search(entries, sys.argv[3], 5)
print(f"{len(entries)} documents, {sum(entry.words for entry in entries)} words, {len(found)} hits")
"""


def run(label: str, cache: Path, folder: Path, query: str) -> None:
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", JOB, cache, folder, query], stdout=subprocess.PIPE, text=True
    ) as job:
        output = job.stdout.read().strip()
        _, status, usage = os.wait4(job.pid, 0)
    if status:
        sys.exit(f"{label} failed.")
    megabytes = usage.ru_maxrss / (1024 * 1024 if sys.platform == "darwin" else 1024)
    print(
        f"{label}: {time.perf_counter() - start:.2f} s, {usage.ru_utime + usage.ru_stime:.2f} s of CPU, "
        f"{megabytes:.0f} MB at most; {output}",
        flush=True,
    )


def multiply(folder: Path, target: Path, times: int) -> None:
    for page in folder.rglob("*.html"):
        data = page.read_bytes()
        for copy in range(times):
            path = target / str(copy) / page.relative_to(folder)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(re.sub(rb"(?i)<(?:p|li|td|dd)\b[^>]*>", rb"\g<0>Copy%d " % copy, data))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--query", default="how a database recovers after a power failure")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run("first search", scratch / "cache", options.folder, options.query)
        run("second search", scratch / "cache", options.folder, options.query)
        if options.times > 1:
            multiply(options.folder, scratch / "copies", options.times)
            for which in ("first", "second"):
                run(
                    f"{options.times} copies, {which} search",
                    scratch / "big",
                    scratch / "copies",
                    options.query,
                )


if __name__ == "__main__":
    main()
