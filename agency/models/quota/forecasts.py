"""What a quota means for work to come, in words and in seconds."""

from typing import NamedTuple

from agency.models.catalog import free_plan, profile
from agency.models.quota.buckets import ALLOWANCES, Quota, amounts, is_daily
from agency.models.quota.pacing import spell_duration

SECONDS_A_CALL = 0.4
OUTPUT_SHARE = 0.3


class Forecast(NamedTuple):
    seconds: float
    warning: str | None = None
    fits_at: float | None = None
    """When the day's quota will cover the work, or as much of it as a day can. None if it does now."""
    seconds_if_free: float = 0
    """What it would take on the provider's free plan, while the key's own plan is not known."""


def working_seconds(model: str, calls: int, tokens: int) -> float:
    return calls * SECONDS_A_CALL + tokens / profile(model).tokens_per_second


def needs(calls: int, tokens: int) -> dict[str, float]:
    return amounts(tokens * (1 - OUTPUT_SHARE), tokens * OUTPUT_SHARE, calls)


def forecast(quota: Quota, model: str, calls: int, tokens: int) -> Forecast:
    need = needs(calls, tokens)
    waits = {name: quota.seconds_until(name, need[name]) for name in quota.limits}
    seconds = max([working_seconds(model, calls, tokens) + quota.closed_for, *waits.values()])
    if not quota.is_known:
        if_free = max((quota.seconds_until(name, need[name]) for name in quota.allowances), default=0)
        return Forecast(seconds, _warn_of_free_plan(model, need), None, if_free)
    short = [name for name, wait in waits.items() if wait and is_daily(name)]
    # A bucket never holds more than a day's worth, however long it is left to fill.
    refills = [quota.seconds_until(name, min(need[name], quota.limits[name])) for name in short]
    delay = max([quota.closed_for, *refills])
    warning = None
    if short:
        name = max(short, key=waits.__getitem__)
        warning = (
            f"The day's quota for {model} will not cover this: it needs about {need[name]:,.0f} "
            f"{ALLOWANCES[name].split()[0]} and about {max(0, int(quota.left(name))):,} are left. "
            f"It will pause on the way, and take about {spell_duration(seconds)} with --wait."
        )
    return Forecast(seconds, warning, quota.now + delay if delay else None)


def describe(quota: Quota, model: str) -> str:
    if not quota.is_known:
        plan = ", ".join(f"{limit:,} {ALLOWANCES[name]}" for name, limit in free_plan(model).items())
        return "not known until the first call" + (f"; the free plan allows {plan}" if plan else "")
    parts = [_describe_allowance(quota, name) for name in ALLOWANCES if name in quota.limits]
    if quota.closed_for:
        parts.append(f"no calls for {spell_duration(quota.closed_for)}")
    return ", ".join(parts) or "no limits reported"


def _describe_allowance(quota: Quota, name: str) -> str:
    notes = ["assumed"] if quota.is_assumed(name) else []
    if is_daily(name):
        notes.append(f"{max(0, int(quota.left(name))):,} left")
    return f"{quota.limits[name]:,} {ALLOWANCES[name]}" + (f" ({'; '.join(notes)})" if notes else "")


def _warn_of_free_plan(model: str, need: dict[str, float]) -> str | None:
    for name, limit in free_plan(model).items():
        if is_daily(name) and need[name] > limit:
            return (
                f"On a free plan, the day's quota for {model} will not cover this: it needs about "
                f"{need[name]:,.0f}, and the plan allows {limit:,} {ALLOWANCES[name]}."
            )
    return None
