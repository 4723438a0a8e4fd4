"""What a provider's refusal means, whichever provider it came from."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

LONGEST_MESSAGE = 2_000


class Cause(Enum):
    RATE = auto()
    TOO_LARGE = auto()
    REPLY_TOO_LARGE = auto()
    TROUBLE = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    BAD_REPLY = auto()
    OUT_OF_ROOM = auto()
    KEY = auto()
    BILLING = auto()
    BLOCKED = auto()
    NOT_IN_PLAN = auto()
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
    limit: int = 0
    requested: int = 0
    wait: float = 0
    """These three are 0 where the provider does not say."""
    generated: str = ""

    def __str__(self) -> str:
        return self.message


_OVERFLOW = (
    r"request too large|request_too_large|reduce the length|context[_ ](length|size|window|limit)"
    r"|prompt is too long|maximum model length"
)
_UNPAID = r"insufficient_quota|credit balance|blocked_api_access|spend_limit_reached|usage limits"
_RULES: tuple[tuple[tuple[int, ...], str, Cause], ...] = (
    ((401,), "", Cause.KEY),
    ((400,), r"api[_ ]key[_ ](not valid|invalid|expired)|valid api key", Cause.KEY),
    ((402,), "", Cause.BILLING),
    ((400, 403, 429), _UNPAID, Cause.BILLING),
    ((400, 403), "model_permission_blocked", Cause.BLOCKED),
    ((429,), r"\blimit: 0\b", Cause.NOT_IN_PLAN),
    ((400,), r"could not finish the message|max completion tokens reached", Cause.OUT_OF_ROOM),
    ((400,), r"json_validate_failed|tool_use_failed|output_parse_failed", Cause.BAD_REPLY),
    ((413, 429), r"request too large.*\(OTPM\)", Cause.REPLY_TOO_LARGE),
    ((413,), "", Cause.TOO_LARGE),
    ((400, 422), r"max_\w*tokens\W.*(less than or equal|at most|maximum allowed)", Cause.REPLY_TOO_LARGE),
    ((400, 422, 429, 500), _OVERFLOW, Cause.TOO_LARGE),
    ((429,), "", Cause.RATE),
    ((400, 403, 404), r"model_not_found|decommissioned|not a valid model", Cause.NO_MODEL),
    ((404,), "no endpoints found", Cause.INVALID),
    ((404,), "model", Cause.NO_MODEL),
    ((403,), "", Cause.FORBIDDEN),
    ((301, 302, 303, 307, 308, 404, 405), "", Cause.WRONG_ADDRESS),
    ((408, 409, 425, 498, 499, *range(500, 600)), "", Cause.TROUBLE),
)
_LIMIT = (
    r"\bLimit:? (\d+)|context length is (?:only )?(\d+)|> (\d+)|context size \((\d+)"
    r"|equal to `?(\d+)|at most (\d+)"
)
# Standard time: in summer the pause ends an hour late, and never early.
_PACIFIC = -8
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3_600, "d": 86_400}


def read_failure(status: int, headers: Mapping[str, str], body: str) -> Failure:
    error = _error_fields(body)
    message = str(error.get("message") or "")[:LONGEST_MESSAGE]
    generated = str(error.get("failed_generation") or "")
    # Groq says there, in place of a reply, that the room ran out.
    remark = generated if generated.startswith("max completion tokens") else ""
    clues = f"{message} {error.get('code')} {error.get('type')} {remark}"
    causes = (c for statuses, sign, c in _RULES if status in statuses and re.search(sign, clues, re.I))
    cause = next(causes, Cause.INVALID)
    named = re.search(r"\(([IO]?TPM|RPM|[TR]PD)\)", message)
    allowance, wait = named[1] if named else None, _stated_wait(message, headers, error)
    if cause is Cause.RATE and "PerDay" in str(error.get("details")):
        # Gemini asks for a few seconds even then.
        allowance, wait = "RPD", _until_midnight(_PACIFIC)
    elif cause is Cause.RATE and "-per-day" in message:
        allowance, wait = "RPD", wait or _until_midnight(0)
    said = f"HTTP {status}: {message}" if message else f"HTTP {status}"
    limit, requested = _number(_LIMIT, message), _number(r"\bRequested:? ~?(\d+)", message)
    return Failure(cause, said, headers, allowance, limit, requested, wait, generated)


def disguised_status(body: str) -> int | None:
    """The status of an error that a gateway sent with status 200. None if the body holds no error."""
    error = _error_fields(body) if re.search(r'"error"\s*:', body) else {}
    code = error.get("code")
    return code if isinstance(code, int) and 400 <= code < 600 else 502 if error.get("message") else None


def _error_fields(body: str) -> Mapping[str, Any]:
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return {} if "<" in body else {"message": body.strip()}
    match error:
        case {"error": inner} | [{"error": inner}, *_] | {"choices": [{"error": inner}, *_]}:
            error = inner
    match error:
        case {"metadata": {"raw": raw}} if raw:
            # OpenRouter passes on what the provider behind it said.
            upstream = _error_fields(raw if isinstance(raw, str) else json.dumps(raw))
            return {**upstream, **error, "message": upstream.get("message") or error.get("message")}
        case dict():
            return {"message": _words(error.get("detail")), **error}
    return {"message": _words(error)}


def _words(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) if value else ""


def _until_midnight(hours_from_utc: int) -> float:
    return 86_400 - (time.time() + hours_from_utc * 3_600) % 86_400


def _number(pattern: str, message: str) -> int:
    match = re.search(pattern, message)
    return int(next(filter(None, match.groups()))) if match else 0


def _stated_wait(message: str, headers: Mapping[str, str], error: Mapping[str, Any]) -> float:
    # The message is exact, where the header is rounded up to whole seconds.
    if stated := re.search(r"(?:try again|retry) in ((?:\d+(?:\.\d+)?(?:ms|[smhd]))+)\b", message):
        return sum(float(n) * _SECONDS[unit] for n, unit in re.findall(r"([\d.]+)(ms|[smhd])", stated[1]))
    after = headers.get("retry-after", "")
    if re.fullmatch(r"\d{1,7}(\.\d+)?", after):
        return float(after)
    # OpenRouter gives a moment, in milliseconds, as a header or among the error's metadata.
    places = f"reset: {headers.get('x-ratelimit-reset')} {error.get('metadata')}"
    if reset := re.search(r"reset\W{1,4}(\d{13})\b", places, re.I):
        return max(0.0, int(reset[1]) / 1_000 - time.time())
    try:
        return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
    except ValueError:
        return 0
