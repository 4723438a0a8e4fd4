"""The empty document that a piece is set in: our own, or a client's template without its text."""

import copy
from typing import Any

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from lxml import etree

from agency.render.word.package import opened, values
from agency.render.word.styles import blank_document
from agents.text.language import is_right_to_left

NEEDED = (
    *("Normal", "Title", "Quote", "Caption", "List Bullet", "List Number", "Table Grid", "Table Text"),
    *("Code", "Inline Code", "Rule", "Hyperlink", *(f"Heading {level}" for level in range(1, 6))),
)
LOOK = ("styles", "numbering", "settings", "theme", "fontTable", "header", "footer", "footnotes", "endnotes")
"""The parts of a template that are kept. Its comments, pictures and embedded files belong to its text."""


def empty_document(language: str, template: bytes | None) -> Document:
    document = blank_document(language)
    if template is not None:
        own, document = document, opened(template, "The template")
        _empty(document)
        _add_missing(document, own)
    _drop_traces(document)
    tag = "".join(filter(str.isprintable, language))
    for default in values(document.styles.element, "w:docDefaults//w:lang"):
        default.set(qn("w:bidi" if is_right_to_left(language) else "w:val"), tag)
    return document


def _empty(document: Document) -> None:
    """The last section sets the page. It may take its header and footer from a section above."""
    body = document.element.body
    *above, page = values(body, ".//w:sectPr[not(parent::w:sectPrChange)]") or [body.get_or_add_sectPr()]
    for margin in (each for section in reversed(above) for each in _margins(section)):
        if (margin.tag, margin.get(qn("w:type"))) not in {
            (m.tag, m.get(qn("w:type"))) for m in _margins(page)
        }:
            page.insert(0, margin)
    body[:] = [page]
    used = set(values(document.element, ".//@r:id"))
    for id_, link in list(document.part.rels.items()):
        kind = link.reltype.rpartition("/")[2]
        if id_ not in used and (kind not in LOOK or kind in ("header", "footer")):
            del document.part.rels[id_]
        elif kind.endswith("notes"):
            _drop_notes(link.target_part)


def _margins(section: Any) -> list[Any]:
    return values(section, "w:headerReference | w:footerReference")


def _drop_notes(part: Any) -> None:
    """The settings name its separators, so the part itself must stay."""
    notes = etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False))
    notes[:] = values(notes, "*[@w:type and @w:type != 'normal']")
    part._blob = etree.tostring(notes)
    part.rels.clear()


def _add_missing(document: Document, own: Document) -> None:
    """Word stores only the styles that a document has used."""
    if not any(link.reltype == RELATIONSHIP_TYPE.NUMBERING for link in document.part.rels.values()):
        document.part.relate_to(own.part.numbering_part, RELATIONSHIP_TYPE.NUMBERING)
    names = {(style.name or "").lower() for style in document.styles}
    ids = {style.style_id for style in document.styles}
    for name in (name for name in NEEDED if name.lower() not in names):
        style = copy.deepcopy(own.styles[name].element)
        # Ours are built on our own list definitions and typeface.
        tied = "w:next | w:link | .//w:numPr | .//w:rFonts[@w:asciiTheme]"
        for element in values(style, tied):
            element.getparent().remove(element)
        style.styleId += "Added" * (style.styleId in ids)
        if style.basedOn_val == "Normal" and "normal" in names:
            style.basedOn_val = next(
                s.style_id for s in document.styles if (s.name or "").lower() == "normal"
            )
        document.styles.element.append(style)


def _drop_traces(document: Document) -> None:
    """A template has an author, dates and a thumbnail of its own text."""
    document.core_properties._element[:] = []
    links = document.part.package.rels
    for key in [key for key, link in links.items() if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del links[key]
