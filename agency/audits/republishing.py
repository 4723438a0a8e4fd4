"""Sends an imported post's changed sentences back to that same post, and nothing else."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from agency.audits.pages import page_of_html
from agency.errors import AgencyError, InputError
from agency.render.syntax import plain_text
from agency.runs.session import Session
from agency.runs.snapshots import state_at
from agency.sites.posts import ChangedPost, Post
from agency.sites.site import Site
from agency.store.threads import Record
from agents.piece.parse import cells
from agents.piece.types import Piece
from agents.piece.walk import walk
from agents.text.words import plain_words


class _Unit(NamedTuple):
    """A sentence, a heading or a cell, as a reader sees it."""

    text: str
    home: str
    """What it stands in. A new sentence can only join one in the same paragraph."""


def imported_from(record: Record) -> str:
    """The address of the post that the thread was imported from, if it was."""
    return next((url for url, known in record.job.get("published", {}).items() if "imported" in known), "")


def republish(session: Session, record: Record, site: Site, *, force: bool) -> tuple[Post, ChangedPost]:
    url, published = imported_from(record), record.job["published"]
    known, state = published[url], state_at(session, record)
    if not (post := site.read(known["id"]) if known.get("site") == site.address else site.post_at(url)):
        raise InputError(
            f"Thread {record.id} was imported from {url}, and {site.address} has no such post. "
            "Choose the site that has it with --to, or fork the thread to send it as a new draft."
        )
    # Nobody tells us whether an earlier change was approved, so the post itself says which version it is at.
    steps = known["imported"].split()
    versions = [state_at(session, record, int(step))["piece"] for step in steps]
    live = {tuple(plain_words(unit.text)) for unit in _units(page_of_html(url, "", post.html).piece)}
    base = min(versions, key=lambda piece: len(live ^ {tuple(plain_words(u.text)) for u in _units(piece)}))
    changes = _changes(_units(base), _units(state["piece"]))
    sent = {
        "imported": " ".join(dict.fromkeys([*steps, str(state["step"])])),
        "site": site.address,
        "id": post.id,
    }
    session.store.ledger.threads.update(record.id, job={**record.job, "published": {**published, url: sent}})
    changed = site.change_sentences(post.id, changes, force=force)
    title = plain_text(state["piece"]["title"]["text"])
    if title not in (post.title, plain_text(versions[0]["title"]["text"])):
        session.watcher.warn(f"The title is not sent. Change it on the site to: {title}")
    return post, changed


def _units(piece: Piece) -> list[_Unit]:
    units = []
    for sentence, section, block, _ in walk(piece):
        if block and block["kind"] == "table":
            row = enumerate(cells(sentence["text"]))
            units += [_Unit(plain_text(cell), f"{sentence['id']} {column}") for column, cell in row]
        elif section and (not block or block["kind"] in ("paragraph", "code")):
            text = sentence["text"] if block and block["kind"] == "code" else plain_text(sentence["text"])
            units.append(_Unit(text, (block or sentence)["id"]))
    return [unit for unit in units if unit.text]


def _changes(old: Sequence[_Unit], new: Sequence[_Unit]) -> list[tuple[str, str]]:
    """Words that stand more than once are listed each time, so that the site changes the right ones."""
    pairs = list(zip((unit.text for unit in old), _new_texts(old, new), strict=True))
    changed = {was for was, now in pairs if was != now}
    return [(was, now) for was, now in pairs if was in changed]


def _new_texts(old: Sequence[_Unit], new: Sequence[_Unit]) -> Iterator[str]:
    """For each old unit, what is to stand in its place."""
    matcher = SequenceMatcher(None, [u.text for u in old], [u.text for u in new], autojunk=False)
    hosts: dict[int, int] = {}
    for kind, start, end, first, last in matcher.get_opcodes():
        spare = list(range(start, end))
        for at in range(first, last):
            is_paired = kind == "equal" or end - start == last - first
            if (
                host := next((i for i in spare if is_paired or old[i].home == new[at].home), None)
            ) is not None:
                hosts[at] = host
                spare.remove(host)
    texts: list[list[str]] = [[] for _ in old]
    for at, unit in enumerate(new):
        beside = sorted((i for i in hosts if new[i].home == unit.home), key=lambda i: (i > at, abs(i - at)))
        if not beside:
            raise AgencyError(
                "An imported post takes changed sentences, but no new paragraph, heading or row, so nothing "
                f"was sent. Add this on the site and import the post again, or take it out: {unit.text}"
            )
        texts[hosts[beside[0]]].append(unit.text)
    return (" ".join(each) for each in texts)
