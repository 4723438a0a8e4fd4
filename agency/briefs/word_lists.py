"""The rules that a guide states so plainly that no model is needed to read them."""

import itertools
import re
from dataclasses import dataclass, field

from agents.brief import Term

MOST_WORDS = 6
BANS = (
    r"(?:never|do not|don['’]t) (?:use|say|write)|avoid|banned|ban|forbidden"
    r"|(?:words|phrases|terms)(?: (?:and|or) \w+)? "
    r"(?:to avoid|we (?:avoid|ban|never use|do(?: not|n['’]t) use))"
)
BAN_HEADING = re.compile(
    rf"[#*_ -]*(?:\d+[.)] )?(?:{BANS}|(?:what|things) to avoid|what not to (?:say|write))"
    r"(?: (?:these|the following|words|phrases|terms|and|or))*[*_ ]*(:|$)",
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
SOUNDS_LIKE_A_RULE = re.compile(
    r"\b(?:never|not|avoid|ban|banned|forbidden|instead|rather)\b|n['’]t\b|→|->", re.I
)
WRONG_COLUMN = re.compile(r"instead of|rather than|\bnot\b|n['’]t|never|avoid|ban|wrong|incorrect|❌", re.I)
RIGHT_COLUMN = re.compile(
    r"\b(?:say|use|write|prefer|instead|try|do\b|right|correct|better|alternative)|✅", re.I
)
QUOTED = re.compile(r"[\"“„«`「]([^\"“”„«»`「」]{1,80})[\"”“»`」]|(?<!\w)['‘](.{1,80}?)['’](?!\w)")
INSTEAD = re.compile(r"→|->|=>|[;,.:(—–-] ?(?:we )?(?:say|use|write|prefer|try)\b|\bin favou?r of\b", re.I)
ASIDE = re.compile(
    r"\((?!s\))| [—–-] |: |\b(?:instead|rather|unless"
    r"|(?:and|but) (?:address|always|call|keep|refer|say|use))\b"
)
BULLET = re.compile(r"(?:[-*+•]|\d+[.)]) ")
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
    rules = Rules()
    chapter = 0
    """The level of the Markdown heading whose lists, and whose subheadings' lists, are bans."""
    listing = False
    for is_table, group in itertools.groupby(_lines(guide), key=lambda line: "|" in line):
        lines = list(group)
        if is_table and len(lines) > 1:
            _read_table(lines, rules, listing=listing)
            continue
        for before, line in itertools.pairwise(["", *lines]):
            level = len(line) - len(line.lstrip("#"))
            bullet = BULLET.match(line)
            if heading := BAN_HEADING.match(line):
                rest = line[heading.end() :].strip("*_ ")
                listing, chapter = not rest, level or chapter
                if rest:
                    _read_entry(rest, rules, bare=True)
            elif level:
                listing = 0 < chapter < level and not RIGHT_COLUMN.search(line)
                chapter = chapter if chapter < level else 0
            elif listing and (bullet or (_is_a_list(line) and not BULLET.match(before))):
                _read_entry(line[bullet.end() :] if bullet else line, rules, bare=True)
            else:
                is_label = line.rstrip("*_").endswith(":") or line.isupper() or line.startswith("**")
                listing &= (bool(chapter) or not (is_label or BULLET.match(before))) and not (
                    is_label and RIGHT_COLUMN.search(line)
                )
                _read_prose(line, rules)
    return rules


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
    is_sentence = line.endswith(".") and len(first.split()) > 2
    return bool(line) and not (is_sentence or line.isupper() or line.startswith("**") or line.endswith(":"))


def _read_table(lines: list[str], rules: Rules, *, listing: bool) -> None:
    header, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    wrong = [at for at, name in enumerate(header) if WRONG_COLUMN.search(name)]
    right = [at for at, name in enumerate(header) if RIGHT_COLUMN.search(name) and at not in wrong]
    wrong = wrong or [at for at in range(len(header)) if listing and at not in right]
    for line, row in zip(lines[1:], rows, strict=True):
        cells = [*row, *[""] * len(header)]
        if wrong:
            better = _phrases(cells[right[0]], bare=True) if right else []
            rules.add(line, _phrases(cells[wrong[0]], bare=True), better)
        elif right:
            rules.unclear.append(line)


def _read_prose(line: str, rules: Rules) -> None:
    for sentence in SENTENCE_END.split(line):
        if (ban := BAN.search(sentence)) and AT_ONCE_QUOTED.match(ban[1]):
            _read_entry(ban[1], rules, bare=False, whole=sentence)
        elif (pair := SAY_NOT.search(sentence)) and QUOTED.search(pair[1]):
            rules.add(sentence, _phrases(pair[2], bare=False), _phrases(pair[1], bare=False))
        elif SOUNDS_LIKE_A_RULE.search(sentence) and not line.startswith(">"):
            rules.unclear.append(sentence)


def _read_entry(text: str, rules: Rules, *, bare: bool, whole: str = "") -> None:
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
        found = [part.strip(" *_)") for part in re.split(r"[,;，、]| / ", text)]
    found = [phrase.rstrip(",.") if phrase != "..." else phrase for phrase in found]
    return [phrase for phrase in found if phrase and len(phrase.split()) <= MOST_WORDS]
