"""A thread's job as the user amends it, and whether this machine can carry it on."""

from dataclasses import replace

from agency.errors import InputError
from agency.models.lineup import choose_models, require_ready, servers_of
from agency.runs.delivery import checked_out, require_free, with_leave
from agency.runs.job import Job
from agency.runs.session import Session
from agency.runs.snapshots import state_at
from agency.settings import ENVIRONMENT
from agency.sources.given import StrPath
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


def amended(session: Session, record: Record, *, model: str | None, out: StrPath | None, force: bool) -> Job:
    job = Job(**record.job)
    job = replace(job, out=checked_out(out) or job.out, force=force, on_a_worker=False)
    if force or out is not None or record.status == "done":
        job = with_leave(job, job.out or record.path)
    if out is not None:
        require_free(session.store.ledger, record.id, job.out, force=job.force)
    if model is None:
        return job
    models = choose_models(session.settings, model)
    return replace(job, models=models, servers=servers_of(models, session.settings))
