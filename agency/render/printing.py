"""A piece as its reader sees it: escaped, with its marks, links, notices, field lines and source list."""

import re
from collections.abc import Callable

from agency.render.citing.anchors import anchors
from agency.render.citing.citations import Bibliography, Marks
from agency.render.edition import Edition
from agency.render.escaping import escaped_block, escaped_heading, literal
from agency.render.syntax import replace_outside_code
from agents.piece.markdown import headings
from agents.piece.marks import with_marks
from agents.piece.parse import as_row, cells
from agents.piece.types import Block, Piece, Section, new_section, new_sentence
from agents.piece.walk import blocks_in, sentences_in

SHOWN_FIELDS = ("subject", "preview", "date")
SOURCES = "sources"
"""The id of the section that holds the source list."""
EARLY_SENTENCES = 6
"""A link goes in one of the first so many sentences that cite its page."""
NUMBER = re.compile(r"(?<!\\)\[\d{1,4}\](?!\()")


def as_numbers(marks: Marks) -> str:
    return "".join(f"[{citation.number}]" for citation in marks)


def printed(edition: Edition, spell: Callable[[Marks], str] = as_numbers) -> Piece:
    """Nodes keep their ids. Those that are added have a `role`, and a post's heading is spelled out."""
    piece, bibliography = escaped(edition.piece), Bibliography(edition)
    _cite(piece, edition, bibliography, spell)
    labels, added, sections = headings(piece), added_lines(edition), list[Section]()
    for section in piece["sections"]:
        id_ = section["id"]
        label = "" if edition.lone_post and id_ == edition.lone_post["id"] else labels[id_]
        own = new_section("", [*added[id_].values(), *section["blocks"]], section["level"])
        sections.append({**own, "id": id_, "heading": {**section["heading"], "text": label}})
    if entries := [_line(f"entry-{c.number}", c.entry, "1.") for c in bibliography.listed]:
        sections.append({**new_section(edition.words.sources, entries), "id": SOURCES})
    title = piece["title"] if edition.titled else new_sentence("")
    return {**piece, "title": title, "sections": sections}


def added_lines(edition: Edition) -> dict[str, dict[str, Block]]:
    """By section id, the field lines and notices that open it, each under its name in `Wording`."""
    words, sections = edition.words, edition.piece["sections"]
    written = [section for section in sections if section["blocks"]]
    is_unsourced = bool(written) and all(section.get("unsourced") for section in written)
    added = {}
    for section in sections:
        id_, is_opening = section["id"], section is sections[0]
        fields = edition.fields if is_opening else {"date": section.get("date", "")}
        lines = {
            name: _line(f"field-{id_}-{name}", f"**{getattr(words, name)}:** {literal(fields[name])}")
            for name in SHOWN_FIELDS
            if fields.get(name)
        }
        for name, holds in {"draft": edition.draft, "unsourced_piece": is_unsourced}.items():
            if holds and is_opening:
                lines[name] = _line(f"banner-{name}", getattr(words, name), ">")
        if section.get("unsourced") and section["blocks"] and not is_unsourced:
            lines["unsourced_part"] = _line(f"notice-{id_}", f"*{words.unsourced_part}*")
        added[id_] = {name: line for name, line in lines.items() if line_key(line) not in edition.own_words}
    return added


def line_key(line: Block) -> str:
    """Names it in the piece's wording. One that was taken out comes back when it says something new."""
    return f"{line['id']} {line['sentences'][0]['text']}"


def role(block: Block) -> str:
    """Of a block that was added: "field", "banner", "notice" or "entry". Empty for the piece's own."""
    return block["id"].partition("-")[0] if "-" in block["id"] else ""


def escaped(piece: Piece) -> Piece:
    """A copy in which no markup of a model's is live."""
    sections: list[Section] = [
        {**s, "heading": escaped_heading(s["heading"]), "blocks": [*map(escaped_block, s["blocks"])]}
        for s in piece["sections"]
    ]
    # A title may be the topic word for word.
    return {**piece, "title": escaped_heading(piece["title"], links=False), "sections": sections}


def add_links(copy: Piece, edition: Edition, bibliography: Bibliography) -> dict[str, str]:
    """Link each page once, on the words that fit best. Returns by sentence id the links that found none."""
    blocks = [block for block in blocks_in(copy["sections"]) if block["kind"] in ("paragraph", "table")]
    text = "\n".join(sentence["text"] for sentence in sentences_in(blocks))
    unplaced: dict[str, list[str]] = {}
    for citation in bibliography.linked:
        url = citation.origin.url
        if f"]({url})" in text or f"<{url}>" in text:
            continue
        citing = [s for s in sentences_in(blocks) if citation in bibliography.cited_by(s)][:EARLY_SENTENCES]
        others = [other.origin.title for other in bibliography.used if other is not citation]
        passages = [edition.passages[id_] for id_ in citation.ids]
        choices = [
            (-fit / (4 + rank), rank, start, end)
            for rank, sentence in enumerate(citing)
            for fit, start, end in anchors(sentence["text"], passages, others, edition.language)
            if sentence["text"][start - 1 : start] not in ("!", "\\")
        ]
        if choices:
            _, rank, start, end = min(choices)
            own = citing[rank]["text"]
            citing[rank]["text"] = f"{own[:start]}[{own[start:end]}]({url}){own[end:]}"
        else:
            unplaced.setdefault(citing[0]["id"], []).append(f"[{literal(citation.origin.title)}]({url})")
    return {id_: f"({', '.join(links)})" for id_, links in unplaced.items()}


def _cite(copy: Piece, edition: Edition, bibliography: Bibliography, spell: Callable[[Marks], str]) -> None:
    links = add_links(copy, edition, bibliography)
    numbers = {f"[{citation.number}]": rf"\[{citation.number}\]" for citation in bibliography.listed}
    for block in blocks_in(copy["sections"]):
        for sentence in block["sentences"] if block["kind"] in ("paragraph", "table") else ():
            # The text's own "row[1]" must not pass for a citation.
            text = replace_outside_code(NUMBER, lambda found: numbers.get(found, found), sentence["text"])
            marks = (
                f"{links.get(sentence['id'], '')} {spell(bibliography.marks.get(sentence['id'], {}))}".strip()
            )
            if block["kind"] == "table" and marks:
                label, *rest = cells(text)
                sentence["text"] = as_row([f"{label} {marks}", *rest])
            else:
                sentence["text"] = with_marks(text, marks)


def _line(id_: str, text: str, within: str = "") -> Block:
    block: Block = {
        "id": id_,
        "kind": "paragraph",
        "sentences": [{**new_sentence(text), "id": f"{id_}-text"}],
    }
    return {**block, "within": [within], "opens": 1} if within else block
