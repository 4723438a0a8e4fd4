"""A sheet from the brief to the report, and through what follows."""

import json
import re
import shutil
from datetime import date, timedelta
from pathlib import Path

import openpyxl
import pytest

import agency
from agency.reporter import Reporter
from agency.settings import Settings
from agency.sources.documents import Document
from agency.sources.index.searching import Index
from agents.data.dataset import dataset_of

DAYS = [(date(2024, 1, 1) + timedelta(n), ("Quay", "Mill")[n % 2], 100 + n * 37 % 120) for n in range(120)]
TOTAL = sum(row[2] for row in DAYS)
SUM = f"The two sites had a total of {TOTAL:,} visitors"
APPROVED = {"unsupported": [], "own": [], "cites": [], "proofs": [], "contradictions": [], "whole": []}
BUSY = "SELECT COUNT(*) AS `days over 200` FROM data WHERE Visitors > 200"


def save(rows=DAYS):
    Path("visits.csv").write_text("Day,Site,Visitors\n" + "".join(f"{d},{s},{v}\n" for d, s, v in rows))


def id_of(asked, words):
    return next(id_ for id_, text in asked.evidence.items() if words in text)


def draft(asked):
    return (
        f"# Visitors this spring\n\n{SUM} [{id_of(asked, 'row: Visitors')}]."
        f'\n\n![Visitors by month](chart:bars_C:{id_of(asked, "by month")} "Monthly visitors")'
        f"\n\n![A chart of one row](chart:bars:{id_of(asked, 'Day: ')})"
        "\n\n![A chart of nothing](chart:bars:E999)"
    )


@pytest.fixture
def model(provider):
    save()
    unchanged = {"fixes": [], "additions": []}
    provider.scripts |= {
        "prose": draft,
        "Judgement": APPROVED,
        "Queries": {"queries": []},
        "Resized": unchanged,
    }
    provider.scripts["Edited"] = unchanged
    return provider


def report(**options):
    return agency.run(
        "Our spring report", **{"format": "report", "words": 150, "sources": ["visits.csv"]} | options
    )


def exported(thread):
    return json.loads(Path(agency.export(thread.thread, "out.json")).read_text())


def test_a_report_has_figures_from_every_row_with_their_query_and_only_sound_charts(model):
    def unsure_where(asked):
        numbers = re.findall(r"^(\d+)\. The two sites", asked.prompt, re.M)
        return APPROVED | {"whole": [{"number": int(number), "passage": ""} for number in numbers]}

    model.scripts["Judgement"] = unsure_where
    thread = report()
    [writing] = model.of_kind("prose")
    assert "only a sample" in writing.prompt
    assert f"total Visitors: {TOTAL};" in writing.prompt
    assert not model.of_kind("notes")
    text = Path(thread.path).read_text()
    [chart] = re.findall(r"!\[.*?\]\((\S+)", text)
    assert f">{sum(row[2] for row in DAYS[:31]):,}<" in (Path(thread.path).parent / chart).read_text()
    [claim] = (each for each in exported(thread)["claims"] if "total of" in each["text"])
    assert claim["confirmed"]
    assert "SUM(`Visitors`)" in claim["working"][0]


def test_a_bad_query_is_sent_back_once(model):
    def queries(asked):
        return {
            "queries": [
                {"table": 1, "sql": sql}
                for sql in ["SELECT Guests FROM data", *[BUSY] * ("failed" in asked.prompt)]
            ]
        }

    model.scripts["Queries"] = queries
    assert report().status == "done"
    _, second = model.of_kind("Queries")
    assert "no such column: Guests" in second.prompt
    assert "days over 200: 19." in model.of_kind("prose")[0].prompt


def test_a_real_cell_does_not_confirm_a_claim_about_the_whole_table(model):
    false = ["The busiest day had 137 visitors.", "The Mill had a total of 211 visitors."]
    true = [
        "The busiest day had 219 visitors.",
        f"There were {TOTAL:,} visitors in all.",
        "Visitors passed 200 on 19 days.",
    ]
    pleas = [
        {"number": n, "query": q, "proof": p}
        for n in (1, 2)
        for q in ("137", "211")
        for p in (q, "example: had")
    ]

    def credulous(asked):
        anywhere = " ".join(
            id_ for id_, text in asked.evidence.items() if "every row" not in text or "by " not in text
        )
        return APPROVED | {
            "whole": [{"number": n, "passage": anywhere} for n in range(1, 6)],
            "proofs": pleas,
        }

    model.scripts["Judgement"] = credulous
    model.scripts["Queries"] = {"queries": [{"table": 1, "sql": BUSY}]}
    claims = agency.check("\n\n".join([*false, *true]), ["visits.csv"], judge=True)
    assert [claim.confirmed for claim in claims] == [False, False, True, True, True]
    assert "every row" in claims[0].reason
    assert BUSY in claims[4].working


