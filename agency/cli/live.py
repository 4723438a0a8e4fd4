"""Following a run: a live view on a terminal, and plain lines in a pipe."""

import inspect
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, TypeVar

from agency.cli.terminal import console, printable, say, warn
from agency.runs.watching import Activity, Stop, Watcher

if TYPE_CHECKING:
    from rich.console import RenderableType

T = TypeVar("T")

AGENTS = {"wait_for_user": "Review", "notify_user": "Finish", "user": "You"}
SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
SHORTEST_WAIT_TOLD = 1.5
LINE_EVERY_SECONDS = 5


def role(agent: str) -> str:
    return AGENTS.get(agent, agent.capitalize())


def clock(seconds: float) -> str:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


class View(Watcher):
    """With `many`, threads run side by side and only their ends get a line. With `quiet`, steps get none."""

    def __init__(self, *, many: bool = False, quiet: bool = False) -> None:
        self.stop = Stop()
        self.said: set[str] = set()
        self.under_way = False
        self._many, self._quiet = many, quiet
        self._lock = threading.Lock()
        self._began = time.monotonic()
        self._active: dict[str, Activity] = {}
        self._ended: set[str] = set()
        self._expected = 0
        self._headed = ""
        self._wait = (0.0, "")
        self._bar: tuple[str, int, int] | None = None
        self._bar_told = self._began

    def follow(self, function: Callable[..., T], *arguments: object, **options: object) -> T:
        """Call the API under this view. Ctrl-C, SIGTERM and a closed terminal ask it to stop."""
        from rich.live import Live

        def on_signal(*_: object) -> None:
            if not self.under_way:
                raise KeyboardInterrupt
            self.stop.request()

        runs_threads = "watcher" in inspect.signature(function).parameters
        options |= {"watcher": self, "stop": self.stop} if runs_threads else {"reporter": self}
        numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
        with ExitStack() as stack:
            # nohup ignores SIGHUP so that the run outlives its terminal.
            for number in numbers:
                if number == signal.SIGINT or signal.getsignal(number) is not signal.SIG_IGN:
                    stack.callback(signal.signal, number, signal.signal(number, on_signal))
            if (screen := console(stderr=True)).is_terminal:
                live = Live(self, console=screen, transient=True, refresh_per_second=8, redirect_stdout=False)
                stack.enter_context(live)
            return function(*arguments, **options)

    def _is_news(self, message: str) -> bool:
        with self._lock:
            known = message in self.said
            self.said.add(message)
        return not known

    def note(self, message: str) -> None:
        if self._is_news(message):
            say(message, "cyan")

    def warn(self, message: str) -> None:
        if self._is_news(message):
            warn(message)

    def progress(self, label: str, done: int, total: int) -> None:
        self._bar = (label, done, total) if done < total else None
        is_due = time.monotonic() > self._bar_told + LINE_EVERY_SECONDS
        if self._bar and is_due and not console(stderr=True).is_terminal:
            self._bar_told = time.monotonic()
            say(f"{label}: {done / total:.0%}")

    def expecting(self, threads: int) -> None:
        self._expected, self.under_way = threads, True

    def started(self, thread: str) -> None:
        self.under_way = True
        self._ended.discard(thread)
        if not self._expected and not self._quiet:
            self._head(thread)

    def _head(self, thread: str) -> None:
        self._headed = thread
        say(f"Thread {thread}", "bold")

    def working(self, activity: Activity) -> None:
        self.under_way = True
        self._active[activity.thread] = activity

    def estimated(self, line: str) -> None:
        if not (self._many or self._quiet):
            self.note(line)

    def stepped(self, thread: str, step: int, agent: str, summary: str) -> None:
        if not (self._many or self._quiet):
            if thread != self._headed:
                self._head(thread)
            say(f"{step:>3}  {role(agent):<10}  {summary}", "dim")

    def waiting(self, seconds: float, reason: str) -> None:
        if seconds >= SHORTEST_WAIT_TOLD:
            self._wait = (time.monotonic() + seconds, reason)
            if not console(stderr=True).is_terminal:
                say(f"Waiting {clock(seconds)} for {reason}")

    def ended(self, thread: str, status: str) -> None:
        with self._lock:
            self._active.pop(thread, None)
            is_news = thread not in self._ended
            self._ended.add(thread)
            count = f" ({len(self._ended)} of {self._expected})" if self._expected else ""
        if self._many and is_news:
            say(f"Thread {thread}: {status}{count}")

    def __rich__(self) -> "RenderableType":
        from rich.console import Group
        from rich.text import Text

        lines: list[RenderableType] = []
        spinner, elapsed = SPINNER[int(time.monotonic() * 8) % len(SPINNER)], time.monotonic() - self._began
        for now in list(self._active.values()):
            who = (f"{now.thread}: " if self._many else "") + role(now.agent)
            place = now.section and f" on {now.section}"
            facts = f"  {now.words:,} of {now.target:,} words · {now.tokens:,} tokens · {clock(elapsed)}"
            lines.append(Text.assemble(f"{spinner} ", (who, "bold"), place, (facts, "dim")))
        if (left := self._wait[0] - time.monotonic()) > 0:
            lines.append(Text(printable(f"  Waiting {clock(left)} for {self._wait[1]}"), "yellow"))
        if bar := self._bar:
            lines.append(_bar(*bar, f"{bar[1] / bar[2]:.0%}"))
        if self._expected:
            done = len(self._ended)
            lines.append(_bar("Batch", done, self._expected, f"{done} of {self._expected}"))
        return Group(*lines)


def _bar(label: str, done: int, total: int, count: str) -> "RenderableType":
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    row = Table.grid(padding=(0, 1))
    row.add_row(printable(label), ProgressBar(total, done, width=30), count)
    return row
