"""revise and chat."""

import sys
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument, Exit, Option

import agency
from agency.cli.app import ThreadId, command
from agency.cli.closing import as_turn, close, close_turn, finish, followed, print_changes, print_comments
from agency.cli.live import View
from agency.cli.terminal import Output, ask, is_interactive, print_json, print_text, say, with_places, wrapped

LEAVE = ("exit", "quit", "/exit", "/quit")


@command("sources", "model", "wait", "force")
def revise(
    thread: ThreadId,
    instruction: Annotated[
        str, Argument(metavar="INSTRUCTION", help="What to change. Leave it out to take in your edits only.")
    ] = "",
    sections: Annotated[
        list[int] | None, Option("--section", metavar="N", help="1 is the first, 0 the opening. Repeatable.")
    ] = None,
    reviewed: Annotated[
        str | None, Option("--from", metavar="FILE.docx", help="Take in its edits and comments.")
    ] = None,
    **options: Any,
) -> None:
    """Change part of a finished piece, and keep the rest."""
    options.update(sections=sections or (), reviewed=reviewed)
    turn = as_turn(followed(agency.revise, view := View(), thread, instruction, **options))
    code = close_turn(turn, view)
    print_comments(turn.comments)
    finish(vars(turn.thread) | {"changes": turn.changes, "comments": turn.comments}, code)


@command("model")
def chat(thread: ThreadId, **options: Any) -> None:
    """Talk about a finished piece: ask questions, or ask for changes. Each line is one message."""
    earlier = agency.conversation(thread)
    if is_interactive():
        for said in earlier[-6:]:
            line = f"{'You' if said['role'] == 'user' else 'Editor'}: {said['text']}"
            say(wrapped(with_places(line, said["passages"])), "dim")
        say("Ask about the piece, or ask for a change. Type “exit” to leave. The conversation is kept.")
    for text in _messages():
        turn = as_turn(followed(agency.chat, View(quiet=True), thread, text, **options))
        if Output.as_json:
            print_json(turn)
        if turn.thread.status != "done":
            raise Exit(close(turn.thread, View()))
        print_text(wrapped(with_places(turn.answer, turn.passages), stderr=False) + "\n")
        if turn.changes and not Output.as_json:
            print_changes(turn.changes)


def _messages() -> Iterator[str]:
    lines = iter(lambda: ask("You: "), None) if is_interactive() else (line.strip() for line in sys.stdin)
    for line in lines:
        if line.lower() in LEAVE:
            return
        if line:
            yield line
