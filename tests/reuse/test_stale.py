"""Sources change under a finished piece: stale, refresh, revise and fork."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import agency
from agency.sources.addresses import private_name
from tests.reuse.shop import PIECE, PRICES, TITLE, citing, edit
from tests.support.web import FakeWeb, html

OLD_PRICE = [
    TITLE,
    "Pro is $29 a month, and Starter $9.",
    "Pro, at $29 a month, buys them back.",
    "Growing at $29 a month",
    "Pro is $29 a month.",
]


def stale_texts():
    return [sentence.text for piece in agency.stale() for sentence in piece.sentences]


def without_front_matter(text):
    return text[text.index("\n# ") :]


def fixing(wordings):
    """The model's reply: each line that holds a key becomes its value."""

    def reply(asked):
        lines = re.findall(r"^(\d+)\. \(.*?\) (.*)$", asked.prompt, re.M)
        fixes = [
            {"number": int(n), "sentence": citing(new)(asked)}
            for n, line in lines
            for old, new in wordings.items()
            if old in line
        ]
        return {"fixes": fixes}

    return reply


def test_a_new_price_is_found_and_mended_wherever_it_stands_and_nothing_else_moves(store, shop):
    before = shop.write()
    assert (stale_texts(), agency.refresh(1)) == ([], [])
    edit(shop.prices, "$29", "$35")

    [piece] = agency.stale(1)

    assert [sentence.text for sentence in piece.sentences] == OLD_PRICE
    assert {(each.source, each.old, each.new) for each in piece.sentences} == {
        (str(shop.prices), "The Pro plan costs $29 a month.", "The Pro plan costs $35 a month.")
    }
    assert shop.provider.asked == []

    [turn] = agency.refresh(every=True)

    assert without_front_matter(shop.text) == without_front_matter(before).replace("$29", "$35")
    assert (stale_texts(), turn.thread.warnings) == ([], [])
    for copy in ("piece.html", "piece.json", "piece.md"):
        assert "$29" not in agency.export(1, copy, front_matter=True).read_text(encoding="utf-8")
    assert "unchecked" not in {
        claim["verdict"] for claim in json.loads(Path("piece.json").read_bytes())["claims"]
    }


@pytest.mark.parametrize(
    "text",
    [
        PRICES.replace("$29", "**$29**").replace(". It", ".\n\nIt").replace("\n", "\r\n"),
        re.sub(r"(?m)^(?=[A-Z])|(?<=\.) (?=[A-Z])", "\n- ", PRICES),
        "\n## ".join([PRICES.split("\n## ")[0], *reversed(PRICES.split("\n## ")[1:])]),
        PRICES.replace("## Pro", "## 2. For teams").replace("weekdays.", "weekdays. A trial lasts 14 days."),
        PRICES.replace("the same card", "your bank"),
    ],
    ids=["markup", "bullets", "reordered", "added to", "another sentence"],
)
def test_a_source_that_says_the_same_is_not_a_change(shop, text):
    shop.write()
    shop.prices.write_text(text, encoding="utf-8", newline="")

    assert agency.stale(1)[0].sentences == []


def test_a_passage_that_moves_to_another_file_is_not_a_change(shop):
    shop.write()
    rest, _, refunds = PRICES.partition("## Refunds")
    shop.prices.unlink()
    shop.prices.with_name("plans.md").write_text(rest)
    shop.prices.with_name("refunds.txt").write_text(refunds)

    assert (stale_texts(), agency.stale(1)[0].unreachable) == ([], [])


