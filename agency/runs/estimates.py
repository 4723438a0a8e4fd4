"""What the work that is left will take."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from agency.models.caller import Caller
from agency.models.catalog import cost
from agency.models.lineup import is_embedded
from agency.models.quota.forecasts import OUTPUT_SHARE
from agency.models.quota.pacing import spell_duration
from agency.settings import Settings
from agency.store.threads import Record
from agents.state import AgencyState, after
from agents.workload import Work, remaining

MARGIN = 1.3
"""A piece may need another mend or resize, and its last call must have room that it will not use."""


@dataclass(frozen=True)
class Estimate:
    calls: int
    line: str
    warnings: list[str]
    fits_at: float | None
    """When the day's quotas will cover it. None if they do now."""


def estimate(
    threads: Iterable[tuple[AgencyState, Mapping[str, str]]], caller: Caller, settings: Settings
) -> Estimate:
    """For these states, each with the models of its thread."""
    by_model = _work_by_model(threads, caller)
    forecasts = [caller.forecast(model, work.calls, work.tokens) for model, work in by_model.items()]
    prices = [
        cost(model, round(work.tokens * (1 - OUTPUT_SHARE)), round(work.tokens * OUTPUT_SHARE), settings)
        for model, work in by_model.items()
    ]
    calls, tokens = sum(w.calls for w in by_model.values()), sum(w.tokens for w in by_model.values())
    seconds = max((forecast.seconds for forecast in forecasts), default=0)
    if_free = max((forecast.seconds_if_free for forecast in forecasts), default=0)
    time = spell_duration(seconds) + (
        f" ({spell_duration(if_free)} on a free plan)" * (if_free > 2 * seconds)
    )
    price = "an unknown cost" if None in prices else f"${sum(filter(None, prices)):.3f}"
    return Estimate(
        calls,
        f"Still to come: about {calls} calls, {round(tokens, -2):,} tokens, {time} and {price}.",
        [forecast.warning for forecast in forecasts if forecast.warning],
        max((forecast.fits_at for forecast in forecasts if forecast.fits_at), default=None),
    )


def claim_quota(state: AgencyState, record: Record, caller: Caller) -> None:
    """Keep what the thread still needs from younger ones. A row of a batch starts only if it can finish."""
    by_model = _work_by_model([(state, record.job["models"])], caller)
    work = {
        model: (round(each.calls * MARGIN), round(each.tokens * MARGIN)) for model, each in by_model.items()
    }
    caller.claim(record.created_at, work, whole=bool(record.batch_key) and not state["step"])


def _work_by_model(
    threads: Iterable[tuple[AgencyState, Mapping[str, str]]], caller: Caller
) -> dict[str, Work]:
    by_model: dict[str, Work] = {}
    for given, models in threads:
        # Until the survey, a state has the free plan's room, and a paid plan reads far more.
        is_new = given["stage"] in ("scoping", "surveying") and caller.knows_plan(models["strong"])
        state = after(given, {"room": caller.room(models["strong"])}) if is_new else given
        for tier, work in remaining(state, small=is_embedded(models["strong"])).items():
            model = models.get(tier) or models["strong"]
            before = by_model.get(model, Work(0, 0))
            by_model[model] = Work(before.calls + work.calls, before.tokens + work.tokens)
    return by_model
