import re
from pathlib import Path

import pytest

import agency
from agency.errors import InputError
from agency.revisions.corrections import corrections_for
from agency.runs.calls import JournalledModel
from agency.runs.session import open_session
from agents.piece.walk import walk
from tests.data import test_reports
from tests.reuse.judging import change
from tests.reuse.shop import edit
from tests.support.translator import in_german, originals, translator

POST = """---
title: "Plans for all"
tags: [money]
---

# Plans for all

See [the prices](https://ledgerly.example/prices) and run `ledger init`. We serve 1,500 shops.

## What you get

- One **fast** export
- Many reports

| Plan | Monthly price |
|---|---:|
| Starter | $9.50 |

```sh
ledger export --all
```

> Quite good, they said.
"""


@pytest.fixture(autouse=True)
def translating(provider):
    provider.scripts["Translations"] = translator()


def text_of(thread):
    return Path(agency.show(thread).path).read_text(encoding="utf-8")


def cites(piece):
    return [(s["id"], s["cites"]) for s, *_ in walk(piece) if s["cites"]]


def asked_for(provider):
    return [text for asked in provider.of_kind("Translations") for text in originals(asked).values()]


def imported(text=POST):
    Path("post.md").write_text(text, encoding="utf-8")
    return agency.import_post("post.md")


def test_each_language_gets_a_thread_with_the_same_citations(cli, shop):
    original = shop.write(citations="numbered")
    snapshot = agency.snapshot(1).state["piece"]

    threads = cli("translate", "--thread", 1, "--language", "German", "--language", "pt-BR", "--json").json

    assert [(Path(t["path"]).name, t["translated_from"], t["warnings"]) for t in threads] == [
        ("what-ledgerly-costs-de.md", "1", []),
        ("what-ledgerly-costs-pt-br.md", "1", []),
    ]
    assert "Starter isü $9 aü monthü." in text_of(2)
    assert 'description: "Pro isü $29 aü monthü, andü Starter $9."' in text_of(2)
    assert "## Quellen\n\n1. Ledgerly prices" in text_of(2) and "1. Ledgerly prices" in original
    assert cites(agency.snapshot(2).state["piece"]) == cites(snapshot) != []
    assert {asked.kind for asked in shop.provider.asked} == {"Translations", "Mistakes"}
    assert [piece.sentences for piece in agency.stale()] == [[], [], []]


def test_structure_links_and_code_are_kept(provider):
    imported()

    agency.translate(1, "de")

    assert text_of(2).replace("ü", "") == text_of(1).replace("1,500", "1.500").replace("9.50", "9,50")
    assert 'title: "Plans forü allü"\ntags: [money]' in text_of(2)
    assert "ledger export --all" not in str(asked_for(provider))


def test_hand_edits_to_the_original_are_taken_in_first(shop):
    shop.write()
    edit(shop.path, "Bookkeeping need not eat your evenings.", "Take your evenings back.")

    agency.translate(1, "de")

    assert "Take yourü eveningsü backü." in text_of(2)


def test_a_wrong_figure_is_sent_back_alone(shop):
    shop.write()
    wrong = iter(["Up toü 21 usersü."])
    shop.provider.scripts["Translations"] = translator(
        lambda t: ("12" in t and next(wrong, "")) or in_german(t)
    )

    (thread,) = agency.translate(1, "de")

    assert ("Up toü 12 usersü" in text_of(2), thread.warnings) == (True, [])
    again = shop.provider.of_kind("Translations")[1]
    assert (len(originals(again)), "lacks the figure 12" in again.prompt) == (1, True)


def test_what_the_judge_keeps_refusing_stays_in_the_original_until_a_refresh(shop):
    shop.write()
    shop.provider.scripts["Mistakes"] = lambda asked: {
        "errors": [{"number": n, "reason": "wrong days"} for n, t in originals(asked).items() if "Phone" in t]
    }

    (thread,) = agency.translate(1, "de")

    assert "Phone support is there on weekdays." in text_of(2)
    assert "1 sentence could not be translated" in thread.warnings[0] and "wrong days" in thread.warnings[0]
    assert [each.text for each in agency.stale(2)[0].sentences] == ["Phone support is there on weekdays."]
    assert "draft: true" in text_of(2)
    with pytest.raises(agency.AgencyError, match="not translated yet"):
        agency.publish(2, "ghost", allow_stale=True)
    del shop.provider.scripts["Mistakes"]
    assert agency.refresh(2)[0].thread.warnings == []
    assert ("Phone supportü" in text_of(2), "draft" in text_of(2)) == (True, False)


