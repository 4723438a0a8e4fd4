"""Makes a reviewed document plain to read: changes accepted, notes in the text, and nothing hidden."""

import copy
from typing import Any

from docx.document import Document
from docx.oxml.ns import qn
from lxml import etree

from agency.office.word_runs import Styles, keep_what_shows
from agency.render.word.package import COMMENT_MARKS, parts_of, values
from agency.render.word.styles import element

DELETED = "*[self::w:del or self::w:moveFrom]"
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
STOPS = tuple(".!?…。！？")


def accept_all(document: Document, styles: Styles) -> None:
    body = document.element.body
    # It repeats a shape for older programs.
    etree.strip_elements(body, FALLBACK)
    keep_what_shows(body, styles)
    for kind in ("footnote", "endnote"):
        _inline_notes(document, kind, styles)
    for row in values(body, f".//w:tr[w:trPr/{DELETED}]"):
        row.getparent().remove(row)
    for deletion in values(body, f".//{DELETED}"):
        deletion[:] = list(deletion.iter(*COMMENT_MARKS))
    for paragraph in reversed(values(body, f".//w:p[w:pPr/w:rPr/{DELETED}]")):
        _run_on(paragraph)


def _inline_notes(document: Document, kind: str, styles: Styles) -> None:
    """A piece has no footnotes, so each goes in brackets where its mark stood."""
    for part, notes in parts_of(document, f"{kind}s"):
        keep_what_shows(notes, styles)
        for holder in values(notes, ".//*[@r:id or @r:embed]"):
            name = qn("r:id") if holder.get(qn("r:id")) else qn("r:embed")
            if link := part.rels.get(holder.get(name)):
                target = link.target_ref if link.is_external else link.target_part
                holder.set(name, document.part.relate_to(target, link.reltype, link.is_external))
        by_id = {note.get(qn("w:id")): note for note in notes}
        for mark in values(document.element.body, f".//w:{kind}Reference"):
            note = copy.deepcopy(by_id.get(mark.get(qn("w:id")), element(kind)))
            before = "".join(values(mark, "preceding::w:t[normalize-space()][1]/text()"))
            if _in_brackets(note, ends_a_sentence=before.rstrip().endswith(STOPS)):
                mark.getparent().addnext(note)


def _in_brackets(note: Any, *, ends_a_sentence: bool) -> bool:
    """False for an empty one."""
    etree.strip_elements(note, qn("w:tab"))
    if not (texts := values(note, ".//w:t[normalize-space()]")):
        return False
    for blank in values(texts[0], "preceding::w:t"):
        blank.text = ""
    texts[0].text = texts[0].text.lstrip()
    texts[-1].text = texts[-1].text.rstrip().removesuffix("" if ends_a_sentence else ".")
    for at, paragraph in enumerate(written := values(note, ".//w:p[.//w:t[normalize-space()]]")):
        paragraph.insert(0, _run(" " if at else " ("))
    written[-1].append(_run(")"))
    return True


def _run(text: str) -> Any:
    run = element("r")
    run.text = text
    return run


def _run_on(paragraph: Any) -> None:
    """A paragraph whose end was deleted takes in the next. With no text left, it gives way to that."""
    following = next(paragraph.itersiblings(qn("w:p"), qn("w:tbl")), None)
    if following is None or following.tag != qn("w:p"):
        return
    if values(paragraph, ".//w:t | .//w:drawing"):
        paragraph.extend(values(following, "*[not(self::w:pPr)]"))
        following.getparent().remove(following)
    else:
        following[:0] = values(paragraph, "*[not(self::w:pPr)]")
        paragraph.getparent().remove(paragraph)
