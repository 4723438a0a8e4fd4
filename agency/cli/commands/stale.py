"""stale and refresh."""

import shlex
from typing import Annotated, Any

from typer import Option

import agency
from agency.cli.app import command
from agency.cli.closing import as_turn, close_turn, finish, followed, worst
from agency.cli.live import View
from agency.cli.terminal import complain, dated, print_text, say, warn

OneThread = Annotated[str | None, Option("--thread", metavar="ID", help="One piece.")]
OfAClient = Annotated[str | None, Option("--client", metavar="NAME", help="All of a client's pieces.")]


@command("model")
def stale(thread: OneThread = None, client: OfAClient = None, **options: Any) -> None:
    """List the sentences that their sources no longer support, and exit 1 if there are any."""
    pieces = agency.stale(thread, client=client, reporter=View(), **options)
    behind = [piece for piece in pieces if piece.sentences]
    for piece in behind:
        print_text(_listed(piece))
    unreachable = {each.source: each.reason for piece in pieces for each in piece.unreachable}
    for source, reason in unreachable.items():
        ids = ", ".join(p.thread for p in pieces if any(each.source == source for each in p.unreachable))
        warn(f"Unreachable, so not compared for thread {ids}. {reason}")
    unfinished = [piece for piece in pieces if piece.unfinished]
    for piece in unfinished:
        warn(f"Thread {piece.thread} was left half way, and may be stale. Finish it: {piece.unfinished}")
    if any(each.ruling == "unsure" for piece in behind for each in piece.sentences):
        say("What may be stale lies near a change, and no model has ruled on it. --model names one that can.")
    if behind:
        scope = f"--client {shlex.quote(client)}" if client else "--all"
        scope = scope if behind[1:] else f"--thread {behind[0].thread}"
        say(f"Stale pieces: {len(behind)} of {len(pieces)}. Mend them with: agency refresh {scope}")
    elif not unfinished:
        say(f"Nothing {'that could be read ' * bool(unreachable)}is stale. Pieces compared: {len(pieces)}.")
    finish(pieces, 1 if behind or unfinished else 0)


def _listed(piece: "agency.Staleness") -> str:
    lines = [f"Thread {piece.thread}: {piece.topic}" + (f" ({piece.path})" if piece.path else "")]
    for each in piece.sentences:
        remarks = ", your own words" * each.own + ", may be stale" * (each.ruling == "unsure")
        lines += [
            f"  In {each.place}{remarks}: {each.text}",
            f"    Source: {dated(each.source, each.new_date)}",
        ]
        lines += [f"    Was: {each.old}"] if each.old and not each.old_source else []
        lines += [f"    Now: {each.new or '(gone)'}"] if each.new or each.ruling != "unsure" else []
        if each.old_source:
            lines.append(f"    But {dated(each.old_source, each.old_date)} still says: {each.old}")
    return "\n".join(lines) + "\n\n"


@command("model", "wait", "force")
def refresh(
    thread: OneThread = None,
    client: OfAClient = None,
    every: Annotated[bool, Option("--all", help="Every finished piece.")] = False,
    **options: Any,
) -> None:
    """Rewrite the sentences whose sources have changed, and no others."""
    view, codes = View(), []
    result = followed(agency.refresh, view, thread, client=client, every=every, **options)
    turns = result if isinstance(result, list) else [as_turn(result)]
    for turn in turns:
        if turn.thread.status == "done" and turn.thread.reason:
            complain(f"Thread {turn.thread.thread}: {turn.thread.reason}")
            codes.append(1)
        else:
            codes.append(close_turn(turn, view))
    if not turns:
        say("Nothing is stale.")
    finish([vars(turn.thread) | {"changes": turn.changes} for turn in turns], worst(codes))
