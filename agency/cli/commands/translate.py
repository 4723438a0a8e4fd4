"""translate."""

from typing import Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.closing import close, worst
from agency.cli.commands.run import finish


def translate(
    thread: flags.ThreadId,
    languages: Annotated[
        list[str], Option("--language", metavar="NAME", help="Such as German, ja or pt-BR. Repeatable.")
    ],
    model: flags.Model = None,
    wait: flags.Wait = False,
    as_json: flags.AsJson = False,
) -> None:
    """Put a finished piece into other languages, with its figures, links and citations."""
    from agency.cli.live import View, watching

    view = View()
    with watching(view):
        threads = agency.translate(thread, languages, model=model, wait=wait, watcher=view, stop=view.stop)
    finish(
        threads, worst([close(each, as_json=as_json, said=view.said) for each in threads]), as_json=as_json
    )


COMMANDS = (translate,)
