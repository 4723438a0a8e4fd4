"""AsciiDoc, by way of Markdown. No well-kept Python library reads it without running its macros."""

import csv
import html
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from agency.sources.blocks import Contents
from agency.sources.readers.hidden_text import FOOTNOTE
from agency.sources.readers.markdown import read_markdown
from agency.sources.readers.markup import INCLUDES
from agents.text.markup import fenced

LINE = re.compile(
    r":(?P<attribute>!?[\w-]+!?):(?: +(?P<value>.*))?"
    r"|(?P<test>ifn?def|ifeval)::(?P<names>[^\[]*)\[(?P<guarded>.*)\]"
    r"|\[(?P<style>.*)\]|\.(?P<title>[^\s.].*)|(?P<heading>={1,6}) (?P<words>.*)"
    r"| *(?P<bullet>\*{1,5}|\.{1,5}|-) (?P<item>.*)|(?P<macro>\w+)::\S*\[.*\]"
    r"|(?P<term>\S.*?):{2,4}(?P<rest> .*|)"
)
INLINE = re.compile(
    r"\[\.?line-through\]#+[^#]*#+|\[\[[\w-]+\]\]| \+$|footnote:[\w-]*\[(?P<note>[^\]]*)\]"
    r"|(?:link:|(?=https?://))(?P<url>[^\s\[]+)\[(?P<label>[^\]]*?)\^?\]"
    r"|<<(?:[^<>,]+, ?)?(?P<reference>[^<>]+)>>|\b(?:xref|image|kbd|btn):[^\s\[]*\[(?P<words>[^\]]*)\]"
    r"|\[\.[\w.-]+\]#+(?P<styled>[^#]*)#+|\^(?P<raised>[^\s^]+)\^"
)
REFERENCE = re.compile(r"\{([\w-]+)\}")
CELL = re.compile(r"(?:(?<!\S)(?:(\d+)\*|(\d*)(?:\.(\d+))?\+)?[<^>]?(?:\.[<^>])?[adehlms]?)?(?<!\\)\|")
COLUMNS = re.compile(r'cols=(?:"([^"]*)"|([^,]*))')
BUILT_IN = {"nbsp": " ", "sp": " ", "empty": "", "plus": "+", "vbar": "\\|", "amp": "&"}
MOST_COLUMNS = 200
UNDERLINES = "=-~^+"


def read_asciidoc(text: str) -> Contents:
    contents = read_markdown("\n".join(_as_markdown(_shown_lines(text))))
    return replace(contents, warnings=[INCLUDES] * ("\ninclude::" in text))


def _is_delimiter(line: str, marks: str) -> bool:
    return len(line) > 3 and line[0] in marks and not line.strip(line[0])


def _with_one_line_titles(lines: list[str]) -> Iterator[str]:
    """The older style underlines a title, to within a character or two of its length."""
    code, is_underline = "", False
    for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        is_apart = not code and (not above or above.endswith("]")) and line[:1].strip(" \t.[+")
        if is_underline:
            is_underline = False
        elif is_apart and _is_underline(below, line):
            is_underline = True
            yield f"{'=' * (1 + UNDERLINES.index(below[0]))} {line}"
        else:
            if line == code or (not code and _is_delimiter(line, "-.")):
                code = "" if code else line
            yield line


def _is_underline(line: str, title: str) -> bool:
    is_a_rule = line[1:] and line[0] in UNDERLINES and not line.strip(line[0])
    return bool(is_a_rule) and abs(len(line) - len(title)) <= 2 and any(map(str.isalnum, title))


def _shown_lines(text: str) -> Iterator[str]:
    """Without comments and what a condition leaves out, and with each attribute's value in place."""
    values, code = dict(BUILT_IN), ""
    conditions: list[bool] = []
    lines = _with_one_line_titles([line.rstrip() for line in text.split("\n")])
    for line in lines:
        found = LINE.fullmatch(line[:2000])
        if code or (_is_delimiter(line, "-.") and all(conditions)):
            code = "" if line == code else code or line
            yield line
        elif _is_delimiter(line, "/") or line == "[comment]":
            opener = next(lines, "") if line == "[comment]" else line
            list(takewhile((opener if opener == "--" or _is_delimiter(opener, "/=*") else "").__ne__, lines))
        elif found and found["test"]:
            if found["test"] == "ifeval" or not found["guarded"]:
                conditions.append(_holds(found["test"], found["names"], values))
            elif all([*conditions, _holds(found["test"], found["names"], values)]):
                yield found["guarded"] * (not found["guarded"].startswith(":"))
        elif line.startswith("endif::"):
            conditions = conditions[:-1]
        elif all(conditions) and not line.startswith("//"):
            line = REFERENCE.sub(lambda name: values.get(name[1], name[0]), line)
            if found and (name := found["attribute"]):
                values.pop(name.strip("!"), None)
                values[name] = line[1:].partition(":")[2].strip()[:1000]
            else:
                yield line


