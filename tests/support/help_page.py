"""Prints docs/commands.md: python -m tests.support.help_page"""

import typer.main

from agency.cli import app

HEAD = """# Commands

`make docs` writes this page from `--help`.

Progress and messages go to stderr. Stdout gets the result: the piece's path, the piece itself with
`--out -`, or JSON with `--json`. [The Python API](python.md) lists the JSON keys.

| Exit status | 0 | 1 | 2 | 3 | 75 | 130 |
|---|---|---|---|---|---|---|
| Means | Done | Failed | Wrong usage or input | Waiting for you | Paused | Stopped |
"""


def page():
    group = typer.main.get_command(app)
    root = group.context_class(group, info_name="agency", terminal_width=100, **group.context_settings)
    parts = [HEAD, f"```\n{group.get_help(root)}\n```\n"]
    commands = {f"client {name}": each for name, each in group.commands["client"].commands.items()}
    commands |= {name: each for name, each in group.commands.items() if name != "client"}
    for name, command in sorted(commands.items()):
        context = command.context_class(command, info_name=name, parent=root)
        parts.append(f"## {name}\n\n```\n{command.get_help(context)}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(page(), end="")
