"""The Planner sees a map of the sources, and the Writer what the Planner chose from it."""

import re
from pathlib import Path

import pytest

import agency
from agency.models.caller import Caller
from agency.models.fitting import RequestTooLarge
from agents.text.words import estimate_tokens
from tests.support.command import BEES, TOPIC

pytestmark = pytest.mark.usefixtures("provider")
FILLER = "The {0} valve of pump {1} opens when the {0}{1}x tank beside it has filled the {0}{1}y basin."
METALS = [
    "iron",
    "zinc",
    "lead",
    "gold",
    "tin",
    "brass",
    "steel",
    "bronze",
    "nickel",
    "chrome",
    "silver",
    "copper",
]


def paragraphs(name, count, start=0):
    return "\n\n".join(
        " ".join(FILLER.format(name, f"{n}{letter}") for letter in "abcd")
        for n in range(start, start + count)
    )


def manual(lead="This manual covers the pumps of the old mill."):
    parts = "\n\n".join(f"### The {metal} pump\n\n{paragraphs(metal, 4)}" for metal in METALS)
    Path("manual.md").write_text(f"# Pumps\n\n{lead}\n\n## Kinds\n\n{parts}")
    return "manual.md"


def plan(provider, *sections):
    """Each section is a heading, and the headings on the map that it is to read."""

    def reply(asked):
        def numbers(names):
            return [int(re.search(rf"^(\d+) {name}", asked.prompt, re.M)[1]) for name in names]

        entries = [{"heading": heading, "parts": numbers(names)} for heading, *names in sections]
        return {"title": "Pumps", "sections": entries}

    provider.scripts["Outline"] = reply


def text_of(thread):
    return Path(thread.path).read_text(encoding="utf-8")


def headings_of(thread):
    return [heading for heading in re.findall(r"^## (.*)", text_of(thread), re.M) if heading != "Sources"]


def map_of(provider):
    return provider.of_kind("Outline")[0].prompt.partition("<evidence>")[2].partition("</evidence>")[0]


def test_a_chosen_part_is_read_whole_under_its_parents_though_no_word_of_the_plan_is_in_it(provider):
    plan(provider, ("Getting going", "The nickel pump"), ("Winding down", "The brass pump"))

    agency.run("The pumps of the mill", sources=manual(), words=400)

    prompt = provider.of_kind("prose")[0].prompt
    assert "Under Kinds:" in map_of(provider)
    assert "Under “Kinds > The nickel pump”\n" in prompt
    assert re.findall(r"nickel valve of pump (\d)a", prompt) == list("0123")
    assert re.findall(r"brass valve of pump (\d)a", prompt) == list("0123")


def test_a_documents_warning_travels_with_its_passages(provider):
    plan(provider, ("All of them", *(f"The {metal} pump" for metal in METALS)))
    provider.scripts["prose"] = "The iron valve opens."

    agency.run("The iron valve", sources=manual("Superseded: its figures mean nothing now."), words=100)

    assert "Superseded: its figures mean nothing now." in map_of(provider)
    assert "Superseded: its figures mean nothing now." in provider.of_kind("prose")[0].prompt


def test_a_part_that_is_not_on_the_map_falls_back_on_search(provider):
    entry = {"heading": "Chrome", "parts": [0, 999, -1], "queries": ["chrome valve"]}
    provider.scripts["Outline"] = {"title": "Pumps", "sections": [entry]}

    agency.run("The pumps of the mill", sources=manual(), words=150)

    assert "chrome valve of pump 0a" in provider.of_kind("prose")[0].prompt


def test_the_map_of_many_documents_keeps_its_size_and_leads_with_the_nearest(provider):
    provider.set_tier("free")
    Path("docs").mkdir()
    for n in range(120):
        parts = "\n\n".join(f"## Step {metal} {n}\n\n{paragraphs(metal, 1, n)}" for metal in METALS)
        Path(f"docs/{n}.md").write_text(f"# Pump {n}\n\n{parts}")
    Path("docs/z.md").write_text("# Sluices\n\n## Raising one\n\nA sluice gate is raised with a windlass.")

    agency.run("Raising the sluice gate of a pump", sources="docs", words=200, review=True)

    assert map_of(provider).lstrip().startswith("[D1] Sluices")
    assert estimate_tokens(map_of(provider)) < 3_400