def test_a_draft_is_finished_by_translating_the_rest_in_its_file(shop):
    shop.write()
    shop.provider.scripts["Translations"] = translator(lambda text: in_german(text) * ("Phone" not in text))
    (thread,) = agency.translate(1, "de")
    edit(thread.path, "Phone support is there on weekdays", "Werktags gibt es Hilfe am Telefon")

    agency.revise(2)

    assert ("Werktags" in text_of(2), "draft" in text_of(2), "Entwurf" in text_of(2)) == (True, False, False)


def test_translating_again_keeps_the_thread_and_pays_only_for_what_changed(shop):
    shop.write()
    agency.translate(1, "de")
    shop.provider.asked.clear()

    assert ([each.thread for each in agency.translate(1, "German")], shop.provider.asked) == (["2"], [])
    edit(shop.path, "Bookkeeping need not", "Paper need not")
    agency.translate(1, "de")
    assert asked_for(shop.provider) == ["Paper need not eat your evenings."]
    assert [each.thread for each in agency.translate(1, ["de-CH", "de"])] == ["3", "2"]


def test_translating_again_after_a_kill_finishes_the_same_thread(cli, shop):
    shop.write()
    cli.crash("after-journal:1", "translate", "--thread", 1, "--language", "de")

    (thread,) = agency.translate(1, "de")

    assert (thread.thread, thread.status, shop.provider.repeated_requests()) == ("2", "done", [])


def test_a_careless_model_leaves_the_words_as_they_were_and_says_so(shop):
    shop.write()
    del shop.provider.scripts["Translations"]

    (thread,) = agency.translate(1, "ja")

    assert (thread.status, "could not be translated" in thread.warnings[0]) == ("done", True)
    assert ("draft: true" in text_of(2), "Starter is $9 a month" in text_of(2)) == (True, True)


@pytest.mark.parametrize(
    ("languages", "options", "said"),
    [
        ([], {}, "Say which"),
        ("Klingon", {}, "not known"),
        ("English", {}, "in English already"),
        ("de", {"model": "local:some/model"}, "GROQ_API_KEY"),
    ],
)
def test_what_cannot_be_done_is_refused_before_a_thread_is_made(shop, languages, options, said):
    shop.write()

    with pytest.raises(InputError, match=said):
        agency.translate(1, languages, **options)

    assert len(agency.list()) == 1


def test_a_refresh_translates_only_what_changed_and_originals_come_first(shop):
    shop.write()
    (thread,) = agency.translate(1, "de")
    edit(thread.path, "Invoices goü outü byü emailü", "Rechnungen gehen per E-Mail hinaus")
    edit(thread.path, "eatü yourü eveningsü.", "eatü yourü eveningsü.\n\nGrüße aus Berlin.")
    before = text_of(2).partition("## Quellen")[0]
    edit(shop.prices, "within 30 days", "within 60 days")
    change(shop.provider, "30 days", "60 days")
    assert [len(piece.sentences) for piece in agency.stale()] == [1, 1]
    shop.provider.asked.clear()

    turns = agency.refresh(every=True)

    assert [turn.thread.thread for turn in turns] == ["1", "2"]
    assert asked_for(shop.provider) == ["A refund can be had within 60 days."]
    assert text_of(2).startswith(before.replace("30 days", "60 days"))
    assert [piece.sentences for piece in agency.stale()] == [[], []]


def test_a_translation_follows_new_moved_and_removed_parts(provider):
    original = imported()
    agency.translate(1, "de")
    edit(original.path, "- Many reports\n", "")
    edit(original.path, "> Quite good, they said.\n", "## More\n\nA new end.\n")
    edit(original.path, "## What", "> Quite good, they said.\n\n## What")
    edit(original.path, "export --all", "export --some")
    assert "You have edited" in agency.stale(2)[0].sentences[0].new
    provider.asked.clear()

    agency.refresh(2)

    assert text_of(2).replace("ü", "") == text_of(1).replace("1,500", "1.500").replace("9.50", "9,50")
    assert asked_for(provider) == ["More", "A new end."]


