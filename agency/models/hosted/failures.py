"""What a provider's refusal means, whichever provider it came from."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from enum import Enum, auto


class Cause(Enum):
    RATE = auto()
    TOO_LARGE = auto()
    REPLY_TOO_LARGE = auto()
    TROUBLE = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    BAD_REPLY = auto()
    KEY = auto()
    BILLING = auto()
    FORBIDDEN = auto()
    NO_MODEL = auto()
    WRONG_ADDRESS = auto()
    INVALID = auto()


@dataclass(eq=False)
class Failure(Exception):
    cause: Cause
    message: str
    headers: Mapping[str, str] = field(default_factory=dict)
    allowance: str | None = None
    """The limit that was met, such as "TPM"."""
    limit: int | None = None
    requested: int | None = None
    wait: float | None = None
    generated: str = ""

    def __str__(self) -> str:
        return self.message


_OVERFLOW = (
    r"request too large|request_too_large|reduce the length|context[_ ](length|size|window|limit)"
    r"|prompt is too long|maximum model length"
)
_RULES: tuple[tuple[tuple[int, ...], str, Cause], ...] = (
    ((401,), "", Cause.KEY),
    ((402,), "", Cause.BILLING),
    ((400, 403, 429), r"insufficient_quota|credit balance|blocked_api_access|usage limits", Cause.BILLING),
    ((400,), r"json_validate_failed|tool_use_failed|output_parse_failed", Cause.BAD_REPLY),
    ((413, 429), r"request too large.*\(OTPM\)", Cause.REPLY_TOO_LARGE),
    ((413,), "", Cause.TOO_LARGE),
    ((400, 422), r"max_\w*tokens\W.*(less than or equal|at most|maximum allowed)", Cause.REPLY_TOO_LARGE),
    ((400, 422, 429, 500), _OVERFLOW, Cause.TOO_LARGE),
    ((429,), "", Cause.RATE),
    ((400, 403, 404), r"model_(not_found|decommissioned|permission)|been decommissioned", Cause.NO_MODEL),
    ((404,), "model", Cause.NO_MODEL),
    ((403,), "", Cause.FORBIDDEN),
    ((301, 302, 303, 307, 308, 404, 405), "", Cause.WRONG_ADDRESS),
    ((408, 409, 425, 498, 499, *range(500, 600)), "", Cause.TROUBLE),
)
_STATED_LIMIT = re.compile(
    r"\bLimit:? (\d+)|context length is (?:only )?(\d+)|> (\d+)|context size \((\d+)"
    r"|equal to `?(\d+)|at most (\d+)"
)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3_600, "d": 86_400}


def read_failure(status: int, headers: Mapping[str, str], body: str) -> Failure:
    error = _error_fields(body)
    message = str(error.get("message") or "")
    clues = f"{message} {error.get('code')} {error.get('type')}"
    causes = (c for statuses, sign, c in _RULES if status in statuses and re.search(sign, clues, re.I))
    allowance = re.search(r"\(([IO]?TPM|RPM|[TR]PD)\)", message)
    return Failure(
        next(causes, Cause.INVALID),
        f"HTTP {status}: {message}" if message else f"HTTP {status}",
        headers,
        allowance=allowance[1] if allowance else None,
        limit=_number(_STATED_LIMIT.search(message)),
        requested=_number(re.search(r"\bRequested:? ~?(\d+)", message)),
        wait=_stated_wait(message, headers),
        generated=str(error.get("failed_generation") or ""),
    )


def disguised_status(body: str) -> int | None:
    """The status of an error that a gateway sent with status 200. None if the body holds no error."""
    error = _error_fields(body) if re.match(r'\s*{\s*"error"', body) else {}
    code = error.get("code")
    return code if isinstance(code, int) and 400 <= code < 600 else 502 if error.get("message") else None


def _error_fields(body: str) -> Mapping[str, object]:
    try:
        parsed = json.loads(body)
    except ValueError:
        return {} if "<" in body else {"message": body.strip()}
    error = parsed.get("error", parsed) if isinstance(parsed, dict) else parsed
    if not isinstance(error, dict):
        return {"message": error}
    return {"message": error.get("detail"), **error}


def _number(match: re.Match[str] | None) -> int | None:
    return int(next(filter(None, match.groups()))) if match else None


def _stated_wait(message: str, headers: Mapping[str, str]) -> float | None:
    # The message is exact, where the header is rounded up to whole seconds.
    if stated := re.search(r"try again in ((?:\d+(?:\.\d+)?(?:ms|[smhd]))+)\b", message):
        return sum(float(n) * _SECONDS[unit] for n, unit in re.findall(r"([\d.]+)(ms|[smhd])", stated[1]))
    after = headers.get("retry-after", "")
    if re.fullmatch(r"\d{1,7}(\.\d+)?", after):
        return float(after)
    try:
        return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
    except ValueError:
        return None
