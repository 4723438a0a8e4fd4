"""A content agency that turns a topic and sources into a checked, cited piece.

The functions mirror the commands. Each is imported on first use, so that `import agency` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agency.api.audit import audit
    from agency.api.batch import Result, batch
    from agency.api.check import Claim, check
    from agency.api.client import add_client, client, list_clients, remove_client
    from agency.api.delete import delete
    from agency.api.doctor import Finding, doctor
    from agency.api.export import export
    from agency.api.fork import fork
    from agency.api.graph import graph
    from agency.api.import_post import import_post
    from agency.api.kill import kill
    from agency.api.learn import learn
    from agency.api.plan import plan
    from agency.api.publish import Published, publish
    from agency.api.repurpose import repurpose
    from agency.api.resume import resume
    from agency.api.revise import Said, chat, comments, conversation, revise
    from agency.api.run import run
    from agency.api.search import search
    from agency.api.show import Step, history, show
    from agency.api.show import list_threads as list
    from agency.api.snapshot import Snapshot, diff, snapshot
    from agency.api.stale import refresh, stale
    from agency.api.translate import translate
    from agency.api.worker import worker
    from agency.audits.findings import Audit, ChangedFact, Mention
    from agency.briefs.client_file import Client
    from agency.errors import AgencyError, InputError
    from agency.render.edits.differences import Difference
    from agency.reporter import Reporter
    from agency.revisions.outcomes import Response, Turn
    from agency.revisions.staleness import Staleness, StaleSentence, Unreachable
    from agency.runs.views import Failed, Spending, Thread, Usage
    from agency.runs.watching import Activity, Stop, Watcher
    from agents.corrections import Correction
    from agents.planner.learning import LearnedRule
    from agents.planner.topics import ClientQuestion, ContentPlan, PageUpdate, PlannedPiece
    from agents.ports import Passage

__version__ = "0.3.0"
__all__ = [
    "Activity",
    "AgencyError",
    "Audit",
    "ChangedFact",
    "Claim",
    "Client",
    "ClientQuestion",
    "ContentPlan",
    "Correction",
    "Difference",
    "Failed",
    "Finding",
    "InputError",
    "LearnedRule",
    "Mention",
    "PageUpdate",
    "Passage",
    "PlannedPiece",
    "Published",
    "Reporter",
    "Response",
    "Result",
    "Said",
    "Snapshot",
    "Spending",
    "StaleSentence",
    "Staleness",
    "Step",
    "Stop",
    "Thread",
    "Turn",
    "Unreachable",
    "Usage",
    "Watcher",
    "add_client",
    "audit",
    "batch",
    "chat",
    "check",
    "client",
    "comments",
    "conversation",
    "delete",
    "diff",
    "doctor",
    "export",
    "fork",
    "graph",
    "history",
    "import_post",
    "kill",
    "learn",
    "list",
    "list_clients",
    "plan",
    "publish",
    "refresh",
    "remove_client",
    "repurpose",
    "resume",
    "revise",
    "run",
    "search",
    "show",
    "snapshot",
    "stale",
    "translate",
    "worker",
]

_MODULES = {
    "agency.api.audit": ("audit",),
    "agency.api.batch": ("Result", "batch"),
    "agency.api.check": ("Claim", "check"),
    "agency.api.client": ("add_client", "client", "list_clients", "remove_client"),
    "agency.api.delete": ("delete",),
    "agency.api.doctor": ("Finding", "doctor"),
    "agency.api.export": ("export",),
    "agency.api.fork": ("fork",),
    "agency.api.graph": ("graph",),
    "agency.api.import_post": ("import_post",),
    "agency.api.kill": ("kill",),
    "agency.api.learn": ("learn",),
    "agency.api.plan": ("plan",),
    "agency.api.publish": ("Published", "publish"),
    "agency.api.repurpose": ("repurpose",),
    "agency.api.resume": ("resume",),
    "agency.api.revise": ("Said", "chat", "comments", "conversation", "revise"),
    "agency.api.run": ("run",),
    "agency.api.search": ("search",),
    "agency.api.show": ("Step", "history", "list", "show"),
    "agency.api.snapshot": ("Snapshot", "diff", "snapshot"),
    "agency.api.stale": ("refresh", "stale"),
    "agency.api.translate": ("translate",),
    "agency.api.worker": ("worker",),
    "agency.audits.findings": ("Audit", "ChangedFact", "Mention"),
    "agency.briefs.client_file": ("Client",),
    "agency.errors": ("AgencyError", "InputError"),
    "agency.render.edits.differences": ("Difference",),
    "agency.reporter": ("Reporter",),
    "agency.revisions.outcomes": ("Response", "Turn"),
    "agency.revisions.staleness": ("StaleSentence", "Staleness", "Unreachable"),
    "agency.runs.views": ("Failed", "Spending", "Thread", "Usage"),
    "agency.runs.watching": ("Activity", "Stop", "Watcher"),
    "agents.corrections": ("Correction",),
    "agents.planner.learning": ("LearnedRule",),
    "agents.planner.topics": ("ClientQuestion", "ContentPlan", "PageUpdate", "PlannedPiece"),
    "agents.ports": ("Passage",),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), "list_threads" if name == "list" else name)
    raise AttributeError(f"module 'agency' has no attribute {name!r}")
