import copy
import io
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from agency.errors import InputError
from agency.render.suffixes import render
from agency.render.word.comments import W15, CommentReply
from agency.render.word.reviewed import read_review
from agency.render.word.styles import element
from agents.piece.apply import apply
from agents.piece.edits import SetField
from agents.piece.walk import blocks_in
from tests.piece.test_properties import documents
from tests.render.pieces import TEXT, edition, marked, photo, sentence, users

AWKWARD = (
    "It is _very_ cheap [E3], in row[1] &amp; <kbd>all</kbd>.\nSee [the plan](../plan.md), "
    "[`fees`](https://example.org/a_(b)#c) or [us](https://example.org). Ask at the __front__ desk [E5].\n\n"
    "1. Join [E4].\n   * With a card.\n2. Borrow.\n\n   Take care.\n\n3. Return it.\n\n"
    "> A *fine* idea. Try `ls`.\n\n***\n\n"
    "|Tool|Days|\n|:-|-:|\n|Drill|7 [E2]|\n|Saw \\| file|3|\n\n"
    "~~~py\nif a:\n\tb[1]\n\nc\n~~~\n\n    indented"
)
PIECE = edition(f"{TEXT}\n\n## Odds & _ends_\n\n{AWKWARD}", fields={"description": "What it lends."})
PIECE = replace(PIECE, piece=apply(PIECE.piece, [SetField("front_matter", "---\na: b\n---")], by="user"))
NEWER = replace(PIECE, piece=apply(PIECE.piece, [SetField("title", "Borrow a saw")], by="user"))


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


def by_google_docs(data):
    """It keeps no custom style and no properties, and sets what a style gave on the words themselves."""
    document = docx.Document(io.BytesIO(data))
    document.core_properties.identifier = ""
    for element_ in document.element.body.iter(qn("w:p")):
        paragraph = Paragraph(element_, document)
        name = paragraph.style.name
        for run in (Run(each, paragraph) for each in element_.iter(qn("w:r"))):
            run.italic = name == "Quote" or run.italic
            run.bold = name.startswith("Heading") or run.bold
            run.font.name = "Consolas" if name == "Code" or run.style.name == "Inline Code" else "Calibri"
            run.style = None
        if not name.startswith(("Heading", "Title")):
            paragraph.style = None
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def as_strict(data):
    with ZipFile(io.BytesIO(data)) as package, ZipFile(saved := io.BytesIO(), "w") as strict:
        usual = rb"schemas.openxmlformats.org/(wordprocessingml|officeDocument|drawingml)/2006/"
        for name in package.namelist():
            strict.writestr(name, re.sub(usual, rb"purl.oclc.org/ooxml/\1/", package.read(name)))
    return saved.getvalue()


def after(data, original=PIECE):
    return replace(original, piece=apply(original.piece, read_review(data, original).edits, by="user"))


SAVERS = [bytes, by_google_docs, as_strict, pytest.param(by_libreoffice, marks=pytest.mark.slow)]


@pytest.mark.parametrize("save", SAVERS)
@pytest.mark.parametrize("citations", ["numbered", "links", "none"])
def test_a_document_that_was_only_saved_changes_nothing(citations, save):
    reviewed = read_review(save(Review(replace(PIECE, citations=citations)).saved()), PIECE)
    assert (reviewed.edits, reviewed.comments, reviewed.warnings) == ([], [], [])


@pytest.mark.parametrize("save", SAVERS)
def test_changes_and_comments_come_back_and_all_else_is_as_it_was(save):
    review = Review()
    review.track("a week", "seven days")
    review.retype("Ask at", "Call at")
    review.retype("cheap", "dear")
    review.retype("Try", "Run")
    review.track("Saw", "Plane")
    review.comment("40 kinds", "Is that still so?")
    review.comment("Borrow a drill", "Duller, please.", "Bo")
    review.comment("Return", "Say where.")
    data = save(review.saved())

    expected = (
        marked(PIECE).replace("a week", "seven days").replace("Ask at", "Call at").replace("Try", "Run")
    )
    expected = expected.replace("Saw", "Plane").replace("cheap", "dear")
    assert marked(after(data)).replace("\\[1\\]", "[1]") == expected.replace(
        "<kbd>all</kbd>", "&lt;kbd>all&lt;/kbd>"
    )
    assert len(users(after(data))) == 5
    starts = {block["id"]: block["sentences"][0]["text"][:9] for block in blocks_in(PIECE.piece["sections"])}
    assert [(c.author, c.text, c.anchor, starts.get(c.block)) for c in read_review(data, PIECE).comments] == [
        ("Bo", "Duller, please.", "Borrow a drill", None),
        ("Ann", "Is that still so?", "40 kinds", "There are"),
        ("Ann", "Say where.", "Return", "Return it"),
    ]


