"""repurpose and translate."""

from typing import Annotated, Any

from typer import Option

import agency
from agency.cli import flags
from agency.cli.closing import close, finish, worst
from agency.cli.live import View, watching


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
    with watching(View()) as view:
        threads = agency.repurpose(thread, to, **options, wait=wait, watcher=view, stop=view.stop)
    _finish_all(threads, view, as_json=as_json)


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
    with watching(View()) as view:
        threads = agency.translate(thread, languages, model=model, wait=wait, watcher=view, stop=view.stop)
    _finish_all(threads, view, as_json=as_json)


def _finish_all(threads: list["agency.Thread"], view: View, *, as_json: bool) -> None:
    codes = [close(each, as_json=as_json, said=view.said) for each in threads]
    finish(threads, worst(codes), as_json=as_json)


COMMANDS = (repurpose, translate)
