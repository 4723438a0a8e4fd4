"""What a reader is told about a draft, and about text that has no sources."""

from agency.render.piece import Part, Piece
from agency.render.wording import wording


def notices_for_piece(piece: Piece) -> list[str]:
    words = wording(piece.language)
    return [*([words.draft] if piece.draft else []), *([words.unsourced_piece] if _unsourced(piece) else [])]


def notice_for_part(part: Part, piece: Piece) -> str:
    """Empty when the part needs none, or the notice at the top covers it."""
    if part.unsourced and part.text.strip() and not _unsourced(piece):
        return wording(piece.language).unsourced_part
    return ""


def _unsourced(piece: Piece) -> bool:
    written = [part for part in piece.parts if part.text.strip()]
    return bool(written) and all(part.unsourced for part in written)
