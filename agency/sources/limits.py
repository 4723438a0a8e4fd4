"""How much may be read. Each limit is far above what people bring."""

from agency.errors import SourceError

MEGABYTE = 1024 * 1024

MAX_FILES = 20_000
MAX_WALKED = 200_000
MAX_PACKED_BYTES = 200 * MEGABYTE
MAX_TEXT_BYTES = 25 * MEGABYTE
MAX_PAGES = 5_000
MAX_TITLE = 200
MAX_DOWNLOAD_BYTES = 25 * MEGABYTE


def megabytes(size: int) -> str:
    return f"{size / MEGABYTE:.0f} MB"


def require_within(limit: int, size: int) -> None:
    if size > limit:
        raise SourceError(f"it is larger than the limit of {megabytes(limit)}. Split it into smaller files.")
