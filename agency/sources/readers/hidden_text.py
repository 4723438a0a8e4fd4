"""Parses HTML into the tree that a reader would take in: nothing hidden, and all that can be opened."""

import re
from itertools import islice, pairwise
from unicodedata import normalize

import lxml.etree
import lxml.html

from agency.errors import SourceError
from agency.sources.blocks import Element, as_raised, clean
from agency.sources.readers.equations import linear
from agency.sources.readers.list_marks import mark_ticks, number_items
from agency.sources.readers.styles import PageStyles

NOT_TEXT = {
    *("script", "style", "noscript", "template", "svg", "canvas", "iframe", "object", "video", "audio"),
    *("nav", "button", "select", "textarea", "dialog", "rt", "rp", "del", "s", "strike", "comment"),
}
CAN_HIDE = {"class", "id", "style", "hidden", "aria-hidden", "role"}
SPOKEN = (
    "sr-only",
    "visually-hidden",
    "visuallyhidden",
    "screen-reader",
    "screenreader",
    "offscreen",
    "for-sr",
)
PANEL = re.compile(r"(?i)\b(?:tab-?(?:pane|panel|content)|tabs?__(?:panel|content)|accordion-collapse)\b")
ICONS = dict.fromkeys(("check", "checkmark", "tick"), "✓") | dict.fromkeys(
    ("times", "cross", "xmark", "x"), "✗"
)
# A reviewer's comments as Google Docs exports them: each is a box that opens with a link back.
COMMENTS = (
    "descendant::a[starts-with(@href, '#cmnt_ref')]/parent::p"
    "/ancestor-or-self::*[position() = 1 or (position() = 2 and self::div"
    " and *[1]/a[starts-with(@href, '#cmnt_ref')])]"
)
TABLE_ROLES = {"table": "table", "grid": "table", "rowgroup": "tbody", "row": "tr"}
TABLE_ROLES |= {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
FOOTNOTE = "footnote"
"""The tag for a note's text at the place that refers to it."""
BOXES = "descendant::*[self::div or self::li or self::a][span][not(text()[normalize-space()])]"
# Doxygen's code, which has line numbers and tooltips.
LISTINGS = "descendant::div[@class='fragment'][div[@class='line']]"
NOTE_LINKS = ".//a[starts-with(@href, '#')][parent::sup or sup or @*[contains(., 'noteref')]]"
NOTE_NAMES = ("fn", "ftn", "edn", "foot", "note", "endnote", "user-content-fn")
# React streams an article after the page, and shows this stand-in until a script moves it there.
# A parser drops what follows a closing tag that a browser would overlook.
OVERLOOKED = re.compile(
    r'(?s)<(?:!--\$\?-->(<template id="B:\w+"></template>).{0,4000}?<!--/\$--|/(?i:body|html)\s*)>'
)
LABEL_CHARACTERS = 80
TOO_DEEP = "its tags are nested too deeply to read. Print it to PDF from a browser."
DEEPEST = 255


def parse(text: str) -> Element:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # lxml would pick a class for each element in Python, which is slow.
    parser.set_element_class_lookup(lxml.etree.ElementDefaultClassLookup(element=lxml.html.HtmlElement))
    text = OVERLOOKED.sub(r"\1", text)
    try:
        tree: Element = lxml.html.document_fromstring(text.encode(), parser=parser)
    except lxml.etree.ParserError as error:
        raise SourceError("it has no text.") from error
    if parser.error_log.filter_from_fatals() or tree.xpath("*/" * DEEPEST + "*"):
        raise SourceError(TOO_DEEP)
    body = tree.find("body") if tree.find("body") is not None else lxml.etree.SubElement(tree, "body")
    # The <body> tag is optional, and the parser does not know that an <article> opens it.
    if stray := tree.xpath("head/*[self::article or self::main or self::section or self::header]"):
        body[:0] = [stray[0], *stray[0].itersiblings()]
    return tree


def seen(tree: Element) -> Element:
    """The body, changed in place."""
    body, styles = tree.find("body"), PageStyles(tree)
    styles.erase_invisible_text()
    remove(body.xpath(COMMENTS))
    _open_panels(body)
    mark_ticks(body)
    _spell_out(body, styles)
    notes = _note_links(body)
    remove(list(body.iter(*NOT_TEXT)))
    remove([element for element in body.iterdescendants() if _is_unseen(element, styles)])
    _place_notes(notes)
    _lay_out(body)
    for numbered in body.iter("ol"):
        number_items(numbered)
    for raised in reversed(list(body.iter("sup"))):
        lxml.etree.strip_tags(raised, "*")
        text = _as_cents(raised) or as_raised(raised.text or "")
        is_sum = text[:1] == "^" and text[-1] != ")" and set(text[2:-1]) & set("-−+*/")
        raised.text = f"^({text[1:]})" if is_sum else text
    return body


def seen_fragment(html: str) -> Element:
    """For the HTML that another kind of document was turned into."""
    return seen(parse(f"<html><body>{html}"))


def remove(elements: list[Element]) -> None:
    """Emptied, not taken out: that would copy the text around them once for each."""
    for element in elements:
        element.clear(keep_tail=True)
        element.tag = "span"


def put_text(element: Element, text: str) -> None:
    remove([element])
    element.text = text


def _open_panels(body: Element) -> None:
    """Closed tabs, folded answers and streamed parts. Each takes the name on its button."""
    by_id = {element.get("id"): element for element in body.xpath("descendant::*[@id]")}
    for name, part in by_id.items():
        slot = by_id.get(f"B:{name[2:]}", by_id.get(f"P:{name[2:]}")) if name.startswith("S:") else None
        if slot is not None and part not in slot.iterancestors():
            part.attrib.clear()
            slot.addnext(part)
    for element in body.xpath(
        "descendant::*[@role='tabpanel' or contains(@class, 'tab') or contains(@class, 'acc')]"
    ):
        if element.get("role") == "tabpanel" or PANEL.search(element.get("class", "")):
            element.attrib.clear()
    for button in body.xpath("descendant::*[@role='tab'] | .//button[@aria-expanded][not(@aria-haspopup)]"):
        label, panel = clean(button.text_content()), by_id.get(button.get("aria-controls"))
        if panel is None and label.endswith(("?", "？")):
            panel = button.getnext()
        if panel is None or not label or (panel.tag in NOT_TEXT):
            continue
        panel.attrib.clear()
        if button.get("role") == "tab":
            panel.set("data-name", label[:LABEL_CHARACTERS])
            remove([button])
        else:
            button.tag = "span" if button.getparent().tag[1:].isdigit() else "p"


def _note_links(body: Element) -> dict[Element, Element]:
    """Each footnote, with an empty tag where it is first referred to."""
    links = [
        a
        for a in body.xpath(NOTE_LINKS)
        if a.get("href").lower().lstrip("#_").startswith(NOTE_NAMES) or "noteref" in str(a.values())
    ]
    by_id = (
        {f"#{element.get('id')}": element for element in body.xpath("descendant::*[@id]")} if links else {}
    )
    notes: dict[Element, Element] = {}
    for link in links:
        mark, note = link.getparent() if link.getparent().tag == "sup" else link, by_id.get(link.get("href"))
        if note is not None and note.tag == "a":
            note = next(note.iterancestors("p"), None)
        if note is None or note.tag not in ("li", "aside", "p", "div") or note in mark.iterancestors():
            continue
        if note not in notes:
            mark.addprevious(notes.setdefault(note, mark.makeelement(FOOTNOTE)))
        remove([link])
    return notes


def _place_notes(notes: dict[Element, Element]) -> None:
    for note, holder in notes.items():
        remove(note.xpath(".//a[starts-with(@href, '#')][string-length(normalize-space()) < 5]"))
        remove(note.xpath("span[@class='label']"))
        for paragraph in note.iter("p"):
            paragraph.tail = " " + (paragraph.tail or "")
        holder.text = note.text_content()
        remove([note])


def _lay_out(body: Element) -> None:
    """What a style sheet would show: a table or code made of other tags, and a gap between boxes."""
    for element in body.xpath(
        "descendant::*[@role='table' or @role='grid'][not(self::table)]/descendant-or-self::*[@role]"
    ):
        element.tag = TABLE_ROLES.get(element.get("role"), element.tag)
    for listing in body.xpath(LISTINGS):
        listing.tag = "pre"
        remove(listing.find_class("lineno") + listing.find_class("ttc"))
    for box in body.xpath(BOXES):
        for one, other in pairwise(box):
            left, right = one.text_content(), other.text_content()
            is_spelt = len(left) == len(right) == 1
            touch = (left[-1:].isalnum() or left.endswith(("%", "+"))) and right[:1].isalnum()
            if touch and not (one.tail or is_spelt or other.tag in ("sup", "sub")):
                one.tail = " "


def _spell_out(body: Element, styles: PageStyles) -> None:
    """Equations, the values in forms, and icons that stand for a word."""
    for formula in list(body.iter("math")):
        put_text(formula, f" {formula.get('alttext') or linear(formula)} ")
    for field in list(body.iter("input", "select", "textarea")):
        if not _is_hidden(field, styles) and (value := _value(field)):
            put_text(field, f" {value} ")
    icons = (
        "descendant::*[self::svg or self::img or self::i or self::span[not(node())]][@*][not(ancestor::a)]"
    )
    for icon in body.xpath(f"{icons}[ancestor::td or ancestor::th or ancestor::li or @role='img']"):
        if icon.getparent() is None or (icon.tag == "i" and icon.text_content().strip()):
            continue
        label = icon.get("aria-label") or icon.get("alt") or icon.get("title") or icon.findtext("title")
        if not label:
            names = icon.get("class", "").replace("-", " ").split()
            label = next((ICONS[name] for name in names if name in ICONS), "")
            # In a list a tick is only a bullet, but a cross denies the words after it.
            label = "" if label == "✓" and not icon.xpath("ancestor::td") else label
        if label and len(label) <= LABEL_CHARACTERS / 2 and label[0] != "[" and not styles.hides(icon):
            put_text(icon, f" {label} ")


def _value(field: Element) -> str:
    kind = field.get("type", "text").lower()
    if field.tag != "input":
        return str(field.xpath("string(self::textarea | .//option[@selected])"))
    if kind in ("checkbox", "radio"):
        return "☒" if "checked" in field.attrib else "☐"
    return str(field.get("value", "")) if kind in ("text", "number", "date", "email", "tel", "url") else ""


def _as_cents(raised: Element) -> str:
    """Of a price tag, where the raised digits are no footnote: nothing but a price stands before them."""
    parent, digits = raised.getparent(), normalize("NFKC", raised.text or "")
    if not (len(digits) == 2 and digits.isdecimal()) or list(islice(parent, 4, 5)):
        return ""
    is_price = re.match(rf"[^.]{{0,20}}?[$€£] ?\d{{1,3}}{raised.text}(?!\d)", parent.text_content())
    return f".{digits}" if is_price else ""


def _is_unseen(element: Element, styles: PageStyles) -> bool:
    if element.tag == "sup" and _is_footnote_mark(element):
        return True
    if CAN_HIDE.isdisjoint(element.keys()):
        return False
    if _is_spoken(element):
        # A label for screen readers is the plainest copy of a price or an icon. In a link it is a signpost.
        return len(element.text_content()) > LABEL_CHARACTERS or bool(element.xpath("ancestor-or-self::a"))
    if element.get("aria-hidden") == "true":
        has_twin = any(e is not None and _is_spoken(e) for e in (element.getprevious(), element.getnext()))
        if has_twin or any(map(str.isalpha, element.text_content())):
            return True
    return _is_hidden(element, styles)


def _is_spoken(element: Element) -> bool:
    names = element.get("class", "").lower()
    return bool(names) and any(name in names for name in SPOKEN)


def _is_hidden(element: Element, styles: PageStyles) -> bool:
    is_marked = element.get("hidden") not in (None, "until-found") or element.get("role") == "navigation"
    return is_marked or styles.hides(element)


def _is_footnote_mark(element: Element) -> bool:
    linked = element.find(".//a") is not None or element.getparent().tag == "a"
    mark = element.text_content().strip()
    return linked or (mark.startswith("[") and mark.endswith("]") and len(mark) < 23)
