"""run, resume and kill."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

import agency
from agency.cli import flags
from agency.cli.closing import finish, print_comments, what_next, worst
from agency.cli.review import see_through
from agency.cli.terminal import complain, print_json, say, with_places
from agency.errors import AgencyError, InputError


@flags.with_options()
def run(
    topic: Annotated[str, Argument(metavar="TOPIC", help="What to write about.")],
    thread: Annotated[
        str | None, Option(metavar="ID", help="An id of your own. By default, ids count up.")
    ] = None,
    wait: flags.Wait = False,
    detach: flags.Detach = False,
    as_json: flags.AsJson = False,
    **options: Any,
) -> None:
    """Write a piece."""
    options.update(topic=topic, thread=thread, wait=wait, detach=detach)
    finish(*see_through(agency.run, options, as_json=as_json), as_json=as_json)


@flags.with_options("model", "max_cost", "max_tokens", "strict", "out")
def resume(
    thread: Annotated[str | None, Option(metavar="ID", help="The thread.")] = None,
    every: Annotated[
        bool, Option("--all", help="Every thread that is stopped, paused, failed or queued.")
    ] = False,
    approve: Annotated[bool, Option("--approve", help="Approve what the review showed.")] = False,
    feedback: Annotated[str | None, Option(metavar="TEXT", help="Say what to change in it.")] = None,
    wait: flags.Wait = False,
    detach: flags.Detach = False,
    force: flags.Force = False,
    as_json: flags.AsJson = False,
    **options: Any,
) -> None:
    """Carry a thread on from its last saved step."""
    options.update(thread=thread, approve=approve, feedback=feedback, wait=wait, detach=detach, force=force)
    if every == (thread is not None):
        raise InputError("Give either --thread ID or --all. See the threads with: agency list")
    if every and (approve or feedback is not None or options["out"]):
        raise InputError("--approve, --feedback and --out are for one thread. Name it with --thread.")
    if every:
        raise typer.Exit(_resume_all(options, as_json))
    result, code = see_through(agency.resume, options, as_json=as_json)
    if result.status == "done":
        _say_answers(result.thread)
    finish(result, code, as_json=as_json)


def _say_answers(thread: str) -> None:
    """What the `revise` or `chat` that was cut short would have said."""
    agents = [step.agent for step in agency.history(thread)]
    if "user" in agents and (comments := agency.comments(thread)):
        print_comments(comments)
    # Only an answer ends a thread without publishing.
    elif agents[-1] == "editor":
        answer = agency.conversation(thread)[-1]
        say(with_places(f"The answer to your last question: {answer['text']}", answer["passages"]))


def _resume_all(options: dict[str, Any], as_json: bool) -> int:
    codes: dict[str, int] = {}
    for thread in agency.list():
        if thread.status == "waiting":
            say(what_next(thread))
        elif thread.status not in ("done", "running") and 130 not in codes.values():
            try:
                _, codes[thread.thread] = see_through(
                    agency.resume, options | {"thread": thread.thread}, as_json=as_json
                )
            except AgencyError as error:
                complain(f"Thread {thread.thread}: {error}")
                codes[thread.thread] = error.exit_code
    if not codes:
        say("No thread needs resuming.")
    if as_json:
        print_json([agency.show(id_) for id_ in codes])
    return worst(codes.values())


def kill(
    thread: flags.ThreadId,
    now: Annotated[bool, Option("--now", help="Do not wait for the call in flight.")] = False,
    as_json: flags.AsJson = False,
) -> None:
    """Stop a running thread. It can be resumed."""
    result = agency.kill(thread, now=now)
    say(what_next(result) or f"Thread {result.thread} is done already.")
    if as_json:
        print_json(result)


COMMANDS = (run, resume, kill)
