"""A model's Markdown as a piece, without the notation that only a model would write."""

import re
from collections.abc import Collection
from textwrap import dedent

from agents.piece.marks import as_marks, mask_code, take_marks
from agents.piece.parse import as_row, cells, parse, split_inline
from agents.piece.types import Block, Piece, Sentence

_MORE = r"(?:[ ,;，、&–-]{1,3}(?:and )?E?\d{1,5}){0,20}"
_IDS = rf"(?P<ids>(?:[Ee]|(?i:evidence|passage|source) ?E?)[ -]?\d{{1,5}}{_MORE})"
_PLACE = r"(?:(?:[†:]|, (?=[a-z]))[^\]】\n]{0,40})?"
_SPELLINGS = (
    rf"\\?[\[【［]{{1,2}}(?:\^|\*\*|(?i:see|sources?:) )?{_IDS}{_PLACE}\*{{0,2}}\\?[\]】］]{{1,2}}(?!\([^#])",
    rf"(?:【|\[\^)(?P<bare>\d{{1,3}}){_PLACE}[\]】]",
    rf"(?<!\w)[(（](?P<round>E\d{{1,5}}{_MORE})[)）]",
    r"(?<![\w\\\]])\[(?P<plain>[1-9]\d{0,2}(?:, ?\d{1,3})*)\](?=[.,;:!?\[。，]| *$| +[A-Z|])",
)
"""The ways in which models cite: [E3, E4], 【E3†L4】, [^3], (E3), [3] and their like."""
_LOOSE_MARK = re.compile(
    r"[ \t\u00a0\u202f\u2009\u200b]{0,3}(?:<sup>|\^|(\*\*?)(?=\[E\d+\]\1))?"
    rf"(?:{'|'.join(_SPELLINGS)})(?:\(#[^)\s]{{0,40}}\))?(?:</sup>|\^|(?(1)\1))?"
)
_NARROW_SPACE = re.compile(r"(?<=\w)\u202f(?=[^\W\d])|(?<=[^\W\d])\u202f(?=\d)")
_RANGE = re.compile(r"(\d+)(?:[–-]E?(\d+))?")
_LENGTH = r"\d[\d,]{0,6} ?(?:words?|characters|chars|Wörter|mots|palabras|字|語)"
_UNIT = rf"{_LENGTH}[)\]）]"
_COUNT = rf"[(\[（](?:about |approx\. |[~≈] ?)?{_UNIT}"
_LENGTH_NOTE = re.compile(
    rf"^[*_]{{1,2}}[^*_\n]{{0,40}}{_COUNT}:?[*_]{{1,2}}:? *|^{_COUNT} *| ?[*_]?{_COUNT}[*_]?(?= *$)"
    rf"| ?[(\[][~≈] ?{_UNIT}|^\W{{0,3}}Word count\W{{1,4}}[\w ~≈,]{{1,24}}\W{{0,3}}$|^¶\d+(?: |$)",
    re.I,
)
_HEADING_LENGTH = re.compile(rf"^(#+ .*?) [–—-] (?:about |[~≈] ?)?{_LENGTH} *$", re.I)
_MATHS = re.compile(
    r"\\\((.{1,300}?)\\\)|\\\[\s([^\[\]]{1,600}?)\s\\\]|\$\$([^$]{1,600})\$\$"
    # A single dollar is more often money, so it needs a command or a power as well.
    r"|(?<![\w\\])\$(?! )(?=[^$]{0,300}(?:\\[a-z]{2}|\^))([^$]{1,300})(?<! )\$(?!\w)"
)
_DISPLAYED = re.compile(r"^(?:\\\[|\$\$)\n[^`]{1,600}?\n(?:\\\]|\$\$)$", re.M)
_BREAK = re.compile(r"[ \t]?<br ?/?>[ \t]?(?:[-•] )?", re.I)
_FENCE = re.compile(r"^([ \t>]*(?:`{3,}|~{3,})[\w+#-]*) *((?:\[E\d+\] ?)*)\.?[ \t]*$")
_WRAPPED = re.compile(
    r"(?:\A[^`]{0,200}?\n|\A)(`{3,})(?:markdown|md|text)?[ \t]*\n(.*)\n\1(?:\n[^`]{0,200})?\Z", re.S
)
_MARK_IN_CODE = re.compile(r"[ \t]?[ \t]?(?:(?:#|--|//) ?)?[\[【](E\d+)[\]】]")
_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?)(?=\S)([^*\n]+)\1(?![\w*])")
_LINK = re.compile(r"\[([^\[\]]+)\]\((https?://[^)\s]{1,500})\)")


def read_markdown(text: str, known: Collection[str]) -> Piece:
    """It may cite only the passages that are `known`."""
    # gpt-oss writes no-break hyphens and narrow spaces, which break commands and links once pasted.
    text = dedent(text.replace("\r\n", "\n").replace("\u2011", "-")).strip()
    text = _NARROW_SPACE.sub(" ", text)
    wrapped = _WRAPPED.match(text)
    is_wrapped = wrapped and (f"{wrapped[1]}m" in text or (text.count("```") == 2 and "[E" in wrapped[2]))
    piece = parse(_tidied(wrapped[2] if wrapped and is_wrapped else text))
    for section in piece["sections"]:
        section["heading"]["cites"] = []
        section["blocks"] = [block for block in section["blocks"] if block["kind"] != "rule"]
        for block in section["blocks"]:
            for sentence in block["sentences"]:
                _clean(block, sentence, known)
    piece["title"]["cites"] = []
    return piece


