"""One piece becomes many."""

from pathlib import Path

import pytest

import agency
from tests.reuse.shop import citing, edit
from tests.support.command import eventually

CALL = "Start free at https://ledgerly.example/start."


@pytest.fixture(autouse=True)
def careful(provider):
    provider.scripts |= {"Judgement": {"unsupported": []}, "Resized": {"fixes": []}}


def test_each_new_piece_comes_from_the_first_and_its_passages_alone(store, shop):
    Path("ledgerly.toml").write_text(f'call_to_action = "{CALL}"')
    shop.prices.with_name("history.md").write_text("Ledgerly began as a plan in a shed in Leeds.")
    shop.write(client="ledgerly.toml", format="blog")

    threads = agency.repurpose(1, ["email", "social"], platforms=["linkedin"], posts=2, start="2031-03-03")

    assert [(each.status, each.repurposed_from, each.client) for each in threads] == [
        ("done", "1", "ledgerly")
    ] * 2
    assert [Path(each.path).stem.removeprefix("what-ledgerly-costs-") for each in threads] == [
        "email",
        "social",
    ]
    email, posts = (Path(each.path).read_text() for each in threads)
    assert (email.count("(https://ledgerly.example/start)"), posts.count(CALL), "2031-03-04" in posts) == (
        1,
        2,
        True,
    )
    assert all(
        "Pro, at $29 a month, buys them back" in asked.prompt for asked in shop.provider.of_kind("prose")
    )
    assert not any("Leeds" in asked.prompt for asked in shop.provider.of_kind("prose"))
    assert agency.history(2)[0].summary == "Repurposed thread 1 as email"


def test_it_is_checked_against_the_sources_outlives_its_parent_and_can_go_stale(shop):
    shop.write()
    shop.provider.scripts["prose"] = citing(
        "Pro is $29 a month {Pro plan costs}. Starter is $4 {Starter plan costs}."
    )
    shop.provider.scripts["Mends"] = {"fixes": []}
    [thread] = agency.repurpose(1, "social", platforms=["x"], posts=1)
    agency.delete(1)
    edit(shop.prices, "$29", "$35")

    [found] = agency.stale()

    assert "Pro is $29 a month." in [each.text for each in found.sentences]
    assert "$4" not in Path(thread.path).read_text()


def test_a_price_that_the_user_corrected_holds_in_the_new_piece(shop):
    shop.write()
    shop.provider.scripts["prose"] = "Starter is $11 a month."
    agency.revise(1, "Starter is $11 a month now", sections=[1])

    [thread] = agency.repurpose(1, "social", platforms=["x"], posts=1)

    assert "this holds: Starter is $11 a month" in shop.provider.of_kind("prose")[-1].prompt
    assert "Starter is $11 a month." in Path(thread.path).read_text()


def test_a_parent_that_is_out_of_date_is_mentioned(shop):
    shop.write()
    edit(shop.prices, "$29", "$35")

    assert any("agency stale" in warning for warning in agency.repurpose(1, "email")[0].warnings)


@pytest.mark.parametrize(
    ("to", "options", "cause"),
    [
        ([], {}, "--to"),
        (["email", "sonnet"], {}, "sonnet"),
        ("email", {"posts": 3}, "--to social"),
        ("email", {"start": "2031-03-03"}, "--to social"),
        ("social", {"start": "soon"}, "soon"),
    ],
)
def test_a_wrong_order_starts_nothing(shop, to, options, cause):
    shop.write()

    with pytest.raises(agency.InputError, match=cause):
        agency.repurpose(1, to, **options)
    assert len(agency.list()) == 1


def test_a_kill_loses_none_of_the_formats(cli, shop):
    shop.write()

    cli.crash("after-journal:1", "repurpose", "--thread", 1, "--to", "email", "--to", "x-thread")
    cli("resume", "--all")

    assert ([each.status for each in agency.list()], shop.provider.repeated_requests()) == (["done"] * 3, [])
    assert "(from 1)" in cli("list").out


def test_the_command_prints_each_file(cli, shop):
    shop.write()

    paths = cli("repurpose", "--thread", 1, "--to", "email", "--to", "newsletter").out.splitlines()

    assert paths == [each.path for each in agency.list()[1:]]


@pytest.mark.slow
def test_each_kind_of_work_can_go_on_in_the_background(shop):
    shop.write()
    edit(shop.prices, "$29", "$35")
    for start in (
        agency.refresh,
        lambda *a, **k: agency.revise(*a, "warmer", **k),
        lambda *a, **k: agency.repurpose(*a, "email", **k),
    ):
        start(1, detach=True)
        eventually(lambda: {each.status for each in agency.list()} == {"done"})

    assert ("$29" in shop.text, len(agency.list())) == (False, 2)


def test_a_new_piece_gets_the_lines_that_the_client_requires_today(shop):
    Path("ledgerly.toml").write_text('required = ["The fee is 2%."]')
    shop.write(client="ledgerly.toml")
    Path("ledgerly.toml").write_text('required = ["Capital is at risk."]')

    [letter] = agency.repurpose(1, "newsletter")

    assert "Capital is at risk." in Path(letter.path).read_text(encoding="utf-8")


@pytest.fixture
def post(shop):
    shop.write()
    shop.provider.scripts["prose"] = citing(
        "Pro is $29 a month {Pro plan costs}. It suits 12 users {12 users}."
    )
    return Path(agency.repurpose(1, "social", platforms=["x"], posts=1)[0].path)


def test_a_post_that_the_user_makes_too_long_loses_nothing(post):
    edit(post, "12 users.", f"12 users. We are {'very ' * 47}glad.")

    [warning] = agency.revise(2).thread.warnings

    assert "over the platform's limit" in warning
    assert "It suits 12 users." in post.read_text(encoding="utf-8")


def test_a_pictures_alt_text_is_no_part_of_a_post(cli, post):
    edit(post, "12 users.", "12 users.\n\n![Our shop](https://ledgerly.example/shop.png)")
    agency.revise(2)

    exported = cli("export", "--thread", 2, "--out", "posts.csv")

    assert ("Our shop" in exported.piece, "holds no picture" in exported.err) == (False, True)
