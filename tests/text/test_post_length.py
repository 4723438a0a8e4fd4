import pytest

from agents.checks.length import characters

LONG = "https://example.com/a/very/long/path/to/a/page"


@pytest.mark.parametrize(
    ("post", "length"),
    [
        ("Go.", 3),
        (f"Go: {LONG}.", 28),
        ("See a.io, now", 32),
        ("(example.com/a/very/long/path/to/a/page)", 25),
        ("Mail ana@a.io, e.g. today", 25),
        ("“Ja” — cafe\u0301", 11),
        ("5 € … • ™", 13),
        ("Việt 蜜蜂", 10),
        ("👩‍👩‍👧 👍🏽 🇳🇴 1️⃣ ❤️", 14),
    ],
)
def test_a_post_is_counted_as_x_counts_it(post, length):
    assert characters(post, "x") == length


def test_other_platforms_count_a_whole_link_and_each_character_once():
    assert characters(f"蜜蜂 {LONG}", "bluesky") == 3 + len(LONG)