@pytest.mark.parametrize(
    ("topic", "sentence", "names"),
    [
        ("The valve", FILLER, METALS),
        (
            "水泵的阀门",
            "{0}水泵{1}的阀门在旁边的{0}水箱装满以后才会打开，然后水就流进磨坊。",
            ["黄铜", "青铜", "白银", "黄金", "生铁"],
        ),
    ],
)
def test_a_text_with_no_headings_is_mapped_as_windows_that_name_their_subjects(
    provider, topic, sentence, names
):
    blocks = (
        " ".join(sentence.format(name, n * 4 + i) for i in range(4)) for name in names for n in range(9)
    )
    Path("plain.txt").write_text("\n\n".join(blocks), encoding="utf-8")

    agency.run(topic, sources="plain.txt", words=200, review=True)

    sizes = [int(size) for size in re.findall(r"^\d+ +\((\d+)\)", map_of(provider), re.M)]
    assert len(sizes) >= len(names) and max(sizes) < 420
    assert [name for name in names if name not in map_of(provider)] == []


def test_notes_and_voice_are_instructions_to_the_planner_and_the_writer(provider):
    Path("voice.md").write_text("Write like a lighthouse keeper.")

    agency.run(
        TOPIC, sources=BEES, words=200, notes="Sign off as Kit, and end with an FAQ.", voice="voice.md"
    )

    for kind in ("Outline", "prose"):
        instruction, _, material = provider.of_kind(kind)[0].prompt.rpartition("\n<evidence>\n")
        assert "Sign off as Kit" in instruction and "lighthouse keeper" in instruction
        assert "Sign off as Kit" not in material.partition("</evidence>")[0]


def test_a_short_source_is_not_the_notes(provider):
    Path("call.txt").write_text("The hive ships in blue. We met in room 214 at 10:45.")
    provider.scripts["prose"] = "The hive ships in blue [E1]."

    thread = agency.run("Our hive", format="announcement", sources="call.txt", words=100)

    assert not any("leaves out" in warning for warning in thread.warnings)


@pytest.mark.parametrize("count", [1, 3, 8])
def test_the_number_of_sections_can_be_fixed(provider, count):
    thread = agency.run("The pumps of the mill", sources=manual(), words=800, sections=count)

    assert len(headings_of(thread)) == count
    assert not any("Items" in str(request.get("response_format")) for request in provider.requests)


def test_a_short_newsletter_has_a_section_for_each_item_and_takes_one_call(provider):
    items = [(metal.title(), f"The {metal} pump") for metal in METALS[:3]]
    plan(provider, *items)

    thread = agency.run("Pump news", format="newsletter", sources=manual(), words=300)

    assert headings_of(thread) == ["Iron", "Zinc", "Lead"]
    assert len(provider.of_kind("prose")) == 1


def test_every_chosen_part_is_opened_before_any_is_read_on(provider):
    plan(provider, ("All", *(f"The {metal} pump" for metal in METALS)))

    agency.run("The iron valve", sources=manual(), words=200)

    prompt = provider.of_kind("prose")[0].prompt
    assert [metal for metal in METALS if f"{metal} valve of pump 0a" not in prompt] == []


def test_a_point_is_found_deep_in_a_long_part(provider):
    late = "A bypass lets water round the mill, and is cut into the rock on the north side of the race. " * 3
    lean = "This helps when a flood has jammed the sluice, since the water then has another way down. " * 3
    Path("long.md").write_text(f"# Mill\n\n## Care\n\n{paragraphs('iron', 11)}\n\n{late}\n\n{lean}")
    Path("more.md").write_text(f"# More\n\n{paragraphs('zinc', 30)}")
    entry = {"heading": "Care", "parts": [1], "questions": ["A jammed sluice in a flood"]}
    provider.scripts["Outline"] = {"title": "Mill", "sections": [entry]}

    agency.run("Care of the mill", sources=["long.md", "more.md"], words=100)

    prompt = provider.of_kind("prose")[0].prompt
    assert "jammed the sluice" in prompt


