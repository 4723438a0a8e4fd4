"""A user's changed copy of the printed piece, as edits to the piece itself."""

import json
import re
from dataclasses import replace

from agency.errors import InputError
from agency.render.as_markdown import front_matter
from agency.render.edition import Edition
from agency.render.edits.restoring import MarkReader, shielded
from agency.render.picture_files import with_sources
from agency.render.printing import SHOWN_FIELDS, escaped
from agency.render.syntax import one_line, plain_text, printable
from agency.render.wording import wording
from agents.piece.align import edits_between, matched
from agents.piece.edits import Edit
from agents.piece.markdown import block_markdown
from agents.piece.parse import parse, split_inline
from agents.piece.posts import as_posts
from agents.piece.types import Block, Piece, Section, new_section, new_sentence
from agents.text.markup import FRONT_MATTER

MAX_BYTES = 2_000_000
"""Five times the longest piece."""
FIELD_LINE = re.compile(r"[*_]{0,2}([^*_:\n]{1,40})[*_]{0,2}:[*_]{0,2}(.*)", re.DOTALL)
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
    return _edits({**copy, "front_matter": own}, edition, fields)


def edits_in(copy: Piece, edition: Edition) -> list[Edit]:
    """For a changed copy of `printed(edition)` that shows no front matter. Its ids do not count."""
    return _edits({**copy, "front_matter": edition.piece["front_matter"]}, edition, {})


def _edits(copy: Piece, edition: Edition, fields: dict[str, str]) -> list[Edit]:
    piece, title = edition.piece, copy["title"]
    sections: list[Section] = [{**section, "blocks": [*section["blocks"]]} for section in copy["sections"]]
    if title["text"] and not edition.titled:
        sections[:1] = [new_section(), {**sections[0], "heading": title}]
    elif edition.lone_post:
        post: Section = {
            **new_section(),
            "heading": edition.lone_post["heading"],
            "level": edition.lone_post["level"],
        }
        sections[:1] = [new_section(), {**post, "blocks": sections[0]["blocks"]}]
    reader = MarkReader(edition, sections)
    dates = next(({"date": s["date"]} for s in piece["sections"] if s.get("date")), {})
    lines = _take_added_lines(sections[0], edition.fields, edition)
    for section in sections[1:]:
        if date := _take_added_lines(section, dates, edition).get("date"):
            section["date"] = date
    changed = {
        n: new_sentence(v) for n, v in [*fields.items(), *lines.items()] if v and v != edition.fields[n]
    }
    shown = escaped(piece)
    copy = {
        **copy,
        "title": title if title["text"] and edition.titled else shown["title"],
        "fields": piece["fields"] | changed,
        "sections": reader.without_marks(sections),
    }
    if not any(section["blocks"] for section in copy["sections"]):
        raise InputError(
            "Your version of the piece holds no text, so it was not taken. Put the text back first."
        )
    platforms = [*edition.platforms, *(s["platform"] for s in piece["sections"] if "platform" in s)]
    copy = as_posts(copy, list(dict.fromkeys(platforms)) if edition.keeps_lines else [])
    return edits_between(piece, reader.restored(matched(shown, copy), shown))


def _take_added_lines(section: Section, known: dict[str, str], edition: Edition) -> dict[str, str]:
    """Takes out the notices, and the lines for `known` fields that open a section. Returns those fields."""
    words = wording(edition.language)
    notices = (words.draft, words.unsourced_piece, words.unsourced_part)
    names = {getattr(words, name): name for name in SHOWN_FIELDS if known.get(name)}
    found: dict[str, str] = {}
    kept: list[Block] = []
    for block in section["blocks"]:
        text = whole = block_markdown(block)
        while not kept and (line := FIELD_LINE.match(text)) and (name := names.pop(line[1], None)):
            is_wrapped = plain_text(line[2]) == known[name]
            value, _, text = (line[2], "", "") if is_wrapped else line[2].partition("\n")
            found[name] = plain_text(value)
        text = "" if one_line(text).strip("*_") in notices else text
        text = "\n".join(line for line in text.split("\n") if line.strip("*_ ") not in notices)
        if text == whole or block["kind"] != "paragraph":
            kept.append(block)
        elif text:
            kept.append({**block, "sentences": split_inline(text)})
    section["blocks"] = kept
    return found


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
