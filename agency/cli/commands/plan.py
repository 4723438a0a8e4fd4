"""plan."""

import shlex
from typing import Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.terminal import print_json, print_text, say


def plan(
    client: Annotated[str, Option(metavar="NAME", help="A client, by name or as a TOML file.")],
    pieces: Annotated[int, Option(metavar="N", help="How many topics, up to 40.")] = 8,
    start: Annotated[
        str | None, Option(metavar="DATE", help="The first day, as YYYY-MM-DD. By default, next Monday.")
    ] = None,
    search_data: Annotated[
        str | None, Option(metavar="FILE", help="Search Console's export: the zip, its folder or a CSV.")
    ] = None,
    out: Annotated[str, Option(metavar="FILE.csv", help="The calendar to write.")] = "calendar.csv",
    model: flags.Model = None,
    force: flags.Force = False,
    as_json: flags.AsJson = False,
) -> None:
    """Propose a month of topics for a client, as a calendar that batch runs."""
    options = {name: value for name, value in locals().items() if name != "as_json"}
    from agency.cli.live import View, watching

    with watching(View()) as view:
        result = agency.plan(**options, watcher=view, stop=view.stop)
    parts = {
        "To write": [f"{p.date}  {p.topic} ({p.format})\n    {p.why}" for p in result.pieces],
        "To update": [f"{u.title} ({u.page})\n    {u.why}" for u in result.updates],
        "To ask the client": [f"{q.topic}\n    {q.question}" for q in result.questions],
    }
    if as_json:
        print_json(result)
    else:
        print_text("\n".join("\n  ".join([f"{name}:", *own]) + "\n" for name, own in parts.items() if own))
    if result.path:
        say(f"Wrote {result.path}. Change what you like, then run: agency batch {shlex.quote(out)}")


COMMANDS = (plan,)