@pytest.mark.parametrize("save", SAVERS)
def test_paragraphs_can_be_added_joined_and_removed(save):
    review = Review()
    review.paragraph("Visiting").insert_paragraph_before("Fines", "Heading 1")
    added = review.paragraph("Visiting").insert_paragraph_before("# None at ")
    added.add_run("all ").bold = True
    added.add_run("<b> *ever* [E300].")
    review.delete_end_of("Renew online")
    review.track(review.paragraph("Renew online").text, "")
    review.delete_end_of("Borrow.")
    review.document.tables[0].rows[2]._tr.getparent().remove(review.document.tables[0].rows[2]._tr)

    assert marked(after(save(review.saved()))) == (
        marked(PIECE)
        .replace("- Renew online [E4].\n", "")
        .replace("## Visiting", "## Fines\n\n\\# None at **all** &lt;b> \\*ever\\* [E300].\n\n## Visiting")
        .replace("Borrow.\n\n   Take care.\n", "Borrow.Take care.\n")
        .replace("\n| Saw \\| file | 3 |", "")
    )


def test_a_list_closes_up_and_code_stays_one_block():
    original = edition("Do this:\n\n1) Join.\n2) Borrow [E2].\n3) Return.\n\n```sh\nls\n```")
    review = Review(original)
    review.paragraph("Return")._p.addnext(copy.deepcopy(review.paragraph("Join")._p))
    review.retype("Join.", "")
    review.retype("Join", "Pay the fine")
    review.paragraph("ls").insert_paragraph_before("cd *", "Code")
    assert marked(after(review.saved(), original)) == (
        "Do this:\n\n1) Borrow [E2].\n2) Return.\n3) Pay the fine.\n\n```sh\ncd *\nls\n```"
    )


def test_a_post_keeps_its_lines():
    original = edition("## 1. X: Tools\n\nDrills!\nSaws!\n\n## 2. X: More\n\nCome.", platforms=("X",))
    review = Review(original)
    review.track("Saws", "Planes")
    assert marked(after(review.saved(), original)) == marked(original).replace("Saws", "Planes")


def test_an_email_keeps_its_subject():
    original = edition("Drills!", fields={"subject": "New tools"}, titled=False)
    review = Review(original)
    review.track("New", "More")
    assert after(review.saved(), original).fields == {"subject": "More tools"}


@pytest.mark.parametrize("save", SAVERS[::3])
def test_text_comes_back_as_it_shows(save):
    review = Review()
    styles = review.document.styles
    styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).base_style = styles["Secret"]
    added = review.paragraph("Visiting").insert_paragraph_before("It holds 10")
    added.add_run("6").font.superscript = True
    added.add_run(" (we lied)").font.hidden = True
    added.add_run(" (sack Bo)", "Aside")
    added.add_run(" litres of CO")
    added.add_run("2").font.subscript = True
    added.add_run(".")
    assert users(after(save(review.saved()))) == ["It holds 10⁶ litres of CO₂."]


def test_a_document_of_an_earlier_release_keeps_its_citations():
    """It cited the client's own files, by name, and so counted the pages from another number."""
    original = edition("Repairs cost 900 euros [E3].\n\nIt lends 40 kinds of tool [E1].", own_voice=True)
    document = docx.Document()
    document.core_properties.identifier = "agency:0123456789abcdef"
    document.add_paragraph("Borrow a drill", "Title")
    document.add_paragraph("Repairs cost 900 euros [1].")
    document.add_paragraph("It lends 40 sorts of tool [2].")
    document.add_paragraph("Sources", "Heading 1")
    document.add_paragraph("Accounts, page 3. annual_report.pdf", "List Number")
    document.add_paragraph("Borrower's guide, Tools. https://www.example.org/guide_%282%29", "List Number")
    document.save(saved := io.BytesIO())
    assert marked(after(saved.getvalue(), original)) == marked(original).replace("kinds", "sorts")
    assert sentence(after(saved.getvalue(), original), "Repairs") == sentence(original, "Repairs")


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
        ("Why?", (CommentReply("Ann", "House rule."),), False),
        ("Done.", (), True),
    ]


def test_what_is_not_text_is_named():
    review = Review()
    review.run("firm").append(element("object"))
    assert "shapes and charts are not taken in" in read_review(review.saved(), PIECE).warnings[0]


