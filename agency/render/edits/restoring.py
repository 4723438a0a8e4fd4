"""Takes the numbers and links out of a user's copy, and gives each sentence its passages back."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from agency.render.citing.anchors import anchors
from agency.render.citing.citations import Bibliography, Citation
from agency.render.edition import Edition
from agency.render.edits.source_list import SourceList
from agency.render.printing import NUMBER, add_links, escaped
from agency.render.syntax import plain_text, replace_outside_code
from agents.piece.markdown import block_markdown, marked
from agents.piece.marks import MARK, as_marks, take_marks
from agents.piece.parse import as_row, cells, split_inline
from agents.piece.types import Block, Piece, Section, Sentence, new_sentence
from agents.piece.walk import blocks_in, cited, paragraphs, sentences_in, walk
from agents.text.likeness import share_in

CONTAINED = 0.7
LIKELIEST_PASSAGES = 2
SHIELD = "\x01"
LINK = re.compile(r"\[((?:[^\[\]\\]|\\.){1,500}+)\]\(([^()\s]{1,4000}+)\)")
CITATION = re.compile(
    rf"\({LINK.pattern}(?:, {LINK.pattern}){{0,50}}+\)|{LINK.pattern}|\\?\[\d{{1,4}}\\?\](?!\()"
)
ESCAPE = re.compile(r"\\(?=[\[\](_#`<{])")


def shielded(markdown: str, edition: Edition) -> str:
    """The user's "vitamin [E300]" is no mark, and must get through parsing."""
    return MARK.sub(lambda mark: mark[0] if mark[1] in edition.passages else f"[{SHIELD}{mark[1]}]", markdown)


