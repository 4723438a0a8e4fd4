"""One short piece, through the API and as a command, and a look at what a store holds."""

import os
from pathlib import Path
from unittest import mock

import agency
from tests.support.command import BEES, TOPIC
from tests.support.postgres import query

WORDS = 400
RUN = ("run", TOPIC, "--source", BEES, "--words", WORDS)


def run(topic=TOPIC, **options):
    return agency.run(topic, **{"sources": BEES, "words": WORDS, **options})


def piece(thread):
    return Path(thread.path).read_bytes()


def uninterrupted(provider, **options):
    """The piece and the requests of a run that nothing disturbs. The provider then forgets them."""
    with mock.patch.dict(os.environ, AGENCY_STORE="memory", AGENCY_NOTIFY_URL=""):
        thread = run(out="uninterrupted.md", **options)
        while thread.status == "waiting":
            thread = agency.resume(thread.thread, approve=True)
    asked = provider.asked.copy()
    provider.asked.clear()
    provider.probes.clear()
    return piece(thread), asked


def everything_stored():
    """Every byte in the home folder and, with Postgres, every value of every table."""
    home, url = Path(os.environ["AGENCY_HOME"]), os.environ.get("AGENCY_STORE", "")
    found = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    if url.startswith("postgresql"):
        for (table,) in query(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
            rows = query(url, f"SELECT * FROM {table}")
            found += [cell if isinstance(cell, bytes) else str(cell).encode() for row in rows for cell in row]
    return b"\n".join(found)
