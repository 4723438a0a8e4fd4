from hypothesis import given, settings
from hypothesis import strategies as st

from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.edits import Remove, SetVerdict
from agents.piece.markdown import piece_markdown
from agents.piece.parse import parse
from agents.piece.types import empty_piece
from agents.piece.walk import walk

SENTENCES = [
    "Bees fly far [E1].",
    "Bees fly very far [E1][E2].",
    "A hive has one queen.",
    "It costs $3.50 in the U.S. [E3]",
    "Use `table[E1]` here.",
    'She said "Stop. Now." [E2]',
    "See [the page](https://a.example/x.y) now!",
    "**Bold. Label** follows.",
    "蜜蜂会飞[E4]。",
    "Results vary.",
]
line = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=3).map(" ".join)
leaf = st.one_of(
    line,
    line.map(lambda text: f"{text}\nOn its own line"),
    st.sampled_from(
        ["```py\nx = 1\n\n  y = '[E1]'\n```", "````\n```\n````", '![A bee](bee.png "Up \\"close\\"")', "___"]
    ),
    st.lists(st.sampled_from(["| a [E1] | 1 |", "| b \\| c | 2 |", "| d | |"]), min_size=1, max_size=3).map(
        lambda rows: "\n".join(["| Name | Size |", "|---|---:|", *rows])
    ),
)


def nested(marker, items):
    rest = "> " if marker == "> " else " " * len(marker)
    return "\n\n".join(marker + "\n\n".join(blocks).replace("\n", f"\n{rest}") for blocks in items)


block = st.recursive(
    leaf,
    lambda inner: st.builds(
        nested,
        st.sampled_from(["- ", "1. ", "9. ", "> "]),
        st.lists(st.lists(inner, min_size=1, max_size=2), min_size=1, max_size=3),
    ),
    max_leaves=6,
)
heading = st.sampled_from(["## One", "## Two", "### C#", "## One more"])
documents = st.builds(
    lambda title, parts: "\n\n".join([title, *parts]),
    st.sampled_from(["# Bees", "# Wasps"]),
    st.lists(st.one_of(block, heading), max_size=7),
)


def made(markdown, by="user"):
    return apply(empty_piece(), align(empty_piece(), parse(markdown)), by=by)


@settings(max_examples=200)
@given(documents)
def test_rendering_and_parsing_again_changes_nothing(markdown):
    piece = made(markdown)
    assert align(piece, parse(piece_markdown(piece))) == []
    assert made(piece_markdown(piece)) == piece


@settings(max_examples=200)
@given(documents, documents)
def test_applying_what_align_found_gives_the_copy(first, second):
    old = made(first)
    new = apply(old, align(old, parse(second)), by="user")
    assert piece_markdown(new) == piece_markdown(parse(second))
    ids = [each.sentence["id"] for each in walk(new)]
    assert len(set(ids)) == len(ids)


@settings(max_examples=200)
@given(documents, documents)
def test_no_edit_by_a_model_changes_a_users_sentence(first, second):
    old = made(first)
    for edits in (align(old, parse(second)), [Remove(section["id"], "no") for section in old["sections"]]):
        now = {each.sentence["id"]: each.sentence for each in walk(apply(old, edits, by="model"))}
        for sentence, *_ in walk(old):
            assert [now[sentence["id"]][key] for key in ("text", "cites", "author")] == [
                sentence["text"],
                sentence["cites"],
                "user",
            ]


def test_only_what_changed_is_checked_again():
    piece = made("Bees fly far [E1]. A hive has one queen [E2].\n\n## Food\n\nThey eat honey.", by="model")
    passed = {"ruling": "supported", "by": "judge"}
    piece = apply(piece, [SetVerdict(each.sentence["id"], passed) for each in walk(piece)], by="model")
    copy = parse("A hive has one queen [E2].\n\n## Food\n\nThey eat\nhoney. Bees fly very far [E1].")
    now = [each.sentence for each in walk(apply(piece, align(piece, copy), by="user"))]
    assert [(s["author"], s["verdict"]) for s in now] == [*[("model", passed)] * 3, ("user", None)]


def test_a_model_cannot_add_a_picture_but_can_add_a_chart():
    piece = made("![Secret](/etc/passwd)\n\n![Rain by month](chart:bars:E3)", by="model")
    assert [(b["source"], b["sentences"][0]["cites"]) for b in piece["sections"][0]["blocks"]] == [
        ("chart:bars:E3", ["E3"])
    ]


def test_an_imported_sentence_changes_only_when_it_is_unlocked():
    piece = made("It costs £9 a month.", by="imported")
    edits = align(piece, parse("It costs £12 a month."))
    assert apply(piece, edits, by="model") == piece
    unlocked = [each.sentence["id"] for each in walk(piece)]
    assert piece_markdown(apply(piece, edits, by="model", unlocked=unlocked)) == "It costs £12 a month."


def test_a_fact_that_the_user_removes_is_remembered():
    piece = made("Bees fly far [E1]. The foreman is leaving [E2].", by="model")
    cuts = apply(piece, align(piece, parse("Bees fly far [E1].")), by="user")["cuts"]
    assert [(cut["text"], cut["by"]) for cut in cuts] == [("The foreman is leaving.", "user")]
