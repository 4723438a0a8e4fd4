"""What goes to a site is the user's latest text, and still true."""

import pytest

import agency
from tests.reuse.judging import ruling
from tests.reuse.shop import Shop, edit


@pytest.fixture
def shop(provider):
    provider.scripts["Judgement"] = {"unsupported": []}
    written = Shop(provider)
    written.write()
    return written


def test_hand_edits_are_taken_in_first(shop, ghost):
    edit(shop.path, "evenings", "weekends")

    agency.publish(1, "ghost")

    assert ("weekends" in ghost.posts()[0]["html"], "weekends" in agency.snapshot(1).text) == (True, True)


def test_a_changed_word_file_is_not_passed_over(shop, ghost):
    with open(agency.resume(1, out="piece.docx").path, "ab") as file:  # noqa: PTH123
        file.write(b"changed")

    with pytest.raises(agency.InputError, match="--from"):
        agency.publish(1, "ghost")
    assert ghost.posts() == []


def test_a_stale_piece_goes_only_when_that_is_allowed(cli, shop, ghost):
    edit(shop.prices, "$29", "$35")
    shop.provider.scripts["Recheck"] = ruling({"$29": "$35"})

    said = cli("publish", "--thread", 1, "--to", "ghost", code=1).err

    assert ("agency refresh --thread 1" in said, "--allow-stale" in said, ghost.posts()) == (True, True, [])
    cli("publish", "--thread", 1, "--to", "ghost", "--allow-stale")
    assert "$29" in ghost.posts()[0]["html"]


def test_a_change_that_touches_no_sentence_stops_nothing(shop, ghost):
    edit(shop.prices, "$9 a month", "**$9** a month")

    assert agency.publish(1, "ghost").created


def test_a_figure_typed_wrongly_is_named_as_it_is_sent(cli, shop, ghost):
    edit(shop.path, "Pro is $29 a month.", "Pro is $92 a month.")

    assert "$92 a month.” is kept, but unsupported" in cli("publish", "--thread", 1, "--to", "ghost").err
