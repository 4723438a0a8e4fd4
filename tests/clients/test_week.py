"""The commands of docs/week.md, as they are printed there."""

import re
import shlex
import shutil
from pathlib import Path

import docx
import pytest

import agency
from tests.clients.test_plan import number
from tests.reuse.judging import change, ruling
from tests.reuse.shop import citing
from tests.support.command import ROOT
from tests.support.translator import translator

BLOG = """# The Solo plan

The Solo plan costs $9 a month {Solo plan costs}. Tallyhook sends three reminders {three reminders}.
"""
REPORT = "# Late payments\n\nHere is the half year.\n\n![Late payments by month](chart:bars_C:{})"


def commands():
    page = (ROOT / "docs" / "week.md").read_text(encoding="utf-8")
    return "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).replace("\\\n", " ").splitlines()


def pieces():
    threads = agency.list(client="tallyhook")
    return {Path(t.path).name: Path(t.path).read_text(encoding="utf-8") for t in threads}


def topics(asked):
    pieces = [
        {"topic": part, "format": "howto", "keyword": "", "parts": [number(asked.prompt, part)], "why": ""}
        for part in ("Late fees", "Part payments")
    ]
    return {"private": [], "gaps": [], "updates": [], "pieces": pieces}


def habits(asked):
    shown = [{"id": id_, "quote": "client"} for id_ in re.findall(r"^\[(C\d+)\]", asked.prompt, re.M)]
    return {"rules": [{"kind": "term", "avoid": "customer", "wanted": "client", "shown_by": shown}]}


def report(asked):
    return REPORT.format(next(id_ for id_, text in asked.evidence.items() if "by month" in text))


def review(path):
    document = docx.Document(path)
    for run in (run for paragraph in document.paragraphs for run in paragraph.runs):
        if "customer" in run.text:
            run.text = run.text.replace("customer", "client")
    document.save(path)


@pytest.mark.slow
def test_the_month_runs_and_no_old_price_survives(provider, cli, monkeypatch):
    shutil.copytree(ROOT / "data", "data")
    provider.scripts |= {"Topics": topics, "Habits": habits, "Translations": translator()}
    provider.scripts["Recheck"] = ruling({"$7": "$9"})
    for line in commands():
        match shlex.split(line, comments=True):
            case ["cp", "-r", source, target]:
                shutil.copytree(source, target)
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case ["cp", source, target]:
                before = pieces()
                shutil.copy(source, target)
                change(provider, "$9", "$12")
            case [program, command, *arguments]:
                assert program == "agency"
                written = report if "report" in arguments else citing(BLOG)
                provider.scripts["prose"] = written if command == "run" else None
                if command == "revise":
                    review(arguments[-1])
                cli(command, *arguments, code=int("# exits 1" in line))

    audit = Path("audit.html").read_text(encoding="utf-8")
    assert "first invoice" in audit and "spreadsheet" in audit
    assert agency.client("tallyhook").say["customer"] == "client"
    assert "Late payments by month" in before["report.html"] and "image/svg" in before["report.html"]
    assert "tallyhook.example/start" in before["blog.md"] and "$9" in before["blog.md"]
    translations = [text for name, text in pieces().items() if name.endswith(("-de.md", "-ja.md"))]
    assert ["costsü $12" in text for text in translations] == [True, True]
    assert {name: text.replace("$9", "$12") for name, text in before.items()} == pieces()
