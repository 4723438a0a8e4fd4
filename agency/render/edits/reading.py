"""Reads a user's edits of the Markdown file back into parts."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from agency.errors import InputError
from agency.render.as_markdown import body, front_matter
from agency.render.citing.citations import NUMBER, Citations
from agents.text.likeness import likeness
from agency.render.edits.marks import Marks
from agency.render.edits.splitting import FRONT_MATTER, Section, split
from agency.render.escaping import heading_text, live_markup, title_text
from agency.render.field_lines import take_fields
from agency.render.piece import Part, Piece
from agency.render.syntax import code_block_lines, one_line, printable

SAME_SECTION = 0.55


@dataclass(frozen=True)
class EditedPart:
    id: str | None
    """None if the user added it."""
    heading: str
    level: int
    text: str
    changed: bool
    """Whether its heading, level or text changed. Moving a part does not change it."""
    typed: tuple[str, ...] = ()
    """The user's own HTML and the like. Pass it on as `Part.typed`, or it comes out escaped."""
    fields: dict[str, str] = field(default_factory=dict)
    """Those that the user changed."""


@dataclass(frozen=True)
class Edited:
    title: str
    parts: list[EditedPart]
    front_matter: str
    """Empty unless the user wrote or changed it."""
    fields: dict[str, str] = field(default_factory=dict)
    """Those that the user changed."""


def read_edits(markdown: str, piece: Piece) -> Edited:
    """What the user made of `to_markdown(piece)`."""
    return read_with_sections(markdown, piece)[0]


def read_with_sections(markdown: str, piece: Piece) -> tuple[Edited, list[Section]]:
    """Also each part as the file shows it."""
    citations = Citations(piece)
    shown = {part.id: body(part, citations) for part in piece.parts}
    marks = Marks(piece, citations)
    if citations.listed and not NUMBER.search(markdown):
        # pandoc and some editors escape every bracket when they save.
        markdown = re.sub(r"\\\[(\d+)\\?\]", r"[\1]", markdown)
    title, sections = split(markdown, piece, citations)
    fields, opening = take_fields(sections[0].text, piece.fields, piece.language)
    dates = {name: value for part in piece.parts for name, value in part.fields.items()}
    taken = [take_fields(text, dates, piece.language) for text in (opening, *(s.text for s in sections[1:]))]
    sections = [replace(section, text=text) for section, (_, text) in zip(sections, taken, strict=True)]
    runs = _match(sections, _runs(piece), shown)
    shares = [
        (share, part, _changed(taken[index][0], part.fields if part else {}))
        for index, section in enumerate(sections)
        for part, share in _shares(section, runs.get(index, []), shown)
    ]
    parts = [replace(_edited(share, part, shown, marks), fields=changed) for share, part, changed in shares]
    title = piece.title if title in ("", title_text(piece.title)) else title
    own = _own_front_matter(markdown, piece)
    edited = Edited(title, parts, own, _changed(_quoted_fields(own, piece) | fields, piece.fields))
    return edited, [share for share, _, _ in shares]


def _changed(found: Mapping[str, str], old: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in found.items() if value and value != old.get(name)}


def _quoted_fields(typed: str, piece: Piece) -> dict[str, str]:
    """The piece's fields as the user's front matter now has them, where each is a string on one line."""
    if typed == piece.own_front_matter:
        return {}
    found = {}
    for name, value in re.findall(r"^(\w+): +([^\s|>].*)$", typed, re.MULTILINE):
        if name in piece.fields:
            try:
                found[name] = one_line(json.loads(value) if value[0] == '"' else value.strip("' "))
            except ValueError as error:
                raise InputError(
                    f"The {name} in your front matter has a stray quote or backslash. Mend that line."
                ) from error
    return found


def _own_front_matter(markdown: str, piece: Piece) -> str:
    typed = found[0].strip() if (found := FRONT_MATTER.match(printable(markdown))) else ""
    # An export may have front matter that the thread's own file lacks.
    generated = front_matter(piece), front_matter(replace(piece, front_matter=True))
    if typed.replace("\\u007b", "{") in (each.replace("\\u007b", "{") for each in generated):
        return piece.own_front_matter
    is_generated = piece.draft and not piece.own_front_matter and "\nslug: " in typed
    return typed.replace("\ndraft: true\n", "\n") if is_generated else typed


