"""Feeds each entry point repetitive text at N and 10N characters, and lists what grows faster than that.

python -m benchmarks.scaling [--size N] [--only NAME]... [--every K]
"""

import argparse
import itertools
import os
import signal
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import agency
from agents.checks import length
from agents.ports import Rejected, Reply
from agents.prompts import cleaning
from agents.text import prose, words
from agents.text.sentences import split_sentences
from tests.support.scripted import Scripted

UNITS = [
    *' \n\t.!-*_#>|[(`"“<&\\=1aA蜜ก🎉',
    *(
        "\n\n",
        " \n",
        "a ",
        "A ",
        "a.",
        "A. ",
        "1,",
        "1 ",
        "1. ",
        "a-",
        "a@",
        "a/",
        "**a ",
        "`a` ",
        "[a](",
        "<a ",
    ),
    *("[E1]", "[E1], ", "[E1]\n", "[E1, ", "(E1 ", "[1]", "http://a", "- a\n", "1. a\n", "> a\n", "## a\n"),
    *("| a | b |\n", "```\n", "    a\n", "a\n", "so we went\n\n", "Sources:\n", "Ice:\n\n", "Why? ", "one "),
    *(
        "Bees fly {} km [E1]. ",
        "Bees fly {} km [E1].\n\n",
        'Ana{} said "go". ',
        "Ana Bee{} ",
        "🎉 A ",
        "蜜蜂。",
    ),
]
FRAMES = ("Bees fly.\n\n{}x y.", "Bees fly {} far [E1]. So.", "Bees fly [E1].\n\nSources: {}\nx")
SOURCE = "Bees steer by the sun. They fly 5 km from the hive, and dance to tell the others where to go."
WORST_GROWTH = 25
NOTICEABLE_SECONDS = 0.15
PATIENCE_SECONDS = 8

numbers = itertools.count()


def saved(text: str, suffix: str) -> Path:
    path = Path(f"{next(numbers)}{suffix}")
    path.write_text(text, encoding="utf-8")
    return path


def read_as(suffix: str, frame: str = "{}") -> Callable[[str], object]:
    return lambda text: agency.search("bees", sources=saved(frame.format(text), suffix))


def entry_points(provider: Scripted) -> dict[str, Callable[[str], object]]:
    def written(text: str, suffix: str = ".md") -> agency.Thread:
        provider.scripts["prose"] = text
        return agency.run("Bees", sources=saved(SOURCE, ".txt"), words=100, out=f"{next(numbers)}{suffix}")

    def edited(text: str) -> None:
        thread = written("Bees steer by the sun [E1].")
        path = Path(thread.path or "")
        path.write_text(path.read_text("utf-8").replace("Bees steer", f"{text} Bees steer", 1), "utf-8")
        agency.revise(thread.thread)
        for suffix in (".html", ".docx"):
            agency.export(thread.thread, out=f"{next(numbers)}{suffix}")

    return {
        "cleaning": lambda text: cleaning.as_post(cleaning.prose(Reply(text, ("E1",)))),
        "asides": lambda text: (cleaning.not_for_readers(text, ""), cleaning.declines(text[9:])),
        "marks": lambda text: prose.with_cites(prose.tidy_cites(text), ["E2"]),
        "sentences": lambda text: (split_sentences(text), prose.stands_alone(text, "en")),
        "cutting": lambda text: prose.cut(text, range(0, len(text), 3), "en"),
        "counting": lambda text: (words.count_words(text), words.terms(text, "en"), length.characters(text)),
        "text file": read_as(".txt"),
        "markdown file": read_as(".md"),
        "html file": read_as(".html", "<p>{}</p>"),
        "csv file": read_as(".csv", "Name,Note\n{}"),
        "captions file": read_as(".vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n{}"),
        "checked text": lambda text: agency.check(saved(text, ".md"), sources=saved(SOURCE, ".txt")),
        "checked source": lambda text: agency.check(saved(SOURCE, ".md"), sources=saved(text, ".txt")),
        "reply": written,
        "hand edit": edited,
    }


def seconds(enter: Callable[[str], object], frame: str, unit: str, size: int) -> float:
    text = frame.format("".join(unit.replace("{}", str(n)) for n in range(size // len(unit))))
    began = time.process_time()
    signal.alarm(PATIENCE_SECONDS)
    try:
        with suppress(Rejected, agency.AgencyError, TimeoutError):
            enter(text)
    finally:
        signal.alarm(0)
    return time.process_time() - began


def give_up(_signal: int, frame: object) -> None:
    print(f"  stalled in {traceback.extract_stack(frame)[-1]}")  # type: ignore[arg-type]
    raise TimeoutError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000, help="N, in characters")
    parser.add_argument("--only", action="append", help="an entry point, such as 'text file'")
    parser.add_argument("--every", type=int, default=1, help="take every Kth input")
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, give_up)
    inputs = list(itertools.product(UNITS, FRAMES))[:: options.every]
    faults = 0
    with tempfile.TemporaryDirectory() as folder, Scripted() as provider:
        os.chdir(folder)
        os.environ.update(provider.settings, AGENCY_HOME=f"{folder}/home", AGENCY_STORE="")
        for name, enter in entry_points(provider).items():
            if options.only and name not in options.only:
                continue
            seconds(enter, FRAMES[0], SOURCE, len(SOURCE))
            slowest = 0.0
            for unit, frame in inputs:
                small, large = (seconds(enter, frame, unit, options.size * times) for times in (1, 10))
                slowest = max(slowest, large)
                if large > max(NOTICEABLE_SECONDS, WORST_GROWTH * small) or large > PATIENCE_SECONDS / 2:
                    faults += 1
                    print(f"  {name}: {unit!r} in {frame!r} took {small:.3f} s, then {large:.2f} s")
            print(f"{name}: {len(inputs)} inputs, the slowest {slowest:.2f} s", flush=True)
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
