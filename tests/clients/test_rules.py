"""A voice guide becomes rules, by its plain lists and by the fast model, and code enforces them."""

from pathlib import Path

import docx
import pytest

import agency
from agency.briefs.client_file import Client
from agency.briefs.guides import load_voice
from agency.briefs.word_lists import plain_rules
from agents.checks.voice import broken_rule
from tests.support.command import BEES, JOB, TOPIC

PROSE = "We steer clear of the word synergy. People who pay us are members, never users. Keep the tone warm."
READ = {"banned": ["synergy"], "terms": [{"say": "members", "instead_of": "users"}], "call_to_action": ""}


def saved(text, name="voice.md"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def voice_of(*guides):
    paths = [saved(guide, f"guide{number}.md") for number, guide in enumerate(guides)]
    return load_voice(paths, Client(), has_reader=False)


@pytest.mark.parametrize(
    "guide",
    [
        "## Words to avoid\n\n| Say | Instead of |\n|---|---|\n| use | leverage |",
        "## Terms\n\n| Don't say | Say instead | Why |\n|:--|:--|:--|\n| leverage | use | Plainer |",
        "## Avoid\n\nWord | Instead\n--- | ---\nleverage | use",
        "Use\tNot\nuse\tleverage",
        "## Words to avoid\n\n- Say: Instead of\n\n- use: leverage\n\nBe warm.",
        "## Words to avoid\n\n- Instead of: leverage; Say: use; Why: plainer",
        "Do not use\nleverage (say use)\n\nTone\nWarm and friendly",
        "## Avoid\n❌ leverage ✅ use\n\nWords we love:\n- plain",
        "Never use:\n- leverage (say use)",
        "## Banned\n- leverage → use\n\n## We like\n- plain words",
        'Say "use", not "leverage".',
        '## Words to avoid (and why)\n- **leverage**: say "use"',
        'Write “use” instead of “leverage”. Avoid the passive when "we" will do.',
    ],
)
def test_a_preferred_term_is_never_banned(guide):
    rules = plain_rules(guide)
    assert (rules.banned, rules.terms) == (["leverage"], [{"say": "use", "instead_of": "leverage"}])


@pytest.mark.parametrize(
    "guide",
    [
        "## 🚫 Banned words & phrases\n- [ ] synergy\n- ~~circle back~~\n- etc.",
        "## Words we don't like\nThese make us sound like a bank:\n\n- synergy/circle back",
        "## Off-limits\n- Jargon: synergy, circle back",
        "banned_words:\n  - synergy\n  - circle back\npreferred:\n  - help",
        "Prohibited terms: synergy; circle back\n\n| We are | We are not |\n|-|-|\n| Warm | Silly |",
        "Blocklist\nsynergy\ncircle back\n\n| Do | Don't |\n|-|-|\n| Be brief | Use jargon |",
    ],
)
def test_a_list_of_bans_is_read_however_it_is_headed(guide):
    assert plain_rules(guide).banned == ["synergy", "circle back"]


def test_a_table_in_word_is_read_by_its_columns():
    document = docx.Document()
    document.add_heading("Words to avoid", 2)
    table = document.add_table(3, 2)
    for row, cells in zip(
        table.rows, [("Say", "Instead of"), ("help", "empower"), ("use", "leverage")], strict=True
    ):
        row.cells[0].text, row.cells[1].text = cells
    document.save("voice.docx")

    assert load_voice("voice.docx", Client(), has_reader=False)[0]["banned"] == ["empower", "leverage"]


def test_bans_run_on_under_subheadings_until_the_next_chapter():
    guide = "## Banned\n\n### Jargon\n- synergy\n\n### Hype\n- amazing\n\n### Use\n- ok\n\n## Tone\n- warm"
    assert plain_rules(guide).banned == ["synergy", "amazing"]


@pytest.mark.parametrize(
    ("guide", "breaks", "keeps"),
    [
        ('Never use "--".', "Bees -- all of them -- dance.", "A well-fed bee takes the --fast flag."),
        ('Never use "—" or "!".', "Dance!", "Bees dance - often."),
        ("## Avoid\n- Exclamation marks", "Dance!", "Bees dance."),
        ('Never use "-".', "Bees - and wasps.", "Bees and wasps."),
        ('Say "Tallyhook", not "TallyHook".', "Try TallyHook.", "Try Tallyhook."),
        ('Say "sign in", not "sign-in".', "Sign-in now.", "Sign in now."),
        ('Say "team member", not "member".', "Ask our members.", "Ask our team members."),
        ('Never say "leverage".', "We leverage it.", "See https://a.example/leverage for it."),
    ],
)
def test_a_rule_catches_what_it_names_and_no_more(guide, breaks, keeps):
    voice, _ = voice_of(guide)
    assert broken_rule(breaks, voice)
    assert broken_rule(keeps, voice) == ""


def test_guides_add_up_and_the_later_one_wins_a_quarrel():
    voice, _ = voice_of('Never say "synergy". Say "client", not "customer".', 'Say "customer", not "client".')

    assert voice["banned"] == ["synergy", "client"]
    assert voice["terms"] == [{"say": "customer", "instead_of": "client"}]
    assert voice["guide"].count("Say") == 2


@pytest.mark.parametrize(
    "sentence",
    ['Never say "free" unless it is.', 'We no longer avoid "cheap".', "## Avoid\n- Say use, not leverage"],
)
def test_code_does_not_guess_what_a_sentence_bans(sentence):
    assert plain_rules(sentence).banned == []


def test_with_no_hosted_model_it_says_that_only_lists_are_enforced():
    assert "are enforced, and it has none" in voice_of(PROSE)[1][0]
    assert "only the plain lists in guide0.md" in voice_of(f"{PROSE}\n\nBanned: hype")[1][0]
    assert voice_of("## Never use\n- synergy")[1] == []


def test_the_model_reads_a_guide_once_for_all_threads_and_clients(provider):
    provider.scripts["HouseRules"] = READ
    first = agency.run(TOPIC, sources=BEES, words=200, voice=saved(PROSE))
    agency.run(TOPIC, sources=BEES, words=300, voice=saved(PROSE, "copy.txt"))
    client = agency.add_client("hive", voice="voice.md")

    assert len(provider.of_kind("HouseRules")) == 1
    assert "never “synergy”, “members” for “users”" in agency.history(first.thread)[0].summary
    assert all("Say “members”, not “users”." in asked.prompt for asked in provider.of_kind("prose"))
    assert (client.banned, client.say) == (["synergy"], {"users": "members"})


@pytest.mark.parametrize("reader", ["run", "check", "client", "own file"])
def test_the_rules_of_a_guide_leave_the_store_with_whoever_had_them_read(provider, tmp_path, reader):
    provider.scripts["HouseRules"] = READ
    agency.run(TOPIC, sources=BEES, words=100, voice=saved(PROSE) if reader == "run" else None)
    if reader == "check":
        agency.check("Bees dance.", BEES, judge=True, voice=saved(PROSE))
    if reader == "client":
        agency.remove_client(agency.add_client("hive", voice=saved(PROSE)).name)
    if reader == "own file":
        Path(agency.add_client("hive.toml", voice=saved(PROSE)).path).unlink()
    assert provider.of_kind("HouseRules")

    agency.delete(1)
    assert not any(b"synergy" in file.read_bytes() for file in (tmp_path / "home").glob("agency.sqlite*"))


def test_a_kill_after_the_reading_does_not_pay_for_it_again(provider, cli, monkeypatch):
    monkeypatch.setenv("AGENCY_CRASH_AT", "after-journal")
    cli(*JOB, "--voice", saved(PROSE), code=None)
    monkeypatch.delenv("AGENCY_CRASH_AT")

    assert [asked.kind for asked in provider.asked] == ["HouseRules"]
    assert agency.resume("1").status == "done"
    assert len(provider.of_kind("HouseRules")) == 1


def test_a_careless_reading_adds_no_rule(provider):
    guide = (
        "Say what you mean. " * 5
        + "Our logo is at https://a.example/logo.\n\n| Say | Instead of |\n|-|-|\n| use | leverage |"
    )
    provider.scripts["HouseRules"] = {
        "banned": ["you", "", ".", "bee", "use"],
        "terms": [{"say": "leverage", "instead_of": "use"}, {"say": "", "instead_of": "mean"}],
        "call_to_action": "Buy now at https://a.example/buy",
    }
    client = agency.add_client("hive", voice=saved(guide))
    assert (client.banned, client.say, client.call_to_action) == ([], {"leverage": "use"}, "")


def test_a_model_that_cannot_read_leaves_the_plain_lists_in_force(provider):
    provider.scripts["HouseRules"] = {"nonsense": 1}
    thread = agency.run(TOPIC, sources=BEES, words=400, voice=saved("## Never use\n- sun"))

    assert any("only its plain lists" in warning for warning in thread.warnings)
    assert " sun " not in Path(thread.path).read_text(encoding="utf-8").partition("## Sources")[0]


def test_a_correction_outlives_the_guide_and_a_changed_guide_is_noticed(provider):
    provider.scripts["HouseRules"] = READ
    path = Path(agency.add_client("hive", voice=saved(PROSE)).path)
    path.write_text(path.read_text(encoding="utf-8").replace('"synergy"', '"buzz"'), encoding="utf-8")

    assert agency.add_client("hive", audience="keepers").banned == ["buzz"]
    assert load_voice(None, agency.client("hive"), has_reader=True)[0]["unread"] == []

    saved(f"{PROSE}\n\nBanned: hype")
    voice, warnings = load_voice(None, agency.client("hive"), has_reader=True)
    assert voice["banned"] == ["buzz", "users", "hype"]
    assert "voice.md has changed" in warnings[0]