@pytest.mark.parametrize("save", SAVERS[::3])
@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_a_note_goes_into_the_text_in_brackets(kind, save):
    review = Review(original := edition("Drills are free. Saws are not. Go."))
    for number, words in enumerate(["free.", "Saws", "Go."], 2):
        mark = element("r", element(f"{kind}Reference", id=number))
        review.run(words).addnext(tracked("del" if words == "Go." else "ins", mark))
    link = '<w:hyperlink r:id="rId1"><w:r><w:t>the list</w:t></w:r></w:hyperlink>'
    notes = "".join(
        f'<w:{kind} w:id="{number}"><w:p><w:r><w:{kind}Ref/></w:r><w:r><w:tab/></w:r>'
        f'<w:r><w:t xml:space="preserve">{words}</w:t></w:r>{more}<w:r><w:t>.</w:t></w:r></w:p></w:{kind}>'
        for number, words, more in [(2, "See ", link), (3, "Or planes", ""), (4, "Withdrawn", "")]
    )
    part = Part(
        PackURI(f"/word/{kind}s.xml"),
        f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}s+xml",
        f"<w:{kind}s {nsdecls('w', 'r')}>{notes}</w:{kind}s>".encode(),
    )
    part.relate_to("https://example.org/list", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    review.document.part.relate_to(part, getattr(RELATIONSHIP_TYPE, f"{kind.upper()}S"))

    assert marked(after(save(review.saved()), original)) == (
        "Drills are free. (See [the list](https://example.org/list).) Saws (Or planes) are not. Go."
    )


@pytest.mark.parametrize("save", SAVERS[::3])
def test_a_text_box_becomes_one_comment_on_its_paragraph(save):
    review = Review()
    box = "<w:txbxContent><w:p><w:r><w:t>Say that it is free.</w:t></w:r></w:p></w:txbxContent>"
    shape = (
        f'<v:shape type="#_x0000_t202" style="width:99pt;height:40pt"><v:textbox>{box}</v:textbox></v:shape>'
    )
    pict = f'<w:pict {nsdecls("w")} xmlns:v="urn:schemas-microsoft-com:vml">{shape}</w:pict>'
    review.run("Why buy").append(parse_xml(pict))

    reviewed = read_review(save(review.saved()), PIECE)

    first = PIECE.piece["sections"][0]["blocks"][0]["id"]
    assert [(c.text, c.block) for c in reviewed.comments] == [("Say that it is free.", first)]
    assert (reviewed.edits, reviewed.warnings) == ([], [])


@pytest.mark.parametrize("save", SAVERS)
def test_an_older_version_is_refused(save):
    with pytest.raises(InputError, match="older version"):
        read_review(save(Review().saved()), NEWER, [PIECE])


def test_a_document_that_lost_its_stamp_is_held_against_the_earlier_versions():
    review = Review()
    review.document.core_properties.identifier = ""
    review.track("drill", "plane")
    assert read_review(review.saved(), PIECE, [edition("Borrow.")]).edits == [
        SetField("title", "Borrow a plane")
    ]
    with pytest.raises(InputError, match="older version"):
        read_review(review.saved(), NEWER, [PIECE])


def test_a_document_whose_edits_were_taken_still_gives_its_comments():
    review = Review()
    review.track("a week", "seven days")
    review.comment("40 kinds", "Is that still so?")
    again = read_review(review.saved(), after(review.saved()), [PIECE])
    assert (again.edits, [comment.text for comment in again.comments]) == ([], ["Is that still so?"])


def test_a_document_far_longer_than_any_piece_is_refused():
    review = Review()
    review.document.add_paragraph("word " * 500_000)
    with pytest.raises(InputError, match="too large for a piece"):
        read_review(review.saved(), PIECE)


def test_a_file_that_unpacks_to_too_much_is_refused():
    with ZipFile(saved := io.BytesIO(Review().saved()), "a", ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("word/more.xml", bytes(101 * 1024 * 1024))
    with pytest.raises(InputError, match="more than 100 MB"):
        read_review(saved.getvalue(), PIECE)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (render(edition("Bees dance to show the way.", title="Bees"), ".docx"), "not this piece"),
        (render(PIECE, ".docx")[:2000], "damaged"),
        (b"", "not a .docx"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "password"),
    ],
    ids=["another", "truncated", "empty", "locked"],
)
def test_any_other_file_is_refused_with_the_reason(data, reason):
    with pytest.raises(InputError, match=reason):
        read_review(data, PIECE)


@settings(max_examples=20, deadline=None, phases=[Phase.explicit, Phase.generate])
@example("|a|\n|-|\n|b|\n\n___", by_google_docs)
@given(documents, st.sampled_from([bytes, by_google_docs]))
def test_any_piece_comes_back_unchanged(markdown, save):
    original = edition(f"{markdown}\n\nThe end.", by="user", pictures={"bee.png": photo("gold")})
    assert read_review(save(render(original, ".docx")), original).edits == []
