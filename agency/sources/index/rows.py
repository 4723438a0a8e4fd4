"""Documents in the cache's tables. A passage's row id is its document's id, then its position."""

import hashlib
import json
import re
from array import array
from collections.abc import Collection
from sqlite3 import Connection

from agency.sources.documents import Document, Entry, passage_of
from agency.sources.index.cache import Cache
from agency.sources.raw_tables import Stored
from agents.ports import Passage
from agents.text.words import tokens

POSITION_BITS = 24
LAST_POSITION = (1 << POSITION_BITS) - 1
HAN = re.compile("[\u3400-\u9fff]")
NUMBERING = re.compile(r"(?:^|, )(?:row \d+|[\d:]{4,})$|^Slide \d+")


def characters(text: str) -> list[str]:
    """Many Chinese words are one character long, and pairs miss them when their neighbours differ."""
    return [] if text.isascii() else HAN.findall(text)


def put(cache: Cache, document: Document) -> None:
    entry, passages = document.entry, document.passages
    if document.tables:
        body = json.dumps(document.tables, separators=(",", ":"))
        with cache.writing() as db:
            db.execute("INSERT OR IGNORE INTO grids VALUES (?, ?)", (entry.digest, body))
    with cache.reading() as db:
        if id_of(db, entry.digest) is not None:
            return
    lengths, terms = array("I"), []
    # A heading over the whole document tells none of its passages from another.
    shared = len({(*p.parents, p.heading)[0] for p in passages}) == 1
    for passage in passages:
        text = "\n".join([*passage.parents[shared:], NUMBERING.sub("", passage.heading), passage.text])
        found = tokens(text, entry.language) + characters(text)
        lengths.append(len(found))
        terms.append(" ".join(found))
    row = (entry.digest, entry.language, entry.words, _wording(document), lengths.tobytes())
    with cache.writing() as db:
        added = db.execute("INSERT OR IGNORE INTO documents VALUES (NULL, ?, ?, ?, ?, ?)", row)
        if added.rowcount and added.lastrowid:
            first = added.lastrowid << POSITION_BITS
            rows = (
                (id_, p.text, p.heading, p.page, "\n".join(p.parents), p.speaker)
                for id_, p in enumerate(passages, first)
            )
            db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", rows)
            db.executemany("INSERT INTO terms (rowid, stems) VALUES (?, ?)", enumerate(terms, first))


def _wording(document: Document) -> str:
    """The same for copies of a document in other formats, where only the layout differs."""
    wording = hashlib.sha256()
    for passage in document.passages:
        wording.update("".join(passage.text.split()).encode())
    return wording.hexdigest()[:32]


def id_of(db: Connection, digest: str) -> int | None:
    row = db.execute("SELECT id FROM documents WHERE digest = ?", (digest,)).fetchone()
    return row[0] if row else None


def passages_between(db: Connection, entry: Entry, first: int, last: int) -> list[Passage]:
    rows = db.execute("SELECT * FROM passages WHERE id BETWEEN ? AND ? ORDER BY id", (first, last))
    return [
        passage_of(entry, id_ & LAST_POSITION, text, heading, page, parents.splitlines(), speaker)
        for id_, text, heading, page, parents, speaker in rows
    ]


def passages_of(db: Connection, entry: Entry) -> tuple[Passage, ...]:
    """Like `tables_of`, it raises `KeyError` for a document that is not in the cache."""
    return tuple(passages_between(db, entry, *_span(db, entry.digest)))


def tables_of(db: Connection, entry: Entry) -> list[Stored]:
    _span(db, entry.digest)
    row = db.execute("SELECT body FROM grids WHERE digest = ?", (entry.digest,)).fetchone()
    return json.loads(row[0]) if row else []


def _span(db: Connection, digest: str) -> tuple[int, int]:
    if (id_ := id_of(db, digest)) is None:
        raise KeyError(digest)
    return id_ << POSITION_BITS, (id_ << POSITION_BITS) + LAST_POSITION


def remove(cache: Cache, digests: Collection[str]) -> None:
    with cache.writing() as db:
        known = {digest: _span(db, digest) for digest in digests if id_of(db, digest) is not None}
        db.executemany("DELETE FROM passages WHERE id BETWEEN ? AND ?", known.values())
        db.executemany("DELETE FROM terms WHERE rowid BETWEEN ? AND ?", known.values())
        db.executemany("DELETE FROM documents WHERE digest = ?", zip(known))
        db.executemany("DELETE FROM grids WHERE digest = ?", zip(digests))
        if known:
            db.execute("DELETE FROM held WHERE digest NOT IN (SELECT digest FROM documents)")
            db.execute(
                "DELETE FROM contents WHERE digest NOT IN (SELECT digest FROM documents) AND problem = ''"
            )
            # FTS5 only marks terms as deleted, and they would stay legible in its old segments.
            db.execute("INSERT INTO terms (terms) VALUES ('rebuild')")
    cache.scrub()
