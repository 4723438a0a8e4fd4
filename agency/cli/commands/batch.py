"""plan, batch and worker."""

import shlex
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import agency
from agency.cli import flags
from agency.cli.closing import EXIT, dollars, finish, local_time, shortened, what_next, worst
from agency.cli.live import View, watching
from agency.cli.terminal import print_json, print_table, print_text, say


def plan(
    client: Annotated[str, Option(metavar="NAME", help="A client, by name or as a TOML file.")],
    pieces: Annotated[int, Option(metavar="N", help="How many topics, up to 40.")] = 8,
    start: Annotated[
        str | None, Option(metavar="DATE", help="The first day, as YYYY-MM-DD. By default, next Monday.")
    ] = None,
    search_data: Annotated[
        str | None, Option(metavar="FILE", help="Search Console's export: the zip, its folder or a CSV.")
    ] = None,
    out: Annotated[str, Option(metavar="FILE.csv", help="The calendar to write.")] = "calendar.csv",
    model: flags.Model = None,
    force: flags.Force = False,
    as_json: flags.AsJson = False,
) -> None:
    """Propose a month of topics for a client, as a calendar that batch runs."""
    options = {name: value for name, value in locals().items() if name != "as_json"}
    with watching(View()) as view:
        result = agency.plan(**options, watcher=view, stop=view.stop)
    parts = {
        "To write": [f"{p.date}  {p.topic} ({p.format})\n    {p.why}" for p in result.pieces],
        "To update": [f"{u.title} ({u.page})\n    {u.why}" for u in result.updates],
        "To ask the client": [f"{q.topic}\n    {q.question}" for q in result.questions],
    }
    if as_json:
        print_json(result)
    else:
        print_text("\n".join("\n  ".join([f"{name}:", *own]) + "\n" for name, own in parts.items() if own))
    if result.path:
        say(f"Wrote {result.path}. Change what you like, then run: agency batch {shlex.quote(out)}")


Jobs = Annotated[int, Option(metavar="N", help="How many threads run at once.")]


@flags.with_options()
def batch(
    file: Annotated[
        str, Argument(metavar="FILE", help="A CSV whose columns are options of run, or a topic a line.")
    ],
    jobs: Jobs = 1,
    queue: Annotated[
        bool, Option("--queue", help="Leave the work to `agency worker`. Needs Postgres.")
    ] = False,
    wait: flags.Wait = False,
    out: Annotated[str | None, Option(metavar="FOLDER", help="Where the pieces go.")] = None,
    as_json: flags.AsJson = False,
    **options: Any,
) -> None:
    """Write a piece for each row of a file. Run it again to finish what is left."""
    options.update(jobs=jobs, queue=queue, wait=wait, out=out)
    with watching(View(many=True)) as view:
        results = agency.batch(file, **options, watcher=view, stop=view.stop)
    threads = [result.thread for result in results]
    _print_results(results, stderr=as_json)
    costs = [thread.usage.cost for thread in threads]
    done, tokens = sum(t.status == "done" for t in threads), sum(t.usage.tokens for t in threads)
    total = dollars(None if None in costs else sum(filter(None, costs)))
    say(f"{done} of {len(threads)} done. Tokens: {tokens:,}. Estimated cost: {total}.", "bold")
    _say_remarks(threads, view.said)
    if unfinished := [t for t in threads if t.status not in ("done", "waiting")]:
        if moment := min((t.retry_at for t in unfinished if t.retry_at), default=None):
            say(f"The quota will cover the next piece at {local_time(moment)}; --wait sleeps until then.")
        say(
            "Start workers with: agency worker\nRun this command again to fetch what they finish."
            if queue
            else "Run the same command again to carry on."
        )
    codes = [1 if t.reason and t.status != "paused" else EXIT[t.status] for t in threads]
    code = 130 if view.stop.asked else worst(codes)
    finish([{"row": r.row, **vars(r.thread)} for r in results], code, as_json=as_json)


def _print_results(results: Sequence["agency.Result"], *, stderr: bool) -> None:
    rows = [
        (
            r.row,
            r.thread.thread,
            r.thread.status,
            r.thread.words,
            dollars(r.thread.usage.cost),
            _name(r.thread),
        )
        for r in results
    ]
    print_table([">Row", "Thread", "Status", ">Words", ">Cost", "~Piece"], rows, stderr=stderr)


def _name(thread: "agency.Thread") -> str:
    """Its file, or else its topic: 80 columns have no room for both."""
    if thread.path and thread.status == "done":
        path = Path(thread.path)
        return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return shortened(thread.topic)


def _say_remarks(threads: Sequence["agency.Thread"], said: Collection[str]) -> None:
    """A remark that many threads share, such as a spent quota, is made once."""
    remarks: dict[str, list[str]] = {}
    for thread in threads:
        for remark in filter(None, [*(w for w in thread.warnings if w not in said), thread.reason]):
            remarks.setdefault(remark, []).append(thread.thread)
    for remark, ids in remarks.items():
        say(f"Thread{'s' if len(ids) > 1 else ''} {', '.join(ids)}: {remark}", "yellow")
    for thread in threads:
        if thread.status == "waiting":
            say(what_next(thread))


def worker(jobs: Jobs = 1, as_json: flags.AsJson = False) -> None:
    """Run queued threads until stopped. Needs Postgres."""
    with watching(View(many=True)) as view:
        view.under_way = True
        finished = agency.worker(jobs=jobs, watcher=view, stop=view.stop)
    finish({"finished": finished}, EXIT["stopped"], as_json=as_json)


COMMANDS = (plan, batch, worker)
