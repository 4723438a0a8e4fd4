"""Tells a webhook that a thread is done, waiting, paused or failed."""

import re
from dataclasses import asdict, replace

from agency.crashpoints import crash_point
from agency.runs.session import Session
from agency.runs.views import Thread

SETTING = "AGENCY_NOTIFY_URL"
TIMEOUT_SECONDS = 5
DISCORD = re.compile(r"https?://(?:[\w-]+\.)?discord(?:app)?\.com(?::\d+)?/(?![^?]*/slack/?(?:\?|$))", re.I)
"""Its address that ends in /slack takes the usual body."""
DISCORD_CHARACTERS = 2000
GOOGLE_CHAT = re.compile(r"https?://chat\.googleapis\.com(?::\d+)?/", re.I)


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
    if problem := _post(url, _body(url, thread)):
        warning = f"The notice was not delivered ({problem}). Check {SETTING}; a resume sends it again."
        return replace(thread, warnings=[*thread.warnings, warning])
    ledger.mark_delivered(thread.thread, notice)
    crash_point("after-notice")
    return thread


def _body(url: str, thread: Thread) -> dict[str, object]:
    text = _text(thread)
    if DISCORD.match(url):
        return {"content": text[:DISCORD_CHARACTERS], "allowed_mentions": {"parse": []}}
    # Google Chat refuses a key that it does not know.
    return {"text": text} if GOOGLE_CHAT.match(url) else {"text": text, **asdict(thread)}


def _text(thread: Thread) -> str:
    news = {
        "done": f"is done: {thread.words:,} words" + (f" in {thread.path}" if thread.path else ""),
        "waiting": f"waits for your review: {thread.carry_on}",
        "paused": f"is paused. {thread.reason} Carry on with: {thread.carry_on}",
        "failed": f"failed. {thread.reason} Carry on with: {thread.carry_on}",
    }
    text = f"Thread {thread.thread}, “{thread.topic}”, {news[thread.status]}"
    # Chat services read <…> as a link or a mention, and @everyone as a call to the whole channel.
    text = re.sub(r"(?i)@(?=everyone|here|channel|all)", "@\u200b", text)
    return text.replace("<", "‹").replace(">", "›")


def _post(url: str, body: object) -> str | None:
    """What went wrong, in words that never hold the URL: a webhook's is a secret."""
    import httpx

    try:
        with httpx.stream("POST", url, json=body, timeout=TIMEOUT_SECONDS) as response:
            return None if response.is_success else f"HTTP {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        return type(error).__name__
