import copy
import io
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import qn
from docx.text.run import Run

from agency.errors import InputError
from agency.render.suffixes import render
from agency.render.word.comments import W15, Reply
from agency.render.word.reviewed import read_review
from agency.render.word.styles import element
from tests.render.pieces import PARTS, part, piece, saying

AWKWARD = (
    "It is _very_ cheap [E3], in row[1] &amp; <kbd>all</kbd>.\nSee [the plan](../plan.md), "
    "[`fees`](https://example.org/a_(b)#c) or [us](https://example.org). Ask at the __front__ desk [E5].\n\n"
    "1. Join [E4].\n   * With a card.\n2. Borrow.\n\n   Take care.\n\n3. Return it.\n\n"
    "> A fine idea.\n\n***\n\n"
    "|Tool|Days|\n|:-|-:|\n|Drill|7 [E2]|\n|Saw \\| file|3|\n\n"
    "~~~py\nif a:\n\tb[1]\n\nc\n~~~\n\n    indented"
)
PIECE = piece(
    *PARTS,
    part("odd", "Odds & _ends_", AWKWARD, typed=("<kbd>", "</kbd>")),
    own_front_matter="---\na: b\n---",
)


class Review:
    def __init__(self, original=PIECE):
        self.document = docx.Document(io.BytesIO(render(original, ".docx")))

    def run(self, words):
        """The words, split off into a run of their own."""
        whole = next(r for r in self.document.element.body.iter(qn("w:r")) if words in r.text)
        before, own, after = (copy.deepcopy(whole) for _ in range(3))
        before.text, own.text, after.text = whole.text.partition(words)
        for run in (before, own, after):
            whole.addprevious(run)
        whole.getparent().remove(whole)
        return own

    def paragraph(self, words):
        return next(p for p in self.document.paragraphs if words in p.text)

    def retype(self, old, new):
        self.run(old).text = new

    def track(self, old, new):
        run = self.run(old)
        typed = copy.deepcopy(run)
        typed.text = new
        run.addnext(tracked("ins", typed))
        for text in run.iter(qn("w:t")):
            text.tag = qn("w:delText")
        run.addnext(deletion := tracked("del"))
        deletion.append(run)

    def delete_end_of(self, words):
        self.paragraph(words)._p.get_or_add_pPr().append(element("rPr", tracked("del")))

    def comment(self, words, text, author="Ann"):
        return self.document.add_comment(Run(self.run(words), self.document), text, author)

    def saved(self):
        self.document.save(saved := io.BytesIO())
        return saved.getvalue()


def tracked(kind, *children):
    return element(kind, *children, id=900, author="Ann", date="2026-01-01T00:00:00Z")


def by_libreoffice(data):
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("LibreOffice is not installed.")
    Path("sent.docx").write_bytes(data)
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    options = ["--headless", "--convert-to", "docx:MS Word 2007 XML", "--outdir", "saved", "sent.docx"]
    subprocess.run(["soffice", profile, *options], check=True, capture_output=True, timeout=200)
    return Path("saved/sent.docx").read_bytes()


def changed(data, original=PIECE):
    return {p.id: p.text for p in read_review(data, original).edited.parts if p.changed}


SAVERS = [pytest.param(bytes, id="python-docx"), pytest.param(by_libreoffice, marks=pytest.mark.slow)]


@pytest.mark.parametrize("save", SAVERS)
@pytest.mark.parametrize("citations", ["numbered", "links"])
def test_a_document_that_was_only_saved_changes_nothing(citations, save):
    reviewed = read_review(save(Review(replace(PIECE, citations=citations)).saved()), PIECE)
    assert [(p.id, p.heading, p.text, p.typed, p.changed) for p in reviewed.edited.parts] == [
        (p.id, p.heading, p.text, p.typed, False) for p in PIECE.parts
    ]
    assert (reviewed.edited.title, reviewed.edited.front_matter) == (PIECE.title, PIECE.own_front_matter)
    assert (reviewed.comments, reviewed.warnings) == ([], [])


@pytest.mark.parametrize("save", SAVERS)
def test_changes_and_comments_come_back_and_all_else_is_as_it_was(save):
    review = Review()
    review.track("a week", "seven days")
    review.retype("Ask at", "Call at")
    review.track("Saw", "Plane")
    review.comment("40 kinds", "Is that still so?")
    review.comment("Borrow a drill", "Duller, please.", "Bo")
    review.comment("Return", "Say where.")

    reviewed = read_review(save(review.saved()), PIECE)

    assert {p.id: p.text for p in reviewed.edited.parts if p.changed} == {
        "loans": PARTS[1].text.replace("a week", "seven days"),
        "odd": AWKWARD.replace("Ask at", "Call at").replace("|Saw \\| file|3|", "| Plane \\| file | 3 |"),
    }
    assert [(c.author, c.text, c.anchor, c.part, c.part_id) for c in reviewed.comments] == [
        ("Bo", "Duller, please.", "Borrow a drill", None, None),
        ("Ann", "Is that still so?", "40 kinds", 1, "loans"),
        ("Ann", "Say where.", "Return", 4, "odd"),
    ]


