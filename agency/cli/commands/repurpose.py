"""repurpose."""

from typing import Annotated, Any

from typer import Option

import agency
from agency.cli import flags
from agency.cli.closing import close, worst
from agency.cli.commands.run import finish


@flags.with_options("platforms", "posts", "start", "model")
def repurpose(
    thread: flags.ThreadId,
    to: Annotated[
        list[str], Option(metavar="FORMAT", help="Such as newsletter, social or x-thread. Repeatable.")
    ],
    wait: flags.Wait = False,
    as_json: flags.AsJson = False,
    **options: Any,
) -> None:
    """Make pieces in other formats from a finished one, with no new research."""
    from agency.cli.live import View, watching

    view = View()
    with watching(view):
        threads = agency.repurpose(thread, to, **options, wait=wait, watcher=view, stop=view.stop)
    finish(
        threads, worst([close(each, as_json=as_json, said=view.said) for each in threads]), as_json=as_json
    )


COMMANDS = (repurpose,)
