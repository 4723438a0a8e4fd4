"""doctor, graph and mcp."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

import agency
from agency.cli import flags
from agency.cli.terminal import is_interactive, print_json, print_table, print_text, say
from agency.errors import AgencyError


def doctor(as_json: flags.AsJson = False) -> None:
    """Check the settings, the key, the models, the quota and the store."""
    findings = agency.doctor()
    if as_json:
        print_json(findings)
    else:
        print_table(["Subject", "Status", "~Detail"], [(f.subject, f.status, f.detail) for f in findings])
    raise typer.Exit(1 if any(finding.status == "problem" for finding in findings) else 0)


def graph(as_json: flags.AsJson = False) -> None:
    """Print the graph in Mermaid."""
    return print_json({"mermaid": agency.graph()}) if as_json else print_text(agency.graph())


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


COMMANDS = (doctor, graph, mcp)
