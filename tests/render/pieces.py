"""Editions for the tests, about a town library that does not exist."""

import io
from dataclasses import replace

from PIL import Image

from agency.render.as_markdown import to_markdown
from agency.render.edition import Edition
from agency.render.read_back import read_edits
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.edits import SetField, SetVerdict
from agents.piece.markdown import piece_markdown
from agents.piece.parse import parse
from agents.piece.posts import as_posts
from agents.piece.types import empty_piece
from agents.piece.walk import cited, walk
from agents.ports import Passage

GUIDE = "https://www.example.org/guide_(2)"
PASSAGES = {
    "E1": Passage("The library lends 40 kinds of tool.", GUIDE, "Borrower's guide", "Tools"),
    "E2": Passage("A loan lasts seven days.", GUIDE, "Borrower's guide", "Tools", position=1),
    "E3": Passage(
        "Repairs cost the library 900 euros.", "/home/me/private/annual_report.pdf", "Accounts", page=3
    ),
    "E4": Passage("Members renew online.", GUIDE, "Borrower's guide", "Renewals", position=2),
    "E5": Passage("The workshop opens on Saturdays.", "https://example.com/hours", "Opening hours"),
}
TEXT = (
    "Why buy a drill? Repairs cost the library 900 euros [E3].\n\n## Loans\n\n"
    "There are 40 kinds of tool [E1]. You keep one for a week [E2]. Both rules are firm [E1][E2].\n\n"
    "- Renew online [E4].\n- Bring it back **clean**.\n\n## Visiting\n\n### Hours\n\n"
    "Come on a Saturday [E5][E3].\n\n```sh\n# not a heading\necho a[1] [E1] <b>\n```"
)


def edition(text=TEXT, *, title="Borrow a drill", passages=PASSAGES, fields=(), by="model", **options):
    """Checked: a sentence that cites is supported, and any other claims nothing."""
    written = as_posts(parse(text), options.get("platforms", ()))
    named = [SetField(name, value) for name, value in {"title": title, **dict(fields)}.items()]
    piece = apply(empty_piece(), [*align(empty_piece(), written), *named], by=by)
    rulings = {s["id"]: "supported" if s["cites"] else "no_claim" for s, *_ in walk(piece)}
    piece = apply(
        piece, [SetVerdict(i, {"ruling": r, "by": "judge"}) for i, r in rulings.items()], by="model"
    )
    return Edition(piece, {id_: passages[id_] for id_ in cited(piece) if id_ in passages}, **options)


def sentence(original, start):
    return next(each.sentence for each in walk(original.piece) if each.sentence["text"].startswith(start))


def taken(original, markdown):
    return replace(original, piece=apply(original.piece, read_edits(markdown, original), by="user"))


def edited(original, old, new):
    markdown = to_markdown(original)
    assert old in markdown
    return taken(original, markdown.replace(old, new))


def marked(original):
    """The text as the state has it, without the title."""
    return piece_markdown(original.piece, only=original.piece["sections"])


def users(original):
    return [each.sentence["text"] for each in walk(original.piece) if each.sentence["author"] == "user"]


def photo(colour, kind="PNG", size=(60, 40), **options):
    Image.new("RGB", size, colour).save(saved := io.BytesIO(), kind, **options)
    return saved.getvalue()
