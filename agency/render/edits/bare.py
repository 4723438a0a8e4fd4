"""A text without the apparatus that publishing adds, so that a finished piece can be checked again."""

import re

from agency.render.edits.splitting import FRONT_MATTER
from agency.render.wording import languages
from agents.text.prose import rewrite, sentences

MARK = re.compile(
    r" ?(?:\(\[[^\]]+\]\([^)\s]+\)(?:, \[[^\]]+\]\([^)\s]+\))*\)|\[\^?\d+(?:, "
    r"?\d+)*\](?![(:]))(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)"
)


def bare_text(markdown: str) -> str:
    """No front matter, notices, citation marks or source list."""
    labels = "|".join(
        re.escape(label) for label in ("References", *(w.sources for w in languages().values()))
    )
    source_list = rf"^#+ +(?:{labels}) *\n(?:[ \t]*(?:(?:\d+[.)]|[-*]) .*)?(?:\n|\Z))*"
    notices = {line for w in languages().values() for line in (w.draft, w.unsourced_piece, w.unsourced_part)}
    text = re.sub(source_list, "", FRONT_MATTER.sub("", markdown.replace("\r\n", "\n")), flags=re.M)
    text = "\n".join(line for line in text.split("\n") if line.strip(">*_ \t") not in notices)
    units = enumerate(sentences(text))
    return rewrite(
        text,
        {i: MARK.sub("", unit.raw) for i, unit in units if unit.kind != "code" and MARK.search(unit.raw)},
    )
