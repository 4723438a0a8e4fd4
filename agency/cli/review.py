"""The prompts of a review."""

import os
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import agency
from agency.cli.closing import close, followed
from agency.cli.live import View
from agency.cli.terminal import Output, ask, complain, is_interactive, say, warn, wrapped

if TYPE_CHECKING:
    from agency import Thread


def see_through(start: Callable[..., "Thread"], *arguments: object, **options: Any) -> tuple["Thread", int]:
    """Call the API under the live view, hold any reviews on a terminal, and sum up."""
    if Output.as_json and options.get("out") == "-":
        raise agency.InputError("--out - and --json both want stdout. Drop one, or use --out FILE.json.")
    view, wait = View(), options.get("wait", False)
    thread = followed(start, view, *arguments, **options)
    while thread.status == "waiting" and (gate := thread.gate):
        text = agency.snapshot(thread.thread, gate["step"]).text
        say(wrapped(f"\n{text}"))
        for warning in thread.warnings:
            view.warn(warning)
        send = partial(followed, agency.resume, view, thread.thread, shown=gate["digest"], wait=wait)
        if Output.as_json or not is_interactive() or not (answered := _answer(gate["name"], text, send)):
            break
        thread = answered
    return thread, close(thread, view)


def _answer(gate: str, text: str, send: Callable[..., "Thread"]) -> "Thread | None":
    """None if the user leaves it for later."""
    while True:
        typed = ask(f"The {gate}: [a]pprove, give [f]eedback, [e]dit it, or leave it for [l]ater? ")
        match typed and typed.lower():
            case "a" | "approve":
                return send(approve=True)
            case "f" | "feedback":
                if feedback := ask("What should change? "):
                    return send(feedback=feedback)
            case "e" | "edit":
                if result := _edit(text, send):
                    return result
            case "l" | "later" | None:
                return None
            case _:
                say("Type a, f, e or l.")


def _edit(text: str, send: Callable[..., "Thread"]) -> "Thread | None":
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
        result = send(edited=edited) if edited != text else None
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
