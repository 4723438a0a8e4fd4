"""A loaded embedded model, kept in a child process.

In this process, mistralrs would hold the GIL for the seconds that loading takes, and would abort the
interpreter if a token arrived while it was exiting.
"""

import atexit
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from agency.models.fitting import Payload
from agency.models.replies import Completion
from agents.text.words import estimate_tokens

KILLED = '{"error": "it was killed, perhaps for lack of memory"}'


class EngineError(Exception):
    """The engine failed, and its process is gone."""


class Engine:
    """Not for two threads at once."""

    def __init__(self, folder: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "agency.models.embedded.inference", str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "RUST_LOG": "off"},
            text=True,
            # Ctrl-C goes to the terminal's whole process group, and must leave a reply time to finish.
            start_new_session=True,
        )
        atexit.register(self._kill)
        self._next_line()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def generate(self, payload: Payload) -> Completion:
        schema = json.dumps(dict(payload.schema)) if payload.schema else None
        reply = self._next_line(after=[payload.system, payload.user, payload.max_tokens, schema])
        read = reply["input_tokens"] or estimate_tokens(payload.system + payload.user)
        return Completion(reply["text"], reply["finish"], read, reply["output_tokens"])

    def _next_line(self, after: object = None) -> Any:
        """What the engine says next. If it has died, it cannot be written to and says nothing."""
        assert self._process.stdout
        try:
            if after:
                with suppress(OSError):
                    print(json.dumps(after), file=self._process.stdin, flush=True)
            reply = json.loads(self._process.stdout.readline() or KILLED)
            if "error" in reply:
                raise EngineError(reply["error"].strip().partition("\n")[0][:200].rstrip("."))
        except BaseException:
            # After an interrupt too: the reply still to come would be taken for the next one's.
            self._kill()
            raise
        return reply

    def _kill(self) -> None:
        # Leaving the block closes the pipes. That flushes, and there is nobody left to flush to.
        with suppress(OSError), self._process:
            self._process.kill()
