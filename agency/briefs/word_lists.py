"""The rules in a guide's lists and tables. Its sentences are left to the model, but for two fixed forms."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from agents.brief import Term

MOST_WORDS = 6
BANS = (
    r"(?:never|do not|don['’]t) (?:use|say|write)|avoid|banned|ban|forbidden|prohibited"
    r"|(?:words|phrases|terms)(?: (?:and|or|&) \w+)? "
    r"(?:to avoid|we (?:avoid|ban|never (?:use|say)|do(?: not|n['’]t) (?:use|say|like)))"
)
BAN_HEADING = re.compile(
    rf"[\W_]*(?:\d+[.)] )?(?:{BANS}|(?:what|things) to avoid|what not to (?:say|write)"
    r"|off.limits|b(?:lack|lock) ?list)"
    r"(?:[ _](?:these|the following|words|phrases|terms|and|or|&))*(?: \([^()]*\))?[^\w:\"“]*(:|$)",
    re.I,
)
KIND_OF_WORD = re.compile(
    r"[*_]*(?:\w+ )?(?:\w*words|terms|phrases|jargon|clich[eé]s|hype)[*_]*:[*_]* ", re.I
)
MARKS = {"exclamation (?:mark|point)s?": "!", "em[ -]dash(?:es)?": "—", "semi-?colons?": ";"}
WRONG_COLUMN = re.compile(r"instead of|rather than|\bnot\b|n['’]t|never|avoid|ban|wrong|incorrect|❌", re.I)
RIGHT_COLUMN = re.compile(
    r"\b(?:say|use|write|prefer|instead|try|do\b|right|correct|better|alternative)|✅", re.I
)
PLAIN_COLUMN = re.compile(r"(?:word|term|phrase)s?$", re.I)
APPROVING = re.compile(
    r"\b(?:say|use|write|prefer\w*|instead|alternatives|love|we like|approved|good)\b", re.I
)
QUOTED = re.compile(r"[\"“„«`「]([^\"“”„«»`「」]{1,80})[\"”“»`」]|(?<!\w)['‘](.{1,80}?)['’](?!\w)")
NEVER_SAY = re.compile(rf"(?:{BANS}):? _(?:,? (?:or |and )?_)*\.?", re.I)
SAY_NOT = re.compile(r"(?:say|use|write) _,? (?:not|instead of) _(?:,? (?:or )?_)*\.?", re.I)
"""Both are whole sentences, with _ for each quoted phrase."""
INSTEAD = re.compile(
    r"→|->|=>|✅|^(?:say|use|write) (?=.* instead$)"
    r"|[;,.:(—–-] ?(?:we )?(?:say|use|write|prefer|try)\b|\bin favou?r of\b",
    re.I,
)
ASIDE = re.compile(
    r"\((?!s\))| [—–-] |: |\b(?:instead|rather|unless"
    r"|(?:and|but) (?:address|always|call|keep|refer|say|use))\b"
)
BULLET = re.compile(r"(?:[-*+•❌✗]|\d+[.)]) (?:\[[ x]\] )?")
SENTENCE_END = re.compile(r"(?:(?<=[.!])|(?<=[.!][\"”])) (?=[A-Z])")


@dataclass
class Rules:
    banned: list[str] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    has_more: bool = False
    """Whether the guide has text that gave no rule."""

    def add(self, wrong: list[str], right: list[str]) -> None:
        self.banned += wrong
        self.terms += [Term(say=right[0], instead_of=phrase) for phrase in wrong if right]
        self.has_more |= not wrong


def plain_rules(guide: str) -> Rules:
    """From lists under a heading such as "Banned", tables, and phrases quoted after "never say"."""
    rules = Rules()
    # `chapter` is the level of the Markdown heading whose lists, and whose subheadings' lists, are bans.
    chapter, listing = 0, False
    for is_table, group in itertools.groupby(_with_tables(_lines(guide)), key=lambda line: "|" in line):
        lines = list(group)
        if is_table and len(lines) > 1:
            _read_table(lines, rules, listing=listing)
            continue
        for before, line in itertools.pairwise(["", *lines]):
            level, bullet = len(line) - len(line.lstrip("#")), BULLET.match(line)
            if ban := BAN_HEADING.match(line):
                rest = line[ban.end() :].strip("*_ ")
                listing, chapter = not rest, level or chapter
                if rest:
                    _read_entry(rest, rules)
            elif level:
                chapter = chapter if chapter < level else 0
                listing = bool(chapter) and not APPROVING.search(line)
            elif listing and (bullet or (_is_a_list(line) and not BULLET.match(before))):
                _read_entry(line[bullet.end() :] if bullet else line, rules)
            elif not line:
                # A list with no bullets ends where its paragraph does.
                listing &= bool(BULLET.match(before) or BAN_HEADING.match(before)) or not _is_a_list(before)
            else:
                is_over = APPROVING.search(line) if chapter else _is_a_label(line) or BULLET.match(before)
                listing &= not (is_over and (_is_a_label(line) or not chapter))
                _read_prose(line[bullet.end() :] if bullet else line, rules)
    return rules


def _with_tables(lines: list[str]) -> Iterator[str]:
    """A table in Word or HTML is read as "- Say: use; Not: leverage", or as "- Say: Not" and its rows."""
    header: list[str] = []
    for line in lines:
        pairs = [cell.partition(": ") for cell in line[2:].split("; ")] if line.startswith("- ") else []
        names, cells = [name for name, _, _ in pairs], [cell for _, _, cell in pairs]
        if len(pairs) > 1 and all(cells) and _is_a_header(names):
            yield from [" | ".join(names)] * (names != header)
            header = names
            yield " | ".join(cells)
        elif len(pairs) == 1 and cells[0] and (header or _is_a_header([*names, *cells], each=True)):
            header = header or [*names, *cells]
            yield f"{names[0]} | {cells[0]}"
        elif line or not header:
            header = []
            yield line


def _is_a_header(names: list[str], *, each: bool = False) -> bool:
    known = [
        WRONG_COLUMN.search(name) or RIGHT_COLUMN.search(name) or PLAIN_COLUMN.match(name) for name in names
    ]
    return (all if each else any)(known) and all(len(name.split()) <= 3 for name in names)


def _is_a_label(line: str) -> bool:
    return line.rstrip("*_").endswith(":") or line.isupper() or line.startswith("**")


def _lines(guide: str) -> list[str]:
    """With wrapped sentences joined, underlined headings as # ones, and a tab as the edge of a cell."""
    lines: list[str] = []
    for raw in guide.splitlines():
        line = " ".join(raw.split())
        if not BULLET.match(line):
            line = " ".join(raw.strip().replace("\t", " | ").split())
        last = lines[-1] if lines else ""
        if re.fullmatch(r"=+|-{3,}", line):
            lines[-1:] = [f"{'#' if line[0] == '=' else '##'} {last}" if last else ""]
        elif (
            len(last) > 30
            and "|" not in last
            and re.fullmatch(r"[^#].*[a-z,]", last[0] + last[-1])
            and re.match(r"[a-z\"“]", line)
        ):
            lines[-1] = f"{last} {line}"
        elif not line or line.strip("-|: "):
            lines.append(line)
    return lines