@pytest.mark.parametrize(
    ("was", "now", "new"),
    [
        (
            "## A\n\nIt costs $9.\n\n## B\n\nIt costs $29.",
            "## A\n\nIt costs $29.\n\n## B\n\nIt costs $49.",
            "It costs $49.",
        ),
        ("## A\n\nIt costs $9.\n\n## B\n\nIt costs $29.", "## A\n\nIt costs $9.", ""),
        ("Starter costs $9 a month.\n\nPro costs $29 a month.", "Starter costs $9 a month.", ""),
        ("## Pro: $29\n\nIt suits a team.", "## Pro: $35\n\nIt suits a team.", "Pro: $35"),
        ("Pro costs $29.", "Pro costs $29, plus tax.", "Pro costs $29, plus tax."),
        (
            "|Plan|Price|\n|-|-|\n|Pro|$29|",
            "|Plan|Price|\n|-|-|\n|Team|$29|\n|Pro|$2.90|",
            "Plan: Pro; Price: $2.90.",
        ),
    ],
)
def test_the_new_text_is_that_of_the_same_thing(provider, was, now, new):
    Path("prices.md").write_text(f"# Prices\n\n{was}")
    provider.scripts["prose"] = lambda asked: f"Pro costs $29 [{max(asked.evidence)}]."
    agency.run("What Pro costs", sources="prices.md", words=100, format="opinion")
    Path("prices.md").write_text(f"# Prices\n\n{now}")

    assert {each.new for each in agency.stale(1)[0].sentences if each.text == "Pro costs $29."} == {new}


def test_a_source_that_cannot_be_read_is_reported_and_cuts_nothing(cli, shop):
    before = shop.write(sources=shop.prices)
    shop.prices.unlink()

    assert f"Cannot read {shop.prices}" in cli("stale").err
    assert [each.source for each in agency.stale(1)[0].unreachable] == [str(shop.prices)]
    assert (agency.refresh(1), shop.text) == ([], before)


def test_a_fact_that_is_gone_is_cut_with_a_warning(shop):
    before = shop.write()
    edit(shop.prices, "Phone support comes with the Pro plan on weekdays.", "")

    [turn] = agency.refresh(1)

    assert shop.text == re.sub(r"\n\nPhone support.*", "", before)
    assert turn.thread.warnings == [
        "Cut “Phone support is there on weekdays.”: its source no longer says that."
    ]


def test_the_models_wording_is_used_only_if_it_is_true_and_needed(shop):
    shop.write()
    edit(shop.prices, "on weekdays", "every day")
    edit(shop.prices, "$29", "$35")
    shop.provider.scripts["Repairs"] = fixing(
        {
            "Phone support": "Phone support is there every day {every day}.",
            "Pro is $29 a month [": "Pro is $31 a month {Pro plan costs}.",
            "buys them back": "Pro, at $35 and up from $29, buys them back.",
        }
    )

    agency.refresh(1)

    text = re.sub(r" \[\d\]", "", shop.text)
    assert all(new in text for new in ("there every day.", "Pro is $35 a month.", "at $35 a month, buys"))


def test_a_field_is_checked_against_all_that_it_sums_up(shop):
    shop.write()
    description = "Pro costs $29 a month, with a refund within 30 days."
    shop.plan({"action": "description", "section": 0, "heading": description})
    agency.revise(1, "Mention refunds in the description")
    assert description in shop.text, agency.show(1).warnings
    shop.provider.asked.clear()
    edit(shop.prices, "$29", "$35")

    agency.refresh(1)

    assert description.replace("$29", "$35") in shop.text
    assert any("refund can be had within 30" in asked.prompt for asked in shop.provider.of_kind("Judgement"))


def test_a_sentence_that_a_reworded_source_still_bears_out_stays(shop):
    before = shop.write()
    edit(shop.prices, "Phone support comes with the Pro plan on weekdays.", "Weekdays, ring us for support.")
    shop.provider.scripts["Repairs"] = fixing(
        {"Phone support": "Phone support is there on weekdays {ring us}."}
    )

    [turn] = agency.refresh(1)

    assert (shop.text, turn.thread.warnings, stale_texts()) == (before, [], [])


def test_a_new_date_outranks_the_brief_that_gave_the_old_one(shop):
    edit(shop.prices, "on weekdays", "from 6 March")
    piece = PIECE.replace("on weekdays", "from 6 March").replace(
        "evenings.", "evenings. Call for support from March."
    )
    before = shop.write(piece, topic="Phone support comes in March")
    edit(shop.prices, "March", "April")

    [turn] = agency.refresh(1)

    assert (shop.text, turn.thread.warnings) == (before.replace("March", "April"), [])
    assert not any("March" in asked.prompt for asked in shop.provider.of_kind("Judgement"))


