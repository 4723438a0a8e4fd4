"""What is said when a thread ends, halts or is shown, and the exit status that goes with it."""

import traceback
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import typer

import agency
from agency.cli import terminal
from agency.cli.live import View
from agency.cli.terminal import Output, complain, print_table, say, warn, with_places, wrapped
from agency.settings import Settings

if TYPE_CHECKING:
    from agency import Difference, Response, Thread, Turn
    from agents.piece.types import Cut

T = TypeVar("T")

CUTS_SHOWN = 3
CONTEXT = 60
EXIT = {"done": 0, "queued": 0, "running": 0, "failed": 1, "waiting": 3, "paused": 75, "stopped": 130}


def followed(call: Callable[..., T], view: View, *arguments: object, **options: object) -> "T | Thread":
    """Call the API under the live view. A failure comes back as a failed thread."""
    try:
        return view.follow(call, *arguments, **options)
    except agency.Failed as failure:
        if failure.thread is None:
            raise agency.AgencyError(
                f"{failure}\nThen carry on with: agency resume --thread {failure.id}"
            ) from failure
        if terminal.debugging():
            traceback.print_exc()
        return failure.thread


def as_turn(result: "Turn | Thread") -> "Turn":
    return result if isinstance(result, agency.Turn) else agency.Turn(result, [])


def close(thread: "Thread", view: View) -> int:
    """Sum up a run on stderr, print its result, and return the exit status."""
    for warning in thread.warnings:
        if warning not in view.said:
            warn(warning)
    if is_a_draft := _is_part_translated(thread):
        complain(f"Thread {thread.thread} is only a draft, since some of it is not translated.")
    elif thread.status == "done":
        _say_done(thread)
    elif thread.status == "failed":
        complain(thread.reason or "It failed.")
    elif thread.status == "paused":
        say(f"Paused: {thread.reason}", "yellow")
    if advice := what_next(thread):
        say(advice)
    # For a script: the piece, or its path, or the id of a thread that went into the background.
    if thread.status == "done" and thread.out == "-":
        terminal.print_text(agency.snapshot(thread.thread).text)
    elif line := {"done": thread.path, "running": thread.thread}.get(thread.status):
        terminal.print_text(f"{line}\n")
    return 1 if is_a_draft else EXIT[thread.status]


def _is_part_translated(thread: "Thread") -> bool:
    if thread.status != "done" or not thread.translated_from:
        return False
    from agents.translator.orders import left_lines

    return bool(left_lines(agency.snapshot(thread.thread).state))


def _say_done(thread: "Thread") -> None:
    say(f"Thread {thread.thread} is done: {thread.words:,} words.", "bold green")
    if thread.report:
        say(report_line(thread.report))
        if thread.report["cut"]:
            _say_cuts(thread.thread)
    if thread.searched:
        say(f"Web search: {', '.join(thread.searched)}.")
    say(usage_line(thread))
    print_spending(thread, stderr=True)


def _say_cuts(id_: str) -> None:
    """Those since it was last finished. The user has read that text, so each of them is named."""
    ends = [step.step for step in agency.history(id_) if step.agent == "notify_user"][-2:-1]

    def cuts_at(step: int | None) -> list["Cut"]:
        """Only the model's are sure to stay in the list. The user can put theirs back."""
        return [cut for cut in agency.snapshot(id_, step).state["piece"]["cuts"] if cut["by"] == "model"]

    cuts = cuts_at(None)[len(cuts_at(ends[0])) if ends else 0 :]
    for cut in cuts if ends else cuts[:CUTS_SHOWN]:
        say(f"  Cut “{shortened(cut['text'])}” ({shortened(cut['reason'].rstrip('.'))})")
    if len(cuts) > CUTS_SHOWN and not ends:
        command = f"agency export --thread {id_} --report --out FILE.html"
        say(f"  And {len(cuts) - CUTS_SHOWN} more. See all with: {command}")


def shortened(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:79]}…"


