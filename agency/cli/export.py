"""export."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.terminal import print_json, print_text
from agency.errors import InputError

if TYPE_CHECKING:
    pass


def export(
    thread: flags.ThreadId,
    out: Annotated[str, Option(metavar="FILE", help="A .md, .html, .docx or .json file, or - for stdout.")],
    force: flags.Force = False,
    front_matter: flags.FrontMatter = None,
    as_json: flags.AsJson = False,
) -> None:
    """Write a thread's piece, or its draft so far, to a file."""
    from agency.cli.live import View

    if out == "-":
        if as_json or front_matter is not None:
            raise InputError(
                "--out - prints the Markdown as it is. For --json or --front-matter, name a file."
            )
        return print_text(agency.snapshot(thread, watcher=View()).text)
    path = agency.export(thread, out, force=force, front_matter=front_matter, watcher=View())
    return print_json({"thread": thread, "path": str(path)}) if as_json else print_text(f"{path}\n")


COMMANDS = (export,)
