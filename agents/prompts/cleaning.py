"""A prose reply without what a model puts around it, and what it says in place of writing."""

import re
from itertools import pairwise
from textwrap import dedent

from agents.ports import Rejected, Reply
from agents.text.code import CODE_BLOCKS, leaves
from agents.text.prose import CITE, strip_cites, tidy_cites
from agents.text.strays import out_of_code
from agents.text.words import count_words

WRAPPING_FENCE = re.compile(r"\A(`{3,})(markdown|md|text|plaintext)?[ \t]*\n(.*)\n\1\Z", re.S)
# "Here's what's new in this version:" and "Of course, bees sleep" are the piece's own words.
PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|of course|okay|absolutely)(?:!\s*|[,.]\s*(?=here\b|below\b)))?"
    r"(?:(?:here(?:['’]s| is)|below is) (?:the|an?|your|my) "
    r"(?:(?:[\w‑-]+ ){0,3}?(?:section|draft|piece|article|post|opening|paragraph|text|rewrite|announcement)"
    r"|(?:revised|rewritten|shorter|shortened|longer) version)"
    r"(?:,? (?:(?:on|for|about|of|you|with|as|in|titled)\b|[\"“(*])[^\n:]{0,100})?"
    r"(?::|\.(?=\n))\s*)?",
    re.I,
)
FOREIGN_PREAMBLE = re.compile(
    r"\A(?:(?:hier (?:ist|kommt) (?:der|die|das|ihr|dein)|voici (?:l[ea']|votre)|aqu[ií] (?:está|tienes?)"
    r"|ecco|вот)[^\n:]{0,25}?(?:abschnitt|text|artikel|beitrag|entwurf|section|secci|seção|sezione|testo"
    r"|article|artículo|раздел|текст)[^\n:]{0,60}:"
    r"|(?:好的[，。])?(?:以下|下面)[是为為][^\n：]{0,20}(?:正文|文章|章节|草稿)[^\n：]{0,10}：)[ \t]*\n\s*",
    re.I,
)
# A newsletter may well end "Let me know if you'd like a demo."
SIGN_OFF = re.compile(
    r"\W*(?:word count\W*(?:about |approx\. )?\d+(?: words)?|(?:about |approx\. )?\d+ (?:words|characters)"
    r"|i hope this helps|(?:i hope this|let me know if|would you like me to)\b"
    r"(?=.*\b(?:adjust\w*|revis\w+|tweaks?|edits?|any changes|expand|shorte[nr]|longer|tone|draft)\b).*)\W*",
    re.I,
)
SOURCE_LABEL = re.compile(r"[#*_ ]*(?:sources?|references?|citations?)[*_: ]*(?=[\[【]E?\d|$)", re.I)
SOURCE_ENTRY = re.compile(r"[ \t]*(?:[-*] |\d+\. )?[\[【]E?\d+[\]】]")
REFUSAL = re.compile(
    r"\A(?:as an ai\b|(?:(?:i['’]?m |i am )?sorry\W+(?:but )?)?"
    r"i(?: can['’]?t| cannot|(?: am|['’]m) unable to) "
    r"(?:help (?:with|you)|assist|comply|provide|write|do that|fulfil|continue|produce|create))",
    re.I,
)
FOREIGN_REFUSAL = re.compile(
    r"\A\W*(?:(?:es )?tut mir leid|(?:je suis )?désolée?|lo siento|mi dispiace|desculpe|sinto muito|извините)"
    r"[^.!]*\b(?:kann|peux|puedo|posso|могу)\b|\A(?:很|非常)?抱歉[^。]*(?:无法|無法|不能)|\A申し訳[^。]*できません",
    re.I,
)
# The reader never sees the prompt. "The evidence suggests" is ordinary prose.
OF_THE_PROMPT = re.compile(
    r"\bthe (?:(?:provided|supplied|given) (?:evidence|passages?|excerpts?|material|sources?)\b"
    r"|(?:evidence|passages?|excerpts?) (?:(?:that )?you )?(?:provided|supplied|given)\b"
    r"(?! (?:by|to|at|in)\b))",
    re.I,
)
PLACEHOLDER = re.compile(r"(?<![\w\]])\[(?!sic\])[^\W\d][^\[\]\d]{1,40}\](?![(\[])")
QUOTED_OR_CODE = re.compile(r'"[^"]*"|[“„«][^”“»„«]*[”“»]|`[^`]*`')
NO_FIX = re.compile(r"[\[(][^\[\]()]*[\])]\W*|\W*+(?:cut|none|n/a|omit(?:ted)?|removed?|deleted?)?\W*", re.I)
NOTHING_TO_ADD = re.compile(
    r"\W*(?:none\W*|(?:(?:i have|there is|there['’]s) )?nothing \w* ?(?:to add|worth adding).*)", re.I
)
HEADING = re.compile(r"^(#{1,6}) +([^\n]*)", re.M)
EMPTY_HEADINGS = ("introduction", "conclusion", "summary", "overview")
RULE = re.compile(r"^[-*_]{3,}[ \t]*$", re.M)
LONGEST_REFUSAL = 60
QUOTED_WHOLE = re.compile(r"[\"“]([^\"“”]*)[\"”]")


