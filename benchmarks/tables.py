"""Time and memory to load a sheet and sum it up, and the size of the prompts of a report from it.

    python benchmarks/tables.py [--rows 1000 100000] [--no-report]

The sheets are made up, from a fixed seed. Each figure is for a whole new process, imports included.
The report is written by the stand-in, so the command is run from the project's root.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.support.scripted import Scripted
from tests.support.standin import tokens

SUM_UP = """
import sys
from pathlib import Path
from agency.reporter import Reporter
from agency.sources.index.searching import Index
from agents.data.results import data_in

with Index(Path(sys.argv[1] + ".index")) as index:
    [entry] = index.read([Path(sys.argv[1])], Reporter())
    [data] = data_in(index.tables(entry))
    print(f"{data.size} rows, {len(data.ordinary)} results")
"""
REPORT = """
import sys, agency
print(agency.run("Our sales by region", format="report", words=700, sources=[sys.argv[1]]).status)
"""


def orders(count: int):
    chance = random.Random(1)
    yield ["Day", "Region", "Product", "Units", "Sales (£)", "Discount"]
    for n in range(count):
        day, region = (
            date(2022, 1, 1) + timedelta(n * 1095 // count),
            chance.choice(["North", "South", "East"]),
        )
        figures = [chance.randint(1, 40), round(chance.uniform(5, 4000), 2), f"{chance.randint(0, 30)}%"]
        yield [day, region, f"Kettle {chance.randint(1, 200)}", *figures]


def save(path: Path, count: int) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(orders(count))
        return
    import openpyxl

    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet("Orders")
    for row in orders(count):
        sheet.append(row)
    book.save(path)


def run(label: str, job: str, path: Path, settings: dict[str, str]) -> None:
    start, root = time.perf_counter(), str(Path(__file__).parent.parent.resolve())
    env = os.environ | settings | {"AGENCY_HOME": f"{path}.home", "PYTHONPATH": root}
    with subprocess.Popen(
        [sys.executable, "-c", job, path], stdout=subprocess.PIPE, text=True, cwd=path.parent, env=env
    ) as own:
        output = own.stdout.read().strip()
        _, status, usage = os.wait4(own.pid, 0)
    if status:
        sys.exit(f"{label} failed.")
    megabytes = usage.ru_maxrss / (1024 * 1024 if sys.platform == "darwin" else 1024)
    seconds = f"{time.perf_counter() - start:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU"
    print(f"{path.name}, {label}: {seconds}, {megabytes:.0f} MB at most; {output}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000, 100_000])
    parser.add_argument("--no-report", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for count in options.rows:
            for suffix in ("xlsx", "csv"):
                save(path := Path(folder, f"{count}.{suffix}"), count)
                run("load and sum up", SUM_UP, path, {})
            if not options.no_report:
                with Scripted() as model:
                    run("a whole report", REPORT, path, model.settings)
                sizes = [(asked.kind, tokens(asked.prompt)) for asked in model.asked]
                print("  largest prompts:", dict(sorted(sizes)), flush=True)


if __name__ == "__main__":
    main()
