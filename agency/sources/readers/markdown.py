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
from agency.sources.given import is_url
from agency.sources.readers.hidden_text import FOOTNOTE, put_text, seen_fragment
from agency.sources.readers.markup import read_blocks
from agency.sources.readers.mdx import END_OF_BOX, Components, named_box
from agency.sources.readers.transcript import read_turns
from agents.text.markup import FRONT_MATTER

FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})")
# The openers of MkDocs's notes and tabs, whose bodies are indented, and of Docusaurus's and GitHub's notes.
INDENTING = re.compile(r'(?:(?:!!!|\?\?\?\+?) ([\w-]+)[^"]*|=== (?="))(?:"(.*)")?\s*')
NOTE = re.compile(r":{3,} ?(?:\{?(\w+)\}?)?(.*)|(?:> \[!(\w+)\])[-+]?(.*)")
NOTE_TEXT = re.compile(r"(?m)^\[\^([\w-]+)\]:(.*(?:\n(?: {2,}|\t)\S.*)*)")
NOTE_MARK = re.compile(r"\[\^([\w-]+)\]")
TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)(?=[\s/>])(?![^<>]{0,300}/>)")
VOID = {"br", "hr", "img", "input", "source", "wbr"}
SWALLOWING = {"title", "select", "textarea", "button", "nav", "template", "head", "body", "html", "dialog"}
ANGLE = "\U000f0000"
"""Stands for a `<` that opens no tag while the text is parsed."""
TEMPLATE = re.compile(
    r"\{%[^{}]{0,500}%\}|\{\{[<%][^{}]{0,500}\}\}|\{[#:][^{}]{1,100}\}|(?P<variable>\{\{[^{}]{1,200}\}\})"
    r"|!?\[\[(?:[^\[\]|]{1,200}\|)?(?P<page>[^\[\]|]{1,200})\]\]"
)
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
        pairs = (line.partition(":" if front[1] == "---" else "=") for line in front[2].split("\n"))
        fields = {name.rstrip().lower(): clean(value).strip("\"'") for name, _, value in pairs}
        text = text[front.end() :]
    urls = (fields.get(name, "") for name in ("canonical_url", "canonicalurl", "canonical", "url"))
    url = next(filter(is_url, urls), "")
    page = Components(text, fields)
    blocks = read_turns(BOLD.sub(r"\1", page.text).split("\n")) or read_blocks(_tree(page, url))
    date = iso_date(fields.get("date") or fields.get("pubdate") or fields.get("updated", ""))
    return Contents(fields.get("title") or opening_heading(blocks), blocks, date, url)


def _tree(page: Components, url: str) -> Element:
    notes = dict(NOTE_TEXT.findall(page.text))
    text = "\n".join(_plain_lines(NOTE_TEXT.sub("", page.text), notes))
    closed = {name.lower() for slash, name in TAG.findall(text) if slash} - SWALLOWING | VOID
    text = TAG.sub(lambda tag: tag[0] if tag[2].lower() in closed else ANGLE + tag[0][1:], text)
    # Among components, indents are only layout.
    markup = render(text, LONGEST_MARKED_UP, *["code"] * page.found)
    body = seen_fragment(markup.replace(ANGLE, "&lt;"))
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
            kept = min(depth, (len(line) - len(line.lstrip())) // 4)
            yield from [END_OF_BOX] * (depth - kept)
            depth = kept
            line = line[4 * depth :]
        if (mark := FENCE.match(line)) and "`" not in line[mark.end() :]:
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        if fence or mark:
            yield line
        elif opener := INDENTING.fullmatch(line[:300]) or NOTE.fullmatch(line[:300]):
            depth += opener.re is INDENTING
            names = [name.strip(" []") for name in opener.groups("") if name.strip(" []")]
            name, is_tab = ": ".join(name[0].upper() + name[1:] for name in names), line.startswith("===")
            yield named_box(name * is_tab) if opener.re is INDENTING else ""
            yield f"{name}:\n" if name and not is_tab else ""
        else:
            yield NOTE_MARK.sub(footnote, line)
    yield from [END_OF_BOX] * depth
    yield from (f"\n{note.strip()}" for note in notes.values())


def _without_marks(text: str | None) -> str | None:
    """A template's variable leaves a visible gap, since its value is not known."""
    if not text or not ("{" in text or "[" in text):
        return text
    return WIKI_MARK.sub("", TEMPLATE.sub(lambda mark: "…" if mark["variable"] else mark["page"] or "", text))


def render(text: str, longest_marked_up: int, *without: str) -> str:
    """As HTML. In a longer paragraph, inline marks stay as typed, save for bold and strike-out.

    Text that has no inline marks is never rendered for its reader, who sees a list's numbers as typed.
    """

    def as_typed(state: StateCore) -> None:
        for token in state.tokens:
            if token.type == "list_item_open" and token.info and not longest_marked_up:
                token.attrSet("value", token.info)
            elif token.type == "blockquote_open" and not longest_marked_up:
                token.attrSet("type", "cite")
            elif token.type == "inline" and len(token.content) > longest_marked_up:
                typed = html.escape(BOLD.sub(r"\1", STRUCK.sub("", token.content))).replace("\n", "<br />\n")
                token.content, token.children = "", [Token("html_inline", "", 0, content=typed)]

    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100, "tasklists": True})
    parser.enable(["table", "strikethrough"]).disable(without).core.ruler.before("inline", "typed", as_typed)
    return str(parser.render(text))
