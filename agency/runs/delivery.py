"""Puts a piece in a file, and never over one that is somebody else's."""

import hashlib
import itertools
import os
from dataclasses import replace
from pathlib import Path

from agency.atomic import write_atomically
from agency.crashpoints import crash_point
from agency.errors import AgencyError, InputError
from agency.render.as_markdown import to_markdown
from agency.render.edition import Edition
from agency.render.picture_files import files_beside
from agency.render.slugs import slug
from agency.render.suffixes import MARKDOWN_SUFFIXES, SUFFIXES, render, require_pdf
from agency.runs.job import STDOUT, Job
from agency.store.ledger import Ledger


def checked_out(out: str | os.PathLike[str] | None, *, exporting: bool = False) -> str | None:
    """`--out` as an absolute path that can be written."""
    if out is None or out == STDOUT:
        return None if out is None else STDOUT
    path = Path(out).expanduser().absolute()
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give --out a file name, such as {path / 'piece.md'}.")
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(
                f"Cannot tell the format of {path.name}. End it in .md, .html, .docx, .pdf or .json."
            )
        if path.suffix.lower() == ".pdf":
            require_pdf()
        if path.suffix.lower() == ".csv" and not exporting:
            raise InputError(
                "A .csv holds the posts alone. Write the piece first, and then: "
                f"agency export --thread ID --out {path.name}"
            )
        require_writable(path.parent)
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only. Choose another --out.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from error
    return str(path)


def require_writable(folder: Path) -> None:
    import tempfile

    try:
        with tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        cause = error.strerror if folder.exists() else "there is no such folder"
        raise InputError(
            f"Cannot write in {folder}: {cause}. Give --out a file in a folder that you can write in."
        ) from error


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_foreign(ledger: Ledger, thread: str | None, path: Path) -> bool:
    """Whether the file holds anything but what this thread wrote there."""
    written = ledger.files.digests(str(path)).get(thread or "", ())
    return path.is_file() and _digest_at(path) not in written


def _digest_at(path: Path) -> str:
    try:
        return digest_of(path.read_bytes())
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Fix its permissions, or choose another --out."
        ) from error


def may_be_stale(ledger: Ledger, thread: str, path: Path) -> bool:
    """Whether the file is the thread's own, and another machine has written another version of it."""
    versions = ledger.files.digests(str(path)).get(thread, set()) - {""}
    return len(versions) > 1 and not is_foreign(ledger, thread, path)


def require_free(ledger: Ledger, thread: str | None, out: str | None, *, force: bool) -> None:
    if out not in (None, STDOUT) and not force and is_foreign(ledger, thread, Path(str(out))):
        raise InputError(_in_the_way(Path(str(out))))


def with_overwrite_allowed(job: Job, path: str | None) -> Job:
    """--force allows overwriting what the file holds now, and nothing that is put there later."""
    if not (job.force and path and Path(path).is_file()):
        return replace(job, replaces="")
    return replace(job, replaces=_digest_at(Path(path)))


def _in_the_way(path: Path) -> str:
    return (
        f"{path} holds text that this thread did not write. Add --force to replace it, "
        "or choose another --out."
    )


def deliver(
    ledger: Ledger, thread: str, job: Job, edition: Edition, topic: str, last_path: str | None
) -> str | None:
    """Write the thread's piece where its job says, and return the path if there is one."""
    if job.out == STDOUT or job.on_a_worker:
        return None
    # On another machine, or months later, the folder that the thread wrote in may not exist.
    path = next((Path(p) for p in (job.out, last_path) if p and Path(p).parent.is_dir()), None)
    if path is None:
        stem = f"{slug(topic)}-{slug(edition.format)}" if job.repurposed_from else slug(topic)
        stem += f"-{slug(edition.language)}" * bool(job.translated_from)
        wanted = Path(job.out or Path(job.folder, f"{stem}.md"))
        path = _claim_a_name(ledger, thread, wanted if wanted.parent.is_dir() else Path.cwd() / wanted.name)
    if is_foreign(ledger, thread, path) and _digest_at(path) != job.replaces:
        raise AgencyError(_in_the_way(path), needs="--out FILE")
    ledger.threads.update(thread, path=str(path))
    write_edition(ledger, thread, path, edition, job.template)
    return str(path)


def write_edition(ledger: Ledger, thread: str, path: Path, edition: Edition, template: str = "") -> None:
    """In the format of its extension, and with any pictures beside it."""
    edition = replace(
        edition, pictures=ledger.documents.pictures(thread), template=template_for(path, template)
    )
    if path.suffix.lower() not in MARKDOWN_SUFFIXES:
        return write(ledger, thread, path, render(edition, path.suffix))
    files, renamed = files_beside(edition, path.parent)
    for file, data in files.items():
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, data)
        except OSError as error:
            raise AgencyError(f"Cannot write {file}: {error.strerror}.", needs="--out FILE") from error
    return write(ledger, thread, path, to_markdown(edition, renamed).encode())


def template_for(out: Path, template: str) -> bytes | None:
    """Only a Word document takes one."""
    if not template or out.suffix.lower() != ".docx":
        return None
    from agency.render.word.package import opened

    try:
        data = Path(template).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the template {template}: {error.strerror}. Check its path.") from error
    opened(data, f"The template {template}")
    return data


def write(ledger: Ledger, thread: str, path: Path, data: bytes) -> None:
    digest = digest_of(data)

    def record() -> None:
        # Before the rename, so that a kill cannot make the thread's own file look foreign.
        ledger.files.add(thread, str(path), digest)
        crash_point("before-rename")

    try:
        write_atomically(path, data, before_rename=record)
    except OSError as error:
        raise AgencyError(
            f"Cannot write {path}: {error.strerror}. Mend that, or choose another file with --out."
        ) from error
    crash_point("after-rename")
    # A user who puts an earlier version back has edited the file.
    ledger.files.forget_earlier(thread, str(path), digest)


def _claim_a_name(ledger: Ledger, thread: str, wanted: Path) -> Path:
    for number in itertools.count(1):
        path = wanted if number == 1 else wanted.with_stem(f"{wanted.stem}-{number}")
        if not os.path.lexists(path) and ledger.files.claim(thread, str(path)):
            break
    return path