def test_your_wording_is_offered_again_and_named_when_its_original_changes(provider):
    original = imported()
    (thread,) = agency.translate(1, "de")
    edit(thread.path, "We serveü 1.500 shopsü.", "We serveü 1.500 Läden.")
    edit(original.path, "1,500", "1,600")

    (turn,) = agency.refresh(2)

    assert "1.500 Läden" in provider.of_kind("Translations")[-1].prompt
    assert "1.500" not in text_of(2)
    assert "where you wrote “We serveü 1.500 Läden.”" in str(turn.thread.warnings)


def test_an_edit_to_a_japanese_translation_changes_only_that_sentence(provider):
    imported("# Plans\n\nWe sell plans. They are cheap. Buy one.\n")
    said = {
        "Plans": "プラン",
        "We sell plans.": "プランです。売っています。",
        "They are cheap.": "安いです。",
    }
    provider.scripts["Translations"] = translator(lambda text: said.get(text, "どうぞ。"))
    (thread,) = agency.translate(1, "ja")
    edit(thread.path, "売っています。安いです。どうぞ。", "売っています。安いです。ぜひどうぞ。")
    edit(agency.show(1).path, "We sell plans. ", "")

    agency.refresh(2)

    assert text_of(2) == "# プラン\n\n安いです。ぜひどうぞ。\n"


def test_a_long_piece_fits_the_free_plan(provider, monkeypatch):
    parts = (f"Shop {n} keeps all of its books with us and likes what it gets." for n in range(1, 301))
    imported("# Shops\n\n" + "\n\n".join(parts))
    monkeypatch.setattr(JournalledModel, "room", lambda *_: 8_000)
    provider.calls.clear()

    agency.translate(1, "ja")

    assert text_of(2).count("keepsü") == 300
    assert max(call["reserved"] for call in provider.calls) <= 8_000


def test_a_post_that_grows_is_shortened_and_a_cut_is_named(shop):
    shop.write()
    posts = agency.repurpose(1, "x-thread", posts=2)[0]
    shop.provider.scripts["Translations"] = translator(lambda text: in_german(text) + " jaü" * 30)

    (thread,) = agency.translate(posts.thread, "de")

    assert "characters too long" in shop.provider.of_kind("Translations")[1].prompt
    assert "is left out, since its post was over" in str(thread.warnings)
    assert thread.path.endswith("-x-thread-de.md")


def test_a_translation_outlives_its_original(shop):
    shop.write()
    agency.translate(1, "de")
    agency.delete(1)
    edit(shop.prices, "within 30 days", "within 60 days")
    change(shop.provider, "30 days", "60 days")

    assert ["30 daysü" in each.text for each in agency.stale(2)[0].sentences] == [True]


CLIENT = """call_to_action = "Start today at https://ledgerly.example/start"
required = ["Prices are before tax."]
never_translate = ["Pro"]
[required_in]
German = ["Alle Preise zzgl. MwSt."]
[translations.German]
refund = "Erstattung"
"Start today at https://ledgerly.example/start" = "Jetzt starten: https://ledgerly.example/start"
"""


def test_the_clients_terms_and_lines_go_by_language(shop):
    Path("ledgerly.toml").write_text(CLIENT, encoding="utf-8")
    shop.write(client="ledgerly.toml", format="blog")
    shop.provider.scripts["Translations"] = translator(
        lambda t: in_german(t).replace("refundü", "Erstattung")
    )

    agency.translate(1, ["de", "fr"])

    assert "“refund” is “Erstattung”" in shop.provider.of_kind("Translations")[0].prompt
    assert "Jetzt starten: [ledgerly" in text_of(2) and "Start today" not in text_of(2)
    assert "Alle Preise zzgl. MwSt." in text_of(2) and "Prices are" not in text_of(2)
    assert text_of(3).count("Start today") == text_of(3).count("Start todayü") == 1
    assert "Prices are before tax." in text_of(3)
    edit("ledgerly.toml", "zzgl.", "inkl.")
    edit("ledgerly.toml", "Erstattung", "Rückzahlung")
    shop.provider.scripts["Translations"] = translator(
        lambda t: in_german(t).replace("refundü", "Rückzahlung")
    )
    before = text_of(2)

    assert [turn.thread.thread for turn in agency.refresh(client="ledgerly.toml")] == ["2"]

    assert text_of(2) == before.replace("zzgl.", "inkl.").replace("Erstattung", "Rückzahlung")
    assert agency.refresh(client="ledgerly.toml") == []