def test_a_withheld_sheet_is_never_worked_on(model):
    book = openpyxl.Workbook()
    pay = book.create_sheet("Internal")
    for row in [("Day", "Site", "Visitors"), *DAYS]:
        book.active.append(row)
    for row in [("Clerk", "Salary"), *((f"Clerk {n % 5}", 30_000 + n) for n in range(70))]:
        pay.append(row)
    book.save("visits.xlsx")

    def outline(asked):
        private = int(re.search(r"^(\d+) Internal", asked.prompt, re.M)[1])
        return {
            "title": "Visitors",
            "sections": [{"heading": "Visitors", "parts": [1, 2]}],
            "private": [private],
        }

    model.scripts |= {
        "Outline": outline,
        "Queries": {"queries": [{"table": 2, "sql": "SELECT SUM(Salary) FROM data"}]},
    }
    model.scripts["ChatReply"] = {"intent": "question", "text": "The piece does not say."}
    agency.chat(report(sources=["visits.xlsx"]).thread, "What does each clerk earn?")
    later = [
        asked.prompt.replace("SUM(Salary)", "").replace("column: Salary", "")
        for asked in model.asked
        if asked.kind != "Outline"
    ]
    assert not [prompt for prompt in later if "Salary" in prompt]


def test_a_chart_can_be_asked_for_when_the_index_is_gone(model):
    thread = report()
    shutil.rmtree(Settings.load().home / "index")
    change = {
        "request": 1,
        "action": "rewrite",
        "section": 1,
        "paragraphs": [1],
        "instruction": "Add a chart by site",
    }
    model.scripts["Changes"] = {"changes": [change]}
    model.scripts["prose"] = lambda asked: (
        f"{SUM}.\n\n![Visitors by site](chart:parts_C:{id_of(asked, 'by Site')})"
    )
    agency.revise(thread.thread, "add a chart by site")
    assert "![Visitors by site](" in Path(thread.path).read_text()


def test_sums_and_charts_follow_the_sheet(model):
    thread = report()
    assert not agency.stale(thread.thread)[0].sentences
    save([(DAYS[0][0], "Quay", 5100), *DAYS[1:]])
    now = f"The two sites had a total of {TOTAL + 5000:,} visitors."
    total, chart = agency.stale(thread.thread)[0].sentences
    assert total.text == f"The two sites had a total of {TOTAL:,} visitors."
    assert (chart.text, chart.ruling) == ("Visitors by month", "contradicted")
    model.scripts["Mends"] = {"fixes": [{"number": 1, "text": now}]}
    agency.refresh(thread.thread)
    path = Path(thread.path)
    assert now.rstrip(".") in path.read_text()
    [chart] = re.findall(r"!\[.*?\]\((\S+)", path.read_text())
    assert f">{sum(row[2] for row in DAYS[:31]) + 5000:,}<" in (path.parent / chart).read_text()
    assert not agency.stale(thread.thread)[0].sentences


def test_a_kill_repeats_no_query_call(model, cli):
    model.scripts["Queries"] = {"queries": [{"table": 1, "sql": BUSY}]}
    model.hold(after=2)
    cli.start(
        "run", "Our spring report", "--format", "report", "--words", "150", "--source", "visits.csv"
    ).kill_in_flight(model)
    assert SUM in cli("resume", "--thread", "1").piece
    assert len(model.of_kind("Queries")) == 1
    assert "days over 200: 19." in model.of_kind("prose")[-1].prompt


def test_tables_reach_another_machine_with_their_document():
    save()
    with Index(None) as here, Index(None) as there:
        [entry] = here.read([Path("visits.csv").resolve()], Reporter())
        there.add(Document.from_json(json.loads(json.dumps(here.whole(entry).to_json()))))
        assert dataset_of(*there.tables(entry)).ordinary == dataset_of(*here.tables(entry)).ordinary


def test_a_chart_names_its_source_as_the_user_does(model):
    path = Path(report().path)
    path.write_text(path.read_text("utf-8").replace("1. Supplied data", "1. Gate counts"), "utf-8")

    agency.revise(1)

    assert "Source: Gate counts" in Path(re.search(r"chart-.*?\.svg", path.read_text("utf-8"))[0]).read_text(
        "utf-8"
    )
