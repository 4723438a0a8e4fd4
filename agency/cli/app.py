"""The Typer app, and the decorator that adds a command to it with the flags that commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Exit, Option, Typer

import agency
from agency.cli.help import Command, Commands
from agency.cli.terminal import Output
from agency.options import OPTIONS, TYPES, Names, Paths, flag_of

Handler = Callable[..., None]

app = Typer(
    help="Turn a topic and sources into a checked, cited piece. Kill it at any moment, and resume.",
    no_args_is_help=True,
    cls=Commands,
    pretty_exceptions_enable=False,
    # Rich's help takes longer to load than most commands take to run.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _flag(name: str) -> Any:
    option, kind, flag = OPTIONS[name], TYPES[name], flag_of(name)
    parsed = list[str] if kind in (Names, Paths) else kind if kind in (int, float, bool) else str
    names = f"{flag}/--no-{flag[2:]}" if kind is bool and not option.flag else flag
    limits = " From {} to {}.".format(*option.between) if option.between else ""
    metavar = option.metavar or "|".join(option.choices) or None
    return Annotated[parsed | None, Option(names, metavar=metavar, help=option.help + limits)]


ThreadId = Annotated[str, Option("--thread", metavar="ID", help="The thread.")]
SHARED = {name: _flag(name) for name in OPTIONS} | {
    "thread": Annotated[str | None, Option(metavar="ID", help="Your own id. By default, ids count up.")],
    "wait": Annotated[bool | None, Option("--wait", help="Sleep through a daily quota instead of pausing.")],
    "detach": Annotated[bool | None, Option("--detach", help="Run in the background.")],
    "as_json": Annotated[bool | None, Option("--json", help="Print the result as JSON.")],
}


def command(*shared: str, group: Typer = app) -> Callable[[Handler], Handler]:
    """Adds a command with --json and these shared flags. Its `**options` gets those that the user gave."""

    def add(function: Handler) -> Handler:
        @functools.wraps(function)
        def handle(as_json: bool | None, **given: Any) -> None:
            Output.as_json = bool(as_json)
            function(**{name: value for name, value in given.items() if value is not None or name in own})

        parameters = inspect.signature(function).parameters
        own = {name: each for name, each in parameters.items() if each.kind is not each.VAR_KEYWORD}
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=SHARED[name])
            for name in (*shared, "as_json")
            if name not in own
        ]
        handle.__signature__ = inspect.Signature([*own.values(), *added])  # type: ignore[attr-defined]
        handle.__annotations__ = function.__annotations__ | {each.name: each.annotation for each in added}
        return group.command(function.__name__.rstrip("_"), cls=Command)(handle)

    return add


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"agency {agency.__version__}")
        raise Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
    debug: Annotated[bool, Option("--debug", help="Show where an error arose, in any command.")] = False,
) -> None:
    """Only declares the two flags."""
