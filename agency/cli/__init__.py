"""The command line. Commands parse, call the API and render; nothing is decided here."""

import gc
import os
import sys
import traceback
from typing import Annotated

import typer

import agency
from agency.cli.commands import (
    audit,
    batch,
    check,
    client,
    doctor,
    export,
    init,
    repurpose,
    revise,
    run,
    show,
    stale,
)
from agency.cli.flags import debugging
from agency.cli.help import Command, Commands
from agency.cli.terminal import complain, prepare_streams
from agency.errors import AgencyError

OPEN_FILES = 4096

app = typer.Typer(
    help="Turn a topic and sources into a checked, cited piece. Kill it at any moment, and resume.",
    no_args_is_help=True,
    cls=Commands,
    pretty_exceptions_enable=False,
    # Rich's help takes longer to load than most commands take to run.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for module in (init, run, show, export, revise, client, repurpose, stale, audit, check, batch, doctor):
    for command in module.COMMANDS:
        if isinstance(command, typer.Typer):
            app.add_typer(command)
        else:
            app.command(command.__name__.rstrip("_"), cls=Command)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"agency {agency.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
    debug: Annotated[
        bool, typer.Option("--debug", help="Add the traceback to an error. Any command takes it.")
    ] = False,
) -> None:
    """Only declares the two flags."""


def _allow_more_open_files() -> None:
    """Each job of a batch holds about ten, and macOS allows 256 unless asked."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def main() -> None:
    # Importing LangGraph makes so many lasting objects that the collector would take a fifth of the time.
    gc.set_threshold(100_000)
    _allow_more_open_files()
    prepare_streams()
    code: object = 0
    try:
        app([argument for argument in sys.argv[1:] if argument != "--debug"], prog_name="agency")
    except SystemExit as exit_:
        code = exit_.code
    except Exception as error:  # noqa: BLE001 - the last resort, which tells the user
        if debugging():
            traceback.print_exc()
        known = isinstance(error, AgencyError)
        complain(str(error) if known else f"{type(error).__name__}: {error}. --debug shows where.")
        code = error.exit_code if isinstance(error, AgencyError) else 1
    if code == 130:
        # A call that was left behind must not keep the process alive. Everything is saved already.
        sys.stdout.flush()
        os._exit(130)
    gc.freeze()
    raise SystemExit(code)
