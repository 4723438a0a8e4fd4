"""The styles and list definitions of a Word document."""

from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from agency.render.paragraphs import page_size

INDENT = 400
"""Of one list level, in twentieths of a point."""
DEEPEST_LIST = 8
BULLETS = "•◦▪"
TEXT_FONT, CODE_FONT = "Calibri", "Consolas"
INK, FAINT, ACCENT = (RGBColor.from_string(colour) for colour in ("22201C", "655F55", "1A5A96"))
# Size, space before and space after, in points.
HEADINGS = {
    "Title": (26, 0, 14),
    "Heading 1": (16, 18, 6),
    "Heading 2": (13, 14, 4),
    "Heading 3": (11, 12, 4),
}


def element(tag: str, *children: Any, **attributes: object) -> Any:
    """A WordprocessingML element, for what python-docx has no method to make."""
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def blank_document(language: str) -> Document:
    document = docx.Document()
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    page = document.sections[0]
    page.page_width, page.page_height = (Mm(side) for side in page_size(language))
    page.left_margin = page.right_margin = Mm(25)
    _set_text_styles(document)
    _add_code_styles(document)
    return document


def new_list(document: Document, level: int, start: int | None) -> int:
    """Define a list, of bullets if it has no `start`. Its own definition makes it count from there."""
    numbering = document.part.numbering_part.element
    definition = 1 + max(map(int, numbering.xpath("w:abstractNum/@w:abstractNumId")), default=0)
    levels = [_list_level(each, start) for each in range(level + 1)]
    numbering.insert_element_before(
        element("abstractNum", *levels, abstractNumId=definition), "w:num", "w:numIdMacAtCleanup"
    )
    return int(numbering.add_num(definition).numId)


def _list_level(level: int, start: int | None) -> Any:
    return element(
        "lvl",
        element("start", val=1 if start is None else start),
        element("numFmt", val="bullet" if start is None else "decimal"),
        element("lvlText", val=BULLETS[level % len(BULLETS)] if start is None else f"%{level + 1}."),
        element("lvlJc", val="left"),
        element("pPr", element("ind", left=INDENT * (level + 1), hanging=INDENT)),
        ilvl=level,
    )


def _set_text_styles(document: Document) -> None:
    styles = document.styles
    styles["Normal"].font.name = TEXT_FONT
    styles["Normal"].paragraph_format.space_after = Pt(8)
    for name, (size, before, after) in HEADINGS.items():
        style = styles[name]
        style.font.size, style.font.color.rgb = Pt(size), INK
        style.font.bold = style.font.cs_bold = True
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        for complex_script_size in style.element.xpath("w:rPr/w:szCs"):
            complex_script_size.set(qn("w:val"), str(2 * size))
    # Letter spacing pulls joined scripts, such as Arabic, apart.
    for ornament in styles["Title"].element.xpath("w:pPr/w:pBdr | w:rPr/w:spacing"):
        ornament.getparent().remove(ornament)
    for style in (styles["List Bullet"], styles["List Number"]):
        # Otherwise items have space between them only where the kind of list changes.
        style.element.pPr.remove_all("w:contextualSpacing")
        style.paragraph_format.space_after = Pt(6)
    styles["Quote"].font.color.rgb = styles["Caption"].font.color.rgb = FAINT
    styles["Caption"].font.bold = styles["Caption"].font.cs_bold = False
    styles["Quote"].paragraph_format.left_indent = Pt(20)
    cell = _paragraph_style(document, "Table Text").paragraph_format
    cell.space_before, cell.space_after, cell.line_spacing = Pt(3), Pt(3), 1
    rule = element("pBdr", element("bottom", val="single", sz=4, space=1, color=FAINT))
    _paragraph_style(document, "Rule").element.get_or_add_pPr().append(rule)
    link = styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True).font
    link.color.rgb, link.underline = ACCENT, True


def _add_code_styles(document: Document) -> None:
    block = _paragraph_style(document, "Code")
    block.element.get_or_add_pPr().append(element("shd", val="clear", color="auto", fill="F4F1E9"))
    block.font.name, block.font.size = CODE_FONT, Pt(9.5)
    document.styles.add_style("Inline Code", WD_STYLE_TYPE.CHARACTER).font.name = CODE_FONT


def _paragraph_style(document: Document, name: str) -> Any:
    style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    style.base_style = document.styles["Normal"]
    return style
