"""Runs the real command in real processes."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from tests.support.warm import Forked

ROOT = Path(__file__).parents[2]
BEES = str(ROOT / "data" / "honeybees")
TOPIC = "How honeybees find their way"
JOB = ("run", TOPIC, "--source", BEES, "--words", "700")
PATIENCE = 120
# With this checkout, so that a subprocess never runs another copy that happens to be installed.
GUARD = os.pathsep.join([str(Path(__file__).parent / "guard"), str(Path(__file__).parents[2])])
READ_AT_START = re.compile("PYTHON(?!HASHSEED)|LANG$|LC_|TZ$|HF_")


class Result:
    def __init__(self, code, out, err):
        self.code, self.out, self.err = code, out, err

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def piece(self):
        return Path(self.out.strip()).read_text(encoding="utf-8")


class Running:
    def __init__(self, process):
        self.process = process

    def wait(self, code=0, stdin=None):
        """The result. The test fails unless the exit status is `code`; None accepts any."""
        out, err = self.process.communicate(stdin, timeout=PATIENCE)
        assert code in (None, self.process.returncode), f"exit {self.process.returncode}\n{err}"
        return Result(self.process.returncode, out, err)

    def kill(self):
        self.process.kill()
        return self.wait(None)

    def kill_in_flight(self, provider):
        """SIGKILL while the provider holds a request."""
        assert provider.holding.wait(PATIENCE), self.kill().err
        self.kill()
        provider.release()


class Command:
    def __init__(self):
        self.started = []

    def __call__(self, *arguments, code=0, stdin=None, **options):
        return self.start(*arguments, **options).wait(code, stdin)

    def start(self, *arguments, env=None, cwd=None, cold=False):
        """With `cold`, or a variable that Python reads as it starts, in an interpreter of its own."""
        arguments, added = list(map(str, arguments)), env or {}
        env = {**os.environ, **added}
        if cold or env.get("PYTHONPATH") != GUARD or any(map(READ_AT_START.match, added)):
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            command = [sys.executable, "-P", "-m", "agency", *arguments]
            process = subprocess.Popen(command, **pipes, encoding="utf-8", env=env, cwd=cwd)
        else:
            process = Forked(arguments, env, cwd)
        self.started.append(process)
        return Running(process)

    def crash(self, point, *arguments, stdin=None):
        """Run until a named crash point, where the process is killed."""
        return self(*arguments, code=-9, stdin=stdin, env={"AGENCY_CRASH_AT": point})

    def close(self):
        for process in self.started:
            with process:
                process.kill()


def eventually(condition, seconds=PATIENCE):
    """Wait until the condition gives something true, and return that."""
    give_up_at = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up_at, "It never happened."
        time.sleep(0.05)
    return result
