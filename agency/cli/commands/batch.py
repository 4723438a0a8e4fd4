"""batch and worker."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import agency
from agency.cli import flags
from agency.cli.closing import EXIT, dollars, local_time, short_topic, what_next, worst
from agency.cli.commands.run import finish
from agency.cli.terminal import print_table, say

if TYPE_CHECKING:
    from agency.api.batch import Result
    from agency.runs.views import Thread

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
    from agency.cli.live import View, watching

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


def _print_results(results: Sequence["Result"], *, stderr: bool) -> None:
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


def _name(thread: "Thread") -> str:
    """Its file, or else its topic: 80 columns have no room for both."""
    if thread.path and thread.status == "done":
        path = Path(thread.path)
        return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return short_topic(thread)


def _say_remarks(threads: Sequence["Thread"], said: Collection[str]) -> None:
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
    from agency.cli.live import View, watching

    with watching(View(many=True)) as view:
        view.under_way = True
        finished = agency.worker(jobs=jobs, watcher=view, stop=view.stop)
    finish({"finished": finished}, EXIT["stopped"], as_json=as_json)


COMMANDS = (batch, worker)
