"""mcp."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from agency.cli.terminal import is_interactive, say
from agency.errors import AgencyError


def mcp(
    context: typer.Context,
    allow: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="A folder that tools may use, besides this one. Repeatable."),
    ] = None,
) -> None:
    """Serve these commands to an assistant, over MCP."""
    if not find_spec("mcp"):
        raise AgencyError(
            "MCP is an extra. In the project's folder, run: "
            "uv tool install '.[mcp]' --constraints requirements.lock"
        )
    from agency.mcp.server import serve

    if is_interactive():
        say("This waits for an assistant on stdin; Ctrl-D ends it. docs/mcp.md says how to add it to one.")
    group: Any = context.find_root().command
    helps = {name: {p.name: p.help for p in command.params} for name, command in group.commands.items()}
    serve(allow or [], helps)


COMMANDS = (mcp,)
