"""The runs of text in a Word document, as its reader sees them."""

from collections.abc import Iterator, Mapping
from typing import Any

import lxml.etree
from mammoth.docx.dingbats import dingbats

from agency.office.package import attribute, is_on

Styles = Mapping[str, Any]
"""Each style's element, by its id."""
SHIFTED = {
    "superscript": str.maketrans("0123456789+-−=()abeikmnotxy", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᵉⁱᵏᵐⁿᵒᵗˣʸ"),
    "subscript": str.maketrans("0123456789+-−=()aeikmnotx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑᵢₖₘₙₒₜₓ"),
}


def keep_what_shows(part: Any, styles: Styles) -> None:
    """Rewrite `part` so that its runs hold the characters on the page, and no others."""
    for element in list(_hidden(part, styles)):
        element.clear()
    _spell_symbols(part)
    _spell_shifts(part, styles)
    space = part.tag.partition("}")[0] + "}"
    lxml.etree.strip_elements(part, f"{space}rt", with_tail=False)
    lxml.etree.strip_tags(part, *(space + name for name in ("dir", "bdo", "ruby", "rubyBase")))
    for gap in part.iter(f"{space}cr", f"{space}ptab"):
        gap.tag = f"{space}tab" if gap.tag == f"{space}ptab" else f"{space}br"


def run_property(run: Any, name: str, styles: Styles) -> Any:
    """Such as "vanish": the run's own, or else that of its style, or else that of its paragraph's style."""
    paragraph = next(run.iterancestors("{*}p"), run)
    named = (run.find("{*}rPr/{*}rStyle"), paragraph.find("{*}pPr/{*}pStyle"))
    holders = [run, *(each for name in named for each in style_chain(attribute(name, "val"), styles))]
    return next(
        (found for each in holders if (found := each.find(f"{{*}}rPr/{{*}}{name}")) is not None), None
    )


def style_chain(style_id: str, styles: Styles) -> Iterator[Any]:
    """House styles are built on the standard ones."""
    for _ in range(5):
        if style_id in styles:
            yield styles[style_id]
            style_id = attribute(styles[style_id].find("{*}basedOn"), "val")


def runs_with(part: Any, name: str, styles: Styles) -> list[Any]:
    """The runs for which a property is on."""
    # Most documents have none, and need no look at each run.
    if all(each.find(f".//{{*}}{name}") is None for each in (part, *styles.values())):
        return []
    return [run for run in part.iter("{*}r") if is_on(run_property(run, name, styles))]


def _hidden(part: Any, styles: Styles) -> Iterator[Any]:
    """Hidden runs and shapes, and the prompts in empty form fields."""
    yield from runs_with(part, "vanish", styles)
    for shape in part.iter("{*}docPr", "{*}shape"):
        if shape.get("hidden") in ("1", "true") or "visibility:hidden" in shape.get("style", ""):
            yield next(shape.iterancestors("{*}r"), shape)
    for prompt in filter(is_on, part.iter("{*}showingPlcHdr")):
        yield from prompt.getparent().getparent().iter("{*}t")


def _spell_symbols(part: Any) -> None:
    """In the Symbol font, an "m" is a µ. A symbol in a font that is not known is left as a `sym`."""
    for fonts in part.iterfind(".//{*}r/{*}rPr/{*}rFonts"):
        if (font := attribute(fonts, "ascii"), ord("A")) in dingbats:
            for text in fonts.getparent().itersiblings("{*}t"):
                text.text = "".join(
                    chr(dingbats.get((font, ord(c) & ~0xF000), ord(c))) for c in text.text or ""
                )
    for symbol in list(part.iter("{*}sym")):
        if code := dingbats.get(
            (attribute(symbol, "font"), int(attribute(symbol, "char") or "0", 16) & ~0xF000)
        ):
            symbol.tag, symbol.text = symbol.tag.removesuffix("sym") + "t", chr(code)


def _spell_shifts(part: Any, styles: Styles) -> None:
    """On the line, 10⁶ would read as 106. The ending of "1st", and a citation, can stand there."""
    for run in runs_with(part, "vertAlign", styles):
        shifted = SHIFTED.get(attribute(run_property(run, "vertAlign", styles), "val"), {})
        for text in run.iterchildren("{*}t", "{*}delText"):
            if text.text and not ("[" in text.text or (text.text[1:] and text.text.isalpha())):
                text.text = text.text.translate(shifted)
    # LibreOffice saves a power as a run that is lifted by some half-points. Less is only for alignment.
    lifts = {each.getparent().getparent(): attribute(each, "val") for each in part.iter("{*}position")}
    for run, lift in lifts.items():
        before = next(run.itersiblings("{*}r", preceding=True), run)
        if lift.isdecimal() and int(lift) > 3 and lifts.get(before) != lift:
            for text in run.iterchildren("{*}t"):
                if (text.text or "").lstrip("-−").isdecimal():
                    text.text = text.text.translate(SHIFTED["superscript"])
