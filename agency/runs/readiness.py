"""A thread's job as the user amends it, and whether this machine can carry it on."""

from dataclasses import replace

from agency.errors import InputError
from agency.models.catalog import cost
from agency.models.lineup import choose_models, require_ready, servers_of
from agency.options import OptionError
from agency.runs.delivery import checked_out, require_free, with_overwrite_allowed
from agency.runs.job import STDOUT, Job
from agency.runs.session import Session
from agency.runs.snapshots import state_at
from agency.settings import ENVIRONMENT, Settings
from agency.sources.given import StrPath
from agency.store.threads import Record


def require_runnable(session: Session, record: Record | None, job: Job, *, detach: bool = False) -> None:
    """`record` is the thread that the job carries on or starts from, if there is one."""
    models = dict(job.models)
    if "expert" in models and record and record.step and state_at(session, record)["tier"] != "expert":
        # The brief was rated routine.
        del models["expert"]
    for model, now in servers_of(models, session.settings).items():
        then = job.servers.get(model, now)
        # Changing the setting where it stands is a choice. Walking out of its folder is not.
        if (
            record
            and now["address"] != then["address"]
            and now["origin"] not in (ENVIRONMENT, then["origin"])
        ):
            raise InputError(
                f"Thread {record.id} reached {model} at {then['address']}, and from here its sources would "
                f"go to {now['address']}. Set {now['setting']} as it was, or confirm the move with --model."
            )
    require_ready(models, session.settings)
    check_budget(job, session.settings)
    if detach and (job.out == STDOUT or not session.store.durable):
        raise InputError(
            "--detach needs a store on disk and a file to write. Drop --out - or AGENCY_STORE=memory."
        )


def check_budget(job: Job, settings: Settings) -> None:
    for option, value in (("max_cost", job.max_cost), ("max_tokens", job.max_tokens)):
        if value is not None and not (isinstance(value, int | float) and 0 <= value < float("inf")):
            raise OptionError(option, f"--{option.replace('_', '-')} must be zero or more, not {value!r}.")
    unpriced = [model for model in job.models.values() if cost(model, 1, 1, settings) is None]
    if job.max_cost is not None and unpriced:
        raise OptionError(
            "max_cost",
            f"The price of {unpriced[0]} is unknown, so --max-cost cannot hold. "
            "State it in AGENCY_PRICES, or use --max-tokens.",
        )


def amended(
    session: Session, record: Record, *, model: str | None, out: StrPath | None = None, force: bool = False
) -> Job:
    job = Job(**record.job)
    job = replace(job, out=checked_out(out) or job.out, force=force, on_a_worker=False)
    if force or out is not None or record.status == "done":
        job = with_overwrite_allowed(job, job.out or record.path)
    if out is not None:
        require_free(session.store.ledger, record.id, job.out, force=job.force)
    if model is None:
        return job
    models = choose_models(session.settings, model)
    return replace(job, models=models, servers=servers_of(models, session.settings))
