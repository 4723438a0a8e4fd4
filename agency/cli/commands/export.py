"""export and publish."""

from typing import Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.live import View
from agency.cli.terminal import print_json, print_text, say
from agency.errors import InputError


def export(
    thread: flags.ThreadId,
    out: Annotated[str, Option(metavar="FILE", help="A .md, .html, .docx, .pdf, .json or .csv; - prints.")],
    force: flags.Force = False,
    front_matter: flags.FrontMatter = None,
    citations: flags.Citations = None,
    report: Annotated[
        bool | None,
        Option(
            "--report/--no-report",
            help="Make an internal page, with the Editor's report and your files; or quote nothing.",
        ),
    ] = None,
    template: Annotated[
        str | None, Option(metavar="FILE", help="A Word file whose styles, header and footer a .docx takes.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Write a thread's piece, or its draft so far, to a file."""
    if out == "-":
        if as_json or template or front_matter is not None:
            raise InputError("--out - prints the Markdown as it is. For other options, name a file.")
        return print_text(agency.snapshot(thread, watcher=View(), citations=citations).text)
    path = agency.export(
        thread,
        out,
        force=force,
        front_matter=front_matter,
        watcher=View(),
        citations=citations,
        report=report,
        template=template,
    )
    return print_json({"thread": thread, "path": str(path)}) if as_json else print_text(f"{path}\n")


def publish(
    thread: flags.ThreadId,
    to: Annotated[str, Option(metavar="SITE", help="wordpress or ghost.")],
    force: Annotated[
        bool, Option("--force", help="Replace the text of a post that is live or was edited on the site.")
    ] = False,
    allow_stale: Annotated[
        bool, Option("--allow-stale", help="Publish it although its sources have changed under it.")
    ] = False,
    as_json: flags.AsJson = False,
) -> None:
    """Send a finished piece to WordPress or Ghost as a draft."""
    post = agency.publish(thread, to, force=force, allow_stale=allow_stale, watcher=View())
    what = "the draft" if post.status == "draft" else f"the post, whose status is still “{post.status}”,"
    if post.staged:
        say(f"Staged the change on {post.site}. Readers see it once someone approves it there.")
    else:
        say(f"Made a draft on {post.site}." if post.created else f"Updated {what} on {post.site}.")
    return print_json(post) if as_json else print_text(f"{post.edit_url}\n")


COMMANDS = (export, publish)
