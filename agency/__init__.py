"""A content agency that turns a topic and sources into a checked, cited piece.

The functions mirror the commands. Each is imported on first use, so that `import agency` is instant.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

# The one list of public names. Type checkers read it as imports, and `__getattr__` as a table.
if TYPE_CHECKING:
    # isort: off
    from agency.api.audit import audit as audit
    from agency.api.batch import Result as Result, batch as batch
    from agency.api.check import Claim as Claim, check as check
    from agency.api.client import (
        add_client as add_client,
        client as client,
        list_clients as list_clients,
        remove_client as remove_client,
    )
    from agency.api.delete import delete as delete
    from agency.api.doctor import Finding as Finding, doctor as doctor
    from agency.api.export import export as export
    from agency.api.fork import fork as fork
    from agency.api.graph import graph as graph
    from agency.api.import_post import import_post as import_post
    from agency.api.kill import kill as kill
    from agency.api.learn import learn as learn
    from agency.api.list import list as list
    from agency.api.plan import plan as plan
    from agency.api.publish import Published as Published, publish as publish
    from agency.api.repurpose import repurpose as repurpose
    from agency.api.resume import resume as resume
    from agency.api.revise import (
        Said as Said,
        chat as chat,
        comments as comments,
        conversation as conversation,
        revise as revise,
    )
    from agency.api.run import run as run
    from agency.api.search import search as search
    from agency.api.show import Step as Step, history as history, show as show
    from agency.api.snapshot import Snapshot as Snapshot, diff as diff, snapshot as snapshot
    from agency.api.stale import refresh as refresh, stale as stale
    from agency.api.translate import translate as translate
    from agency.api.worker import worker as worker
    from agency.audits.findings import Audit as Audit, ChangedFact as ChangedFact, Mention as Mention
    from agency.briefs.client_file import Client as Client
    from agency.errors import AgencyError as AgencyError, InputError as InputError
    from agency.render.edits.differences import Difference as Difference
    from agency.reporter import Reporter as Reporter
    from agency.revisions.outcomes import Response as Response, Turn as Turn
    from agency.revisions.staleness import (
        Staleness as Staleness,
        StaleSentence as StaleSentence,
        Unreachable as Unreachable,
    )
    from agency.runs.views import Failed as Failed, Spending as Spending, Thread as Thread, Usage as Usage
    from agency.runs.watching import Activity as Activity, Stop as Stop, Watcher as Watcher
    from agents.corrections import Correction as Correction
    from agents.planner.learning import LearnedRule as LearnedRule
    from agents.planner.topics import (
        ClientQuestion as ClientQuestion,
        ContentPlan as ContentPlan,
        PageUpdate as PageUpdate,
        PlannedPiece as PlannedPiece,
    )
    from agents.ports import Passage as Passage

    # isort: on

__version__ = "0.3.0"

_MODULE_OF = {
    name.name: node.module or ""
    for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
    if isinstance(node, ast.ImportFrom)
    for name in node.names
    if name.asname
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'agency' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)
