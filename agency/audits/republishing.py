"""Sends what has changed in an imported post back to that same post, and nothing else."""

import html
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby, takewhile
from typing import NamedTuple

import lxml.html

from agency.audits.pages import page_of_html
from agency.errors import InputError
from agency.render.pictures import pictures_in
from agency.render.spans import spans_of
from agency.render.syntax import plain_text
from agency.runs.session import Session
from agency.runs.snapshots import edition_at, state_at
from agency.runs.uploads import with_uploads
from agency.sites.changes import ChangedPost, NewBlock, PostChange
from agency.sites.posts import Post
from agency.sites.site import Site
from agency.store.threads import Record
from agents.piece.markdown import piece_markdown, without_comments
from agents.piece.parse import cells
from agents.piece.types import Block, Piece, Section, new_sentence
from agents.piece.walk import walk
from agents.text.words import plain_words

ToHtml = Callable[[Piece], str]
INSIDE = {"li": ".//li[not(.//li)]", "tr": ".//tbody/tr"}
"""By kind, where a part stands in the HTML of a list or a table."""


class _Part(NamedTuple):
    """A heading, a table row or any other block, as a reader sees it."""

    id: str
    kind: str
    """Only parts of one kind can be each other. An item's starts with "li", and a row's with "tr"."""
    texts: tuple[str, ...]
    """Its sentences or its cells. A picture has none."""


def imported_from(record: Record) -> str:
    """The address of the post that the thread was imported from, if it was."""
    return next((url for url, known in record.job.get("published", {}).items() if "imported" in known), "")


def republish(session: Session, record: Record, site: Site, *, force: bool) -> tuple[Post, ChangedPost]:
    url, edition = imported_from(record), replace(edition_at(session, record), citations="none")
    known, state = record.job["published"][url], state_at(session, record)
    if not (post := site.read(known["id"]) if known.get("site") == site.address else site.post_at(url)):
        raise InputError(
            f"Thread {record.id} was imported from {url}, and {site.address} has no such post. "
            "Choose the site that has it with --to, or fork the thread to send it as a new draft."
        )
    # Nobody tells us whether an earlier change was approved, so the post itself says which version it is at.
    steps, live = known["imported"].split(), _words(page_of_html(url, post.title, post.html).piece)
    versions = [state_at(session, record, int(step))["piece"] for step in steps]
    base = min(versions, key=lambda piece: len(live ^ _words(piece)))
    change = _change(
        base, state["piece"], lambda new: with_uploads(session, record.id, replace(edition, piece=new), site)
    )
    # A picture has no words that would show it to be approved.
    change = replace(change, blocks=[each for each in change.blocks if not _is_there(each, post)])
    job = session.record(record.id).job
    sent = {
        "imported": " ".join(dict.fromkeys([*steps, str(state["step"])])),
        "site": site.address,
        "id": post.id,
        "to": site.name.lower(),
    }
    session.store.ledger.threads.update(record.id, job={**job, "published": {**job["published"], url: sent}})
    changed = site.change(post.id, change, force=force)
    _warn_of_links(session, base, state["piece"], change)
    return post, changed


def _warn_of_links(session: Session, base: Piece, piece: Piece, change: PostChange) -> None:
    """A sentence of the post is changed as plain text, and the thread does not know the post's own links."""
    added, known = html.unescape("".join(block.html for block in change.blocks)), piece_markdown(base)
    for link in dict.fromkeys(span.url for each in walk(piece) for span in spans_of(each.sentence["text"])):
        if link not in known + added:
            session.watcher.warn(f"A new link in a paragraph of the post is not sent. Add it there: {link}")
    parts, had = list(_parts(piece)), {source for source, _ in pictures_in(base)}
    staying = _only(piece, {parts[at].id for at in _origins(list(_parts(base)), parts)})
    for source in (source for source, _ in pictures_in(staying) if source not in had):
        session.watcher.warn(f"A new picture is sent only if it stands in a paragraph of its own: {source}")
    for moved in (old for old, new in change.sentences if not new and old in added):
        session.watcher.warn(f"This has moved, so give it any links and emphasis again on the site: {moved}")


def _is_there(block: NewBlock, post: Post) -> bool:
    return (
        block.tag == "figure"
        and block.html.partition('src="')[2].partition('"')[0] in post.stored
        and "src=" in block.html
    )


def _words(piece: Piece) -> set[tuple[str, ...]]:
    return {
        tuple(plain_words(plain_text(each.sentence["text"])))
        for each in walk(piece)
        if each.field in ("", "title")
    }


def _change(base: Piece, piece: Piece, to_html: ToHtml) -> PostChange:
    old, new = (list(_parts(without_comments(each))) for each in (base, piece))
    origins = _origins(old, new)
    successors = {origin: new[at] for at, origin in origins.items()}
    pairs = [pair for at, part in enumerate(old) for pair in _paired(part, successors.get(at))]
    # Words that stand more than once are listed each time, so that the site changes the right ones.
    changed = {was for was, now in pairs if was != now}
    title, earlier = (plain_text(each["title"]["text"]) for each in (piece, base))
    return PostChange(
        sentences=[(was, now) for was, now in pairs if was in changed],
        blocks=list(_new_blocks(piece, new, set(origins), to_html)),
        title="" if title == earlier else title,
    )