def print_comments(comments: Iterable["Response"]) -> None:
    for number, each in enumerate(comments, 1):
        about = f" on “{shortened(' '.join(each.anchor.split()))}”" if each.anchor else ""
        say(wrapped(f"\n{number}. {each.author or 'A comment'}{about}: {each.comment}"), "bold")
        say(wrapped(with_places(f"{each.result.capitalize()}: {each.detail}", each.passages)))


def what_next(thread: "Thread") -> str:
    id_, resume = thread.thread, thread.carry_on
    if thread.status == "done":
        return ""
    if Settings.load().keeps_nothing:
        return f"Thread {id_} ends here, since AGENCY_STORE=memory keeps nothing."
    if thread.status == "running":
        return f"Follow it with: agency show --thread {id_}\nStop it with: agency kill --thread {id_}"
    if thread.status == "waiting" and thread.gate:
        waits = f"Thread {id_} waits for your review of the {thread.gate['name']}. Answer with one of:"
        return f'{waits}\n  {resume} --approve\n  {resume} --feedback "what to change"'
    saved = f"Thread {id_} is saved at step {thread.step}, with {thread.words:,} words."
    if thread.retry_at:
        fits = f"The rest of the job, or a day's worth of it, will fit at {local_time(thread.retry_at)}"
        saved = f"{fits}; --wait sleeps until then.\n{saved}"
    return f"{saved} Carry on with: {resume}"


def report_line(report: dict[str, Any]) -> str:
    flagged = f", {report['flagged']} of your own unsupported" if report["flagged"] else ""
    confirmed = f", of which {report['confirmed']} confirmed" if "confirmed" in report else ""
    return (
        f"Claims: {report['claims']}{confirmed} ({report['matched']} matched by code, "
        f"{report['judged']} judged by a model{flagged}).\n"
        f"Sentences repaired: {report['repaired']}, cut: {report['cut']}. "
        f"Copied word for word from sources: {report['copied']:.0%}."
    )


def usage_line(thread: "Thread") -> str:
    usage = thread.usage
    return f"Calls: {usage.calls}. Tokens: {usage.tokens:,}. Estimated cost: {dollars(usage.cost)}."


def print_spending(thread: "Thread", *, stderr: bool) -> None:
    spent = thread.usage.by_agent_and_model
    if rows := [(each.agent, each.model, each.calls, each.tokens, dollars(each.cost)) for each in spent]:
        print_table(["Agent", "~Model", ">Calls", ">Tokens", ">Cost"], rows, stderr=stderr)


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.4f}"


def local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"


def worst(codes: Iterable[int]) -> int:
    """One exit status for several threads: the one that most needs the user."""
    return min(codes, key=[130, 1, 2, 75, 3, 0].index, default=0)


def finish(result: object, code: int = 0) -> NoReturn:
    """End a command. `result` is what --json prints."""
    if Output.as_json:
        terminal.print_json(result)
    raise typer.Exit(code)


def print_changes(changes: Sequence["Difference"], *, stderr: bool = False) -> None:
    """In colour on a terminal, and otherwise as [-removed-] and {+added+}."""
    from rich.text import Text

    if all(change.kind == "same" for change in changes):
        return say("The text is the same.")
    out, text = terminal.console(stderr=stderr), Text()
    for number, change in enumerate(changes, 1):
        words = terminal.printable(change.text)
        if change.kind == "same":
            head = "" if number == 1 else words[:CONTEXT].rsplit(" ", 1)[0] + "\n"
            tail = "" if number == len(changes) else "\n" + words[-CONTEXT:].split(" ", 1)[-1]
            text.append(words if len(words) < 3 * CONTEXT else f"{head}…{tail}", "dim")
        elif out.color_system and not out.no_color:
            text.append(words, "red strike" if change.kind == "removed" else "green underline")
        else:
            text.append(f"[-{words}-]" if change.kind == "removed" else f"{{+{words}+}}")
    return out.print(text, soft_wrap=True)


def close_turn(turn: "Turn", view: View) -> int:
    if turn.thread.status == "done":
        print_changes(turn.changes, stderr=Output.as_json or turn.thread.out == "-")
    return close(turn.thread, view)
