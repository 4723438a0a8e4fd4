"""Reads a Postgres URL without ever letting its password into a message."""

import re
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from agency.errors import InputError

SCHEME_AND_USER = re.compile(r"\w+://(?:[^@/]*@)?")


def parameters_of(url: str) -> dict[str, Any]:
    """A URL that libpq would misread is refused: it would look up, and quote, a piece of the password."""
    scheme, _, rest = url.partition("://")
    try:
        parameters = conninfo_to_dict(f"{scheme.lower()}://{rest}")
    except (psycopg.Error, UnicodeError):
        parameters = None
    # Raised out here, so that the driver's error, which quotes the URL, is not even its context.
    if (
        parameters is None
        or "@" in SCHEME_AND_USER.sub("", url, count=1)
        or not re.fullmatch(r"[\d,]*", str(parameters.get("port", "")))
    ):
        raise InputError(
            "AGENCY_STORE is not a URL that Postgres can read. Write it as "
            "postgresql://user:password@host:5432/database, and in a name or password write "
            "@ as %40, / as %2F, % as %25, & as %26 and a space as %20."
        )
    return parameters


def place_of(parameters: dict[str, Any]) -> str:
    """The URL again, with only what says where it leads."""
    user = f"{parameters['user']}@" if "user" in parameters else ""
    port = f":{parameters['port']}" if "port" in parameters else ""
    return f"postgresql://{user}{parameters.get('host', '')}{port}/{parameters.get('dbname', '')}"
