"""The cause and the cure, for each failure that trying again will not mend."""

from agency.errors import ModelError
from agency.models.host import NoUsableReply, RequestTooLarge
from agency.models.hosted.endpoints import Endpoint
from agency.models.hosted.failures import Cause, Failure
from agency.models.hosted.replies import DECLINED, NOT_JSON

SWITCH = "resume --model"
ANOTHER = "--model M"
MOST_LISTED = 12
_ADVICE = {
    Cause.KEY: "{label} refused the key. Set a valid {key_setting} in {key_origin}{or_init}.",
    Cause.BILLING: (
        "{label} will not bill this account ({said}). Add credit or raise the limit in its billing "
        "settings, or switch with {switch}."
    ),
    Cause.BLOCKED: "Your organisation blocks {name} ({said}). Allow it in its settings, or use {switch}.",
    Cause.NOT_IN_PLAN: "Your plan at {label} has no quota for {name} ({said}). Choose another with {switch}.",
    Cause.FORBIDDEN: (
        "{label} denied access ({said}). Check what {key_setting} may use, "
        "and whether a VPN or proxy is in the way."
    ),
    Cause.WRONG_ADDRESS: "There is no {provider} API at {address} ({said}). Check {url_setting}.",
    Cause.UNREACHABLE: "Cannot reach {address} ({said}). {connection_cure}",
    Cause.TIMEOUT: "{label} timed out on {name} ({said}). Try later, or raise AGENCY_TIMEOUT.",
    Cause.TROUBLE: "{label} is failing on {name} ({said}). Try again in a few minutes.",
    Cause.RATE: "{label} is limiting requests ({said}). Try again in a minute.",
}
_OTHERWISE = "{label} refused the request to {name} ({said}). Choose another model with {switch}."


def explain(failure: Failure, model: str, endpoint: Endpoint) -> ModelError:
    return ModelError(
        _ADVICE.get(failure.cause, _OTHERWISE).format(
            label=endpoint.label,
            provider=endpoint.provider,
            address=endpoint.address,
            url_setting=endpoint.url_setting,
            key_setting=endpoint.key_setting,
            key_origin=endpoint.key_origin,
            name=model.partition(":")[2],
            said=failure.message,
            switch=SWITCH,
            or_init=", or run `agency init`" if endpoint.provider == "groq" else "",
            connection_cure=_connection_cure(endpoint),
        ),
        needs="" if failure.cause in _ADVICE.keys() - {Cause.NOT_IN_PLAN} else ANOTHER,
    )


def no_such_model(model: str, endpoint: Endpoint, usable: list[str]) -> ModelError:
    name = model.partition(":")[2]
    cause = f"{endpoint.label} has no model {name} for you: it is retired or mistyped."
    if endpoint.provider == "ollama":
        cause = f"Ollama has no model {name}; `ollama pull {name}` fetches it."
    listed = f" You can use {some_of(usable)}." if usable else ""
    return ModelError(f"{cause}{listed} Choose another with {SWITCH}.", needs=ANOTHER)


def some_of(models: list[str]) -> str:
    more = f" and {len(models) - MOST_LISTED} more" if len(models) > MOST_LISTED else ""
    return ", ".join(models[:MOST_LISTED]) + more


PROMPT_CUT = (
    "Ollama cut a prompt that was longer than its context, so the reply was not used and less is sent. "
    "For better pieces, set OLLAMA_CONTEXT_LENGTH=16384 on the server and in .env."
)


def too_large(model: str, purpose: str) -> ModelError:
    return RequestTooLarge(
        f"The request ({purpose}) is too large for {model}, even with the least evidence. Shorten the "
        f"notes or the voice guide, or choose a model or plan with higher limits and use {SWITCH}.",
        needs=ANOTHER,
    )


def too_long(model: str, purpose: str) -> ModelError:
    return RequestTooLarge(
        f"The reply ({purpose}) is longer than {model} may write at once. "
        f"Choose a model or plan with a higher output limit, and use {SWITCH}.",
        needs=ANOTHER,
    )


def no_usable_reply(model: str, purpose: str, why: str, *, is_final: bool = False) -> NoUsableReply:
    return NoUsableReply(
        f"{model} gave no usable reply ({purpose}): the last one was {why}. "
        f"Try again, or choose another model with {SWITCH}.",
        complaint="It was not valid JSON. Reply with one JSON object alone." if why == NOT_JSON else "",
        is_final=is_final or why == DECLINED,
    )


def _connection_cure(endpoint: Endpoint) -> str:
    if endpoint.is_official:
        return "Check your internet connection."
    return f"Check that the server is running, and that {endpoint.url_setting} names it."