def prose(reply: Reply, heading: str = "", level: int = 3) -> str:
    """The text to stand under `heading`. Subheadings that tell its parts apart are kept, at `level`."""
    text = out_of_code(_unwrapped(dedent(reply.text.replace("\r\n", "\n"))), reply.sent)
    parts = _split_at_code(
        _without_its_heading(_without_its_heading(text, heading), heading, only_named=True)
    )
    text = "".join(part if index % 2 else _tidied(part, level) for index, part in enumerate(parts)).strip()
    if not count_words(HEADING.sub("", text)):
        raise Rejected("It held no text. Reply with the text itself.")
    if _refuses(text := tidy_cites(text)):
        raise Rejected("It was a refusal. Write what the material allows, however little that is.")
    return text


def _split_at_code(text: str) -> list[str]:
    """Prose and blocks of code by turns."""
    edges = [0]
    for block in leaves(text):
        if block.type in CODE_BLOCKS:
            edges += [block.start, block.end - (text[block.end - 1] == "\n")]
    return [text[start:end] for start, end in pairwise([*edges, len(text)])]


def _refuses(text: str) -> bool:
    is_about_the_task = REFUSAL.match(text) or FOREIGN_REFUSAL.match(text) or OF_THE_PROMPT.search(text)
    return bool(is_about_the_task) and count_words(text) < LONGEST_REFUSAL and not CITE.search(text)


def _without_its_heading(text: str, heading: str, *, only_named: bool = False) -> str:
    """Drop a first line that repeats the outline's heading, or heads the whole text and not a part."""
    first, _, rest = re.sub(r"\A\s*[-*_]{3,}[ \t]*\n", "", text).strip().partition("\n")
    top = HEADING.match(first)
    heads_all = (
        top and not only_named and not re.search(rf"^{top[1]} ", "".join(_split_at_code(rest)[::2]), re.M)
    )
    is_named = heading and _tidied(first.strip("#*_: ")).casefold() == _tidied(heading).casefold()
    return rest if heads_all or is_named else text


def not_for_readers(sentence: str, given: str) -> str:
    """The complaint about a remark to the client, or a blank left for them. `given` is what the model saw."""
    prose = QUOTED_OR_CODE.sub("", sentence)
    if (remark := OF_THE_PROMPT.search(prose)) and remark[0].lower() not in given.lower():
        return f"it speaks of “{remark[0]}”, which the reader never sees"
    if (blank := PLACEHOLDER.search(prose)) and blank[0] not in given:
        return f"{blank[0]} is a placeholder, and the piece must be ready to publish"
    return ""


def declines(fix: str) -> bool:
    """Whether a repair is a note such as "(cut)", and no sentence."""
    return bool(NO_FIX.fullmatch(strip_cites(fix).strip()))


def adds_nothing(reply: Reply) -> bool:
    text = reply.text.strip()
    return bool(NOTHING_TO_ADD.fullmatch(text) or (OF_THE_PROMPT.search(text) and _refuses(tidy_cites(text))))


def as_post(text: str) -> str:
    """Platforms show Markdown's marks as they are."""
    quoted = QUOTED_WHOLE.fullmatch(text)
    text = HEADING.sub(r"\2", quoted[1] if quoted else text)
    text = re.sub(r"(?<![\w*])(\*\*?)(?=\S)([^*\n]+)\1(?![\w*])", r"\2", text)
    return re.sub(r"\[([^\[\]]+)\]\((https?://[^)\s]{1,500})\)", _spelled_out, text)


def _spelled_out(link: re.Match[str]) -> str:
    return link[2] if link[1] in link[2] else f"{link[1]}: {link[2]}"


def _unwrapped(text: str) -> str:
    text = _without_sign_off(PREAMBLE.sub("", FOREIGN_PREAMBLE.sub("", text.strip())))
    fenced = WRAPPING_FENCE.match(text)
    # With no label, the two fences may belong to two blocks of code.
    if fenced and (fenced[2] or f"\n{fenced[1]}" not in fenced[3]):
        text = _without_sign_off(PREAMBLE.sub("", fenced[3].strip()))
    return _without_source_list(text)


def _without_sign_off(text: str) -> str:
    lines = text.split("\n")
    last = max((index for index, line in enumerate(lines) if re.search(r"\w", line)), default=0)
    is_code = any(line.lstrip().startswith(("```", "~~~")) for line in lines[last:])
    return (
        "\n".join(lines[:last]).rstrip() if last and not is_code and SIGN_OFF.fullmatch(lines[last]) else text
    )


def _without_source_list(text: str) -> str:
    """A list ends with its entries, and what follows them stays."""
    kept: list[str] = []
    label = None
    for line in text.split("\n"):
        found = SOURCE_LABEL.match(line) if kept else None
        if found:
            label = len(kept)
        if label is not None and SOURCE_ENTRY.match(line, found.end() if found else 0):
            del kept[label:]
            continue
        if line.strip() and not found:
            label = None
        kept.append(line)
    return "\n".join(kept)


def _tidied(text: str, level: int = 3) -> str:
    # gpt-oss writes no-break hyphens and narrow spaces, which break links and searches once pasted.
    text = re.sub(r"(?<=\w)\u202f(?=[^\W\d])|(?<=[^\W\d])\u202f(?=\d)", " ", text.replace("\u2011", "-"))

    def subheading(found: re.Match[str]) -> str:
        return "" if found[2].strip("*: ").lower() in EMPTY_HEADINGS else f"\n{'#' * level} {found[2]}\n"

    return re.sub(r"\n{3,}", "\n\n", HEADING.sub(subheading, RULE.sub("", text)))
