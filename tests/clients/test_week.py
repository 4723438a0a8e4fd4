"""The commands of docs/week.md, as they are printed there."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import agency
from tests.support.command import ROOT

CTA = "Start your free trial at https://tallyhook.example/start"


def commands():
    page = (ROOT / "docs" / "week.md").read_text(encoding="utf-8")
    return "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).replace("\\\n", " ").splitlines()


def pieces():
    return [Path(thread.path).read_text(encoding="utf-8") for thread in agency.list(client="tallyhook")]


def test_the_week_runs_and_no_old_price_survives(store, cli, monkeypatch):
    shutil.copytree(ROOT / "data", "data")
    for line in commands():
        match shlex.split(line, comments=True):
            case ["cp", "-r", source, target]:
                shutil.copytree(source, target)
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case ["cp", source, target]:
                before = pieces()
                shutil.copy(source, target)
            case [program, *arguments]:
                assert program == "agency"
                cli(*arguments, code=int("# exits 1" in line))

    assert len(before) == 4
    assert all(CTA in piece for piece in pieces())
    assert "$9" in before[0]
    assert [piece.replace("$9", "$12") for piece in before] == pieces()
    with Path("posts.csv").open(encoding="utf-8-sig", newline="") as file:
        posts = list(csv.DictReader(file))
    assert "$9" not in str(posts)
    assert [(post["date"], CTA in post["text"]) for post in posts] == [
        (f"2027-03-0{n}", True) for n in range(1, 5)
    ]
