"""What a page's own styles hide. The page is not rendered, so text stays wherever there is doubt."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from agency.sources.blocks import Element

HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|line-through"
    r"|(?:opacity|font-size)\s*:\s*0(?:\.0+)?(?:px|pt|r?em|%)?\s*(?:[;!]|$)"
    r"|(?<![-\w])(?:left|top|text-indent|margin-left)\s*:\s*-\d{4}"
    r"|^(?=.*overflow\s*:\s*hidden).*(?<![-\w])(?:max-)?(?:height|width)\s*:\s*[01](?:px)?\s*(?:[;!]|$)",
    re.IGNORECASE | re.DOTALL,
)
HIDING_CLASSES = {
    *(".headerlink", ".mw-editsection", ".line-through", ".linenos", ".lineno", ".viewcode-link"),
    *(".MsoCommentText", ".MsoCommentReference", ".msocomtxt", ".msocomanchor", ".comment-start"),
}
STYLED_ELSEWHERE = "//link[contains(@rel, 'stylesheet')] | //script[@src] | //style[contains(., '@import')]"
SIMPLE_SELECTOR = re.compile(r"\w*(?:[.#][\w-]+)?")
CLEAR = re.compile(r"transparent|none|#...0|#......00|(?:rgb|hsl)a?\((?:(?:[^,]*,){3}|.*/) *0?\.?0%? *\)")
INKS, PAPERS = ("color", "text", "-webkit-text-fill-color"), ("background", "background-color", "bgcolor")
UNKNOWN = "unknown"
ALIKE = 10
"""Two colours look the same if none of their parts differs by more, of 255."""

Colours = dict[str, str]
"""That of the "ink" and that of the "paper", where they are set."""


class PageStyles:
    def __init__(self, tree: Element) -> None:
        self._tree, self._hiding = tree, set(HIDING_CLASSES)
        self._colours: dict[str, Colours] = defaultdict(dict)
        doubts = []
        for selector, rule, is_always in _rules(tree):
            if is_always and HIDING.search(rule):
                self._hiding.add(selector)
            if is_always and SIMPLE_SELECTOR.fullmatch(selector):
                self._colours[selector] |= _colours_in(rule)
            elif "::" not in selector:
                last = selector.replace(":root", "html").replace(">", " ").rpartition(" ")[2]
                doubts.append((SIMPLE_SELECTOR.findall(last)[0], _colours_in(rule)))
        for selector, colours in doubts:
            self._colours[selector] |= dict.fromkeys(colours, UNKNOWN)
        self._is_styled_elsewhere = bool(tree.xpath(STYLED_ELSEWHERE))

    def hides(self, element: Element) -> bool:
        is_listed = not self._hiding.isdisjoint(_named_selectors(element))
        return is_listed or bool(HIDING.search(element.get("style", "")))

    def erase_invisible_text(self) -> None:
        """Text that is transparent, or has the colour of its background."""
        stated = [
            *self._colours.values(),
            *map(_colours_in, self._tree.xpath("//@style", smart_strings=False)),
        ]
        if any(stated) or self._tree.xpath("//@color | //@bgcolor"):
            self._erase(
                self._tree, {"ink": "black", "paper": UNKNOWN if self._is_styled_elsewhere else "white"}
            )

    def _erase(self, element: Element, inherited: Colours) -> None:
        colours = inherited | self._own_colours(element)
        is_invisible = _is_invisible(colours["ink"], colours["paper"]) and element.tag != "title"
        if is_invisible:
            element.text = None
        for child in element:
            self._erase(child, colours)
            if is_invisible:
                child.tail = None

    def _own_colours(self, element: Element) -> Colours:
        """From the weakest setting to the strongest."""
        own, named = {"ink": "blue"} if element.tag == "a" else {}, _named_selectors(element)
        for name, value in element.items():
            own |= _colours_in(f"{name}:{value}") if name in (*INKS, *PAPERS) else {}
        if named and self._is_styled_elsewhere:
            own = {"ink": UNKNOWN, "paper": UNKNOWN}
        for selector in ("", element.tag, *named):
            own |= self._colours.get(selector, {})
        return own | _colours_in(element.get("style", ""))


def _named_selectors(element: Element) -> list[str]:
    names = [f".{name}" for name in element.get("class", "").split()]
    names += [f"#{element.get('id')}"] if element.get("id") else []
    return [selector for name in names for selector in (name, element.tag + name)]


def _rules(tree: Element) -> Iterator[tuple[str, str, bool]]:
    """Each selector, its declarations, and whether they hold on every screen."""
    for sheet in tree.iter("style"):
        depth, before = int(sheet.get("media", "all") not in ("all", "screen")), ""
        rules = "".join(part.rpartition("*/")[2] for part in (sheet.text or "").split("/*"))
        for text, brace in re.findall(r"([^{}]*)([{}]|$)", rules):
            if brace == "}" and text.strip():
                yield from (
                    (each.strip(), text.strip(), depth == 1) for each in before.split(";")[-1].split(",")
                )
            depth, before = depth + (1 if brace == "{" else -1), text


@lru_cache(1024)
def _colours_in(declarations: str) -> Colours:
    pairs = (each.partition(":") for each in declarations.lower().split(";"))
    values = {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs}
    colours = {}
    for name, value in values.items():
        if name in INKS:
            colours["ink"] = value
        elif name in PAPERS and not CLEAR.fullmatch(value):
            colours["paper"] = value
    if values.get("background-image", "none") != "none" or values.get("position") in ("absolute", "fixed"):
        colours["paper"] = UNKNOWN
    # Such letters have an outline, or are filled with the background.
    if any(name.endswith(("text-shadow", "text-stroke", "background-clip")) for name in values):
        colours["ink"] = UNKNOWN
    return colours


@lru_cache(1024)
def _is_invisible(ink: str, paper: str) -> bool:
    if CLEAR.fullmatch(ink) or UNKNOWN in (ink, paper) or (ink, paper) == ("black", "white"):
        return bool(CLEAR.fullmatch(ink))
    from PIL.ImageColor import getrgb

    try:
        return all(abs(a - b) <= ALIKE for a, b in zip(getrgb(ink), getrgb(paper), strict=False))
    except ValueError:
        # A picture, a gradient or a variable.
        return False
