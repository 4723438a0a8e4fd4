"""What the user removed, required, withheld or edited is never undone."""

import re
from pathlib import Path

import pytest
from PIL import Image

import agency
from agents.piece.walk import walk
from tests.reuse.shop import citing, edit
from tests.reuse.test_word_review import reviewed

REFUND = "A refund can be had within 30 days"
BRINGS_IT_BACK = citing(f"Happily, Starter is $9 a month {{Starter plan costs}}. {REFUND} {{refund within}}.")
CALL = "Start free at https://ledgerly.example/start."
REWRITE = {"action": "rewrite", "section": 1, "search": "refund"}


def test_a_removed_fact_stays_out_until_it_is_asked_for_again(shop):
    shop.write()
    shop.plan({"action": "remove", "section": 1, "paragraphs": [2]})
    agency.revise(1, "Drop the refunds")
    shop.provider.scripts["prose"] = BRINGS_IT_BACK
    shop.plan(REWRITE)

    agency.revise(1, "Warmer")
    [post] = agency.repurpose(1, "social", platforms=["linkedin"], posts=1)

    for text in (shop.text, Path(post.path).read_text()):
        assert ("Happily" in text, REFUND in text) == (True, False)
    shop.plan(REWRITE, wanted_again=[1])
    agency.revise(1, "Put the refunds back")
    assert f"Removed fact 1: {REFUND}" in shop.provider.of_kind("Changes")[-1].prompt
    assert REFUND in shop.text


def test_a_shortening_removes_no_fact_for_good(shop):
    shop.write()
    shop.plan(REWRITE)
    shop.provider.scripts["prose"] = citing("Starter is $9 a month {Starter plan costs}.")
    agency.revise(1, "Shorter")
    assert REFUND not in shop.text
    shop.provider.scripts["prose"] = BRINGS_IT_BACK

    agency.revise(1, "Longer")

    assert REFUND in shop.text


def test_one_sentence_is_removed(shop):
    shop.write()
    shop.plan({"action": "remove", "section": 1, "quote": "Invoices go out by email."})

    agency.revise(1, "Drop the line on invoices")

    assert ("Invoices go" in shop.text, "Starter is $9 a month" in shop.text) == (False, True)


def test_required_words_are_kept_however_often_they_stand(shop):
    line = "Results vary and are not guaranteed."
    shop.write()
    shop.plan(REWRITE)
    shop.provider.scripts["prose"] = citing(
        f"Starter is $9 a month {{Starter plan costs}}. {line}\n\n{REFUND} {{refund within}}. {line}"
    )
    turn = agency.revise(1, f'After every figure, say: "{line}"')
    shop.provider.scripts["prose"] = BRINGS_IT_BACK

    agency.revise(1, "Warmer")

    assert (shop.text.count(line), "Happily" in shop.text) == (2, True)
    assert not any("Results" in warning for warning in turn.thread.warnings)


def test_the_call_to_action_is_dropped_and_restored_by_the_plan_alone(shop):
    Path("ledgerly.toml").write_text(f'call_to_action = "{CALL}"')
    shop.write(client="ledgerly.toml", format="blog")
    counts = []
    for request, wish in [
        ("Do not remove the call to action", ""),
        ("No pitch", "drop"),
        ("Pitch", "restore"),
    ]:
        shop.plan(call_to_action=wish)
        agency.revise(1, request)
        counts.append(shop.text.count("Start free at"))

    assert counts == [1, 0, 1]


def test_a_title_that_the_user_dictates_is_theirs(shop):
    shop.write()
    for title, request in [("Our 77 prizes", "Call it Our 77 prizes"), ("Plans", "A plainer title")]:
        shop.plan({"action": "retitle", "heading": title})
        warnings = agency.revise(1, request).thread.warnings

    assert "\n# Our 77 prizes\n" in shop.text
    assert any("give the exact new words" in warning for warning in warnings)


@pytest.mark.parametrize(
    ("request_", "named", "is_added"),
    [
        ("Put my shop.png under the opening.", "my shop.png", True),
        ("Add a picture", "my shop.png", False),
        ("Add lost.png", "lost.png", False),
    ],
)
def test_a_picture_comes_only_from_a_path_that_the_user_typed(shop, request_, named, is_added):
    shop.write()
    Image.new("RGB", (8, 8)).save("my shop.png")
    shop.plan({"action": "picture", "section": 0, "heading": named, "instruction": "The shop"})

    warnings = agency.revise(1, request_).thread.warnings
    Path("my shop.png").unlink()

    assert ("![The shop](" in shop.text, any("No picture" in each for each in warnings)) == (
        is_added,
        not is_added,
    )
    assert ("data:image/png" in agency.export(1, "page.html").read_text()) == is_added


