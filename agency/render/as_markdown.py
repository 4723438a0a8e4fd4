"""A piece as Markdown."""

import json
import re
from collections.abc import Collection

from agency.render.edition import Edition
from agency.render.picture_files import with_file_names
from agency.render.printing import printed, role
from agency.render.slugs import slug
from agents.piece.markdown import blocks_markdown, piece_markdown, unmarked

OPENING = re.compile(r"<|(?<=\])\(|\{(?=[{%#:])|(?<=[$@#{])\{")


def to_markdown(edition: Edition, renamed: Collection[str] = ()) -> str:
    """`renamed` are the pictures that cannot keep their paths in the folder that it is for."""
    piece, head = printed(edition), front_matter(edition)
    opening = piece["sections"][0]
    # Fields stand above the title, unless the front matter has them.
    fields = [block for block in opening["blocks"] if role(block) == "field"]
    opening["blocks"] = opening["blocks"][len(fields) :]
    unsaid = [block for block in fields if f"\n{block['id'].rpartition('-')[2]}:" not in head]
    parts = [head, blocks_markdown(unsaid, unmarked), piece_markdown(piece, unmarked)]
    return with_file_names("\n\n".join(filter(None, parts)), edition, renamed) + "\n"


def front_matter(edition: Edition) -> str:
    if edition.piece["front_matter"] or not edition.front_matter:
        return edition.piece["front_matter"]
    fields = {"title": edition.title, "description": edition.description, "slug": slug(edition.title)}
    # A JSON string is a YAML string. A program that knows no front matter must find no tag in it.
    lines = [
        f"{name}: "
        + OPENING.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
        for name, value in (fields | edition.fields).items()
    ]
    return "\n".join(["---", *lines, *(["draft: true"] if edition.draft else []), "---"])
