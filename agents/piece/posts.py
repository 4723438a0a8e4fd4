"""A post's heading, such as "3. LinkedIn: The launch", read back into its platform and its subject."""

import re
from collections.abc import Sequence

from agents.piece.types import Piece, Section

LABEL = re.compile(r"(\d+\. )?(?:([^:]{1,30})(?:: |$))?")


def as_posts(piece: Piece, platforms: Sequence[str]) -> Piece:
    """For a piece that was just parsed. A numbered heading that names no platform gets the next in turn."""
    names = {name.casefold(): name for name in platforms}
    sections: list[Section] = []
    turn = 0
    for section in piece["sections"]:
        text = section["heading"]["text"]
        label = LABEL.match(text)
        assert label
        named = names.get((label[2] or "").casefold())
        if platforms and (named or label[1]):
            subject = text[label.end() if named else label.end(1) :]
            platform = named or platforms[turn % len(platforms)]
            section = {**section, "heading": {**section["heading"], "text": subject}, "platform": platform}
        sections.append(section)
        turn += "platform" in section
    return {**piece, "sections": sections}
