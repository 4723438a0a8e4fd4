"""A piece as Markdown."""

import json
import re

from agency.render.citing.citations import Citation, Citations
from agency.render.escaping import defuse, heading_text, literal, title_text
from agency.render.field_lines import field_lines
from agency.render.notices import notice_for_part, notices_for_piece
from agency.render.piece import Part, Piece
from agency.render.slugs import slug
from agency.render.syntax import close_fence, one_line, plain_text, trimmed
from agency.render.wording import wording
from agents.text.prose import strip_cites

OPENING = re.compile(r"<|(?<=\])\(|\{(?=[{%#:])|(?<=[$@#{])\{")


def to_markdown(piece: Piece) -> str:
    citations = Citations(piece)
    head = front_matter(piece)
    unsaid = {name: value for name, value in piece.fields.items() if f"\n{name}:" not in head}
    blocks = [head, *field_lines(unsaid, piece.language), f"# {title_text(piece.title)}" * piece.titled]
    blocks += [f"> {notice}" for notice in notices_for_piece(piece)]
    for part in piece.parts:
        notice = notice_for_part(part, piece)
        blocks += [_heading(part), *field_lines(part.fields, piece.language)]
        blocks += [notice and f"*{notice}*", body(part, citations)]
    if citations.listed:
        blocks += [f"## {wording(piece.language).sources}", "\n".join(map(entry, citations.listed))]
    return "\n\n".join(block for block in blocks if block) + "\n"


def body(part: Part, citations: Citations) -> str:
    return close_fence(defuse(trimmed(citations.to_markdown(citations.placed(part))), part.typed))


def entry(citation: Citation) -> str:
    """One line of the source list."""
    origin = citation.origin
    described = literal(origin.joint.join(filter(None, [origin.title, origin.place])))
    if not origin.url and origin.name.casefold() == origin.title.casefold():
        return f"{citation.number}. {described}"
    address = f"<{origin.url}>" if origin.url else literal(origin.name)
    return f"{citation.number}. {described}{origin.stop} {address}"


def plain_title(piece: Piece) -> str:
    return plain_text(title_text(piece.title))


def plain_description(piece: Piece) -> str:
    return one_line(strip_cites(piece.description))


def _heading(part: Part) -> str:
    return f"{'#' * part.level} {heading_text(part.heading, part.typed)}" if part.heading.strip() else ""


def front_matter(piece: Piece) -> str:
    if piece.own_front_matter or not piece.front_matter:
        return piece.own_front_matter
    title = plain_title(piece)
    fields = {"title": title, "description": plain_description(piece), "slug": slug(title)}
    fields |= {name: one_line(value) for name, value in piece.fields.items() if name not in fields}
    # A JSON string is a YAML string. A program that knows no front matter must find no tag in it.
    lines = [
        f"{name}: "
        + OPENING.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
        for name, value in fields.items()
    ]
    return "\n".join(["---", *lines, *(["draft: true"] if piece.draft else []), "---"])
