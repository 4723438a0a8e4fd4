"""Usage errors that give the cure, and `--help` with the everyday commands and flags first."""

import shlex
from collections.abc import Mapping
from typing import Any

from typer import BadParameter
from typer.core import TyperCommand, TyperGroup

from agency.cli.terminal import printable
from agency.options import BASIC, COST, OPTIONS, flag_of

COMMAND_GROUPS = {
    "Everyday": "init run resume list show revise chat export publish",
    "Clients and reuse": "client plan repurpose translate stale refresh audit import batch",
    "Without a thread": "check search",
    "Threads": "history diff fork kill delete",
}
OWN_FLAGS = {BASIC: "--jobs --queue --thread --all --approve --feedback", COST: "--wait"}
FLAG_GROUPS = {
    group: " ".join([*(flag_of(n) for n in OPTIONS if OPTIONS[n].group == group), OWN_FLAGS.get(group, "")])
    for group in dict.fromkeys(option.group for option in OPTIONS.values() if option.group)
}
MOST_FLAGS_UNGROUPED = 14
WANTED = {
    "N": "Write a whole number in digits alone.",
    "USD": "Write a number of dollars, such as 0.50.",
    "DAYS": "Write a number of days, such as 30.",
}
"""By a flag's placeholder, what to say when it cannot be read. One that is missing gets its help."""
NO_THREAD = "Add --thread ID. See the threads with: agency list"

Row = tuple[str, str]


def _write(formatter: Any, rows: Mapping[str, Row], groups: Mapping[str, str], last: str) -> None:
    left = dict(rows)
    sections = {
        title: [left.pop(name) for name in names.split() if name in left] for title, names in groups.items()
    }
    for title, members in {**sections, last: list(left.values())}.items():
        if members:
            with formatter.section(title):
                formatter.write_dl(members)


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True
        try:
            extra = super().parse_args(ctx, args)
        except BadParameter as error:
            metavar = getattr(error.param, "metavar", "")
            if error.message:
                error.message = WANTED.get(metavar, error.message)
            else:
                error.message = NO_THREAD if metavar == "ID" else getattr(error.param, "help", "")
            raise
        if extra and not ctx.resilient_parsing:
            ctx.fail(
                f"Got extra arguments: {printable(shlex.join(extra))}. "
                "Put quotes around text with spaces, and repeat a flag for each of its values."
            )
        return extra

    def format_options(self, ctx: Any, formatter: Any) -> None:
        records = ((each.opts[0], each.get_help_record(ctx)) for each in self.get_params(ctx))
        # Typer adds an argument's Python type, as in "TOPIC <str>".
        rows = {name: (record[0].partition(" <")[0], record[1]) for name, record in records if record}
        groups = {"Arguments": " ".join(name for name in rows if not name.startswith("-"))}
        if len(rows) > MOST_FLAGS_UNGROUPED:
            _write(formatter, rows, groups | FLAG_GROUPS, "Other options")
        else:
            _write(formatter, rows, groups, "Options")


class Commands(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        width = formatter.width - 6 - max(map(len, self.commands))
        rows = {name: (name, each.get_short_help_str(width)) for name, each in self.commands.items()}
        _write(formatter, rows, COMMAND_GROUPS, "Other commands")
        with formatter.section("Options"):
            formatter.write_dl([row for each in self.get_params(ctx) if (row := each.get_help_record(ctx))])
