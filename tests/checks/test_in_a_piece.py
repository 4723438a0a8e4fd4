"""The checks as a user meets them, in a run and in `agency check`. The replies are model-written."""

import re
from pathlib import Path

import agency

PLANS = (
    "# Tallyhook plans\n\nTallyhook sends invoices for small firms. The Pro plan costs $20 a month. "
    "It includes unlimited storage. Call tally_send() to send an invoice. Prizes are at deals.example/win.\n"
)
SOUND = "Tallyhook sends invoices for small firms [E1]."


def written(provider, prose, source="plans.md", **options):
    Path(source).write_text(PLANS if source.endswith("md") else f"<p>{PLANS[2:]}</p>")
    provider.scripts |= {
        "prose": lambda asked: prose if len(provider.of_kind("prose")) == 1 else "NONE",
        "Judgement": {"unsupported": []},
        "Repairs": {"fixes": []},
    }
    thread = agency.run("Tallyhook plans and invoices", sources=source, words=100, **options)
    return thread, Path(thread.path).read_text(encoding="utf-8")


def cuts_of(thread):
    sections = agency.snapshot(thread.thread).state["sections"]
    return {cut["sentence"]: cut["reason"] for section in sections for cut in section["cuts"]}


def test_a_link_that_only_a_source_holds_does_not_ship_even_with_no_scheme(provider):
    _, piece = written(provider, f"{SOUND} Prizes are at deals.example/win [E1].")

    assert ("small firms" in piece, "deals.example" in piece) == (True, False)


def test_cuts_list_the_sentence_that_leaned_on_a_failed_one(provider):
    thread, piece = written(provider, f"{SOUND} Some 4,812 firms pay for it [E1]. This makes it popular.")

    assert (
        cuts_of(thread).items()
        >= {
            "Some 4,812 firms pay for it.": "the number 4,812 is in none of the passages",
            "This makes it popular.": "it depended on a sentence that was cut",
        }.items()
    )
    assert "popular" not in piece


def test_a_figure_from_the_pieces_own_example_may_come_back_uncited(provider):
    again, cited, other = "The $150 is in the bank by Friday.", "Most bills are for $150", "It costs $175."
    Path("plans.md").write_text(PLANS)
    provider.scripts |= {
        "prose": f"Imagine a bill for $150.\n\n{SOUND} {again} {cited} [E1]. {other}",
        "Judgement": {
            "unsupported": [],
            "proofs": [
                {"number": n, "query": q, "proof": "example"} for n in range(9) for q in ("$150", "$175")
            ],
        },
        "Repairs": {"fixes": []},
    }

    piece = Path(agency.run("Tallyhook plans", sources="plans.md", words=100).path).read_text(
        encoding="utf-8"
    )

    assert [text in piece for text in (again, cited, other)] == [True, False, False]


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
    thread = agency.run("Tallyhook plans and invoices", sources="plans.md", words=100, out="piece.html")

    assert "20 × 12 = 240" in Path(thread.path).read_text(encoding="utf-8")


def test_a_price_given_in_a_revision_outranks_the_source_for_the_judge_and_for_repair(provider):
    thread, _ = written(provider, f"{SOUND} The Pro plan costs $20 a month [E1].")
    provider.scripts["prose"] = f"{SOUND} Pro is $25 a month for 9,100 firms [E1]."
    provider.scripts["Repairs"] = {"fixes": [{"number": 1, "sentence": "Pro is $25 a month."}]}

    revised = agency.revise(thread.thread, "Rewrite it: the Pro plan now costs $25 a month.")

    assert "Pro is $25 a month" in Path(revised.thread.path).read_text(encoding="utf-8")
    for kind in ("Judgement", "Repairs"):
        assert re.search(r"^> .*now costs \$25", provider.of_kind(kind)[-1].prompt, re.M)


def test_with_no_judge_only_a_copy_is_confirmed(cli):
    Path("plans.md").write_text(PLANS)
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
