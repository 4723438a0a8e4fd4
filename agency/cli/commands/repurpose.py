"""repurpose."""

from typing import Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.closing import close, worst
from agency.cli.commands.run import finish


def repurpose(
    thread: flags.ThreadId,
    to: Annotated[
        list[str], Option(metavar="FORMAT", help="Such as newsletter, social or x-thread. Repeatable.")
    ],
    platforms: flags.Platforms = None,
    posts: flags.Posts = None,
    start: flags.Start = None,
    model: flags.Model = None,
    wait: flags.Wait = False,
    as_json: flags.AsJson = False,
) -> None:
    """Make pieces in other formats from a finished one, with no new research."""
    options = {name: value for name, value in locals().items() if name != "as_json"}
    from agency.cli.live import View, watching

    view = View()
    with watching(view):
        threads = agency.repurpose(**options, watcher=view, stop=view.stop)
    finish(
        threads, worst([close(each, as_json=as_json, said=view.said) for each in threads]), as_json=as_json
    )


COMMANDS = (repurpose,)
