"""Reopening a finished thread to revise it or talk about it."""

import os
from collections.abc import Sequence
from pathlib import Path

from agency.briefs.orders import checked_message
from agency.errors import InputError
from agency.revisions.outcomes import Response, Turn, finished, numbered, responses
from agency.revisions.turns import Manner, take_a_turn
from agency.runs.library import kept_passages
from agency.runs.session import ThreadId, open_session
from agency.runs.snapshots import state_at
from agency.runs.watching import Stop, Watcher
from agency.sources.given import StrPath, located
from agents.asks import Message, new_ask
from agents.ports import Passage


class Said(Message):
    """One message of a chat. Its text cites `passages` as [1], [2] and so on."""

    passages: tuple[Passage, ...]


def revise(
    thread: ThreadId,
    instruction: str = "",
    *,
    sections: Sequence[int] | int = (),
    sources: Sequence[StrPath] | StrPath | None = None,
    reviewed: StrPath | None = None,
    model: str | None = None,
    wait: bool = False,
    detach: bool = False,
    force: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Turn:
    """Change a finished piece. With no instruction, only take in the user's edits to its file.

    `sources` join the thread's own. `reviewed` is a Word file of the piece, with edits and comments.
    """
    numbers = [sections] if isinstance(sections, int) else dict.fromkeys(sections)
    ask = new_ask("change", checked_message(instruction), numbers)
    if "-" in (added := located(sources)):
        raise InputError("A revision cannot read standard input. Save it to a file, and name that.")
    path = None if reviewed is None else Path(os.path.normpath(Path(reviewed).expanduser().absolute()))
    with open_session(watcher, stop) as session:
        manner = Manner(model, wait, detach, force)
        return take_a_turn(session, session.own(thread), ask, manner, sources=added, reviewed=path)


def chat(
    thread: ThreadId,
    message: str,
    *,
    model: str | None = None,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Turn:
    """Say one thing about a finished piece: a question is answered, and a request becomes a revision."""
    if not (text := checked_message(message)):
        raise InputError("The message is empty. Ask a question, or say what to change.")
    with open_session(watcher, stop) as session:
        return take_a_turn(session, session.own(thread), new_ask("chat", text), Manner(model))


def conversation(thread: ThreadId) -> list[Said]:
    with open_session() as session:
        record = finished(session.record(thread))
        kept, said = kept_passages(session.store, record.id), []
        for message in state_at(session, record)["conversation"]:
            text, passages = (
                (message["text"], ()) if message["role"] == "user" else numbered(message["text"], kept)
            )
            said.append(Said(role=message["role"], text=text, passages=passages))
        return said


def comments(thread: ThreadId) -> list[Response]:
    """What was done about each comment, if the thread's last turn took in a Word review."""
    with open_session() as session:
        record = finished(session.record(thread))
        return list(responses(state_at(session, record), kept_passages(session.store, record.id)))
