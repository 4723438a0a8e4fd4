"""The bits of Markdown that both sources and pieces have."""

import re

FRONT_MATTER = re.compile(r"\A\s*+(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=])(.*?\n)\1[ \t]*(?:\n|\Z)", re.DOTALL)


def fence_for(code: str, shortest: int, sign: str = "`") -> str:
    return sign * max([shortest, *(len(run) + 1 for run in re.findall(f"{sign}+", code))])


def fenced(code: str, language: str) -> str:
    fence = fence_for(code, 3, "~" if "`" in language else "`")
    return f"{fence}{language}\n{code}\n{fence}"
