"""A piece with all that an output needs: its passages, its language and the options for this copy."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from agency.render.escaping import escaped_heading
from agency.render.report import Report, report_of
from agency.render.syntax import one_line, plain_text
from agency.render.wording import Wording, wording
from agents.brief import Citations, language_tag, speaks_for_the_client
from agents.excerpts import start_of
from agents.outline import standing_warnings
from agents.piece.markdown import without_comments
from agents.piece.types import Piece, Section, failed
from agents.piece.walk import blocks_in, cited, walk
from agents.ports import Passage
from agents.state import AgencyState
from agents.translator.orders import left_lines

DESCRIPTION_WORDS = 40


@dataclass(frozen=True)
class Edition:
    piece: Piece
    passages: Mapping[str, Passage]
    """Those that the piece cites."""
    language: str = "en"
    citations: Citations = "numbered"
    format: str = ""
    """Its name, such as "newsletter"."""
    own_voice: bool = False
    """The client is speaking, so only public pages are cited."""
    titled: bool = True
    """Whether the title is printed. An email or a single post is pasted without one."""
    lone_post: Section | None = None
    """A post that is the whole piece. Its heading is not printed."""
    platforms: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    draft: bool = False
    front_matter: bool = False
    """Whether to make some. The user's own takes its place."""
    reported: bool | None = None
    """True makes a page internal, with the Editor's report and local passages. False quotes no source."""
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    """The user's own, by their source."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """In a translation, the words of its charts by their originals."""
    template: bytes | None = None
    """A Word file, whose look a Word document takes."""

    @cached_property
    def report(self) -> Report:
        return report_of(self.piece, self.passages)

    @cached_property
    def words(self) -> Wording:
        """The fixed words, with the user's own in their place."""
        usual = wording(self.language)
        own: dict[str, Any] = {name: text for name, text in self.own_words.items() if name in vars(usual)}
        return replace(usual, **own)

    @property
    def for_readers(self) -> "Edition":
        return replace(self, piece=without_comments(self.piece))

    @property
    def own_words(self) -> Mapping[str, str]:
        return self.piece.get("wording", {})

    @property
    def title(self) -> str:
        """As plain text, like the fields and the description."""
        return plain_text(escaped_heading(self.piece["title"], links=False)["text"])

    @property
    def fields(self) -> dict[str, str]:
        return {name: one_line(sentence["text"]) for name, sentence in self.piece["fields"].items()}

    @property
    def description(self) -> str:
        if own := self.fields.get("description") or self.fields.get("preview"):
            return own
        blocks = (b for b in blocks_in(self.for_readers.piece["sections"]) if b["kind"] == "paragraph")
        first = next((block["sentences"][0]["text"] for block in blocks if "within" not in block), "")
        return plain_text(start_of(first, DESCRIPTION_WORDS))

    @property
    def keeps_lines(self) -> bool:
        """Each line of a post is a line on its platform."""
        return any("platform" in section for section in self.piece["sections"])


def edition_of(
    state: AgencyState, passages: Mapping[str, Passage], *, draft: bool, front_matter: bool = False
) -> Edition:
    piece, brief, form = state["piece"], state["brief"], state["brief"]["format"]
    shown = [section for section in piece["sections"] if section["blocks"] or "platform" in section]
    is_lone = len(shown) == 1 and "platform" in shown[0] and not form["plan"]
    return Edition(
        piece={**piece, "title": {**piece["title"], "text": piece["title"]["text"] or brief["topic"]}},
        passages={id_: passages[id_] for id_ in cited(piece) if id_ in passages},
        language=language_tag(brief) or "en",
        citations=brief["citations"],
        format=form["name"],
        own_voice=speaks_for_the_client(form),
        titled=form["titled"] and not is_lone,
        lone_post=shown[0] if is_lone else None,
        platforms=tuple(platform["name"] for platform in brief["platforms"]),
        warnings=tuple(standing_warnings(state)),
        draft=draft or bool(left_lines(state)),
        front_matter=front_matter,
        labels=state["translation"]["labels"] if "translation" in state else {},
    )


def flags_of(state: AgencyState) -> list[str]:
    """The Editor's remarks on the user's own sentences, which it may not touch."""
    return [
        f"Your sentence “{sentence['text']}” is kept, but unsupported: {verdict.get('reason', '')}"
        for sentence, *_ in walk(state["piece"])
        if sentence["author"] != "model" and (verdict := sentence["verdict"]) and failed(verdict)
    ]