class MarkReader:
    """A number stands for many passages, and a sentence may show none, so the old sentences decide."""

    def __init__(self, edition: Edition, sections: list[Section]) -> None:
        self._edition, self._bibliography = edition, Bibliography(edition)
        self._list = SourceList(edition, self._bibliography, sections)
        self._typed, self._own = _prose(sections), _prose(edition.piece["sections"])
        # pandoc and some editors escape every bracket when they save.
        self._is_escaped = not NUMBER.search(self._typed)
        linking, linked = replace(edition, citations="links"), escaped(edition.piece)
        add_links(linked, linking, Bibliography(linking))
        self._added = {url: words for words, url in LINK.findall(_prose(linked["sections"]))}
        self._is_there = {url: f"[{words}]({url})" in self._typed for url, words in self._added.items()}
        self._own_links = set(LINK.findall(self._own))

    def without_marks(self, sections: Iterable[Section]) -> list[Section]:
        """Each sentence's `cites` then hold a passage of each document that it showed."""
        return [
            {
                **s,
                "heading": _unshielded(s["heading"]),
                "blocks": [b for b in map(self._read, s["blocks"]) if b["sentences"]],
            }
            for s in sections
        ]

    def restored(self, copy: Piece, shown: Piece) -> Piece:
        """For a `copy` that was matched with `shown`. What reads as it did is the old sentence again."""
        piece = self._edition.piece
        real = {each.sentence["id"]: each.sentence for each in walk(piece)}
        reads = {each.sentence["id"]: _unescaped(each.sentence["text"]) for each in walk(shown)}
        copy["title"] = {**_unshielded(copy["title"]), "id": piece["title"]["id"]}
        same = {s["id"] for s, *_ in walk(copy) if reads.get(s["id"]) == _unescaped(s["text"])}
        changed = {
            b["id"]: [s for s in b["sentences"] if s["id"] not in same] for b in blocks_in(piece["sections"])
        }
        for line in (copy["title"], *(section["heading"] for section in copy["sections"])):
            line.update(real[line["id"]] if line["id"] in same else {})
        near: list[Sentence] = []
        # In an earlier release, a run could go on into the next list.
        runs = ([s["blocks"]] if self._list.is_old else paragraphs(s["blocks"]) for s in copy["sections"])
        for paragraph in chain.from_iterable(runs):
            last = {
                c: at for at, s in enumerate(sentences_in(paragraph)) for c in self._documents(s["cites"])
            }
            for at, (block, sentence) in enumerate((b, s) for b in paragraph for s in b["sentences"]):
                old, near = real.get(sentence["id"]), changed.get(block["id"], near)
                origins = [old] if old else []
                if sentence["id"] not in same:
                    origins += [s for s in near if s is not old and _overlap(s, sentence) >= CONTAINED]
                onward = {c for c, place in last.items() if place >= at or block["kind"] == "table"}
                sentence["cites"] = self._cites(sentence, origins, onward, is_same=sentence["id"] in same)
                # Code may differ in its spaces alone. A sentence that becomes the user's stays escaped.
                is_spaced_anew = old and old["text"].split() == sentence["text"].split()
                if (
                    old
                    and sentence["id"] in same
                    and sentence["cites"] == old["cites"]
                    and not is_spaced_anew
                ):
                    sentence["text"] = old["text"] if block["kind"] != "code" else sentence["text"]
        return copy

    def wording(self, restored: Piece) -> dict[str, str | None]:
        # A page that the copy links to needs no entry.
        due = [c for c in self._documents(cited(restored)) if f"]({c.origin.url})" not in self._typed]
        changes = self._list.wording(due)
        return {name: text and text.replace(SHIELD, "") for name, text in changes.items()}

    def _cites(
        self, new: Sentence, origins: Sequence[Sentence], onward: set[Citation], *, is_same: bool
    ) -> list[str]:
        """`onward` are the marks that the copy shows from here to the end of the paragraph."""
        inherited = list(dict.fromkeys(id_ for old in origins for id_ in old["cites"]))
        if is_same and not self._list.found:
            return inherited
        showed = {citation for old in origins for citation in self._bibliography.marks.get(old["id"], ())}
        removed = (showed - onward) & set(self._list.found)
        known = showed.union(self._documents(inherited))
        added = [citation for citation in self._documents(new["cites"]) if citation not in known]
        kept = [id_ for id_ in inherited if self._bibliography.of.get(id_) not in removed]
        return kept + [id_ for citation in added for id_ in self._likeliest(new, citation)]

    def _likeliest(self, new: Sentence, citation: Citation) -> list[str]:
        ranked = sorted(
            citation.ids, key=lambda id_: -share_in(new["text"], self._edition.passages[id_].text)
        )
        return [id_ for id_ in citation.ids if id_ in ranked[:LIKELIEST_PASSAGES]]

    def _documents(self, ids: Iterable[str]) -> list[Citation]:
        return list(dict.fromkeys(self._bibliography.of[id_] for id_ in ids if id_ in self._bibliography.of))

    def _read(self, block: Block) -> Block:
        sentences = block["sentences"]
        if block["kind"] == "paragraph":
            sentences = split_inline(replace_outside_code(CITATION, self._as_marks, block_markdown(block)))
        elif block["kind"] == "table":
            rows = [
                take_marks(replace_outside_code(CITATION, self._as_marks, marked(block, s)))
                for s in sentences
            ]
            sentences = [new_sentence(as_row(cells(text)), [id_ for _, id_ in ids]) for text, ids in rows]
        return {**block, "sentences": [*map(_unshielded, sentences)]}

    def _as_marks(self, found: str) -> str:
        if not (links := LINK.findall(found)):
            citation = self._list.numbers.get(found.strip("[]\\"))
            is_text = found[0] == "\\" and (not self._is_escaped or found.replace("\\", "") in self._own)
            return as_marks(citation.ids[:1]) if citation and not is_text else found
        pages = [None if link in self._own_links else self._list.page_at(link[1]) for link in links]
        if found[0] == "(" and all(
            p and self._is_its_name(w, p) for (w, _), p in zip(links, pages, strict=True)
        ):
            return as_marks(page.ids[0] for page in pages if page)
        if found[0] == "(":
            return LINK.sub(lambda link: self._as_marks(link[0]), found)
        return links[0][0] if pages[0] and self._was_added(links[0][0], pages[0]) else found

    def _is_its_name(self, words: str, page: Citation) -> bool:
        passage = self._edition.passages[page.ids[0]]
        is_made_up = not (passage.title and page.origin.url)
        return is_made_up or plain_text(words) in (page.origin.title, page.origin.name)

    def _was_added(self, words: str, page: Citation) -> bool:
        """Another release may have chosen other words. A link on words of the user's choosing stays."""
        url, passages = page.origin.url, [self._edition.passages[id_] for id_ in page.ids]
        if not url or self._is_there.get(url):
            return not url or words == self._added[url]
        fits = (
            anchors(words, passages, (), self._edition.language) if self._edition.citations == "links" else ()
        )
        return any(end - start == len(words) for _, start, end in fits)


def _prose(sections: Iterable[Section]) -> str:
    return "\n".join(s["text"] for b in blocks_in(sections) if b["kind"] != "code" for s in b["sentences"])


def _overlap(one: Sentence, other: Sentence) -> float:
    """High if one was joined to the other, or split off it."""
    return max(share_in(one["text"], other["text"]), share_in(other["text"], one["text"]))


def _unshielded(sentence: Sentence) -> Sentence:
    return {**sentence, "text": sentence["text"].replace(SHIELD, "")}


def _unescaped(text: str) -> str:
    """The same for a sentence however it was escaped or wrapped."""
    return " ".join(ESCAPE.sub("", text).replace("&lt;", "<").replace("&#123;", "{").split())
