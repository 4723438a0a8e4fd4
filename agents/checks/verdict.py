"""The finding on one sentence, as the state holds it."""

from typing import Any, cast

Verdict = str
"""One of "code", "judge", "no_claim", or the reason why a user's sentence is unsupported."""


def upgraded_verdict(stored: Any) -> Verdict:
    return cast(Verdict, stored)
