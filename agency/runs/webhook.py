"""Tells a webhook that a thread is done, waiting, paused or failed."""

from dataclasses import asdict, replace

from agency.crashpoints import crash_point
from agency.runs.session import Session
from agency.runs.views import Thread

SETTING = "AGENCY_NOTIFY_URL"
TIMEOUT_SECONDS = 5


def notify(session: Session, thread: Thread) -> Thread:
    """Send the notice unless it has been delivered. If that fails, the thread gains a warning and no more."""
    url, ledger = session.settings.get(SETTING), session.store.ledger
    if not url or thread.status not in ("done", "waiting", "paused", "failed"):
        return thread
    steps = ledger.threads.steps(thread.thread)
    # An answer in a chat ends in "done" too, but nothing new was published.
    published = max((step["step"] for step in steps if step["agent"] == "notify_user"), default=0)
    notice = f"{thread.status} at step {published if thread.status == 'done' else thread.step}"
    if ledger.was_delivered(thread.thread, notice):
        return thread
    if problem := _post(url, {"text": _text(thread), **asdict(thread)}):
        warning = f"The notice was not delivered ({problem}). Check {SETTING}; a resume sends it again."
        return replace(thread, warnings=[*thread.warnings, warning])
    ledger.mark_delivered(thread.thread, notice)
    crash_point("after-notice")
    return thread


def _text(thread: Thread) -> str:
    news = {
        "done": f"is done: {thread.words:,} words" + (f" in {thread.path}" if thread.path else ""),
        "waiting": f"waits for your review: {thread.carry_on}",
        "paused": f"is paused. {thread.reason} Carry on with: {thread.carry_on}",
        "failed": f"failed. {thread.reason} Carry on with: {thread.carry_on}",
    }
    # Chat services read <…> as links and as mentions of whole channels.
    return f"Thread {thread.thread}, “{thread.topic}”, {news[thread.status]}".replace("<", "‹").replace(
        ">", "›"
    )


def _post(url: str, body: object) -> str | None:
    """What went wrong, in words that never hold the URL: a webhook's is a secret."""
    import httpx

    try:
        with httpx.stream("POST", url, json=body, timeout=TIMEOUT_SECONDS) as response:
            return None if response.is_success else f"HTTP {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        return type(error).__name__
