"""A loaded embedded model, kept in a child process.

In this process, mistralrs would hold the GIL for the seconds that loading takes, and would abort the
interpreter if a token arrived while it was exiting.
"""

import atexit
import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from agency.models.fitting import Payload
from agency.models.hosted.replies import Answer
from agents.text.words import estimate_tokens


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
        self._exchange(None)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def generate(self, payload: Payload) -> Answer:
        schema = json.dumps(dict(payload.schema)) if payload.schema else None
        reply = self._exchange(
            {
                "system": payload.system,
                "user": payload.user,
                "max_tokens": payload.max_tokens,
                "schema": schema,
            }
        )
        read = reply["input_tokens"] or estimate_tokens(payload.system + payload.user)
        return Answer(reply["text"], reply["finish"], read, reply["output_tokens"])

    def _exchange(self, request: dict[str, Any] | None) -> Any:
        try:
            reply = json.loads(self._ask(request) or '{"error": "it was killed, perhaps for lack of memory"}')
            if "error" in reply:
                raise EngineError(reply["error"].strip().partition("\n")[0][:200].rstrip("."))
        except BaseException:
            # After an interrupt too: the reply still to come would be taken for the next one's.
            self._kill()
            self._close_pipes()
            raise
        return reply

    def _ask(self, request: dict[str, Any] | None) -> str:
        """The engine's next line, which is empty when it has died."""
        assert self._process.stdin and self._process.stdout
        if request is not None:
            try:
                print(json.dumps(request), file=self._process.stdin, flush=True)
            except OSError:
                return ""
        return str(self._process.stdout.readline())

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _close_pipes(self) -> None:
        for pipe in filter(None, (self._process.stdout, self._process.stdin)):
            # Closing flushes, and there is nobody left to flush to.
            with contextlib.suppress(OSError):
                pipe.close()
