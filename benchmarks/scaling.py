"""Feeds each entry point repetitive text at 10N characters, and at N if that is slow, to see how time grows.

python -m benchmarks.scaling [--size N] [--only NAME]... [--every K]
"""

import argparse
import html
import itertools
import os
import re
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from email.message import EmailMessage
from pathlib import Path

import docx
import openpyxl
import pptx

import agency
from agency.models.replies import without_reasoning
from agents.checks import length
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.parse import parse
from agents.piece.types import empty_piece
from agents.ports import Rejected
from agents.prompts import notation
from agents.text import words
from agents.text.sentences import split_sentences
from tests.sources.samples import pdf
from tests.support.scripted import Scripted

Enter = Callable[[str], object]

RUNS = ("\n\n", " \n", "a ", "A ", "a.", "A. ", "1,", "1 ", "1. ", "a-", "a@", "a/", "a\n", "one ", "Why? ")
MARKUP = ("**a ", "`a` ", "[a](", "](", "<a ", "<think>", "http://a", "{{a", "```\n", "    a\n")
MARKS = ("[E1]", "[E1], ", "[E1]\n", "[E1, ", "(E1 ", "[1]", "Sources:\n", "WITHHELD: ")
LINES = ("- a\n", "1. a\n", "> a\n", "## a\n", "**a**\n", "| a | b |\n", "so we went\n\n", "Ice:\n\n")
SENTENCES = (
    "Bees fly {} km [E1]. ",
    "Bees fly {} km [E1].\n\n",
    'Ana{} said "go". ',
    "Ana Bee{} ",
    "🎉 A ",
    "蜜蜂。",
)
UNITS = (*' \n\t.!-*_#>|[(`"“<&\\=1aA蜜ก🎉', *RUNS, *MARKUP, *MARKS, *LINES, *SENTENCES)
FRAMES = ("Bees fly.\n\n{}x y.", "Bees fly {} far [E1]. So.", "Bees fly [E1].\n\nSources: {}\nx")
SOURCE = "Bees steer by the sun. They fly 5 km from the hive, and dance to tell the others where to go."
SOUND = "Bees steer by the sun [E1]."
WORST_GROWTH = 25
NOTICEABLE_SECONDS = 0.3
PATIENCE_SECONDS = 20

numbers = itertools.count()


def new_path(suffix: str) -> Path:
    return Path(f"{next(numbers)}{suffix}")


def saved(text: str, suffix: str) -> Path:
    path = new_path(suffix)
    path.write_text(text, encoding="utf-8")
    return path


def as_word(text: str) -> Path:
    document = docx.Document()
    document.add_paragraph(text)
    document.save(path := new_path(".docx"))
    return path


def as_workbook(text: str) -> Path:
    book = openpyxl.Workbook()
    for row in (("Name", "Note"), ("Bees", text)):
        book.active.append(row)
    book.save(path := new_path(".xlsx"))
    return path


def as_deck(text: str) -> Path:
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = text
    deck.save(path := new_path(".pptx"))
    return path


def as_mail(text: str) -> Path:
    message = EmailMessage()
    message["Subject"], message["From"] = "Bees", "ana@example.com"
    message.set_content(text)
    return saved(message.as_string(), ".eml")


def as_pdf(text: str) -> Path:
    plain = text.encode("ascii", "replace").decode().translate({ord(c): f"\\{c}" for c in "()\\"})
    lines = [plain[at : at + 90].rstrip("\\") for at in range(0, len(plain), 90)]
    pages = [lines[at : at + 55] for at in range(0, len(lines), 55)]
    path = new_path(".pdf")
    path.write_bytes(pdf([[(50, 780 - 12 * n, line) for n, line in enumerate(page)] for page in pages]))
    return path


def aligned(text: str) -> None:
    piece = apply(empty_piece(), align(empty_piece(), parse(text)), by="model")
    apply(piece, align(piece, parse(text.replace("a", "b").replace("fly", "go"))), by="user")


def of_text() -> dict[str, Enter]:
    return {
        "reasoning": without_reasoning,
        "notation": lambda text: (notation.read_markdown(text, ["E1"]), notation.plain_line(text)),
        "sentences": split_sentences,
        "aligning": aligned,
        "counting": lambda text: (words.count_words(text), words.terms(text, "en"), length.characters(text)),
    }


def of_files() -> dict[str, Enter]:
    makers: dict[str, Callable[[str], Path]] = {
        "text": lambda text: saved(text, ".txt"),
        "markdown": lambda text: saved(text, ".md"),
        "html": lambda text: saved(f"<p>{text}</p><pre>{html.escape(text)}</pre>", ".html"),
        "csv": lambda text: saved(f"Name,Note\n{text}", ".csv"),
        "captions": lambda text: saved(f"WEBVTT\n\n00:01.000 --> 00:02.000\n{text}", ".vtt"),
        "word": as_word,
        "workbook": as_workbook,
        "deck": as_deck,
        "mail": as_mail,
        "pdf": as_pdf,
    }
    source = saved(SOURCE, ".txt")
    return {
        **{
            f"{name} file": lambda text, make=make: agency.search("bees", sources=make(text))
            for name, make in makers.items()
        },
        "checked text": lambda text: agency.check(text, sources=source),
        "checked source": lambda text: agency.check(SOURCE, sources=saved(text, ".txt")),
        "voice guide": lambda text: agency.check(SOURCE, sources=source, voice=saved(text, ".md")),
    }


