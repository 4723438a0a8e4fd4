"""What goes with the text: its search title and description, an email's subject and preview, or a date."""

from collections.abc import Mapping
from datetime import date, timedelta

from agents.brief import traits
from agents.checks.addresses import addresses
from agents.checks.numerals import numbers
from agents.piece.apply import apply
from agents.piece.edits import Edit, Replace, SetField, SetVerdict
from agents.piece.types import Piece, failed
from agents.piece.walk import walk
from agents.prompts.notation import plain_line
from agents.state import AgencyState
from agents.text.sentences import split_sentences
from agents.text.words import count_words, terms

CHARACTERS = {"search_title": 60, "description": 160, "subject": 60, "preview": 110}
TITLES = ("search_title", "subject")


def wanted_fields(state: AgencyState) -> list[str]:
    form = state["brief"]["format"]
    declared = [] if traits(form).posts else dict.fromkeys(form["fields"])
    return [name for name in declared if name in CHARACTERS and name not in state["piece"]["fields"]]


def with_fields(piece: Piece, written: Mapping[str, str]) -> Piece:
    """Of each, as many sentences as fit."""
    edits = []
    for name, text in written.items():
        sentences = split_sentences(plain_line(text).replace("`", ""))
        starts = (" ".join(sentences[:count]) for count in range(len(sentences), 0, -1))
        kept = next((start for start in starts if len(start) <= CHARACTERS[name]), "")
        if count_words(kept) > 1 and not addresses(kept):
            edits.append(SetField(name, kept.removesuffix(".") if name in TITLES else kept))
    return apply(piece, edits, by="model")


def with_all_fields(state: AgencyState) -> Piece:
    """Checked words stand in for a field that is missing, or has a figure that the text has lost."""
    piece, brief = state["piece"], state["brief"]
    text = " ".join(each.sentence["text"] for each in walk(piece) if each.field in ("", "title"))
    values = {number.value for number in numbers(text, brief["language"])}
    outdated = [
        name
        for name, field in piece["fields"].items()
        if name in CHARACTERS
        and field["author"] == "model"
        and any(n.in_digits and n.value not in values for n in numbers(field["text"], brief["language"]))
    ]
    made = {name: _from_the_text(state, name) for name in [*wanted_fields(state), *outdated]}
    if (
        brief["start"]
        and "date" in brief["format"]["fields"]
        and not brief["posts"]
        and "date" not in piece["fields"]
    ):
        made["date"] = brief["start"]
    piece = apply(piece, [*(SetField(*each) for each in made.items()), *_dates(state)], by="model")
    ids = (field["id"] for name, field in piece["fields"].items() if name in made)
    return apply(piece, [SetVerdict(id_, {"ruling": "no_claim", "by": "code"}) for id_ in ids], by="model")


def _dates(state: AgencyState) -> list[Edit]:
    """A post a day, or a whole thread on one day. Dates that are all there, and in order, stay."""
    brief, posts = (
        state["brief"],
        [section for section in state["piece"]["sections"] if "platform" in section],
    )
    dates = [post.get("date", "") for post in posts]
    if not brief["start"] or (all(dates) and dates == sorted(dates)):
        return []
    first, step = date.fromisoformat(brief["start"]), timedelta(0 if traits(brief["format"]).chained else 1)
    return [
        Replace(p["id"], {**p, "date": (first + step * turn).isoformat()}) for turn, p in enumerate(posts)
    ]


def _from_the_text(state: AgencyState, name: str) -> str:
    """The title, or of the sentences that open a paragraph the one nearest to the topic."""
    brief, title = state["brief"], plain_line(state["piece"]["title"]["text"])
    topic = set(terms(f"{brief['topic']} {brief['keyword']} {title}", brief["language"]))
    openers = [
        plain_line(s["text"]).replace("`", "")
        for s, _, block, _ in walk(state["piece"])
        if block and block["kind"] == "paragraph" and s is block["sentences"][0]
        if not (failed(s["verdict"]) or addresses(s["text"]) or s["author"] == "client")
    ]
    openers.sort(
        key=lambda text: (count_words(text) < 6, -len(topic.intersection(terms(text, brief["language"]))))
    )
    choices = [title, title.partition(": ")[0]] if name in TITLES else openers or [title]
    most = CHARACTERS[name]
    shortened = (choices[0][:most].rpartition(" ")[0] or choices[0][: most - 1]).rstrip(",;:") + "…"
    return next((text for text in choices if len(text) <= most), shortened)