def _parts(piece: Piece) -> Iterator[_Part]:
    for section in piece["sections"]:
        if heading := plain_text(section["heading"]["text"]):
            yield _Part(section["heading"]["id"], f"h{section['level']}", (heading,))
        for block in section["blocks"]:
            for row in block["sentences"] if block["kind"] == "table" else ():
                texts = tuple(map(_shown, cells(row["text"])))
                yield _Part(row["id"], f"tr {len(texts)}", texts)
            if block["kind"] != "table":
                yield _Part(block["id"], _kind(block), _texts(block))


def _kind(block: Block) -> str:
    lists = [marker[0].isdigit() for marker in block.get("within", []) if marker != ">"]
    return f"li {lists}" if lists and block.get("opens") else f"{block['kind']} {block.get('source', '')}"


def _texts(block: Block) -> tuple[str, ...]:
    texts = tuple(sentence["text"] for sentence in block["sentences"])
    return {"code": texts, "paragraph": tuple(filter(None, map(_shown, texts)))}.get(block["kind"], ())


def _shown(inline: str) -> str:
    """Its plain text. A reader does not see a picture's alt text."""
    return "".join(span.text for span in spans_of(inline) if not span.source).strip()


def _origins(old: Sequence[_Part], new: Sequence[_Part]) -> dict[int, int]:
    """For each part that stays in its place, the one that it was: by its words, its id, or else its kind."""
    origins = {}
    matcher = SequenceMatcher(None, [part[1:] for part in old], [part[1:] for part in new], autojunk=False)
    for tag, start, end, first, last in matcher.get_opcodes():
        ids = {part.id for part in new[first:last]} if tag != "equal" else set()
        for at in range(first, last):
            own = [i for i in range(start, end) if old[i].id == new[at].id and tag != "equal"]
            spare = takewhile(lambda i: old[i].id not in ids, range(start, end))  # noqa: B023 (used at once)
            if (origin := next((i for i in own or spare if _can_become(old[i], new[at])), None)) is not None:
                origins[at], start = origin, origin + 1
    return origins


def _can_become(old: _Part, new: _Part) -> bool:
    """An empty cell has no words to be found by, so a row that fills one is sent whole."""
    return old.kind == new.kind and all(
        was or not now for was, now in zip(old.texts, new.texts, strict=False)
    )


def _paired(old: _Part, new: _Part | None) -> Iterator[tuple[str, str]]:
    """Each old sentence with what is to stand in its place. A new one joins its neighbour."""
    texts = [[text] for text in new.texts] if new and new.kind.startswith("tr") else [[] for _ in old.texts]
    if new and not new.kind.startswith("tr"):
        for _, start, end, first, last in SequenceMatcher(None, old.texts, new.texts, False).get_opcodes():
            for at, text in enumerate(new.texts[first:last], start):
                texts[max(0, min(at, end - 1))].append(text)
    return ((was, " ".join(now)) for was, now in zip(old.texts, texts, strict=True) if was)


def _new_blocks(
    piece: Piece, parts: Sequence[_Part], staying: set[int], to_html: ToHtml
) -> Iterator[NewBlock]:
    """Each run of new parts goes below the words above it, or into the list or table that it touches."""
    findable = [at for at in sorted(staying) if any(parts[at].texts)]

    def beside(at: int, run: Sequence[int], *, is_above: bool, inside: str = "") -> Iterator[NewBlock]:
        words = max(parts[at].texts, key=len)
        nth = sum(parts[each].texts.count(words) for each in findable if each < at)
        page = lxml.html.fragment_fromstring(to_html(_only(piece, {parts[i].id for i in run})), "div")
        for element in page.xpath(inside or "*"):
            yield NewBlock(
                lxml.html.tostring(element, encoding="unicode", with_tail=False), words, nth, is_above
            )

    for is_new, group in groupby(range(len(parts)), lambda at: at not in staying):
        run = list(group) if is_new else []
        for at, step in ((run[0] - 1, 1), (run[-1] + 1, -1)) if run else ():
            inside = INSIDE.get(parts[at].kind[:2]) if at in findable else None
            if alike := list(takewhile(lambda i: inside and parts[i].kind == parts[at].kind, run[::step])):  # noqa: B023
                yield from beside(at, alike, is_above=step < 0, inside=inside or "")
                run = [each for each in run if each not in alike]
        if run and not findable:
            raise InputError(
                "Nothing is left of the imported post. Fork the thread to send it as a new draft."
            )
        if run:
            at = max((each for each in findable if each < run[0]), default=findable[0])
            yield from beside(at, run, is_above=at > run[0])


def _only(piece: Piece, ids: set[str]) -> Piece:
    """With just these parts, and the header of any table that they are in."""
    sections: list[Section] = []
    for section in piece["sections"]:
        blocks: list[Block] = []
        for block in section["blocks"]:
            header, *rows = block["sentences"]
            if block["id"] in ids:
                blocks.append(block)
            elif ids & {row["id"] for row in block["sentences"]}:
                blocks.append({**block, "sentences": [header, *(row for row in rows if row["id"] in ids)]})
        heading = section["heading"] if section["heading"]["id"] in ids else new_sentence("")
        sections.append({**section, "heading": heading, "blocks": blocks, "unsourced": False})
    return {**piece, "sections": sections}
