"""Markdown files, with the extensions of the common site builders."""

import html
import re
from collections.abc import Iterator
from urllib.parse import urljoin

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from agency.sources.blocks import Contents, Element, clean, opening_heading
from agency.sources.dates import iso_date
from agency.sources.readers.hidden_text import FOOTNOTE, parse, put_text, seen
from agency.sources.readers.markup import read_blocks
from agency.sources.readers.transcript import read_turns

FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=])(.*?\n)\1[ \t]*(?:\n|$)", re.DOTALL)
FIELD = re.compile(r"(?m)^(\w+) ?[:=](.*)$")
FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})")
# The openers of MkDocs's notes and tabs, whose bodies are indented, and of Docusaurus's and GitHub's notes.
INDENTING = re.compile(r'(?:(?:!!!|\?\?\?\+?) ([\w-]+)[^"]*|=== (?="))(?:"(.*)")?\s*')
NOTE = re.compile(r":{3,} ?(?:\{?(\w+)\}?)?(.*)|(?:> \[!(\w+)\])[-+]?(.*)")
SCRIPT = re.compile(r"""import .{1,200} from ['"].*|export (?:const|default) .*[;{]""")
NOTE_TEXT = re.compile(r"(?m)^\[\^([\w-]+)\]:(.*(?:\n(?: {2,}|\t)\S.*)*)")
NOTE_MARK = re.compile(r"\[\^([\w-]+)\]")
TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)(?=[\s/>])(?![^<>]{0,300}/>)")
VOID = {"br", "hr", "img", "input", "source", "wbr"}
SWALLOWING = {"title", "select", "textarea", "button", "nav", "template", "head", "body", "html", "dialog"}
ANGLE = "\U000f0000"
"""Stands for a `<` that opens no tag while the text is parsed."""
COMMENT = re.compile(r"(?s)\{%-? ?comment ?-?%\}.{0,3000}?\{%-? ?endcomment ?-?%\}")
TEMPLATE = re.compile(r"\{%[^{}]{0,500}%\}|\{\{[<%][^{}]{0,500}\}\}|\{[#:][^{}]{1,100}\}")
TASK = re.compile(r"^\[([ xX])\] ")
VARIABLE = re.compile(r"\{\{[^{}]{1,200}\}\}")
WIKI_LINK = re.compile(r"!?\[\[(?:[^\[\]|]{1,200}\|)?([^\[\]|]{1,200})\]\]")
WIKI_MARK = re.compile(
    r"(?:(?<=[.,;:!?”\"。，])|(?<=\w) (?=(?:\[\d{1,3}\]){1,9}[.,;]))(?:\[(?:\d{1,3}|[a-z])\])+(?!\()"
    r"| ?\[(?:(?:note|nb) \d+|edit|[a-z ]{3,20} needed|(?:who|when|which|why|by whom)\?)\]"
)
BOLD = re.compile(r"(?<![\w*])\*\*(?=\S)([^*\n]+)\*\*(?![\w*])")
STRUCK = re.compile(r"(?<!~)~~(?=[^\s~])[^~]+(?<=\S)~~(?!~)")
LINKS = ".//a[@href != ''][not(starts-with(@href, '#'))][not(ancestor::h1|ancestor::h2|ancestor::h3)]"
LONGEST_MARKED_UP = 20_000
"""The parser's time grows with the square of a paragraph's length."""


def read_markdown(text: str) -> Contents:
    fields: dict[str, str] = {}
    if front := FRONT_MATTER.match(text):
        fields = {name.lower(): clean(value).strip("\"'") for name, value in FIELD.findall(front[2])}
        text = text[front.end() :]
    urls = (fields.get(name, "") for name in ("canonical_url", "canonicalurl", "canonical", "url"))
    url = next((url for url in urls if re.fullmatch(r"https?://\S+", url)), "")
    blocks = read_turns(BOLD.sub(r"\1", text).split("\n")) or read_blocks(_tree(text, url))
    date = iso_date(fields.get("date") or fields.get("pubdate") or fields.get("updated", ""))
    return Contents(fields.get("title") or opening_heading(blocks), blocks, date, url)


