"""publish."""

from typing import Annotated

from typer import Option

import agency
from agency.cli import flags
from agency.cli.terminal import print_json, print_text, say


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
    from agency.cli.live import View

    post = agency.publish(thread, to, force=force, allow_stale=allow_stale, watcher=View())
    what = "the draft" if post.status == "draft" else f"the post, whose status is still “{post.status}”,"
    if post.staged:
        say(f"Staged the change on {post.site}. Readers see it once someone approves it there.")
    else:
        say(f"Made a draft on {post.site}." if post.created else f"Updated {what} on {post.site}.")
    return print_json(post) if as_json else print_text(f"{post.edit_url}\n")


COMMANDS = (publish,)
