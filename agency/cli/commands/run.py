"""The commands that start, carry on and stop a thread."""

from typing import Annotated, Any

from typer import Argument, Option

import agency
from agency.cli.app import ThreadId, command
from agency.cli.closing import close, finish, print_comments, what_next, worst
from agency.cli.live import View
from agency.cli.review import see_through
from agency.cli.terminal import complain, say, with_places
from agency.errors import AgencyError, InputError
from agency.options import OPTIONS


@command(*OPTIONS, "thread", "wait", "detach")
def run(topic: Annotated[str, Argument(metavar="TOPIC", help="What it is about.")], **options: Any) -> None:
    """Write a piece."""
    finish(*see_through(agency.run, topic, **options))


@command("wait", "detach", "model", "max_cost", "max_tokens", "strict", "out", "force")
def resume(
    thread: Annotated[str | None, Option(metavar="ID", help="The thread.")] = None,
    every: Annotated[bool, Option("--all", help="Every stopped, paused, failed or queued thread.")] = False,
    approve: Annotated[bool, Option("--approve", help="Approve what the review showed.")] = False,
    feedback: Annotated[str | None, Option(metavar="TEXT", help="Say what to change in it.")] = None,
    **options: Any,
) -> None:
    """Carry a thread on from its last saved step."""
    if every == (thread is not None):
        raise InputError("Give either --thread ID or --all. See the threads with: agency list")
    if every and (approve or feedback is not None or "out" in options):
        raise InputError("--approve, --feedback and --out are for one thread. Name it with --thread.")
    if every:
        codes = _resume_all(options)
        finish([*map(agency.show, codes)], worst(codes.values()))
    result, code = see_through(agency.resume, thread, approve=approve, feedback=feedback, **options)
    if result.status == "done":
        _say_answers(result.thread)
    finish(result, code)


def _say_answers(thread: str) -> None:
    """What the `revise` or `chat` that was cut short would have said."""
    agents = [step.agent for step in agency.history(thread)]
    if "user" in agents and (comments := agency.comments(thread)):
        print_comments(comments)
    # Only an answer ends a thread without publishing.
    elif agents[-1] == "editor":
        answer = agency.conversation(thread)[-1]
        say(with_places(f"The answer to your last question: {answer['text']}", answer["passages"]))


def _resume_all(options: dict[str, Any]) -> dict[str, int]:
    """The exit status of each thread that was resumed."""
    codes: dict[str, int] = {}
    for thread in agency.list():
        if thread.status == "waiting":
            say(what_next(thread))
        elif thread.status not in ("done", "running") and 130 not in codes.values():
            try:
                _, codes[thread.thread] = see_through(agency.resume, thread.thread, **options)
            except AgencyError as error:
                complain(f"Thread {thread.thread}: {error}")
                codes[thread.thread] = error.exit_code
    if not codes:
        say("No thread needs resuming.")
    return codes


@command()
def kill(
    thread: ThreadId,
    now: Annotated[bool, Option("--now", help="Do not wait for the current call.")] = False,
) -> None:
    """Stop a running thread. It can be resumed."""
    result = agency.kill(thread, now=now)
    say(what_next(result) or f"Thread {result.thread} is done already.")
    finish(result)


@command("model", "wait", "out", "force")
def fork(
    thread: ThreadId,
    step: Annotated[int, Option(metavar="N", help="The step to start from. agency history lists them.")],
    as_thread: Annotated[str | None, Option("--as", metavar="ID", help="The new thread's id.")] = None,
    feedback: Annotated[str | None, Option(metavar="TEXT", help="What to do differently.")] = None,
    **options: Any,
) -> None:
    """Start a new thread from a step of another, and run it."""
    finish(*see_through(agency.fork, thread, step, as_thread=as_thread, feedback=feedback, **options))


@command("client", "sources", "thread", "out", "model", "wait", "force")
def import_(post: Annotated[str, Argument(metavar="FILE|URL", help="The post.")], **options: Any) -> None:
    """Make an existing post a finished thread, which you can revise and refresh."""
    finish(*see_through(agency.import_post, post, **options))


@command("platforms", "posts", "start", "model", "wait")
def repurpose(
    thread: ThreadId,
    to: Annotated[list[str], Option(metavar="FORMAT", help="Such as newsletter or social. Repeatable.")],
    **options: Any,
) -> None:
    """Make pieces in other formats from a finished one, with no new research."""
    threads = (view := View()).follow(agency.repurpose, thread, to, **options)
    finish(threads, worst([close(each, view) for each in threads]))


@command("model", "wait")
def translate(
    thread: ThreadId,
    languages: Annotated[list[str], Option("--language", metavar="L", help="Such as German. Repeatable.")],
    **options: Any,
) -> None:
    """Put a finished piece into other languages, with its figures, links and citations."""
    threads = (view := View()).follow(agency.translate, thread, languages, **options)
    finish(threads, worst([close(each, view) for each in threads]))
