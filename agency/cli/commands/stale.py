"""stale and refresh."""

import shlex
from typing import Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.closing import as_turn, close_turn, finish, followed, worst
from agency.cli.live import View
from agency.cli.terminal import complain, dated, print_text, printable, say, warn

OneThread = Annotated[str | None, Option("--thread", metavar="ID", help="One piece.")]
OfAClient = Annotated[str | None, Option("--client", metavar="NAME", help="All of a client's pieces.")]


def stale(
    thread: OneThread = None,
    client: OfAClient = None,
    model: flags.Model = None,
    as_json: flags.AsJson = False,
) -> None:
    """List the sentences that their sources no longer support, and exit 1 if there are any."""
    pieces = agency.stale(thread, client=client, model=model, reporter=View())
    behind = [piece for piece in pieces if piece.sentences]
    for piece in [] if as_json else behind:
        print_text(printable(_listed(piece)))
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
        scope = (
            f"--thread {behind[0].thread}"
            if not behind[1:]
            else f"--client {shlex.quote(client)}"
            if client
            else "--all"
        )
        say(f"Stale pieces: {len(behind)} of {len(pieces)}. Mend them with: agency refresh {scope}")
    elif not unfinished:
        say(f"Nothing {'that could be read ' * bool(unreachable)}is stale. Pieces compared: {len(pieces)}.")
    finish(pieces, 1 if behind or unfinished else 0, as_json=as_json)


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


def refresh(
    thread: OneThread = None,
    client: OfAClient = None,
    every: Annotated[bool, Option("--all", help="Every finished piece.")] = False,
    model: flags.Model = None,
    wait: flags.Wait = False,
    force: flags.Force = False,
    as_json: flags.AsJson = False,
) -> None:
    """Rewrite the sentences whose sources have changed, and no others."""
    options = {name: value for name, value in locals().items() if name != "as_json"}
    view, codes = View(), []
    result = followed(agency.refresh, view, **options)
    turns = result if isinstance(result, list) else [as_turn(result)]
    for turn in turns:
        if turn.thread.status == "done" and turn.thread.reason:
            complain(f"Thread {turn.thread.thread}: {turn.thread.reason}")
            codes.append(1)
        else:
            codes.append(close_turn(turn, as_json=as_json, said=view.said))
    if not turns:
        say("Nothing is stale.")
    finish([vars(turn.thread) | {"changes": turn.changes} for turn in turns], worst(codes), as_json=as_json)


COMMANDS = (stale, refresh)
