"""Turns a figure into a picture: the user's own, or a chart drawn from its passage."""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from agency.render import images
from agency.render.citing.citations import entry_key
from agency.render.edition import Edition
from agency.render.images import Picture
from agency.render.spans import TextRun, spans_of
from agency.render.syntax import plain_text
from agents.data.plots import Undrawable, plot_of
from agents.piece.types import CHART, Author, Piece
from agents.piece.walk import walk
from agents.ports import Passage

PIXELS_PER_INCH = 96


def pictures_in(piece: Piece, by: Author | None = None) -> Iterator[tuple[str, str]]:
    """The source and the alt text of each. Inside a model's sentence, a picture is only text."""
    for sentence, _, block, _ in walk(piece):
        kind = block["kind"] if block else "paragraph"
        if by not in (None, sentence["author"]):
            continue
        if block and kind == "figure" and sentence is block["sentences"][0]:
            yield unquote(block["source"]), plain_text(sentence["text"])
        elif kind in ("paragraph", "table") and sentence["author"] != "model" and "![" in sentence["text"]:
            yield from ((span.source, span.alt) for span in spans_of(sentence["text"]) if span.source)


def picture_of(edition: Edition, source: str, alt: str, *, vector: bool = False) -> Picture:
    """A crossed box if there is none. With `vector`, a chart is an SVG."""
    if data := edition.pictures.get(source) or edition.pictures.get(unquote(source)):
        return images.as_picture(data)
    if not has_picture(edition, source):
        return images.gap()
    from agency.render import charts

    kind, passage = chart_of(edition, source)
    assert passage
    svg = charts.draw(kind, passage, alt, edition.language, edition.labels, own_name(edition, passage))
    if vector:
        return Picture(svg.encode(), ".svg", charts.size_of(svg))
    return images.as_picture(charts.as_png(svg))


def chart_of(edition: Edition, source: str) -> tuple[str, Passage | None]:
    """Its kind and its result."""
    kind, _, id_ = source.removeprefix(CHART).partition(":")
    return kind, edition.passages.get(id_) if source.startswith(CHART) else None


def own_name(edition: Edition, passage: Passage) -> str | None:
    """What the user calls its document in the source list, if they have changed that."""
    entry = edition.own_words.get(entry_key(passage))
    return entry and plain_text(entry)


def has_picture(edition: Edition, source: str) -> bool:
    """A draft's chart may be unchecked, and the user may have typed one."""
    try:
        return source in edition.pictures or bool(plot_of(*chart_of(edition, source)))
    except Undrawable:
        return False


class Recogniser:
    """Tells the pictures that a document was sent with from those that a reviewer placed in it."""

    def __init__(self, edition: Edition, spans: Iterable[TextRun]) -> None:
        self._sent = [
            (span, picture_of(edition, span.source, span.alt).data) for span in spans if span.source
        ]
        self.new: dict[str, bytes] = {}

    def source_of(self, data: bytes, alt: str) -> str:
        likeliest = sorted(self._sent, key=lambda sent: (sent[1] != data, sent[0].alt != alt))
        if same := next((s for s in likeliest if s[1] == data or images.look_alike(s[1], data)), None):
            # Of two that look the same, the other is likelier next time.
            self._sent.append(self._sent.pop(self._sent.index(same)))
            return same[0].source
        kept = images.prepared(data).data
        self.new[images.file_name(kept)] = kept
        return images.file_name(kept)
