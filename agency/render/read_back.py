"""A user's changed copy of the printed piece, as edits to the piece itself."""

import json
import re
from dataclasses import replace

from agency.errors import InputError
from agency.render.as_markdown import front_matter
from agency.render.edition import Edition
from agency.render.edits.added_lines import AddedLines
from agency.render.edits.restoring import MarkReader, shielded
from agency.render.picture_files import with_sources
from agency.render.printing import SHOWN_FIELDS, escaped
from agency.render.syntax import one_line, plain_text, printable
from agents.piece.align import edits_between, matched
from agents.piece.edits import Edit, SetWording
from agents.piece.parse import parse
from agents.piece.posts import as_posts
from agents.piece.types import Piece, Section, new_sentence
from agents.text.markup import FRONT_MATTER

MAX_BYTES = 2_000_000
"""Five times the longest piece."""
YAML_LINE = re.compile(r"^(\w++): ++([^\s|>].*)$", re.MULTILINE)


def require_small(size: int, name: str = "Your version") -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} is over {MAX_BYTES // 1_000_000} MB, too large for a piece, so it was not taken. "
            "Take out what does not belong, such as a picture pasted as text."
        )


def read_edits(markdown: str, edition: Edition) -> list[Edit]:
    """What the user made of `to_markdown(edition)`, or of an earlier release's export of the same piece."""
    require_small(len(markdown))
    text = with_sources(printable(markdown), edition)
    head = found[0] if (found := FRONT_MATTER.match(text)) else ""
    copy = parse(shielded(text[len(head) :], edition), html=True)
    own = _own_front_matter(head.strip(), edition)
    fields = {} if own == edition.piece["front_matter"] else _fields_in(own, edition)
    in_front = [name for name in SHOWN_FIELDS if f"\n{name}:" in head + front_matter(edition)]
    return _edits({**copy, "front_matter": own}, edition, fields, in_front)


def edits_in(copy: Piece, edition: Edition) -> list[Edit]:
    """For a changed copy of `printed(edition)` that shows no front matter. Its ids do not count."""
    return _edits({**copy, "front_matter": edition.piece["front_matter"]}, edition, {}, [])


def _edits(copy: Piece, edition: Edition, fields: dict[str, str], in_front: list[str]) -> list[Edit]:
    """`fields` are what the user set in the front matter. Those `in_front` have no line in the text."""
    piece, shown, lines = edition.piece, escaped(edition.piece), AddedLines(edition)
    sections: list[Section] = [{**section, "blocks": [*section["blocks"]]} for section in copy["sections"]]
    reader = MarkReader(edition, sections)
    sections = lines.take_out(sections, copy["title"])
    typed = [*fields.items(), *lines.fields.items()]
    copy = {
        **copy,
        "title": copy["title"] if copy["title"]["text"] and edition.titled else shown["title"],
        "fields": piece["fields"] | {n: new_sentence(v) for n, v in typed if v and v != edition.fields[n]},
        "sections": reader.without_marks(sections),
    }
    if not any(section["blocks"] for section in copy["sections"]):
        raise InputError(
            "Your version of the piece holds no text, so it was not taken. Put the text back first."
        )
    platforms = [*edition.platforms, *(s["platform"] for s in piece["sections"] if "platform" in s)]
    copy = as_posts(copy, list(dict.fromkeys(platforms)) if edition.keeps_lines else [])
    copy = reader.restored(matched(shown, copy), shown)
    wording = {**reader.wording(copy), **lines.wording(copy, in_front)}
    reworded = (
        SetWording(name, text) for name, text in wording.items() if text != edition.own_words.get(name)
    )
    return [*edits_between(piece, copy), *reworded]


def _own_front_matter(typed: str, edition: Edition) -> str:
    """Empty unless the user wrote or changed it."""
    own = edition.piece["front_matter"]
    # An export may have front matter that the thread's own file lacks, or lack what that has.
    generated = front_matter(replace(edition, front_matter=True, draft=False))
    is_generated = not own and "\nslug: " in typed
    typed = typed.replace("\ndraft: true\n", "\n") if is_generated and edition.draft else typed
    if not typed:
        return ""
    return own if _settings(typed) == _settings(generated) else typed


def _settings(head: str) -> list[str]:
    """Its lines. Earlier releases escaped less, and left Markdown in a description made from the text."""
    lines = head.replace("\\u007b", "{").replace("\\u0028", "(").split("\n")
    return [plain_text(line) if line.startswith("description:") else line for line in lines]


def _fields_in(head: str, edition: Edition) -> dict[str, str]:
    """The piece's fields as the user's front matter has them, where each is a string on one line."""
    found = {}
    for name, value in YAML_LINE.findall(head):
        if name in edition.piece["fields"]:
            try:
                found[name] = one_line(json.loads(value) if value[0] == '"' else value.strip("' "))
            except ValueError as error:
                raise InputError(
                    f"The {name} in your front matter has a stray quote or backslash. Mend that line."
                ) from error
    return found
