"""check and search."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import agency
from agency.cli import flags
from agency.cli.terminal import place_of, print_json, print_text, say
from agency.errors import InputError

if TYPE_CHECKING:
    pass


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
    from agency.sources.given import read_document, read_stdin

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


COMMANDS = (check, search)
