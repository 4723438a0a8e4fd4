import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agency.render.slugs import slug


@pytest.mark.parametrize(
    ("topic", "stem"),
    [
        ("What's new in TCP/IP [2nd edition]?", "whats-new-in-tcp-ip-2nd-edition"),
        ("如何选择数据库？", "如何选择数据库"),
        ("हिंदी में लेख", "हिंदी-में-लेख"),
        ("Cafe\u0301 crème", "café-crème"),
        ("🚀❤️", "piece"),
        ("CON", "con-piece"),
        ("lpt¹", "lpt1-piece"),
        ("../.env", "env"),
        ("--help", "help"),
        ("database " * 60, "-".join(["database"] * 6)),
    ],
)
def test_a_topic_gives_a_readable_stem(topic, stem):
    assert slug(topic) == stem


@given(st.text(st.characters(), max_size=40), st.sampled_from([1, 50]))
def test_any_topic_gives_a_stem_that_every_os_accepts(topic, times):
    stem = slug(topic * times)
    assert 0 < len(stem.encode()) <= 150
    assert not re.search(r'^[.-]|[-.]$|[\s<>:"/\\|?*\x00-\x1f]', stem)