def _holds(test: str, names: str, values: dict[str, str]) -> bool:
    """An expression is not worked out, so what it guards is left out."""
    is_set = [name in values for name in names.replace("+", ",").split(",")]
    return test != "ifeval" and (all if "+" in names else any)(is_set) == (test == "ifdef")


def _as_markdown(lines: Iterator[str]) -> Iterator[str]:
    style = title = ""
    for line in lines:
        found = LINE.fullmatch(line) if len(line) < 2000 else None
        if found and (found["style"] or found["title"]):
            style, title = found["style"] or style, found["title"] or title
            continue
        if line[1:2] == "=" and line[0] in "|," and not line[1:].strip("="):
            yield _table(list(takewhile(line.__ne__, lines)), style, title, is_csv=line[0] == ",")
            style = title = ""
            continue
        kind, _, detail = style.partition(",")
        label = title or (kind.capitalize() if kind.isupper() else detail if kind == "quote" else "")
        yield from [f"\n{label}:\n"] * bool(label)
        if _is_delimiter(line, "-."):
            yield fenced("\n".join(takewhile(line.__ne__, lines)), detail.partition(",")[0].strip())
        elif _is_delimiter(line, "=*_+") or line in ("+", "--", "<<<", "'''") or (found and found["macro"]):
            yield ""
        elif found and found["heading"]:
            yield f"{'#' * len(found['heading'])} {_inline(found['words'])}"
        elif found and (bullet := found["bullet"]):
            item = _inline(found["item"]).replace("[*] ", "[x] ")
            yield f"{'   ' * (len(bullet) - 1)}{'1.' if bullet[0] == '.' else '-'} {item}"
        else:
            yield _inline(f"\n{found['term']}:{found['rest']}" if found else line)
        style = title = ""


def _inline(text: str) -> str:
    def shown(found: re.Match[str]) -> str:
        if found["url"]:
            return f"[{found['label'] or found['url']}]({found['url']})"
        words = found[found.lastgroup] if found.lastgroup else ""
        tag = {"note": FOOTNOTE, "raised": "sup"}.get(found.lastgroup or "")
        return f"<{tag}>{words}</{tag}>" if tag else words

    return INLINE.sub(shown, text)


def _table(lines: list[str], style: str, title: str, *, is_csv: bool) -> str:
    """Cells flow on. The `cols` attribute, or else the first line, says how many make a row."""
    if is_csv or "csv" in style:
        lines = ["".join(f"|{cell} " for cell in row) for row in csv.reader(lines)]
    first = next(filter(None, lines), "")
    width = sum(int(times or across or 1) for times, across, _ in CELL.findall(first))
    if stated := COLUMNS.search(style):
        specs = (stated[1] or stated[2] or "").replace(";", ",").split(",")
        counts = [spec.partition("*")[0].strip() if "*" in spec or not specs[1:] else "1" for spec in specs]
        width = sum(int(count) if count.isdecimal() else 1 for count in counts)
    has_header = "noheader" not in style and ("header" in style or lines[:2] == [first, ""])
    parts = CELL.split("\n".join(lines))[1:]
    rows, taken = [""], [0]
    for times, across, down, text in zip(*(parts[n::4] for n in range(4)), strict=True):
        words = " ".join(_inline(text).replace("\\|", "|").split()).strip("*_`")
        for _ in range(min(int(times or 1), MOST_COLUMNS)):
            while taken[len(rows) - 1] >= max(width, 1):
                rows.append("")
                taken.append(0)
            row, depth = len(rows) - 1, min(int(down or 1), MOST_COLUMNS)
            tag = "th" if has_header and not row else "td"
            rows[-1] += f"<{tag} colspan={across or 1} rowspan={depth}>{words}</{tag}>"
            taken += [0] * (row + depth - len(taken))
            taken[row : row + depth] = [used + int(across or 1) for used in taken[row : row + depth]]
    cells = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"\n<table><caption>{html.escape(title)}</caption>{cells}</table>\n"