@pytest.mark.parametrize("save", SAVERS)
def test_paragraphs_can_be_added_joined_and_removed(save):
    review = Review()
    review.paragraph("Visiting").insert_paragraph_before("Fines", "Heading 1")
    added = review.paragraph("Visiting").insert_paragraph_before("None at ")
    added.add_run("all ").bold = True
    added.add_run("<b> *ever*.")
    review.track("Renew online [2].", "")
    next(p for p in review.document.paragraphs if p._p.xpath("w:del"))._p.pPr.append(
        element("rPr", tracked("del"))
    )
    review.delete_end_of("Borrow.")
    review.document.tables[0].rows[2]._tr.getparent().remove(review.document.tables[0].rows[2]._tr)

    assert changed(save(review.saved())) == {
        "loans": PARTS[1].text.replace("- Renew online [E4].\n", ""),
        None: "None at **all** &lt;b> \\*ever\\*.",
        "odd": AWKWARD.replace("Borrow.\n\n   Take care.\n\n", "Borrow.Take care.\n").replace(
            "\n|Saw \\| file|3|", ""
        ),
    }


def test_a_list_closes_up_and_code_stays_one_block():
    original = saying("Do this:\n\n1. Join.\n2. Borrow [E2].\n3. Return.\n\n```sh\nls\n```")
    review = Review(original)
    review.document.element.body.remove(review.paragraph("Join")._p)
    review.paragraph("ls").insert_paragraph_before("cd *", "Code")
    assert changed(review.saved(), original) == {
        "a": "Do this:\n\n1. Borrow [E2].\n2. Return.\n\n```sh\ncd *\nls\n```"
    }


def test_a_post_keeps_its_lines_and_an_email_its_subject():
    original = piece(
        part("a", "", "Drills!\nSaws!", keeps_lines=True), fields={"subject": "New tools"}, titled=False
    )
    review = Review(original)
    review.track("Saws", "Planes")
    review.track("New", "More")
    edited = read_review(review.saved(), original).edited
    assert (edited.parts[0].text, edited.fields) == ("Drills!\nPlanes!", {"subject": "More tools"})


def test_replies_go_with_their_comment_and_a_resolved_one_says_so():
    review = Review()
    for number, (words, text) in enumerate(
        [("firm", "Why?"), ("firm", "House rule."), ("Saturday", "Done.")]
    ):
        review.comment(words, text).paragraphs[-1]._p.set(qn("w14:paraId"), f"0{number}")
    entries = '<commentEx x:paraId="01" x:paraIdParent="00"/><commentEx x:paraId="02" x:done="1"/>'
    extended = f'<commentsEx xmlns:x="{W15[1:-1]}">{entries}</commentsEx>'.encode()
    review.document.part.relate_to(
        Part(PackURI("/word/commentsExtended.xml"), "application/xml", extended),
        "http://schemas.microsoft.com/office/2011/relationships/commentsExtended",
    )
    assert [(c.text, c.replies, c.resolved) for c in read_review(review.saved(), PIECE).comments] == [
        ("Why?", (Reply("Ann", "House rule."),), False),
        ("Done.", (), True),
    ]


def test_what_is_not_text_is_named():
    review = Review()
    review.run("firm").append(element("footnoteReference", id=2))
    assert "footnotes are not taken in" in read_review(review.saved(), PIECE).warnings[0]


@pytest.mark.parametrize("save", SAVERS)
def test_an_older_version_is_refused(save):
    newer = replace(PIECE, title="Borrow a saw")
    with pytest.raises(InputError, match="older version"):
        read_review(save(Review().saved()), newer)


def test_a_document_that_lost_its_stamp_is_held_against_the_earlier_versions():
    review, newer = Review(), replace(PIECE, title="Borrow a saw")
    review.document.core_properties.identifier = ""
    review.track("drill", "saw")
    assert read_review(review.saved(), PIECE, [saying("Borrow.")]).edited.title == newer.title
    with pytest.raises(InputError, match="older version"):
        read_review(review.saved(), newer, [PIECE])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (render(saying("Bees dance to show the way.", title="Bees"), ".docx"), "not this piece"),
        (render(PIECE, ".docx")[:2000], "damaged"),
        (b"", "not a .docx"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    ],
    ids=["another", "truncated", "empty", "locked"],
)
def test_any_other_file_is_refused_with_the_reason(data, reason):
    with pytest.raises(InputError, match=reason):
        read_review(data, PIECE)