def _tree(text: str, url: str) -> Element:
    notes = dict(NOTE_TEXT.findall(text))
    text = "\n".join(_plain_lines(COMMENT.sub("", NOTE_TEXT.sub("", text)), notes))
    closed = {name.lower() for slash, name in TAG.findall(text) if slash} - SWALLOWING | VOID
    text = TAG.sub(lambda tag: tag[0] if tag[2].lower() in closed else ANGLE + tag[0][1:], text)
    body = seen(parse(f"<html><body>{render(text, LONGEST_MARKED_UP).replace(ANGLE, '&lt;')}"))
    code = {part for element in body.iter("code", "pre") for part in element.iter()}
    for element in body.iter():
        element.text = element.text if element in code else _without_marks(element.text)
        element.tail = element.tail if element.getparent() in code else _without_marks(element.tail)
    for link in body.xpath(LINKS):
        words, target = link.text_content().strip(), urljoin(url, link.get("href"))
        put_text(link, f"[{words}]({target})" if words not in ("", target.removeprefix("mailto:")) else words)
    return body


def _plain_lines(text: str, notes: dict[str, str]) -> Iterator[str]:
    """The lines as CommonMark, which would take the indented body of a note for code."""

    def footnote(mark: re.Match[str]) -> str:
        return f"<{FOOTNOTE}>{clean(notes.pop(mark[1]))}</{FOOTNOTE}>" if mark[1] in notes else ""

    fence, depth = "", 0
    for line in text.split("\n"):
        if depth and line.strip():
            line = line.expandtabs(4)
            depth = min(depth, (len(line) - len(line.lstrip())) // 4)
            line = line[4 * depth :]
        if (mark := FENCE.match(line)) and "`" not in line[mark.end() :]:
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        if fence or mark:
            yield line
        elif opener := INDENTING.fullmatch(line[:300]) or NOTE.fullmatch(line[:300]):
            depth += opener.re is INDENTING
            names = [name.strip(" []") for name in opener.groups("") if name.strip(" []")]
            yield f"\n{': '.join(name[0].upper() + name[1:] for name in names)}:\n" if names else ""
        elif not SCRIPT.fullmatch(line[:300]):
            yield NOTE_MARK.sub(footnote, line)
    yield from (f"\n{note.strip()}" for note in notes.values())


def _without_marks(text: str | None) -> str | None:
    """A template's variable leaves a visible gap, since its value is not known."""
    if not text or not ("{" in text or "[" in text):
        return text
    text = TASK.sub(lambda box: "☐ " if box[1] == " " else "☒ ", text)
    return WIKI_MARK.sub("", WIKI_LINK.sub(r"\1", VARIABLE.sub("…", TEMPLATE.sub("", text))))


def render(text: str, longest_marked_up: int, *without: str) -> str:
    """As HTML. In a longer paragraph, inline marks stay as typed, save for bold and strike-out."""

    def as_typed(state: StateCore) -> None:
        for token in state.tokens:
            if token.type == "inline" and len(token.content) > longest_marked_up:
                typed = html.escape(BOLD.sub(r"\1", STRUCK.sub("", token.content))).replace("\n", "<br />\n")
                token.content, token.children = "", [Token("html_inline", "", 0, content=typed)]

    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100})
    parser.enable(["table", "strikethrough"]).disable(without).core.ruler.before("inline", "typed", as_typed)
    # "1999. That year…" parses as a list of one item, and would lose its number.
    lone_item = r'<ol start="(\d+)">\n<li>([^\n]*(?:(?<=<br />)\n[^\n]*)*)</li>\n</ol>'
    return re.sub(lone_item, r"<p>\1. \2</p>", parser.render(text))
