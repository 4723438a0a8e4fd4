"""Measures the reference job, and its variants, against a stand-in for Groq that paraphrases.

    python -m benchmarks.reference [--docs /usr/share/doc/sqlite3] [PART ...]

The documents are Debian's sqlite3-doc. The part `embedded` runs the real embedded model, and only if named.
"""

import argparse
import compileall
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from agents.text.sentences import split_sentences
from tests.support import standin

PAGES = (
    "wal",
    "lockingv3",
    "atomiccommit",
    "isolation",
    "howtocorrupt",
    "transactional",
    "tempfiles",
    "backup",
)
TOPIC = "How SQLite survives a crash"
AGENCY = (sys.executable, "-P", "-m", "agency")
IMPORT = (sys.executable, "-c", "import langgraph.graph, langchain_groq")
ROOT = Path(__file__).parents[1]


@dataclass
class Run:
    thread: dict
    seconds: float
    megabytes: float

    @property
    def body(self):
        return Path(self.thread["path"]).read_text(encoding="utf-8").partition("\n## Sources")[0]

    @property
    def said_twice(self):
        said = Counter(
            re.sub(r" ?\[\d+\]", "", text) for text in split_sentences(self.body) if text[0] != "#"
        )
        return sum(count - 1 for count in said.values())


class Bench:
    """A fresh home, with no cache of sources and nothing known of the quota."""

    def __init__(self, folder, server):
        self.folder, self.server = Path(folder), server
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("AGENCY_", "GROQ_"))}
        self.env |= {"AGENCY_HOME": f"{folder}/home", "AGENCY_WIKIPEDIA_URL": "off"}
        if server:
            self.env |= {"GROQ_API_KEY": "benchmark", "GROQ_API_BASE": server.url}

    def start(self, *arguments):
        command = [*AGENCY, *map(str, arguments), "--json"]
        return subprocess.Popen(
            command, env=self.env, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )

    def run(self, *arguments):
        began, peaks = time.monotonic(), {}
        with self.start(*arguments) as process:
            while process.poll() is None:
                peaks |= peak_memory(process.pid)
                time.sleep(0.05)
            return Run(json.load(process.stdout), time.monotonic() - began, sum(peaks.values()) / 1024)

    def count(self, status):
        return sum(call["status"] == status for call in self.server.calls)

    @property
    def repeats(self):
        answered = [(call["key"], call["model"]) for call in self.server.calls if call["status"] == 200]
        return len(answered) - len(set(answered))

    @property
    def store_megabytes(self):
        return sum(file.stat().st_size for file in (self.folder / "home").glob("agency.sqlite*")) / 1e6


def peak_memory(pid):
    """Peak resident kilobytes of a process and its children, by process. Linux only."""
    try:
        tasks = Path(f"/proc/{pid}/task").glob("*/children")
        peaks = {
            k: v
            for task in tasks
            for child in task.read_text().split()
            for k, v in peak_memory(child).items()
        }
        return peaks | {pid: int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])}
    except (OSError, TypeError):
        return {}


@contextmanager
def bench(options=""):
    parsed = standin.parse(["--paraphrase", "0.6", *options.split()])
    with tempfile.TemporaryDirectory() as folder, standin.StandIn(parsed) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Bench(folder, server)
        server.shutdown()


def job(docs, words=1500):
    return [
        "run",
        TOPIC,
        "--words",
        words,
        *(a for page in PAGES for a in ("--source", docs / f"{page}.html")),
    ]


def report(name, run, stage):
    usage = run.thread["usage"]
    print(
        f"{name:<34} {run.thread['status']:<6} {run.thread['words']:>6} words {usage['calls']:>3} calls "
        f"{usage['tokens']:>7,} tokens {run.seconds:>5.1f} s  413s: {stage.count(413)}  429s: "
        f"{stage.count(429)}  "
        f"invented: {run.body.lower().count('quibbleworth')}  said twice: {run.said_twice}  "
        f"store: {stage.store_megabytes:.2f} MB",
        flush=True,
    )


def quota(docs):
    for options in ("--tier developer", "--tier free", "--tier tight", "--lies 0.15"):
        with bench(options) as stage:
            report(options, stage.run(*job(docs)), stage)


def lengths(docs):
    for name, arguments in (
        ("300 words", job(docs, 300)),
        *(
            (f"{words:,} words, all of the docs", ["run", TOPIC, "--words", words, "--source", docs])
            for words in (3_000, 10_000, 30_000)
        ),
    ):
        with bench("--latency 0 --speed 100000") as stage:
            report(name, stage.run(*arguments), stage)


def faults(docs, seeds=10):
    whole = 0
    for seed in range(seeds):
        with bench(f"--faults 0.25 --seed {seed} --latency 0 --speed 100000") as stage:
            run = stage.run(*job(docs))
            whole += (
                run.thread["status"] == "done"
                and "CUTOFFHERE" not in run.body
                and run.thread["words"] >= 1350
            )
    print(f"--faults 0.25: whole on {whole} of {seeds} seeds")
    with bench("--tier spent") as stage:
        paused = stage.run(*job(docs)).thread["status"]
        stage.server.quotas = {model: standin.Quota(standin.TIERS["developer"]) for model in standin.MODELS}
        resumed = stage.run("resume", "--thread", 1).thread["status"]
        print(f"--tier spent: {paused}, then {resumed}; calls repeated: {stage.repeats}")


def seconds_in_flight(calls):
    """Calls that run side by side count once."""
    total = until = 0
    for call in sorted(calls, key=lambda call: call["start"]):
        total += max(0, call["end"] - max(until, call["start"]))
        until = max(until, call["end"])
    return total


def overhead(docs, tries=5):
    def median_seconds(command, **options):
        times = []
        for _ in range(tries):
            began = time.monotonic()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
            times.append(time.monotonic() - began)
        return statistics.median(times)

    baseline, idle, memory = median_seconds(IMPORT), [], []
    print(f"importing langgraph.graph and langchain_groq: {baseline:.2f} s")
    for _ in range(tries):
        with bench() as stage:
            run = stage.run(*job(docs))
            idle.append(run.seconds - seconds_in_flight(stage.server.calls))
            memory.append(run.megabytes)
    seconds = statistics.median(idle)
    print(
        f"no call in flight: {seconds:.2f} s, {seconds / baseline:.2f} times that; "
        f"peak memory {max(memory):.0f} MB"
    )
    with bench("--latency 0 --speed 100000") as stage:
        stage.run(*job(docs))
        for arguments in ("--help", "list", "history --thread 1"):
            seconds = median_seconds([*AGENCY, *arguments.split()], env=stage.env)
            print(f"agency {arguments}: {seconds:.2f} s, {seconds / baseline:.2f} times that")


def embedded(docs):
    with tempfile.TemporaryDirectory() as folder:
        run = Bench(folder, None).run(*job(docs, 500))
        citations = len(re.findall(r"\[\d+\]", run.body))
        print(
            f"embedded model: {run.thread['words']} words, {citations} citations, "
            f"{run.thread['report']['copied']:.0%} copied, {run.seconds:.0f} s, {run.megabytes:.0f} MB"
        )


def main():
    parts = {part.__name__: part for part in (quota, lengths, faults, overhead, embedded)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--docs", type=Path, default=Path("/usr/share/doc/sqlite3"))
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    options = parser.parse_args()
    for folder in (ROOT / "agency", ROOT / "agents"):
        compileall.compile_dir(folder, quiet=1)
    for name in options.parts or list(parts)[:-1]:
        parts[name](options.docs.absolute())


if __name__ == "__main__":
    main()
