"""delete."""

from typing import Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.terminal import print_json, say


def delete(
    thread: Annotated[str | None, Option(metavar="ID", help="The thread.")] = None,
    older_than: Annotated[
        float | None, Option(metavar="DAYS", help="Every finished thread untouched for so long.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Remove threads and their text from the store. Files that they wrote stay."""
    from agency.cli.live import View

    deleted = agency.delete(thread, older_than=older_than, watcher=View())
    say(f"Deleted: {', '.join(deleted)}" if deleted else "No finished thread that old was there to delete.")
    if as_json:
        print_json({"deleted": deleted})


COMMANDS = (delete,)
