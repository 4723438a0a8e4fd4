"""The options of a piece, each declared once.

The flags of `run` and `batch`, the keywords of the API, the columns of a batch file and the arguments of
the MCP tools are all made from `Options`. Every command loads this module, so it imports nothing heavy.
"""

import os
import pathlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, TypedDict, get_args, get_type_hints

from agency.errors import InputError

Path = str | os.PathLike[str]
Paths = Sequence[Path] | Path
Names = Sequence[str] | str
Day = date | str
BASIC, BRIEF, POSTS, WEB, COST = "Options", "The brief", "Social posts", "The web", "Models and cost"
"""The headings of `--help`."""
BUILT_IN = pathlib.Path(__file__).parent / "briefs" / "built_in"
FORMATS = ", ".join(sorted(path.stem for path in BUILT_IN.glob("*.toml")))
PLATFORMS = "x, linkedin, instagram, facebook, threads, bluesky or mastodon"


@dataclass(frozen=True)
class Option:
    metavar: str
    help: str
    group: str = ""
    flag: str = ""
    """Only where it is not the option's name. A batch file's column may have either name."""
    between: tuple[int, int] | None = None
    choices: tuple[str, ...] = ()
    per_run: bool = False
    """It says how a thread is run, so changing it does not make a batch's row a new piece."""


class Options(TypedDict, total=False):
    """None means the default, which is the client's key of the same name if it has one."""

    sources: Annotated[
        Paths | None,
        Option("PATH|URL", "A file, folder or web page; - reads stdin. Repeatable.", BASIC, "--source"),
    ]
    client: Annotated[Path | None, Option("NAME", "A client, by name or as a TOML file.", BASIC)]
    words: Annotated[int | None, Option("N", "The piece's length.", BASIC, between=(100, 40_000))]
    format: Annotated[str | None, Option("F", f"{FORMATS}, or a TOML file.", BASIC)]
    notes: Annotated[str | None, Option("TEXT", "Facts and wishes that every section may use.", BASIC)]
    out: Annotated[
        Path | None, Option("FILE", "A .md, .html, .docx, .pdf or .json file, or - for stdout.", BASIC)
    ]
    review: Annotated[
        bool | None, Option("", "Stop for approval of the outline and of the draft.", BASIC, "--review")
    ]
    audience: Annotated[str | None, Option("TEXT", "Who it is for.", BRIEF)]
    language: Annotated[str | None, Option("L", "A name or a code. By default, the topic's own.", BRIEF)]
    voice: Annotated[
        Paths | None, Option("FILE", "A style guide, whose rules are enforced. Repeatable.", BRIEF)
    ]
    keyword: Annotated[
        str | None, Option("TEXT", "A search phrase for the title, the opening and a heading.", BRIEF)
    ]
    sections: Annotated[
        int | None, Option("N", "How many sections. By default, as the plan needs.", BRIEF, between=(1, 40))
    ]
    depth: Annotated[
        str | None, Option("", "deep reads all that the model can.", BRIEF, choices=("standard", "deep"))
    ]
    citations: Annotated[
        str | None, Option("", "Each format has a default.", BRIEF, choices=("numbered", "links", "none"))
    ]
    strict: Annotated[
        bool | None, Option("", "Fail rather than write an unsourced section.", BRIEF, per_run=True)
    ]
    platforms: Annotated[Names | None, Option("P", f"{PLATFORMS}. Repeatable.", POSTS, "--platform")]
    posts: Annotated[
        int | None, Option("N", "How many social posts in all. By default, 7.", POSTS, between=(1, 31))
    ]
    start: Annotated[Day | None, Option("DATE", "The day of the first post, as YYYY-MM-DD.", POSTS)]
    web: Annotated[bool | None, Option("", "Search the web. By default, only with no --source.", WEB)]
    only_sites: Annotated[
        Names | None, Option("HOST", "Search this site alone. Repeatable.", WEB, "--only-site")
    ]
    skip_sites: Annotated[
        Names | None, Option("HOST", "Leave this site out of a search. Repeatable.", WEB, "--skip-site")
    ]
    model: Annotated[
        str | None, Option("M", "One model for every role, as provider:name, or default.", COST, per_run=True)
    ]
    max_cost: Annotated[
        float | None, Option("USD", "Pause before a call that could cross this cost.", COST, per_run=True)
    ]
    max_tokens: Annotated[
        int | None, Option("N", "Pause before a call that could cross this many tokens.", COST, per_run=True)
    ]
    force: Annotated[
        bool | None, Option("", "Replace a file that you made or edited.", flag="--force", per_run=True)
    ]
    front_matter: Annotated[bool | None, Option("", "Start Markdown with its title, slug and other fields.")]


_HINTS = {name: get_args(hint) for name, hint in get_type_hints(Options, include_extras=True).items()}
OPTIONS: dict[str, Option] = {name: option for name, (_, option) in _HINTS.items()}
TYPES: dict[str, Any] = {
    name: next(each for each in (str, int, float, bool, Day, Names, Path, Paths) if each | None == hint)
    for name, (hint, _) in _HINTS.items()
}


def flag_of(name: str) -> str:
    return OPTIONS[name].flag or f"--{name.replace('_', '-')}"


class OptionError(InputError):
    """Names the option at fault, so that a batch can name its column."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


@contextmanager
def blaming(option: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise OptionError(option, str(error)) from error


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, each held to its declaration. One that takes several values is a list."""
    if unknown := sorted(given.keys() - OPTIONS.keys()):
        raise TypeError(f"Unknown option {unknown[0]!r}. The options are {', '.join(OPTIONS)}.")
    return {name: _checked(name, value) for name, value in given.items() if value is not None}


def _checked(name: str, value: Any) -> Any:
    option = OPTIONS[name]
    if option.between:
        return within(name, value, *option.between)
    if option.choices and value:
        if str(value).lower() not in option.choices:
            *others, last = option.choices
            raise OptionError(name, f"{flag_of(name)} must be {', '.join(others)} or {last}, not {value!r}.")
        return value.lower()
    if TYPES[name] in (Names, Paths):
        return listed(value)
    return value


def listed(value: Paths | None) -> list[Path]:
    return [value] if isinstance(value, str | os.PathLike) else list(value or ())


def within(name: str, number: object, least: int, most: int) -> int:
    if type(number) is not int or not least <= number <= most:
        raise OptionError(
            name, f"{flag_of(name)} must be a whole number from {least} to {most:,}, not {number!r}."
        )
    return number


def as_text(text: str) -> str:
    """The text as typed, less control characters. Bytes that the terminal could not decode are refused."""
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise InputError(f"{text[:60]!r} is not valid text. Set the terminal to UTF-8, and type it again.")
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", text).strip()