def test_a_source_that_still_names_its_old_price_leaves_none_in_the_title(shop):
    shop.write()
    edit(shop.prices, "$29 a month.", "$35 a month, up from $29.")
    shop.provider.scripts["Repairs"] = fixing({TITLE: "Ledgerly Pro for $35"})

    agency.refresh(1)

    assert "# Ledgerly Pro for $35" in shop.text


def test_a_new_price_sheet_under_another_name_is_compared(shop):
    shop.write()
    shop.prices.unlink()
    shop.prices.with_name("2027.md").write_text(PRICES.replace("$29", "$35").partition("Phone support")[0])

    assert "Pro is $29 a month." in stale_texts()


def test_a_page_that_has_become_a_notice_cuts_nothing(provider):
    provider.scripts["prose"] = citing("Ledgerly costs $29 a month {costs}.")
    with FakeWeb() as web:
        text = "Ledgerly is a tool for small shops. Ledgerly costs $29 a month, and shops can leave at will."
        url = web.page("/prices", html("Ledgerly", text))
        agency.run("Ledgerly", sources=url, words=100)
        web.page("/prices", html("Ledgerly", "We are down for maintenance, and will be back very soon."))

        [piece] = agency.stale()

    assert (piece.sentences, [each.source for each in piece.unreachable]) == ([], [private_name(url)])


def test_the_users_own_words_are_kept_and_stay_stale_until_the_user_mends_them(shop):
    shop.write()
    edit(shop.path, "\nPro is $29 a month", "\nPro is a steal at $29 a month")
    edit(shop.path, "need not eat", "must never eat")
    edit(shop.prices, "$29", "$35")

    [turn] = agency.refresh(1)

    assert ("must never eat" in shop.text, shop.text.count("$29")) == (True, 1)
    assert any("Your own “Pro is a steal" in warning and "$35" in warning for warning in turn.thread.warnings)
    assert [each.own for each in agency.stale(1)[0].sentences] == [True]
    edit(shop.path, "$29", "$35")
    agency.refresh(1)
    assert (stale_texts(), agency.show(1).warnings) == ([], [])


@pytest.mark.parametrize("point", ["after-answer", "after-journal:1", "before-checkpoint:1", "before-rename"])
def test_a_killed_refresh_resumes_and_repeats_no_call(cli, shop, point):
    before = shop.write()
    edit(shop.prices, "$29", "$35")

    cli.crash(point, "refresh", "--thread", 1)
    agency.resume(1)

    assert without_front_matter(shop.text) == without_front_matter(before).replace("$29", "$35")
    assert (shop.provider.repeated_requests(), stale_texts()) == ([], [])


def test_the_commands_show_both_texts_and_exit_as_a_script_needs(cli, shop):
    shop.write()
    cli("stale")
    edit(shop.prices, "$29", "$35")

    listed = cli("stale", code=1)

    assert "Was: The Pro plan costs $29 a month.\n    Now: The Pro plan costs $35 a month." in listed.out
    assert "agency refresh --thread 1" in listed.err
    assert cli("stale", "--json", code=1).json[0]["sentences"][0]["place"] == "the title"
    assert "--all" in cli("refresh", code=2).err
    assert "no client 'nobody'" in cli("stale", "--client", "nobody", code=2).err
    agency.export(1, "page.html")
    refreshed = cli("refresh", "--all")
    assert ("{+$35" in refreshed.out, "page.html is now out of date" in refreshed.err) == (True, True)
    assert cli("refresh", "--all", "--json").json == []


def test_one_piece_that_cannot_be_refreshed_stops_no_other(cli, shop):
    shop.write(out="first.html")
    edit(shop.path, "Bookkeeping", "Accounting")
    shop.write()
    edit(shop.prices, "$29", "$35")

    assert "You have changed" in cli("refresh", "--all", code=1).err
    assert [bool(piece.sentences) for piece in agency.stale()] == [True, False]