def of_threads(provider: Scripted) -> dict[str, Enter]:
    def written(source: Path | None = None, **scripts: object) -> agency.Thread:
        provider.scripts = {"prose": SOUND} | scripts
        return agency.run("Bees", sources=source or saved(SOURCE, ".txt"), words=100, out=new_path(".md"))

    def planned(text: str) -> None:
        section = {"heading": text, "questions": [text], "parts": [1], "queries": [text], "words": 100}
        written(Outline={"title": text, "angle": text, "sections": [section]})

    def judged(text: str) -> None:
        written(
            prose=f"{SOUND} They fly 9 km [E1].",
            Judgement={"unsupported": [], "proofs": [{"number": 2, "query": "9", "proof": text}]},
            Mends={"fixes": [{"number": 1, "text": text}]},
        )

    def changed_source(text: str) -> None:
        source = saved(f"{SOURCE}\n\n{text}", ".md")
        thread = written(source, prose="They fly 5 km from the hive [E1].").thread
        source.write_text(source.read_text("utf-8").replace("5 km", "6 km"), "utf-8")
        agency.refresh(thread)

    def edited(text: str) -> None:
        thread = written()
        path = Path(thread.path or "")
        path.write_text(path.read_text("utf-8").replace("Bees steer", f"{text} Bees steer", 1), "utf-8")
        agency.revise(thread.thread)
        for suffix in (".html", ".docx", ".json"):
            agency.export(thread.thread, out=new_path(suffix))

    def reviewed(text: str) -> None:
        thread = written().thread
        document = docx.Document(path := agency.export(thread, out=new_path(".docx")))
        next(each for each in document.paragraphs if "Bees steer" in each.text).add_run(f" {text}")
        document.save(path)
        agency.revise(thread, reviewed=path)

    return {
        "draft": lambda text: written(prose=text),
        "outline": planned,
        "proof and repair": judged,
        "changed source": changed_source,
        "hand edit": edited,
        "word review": reviewed,
    }


def seconds(enter: Enter, frame: str, unit: str, size: int) -> float:
    text = frame.format("".join(unit.replace("{}", str(n)) for n in range(size // len(unit))))
    began = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, PATIENCE_SECONDS)
    try:
        enter(text)
    except Rejected:
        pass
    except SystemExit:
        print(f"  on {unit!r} in {frame!r}")
        raise
    except agency.AgencyError as error:
        if "a fault in agency" in str(error):
            raise
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - began


def give_up(_signal: int, _frame: object) -> None:
    for frame in sys._current_frames().values():
        own = [at for at in traceback.extract_stack(frame) if re.search("/(agents|agency)/", at.filename)]
        for at in own[-3:]:
            print(f"  stalled in {at.filename}:{at.lineno} {at.name}")
    # The step would go on in its own OS thread, and spoil every later time.
    raise SystemExit(1)


def faults_of(name: str, enter: Enter, inputs: list[tuple[str, str]], size: int) -> int:
    # An entry point that refuses even plain text would measure nothing.
    enter(f"{SOUND} They dance.")
    idle, slowest, faults = seconds(enter, FRAMES[0], "a", 1), 0.0, 0
    for unit, frame in inputs:
        large = seconds(enter, frame, unit, 10 * size) - idle
        slowest = max(slowest, large)
        if large > NOTICEABLE_SECONDS + idle:
            small = seconds(enter, frame, unit, size) - idle
            if large > WORST_GROWTH * max(small, idle / 10):
                faults += 1
                print(f"  {name}: {unit!r} in {frame!r} took {small:.3f} s, then {large:.2f} s", flush=True)
    print(f"{name}: {len(inputs)} inputs, the slowest {slowest:.2f} s", flush=True)
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000, help="N, in characters")
    parser.add_argument("--only", action="append", help="an entry point, such as 'text file'")
    parser.add_argument("--every", type=int, default=1, help="take every Kth input")
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, give_up)
    inputs = list(itertools.product(UNITS, FRAMES))[:: options.every]
    with tempfile.TemporaryDirectory() as folder, Scripted() as provider:
        os.chdir(folder)
        os.environ.update(provider.settings, AGENCY_HOME=f"{folder}/home", AGENCY_STORE="")
        provider.set_tier("developer", TPM=10**9, RPM=10**6)
        faults = [
            faults_of(name, enter, inputs, options.size)
            for name, enter in (of_text() | of_files() | of_threads(provider)).items()
            if name in (options.only or [name])
        ]
    raise SystemExit(any(faults))


if __name__ == "__main__":
    main()
