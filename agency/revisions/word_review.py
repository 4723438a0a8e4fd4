"""A reviewed Word file, as the user's own edits and as comments to deal with."""

from collections.abc import Iterator
from pathlib import Path

from agency.errors import InputError
from agency.options import as_text
from agency.render.edition import Edition
from agency.runs.delivery import digest_of
from agency.runs.edited import Edits, edited_files
from agency.runs.session import Session
from agency.runs.snapshots import edition_in, state_at
from agency.sources.limits import MAX_PACKED_BYTES, megabytes
from agency.store.threads import Record
from agents import steering
from agents.asks import Comment
from agents.state import AgencyState

LONGEST_COMMENT = 2000


def read_word_review(
    session: Session, record: Record, state: AgencyState, edition: Edition, path: Path, *, force: bool
) -> tuple[Edits, list[Comment]]:
    from agency.render.word.reviewed import read_review

    try:
        if path.stat().st_size > MAX_PACKED_BYTES:
            raise InputError(f"{path} is over {megabytes(MAX_PACKED_BYTES)}. Save it with smaller pictures.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path given to --from.") from error
    reviewed = read_review(data, edition.for_readers, _earlier(session, record))
    if not force and record.path and Path(record.path) in edited_files(session, record):
        raise InputError(
            f"You have also edited {record.path}, and one version would undo the other. "
            f"Move that file aside, take in {path.name}, and then make those edits again. --force drops them."
        )
    for warning in reviewed.warnings:
        session.watcher.warn(warning)
    comments = []
    for each in reviewed.comments:
        text = as_text(
            "\n".join([each.text, *(f"{reply.author} replied: {reply.text}" for reply in each.replies)])
        )
        reason = "It is marked as resolved." if each.resolved else "" if text else "It is empty."
        if len(text) > LONGEST_COMMENT:
            reason = f"It is over {LONGEST_COMMENT:,} characters. Give it to agency revise as a request."
        comments.append(
            Comment(
                author=as_text(each.author),
                text=text,
                anchor=as_text(each.anchor),
                block=each.block,
                status="left" if reason else "open",
                outcome=reason,
            )
        )
    if not (comments or reviewed.edits):
        raise InputError(f"{path} holds no edit and no comment. Check that it is the copy that was reviewed.")
    for source, picture in reviewed.pictures.items():
        session.store.ledger.documents.set_picture(record.id, source, picture)
    update = steering.with_edits(state, reviewed.edits)
    # The thread's own file may be replaced once all that it holds has been taken in.
    return Edits(update, str(path) if str(path) == record.path else "", digest_of(data)), comments


def _earlier(session: Session, record: Record) -> Iterator[Edition]:
    for row in reversed(session.store.ledger.threads.steps(record.id)):
        if row["agent"] == "notify_user":
            yield edition_in(session, record, state_at(session, record, row["step"]))
