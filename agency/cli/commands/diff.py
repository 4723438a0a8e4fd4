"""diff."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.terminal import console, print_json, printable, say
from agency.errors import InputError

if TYPE_CHECKING:
    from agency.render.edits.differences import Difference

CONTEXT = 60


def diff(
    thread: flags.ThreadId,
    steps: Annotated[list[int], Option("--step", metavar="N", help="Give it twice: from, and to.")],
    as_json: flags.AsJson = False,
) -> None:
    """Show what changed between two steps, word by word."""
    if len(steps) != 2:
        raise InputError(f"Give two steps: agency diff --thread {thread} --step A --step B")
    changes = agency.diff(thread, *steps)
    return print_json(changes) if as_json else print_changes(changes)


def print_changes(changes: Sequence["Difference"], *, stderr: bool = False) -> None:
    """In colour on a terminal, and otherwise as [-removed-] and {+added+}."""
    from rich.text import Text

    if all(change.kind == "same" for change in changes):
        return say("The text is the same.")
    out, text = console(stderr=stderr), Text()
    for number, change in enumerate(changes, 1):
        words = printable(change.text)
        if change.kind == "same":
            head = "" if number == 1 else words[:CONTEXT].rsplit(" ", 1)[0] + "\n"
            tail = "" if number == len(changes) else "\n" + words[-CONTEXT:].split(" ", 1)[-1]
            text.append(words if len(words) < 3 * CONTEXT else f"{head}…{tail}", "dim")
        elif out.color_system and not out.no_color:
            text.append(words, "red strike" if change.kind == "removed" else "green underline")
        else:
            text.append(f"[-{words}-]" if change.kind == "removed" else f"{{+{words}+}}")
    return out.print(text, soft_wrap=True)


COMMANDS = (diff,)
