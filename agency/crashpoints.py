"""Named moments at which a test can have the process die, as a power cut would."""

import os
import signal
from collections import Counter

_passed: Counter[str] = Counter()


def crash_point(name: str) -> None:
    """With AGENCY_CRASH_AT=name:3 in the environment, the third pass of that point is the last."""
    wanted, _, count = os.environ.get("AGENCY_CRASH_AT", "").partition(":")
    if wanted == name:
        _passed[name] += 1
        if _passed[name] == int(count or 1):
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
