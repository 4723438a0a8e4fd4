"""The picture files that a user names in a request."""

import os
import re

from agents.asks import Ask

ENDING = re.compile(r"\.(?:png|jpe?g|gif|webp|svg)\b", re.I)
OPENERS = " \n\t\"'`“‘«(<:="
LONGEST_PATH = 300


def with_pictures(ask: Ask) -> Ask:
    return {**ask, "pictures": pictures_in(ask["text"])}


def pictures_in(text: str) -> dict[str, str]:
    """A path counts only as it stands in the user's words, and only if that file exists."""
    found = {}
    for end in (ending.end() for ending in ENDING.finditer(text)):
        # A path may hold spaces, so the longest that names a file is meant.
        starts = (at for at in range(max(0, end - LONGEST_PATH), end) if not at or text[at - 1] in OPENERS)
        paths = {text[at:end]: os.path.expanduser(text[at:end]) for at in starts}  # noqa: PTH111 (never raises)
        if typed := next((typed for typed, path in paths.items() if os.path.isfile(path)), None):  # noqa: PTH113
            found[typed] = os.path.abspath(paths[typed])  # noqa: PTH100
    return found
