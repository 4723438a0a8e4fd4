"""How much faster a batch is with 8 jobs, and how much slower `list` and `history` are with 1,000 threads.

    python -m benchmarks.batch [--only jobs|threads|free] [--rows 32] [--words N]

Each figure is the wall time of a whole command, against the loopback stand-in at its default pace with
no quota in the way. AGENCY_STORE may be sqlite or files. The stored threads are real ones, each written
by `batch` against a stand-in that does not wait. `--only free` instead times the first piece of 8 rows on
the free plan, with 1 job and with 8.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support import standin

BEES = Path(__file__).parents[1] / "data" / "honeybees"
TOPICS = ("How honeybees find their way", "What the waggle dance says", "How a swarm chooses a home")
LOOKS = (("list",), ("list", "--json"), ("history", "--thread", "5"))
REPEATS = 15
AGENCY = (sys.executable, "-P", "-m", "agency")


@contextmanager
def provider(*pace: str, limits: dict[str, int] | None = None) -> Iterator[str]:
    with standin.StandIn(standin.parse(pace)) as server:
        unlimited = dict.fromkeys(standin.WINDOW, 10**12)
        server.quotas = {model: standin.Quota(limits or unlimited) for model in standin.MODELS}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.url
        server.shutdown()


def environment(folder: Path, url: str) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("AGENCY_", "GROQ_"))}
    kept.pop("PYTHONDONTWRITEBYTECODE", None)
    return kept | {
        "AGENCY_HOME": str(folder / "home"),
        "AGENCY_STORE": "files" if os.environ.get("AGENCY_STORE") == "files" else "sqlite",
        "AGENCY_WIKIPEDIA_URL": "off",
        "GROQ_API_KEY": "stand-in",
        "GROQ_API_BASE": url,
    }


def timed(folder: Path, url: str, *arguments: object) -> tuple[float, str]:
    command = [*AGENCY, *map(str, arguments)]
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, env=environment(folder, url), capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"agency {arguments[0]} failed:\n{result.stderr}")
    return time.perf_counter() - start, result.stdout


def planned(folder: Path, rows: int, jobs: int, words: int) -> list[str]:
    folder.mkdir()
    (folder / "plan.txt").write_text("\n".join(f"{TOPICS[n % 3]}, part {n + 1}" for n in range(rows)))
    return [*map(str, ("batch", "plan.txt", "--source", BEES, "--words", words, "--jobs", jobs, "--json"))]


def run_batch(folder: Path, url: str, rows: int, jobs: int, words: int) -> float:
    seconds, output = timed(folder, url, *planned(folder, rows, jobs, words))
    if [row["status"] for row in json.loads(output)] != ["done"] * rows:
        sys.exit("The batch did not finish every row.")
    return seconds


def compare_jobs(scratch: Path, rows: int, words: int) -> None:
    with provider() as url:
        one, eight = (run_batch(scratch / f"jobs-{jobs}", url, rows, jobs, words) for jobs in (1, 8))
    print(f"{rows} pieces of {words} words: {one:.1f} s with 1 job, {eight:.1f} s with 8")
    print(f"  {one / eight:.1f} times faster (target: at least 5)")


def first_piece(folder: Path, jobs: int, words: int) -> float:
    command, start = [*AGENCY, *planned(folder, 8, jobs, words)], time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        provider(limits=standin.TIERS["free"]) as url,
        subprocess.Popen(command, cwd=folder, env=environment(folder, url), **quiet) as running,
    ):
        while not any(folder.glob("*.md")):
            if running.poll() is not None:
                sys.exit("The batch finished no row.")
            time.sleep(0.1)
        running.kill()
        return time.perf_counter() - start


def compare_first_pieces(scratch: Path, words: int) -> None:
    one, eight = (first_piece(scratch / f"free-{jobs}", jobs, words) for jobs in (1, 8))
    print(f"The first piece of {words} words on the free plan: {one:.1f} s with 1 job, {eight:.1f} s with 8")
    print(f"  {eight / one:.2f} times as long (target: at most 2)")


def compare_threads(scratch: Path) -> None:
    folders = {count: scratch / f"threads-{count}" for count in (10, 1_000)}
    with provider("--latency", "0", "--speed", "1e9") as url:
        for count, folder in folders.items():
            run_batch(folder, url, count, jobs=2, words=200)
        for look in LOOKS:
            # In turns, so that a change in the machine's load falls on both alike.
            times = [[timed(folder, url, *look)[0] for folder in folders.values()] for _ in range(REPEATS)]
            few, many = map(statistics.median, zip(*times, strict=True))
            print(f"{' '.join(look)}: {few * 1000:.0f} ms with 10 threads, {many * 1000:.0f} ms with 1,000")
            print(f"  {many / few:.2f} times as long (target: at most 2)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=("jobs", "threads", "free"))
    parser.add_argument("--rows", type=int, default=32)
    parser.add_argument("--words", type=int, default=700)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.only == "free":
            compare_first_pieces(Path(scratch), options.words)
        if options.only in (None, "jobs"):
            compare_jobs(Path(scratch), options.rows, options.words)
        if options.only in (None, "threads"):
            compare_threads(Path(scratch))


if __name__ == "__main__":
    main()
