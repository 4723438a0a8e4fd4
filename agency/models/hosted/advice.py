"""The cause and the cure, for each failure that trying again will not mend."""

from agency.errors import ModelError
from agency.models.host import NoUsableReply, RequestTooLarge
from agency.models.hosted.endpoints import Endpoint
from agency.models.hosted.failures import Cause, Failure

SWITCH = "resume --model"
ANOTHER = "--model M"
MOST_LISTED = 12
_ADVICE = {
    Cause.KEY: "{label} refused the key. Set a valid {key_setting} in {key_origin}.",
    Cause.BILLING: "{label} will not bill this account ({said}). Add credit, or switch with {switch}.",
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
            connection_cure=_connection_cure(endpoint),
        ),
        needs="" if failure.cause in _ADVICE else ANOTHER,
    )


def no_such_model(model: str, endpoint: Endpoint, usable: list[str]) -> ModelError:
    name = model.partition(":")[2]
    cause = f"{endpoint.label} has no model {name} for you: it is retired or mistyped."
    if endpoint.provider == "ollama":
        cause = f"Ollama has no model {name}; `ollama pull {name}` fetches it."
    more = f" and {len(usable) - MOST_LISTED} more" if len(usable) > MOST_LISTED else ""
    listed = f" You can use {', '.join(usable[:MOST_LISTED])}{more}." if usable else ""
    return ModelError(f"{cause}{listed} Choose another with {SWITCH}.", needs=ANOTHER)


def too_large(model: str, purpose: str) -> ModelError:
    return RequestTooLarge(
        f"The request ({purpose}) is too large for {model}, even with the least evidence. Shorten the "
        f"notes or the voice guide, or choose a model or plan with higher limits and use {SWITCH}.",
        needs=ANOTHER,
    )


def no_usable_reply(model: str, purpose: str, why: str) -> NoUsableReply:
    return NoUsableReply(
        f"{model} gave no usable reply ({purpose}): the last one was {why}. "
        f"Try again, or choose another model with {SWITCH}."
    )


def _connection_cure(endpoint: Endpoint) -> str:
    if endpoint.is_official:
        return "Check your internet connection."
    return f"Check that the server is running, and that {endpoint.url_setting} names it."