def test_pictures_are_kept_and_their_words_translated(shop):
    from PIL import Image

    shop.write()
    Image.new("RGB", (9, 9)).save("desk.png")
    edit(shop.path, "## Starting small", '## Starting small\n\n![A tidy desk](desk.png "Our own desk")')

    agency.translate(1, "de")

    assert '![A tidyü deskü](desk.png "Our ownü deskü")' in text_of(2)
    Path("desk.png").unlink()
    assert "data:image/png" in agency.export(2, "page.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_kill_loses_nothing_and_repeats_no_answered_call(store, cli, shop):
    shop.write()

    cli.crash("after-journal:1", "translate", "--thread", 1, "--language", "de", "--language", "fr")
    cli.crash("before-checkpoint:2", "resume", "--thread", 2)
    cli("resume", "--all")
    edit(shop.path, "Bookkeeping need not", "Paper need not")
    cli.crash("after-journal:2", "refresh", "--thread", 2)
    cli("refresh", "--all")

    assert ["Paper needü notü" in text_of(thread) for thread in (2, 3)] == [True, True]
    assert shop.provider.repeated_requests() == []


def test_a_chart_keeps_its_values_and_gets_translated_labels(provider):
    test_reports.save()
    provider.scripts |= {"prose": test_reports.draft, "Judgement": test_reports.APPROVED}
    test_reports.report()

    agency.translate(1, "de")

    (name,) = re.findall(r"chart-\S+\.svg", text_of(2))
    drawn = Path(name).read_text(encoding="utf-8")
    assert "Visitors byü monthü" in drawn and "totalü Visitors" in drawn
    assert f">{sum(row[2] for row in test_reports.DAYS[:31]):,}<".replace(",", ".") in drawn


def test_an_edit_that_a_translation_took_over_is_no_second_correction(shop):
    Path("acme.toml").write_text('audience = "shops"\n')
    shop.write(client="acme.toml")
    agency.translate(1, "de")
    edit(shop.path, "12 users", "12 seats")
    agency.refresh(2)

    with open_session() as session:
        corrections = corrections_for(session, str(Path("acme.toml").absolute()))

    assert "12 seatsü" in text_of(2)
    assert {each.thread for each in corrections} == {"1"}


def test_a_translation_of_a_stale_original_is_not_called_up_to_date(shop, cli):
    shop.write()
    agency.translate(1, "de")
    edit(shop.prices, "within 30 days", "within 60 days")
    change(shop.provider, "30 days", "60 days")

    said = cli("refresh", "--thread", 2, code=1)

    assert "agency refresh --thread 1" in said.err and "Nothing is stale" not in said.out + said.err


def test_a_translation_says_what_it_will_take(cli):
    said = cli("translate", "--thread", imported().thread, "--language", "German").err

    assert re.findall(r"Still to come: about (\d+) calls", said) == ["2"]


def test_a_translation_that_is_only_a_draft_fails_the_command(cli, shop):
    shop.write()
    shop.provider.scripts["Translations"] = translator(lambda text: in_german(text) * ("Phone" not in text))

    assert "is done" not in cli("translate", "--thread", 1, "--language", "de", code=1).err
    shop.provider.scripts["Translations"] = translator()
    cli("refresh", "--thread", 2)


def test_one_that_is_refused_before_it_starts_stops_no_other_refresh(cli, shop):
    agency.add_client("ledgerly")
    shop.write(client="ledgerly")
    agency.translate(1, "de")
    agency.remove_client("ledgerly")

    assert "Thread 2: There is no client" in cli("refresh", "--all", code=1).err