def _runs(piece: Piece) -> list[list[Part]]:
    """The parts that the file shows as one section: a heading's, and those after it that have none."""
    runs: list[list[Part]] = [[]]
    for part in piece.parts:
        if part.heading.strip():
            runs.append([])
        runs[-1].append(part)
    return runs


def _match(sections: list[Section], runs: list[list[Part]], shown: dict[str, str]) -> dict[int, list[Part]]:
    """The run that each section used to be, by the section's index. The surest pairs are made first."""
    texts = ["\n\n".join(filter(None, (shown[part.id] for part in run))) for run in runs]
    pairs = sorted(
        (-_score(section, runs[old][0], texts[old]), abs(new - old), new, old)
        for new, section in enumerate(sections)
        for old in range(len(runs))
        if runs[old] and (section.heading or section.text or not (runs[old][0].heading or texts[old]))
    )
    matched: dict[int, int] = {}
    if len(sections) == len(runs) == 1 and sections[0].text:
        # An email or a post that was rewritten from end to end is still that email or post.
        return dict(enumerate(runs))
    for score, _, new, old in pairs:
        if -score >= SAME_SECTION and new not in matched and old not in matched.values():
            matched[new] = old
    return {new: runs[old] for new, old in matched.items()}


def _score(section: Section, first: Part, text: str) -> float:
    same_heading = section.heading == heading_text(first.heading, first.typed)
    same_text = bool(text) and section.text == text
    return 2 * same_text + same_heading + likeness(section.text, text)


def _shares(
    section: Section, run: list[Part], shown: dict[str, str]
) -> Iterator[tuple[Part | None, Section]]:
    """Divide a section among the parts that it was made of."""
    if not run:
        if section.heading or section.text:
            yield None, section
        return
    paragraphs = _paragraphs(section.text)
    owners = _owners(paragraphs, [_paragraphs(shown[part.id]) for part in run])
    for index, part in enumerate(run):
        own = [paragraph for paragraph, owner in zip(paragraphs, owners, strict=True) if owner == index]
        text = "".join(own).rstrip()
        share = Section(section.heading, section.level, text) if index == 0 else Section("", 2, text)
        if share.heading or text or not shown[part.id]:
            yield part, share


def _paragraphs(text: str) -> list[str]:
    """Each with the blank lines after it."""
    in_code = code_block_lines(text)
    gaps = re.finditer(r"\n(?:[ \t]*\n)+", text)
    starts = [0, *(gap.end() for gap in gaps if text.count("\n", 0, gap.start()) + 1 not in in_code)]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)] if text else []


def _owners(paragraphs: list[str], parts: list[list[str]]) -> list[int]:
    """For each paragraph, the index of its part. A new one goes with the paragraph before it."""
    old = [(paragraph.rstrip(), index) for index, part in enumerate(parts) for paragraph in part]
    new = [paragraph.rstrip() for paragraph in paragraphs]
    owners: list[int] = []
    matcher = SequenceMatcher(None, [text for text, _ in old], new, autojunk=False)
    for _, old_start, old_end, start, end in matcher.get_opcodes():
        for paragraph in new[start:end]:
            previous = owners[-1] if owners else 0
            scores = [(likeness(text, paragraph), -owner) for text, owner in old[old_start:old_end]]
            owners.append(max(previous, -max(scores)[1]) if scores else previous)
    return owners


def _edited(section: Section, part: Part | None, shown: dict[str, str], marks: Marks) -> EditedPart:
    level = max(section.level, 2)
    typed = live_markup(f"# {section.heading}\n\n{section.text}")
    if part is None:
        return EditedPart(None, section.heading, level, marks.restore(section.text, None), True, typed)
    heading = part.heading if section.heading == heading_text(part.heading, part.typed) else section.heading
    level = level if section.heading else part.level
    text = part.text if section.text == shown[part.id] else marks.restore(section.text, part)
    changed = (heading, level, text) != (part.heading, part.level, part.text)
    return EditedPart(part.id, heading or part.unprinted_heading, level, text, changed, typed)
