"""check and search."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import agency
from agency.cli import flags
from agency.cli.live import View, watching
from agency.cli.terminal import place_of, print_json, print_text, say
from agency.errors import InputError


def check(
    file: Annotated[str, Argument(metavar="FILE", help="The text to check; - reads stdin.")],
    sources: flags.Sources = None,
    judge: Annotated[bool, Option("--judge", help="Let the fast model rule on each sentence.")] = False,
    as_json: flags.AsJson = False,
    client: flags.Client = None,
    voice: flags.Voice = None,
) -> None:
    """Hold each sentence of a text against sources. Exits 1 on an unsupported claim or a broken rule."""
    text = _text_of(file)
    with watching(View()) as view:
        claims = agency.check(text, sources or (), judge, client=client, voice=voice, reporter=view)
    if as_json:
        print_json(claims)
    else:
        for remark in filter(None, map(_remarks, claims)):
            print_text(f"{remark}\n")
    counts = Counter(claim.verdict for claim in claims)
    sure, broken = sum(claim.confirmed for claim in claims), sum(bool(claim.broken_rule) for claim in claims)
    unsure = f"{counts['supported'] - sure} not confirmed, " if counts["supported"] > sure else ""
    say(
        f"{sure} confirmed by the sources, {unsure}{counts['unsupported']} unsupported, "
        f"{counts['no_claim']} with no claim." + (f" {broken} against the voice guide." if broken else "")
    )
    if guesses := sum(claim.checked_by == "guess" for claim in claims):
        say(f"Verdicts that rest on shared words alone: {guesses}. With --judge, a model reads them.")
    raise typer.Exit(1 if counts["unsupported"] or broken else 0)


def _remarks(claim: "agency.Claim") -> str:
    """All that there is to say of a sentence, under the gravest label."""
    nearest = "".join(map(place_of, claim.passages[:1]))
    remarks = [
        ("Unsupported", "Why", claim.reason),
        ("Unsupported", "Nearest", nearest if claim.verdict == "unsupported" else ""),
        ("Voice", "Rule", claim.broken_rule),
        ("Untried code", "In no source", ", ".join(claim.unnamed)),
        ("Not confirmed", "Nearest", nearest if claim.verdict == "supported" and not claim.confirmed else ""),
        ("Calculated", "Working", "; ".join(claim.working)),
        ("Common knowledge", "In no source", ", ".join(claim.common)),
    ]
    said = [remark for remark in remarks if remark[2]]
    lines = "".join(f"  {name}: {text}\n" for _, name, text in said)
    return lines and f"{said[0][0]}: {claim.text}\n{lines}"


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
    with watching(View()) as view:
        passages = agency.search(query, sources or (), limit, reporter=view)
    if as_json:
        return print_json(passages)
    if not passages:
        return say("No passage holds any of those words.")
    return print_text("\n".join(f"{n}. {place_of(p)}\n{p.text}\n" for n, p in enumerate(passages, 1)))


COMMANDS = (check, search)
