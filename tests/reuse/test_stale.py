"""Sources change under a finished piece: stale, refresh, revise and fork."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import agency
from agency.runs.library import kept_passages
from agency.runs.session import open_session
from agency.sources.addresses import private_name
from agents.asks import new_ask
from agents.piece.walk import walk
from tests.reuse.judging import change, ruling
from tests.reuse.shop import HEADINGS, PIECE, PRICES, TITLE, citing, edit
from tests.support.web import FakeWeb, html

OLD_PRICE = [
    TITLE,
    "Pro is $29 a month, and Starter $9.",
    "Pro, at $29 a month, buys them back.",
    "Growing at $29 a month",
    "Pro is $29 a month.",
]


def raise_the_price(shop):
    edit(shop.prices, "$29", "$35")
    change(shop.provider, "$29", "$35")


def stale_texts():
    return [sentence.text for piece in agency.stale() for sentence in piece.sentences]


def without_front_matter(text):
    return text[text.index("\n# ") :]


def test_a_new_price_is_found_and_mended_wherever_it_stands_and_nothing_else_moves(store, shop):
    before = shop.write()
    assert (stale_texts(), agency.refresh(1), shop.provider.asked) == ([], [], [])
    raise_the_price(shop)

    [piece] = agency.stale(1)

    assert [sentence.text for sentence in piece.sentences] == OLD_PRICE
    assert {(each.source, each.old, each.new) for each in piece.sentences} == {
        (str(shop.prices), "The Pro plan costs $29 a month.", "The Pro plan costs $35 a month.")
    }
    assert {each.ruling for each in piece.sentences} == {"contradicted"}
    assert [asked.kind for asked in shop.provider.asked] == ["Recheck"]

    [turn] = agency.refresh(every=True)

    assert without_front_matter(shop.text) == without_front_matter(before).replace("$29", "$35")
    assert (stale_texts(), turn.thread.warnings, len(shop.provider.of_kind("Recheck"))) == ([], [], 1)
    for copy in ("piece.html", "piece.json", "piece.md"):
        assert "$29" not in agency.export(1, copy, front_matter=True).read_text(encoding="utf-8")
    assert "unchecked" not in {
        claim["verdict"] for claim in json.loads(Path("piece.json").read_bytes())["claims"]
    }


def test_a_passage_that_moves_to_another_file_is_not_a_change(shop):
    shop.write()
    rest, _, refunds = PRICES.partition("## Refunds")
    shop.prices.unlink()
    shop.prices.with_name("plans.md").write_text(rest)
    shop.prices.with_name("refunds.txt").write_text(refunds)

    assert (stale_texts(), agency.stale(1)[0].unreachable) == ([], [])


def test_a_source_that_cannot_be_read_is_reported_and_cuts_nothing(cli, shop):
    before = shop.write(sources=shop.prices)
    shop.prices.unlink()

    assert f"Cannot read {shop.prices}" in cli("stale").err
    assert [each.source for each in agency.stale(1)[0].unreachable] == [str(shop.prices)]
    assert (agency.refresh(1), shop.text) == ([], before)


def test_a_fact_that_is_gone_is_cut_with_a_warning(shop):
    before = shop.write()
    edit(shop.prices, "Phone support comes with the Pro plan on weekdays.", "")
    shop.provider.scripts["Recheck"] = ruling(gone=["Phone support"])

    [turn] = agency.refresh(1)

    assert shop.text == re.sub(r"\n\nPhone support.*", "", before)
    assert turn.thread.warnings == [
        "Cut “Phone support is there on weekdays.”: its source no longer says that."
    ]


def test_a_new_date_outranks_the_brief_that_gave_the_old_one(shop):
    edit(shop.prices, "on weekdays", "from 6 March")
    piece = PIECE.replace("on weekdays", "from 6 March").replace(
        "evenings.", "evenings. Call for support from March."
    )
    before = shop.write(piece, topic="Phone support comes in March")
    edit(shop.prices, "March", "April")
    change(shop.provider, "March", "April")

    [turn] = agency.refresh(1)

    assert (shop.text, turn.thread.warnings) == (before.replace("March", "April"), [])
    assert not any("March" in asked.prompt for asked in shop.provider.of_kind("Judgement"))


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
    raise_the_price(shop)

    [turn] = agency.refresh(1)

    assert ("must never eat" in shop.text, shop.text.count("$29")) == (True, 1)
    assert any("Your own “Pro is a steal" in warning and "$35" in warning for warning in turn.thread.warnings)
    assert [each.own for each in agency.stale(1)[0].sentences] == [True]
    edit(shop.path, "$29", "$35")
    agency.refresh(1)
    assert (stale_texts(), agency.show(1).warnings) == ([], [])


def test_the_commands_show_both_texts_and_exit_as_a_script_needs(cli, shop):
    shop.write()
    cli("stale")
    raise_the_price(shop)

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
    raise_the_price(shop)

    assert "You have changed" in cli("refresh", "--all", code=1).err
    assert [bool(piece.sentences) for piece in agency.stale()] == [True, False]


def test_unchanged_sources_need_no_snapshot_even_after_a_refresh(shop):
    shop.write()
    raise_the_price(shop)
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

    change(shop.provider, "15", "10")

    assert [(piece.thread, len(piece.sentences)) for piece in agency.stale(client="ledgerly.toml")] == [
        ("1", 2)
    ]
    agency.refresh(client="ledgerly.toml")

    expected = before.replace("Start free at", "Book a demo:").replace("/start", "/demo")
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
        change(provider, "$29", "$35")
        agency.refresh(1)

    assert "Ledgerly costs $35 a month" in path.read_text()
    source = private_name(url) if is_named else url
    assert [(piece.sentences, piece.unreachable[0].source) for piece in agency.stale()] == [([], source)]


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
    raise_the_price(shop)

    fork = agency.fork(1, agency.show(1).step, feedback="make section 2 warmer")

    assert "$35" not in shop.provider.of_kind("prose")[0].prompt
    assert any(f"{shop.prices} changed" in warning for warning in fork.warnings)


def test_a_line_that_is_added_makes_a_sentence_stale(shop):
    before = shop.write()
    edit(shop.prices, "same card.", "same card.\n\n## News\n\nWe have stopped giving phone support.")
    shop.provider.scripts["Recheck"] = ruling({"Phone support is": "stopped giving"})

    assert [(s.text, s.new) for s in agency.stale(1)[0].sentences] == [
        ("Phone support is there on weekdays.", "We have stopped giving phone support.")
    ]
    agency.refresh(1)
    assert (shop.text, stale_texts()) == (re.sub(r"\n\nPhone support.*", "", before), [])


def test_a_new_file_is_shown_beside_the_older_one_that_still_stands(cli, shop):
    shop.write()
    notice = shop.prices.with_name("notice.md")
    notice.write_text("---\ndate: 2027-03-01\n---\nRefunds are now for annual customers only.")
    shop.provider.scripts["Recheck"] = ruling({"A refund can": "annual customers"}, older="within 30 days")

    listed = cli("stale", code=1).out

    assert f"{notice} (2027-03-01)\n    Now: Refunds are now for annual customers only." in listed
    assert re.search(r"prices.md \(\d{4}-\d\d-\d\d\) still says: Customers can ask for a refund", listed)


@pytest.mark.parametrize("padding", [0, 300])
def test_a_change_that_shares_no_word_with_a_sentence_is_found(shop, padding):
    before = shop.write()
    filler = (
        f"Gull {n} nests upon crag {n} throughout spring, hatching speckled chicks." for n in range(padding)
    )
    shop.prices.with_name("notice.md").write_text("\n\n".join([*filler, "All sales are final."]))
    shop.provider.scripts["Recheck"] = ruling({"A refund can": "are final"})

    [found] = agency.stale(1)[0].sentences

    assert (found.text, found.new) == ("A refund can be had within 30 days.", "All sales are final.")
    assert (found.old, len(shop.provider.asked)) == (
        "Customers can ask for a refund within 30 days.",
        1 + bool(padding),
    )
    agency.refresh(1)
    assert ("A refund" in before, "A refund" in shop.text, stale_texts()) == (True, False, [])


def test_a_far_change_that_nobody_could_rule_on_is_not_passed_as_nothing(shop):
    shop.write()
    shop.prices.with_name("notice.md").write_text("All sales are final.")
    shop.provider.scripts["Recheck"] = "Not JSON."

    assert "A refund can be had within 30 days." in stale_texts()


@pytest.mark.parametrize("notes", ["", "Pro is $29 a month."])
@pytest.mark.parametrize("own", [[], list(range(1, 9))])
def test_every_corrected_fact_cites_the_passage_that_corrected_it(shop, notes, own):
    facts = (
        "The Pro plan costs $29 a month {Pro plan costs}. You get a helpline, weekdays only {Phone support}."
    )
    shop.write(PIECE.replace("Up to 12", f"{facts} Up to 12"), notes=notes)
    before = {s["id"]: s for s, *_ in walk(agency.snapshot(1).state["piece"]) if s["cites"]}
    edit(shop.prices, "$29", "$35")
    edit(shop.prices, "weekdays", "Sundays")
    shop.provider.scripts["Recheck"] = ruling({"$29": ("$35", "$35"), "weekdays": ("Sundays", "Sundays")})
    shop.provider.scripts["Judgement"] = {"unsupported": [], "own": own}

    agency.refresh(1)

    now = (s for s, *_ in walk(agency.snapshot(1).state["piece"]) if s["id"] in before)
    changed = [s for s in now if s["text"] != before[s["id"]]["text"]]
    with open_session() as session:
        new = {id_ for id_, p in kept_passages(session.store, "1").items() if "$35" in p.text}
    assert (len(changed) >= 3, [s["text"] for s in changed if new.isdisjoint(s["cites"])]) == (True, [])


def test_a_new_file_is_still_news_after_a_revision(shop):
    shop.write()
    shop.prices.with_name("notice.md").write_text("Refunds are now for annual customers only.")
    shop.provider.scripts["prose"] = citing("Pro costs just $29 a month {Pro plan costs}.")
    agency.revise(1, "warmer", sections=[2])
    shop.provider.scripts["Recheck"] = ruling({"A refund can": "annual customers"})

    assert stale_texts() == ["A refund can be had within 30 days."]


def test_a_sum_is_worked_out_again(shop):
    def proving(sum_):
        def reply(asked):
            lines = re.findall(r"^(\d+)\. .*\n   Query: (.*)", asked.prompt, re.M)
            proofs = [{"number": int(n), "query": query, "proof": sum_} for n, query in lines]
            return {"unsupported": [], "own": [], "cites": [], "proofs": proofs}

        shop.provider.scripts["Judgement"] = reply

    proving("12 * 29")
    before = shop.write(
        PIECE.replace("{12 users}.", "{12 users}. Say you stay a year. The bill comes to $348.")
    )
    assert "$348" in before
    edit(shop.prices, "$29", "$35")
    shop.provider.scripts["Recheck"] = ruling({"$29": ("$35", "$35"), "$348": ("$35", "$420")})
    proving("12 * 35")

    agency.refresh(1)

    assert "The bill comes to $420" in shop.text


@pytest.mark.parametrize(
    "text",
    [
        PRICES.replace("$29", "**$29**").replace("\n", "\r\n"),
        "\n## ".join([PRICES.split("\n## ")[0], *reversed(PRICES.split("\n## ")[1:])]),
    ],
    ids=["markup", "reordered"],
)
def test_a_source_with_the_same_words_needs_no_call(shop, text):
    shop.write()
    shop.prices.write_text(text, encoding="utf-8", newline="")

    assert (stale_texts(), shop.provider.asked) == ([], [])


def test_a_source_that_is_only_reworded_is_not_listed_and_is_judged_once(shop):
    before = shop.write()
    edit(shop.prices, "Phone support comes with the Pro plan on weekdays.", "Monday to Friday, ring us.")
    edit(shop.prices, "within 30 days", "for a month")
    shop.provider.scripts["Recheck"] = ruling(holds={"30 days": "for a month"})

    assert (stale_texts(), stale_texts(), agency.refresh(1), shop.text) == ([], [], [], before)
    assert len(shop.provider.asked) == 1


@pytest.mark.parametrize(
    "reply",
    [
        {"problems": []},
        {"problems": [{"number": n, "ruling": "holds", "quote": "as cheap as ever"} for n in range(30)]},
        "Not JSON.",
    ],
    ids=["silent", "a made-up quotation", "unusable"],
)
def test_a_careless_model_leaves_no_old_figure(shop, reply):
    shop.write()
    edit(shop.prices, "$29", "$35")
    shop.provider.scripts["Recheck"] = reply

    assert set(OLD_PRICE) <= {each.text for each in agency.stale(1)[0].sentences if each.ruling == "unsure"}
    agency.refresh(1)
    assert "$29" not in shop.text


def test_with_no_hosted_model_what_lies_near_a_change_may_be_stale(cli, shop):
    shop.write()
    edit(shop.prices, "on weekdays", "on Sundays")

    listed = cli("stale", "--model", "local:some/model", code=1).out

    assert ("may be stale: Phone support is there" in listed, shop.provider.asked) == (True, [])


def test_a_withheld_part_is_no_evidence_though_it_has_moved_and_changed(shop):
    edit(shop.prices, "same card.", "same card.\n\n## Plans\n\nOff the record, Pro will soon cost $49.")

    def outline(asked):
        sections = [{"heading": heading, "queries": ["plan refund support"]} for heading in HEADINGS]
        return {
            "title": TITLE,
            "sections": sections,
            "private": re.findall(r"(?m)^\W*(\d+).*Plans", asked.prompt),
        }

    shop.write(scripts={"Outline": outline})
    assert agency.snapshot(1).state["withheld"]
    edit(shop.prices, "$49", "$59")
    edit(shop.prices, "## Starter", "## About\n\nLedgerly keeps books.\n\n## Starter")
    raise_the_price(shop)

    agency.refresh(1)

    assert ("Pro is $35" in shop.text, any("$59" in each.prompt for each in shop.provider.asked)) == (
        True,
        False,
    )


@pytest.mark.parametrize("command", ["refresh", "resume"])
@pytest.mark.parametrize("point", ["after-answer", "after-journal:2", "before-checkpoint:1", "before-rename"])
def test_a_killed_refresh_is_reported_and_finished_and_repeats_no_call(cli, shop, point, command):
    before = shop.write()
    raise_the_price(shop)

    cli.crash(point, "refresh", "--thread", 1)

    assert "Finish it: agency refresh --thread 1" in " ".join(cli("stale", code=1).err.split())
    agency.resume(1) if command == "resume" else agency.refresh(every=True)
    assert shop.provider.repeated_requests() == []
    assert without_front_matter(shop.text) == without_front_matter(before).replace("$29", "$35")
    assert stale_texts() == []


def test_a_refresh_that_meets_the_quota_leaves_the_piece_stale(cli, shop):
    shop.write()
    raise_the_price(shop)
    shop.provider.set_tier("developer", RPD=1)

    cli("refresh", "--all", code=75)

    assert "Nothing is stale" not in cli("stale", code=1).err


def test_revise_writes_from_the_source_as_it_is_and_says_that_more_may_be_stale(cli, shop):
    shop.write()
    raise_the_price(shop)
    shop.provider.scripts["prose"] = citing(
        "Pro is $35 a month {Pro plan costs}. Share it among 12 users {12 users}."
    )

    assert "agency stale" in " ".join(cli("revise", "--thread", 1, "warmer", "--section", 2).err.split())

    evidence = " ".join(text for asked in shop.provider.asked for text in asked.evidence.values())
    assert ("$35" in evidence, "\nPro is $35" in shop.text) == (True, True)
    assert TITLE in stale_texts()


@pytest.mark.parametrize("is_careful", [True, False])
def test_the_users_older_words_do_not_bring_the_old_price_back(shop, is_careful):
    shop.write(topic="Pro at $29", notes="Say that Pro is $29 a month. Keep it friendly.")
    shop.provider.scripts["prose"] = citing("Starter costs just $9 a month {Starter plan costs}.")
    agency.revise(1, "Stress that Pro is only $29", sections=[1])
    raise_the_price(shop)
    if not is_careful:
        del shop.provider.scripts["Recheck"]

    agency.refresh(1)

    state = agency.snapshot(1).state
    assert "$29" not in str([shop.text, state["brief"], state["instructions"], state["direction"]])
    assert "Keep it friendly." in state["brief"]["notes"]


def test_a_refresh_with_no_record_of_what_changed_looks_for_itself(cli, shop):
    before = shop.write()
    raise_the_price(shop)
    cli.crash("after-answer", "refresh", "--thread", 1)
    with open_session() as session:
        state = session.store.ledger.threads.last_input("1", at_a_gate=False)
        session.store.ledger.threads.tell("1", state["step"], "", {**state, "ask": new_ask("refresh")})

    agency.resume(1)

    assert without_front_matter(shop.text) == without_front_matter(before).replace("$29", "$35")


def test_while_writing_two_passages_that_disagree_are_both_shown(shop):
    notice = "---\ndate: 2027-03-01\n---\n# Notice\n\nA refund can now be had within 14 days."
    shop.prices.with_name("notice.md").write_text(notice)
    said = [{"older": "a refund within 30 days", "newer": new} for new in ("within 14 days", "no refunds")]

    shop.write(
        PIECE.replace("within 30 days {refund within}", "within 14 days {14 days}{refund within}"),
        scripts={"Judgement": {"unsupported": [], "contradictions": said}},
    )

    assert [each for each in agency.show(1).warnings if "disagree" in each] == [
        "The sources disagree. Ledgerly prices says “a refund within 30 days”, "
        "but later, Notice (2027-03-01) says “within 14 days”"
    ]


def test_a_clients_required_line_gives_way_to_the_new_one(shop):
    Path("ledgerly.toml").write_text('required = ["Prices include VAT."]')
    before = shop.write(client="ledgerly.toml")
    edit("ledgerly.toml", "include", "exclude")

    assert stale_texts() == ["Prices include VAT."]
    agency.refresh(1)
    assert (shop.text, stale_texts()) == (before.replace("include VAT", "exclude VAT"), [])


def test_a_sentence_is_shown_with_the_old_words_on_its_own_matter(shop):
    shop.write()
    edit(shop.prices, "exports to any accountant.", "exports to Xero. Phone support has ended.")
    shop.provider.scripts["Recheck"] = ruling({"Phone support": "Phone support has ended"})

    [piece] = agency.stale(1)

    [old] = [each.old for each in piece.sentences if "Phone" in each.text]
    assert old == "Phone support comes with the Pro plan on weekdays."


def test_a_required_line_of_several_sentences_is_replaced_whole(shop):
    Path("ledgerly.toml").write_text('required = ["Capital is at risk. The fee is 2%."]')
    before = shop.write(client="ledgerly.toml")
    edit("ledgerly.toml", "2%", "3%")

    agency.refresh(1)

    assert shop.text == before.replace("2%", "3%")


def test_a_refresh_names_each_of_its_own_cuts_and_no_earlier_one(cli, shop):
    table = "| Plan | Price |\n|---|---|\n| Starter | $9 {Starter plan} |\n| Pro | $29 {Pro plan costs} |"
    shop.write(f"{PIECE}\nIt has 7,777 fans {{12 users}}.\n\n{table}", scripts={"Mends": {"fixes": []}})
    edit(shop.prices, "$29", "$35")
    shop.provider.scripts |= {"Recheck": {"problems": []}, "Mends": {"fixes": []}}

    said = cli("refresh", "--thread", 1).err

    assert ("Cut “| Pro | $29 |”" in said, "7,777" in said) == (True, False)


def test_a_new_cut_is_named_although_the_user_has_put_their_own_back(cli, shop):
    shop.write(PIECE)
    path = Path(agency.show(1).path)
    whole = path.read_text("utf-8")
    edit(path, "Phone support is there on weekdays.", "")
    agency.revise(1)
    assert [cut["by"] for cut in agency.snapshot(1).state["piece"]["cuts"]] == ["user"]
    path.write_text(whole, "utf-8")
    edit(shop.prices, "$29", "$35")
    shop.provider.scripts |= {"Recheck": {"problems": []}, "Mends": {"fixes": []}}

    said = cli("refresh", "--thread", 1).err

    cuts = [cut["text"] for cut in agency.snapshot(1).state["piece"]["cuts"] if cut["by"] == "model"]
    assert cuts and all(f"  Cut “{text}”" in said for text in cuts)
