"""Finds a site's address and credentials in the settings."""

from collections.abc import Mapping
from pathlib import Path

from agency.errors import InputError
from agency.settings import ENVIRONMENT, Settings, read_dotenv
from agency.sites.ghost import Ghost
from agency.sites.site import Site
from agency.sites.wordpress import WordPress

SITES: dict[str, type[Site]] = {"wordpress": WordPress, "ghost": Ghost}


def site_for(to: str, settings: Settings, own_names: Mapping[str, str]) -> Site:
    """`own_names` are the variables that a client names, by the usual one's name in lower case."""
    if not (kind := SITES.get(to.lower())):
        raise InputError(f"--to must be {' or '.join(SITES)}, not {to!r}.")
    names = [own_names.get(usual.lower(), usual) for usual in kind.needs]
    address, *_, secret = (usual.lower() for usual in kind.needs)
    if own_names and address not in own_names and secret not in own_names:
        raise InputError(
            f"The client has no {kind.name} site, and a client that names any site uses only its own. "
            f"Name {address} and {secret} under [publish] in its file, or choose another --to."
        )
    if (address in own_names) != (secret in own_names):
        raise InputError(
            f"The client names only one of {address} and {secret}, so one site would get another's "
            "credentials. Name both under [publish] in its file."
        )
    needed = zip(names, kind.needs.values(), strict=True)
    if missing := [f"{name} ({what})" for name, what in needed if not settings.get(name)]:
        raise InputError(f"To publish to {kind.name}, set {', '.join(missing)} in .env or the environment.")
    _require_one_site(settings, names[0], names[-1])
    return kind([settings.get(name) for name in names], names)


def _require_one_site(settings: Settings, address: str, secret: str) -> None:
    """A secret belongs to the address that stands beside it, though another may override that."""
    origin = settings.origin(secret)
    if origin not in (ENVIRONMENT, settings.origin(address)):
        beside = read_dotenv(Path(origin)).get(address)
        if beside and beside.rstrip("/") != settings.get(address).rstrip("/"):
            raise InputError(
                f"{secret} in {origin} is for another site than {address} in {settings.origin(address)}. "
                "Set both in one place."
            )
