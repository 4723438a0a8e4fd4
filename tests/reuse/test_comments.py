"""What the user puts between <!-- and --> stays in the Markdown file, and reaches no reader."""

from pathlib import Path

import docx
import pytest

import agency
from tests.reuse.shop import edit
from tests.sites.conftest import ghost  # noqa: F401


@pytest.fixture
def noted(shop):
    shop.write()
    edit(shop.path, "## Starting small", "<!-- Zed is slow to pay -->\n\n## Starting small <!-- or Zed's -->")
    edit(shop.path, "Invoices go", "<!-- Ask Zed. Zed knows. Thank Zed. --> Invoices go")
    edit(shop.path, "Bookkeeping", "Type `<!-- more -->` to fold. Bookkeeping")
    agency.revise(1)
    return shop


def test_no_page_site_or_new_piece_gets_them(noted, ghost):  # noqa: F811
    agency.publish(1, "ghost")
    noted.provider.asked.clear()
    agency.repurpose(1, "newsletter")

    for page in (ghost.posts()[0]["html"], Path(agency.export(1, "page.html")).read_text(encoding="utf-8")):
        assert ("Zed" in page, "Invoices go out" in page, "!-- more --" in page) == (False, True, True)
    assert not [asked.kind for asked in noted.provider.asked if "Zed" in asked.prompt]


def test_they_outlast_a_review_in_word_that_never_shows_them(noted):
    before, document = noted.text, docx.Document(agency.export(1, "sent.docx"))
    assert not [each.text for each in document.paragraphs if "Zed" in each.text]
    [run] = (run for each in document.paragraphs for run in each.runs if "Phone support" in run.text)
    run.text = run.text.replace("Phone", "Telephone")
    document.save("back.docx")

    agency.revise(1, reviewed="back.docx")

    assert noted.text == before.replace("Phone", "Telephone")
