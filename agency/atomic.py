"""File writes that a kill or a power cut cannot leave half done."""

import hashlib
import os
import secrets
import stat
import sys
from collections.abc import Callable
from pathlib import Path


def write_atomically(
    path: Path, data: bytes, *, before_rename: Callable[[], None] | None = None, mode: int | None = None
) -> None:
    """Replace the file at `path`, or the one it links to, with `data`.

    Without `mode`, an existing file keeps its permissions and a new one follows the umask.
    If two writers race, one may get an OSError, but the file is always one writer's whole data.
    """
    if path.is_char_device() or path.is_fifo():
        # A rename would replace the device or pipe itself.
        if before_rename:
            before_rename()
        path.write_bytes(data)
        return
    target = Path(os.path.realpath(path))
    if mode is None and target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
    temporary = _fresh_temporary(target)
    try:
        write_new(temporary, data, mode)
        if before_rename:
            before_rename()
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
    sync_folder(target.parent)


def write_new(path: Path, data: bytes, mode: int | None) -> None:
    """Create a file that must not exist yet, and wait until its data is on disk."""

    def create(name: str, flags: int) -> int:
        return os.open(name, flags, 0o666 if mode is None else mode)

    with open(path, "xb", opener=create) as file:
        if mode is not None:
            path.chmod(mode)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make the folder's entries durable. Windows has no call for it."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _fresh_temporary(target: Path) -> Path:
    # A hash, because the target's name may already be as long as a name can be.
    prefix = f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}"
    for left_by_a_kill in target.parent.glob(f"{prefix}.*.tmp"):
        left_by_a_kill.unlink(missing_ok=True)
    return target.with_name(f"{prefix}.{secrets.token_hex(4)}.tmp")
