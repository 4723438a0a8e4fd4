"""Adding, showing and removing clients."""

import os
import re
from dataclasses import replace
from pathlib import Path

from agency.briefs.client_file import (
    Client,
    existing_path,
    load_client,
    owner_of,
    path_of,
    remove_saved,
    save_client,
    saved_files,
)
from agency.errors import InputError
from agency.options import Paths, as_text, listed
from agency.reporter import Reporter
from agency.settings import Settings
from agency.sources.given import StrPath, is_url, located


def add_client(
    name: StrPath,
    *,
    sources: Paths | None = None,
    site: str | None = None,
    voice: Paths | None = None,
    voice_from: Paths | None = None,
    cta: str | None = None,
    audience: str | None = None,
    language: str | None = None,
    reporter: Reporter | None = None,
) -> Client:
    """Save a client by name, or as the TOML file named. In one that exists, only what is given changes."""
    from agency.briefs.onboarding import with_pages, with_voice_read
    from agency.briefs.orders import known_language

    settings, reporter = Settings.load(), reporter or Reporter()
    path = path_of(name, settings)
    old = load_client(path, settings) if path.is_file() else Client(name=path.stem, path=str(path))
    known_language(language or "")
    new = replace(
        old,
        sources=located(sources) or old.sources,
        voice=[os.path.normpath(Path(each).expanduser().absolute()) for each in listed(voice)] or old.voice,
        call_to_action=old.call_to_action if cta is None else " ".join(as_text(cta).split()),
        audience=old.audience if audience is None else as_text(audience),
        language=old.language if language is None else as_text(language),
    )
    if "-" in new.sources:
        raise InputError("A client cannot keep standard input. Save it as a file, and name that.")
    if any(
        re.match(r"(?i)(?:https?://)?[^/]*:[^/]*@", url) for url in [*filter(is_url, new.sources), site or ""]
    ):
        raise InputError("A client's file holds no password. Give the address without one.")
    posts = []
    if voice_from:
        from agency.api.search import indexed

        with indexed(voice_from, reporter, cached=False) as (index, entries):
            posts = [index.document(entry).passages for entry in entries]
    if site is not None:
        new = with_pages(new, site, settings, reporter)
    save_client(with_voice_read(new, posts, settings, reporter), old)
    return load_client(path, settings)


def client(name: StrPath) -> Client:
    return load_client(name, Settings.load())


def list_clients(*, reporter: Reporter | None = None) -> list[Client]:
    """Those saved by name. One whose file cannot be read is reported, and left out."""
    settings, clients = Settings.load(), []
    for path in saved_files(settings):
        try:
            clients.append(load_client(path, settings))
        except InputError as error:
            (reporter or Reporter()).warn(str(error))
    return clients


def remove_client(name: StrPath) -> str:
    """Delete its file, and return the path. Its threads keep their own copies."""
    from agency.api.delete import forget_unused
    from agency.runs.session import open_session

    settings = Settings.load()
    path = existing_path(name, settings)
    if path not in saved_files(settings):
        raise InputError(f"{path} is a file of your own, which agency does not keep. Delete it yourself.")
    with open_session() as session, session.open_index() as index:
        forget_unused(session, index)
        session.store.ledger.threads.remove(owner_of(str(path)))
    remove_saved(path, settings)
    return str(path)
