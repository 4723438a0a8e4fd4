"""audit and import."""

from typing import Annotated

from typer import Argument, Option

import agency
from agency.cli import flags
from agency.cli.closing import EXIT, finish
from agency.cli.live import View, watching
from agency.cli.review import see_through
from agency.cli.terminal import dated, place_of, print_text, printable, say, warn
from agents.text.words import counted


def audit(
    pages: Annotated[
        list[str] | None,
        Argument(metavar="[PATH|URL]...", help="Posts, folders or a sitemap. Default: the client's site."),
    ] = None,
    client: flags.Client = None,
    sources: flags.Sources = None,
    out: Annotated[str | None, Option(metavar="FILE", help="Also write a .html or .csv report.")] = None,
    model: flags.Model = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what it will cost, and stop.")] = False,
    wait: flags.Wait = False,
    force: flags.Force = False,
    as_json: flags.AsJson = False,
) -> None:
    """Find what the sources contradict in posts that exist already. Exits 1 if there is any."""
    options = {name: value for name, value in locals().items() if name not in ("pages", "as_json")}
    with watching(View()) as view:
        result = agency.audit(pages or (), **options, watcher=view, stop=view.stop)
    for number, fact in enumerate([] if as_json else result.facts, 1):
        print_text(printable(f"{number}. {_listed(fact)}\n\n"))
    for each in result.unsure:
        warn(f"The model doubts this in {each.page}, and quoted no source: {each.sentence}")
    if not dry_run:
        sentences = counted(sum(len(fact.mentions) for fact in result.facts), "sentence")
        found = f"{sentences} contradicted, about {counted(len(result.facts), 'fact')}"
        say(f"Checked {result.pages - result.pages_left:,} of {counted(result.pages, 'page')}: {found}.")
    if result.pages_unread:
        warn(f"{counted(result.pages_unread, 'more page')} could not be read.")
    if result.reason:
        left = counted(result.pages_left, "page")
        warn(f"{result.reason}\nNot yet covered: {left}. Run the same command to carry on.")
    if result.path:
        say(f"Wrote {result.path}")
    finish(result, 1 if result.facts else EXIT["paused"] if result.reason else 0, as_json=as_json)


def _listed(fact: "agency.ChangedFact") -> str:
    lines = [f"The source says: {fact.now}", f"   Source: {dated(place_of(fact.passage), fact.date)}"]
    if fact.old_passage:
        lines.append(f"   But {dated(place_of(fact.old_passage), fact.old_date)} still says: {fact.old}")
    for each in fact.mentions:
        lines += [f"   {each.page}", f"     It says: {each.sentence}"]
        lines.append(f"     Proposed: {each.proposal or '(remove it)'}")
    return "\n".join(lines)


def import_(
    post: Annotated[str, Argument(metavar="FILE|URL", help="The post.")],
    client: flags.Client = None,
    sources: flags.Sources = None,
    thread: Annotated[str | None, Option("--thread", metavar="ID", help="An id for the new thread.")] = None,
    out: flags.Out = None,
    model: flags.Model = None,
    wait: flags.Wait = False,
    force: flags.Force = False,
    as_json: flags.AsJson = False,
) -> None:
    """Make an existing post a finished thread, so that revise, refresh and the rest work on it."""
    options = {name: value for name, value in locals().items() if name != "as_json"}
    finish(*see_through(agency.import_post, options, as_json=as_json), as_json=as_json)


COMMANDS = (audit, import_)
