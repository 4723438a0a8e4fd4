"""The checks as a user meets them, in a run and in `agency check`. The replies are model-written."""

import re
import zipfile
from pathlib import Path

import pytest

import agency
from agency.sources.given import read_document

PLANS = (
    "# Tallyhook plans\n\nTallyhook sends invoices for small firms. The Pro plan costs $20 a month. "
    "It includes unlimited storage. Call tally_send() to send an invoice. Prizes are at deals.example/win.\n"
)
SOUND = "Tallyhook sends invoices for small firms [E1]."


def written(provider, prose, source="plans.md", mends=None, **options):
    Path(source).write_text(PLANS if source.endswith("md") else f"<p>{PLANS[2:]}</p>")
    provider.scripts |= {
        "prose": prose,
        "Judgement": {"unsupported": []},
        "Mends": mends or {"fixes": []},
    }
    thread = agency.run("Tallyhook plans and invoices", sources=source, words=100, **options)
    return thread, Path(thread.path).read_text(encoding="utf-8")


def test_a_link_that_only_a_source_holds_does_not_ship_even_with_no_scheme(provider):
    _, piece = written(provider, f"{SOUND} Prizes are at deals.example/win [E1].")

    assert ("small firms" in piece, "deals.example" in piece) == (True, False)


def test_an_invented_function_that_stays_is_warned_of(provider):
    thread, piece = written(provider, f"{SOUND}\n\n```c\ntally_send();\ntally_set_timeout(5);\n```")

    assert "tally_set_timeout" in piece
    assert "No source names tally_set_timeout. Try that code before you publish." in thread.warnings


def test_the_report_shows_the_working(provider):
    Path("plans.md").write_text(PLANS)
    proof = {"number": 1, "query": "$240", "proof": "20 * 12"}
    provider.scripts["Judgement"] = lambda asked: {
        "unsupported": [],
        "proofs": [{**proof, "number": int(n)} for n in re.findall(r"^(\d+)\. .*\$240", asked.prompt, re.M)],
    }
    provider.scripts["prose"] = f"{SOUND} Pro comes to $240 a year [E1]."
    thread = agency.run("Tallyhook plans and invoices", sources="plans.md", words=100)
    agency.export(thread.thread, out="report.html", report=True)

    assert "20 × 12 = 240" in Path("report.html").read_text(encoding="utf-8")


def test_with_no_judge_only_a_copy_is_confirmed(cli):
    Path("plans.md").write_text(PLANS.partition("It includes")[0])
    Path("draft.md").write_text("The Pro plan costs $20 a month. Small firms love Tallyhook invoices.")

    claims = cli("check", "draft.md", "--source", "plans.md", "--json").json
    said = cli("check", "draft.md", "--source", "plans.md")

    assert [(c["verdict"], c["checked_by"], c["confirmed"]) for c in claims] == [
        ("supported", "code", True),
        ("supported", "guess", False),
    ]
    assert {"text", "verdict", "checked_by", "reason", "passages"} <= claims[0].keys()
    assert "Not confirmed: Small firms love" in said.out
    assert ("1 not confirmed" in said.err, "--judge" in said.err) == (True, True)


def test_a_judge_confirms_paraphrase_in_sources_too_long_to_show(provider):
    filler = "\n\n".join(f"Pier {n} of the harbour wall stands on oak piles and rock." for n in range(300))
    Path("plans.md").write_text(f"{PLANS}\n{filler}")

    true, false = agency.check(
        "Small firms bill with Tallyhook. Pro costs $35 a month.", "plans.md", judge=True
    )

    assert (true.confirmed, "small firms" in true.passages[0].text) == (True, True)
    assert (false.verdict, "$35" in false.reason) == ("unsupported", True)


def test_a_price_given_in_the_notes_outranks_the_source_for_the_judge_and_for_the_mend(provider):
    mended = f"{SOUND} Pro is $25 a month."
    prose, mends = (
        f"{SOUND} Pro is $25 a month for 9,100 firms [E1].",
        {"fixes": [{"number": 1, "text": mended}]},
    )

    _, piece = written(provider, prose, mends=mends, notes="The Pro plan now costs $25 a month.")

    assert ("Pro is $25 a month" in piece, "9,100" in piece) == (True, False)
    assert all("now costs $25" in provider.of_kind(kind)[-1].prompt for kind in ("Judgement", "Mends"))


def test_no_planted_lie_ships_past_a_judge_that_approves_everything(provider):
    provider.options.lies = 0.5
    facts = (f"Pier {n} of the harbour wall at Tallyhook stands on {n + 20} oak piles." for n in range(60))
    Path("piers.md").write_text("# Piers\n\n" + "\n\n".join(facts))

    thread = agency.run("The piers of the harbour wall", sources="piers.md", words=400)

    piece = Path(thread.path).read_text(encoding="utf-8")
    assert sum(call.get("lies", 0) for call in provider.calls) > 5
    assert ("oak piles" in piece, "quibbleworth" in piece.lower()) == (True, False)


def test_a_text_past_the_limit_is_refused():
    Path("plans.md").write_text(PLANS)
    Path("big.txt").write_text("A few words. " * 2_200_000)
    with zipfile.ZipFile("big.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * 110_000_000)

    for name in ("big.txt", "big.docx"):
        with pytest.raises(agency.InputError, match="MB"):
            read_document(Path(name))
    with pytest.raises(agency.InputError, match="25 MB"):
        agency.check(Path("big.txt").read_text(), "plans.md")
