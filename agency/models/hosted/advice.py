"""The cause and the cure, for each failure that trying again will not mend."""

from collections.abc import Sequence

from agency.errors import ModelError
from agency.models.hosted.endpoints import Endpoint
from agency.models.hosted.failures import Cause, Failure

MOST_LISTED = 12
SWITCH = "Choose another model with resume --model."
PROMPT_CUT = (
    "Ollama cut a prompt that was longer than its context, so the reply was not used and less is sent. "
    "For better pieces, set OLLAMA_CONTEXT_LENGTH=16384 on the server and in .env."
)


def explain(failure: Failure, endpoint: Endpoint, others: Sequence[str] = ()) -> ModelError:
    """`others` are the models on offer, where this one is not."""
    label, name, said = endpoint.label, endpoint.name, failure.message
    key, url, address = endpoint.key_setting, endpoint.url_setting, endpoint.address
    or_init = ", or run `agency init`" if endpoint.provider == "groq" else ""
    to_connect = "your internet connection" if endpoint.is_official else f"that it runs, and {url} names it"
    missing = f"{label} has no model {name} for you: it is retired or mistyped."
    if endpoint.provider == "ollama":
        missing = f"Ollama has no model {name}; `ollama pull {name}` fetches it."
    listed = f" You can use {some_of(others)}." if others else ""
    advice = {
        Cause.KEY: f"{label} refused the key. Set a valid {key} in {endpoint.key_origin}{or_init}.",
        Cause.BILLING: f"{label} will not bill this account ({said}). Add credit or raise the limit in its "
        "billing settings, or switch with resume --model.",
        Cause.BLOCKED: f"Your organisation blocks {name} ({said}). Allow it in its settings, or switch with "
        "resume --model.",
        Cause.FORBIDDEN: f"{label} denied access ({said}). Check what {key} may use, and any VPN or proxy.",
        Cause.WRONG_ADDRESS: f"There is no {endpoint.provider} API at {address} ({said}). Check {url}.",
        Cause.UNREACHABLE: f"Cannot reach {address} ({said}). Check {to_connect}.",
        Cause.TIMEOUT: f"{label} timed out on {name} ({said}). Try later, or raise AGENCY_TIMEOUT.",
        Cause.TROUBLE: f"{label} is failing on {name} ({said}). Try again in a few minutes.",
        Cause.RATE: f"{label} is limiting requests ({said}). Try again in a minute.",
        Cause.NOT_IN_PLAN: f"Your plan at {label} has no quota for {name} ({said}). {SWITCH}",
        Cause.NO_MODEL: f"{missing}{listed} {SWITCH}",
    }
    message = advice.get(failure.cause, f"{label} refused the request to {name} ({said}). {SWITCH}")
    return ModelError(message, needs="--model M" if message.endswith(SWITCH) else "")


def some_of(models: Sequence[str]) -> str:
    more = f" and {len(models) - MOST_LISTED} more" if len(models) > MOST_LISTED else ""
    return ", ".join(models[:MOST_LISTED]) + more
