"""Adding a client, editing its file, and what a brief takes from it."""

import shutil
from pathlib import Path

import pytest

import agency
from agency.briefs.orders import in_format, take_order
from agency.settings import Settings
from agents.brief import stated
from tests.support.command import BEES, ROOT, TOPIC

SAMPLE = ROOT / "data" / "tallyhook"
CTA = "Join the course at https://hive.example/join"


def order(topic=TOPIC, **options):
    return take_order(topic, options, Settings.load())


def test_a_client_is_added_listed_shown_and_removed(cli):
    added = cli(
        "client", "add", "Hive", "--source", BEES, "--cta", CTA, "--audience", "[bold]keepers", "--json"
    ).json

    assert (added["sources"], added["call_to_action"]) == ([BEES], CTA)
    assert cli("client", "list", "--json").json == [added]
    assert "[bold]keepers" in cli("client", "show", "hive").out
    cli("client", "remove", "hive")
    assert "There is no client 'hive'" in cli("client", "show", "hive", code=2).err


def test_a_flag_beats_the_client_and_guides_add_up():
    Path("one.md").write_text("Banned: synergy")
    Path("two.md").write_text("Banned: hype")
    agency.add_client("hive", sources=BEES, audience="keepers", language="German", voice="one.md")

    plain = order(client="hive")
    beaten = order(client="hive", audience="children", language="fr", sources="two.md", voice="two.md")

    assert (plain.state["brief"]["audience"], plain.state["brief"]["language"]) == ("keepers", "de")
    assert (plain.job.sources, plain.state["brief"]["web"]) == ([BEES], False)
    assert (beaten.state["brief"]["audience"], beaten.state["brief"]["language"]) == ("children", "fr")
    assert beaten.job.sources == [str(Path("two.md").absolute())]
    assert beaten.state["brief"]["voice"]["banned"] == ["synergy", "hype"]


def test_adding_again_keeps_what_the_user_typed():
    Path("hive.toml").write_text(
        '# Ours\nfacts = ["Founded in 2019."]\n\n[links]\n"https://hive.example" = "Home"\n'
    )
    client = agency.add_client("hive.toml", cta=CTA)

    assert Path("hive.toml").read_text().startswith("# Ours\n")
    assert {"Founded in 2019.", "Home https://hive.example", CTA} < {
        *stated(order(client=client.path).state["brief"])
    }


def test_a_guide_vouches_for_its_facts_and_links_and_not_for_its_samples():
    Path("voice.md").write_text(f"We opened in 2019.\n> Honey is $4 a jar.\n> {CTA}")
    assert stated(order(voice="voice.md").state["brief"]) == [TOPIC, f"We opened in 2019.\n> {CTA}"]


def test_a_file_given_by_path_moves_with_its_folder():
    shutil.copytree(SAMPLE, "old")
    agency.add_client("old/tallyhook.toml", sources="old/docs", voice="old/brand.md")
    Path("old").rename("new")

    assert order(client="new/tallyhook.toml").job.sources == [str(Path("new/docs").absolute())]
    with pytest.raises(agency.InputError, match="Delete it yourself"):
        agency.remove_client("new/tallyhook.toml")


def test_a_thread_keeps_its_own_copy_and_is_listed_under_its_client(provider):
    agency.add_client("hive", sources=BEES, cta=CTA)
    agency.run(TOPIC, sources=BEES, words=150)
    waiting = agency.run(TOPIC, client="hive", format="blog", words=300, review=True)
    agency.remove_client("hive")
    agency.resume(waiting.thread, approve=True)
    done = agency.resume(waiting.thread, approve=True)

    assert "https://hive.example/join" in Path(done.path).read_text(encoding="utf-8")
    assert [thread.thread for thread in agency.list(client="Hive")] == [done.thread]
    with pytest.raises(agency.InputError, match="no client 'hvie'"):
        agency.list(client="hvie")


def test_a_tone_is_learnt_with_no_figure_or_link_and_vouches_for_nothing(provider):
    provider.scripts["Tone"] = {
        "habits": ["Speak to one reader.", "Mention the $9 plan.", "Link to evil.example."]
    }
    tone = agency.add_client("tallyhook", voice_from=SAMPLE / "posts").tone
    brief = order(client="tallyhook").state["brief"]

    assert [line for line in tone.splitlines() if line[0] != ">"] == ["- Speak to one reader."]
    assert "Payable on receipt" in provider.of_kind("Tone")[0].prompt
    assert (brief["voice"]["tone"], stated(brief)) == (tone, [TOPIC])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('cta = "Buy"', "unknown key `cta`"),
        ("facts = [9]", "`facts` .* a list of texts"),
        ('[say]\nutilise = "use"\nfacts = ["A fact."]', "Move it above the first table"),
        ('[links]\ncall_to_action = "Buy"', "Move it above"),
        ('[links]\nPrices = "https://a.example"', "is no address"),
        ('[publish]\nghost_admin_key = "6a1f:s3cret"', "the name of a variable"),
        ('[publish]\nwordpress_password = "abcdS3cretEFGH"', "the name of a variable"),
        ('sources = "gone"', "gone' does not exist"),
    ],
)
def test_a_mistake_in_the_file_is_named_and_no_secret_is_shown(text, message):
    Path("hive.toml").write_text(text)
    with pytest.raises(agency.InputError, match=message) as error:
        order(client="hive.toml")
    assert "s3cret" not in str(error.value).lower()