def test_a_withheld_part_stays_out_of_new_pieces_until_a_request_releases_it(shop):
    def outline(asked):
        [number] = re.findall(r"^\W*(\d+)\W.*Internal", asked.prompt, re.M)
        return {"title": "Plans", "sections": [{"heading": "Prices"}], "private": [int(number)]}

    shop.prices.with_name("plans.md").write_text(
        "# Plans\n\n## Internal\n\nA Team plan at $49 comes in May.\n"
    )
    shop.provider.scripts["Outline"] = outline
    agency.run("What Ledgerly plans cost", sources=shop.prices.parent, words=300)
    del shop.provider.scripts["Outline"]
    rewrite = {"action": "rewrite", "section": 1, "search": "Team plan"}
    shop.provider.asked.clear()

    shop.plan(rewrite)
    for thread in (1, agency.repurpose(1, "email")[0].thread):
        agency.revise(thread, "Add the Team plan")
    assert not any("$49" in asked.prompt for asked in shop.provider.asked)
    shop.plan(rewrite, released=[1])
    agency.revise(1, "The internal part may be published now, so add the Team plan")

    assert "Withheld part 1: Plans, Internal" in shop.provider.of_kind("Changes")[-1].prompt
    assert "$49" in shop.provider.of_kind("prose")[-1].prompt


def fail(*arguments, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GROQ_API_KEY", "gsk_bad-key")
        with pytest.raises(agency.Failed):
            agency.revise(1, *arguments, **options)


@pytest.mark.parametrize("is_edited_again", [False, True])
def test_force_lasts_for_one_command(shop, is_edited_again):
    shop.write()
    edit(shop.path, "evenings", "nights")
    fail("Warmer", force=True)
    if is_edited_again:
        edit(shop.path, "nights", "weekends")

    agency.revise(1)

    assert ("weekends" if is_edited_again else "nights") in shop.text


def test_resume_keeps_an_edit_made_after_force_was_given(shop):
    shop.write()
    edit(shop.path, "evenings", "nights")
    fail("Warmer", force=True)
    edit(shop.path, "nights", "weekends")

    with pytest.raises(agency.Failed, match="--force"):
        agency.resume(1)
    assert "weekends" in shop.text
    assert (agency.resume(1, force=True).status, "evenings" in shop.text) == ("done", True)


def test_resume_finishes_a_forced_run_over_the_same_text(cli, shop):
    shop.write()
    edit(shop.path, "evenings", "nights")
    cli.crash("after-answer", "revise", "--thread", 1, "Warmer", "--force")

    assert (agency.resume(1).status, "evenings" in shop.text) == ("done", True)


def test_a_word_review_that_failed_can_be_given_again(shop):
    shop.write()
    path = reviewed({"Starter is": "Drop this."}, [("evenings", "weekends")])
    fail(reviewed=path)
    fail(reviewed=path)
    shop.plan({"action": "remove", "section": 1, "paragraphs": [1]})

    turn = agency.revise(1, reviewed=path)

    assert (turn.comments[0].result, "weekends" in shop.text, "Invoices" in shop.text) == (
        "changed",
        True,
        False,
    )


def test_repurpose_takes_hand_edits_in_first(shop):
    shop.write()
    edit(shop.path, "evenings", "weekends")

    agency.repurpose(1, "email")

    assert "weekends" in agency.snapshot(1).text
    assert "weekends" in shop.provider.of_kind("prose")[0].prompt


@pytest.mark.parametrize("name", ["own.md", "reviewed.docx"])
def test_a_file_over_the_limits_is_refused_and_kept(shop, name):
    shop.write(out="own.md")
    with Path(name).open("ab") as file:
        file.truncate(201 * 2**20 if name.endswith("docx") else 28 * 2**20)

    with pytest.raises(agency.InputError, match=" MB"):
        agency.revise(1, "Warmer", reviewed=name if name.endswith("docx") else None)
    assert (agency.show(1).status, shop.provider.asked) == ("done", [])


def test_every_correction_can_be_found_in_the_snapshots(shop):
    shop.write()
    shop.plan()
    agency.revise(1, reviewed=reviewed({"Starter is": "Too dry."}, [("evenings", "weekends")]))
    agency.revise(1, "Never say cheap")

    states = [agency.snapshot(1, step.step).state for step in agency.history(1) if step.agent == "user"]

    assert [each["text"] for each in states[0]["comments"]] == ["Too dry."]
    assert ["weekends" in s["text"] for s, *_ in walk(states[0]["piece"]) if s["author"] == "user"] == [True]
    assert states[1]["ask"]["text"] == "Never say cheap"


def test_a_request_about_an_imported_sentence_unlocks_that_one_alone(shop):
    shop.write()
    Path("post.md").write_text(f"# Plans\n\n## Starter\n\nStarter is $9 a month.\n\n{REFUND}.\n")
    thread = agency.import_post("post.md", sources=shop.prices).thread
    shop.plan({"action": "rewrite", "section": 1, "paragraphs": [1], "search": "Starter"})
    shop.provider.scripts["prose"] = citing("Happily, Starter is $9 a month {Starter plan costs}.")

    agency.revise(thread, "Warmer")

    body = [
        (s["text"], s["author"]) for s, _, block, _ in walk(agency.snapshot(thread).state["piece"]) if block
    ]
    assert body == [("Happily, Starter is $9 a month.", "model"), (f"{REFUND}.", "imported")]
