"""Finds the files that the user means by some paths."""

import mimetypes
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from agency.errors import InputError
from agency.reporter import Reporter
from agency.sources.files import SUPPORTED, TYPES, unreadable, unsupported
from agency.sources.limits import MAX_FILES, MAX_WALKED

CLUTTER = {
    "node_modules",
    "__pycache__",
    "__macosx",
    "site-packages",
    "$recycle.bin",
    "thumbs.db",
    "desktop.ini",
}
# Other files with no extension are as likely to be keys or scripts as prose.
BARE_NAMES = {"readme", "notes", "changelog", "changes", "news", "faq"}
NAMED_ONE_BY_ONE = 5
NARROW_DOWN = "Name the folders or files that matter with --source."


def list_files(paths: Sequence[Path], reporter: Reporter) -> list[Path]:
    """Absolute paths in the order given, each folder sorted by name. A named file is always listed."""
    files: dict[Path, None] = {}
    for given in paths:
        path = Path(os.path.abspath(os.path.expanduser(given)))  # noqa: PTH100, PTH111 (resolve() follows links)
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for an overlong name)
            raise InputError(
                f"There is no file or folder at {shown(path)}. Check the path given to --source."
            )
        files.update(dict.fromkeys(_documents_in(path, reporter) if path.is_dir() else [path]))
        if len(files) > MAX_FILES:
            raise InputError(f"The sources hold more than {MAX_FILES:,} documents. {NARROW_DOWN}")
    return list(files)


def shown(path: Path) -> str:
    """A name that is not valid Unicode can be opened, but not printed or stored."""
    return os.fsencode(path).decode(errors="replace")


def _documents_in(folder: Path, reporter: Reporter) -> list[Path]:
    if len(files := list(islice(_walk(folder, reporter), MAX_WALKED + 1))) > MAX_WALKED:
        raise InputError(f"{shown(folder)} holds more than {MAX_WALKED:,} files. {NARROW_DOWN}")
    if not files:
        reporter.warn(f"Skipped {shown(folder)}: it holds no files, hidden ones aside.")
    documents = [path for path in files if _is_document(path)]
    # Pictures beside documents are illustrations. With no document, the user may expect them to be read.
    others = [path for path in files if not (_is_document(path) or (documents and _is_picture(path)))]
    _report_others(folder, others, reporter)
    return documents


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in TYPES if path.suffix else path.name.lower() in BARE_NAMES


def _is_picture(path: Path) -> bool:
    return (mimetypes.guess_type(f"file{path.suffix}", strict=False)[0] or "").startswith("image/")


def _report_others(folder: Path, others: list[Path], reporter: Reporter) -> None:
    if len(others) <= NAMED_ONE_BY_ONE:
        for path in others:
            cause = (
                unsupported(path) if path.suffix else "it has no extension. Name it with --source to read it."
            )
            reporter.warn(f"Skipped {shown(path)}: {cause}")
        return
    suffixes = Counter(shown(Path(path.suffix.lower() or "with no extension")) for path in others)
    counts = [f"{count} {suffix}" for suffix, count in suffixes.most_common()]
    summary = ", ".join(counts[:10] + ["others"] * (len(counts) > 10))
    reporter.warn(f"Skipped {len(others)} files in {shown(folder)} that are not {SUPPORTED}: {summary}.")


def _walk(top: Path, reporter: Reporter) -> Iterator[Path]:
    seen: set[Path] = set()
    above = set(top.resolve().parents)
    pending = [top]
    while pending:
        folder = pending.pop()
        # A link to a parent would loop, and would bring in everything beside the named folder.
        if (real := folder.resolve()) in seen or real in above:
            continue
        seen.add(real)
        try:
            children = sorted(child for child in folder.iterdir() if not _is_clutter(child.name.lower()))
        except OSError as error:
            reporter.warn(f"Skipped {shown(folder)}: {unreadable(error)}")
            continue
        folders = {child for child in children if os.path.isdir(child)}  # noqa: PTH112 (never raises)
        yield from (child for child in children if child not in folders)
        # A browser puts a saved page's frames and scripts in a folder beside it.
        saved = {f"{child.stem}_files" for child in children if child.suffix.lower() in (".html", ".htm")}
        pending += sorted((child for child in folders if child.name not in saved), reverse=True)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith(("~", ".env")) or name in CLUTTER
