"""plan, batch and worker."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import agency
from agency.cli.app import command
from agency.cli.closing import EXIT, dollars, finish, local_time, shortened, what_next, worst
from agency.cli.live import View
from agency.cli.terminal import Output, print_table, print_text, say
from agency.options import OPTIONS

Jobs = Annotated[int, Option(metavar="N", help="How many threads run at once.")]


@command("model", "force")
def plan(
    client: Annotated[str, Option(metavar="NAME", help="A client, by name or as a TOML file.")],
    pieces: Annotated[int, Option(metavar="N", help="How many topics, up to 40.")] = 8,
    start: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="By default, next Monday.")] = None,
    search_data: Annotated[
        str | None, Option(metavar="FILE", help="Search Console's export: the zip, its folder or a CSV.")
    ] = None,
    out: Annotated[str, Option(metavar="FILE.csv", help="The calendar to write.")] = "calendar.csv",
    **options: Any,
) -> None:
    """Propose a month of topics for a client, as a calendar that batch runs."""
    options.update(pieces=pieces, start=start, search_data=search_data, out=out)
    result = View().follow(agency.plan, client, **options)
    parts = {
        "To write": [f"{p.date}  {p.topic} ({p.format})\n    {p.why}" for p in result.pieces],
        "To update": [f"{u.title} ({u.page})\n    {u.why}" for u in result.updates],
        "To ask the client": [f"{q.topic}\n    {q.question}" for q in result.questions],
    }
    print_text("\n".join("\n  ".join([f"{name}:", *own]) + "\n" for name, own in parts.items() if own))
    if result.path:
        say(f"Wrote {result.path}. Change what you like, then run: agency batch {shlex.quote(out)}")
    finish(result)


@command(*OPTIONS, "wait")
def batch(
    file: Annotated[str, Argument(metavar="FILE", help="A CSV of run's options, or one topic on each line.")],
    jobs: Jobs = 1,
    queue: Annotated[bool, Option("--queue", help="Leave the work to workers. Needs Postgres.")] = False,
    out: Annotated[str | None, Option(metavar="FOLDER", help="Where the pieces go.")] = None,
    **options: Any,
) -> None:
    """Write a piece for each row of a file. Run it again to finish what is left."""
    results = (view := View(many=True)).follow(agency.batch, file, jobs=jobs, queue=queue, out=out, **options)
    threads = [result.thread for result in results]
    rows = [(result.row, *_cells(result.thread)) for result in results]
    print_table([">Row", "Thread", "Status", ">Words", ">Cost", "~Piece"], rows, stderr=Output.as_json)
    costs = [thread.usage.cost for thread in threads]
    done, tokens = sum(t.status == "done" for t in threads), sum(t.usage.tokens for t in threads)
    total = dollars(None if None in costs else sum(filter(None, costs)))
    say(f"{done} of {len(threads)} done. Tokens: {tokens:,}. Estimated cost: {total}.", "bold")
    _say_remarks(threads, view)
    if unfinished := [t for t in threads if t.status not in ("done", "waiting")]:
        if moment := min((t.retry_at for t in unfinished if t.retry_at), default=None):
            say(f"The quota will cover the next piece at {local_time(moment)}; --wait sleeps until then.")
        fetch = "Start workers with: agency worker\nRun this command again to fetch what they finish."
        say(fetch if queue else "Run the same command again to carry on.")
    codes = [1 if t.reason and t.status != "paused" else EXIT[t.status] for t in threads]
    finish([{"row": r.row, **vars(r.thread)} for r in results], 130 if view.stop.asked else worst(codes))


def _cells(thread: "agency.Thread") -> list[object]:
    """The last is its file, or else its topic: 80 columns have no room for both."""
    name = shortened(thread.topic)
    if thread.path and thread.status == "done":
        path = Path(thread.path)
        name = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return [thread.thread, thread.status, thread.words, dollars(thread.usage.cost), name]


def _say_remarks(threads: Sequence["agency.Thread"], view: View) -> None:
    """A remark that many threads share, such as a spent quota, is made once."""
    remarks: dict[str, list[str]] = {}
    for thread in threads:
        for remark in filter(None, [*(w for w in thread.warnings if w not in view.said), thread.reason]):
            remarks.setdefault(remark, []).append(thread.thread)
    for remark, ids in remarks.items():
        say(f"Thread{'s' if len(ids) > 1 else ''} {', '.join(ids)}: {remark}", "yellow")
    for thread in threads:
        if thread.status == "waiting":
            say(what_next(thread))


@command()
def worker(jobs: Jobs = 1) -> None:
    """Run queued threads until stopped. Needs Postgres."""
    view = View(many=True)
    view.under_way = True
    finish({"finished": view.follow(agency.worker, jobs=jobs)}, EXIT["stopped"])
