"""revise, chat and fork."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer
from typer import Argument, Option

import agency
from agency.cli import flags
from agency.cli.closing import as_turn, close, close_turn, finish, followed, print_changes, print_comments
from agency.cli.live import View
from agency.cli.review import ask, see_through
from agency.cli.terminal import is_interactive, print_json, print_text, say, with_places, wrapped

LEAVE = ("exit", "quit", "/exit", "/quit")


def revise(
    thread: flags.ThreadId,
    instruction: Annotated[
        str,
        Argument(
            metavar="INSTRUCTION",
            help="What to change. Without it, only your edits to the file are taken in.",
        ),
    ] = "",
    sections: Annotated[
        list[int] | None,
        Option("--section", metavar="N", help="1 is the first heading, 0 the opening. Repeatable."),
    ] = None,
    sources: Annotated[
        list[str] | None, Option("--source", metavar="PATH|URL", help="A source to add. Repeatable.")
    ] = None,
    reviewed: Annotated[
        str | None, Option("--from", metavar="FILE.docx", help="Take in its edits and comments.")
    ] = None,
    model: flags.Model = None,
    wait: flags.Wait = False,
    force: flags.Force = False,
    as_json: flags.AsJson = False,
) -> None:
    """Change part of a finished piece, and keep the rest."""
    view = View()
    options = {"sources": sources, "reviewed": reviewed, "model": model, "wait": wait, "force": force}
    turn = as_turn(followed(agency.revise, view, thread, instruction, sections=sections or (), **options))
    code = close_turn(turn, as_json=as_json, said=view.said)
    print_comments(turn.comments)
    finish(vars(turn.thread) | {"changes": turn.changes, "comments": turn.comments}, code, as_json=as_json)


def chat(thread: flags.ThreadId, model: flags.Model = None, as_json: flags.AsJson = False) -> None:
    """Talk about a finished piece: ask questions, or ask for changes. It reads a message a line."""
    earlier = agency.conversation(thread)
    if is_interactive():
        for message in earlier[-6:]:
            speaker = "You" if message["role"] == "user" else "Editor"
            say(
                wrapped(with_places(f"{speaker}: {message['text']}", message["passages"]), stderr=True), "dim"
            )
        say(
            "Ask about the piece, or ask for a change. Ctrl-D or “exit” leaves, and the conversation is kept."
        )
    for text in _messages():
        turn = as_turn(followed(agency.chat, View(quiet=True), thread, text, model=model))
        if as_json:
            print_json(turn)
        if turn.thread.status != "done":
            raise typer.Exit(close(turn.thread, as_json=as_json))
        if not as_json:
            _print_turn(turn)


def _messages() -> Iterator[str]:
    lines = iter(lambda: ask("You: "), None) if is_interactive() else (line.strip() for line in sys.stdin)
    for line in lines:
        if line.lower() in LEAVE:
            return
        if line:
            yield line


def _print_turn(turn: "agency.Turn") -> None:
    print_text(wrapped(with_places(turn.answer, turn.passages), stderr=False) + "\n")
    if turn.changes:
        print_changes(turn.changes)


def fork(
    thread: flags.ThreadId,
    step: Annotated[int, Option(metavar="N", help="The snapshot to start from.")],
    as_thread: Annotated[str | None, Option("--as", metavar="ID", help="The new thread's id.")] = None,
    feedback: Annotated[str | None, Option(metavar="TEXT", help="What to do differently.")] = None,
    model: flags.Model = None,
    wait: flags.Wait = False,
    out: flags.Out = None,
    force: flags.Force = False,
    as_json: flags.AsJson = False,
) -> None:
    """Start a new thread from a snapshot of another, and run it."""
    options = {name: value for name, value in locals().items() if name != "as_json"}
    finish(*see_through(agency.fork, options, as_json=as_json), as_json=as_json)


COMMANDS = (revise, chat, fork)