def test_unchanged_sources_need_no_snapshot_even_after_a_refresh(shop):
    shop.write()
    edit(shop.prices, "$29", "$35")
    agency.refresh(1)

    script = "import agency, sys; assert not agency.stale()[0].sentences and 'langgraph' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_clients_own_facts_and_call_to_action_are_kept_true(shop):
    call = "Start free at https://ledgerly.example/start."
    Path("ledgerly.toml").write_text(f'call_to_action = "{call}"\nfacts = ["Setup takes 15 minutes."]')
    before = shop.write(
        PIECE.replace("them back.", "them back. Setup takes just 15 minutes."),
        client="ledgerly.toml",
        format="blog",
    )
    shop.write()
    shop.path = Path(agency.show(1).path)
    edit("ledgerly.toml", "15", "10")
    edit(
        "ledgerly.toml",
        "Start free at https://ledgerly.example/start",
        "Book a demo: https://ledgerly.example/demo",
    )

    assert [(piece.thread, len(piece.sentences)) for piece in agency.stale(client="ledgerly.toml")] == [
        ("1", 2)
    ]
    agency.refresh(client="ledgerly.toml")

    expected = re.sub("Start free.*/start", "Book a demo: https://ledgerly.example/demo", before)
    assert (shop.text, stale_texts()) == (expected.replace("15 minutes", "10 minutes"), [])


@pytest.mark.parametrize("is_named", [True, False])
def test_a_page_is_fetched_again(provider, monkeypatch, is_named):
    text = "Ledgerly is a tool for small shops. Ledgerly costs $29 a month, and shops can leave at will."
    provider.scripts["prose"] = citing("Ledgerly costs $29 a month {costs}.")
    with FakeWeb() as web:
        for name, value in web.settings("wikipedia").items():
            monkeypatch.setenv(name, value)

        def serve(text):
            return web.page("/prices", html("Ledgerly", text)) if is_named else web.article("Ledgerly", text)

        url = serve(text)
        path = Path(agency.run("Ledgerly", sources=url if is_named else None, words=100).path)
        assert stale_texts() == []
        serve(text.replace("$29", "$35"))
        agency.refresh(1)

    assert "Ledgerly costs $35 a month" in path.read_text()
    source = private_name(url) if is_named else url
    assert [(piece.sentences, piece.unreachable[0].source) for piece in agency.stale()] == [([], source)]


def test_revise_writes_from_the_source_as_it_is_and_says_what_else_is_stale(shop):
    shop.write()
    edit(shop.prices, "$29", "$35")
    shop.provider.scripts["prose"] = citing(
        "Pro is $29 a month {Pro plan costs}. Share it among 12 users {12 users}."
    )

    turn = agency.revise(1, "warmer", sections=[2])

    evidence = " ".join(shop.provider.of_kind("prose")[0].evidence.values())
    assert ("$35" in evidence, "$29" in evidence, "\nPro is $29" in shop.text) == (True, False, False)
    assert any("agency stale" in warning for warning in turn.thread.warnings)
    assert TITLE in stale_texts()


def test_a_price_that_the_user_gave_holds_until_the_source_has_a_newer_one(shop):
    shop.write()
    shop.provider.scripts["prose"] = citing("Starter is $11 a month {Starter plan costs}.")
    agency.revise(1, "Starter is $11 a month now", sections=[1])
    assert ("Starter is $11" in shop.text, stale_texts()) == (True, [])
    edit(shop.prices, "$9", "$13")
    shop.provider.scripts["Repairs"] = fixing(
        {"Starter is $11": "Starter is $13 a month {Starter plan costs}."}
    )

    agency.refresh(1)

    assert "Starter is $13" in shop.text
    assert "$11" not in shop.text + str(agency.snapshot(1).state["instructions"])


def test_revise_takes_a_new_source_and_keeps_it(shop):
    shop.write()
    Path("trial.md").write_text("A trial lasts 14 days and needs no card.")
    shop.provider.scripts["prose"] = citing("Try it for 14 days {14 days}.")

    agency.revise(1, "mention the trial", sections=[1], sources="trial.md")
    edit("trial.md", "14", "21")

    assert stale_texts() == ["Try it for 14 days."]
    with pytest.raises(agency.InputError, match="does not exist"):
        agency.revise(1, "more", sources="missing.md")


def test_a_fork_keeps_the_old_text_and_says_so(shop):
    shop.write()
    edit(shop.prices, "$29", "$35")

    fork = agency.fork(1, agency.show(1).step, feedback="make section 2 warmer")

    assert "$35" not in shop.provider.of_kind("prose")[0].prompt
    assert any(f"{shop.prices} changed" in warning for warning in fork.warnings)
