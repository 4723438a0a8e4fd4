"""A piece as one self-contained HTML page, with the Editor's report as an appendix."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape

from agency.render.as_markdown import plain_description, plain_title
from agency.render.citing.citations import Citations
from agency.render.citing.gathering import MARKS, as_marks
from agency.render.citing.origins import origin, without_folders
from agency.render.escaping import defuse, heading_text, title_text
from agency.render.field_lines import labelled
from agency.render.notices import notice_for_part, notices_for_piece
from agency.render.piece import Piece
from agency.render.syntax import PARSER, plain_text, printable
from agency.render.wording import wording
from agents.text.language import is_right_to_left
from agents.text.prose import CITE, strip_cites


def to_html(piece: Piece) -> str:
    return _filled("page.html", piece)


def to_fragment(piece: Piece) -> str:
    """The text and its source list, for a site that has its own title and styles. No source is quoted."""
    return _filled("body.html", replace(piece, reported=False))


def _filled(template: str, piece: Piece) -> str:
    words, citations = wording(piece.language), Citations(piece)
    prose = _Prose(piece, citations)
    page = (
        _templates()
        .get_template(template)
        .render(
            piece=piece,
            words=words,
            direction="rtl" if is_right_to_left(piece.language) else "ltr",
            title=piece.fields.get("search_title") or plain_title(piece),
            labelled=partial(labelled, language=piece.language),
            description=plain_description(piece),
            headline=prose.line(title_text(piece.title)),
            notices=notices_for_piece(piece),
            notice=partial(notice_for_part, piece=piece),
            heading=lambda part: prose.line(heading_text(part.heading)),
            body=lambda part: prose.blocks(citations.placed(part)),
            sources=citations.listed,
            origin=partial(origin, words=words),
            in_link=False,
        )
    )
    return printable(page)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["plain"] = lambda sentence: plain_text(strip_cites(sentence))
    templates.filters["without_folders"] = without_folders
    return templates


class _Prose(RendererHTML):
    """Renders Markdown, with a card of passages behind each citation. Methods are named for tokens."""

    def __init__(self, piece: Piece, citations: Citations) -> None:
        super().__init__()
        self._piece = piece
        self._citations = citations
        self._cards = count(1)

    def line(self, markdown: str) -> Markup:
        return self._markup(PARSER.parseInline(markdown))

    def blocks(self, markdown: str) -> Markup:
        citations = self._citations
        marked = citations.replace(markdown, lambda ids: as_marks(i for i in ids if citations.group([i])))
        return self._markup(PARSER.parse(defuse(marked)))

    def _markup(self, tokens: list[Token]) -> Markup:
        return Markup(self.render(tokens, PARSER.options, {}))

    def image(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        return str(escape(tokens[index].content))

    def softbreak(self, *_: object) -> str:
        # WordPress would show a line end as a break.
        return "<br>\n" if self._piece.keeps_lines else " "

    def table_open(self, *_: object) -> str:
        return '<div class="scroll"><table>\n'

    def table_close(self, *_: object) -> str:
        return "</table></div>\n"

    def text(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        in_link = sum(token.nesting for token in tokens[:index] if token.tag == "a") > 0
        text = str(escape(tokens[index].content))
        return MARKS.sub(lambda run: self._cite(CITE.findall(run[0]), in_link) or run[0], text)

    def _cite(self, ids: list[str], in_link: bool) -> str:
        template = _templates().get_template("citation.html")
        return "".join(
            template.render(
                citation=citation,
                passages=[self._piece.passages[id_] for id_ in cited if self._piece.reported],
                origin=partial(origin, words=wording(self._piece.language)),
                card=f"card-{next(self._cards)}",
                in_link=in_link,
            ).strip("\n")
            for citation, cited in sorted(
                self._citations.group(ids).items(), key=lambda each: each[0].number or 0
            )
        )
