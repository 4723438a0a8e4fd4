"""The user's own pictures, and a client's own look."""

import base64
import io
from pathlib import Path

import docx
import pytest

import agency
from tests.render.pieces import photo
from tests.render.test_word import house_template
from tests.reuse.shop import PIECE, citing, edit


def shows(thread, data):
    return base64.b64encode(data).decode() in agency.export(thread, f"{thread}.html").read_text()


@pytest.fixture
def pictured(shop):
    shop.write()
    Path("shop.png").write_bytes(photo("red"))
    edit(shop.path, "## Starting small", "![Our shop](shop.png)\n\n## Starting small")
    agency.revise(1)
    return shop


def test_a_typed_picture_outlives_its_file_a_revision_and_a_fork(pictured):
    Path("shop.png").unlink()
    pictured.plan({"action": "rewrite", "section": 0, "instruction": "Warmer."})
    pictured.provider.scripts["prose"] = citing("Bookkeeping can be kind.")
    step = agency.revise(1, "Make the opening warmer").thread.step
    assert "can be kind" in pictured.text and "![Our shop](shop.png)" in pictured.text

    Path("elsewhere").mkdir()
    fork = agency.fork(1, step, out="elsewhere/copy.md")
    agency.delete(1)
    assert Path("elsewhere/shop.png").read_bytes() == photo("red")
    assert shows(fork.thread, photo("red"))


def test_a_picture_saved_over_the_old_one_takes_its_place(pictured):
    Path("shop.png").write_bytes(photo("blue"))
    assert shows(1, photo("blue"))


def test_a_picture_placed_in_word_reaches_the_markdown(shop):
    shop.write()
    document = docx.Document(agency.export(1, "draft.docx"))
    document.paragraphs[2].insert_paragraph_before().add_run().add_picture(io.BytesIO(photo("red")))
    document.save("draft.docx")

    agency.revise(1, reviewed="draft.docx")

    [file] = Path().glob("picture-*.png")
    assert (file.read_bytes(), f"]({file.name})" in shop.text) == (photo("red"), True)


def test_a_path_from_a_model_is_never_read(shop):
    Path("secret.png").write_bytes(photo("red"))
    shop.write(
        PIECE + "\nIt is cheap. ![a](secret.png)\n\n![b](secret.png)\n\n```\n![c](secret.png)\n```\n\nBuy it."
    )
    edit(shop.path, "It is cheap.", "It is very cheap.")
    agency.revise(1)
    assert not shows(1, photo("red"))


def test_a_named_file_that_is_no_picture_is_refused_before_any_call(shop):
    shop.write()
    Path("notes.png").write_text("Not a picture")
    with pytest.raises(agency.InputError, match=r"notes\.png: it is not a whole PNG"):
        agency.revise(1, "Add notes.png")
    assert shop.provider.asked == []


def test_word_takes_the_clients_template_unless_another_is_given(shop):
    Path("house.docx").write_bytes(house_template())
    docx.Document().save("plain.docx")
    Path("acme.toml").write_text('template = "house.docx"')
    written = agency.run("Prices", sources=shop.prices, client="acme.toml", words=200, out="a.docx")
    paths = [written.path, agency.export(1, "b.docx"), agency.export(1, "c.docx", template="plain.docx")]
    assert [docx.Document(path).sections[0].header.paragraphs[0].text for path in paths] == [
        "Acme Ltd"
    ] * 2 + [""]


def test_a_bad_template_is_refused_before_any_call(provider):
    Path("house.docx").write_text("Not Word")
    Path("acme.toml").write_text('template = "house.docx"')
    with pytest.raises(agency.InputError, match=r"template .*house\.docx is damaged"):
        agency.run("Bees", client="acme.toml", out="bees.docx", web=False)
    assert provider.asked == []
