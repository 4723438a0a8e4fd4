"""check, search, delete, doctor and graph."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import agency
from agency.cli import flags
from agency.cli.terminal import print_json, print_table, print_text, say
from agency.errors import InputError

if TYPE_CHECKING:
    from agents.ports import Passage


def with_places(answer: str, passages: Sequence["Passage"]) -> str:
    return "\n".join([answer, *(f"  [{number}] {place_of(p)}" for number, p in enumerate(passages, 1))])


def place_of(passage: "Passage") -> str:
    place = f"page {passage.page}" if passage.page else passage.heading
    return ", ".join(filter(None, dict.fromkeys([passage.title, place]))) + f" ({passage.source})"


def check(
    file: Annotated[str, Argument(metavar="FILE", help="The text to check; - reads stdin.")],
    sources: flags.Sources = None,
    judge: Annotated[bool, Option("--judge", help="Let the fast model rule on paraphrase.")] = False,
    as_json: flags.AsJson = False,
) -> None:
    """Hold each sentence of a text against sources. Exits 1 on an unsupported claim."""
    from agency.cli.live import View, watching

    text = _text_of(file)
    with watching(View()) as view:
        claims = agency.check(text, sources or (), judge, reporter=view)
    counts = Counter(claim.verdict for claim in claims)
    if as_json:
        print_json(claims)
    else:
        for claim in (claim for claim in claims if claim.verdict == "unsupported"):
            nearest = "".join(f"  Nearest: {place_of(passage)}\n" for passage in claim.passages[:1])
            print_text(f"Unsupported: {claim.text}\n  Why: {claim.reason}\n{nearest}\n")
    say(
        f"{counts['supported']} supported by the sources, {counts['unsupported']} unsupported, "
        f"{counts['no_claim']} with no claim."
    )
    if guesses := sum(claim.checked_by == "guess" for claim in claims):
        say(f"Of those verdicts, {guesses} rest on shared words alone. With --judge, a model reads them.")
    raise typer.Exit(1 if counts["unsupported"] else 0)


def _text_of(file: str) -> str:
    from agency.runs.catalogue import read_document
    from agency.runs.options import read_stdin

    if not (text := read_stdin() if file == "-" else read_document(Path(file).expanduser())).strip():
        raise InputError(f"{file} holds no text. Name the file to check.")
    return text


def search(
    query: Annotated[str, Argument(metavar="QUERY", help="What to look for.")],
    sources: flags.Sources = None,
    limit: Annotated[int, Option(metavar="N", help="How many passages.")] = 5,
    as_json: flags.AsJson = False,
) -> None:
    """Show the passages that the Researcher would find."""
    from agency.cli.live import View, watching

    with watching(View()) as view:
        passages = agency.search(query, sources or (), limit, reporter=view)
    if as_json:
        return print_json(passages)
    if not passages:
        return say("No passage holds any of those words.")
    return print_text("\n".join(f"{n}. {place_of(p)}\n{p.text}\n" for n, p in enumerate(passages, 1)))


def delete(
    thread: Annotated[str | None, Option(metavar="ID", help="The thread.")] = None,
    older_than: Annotated[
        float | None, Option(metavar="DAYS", help="Every finished thread untouched for so long.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Remove threads and their text from the store. Files that they wrote stay."""
    from agency.cli.live import View

    deleted = agency.delete(thread, older_than=older_than, watcher=View())
    say(f"Deleted: {', '.join(deleted)}" if deleted else "No finished thread that old was there to delete.")
    if as_json:
        print_json({"deleted": deleted})


def doctor(as_json: flags.AsJson = False) -> None:
    """Check the settings, the key, the models, the quota and the store."""
    findings = agency.doctor()
    if as_json:
        print_json(findings)
    else:
        print_table(["Subject", "Status", "~Detail"], [(f.subject, f.status, f.detail) for f in findings])
    raise typer.Exit(1 if any(finding.status == "problem" for finding in findings) else 0)


def graph(as_json: flags.AsJson = False) -> None:
    """Print the graph in Mermaid."""
    return print_json({"mermaid": agency.graph()}) if as_json else print_text(agency.graph())
