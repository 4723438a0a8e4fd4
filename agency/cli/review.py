"""The prompts of a review."""

import os
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import agency
from agency.cli.closing import close, followed
from agency.cli.live import View
from agency.cli.terminal import complain, is_interactive, say, warn, wrapped

if TYPE_CHECKING:
    from agency.runs.views import Thread

CHOICES = {"a": "approve", "f": "feedback", "e": "edit", "l": "later"}


def see_through(
    start: Callable[..., "Thread"], options: dict[str, Any], *, as_json: bool
) -> tuple["Thread", int]:
    """Call the API under the live view, hold any reviews on a terminal, and sum up."""
    if as_json and options.get("out") == "-":
        raise agency.InputError("--out - and --json both want stdout. Drop one, or use --out FILE.json.")
    view, wait = View(), options["wait"]
    thread = followed(start, view, **options)
    while thread.status == "waiting" and thread.gate:
        shown = agency.snapshot(thread.thread, thread.gate["step"])
        say(wrapped(f"\n{shown.text}", stderr=True))
        for warning in thread.warnings:
            view.warn(warning)
        answered = None if as_json or not is_interactive() else _answer(thread, shown.text, view, wait=wait)
        if answered is None:
            break
        thread = answered
    return thread, close(thread, as_json=as_json, said=view.said)


def _answer(thread: "Thread", text: str, view: View, *, wait: bool) -> "Thread | None":
    """None if the user leaves it for later."""
    gate = thread.gate or {}

    def send(**answer: Any) -> "Thread":
        return followed(agency.resume, view, thread.thread, shown=gate["digest"], wait=wait, **answer)

    while True:
        match _choice(gate["name"]):
            case "approve":
                return send(approve=True)
            case "feedback" if feedback := ask("What should change? "):
                return send(feedback=feedback)
            case "edit" if result := _edit(text, lambda edited: send(edited=edited)):
                return result
            case "later":
                return None


def _choice(gate: str) -> str:
    typed = ask(f"The {gate}: [a]pprove, give [f]eedback, [e]dit it, or leave it for [l]ater? ")
    choice = "later" if typed is None else CHOICES.get(typed.lower(), typed.lower())
    if choice not in CHOICES.values():
        say("Type a, f, e or l.")
    return choice


def ask(prompt: str) -> str | None:
    """A line from the user, or None when they end the input."""
    try:
        if not sys.stdout.isatty():
            print(prompt, end="", file=sys.stderr, flush=True)
            return input().strip()
        # Importing it gives `input` the arrow keys. Windows has them without it.
        with suppress(ImportError):
            import readline  # noqa: F401
        return input(prompt).strip()
    except (EOFError, KeyboardInterrupt):
        say("")
        return None


def _edit(text: str, send: Callable[[str], "Thread"]) -> "Thread | None":
    import subprocess
    import tempfile

    from agency.sources.given import read_plain

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    descriptor, name = tempfile.mkstemp(".md", "agency-")
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
    try:
        subprocess.run([*shlex.split(editor, posix=os.name != "nt"), name], check=True)
        edited = read_plain(Path(name))
        result = send(edited) if edited != text else None
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        complain(f"The editor {editor!r} failed ({error}). Set $EDITOR. Anything that you saved is in {name}")
        return None
    except agency.InputError as error:
        complain(f"{error} Your version is in {name}")
        return None
    Path(name).unlink()
    if result is None:
        warn("Nothing was changed.")
    return result
