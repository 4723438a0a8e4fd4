"""Corrections that recur become rules, if they exist and the user agrees."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import docx
import pytest

import agency
from agents.corrections import Correction
from agents.planner.learning import propose_rules
from agents.ports import Reply
from tests.reuse.shop import edit

FILE = """# Our best client
banned = [
  "synergy",  # Dana hates it
]

[say]
# From the kick-off
"app" = "product"
"""
FACT = "Support answers within 4 hours."
HABIT = "Open on the price."
LEARNED = [FACT, "Say “seats”, not “users”", "Never write “on weekdays”", HABIT]


def habits(asked):
    def rule(kind, avoid, wanted, quote):
        ids = re.findall(rf"^\[(C\d+)\] .*{quote}", asked.prompt, re.M) or ["C1", "C2", "C99"]
        shown = [{"id": id_, "quote": quote} for id_ in ids]
        return {"kind": kind, "avoid": avoid, "wanted": wanted, "shown_by": shown}

    return {
        "rules": [
            rule("term", "users", "seats", "seats"),
            rule("ban", "on weekdays", "", "on weekdays"),
            rule("fact", "", FACT, "4 hours"),
            rule("habit", "", HABIT, "your evenings"),
            rule("term", "go out", "leave", "leave"),
            rule("ban", "share", "", "share"),
            rule("ban", "evenings", "", "evenings"),
            rule("fact", "", "Support answers within 2 hours.", "4 hours"),
            rule("habit", "", "Write in verse.", "make it rhyme"),
        ]
    }


class Heard(agency.Watcher):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def written(shop):
    shop.write(client="acme.toml", out=f"{len(agency.list())}.md")
    return agency.list()[-1]


def correct(shop, *more):
    thread, heard = written(shop), Heard()
    for old, new in [
        ("12 users", "12 seats"),
        (" on weekdays", ""),
        ("Bookkeeping need not eat your evenings. ", ""),
        ("## Growing", f"{FACT}\n\n## Growing"),
        *more,
    ]:
        edit(thread.path, old, new)
    agency.revise(thread.thread, watcher=heard)
    return any("agency client learn" in note for note in heard.notes)


@pytest.fixture
def hints(shop):
    Path("acme.toml").write_text(FILE)
    shop.provider.scripts["Habits"] = habits
    return [correct(shop, ("go out", "leave")), correct(shop)]


def test_what_recurs_is_saved_beside_the_users_comments_and_reaches_the_writer_and_editor(shop, hints):
    assert hints == [False, True]
    assert [rule.text for rule in agency.learn("acme.toml")] == LEARNED
    assert Path("acme.toml").read_text() == FILE

    agency.learn("acme.toml", yes=True)

    client, lines = agency.client("acme.toml"), Path("acme.toml").read_text().splitlines()
    assert (client.say, client.banned) == ({"app": "product", "users": "seats"}, ["synergy", "on weekdays"])
    assert (client.required, client.facts, client.habits) == ([FACT], [], [HABIT])
    assert [line for line in lines if line and line in FILE.splitlines()] == [
        *filter(None, FILE.splitlines())
    ]
    text = Path(written(shop).path).read_text(encoding="utf-8")
    assert "users" not in text and "on weekdays" not in text and FACT in text
    agency.run("What Ledgerly costs", client="acme.toml", sources="docs")
    assert all(HABIT in shop.provider.of_kind(kind)[-1].prompt for kind in ("prose", "Edited"))


def test_a_sentence_that_is_put_right_is_a_fact_and_is_not_required():
    fixes = [Correction(thread, "Support answers within 2 days.", FACT) for thread in "12"]
    shown = [{"id": id_, "quote": "4 hours"} for id_ in ("C1", "C2")]
    reply = Reply(json.dumps({"rules": [{"kind": "fact", "wanted": FACT, "shown_by": shown}]}), (), False)
    model = SimpleNamespace(ask=lambda request, accept: accept(reply))
    assert [(rule.kind, rule.text) for rule in propose_rules(model, fixes, [])[0]] == [("fact", FACT)]


def test_a_refused_rule_is_not_offered_again_and_another_client_learns_nothing(shop, hints):
    agency.learn("acme.toml", decide=lambda rule: None if rule.kind == "required" else False)
    correct(shop)
    Path("other").mkdir()
    Path("other/acme.toml").write_text(FILE)

    assert [rule.text for rule in agency.learn("acme.toml")] == [FACT]
    assert HABIT in shop.provider.of_kind("Habits")[-1].prompt
    assert agency.learn("other/acme.toml", yes=True) == []


def test_a_kill_loses_no_rule_and_repeats_no_call(store, shop, hints, cli):
    command = ("client", "learn", "acme.toml", "--yes", "--json")
    cli.crash("after-journal", *command)
    cli.crash("after-rule:3", *command)

    assert [rule["text"] for rule in cli(*command).json] == [HABIT]
    assert agency.client("acme.toml").required == [FACT]
    assert len(shop.provider.of_kind("Habits")) == 1


def test_comments_and_requests_count_and_a_careless_model_teaches_nothing(shop, hints):
    document = docx.Document(str(agency.export(1, "draft.docx")))
    document.add_comment(document.paragraphs[1].runs[0], "Too chatty", author="Dana")
    document.save("draft.docx")
    agency.revise(1, reviewed="draft.docx")
    agency.revise(2, "Make it drier")
    del shop.provider.scripts["Habits"]

    assert [rule.kind for rule in agency.learn("acme.toml", yes=True)] == ["required"]
    prompt = shop.provider.of_kind("Habits")[0].prompt
    assert prompt.count("Piece 1: said “Too chatty”") == prompt.count("Piece 2: said “Make it drier”") == 1


def test_a_fork_is_the_same_piece(shop):
    Path("acme.toml").write_text(FILE)
    first = written(shop)
    for thread in (first, agency.fork(first.thread, first.step, out="fork.md")):
        edit(thread.path, "12 users", "12 seats")
        agency.revise(thread.thread)

    assert (agency.learn("acme.toml"), shop.provider.of_kind("Habits")) == ([], [])
