"""Checks the settings, the models and the store, and prints no secret."""

import difflib
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

from agency.errors import AgencyError, StoreError
from agency.models.caller import Caller
from agency.models.hosted.advice import some_of
from agency.models.lineup import choose_models, is_embedded, preview_notice, require_ready
from agency.runs.calls import threadless
from agency.runs.session import Session
from agency.runs.watching import Stop, Watcher
from agency.settings import OWN, Settings
from agency.store.base import Store
from agency.store.local import FileStore
from agency.store.memory import MemoryStore
from agency.store.opening import open_store

KEYS = ("GROQ_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "TAVILY_API_KEY", "AGENCY_NOTIFY_URL")
REMOTE_DISK = re.compile(
    r"nfs|cifs|smb|fuse|9p|ceph|gluster|lustre|gpfs|afs|afp|davfs|webdav|vboxsf|virtiofs"
)
LEDGERS = {"sqlite": "agency.sqlite", "files": "threads/.ledger/ledger.sqlite"}
LEAST_FREE_BYTES = 100_000_000


@dataclass(frozen=True)
class Finding:
    subject: str
    status: Literal["ok", "warning", "problem"]
    detail: str


def doctor() -> list[Finding]:
    """No model is called: a provider is only asked for its list of models."""
    try:
        settings = Settings.load()
    except AgencyError as error:
        return [Finding("settings", "problem", str(error))]
    found = [Finding("home", "ok", str(settings.home))]
    found += [Finding(key, "ok", f"set in {settings.origin(key)}") for key in KEYS if settings.get(key)]
    for name in settings.unknown():
        nearest = difflib.get_close_matches(name, OWN, 1, 0)[0]
        found.append(Finding(name, "warning", f"It has no effect. The nearest setting is {nearest}."))
    try:
        _require_no_emptied_file(settings)
        store = open_store(settings)
    except AgencyError as error:
        found.append(Finding("store", "problem", str(error)))
        session = Session(settings, MemoryStore(settings.home), Watcher(), Stop())
        return [*found, *_models(session), _web(settings)]
    with store:
        session = Session(settings, store, Watcher(), Stop())
        return [*found, _store(session), *_disk(session), *_models(session), _web(settings)]


def _require_no_emptied_file(settings: Settings) -> None:
    """Opening one would make it a sound store with no threads."""
    name = LEDGERS.get(settings.get("AGENCY_STORE", "sqlite").lower())
    if name and os.path.isfile(file := settings.home / name) and not file.stat().st_size:  # noqa: PTH113
        raise StoreError(f"{file} is empty. Restore it from a backup, or remove it to start afresh.")


def _store(session: Session) -> Finding:
    store = session.store
    if not store.durable:
        return Finding("store", "warning", "AGENCY_STORE=memory keeps nothing, so no thread will resume.")
    try:
        damage = store.damage() or [*_unreadable_threads(store), *_unlisted_threads(store)]
    except AgencyError as error:
        return Finding("store", "problem", str(error))
    if damage:
        cause = " ".join(damage[0].split())
        return Finding("store", "problem", f"{store.where} is damaged ({cause}). Restore it from a backup.")
    if left := next((r for r in store.ledger.threads.newest(None) if r.job.get("deleting")), None):
        return Finding("store", "warning", f"Thread {left.id} is half deleted. Finish with: {left.carry_on}")
    return Finding("store", "ok", f"{store.where} passed its integrity check")


def _unreadable_threads(store: Store) -> Iterator[str]:
    """A database checks its own pages, and not whether the snapshots in them can be loaded."""
    for record in store.ledger.threads.newest(None):
        last = store.last_snapshot(record.id) if record.step else None
        if record.step > (last.checkpoint["channel_values"].get("step", 0) if last else 0):
            yield f"thread {record.id} has lost its {'last snapshot' if last else 'snapshots'}"


def _unlisted_threads(store: Store) -> Iterator[str]:
    """Only the file store keeps its ledger apart from its snapshots, which other programs may share."""
    if isinstance(store, FileStore):
        from agency.store.filetree.paths import Layout

        for id_ in sorted({address.thread for address in Layout(Path(store.where)).newest_first()}):
            last = None if store.ledger.threads.get(id_) else store.last_snapshot(id_)
            if last and "agency_thread" in last.metadata:
                yield f"the ledger in .ledger is lost or out of date: it lacks thread {id_}"


def _disk(session: Session) -> Iterator[Finding]:
    if session.store.shared or not session.store.durable:
        return
    home = session.settings.home
    kind = "smb" if home.drive.startswith("\\\\") else _file_system_of(home.resolve())
    if REMOTE_DISK.search(kind):
        yield Finding(
            "disk",
            "warning",
            f"The store is on a network or FUSE mount ({kind}), where SQLite's locks cannot be trusted. "
            "Move AGENCY_HOME to a local disk, or set AGENCY_STORE to a Postgres URL.",
        )
    if (free := shutil.disk_usage(home).free) < LEAST_FREE_BYTES:
        cure = "Make room, such as with: agency delete --older-than 30"
        yield Finding("disk", "warning", f"Only {free / 1e6:.0f} MB are free. {cure}")


def _file_system_of(path: Path) -> str:
    """The type of the innermost mount that holds the path."""
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    return next((kinds[folder] for folder in (path, *path.parents) if folder in kinds), "")


def _models(session: Session) -> Iterator[Finding]:
    try:
        models = choose_models(session.settings)
    except AgencyError as error:
        yield Finding("models", "problem", str(error))
        return
    with threadless(session, models) as asked:
        for tier, model in models.items():
            try:
                require_ready({tier: model}, session.settings)
                yield _model(asked.caller, f"{tier} model", model)
            except AgencyError as error:
                yield Finding(f"{tier} model", "problem", str(error))


def _model(caller: Caller, subject: str, model: str) -> Finding:
    if is_embedded(model):
        return Finding(subject, "warning", preview_notice(model))
    offered = caller.available(model)
    # OpenRouter lists a model without the suffixes that only choose a route to it.
    if not {model, f"{model}:latest", re.sub(":(nitro|floor|online|exacto)$", "", model)} & set(offered):
        return Finding(subject, "problem", f"{model} is not on offer. This key can use: {some_of(offered)}")
    is_spent = caller.forecast(model, 1, 1).fits_at is not None
    return Finding(subject, "warning" if is_spent else "ok", f"{model}; quota: {caller.quota(model)}")


def _web(settings: Settings) -> Finding:
    from agency.sources.web.finder import Web

    try:
        services = Web(settings).services()
    except AgencyError as error:
        return Finding("web search", "problem", str(error))
    named = ", ".join(services) or "off"
    if "Wikipedia" in services and not settings.get("AGENCY_CONTACT"):
        return Finding("web search", "warning", f"{named}. Wikipedia asks for a contact: set AGENCY_CONTACT.")
    return Finding("web search", "ok", named)
