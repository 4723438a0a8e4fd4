"""audit."""

from typing import Annotated, Any

from typer import Argument, Option

import agency
from agency.cli.app import command
from agency.cli.closing import EXIT, finish
from agency.cli.live import View
from agency.cli.terminal import dated, place_of, print_text, say, warn
from agents.text.words import counted


@command("client", "sources", "model", "wait", "force")
def audit(
    pages: Annotated[
        list[str] | None, Argument(metavar="PATH|URL", help="Posts, folders or a sitemap. Or use --client.")
    ] = None,
    out: Annotated[str | None, Option(metavar="FILE", help="Also write a .html or .csv report.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what it will cost, and stop.")] = False,
    **options: Any,
) -> None:
    """Find what the sources contradict in posts that exist already. Exits 1 if there is any."""
    result = View().follow(agency.audit, pages or (), out=out, dry_run=dry_run, **options)
    for number, fact in enumerate(result.facts, 1):
        print_text(f"{number}. {_listed(fact)}\n\n")
    for each in result.unsure:
        warn(f"The model doubts this in {each.page}, and quoted no source: {each.sentence}")
    if not dry_run:
        sentences = counted(sum(len(fact.mentions) for fact in result.facts), "sentence")
        found = f"{sentences} contradicted, about {counted(len(result.facts), 'fact')}"
        found = found if result.facts else "no contradiction was found"
        say(f"Checked {result.pages - result.pages_left:,} of {counted(result.pages, 'page')}: {found}.")
    if result.pages_unread:
        warn(f"{counted(result.pages_unread, 'more page')} could not be read.")
    if result.reason:
        left = counted(result.pages_left, "page")
        warn(f"{result.reason}\nNot yet covered: {left}. Run the same command to carry on.")
    if result.path:
        say(f"Wrote {result.path}")
    finish(result, 1 if result.facts else EXIT["paused"] if result.reason else 0)


def _listed(fact: "agency.ChangedFact") -> str:
    lines = [f"The source says: {fact.now}", f"   Source: {dated(place_of(fact.passage), fact.date)}"]
    if fact.old_passage:
        lines.append(f"   But {dated(place_of(fact.old_passage), fact.old_date)} still says: {fact.old}")
    for each in fact.mentions:
        lines += [f"   {each.page}", f"     It says: {each.sentence}"]
        lines.append(f"     Proposed: {each.proposal or '(remove it)'}")
    return "\n".join(lines)
