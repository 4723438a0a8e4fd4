"""Keeps a store made by this release, for later ones to open: python -m tests.releases.make

Run it once for each release that changes what is stored, and never edit what it wrote.
The text in it is the stand-in's.
"""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import agency
from tests.support.command import BEES, TOPIC, Command
from tests.support.scripted import Scripted


def main():
    kept, cli = Path(__file__).parent.absolute() / agency.__version__, Command()
    kept.mkdir()
    # The folder will be gone, so the sources go in through stdin, which the store keeps.
    text = "\n\n".join(path.read_text(encoding="utf-8") for path in sorted(Path(BEES).iterdir()))
    job = ("run", TOPIC, "--source", "-", "--words", 520, "--thread")
    with tempfile.TemporaryDirectory() as folder, Scripted() as provider:
        os.chdir(folder)
        os.environ.update(provider.settings, AGENCY_HOME=folder, AGENCY_STORE="sqlite")
        cli(*job, "finished", "--out", "finished.md", stdin=text)
        cli("chat", "--thread", "finished", stdin="What does a bee use as a compass?\n")
        cli(*job, "waiting", "--review", stdin=text, code=3)
        cli(*job, "stopped", stdin=text, code=-9, env={"AGENCY_CRASH_AT": "after-journal:7"})
        shutil.copy("finished.md", kept)
        with closing(sqlite3.connect("agency.sqlite")) as store:
            store.execute("VACUUM INTO ?", [str(kept / "agency.sqlite")])


if __name__ == "__main__":
    main()
