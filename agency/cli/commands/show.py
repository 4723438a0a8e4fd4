"""list, show, history, diff and delete."""

from typing import Annotated, Any

from typer import Option

import agency
from agency.cli import closing
from agency.cli.app import ThreadId, command
from agency.cli.closing import dollars, finish, local_time
from agency.cli.live import View, role
from agency.cli.terminal import Output, print_table, print_text, say
from agency.errors import InputError

LISTED = 40


@command("client")
def list_(
    every: Annotated[bool, Option("--all", help=f"Not only the newest {LISTED}.")] = False, **options: Any
) -> None:
    """List the threads."""
    if Output.as_json:
        finish(agency.list(**options))
    threads = agency.list(None if every else LISTED + 1, **options)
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


def _topic(thread: "agency.Thread") -> str:
    topic, origin = closing.shortened(thread.topic), thread.forked_from
    if thread.translated_from and not origin:
        return f"{topic} (translation of {thread.translated_from})"
    if thread.repurposed_from and not origin:
        return f"{topic} (from {thread.repurposed_from})"
    return f"{topic} (fork of {origin['thread']} at step {origin['step']})" if origin else topic


@command()
def show(
    thread: ThreadId,
    step: Annotated[int | None, Option(metavar="N", help="Print the draft as this step left it.")] = None,
) -> None:
    """Show a thread's status and cost, or its draft at one step."""
    found = agency.show(thread)
    if step is not None:
        snapshot = agency.snapshot(thread, step)
        say(f"Step {snapshot.step} of thread {found.thread}. {snapshot.summary}", "dim")
        print_text(snapshot.text)
        finish(vars(found) | vars(snapshot))
    if Output.as_json:
        finish(found)
    lines = [
        f"Thread {found.thread}: {_topic(found)}",
        f"Client: {found.client}" if found.client else "",
        f"Status: {found.status}" + (f". {found.reason}" if found.reason else ""),
        f"Ready at: {local_time(found.retry_at)}" if found.retry_at else "",
        f"Words: {found.words:,}, at step {found.step}"
        + (f". Next: {found.next_action}" if found.status != "done" else ""),
        f"Searched: {', '.join(found.searched)}" if found.searched else "",
        f"File: {found.path}" if found.path else "",
        *(f"Warning: {warning}" for warning in found.warnings),
        closing.report_line(found.report) if found.report else "",
        closing.usage_line(found),
    ]
    print_text("".join(f"{line}\n" for line in lines if line))
    closing.print_spending(found, stderr=False)
    if found.status != "running" and (advice := closing.what_next(found)):
        say(advice)


@command()
def history(thread: ThreadId) -> None:
    """List a thread's steps, oldest first."""
    steps = agency.history(thread)
    rows = [(s.step, role(s.agent), s.summary, role(s.next_action), s.tokens or "") for s in steps]
    print_table([">Step", "Agent", "~What changed", "Next", ">Tokens"], rows)
    finish(steps)


@command()
def diff(
    thread: ThreadId, step: Annotated[list[int], Option(metavar="N", help="Give it twice: from, and to.")]
) -> None:
    """Show what changed between two steps, word by word."""
    if len(step) != 2:
        raise InputError(f"Give two steps: agency diff --thread {thread} --step A --step B")
    changes = agency.diff(thread, *step)
    return finish(changes) if Output.as_json else closing.print_changes(changes)


@command()
def delete(
    thread: Annotated[str | None, Option(metavar="ID", help="The thread.")] = None,
    older_than: Annotated[float | None, Option(metavar="DAYS", help="Finished threads this old.")] = None,
) -> None:
    """Remove threads and their text from the store. Files that they wrote stay."""
    deleted = agency.delete(thread, older_than=older_than, watcher=View())
    say(f"Deleted: {', '.join(deleted)}" if deleted else "No finished thread is that old.")
    finish({"deleted": deleted})