def test_a_reference_entry_is_mapped_with_its_attributes(provider):
    signature = "start(pump, *, pressure=None, valves=(), timeout=None)"
    attributes = "### spanner\n\nIts size.\n\n### washer\n\nIts make."
    Path("api.md").write_text(f"# Pumps\n\n## {signature}\n\nIt starts a pump.\n\n{attributes}")

    agency.run("Starting a pump", sources="api.md", words=100)

    (part,) = re.findall(r"^\d+ .*", map_of(provider), re.M)
    assert part.startswith("1 start(") and "spanner: Its size. washer: Its make." in part


def test_a_deep_run_reads_every_source_that_fits(provider):
    Path("more.md").write_text(f"# More\n\n{paragraphs('pewter', 70)}")

    thread = agency.run("The iron valve", sources=[manual(), "more.md"], words=300, depth="deep")

    assert agency.snapshot(thread.thread).state["brief"]["depth"] == "deep"
    prompt = provider.of_kind("prose")[0].prompt
    assert "pewter valve of pump 69d" in prompt and "copper valve of pump 3d" in prompt


def test_a_post_gets_the_passages_that_its_aim_names(provider):
    entry = {"heading": "A tip", "questions": ["When the silver valve opens"]}
    calendar = {"title": "", "audience_heading": "", "audience": "", "themes_heading": "", "themes": []}
    provider.scripts["Calendar"] = {**calendar, "sections": [entry]}

    agency.run("The mill", sources=manual(), platforms=["x"], posts=1)

    assert "silver valve" in provider.of_kind("prose")[0].prompt.partition("\n<evidence>\n")[2]


@pytest.mark.parametrize("heading", ["## {} (90 words)", "### {}:", "## Something else about {:.1}"], ids=str)
def test_sections_are_found_however_the_model_heads_them(provider, heading):
    plan(provider, ("Iron pumps", "The iron pump"), ("Zinc pumps", "The zinc pump"))
    code = "```sh\n## Zinc pumps\nopen valve\n```"
    provider.scripts |= {"Edited": {"fixes": []}, "Resized": {"fixes": []}}
    provider.scripts["prose"] = (
        f"# Pumps\n\nValves matter.\n\n{heading.format('Iron pumps')}\n\nThe iron valve opens.\n\n{code}\n\n"
        f"{heading.format('Zinc pumps')}\n\nThe zinc valve opens."
    )

    text = text_of(agency.run("The valve", sources=manual(), words=300, citations="none", sections=2))

    assert text.endswith(
        f"Valves matter.\n\n## Iron pumps\n\nThe iron valve opens.\n\n{code}\n\n"
        "## Zinc pumps\n\nThe zinc valve opens.\n"
    )


def test_a_short_piece_blames_the_sources_only_when_they_are_short(provider):
    provider.scripts |= {"prose": "The iron valve opens.", "Edited": {"fixes": []}, "Resized": {"fixes": []}}

    assert "added no more" in agency.run("The iron valve", sources=manual(), words=150).warnings[-1]
    provider.scripts.clear()
    assert "the sources hold only" in agency.run(TOPIC, sources=BEES, words=3_000).warnings[-1]


def test_a_section_too_long_for_one_reply_is_split(monkeypatch):
    ask = Caller.complete

    def capped(self, model, request, *arguments, **options):
        if request.schema is None and request.reply_tokens > 850:
            raise RequestTooLarge(model, request.purpose)
        return ask(self, model, request, *arguments, **options)

    monkeypatch.setattr(Caller, "complete", capped)

    thread = agency.run("The pumps of the mill", sources=manual(), words=700, sections=1)

    assert "\n### " in text_of(thread)
    assert thread.words == pytest.approx(700, rel=0.1)
