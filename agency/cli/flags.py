"""The flags that several commands share. Those of a piece are made from `agency/options.py`."""

import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from agency.options import OPTIONS, TYPES, Names, Paths, flag_of

Handler = Callable[..., None]


def _flag(name: str) -> Any:
    option, flag = OPTIONS[name], flag_of(name)
    both_ways = TYPES[name] is bool and not option.flag
    return Option(
        f"{flag}/--no-{flag[2:]}" if both_ways else flag, metavar=option.metavar or None, help=option.help
    )


def with_options(*names: str) -> Callable[[Handler], Handler]:
    """Gives a command's `**options` a flag for each named option, or for all that it does not list itself."""

    def add_flags(command: Handler) -> Handler:
        *own, _ = inspect.signature(command).parameters.values()
        added = []
        for name in names or [name for name in OPTIONS if name not in {each.name for each in own}]:
            kind = TYPES[name]
            parsed = list[str] if kind in (Names, Paths) else kind if kind in (int, float, bool) else str
            annotation: Any = Annotated[parsed | None, _flag(name)]
            added.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            )
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ |= {each.name: each.annotation for each in added}
        return command

    return add_flags


ThreadId = Annotated[str, Option("--thread", metavar="ID", help="The thread.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Wait = Annotated[bool, Option("--wait", help="Sleep through a daily quota instead of pausing.")]
Detach = Annotated[bool, Option("--detach", help="Run in the background.")]
Sources = Annotated[list[str] | None, _flag("sources")]
Client = Annotated[str | None, _flag("client")]
Voice = Annotated[list[str] | None, _flag("voice")]
Citations = Annotated[str | None, _flag("citations")]
Model = Annotated[str | None, _flag("model")]
Out = Annotated[str | None, _flag("out")]
Force = Annotated[bool, _flag("force")]
FrontMatter = Annotated[bool | None, _flag("front_matter")]


def debugging() -> bool:
    return "--debug" in sys.argv[1:]
