import pytest

from agents.text.language import detect_language, is_right_to_left, language_code, language_name
from agents.text.sentences import split_sentences
from agents.text.words import count_words, estimate_tokens, terms, tokens, words_to_tokens


@pytest.mark.parametrize(
    "expected",
    [
        ["It fell to 3°C.", "Frost is rare."],
        ["Dr. J. R. Vos paid 3.5 pounds, e.g. For tolls.", "He left."],
        ['She said "Go."', "They went to the U.S.", "It rained."],
        ["It takes 5 ms.", "open_gate() returns."],
        ["Am 3. Oktober kam er z.B. Wasser holen.", "Dann ging er."],
        ["他说：“好。”", "我们走吧！"],
        ["هل أنت هنا؟", "نعم."],
        ["यह नहर है।", "वह लंबी है।"],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert split_sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("## A title\n\n- one [E1][E2].\n1. [two](https://a.example/b)\n\n| a | b |\n|---|---|", 6),
        ("用 SQLite 存储。", 4),
    ],
)
def test_only_words_are_counted(text, count):
    assert count_words(text) == count


def test_terms_are_folded_stemmed_and_paired():
    assert terms("The Cafés are crashing", "en") == tokens("cafe crash", "en")
    assert tokens("数据库WAL", "zh") == ["数据", "据库", "wal"]
    assert len(tokens("हिन्दी भाषा", "hi")) == 2


def test_token_estimates_follow_the_script():
    assert [estimate_tokens(text) for text in ("abcdefgh", "数据库", "шлюз")] == [2, 3, 2]
    assert 100 < words_to_tokens(100, "en") < words_to_tokens(100, "ru")


@pytest.mark.parametrize(
    ("topic", "code"),
    [
        ("How SQLite survives a crash", "en"),
        ("Kubernetes cost control", "en"),
        ("Los Angeles travel guide", "en"),
        ("Best café in São Paulo", "en"),
        ("Wie SQLite einen Absturz übersteht", "de"),
        ("Cómo sobrevive SQLite a un fallo", "es"),
        ("Comment SQLite survit à une panne", "fr"),
        ("Como o SQLite sobrevive a uma falha", "pt"),
        ("La storia della pizza", "it"),
        ("Hoe werkt een warmtepomp", "nl"),
        ("Как SQLite переживает сбой", "ru"),
        ("Історія української мови", "uk"),
        ("SQLite 如何应对崩溃", "zh"),
        ("SQLiteの障害対策", "ja"),
        ("تاريخ القهوة العربية", "ar"),
        ("1234", "en"),
        ("Size 10k: 2.261; size 20k: 1.886; size 50k: 1.173; size 1m: 0.487.", "en"),
    ],
)
def test_a_short_topic_shows_its_language(topic, code):
    assert detect_language(topic) == code


def test_languages_are_known_by_many_names():
    assert {language_code(name) for name in ("German", "deutsch", "de", "de-DE")} == {"de"}
    assert (language_code("中文"), language_code("Klingon"), language_name("de")) == ("zh", None, "German")
    assert is_right_to_left("he") and not is_right_to_left("en")
