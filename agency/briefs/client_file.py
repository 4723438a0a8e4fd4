"""A client is one TOML file, which its user may edit, commit or pass by path."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from agency.atomic import write_atomically
from agency.briefs.formats import read_toml
from agency.errors import InputError
from agency.options import as_text
from agency.settings import Settings
from agency.sources.given import StrPath, is_url, read_plain

NAME = re.compile(r"[^\W_][\w .&-]{0,63}")
VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*|[a-z][a-z0-9]*(?:_[a-z0-9]+)+")
CREDENTIALS = ("wordpress_url", "wordpress_user", "wordpress_password", "ghost_url", "ghost_admin_key")
LINE = 90
COMMENTS = {
    "sources": "Files, folders and pages that every piece draws on. A relative path starts at this file.",
    "call_to_action": "Formats that end on a call to action end on this one.",
    "facts": "What any piece may say with no other source.",
    "voice": "Style guides. They add up.",
    "tone": "Learnt from the client's own posts. The Writer reads it after the guides.",
    "habits": "How the client wants pieces written. `client learn` adds to these.",
    "refused": "Rules that `client learn` does not offer again.",
    "banned": "Never written. With [say], these are the rules that code enforces: correct them freely.",
    "rules_from": "Fingerprints of the guides that the rules were read from.",
    "site": "A sitemap or a home page, from which [pages] was listed.",
    "template": "A Word file. Each .docx takes its styles, header, footer and page size.",
    "say": '"the wrong term" = "the right one"',
    "links": '"address" = "what it is". Any piece may link to these.',
    "publish": 'Variables to read, such as ghost_admin_key = "ACME_GHOST_KEY". Never the secret itself.',
    "pages": "A piece is offered the few that fit its topic.",
}


@dataclass(frozen=True)
class Client:
    """The keys of its file, with every path made absolute."""

    name: str = ""
    path: str = ""
    audience: str = ""
    language: str = ""
    call_to_action: str = ""
    sources: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    voice: list[str] = field(default_factory=list)
    tone: str = ""
    habits: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    banned: list[str] = field(default_factory=list)
    rules_from: list[str] = field(default_factory=list)
    site: str = ""
    template: str = ""
    say: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    publish: dict[str, str] = field(default_factory=dict)
    pages: dict[str, str] = field(default_factory=dict)


KEYS = [each.name for each in fields(Client) if each.name not in ("name", "path")]


def path_of(client: StrPath, settings: Settings) -> Path:
    """Where the client's file is, or would be. Names differ by more than case, as some disks require."""
    text = os.fspath(client).strip()
    if text.lower().endswith(".toml"):
        return Path(os.path.normpath(Path(text).expanduser().absolute()))
    if not NAME.fullmatch(text):
        raise InputError(
            f"{text!r} cannot name a client. Use up to 64 letters, digits, spaces and dashes, "
            "or the path of a .toml file."
        )
    same = (path for path in saved_files(settings) if path.stem.casefold() == text.casefold())
    return next(same, settings.home / "clients" / f"{text}.toml")


def saved_files(settings: Settings) -> list[Path]:
    return sorted((settings.home / "clients").glob("[!.]*.toml"))


def existing_path(client: StrPath, settings: Settings) -> Path:
    if (path := path_of(client, settings)).is_file():
        return path
    names = ", ".join(each.stem for each in saved_files(settings))
    cure = f"The clients are: {names}" if names else "Add one with: agency client add NAME"
    raise InputError(f"There is no client {os.fspath(client)!r}. {cure}")


def is_for_client(job: Mapping[str, Any], client: StrPath) -> bool:
    """Whether a thread's stored job names this client, which may since have been removed."""
    text = os.fspath(client).strip()
    if text.lower().endswith(".toml"):
        return bool(job.get("client_file") == os.path.normpath(Path(text).expanduser().absolute()))
    return bool(job.get("client", "").casefold() == text.casefold())


def owner_of(client_file: str) -> str:
    """What a client's audits, plans and learning are filed under. No thread can have such an id."""
    return f"client {client_file}"


