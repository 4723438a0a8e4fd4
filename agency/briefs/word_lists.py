"""The rules that a guide states so plainly that no model is needed to read them."""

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
BAN = re.compile(rf"\b(?:{BANS})\b(.*)", re.I)
AT_ONCE_QUOTED = re.compile(
    r"(?:[\w ,]{0,40}\b(?:words?|terms?|phrases?|like|such as|saying|using))?[ :,*_]*[\"“„«`「'‘]"
)
"""In 'Avoid the passive when "we" will do', what is quoted is not what is banned."""
SAY_NOT = re.compile(
    r"\b(?:say|use|write|prefer)\b(.{1,80}?)[ ,(]\b(?:not|never|instead of|rather than) (.*)", re.I
)
NOT_SAY = re.compile(r"(?:\b(?:instead of|replace) )([\"“].{1,80}?)[ ,]+(?:say|use|write|with) (.*)", re.I)
KIND_OF_WORD = re.compile(
    r"[*_]*(?:\w+ )?(?:\w*words|terms|phrases|jargon|clich[eé]s|hype)[*_]*:[*_]* ", re.I
)
MARKS = {"exclamation (?:mark|point)s?": "!", "em[ -]dash(?:es)?": "—", "semi-?colons?": ";"}
SOUNDS_LIKE_A_RULE = re.compile(
    r"\b(?:never|not|avoid|ban|banned|forbidden|instead|rather)\b|n['’]ts?\b|→|->", re.I
)
WRONG_COLUMN = re.compile(r"instead of|rather than|\bnot\b|n['’]t|never|avoid|ban|wrong|incorrect|❌", re.I)
RIGHT_COLUMN = re.compile(
    r"\b(?:say|use|write|prefer|instead|try|do\b|right|correct|better|alternative)|✅", re.I
)
PLAIN_COLUMN = re.compile(r"(?:word|term|phrase)s?$", re.I)
APPROVING = re.compile(
    r"\b(?:say|use|write|prefer\w*|instead|alternatives|love|we like|approved|good)\b", re.I
)
QUOTED = re.compile(r"[\"“„«`「]([^\"“”„«»`「」]{1,80})[\"”“»`」]|(?<!\w)['‘](.{1,80}?)['’](?!\w)")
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
    unclear: list[str] = field(default_factory=list)
    """Lines that may hold a rule, and gave none."""

    def add(self, line: str, wrong: list[str], right: list[str]) -> None:
        self.banned += wrong
        self.terms += [Term(say=right[0], instead_of=phrase) for phrase in wrong if right]
        self.unclear += [] if wrong else [line]


def plain_rules(guide: str) -> Rules:
    """From lists under a heading such as "Banned", tables, and phrases quoted after "never say"."""
    rules, heading = Rules(), ""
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
                    _read_entry(rest, rules, bare=True)
            elif level:
                heading, chapter = line, chapter if chapter < level else 0
                listing = bool(chapter) and not APPROVING.search(line)
            elif listing and (bullet or (_is_a_list(line) and not BULLET.match(before))):
                _read_entry(line[bullet.end() :] if bullet else line, rules, bare=True)
            elif not line:
                # A list with no bullets ends where its paragraph does.
                listing &= bool(BULLET.match(before) or BAN_HEADING.match(before)) or not _is_a_list(before)
            else:
                is_over = APPROVING.search(line) if chapter else _is_a_label(line) or BULLET.match(before)
                listing &= not (is_over and (_is_a_label(line) or not chapter))
                _read_prose(line, rules, suspect=bool(bullet and SOUNDS_LIKE_A_RULE.search(heading)))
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
        elif not re.fullmatch(r"[-|: ]+", line):
            lines.append(line)
    return lines


def _is_a_list(line: str) -> bool:
    first = re.split("[,;]", line)[0]
    is_sentence = line.endswith(".") and len(first.split()) > (1 if first == line else 2)
    return bool(line) and not (is_sentence or _is_a_label(line) or line[0] == "#")


def _read_table(lines: list[str], rules: Rules, *, listing: bool) -> None:
    header, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    wrong = [at for at, name in enumerate(header) if WRONG_COLUMN.search(name)]
    right = [at for at, name in enumerate(header) if RIGHT_COLUMN.search(name) and at not in wrong]
    wrong = wrong or [at for at in range(len(header)) if listing and at not in right]
    for line, row in zip(lines[1:], rows, strict=True):
        cells = [*row, *[""] * len(header)]
        if wrong and _is_advice(header[wrong[0]], cells[wrong[0]]):
            rules.unclear.append(line)
        elif wrong:
            better = _phrases(cells[right[0]], bare=True) if right else []
            rules.add(line, _phrases(cells[wrong[0]], bare=True), better)
        elif right:
            rules.unclear.append(line)


def _is_advice(column: str, cell: str) -> bool:
    """Such as "Use jargon" under "Don't", or "Silly" under "We are not"."""
    is_a_dont = re.fullmatch(r"\W*don['’]ts?\W*", column, re.I) and not cell[:1].islower() and " " in cell
    return bool(is_a_dont or re.match(r"\W*we(?: are|['’]re)", column, re.I))


def _read_prose(line: str, rules: Rules, *, suspect: bool) -> None:
    for sentence in SENTENCE_END.split(line):
        if (ban := BAN.search(sentence)) and AT_ONCE_QUOTED.match(ban[1]):
            _read_entry(ban[1], rules, bare=False, whole=sentence)
        elif (pair := SAY_NOT.search(sentence)) and QUOTED.search(pair[1]):
            rules.add(sentence, _phrases(pair[2], bare=False), _phrases(pair[1], bare=False))
        elif pair := NOT_SAY.search(sentence):
            rules.add(sentence, _phrases(pair[1], bare=False), _phrases(pair[2], bare=False))
        elif suspect or (SOUNDS_LIKE_A_RULE.search(sentence) and not line.startswith(">")):
            rules.unclear.append(sentence)


def _read_entry(text: str, rules: Rules, *, bare: bool, whole: str = "") -> None:
    text = text[kind.end() :] if (kind := KIND_OF_WORD.match(text)) else text
    wrong, right = [*INSTEAD.split(text, maxsplit=1), ""][:2]
    if pair := SAY_NOT.match(text):
        wrong, right = pair[2], pair[1]
    rules.add(whole or text, _phrases(wrong, bare=bare), _phrases(right, bare=bare))


def _phrases(text: str, *, bare: bool) -> list[str]:
    """Those in quotes, or with `bare` each part of a list that has none."""
    masked = QUOTED.sub(lambda quote: "x" * len(quote[0]), text)
    text = text[: aside.start()] if (aside := ASIDE.search(masked)) else text
    found = [(double or single).strip() for double, single in QUOTED.findall(text)]
    if bare and not found:
        parts = (part.strip(" *_~)") for part in re.split(r"[,;，、]| / |(?<=\w{3})/(?=\w{3})", text))
        found = [_as_a_mark(part) for part in parts if part.rstrip(".") != "etc"]
    found = [phrase.rstrip(",.") if phrase != "..." else phrase for phrase in found]
    return [phrase for phrase in found if phrase and len(phrase.split()) <= MOST_WORDS]


def _as_a_mark(phrase: str) -> str:
    return next((mark for name, mark in MARKS.items() if re.fullmatch(rf"{name}\.?", phrase, re.I)), phrase)