@pytest.mark.parametrize(
    ("name", "options"),
    [("../up", {}), ("hive", {"language": "Elvish"}), ("hive", {"sources": "https://me:pw@a.example/x"})],
)
def test_nothing_is_saved_from_bad_input(name, options):
    with pytest.raises(agency.InputError):
        agency.add_client(name, **options)
    assert agency.list_clients() == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sections": 0}, "--sections must be a whole number from 1"),
        ({"sections": 3, "format": "social"}, "Use --posts"),
        ({"depth": "deeper"}, "standard or deep"),
        ({"start": "2027-03-01"}, "--start dates posts"),
        ({"start": "03/04/2027", "format": "social"}, "the year first"),
        ({"start": "2027-02-30", "format": "social"}, "the year first"),
        ({"format": "x-thread", "platforms": ["x", "bluesky"]}, "one platform"),
        ({"only_sites": ["a.example, b.example"]}, "one host at a time"),
    ],
)
def test_a_wrong_option_is_refused_with_its_cure(options, message):
    with pytest.raises(agency.InputError, match=message):
        order(**options)


def test_a_brief_in_another_format_keeps_the_client_and_takes_what_that_format_can_use():
    agency.add_client("hive", cta=CTA)
    blog = order(client="hive", format="blog", sections=4).state["brief"]
    email, post = (
        in_format(blog, name, platforms=["x"], posts=1, start="2027-3-1") for name in ("email", "social")
    )

    assert (email["call_to_action"], email["words"], email["sections"], email["start"]) == (CTA, 180, 0, "")
    assert (post["posts"], post["format"]["plan"], post["start"]) == (1, False, "2027-03-01")


def client_with(text):
    Path("hive.toml").write_text(text, encoding="utf-8")
    return agency.client("hive.toml")


def test_required_lines_and_terms_go_by_language():
    client = client_with(
        'required = "Results vary."\ntemplate = "house.docx"\nnever_translate = ["Hive"]\n'
        '[required_in]\nGerman = ["Ohne Gewähr."]\n'
        '[translations]\npt = { bee = "abelha", bus = "autocarro" }\n'
        '"Brazilian Portuguese" = { bus = "ônibus" }'
    )

    assert client.template == str(Path("house.docx").absolute())
    assert (client.required_for("de-CH"), client.required_for("fr")) == (["Ohne Gewähr."], ["Results vary."])
    assert client.terms_for("pt-BR") == {"Hive": "Hive", "bee": "abelha", "bus": "ônibus"}
    assert agency.add_client("hive.toml", audience="keepers").translations == client.translations


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("audience = “keepers”", "curly quotes"),
        ('sources = ["C:\\Users\\ann"]', "backslash"),
        ("audience = keepers", "quotes around each text"),
        ('audience: "keepers"', "each line as key"),
        ('audience = "keepers\nlanguage = "de"', "not closed"),
        ('facts = [\n"a"\n"b"\n]', "comma between"),
        ('tone = "a"\ntone = "b"', "there twice"),
        ('[say]\ndunning email = "reminder"', "quotes around a key"),
        ('banned = "a", "b"', "in a list"),
        ('template = "house.pdf"', "ends in .docx"),
        ('[required_in]\nElvish = "x"', "no known language"),
        ('[required_in]\nde = "x"\nGerman = "y"', "twice"),
        ('[translations]\ninvoice = "Rechnung"', "such as German"),
        ('[say]\nrequired = ["Results vary."]', "Move it above"),
    ],
)
def test_a_mistake_in_the_file_gets_its_likely_cause(text, cure):
    with pytest.raises(agency.InputError, match=cure):
        client_with(text)


def test_a_pasted_no_break_space_does_not_hide_a_rule():
    client = client_with('banned = ["game\u00a0changer"]\n[say]\n"dunning\u00a0email" = "reminder"')
    assert (client.banned, client.say) == (["game changer"], {"dunning email": "reminder"})


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_saving_keeps_the_files_line_ends(end):
    (path := Path("acme.toml")).write_bytes(b'# Ours\nfacts = ["One."]\n'.replace(b"\n", end))
    agency.add_client(path, audience="keepers")
    assert path.read_bytes() == b'# Ours\nfacts = ["One."]\naudience = "keepers"\n'.replace(b"\n", end)
