"""export and publish."""

from typing import Annotated, Any

from typer import Option

import agency
from agency.cli.app import ThreadId, command
from agency.cli.closing import finish
from agency.cli.live import View
from agency.cli.terminal import Output, print_text, say
from agency.errors import InputError


@command("citations", "front_matter", "force")
def export(
    thread: ThreadId,
    out: Annotated[str, Option(metavar="FILE", help="A .md, .html, .docx, .pdf, .json or .csv; - prints.")],
    report: Annotated[
        bool | None, Option(help="Make an internal page, with the Editor's report; or quote no source.")
    ] = None,
    template: Annotated[
        str | None, Option(metavar="FILE", help="A Word file whose styles, header and footer a .docx takes.")
    ] = None,
    **options: Any,
) -> None:
    """Write a thread's piece, or its draft so far, to a file."""
    if out == "-":
        if Output.as_json or template or "front_matter" in options:
            raise InputError("--out - prints the Markdown as it is. For other options, name a file.")
        print_text(agency.snapshot(thread, watcher=View(), citations=options.get("citations")).text)
        return
    path = agency.export(thread, out, report=report, template=template, watcher=View(), **options)
    print_text(f"{path}\n")
    finish({"thread": thread, "path": str(path)})


@command()
def publish(
    thread: ThreadId,
    to: Annotated[str, Option(metavar="SITE", help="wordpress or ghost.")],
    force: Annotated[bool, Option("--force", help="Replace a live post, or one edited there.")] = False,
    stale: Annotated[bool, Option("--allow-stale", help="Publish even if its sources changed.")] = False,
) -> None:
    """Send a finished piece to WordPress or Ghost as a draft."""
    post = agency.publish(thread, to, force=force, allow_stale=stale, watcher=View())
    what = "the draft" if post.status == "draft" else f"the post, whose status is still “{post.status}”,"
    if post.staged:
        say(f"Staged the change on {post.site}. Readers see it once someone approves it there.")
    else:
        say(f"Made a draft on {post.site}." if post.created else f"Updated {what} on {post.site}.")
    print_text(f"{post.edit_url}\n")
    finish(post)
