import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from agency.atomic import write_atomically

KILLED_BEFORE_THE_RENAME = """
import os, pathlib, signal
from agency.atomic import write_atomically
write_atomically(pathlib.Path("piece.md"), b"new", before_rename=lambda: os.kill(os.getpid(), signal.SIGKILL))
"""


def names():
    return [path.name for path in Path().iterdir()]


def test_kills_keep_the_old_file_and_leave_no_pile():
    path = Path("piece.md")
    path.write_bytes(b"old")
    for _ in range(3):
        assert subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_RENAME]).returncode == -signal.SIGKILL
    assert (path.read_bytes(), len(names())) == (b"old", 2)
    write_atomically(path, b"new")
    assert (path.read_bytes(), names()) == (b"new", ["piece.md"])


def test_a_failure_passes_through_and_leaves_nothing():
    def full_disk():
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        write_atomically(Path("piece.md"), b"new", before_rename=full_disk)
    assert names() == []


def test_a_link_and_the_permissions_behind_it_survive():
    target, link = Path("target.md"), Path("link.md")
    target.touch()
    target.chmod(0o640)
    link.symlink_to(target)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"new", 0o640)


def test_a_new_file_gets_the_mode_asked_for_or_the_usual_one():
    usual, private, longest = Path("usual"), Path("private"), Path("x" * 255)
    usual.touch()
    write_atomically(private, b"", mode=0o600)
    write_atomically(longest, b"")
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    assert longest.stat().st_mode == usual.stat().st_mode


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(Path("pipe"), b"new")
    assert os.read(reader, 10) == b"new"
    os.close(reader)
