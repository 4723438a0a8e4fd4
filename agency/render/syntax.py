"""Reading Markdown: its tokens, its plain text, and which stretches of it are code."""

import re
from collections.abc import Callable, Iterator

from markdown_it import MarkdownIt

PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")


def printable(text: str) -> str:
    """Text that UTF-8, XML and YAML can all hold, with Unix line ends."""
    return UNPRINTABLE.sub("", LINE_BREAK.sub("\n", text))


def one_line(text: str) -> str:
    return re.sub(r"(?<![ \t])[ \t]*\n\s*", " ", printable(text)).strip()


def plain_text(inline: str) -> str:
    """What a reader sees of one line of Markdown."""
    return one_line("".join(token.content for token in PARSER.parseInline(inline)[0].children or []))


def trimmed(markdown: str) -> str:
    """Without blank lines at either end. The first line keeps its indentation, which may make it code."""
    return re.sub(r"\A\s*\n", "", markdown).rstrip()


def outside_code(pattern: re.Pattern[str], markdown: str) -> list[re.Match[str]]:
    """The matches that do not start in a code span or block.

    The parser gives no offsets inside a paragraph, so each match is tagged and looked for in the tokens.
    """
    matches = list(pattern.finditer(markdown))
    if not matches:
        return []
    tag = "\ue000"
    while tag in markdown:
        tag += "\ue001"
    starts = [_first_visible(match) for match in matches]
    ends = [*starts[1:], len(markdown)]
    tagged = markdown[: starts[0]] + "".join(
        f"{tag}{start}{tag}{markdown[start:end]}" for start, end in zip(starts, ends, strict=True)
    )
    in_code = {int(start) for code in _code(tagged) for start in code.split(tag)[1::2]}
    return [match for match, start in zip(matches, starts, strict=True) if start not in in_code]


def replace_outside_code(
    pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], markdown: str
) -> str:
    starts = {match.start() for match in outside_code(pattern, markdown)}
    return pattern.sub(lambda match: replacement(match) if match.start() in starts else match[0], markdown)


def code_block_lines(markdown: str) -> set[int]:
    spans = (token.map for token in PARSER.parse(markdown) if token.type in ("fence", "code_block"))
    return {line for span in spans if span for line in range(*span)}


def close_fence(markdown: str) -> str:
    """End a code block that was left open, which would swallow every later section."""
    tokens = PARSER.parse(f"{markdown}\n\n# end")
    return f"{markdown}\n{tokens[-1].markup}" if tokens[-1].type == "fence" else markdown


def _first_visible(match: re.Match[str]) -> int:
    # A tag in front of the indentation would turn indented code into a paragraph.
    return match.end() - len(match[0].lstrip())


def _code(markdown: str) -> Iterator[str]:
    for block in PARSER.parse(markdown):
        if block.type in ("fence", "code_block"):
            yield block.content
        yield from (token.content for token in block.children or [] if token.type == "code_inline")
