"""Keeps a store made by this release, for later ones to open: python -m tests.releases.make

Run it once for each release that changes what is stored, and never edit what it wrote.
The text in it is the stand-in's.
"""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import agency
from tests.support.command import BEES, TOPIC, Command
from tests.support.scripted import Scripted

FOLDER = Path("/tmp/agency-sample")
"""The store names its files by this path. A test puts its own folder in its place."""
PRICES = """# Tallyhook prices

The Solo plan costs $9 a month for one person. Every plan starts with a free trial that needs no card.
Payment reminders are included in every plan at no extra cost.
You can cancel at any time and keep your invoices.
"""
OWN_SENTENCE = "I have kept bees on my own roof for years."


def main():
    kept, cli = Path(__file__).parent.absolute() / agency.__version__, Command()
    kept.mkdir()
    FOLDER.mkdir()
    # The folder will be gone, so the sources go in through stdin, which the store keeps.
    text = "\n\n".join(path.read_text(encoding="utf-8") for path in sorted(Path(BEES).iterdir()))
    job = ("run", TOPIC, "--source", "-", "--thread")
    with Scripted() as provider:
        os.chdir(FOLDER)
        os.environ.update(provider.settings, AGENCY_HOME=str(FOLDER), AGENCY_STORE="sqlite")
        cli(*job, "finished", "--words", 520, "--out", "finished.md", stdin=text)
        piece = Path("finished.md")
        piece.write_text(piece.read_text().replace("\n\n## ", f"\n\n{OWN_SENTENCE}\n\n## ", 1))
        cli("revise", "--thread", "finished")
        cli("chat", "--thread", "finished", stdin="What does a bee use as a compass?\n")
        cli("export", "--thread", "finished", "--out", "finished.docx")
        cli(*job, "waiting", "--words", 520, "--review", stdin=text, code=3)
        cli(*job, "stopped", "--words", 1300, stdin=text, code=-9, env={"AGENCY_CRASH_AT": "after-journal:4"})
        Path("prices.md").write_text(PRICES)
        call = "Start your trial at https://tallyhook.example/start"
        cli("client", "add", "tallyhook", "--source", "prices.md", "--cta", call)
        email = ("run", "What the Solo plan costs", "--client", "tallyhook", "--format", "announcement")
        cli(*email, "--words", 100, "--thread", "refreshing", "--out", "refreshing.md")
        Path("prices.md").write_text(PRICES.replace("$9", "$12"))
        cli.crash("after-journal", "refresh", "--thread", "refreshing")
        for name in ("finished.md", "finished.docx", "prices.md", "refreshing.md"):
            shutil.copy(name, kept)
        shutil.copytree("clients", kept / "clients")
        with closing(sqlite3.connect("agency.sqlite")) as store:
            store.execute("VACUUM INTO ?", [str(kept / "agency.sqlite")])
    shutil.rmtree(FOLDER)


if __name__ == "__main__":
    main()
