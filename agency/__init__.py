"""A content agency that turns a topic and sources into a checked, cited piece.

The functions mirror the commands. Each is imported on first use, so that `import agency` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agency.errors import AgencyError, InputError
    from agency.runs.batches import batch
    from agency.runs.diagram import graph
    from agency.runs.doctor import doctor
    from agency.runs.forking import fork
    from agency.runs.resuming import resume
    from agency.runs.snapshots import diff, export, snapshot
    from agency.runs.standalone import check, search
    from agency.runs.starting import run
    from agency.runs.steering import chat, conversation, revise
    from agency.runs.stopping import delete, kill
    from agency.runs.views import Failed, Thread, history, show
    from agency.runs.views import list_threads as list
    from agency.runs.watching import Stop, Watcher
    from agency.runs.workers import worker

__version__ = "0.1.0"
__all__ = [
    "AgencyError",
    "Failed",
    "InputError",
    "Stop",
    "Thread",
    "Watcher",
    "batch",
    "chat",
    "check",
    "conversation",
    "delete",
    "diff",
    "doctor",
    "export",
    "fork",
    "graph",
    "history",
    "kill",
    "list",
    "resume",
    "revise",
    "run",
    "search",
    "show",
    "snapshot",
    "worker",
]

_MODULES = {
    "errors": ("AgencyError", "InputError"),
    "runs.batches": ("batch",),
    "runs.diagram": ("graph",),
    "runs.doctor": ("doctor",),
    "runs.forking": ("fork",),
    "runs.resuming": ("resume",),
    "runs.snapshots": ("diff", "export", "snapshot"),
    "runs.standalone": ("check", "search"),
    "runs.starting": ("run",),
    "runs.steering": ("chat", "conversation", "revise"),
    "runs.stopping": ("delete", "kill"),
    "runs.views": ("Failed", "Thread", "history", "list", "show"),
    "runs.watching": ("Stop", "Watcher"),
    "runs.workers": ("worker",),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"agency.{module}"), "list_threads" if name == "list" else name)
    raise AttributeError(f"module 'agency' has no attribute {name!r}")