def load_client(client: StrPath, settings: Settings) -> Client:
    path = existing_path(client, settings)
    values = {key: _checked(key, value, path) for key, value in read_toml(path).items()}
    if not values:
        raise InputError(f"{path} is empty. Delete it, and add the client again.")
    for key in ("sources", "voice"):
        values[key] = [_absolute(each, path.parent) for each in values.get(key, [])]
    if values.get("template"):
        values["template"] = _absolute(values["template"], path.parent)
    loaded = Client(name=path.stem, path=str(path), **values)
    for table, entries in (("say", loaded.say), ("links", loaded.links), ("pages", loaded.pages)):
        if strays := [key for key in entries if key in KEYS and (table != "say" or "_" in key)]:
            raise InputError(
                f"`{strays[0]}` in {path} stands under [{table}]. Move it above the first table."
            )
    if wrong := [url for url in (*loaded.links, *loaded.pages) if not is_url(url) or len(url.split()) > 1]:
        raise InputError(f'{wrong[0]!r} in {path} is no address. Write a link as "https://…" = "what it is".')
    for usual, own in loaded.publish.items():
        # The value is not shown, since it may be the secret.
        if usual not in CREDENTIALS or not VARIABLE.fullmatch(own):
            raise InputError(
                f"[publish] in {path} may only give one of {', '.join(CREDENTIALS)} the name of a "
                f'variable, as in ghost_admin_key = "ACME_GHOST_KEY". '
                f"Correct `{usual}`, and keep secrets in .env."
            )
    return loaded


def _checked(key: str, value: Any, path: Path) -> Any:
    if key not in KEYS:
        raise InputError(f"{path} has the unknown key `{key}`. The keys are {', '.join(KEYS)}.")
    kind = type(getattr(Client(), key))
    if kind is list and isinstance(value, str):
        value = [value]
    if key in ("links", "pages") and isinstance(value, list):
        value = dict.fromkeys(map(str, value), "")
    texts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    if type(value) is not kind or not all(isinstance(text, str) for text in texts):
        wanted: dict[type, str] = {
            str: "text in quotes",
            list: "a list of texts in quotes",
            dict: 'a table of "text" = "text" lines, with every other key above the first table',
        }
        raise InputError(f"`{key}` in {path} must be {wanted[kind]}.")
    if kind is dict:
        return {name.strip(): as_text(text) for name, text in value.items()}
    return [as_text(text) for text in value if text.strip()] if kind is list else as_text(value)


def save_client(client: Client, old: Client) -> None:
    """Write what has changed, and leave the user's comments and layout as they are."""
    import tomlkit

    path = Path(client.path)
    is_new = not path.is_file()
    document = tomlkit.parse("" if is_new else read_plain(path))
    for key in KEYS:
        value = getattr(client, key)
        if key in ("sources", "voice"):
            value = [_relative(each, path.parent) for each in value]
        if is_new or (getattr(client, key) != getattr(old, key) and not _extended(document.get(key), value)):
            is_long = isinstance(value, str) and "\n" in value
            item = tomlkit.string(value, multiline=True) if is_long else tomlkit.item(value)
            if isinstance(item, tomlkit.items.Array):
                item.multiline(len(item.as_string()) > LINE)
            if is_new and key in COMMENTS and isinstance(value, dict):
                item.comment(COMMENTS[key])
            elif is_new and key in COMMENTS:
                document.add(tomlkit.nl()).add(tomlkit.comment(COMMENTS[key]))
            document[key] = item
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, tomlkit.dumps(document).encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the folder's permissions.") from error


def _extended(item: Any, value: Any) -> bool:
    """Adds to a list or a table in place, if the value only adds to it, so that the comments in it stay."""
    if isinstance(item, list) and item and value[: len(item)] == item:
        item.extend(value[len(item) :])
    elif isinstance(item, dict) and isinstance(value, dict) and item.keys() <= value.keys():
        item.update({key: text for key, text in value.items() if item.get(key) != text})
    else:
        return False
    return True


def _relative(source: str, folder: Path) -> str:
    """What lies beside the file can be committed and moved with it."""
    return Path(source).relative_to(folder).as_posix() if Path(source).is_relative_to(folder) else source


def _absolute(source: str, folder: Path) -> str:
    return source if is_url(source) else os.path.normpath(folder / Path(source).expanduser())