def as_post(block: Block) -> Block:
    """Platforms show Markdown's marks as they are."""

    def spelled_out(link: re.Match[str]) -> str:
        return link[2] if link[1] in link[2] else f"{link[1]}: {link[2]}"

    sentences: list[Sentence] = [
        {**s, "text": _LINK.sub(spelled_out, _EMPHASIS.sub(r"\2", s["text"]))} for s in block["sentences"]
    ]
    return {**block, "sentences": sentences} if block["kind"] == "paragraph" else block


def plain_line(text: str) -> str:
    """For a title or a field."""
    words = " ".join(
        s["text"] for s in split_inline(tidy_marks(_LENGTH_NOTE.sub("", " ".join(text.split()))))
    )
    line = _LINK.sub(r"\1", _EMPHASIS.sub(r"\2", words)).lstrip("# ")
    is_quoted = line[:1] in '"“' and line[-1:] in '"”' and not set(line[1:-1]) & set('"“”')
    return line[1:-1] if is_quoted else line


def tidy_marks(inline: str) -> str:
    """With every citation in the form [E12]. Code is left alone."""

    def canonical(found: re.Match[str]) -> str:
        spans = _RANGE.findall(found["ids"] or found["bare"] or found["round"] or found["plain"])
        ends = [(int(first), int(last or first)) for first, last in spans]
        return " " + as_marks(
            f"E{n}" for a, b in ends for n in (range(a, b + 1) if 0 <= b - a < 20 else (a, b))
        )

    for found in reversed(list(_LOOSE_MARK.finditer(mask_code(inline)))):
        before, after = inline[: found.start()], inline[found.end() :]
        head, opens, label = before.rpartition("(")
        is_bracketed = opens + after[:1] == "()" and label.rstrip("s:").lower() in ("", "see", "source")
        inline = (head if is_bracketed else before) + canonical(found) + after[is_bracketed:]
    return inline


def is_a_source_label(line: str) -> bool:
    """Code builds the source list, so one that a model adds would stand twice."""
    return take_marks(line)[0].strip("#*_:, ").lower() in ("source", "sources", "references", "bibliography")


def _tidied(text: str) -> str:
    """Each line but those of code. What stands ahead of the title is the model's own remark."""
    lines: list[str] = []
    is_code = is_a_source_list = False
    # Maths on lines of its own is put on one, so that it can be read like the rest.
    for line in _DISPLAYED.sub(lambda found: " ".join(found[0].split()), text).split("\n"):
        if fence := _FENCE.match(line):
            # A mark on a fence would keep the block open.
            lines += [*filter(None, [fence[2] * is_code]), fence[1]]
            is_code = not is_code
        elif is_code:
            lines.append(line)
        elif is_a_source_label(line := tidy_marks(_outside_code(line))):
            is_a_source_list = True
        elif not (is_a_source_list := is_a_source_list and not line[:1].isalpha() and line[:1] != "#"):
            is_the_title = line[:2] == "# " and not any(each[:1] == "#" or "[E" in each for each in lines)
            lines = [] if is_the_title else lines
            _append(lines, line)
    return "\n".join(lines)


def _append(lines: list[str], line: str) -> None:
    """Marks on a line of their own belong to the paragraph, table or code above."""
    bare, marks = take_marks(line)
    filled = (at for at in reversed(range(len(lines))) if lines[at].strip())
    if not marks or bare.strip(" .|*_") or (above := next(filled, None)) is None:
        lines.append(f"- {line[2:]}" if line.startswith("• ") else line)
        return
    above -= bool(_FENCE.match(lines[above]))
    is_a_row = lines[above].rstrip().endswith("|")
    lines[above] = f"{lines[above].rstrip(' |')} {as_marks(id_ for _, id_ in marks)}{' |' * is_a_row}"


def _outside_code(line: str) -> str:
    line = _HEADING_LENGTH.sub(r"\1", line)
    gap = "; " if line.lstrip().startswith("|") else " "
    for pattern, mend in ((_LENGTH_NOTE, lambda _: ""), (_BREAK, lambda _: gap), (_MATHS, _plain_maths)):
        for found in reversed(list(pattern.finditer(mask_code(line)))):
            line = line[: found.start()] + mend(found) + line[found.end() :]
    return line.replace(".; ", ". ") if gap == "; " else line


def _plain_maths(found: re.Match[str]) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    maths = re.sub(r"(\\[a-z]+) ", r"\1{} ", "".join(filter(None, found.groups())).replace("{,}", ","))
    return " ".join(LatexNodes2Text().latex_to_text(maths).split())


def _clean(block: Block, sentence: Sentence, known: Collection[str]) -> None:
    """A reader would copy a mark along with the code. `table[E1]` is code, unless E1 is a passage."""
    moved: list[str] = []

    def taken_out(found: re.Match[str]) -> str:
        moved.extend([found[1]] * (found[1] in known))
        return "" if found[1] in known else found[0]

    text = _MARK_IN_CODE.sub(taken_out, sentence["text"]).rstrip()
    sentence["text"] = as_row(cells(text)) if block["kind"] == "table" else text
    sentence["cites"] = [id_ for id_ in dict.fromkeys([*sentence["cites"], *moved]) if id_ in known]
