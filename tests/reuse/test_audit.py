"""A site that we did not write, against its owner's documents."""

import csv
from pathlib import Path

import pytest

import agency
from tests.cli.test_mcp import answer, refusal
from tests.reuse.judging import ruling
from tests.reuse.shop import edit
from tests.support.command import eventually
from tests.support.web import FakeWeb, html

NEW = "The wheel course costs £260."


@pytest.fixture
def studio(provider):
    for folder in ("docs", "posts"):
        Path(folder).mkdir()
    Path("docs/board-FINAL.md").write_text(f"{NEW} Off the record, the tutor is leaving.", encoding="utf-8")
    for name, text in {
        "learn": "Our wheel course is £240. Bring an apron.",
        "gifts": "=Give the <b>wheel</b> course, for £240 & no more.",
        "cat": "Biscuit sleeps all winter.",
    }.items():
        Path(f"posts/{name}.md").write_text(f"# About {name}\n\n{text}", encoding="utf-8")
    provider.scripts["Recheck"] = ruling({"£240": ("costs £260", "£260")})
    return provider


def test_one_old_price_on_several_pages_is_one_finding(cli, studio):
    said = cli("audit", "posts", "--source", "docs", code=1)

    assert said.out.count("The source says") == 1
    assert "It says: Our wheel course is £240.\n     Proposed: Our wheel course is £260." in said.out
    assert said.err.index("tokens") < said.err.index("Checked 3 of 3 pages")
    [fact] = cli("audit", "posts", "--source", "docs", "--json", code=1).json["facts"]
    assert (fact["now"], len(fact["mentions"]), len(studio.asked)) == (NEW, 2, 1)
    assert "Biscuit" not in studio.asked[0].prompt


def test_what_goes_to_the_client_shows_no_path_and_keeps_text_as_text(studio):
    for name in ("audit.html", "audit.csv", "audit.csv"):
        text = Path(agency.audit("posts", sources="docs", out=name).path).read_text(encoding="utf-8-sig")
        assert NEW in text
        assert not [each for each in (str(Path.cwd()), "FINAL", ".md", "tutor") if each in text]
    assert "<b>" not in Path("audit.html").read_text(encoding="utf-8")
    assert next(row for row in csv.reader(text.splitlines()) if "Give" in row[3])[3].startswith("'=")
    edit("audit.csv", "Our wheel", "Done: Our wheel")
    with pytest.raises(agency.InputError, match="--force"):
        agency.audit("posts", sources="docs", out="audit.csv")


def test_a_second_audit_pays_only_for_what_changed(studio):
    agency.audit("posts", sources="docs")
    edit("posts/learn.md", "£240", "£260")

    [fact] = agency.audit("posts", sources="docs").facts

    assert ([each.title for each in fact.mentions], "no more" in studio.asked[1].prompt) == (
        ["About gifts"],
        False,
    )


def many_posts():
    for number in range(50):
        Path(f"posts/{number}.md").write_text(
            f"# Week {number}\n\nThe wheel course is £240.", encoding="utf-8"
        )


def test_a_killed_audit_carries_on(cli, studio):
    many_posts()

    cli.crash("after-rulings", "audit", "posts", "--source", "docs")

    assert len(agency.audit("posts", sources="docs").facts[0].mentions) == 52
    assert studio.repeated_requests() == []


def test_at_the_quota_it_reports_what_it_has_and_what_is_left(studio):
    many_posts()
    studio.set_tier("developer", RPD=1)

    result = agency.audit("posts", sources="docs", out="audit.html")

    assert result.facts and result.reason and 0 < result.pages_left < result.pages
    assert f"Not yet covered: {result.pages_left} pages" in Path("audit.html").read_text(encoding="utf-8")


def test_a_dry_run_calls_nothing(studio):
    assert ("1 call" in agency.audit("posts", sources="docs", dry_run=True).estimate, studio.asked) == (
        True,
        [],
    )


def test_a_page_is_no_evidence_unless_it_is_named_and_never_for_itself(studio):
    agency.audit("posts", sources=".")
    assert not any("£240" in text for text in studio.asked[0].evidence.values())

    Path("posts/prices.md").write_text(f"{NEW} The wheel course was £240.", encoding="utf-8")
    [fact] = agency.audit("posts", sources="posts/prices.md").facts
    assert sorted(each.title for each in fact.mentions) == ["About gifts", "About learn"]


def test_an_objection_that_quotes_no_source_is_no_finding(studio):
    made_up = {"number": 1, "ruling": "contradicted", "passage": "E1", "quote": "Lessons are free on Fridays"}
    studio.scripts["Recheck"] = {"problems": [made_up, {"number": 2, "ruling": "gone"}]}

    result = agency.audit("posts", sources="docs")

    assert (result.facts, len(result.unsure)) == ([], 1)


def test_a_clients_site_is_read_by_its_sitemap_and_held_against_its_facts(studio):
    with FakeWeb() as web:
        urls = [web.page("/learn", html("Learn", "Our wheel course is £240, and it runs all year."))]
        urls.append(urls[0].replace("learn", "missing"))
        sitemap = web.page(
            "/sitemap.xml", f"<urlset>{''.join(f'<url><loc>{u}</loc></url>' for u in urls)}</urlset>"
        )
        Path("studio.toml").write_text(f'site = "{sitemap}"\nfacts = ["{NEW}"]', encoding="utf-8")

        result = agency.audit(client="studio.toml", out="audit.html")

    assert ([each.page for each in result.facts[0].mentions], result.pages_unread) == (urls[:1], 1)
    assert "127.0.0.1" not in Path("audit.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ({"pages": "posts"}, "--source"),
        ({"sources": "docs"}, "Name what to audit"),
        ({"pages": "posts", "sources": "posts"}, "Name other documents"),
        ({"pages": "posts", "sources": "docs", "out": "a.pdf"}, ".html or .csv"),
        ({"pages": "posts", "sources": "docs", "model": "local:some/model"}, "hosted model"),
    ],
)
def test_what_cannot_be_audited_is_refused_with_a_cure(studio, arguments, cure):
    with pytest.raises(agency.InputError, match=cure):
        agency.audit(**arguments)


def test_too_many_pages_are_refused_before_any_is_read(studio, monkeypatch):
    monkeypatch.setattr("agency.audits.pages.MOST_PAGES", 2)

    with pytest.raises(agency.InputError, match="more than 2 pages"):
        agency.audit("posts", sources="docs")


def test_an_assistant_audits_and_imports_within_its_folders(studio, tmp_path):
    (outside := tmp_path / "private.md").write_text("The wheel course is £240.", encoding="utf-8")

    assert answer("audit", pages="posts", sources="docs")["facts"][0]["now"] == NEW
    assert "outside the folders" in refusal("audit", pages=str(outside), sources="docs")
    assert "outside the folders" in refusal("import_post", post=str(outside))
    thread = answer("import_post", post="posts/learn.md", sources="docs")["thread"]
    eventually(lambda: agency.show(thread).status == "done")
