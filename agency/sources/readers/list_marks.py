"""The ticks and numbers that a browser draws beside the items of a list."""

from agency.sources.blocks import Element
from agency.sources.readers.office.numbering import spell_number

TICK_STATES = ("aria-checked", "data-checked", "data-list", "checked", "class")
TICKED = {"true", "checked", "checkbox-on"}
TICK_BOXES = (
    ".//li[@data-checked or @data-list or @data-inline-task-id] | .//en-todo"
    " | .//li/*[contains(@class, 'checkbox-o')] | .//@aria-checked/parent::*[not(self::input)]"
    " | .//ul[contains(@class, 'task-list') or contains(@class, 'checklist')][li[@class='checked']]/li"
)


def mark_ticks(body: Element) -> None:
    """A to-do keeps its state. One that is struck out from end to end is done, and not withdrawn."""
    for box in body.xpath(TICK_BOXES):
        states = {word for name in TICK_STATES for word in box.get(name, "").split()}
        if box.get("data-list") in ("bullet", "ordered"):
            continue
        item = box if box.tag == "li" or box.text_content().strip() else box.getparent()
        for drawn in box.xpath("(.//input | .//img)[1]"):
            drawn.tag = "wbr"
        words, is_ticked = item.text_content().strip(), bool(states & TICKED)
        for part in item.iter() if is_ticked else ():
            if (
                part is not box
                and part.text_content().strip() == words
                and "none" not in part.get("style", "")
            ):
                part.attrib.clear()
        first = next(iter(item.xpath(".//text()[normalize-space()]")), None)
        if first is not None:
            side = "tail" if first.is_tail else "text"
            setattr(first.getparent(), side, f"{'☒' if is_ticked else '☐'} {first.lstrip()}")


def number_items(numbered: Element) -> None:
    """As a browser counts. Other text may refer to "step 4"."""
    items = numbered.findall("li")
    style = numbered.get("type") or numbered.get("class", "").partition(" ")[0]
    step = -1 if "reversed" in numbered.attrib else 1
    count = integer(numbered.get("start"), len(items) if step < 0 else 1)
    for item in items:
        count = integer(item.get("value"), count)
        if item.get("data-list", "ordered") == "ordered":
            item.set("data-number", f"{spell_number(count, style)}.")
        count += step


def integer(text: str | None, otherwise: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else otherwise
