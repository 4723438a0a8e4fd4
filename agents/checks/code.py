"""Code in a piece: the names that it uses, and whether it parses. It is never run."""

import ast
import builtins
import json
import keyword
import re
import shlex
import tomllib
import warnings
from collections.abc import Callable
from textwrap import dedent

_INERT = re.compile(r"""(?<!\S)(?:#|//|-- ).*|/\*.{0,400}?\*/|"[^"\n]*"|'[^'\n]*'""")
_IDENTIFIER = re.compile(
    r"(?<!\w)([A-Za-z_]\w+)\(|(?<![\w-])(--[a-z][\w-]+)|(?<!\w)([A-Z][A-Z\d]*_[A-Z\d_]+)\b"
    r"|\b(?i:pragma) (?:\w+\.)?(\w+)|\A`(?:[\w.]{0,80}\.|(?=[A-Za-z\d]+_))([A-Za-z_]\w{3,})(?:`\Z| ?=)"
)
_SETTING = re.compile(r"^[ \t]*\"?([A-Za-z][\w.-]+)\"?[ \t]*[:=]", re.M)
_DEFINED = re.compile(r"\b(?:def|function|fn|func|class|void|int|const|let|var|(?i:table|into|on)) \*?(\w+)")
_NOT_WORDS = re.compile(
    r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?P<inert>(?<!\S)#[^\n]*|<<-? ?\W?(\w+).*?^\s*\2$)""", re.M | re.S
)
"""In a shell script: what is escaped or quoted, and then the comments and here-documents."""
_CONFIGURATION = ("toml", "yaml", "yml", "ini", "conf", "env", "properties", "json")
_BUILT_IN = {*keyword.kwlist, *dir(builtins), "sizeof", "switch", "catch", "function", "main", "values"}


def identifiers(code: str, language: str = "") -> list[str]:
    """The functions, flags and settings that a code block or span uses and does not define."""
    live = _INERT.sub("", code)
    used = ["".join(groups) for groups in _IDENTIFIER.findall(live)]
    settings = _SETTING.findall(code) if language in _CONFIGURATION else []
    own = defined_in(live) | _BUILT_IN
    return [name for name in dict.fromkeys(used + settings) if name not in own and name.lower() not in own]


def defined_in(code: str) -> set[str]:
    return set(_DEFINED.findall(code))


def syntax_error(code: str, language: str) -> str:
    """Empty if it parses, if it is the transcript of a session, or if no parser is at hand."""
    parser = _PARSERS.get(language.lower().partition(" ")[0])
    if not parser or any(line.lstrip().startswith((">>>", "$ ", "In [")) for line in code.splitlines()):
        return ""
    try:
        parser(dedent(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return f"the code is not valid {language}: {error}"
    return ""


def _python(code: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        ast.parse(code, "the code")


def _shell(code: str) -> None:
    shlex.split(_NOT_WORDS.sub(lambda found: "" if found["inert"] else found[0], code))


_PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("python", "python3", "py"), _python),
    **dict.fromkeys(("sh", "bash", "shell", "zsh"), _shell),
    "json": json.loads,
    "toml": tomllib.loads,
}
