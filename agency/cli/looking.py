"""list, show, history, diff and export."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.closing import (
    dollars,
    local_time,
    print_spending,
    report_line,
    short_topic,
    usage_line,
    what_next,
)
from agency.cli.terminal import console, print_json, print_table, print_text, printable, say
from agency.errors import InputError

if TYPE_CHECKING:
    from agency.runs.views import Thread
    from agency.runs.wordwise import Difference

LISTED = 40
CONTEXT = 60


def list_(
    every: Annotated[
        bool, Option("--all", help=f"Not only the newest {LISTED}. --json always gives all.")
    ] = False,
    as_json: flags.AsJson = False,
) -> None:
    """List the threads."""
    if as_json:
        return print_json(agency.list())
    threads = agency.list(None if every else LISTED + 1)
    if not threads:
        return say('There are no threads yet. Start one with: agency run "TOPIC"')
    if not every and len(threads) > LISTED:
        threads = threads[1:]
        say(f"These are the newest {LISTED}. --all lists the rest.")
    rows = [
        (t.thread, t.status, _topic(t), t.words, dollars(t.usage.cost), local_time(t.updated_at))
        for t in threads
    ]
    return print_table(["Thread", "Status", "~Topic", ">Words", ">Cost", "Updated"], rows)


def _topic(thread: "Thread") -> str:
    topic, origin = short_topic(thread), thread.forked_from
    return f"{topic} (fork of {origin['thread']} at step {origin['step']})" if origin else topic


def show(
    thread: flags.ThreadId,
    step: Annotated[int | None, Option(metavar="N", help="Print the draft as this step left it.")] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Show a thread's status and cost, or one of its snapshots."""
    found = agency.show(thread)
    if step is not None:
        snapshot = agency.snapshot(thread, step)
        say(f"Step {snapshot.step} of thread {found.thread}. {snapshot.summary}", "dim")
        return print_json(vars(found) | vars(snapshot)) if as_json else print_text(snapshot.text)
    if as_json:
        return print_json(found)
    lines = [
        f"Thread {found.thread}: {_topic(found)}",
        f"Status: {found.status}" + (f". {found.reason}" if found.reason else ""),
        f"Ready at: {local_time(found.retry_at)}" if found.retry_at else "",
        f"Words: {found.words:,}, at step {found.step}"
        + (f". Next: {found.next_action}" if found.status != "done" else ""),
        f"File: {found.path}" if found.path else "",
        *(f"Warning: {warning}" for warning in found.warnings),
        report_line(found.report) if found.report else "",
        usage_line(found),
    ]
    print_text("".join(f"{printable(line)}\n" for line in lines if line))
    print_spending(found, stderr=False)
    return say(advice) if found.status != "running" and (advice := what_next(found)) else None


def history(thread: flags.ThreadId, as_json: flags.AsJson = False) -> None:
    """List a thread's steps, oldest first."""
    steps = agency.history(thread)
    if as_json:
        return print_json(steps)
    rows = [(s.step, s.agent, s.summary, s.next_action, s.tokens or "") for s in steps]
    return print_table([">Step", "Agent", "~What changed", "Next", ">Tokens"], rows)


def diff(
    thread: flags.ThreadId,
    steps: Annotated[list[int], Option("--step", metavar="N", help="Give it twice: from, and to.")],
    as_json: flags.AsJson = False,
) -> None:
    """Show what changed between two steps, word by word."""
    if len(steps) != 2:
        raise InputError(f"Give two steps: agency diff --thread {thread} --step A --step B")
    changes = agency.diff(thread, *steps)
    return print_json(changes) if as_json else print_changes(changes)


def print_changes(changes: Sequence["Difference"], *, stderr: bool = False) -> None:
    """In colour on a terminal, and otherwise as [-removed-] and {+added+}."""
    from rich.text import Text

    from agency.runs.wordwise import without_renumbering

    if all(change.kind == "same" for change in changes):
        return say("The text is the same.")
    out, text = console(stderr=stderr), Text()
    for change in without_renumbering(changes):
        words = printable(change.text)
        if change.kind == "same":
            head, tail = words[:CONTEXT].rsplit(" ", 1)[0], words[-CONTEXT:].split(" ", 1)[-1]
            text.append(words if len(words) < 3 * CONTEXT else f"{head}\n…\n{tail}", "dim")
        elif out.color_system and not out.no_color:
            text.append(words, "red strike" if change.kind == "removed" else "green underline")
        else:
            text.append(f"[-{words}-]" if change.kind == "removed" else f"{{+{words}+}}")
    return out.print(text, soft_wrap=True)


def export(
    thread: flags.ThreadId,
    out: Annotated[str, Option(metavar="FILE", help="A .md, .html, .docx or .json file, or - for stdout.")],
    force: flags.Force = False,
    front_matter: flags.FrontMatter = None,
    as_json: flags.AsJson = False,
) -> None:
    """Write a thread's piece, or its draft so far, to a file."""
    from agency.cli.live import View

    if out == "-":
        if as_json or front_matter is not None:
            raise InputError(
                "--out - prints the Markdown as it is. For --json or --front-matter, name a file."
            )
        return print_text(agency.snapshot(thread, watcher=View()).text)
    path = agency.export(thread, out, force=force, front_matter=front_matter, watcher=View())
    return print_json({"thread": thread, "path": str(path)}) if as_json else print_text(f"{path}\n")
