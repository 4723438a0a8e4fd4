"""Finds the notices and field lines in a user's copy, and how the user has changed them."""

import re
from collections.abc import Collection

from agency.render.edition import Edition
from agency.render.printing import SHOWN_FIELDS, added_lines, line_key
from agency.render.syntax import one_line, plain_text
from agents.piece.markdown import block_markdown
from agents.piece.parse import split_inline
from agents.piece.types import Block, Piece, Section, Sentence, new_section
from agents.text.likeness import likeness

FIELD_LINE = re.compile(r"[*_]{0,2}([^*_:\n]{1,40})[*_]{0,2}:[*_]{0,2}(.*)", re.DOTALL)
NOTICES = ("draft", "unsourced_piece", "unsourced_part")
SAME_VALUE = 0.7


class AddedLines:
    def __init__(self, edition: Edition) -> None:
        self._edition, self._words = edition, vars(edition.words)
        self._labels: dict[str, str] = {}
        self._found: list[dict[str, str]] = []
        """For each section of the copy, the lines that it had, by their names."""
        self.fields: dict[str, str] = {}

    def take_out(self, sections: list[Section], title: Sentence) -> list[Section]:
        """Returns them as the piece has them, with any heading that is not printed."""
        edition, post = self._edition, self._edition.lone_post
        self._found = [self._take(sections[0], edition.fields)]
        self.fields = {name: value for name, value in self._found[0].items() if name in SHOWN_FIELDS}
        if title["text"] and not edition.titled:
            sections = [new_section(), {**sections[0], "heading": title}, *sections[1:]]
        elif post:
            first: Section = {**sections[0], "heading": post["heading"], "level": post["level"]}
            sections = [new_section(), first, *sections[1:]]
        dates = {"date": " ".join(section.get("date", "") for section in edition.piece["sections"]).strip()}
        for section in sections[1:]:
            self._found.append(self._take(section, dates))
            if date := self._found[-1].get("date"):
                section["date"] = date
        return sections

    def wording(self, matched: Piece, unprinted: Collection[str]) -> dict[str, str]:
        """The labels that the user changed, and the lines that they took out. A draft stays marked as one."""
        added = added_lines(self._edition)
        return self._labels | {
            line_key(line): ""
            for section, found in zip(matched["sections"], self._found, strict=True)
            for name, line in added.get(section["id"], {}).items()
            if name not in (*found, *unprinted, "draft")
        }

    def _take(self, section: Section, fields: dict[str, str]) -> dict[str, str]:
        notices = {self._words[name]: name for name in NOTICES}
        due = {name: fields[name] for name in SHOWN_FIELDS if fields.get(name)}
        found: dict[str, str] = {}
        kept: list[Block] = []
        for block in section["blocks"]:
            text = whole = block_markdown(block)
            while not kept and (line := FIELD_LINE.match(text)) and (name := self._name_of(line, due)):
                is_wrapped = plain_text(line[2]) == due.pop(name)
                value, _, text = (line[2], "", "") if is_wrapped else line[2].partition("\n")
                found[name] = plain_text(value)
            lines = [one_line(text)] if one_line(text).strip("*_") in notices else text.split("\n")
            names = [notices.get(each.strip("*_ "), "") for each in lines]
            found |= dict.fromkeys(names, "")
            text = "\n".join(each for each, name in zip(lines, names, strict=True) if not name)
            if text == whole or block["kind"] != "paragraph":
                kept.append(block)
            elif text:
                kept.append({**block, "sentences": split_inline(text)})
        section["blocks"] = kept
        return found

    def _name_of(self, line: re.Match[str], due: dict[str, str]) -> str:
        """By its label, or by its value if the user has changed the label."""
        if name := next((name for name in due if self._words[name] == line[1]), ""):
            return name
        value = plain_text(line[2].partition("\n")[0])
        for name, known in due.items():
            if (
                line[0].startswith("**")
                and value
                and (value in known or likeness(value, known) >= SAME_VALUE)
            ):
                self._labels[name] = line[1]
                return name
        return ""
