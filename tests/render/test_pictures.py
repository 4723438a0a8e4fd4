import io
from dataclasses import replace

import docx
import lxml.html
import pdfplumber
import pytest
from docx.oxml import OxmlElement
from PIL import Image

from agency.errors import InputError
from agency.render import images
from agency.render.as_html import to_fragment, to_html
from agency.render.as_markdown import to_markdown
from agency.render.picture_files import files_beside
from agency.render.read_back import read_edits
from agency.render.suffixes import render
from agency.render.word.reviewed import read_review
from agents.ports import Passage, QueryResult
from tests.render.pieces import edition, marked, photo
from tests.render.test_reviewed import SAVERS, Review, after

RAIN = QueryResult("SELECT 1", ("Month", "Rain (mm)"), (("May", 40), ("June", 25)))
PIECE = edition(
    'Rain fell.\n\n![Rain by month](chart:bars:E1 "In millimetres")\n\n![Shop](</home/me/my shop.png>)\n\n'
    "Press ![the key](img/key.png) now.\n\n![Gone](gone.png)\n\n![Undrawable](chart:maps:E1)",
    by="user",
    passages={"E1": Passage("May 40, June 25", "/home/me/rain.csv", "", result=RAIN)},
    pictures={"/home/me/my shop.png": photo("red"), "img/key.png": photo("blue")},
)


def test_markdown_has_files_beside_it_and_reads_back_unchanged(tmp_path):
    files, renamed = files_beside(PIECE, tmp_path)
    markdown = to_markdown(PIECE, renamed)
    names = [path.relative_to(tmp_path).as_posix() for path in files]
    assert [name.partition("-")[0] for name in names] == ["chart", "picture", "img/key.png"]
    assert all(f"]({name}" in markdown for name in names) and "/home/me" not in markdown
    assert read_edits(markdown, PIECE) == []


def test_a_picture_takes_another_name_sooner_than_replace_a_file_or_leave_the_folder(tmp_path):
    pictures = {"a.png": photo("red"), "../b.png": photo("blue")}
    original = edition("![A](a.png)\n\n![B](../b.png)", by="user", pictures=pictures)
    (tmp_path / "a.png").write_bytes(photo("green"))
    files, renamed = files_beside(original, tmp_path)
    assert files == {tmp_path / images.file_name(data): data for data in pictures.values()}
    assert read_edits(to_markdown(original, renamed), original) == []


def test_a_page_holds_its_pictures_and_shows_a_gap_for_a_missing_one():
    page = lxml.html.fromstring(to_html(PIECE))
    assert [(each.get("alt"), each.get("src").partition(";")[0]) for each in page.iter("img")] == [
        ("Rain by month", "data:image/svg+xml"),
        ("Shop", "data:image/png"),
        ("the key", "data:image/png"),
    ]
    assert page.xpath("//figure/figcaption/text()") == ["In millimetres"]
    assert page.xpath("//mark/text()") == ["[🖼 Gone]", "[🖼 Undrawable]"]


def test_a_site_is_sent_no_svg():
    fragment = lxml.html.fromstring(to_fragment(PIECE, lambda picture, alt: f"/up/x{picture.suffix}"))
    assert fragment.xpath("//img/@src") == ["/up/x.png"] * 3


def test_a_pdf_draws_the_chart():
    assert "June" in pdfplumber.open(io.BytesIO(render(PIECE, ".pdf"))).pages[0].extract_text()


@pytest.mark.parametrize("save", SAVERS)
def test_word_pictures_come_back_as_they_went_and_a_new_one_is_kept(save):
    review = Review(PIECE)
    review.retype("now", "twice")
    review.document.add_picture(io.BytesIO(photo("green")))._inline.docPr.set("descr", "Lawn")
    data = save(review.saved())

    [(name, kept)] = read_review(data, PIECE).pictures.items()
    assert kept == photo("green")
    assert marked(after(data, PIECE)) == marked(PIECE).replace("now", "twice") + f"\n\n![Lawn]({name})"


@pytest.mark.parametrize(
    ("saved", "is_new"), [(photo("red", "JPEG", (30, 20)), False), (photo("pink"), True)]
)
def test_a_picture_that_was_only_compressed_is_no_edit(saved, is_new):
    original = edition("A shop.\n\n![Shop](a.png)", by="user", pictures={"a.png": photo("red")})
    review = Review(original)
    next(iter(review.document.part.package.image_parts))._blob = saved
    assert bool(read_review(review.saved(), original).edits) == is_new


def test_a_picture_that_an_earlier_release_showed_as_its_alt_text_stays():
    original = edition("It is a shop.\n\n![Our shop](a.png)", by="user")
    assert read_review(Review(edition("It is a shop.\n\nOur shop")).saved(), original).edits == []


def test_what_was_cropped_away_in_word_is_not_kept():
    review = Review(original := edition("A shop."))
    shape = review.document.add_picture(io.BytesIO(photo("green")))
    shape._inline.xpath(".//a:blip")[0].addnext(OxmlElement("a:srcRect", {"r": "50000"}))
    [kept] = read_review(review.saved(), original).pictures.values()
    assert images.as_picture(kept).size == (30, 40)


def test_a_photo_goes_out_upright_and_without_its_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "At home"
    picture = images.prepared(photo("red", "JPEG", (3000, 1500), exif=exif))
    assert (picture.size, b"At home" in picture.data) == ((1200, 2400), False)
    original = edition("![A](a.jpg)", by="user")
    assert docx.Document(
        io.BytesIO(render(replace(original, pictures={"a.jpg": picture.data}), ".docx"))
    ).inline_shapes


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"SECRET=1", "not a whole PNG"),
        (photo("red")[:-30], "not a whole PNG"),
        (photo("red") + bytes(21 * 1024 * 1024), "over 20 MB"),
    ],
    ids=["text", "truncated", "large"],
)
def test_only_a_real_picture_is_read(data, reason):
    with pytest.raises(InputError, match=reason):
        images.prepared(data)
