"""A plan holds only what the sources support and the site lacks, and batch runs it."""

import csv
import shutil
import zipfile
from pathlib import Path

import pytest

import agency
from agency.briefs.search_data import read_search_data
from tests.support.command import ROOT

FEES = "Charging a late fee on an invoice"
HEADER = "Top queries,Clicks,Impressions,CTR,Position\n"


def number(prompt, words):
    """Of the part or the page on whose line the words start."""
    lines = (line.partition(" ") for line in prompt.splitlines())
    return next(int(n.lstrip("PT")) for n, _, rest in lines if rest.startswith(words) and n[-1].isdigit())


def topics(asked):
    def idea(topic, part, keyword="", why="Readers ask."):
        parts = [number(asked.prompt, part)] if part else [999]
        return {"topic": topic, "format": "howto", "keyword": keyword, "parts": parts, "why": why}

    return {
        "private": [number(asked.prompt, "Working as a team")],
        "gaps": [
            {"topic": "Other currencies", "keyword": "invoice in foreign currency", "question": "Which?"}
        ],
        "updates": [{"page": 99, "advice": "There is no such page."}],
        "pieces": [
            idea("=Invoices that repeat", "Repeating invoices"),
            idea(FEES, "Late fees", "Late fee on invoice", "It has 9,000 searches. Readers want it."),
            idea(f"{FEES}s", "Late fees"),
            idea("Getting a payment up front", "Part payments"),
            idea("Going to court", None),
            idea("Disputes fall by 73%", "Disputes"),
            idea("Disputes, at https://elsewhere.example", "Disputes"),
            idea("Working as a team", "Working as a team"),
        ],
    }


def overlaps(asked):
    page = number(asked.prompt, "it is fine to ask for a deposit")
    return {"flagged": [{"topic": number(asked.prompt, "Getting a payment"), "page": page}]}


@pytest.fixture
def tallyhook(provider):
    shutil.copytree(ROOT / "data" / "tallyhook", ".", dirs_exist_ok=True)
    Path("acme.toml").write_text('sources = ["docs"]\n')
    provider.scripts |= {"Topics": topics, "Overlaps": overlaps}
    return ("plan", "--client", "acme.toml", "--pieces", "10", "--search-data", "search-console")


def test_only_what_is_supported_and_new_is_a_row_and_every_figure_is_from_the_file(tallyhook, provider, cli):
    provider.set_tier("free")
    plan = cli(*tallyhook, "--start", "2027-03-01", "--json").json

    with Path("calendar.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(r["date"], r["topic"], r["source"], r["why"]) for r in csv.DictReader(file)]
    assert rows == [
        (
            "2027-03-01",
            FEES,
            "./docs/invoices.md",
            "“late fee on invoice”: 2,440 impressions at position 12.4. Readers want it.",
        ),
        ("2027-03-15", "Invoices that repeat", "./docs/invoices.md", "Readers ask."),
    ]
    assert [update["page"].rpartition("/")[2] for update in plan["updates"]] == [
        "it-is-fine-to-ask-for-a-deposit"
    ]
    assert [question["topic"] for question in plan["questions"]] == ["Other currencies", "Going to court"]


def test_batch_runs_it_as_it_is_and_the_next_plan_repeats_none(tallyhook, cli):
    cli(*tallyhook)
    assert "ignored" not in cli("batch", "calendar.csv").err
    assert [thread.status for thread in agency.list(client="acme.toml")] == ["done", "done"]

    plan = cli(*tallyhook, "--json").json

    assert plan["pieces"] == []
    assert {"thread 1", "thread 2"} < {update["page"] for update in plan["updates"]}


def test_a_kill_repeats_no_answered_call(store, tallyhook, provider, cli):
    cli.crash("after-journal", *tallyhook)
    cli.crash("after-rename", *tallyhook)

    assert FEES in cli(*tallyhook).out
    assert [asked.kind for asked in provider.asked] == ["Topics", "Overlaps", "Topics", "Topics"]
    assert provider.repeated_requests() == []


def test_a_model_that_gives_too_few_is_asked_for_the_difference(tallyhook, provider):
    replies = [[("Invoices that repeat", "Repeating invoices")], [], [(FEES, "Late fees")]]
    replies += [[("Handling disputes", "Disputes"), ("Taking part payments", "Part payments")]]

    def a_few(asked):
        ideas = [(topic, number(asked.prompt, part)) for topic, part in replies.pop(0)]
        return {"pieces": [{"topic": topic, "format": "blog", "parts": [part]} for topic, part in ideas]}

    provider.scripts["Topics"] = a_few
    assert len(agency.plan("acme.toml", pieces=3).pieces) == 3


def test_a_careless_model_still_gives_a_sound_plan_and_an_edited_calendar_is_safe(tallyhook, provider):
    provider.scripts.clear()
    plan = agency.plan("acme.toml", pieces=40, out="calendar.csv")
    assert plan.pieces and all(Path(source).is_file() for piece in plan.pieces for source in piece.sources)

    Path("calendar.csv").write_text("topic\nMine\n")
    with pytest.raises(agency.InputError, match="--force"):
        agency.plan("acme.toml", out="calendar.csv")


def test_the_embedded_model_cannot_plan_or_learn(tallyhook, monkeypatch):
    monkeypatch.delenv("GROQ_API_KEY")
    for command in (agency.plan, agency.learn):
        with pytest.raises(agency.InputError, match="needs a hosted model"):
            command("acme.toml")


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "late fee,19,2440,0.78%,12.4\n",
        "Häufigste Suchanfragen;Klicks;Impressionen;Klickrate;Position\nlate fee;19;2.440;0,78 %;12,4\n",
        HEADER + 'late fee,19,"2,440",0.0078,12.40\nTotal,19,2440,,\n',
        "Top queries" + ",New,Old" * 4 + "\nlate fee,19,1,2440,50,0.78%,2%,12.4,30\n",
    ],
)
def test_an_export_is_read_however_it_was_saved(text):
    Path("q.csv").write_text(text, encoding="utf-8-sig")
    with zipfile.ZipFile("q.zip", "w") as package:
        package.writestr("Diagramm.csv", HEADER + "2027-01-01,1,100,1%,3\n")
        package.writestr("Länder.csv", HEADER + "Deutschland,1,100,1%,3\n")
        package.writestr("Seiten.csv", HEADER + "https://a.example/x,1,100,1%,3\n")
        package.write("q.csv", "Suchanfragen.csv")

    assert read_search_data(Path("q.csv")) == ([("late fee", 2440, 12.4)], [])
    assert read_search_data(Path("q.zip")) == ([("late fee", 2440, 12.4)], ["https://a.example/x"])


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("late fee,19,2440,0.78%,12. Apr", "row 2"),
        ("late fee,2440,19,0.78%,12.4", "in that order"),
        ("https://a.example/x,1,100,1%,3", "no single table"),
    ],
)
def test_an_export_that_would_be_misread_is_refused(row, problem):
    Path("q.csv").write_text(HEADER + row)
    with pytest.raises(agency.InputError, match=problem):
        read_search_data(Path("q.csv"))
