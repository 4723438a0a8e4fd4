"""Markdown as releases 0.1.0 and 0.2.0 wrote it, with other marks and another source list."""

import pytest

from agency.render.read_back import read_edits
from agency.sources.addresses import private_name
from agents.ports import Passage
from tests.render.pieces import PASSAGES, edition, marked, taken, users

SECRET = "https://wiki.example.org/s/Zx81kQ9wPl20aBc7Hn4vT6yU/plan?access_token=abc123"
SOURCES = {
    **PASSAGES,
    "E6": Passage("Drills are popular.", "/home/me/board_call.md", ""),
    "E7": Passage("Saws are next.", private_name(SECRET), "Plan"),
}
TEXT = (
    "Drills are popular [E6]. Repairs cost 900 euros [E3]. A loan lasts a week [E2]. Renew online [E4]. "
    "Saws are next [E7].\n\n| Tool | Days |\n|---|---|\n| Drill [E2] | 7 |\n| Saw [E2] | 7 |"
)
GUIDE = "https://www.example.org/guide_%282%29"
BY_PLACE = (
    "Drills are popular [1]. Repairs cost 900 euros [2]. A loan lasts a week [3]. Renew online [4]. "
    "Saws are next [5].\n\n| Tool | Days |\n|---|---|\n| Drill | 7 [3] |\n| Saw | 7 [3] |\n\n## Sources\n\n"
    f"1. board call. board_call.md\n2. Accounts, page 3. annual_report.pdf\n"
    f"3. Borrower's guide, Tools. <{GUIDE}>\n4. Borrower's guide, Renewals. <{GUIDE}>\n5. Plan. <{SECRET}>\n"
)
BY_DOCUMENT = (
    "Drills are popular [1]. Repairs cost 900 euros [2]. A loan lasts a week. Renew online [3]. "
    "Saws are next [4].\n\n| Tool | Days |\n|---|---|\n| Drill | 7 |\n| Saw | 7 [3] |\n\n## Sources\n\n"
    f"1. board call. board_call.md\n2. Accounts, page 3. annual_report.pdf\n"
    f"3. Borrower's guide: Tools; Renewals. <{GUIDE}>\n4. Plan. <{SECRET}>\n"
)
LINKED_BY_PLACE = (
    f"Drills are popular [1]. Repairs cost 900 euros [2]. A loan lasts a week ([example.org]({GUIDE})). "
    f"Renew online ([example.org]({GUIDE})). Saws are next ([wiki.example.org]({SECRET})).\n\n"
    f"| Tool | Days |\n|---|---|\n| Drill | 7 ([example.org]({GUIDE})) |\n"
    f"| Saw | 7 ([example.org]({GUIDE})) |\n\n"
    "## Sources\n\n1. board call. board_call.md\n2. Accounts, page 3. annual_report.pdf\n"
)
LINKED = (
    f"Drills are popular [1]. Repairs cost 900 euros [2]. A [loan lasts]({GUIDE}) a week. Renew online. "
    f"[Saws are next]({SECRET}).\n\n| Tool | Days |\n|---|---|\n| Drill | 7 |\n| Saw | 7 |\n\n"
    "## Sources\n\n1. board call. board_call.md\n2. Accounts, page 3. annual_report.pdf\n"
)


@pytest.mark.parametrize("own_voice", [False, True])
@pytest.mark.parametrize(
    ("citations", "body"),
    [("numbered", BY_PLACE), ("numbered", BY_DOCUMENT), ("links", LINKED_BY_PLACE), ("links", LINKED)],
    ids=["0.1.0", "0.2.0", "0.1.0 links", "0.2.0 links"],
)
def test_it_reads_back_with_its_citations_and_only_the_users_edits(citations, body, own_voice):
    original = edition(TEXT, passages=SOURCES, citations=citations, own_voice=own_voice)
    markdown = f"# Borrow a drill\n\n{body}"
    assert read_edits(markdown, original) == []

    changed = taken(original, markdown.replace("Renew online", "Repairs are rare [2]. Renew it online"))

    assert marked(changed) == TEXT.replace("Renew online", "Repairs are rare [E3]. Renew it online")
    assert users(changed) == ["Repairs are rare.", "Renew it online."]


def test_its_numbers_hold_though_a_private_page_now_takes_the_first():
    original = edition(
        "Saws are next [E7]. Repairs cost 900 euros [E3].", passages=SOURCES, citations="links"
    )
    body = "Repairs cost 900 euros [1].\n\n## Sources\n\n1. Accounts, page 3. annual_report.pdf\n"
    assert read_edits(f"[Saws are next]({SECRET}). {body}", original) == []
