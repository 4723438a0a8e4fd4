"""Trying a key before it is saved."""

from agency.errors import InputError
from agency.models.hosted.advice import explain
from agency.models.hosted.connection import Connection
from agency.models.hosted.endpoints import Endpoint
from agency.models.hosted.failures import Cause, Failure
from agency.settings import Settings

MODEL = "groq:any"
PATIENCE_SECONDS = 10


def try_groq_key(key: str, settings: Settings) -> None:
    """Raises `InputError` if the key is wrong, and `ModelError` if Groq could not say. It spends no quota."""
    if not key.isascii() or not key.isprintable() or " " in key:
        raise InputError("That holds a space or a character that no key has.")
    endpoint = Endpoint(MODEL, settings.with_value("GROQ_API_KEY", key))
    connection = Connection(endpoint, PATIENCE_SECONDS)
    try:
        connection.list_models()
    except Failure as failure:
        if failure.cause is Cause.KEY:
            raise InputError("Groq refused that key.") from None
        raise explain(failure, endpoint) from None
    finally:
        connection.http.close()
