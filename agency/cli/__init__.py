"""The command line. Commands parse, call the API and render; nothing is decided here."""

import gc
import os
import sys
import traceback

from agency.cli.app import app
from agency.cli.commands import audit, batch, check, client, export, revise, run, setup, show, stale  # noqa: F401
from agency.cli.terminal import complain, debugging, prepare_streams
from agency.errors import AgencyError

OPEN_FILES = 4096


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
    gc.freeze()
    gc.set_threshold(300_000)
    _allow_more_open_files()
    prepare_streams()
    code: object = 0
    try:
        words = [word for word in sys.argv[1:] if word != "--debug"]
        app([*words[1:], "--help"] if words[:1] == ["help"] else words, prog_name="agency")
    except SystemExit as exit_:
        code = exit_.code
    except Exception as error:  # noqa: BLE001 - the last resort, which tells the user
        if debugging():
            traceback.print_exc()
        unexpected = AgencyError(f"{type(error).__name__}: {error}. --debug shows where.")
        told = error if isinstance(error, AgencyError) else unexpected
        complain(str(told))
        code = told.exit_code
    if code == 130:
        # A call that was left behind must not keep the process alive. Everything is saved already.
        sys.stdout.flush()
        os._exit(130)
    gc.freeze()
    raise SystemExit(code)
