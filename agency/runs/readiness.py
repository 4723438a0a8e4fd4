"""Whether this machine can carry a thread on with the models, and the servers, that it began with."""

from agency.errors import InputError
from agency.models.lineup import require_ready, servers_of
from agency.runs.job import Job
from agency.runs.session import Session
from agency.runs.snapshots import state_at
from agency.settings import ENVIRONMENT
from agency.store.threads import Record


def require_runnable(session: Session, record: Record, job: Job) -> None:
    models = dict(job.models)
    if "expert" in models and record.step and state_at(session, record)["tier"] != "expert":
        # The brief was rated routine.
        del models["expert"]
    for model, now in servers_of(models, session.settings).items():
        then = job.servers.get(model, now)
        # Changing the setting where it stands is a choice. Walking out of its folder is not.
        if now["address"] != then["address"] and now["origin"] not in (ENVIRONMENT, then["origin"]):
            raise InputError(
                f"Thread {record.id} reached {model} at {then['address']}, and from here its sources would "
                f"go to {now['address']}. Set {now['setting']} as it was, or confirm the move with --model."
            )
    require_ready(models, session.settings)