def _is_a_list(line: str) -> bool:
    first = line.replace(";", ",").partition(",")[0]
    is_sentence = line.endswith(".") and len(first.split()) > (1 if first == line else 2)
    return bool(line) and not (is_sentence or _is_a_label(line) or line[0] == "#")


def _read_table(lines: list[str], rules: Rules, *, listing: bool) -> None:
    header, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    wrong = [at for at, name in enumerate(header) if WRONG_COLUMN.search(name)]
    right = [at for at, name in enumerate(header) if RIGHT_COLUMN.search(name) and at not in wrong]
    wrong = wrong or [at for at in range(len(header)) if listing and at not in right]
    for row in rows:
        cells = [*row, *[""] * len(header)]
        bans = (
            _phrases(cells[wrong[0]]) if wrong and not _is_advice(header[wrong[0]], cells[wrong[0]]) else []
        )
        rules.add(bans, _phrases(cells[right[0]]) if right else [])


def _is_advice(column: str, cell: str) -> bool:
    """Such as "Use jargon" under "Don't", or "Silly" under "We are not"."""
    is_a_dont = re.fullmatch(r"\W*don['’]ts?\W*", column, re.I) and not cell[:1].islower() and " " in cell
    return bool(is_a_dont or re.match(r"\W*we(?: are|['’]re)", column, re.I))


def _read_prose(line: str, rules: Rules) -> None:
    for sentence in SENTENCE_END.split(line):
        form = QUOTED.sub("_", sentence)
        quoted = _phrases(" ".join(quote[0] for quote in QUOTED.finditer(sentence)))
        if SAY_NOT.fullmatch(form):
            rules.add(quoted[1:], quoted[:1])
        else:
            rules.add(quoted if NEVER_SAY.fullmatch(form) else [], [])


def _read_entry(text: str, rules: Rules) -> None:
    if SAY_NOT.fullmatch(QUOTED.sub("_", text)):
        return _read_prose(text, rules)
    text = text[kind.end() :] if (kind := KIND_OF_WORD.match(text)) else text
    wrong, right = [*INSTEAD.split(text, maxsplit=1), ""][:2]
    # "Say use, not leverage" is a sentence, which only a model can read.
    is_sentence = ", not " in wrong
    return rules.add([] if is_sentence else _phrases(wrong), _phrases(right))


def _phrases(text: str) -> list[str]:
    """Those in quotes, or else each part of the list."""
    masked = QUOTED.sub(lambda quote: "x" * len(quote[0]), text)
    text = text[: aside.start()] if (aside := ASIDE.search(masked)) else text
    found = [(double or single).strip() for double, single in QUOTED.findall(text)]
    if not found:
        parts = (part.strip(" *_~)") for part in re.split(r"[,;，、]| / |(?<=\w{3})/(?=\w{3})", text))
        found = [_as_a_mark(part) for part in parts if part.rstrip(".") != "etc"]
    found = [phrase.rstrip(",.") if phrase != "..." else phrase for phrase in found]
    return [phrase for phrase in found if phrase and len(phrase.split()) <= MOST_WORDS]


def _as_a_mark(phrase: str) -> str:
    return next((mark for name, mark in MARKS.items() if re.fullmatch(rf"{name}\.?", phrase, re.I)), phrase)
