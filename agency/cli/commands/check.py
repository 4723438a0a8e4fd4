"""check and search."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import agency
from agency.cli.app import command
from agency.cli.closing import finish
from agency.cli.live import View
from agency.cli.terminal import place_of, print_text, say
from agency.errors import InputError


@command("sources", "client", "voice")
def check(
    file: Annotated[str, Argument(metavar="FILE", help="The text to check; - reads stdin.")],
    judge: Annotated[bool, Option("--judge", help="Let the fast model check each sentence.")] = False,
    **options: Any,
) -> None:
    """Check each sentence of a text against sources. Exits 1 on an unsupported claim or a broken rule."""
    from agency.sources.given import read_document, read_stdin

    if not (text := read_stdin() if file == "-" else read_document(Path(file).expanduser())).strip():
        raise InputError(f"{file} holds no text. Name the file to check.")
    claims = View().follow(agency.check, text, judge=judge, **options)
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
    finish(claims, 1 if counts["unsupported"] or broken else 0)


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


@command("sources")
def search(
    query: Annotated[str, Argument(metavar="QUERY", help="What to look for.")],
    limit: Annotated[int, Option(metavar="N", help="How many passages.")] = 5,
    **options: Any,
) -> None:
    """Show the passages that the Researcher would find."""
    if not (passages := View().follow(agency.search, query, options.get("sources", ()), limit)):
        say("No passage holds any of those words.")
    print_text("\n".join(f"{n}. {place_of(p)}\n{p.text}\n" for n, p in enumerate(passages, 1)))
    finish(passages)
