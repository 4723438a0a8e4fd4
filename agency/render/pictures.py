"""Turns a figure into a picture: the user's own, or a chart drawn from its passage."""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from agency.render import images
from agency.render.edition import Edition
from agency.render.images import Picture
from agency.render.spans import Span, spans_of
from agency.render.syntax import plain_text
from agents.data.plots import Undrawable, plot_of
from agents.piece.types import CHART, Author, Piece
from agents.piece.walk import walk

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
    if not is_drawable(edition, source):
        return images.gap()
    from agency.render import charts

    kind, _, id_ = source.removeprefix(CHART).partition(":")
    svg = charts.draw(kind, edition.passages[id_], alt, edition.language, edition.labels)
    return (
        Picture(svg.encode(), ".svg", charts.size_of(svg))
        if vector
        else images.as_picture(charts.as_png(svg))
    )


def is_drawable(edition: Edition, source: str) -> bool:
    """A draft's chart may be unchecked, and the user may have typed one."""
    kind, _, id_ = source.removeprefix(CHART).partition(":")
    try:
        return source.startswith(CHART) and bool(plot_of(kind, edition.passages.get(id_)))
    except Undrawable:
        return False


def has_picture(edition: Edition, source: str) -> bool:
    return source in edition.pictures or is_drawable(edition, source)


class Recogniser:
    """Tells the pictures that a document was sent with from those that a reviewer placed in it."""

    def __init__(self, edition: Edition, spans: Iterable[Span]) -> None:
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
