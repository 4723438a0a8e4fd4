"""A piece as one self-contained HTML page, or as a fragment for a site."""

import base64
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup

from agency.render.citing.citations import Bibliography, Marks
from agency.render.citing.origins import origin
from agency.render.edition import Edition
from agency.render.images import Picture
from agency.render.pictures import has_picture, picture_of
from agency.render.printing import SOURCES, printed, role
from agency.render.report import claim_of
from agency.render.syntax import PARSER, plain_text, printable
from agents.piece.markdown import blocks_markdown, piece_markdown, unmarked
from agents.piece.types import Block
from agents.piece.walk import sentences_in
from agents.text.language import is_right_to_left
from agents.text.words import WIDE

# No printed text holds a control character, so none can pass for a mark.
_LETTER = rf"[^\s<>\"“”«»()\[\]{WIDE}，。、；：！？（）]"
MARK_OR_ADDRESS = re.compile(
    r" ?\[\x01(?P<mark>\d+)\]"
    rf"|(?<![A-Za-z0-9@./+_-])(?:(?:https?://|www\.)(?:{_LETTER}|\({_LETTER}*+\))+(?<![.,;:!?'’*])"
    r"|(?P<mail>[A-Za-z0-9.+_-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++))"
)
# A folder's name may hold spaces, but then none of its words starts a new path.
FOLDERS_AND_SECRETS = re.compile(
    r"""(?<![^\s"'(\[“‘`=])(?:~?/|[A-Za-z]:\\)(?:[^\s/\\:,;]+(?: [^\s/\\:,;]+){0,3}[/\\])+"""
    r"|(?<=://)[^\s/?#]*@|(?<=\S)\?[\w.-]++=\S*"
)

Upload = Callable[[Picture, str], str]
"""Gives a picture's address on a site, from it and its alt text. With none, a gap shows."""


def to_html(edition: Edition) -> str:
    return _Page(edition).filled("page.html")


def to_fragment(edition: Edition, upload: Upload = lambda picture, alt: "") -> str:
    """The text and its source list, for a site that has its own title and styles. No source is quoted."""
    return _Page(replace(edition, reported=False), upload).filled("body.html")


@cache
def templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"plain": plain_text, "claim": claim_of, "role": role, "sentences": sentences_in}
    templates.filters["without_folders"] = lambda message: FOLDERS_AND_SECRETS.sub("", message)
    return templates


class _Page(RendererHTML):
    """Renders the printed piece, with a card of passages behind each mark. Methods are named for tokens."""

    def __init__(self, edition: Edition, upload: Upload | None = None) -> None:
        super().__init__()
        self._upload = upload
        self._edition, self._in_link = edition, False
        self._marks: list[Marks] = []
        self._piece = printed(edition, self._placeholder)
        self._definitions: EnvType = {}
        if "]:" in (whole := piece_markdown(self._piece, unmarked)):
            PARSER.parse(whole, self._definitions)

    def filled(self, template: str) -> str:
        return printable(
            self._fill(
                template,
                piece=self._piece,
                sections=[section for section in self._piece["sections"] if section["id"] != SOURCES],
                sources=Bibliography(self._edition).listed,
                direction="rtl" if is_right_to_left(self._edition.language) else "ltr",
                line=lambda sentence: self._markup(PARSER.parseInline(sentence["text"], self._definitions)),
                body=self._body,
            )
        )

    def image(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        image, typed = tokens[index], str(tokens[index].attrs["src"])
        alt, caption = plain_text(image.content), plain_text(str(image.attrs.get("title", "")))
        if address := self._address(typed, alt):
            shown = Markup('<img src="{}" alt="{}">').format(address, alt)
        else:
            shown = Markup('<mark class="gap">[🖼 {}]</mark>').format(alt)
        is_captioned = caption and len(tokens) == 1
        return shown + (Markup("<figcaption>{}</figcaption>").format(caption) if is_captioned else "")

    def paragraph_open(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        if [child.type for child in tokens[index + 1].children or []] == ["image"]:
            for token in (tokens[index], tokens[index + 2]):
                token.tag, token.hidden = "figure", False
        return self.renderToken(tokens, index, options, env)

    def softbreak(self, *_: object) -> str:
        # WordPress would show a line end as a break.
        return "<br>\n" if self._edition.keeps_lines else " "

    def table_open(self, *_: object) -> str:
        return '<div class="scroll"><table>\n'

    def table_close(self, *_: object) -> str:
        return "</table></div>\n"

    def link_open(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        self._in_link = True
        return self.renderToken(tokens, index, options, env)

    def link_close(self, *_: object) -> str:
        self._in_link = False
        return "</a>"

    def text(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        text, pieces, at = tokens[index].content, [], 0
        for found in MARK_OR_ADDRESS.finditer(text):
            pieces += [
                text[at : found.start()],
                self._cite(int(found["mark"])) if found["mark"] else self._link(found),
            ]
            at = found.end()
        return str(Markup().join([*pieces, text[at:]]))

    def _address(self, typed: str, alt: str) -> str:
        """A page is one file, and fetches nothing."""
        source = unquote(typed)
        if not has_picture(self._edition, source):
            return typed if self._upload and typed.startswith(("https://", "http://")) else ""
        picture = picture_of(self._edition, source, alt, vector=not self._upload)
        if self._upload:
            return self._upload(picture, alt)
        return f"data:{picture.media_type};base64,{base64.b64encode(picture.data).decode()}"

    def _fill(self, template: str, **values: object) -> str:
        words = self._edition.words
        values |= {"edition": self._edition, "in_link": self._in_link}
        return templates().get_template(template).render(values, origin=lambda one: origin([one], words))

    def _body(self, blocks: Sequence[Block]) -> Markup:
        own = [block for block in blocks if not role(block)]
        return self._markup(PARSER.parse(blocks_markdown(own, unmarked), self._definitions))

    def _markup(self, tokens: list[Token]) -> Markup:
        return Markup(self.render(tokens, PARSER.options, {}))

    def _placeholder(self, marks: Marks) -> str:
        self._marks.append(marks)
        return f"[\x01{len(self._marks) - 1}]" if marks else ""

    def _link(self, address: re.Match[str]) -> str:
        scheme = "mailto:" if address["mail"] else "https://" * address[0].startswith("www.")
        return address[0] if self._in_link else Markup('<a href="{0}{1}">{1}</a>').format(scheme, address[0])

    def _cite(self, index: int) -> Markup:
        reported, cards = self._edition.reported, []
        for citation, ids in self._marks[index].items():
            passages = [self._edition.passages[id_] for id_ in ids]
            # A file that names its public address may still hold more than the page does.
            opened = [p for p in passages if reported or (reported is None and p.source == p.public_url)]
            card = f"card-{index}-{citation.number}"
            cards.append(
                self._fill("citation.html", number=citation.number, passages=opened, card=card).strip()
            )
        return Markup("".join(cards))
