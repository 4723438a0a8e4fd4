"""Writing to the terminal. Whatever a user, a source or a model wrote stays text."""

import io
import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from agency.errors import AgencyError

if TYPE_CHECKING:
    from rich.console import Console

    from agents.ports import Passage

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
PIPE_WIDTH = 200


class Output:
    as_json = False
    """Set by --json. Stdout then gets JSON alone, and results in text are left out."""


def debugging() -> bool:
    return "--debug" in sys.argv[1:]


def printable(text: str) -> str:
    """Without the control codes that would let text move the cursor or retitle the window."""
    return CONTROL.sub("", text)


class _Outlet(io.FileIO):
    """A run must not fail because nobody reads its output, as with `| head`."""

    lost = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.lost else super().write(data)
        except OSError as error:
            self.lost = True
            if self.fileno() == 1 and not isinstance(error, BrokenPipeError):
                raise AgencyError(f"Cannot write to stdout: {error.strerror}. Send it elsewhere.") from error
            return len(data)


def prepare_streams() -> None:
    """Let each standard stream be closed, lose its reader, or lack a character."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if (stream := getattr(sys, name)) is None:
            # This takes the lowest free number, which the store's file would otherwise get.
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), "w" if number else "r"))
        elif number and stream.isatty():
            stream.reconfigure(errors="replace")
        elif number:
            outlet = io.BufferedWriter(_Outlet(number, "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(outlet, stream.encoding, "replace", line_buffering=True))


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else PIPE_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def say(message: str, style: str = "") -> None:
    """A message, on stderr. It is never wrapped, so a command in it can be copied."""
    # When the terminal has been closed, the call in flight must still be saved.
    with suppress(OSError):
        console(stderr=True).print(printable(message), style=style, soft_wrap=True)


def wrapped(text: str, *, stderr: bool = True) -> str:
    """Prose broken between words to fit a terminal. In a pipe it stays as it is."""
    import textwrap

    if not (sys.stderr if stderr else sys.stdout).isatty():
        return text
    width = console(stderr=stderr).width - 1
    return "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in text.split("\n"))


def warn(message: str) -> None:
    say(f"Warning: {message}", "yellow")


def complain(message: str) -> None:
    say(f"Error: {message}", "red")


def print_text(text: str) -> None:
    if not Output.as_json:
        _print(text)


def _print(text: str) -> None:
    """A result, on stdout. Into a pipe it goes as UTF-8, whatever the locale."""
    if sys.stdout.isatty():
        print(printable(text), end="", flush=True)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(printable(text).encode(errors="replace"))
        sys.stdout.buffer.flush()


def print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, default=vars)
    _print(CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text) + "\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, stderr: bool = False) -> None:
    """A column whose name starts with ">" is aligned right. One that starts with "~" may wrap."""
    if Output.as_json and not stderr:
        return
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for name in header:
        table.add_column(
            name.lstrip(">~"),
            justify="right" if name[0] == ">" else "left",
            no_wrap=name[0] != "~",
            overflow="fold",
        )
    for row in rows:
        table.add_row(*(Text(printable(f"{cell:,}" if type(cell) is int else str(cell))) for cell in row))
    console(stderr=stderr).print(table)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(prompt: str) -> str | None:
    """A line from the user, or None when they end the input."""
    try:
        if not sys.stdout.isatty():
            print(printable(prompt), end="", file=sys.stderr, flush=True)
            return input().strip()
        # Importing it gives `input` the arrow keys. Windows has them without it.
        with suppress(ImportError):
            import readline  # noqa: F401
        return input(printable(prompt)).strip()
    except (EOFError, KeyboardInterrupt):
        say("")
        return None


def with_places(answer: str, passages: Sequence["Passage"]) -> str:
    return "\n".join([answer, *(f"  [{number}] {place_of(p)}" for number, p in enumerate(passages, 1))])


def place_of(passage: "Passage") -> str:
    place = f"page {passage.page}" if passage.page else passage.heading
    return ", ".join(filter(None, dict.fromkeys([passage.name, place]))) + f" ({passage.source})"


def dated(source: str, date: str) -> str:
    return source + (date and f" ({date})")
