"""What is no claim on its face, and can still be false. The replies are model-written."""

import re
from pathlib import Path

import pytest

import agency
from tests.prose.replay import NUMBERED, task_of
from tests.support.command import BEES, TOPIC

DOSE = "Adults take 2 tablets every 4 hours. A pack holds 8 tablets."
PLANS = "## Starter\n\nSupport is by email only.\n\n## Pro\n\nPhone support is included all day.\n"


def numbers_of(asked, *phrases):
    return [int(n) for n, line in NUMBERED.findall(task_of(asked)) if any(p in line for p in phrases)]


def write(provider, source, prose, *objects_to, **options):
    def judge(asked):
        return {
            "unsupported": [{"number": n, "reason": "it differs"} for n in numbers_of(asked, *objects_to)],
            "proofs": [
                {"number": n, "query": "8", "proof": "example: kettle"} for n in numbers_of(asked, "kettle")
            ],
        }

    Path("source.md").write_text(source)
    provider.scripts |= {
        "prose": prose,
        "Edited": {"fixes": []},
        "Resized": {"fixes": []},
        "Judgement": judge,
    }
    thread = agency.run("Tablets and support", sources="source.md", words=100, **options)
    return Path(thread.path).read_text(encoding="utf-8")


def test_advice_that_goes_against_its_source_is_cut(provider):
    piece = write(provider, DOSE, "A pack holds 8 tablets [E1]. Take 8 tablets every 4 hours.", "Take 8")

    assert ("A pack holds" in piece, "Take 8" in piece) == (True, False)
    assert agency.check("Take 8 tablets every 4 hours.", "source.md", judge=True)[0].verdict == "unsupported"


def test_a_sentence_copied_under_the_wrong_heading_is_judged_with_that_heading(provider):
    prose = "Support is by email only [E1].\n\n### Starter\n\nPhone support is included all day [E2]."

    assert "all day [" not in write(provider, PLANS, prose, "Phone support")
    prompt = provider.of_kind("Judgement")[0].prompt
    assert "Under “Pro”\n[E2] Phone" in prompt and re.search(r"# Starter\n\d+\. Phone support", prompt)


def test_a_hook_gains_no_citation_from_a_digit(provider):
    hook = "It's 8 on a Monday, and the kettle has just boiled."

    assert f"{hook} A pack" in write(provider, DOSE, f"{hook} A pack holds 8 tablets [E1].")


def test_an_edited_outline_keeps_its_words_and_still_meets_its_length(provider):
    own = ["Bees beat the Romans to it", "They never get lost", "The dance"]
    provider.scripts["Judgement"] = lambda asked: {
        "unsupported": [{"number": n, "reason": "no passage says so"} for n in numbers_of(asked, *own[:2])]
    }
    agency.run(TOPIC, sources=BEES, words=400, review=True)
    agency.resume(1, edited="# {}\n\n## {}\n\nThe sun compass.\n\n## {}\n\nThe waggle dance.\n".format(*own))
    while (thread := agency.resume(1, approve=True)).status == "waiting":
        pass

    assert all(f"# {heading}\n" in Path(thread.path).read_text(encoding="utf-8") for heading in own)
    assert thread.words == pytest.approx(400, rel=0.1)
