"""list, show, history, diff and delete."""

from typing import Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.closing import (
    dollars,
    local_time,
    print_changes,
    print_spending,
    report_line,
    shortened,
    usage_line,
    what_next,
)
from agency.cli.live import View
from agency.cli.terminal import print_json, print_table, print_text, printable, say
from agency.errors import InputError

LISTED = 40


def list_(
    every: Annotated[
        bool, Option("--all", help=f"Not only the newest {LISTED}. --json always gives all.")
    ] = False,
    client: flags.Client = None,
    as_json: flags.AsJson = False,
) -> None:
    """List the threads."""
    if as_json:
        return print_json(agency.list(client=client))
    threads = agency.list(None if every else LISTED + 1, client=client)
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
    topic, origin = shortened(thread.topic), thread.forked_from
    if thread.translated_from and not origin:
        return f"{topic} (translation of {thread.translated_from})"
    if thread.repurposed_from and not origin:
        return f"{topic} (from {thread.repurposed_from})"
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
        f"Client: {found.client}" if found.client else "",
        f"Status: {found.status}" + (f". {found.reason}" if found.reason else ""),
        f"Ready at: {local_time(found.retry_at)}" if found.retry_at else "",
        f"Words: {found.words:,}, at step {found.step}"
        + (f". Next: {found.next_action}" if found.status != "done" else ""),
        f"Searched: {', '.join(found.searched)}" if found.searched else "",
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


def delete(
    thread: Annotated[str | None, Option(metavar="ID", help="The thread.")] = None,
    older_than: Annotated[
        float | None, Option(metavar="DAYS", help="Every finished thread untouched for so long.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Remove threads and their text from the store. Files that they wrote stay."""
    deleted = agency.delete(thread, older_than=older_than, watcher=View())
    say(f"Deleted: {', '.join(deleted)}" if deleted else "No finished thread that old was there to delete.")
    if as_json:
        print_json({"deleted": deleted})


COMMANDS = (list_, show, history, diff, delete)
